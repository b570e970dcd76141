//===- DiffParts.h - Pieces that every kind of diff is made of ------------===//

#ifndef TONY_LIB_DIFF_DIFFPARTS_H
#define TONY_LIB_DIFF_DIFFPARTS_H

#include "tony/IR/NodeBuilder.h"

#include <string>

namespace tony {

/// The key of an entry of `!arraydiff` or `!strdiff`.
inline Node makePositionKey(Arena &A, size_t Position) {
  return makeString(A, std::to_string(Position)).with(Node::IntKey);
}

inline Node makeReplacement(Arena &A, Node From, Node To) {
  return makeObject(A, {{Node::string("from"), From}, {Node::string("to"), To}})
      .withTag(A, "replace");
}

/// Whether \p Operand is what `!replace` takes.
inline bool isFromAndTo(Node Operand) {
  return !Operand.lookup("from").isAbsent() &&
         !Operand.lookup("to").isAbsent() && Operand.size() == 2;
}

} // namespace tony

#endif // TONY_LIB_DIFF_DIFFPARTS_H
