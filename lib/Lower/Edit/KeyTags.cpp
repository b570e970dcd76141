//===- KeyTags.cpp - !key, in patterns and in patches ---------------------===//

#include "EditBuilder.h"
#include "tony/IR/KeyPairing.h"
#include "tony/IR/Lint.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/VM/DataOps.h"
#include <numeric>

using namespace tony;

namespace {
/// The operand of `!key`: its paths, and for each element a key and an action.
struct KeyTable {
  explicit KeyTable(Node Table)
      : Paths(Table.elements()[0]), Key(textsOf(Table.elements()[0])),
        Keys(Table.elements()[1].elements()),
        Actions(Table.elements()[2].elements()) {}

  static SmallVector<StringRef, 2> textsOf(Node Paths) {
    SmallVector<StringRef, 2> Texts;
    for (Node Text : Paths.elements())
      Texts.push_back(Text.getString());
    return Texts;
  }

  Node Paths;
  ListKey Key;
  NodeRange<Node> Keys, Actions;
};

/// Where the keys of a long list are. A Draft keeps this from patch to patch.
struct KeyPositions {
  Node Paths;
  /// By the hash of the key. An element is also found under its former keys.
  std::unordered_multimap<uint64_t, size_t> ByHash;

  /// Those positions count the elements that have since been removed, which are
  /// these, in order.
  std::vector<size_t> Removed;

  void add(Node Key, size_t Position) {
    if (!Key.isAbsent())
      ByHash.emplace(hashValue(Key), withRemoved(Position));
  }
  void remove(size_t Position) {
    size_t Filed = withRemoved(Position);
    Removed.insert(llvm::lower_bound(Removed, Filed), Filed);
  }
  size_t withRemoved(size_t Position) const {
    auto LiesBefore = [&](const size_t &Gone) {
      return Gone - (&Gone - Removed.data()) <= Position;
    };
    return Position +
           (llvm::partition_point(Removed, LiesBefore) - Removed.begin());
  }
};
} // namespace

/// (paths, a list of elements for each path, actions): the KeyTable.
static Node makeKeyTable(Machine &M, ArrayRef<Node> Args) {
  SmallVector<StringRef, 2> Texts = KeyTable::textsOf(Args[0]);
  ListKey Key(Texts);
  if (llvm::any_of(Key.paths(), [](const Path &P) { return P.hasWildcard(); }))
    fail("the path of '!key' must name one node, so it can have no wildcard");
  KeyPairing Earlier;
  NodeRange<Node> Lists = Args[1].elements();
  Node Keys = mapChildren(M.Memory, Lists[0], [&](Node Element, size_t I) {
    Node Found = Key.of([&](const Path &P) {
      return P.find(Lists[&P - Key.paths().data()].elements()[I]);
    });
    if (Found.isAbsent())
      fail(Element.loc(), "this element has no key '" + llvm::join(Texts, ",") +
                              "' for '!key'");
    if (Texts.size() > 1)
      Found = makeArray(M.Memory, {Found.bare().rawNodes(), Found.size()},
                        Found.loc());
    if (!Earlier.add(Found))
      fail(Found.loc(), "an earlier element has the same key '" +
                            llvm::join(Texts, ",") + "' for '!key'");
    return Found.bare();
  });
  return makeArray(M.Memory, {Args[0], Keys, Args[2]});
}

/// Returns \p Element without the entries that \p Steps do not go through, so
/// that finding its key evaluates nothing else.
static Term keyPartOf(EditBuilder &B, Term Element, ArrayRef<PathStep> Steps) {
  Element = B.resolve(Element);
  Node N = Element.N;
  if (!B.isComputed(Element, EvalTags::Run))
    N = N.bare();
  if (Steps.empty() || !N.isObject() || Steps[0].Kind != PathStep::Field)
    return Element.with(N);
  size_t Position = N.find(Steps[0].Name);
  if (Position == Node::NotFound)
    return Element.with(makeObject(B.M.Memory, {}, N.loc()));
  Entry Kept = N.entries()[Position];
  if (!Kept.Value.isString())
    Kept.Value = keyPartOf(B, Element.with(Kept.Value), Steps.drop_front()).N;
  return Element.with(makeObject(B.M.Memory, Kept, N.loc()));
}

static Operand lowerKeyTable(OperatorSite &S,
                             function_ref<Node(Term)> ActionFor) {
  EditBuilder &B = S.B;
  Term List = S.fixed();
  if (!List.N.isArray())
    S.failShape(List.N, "an array");
  SmallVector<Node> Paths, Actions;
  for (StringRef Text : S.Args) {
    callOrFold(B, "path.check.one", S.Range, S.text(Text));
    Paths.push_back(Node::string(Text));
  }
  ListKey Key(S.Args);
  for (Node Element : List.N.elements())
    Actions.push_back(ActionFor(List.with(Element)));
  return B.compute(S.Range, [&](FunctionBuilder &Into) {
    SmallVector<Operand, 2> Lists;
    for (const Path &P : Key.paths()) {
      SmallVector<Operand> Parts;
      for (Node Element : List.N.elements())
        Parts.push_back(B.emitData(
            Into, keyPartOf(B, List.with(Element), P.steps()), EvalTags::Run));
      Lists.push_back(emitList(Into, List.N.loc(), Parts));
    }
    return callOrFold(Into, "key.table", S.Range,
                      {Into.constant(makeArray(B.M.Memory, Paths)),
                       emitList(Into, List.N.loc(), Lists),
                       Into.constant(makeArray(B.M.Memory, Actions))});
  });
}

/// Returns the index of \p List by the paths of \p Table, or null if the list
/// is not one that patch after patch has changed.
static KeyPositions *indexOf(Machine &M, Node List, KeyTable &Table) {
  constexpr size_t FewElements = 16;
  if (!M.Drafting || !List.isArray() || List.size() <= FewElements)
    return nullptr;
  std::any *Note = M.Drafting->noteOn(List);
  if (!Note || List.has(Node::Waiting))
    return nullptr;
  auto *Index = std::any_cast<KeyPositions>(Note);
  if (Index && equalValues(Index->Paths, Table.Paths))
    return Index;
  Index = &Note->emplace<KeyPositions>(KeyPositions{Table.Paths});
  for (size_t I = 0; I != List.size(); ++I)
    Index->add(Table.Key.of(List.elements()[I]), I);
  return Index;
}

/// Returns, in order, the positions in \p List that may have a key of \p Table.
static SmallVector<size_t, 16> positionsToTry(Node List, const KeyTable &Table,
                                              const KeyPositions *Index) {
  SmallVector<size_t, 16> Positions;
  if (!Index) {
    Positions.resize(List.isArray() ? List.size() : 0);
    std::iota(Positions.begin(), Positions.end(), 0);
    return Positions;
  }
  for (Node Key : Table.Keys)
    for (auto [Hash, I] :
         llvm::make_range(Index->ByHash.equal_range(hashValue(Key))))
      if (auto Gone = llvm::lower_bound(Index->Removed, I);
          Gone == Index->Removed.end() || *Gone != I)
        Positions.push_back(I - (Gone - Index->Removed.begin()));
  llvm::sort(Positions);
  Positions.erase(std::unique(Positions.begin(), Positions.end()),
                  Positions.end());
  return Positions;
}

static Node matchKeyed(Machine &M, ArrayRef<Node> Args) {
  if (!Args[0].isArray())
    return Node::boolean(false);
  KeyTable Table(Args[1]);
  KeyPairing Finder(Table.Keys);
  SmallVector<bool> Matched(Table.Keys.size());
  for (size_t I : positionsToTry(Args[0], Table, indexOf(M, Args[0], Table))) {
    Node Element = Args[0].elements()[I];
    size_t Which = Finder.find(Table.Key.of(Element));
    if (Which != Node::NotFound && !Matched[Which])
      Matched[Which] =
          matchWith(M, Table.Actions[Which], Element, Node::integer(I));
  }
  return Node::boolean(!llvm::is_contained(Matched, false));
}

static void lowerKeyPattern(MatchSite &S) {
  if (!S.lowerIfComputed())
    S.require(S.op("match.key", lowerKeyTable(S, [&](Term T) {
                     return S.B.patternAction(T);
                   })));
}

/// Returns what \p Part names in \p Element, evaluating what waits on the way.
static Node evaluatedPart(Machine &M, const Path &Part, Node Element) {
  Node Value = Node::absent();
  Part.forEach(Element, [&](Node Found, ArrayRef<Node> Keys) {
    auto Descend = [&](auto &Self, ArrayRef<Node> Rest) -> Node {
      if (Rest.empty())
        return M.evaluateAtPlace(Found);
      return M.under(Rest[0], [&] { return Self(Self, Rest.drop_front()); });
    };
    Value = Descend(Descend, Keys);
    return false;
  });
  return Value;
}

static Node patchKeyed(Machine &M, ArrayRef<Node> Args) {
  Node List = M.settle(Args[0]);
  KeyTable Table(Args[1]);
  KeyPairing Finder(Table.Keys);
  std::optional<KeyPositions> Index;
  if (KeyPositions *Kept = indexOf(M, List, Table)) {
    Index = std::move(*Kept);
    M.Drafting->noteOn(List)->reset();
  }
  SmallVector<ElementChange, 4> Changes;
  for (size_t I : positionsToTry(List, Table, Index ? &*Index : nullptr)) {
    Node Element = List.elements()[I];
    auto Evaluate = [&] {
      Element = M.settle(Element);
      return Table.Key.of(
          [&](const Path &P) { return evaluatedPart(M, P, Element); });
    };
    Node Key = Element.has(Node::Waiting) ? M.under(Node::integer(I), Evaluate)
                                          : Table.Key.of(Element);
    size_t Which = Finder.find(Key);
    if (Which != Node::NotFound && Finder.take(Key) == Which)
      Element = patchWith(M, Table.Actions[Which], Element, Node::integer(I));
    else if (Which != Node::NotFound)
      lint(M.Warnings, Lint::AmbiguousKey, M.site(),
           "a key of this list fits several elements, and only the first is "
           "patched; a key may have several paths, as in '!key(port,protocol)'")
          .note(Element.loc(), "this element has that key too");
    if (!Element.isSame(List.elements()[I]))
      Changes.push_back({I, Element});
  }
  size_t End = List.isArray() ? List.size() : 0;
  for (size_t Which = 0, Place = End; Which != Table.Keys.size(); ++Which) {
    if (Finder.isTaken(Which))
      continue;
    Node Added = patchWith(M, Table.Actions[Which], Node::absent(),
                           Node::integer(Place++));
    if (!Added.isAbsent())
      Changes.push_back({End++, Added});
  }
  Node Result = setElements(M, List, Changes);

  // The index goes on to the new list.
  if (Index) {
    for (auto [I, Element] : llvm::reverse(Changes))
      if (Element.isAbsent())
        Index->remove(I);
      else if (Node Key = Table.Key.of(Element);
               I >= List.size() ||
               !equalValues(Key, Table.Key.of(List.elements()[I])))
        Index->add(Key, I);
    *M.Drafting->noteOn(Result) = std::move(*Index);
  }
  return Result;
}

static Operand lowerKeyPatch(PatchSite &S) {
  if (std::optional<Operand> Later = S.lowerIfComputed())
    return *Later;
  return S.op("patch.key",
              lowerKeyTable(S, [&](Term T) { return S.B.patchAction(T); }));
}

void tony::addKeyTags(Registry &R) {
  constexpr uint8_t Runs = NativeInfo::Lazy | NativeInfo::Impure;
  constexpr uint8_t Moves = Runs | NativeInfo::Moves;
  static constexpr NativeInfo Natives[] = {
      {"key.table", 3, 3, makeKeyTable, Runs},
      {"match.key", 2, 2, matchKeyed, Runs},
      {"patch.key", 2, 2, patchKeyed, Moves},
  };
  static constexpr TagInfo Tags[] = {
      matchTag("key", "(PATH,…) [P…]",
               "each P matches some element that has its key", lowerKeyPattern,
               0, UINT8_MAX),
      patchTag("key", "(PATH,…) [P…]",
               "apply each P to the element that has its key, or add one",
               lowerKeyPatch, 0, UINT8_MAX),
  };
  R.add(Vocabulary::Internal, Natives);
  R.add(Tags);
}
