//===- RuleStep.cpp - Rules that finished documents must keep -------------===//

#include "BuildSteps.h"
#include "ObjectChecks.h"
#include "tony/Build/Kustomize.h"
#include "tony/Build/LinkedBuild.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/Lower/Schema.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/DocumentSet.h"

using namespace tony;

/// Fails for each fault that the schema of \p Rule finds in \p Value.
static void checkSchemaRule(Machine &M, const LinkedEdit &Rule, Node Value,
                            StringRef Name) {
  Diagnostics Faults = checkSchema(M, {Rule.Action}, Value);
  for (Diagnostic &Fault : Faults) {
    if (Node Message = Rule.Code.message(); Message.isString())
      Fault.Message += (" (" + Message.getString() + ")").str();
    Fault.note(Rule.Code.Tree.loc(), "the rule is here");
  }
  failOnFaults(std::move(Faults), Name);
}

/// Fails if \p Value, which messages call \p Name, lacks what \p Rule requires.
static void checkRule(Machine &M, const LinkedEdit &Rule, Node Value,
                      Scope &Home, StringRef Name) {
  if (!Rule.Code.schema().isAbsent())
    return checkSchemaRule(M, Rule, Value, Name);

  // A compiled requirement gives true, or the keys at which it fails.
  Node Verdict = M.edit(Rule.Action, Value, Rule.Lifted, Home);
  if (Verdict.isBool())
    return;
  SmallVector<Node> Keys(Verdict.elements().begin(), Verdict.elements().end());
  SourceLoc Loc = Value.loc();
  for (Node Key : Keys) {
    Value = childUnder(Value, Key);
    Loc = Value.loc() ? Value.loc() : Loc;
  }
  Node Message = Rule.Code.message();
  Failure Error(
      Loc,
      Name + ": " + (Keys.empty() ? "$" : formatPath(Keys)) + ": " +
          (Message.isString() ? Message.getString() : "a rule does not hold"));
  Error.Cause = Failure::BrokenRule;
  Error.note(Rule.Code.Tree.loc(), "the rule is here");
  throw Failure(std::move(Error));
}

namespace {
/// This works on the whole set, since a document's name depends on those before
/// it.
class RuleStep final : public SetStep {
public:
  RuleStep(const LinkedBuild &Linked, FileNaming Naming)
      : Rules(Linked.Rules), ObjectSchemas(Linked.ObjectSchemas),
        Naming(std::move(Naming)), Threads(Linked.Of.Context.Threads),
        WarnsUnmatched(Linked.Of.Context.WarnsUnmatched),
        HasOpenNames(Linked.Use.Outer && Linked.Use.All.RenamesObjects),
        WritesYAML(Linked.Use.All.WritesYAML) {}

  void apply(Machine &M, std::vector<Document> &Documents) override {
    if (!HasOpenNames)
      return check(M, Documents);
    // Rules see final names, but an outer build may yet change them.
    std::vector<Document> Settled = Documents;
    runSteps(M, Threads, {makeNamingStep()}, Settled);
    check(M, Settled);
  }

private:
  void check(Machine &M, std::vector<Document> &Documents) {
    std::vector<Diagnostics> Faults(Documents.size());
    if (ObjectSchemas)
      Faults = checkObjects(M, Threads, *ObjectSchemas, Documents, WritesYAML);
    if (Rules.empty() && llvm::all_of(Faults, std::mem_fn(&Diagnostics::empty)))
      return;

    FileNamer Names(Naming);
    Checkpoint Errors(M);
    PatchIndex Index = indexEdits(M, Rules);
    std::vector<bool> Matched(Rules.size());
    DocumentSet Set(
        M, Documents.size(), [&](size_t I) { return Documents[I].Value; },
        [&](size_t I) -> Cell & {
          return setDocument(M, Documents[I].home(M), Documents[I].Value);
        });
    for (Document &D : Documents) {
      std::string Name = Names.nameFor(D.Value);
      Scope &Home = makeDocumentScope(M, *D.Environment);
      Home.Documents = &Set;
      Errors.run([&] {
        failOnFaults(std::move(Faults[&D - Documents.data()]), Name);
      });
      PatchIndex::Cursor Candidates(Index);
      for (size_t I = 0; (I = Candidates.next(D.Value, I)) < Rules.size(); ++I)
        Errors.run([&] {
          const LinkedEdit &Rule = Rules[I];
          if (!M.edit(Rule.Match, D.Value, Rule.Lifted, Home).getBool())
            return;
          Matched[I] = true;
          checkRule(M, Rule, D.Value, Home, Name);
        });
    }
    Errors.passOrGoOn();
    for (size_t I = 0; WarnsUnmatched && !M.Gaps && I != Rules.size(); ++I)
      if (!Matched[I])
        warn(M.Warnings, Rules[I].Code.Tree.loc(),
             "this rule matched no document");
  }

  ArrayRef<LinkedEdit> Rules;
  const std::optional<std::vector<Node>> &ObjectSchemas;
  FileNaming Naming;
  Workers &Threads;
  bool WarnsUnmatched, HasOpenNames, WritesYAML;
};
} // namespace

std::shared_ptr<Step> tony::makeRuleStep(const LinkedBuild &Linked,
                                         FileNaming Naming) {
  return std::make_shared<RuleStep>(Linked, std::move(Naming));
}
