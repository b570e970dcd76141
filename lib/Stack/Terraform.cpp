//===- Terraform.cpp - `!terraform.state` and `!terraform.output` ---------===//
//
// Both find a target and query its outputs. Of the target, only the cells that
// locate its state are evaluated, so two components may read each other.
//
//===----------------------------------------------------------------------===//

#include "Functions.h"
#include "Query.h"
#include "Remote.h"
#include "Selection.h"
#include "tony/Emit/Writer.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Parse/Reader.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

std::string stack::describeTarget(Instance &Target) {
  return "the component '" + Target.Of->Name.str() + "' of the stack '" +
         Target.shield(Field::Stack).Shown + "'";
}

Shielded stack::moduleFolder(Repository &Repo, Instance &Target) {
  Shielded Module = Target.shield(Field::Module);
  return {Repo.Files.join(Repo.Config.ModulesFolder, Module.Value),
          Repo.Files.join(Repo.Config.ModulesFolder, Module.Shown)};
}

Shielded stack::targetVariable(Machine &M, Instance &Target, StringRef Name) {
  Shielded Variable = processVariable(M, Name);
  if (Cell *At = childNamed(M, Target.field(Field::Env), Name);
      At && !force(M, *At).isNull())
    Variable.Value = Target.text(Field::Env, Name);
  return Variable;
}

//===--- Running the program ----------------------------------------------===//

static void prepareFolder(Repository &Repo, Instance &Target,
                          const Shielded &Folder) {
  Machine &M = Repo.M;
  if (M.Run.World.status(Folder.Value).Kind != FileKind::Folder)
    fail("the module of " + describeTarget(Target) + " should be in '" +
         Folder.Shown + "', which is not a folder");
  if (std::string Type = Target.text(Field::BackendType);
      Repo.Config.GeneratesBackendFile && !Type.empty()) {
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
  writeFile(M, Repo.Files.join(Folder.Value, Selected.Value), std::nullopt,
            "'" + Selected.Shown + "' in '" + Folder.Shown + "'");
}

static Outputs runProgram(Repository &Repo, Instance &Target) {
  Machine &M = Repo.M;
  Outputs None{makeObject(M.Memory, {}), ""};
  if (Target.Of->isAbstract() || Target.text(Field::Vars, "enabled") == "false")
    return None;

  // All is evaluated first, since that may run the program in this very folder.
  Shielded Folder = moduleFolder(Repo, Target),
           Program = Target.shield(Field::Command),
           Workspace = Target.shield(Field::Workspace);
  Command Base{.Folder = Folder.Value};
  for (Entry E : force(M, Target.field(Field::Env)).entries())
    if (!E.Value.isNull() && E.name() != "TF_WORKSPACE")
      Base.Variables.emplace_back(E.name().str(), textOfValue(M, E.Value));
  Base.Variables.emplace_back("TF_WORKSPACE", std::nullopt);
  std::string For = " for " + describeTarget(Target), Subject;
  prepareFolder(Repo, Target, Folder);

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

  Require(Repo.Config.Reconfigures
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
  explicit Reference(const Call &C);

  std::string Component;
  std::optional<std::string> Stack;
  StringRef QueryText;
};

} // namespace

Reference::Reference(const Call &C) : QueryText(C.Text) {
  Component = takeWord(QueryText);
  if (QueryText.empty())
    failWordCount(C.M, C.Name);
  if (StringRef(".[{|'\"").contains(QueryText[0]))
    return;
  StringRef Rest = QueryText;
  std::string Second = takeWord(Rest);
  if (Rest.empty() || startsWith(Rest, "//") || startsWith(Rest, "|"))
    return;
  Stack = Second;
  QueryText = Rest;
}

static Component &findTarget(const Call &C, const Reference &Wanted,
                             const std::string &Stack) {
  Repository &Repo = C.repository();
  Search Lookup(Repo);
  Component *Near = C.caller().Of->Owner.find("terraform", Wanted.Component);
  if (Near && Lookup.isInStack(*Near, Stack))
    return *Near;

  std::string Key = Stack + '\0' + Wanted.Component;
  if (Component *Known = Repo.Targets.lookup(Key))
    return *Known;
  Component *Found = nullptr;
  for (const std::string &Path : Repo.topLevelPaths()) {
    Manifest &File = Repo.manifestAt(Path, /*IsArgument=*/false);
    Component *Next = File.find("terraform", Wanted.Component);
    if (!Next || !Lookup.isInStack(*Next, Stack))
      continue;
    if (Found)
      requireSameDefinition(Repo, *Found, *Next);
    else
      Found = Next;
  }
  if (Found)
    return *(Repo.Targets[Key] = Found);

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
                         llvm::StringMap<Outputs> Repository::*Cache,
                         Outputs (*Fetch)(Repository &, Instance &)) {
  Machine &M = C.M;
  Instance &Caller = C.caller();
  Repository &Repo = C.repository();
  requireEffect(M, Needed, "'!" + C.Name + "'");
  Reference Wanted(C);
  Query Pick(M, Wanted.QueryText);
  std::string Stack = Wanted.Stack ? *Wanted.Stack : Caller.text(Field::Stack);
  Instance &Target = Repo.plainInstance(findTarget(C, Wanted, Stack));

  std::string Key = Stack + '\0' + Wanted.Component;
  if (!(Repo.*Cache).count(Key)) {
    Outputs Fetched;
    if (Target.text(Field::RemoteBackendType) == "static") {
      Fetched.Values =
          dropMergeTags(M.Memory, force(M, Target.field(Field::RemoteBackend)));
    } else {
      refuseWorkdir(M, Target);
      Fetched = Fetch(Repo, Target);
    }
    (Repo.*Cache)[Key] = Fetched;
  }

  const Outputs &Found = (Repo.*Cache)[Key];
  if (Found.Values.isAbsent() && !Pick.hasDefault())
    fail(describeTarget(Target) + " is not provisioned: there is no state at " +
         Found.Place);
  Node Values =
      Found.Values.isAbsent() ? makeObject(M.Memory, {}) : Found.Values;
  if (const auto &Name = Pick.firstKey();
      Name && !Pick.hasDefault() && Values.lookup(*Name).isAbsent()) {
    M.warn(describeTarget(Target) + " has no output " + C.quote(*Name) +
           ", so this is null" +
           (C.isPublic() ? didYouMean(*Name, keyNames(Values)) : ""));
    return Node::null();
  }
  return Pick.run(Values);
}

Node stack::runTerraformState(Machine &M, ArrayRef<Node> Args) {
  return queryOutputs(Call(M, Args, "terraform.state"), NetEffect,
                      &Repository::States, fetchState);
}

Node stack::runTerraformOutput(Machine &M, ArrayRef<Node> Args) {
  return queryOutputs(Call(M, Args, "terraform.output"), ExecEffect,
                      &Repository::ProgramOutputs, runProgram);
}
