//===- Runner.cpp - Compiling and running the functions of a manifest -----===//

#include "Functions/Runner.h"
#include "Functions/Syntax.h"
#include "Functions/TemplateData.h"
#include "tony/Lower/Template.h"
#include "tony/VM/Bytecode.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tony;
using namespace tony::stack;

Runner::Runner(Machine &M, RunnerSettings Settings) : M(M), Settings(Settings) {
  OutputsNode = Deferred{Deferred::Outputs}.attachTo(M.Memory, Node::null());
  for (size_t I = 0; I != NumFields; ++I)
    FieldNodes[I] =
        Deferred{Deferred::Field}.attachTo(M.Memory, Node::integer(int64_t(I)));
}

Scope &Runner::makeScope(Node Values, TemplateData *Data, const Layer *File) {
  Scope &Home = makeEnvironment(M, Values, Settings.Root);
  Home.Front = M.Memory.create<Place>(*this, Data, File);
  return Home;
}

//===--- Compiling --------------------------------------------------------===//

static Operand render(FunctionBuilder &B, const RunnerSettings &Config,
                      Node Text, TemplateOptions::LoneFieldRule LoneField) {

  Operand Result = lowerTemplate(B, Text, Config.templateOptions(LoneField));
  return Config.Evaluations > 1 ? B.call("stack.render", Text.loc(), Result)
                                : Result;
}

/// Lowers a chain whose rightmost tag reads its argument by the rules of
/// stacks.
static Operand lowerStackFunction(FunctionBuilder &B,
                                  const RunnerSettings &Config, Node N,
                                  const EvalChain &Chain) {
  const EvalChain::Link &Last = Chain.Links.back();
  Node Text = N.bare();
  locating(Last.Range, [&] { argumentText(Text, Last.Tag->Name); });
  if (Last.Tag->Name == "template")
    return lowerChain(
        B, N,
        lowerDecode(B, render(B, Config, Text, TemplateOptions::KeepContainers),
                    Last.Range),
        /*Done=*/1);
  Operand Argument = Deferred::of(N).IsTemplate
                         ? render(B, Config, Text, TemplateOptions::Printed)
                         : B.constant(Text);
  if (Last.Tag->Name == "exec")
    return B.call("!exec", Last.Range, {Argument, B.constant(Text)});
  return lowerChain(B, N, Argument);
}

static Node compileAnew(Runner &Code, Node N, Node &FieldCode) {
  Machine &M = Code.M;
  Deferred Function = Deferred::of(N);
  // Atmos has the function, so to a check it is no mistake of the file's.
  if (Function.Kind == Deferred::Unsupported && M.Run.isCheck()) {
    warn(M.Warnings, N.tagRange(),
         "the function '!" + N.tag() +
             "' is not supported, so 'tonyc stack' cannot work out this value");
    throw Handoff{Handoff::AfterError};
  }
  if (Function.Kind == Deferred::Unsupported)
    fail(N.tagRange(), "the function '!" + N.tag() + "' is not supported");

  FunctionBuilder B(M, N.tagRange().Loc, 1);
  EvalChain Chain(M.Run.Natives, N);
  if (Function.Kind == Deferred::Field) {
    // One function serves all the fields, since its argument says which.
    if (FieldCode.isNull())
      FieldCode = B.finish(B.call("stack.field", {}, B.parameter(0)), "field");
    return FieldCode;
  }
  if (Function.Kind == Deferred::Outputs)
    return B.finish(B.call("stack.outputs", {}, {}), "outputs");
  if (Function.Kind == Deferred::Wrapped) {
    Operand Included =
        B.emitValue(Opcode::Child, N.tagRange(),
                    {B.parameter(0), B.constant(Node::integer(0))});
    return B.finish(lowerChain(B, N, Included), "eval");
  }
  if (Function.Kind == Deferred::OfManifests) {
    Operand Argument = Function.IsTemplate ? render(B, Code.Settings, N.bare(),
                                                    TemplateOptions::Printed)
                                           : B.constant(N.bare());
    return B.finish(B.call("stack.function", N.tagRange(),
                           {B.constant(Node::string(N.tag())), Argument}),
                    "eval");
  }
  RunnerSettings Config = Code.Settings;
  if (Function.Kind == Deferred::Braced &&
      !N.getString().contains(Config.Marks.Open))
    Config.Marks = {};
  if (!N.hasTag() && Function.IsTemplate)
    return B.finish(render(B, Config, N.bare(),
                           Function.Kind == Deferred::Typed
                               ? TemplateOptions::KeepAnyType
                               : TemplateOptions::Printed),
                    "template");
  if (endsInStackFunction(Chain))
    return B.finish(lowerStackFunction(B, Code.Settings, N, Chain), "eval");
  return compileWaiting(M, N);
}

/// Returns the source of \p N from its tag to the end of its text, if it is a
/// template that is written with no escapes. Otherwise it gives "".
static StringRef sourceOfTemplate(const Machine &M, Node N) {
  if (!N.isString() ||
      !(N.hasTag() ? N.tag() == "template" : Deferred::of(N).IsTemplate))
    return "";
  SourceLoc Start = N.tagRange().Loc;
  const SourceFile *File = M.Run.Sources.fileOf(Start);
  if (!File)
    return "";
  StringRef Rest = File->Text.substr(Start.Offset - File->Start.Offset),
            Text = N.getString();
  bool IsView = Text.begin() >= Rest.begin() && Text.end() <= Rest.end();
  return IsView ? Rest.take_front(Text.end() - Rest.begin()) : "";
}

/// Stacks say the same few templates over and over. Each is compiled once, and
/// its code is moved to the other places, so that errors still point there.
Node Place::compile(Node N) {
  Machine &M = Code.M;
  StringRef Source = M.Run.Instrumentation ? "" : sourceOfTemplate(M, N);
  if (Source.empty())
    return compileAnew(Code, N, Code.FieldCode);
  Deferred Function = Deferred::of(N);
  auto Key = std::tuple(Source, N.size(), unsigned(Function.Kind));
  if (Node First = Code.Templates.lookup(Key); !First.isNull())
    if (std::optional<Node> Moved =
            moveFunction(M.Memory, First,
                         int64_t(N.tagRange().Loc.Offset) - First.loc().Offset))
      return *Moved;
  size_t Warnings = M.Warnings.size();
  Node Compiled = compileAnew(Code, N, Code.FieldCode);
  if (M.Warnings.size() == Warnings)
    Code.Templates[Key] = Compiled;
  return Compiled;
}

//===--- Running ----------------------------------------------------------===//

/// Checks what a function gave for the section at \p At.
static Node checkComputedSection(Machine &M, const Cell &At, Node Result) {
  if (isDeferred(Result))
    return Result;
  Result = checkSection(M.Memory, Result.isAbsent() ? Node::null() : Result,
                        At.describe());
  StringRef Name = At.Key.isString() ? At.Key.getString() : "";
  for (auto [Section, Key] : {std::pair("settings", "list_merge_strategy"),
                              {"metadata", "type"},
                              {"metadata", "inherits"}})
    if (Name == Section && !Result.lookup(Key).isAbsent())
      fail("'" + Name + "." + Key +
           "' must be known without running a function or a template");
  return Result;
}

void Runner::beforeLeaving(EffectSet Effects, Node Function) const {
  if (!(Effects & (ExecEffect | NetEffect)))
    return;
  if (Withholds == Withholding::AllOutside)
    throw Withheld();
  if (Withholds == Withholding::Commands && (Effects & ExecEffect))
    throw Withheld{Function};
  // Tony's own tags would send their request at once.
  if (Withholds == Withholding::Commands && Running.hasTag() &&
      !endsInStackFunction(EvalChain(M.Run.Natives, Running)))
    throw Withheld();
  if (!Settings.OfflineFlag.empty())
    fail("this is needed to find or to name a stack, but " +
         Settings.OfflineFlag + " runs no command and sends no request");
}

/// Fails or hands off unless the code of \p Waiting may run \p Here now.
static void checkAllowed(const Place &Here, const Cell &At, Node Waiting) {
  Runner &Code = Here.Code;
  if (!Code.TemplatesOnlyFor.empty() && Here.Data && Waiting.hasTag() &&
      Waiting.tag() != "template" &&
      Deferred::of(Waiting).Kind != Deferred::OfManifests)
    fail("'!" + Waiting.tag() + "' is needed for " + Code.TemplatesOnlyFor +
         ", for which only templates may run");
  Node Function = compiledCodeOf(Code.M, *At.Home, Waiting);
  EffectSet Effects =
      Function.is(Kind::Function) ? CompiledFunction(Function).effects() : 0;
  if (!Effects)
    return;
  // A dry run must stop even at a function that only reads a variable, because
  // that is how it learns what the function needs.
  if (Code.M.Restrained != Restraint::None)
    throw Handoff{Handoff::Effect};
  Code.beforeLeaving(Effects, Function);
  Code.CodeWithEffects.push_back(Function);
}

static void notePlace(Failure &Error, const TemplateData *Owner, const Cell &At,
                      Node Waiting) {
  constexpr size_t MostNotes = 6;
  SourceRange Range = Waiting.tagRange();
  Error.locate(Range);

  if (!Owner || Error.Notes.size() >= MostNotes)
    return;
  // The error already shows the line of the innermost function, so its note
  // does
  // not show that again.
  const SourceManager &Sources = At.Home->Owner->Run.Sources;
  LineColumn Here = Sources.resolve(Range.Loc),
             There = Sources.resolve(Error.Range.Loc);
  bool IsShown = Here.File == There.File && Here.Line == There.Line;
  std::string Whose = Owner->describe();
  Error.note(IsShown ? SourceRange() : Range,
             "while working out '" + At.describe() + "'" +
                 (Whose.empty() ? "" : " of " + Whose));
}

Node Place::run(Cell &At, Node Waiting, function_ref<Node()> Run) {
  llvm::SaveAndRestore<Node> Enter(Code.Running, Waiting);
  try {
    checkAllowed(*this, At, Waiting);
    Node Result = Run();
    return Deferred::of(Waiting).IsSection
               ? checkComputedSection(Code.M, At, Result)
               : Result;
  } catch (Failure &Error) {
    notePlace(Error, Data, At, Waiting);
    throw;
  }
}

Scope &Place::scopeFor(Cell &At, Node Waiting) {
  Deferred Function = Deferred::of(Waiting);
  return Function.LocalsOf && Data
             ? Data->viewFor(Function.LocalsOf, Function.InLocals)
             : *At.Home;
}

PaddedText Place::outputOf(const Command &C, function_ref<PaddedText()> Start) {
  std::string Call = (C.Folder.empty() ? "." : C.Folder) + '\0' +
                     llvm::join(C.Arguments, StringRef("\0", 1));
  if (!Code.Outputs.count(Call) || Code.M.Restrained >= Restraint::NoSecrets) {
    PaddedText Output = Start();
    Code.Outputs[Call] = Output;
  }
  // Reading a document may change its text in place, so each use gets a copy.
  return Code.M.Memory.savePadded(Code.Outputs[Call].str());
}
