//===- Stamp.h - Proof that no source of a .tbc file has changed ----------===//
//
// A run of a .tbc file compares its sources with those on disk, and reading
// them all would take much of the time that the file is there to save. Its own
// date proves nothing, since copying a file gives it a new one. So the compiler
// leaves a digest of each source's identity, size and time of change. That is
// an extended attribute, so the file's bytes are the same wherever it is made.
// Where there is none, or it does not fit, the sources are read.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_DRIVER_PRECOMPILED_STAMP_H
#define TONY_LIB_DRIVER_PRECOMPILED_STAMP_H

#include "Precompiled/Container.h"
#include "Session.h"

namespace tony {

/// The clock by which the system dates changes to files.
int64_t readFileClock();

/// Stamps the file \p Path, which holds \p Bytes, unless one of its sources
/// under \p Root has changed since \p Start, when the compilation began.
void stampTBCFile(Session &S, StringRef Path, StringRef Bytes, StringRef Root,
                  int64_t Start);

/// What a stamp shows to be as it was.
enum class Unchanged : uint8_t { Nothing, Files, FilesAndFolders };

Unchanged checkStamp(Session &S, StringRef Path, StringRef Bytes,
                     const Container &Parts, StringRef Root);

} // namespace tony

#endif // TONY_LIB_DRIVER_PRECOMPILED_STAMP_H
