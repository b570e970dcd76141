//===- Operators.h - The operators of expressions -------------------------===//
//
// The interpreter deals with two plain numbers itself and calls these for all
// else. Any operand may be lazy, and may be of any kind.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_VM_BUILTINS_OPERATORS_H
#define TONY_LIB_VM_BUILTINS_OPERATORS_H

#include "Support.h"

#include "tony/IR/ShortText.h"
#include <compare>

namespace tony::builtins {

Node add(Machine &M, Node A, Node B);
Node subtract(Machine &M, Node A, Node B);
Node multiply(Machine &M, Node A, Node B);
Node remainder(Machine &M, Node A, Node B);
Node divide(Machine &M, Node A, Node B);

bool isEqual(Machine &M, Node A, Node B);
/// A hash that agrees with isEqual.
uint64_t hashForEquality(Machine &M, Node N);
/// Fails unless the two can be ordered.
std::partial_ordering compare(Machine &M, Node A, Node B);

/// `Object.Key`.
Node field(Machine &M, Node Object, StringRef Key, FieldMode Mode);
/// `Container[Key]`. If \p Strict, an absent key is an error and not null.
Node subscript(Machine &M, Node Container, Node Key, bool Strict);
/// Whether some element of \p List equals \p Value.
bool holdsElement(Machine &M, Node List, Node Value);
/// Elements \p Begin up to \p End, which must be in order, of a viewed list.
Node sublist(Machine &M, Node List, size_t Begin, size_t End);

Node joinLongStrings(Machine &M, StringRef A, StringRef B);
/// `A + B`.
inline Node joinStrings(Machine &M, StringRef A, StringRef B) {
  constexpr size_t Long = 256;
  if (A.size() >= Long)
    return joinLongStrings(M, A, B);
  char *Text = allocateText(M, A.size() + B.size());
  copyText(B, copyText(A, Text));
  return Node::string({Text, A.size() + B.size()});
}

/// Joins \p Parts, which must be strings.
Node concatenate(Machine &M, ArrayRef<Node> Parts);

/// The integers of `A..B`.
struct IntegerRange {
  IntegerRange(Machine &M, Node A, Node B);

  int64_t First;
  /// Saturates, which no budget can tell from the truth.
  uint64_t Size;
};

/// What a register of Kind::ListBuilder refers to.
struct GrowingList {
  Node *Block = nullptr;
  size_t Size = 0, Capacity = 0;

  /// \p Expected says how many elements to make room for.
  static Node start(Machine &M, size_t Expected);
  static GrowingList &of(Node N) {
    return *N.getAddress<GrowingList>(Kind::ListBuilder);
  }

  void push(Machine &M, Node Element) {
    M.chargeElements(1);
    if (LLVM_UNLIKELY(Size == Capacity))
      reserve(M, 2 * Size + 4);
    Block[Size++] = Element;
  }
  /// Gives the list, and starts again with an empty one.
  Node finish(Machine &M);

private:
  void reserve(Machine &M, size_t NewCapacity);
};

} // namespace tony::builtins

#endif // TONY_LIB_VM_BUILTINS_OPERATORS_H
