//===- ListTags.cpp - The operators that edit by position -----------------===//

#include "EditBuilder.h"
#include "tony/Diff/Diff.h"
#include "tony/Diff/StringEdits.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/VM/DataOps.h"

using namespace tony;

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
  return rebuildArray(M, List, New);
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

//===--- !append and !prepend ---------------------------------------------===//

/// (node, items).
template <bool AtEnd> static Node extend(Machine &M, ArrayRef<Node> Args) {
  StringRef Name = AtEnd ? "'!append'" : "'!prepend'";
  Node List = readSubject(M, Args[0]), Items = M.settle(Args[1]);
  if (!Items.isArray())
    fail(Name + " takes a list, not " + describe(Items));
  if (List.isNull())
    return Items;
  if (!List.isArray())
    fail(Name + " adds to a list, and the node is " + describe(List));
  if (AtEnd) {
    SmallVector<ElementChange> Added;
    for (Node Item : Items.elements())
      Added.push_back({List.size(), Item});
    return setElements(M, List, Added);
  }
  SmallVector<Node> Joined(Items.elements().begin(), Items.elements().end());
  Joined.append(List.elements().begin(), List.elements().end());
  return rebuildArray(M, List, Joined);
}

static Operand lowerExtension(PatchSite &S) {
  return S.op(S.Self.Name, S.B.patch(S.Arg, S.B.constant(Node::absent())));
}

void tony::addListTags(Registry &R) {
  constexpr uint8_t Runs = NativeInfo::Lazy | NativeInfo::Impure;
  constexpr uint8_t Moves = Runs | NativeInfo::Moves;
  static constexpr NativeInfo Natives[] = {

      {"append", 2, 2, extend<true>, Moves},
      {"prepend", 2, 2, extend<false>, Moves},
      {"arraydiff", 2, 2, applyArrayEdits, Moves},
      {"strdiff.check", 2, 2, prepareStringEdits, Runs},
      {"strdiff", 2, 2, runStringEdits, Runs},
  };
  static constexpr TagInfo Tags[] = {

      patchTag("append", " [V…]", "add these items at the end of the list",
               lowerExtension),
      patchTag("prepend", " [V…]", "add these items at the start of the list",
               lowerExtension),
      patchTag("arraydiff", " {POSITION: EDIT, …}",
               "insert, delete and patch elements by position", lowerArrayDiff),
      patchTag("strdiff", "(BY-LINE) {POSITION: EDIT, …}",
               "insert, delete and replace text by position", lowerStringDiff,
               1, 1),
  };
  R.add(Vocabulary::Internal, Natives);
  R.add(Tags);
}
