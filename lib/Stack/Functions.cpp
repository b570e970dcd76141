//===- Functions.cpp - The functions of stacks, as entries of the registry ===//

#include "Functions.h"
#include "Include.h"
#include "Query.h"
#include "Repository.h"
#include "tony/Lower/Template.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Text.h"
#include "tony/VM/Values.h"

using namespace tony;
using namespace tony::stack;

bool stack::isUnsupportedFunction(const Registry &Tags, StringRef Chain) {
  const TagInfo *Tag = Tags.findTag(TagContext::Layer, takeLabel(Chain).Name);
  return Tag && Tag->has(TagInfo::Unsupported);
}

static bool readsOwnArgument(const TagInfo &Tag) {
  return Tag.Text == TagInfo::OwnSyntax && !Tag.has(TagInfo::ActsWhenRead);
}

StringRef stack::functionSpeltBy(const Registry &Tags, StringRef Text) {
  if (!Text.consume_front("!") || !Text.contains(' '))
    return "";
  StringRef Name = Text.split(' ').first;
  const TagInfo *Tag = Tags.findTag(TagContext::Eval, Name);
  return Name == "exec" || (Tag && readsOwnArgument(*Tag)) ||
                 isUnsupportedFunction(Tags, Name)
             ? Name
             : "";
}

bool stack::endsInStackFunction(const EvalChain &Chain) {
  return !Chain.Links.empty() &&
         (readsOwnArgument(*Chain.Links.back().Tag) ||
          (Chain.Links.size() == 1 && Chain.Links[0].Written.Text == "exec"));
}

StringRef stack::argumentText(Node Value, StringRef Name) {
  if (Value.isContainer())
    fail("'!" + Name + "' takes a scalar, not " + describe(Value) +
         "; put an argument that starts with a bracket in quotes");
  StringRef Text = Value.isNull() ? "" : textOperand(Value, Name).trim();
  if (Text.empty())
    fail("the argument of '!" + Name + "' is empty");
  return Text;
}

void stack::failWordCount(const Machine &M, StringRef Name) {
  fail("wrong number of words for '!" + Name + "'; it is written '!" + Name +
       M.Run.Natives.findTag(TagContext::Eval, Name)->Usage + "'");
}

Node stack::decodeText(Machine &M, StringRef Text, const Twine &Subject) {
  Node String = requireUTF8(Text, Subject);
  Node Value = tryReadJSONValue(M.Memory, Text, M.Run.Max);
  return Value.isAbsent() ? String : toDocumentValue(M, Value);
}

//===--- Calls ------------------------------------------------------------===//

/// The operands of every native here are the argument, its origin and its
/// source.
static SmallVector<Operand, 4> operandsOf(EvalSite &S) {
  bool IsSource =
      S.Inner.empty() && S.Source.isString() && !S.Source.has(Node::Data);
  Call::Origin From = !IsSource   ? Call::Computed
                      : S.Written ? Call::Written
                      : pendingBits(S.Source) & PendingTemplate
                          ? Call::Rendered
                          : Call::Computed;
  return {S.Input, S.B.constant(Node::integer(From)),
          S.B.constant(IsSource ? S.Source.bare() : Node::null())};
}

static Operand lowerCall(EvalSite &S) {
  return S.call(S.Self.Name, operandsOf(S));
}

Call::Call(Machine &M, ArrayRef<Node> Args, StringRef Name)
    : M(M), Name(Name), Text(argumentText(Args[0], Name)),
      From(Origin(Args[1].getInt())), Source(Args[2]) {}

Repository &Call::repository() const {
  if (!Repository::of(M))
    fail("'!" + Name + "' works only under 'tonyc stack'");
  return *Repository::of(M);
}

Instance &Call::caller() const {
  repository();
  Instance *Caller = Instance::of(M.here());
  if (!Caller || !Caller->Of)
    fail("'!" + Name + "' needs a stack here, and a layered document has none");
  return *Caller;
}

bool Call::isPublic() const {
  Instance *Caller =
      From == Rendered && Repository::of(M) ? Instance::of(M.here()) : nullptr;
  if (!Caller)
    return From == Written;
  Node Template = withPending(
      M.Memory, repository().Running.withTag(M.Memory, ""), PendingTemplate);
  return Caller->isFreeOfEffects([&](Instance &Copy) {
    force(M, makeCellUnder(M, Copy.root(), Node::string("argument"), Template));
  });
}

std::string Call::quote(const Twine &Part) const {
  if (isPublic())
    return ("'" + Part + "'").str();
  return Source.isString()
             ? ("named by '" + Source.getString().trim() + "'").str()
             : "named by the argument";
}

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

/// The first operand is null, which tells check-unsafe that only the run can
/// find the file. The last is the name of the tag to the left.
static Operand lowerInclude(EvalSite &S) {
  SmallVector<Operand, 4> Operands = operandsOf(S);
  Operands.insert(Operands.begin(), S.B.constant(Node::null()));
  Operands.push_back(S.B.constant(Node::string(S.Outer)));
  return S.call(S.Self.Name, Operands);
}

template <bool IsRaw> static Node runInclude(Machine &M, ArrayRef<Node> Args) {
  // An earlier command may be about to make the file.
  if (M.Speculative)
    throw Handoff{/*ForEffect=*/true};
  Call C(M, Args.drop_front(), IsRaw ? "include.raw" : "include");
  StringRef Rest = C.Text, Outer = Args[4].getString();
  std::string Written = takeWord(Rest);
  if (IsRaw && !Rest.empty())
    failWordCount(M, C.Name);
  FileTree Files(M);
  const SourceFile *From = M.Run.Sources.fileOf(M.site().Loc);
  std::optional<std::string> Path =
      findInclude(Files, M.Run, Written, From ? StringRef(From->Name) : "");
  if (!Path)
    fail("there is no file " + C.quote(Written) + " to include");
  if (IsRaw)
    return readRawInclude(Files, *Path, M.site(),
                          /*AnyBytes=*/Outer == "b64enc");

  Node Content = readInclude(M, Files, *Path, M.site());
  Content = lowerEval(M, Rest.empty() ? Content : Query(M, Rest).run(Content));
  if (Outer.empty())
    return Content;
  Cell &Beside = makeCellBeside(M, M.here(), Content);
  if (++Beside.Loads > M.Run.Max.ImportDepth)
    fail("includes nest more than " + Twine(M.Run.Max.ImportDepth) +
         " deep, so one may include itself in a cycle; -max-imports sets the "
         "limit");
  return force(M, Beside);
}

//===--- Internal natives -------------------------------------------------===//

static Node computeField(Machine &M, ArrayRef<Node> Args) {
  Instance *Owner = Repository::of(M) ? Instance::of(M.here()) : nullptr;
  auto Which = uint64_t(Args[0].getInt());
  if (!Owner || Which >= NumFields ||
      (!Owner->Of && Field(Which) != Field::Locals))
    fail("there is no component here");
  return Owner->compute(Field(Which), M.here());
}

/// Renders a template's output again, as `templates.settings.evaluations` asks.
static Node renderAgain(Machine &M, ArrayRef<Node> Args) {
  Repository *Repo = Repository::of(M);
  Node Text = Args[0];
  for (int64_t I = 1; Repo && I < Repo->Config.Evaluations && Text.isString() &&
                      Text.getString().contains("{{");
       ++I) {
    M.chargeSteps(Text.size());
    Text = renderTemplate(
        M, Node::string(Text.getString(), M.site().Loc, Node::Data),
        {Repo->Config.IgnoreMissing});
  }
  return Text;
}

/// The entry of a function whose one native is \p Native.
static constexpr TagInfo function(const NativeInfo (&Native)[1],
                                  StringRef Usage, StringRef Help,
                                  Operand (*Lower)(EvalSite &) = lowerCall,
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
      {"stack.field", 1, 1, computeField, NativeInfo::Placed},
      {"stack.render", 1, 1, renderAgain,
       NativeInfo::RunsCode | NativeInfo::Placed},
  };
  static constexpr NativeInfo
      Env[] = {{"env", 3, 3, runEnv, NativeInfo::Impure, OSEnvEffect}},
      Include[] = {{"include", 5, 5, runInclude<false>,
                    Reads | NativeInfo::RunsCode}},
      IncludeRaw[] = {{"include.raw", 5, 5, runInclude<true>,
                       NativeInfo::ReadsPath}},
      State[] = {{"terraform.state", 3, 3, runTerraformState, 0, NetEffect}},
      Output[] = {{"terraform.output", 3, 3, runTerraformOutput, 0,
                   ExecEffect}},
      Store[] = {{"store", 3, 3, runStore, 0, NetEffect}},
      StoreGet[] = {{"store.get", 3, 3, runStoreGet, 0, NetEffect}};
  static constexpr TagInfo Tags[] = {
      function(Env, " NAME [DEFAULT]",
               "a variable of the data's env map, or else of the process",
               lowerCall, /*GivesScalar=*/true),
      function(Include, " PATH [QUERY]",
               "a file's content, as if it were written here", lowerInclude)
          .with(TagInfo::ActsWhenRead),
      function(IncludeRaw, " PATH", "a file's exact text", lowerInclude,
               /*GivesScalar=*/true)
          .with(TagInfo::ActsWhenRead),
      function(State, " COMPONENT [STACK] QUERY",
               "an output, read from the component's state"),
      function(Output, " COMPONENT [STACK] QUERY",
               "an output, as the Terraform program gives it"),
      function(Store, " STORE [STACK] COMPONENT KEY",
               "what a component has put in a store"),
      function(StoreGet, " STORE KEY", "any key of a store"),
      {.Name = "literal",
       .Usage = " V",
       .Help = "V, with nothing in it rendered or run",
       .Traits = TagInfo::ActsWhenRead,
       .Text = TagInfo::Untouched,
       .LowerEval = [](EvalSite &S) { return S.Input; }},
      manifestTag("unset", "", "remove the key or the item"),
      manifestTag("delete", "", "the same as !unset"),
      manifestTag("append", " [V…]", "add these items to the list beneath")
          .with(TagInfo::JoinsLists),
      manifestTag("key", "(PATH) [V…]",
                  "merge these items into those beneath that have the same key",
                  1)
          .with(TagInfo::JoinsLists),
  };
  R.add(Vocabulary::Internal, Internal);

  R.add(Tags);
  // These are entered for manifests alone, since elsewhere `!secret` is a
  // common tag of data.
  for (StringRef Name : {"secret", "random", "cwd", "repo-root", "version",
                         "emulator", "tags", "labels", "git", "aws"})
    R.add(manifestTag(Name, Name == "git" || Name == "aws" ? ".*" : "",
                      "not supported; an error if the output needs it")
              .with(TagInfo::Unsupported));
}
