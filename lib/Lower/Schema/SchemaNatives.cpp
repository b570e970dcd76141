//===- SchemaNatives.cpp - The natives that schemas call ------------------===//
//
// Each is emitted with `op`, and so is given the node at the place and one
// operand. A fault is blamed on the position of that operand.
//
//===----------------------------------------------------------------------===//

#include "Schema/Check.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/VM/Values.h"

#include <unordered_map>

using namespace tony;
using namespace tony::schema;

/// Turns a function of a check into a native.
template <auto Body> static Node withCheck(Machine &M, ArrayRef<Node> Args) {
  Check &C = Check::of(M);
  if (C.isOver())
    return Node::absent();
  if constexpr (std::is_void_v<decltype(Body(C, Node(), Node()))>) {
    Body(C, Args[0], Args[1]);
    return Node();
  } else {
    return Body(C, Args[0], Args[1]);
  }
}

//===--- One node ---------------------------------------------------------===//

/// A pattern may take any time, but a few definitions that each use the next
/// twice would take for ever. So a schema has the budget of an expression.
static void startCheck(Check &C, Node Subject, Node What) {
  C.M.Left.Steps = int64_t(std::min<uint64_t>(C.M.Run.Max.Steps, INT64_MAX));
  C.apply({What}, Subject);
}

static void applyAction(Check &C, Node Subject, Node What) {
  C.apply({What}, Subject);
}

static Node openNode(Check &C, Node Subject, Node Kinds) {
  return C.open(Subject, {Kinds});
}

static Node wholeValue(Check &C, Node Subject, Node) {
  return C.whole(Subject);
}

static void refuseNode(Check &C, Node Subject, Node Message) {
  C.refuse(SchemaFault::WrongValue, Subject.loc(), Message.loc(),
           [&] { return Message.getString().str(); });
}

/// Gives the number of children, or of characters.
static Node sizeOfNode(Check &C, Node Shape, Node) {
  if (Shape.isString())
    return Node::integer(llvm::count_if(
        Shape.getString(), [](char Byte) { return (Byte & 0xC0) != 0x80; }));
  Shape = C.withAllKeys(Shape);
  return Shape.isContainer() ? Node::integer(int64_t(Shape.size()))
                             : Node::absent();
}

static Node isAmong(Machine &M, ArrayRef<Node> Args) {
  Node Value = asJSONValue(M.Memory, Args[0]);
  return Node::boolean(llvm::any_of(Args[1].elements(), [&](Node Allowed) {
    return equalValues(Value, Allowed);
  }));
}

//===--- Alternatives -----------------------------------------------------===//

/// Gives whether the node fits, or null if that is unknown.
static Node testAction(Check &C, Node Subject, Node What) {
  Outcome::Result Is = C.test({What}, Subject).Is;
  return Is == Outcome::Unknown ? Node::null()
                                : Node::boolean(Is == Outcome::Fits);
}

template <bool OnlyOne>
static void chooseAlternative(Check &C, Node Subject, Node Alternatives) {
  size_t Fitting = 0, Unknown = 0, BestProgress = 0;
  std::optional<Action> Nearest;
  for (Node Next : Alternatives.elements()) {
    auto [Is, Progress] = C.test({Next}, Subject);
    if (Is == Outcome::Fits && !OnlyOne)
      return;
    Fitting += Is == Outcome::Fits;
    Unknown += Is == Outcome::Unknown;
    // One that got no further than the kind of the node is not near.
    if (Progress > std::max(BestProgress, 2 * C.M.place().size())) {
      BestProgress = Progress;
      Nearest = Action{Next};
    }
  }
  if (Fitting == 1 || (Fitting == 0 && Unknown != 0))
    return;
  auto Describe = [&] {
    KindSet Kinds = NoKinds;
    if (Fitting != 0)
      return "this fits " + std::to_string(Fitting) +
             " of the alternatives, and must fit only one";
    for (Node Next : Alternatives.elements())
      Kinds |= Action{Next}.isKinds() ? Action{Next}.kinds() : AllKinds;
    return Kinds == AllKinds || Kinds == NoKinds
               ? "this fits none of the alternatives"
               : "expected " + describeKinds(Kinds);
  };
  if (C.refuse(SchemaFault::WrongValue, Subject.loc(), Alternatives.loc(),
               Describe) &&
      Fitting == 0 && Nearest)
    C.noteNearest(*Nearest, Subject);
}

//===--- Objects ----------------------------------------------------------===//

static void requireKeys(Check &C, Node Object, Node Keys) {
  for (Node Key : Keys.elements())
    if (!C.isPresent(Object.lookup(Key.getString())) &&
        !C.withAllKeys(Object).isAbsent())
      C.refuse(SchemaFault::WrongValue, Object.loc(), Key.loc(), [&] {
        return ("the required key '" + Key.getString() + "' is missing").str();
      });
}

/// (object, {key: action}): each key in turn must be there, and fit.
static void checkKeysInOrder(Check &C, Node Object, Node Wanted) {
  for (Entry E : Wanted.entries()) {
    if (Node Child = Object.lookup(E.name()); !Child.isAbsent())
      C.applyUnder(E.Key, {E.Value}, Child);
    else if (!C.withAllKeys(Object).isAbsent())
      C.refuse(SchemaFault::WrongValue, Object.loc(), E.Key.loc(), [&] {
        return ("the required key '" + E.name() + "' is missing").str();
      });
  }
}

static void refuseKey(Check &C, Node Key, SourceLoc Rule,
                      function_ref<std::string()> Describe) {
  C.M.under(Key, [&] {
    C.refuse(SchemaFault::UnknownKey, Key.loc(), Rule, Describe);
    return Node();
  });
}

/// (object, [{key: action}, {regular expression: action}, action for the
/// rest]).
static void checkProperties(Check &C, Node Object, Node Table) {
  Node Listed = Table.elements()[0], Patterns = Table.elements()[1];
  Action Rest{Table.elements()[2]};
  C.forEachChild(Object, [&](Node Key, Node Child) {
    Node Own = Listed.lookup(Key.getString());
    bool IsKnown = !Own.isAbsent();
    if (IsKnown)
      C.applyUnder(Key, {Own}, Child);
    for (Entry E : Patterns.entries())
      if (searchRegex(C.M, E.name(), Key.getString())) {
        IsKnown = true;
        C.applyUnder(Key, {E.Value}, Child);
      }
    if (IsKnown)
      return;
    if (!Rest.takesNone())
      return C.applyUnder(Key, Rest, Child);
    refuseKey(C, Key, Rest.Tree.loc(), [&] {
      return "unknown key" + didYouMean(Key.getString(), keyNames(Listed));
    });
  });
}

static void checkKeyNames(Check &C, Node Object, Node What) {
  C.forEachChild(Object, [&](Node Key, Node) {
    if (C.test({What}, Node::string(Key.getString())).Is == Outcome::Fails)
      refuseKey(C, Key, What.loc(),
                [] { return "a key cannot have this name"; });
  });
}

static void requireIntegerKeys(Check &C, Node Object, Node Rule) {
  C.forEachChild(Object, [&](Node Key, Node) {
    if (!Key.has(Node::IntKey))
      C.refuse(SchemaFault::WrongValue, Object.loc(), Rule.loc(),
               [] { return "expected an object whose keys are integers"; });
  });
}

//===--- Arrays -----------------------------------------------------------===//

/// As `!all` does, this checks a scalar itself.
static void checkChildren(Check &C, Node Shape, Node What) {
  if (!Shape.isContainer())
    return C.apply({What}, Shape);
  C.forEachChild(
      Shape, [&](Node Key, Node Child) { C.applyUnder(Key, {What}, Child); });
}

/// (array, [[action for each position], action for the rest]).
static void checkItems(Check &C, Node Array, Node Table) {
  Node First = Table.elements()[0], Rest = Table.elements()[1];
  C.forEachChild(Array, [&](Node Key, Node Child) {
    Node Own = childUnder(First, Key);
    C.applyUnder(Key, {Own.isAbsent() ? Rest : Own}, Child);
  });
}

/// (array, [action, least, most]): so many elements must fit.
static void countFitting(Check &C, Node Array, Node Table) {
  Node Least = Table.elements()[1], Most = Table.elements()[2];
  int64_t Fitting = 0, Unknown = 0, Index = 0;
  for (Node Element : Array.elements())
    C.M.under(Node::integer(Index++), [&] {
      Outcome::Result Is = C.test({Table.elements()[0]}, Element).Is;
      Fitting += Is == Outcome::Fits;
      Unknown += Is == Outcome::Unknown;
      return Node();
    });
  bool HasFew = Fitting + Unknown < Least.getInt();
  if (!HasFew && Fitting <= Most.getInt())
    return;
  Node Bound = HasFew ? Least : Most;
  C.refuse(SchemaFault::WrongValue, Array.loc(), Bound.loc(), [&] {
    return (Twine(HasFew ? "at least " : "at most ") + Twine(Bound.getInt()) +
            " of the elements must fit 'contains'")
        .str();
  });
}

static void requireDistinct(Check &C, Node Array, Node Rule) {
  NodeRange<Node> Elements = asJSONValue(C.M.Memory, Array).elements();
  std::unordered_multimap<uint64_t, size_t> Seen;
  for (size_t I = 0; I != Elements.size() && !C.isOver(); ++I) {
    uint64_t Hash = hashValue(Elements[I]);
    auto [Begin, End] = Seen.equal_range(Hash);
    auto Same = std::find_if(Begin, End, [&](auto &Earlier) {
      return equalValues(Elements[Earlier.second], Elements[I]);
    });
    if (Same == End) {
      Seen.emplace(Hash, I);
      continue;
    }
    C.M.under(Node::integer(int64_t(I)), [&] {
      C.refuse(SchemaFault::WrongValue, Elements[I].loc(), Rule.loc(), [&] {
        return "this repeats the element at [" + std::to_string(Same->second) +
               "]";
      });
      return Node();
    });
  }
}

void tony::addSchemaNatives(Registry &R) {
  constexpr uint8_t Runs = NativeInfo::Lazy | NativeInfo::Impure;
  static constexpr NativeInfo Natives[] = {
      {"schema.start", 2, 2, withCheck<startCheck>, Runs},
      {"schema.apply", 2, 2, withCheck<applyAction>, Runs},
      {"schema.open", 2, 2, withCheck<openNode>, Runs},
      {"schema.whole", 2, 2, withCheck<wholeValue>, Runs},
      {"schema.refuse", 2, 2, withCheck<refuseNode>, Runs},
      {"schema.size", 2, 2, withCheck<sizeOfNode>, Runs},
      {"schema.among", 2, 2, isAmong, NativeInfo::Lazy},
      {"schema.test", 2, 2, withCheck<testAction>, Runs},
      {"schema.some", 2, 2, withCheck<chooseAlternative<false>>, Runs},
      {"schema.one", 2, 2, withCheck<chooseAlternative<true>>, Runs},
      {"schema.required", 2, 2, withCheck<requireKeys>, Runs},
      {"schema.keys", 2, 2, withCheck<checkKeysInOrder>, Runs},
      {"schema.properties", 2, 2, withCheck<checkProperties>, Runs},
      {"schema.names", 2, 2, withCheck<checkKeyNames>, Runs},
      {"schema.sparse", 2, 2, withCheck<requireIntegerKeys>, Runs},
      {"schema.all", 2, 2, withCheck<checkChildren>, Runs},
      {"schema.items", 2, 2, withCheck<checkItems>, Runs},
      {"schema.contains", 2, 2, withCheck<countFitting>, Runs},
      {"schema.distinct", 2, 2, withCheck<requireDistinct>, Runs},
  };
  R.add(Vocabulary::Internal, Natives);
}
