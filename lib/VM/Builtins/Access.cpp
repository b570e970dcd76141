//===- Access.cpp - Fields, indices, slices, ranges and membership --------===//

#include "Operators.h"

using namespace tony;
using namespace tony::builtins;

static Node checkPresent(Machine &M, Node Found, Node Map, StringRef Key,
                         bool Strict) {
  if (!Found.isAbsent() || !Strict)
    return orNull(Found);
  SmallVector<Node> Keys;
  appendKeys(M, Map, Keys);
  SmallVector<StringRef> Names;
  for (Node Name : Keys)
    Names.push_back(Name.getString());
  // Only a key that is written in the source is looked up strictly.
  fail("there is no field '" + Key + "'" + didYouMean(Key, Names));
}

Node builtins::field(Machine &M, Node Object, StringRef Key, FieldMode Mode) {
  std::optional<Node> Found = Object.is(Kind::Cell)
                                  ? fieldOfCell(M, Object, Key)
                                  : lookupKey(M, Object, Key);
  if (Found)
    return checkPresent(M, *Found, Object, Key, Mode == FieldMode::Strict);
  Node Shape = outline(M, Object);
  if (Shape.isNull() && Mode == FieldMode::Optional)
    return {};
  fail("cannot read the field '" + Key + "' of " + describe(Shape) +
       (Shape.isNull() ? "; '?.' gives null instead" : ""));
}

/// As subscript(), but an index that is out of range gives Absent.
static Node trySubscript(Machine &M, Node Container, Node Key, bool Strict) {
  Node Shape = outline(M, Container);
  if (isMap(Shape)) {
    StringRef Name = toKey(M, Key).getString();
    M.chargeSteps(Name.size() / BytesPerStep);
    Node Found = lookupKey(M, Container, Name).value_or(Node::absent());
    return checkPresent(M, Found, Container, Name, Strict);
  }
  Key = outline(M, Key);
  if (!Shape.isArray() && !Shape.isString())
    fail("cannot index " + describe(Shape));
  if (!isNumeric(Key))
    fail("cannot index " + describe(Shape) + " with " + describe(Key));
  int64_t Index = toCount(Key);
  size_t Position = Index < 0 ? Index + Shape.size() : Index;
  if (Position >= Shape.size())
    return Node::absent();
  return Shape.isArray() ? elementAt(M, Container, Position)
                         : Node::integer(uint8_t(Shape.getString()[Position]));
}

Node builtins::subscript(Machine &M, Node Container, Node Key, bool Strict) {
  Node Result = trySubscript(M, Container, Key, Strict);
  if (Result.isAbsent())
    fail("the index is out of range for " + describe(outline(M, Container)) +
         " of length " + Twine(sizeOf(M, Container)));
  return Result;
}

static Node get(Machine &M, Arguments Args) {
  if (outline(M, Args[0]).isNull())
    return {};
  return orNull(trySubscript(M, Args[0], Args[1], /*Strict=*/false));
}

Node builtins::sublist(Machine &M, Node List, size_t Begin, size_t End) {
  NodeRange<Node> Elements = List.elements();
  return generateList(M, End - Begin,
                      [&](size_t I) { return Elements[Begin + I]; });
}

static Node slice(Machine &M, Arguments Args) {
  Node Whole = view(M, Args[0]);
  if (!Whole.isArray() && !Whole.isString())
    fail("cannot slice " + describe(Whole));
  auto Bound = [&, Size = int64_t(Whole.size())](Node N) {
    int64_t Index = toCount(outline(M, N));
    return std::clamp<int64_t>(Index < 0 ? Index + Size : Index, 0, Size);
  };
  int64_t Begin = Bound(Args[1]), End = std::max(Begin, Bound(Args[2]));
  return Whole.isArray() ? sublist(M, Whole, Begin, End)
                         : Node::string(Whole.getString().slice(Begin, End));
}

static Node isIn(Machine &M, Arguments Args) {
  Node Shape = outline(M, Args[1]);
  if (Shape.isArray())
    return Node::boolean(holdsElement(M, Args[1], Args[0]));
  if (!Shape.isNull() && !isMap(Shape))
    fail("'in' looks in an array or an object, not in " + describe(Shape) +
         (Shape.isString() ? "; 'contains' searches a string" : ""));
  return Node::boolean(!Shape.isNull() && !outline(M, Args[0]).isNull() &&
                       hasKey(M, Shape, toKey(M, Args[0]).getString()));
}

IntegerRange::IntegerRange(Machine &M, Node A, Node B)
    : First(toCount(outline(M, A))) {
  int64_t Last = toCount(outline(M, B));
  Size = Last < First
             ? 0
             : std::min<uint64_t>(wrappingSub(Last, First), INT64_MAX) + 1;
}

static Node makeMap(Machine &M, Arguments Args) {
  // A few keys are compared with one another where they will stay.
  constexpr size_t FewKeys = 8;
  if (Args.size() / 2 <= FewKeys) {
    auto *Block = M.Memory.allocate<Entry>(Args.size() / 2), *End = Block;
    for (size_t I = 0; I + 1 < Args.size(); I += 2) {
      Node Key = Args[I].isBare(Kind::String) ? Node::string(Args[I].rawText())
                                              : toKey(M, Args[I]);
      if (std::none_of(Block, End, [&](const Entry &E) {
            return E.Key.rawText() == Key.rawText();
          }))
        *End++ = {Key, Args[I + 1]};
    }
    M.chargeElements(End - Block);
    return adoptObject(Block, End - Block);
  }
  ObjectBuilder Entries;
  for (size_t I = 0; I + 1 < Args.size(); I += 2)
    Entries.insert(toKey(M, Args[I]), Args[I + 1]);
  return newObject(M, Entries);
}

Node GrowingList::start(Machine &M, size_t Expected) {
  auto *List = M.Memory.create<GrowingList>();
  List->reserve(M, std::min<uint64_t>(Expected, M.Left.Elements));
  return Node::reference(Kind::ListBuilder, List, 0);
}

void GrowingList::reserve(Machine &M, size_t NewCapacity) {
  Node *Old = std::exchange(Block, M.Memory.allocate<Node>(NewCapacity));
  std::copy_n(Old, Size, Block);
  Capacity = NewCapacity;
}

Node GrowingList::finish(Machine &M) {
  M.Memory.shrink(Block, Capacity * sizeof(Node), Size * sizeof(Node));
  Node List = adoptArray(Block, Size);
  *this = {};
  return List;
}

void builtins::addAccess(Registry &R) {
  static constexpr NativeInfo Internal[] = {
      {"slice", 3, 3, slice, Lazy},
      {"in", 2, 2, isIn, Lazy},
      {"list", 0, Many, newList, Lazy},
      {"map", 0, Many, makeMap, Lazy},
      {"key", 1, 1, [](Machine &M, Arguments A) { return toKey(M, A[0]); },
       Lazy},
  };
  R.add(Vocabulary::Internal, Internal);
  R.add(Vocabulary::Expression, NativeInfo{"get", 2, 2, get, Lazy});
}
