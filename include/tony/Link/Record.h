//===- Record.h - Results kept with their diagnostics ---------------------===//
//
// Work is often done before it is known to be wanted: an entry under an `if:`
// is compiled, a file is read for a .tbc or on another thread. A *record* is
// the outcome of such work as a node, so that it can be stored, and its
// warnings and its error appear only when it is used, and the same way each
// time.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LINK_RECORD_H
#define TONY_LINK_RECORD_H

#include "tony/VM/Machine.h"

namespace tony {

/// Returns the record of running \p Work.
Node makeRecord(Machine &M, function_ref<Node()> Work);

/// Returns the record of work that gave \p Value and \p Said.
Node makeRecord(Arena &A, Node Value, ArrayRef<Diagnostic> Said);

/// Gives the warnings of \p Record to \p M, and throws its errors or returns
/// its value.
Node replay(Machine &M, Node Record);

/// The value of \p Record, or Absent if the work failed.
Node valueOfRecord(Node Record);

} // namespace tony

#endif // TONY_LINK_RECORD_H
