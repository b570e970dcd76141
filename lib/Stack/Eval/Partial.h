//===- Partial.h - Values in which some functions have not run ------------===//
//
// A disabled component reads no other, and -affected reads nothing from
// outside. Both evaluate all the rest. A function that is left out throws
// Withheld, which leaves its cell, and each cell that was waiting for it, as it
// was written.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_EVAL_PARTIAL_H
#define TONY_LIB_STACK_EVAL_PARTIAL_H

#include "Eval/Evaluation.h"

namespace tony::stack {

/// Gives the value that stands in for a cell whose function was withheld.
using StandIn = function_ref<Node(Cell &)>;

/// Evaluates \p C as far as it can without the functions of \p Kind. Each part
/// that needs one of those is what \p Replace gives for it.
Node partialValue(Evaluation &Eval, Cell &C, Withholding Kind, StandIn Replace);

/// Runs \p Work, and returns false if it needed a function of \p Kind.
bool runWithout(Evaluation &Eval, Withholding Kind, function_ref<void()> Work);

} // namespace tony::stack

#endif // TONY_LIB_STACK_EVAL_PARTIAL_H
