//===- Terraform.cpp - `!terraform.state` and `!terraform.output` ---------===//
//
// Both find a target and query its outputs. Of the target, only the cells that
// locate its state are evaluated, so two components may read each other.
//
//===----------------------------------------------------------------------===//

#include "Backends/Backends.h"
#include "Backends/ModuleFiles.h"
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
        backendFile(M, Type, finalValue(M, Target.field(Field::Backend)),
                    Target.text(Field::Workspace));
    writeFile(M, Folder.Value + "/backend.tf.json",
              StringRef(writeToString(Content, {Format::JSON})),
              "'" + Folder.Shown + "/backend.tf.json'");
  }
}

namespace {

/// Takes away the file that names a folder's selected workspace, which may no
/// longer exist, and puts it back afterwards.
class SelectedWorkspace {
public:
  SelectedWorkspace(Evaluation &Eval, Instance &Target, const Shielded &Folder)
      : M(Eval.M) {
    Shielded Data = targetVariable(M, Target, "TF_DATA_DIR");
    Shielded File = (Data.empty() ? ".terraform" : Data) + "/environment";
    Path = Eval.Manifests.Files.join(Folder.Value, File.Value);
    std::string Subject = "'" + File.Shown + "' in '" + Folder.Shown + "'";
    if (M.Run.World.status(Path).Kind == FileKind::File)
      Before = readFile(M, Path, Subject).str();
    writeFile(M, Path, std::nullopt, Subject);
  }
  SelectedWorkspace(const SelectedWorkspace &) = delete;
  ~SelectedWorkspace() {
    Host &World = M.Run.World;
    if (llvm::Error Failed =
            Before ? World.writeFile(Path, *Before) : World.removeFile(Path))
      warn(M.Warnings, {},
           "cannot select a module's earlier workspace again: " +
               llvm::toString(std::move(Failed)));
  }

private:
  Machine &M;
  std::string Path;
  std::optional<StringRef> Before;
};

} // namespace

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
    if (!E.Value.isNull() && E.name() != "TF_WORKSPACE" &&
        !startsWith(E.name(), "TF_CLI_ARGS"))
      Base.Variables.emplace_back(E.name().str(), textOfValue(M, E.Value));
  // Flags that were meant for a plan would change what these commands do.
  for (const char *Name :
       {"TF_WORKSPACE", "TF_CLI_ARGS", "TF_CLI_ARGS_init",
        "TF_CLI_ARGS_workspace", "TF_CLI_ARGS_workspace_select",
        "TF_CLI_ARGS_output"})
    Base.Variables.emplace_back(Name, std::nullopt);
  std::string For = " for " + describeTarget(Target), Subject;
  prepareFolder(Eval, Target, Folder);
  SelectedWorkspace Restore(Eval, Target, Folder);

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
    // Other failures, such as a revoked key, say "does not exist" too.
    if (Result.Status != 0 &&
        StringRef(Said).contains("Workspace \"" + Workspace.Value +
                                 "\" doesn't exist"))
      return None;
    Require(Result);
  }
  Node Listed = tryReadJSONValue(M.Memory, Require(Run({"output", "-json"})),
                                 M.Run.Max, /*KeepsIntegers=*/true);
  if (Listed.isAbsent() || Listed.isNull())
    fail("the output of " + Subject + " is not JSON");
  return {valuesOfOutputs(M, Listed, "the output of " + Subject), ""};
}

//===--- Targets ----------------------------------------------------------===//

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
  const Component &Caller = *C.caller().Of;
  if (const Component *Found =
          Lookup.find(Caller, "terraform", Wanted.Component, Stack))
    return *Found;

  std::string Hint;
  if (C.isPublic() && !Caller.Owner.find("terraform", Wanted.Component))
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

/// Returns the outputs of \p Target, from the program or else from its state,
/// fetching them once.
static Outputs outputsOf(Evaluation &Eval, Instance &Target, bool FromProgram) {
  Machine &M = Eval.M;
  llvm::StringMap<Outputs> &Cache =
      FromProgram ? Eval.Remote.ProgramOutputs : Eval.Remote.States;
  std::string Key = Target.text(Field::Stack) + '\0' + Target.Of->Name.str();
  if (auto Known = Cache.find(Key); Known != Cache.end())
    return Known->second;
  Outputs Fetched;
  if (Target.text(Field::RemoteBackendType) == "static") {
    Fetched.Values = finalValue(M, Target.field(Field::RemoteBackend));
  } else {
    refuseWorkdir(M, Target);
    Fetched =
        FromProgram ? runTerraform(Eval, Target) : fetchState(Eval, Target);
  }
  return Cache[Key] = Fetched;
}

static Node queryOutputs(const Call &C, Effect Needed) {
  Machine &M = C.M;
  Instance &Caller = C.caller();
  Evaluation &Eval = C.evaluation();
  if (Eval.Code.Withholds == Withholding::OtherComponents)
    throw Withheld();
  // A check goes as far as finding the target.
  if (!M.Run.isCheck())
    requireEffect(M, Needed, "'!" + C.Name + "'");
  Reference Wanted(M, C.Name, C.Text);
  CompiledQuery Pick = C.query(Wanted.QueryText);
  std::string Stack = Wanted.Stack ? *Wanted.Stack : Caller.text(Field::Stack);
  Instance &Target = Eval.plainInstance(findTarget(C, Wanted, Stack));
  M.beforeEffect();

  Outputs Found = outputsOf(Eval, Target, /*FromProgram=*/Needed == ExecEffect);
  constexpr StringLiteral Unknown = "(computed)";
  bool AllowsUnknown = Eval.Options.AllowUnknown;
  if (Found.Values.isAbsent() && !Pick.hasDefault() && AllowsUnknown) {
    M.warn(describeTarget(Target) + " is not provisioned, so this is \"" +
           Unknown + "\"");
    return Node::string(Unknown);
  }
  if (Found.Values.isAbsent() && !Pick.hasDefault())
    fail(describeTarget(Target) + " is not provisioned: there is no state at " +
         Found.Place);
  Node Values =
      Found.Values.isAbsent() ? makeObject(M.Memory, {}) : Found.Values;
  if (Node Name = Pick.firstKey(); Name.isString() && !Pick.hasDefault() &&
                                   Values.lookup(Name.getString()).isAbsent()) {
    // Any number of functions may warn, so each warning must be cheap.
    constexpr size_t ManyOutputs = 256;
    bool Suggests = Values.size() <= ManyOutputs && C.isPublic();
    M.warn(describeTarget(Target) + " has no output " +
           C.quote(Name.getString()) + ", so this is " +
           (AllowsUnknown ? "\"" + Unknown.str() + "\"" : "null") +
           (Suggests ? didYouMean(Name.getString(), keyNames(Values)) : ""));
    return AllowsUnknown ? Node::string(Unknown) : Node::null();
  }
  return Pick.run(M, Values);
}

Node stack::runTerraformState(Machine &M, ArrayRef<Node> Args) {
  return queryOutputs(Call(M, Args, "terraform.state"), NetEffect);
}

Node stack::runTerraformOutput(Machine &M, ArrayRef<Node> Args) {
  return queryOutputs(Call(M, Args, "terraform.output"), ExecEffect);
}

StringRef stack::findTerraformQuery(Machine &M, StringRef Name,
                                    StringRef Argument) {
  return Reference(M, Name, Argument).QueryText;
}

//===--- atmos.Component --------------------------------------------------===//

Node stack::runOutputsField(Machine &M, ArrayRef<Node>) {
  Instance *Target = Instance::of(M.here());
  if (!Target || !Target->Of)
    fail("there is no component here");
  if (Target->Of->Type != "terraform")
    return makeObject(M.Memory, {});
  Runner &Code = Target->Eval.Code;
  Code.beforeLeaving(ExecEffect, Code.Running);
  requireEffect(M, ExecEffect, "the 'outputs' of 'atmos.Component'");
  Code.HasReadOutputs = true;
  return outputsOf(Target->Eval, *Target, /*FromProgram=*/true).Values;
}

/// The result refers to the cells of the other component, so only what is read
/// is evaluated.
Node stack::runAtmosComponent(Machine &M, ArrayRef<Node> Args) {
  Instance *Caller = Instance::of(M.here());
  if (!Caller || !Caller->Of)
    fail("'atmos.Component' works only in a component of a stack");
  Evaluation &Eval = Caller->Eval;
  if (Eval.Code.Withholds == Withholding::OtherComponents)
    throw Withheld();
  StringRef Name = Args[0].getString(), Stack = Args[1].getString();
  Search Lookup(Eval);
  const Component *Found = nullptr;
  for (StringRef Type : {"terraform", "helmfile", "packer"})
    Found = Found ? Found : Lookup.find(*Caller->Of, Type, Name, Stack);
  if (!Found && Eval.mayHoldSecrets())
    Lookup.failNotFound("there is no such component in the stack that "
                        "'atmos.Component' is given");
  if (!Found) {
    SmallVector<StringRef> Names = keyNames(
        Caller->Of->Owner.Value.lookup("components").lookup("terraform"));
    Lookup.failNotFound(
        "there is no component '" + Name + "' in the stack '" + Stack + "'" +
        (llvm::is_contained(Names, Name) ? "" : didYouMean(Name, Names)));
  }
  Eval.Reads[Caller->Of].insert(Found);

  // A search for secrets needs an instance in which nothing has run.
  Instance &Target = M.Restrained >= Restraint::NoSecrets
                         ? Eval.newInstance(*Found, Instance::Plain)
                         : Eval.plainInstance(*Found);
  ObjectBuilder Sections;
  for (Field F : AllSections)
    Sections.set(nameOf(F), Target.field(F).reference());
  Sections.set("outputs",
               makeCellUnder(M, Target.root(), Node::string("outputs"),
                             Eval.Code.waitingOutputs())
                   .reference());
  return Sections.finish(M.Memory);
}
