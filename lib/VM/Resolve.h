//===- Resolve.h - Running what a cell waits for --------------------------===//

#ifndef TONY_LIB_VM_RESOLVE_H
#define TONY_LIB_VM_RESOLVE_H

#include "tony/VM/Machine.h"

namespace tony {

/// Runs the functions and finishes the merges in \p Value, which stands at \p
/// C, until its kind and keys are known. Deletions stay among its children.
Node resolveShape(Machine &M, Cell &C, Node Value);

/// Reports the loop that leads from \p C back to it.
[[noreturn]] void failCycle(const Machine &M, const Cell &C);

/// Hands off unless \p M may change \p C.
inline void requireOwnership(const Machine &M, const Cell &C) {
  if (C.Home->Owner != &M)
    throw Handoff{Handoff::Unfinished};
}

} // namespace tony

#endif // TONY_LIB_VM_RESOLVE_H
