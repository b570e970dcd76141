//===- MappedFile.h - A mapped file that cannot change --------------------===//

#ifndef TONY_HOST_MAPPEDFILE_H
#define TONY_HOST_MAPPEDFILE_H

#include "tony/IR/LLVM.h"

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace tony {

/// Maps \p Path for the rest of the process. The bytes stay as they are even if
/// the file is overwritten. This takes over SIGIO, so it is for a program and
/// not for a library, and it serves one file. It gives nothing where it cannot
/// keep its promise, and the caller should then read the file.
std::optional<StringRef> mapUnchanging(StringRef Path);

} // namespace tony

#endif // TONY_HOST_MAPPEDFILE_H
