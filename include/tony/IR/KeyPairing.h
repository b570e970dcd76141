//===- KeyPairing.h - Pairing the items of two lists by a key -------------===//

#ifndef TONY_IR_KEYPAIRING_H
#define TONY_IR_KEYPAIRING_H

#include "tony/IR/Node.h"
#include "tony/IR/Path.h"

#include "llvm/Support/Allocator.h"

#include <unordered_map>

namespace tony {

/// Holds the keys of one list's items, for the items of another to find. Keys
/// are compared by value, and of several that are equal the first counts. The
/// `!key` of a patch and the `!key` of a stack both pair in this way.
class KeyPairing {
public:
  KeyPairing() = default;
  explicit KeyPairing(NodeRange<Node> Keys) {
    for (Node Key : Keys)
      add(Key);
  }

  /// Adds the key of the next item, which is Absent if it has none. Returns
  /// false if an earlier item has the same key.
  bool add(Node Key);

  /// Returns the position of the item that has \p Key, or Node::NotFound.
  size_t find(Node Key) const;

  /// As find(), but an item can be taken only once.
  size_t take(Node Key);
  bool isTaken(size_t Position) const { return Items[Position].Taken; }

private:
  struct Item {
    Node Key;
    bool Taken = false;
  };
  /// Up to this many keys are searched one by one, which is quicker than
  /// hashing.
  static constexpr size_t Few = 8;

  SmallVector<Item, Few> Items;
  /// The positions of the distinct keys after the first Few.
  std::unordered_multimap<uint64_t, size_t> ByHash;
};

/// The paths of a `!key`, by which it tells one item from another.
class ListKey {
public:
  /// Fails, with no position, if one of \p Texts is no path. None at all stands
  /// for the item itself.
  explicit ListKey(ArrayRef<StringRef> Texts);

  /// The key in the first `key` label of \p Tag. A document's tag is only data,
  /// so a path that is malformed or has a wildcard counts as no label.
  static std::optional<ListKey> ofTag(StringRef Tag);

  ArrayRef<Path> paths() const { return Paths; }

  /// Returns the key of \p Item, or Absent if it lacks every path. With several
  /// paths the key is an array, which lives as long as this object, and in
  /// which a path that the item lacks is null.
  Node of(Node Item) {
    return of([&](const Path &P) { return P.find(Item); });
  }
  /// The same for the item in which \p Find looks.
  Node of(function_ref<Node(const Path &)> Find);

private:
  SmallVector<Path, 1> Paths;
  llvm::BumpPtrAllocator Keys;
};

} // namespace tony

#endif // TONY_IR_KEYPAIRING_H
