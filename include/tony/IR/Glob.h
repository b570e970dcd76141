//===- Glob.h - Shell-style patterns --------------------------------------===//
//
// `*` is any run of characters other than `/`, `?` is one such character,
// `[a-z]` and `[^a-z]` are classes, and `\` makes the next character literal.
// Characters are code points. llvm::GlobPattern differs on the first and last.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_IR_GLOB_H
#define TONY_IR_GLOB_H

#include "tony/IR/LLVM.h"

#include <string>
#include <vector>

namespace tony {

/// Fails, with no position, if \p Pattern is malformed.
void checkGlob(StringRef Pattern);

/// Whether all of \p Text fits \p Pattern. A malformed pattern fits nothing.
bool matchesGlob(StringRef Pattern, StringRef Text);

/// Returns the runs of literal characters in \p Pattern, which is well formed.
std::vector<std::string> literalsOfGlob(StringRef Pattern);

} // namespace tony

#endif // TONY_IR_GLOB_H
