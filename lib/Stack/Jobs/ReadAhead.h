//===- ReadAhead.h - Fetching states before their turn --------------------===//
//
// A second evaluation goes through the output and notes each request in place
// of sending it. Its values, warnings and errors are thrown away. The real one
// then runs as it always does, and finds the replies waiting. The search stops
// at the first error, and at the first new command, which might change a state.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_JOBS_READAHEAD_H
#define TONY_LIB_STACK_JOBS_READAHEAD_H

#include "Jobs/Selection.h"

namespace tony::stack {

/// Sends, at the same time, the requests that the output of \p Selected is sure
/// to make, and leaves the replies with its evaluation.
void readAhead(Selection &Selected);

} // namespace tony::stack

#endif // TONY_LIB_STACK_JOBS_READAHEAD_H
