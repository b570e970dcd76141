//===- PatchTags.cpp - The patch operators that steer ---------------------===//
//
// These add, remove, choose, walk and tag. RewriteTags.cpp has those that
// compute a node from the old one, and ListTags.cpp those for lists.
//
//===----------------------------------------------------------------------===//

#include "EditBuilder.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Lower/Eval.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/History.h"

using namespace tony;

//===--- Tags -------------------------------------------------------------===//

static StringRef tagArgument(PatchSite &S, size_t Index) {
  StringRef Tag = S.Args[Index];
  Tag.consume_front("!");
  if (Tag.empty())
    fail(S.Range,
         "an argument of '!" + S.Self.Name + "' is empty, but must be a tag");
  return Tag;
}

/// (node, carrier): the node with the carrier's tag in place of its own.
static Node setTag(Machine &M, ArrayRef<Node> Args) {
  Node N = Args[0];
  // A scalar that waited because of its tag does so no longer.
  if (!N.isContainer() && M.Run.Natives.firstTag(TagContext::Eval, N.tag()))
    N = N.set(M.Memory, Node::Attachment::Code, Node());
  return landTag(M, N, Args[1].tag(), Args[1]);
}

static Operand lowerSetTag(PatchSite &S, Operand Value, StringRef Tag) {
  return S.B.call("tag.set", S.Range,
                  {Value, S.B.constant(S.B.tagCarrier(Tag, S.Range.Loc))});
}

static Node requireTag(Machine &, ArrayRef<Node> Args) {
  if (Args[0].tag() != Args[1].getString())
    fail("'!retag' needs a node tagged '!" + Args[1].getString() + "', but " +
         (Args[0].hasTag() ? "this one is tagged '!" + Args[0].tag() + "'"
                           : "this one has no tag"));
  return Args[0];
}

static Operand lowerAddTag(PatchSite &S) {
  return lowerSetTag(S, S.patchUnlessNull(S.op("old", S.Subject)),
                     tagArgument(S, 0));
}

/// A string that waits is evaluated first, unless \p Tag, which is being taken
/// off, is the very reason that it waits.
static Operand lowerUntagged(PatchSite &S, StringRef Tag) {
  if (S.B.M.Run.Natives.firstTag(TagContext::Eval, Tag))
    return S.B.call("present", S.Range, S.Subject);
  return S.op("old", S.Subject);
}

static Operand lowerRemoveTag(PatchSite &S) {
  return lowerSetTag(S, S.patchUnlessNull(lowerUntagged(S, tagArgument(S, 0))),
                     "");
}

static Operand lowerRetag(PatchSite &S) {
  StringRef Old = tagArgument(S, 0);
  Operand Checked =
      S.B.op("tag.require", S.Range, lowerUntagged(S, Old), S.text(Old));
  return lowerSetTag(S, S.patchUnlessNull(Checked), tagArgument(S, 1));
}

//===--- Whole nodes ------------------------------------------------------===//

static Operand lowerDelete(PatchSite &S) {
  return S.B.constant(Node::absent());
}

static Operand lowerPass(PatchSite &S) { return S.Subject; }

static Operand lowerInsert(PatchSite &S) {
  Operand Value = S.B.patch(S.Arg, S.B.constant(Node::absent()));
  return S.Args.empty() ? Value : lowerSetTag(S, Value, tagArgument(S, 0));
}

/// Returns the node for an operator that reads all of it. In a layer, that is
/// its value and not its functions.
static Operand wholeSubject(PatchSite &S) {
  return S.B.Unit.Mode == EditMode::Layer ? S.op("evaluate", S.Subject)
                                          : S.Subject;
}

/// (node, [from, to]).
static Node replace(Machine &M, ArrayRef<Node> Args) {
  if (!equalNodes(readSubject(M, Args[0]), Args[1].elements()[0]))
    fail("the node is not equal to the 'from' of this '!replace'");
  return Args[1].elements()[1];
}

static Operand lowerReplace(PatchSite &S) {
  if (std::optional<Operand> Later = S.lowerIfComputed())
    return *Later;
  if (!S.Arg.N.isObject())
    fail(S.Range,
         "'!replace' takes an object with the keys 'from', 'to', not " +
             describe(S.Arg.N) +
             "; '!insert' puts a value in place of another");
  SmallVector<Term, 3> Parts = S.fields(S.fixed(), {"from", "to"});
  if (Parts[0].N.isAbsent() || Parts[1].N.isAbsent())
    S.failShape(S.Arg.N, "both 'from' and 'to'");
  Operand From = S.B.data(Parts[0], EvalTags::Keep);
  Operand To = S.B.data(Parts[1], EvalTags::Land);
  Operand Both = emitList(S.B, S.Range.Loc, {From, To});
  return S.B.op("replace", S.Range, wholeSubject(S), Both);
}

static Node nullify(Machine &M, ArrayRef<Node> Args) {
  Node Old = Args[0];
  // An eval tag goes with the value that it was waiting to evaluate.
  StringRef Tag = Old.hasCode()
                      ? M.Memory.save(EvalChain(M.Run.Natives, Old).DataLabels)
                      : Old.tag();
  return Node::null(M.site().Loc).withTag(M.Memory, Tag, Old.tagRange().Loc);
}

static Operand lowerNullify(PatchSite &S) {
  S.ignoreOperand();
  return S.B.call("nullify", S.Range, S.Subject);
}

static Operand lowerRaw(PatchSite &S) {
  Term Value = S.Arg;
  Value.Raw = true;
  return S.B.patch(Value, S.Subject);
}

//===--- Choices and walks ------------------------------------------------===//

static Operand lowerLet(PatchSite &S) {
  return S.B.patch(S.B.enterLet(S.fixed(), S.Range), S.Subject);
}

/// Emits `Result = Condition matches ? Then : Else`; a missing branch changes
/// nothing.
static Operand emitChoice(EditBuilder &B, Operand Old, Operand Tested,
                          Term Condition, Term Then, Term Else) {
  Operand Result = B.newRegister(), Otherwise = B.newLabel(),
          End = B.newLabel();
  B.match(Condition, Tested, Otherwise);
  B.move(Result, Then.N.isAbsent() ? Old : B.patch(Then, Old));
  B.jump(End);
  B.bind(Otherwise);
  B.move(Result, Else.N.isAbsent() ? Old : B.patch(Else, Old));
  B.bind(End);
  return Result;
}

static Operand lowerIf(PatchSite &S) {
  if (std::optional<Operand> Later = S.lowerIfComputed())
    return *Later;
  SmallVector<Term, 3> Parts = S.fields(S.fixed(), {"if", "then", "else"});
  if (Parts[0].N.isAbsent() || (Parts[1].N.isAbsent() && Parts[2].N.isAbsent()))
    S.failShape(S.Arg.N, "an 'if', and a 'then' or an 'else'");
  return emitChoice(S.B, S.Subject, S.B.call("present", S.Range, S.Subject),
                    Parts[0], Parts[1], Parts[2]);
}

/// Returns \p Container with \p Patch applied to each child but merge entries.
template <typename Fn>
static Node patchChildren(Machine &M, Node Container, Fn Patch) {
  return mapChildren(M.Memory, Container,
                     [&](Node Child, size_t I) {
                       Node Key = keyAt(Container, I);
                       return Key.has(Node::MergeKey) || Child.isAbsent()
                                  ? Child
                                  : Patch(Key, Child);
                     })
      .without(Node::Bracket);
}

static Node patchAll(Machine &M, ArrayRef<Node> Args) {
  Node N = M.settle(Args[0]);
  if (!N.isContainer())
    return N.isAbsent() ? N : patchWith(M, Args[1], N, {});
  return patchChildren(M, N, [&](Node Key, Node Child) {
    return patchWith(M, Args[1], Child, Key);
  });
}

static Operand lowerAll(PatchSite &S) {
  return S.op("patch.all", S.B.constant(S.B.patchAction(S.Arg)));
}

static Node diveInto(Machine &M, Node N, Node Rules) {
  if (N.isContainer())
    N = patchChildren(M, N, [&](Node Key, Node Child) {
      return M.under(Key, [&] { return diveInto(M, Child, Rules); });
    });
  return M.call(Rules, N);
}

static Node dive(Machine &M, ArrayRef<Node> Args) {
  Node N = M.settle(Args[0]);
  return N.isAbsent() ? N : diveInto(M, N, Args[1]);
}

/// (result, node, rule): tells -explain which rule changed the node.
static Node noteRule(Machine &M, ArrayRef<Node> Args) {
  return Args[0].isSame(Args[1])
             ? Args[0]
             : afterRule(M.Memory, Args[0], Args[2].getInt());
}

/// All the rules become one function, which is called at each node.
static Operand lowerDive(PatchSite &S) {
  if (std::optional<Operand> Later = S.lowerIfComputed())
    return *Later;
  Term Rules = S.fixed();
  if (!Rules.N.isArray())
    S.failShape(Rules.N, "a list of rules");
  EditBuilder B(S.B.Unit, Rules.N.loc());
  Operand Current = B.parameter(0), End = B.newLabel();
  int64_t Count = 0;
  for (Node Rule : Rules.N.elements()) {
    SmallVector<Term, 3> Parts =
        S.fields(B.resolve(Rules.with(Rule)), {"match", "patch"});
    if (Parts[1].N.isAbsent())
      S.failShape(Rule, "a 'patch' in each rule");
    Operand Next = B.newLabel();
    if (!Parts[0].N.isAbsent())
      B.match(Parts[0], Current, Next);
    Operand Result = B.patch(Parts[1], Current);
    if (B.M.Run.Explains)
      Result = B.call("dive.rule", Rule.loc(),
                      {Result, Current, B.constant(Node::integer(++Count))});
    B.move(Current, Result);
    B.emit(Opcode::JumpIfSame, {}, {Current, B.constant(Node::absent()), End});
    B.bind(Next);
  }
  B.bind(End);
  Node Function = B.finish(Current, "dive", B.Unit.Lifted);
  return S.B.op("dive", S.Range, wholeSubject(S), S.B.constant(Function));
}

void tony::addPatchTags(Registry &R) {
  constexpr uint8_t Runs = NativeInfo::Lazy | NativeInfo::Impure;
  constexpr uint8_t Moves = Runs | NativeInfo::Moves;
  static constexpr NativeInfo Natives[] = {
      {"tag.set", 2, 2, setTag, Runs},
      {"tag.require", 2, 2, requireTag, Runs},
      {"replace", 2, 2, replace, Moves},
      {"nullify", 1, 1, nullify, Runs},
      {"patch.all", 2, 2, patchAll, Moves},
      {"dive", 2, 2, dive, Runs},
      {"dive.rule", 3, 3, noteRule, Runs},
  };
  static constexpr TagInfo Tags[] = {
      patchTag("delete", " null", "remove the node", lowerDelete, 0, 1)
          .with(TagInfo::Deletes),
      patchTag("unset", " null", "the same as !delete", lowerDelete)
          .with(TagInfo::Deletes),
      patchTag("insert", "(TAG) P",
               "P in place of the node, not merged into it", lowerInsert, 0, 1)
          .with(TagInfo::Inserts),
      patchTag("replace", " {from: A, to: B}",
               "B, where the node must be equal to A", lowerReplace),
      patchTag("nullify", " null", "null, keeping the node's tag",
               lowerNullify),
      patchTag("pass", " null", "the node as it is", lowerPass),
      patchTag("all", " P", "apply P to every element or value", lowerAll),
      patchTag("if", " {if: M, then: P, else: Q}",
               "apply P if the node matches M, else Q", lowerIf),
      patchTag("dive", " [{match: M, patch: P}…]",
               "try the rules on the node and all below it, children first",
               lowerDive),
      patchTag("addtag", "(TAG) P", "apply P, then set the tag", lowerAddTag, 1,
               1)
          .with(TagInfo::EditsTag),
      patchTag("rmtag", "(TAG) P", "apply P, then remove the tag",
               lowerRemoveTag, 1, 1)
          .with(TagInfo::EditsTag),
      patchTag("retag", "(OLD,NEW) P",
               "apply P, then set the tag, which must have been OLD",
               lowerRetag, 2, 2)
          .with(TagInfo::EditsTag),
      patchTag("raw", " V", "merge V, in which no label is an operator",
               lowerRaw),
      patchTag("let", " {let: [{name: V}…], in: P}",
               "apply P, with its markers expanded", lowerLet),
  };
  R.add(Vocabulary::Internal, Natives);
  R.add(Tags);
}
