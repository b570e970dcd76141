//===- Lineage.h - What became of the parts of a source -------------------===//
//
// A patch does not say which old element each new one stands for. But a node
// that is kept, moved or merged into keeps its position in the source, and that
// tells most of them. Keeping comments and editing in place both ask here, so
// no operator has to know about either.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_DIFF_LINEAGE_H
#define TONY_DIFF_LINEAGE_H

#include "tony/IR/Node.h"

namespace tony {

/// Returns, for each child of \p After, the position of the child of \p Before
/// that it comes from, or Node::NotFound. The two are containers of one kind.
SmallVector<size_t> findOrigins(Node Before, Node After);

/// Returns \p Result, which patches and functions made of \p Source, with the
/// comments of each key and element that is still there.
Node keepComments(Arena &A, Node Source, Node Result);

} // namespace tony

#endif // TONY_DIFF_LINEAGE_H
