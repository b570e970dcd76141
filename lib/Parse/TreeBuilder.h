//===- TreeBuilder.h - Collections under construction ---------------------===//
//
// The children of every open collection wait on one stack, and are copied to
// the arena, at their exact size, when their collection closes. The rules that
// all readers share are applied here: the depth limit, distinct keys, merge
// entries and sparse arrays.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_PARSE_TREEBUILDER_H
#define TONY_LIB_PARSE_TREEBUILDER_H

#include "tony/IR/Diagnostic.h"
#include "tony/IR/Limits.h"
#include "tony/IR/Lint.h"
#include "tony/IR/Node.h"

namespace tony {

class TreeBuilder {
public:
  /// An array or object that is being filled.
  struct Open {
    size_t Base;
    SourceLoc Loc;
    /// One bit for each key, by a cheap hash. Most keys find theirs clear, and
    /// so are known to be new.
    uint64_t KeyBits = 0;
    /// Which of IntKey and MergeKey some key has.
    uint32_t KeyFlags = 0;
  };

  /// No message quotes a key if the text is \p Secret.
  TreeBuilder(Arena &Memory, const Limits &Max, bool Secret,
              Diagnostics *Warnings = nullptr)
      : Memory(Memory), Max(Max), Secret(Secret), Warnings(Warnings) {}

  /// Tony refuses int keys among others, where YAML takes them for strings, and
  /// it has only one reading of two `<<` keys.
  void refuseMixedKeys() { RefusesMixedKeys = true; }

  uint64_t depth() const { return Depth; }
  /// Fails if \p Levels more would pass the limit.
  void checkDepth(uint64_t Levels, SourceLoc Loc) const {
    if (LLVM_UNLIKELY(Depth + Levels > Max.Depth))
      failTooDeep(Loc);
  }

  Open open(SourceLoc Loc) {
    checkDepth(1, Loc);
    checkStack();
    ++Depth;
    return {height(), Loc};
  }

  /// Adds an element, or the value of the latest key.
  void add(Node Value) {
    if (LLVM_UNLIKELY(Top == Limit))
      grow();
    *Top++ = Value;
  }

  /// Adds a key, which is an unboxed string.
  LLVM_ATTRIBUTE_ALWAYS_INLINE void addKey(Open &Object, Node Key) {
    uint64_t Bit = bitOf(Key.rawText());
    if (LLVM_UNLIKELY(Object.KeyBits & Bit))
      checkNew(Object.Base, Key);
    Object.KeyBits |= Bit;
    Object.KeyFlags |= Key.flags(Node::IntKey | Node::MergeKey);
    add(Key);
  }

  /// If \p Verbatim is a string, it becomes the collection's verbatimText().
  Node closeArray(const Open &Array, Node Verbatim = {}) {
    size_t Size = height() - Array.Base;
    return pop(Array, Kind::Array, Size, Size * sizeof(Node), Verbatim);
  }
  Node closeObject(const Open &Object, Node Verbatim = {}) {
    size_t Size = (height() - Object.Base) / 2;
    if (LLVM_UNLIKELY(Object.KeyFlags || Size > Node::MaxUnindexed))
      return closeUncommonObject(Object, Verbatim);
    return pop(Object, Kind::Object, Size, Size * sizeof(Entry), Verbatim);
  }

  /// For keys that came through add(): a repeated one takes its last value.
  Node closeLenientObject(const Open &Object);

private:
  static uint64_t bitOf(StringRef Key) {
    size_t Hash = Key.empty() ? 0 : Key.size() * 11 + Key[0] * 5 + Key.back();
    return uint64_t(1) << Hash % 64;
  }

  size_t height() const { return Top - Bottom; }

  /// Moves the children of \p Done to a block of \p Bytes in the arena.
  LLVM_ATTRIBUTE_ALWAYS_INLINE Node pop(const Open &Done, Kind K, size_t Size,
                                        size_t Bytes, Node Verbatim) {
    size_t Extra = Verbatim.isNull() ? 0 : sizeof(Node);
    auto *Block = static_cast<Node *>(Memory.allocateBytes(Extra + Bytes));
    uint32_t Flags = 0;
    if (Extra) {
      *Block++ = Verbatim;
      Flags = Node::Verbatim;
    }
    Node *First = Bottom + Done.Base, *To = Block;
    for (const Node *From = First, *Last = Top; From != Last; ++From) {
      *To++ = *From;
      Flags |= From->flags(Node::InheritedUp);
    }
    Top = First;
    --Depth;
    return Node::reference(K, Block, Size, Done.Loc, Flags);
  }

  MutableArrayRef<Entry> entriesFrom(size_t Base);
  Node closeUncommonObject(Open Object, Node Verbatim);
  void grow();
  void checkNew(size_t Base, Node Key);
  void checkDistinct(Node Object) const;
  void checkIntKeys(MutableArrayRef<Entry> Entries) const;
  void resolveMerges(size_t Base);
  [[noreturn]] void failDuplicate(Node First, Node Second) const;
  [[noreturn]] void failTooDeep(SourceLoc Loc) const;

  Arena &Memory;
  const Limits &Max;
  bool Secret;
  bool RefusesMixedKeys = false;
  Diagnostics *Warnings;
  uint64_t Depth = 0;
  /// The stack, in Initial until it outgrows that.
  Node *Bottom = Initial, *Top = Bottom, *Limit = std::end(Initial);
  std::vector<Node> Grown;
  Node Initial[64];
};

} // namespace tony

#endif // TONY_LIB_PARSE_TREEBUILDER_H
