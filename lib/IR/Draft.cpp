//===- Draft.cpp - One document under a long run of patches ---------------===//

#include "tony/IR/Draft.h"
#include "KeyIndex.h"
#include "tony/IR/NodeBuilder.h"

using namespace tony;

void Draft::startPatch() {
  // Only the latest few are kept, so that a search among them stays short.
  constexpr size_t MostFree = 16;
  ++Patch;
  Free.append(Retired);
  Retired.clear();
  if (Free.size() > MostFree)
    Free.erase(Free.begin(), Free.end() - MostFree);
}

Draft::Block Draft::takeBlock(size_t Bytes, bool MayGrow) {
  auto *Fit = llvm::find_if(Free, [&](const Block &B) {
    return B.Bytes >= Bytes && B.Bytes / 2 <= Bytes;
  });
  if (Fit != Free.end()) {
    Block Taken = *Fit;
    Free.erase(Fit);
    return Taken;
  }
  Bytes = std::max(MayGrow ? Bytes + Bytes / 2 : Bytes, sizeof(Entry));
  return {A.allocateBytes(Bytes), Bytes};
}

void Draft::release() {
  Retired.clear();
  ByAddress.clear();
  All.clear();
}

Draft::Versions *Draft::find(Node Container) const {
  Node Bare = Container.bare();
  Versions *V = ByAddress.lookup(Bare.rawAddress());
  // The children of data read differently from how they are stored.
  return V && V->Latest.Start == Bare.rawAddress() &&
                 V->Latest.Size == Bare.rawSize() && !Bare.has(Node::Data)
             ? V
             : nullptr;
}

std::any *Draft::noteOn(Node Array) {
  Versions *V = find(Array);
  return V ? &V->Note : nullptr;
}

template <typename T>
Draft::Versions &Draft::advance(Versions *Known, NodeRange<T> Children,
                                size_t Bytes) {
  Versions &V = Known ? *Known : All.emplace_back();
  Block &Next = V.Earlier;
  if (!Next.Start || V.Patch == Patch || Next.Bytes < Bytes) {
    if (Next.Start) {
      ByAddress.erase(Next.Start);
      Retired.push_back(Next);
    }
    // A container that has changed before is likely to go on growing.
    Next = takeBlock(Bytes, /*MayGrow=*/Known);
    ByAddress[Next.Start] = &V;
    V.Shifted = true;
  }
  auto *Copy = static_cast<T *>(Next.Start);
  if (V.Shifted)
    llvm::copy(Children, Copy);
  else
    for (uint32_t Position : V.Changed)
      Copy[Position] = Children[Position];
  // An object's index is still good only if it has neither moved nor grown.
  Next.Size = V.Shifted ? 0 : Next.Size;
  std::swap(V.Latest, V.Earlier);
  V.Patch = Patch;
  V.Changed.clear();
  V.Shifted = false;
  V.Note.reset();
  return V;
}

Draft::Versions &Draft::advanceToBlank(Node Container, size_t Bytes) {
  Versions *Known = find(Container);
  if (Known)
    Known->Shifted = true;
  Versions &V = advance(Known, adoptArray(nullptr, 0).elements(), Bytes);
  V.Shifted = true;
  return V;
}

/// Whether replacing \p Old by \p New may take an inherited flag away.
static bool losesFlags(Node Old, Node New) {
  return Old.flags(Node::InheritedUp) & ~New.flags(Node::InheritedUp);
}

Node Draft::setFields(Node Object, ArrayRef<Entry> Changes) {
  Versions *Known = find(Object);
  size_t OldSize = Object.size(), Size = OldSize;
  Versions &V =
      advance(Known, Object.entries(), objectBytes(OldSize + Changes.size()));
  auto *Entries = static_cast<Entry *>(V.Latest.Start);
  uint32_t Flags = Object.bare().flags(Node::InheritedUp);
  bool Recounts = false;
  for (Entry Change : Changes) {
    size_t Position =
        Change.isMerge() ? Node::NotFound : Object.find(Change.name());
    if (Position != Node::NotFound) {
      Change.Key = Entries[Position].Key;
      Recounts |= losesFlags(Entries[Position].Value, Change.Value);
    } else if (Change.Value.isAbsent()) {
      continue;
    } else {
      Position = Size++;
    }
    Entries[Position] = Change;
    V.Changed.push_back(Position);
    V.Shifted |= Change.Value.isAbsent();
    Flags |= flagsInheritedFrom(Change);
  }
  if (V.Shifted)
    Size = std::remove_if(Entries, Entries + Size,
                          [](Entry E) { return E.Value.isAbsent(); }) -
           Entries;

  size_t Indexed = std::exchange(V.Latest.Size, Size),
         Slots = Node::indexSlots(Size);
  if (!Known || V.Shifted || Slots != Node::indexSlots(OldSize))
    return adoptObject(Entries, Size);
  if (Slots && Indexed != Size) {
    MutableArrayRef<uint32_t> Index(
        reinterpret_cast<uint32_t *>(Entries + Size), Slots);
    std::memcpy(Index.data(),
                static_cast<const Entry *>(V.Earlier.Start) + OldSize,
                Slots * sizeof(uint32_t));
    for (size_t I = OldSize; I != Size; ++I)
      addToIndex(Index, Entries[I], I);
  }
  if (Recounts) {
    Flags = 0;
    for (size_t I = 0; I != Size && Flags != Node::InheritedUp; ++I)
      Flags |= flagsInheritedFrom(Entries[I]);
  }
  return Node::reference(Kind::Object, Entries, Size, {}, Flags);
}

Node Draft::setElements(Node Array, ArrayRef<ElementChange> Changes) {
  size_t OldSize = Array.size(), Size = OldSize;
  Versions &V = advance(find(Array), Array.elements(),
                        (OldSize + Changes.size()) * sizeof(Node));
  auto *Elements = static_cast<Node *>(V.Latest.Start);
  uint32_t Flags = Array.bare().flags(Node::InheritedUp);
  bool Recounts = false;
  for (auto [Position, Value] : Changes) {
    if (Position < OldSize)
      Recounts |= losesFlags(Elements[Position], Value);
    else if (Value.isAbsent())
      continue;
    else
      Position = Size++;
    Elements[Position] = Value;
    V.Changed.push_back(Position);
    V.Shifted |= Value.isAbsent();
    Flags |= Value.flags(Node::InheritedUp);
  }
  if (V.Shifted)
    Size = std::remove_if(Elements, Elements + Size,
                          [](Node N) { return N.isAbsent(); }) -
           Elements;
  V.Latest.Size = Size;
  return Recounts ? adoptArray(Elements, Size)
                  : Node::reference(Kind::Array, Elements, Size, {}, Flags);
}

Node Draft::replaceEntries(Node Object, ArrayRef<Entry> Entries) {
  Versions &V = advanceToBlank(Object, objectBytes(Entries.size()));
  auto *Copy = static_cast<Entry *>(V.Latest.Start);
  V.Latest.Size = llvm::copy(Entries, Copy) - Copy;
  return adoptObject(Copy, V.Latest.Size);
}

Node Draft::replaceElements(Node Array, ArrayRef<Node> Elements) {
  Versions &V = advanceToBlank(Array, Elements.size() * sizeof(Node));
  auto *Copy = static_cast<Node *>(V.Latest.Start);
  V.Latest.Size =
      llvm::copy_if(Elements, Copy, [](Node N) { return !N.isAbsent(); }) -
      Copy;
  return adoptArray(Copy, V.Latest.Size);
}
