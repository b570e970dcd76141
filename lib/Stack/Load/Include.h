//===- Include.h - The files that `!include` names ------------------------===//

#ifndef TONY_LIB_STACK_LOAD_INCLUDE_H
#define TONY_LIB_STACK_LOAD_INCLUDE_H

#include "Load/FileTree.h"

namespace tony::stack {

/// Returns the file that \p Written names in the file \p From, or nothing.
/// Fails, with no position, if it is remote.
std::optional<std::string> findInclude(FileTree &Files, StringRef Root,
                                       StringRef Written, StringRef From);

/// Returns what the file holds, read as its extension says.
Node readInclude(Machine &M, FileTree &Files, StringRef Path,
                 SourceRange Range);

/// Returns the file's exact text, which need not be UTF-8 if \p AnyBytes.
Node readRawInclude(FileTree &Files, StringRef Path, SourceRange Range,
                    bool AnyBytes);

} // namespace tony::stack

#endif // TONY_LIB_STACK_LOAD_INCLUDE_H
