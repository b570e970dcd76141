//===- ListTags.cpp - Keyed lists, and edits by position ------------------===//

#include "EditBuilder.h"
#include "tony/Diff/Diff.h"
#include "tony/Diff/StringEdits.h"
#include "tony/IR/KeyPairing.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/VM/DataOps.h"

using namespace tony;

//===--- !key -------------------------------------------------------------===//

namespace {

/// The operand of `!key`: for each of its elements a key and an action, and the
/// order in which new elements are added.
struct KeyTable {
  explicit KeyTable(Node Table)
      : KeyPath(Path::parse(Table.elements()[0].getString())),
        Keys(Table.elements()[1].elements()),
        Actions(Table.elements()[2].elements()),
        Order(Table.elements()[3].elements()) {}

  Path KeyPath;
  NodeRange<Node> Keys, Actions, Order;
};

} // namespace

/// (path, elements, actions): the KeyTable.
static Node makeKeyTable(Machine &M, ArrayRef<Node> Args) {
  StringRef Text = Args[0].getString();
  Path KeyPath = Path::parse(Text);
  if (KeyPath.hasWildcard())
    fail("the path of '!key' must name one node, so it can have no wildcard");
  Node Keys = mapChildren(M.Memory, Args[1], [&](Node Element, size_t) {
    Node Key = KeyPath.find(Element);
    if (Key.isAbsent())
      fail(Element.loc(), "this element has no key '" + Text + "' for '!key'");
    return Key.bare();
  });

  KeyPairing Earlier;
  SmallVector<std::pair<std::string, size_t>, 2> Sorted;
  for (Node Key : Keys.elements()) {
    if (!Earlier.add(Key))
      fail(Key.loc(),
           "an earlier element has the same key '" + Text + "' for '!key'");
    Sorted.emplace_back(Keys.size() > 1 ? keyAsWritten(Key) : "",
                        Sorted.size());
  }
  llvm::sort(Sorted);
  SmallVector<Node, 2> Order;
  for (auto &[SortText, Position] : Sorted)
    Order.push_back(Node::integer(Position));
  return makeArray(M.Memory,
                   {Args[0], Keys, Args[2], makeArray(M.Memory, Order)});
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
  StringRef Text = S.Args.empty() ? "" : S.Args[0];
  callOrFold(B, "path.check.one", S.Range, S.text(Text));
  Path KeyPath = Path::parse(Text);

  SmallVector<Node> Actions;
  for (Node Element : List.N.elements())
    Actions.push_back(ActionFor(List.with(Element)));
  return B.compute(S.Range, [&](FunctionBuilder &Into) {
    SmallVector<Operand> Parts;
    for (Node Element : List.N.elements())
      Parts.push_back(
          B.emitData(Into, keyPartOf(B, List.with(Element), KeyPath.steps()),
                     EvalTags::Run));
    return callOrFold(Into, "key.table", S.Range,
                      {Into.constant(Node::string(Text)),
                       emitList(Into, List.N.loc(), Parts),
                       Into.constant(makeArray(B.M.Memory, Actions))});
  });
}

static Node matchKeyed(Machine &M, ArrayRef<Node> Args) {
  if (!Args[0].isArray())
    return Node::boolean(false);
  KeyTable Table(Args[1]);
  KeyPairing Finder(Table.Keys);
  SmallVector<bool> Matched(Table.Keys.size());
  int64_t Position = 0;
  for (Node Element : Args[0].elements()) {
    size_t Which = Finder.find(Table.KeyPath.find(Element));
    if (Which != Node::NotFound && !Matched[Which])
      Matched[Which] =
          matchWith(M, Table.Actions[Which], Element, Node::integer(Position));
    ++Position;
  }
  return Node::boolean(!llvm::is_contained(Matched, false));
}

static void lowerKeyPattern(MatchSite &S) {
  if (!S.lowerIfComputed())
    S.require(S.op("match.key", lowerKeyTable(S, [&](Term T) {
                     return S.B.patternAction(T);
                   })));
}

/// Returns the key of \p Element, evaluating what waits on the way to it.
static Node evaluatedKey(Machine &M, const Path &KeyPath, Node &Element) {
  Element = M.settle(Element);
  Node Key = Node::absent();
  KeyPath.forEach(Element, [&](Node Found, ArrayRef<Node> Keys) {
    auto Descend = [&](auto &Self, ArrayRef<Node> Rest) -> Node {
      if (Rest.empty())
        return M.evaluateAtPlace(Found);
      return M.under(Rest[0], [&] { return Self(Self, Rest.drop_front()); });
    };
    Key = Descend(Descend, Keys);
    return false;
  });
  return Key;
}

static Node patchKeyed(Machine &M, ArrayRef<Node> Args) {
  Node List = M.settle(Args[0]);
  KeyTable Table(Args[1]);
  KeyPairing Finder(Table.Keys);

  SmallVector<Node, 8> Elements;
  if (List.isArray())
    Elements.append(List.elements().begin(), List.elements().end());

  for (size_t I = 0; I != Elements.size(); ++I) {
    Node &Element = Elements[I];
    Node Key =
        Element.has(Node::Waiting)
            ? M.under(Node::integer(I),
                      [&] { return evaluatedKey(M, Table.KeyPath, Element); })
            : Table.KeyPath.find(Element);
    if (size_t Which = Finder.take(Key); Which != Node::NotFound)
      Element = patchWith(M, Table.Actions[Which], Element, Node::integer(I));
  }
  for (Node Position : Table.Order)
    if (size_t Which = Position.getInt();
        Which < Table.Keys.size() && !Finder.isTaken(Which))
      Elements.push_back(patchWith(M, Table.Actions[Which], Node::absent(),
                                   Node::integer(Elements.size())));
  return rebuildArray(M.Memory, List, Elements);
}

static Operand lowerKeyPatch(PatchSite &S) {
  if (std::optional<Operand> Later = S.lowerIfComputed())
    return *Later;
  return S.op("patch.key",
              lowerKeyTable(S, [&](Term T) { return S.B.patchAction(T); }));
}

//===--- !arraydiff and !strdiff ------------------------------------------===//

namespace {
enum class ArrayEdit : uint8_t { Insert, Delete, Patch };
} // namespace

/// (node, [[position, ArrayEdit, action or deleted value]…]), positions rising.
static Node applyArrayEdits(Machine &M, ArrayRef<Node> Args) {
  Node List = readSubject(M, Args[0]);
  if (!List.isArray())
    fail("'!arraydiff' needs an array, and the node is " + describe(List));
  NodeRange<Node> Old = List.elements();
  SmallVector<Node> New;
  size_t Next = 0;
  int64_t Position = 0;
  for (Node Entry : Args[1].elements()) {
    Node At = Entry.elements()[0], Payload = Entry.elements()[2];
    auto Edit = ArrayEdit(Entry.elements()[1].getInt());
    for (; Position < At.getInt() && Next != Old.size(); ++Position)
      New.push_back(Old[Next++]);
    if (Position++ < At.getInt() ||
        (Edit != ArrayEdit::Insert && Next == Old.size()))
      fail(At.loc(), "this position is beyond the end of the array");

    Node Index = Node::integer(Next);
    if (Edit != ArrayEdit::Delete)
      New.push_back(patchWith(
          M, Payload, Edit == ArrayEdit::Insert ? Node::absent() : Old[Next++],
          Index));
    else if (!equalNodes(M.under(Index, [&] { return M.settle(Old[Next++]); }),
                         Payload))
      fail(At.loc(),
           "the element at this position is not the one to be deleted");
  }
  while (Next != Old.size())
    New.push_back(Old[Next++]);
  return rebuildArray(M.Memory, List, New);
}

/// Returns the value that the entry `!delete(T).raw V` expects.
static Operand lowerDeleted(EditBuilder &B, const OperatorUse &Use) {
  StringRef Rest = Use.Arg.N.tag();
  if (StringRef After = Rest; takeLabel(After).Text == "raw")
    Rest = After;
  if (SmallVector<StringRef, 2> Args = Use.Self.arguments(); !Args.empty())
    Rest = Args[0].drop_front(startsWith(Args[0], "!"));
  return B.data(Use.Arg.with(Use.Arg.N.withTag(B.M.Memory, Rest)),
                EvalTags::Keep);
}

/// A tag operator may follow these two operators as well as lead them.
static std::optional<Operand> lowerWithTagOperatorFirst(PatchSite &S) {
  StringRef Rest = S.Arg.N.tag();
  Label Next = takeLabel(Rest);
  const TagInfo *Tag = S.B.M.Run.Natives.findTag(TagContext::Patch, Next.Name);
  if (!Tag || !Tag->has(TagInfo::EditsTag))
    return S.lowerIfComputed();
  std::string Chain = (Next.Text + "." + S.Self.Text).str();
  appendLabels(Chain, Rest);
  Arena &A = S.B.M.Memory;
  return S.B.patch(S.Arg.with(S.Arg.N.withTag(A, A.save(Chain), S.Range.Loc)),
                   S.Subject);
}

static Operand lowerArrayDiff(PatchSite &S) {
  if (std::optional<Operand> Reordered = lowerWithTagOperatorFirst(S))
    return *Reordered;
  EditBuilder &B = S.B;
  Term Edits = S.fixed();
  if (!Edits.N.isObject())
    S.failShape(Edits.N, "an object with integer keys");

  SmallVector<std::pair<uint32_t, Operand>> Entries;
  for (Entry E : Edits.N.entries()) {
    uint32_t Position = 0;
    if (E.name().getAsInteger(10, Position) ||
        std::to_string(Position) != E.name())
      fail(E.Key.loc(), "a key of '!arraydiff' must be a position");
    Term Edit = B.resolve(Edits.with(E.Value));
    OperatorUse Use = B.findOperator(Edit, TagContext::Patch);
    ArrayEdit What =
        Use.Tag && Use.Tag->has(TagInfo::Inserts)   ? ArrayEdit::Insert
        : Use.Tag && Use.Tag->has(TagInfo::Deletes) ? ArrayEdit::Delete
                                                    : ArrayEdit::Patch;
    Operand Payload = What == ArrayEdit::Delete
                          ? lowerDeleted(B, Use)
                          : B.constant(B.patchAction(Edit));
    Entries.emplace_back(
        Position, emitList(B, E.Key.loc(),
                           {B.constant(Node::integer(Position, E.Key.loc())),
                            B.constant(Node::integer(int(What))), Payload}));
  }
  llvm::sort(Entries, llvm::less_first());
  return S.op("arraydiff",
              emitList(B, S.Range.Loc,
                       llvm::to_vector(llvm::make_second_range(Entries))));
}

/// (edits, by line): the two as one operand.
static Node prepareStringEdits(Machine &M, ArrayRef<Node> Args) {
  checkStringEdits(Args[0], Args[1].getBool());
  return makeArray(M.Memory, Args);
}

static Node runStringEdits(Machine &M, ArrayRef<Node> Args) {
  return applyStringEdits(M.Memory, readSubject(M, Args[0]),
                          Args[1].elements()[0],
                          Args[1].elements()[1].getBool());
}

static Operand lowerStringDiff(PatchSite &S) {
  if (S.Args[0] != "true" && S.Args[0] != "false")
    fail(S.Range,
         "the argument of '!strdiff' is 'true', for lines, or 'false'");
  if (std::optional<Operand> Reordered = lowerWithTagOperatorFirst(S))
    return *Reordered;
  Term Edits = S.fixed();
  return S.op("strdiff", S.B.compute(S.Range, [&](FunctionBuilder &Into) {
    return callOrFold(Into, "strdiff.check", S.Range,
                      {S.B.emitData(Into, Edits, EvalTags::Keep),
                       Into.constant(Node::boolean(S.Args[0] == "true"))});
  }));
}

void tony::addListTags(Registry &R) {
  constexpr uint8_t Runs = NativeInfo::Lazy | NativeInfo::Impure;
  static constexpr NativeInfo Natives[] = {
      {"key.table", 3, 3, makeKeyTable, Runs},
      {"match.key", 2, 2, matchKeyed, Runs},
      {"patch.key", 2, 2, patchKeyed, Runs},
      {"arraydiff", 2, 2, applyArrayEdits, Runs},
      {"strdiff.check", 2, 2, prepareStringEdits, Runs},
      {"strdiff", 2, 2, runStringEdits, Runs},
  };
  static constexpr TagInfo Tags[] = {
      matchTag("key", "(PATH) [P…]",
               "each P matches some element that has its key", lowerKeyPattern,
               0, 1),
      patchTag("key", "(PATH) [P…]",
               "apply each P to the element that has its key, or add one",
               lowerKeyPatch, 0, 1),
      patchTag("arraydiff", " {POSITION: EDIT, …}",
               "insert, delete and patch elements by position", lowerArrayDiff),
      patchTag("strdiff", "(BY-LINE) {POSITION: EDIT, …}",
               "insert, delete and replace text by position", lowerStringDiff,
               1, 1),
  };
  R.add(Vocabulary::Internal, Natives);
  R.add(Tags);
}
