//===- NodeBuilder.cpp - Making arrays and objects ------------------------===//

#include "tony/IR/NodeBuilder.h"
#include "KeyIndex.h"
#include "tony/IR/Limits.h"
#include "tony/IR/ShortText.h"

using namespace tony;

Node tony::adoptArray(const Node *Block, size_t Size, SourceLoc Loc) {
  uint32_t Flags = 0;
  for (size_t I = 0; I != Size; ++I)
    Flags |= Block[I].flags(Node::InheritedUp);
  return Node::reference(Kind::Array, Block, Size, Loc, Flags);
}

Node tony::adoptObject(Entry *Block, size_t Size, SourceLoc Loc) {
  uint32_t Flags = 0;
  for (const Entry &E : ArrayRef<Entry>(Block, Size))
    Flags |= flagsInheritedFrom(E);
  if (size_t Slots = Node::indexSlots(Size)) {
    auto *Index = reinterpret_cast<uint32_t *>(Block + Size);
    std::fill_n(Index, Slots, 0);
    for (size_t I = 0; I != Size; ++I)
      addToIndex({Index, Slots}, Block[I], I);
  }
  return Node::reference(Kind::Object, Block, Size, Loc, Flags);
}

Node tony::makeArray(Arena &A, ArrayRef<Node> Elements, SourceLoc Loc) {
  Node *Block = A.allocate<Node>(Elements.size());
  llvm::copy(Elements, Block);
  return adoptArray(Block, Elements.size(), Loc);
}

static Entry *allocateEntries(Arena &A, size_t Size) {
  return static_cast<Entry *>(A.allocateBytes(objectBytes(Size)));
}

Node tony::makeObject(Arena &A, ArrayRef<Entry> Entries, SourceLoc Loc) {
  Entry *Block = allocateEntries(A, Entries.size());
  llvm::copy(Entries, Block);
  return adoptObject(Block, Entries.size(), Loc);
}

Node tony::inheritAttachments(Arena &A, Node Old, Node New) {
  New = New.withLoc(Old.loc());
  if (!Old.has(Node::Boxed))
    return New;
  for (size_t I = Old.rawSize() - 1; I != 0; --I) {
    Node Attached = Old.get(Node::Attachment(I));
    if (!Attached.isNull())
      New = New.set(A, Node::Attachment(I), Attached);
  }
  return New;
}

static Node &valueOf(Node &Element) { return Element; }
static Node &valueOf(Entry &E) { return E.Value; }

/// Returns a new block and its size, or null if no child changed.
template <typename T>
static std::pair<T *, size_t> mapBlock(Arena &A, NodeRange<T> Children,
                                       function_ref<Node(Node, size_t)> Fn) {
  T *Block = nullptr;
  size_t Size = 0;
  for (size_t I = 0; I != Children.size(); ++I) {
    T Child = Children[I];
    Node New = Fn(valueOf(Child), I);
    if (!Block) {
      if (New.isSame(valueOf(Child)) && !New.isAbsent())
        continue;
      Block = static_cast<T *>(A.allocateBytes(
          std::is_same_v<T, Entry> ? objectBytes(Children.size())
                                   : Children.size() * sizeof(Node)));
      for (; Size != I; ++Size)
        Block[Size] = Children[Size];
    }
    valueOf(Child) = New;
    if (!New.isAbsent())
      Block[Size++] = Child;
  }
  return {Block, Size};
}

Node tony::mapChildren(Arena &A, Node Container,
                       function_ref<Node(Node, size_t)> Fn) {
  checkStack();
  if (Container.isArray()) {
    auto [Block, Size] = mapBlock(A, Container.elements(), Fn);
    return Block ? inheritAttachments(A, Container, adoptArray(Block, Size))
                 : Container;
  }
  auto [Block, Size] = mapBlock(A, Container.entries(), Fn);
  return Block ? inheritAttachments(A, Container, adoptObject(Block, Size))
               : Container;
}

Node tony::mapChildrenKeepingStyle(Arena &A, Node Container,
                                   function_ref<Node(Node, size_t)> Fn) {
  return mapChildren(A, Container, Fn).with(Container.flags(Node::Bracket));
}

ObjectBuilder::ObjectBuilder(Node Object) {
  NodeRange<Entry> Old = Object.entries();
  Entries.append(Old.begin(), Old.end());
}

Entry *ObjectBuilder::find(StringRef Key) {
  if (Entries.size() <= Node::MaxUnindexed) {
    for (Entry &E : Entries)
      if (sameText(E.name(), Key) && !E.isMerge())
        return &E;
    return nullptr;
  }
  if (Index.size() < Node::indexSlots(Entries.size())) {
    Index.assign(Node::indexSlots(Entries.size()), 0);
    Indexed = 0;
  }
  for (; Indexed != Entries.size(); ++Indexed)
    addToIndex(Index, Entries[Indexed], Indexed);
  size_t Position = findInIndex(Index, Entries, Key);
  return Position == Node::NotFound ? nullptr : &Entries[Position];
}

bool ObjectBuilder::insert(Node Key, Node Value) {
  if (!Key.has(Node::MergeKey) && find(Key.getString()))
    return false;
  Entries.push_back({Key, Value});
  return true;
}

void ObjectBuilder::set(Node Key, Node Value) {
  if (Entry *Old = Key.has(Node::MergeKey) ? nullptr : find(Key.getString()))
    Old->Value = Value;
  else
    Entries.push_back({Key, Value});
}

Node ObjectBuilder::finish(Arena &A, SourceLoc Loc) {
  Entry *Block = allocateEntries(A, Entries.size());
  Entry *End = llvm::copy_if(
      Entries, Block, [](const Entry &E) { return !E.Value.isAbsent(); });
  return adoptObject(Block, End - Block, Loc);
}
