//===- Merge.cpp - The deferred merge -------------------------------------===//

#include "tony/VM/Merge.h"
#include "tony/IR/Diagnostic.h"
#include "tony/IR/KeyPairing.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/IR/Tag.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Cell.h"
#include "tony/VM/History.h"

using namespace tony;

MergeNode::MergeNode(Node N) {
  NodeRange<Node> Block = N.block(Kind::Merge);
  Rule = MergeRule(Block[0].getInt());
  Operands.append(std::next(Block.begin()), Block.end());
}

Node MergeNode::make(Arena &A, MergeRule Rule, ArrayRef<Node> Operands) {
  Node *Block = A.allocate<Node>(Operands.size() + 1);
  Block[0] = Node::integer(int64_t(Rule));
  llvm::copy(Operands, Block + 1);
  return Node::reference(Kind::Merge, Block, Operands.size() + 1,
                         Operands.back().loc(), Node::Waiting);
}

bool tony::anyLayer(Node N, function_ref<bool(Node)> Visit) {
  if (!N.is(Kind::Merge))
    return Visit(N);
  checkStack();
  MergeNode Merge(N);
  return llvm::any_of(llvm::reverse(Merge.Operands),
                      [&](Node Layer) { return anyLayer(Layer, Visit); });
}

void tony::spliceEntries(ObjectBuilder &Into, Node Owner, Node Value,
                         SourceRange Written,
                         function_ref<Node(Node)> Resolve) {
  auto Add = [&](Node Mapping) {
    if (!Mapping.isObject())
      fail(Written, "'<<' takes a mapping, a list of mappings, a string or "
                    "null, but this gives " +
                        describe(Mapping));
    for (Entry E : Mapping.entries())
      if (E.isMerge() || Owner.find(E.name()) == Node::NotFound)
        Into.insert(E.Key, E.Value);
  };
  if (Value.isArray())
    for (Node Item : Value.elements())
      Add(Resolve ? Resolve(Item) : Item);
  else if (!Value.isNull() && !Value.isString())
    Add(Value);
}

/// Whether some key of \p N has all of \p Flags, of which Waiting is one.
static bool hasKeyWith(Node N, uint32_t Flags) {
  if (!N.isObject() || !N.has(Node::HasTags) || !N.has(Node::Waiting))
    return false;
  // Flags can be read where a node lies, which is quicker than loading it.
  Node Object = N.bare();
  const Node *Key = Object.rawNodes(), *End = Key + 2 * Object.rawSize();
  while (Key != End && Key->flags(Flags) != Flags)
    Key += 2;
  return Key != End;
}

bool tony::hasWaitingMergeEntry(Node N) {
  return hasKeyWith(N, Node::Waiting | Node::MergeKey);
}

bool tony::hasWaitingKey(Node N) { return hasKeyWith(N, Node::Waiting); }

Node tony::mapLayer(Arena &A, Node Container,
                    function_ref<Node(Node, size_t)> Fn) {
  checkStack();
  bool Changed = false;
  auto Map = [&](Node Child, size_t Index) {
    Node New = Fn(Child, Index);
    Changed |= !New.isSame(Child);
    return New;
  };
  SmallVector<Node, 8> Items;
  SmallVector<Entry, 8> Entries;
  if (Container.isArray())
    for (Node Item : Container.elements())
      Items.push_back(Map(Item, Items.size()));
  else
    for (Entry E : Container.entries())
      Entries.push_back({E.Key, Map(E.Value, Entries.size())});
  if (!Changed)
    return Container;
  Node New = Container.isArray() ? makeArray(A, Items) : makeObject(A, Entries);
  return inheritAttachments(A, Container, New)
      .with(Container.flags(Node::Bracket));
}

bool tony::isDeferred(Node N) {
  return N.has(Node::Waiting) &&
         (N.is(Kind::Merge) || N.hasCode() || hasWaitingMergeEntry(N));
}

bool tony::waitsWith(Node N, uint8_t Trait) {
  Node Code = N.get(Node::Attachment::Code);
  if (Code.isInt())
    return Trait == GivesScalar && (Code.getInt() & PendingScalar);
  return Code.is(Kind::Function) && (CompiledFunction(Code).traits() & Trait);
}

namespace {
/// What a layer will turn out to be.
enum class Outcome { Scalar, Object, List, Unknown };
} // namespace

static Outcome outcomeOf(Node N) {
  while (N.is(Kind::Merge)) {
    NodeRange<Node> Block = N.block(Kind::Merge);
    if (MergeRule(Block[0].getInt()) == MergeRule::Project)
      return Outcome::Unknown;
    N = Block[Block.size() - 1];
  }
  if (isDeferred(N))
    return waitsWith(N, GivesScalar) ? Outcome::Scalar : Outcome::Unknown;
  return N.isObject()  ? Outcome::Object
         : N.isArray() ? Outcome::List
                       : Outcome::Scalar;
}

//===--- The tags of lists ------------------------------------------------===//

/// Whether \p N is a list under `!append` or `!key`. The tags of a result are
/// data.
static bool hasListTag(Node N) {
  return N.isArray() && N.hasTag() && !N.has(Node::Data) && !N.hasCode();
}

/// Combined lists carry the lowest one's tag.
static bool mayHaveListTag(Node N) {
  checkStack();
  if (!N.is(Kind::Merge))
    return hasListTag(N);
  MergeNode Merge(N);
  return Merge.Rule == MergeRule::Project || mayHaveListTag(Merge.Operands[0]);
}

/// `!append` and `!key` join a list to the value beneath it, once. So the tag
/// is dropped when the list has met that value, or a later merge would apply it
/// again. If the list is not known yet, a null is put beneath it, which has the
/// same result when it is.
static Node dropListTag(Arena &A, MergeRule Rule, Node N) {
  if (!mayHaveListTag(N))
    return N;
  return N.is(Kind::Merge) ? MergeNode::make(A, Rule, {Node::null(), N})
                           : N.withTag(A, "");
}

/// Returns what \p KeyPath names in \p Item, which may be Absent, or nothing if
/// it waits.
static std::optional<Node> knownPart(Node Item, const Path &KeyPath) {
  if (Item.isAbsent())
    Item = Item.get(Node::Attachment::Capture);
  for (const PathStep &Step : KeyPath.steps()) {
    if (isDeferred(Item))
      return std::nullopt;
    Node Child = Node::absent();
    forEachChild(Step, Item,
                 [&](size_t Index) { Child = childAt(Item, Index); });
    Item = Child;
  }
  return Item.has(Node::Waiting) && !Item.isAbsent() ? std::nullopt
                                                     : std::optional(Item);
}

template <typename Range>
static bool anyKeyWaits(const Range &Items, const ListKey &Key) {
  return llvm::any_of(Items, [&](Node Item) {
    return llvm::any_of(Key.paths(),
                        [&](const Path &P) { return !knownPart(Item, P); });
  });
}

namespace {

/// The keys of the items that lists have given so far. It lasts while one list
/// after another pairs by the same tag, so that each key is read once.
struct KeyedItems {
  StringRef Tag;
  std::optional<ListKey> By;
  KeyPairing Keys;
  size_t Count = 0;
};

class Merger {
public:
  Merger(Arena &A, MergeRule Rule, MergeObserver Observe)
      : A(A), Rule(Rule), Observe(Observe) {}

  Node merge(ArrayRef<Node> Layers);

private:
  size_t firstThatMatters(ArrayRef<Node> Layers) const;
  bool showsThrough(Node Lower, Node Higher) const;

  Node mergeUnder(Node Key, ArrayRef<Node> Layers);
  Node mergeObjects(ArrayRef<Node> Objects);
  Node mergeLists(ArrayRef<Node> &Lists);
  void pairByIndex(SmallVectorImpl<Node> &Items, Node Higher);
  bool pairByKey(SmallVectorImpl<Node> &Items, Node Higher, KeyedItems &Lower,
                 bool KeepDeletions);
  Node withLabelsOf(ArrayRef<Node> Layers, Node Merged);

  Arena &A;
  MergeRule Rule;
  MergeObserver Observe;
  SmallVector<Node, 8> Keys;
};

} // namespace

/// Whether the result may depend on \p Lower, which lies just under \p Higher.
bool Merger::showsThrough(Node Lower, Node Higher) const {
  if (waitsWith(Higher, PatchesArgument))
    return !waitsWith(Higher, IgnoresArgument);
  Outcome Below = outcomeOf(Lower), Above = outcomeOf(Higher);
  if (Below == Outcome::Scalar || Above == Outcome::Scalar)
    return false;
  if (Below != Outcome::List && Above != Outcome::List)
    return true;
  if (Below == Outcome::Object || Above == Outcome::Object)
    return false;
  if (Rule != MergeRule::Patch)
    return Rule != MergeRule::Replace || mayHaveListTag(Higher);
  // In a build, a plain list replaces a function without running it.
  return isDeferred(Higher) || !isDeferred(Lower) ||
         waitsWith(Lower, PatchesArgument);
}

size_t Merger::firstThatMatters(ArrayRef<Node> Layers) const {
  size_t First = Layers.size() - 1;
  // Most layers are maps, and a map always shows through another.
  while (First && Layers[First].isBare(Kind::Object) &&
         Layers[First - 1].isBare(Kind::Object))
    --First;
  while (First && showsThrough(Layers[First - 1], Layers[First]))
    --First;
  return First;
}

Node Merger::merge(ArrayRef<Node> Layers) {
  if (Layers.size() == 1)
    return Layers[0];
  checkStack();
  size_t First = firstThatMatters(Layers);
  if (Observe)
    Observe(Keys, Layers, First);

  SmallVector<Node, 4> Kept(Layers.begin() + First, Layers.end());
  if (First && Rule != MergeRule::Patch)
    Kept[0] = dropListTag(A, Rule, Kept[0]);
  if (First)
    Kept[0] = afterOverriding(A, Kept[0], Layers.take_front(First));
  if (Kept.size() == 1)
    return Kept[0];

  // What lies under the lowest function is concrete, and merges now.
  size_t Concrete = llvm::find_if(Kept, isDeferred) - Kept.begin();
  if (Concrete > 1) {
    ArrayRef<Node> Run = ArrayRef<Node>(Kept).take_front(Concrete);
    Kept[0] = Run[0].isObject() ? mergeObjects(Run) : mergeLists(Run);
    Kept.erase(Kept.begin() + 1, Kept.begin() + Run.size());
  }
  return Kept.size() == 1 ? Kept[0] : MergeNode::make(A, Rule, Kept);
}

Node Merger::mergeUnder(Node Key, ArrayRef<Node> Layers) {
  Keys.push_back(Key);
  Node Merged = merge(Layers);
  Keys.pop_back();
  return Merged;
}

/// Merges all the objects at once, so that many layers take linear time.
Node Merger::mergeObjects(ArrayRef<Node> Objects) {
  ObjectBuilder Result(Objects[0]);
  // The higher values of keys that were there already, by the key's position.
  SmallVector<std::pair<size_t, Node>, 8> Clashes;
  for (Node Object : Objects.drop_front()) {
    for (Entry E : Object.entries()) {
      if (Entry *Old = E.isMerge() ? nullptr : Result.find(E.name()))
        Clashes.emplace_back(Old - Result.entries().data(), E.Value);
      else
        Result.append(E);
    }
  }
  if (!llvm::is_sorted(Clashes, llvm::less_first()))
    llvm::stable_sort(Clashes, llvm::less_first());

  SmallVector<Node, 4> Layers;
  for (size_t I = 0; I != Clashes.size();) {
    size_t Position = Clashes[I].first;
    Entry &E = Result.entries()[Position];
    Layers.assign(1, E.Value);
    for (; I != Clashes.size() && Clashes[I].first == Position; ++I)
      Layers.push_back(Clashes[I].second);
    E.Value = mergeUnder(E.Key, Layers);
  }
  // In a stack all keys are text, so those of a sparse array may meet others.
  if (Rule != MergeRule::Patch)
    for (Entry &E : Result.entries())
      if (E.Key.has(Node::IntKey))
        E.Key = E.Key.without(Node::IntKey | Node::Plain);
  return withLabelsOf(Objects,
                      makeObject(A, Result.entries(), Objects[0].loc()));
}

void Merger::pairByIndex(SmallVectorImpl<Node> &Items, Node Higher) {
  if (Rule == MergeRule::Patch)
    Items.truncate(std::min(Items.size(), Higher.size()));
  size_t Index = 0;
  for (Node Item : Higher.elements()) {
    if (Index < Items.size())
      Items[Index] = mergeUnder(Node::integer(Index), {Items[Index], Item});
    else
      Items.push_back(Item);
    ++Index;
  }
}

/// \p KeepDeletions is for a result that will pair by key with a list lower
/// still. Returns whether \p Lower is still true of \p Items.
bool Merger::pairByKey(SmallVectorImpl<Node> &Items, Node Higher,
                       KeyedItems &Lower, bool KeepDeletions) {
  auto KeyOf = [&](Node Item) {
    return Lower.By->of([&](const Path &P) { return *knownPart(Item, P); });
  };
  for (; Lower.Count != Items.size(); ++Lower.Count) {
    Node Item = Items[Lower.Count];
    Lower.Keys.add(Item.isAbsent() ? Item : KeyOf(Item));
  }

  KeyPairing Earlier;
  bool HasDeletion = false;
  for (Node Item : Higher.elements()) {
    Node Key = KeyOf(Item);
    if (Key.isAbsent())
      fail(Item.tagRange(),
           "this item lacks the key that '!" + Higher.tag() + "' pairs by");
    // An item may follow the deletion of its key, and then it starts afresh.
    if (Item.isAbsent() ? Earlier.find(Key) != Node::NotFound
                        : !Earlier.add(Key))
      fail(Item.tagRange(),
           "an earlier item has the same key under '!" + Higher.tag() + "'");
    size_t Position = Lower.Keys.find(Key);
    HasDeletion |= Item.isAbsent();
    if (Item.isAbsent() && !KeepDeletions)
      Item = Node::absent();
    if (Position == Node::NotFound || Items[Position].isAbsent())
      Items.push_back(Item);
    else
      Items[Position] =
          mergeUnder(Node::integer(Position), {Items[Position], Item});
  }
  if (HasDeletion)
    llvm::erase_if(Items, [](Node Item) {
      return Item.isAbsent() && !Item.has(Node::Waiting);
    });
  return !HasDeletion;
}

/// Stops before a list whose keys have yet to be worked out, and leaves in
/// \p Lists those that it merged.
Node Merger::mergeLists(ArrayRef<Node> &Lists) {
  Node Lowest = Lists[0];
  SmallVector<Node, 8> Items(Lowest.elements().begin(),
                             Lowest.elements().end());
  KeyedItems Lower;
  for (size_t I = 1; I != Lists.size(); ++I) {
    Node Higher = Lists[I];
    bool Tagged = Rule != MergeRule::Patch && hasListTag(Higher);
    if (StringRef Tag = Tagged ? Higher.tag() : ""; Tag != Lower.Tag)
      Lower = {Tag, ListKey::ofTag(Tag)};
    if (Lower.By) {
      if (anyKeyWaits(llvm::drop_begin(Items, Lower.Count), *Lower.By) ||
          anyKeyWaits(Higher.elements(), *Lower.By)) {
        Lists = Lists.take_front(I);
        break;
      }
      if (!pairByKey(Items, Higher, Lower,
                     hasListTag(Lowest) && Lowest.tag() == Higher.tag()))
        Lower = {};
    } else if (Tagged || Rule == MergeRule::Append) {
      Items.append(Higher.elements().begin(), Higher.elements().end());
    } else {
      pairByIndex(Items, Higher);
    }
  }
  return withLabelsOf(Lists, makeArray(A, Items, Lowest.loc()));
}

/// A patch keeps the labels of every layer; a strategy keeps the lowest list's
/// tag.
Node Merger::withLabelsOf(ArrayRef<Node> Layers, Node Merged) {
  Merged = afterMerging(A, Merged, Layers);
  SourceLoc Loc = Layers[0].tagRange().Loc;
  if (Rule != MergeRule::Patch)
    return hasListTag(Layers[0]) ? Merged.withTag(A, Layers[0].tag(), Loc)
                                 : Merged;
  std::string Tag = Layers[0].tag().str();
  for (Node Layer : Layers.drop_front())
    if (Layer.hasTag())
      Tag = joinLabels(Tag, Layer.tag());
  return Merged.withTag(A, A.save(Tag), Loc);
}

Node tony::mergeLayers(Arena &A, MergeRule Rule, ArrayRef<Node> Layers,
                       MergeObserver Observe) {
  return Merger(A, Rule, Observe).merge(Layers);
}

void tony::requireKnown(Node N, const Twine &What) {
  if (isDeferred(N))
    fail(N.tagRange(),
         What + " must be known without running a function or a template");
}
