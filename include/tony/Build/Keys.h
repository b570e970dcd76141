//===- Keys.h - The keys of a build file ----------------------------------===//
//
// The compiler warns of any other key, and the language server offers these.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_BUILD_KEYS_H
#define TONY_BUILD_KEYS_H

#include "tony/IR/LLVM.h"

namespace tony {

inline constexpr StringRef BuildKeys[] = {
    "env",    "sources", "patches", "output",    "destDir",
    "suffix", "verify",  "lints",   "envSchema", "schemas"};
inline constexpr StringRef OutputKeys[] = {"destDir", "suffix",    "format",
                                           "k8s",     "filenames", "comments"};
inline constexpr StringRef PatchEntryKeys[] = {"match", "patch", "file",
                                               "if",    "each",  "env"};
inline constexpr StringRef RuleKeys[] = {"match", "require", "schema",
                                         "message"};

/// Returns the keys that a source of the kind \p Kind may have.
SmallVector<StringRef> keysOfSource(StringRef Kind);

} // namespace tony

#endif // TONY_BUILD_KEYS_H
