//===- NodeUtils.h - Comparing and simplifying trees ----------------------===//

#ifndef TONY_IR_NODEUTILS_H
#define TONY_IR_NODEUTILS_H

#include "tony/IR/Node.h"

namespace tony {

/// Whether kinds, values and tags are equal at every depth. Key order and style
/// play no part, and an int never equals a float.
bool equalNodes(Node A, Node B);

/// As equalNodes, but the tags of \p A and \p B themselves are ignored.
bool equalValues(Node A, Node B);

/// A hash that agrees with equalValues, and so with equalNodes. It is the same
/// in every run.
uint64_t hashValue(Node N);

/// Returns \p N with no tag at any depth.
Node stripTags(Arena &A, Node N);

/// The child at \p Index of an array or an object.
inline Node childAt(Node Container, size_t Index) {
  return Container.isArray() ? Container.elements()[Index]
                             : Container.entries()[Index].Value;
}

/// The key of that child: a string, or the index as an int.
inline Node keyAt(Node Container, size_t Index) {
  return Container.isArray() ? Node::integer(int64_t(Index))
                             : Container.entries()[Index].Key;
}

/// The keys of an object, merge keys aside. Any other node has none.
SmallVector<StringRef> keyNames(Node Object);

/// The child of \p N under \p Key, a string or an index, or Absent.
inline Node childUnder(Node N, Node Key) {
  if (Key.isString())
    return N.lookup(Key.getString());
  return N.isArray() && uint64_t(Key.getInt()) < N.size()
             ? N.elements()[Key.getInt()]
             : Node::absent();
}

} // namespace tony

#endif // TONY_IR_NODEUTILS_H
