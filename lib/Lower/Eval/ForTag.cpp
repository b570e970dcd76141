//===- ForTag.cpp - !for --------------------------------------------------===//
//
// The parts of a loop are lowered once, as trees that wait, and are constants
// of its function. Each turn evaluates them in a scope that binds the loop's
// names.
//
//===----------------------------------------------------------------------===//

#include "InputTags.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Lower/Eval.h"
#include "tony/Parse/Expr.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/ScopeExit.h"

using namespace tony;

namespace {
/// Each part of a loop is evaluated on budgets of its own, so the turns of
/// loops inside one another are counted here.
struct NestedTurns {
  uint64_t Depth = 0, Count = 0;
};
} // namespace

/// ([in, if, do], key's name or "", value's name). The three parts wait.
static Node runLoop(Machine &M, ArrayRef<Node> Args) {
  NodeRange<Node> Parts = Args[0].elements();
  Cell &Here = M.here();
  auto Evaluate = [&](Node Part, const Scope &Names) {
    Cell &Beside = makeCellBeside(M, Here, Part);
    Beside.Home = &withNames(M, *Here.Home, Names);
    return force(M, Beside);
  };
  Node Items = Evaluate(Parts[0], *Here.Home);
  if (!Items.isContainer() && !Items.isNull())
    fail(Parts[0].tagRange(),
         "'in' must be a list, a mapping or null, not " + describe(Items));

  NestedTurns &Turns = M.local<NestedTurns>();
  size_t Count = Items.isNull() ? 0 : Items.size();
  Turns.Count = (Turns.Depth++ ? Turns.Count : 0) + Count;
  auto Leave = llvm::make_scope_exit([&] { --Turns.Depth; });
  if (Turns.Count > M.Run.Max.Elements / 10)
    fail("'!for' takes more than " + Twine(M.Run.Max.Elements / 10) +
         " turns, a tenth of -max-elements");

  SmallVector<Node> Results;
  for (size_t I = 0; I != Count; ++I) {
    Node Key = keyAt(Items, I);
    Entry Names[] = {
        {Args[2], childAt(Items, I)},
        {Args[1], Key.isString() ? Node::string(Key.getString()) : Key}};
    Scope &Bound = bindNames(
        M, *Here.Home,
        makeObject(M.Memory,
                   ArrayRef<Entry>(Names).drop_back(Args[1].empty())));
    if (conditionHolds(M, Evaluate(Parts[1], Bound), Parts[1].tagRange()))
      Results.push_back(Evaluate(Parts[2], Bound));
  }
  return makeArray(M.Memory, Results);
}

static Operand lowerLoop(EvalSite &S) {
  Machine &M = S.B.M;
  Node Loop = S.Source, Condition = Loop.lookup("if");
  if (!S.Inner.empty() || Loop.lookup("in").isAbsent() ||
      Loop.lookup("do").isAbsent() ||
      Loop.size() != (Condition.isAbsent() ? 2 : 3))
    fail(
        S.Range,
        "'!for' takes a mapping with the keys 'in' and 'do', and perhaps 'if'");
  for (StringRef Name : S.Args)
    if (!isExprName(Name) || llvm::count(S.Args, Name) > 1)
      fail(S.Range, "the arguments of '!for' are one name, or two that differ");
  Node Parts[] = {lowerEval(M, Loop.lookup("in"), {.Live = true}),
                  Condition.isAbsent() ? Node::boolean(true)
                                       : lowerCondition(M, Condition),
                  lowerEval(M, Loop.lookup("do"), {.Live = true})};
  return S.call(
      "for", {S.B.constant(makeArray(M.Memory, Parts)),
              S.B.constant(Node::string(S.Args.size() == 2 ? S.Args[0] : "")),
              S.B.constant(Node::string(S.Args.back()))});
}

void tony::addForTag(Registry &R) {
  static constexpr NativeInfo Loop[] = {
      {"for", 3, 3, runLoop, NativeInfo::Lazy | NativeInfo::RunsOperand}};
  R.add(TagInfo{.Name = "for",
                .Usage = "([KEY,]NAME) {in: LIST, if: COND, do: V}",
                .Help = "a list, with V for each element or value",
                .MinArgs = 1,
                .MaxArgs = 2,
                .Natives = Loop,
                .Traits = TagInfo::ExpandsEarly,
                .Text = TagInfo::Untouched,
                .LowerEval = lowerLoop});
}
