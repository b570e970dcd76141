//===- Tags.cpp - The functions of stacks, as entries of the registry -----===//

#include "Backends/Backends.h"
#include "Eval/Call.h"
#include "Load/Include.h"
#include "tony/Lower/Template.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Text.h"
#include "tony/VM/Values.h"

using namespace tony;
using namespace tony::stack;

//===--- !env and !exec ---------------------------------------------------===//

static bool standsAtEnv(const Cell &At, StringRef Name) {
  SmallVector<Node, 8> Keys = At.keys();
  return Keys.size() == 2 && Keys[0].isString() &&
         Keys[0].getString() == "env" && Keys[1].isString() &&
         Keys[1].getString() == Name &&
         At.Parent->Parent == At.Parent->Home->Environment;
}

static Node runEnv(Machine &M, ArrayRef<Node> Args) {
  Call C(M, Args, "env");
  StringRef Rest = C.Text;
  std::string Name = takeWord(Rest);
  std::optional<std::string> Default =
      Rest.empty() ? std::nullopt : std::optional(takeWord(Rest));
  if (!Rest.empty())
    failWordCount(M, C.Name);

  Cell &Here = M.here();
  if (Cell *Map = standsAtEnv(Here, Name)
                      ? nullptr
                      : childNamed(M, *Here.Home->Environment, "env"))
    if (Cell *At = childNamed(M, *Map, Name))
      if (Node Value = force(M, *At); !Value.isNull() && !Value.isAbsent())
        return M.makeString(textOfValue(M, Value));
  if (std::optional<std::string> Value = readVariable(M, Name, "'!env'"))
    return requireUTF8(M.Memory.save(*Value), "the variable");
  if (!Default)
    M.warn("the variable " + C.quote(Name) + " is not set, so this is \"\"");
  return M.makeString(Default.value_or(""));
}

/// Tony's `!exec` gives a string and runs in the root. This one is a
/// manifest's.
static Node runManifestExec(Machine &M, ArrayRef<Node> Args) {
  std::string Subject =
      ("the command '" + Args[1].getString().trim() + "'").str();
  Command Shell = shellCommand(argumentText(Args[0], "exec"));
  Shell.Folder = ".";
  return decodeText(M, runCommand(M, Shell, Subject).str().rtrim('\n'),
                    "the output of " + Subject);
}

//===--- Includes outside a manifest --------------------------------------===//

static StringRef findIncludeQuery(Machine &, StringRef Name,
                                  StringRef Argument) {
  takeWord(Argument);
  return Name == "include" ? Argument : "";
}

/// The first operand is null, which tells check-unsafe that only the run can
/// find the file. The last is the name of the tag to the left.
static Operand lowerInclude(EvalSite &S) {
  SmallVector<Operand, 6> Operands = operandsOfCall(S, findIncludeQuery);
  Operands.insert(Operands.begin(), S.B.constant(Node::null()));
  Operands.push_back(S.B.constant(Node::string(S.Outer)));
  return S.call(S.Self.Name, Operands);
}

template <bool IsRaw> static Node runInclude(Machine &M, ArrayRef<Node> Args) {
  M.beforeReading();
  Call C(M, Args.drop_front(), IsRaw ? "include.raw" : "include");
  StringRef Rest = C.Text, Outer = Args.back().getString();
  std::string Written = takeWord(Rest);
  if (IsRaw && !Rest.empty())
    failWordCount(M, C.Name);
  // A command may have changed the file since it was last included, so this
  // shares
  // no cache.
  FileCache Cache(M.Run, readOptionsOf(M));
  FileTree Files(M, Cache);
  const SourceFile *From = M.Run.Sources.fileOf(M.site().Loc);
  std::optional<std::string> Path =
      findInclude(Files, M.root(), Written, From ? StringRef(From->Name) : "");
  if (!Path)
    fail("there is no file " + C.quote(Written) + " to include");
  requirePath(M.Run, *Path, C.quote(Written));
  if (IsRaw)
    return readRawInclude(Files, *Path, M.site(),
                          /*AnyBytes=*/Outer == "b64enc");

  Node Content = readInclude(M, Files, *Path, M.site());
  Content =
      lowerEval(M, Rest.empty() ? Content : C.query(Rest).run(M, Content));
  if (Outer.empty())
    return Content;
  Cell &Beside = makeCellBeside(M, M.here(), Content);
  if (++Beside.Loads > M.Run.Max.ImportDepth)
    fail("includes nest more than " + Twine(M.Run.Max.ImportDepth) +
         " deep, so one may include itself in a cycle; -max-imports sets the "
         "limit");
  return force(M, Beside);
}

//===--- Functions that only manifests have -------------------------------===//

/// The operands are the tag and its argument.
static Node runManifestFunction(Machine &M, ArrayRef<Node> Args) {
  StringRef Name = Args[0].getString();
  if (Args[1].isContainer())
    argumentText(Args[1], Name);
  std::string Argument = StringRef(textOfValue(M, Args[1])).trim().str();
  if (Name == "labels" || Name == "tags") {
    Instance *Caller = Instance::of(M.here());
    if (!Caller || !Caller->Of)
      fail("'!" + Name + "' needs a component, and there is none here");
    if (!Argument.empty())
      fail("'!" + Name + "' takes no argument");
    Cell *At = Caller->find(Field::Metadata, Name);
    if (Node Value = At ? force(M, *At) : Node::null();
        !Value.isNull() && !Value.isAbsent())
      return dropMergeTags(M.Memory, Value);
    return Name == "tags" ? makeArray(M.Memory, {}) : makeObject(M.Memory, {});
  }
  FileCache Cache(M.Run, readOptionsOf(M));
  FileTree Files(M, Cache);
  if (Name == "cwd")
    return M.makeString(Files.absolute("./" + Argument));
  std::optional<std::string> Root = Files.repositoryRoot();
  if (!Root && Argument.empty())
    fail("the working folder is in no git repository, and '!" + Name +
         "' has no default");
  return M.makeString(Root.value_or(Argument));
}

//===--- Internal natives -------------------------------------------------===//

static Node computeField(Machine &M, ArrayRef<Node> Args) {
  const Place *Here = Place::of(M.here());
  auto Which = uint64_t(Args[0].getInt());
  if (!Here || !Here->Data || Which >= NumFields)
    fail("there is no component here");
  return Here->Data->compute(Field(Which), M.here());
}

/// Renders a template's output again, as `templates.settings.evaluations` asks.
static Node renderAgain(Machine &M, ArrayRef<Node> Args) {
  const Place *Here = Place::of(M.here());
  Node Text = Args[0];
  for (int64_t I = 1;
       Here && I < Here->Code.Settings.Evaluations && Text.isString() &&
       Text.getString().contains(Here->Code.Settings.Marks.Open);
       ++I) {
    M.chargeSteps(Text.size());
    Text = renderTemplate(
        M, Node::string(Text.getString(), M.site().Loc, Node::Data),
        Here->Code.Settings.templateOptions());
  }
  return Text;
}

/// The entry of a function whose one native is \p Native.
static constexpr TagInfo function(const NativeInfo (&Native)[1],
                                  StringRef Usage, StringRef Help,
                                  Operand (*Lower)(EvalSite &),
                                  bool GivesScalar = false) {
  return {.Name = Native[0].Name,
          .Usage = Usage,
          .Help = Help,
          .Natives = Native,
          .Text = TagInfo::OwnSyntax,
          .GivesScalar = GivesScalar,
          .LowerEval = Lower};
}

static constexpr TagInfo manifestTag(StringRef Name, StringRef Usage,
                                     StringRef Help, uint8_t MaxArgs = 0) {
  return {.Name = Name,
          .Context = TagContext::Layer,
          .Usage = Usage,
          .Help = Help,
          .MaxArgs = MaxArgs};
}

void tony::addStackTags(Registry &R) {
  constexpr uint8_t Reads = NativeInfo::ReadsPath | NativeInfo::Placed;
  static constexpr NativeInfo Internal[] = {
      {"!exec", 2, 2, runManifestExec, 0, ExecEffect},
      {"stack.function", 2, 2, runManifestFunction, NativeInfo::Placed},
      {"stack.outputs", 0, 0, runOutputsField, NativeInfo::Placed},
      {"stack.field", 1, 1, computeField, NativeInfo::Placed},
      {"stack.render", 1, 1, renderAgain,
       NativeInfo::RunsCode | NativeInfo::Placed},
  };
  static constexpr NativeInfo
      Env[] = {{"env", NumCallOperands, NumCallOperands, runEnv,
                NativeInfo::Impure, OSEnvEffect}},
      Include[] = {{"include", NumCallOperands + 2, NumCallOperands + 2,
                    runInclude<false>, Reads | NativeInfo::RunsCode}},
      IncludeRaw[] = {{"include.raw", NumCallOperands + 2, NumCallOperands + 2,
                       runInclude<true>, NativeInfo::ReadsPath}},
      State[] = {{"terraform.state", NumCallOperands, NumCallOperands,
                  runTerraformState, 0, NetEffect}},
      Output[] = {{"terraform.output", NumCallOperands, NumCallOperands,
                   runTerraformOutput, 0, ExecEffect}},
      Store[] = {{"store", NumCallOperands, NumCallOperands, runStore, 0,
                  NetEffect}},
      StoreGet[] = {{"store.get", NumCallOperands, NumCallOperands, runStoreGet,
                     0, NetEffect}};
  static constexpr TagInfo Tags[] = {
      function(Env, " NAME [DEFAULT]",
               "a variable of the data's env map, or else of the process",
               lowerCall<nullptr>, /*GivesScalar=*/true),
      function(Include, " PATH [QUERY]",
               "a file's content, as if it were written here", lowerInclude)
          .with(TagInfo::ActsWhenRead),
      function(IncludeRaw, " PATH", "a file's exact text", lowerInclude,
               /*GivesScalar=*/true)
          .with(TagInfo::ActsWhenRead),
      function(State, " COMPONENT [STACK] QUERY",
               "an output, read from the component's state",
               lowerCall<findTerraformQuery>),
      function(Output, " COMPONENT [STACK] QUERY",
               "an output, as the Terraform program gives it",
               lowerCall<findTerraformQuery>),
      function(Store, " STORE [STACK] COMPONENT KEY",
               "what a component has put in a store",
               lowerCall<findStoreQuery>),
      function(StoreGet, " STORE KEY", "any key of a store",
               lowerCall<findStoreQuery>),
      {.Name = "literal",
       .Usage = " V",
       .Help = "V, with nothing in it rendered or run",
       .Traits = TagInfo::ActsWhenRead,
       .Text = TagInfo::Untouched,
       .LowerEval = [](EvalSite &S) { return S.Input; }},
      manifestTag("unset", "", "remove the key or the item"),
      manifestTag("delete", "", "the same as !unset"),
      manifestTag("labels", "", "the component's metadata.labels"),
      manifestTag("tags", "", "the component's metadata.tags"),
      manifestTag("repo-root", " [DEFAULT]",
                  "the root of the git repository; also written !git.root"),
      manifestTag("cwd", " [PATH]", "the working folder, joined with PATH"),
      manifestTag("append", " [V…]", "add these items to the list beneath")
          .with(TagInfo::JoinsLists),
      manifestTag("key", "(PATH,…) [V…]",
                  "merge these items into those beneath that have the same key",
                  UINT8_MAX)
          .with(TagInfo::JoinsLists),
  };
  addQueryNatives(R);
  R.add(Vocabulary::Internal, Internal);
  static constexpr NativeInfo ForTemplates[] = {
      {"atmos.Component", 2, 2, runAtmosComponent, NativeInfo::Impure},
      {"atmos.Store", 4, 4, runAtmosStore, 0, NetEffect},
  };
  R.add(Vocabulary::Template, ForTemplates);

  R.add(Tags);
  // These are entered for manifests alone, since elsewhere `!secret` is a
  // common tag of data.
  for (StringRef Name :
       {"secret", "random", "version", "emulator", "git", "aws"})
    R.add(manifestTag(Name, Name == "git" || Name == "aws" ? ".*" : "",
                      "not supported; an error if the output needs it")
              .with(TagInfo::Unsupported));
}
