//===- Helpers.h - Components on other threads ----------------------------===//
//
// A helper is an evaluation of its own, on a worker's machine. Its result for a
// component is used only if it came in silence: with no effect, warning or
// error, and without reading another component. Such a result is the same
// whoever works it out, and whenever. Every other component is done again by
// the lead evaluation in its turn, so the number of threads changes nothing
// that can be seen.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_JOBS_HELPERS_H
#define TONY_LIB_STACK_JOBS_HELPERS_H

#include "Eval/Evaluation.h"

namespace tony::stack {

/// Returns the output of those of \p Components that helpers of \p Lead could
/// work out. If they are too few to be worth a thread, that is none. Each
/// will stand under \p Depth keys.
llvm::DenseMap<const Component *, Node>
outputsOfHelpers(Evaluation &Lead, ArrayRef<const Component *> Components,
                 size_t Depth);

} // namespace tony::stack

#endif // TONY_LIB_STACK_JOBS_HELPERS_H
