//===- Node.cpp - The one typed tree --------------------------------------===//

#include "tony/IR/Node.h"
#include "KeyIndex.h"
#include "tony/IR/Diagnostic.h"
#include "tony/IR/ShortText.h"

using namespace tony;

void Node::failTooLarge() {
  fail("a value cannot hold 2^30 or more bytes or elements");
}

void Node::failOutOfRange() { fail("a position is out of range"); }

Node Node::unbox(Node N, Kind K) {
  Node Bare = N.bare();
  if (!Bare.isBare(K))
    fail("expected " + describe(K) + ", found " + describe(N));
  return Bare;
}

size_t Node::findIndexed(Node Object, StringRef Key) {
  size_t Size = Object.rawSize();
  const auto *Index =
      reinterpret_cast<const uint32_t *>(Object.rawNodes() + 2 * Size);
  return findInIndex({Index, indexSlots(Size)}, Object.entries(), Key);
}

size_t Node::find(StringRef Key) const {
  Node Object = as(Kind::Object);
  size_t Size = Object.rawSize();
  if (Size > MaxUnindexed)
    return findIndexed(Object, Key);
  for (size_t I = 0; I != Size; ++I) {
    const Node *Slot = Object.rawNodes() + 2 * I;
    // Most keys differ in length, which needs no load.
    if (!Slot->has(Boxed) && uint16_t(Slot->Body) != uint16_t(Key.size()))
      continue;
    if (sameText(load(Slot).getString(), Key) && !Slot->has(MergeKey))
      return I;
  }
  return NotFound;
}

Node Node::lookup(StringRef Key) const {
  if (!isObject())
    return absent();
  Node Object = bare();
  size_t Position = Object.find(Key);
  return Position == NotFound ? absent() : Object.entries()[Position].Value;
}

bool Node::isSparse() const {
  return isObject() && !empty() &&
         llvm::all_of(entries(), [](Entry E) { return E.Key.has(IntKey); });
}

Node Node::set(Arena &A, Attachment Which, Node Value) const {
  size_t Size = std::max(has(Boxed) ? rawSize() : 1, size_t(Which) + 1);
  auto At = [&](size_t I) {
    return I == size_t(Which) ? Value : get(Attachment(I));
  };
  while (Size > 1 && At(Size - 1).isNull())
    --Size;

  // The box repeats the flags of its value, so testing one never opens it. The
  // bare value inherits only what lies below it, so bare() has less.
  constexpr uint32_t AllFlags = (DocumentNode << 1) - Relative;
  Node Bare = bare().with(flags(AllFlags & ~InheritedUp));
  if (Size == 1)
    return Bare;
  Node *Box = A.allocate<Node>(Size);
  Box[0] = Bare;
  for (size_t I = 1; I != Size; ++I)
    Box[I] = At(I);
  Node Result =
      reference(kind(), Box, Size, loc(), Bare.flags(AllFlags) | Boxed);
  return Result.with((Result.hasTag() ? uint32_t(HasTags) : 0) |
                     (Result.hasCode() ? uint32_t(Waiting) : 0));
}

SourceRange Node::tagRange() const {
  Node Tag = get(Attachment::Tag);
  return Tag.loc() ? SourceRange(Tag.loc(), Tag.size() + 1) : loc();
}

Node Node::withTag(Arena &A, StringRef Tag, SourceLoc Loc) const {
  if (Tag.empty() && !hasTag())
    return *this;
  return set(A, Attachment::Tag, Tag.empty() ? Node() : string(Tag, Loc));
}

StringRef tony::describe(Kind K) {
  switch (K) {
  case Kind::Null:
    return "null";
  case Kind::Bool:
    return "a boolean";
  case Kind::Int:
    return "an integer";
  case Kind::Float:
    return "a float";
  case Kind::BigNumber:
    return "a number beyond 64 bits";
  case Kind::String:
    return "a string";
  case Kind::Array:
  case Kind::ListBuilder:
    return "an array";
  case Kind::Object:
  case Kind::MutableMap:
    return "an object";
  case Kind::Absent:
    return "nothing";
  case Kind::Function:
    return "a function";
  case Kind::History:
  case Kind::Merge:
  case Kind::Cell:
    return "a value that is not evaluated yet";
  case Kind::Time:
    return "a time";
  case Kind::Duration:
    return "a duration";
  case Kind::Month:
    return "a month";
  case Kind::Weekday:
    return "a weekday";
  case Kind::Zone:
    return "a time zone";
  }
  return "an unknown value";
}
