//===- Terraform.cpp - `!terraform.state` and `!terraform.output` ---------===//
//
// Both find a target and query its outputs. Of the target, only the cells that
// locate its state are evaluated, so two components may read each other.
//
//===----------------------------------------------------------------------===//

#include "Backends/Backends.h"
#include "Backends/Remote.h"
#include "Eval/Call.h"
#include "Eval/Result.h"
#include "Eval/Search.h"
#include "tony/Emit/Writer.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Parse/Reader.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

//===--- Running the program ----------------------------------------------===//

static void prepareFolder(Evaluation &Eval, Instance &Target,
                          const Shielded &Folder) {
  Machine &M = Eval.M;
  if (M.Run.World.status(Folder.Value).Kind != FileKind::Folder)
    fail("the module of " + describeTarget(Target) + " should be in '" +
         Folder.Shown + "', which is not a folder");
  if (std::string Type = Target.text(Field::BackendType);
      Eval.Config.GeneratesBackendFile && !Type.empty()) {
    Node Content =
        dropMergeTags(M.Memory, force(M, Target.field(Field::Backend)));
    for (StringRef Key :
         {StringRef(Type), StringRef("backend"), StringRef("terraform")})
      Content = makeObject(M.Memory, Entry{Node::string(Key), Content});
    writeFile(M, Folder.Value + "/backend.tf.json",
              StringRef(writeToString(Content, {Format::JSON})),
              "'" + Folder.Shown + "/backend.tf.json'");
  }
  // This file names the workspace that the last run selected.
  Shielded Data = targetVariable(M, Target, "TF_DATA_DIR");
  Shielded Selected = (Data.empty() ? ".terraform" : Data) + "/environment";
  writeFile(M, Eval.Manifests.Files.join(Folder.Value, Selected.Value),
            std::nullopt, "'" + Selected.Shown + "' in '" + Folder.Shown + "'");
}

static Outputs runTerraform(Evaluation &Eval, Instance &Target) {
  Machine &M = Eval.M;
  Outputs None{makeObject(M.Memory, {}), ""};
  if (Target.Of->isAbstract() || Target.text(Field::Vars, "enabled") == "false")
    return None;

  // Everything is evaluated before the folder is prepared, because a function
  // here
  // may itself run Terraform in the same folder, for another workspace.
  Shielded Folder = moduleFolder(Eval, Target),
           Program = Target.shield(Field::Command),
           Workspace = Target.shield(Field::Workspace);
  Command Base{.Folder = Folder.Value};
  for (Entry E : force(M, Target.field(Field::Env)).entries())
    if (!E.Value.isNull() && E.name() != "TF_WORKSPACE")
      Base.Variables.emplace_back(E.name().str(), textOfValue(M, E.Value));
  Base.Variables.emplace_back("TF_WORKSPACE", std::nullopt);
  std::string For = " for " + describeTarget(Target), Subject;
  prepareFolder(Eval, Target, Folder);

  auto Run = [&](ArrayRef<Shielded> Words) {
    Command Step = Base;
    Step.Arguments = {Program.Value};
    Subject = "'" + Program.Shown;
    for (const Shielded &Word : Words) {
      Step.Arguments.push_back(Word.Value);
      Subject += " " + Word.Shown;
    }
    Subject += "'" + For;
    return startCommand(M, Step, Subject);
  };
  auto Require = [&](const CommandResult &Result) {
    if (Result.Status != 0)
      fail(Subject + " failed with status " + Twine(Result.Status) +
           (Result.Errors.empty() ? "" : ":\n") + Result.Errors);
    return Result.Output.str();
  };

  Require(Eval.Config.Reconfigures
              ? Run({"init", "-input=false", "-reconfigure"})
              : Run({"init", "-input=false"}));
  if (Workspace.Value != "default") {
    CommandResult Result = Run({"workspace", "select", Workspace});
    std::string Said = Result.Errors + Result.Output.str().str();
    if (Result.Status != 0 && (StringRef(Said).contains("doesn't exist") ||
                               StringRef(Said).contains("does not exist")))
      return None;
    Require(Result);
  }
  Node Listed =
      tryReadJSONValue(M.Memory, Require(Run({"output", "-json"})), M.Run.Max);
  if (Listed.isAbsent())
    fail("the output of " + Subject + " is not JSON");
  return {valuesOfOutputs(M, Listed, "the output of " + Subject), ""};
}

//===--- Targets ----------------------------------------------------------===//

namespace {

/// `COMPONENT [STACK] QUERY`.
struct Reference {
  Reference(Machine &M, StringRef Name, StringRef Argument);

  std::string Component;
  std::optional<std::string> Stack;
  StringRef QueryText;
};

} // namespace

Reference::Reference(Machine &M, StringRef Name, StringRef Argument)
    : QueryText(Argument) {
  Component = takeWord(QueryText);
  if (QueryText.empty())
    failWordCount(M, Name);
  if (StringRef(".[{|'\"").contains(QueryText[0]))
    return;
  StringRef Rest = QueryText;
  std::string Second = takeWord(Rest);
  if (Rest.empty() || startsWith(Rest, "//") || startsWith(Rest, "|"))
    return;
  Stack = Second;
  QueryText = Rest;
}

static const Component &findTarget(const Call &C, const Reference &Wanted,
                                   const std::string &Stack) {
  Evaluation &Eval = C.evaluation();
  Search Lookup(Eval);
  const Component *Near =
      C.caller().Of->Owner.find("terraform", Wanted.Component);
  if (Near && Lookup.isInStack(*Near, Stack))
    return *Near;

  std::string Key = Stack + '\0' + Wanted.Component;
  if (const Component *Known = Eval.Remote.Targets.lookup(Key))
    return *Known;
  const Component *Found = nullptr;
  for (const std::string &Path : Eval.Manifests.topLevelPaths()) {
    const Manifest &File =
        Eval.Manifests.manifestAt(Path, /*IsArgument=*/false);
    const Component *Next = File.find("terraform", Wanted.Component);
    if (!Next || !Lookup.isInStack(*Next, Stack))
      continue;
    if (Found)
      requireSameDefinition(Eval, *Found, *Next);
    else
      Found = Next;
  }
  if (Found)
    return *(Eval.Remote.Targets[Key] = Found);

  std::string Hint;
  if (C.isPublic() && !Near)
    Hint = didYouMean(Wanted.Component,
                      keyNames(C.caller()
                                   .Of->Owner.Value.lookup("components")
                                   .lookup("terraform")));
  std::string Shown = Wanted.Stack
                          ? C.quote(Stack)
                          : "'" + C.caller().shield(Field::Stack).Shown + "'";
  Lookup.failNotFound("there is no terraform component " +
                      C.quote(Wanted.Component) + " in the stack " + Shown +
                      Hint);
}

static void refuseWorkdir(Machine &M, Instance &Target) {
  Cell &Provision = makeCellUnder(M, Target.root(), Node::string("provision"),
                                  Target.inherited("provision"));
  Cell *Workdir = childNamed(M, Provision, "workdir");
  if (!Workdir || shapeOf(M, *Workdir).isNull())
    return;
  if (Cell *Enabled = childNamed(M, *Workdir, "enabled");
      !Enabled || textOfValue(M, force(M, *Enabled)) != "false")
    fail(describeTarget(Target) +
         " has 'provision.workdir', which is not supported");
}

static Node queryOutputs(const Call &C, Effect Needed,
                         llvm::StringMap<Outputs> RemoteResults::*Cache,
                         Outputs (*Fetch)(Evaluation &, Instance &)) {
  Machine &M = C.M;
  Instance &Caller = C.caller();
  Evaluation &Eval = C.evaluation();
  requireEffect(M, Needed, "'!" + C.Name + "'");
  Reference Wanted(M, C.Name, C.Text);
  CompiledQuery Pick = C.query(Wanted.QueryText);
  std::string Stack = Wanted.Stack ? *Wanted.Stack : Caller.text(Field::Stack);
  Instance &Target = Eval.plainInstance(findTarget(C, Wanted, Stack));

  std::string Key = Stack + '\0' + Wanted.Component;
  if (!(Eval.Remote.*Cache).count(Key)) {
    Outputs Fetched;
    if (Target.text(Field::RemoteBackendType) == "static") {
      Fetched.Values =
          dropMergeTags(M.Memory, force(M, Target.field(Field::RemoteBackend)));
    } else {
      refuseWorkdir(M, Target);
      Fetched = Fetch(Eval, Target);
    }
    (Eval.Remote.*Cache)[Key] = Fetched;
  }

  const Outputs &Found = (Eval.Remote.*Cache)[Key];
  if (Found.Values.isAbsent() && !Pick.hasDefault())
    fail(describeTarget(Target) + " is not provisioned: there is no state at " +
         Found.Place);
  Node Values =
      Found.Values.isAbsent() ? makeObject(M.Memory, {}) : Found.Values;
  if (Node Name = Pick.firstKey(); Name.isString() && !Pick.hasDefault() &&
                                   Values.lookup(Name.getString()).isAbsent()) {
    M.warn(
        describeTarget(Target) + " has no output " + C.quote(Name.getString()) +
        ", so this is null" +
        (C.isPublic() ? didYouMean(Name.getString(), keyNames(Values)) : ""));
    return Node::null();
  }
  return Pick.run(M, Values);
}

Node stack::runTerraformState(Machine &M, ArrayRef<Node> Args) {
  return queryOutputs(Call(M, Args, "terraform.state"), NetEffect,
                      &RemoteResults::States, fetchState);
}

Node stack::runTerraformOutput(Machine &M, ArrayRef<Node> Args) {
  return queryOutputs(Call(M, Args, "terraform.output"), ExecEffect,
                      &RemoteResults::ProgramOutputs, runTerraform);
}

StringRef stack::findTerraformQuery(Machine &M, StringRef Name,
                                    StringRef Argument) {
  return Reference(M, Name, Argument).QueryText;
}
