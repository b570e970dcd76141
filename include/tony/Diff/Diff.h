//===- Diff.h - The patch between two documents ---------------------------===//

#ifndef TONY_DIFF_DIFF_H
#define TONY_DIFF_DIFF_H

#include "tony/IR/Node.h"

namespace tony {

/// Says whether a label's name is that of a match or patch operator.
using IsOperatorFn = function_ref<bool(StringRef Name)>;

/// Returns the patch that turns \p From into \p To, or Absent if they are
/// equal.
Node diffNodes(Arena &A, Node From, Node To, IsOperatorFn IsOperator);

/// Returns the patch that undoes \p Diff. Fails at any part that no diff holds.
Node reverseDiff(Arena &A, Node Diff, IsOperatorFn IsOperator);

/// The text by whose bytes the new elements of a keyed list are sorted.
std::string keyAsWritten(Node Key);

} // namespace tony

#endif // TONY_DIFF_DIFF_H
