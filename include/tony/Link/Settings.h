//===- Settings.h - Values from the command line --------------------------===//

#ifndef TONY_LINK_SETTINGS_H
#define TONY_LINK_SETTINGS_H

#include "tony/VM/Machine.h"

namespace tony {

/// One `path=value`.
struct Setting {
  SmallVector<Node, 2> Keys;
  Node Value;
};

/// Reads \p Argument. A mistake is a UsageFailure.
Setting parseSetting(Machine &M, StringRef Argument);

/// Returns the one mapping that \p Settings build, from left to right.
Node buildSettings(Arena &A, ArrayRef<Setting> Settings);

/// Both of the above, for each of \p Arguments.
Node readSettings(Machine &M, ArrayRef<std::string> Arguments);

/// Returns \p Values with each number that would not be spliced back as it was
/// typed, such as `1.10`, as a string where it overrides a string or a function
/// of \p Below.
/// A function counts as a string only under \p OverFunctions.
Node keepNumbersAsTyped(Machine &M, Node Values, Node Below,
                        bool OverFunctions = true);

/// Returns the first eval tag in \p Values, if there is one.
std::optional<SourceRange> findEvalTag(const Registry &Tags, Node Values);

} // namespace tony

#endif // TONY_LINK_SETTINGS_H
