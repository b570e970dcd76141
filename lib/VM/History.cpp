//===- History.cpp - The steps that set a value ---------------------------===//

#include "tony/VM/History.h"
#include "tony/IR/KeyPairing.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/IR/Tag.h"
#include "tony/VM/Merge.h"

#include "llvm/ADT/DenseMap.h"

using namespace tony;

using Events = SmallVector<Event, 4>;

static ArrayRef<Event> ownHistory(Node N) {
  Node Kept = N.get(Node::Attachment::History);
  if (!Kept.is(Kind::History))
    return {};
  return {Kept.getAddress<Event>(Kind::History), Kept.size()};
}

static Node withHistory(Arena &A, Node N, ArrayRef<Event> History) {
  // Absent is a node only when it is a deletion.
  if (History.empty() || (N.isAbsent() && !N.has(Node::Waiting)))
    return N;
  auto *Copy = A.allocate<Event>(History.size());
  std::uninitialized_copy(History.begin(), History.end(), Copy);
  return N.set(A, Node::Attachment::History,
               Node::reference(Kind::History, Copy, History.size()));
}

/// Applies \p Fn to the children of \p N, unless they are a function's operand.
static Node mapValues(Arena &A, Node N, function_ref<Node(Node, size_t)> Fn) {
  if (!N.isContainer() ||
      (N.hasCode() && !N.get(Node::Attachment::Code).isString()))
    return N;
  return mapLayer(A, N, Fn).with(N.flags(Node::Data));
}

static Node mapOperands(Arena &A, Node Merge, function_ref<Node(Node)> Fn) {
  auto [Rule, Operands] = MergeNode(Merge);
  llvm::transform(Operands, Operands.begin(), Fn);
  return MergeNode::make(A, Rule, Operands);
}

Events tony::historyOf(Node N) {
  if (!N.is(Kind::Merge))
    return {ownHistory(N).begin(), ownHistory(N).end()};
  checkStack();
  Events All;
  MergeNode Merge(N);
  if (Merge.Rule != MergeRule::Project) {
    for (Node Layer : Merge.Operands)
      All.append(historyOf(Layer));
    return All;
  }
  // A function among the parent's layers might have given this key.
  anyLayer(Merge.Operands[0], [&](Node Layer) {
    Events Own = historyOf(
        Layer.hasCode() ? Layer : childUnder(Layer, Merge.Operands[1]));
    for (Event &E : Own)
      E.Above += Layer.hasCode();
    All.insert(All.begin(), Own.begin(), Own.end());
    return false;
  });
  return All;
}

Node tony::trace(Arena &A, Node Tree, const Event &First) {
  if (Tree.is(Kind::Merge))
    return mapOperands(A, Tree,
                       [&](Node Layer) { return trace(A, Layer, First); });
  Events History = historyOf(Tree);
  if (History.empty()) {
    History.push_back(First);
    History[0].Written = History[0].Given = Tree;
  }
  for (Event &E : History)
    E.Label = E.Label.empty() ? First.Label : E.Label;
  return withHistory(
      A,
      mapValues(A, Tree,
                [&](Node Child, size_t) { return trace(A, Child, First); }),
      History);
}

/// Returns \p N with \p Earlier before its own events.
static Node prepend(Arena &A, Node N, Events Earlier) {
  if (Earlier.empty())
    return N;
  if (!N.is(Kind::Merge)) {
    Earlier.append(historyOf(N));
    return withHistory(A, N, Earlier);
  }
  // A merge node has no history of its own, so its lowest layer keeps them.
  return mapOperands(A, N, [&](Node Layer) {
    return prepend(A, Layer, std::exchange(Earlier, {}));
  });
}

static Events overridden(Events History) {
  for (Event &E : History)
    E.IsOverridden = true;
  return History;
}

Node tony::afterOverriding(Arena &A, Node Winner, ArrayRef<Node> Losers) {
  if (llvm::none_of(Losers, mayHaveHistory))
    return Winner;
  Events Lost;
  for (Node Loser : Losers)
    Lost.append(overridden(historyOf(Loser)));
  return prepend(A, Winner, Lost);
}

Node tony::afterMerging(Arena &A, Node Merged, ArrayRef<Node> Layers) {
  if (llvm::none_of(Layers, mayHaveHistory))
    return Merged;
  Events All;
  for (Node Layer : Layers)
    All.append(historyOf(Layer));
  return withHistory(A, Merged, All);
}

/// Gives \p History to \p Value, and the events that stand to all below it.
static Node spread(Arena &A, Node Value, ArrayRef<Event> History) {
  Events Inner;
  for (Event E : History) {
    ++E.Above;
    if (!E.IsOverridden)
      Inner.push_back(E);
  }
  return withHistory(
      A,
      mapValues(A, Value,
                [&](Node Child, size_t) { return spread(A, Child, Inner); }),
      History);
}

Node tony::afterFunction(Arena &A, Node Waiting, Node Result, Scope &Home) {
  if (!mayHaveHistory(Waiting))
    return Result;
  Events History = historyOf(Waiting);
  for (Event &E : History) {
    if (!E.IsOverridden && !E.HasRun) {
      E.HasRun = true;
      E.Home = &Home;
    }
  }
  return spread(A, Result, History);
}

//===--- Patches ----------------------------------------------------------===//

Node tony::afterOperator(Arena &A, Node Waiting, Node Below, Node Result,
                         Scope &Home) {
  if (!mayHaveHistory(Waiting))
    return Result;
  Events History = historyOf(Waiting);
  Event Own = History.pop_back_val();
  Own.Home = &Home;
  Own.HasRun = true;
  return prepend(A, afterPatch(A, Below, Result, Own), History);
}

/// Returns the node of \p Tree that was written at \p Loc, or Absent.
static Node findWrittenAt(Node Tree, SourceLoc Loc) {
  checkStack();
  Node Found = Loc && Tree.loc() == Loc ? Tree : Node::absent();
  for (size_t I = 0; Found.isAbsent() && Tree.isContainer() && I != Tree.size();
       ++I)
    Found = findWrittenAt(childAt(Tree, I), Loc);
  return Found;
}

static bool hasLabel(Node N, StringRef Name) {
  return !findLabel(N.tag(), Name).Text.empty();
}

/// Returns the part of \p Patch that gave \p Child, under \p Key. This chooses
/// only the line to show, since the child is already known to have changed.
static Node partOfPatch(Node Patch, Node Key, Node Child) {
  if (hasLabel(Patch, "all"))
    return Patch.bare();
  // The items of these are rules and steps, which stand for no position.
  bool HasSteps = hasLabel(Patch, "dive") || hasLabel(Patch, "json-patch");
  Node Part = HasSteps ? Node::absent() : childUnder(Patch, Key);
  if (std::optional<ListKey> By = ListKey::ofTag(Patch.tag());
      By && Patch.isArray()) {
    Part = Node::absent();
    for (Node Item : Patch.elements())
      if (equalValues(By->of(Item), By->of(Child)))
        Part = Item;
  }
  if (Part.isAbsent() && Patch.hasTag())
    Part = findWrittenAt(Patch, Child.loc());
  return Part.isAbsent() ? Patch : Part;
}

Node tony::afterRule(Arena &A, Node Result, unsigned Rule) {
  if (Result.is(Kind::Merge))
    return Result;
  Events History = historyOf(Result);
  History.push_back({.Kind = Event::Mark, .Rule = Rule});
  return withHistory(A, Result, History);
}

/// Returns \p Whole, narrowed to the last rule of a `!dive` that changed \p
/// After and, unless \p Key is Absent, could have changed that child.
static Event narrowToRule(Event Whole, Node After, Node Key) {
  if (Whole.Written.isArray() && hasLabel(Whole.Written, "dive"))
    Whole.Dive = Whole.Written;
  for (const Event &E : llvm::reverse(ownHistory(After))) {
    if (E.Kind != Event::Mark || !Whole.Dive.isArray() ||
        E.Rule > Whole.Dive.size())
      break;
    Node Patch = Whole.Dive.elements()[E.Rule - 1].lookup("patch");
    if (!Patch.isAbsent() && (Key.isAbsent() || Patch.hasTag() ||
                              !childUnder(Patch, Key).isAbsent())) {
      Whole.Written = Patch;
      Whole.Rule = E.Rule;
      break;
    }
  }
  return Whole;
}

/// Returns \p Whole, which gave \p After, narrowed to the part of its patch for
/// \p Child, under \p Key.
static Event narrow(const Event &Whole, Node After, Node Key, Node Child) {
  Event Part = narrowToRule(Whole, After, Key);
  Part.Written = partOfPatch(Part.Written, Key, Child);
  return Part;
}

/// Returns the step of the JSON Patch \p Steps that takes away what lies at \p
/// Keys, or \p Steps itself if none names that place.
static Node findRemovingStep(Node Steps, ArrayRef<Node> Keys) {
  auto Names = [](const PathStep &Step, Node Key) {
    return Step.Name == (Key.isString() ? Key.getString().str()
                                        : std::to_string(Key.getInt()));
  };
  for (Node Step : Steps.elements()) {
    Node Verb = Step.lookup("op");
    StringRef Name = Verb.isString() ? Verb.getString() : "";
    Node Pointer = Step.lookup(Name == "move" ? "from" : "path");
    if (!Pointer.isString() || Name == "test")
      continue;
    StringRef Text = Pointer.getString();
    Path Place = Path::take(Text, PathSyntax::Pointer);
    if (Place.steps().size() <= Keys.size() &&
        std::equal(Place.steps().begin(), Place.steps().end(), Keys.begin(),
                   Names))
      return Step;
  }
  return Steps;
}

Event tony::removalBy(const Event &Patch, ArrayRef<Node> Keys) {
  Event Part = Patch;
  Part.Given = Node::absent();
  for (Node Old = Patch.Replaced, New = Patch.Given; !Keys.empty();
       Keys = Keys.drop_front()) {
    if (Part.Written.isArray() && hasLabel(Part.Written, "json-patch")) {
      Part.Written = findRemovingStep(Part.Written, Keys);
      break;
    }
    if (hasLabel(Part.Written, "delete"))
      break;
    Old = childUnder(Old, Keys[0]);
    Part = narrow(Part, New, Keys[0], Old);
    New = childUnder(New, Keys[0]);
  }
  return Part;
}

/// Returns, for each child of \p After, the child of \p Before that it was.
static SmallVector<Node> findPredecessors(Node Before, Node After, Node Patch) {
  SmallVector<Node> Old;
  for (size_t I = 0; I != After.size(); ++I)
    Old.push_back(childUnder(Before, keyAt(After, I)));
  if (!Before.isArray() || !After.isArray() ||
      (!Patch.hasTag() && Before.size() == After.size()))
    return Old;

  // Items may have moved, but each keeps the position at which it was written.
  llvm::DenseMap<uint64_t, Node> OldByLoc, NewByLoc;
  for (Node Item : Before.elements())
    OldByLoc.try_emplace(Item.loc().Offset, Item);
  for (Node Item : After.elements())
    NewByLoc.try_emplace(Item.loc().Offset, Item);
  bool StayInPlace = !Patch.hasTag() || Before.size() == After.size();
  for (size_t I = 0; I != Old.size(); ++I) {
    SourceLoc Loc = After.elements()[I].loc();
    if (Loc == Old[I].loc())
      continue;
    if (auto Moved = OldByLoc.find(Loc.Offset); Moved != OldByLoc.end())
      Old[I] = Moved->second;
    else if (!StayInPlace || NewByLoc.count(Old[I].loc().Offset))
      Old[I] = Node::absent();
  }
  return Old;
}

/// Whether \p After is only the value of \p Before, which the patch had to run.
static bool isResultOf(Node After, Node Before) {
  ArrayRef<Event> Old = ownHistory(Before), New = ownHistory(After);
  return Before.hasCode() && !After.isContainer() && !Old.empty() &&
         !New.empty() && New.back().HasRun &&
         New.back().Given.isSame(Old.back().Given);
}

Node tony::afterPatch(Arena &A, Node Before, Node After, const Event &Whole) {
  if (After.isSame(Before) || isResultOf(After, Before))
    return After;
  // A patch on a function's result is merged with it once that is known.
  if (After.is(Kind::Merge))
    return mapOperands(A, After, [&](Node Layer) {
      return anyLayer(Before, [&](Node Old) { return Old.isSame(Layer); })
                 ? Layer
                 : afterPatch(A,
                              Layer.is(Kind::Merge) ? Before : Node::absent(),
                              Layer, Whole);
    });

  SmallVector<Node> Old = After.isContainer()
                              ? findPredecessors(Before, After, Whole.Written)
                              : SmallVector<Node>();
  Node Result = mapValues(A, After, [&](Node Child, size_t I) {
    return afterPatch(A, Old[I], Child,
                      narrow(Whole, After, keyAt(After, I), Child));
  });

  bool IsEdited = After.isContainer() && After.kind() == Before.kind() &&
                  After.loc() == Before.loc();
  Events History = IsEdited ? historyOf(Before) : overridden(historyOf(Before));
  History.push_back(narrowToRule(Whole, After, Node::absent()));
  History.back().Given = After;
  History.back().Replaced = Before;
  return withHistory(A, Result, History);
}
