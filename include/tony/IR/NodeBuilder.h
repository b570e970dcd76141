//===- NodeBuilder.h - Making arrays and objects --------------------------===//

#ifndef TONY_IR_NODEBUILDER_H
#define TONY_IR_NODEBUILDER_H

#include "tony/IR/Node.h"

namespace tony {

/// Copies \p Text into the arena.
inline Node makeString(Arena &A, StringRef Text, SourceLoc Loc = {}) {
  return Node::string(A.save(Text), Loc);
}

Node makeArray(Arena &A, ArrayRef<Node> Elements, SourceLoc Loc = {});

/// The keys of \p Entries, merge keys aside, must be distinct.
Node makeObject(Arena &A, ArrayRef<Entry> Entries, SourceLoc Loc = {});

/// Makes an array of a block that the caller allocated and filled.
Node adoptArray(const Node *Block, size_t Size, SourceLoc Loc = {});

/// The bytes that an object of \p Size entries needs, with its index.
inline size_t objectBytes(size_t Size) {
  return Size * sizeof(Entry) + Node::indexSlots(Size) * sizeof(uint32_t);
}

/// The flags that an object has because it holds \p E.
inline uint32_t flagsInheritedFrom(const Entry &E) {
  return E.Value.flags(Node::InheritedUp) |
         (E.Key.has(Node::MergeKey | Node::Waiting)
              ? Node::HasTags | E.Key.flags(Node::Waiting)
              : 0);
}
/// Makes an object of a block of objectBytes() whose entries the caller filled.
Node adoptObject(Entry *Block, size_t Size, SourceLoc Loc = {});

/// Gives \p New, a container rebuilt from \p Old, the position and attachments
/// of \p Old. Its style is not carried over.
Node inheritAttachments(Arena &A, Node Old, Node New);

/// Returns \p Container with \p Fn applied to each element or value, given its
/// index; a child that becomes Absent is dropped. If nothing changes, the
/// result is \p Container itself; else it has its attachments and no style.
Node mapChildren(Arena &A, Node Container,
                 function_ref<Node(Node Child, size_t Index)> Fn);

/// As mapChildren, but the container keeps its bracket style.
Node mapChildrenKeepingStyle(Arena &A, Node Container,
                             function_ref<Node(Node Child, size_t Index)> Fn);

/// Gathers the entries of an object in order, finding keys in constant time.
class ObjectBuilder {
public:
  ObjectBuilder() = default;
  /// Starts from the entries of \p Object.
  explicit ObjectBuilder(Node Object);

  /// Returns the entry for \p Key, good until the next insertion, or null.
  Entry *find(StringRef Key);

  /// Adds an entry unless its key is there. A merge key is always added.
  bool insert(Node Key, Node Value);
  /// Adds an entry whose key is known not to be there.
  void append(Entry E) { Entries.push_back(E); }

  /// Adds an entry, or replaces the value in the key's old place.
  void set(Node Key, Node Value);
  void set(StringRef Key, Node Value) { set(Node::string(Key), Value); }

  MutableArrayRef<Entry> entries() { return Entries; }

  /// Makes the object, without the entries whose value was set to Absent.
  Node finish(Arena &A, SourceLoc Loc = {});

private:
  SmallVector<Entry, 12> Entries;
  /// Built by the first search among many entries; covers Indexed of them.
  std::vector<uint32_t> Index;
  size_t Indexed = 0;
};

} // namespace tony

#endif // TONY_IR_NODEBUILDER_H
