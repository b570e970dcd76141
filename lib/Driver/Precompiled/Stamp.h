//===- Stamp.h - Proof that no source of a .tbc file has changed ----------===//
//
// A run of a .tbc file compares its sources with those on disk, and reading
// them all would take much of the time that the file is there to save. No time
// proves that they are the same, since copying a file gives it a new one. So
// the compiler leaves a digest of each source's identity, size and time of
// change. That is an extended attribute, so the file's bytes are the same
// wherever it is made. Where there is none, or it does not fit, the sources are
// read.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_DRIVER_PRECOMPILED_STAMP_H
#define TONY_LIB_DRIVER_PRECOMPILED_STAMP_H

#include "Precompiled/Container.h"
#include "tony/VM/Machine.h"

namespace tony {

/// The clock by which the system dates changes to files.
int64_t readFileClock();

/// Stamps the file \p Path, which holds \p Bytes, unless one of its sources
/// under \p Root has changed since \p Start, when the compilation began.
void stampTBCFile(Host &World, StringRef Path, StringRef Bytes, StringRef Root,
                  int64_t Start);

/// Whether \p Path has a stamp, and its sources are still as that found them.
bool hasValidStamp(Host &World, StringRef Path, StringRef Bytes,
                   const Container &Parts, StringRef Root);

} // namespace tony

#endif // TONY_LIB_DRIVER_PRECOMPILED_STAMP_H
