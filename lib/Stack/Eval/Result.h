//===- Result.h - What is printed for a component -------------------------===//

#ifndef TONY_LIB_STACK_EVAL_RESULT_H
#define TONY_LIB_STACK_EVAL_RESULT_H

#include "Eval/Evaluation.h"

namespace tony::stack {

/// The cells that are printed for \p Shown.
SmallVector<Cell *, 6> outputCells(Evaluation &Eval, Instance &Shown);

/// Evaluates them, and returns the component's map or the document.
Node outputOf(Evaluation &Eval, Instance &Shown);

/// Evaluates \p C, and returns it without the tags that only merging needs.
Node finalValue(Machine &M, Cell &C);

/// Where the highest file that mentions \p C does so.
SourceLoc placeOf(const Component &C);

/// Fails unless two definitions of one component in one stack print the same.
void requireSameDefinition(Evaluation &Eval, const Component &First,
                           const Component &Second);

} // namespace tony::stack

#endif // TONY_LIB_STACK_EVAL_RESULT_H
