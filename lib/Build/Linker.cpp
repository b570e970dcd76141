//===- Linker.cpp - The entries of a build, and their turns ---------------===//

#include "Linker.h"
#include "BuildFiles.h"
#include "BuildSteps.h"
#include "Checks.h"
#include "Gaps.h"
#include "Includes.h"
#include "tony/IR/Lint.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Link/Record.h"
#include "tony/Lower/Edit.h"
#include "tony/Lower/Eval.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"
#include "tony/VM/History.h"
#include "tony/VM/Values.h"
#include "llvm/ADT/ScopeExit.h"

using namespace tony;

/// Leaves out an entry that a check has failed to compile.
void Linker::leaveOut() const {
  if (!M.Run.isCheck())
    fail("the program is damaged");
  throw Handoff{Handoff::AfterError};
}

bool Linker::tryPart(function_ref<void()> Part) {
  if (DryRun)
    return attempt(M, Restraint::NoEffects, Part).isDone();
  return Errors.run([&] {
    try {
      Part();
    } catch (Failure &Error) {
      for (SourceLoc Entry : llvm::reverse(Binders))
        Error.note(Entry, "with the names that this entry binds");
      throw;
    }
  });
}

void Linker::tryEntry(Node Entry, const Listing &In,
                      function_ref<void()> Part) {
  if (tryPart(Part) || !M.Run.isCheck())
    return;
  if (In.Patches)
    In.Patches->push_back(standInFor(M, Entry, In.Values));
  Linked.HasUnreadCode |= !In.Patches || In.Patches->back().Match.isAbsent();
}

bool Linker::holds(CompiledEntry Entry, const Listing &In) {
  Node Condition = Entry.condition(), Value = Node::boolean(true);
  if (Condition.isAbsent())
    return true;
  reach(Condition);
  if (DryRun)
    tryPart([&] { Value = In.Values.evaluate(Condition); });
  else
    Value = In.Values.evaluate(Condition);
  bool Holds = conditionHolds(M, Value, Condition.tagRange());
  Linked.HasUnreadCode |=
      !Holds && CompiledEdit{valueOfRecord(Entry.body())}.match().isAbsent();
  return Holds;
}

void Linker::linkPatchFile(const WrittenPath &Path, const Listing &In) {
  reachPath(Path);
  std::string Real = locating(
      Path.Range, [&] { return M.Run.World.realPath(B.resolve(Path.Value)); });
  std::string Loop;
  for (auto &[Other, Shown] : Loading)
    if (!Loop.empty() || Other == Real)
      Loop += (Shown + " -> ").str();
  if (!Loop.empty())
    fail(Path.Range,
         "a patch file reaches itself, in the cycle " + Loop + Path.Shown);
  if (Loading.size() >= M.Run.Max.ImportDepth)
    fail(Path.Range, "patch files nest more than " +
                         Twine(M.Run.Max.ImportDepth) +
                         " deep; -max-imports sets the limit");
  Loading.emplace_back(Real, Path.Shown);
  auto Leave = llvm::make_scope_exit([&] { Loading.pop_back(); });
  linkEntries(Linked.PatchFiles.emplace_back(readPatchFile(M, B, Path)), In);
}

LinkedEdit Linker::linkEdit(CompiledEdit Code, const EntryValues &Values) {
  if (Node Written = Code.uncompiled(); !Written.isAbsent()) {
    Code = compileEdit(M, expandIncludes(M, B, Written, [&](Node Path) {
                         reach(Path);
                         return Values.evaluate(Path);
                       }));
    reach(Linked.PatchFiles.emplace_back(Code.Tree));
  }
  if (Code.match().isAbsent() ||
      (Code.patch().isAbsent() && Code.require().isAbsent() &&
       Code.Tree.lookup("schema").isAbsent()))
    leaveOut();
  if (Node Names = Code.foreignNames(); !Names.isAbsent())
    for (Node Name : Names.elements())
      if (declares(Values.names(), Name.getString()))
        lint(M.Warnings, Lint::ForeignSyntax, Name.loc(),
             "this is another tool's way to name '" + Name.getString() +
                 "', so it stays as text; write '$[" + Name.getString() + "]'");
  bool IsForKubernetes = Code.isForKubernetes();
  Linked.Use.All.RenamesObjects |= IsForKubernetes;
  return {Code,
          Code.match(),
          Code.patch().isAbsent() ? Code.require() : Code.patch(),
          evaluateLifted(M, Code.lifted(), Values.place()),
          Values.names().Outer ? &Values.names() : nullptr,
          IsForKubernetes};
}

/// What a marker or a tag gives is data, so no operator in it could run.
Node Linker::evaluateEntries(Node Waiting, const Listing &In) {
  reach(Waiting);
  Node Value = In.Values.evaluate(Waiting);
  if (Value.has(Node::HasTags))
    fail(Waiting.tagRange(), "computed entries can hold no tags; name a patch "
                             "file with 'file:' instead");
  return Value.with(Node::Data);
}

/// A few files that each name the next one twice, or a few lists under `each`,
/// would stand for millions of entries, so the total has a limit.
void Linker::count(size_t More, SourceRange Range) {
  Linked.Use.All.Entries += More;
  if (isOverLimit())
    fail(Range, "the build has more than " + Twine(M.Run.Max.Elements / 100) +
                    " entries, a hundredth of -max-elements");
}

void Linker::linkTurn(CompiledEntry Entry, Node Body, const Listing &Around) {
  // The `env:` of a build source is a layer of that build, and binds nothing.
  Node Names =
      Body.lookup("build").isAbsent() ? Body.lookup("env") : Node::absent();
  bool Binds = !Names.isAbsent() && !Names.isNull();
  if (Binds && (Names.hasCode() || !Names.isObject()))
    Names = requireKind(Around.Values.evaluate(Names), Kind::Object, "'env'",
                        Names.loc());
  if (Binds && M.Run.Explains)
    Names = trace(M.Memory, Names, {.Label = "entry", .IsPassedIn = true});
  const Listing &In =
      Binds ? Around.within(M, bindNames(M, Around.Values.names(), Names))
            : Around;
  B.Context.noteScope(Entry.Tree.loc(), In.Values.names());
  if (Entry.decidesEachTurn() && !holds(Entry, In))
    return;
  reach(Body);

  bool IsBinder = Binds || !Body.lookup("each").isAbsent();
  if (IsBinder)
    Binders.push_back(Entry.Tree.loc());
  auto Leave = llvm::make_scope_exit([&] { Binders.pop_back_n(IsBinder); });
  if (In.Kind == EntryKind::Source)
    linkSource(Body, In.Values);
  else if (std::optional<WrittenPath> Path = In.Values.text(Body, "file"))
    linkPatchFile(*Path, In);
  else
    In.Patches->push_back(linkEdit({Body}, In.Values));
}

/// Links a turn of \p Entry for each way to bind the names of \p Each.
void Linker::repeat(CompiledEntry Entry, Node Body, ArrayRef<tony::Entry> Each,
                    const Listing &In) {
  if (Each.empty())
    return linkTurn(Entry, Body, In);
  checkStack();
  auto [Name, Written] = Each.front();
  reach(Written);
  Node Items = In.Values.evaluate(Written);
  if (Items.isNull() || (Items.isContainer() && Items.empty())) {
    Linked.HasUnreadCode = true;
    return;
  }
  if (!Items.isContainer())
    fail(Written.tagRange(),
         "'each' takes a list, a mapping or null, not " + describe(Items));
  count(Items.size(), Written.tagRange());
  for (size_t I = 0; I != Items.size() && !isOverLimit(); ++I) {
    Node Item = childAt(Items, I);
    if (Node Key = keyAt(Items, I); Key.isString())
      Item = makeObject(M.Memory,
                        {{Node::string("key"),
                          Node::string(Key.getString(), Key.loc(), Node::Data)},
                         {Node::string("value"), Item}},
                        Key.loc());
    Node Bound = makeObject(M.Memory, tony::Entry{Name, Item});
    if (M.Run.Explains)
      Bound = trace(M.Memory, Bound, {.Label = "each"});
    repeat(Entry, Body, Each.drop_front(),
           In.within(M, bindNames(M, In.Values.names(), Bound)));
  }
}

void Linker::linkEntries(Node List, const Listing &In) {
  checkStack();
  if (List.isAbsent())
    return;
  if (List.hasCode())
    return tryEntry(List, In, [&] {
      linkEntries(compileEntries(M, evaluateEntries(List, In), In.Kind), In);
    });
  count(List.size(), List.loc());
  for (Node Item : List.elements()) {
    if (isOverLimit())
      return;
    tryEntry(Item, In, [&] {
      if (Item.hasCode())
        return linkEntries(
            compileEntries(M, makeArray(M.Memory, evaluateEntries(Item, In)),
                           In.Kind),
            In);
      if (Item.isNull())
        leaveOut();
      CompiledEntry Next{Item};
      if (!Next.decidesEachTurn() && !holds(Next, In))
        return;
      Node Body = replay(M, Next.body()), Each = Body.lookup("each");
      if (Each.isAbsent())
        return linkTurn(Next, Body, In);
      // A dry run may not be able to find the turns.
      reach(Next.decidesEachTurn() ? Each : Body);
      SourceLoc Loc = Each.loc();
      if (Each.hasCode())
        Each = In.Values.evaluate(Each);
      if (!Each.isObject())
        fail(Loc, "'each' takes a name for each list, as in 'each: {tenant: "
                  ".[tenants]}', not " +
                      describe(Each));
      repeat(Next, Body, llvm::to_vector(Each.entries()), In);
    });
  }
}

LinkedBuild Linker::link() {
  std::vector<LinkedEdit> Patches;
  B.Context.noteScope(B.Code.Tree.loc(), Linked.Environment);
  linkEnvironmentSchema();
  linkEntries(B.Code.sources(), {EntryKind::Source, Top, nullptr});
  linkEntries(B.Code.patches(), {EntryKind::Patch, Top, &Patches});
  if (!Linked.Use.Outer)
    linkOutput(B.Code.output());
  if (Node Rules = B.Code.rules(); !Rules.isAbsent()) {
    reach(Rules);
    for (Node Rule : Rules.elements())
      tryPart([&] { Linked.Rules.push_back(linkEdit({Rule}, Top)); });
  }
  linkRuleSchemas();
  // A check goes on without a rule whose schema does not compile.
  llvm::erase_if(Linked.Rules,
                 [](const LinkedEdit &Rule) { return Rule.Action.isAbsent(); });
  linkObjectSchemas();
  Linked.HasUnreadCode |= M.Gaps != 0;
  Errors.passOrGoOn();
  Linked.GapsWhenLinked = M.Gaps;
  Linked.Steps = makeStepsAroundGaps(B.Context, std::move(Patches));
  if (!DryRun)
    Linked.Steps.push_back(makeEvaluationStep(
        B.Context.Threads, /*OffersDocuments=*/!B.Code.isPlain()));
  return std::move(Linked);
}

LinkedBuild tony::linkBuild(Machine &M, Build &B, Scope &Environment,
                            Reachability *DryRun, const BuildUse *Use) {
  return Linker(M, B, Environment, DryRun,
                Use ? *Use
                    : BuildUse{B,
                               nullptr,
                               {},
                               *M.Memory.create<BuildUse::Totals>()})
      .link();
}
