//===- Engine.cpp - tonyc as a library ------------------------------------===//

#include "Input.h"
#include "Jobs/BuildRun.h"
#include "Precompiled/TBCFile.h"
#include "tony/Driver/Command.h"
#include "tony/Host/SystemHost.h"
#include "tony/Lower/Eval.h"
#include "tony/Tony.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <deque>

using namespace tony;

namespace {

/// The standard entries and an embedder's tags.
struct ExtendedRegistry : Registry {
  explicit ExtendedRegistry(std::vector<TextTag> Given);

  std::vector<TextTag> Own;
  std::deque<NativeInfo> OwnNatives;
};

class EngineProgram final : public Program {
public:
  EngineProgram(std::shared_ptr<Host> World, std::vector<TextTag> Tags,
                Options Given)
      : Shared(std::move(World)), Own(createSystemHost()),
        Entries(std::move(Tags)), Opts(std::move(Given)),
        Compiler(Opts, Shared ? *Shared : *Own, Entries) {}

  void compile();
  Rendering run(const Options &Given) const override;

  std::shared_ptr<Host> Shared;
  std::unique_ptr<Host> Own;
  ExtendedRegistry Entries;
  Options Opts;
  Session Compiler;
  CompiledBuild Code;
  StringRef Root;
};

} // namespace

/// (operand, name).
static Node runTextTag(Machine &M, ArrayRef<Node> Args) {
  StringRef Name = Args[1].getString();
  const std::vector<TextTag> &Tags =
      static_cast<const ExtendedRegistry &>(M.Run.Natives).Own;
  auto Tag = llvm::find_if(llvm::reverse(Tags),
                           [&](const TextTag &T) { return T.Name == Name; });
  if (Tag == Tags.rend())
    fail("there is no tag '!" + Name + "'");
  for (Effect E : AllEffects)
    if (Tag->Effects & E)
      requireEffect(M, E, "'!" + Name + "'");
  llvm::Expected<std::string> Result = Tag->Run(textOperand(Args[0], Name));
  check(Result.takeError(), "'!" + Name + "' failed: ");
  return requireUTF8(M.makeString(*Result).getString(),
                     "the result of '!" + Name + "'");
}

static Operand lowerTextTag(EvalSite &S) {
  return S.call(S.Self.Name,
                {S.Input, S.B.constant(Node::string(S.Self.Name))});
}

ExtendedRegistry::ExtendedRegistry(std::vector<TextTag> Given)
    : Own(std::move(Given)) {
  addStandardEntries(*this);
  for (const TextTag &Tag : Own) {
    OwnNatives.push_back(
        {Tag.Name, 2, 2, runTextTag, NativeInfo::Impure, Tag.Effects});
    add(TagInfo{.Name = Tag.Name,
                .Usage = " TEXT",
                .Help = Tag.Help,
                .Natives = OwnNatives.back(),
                .GivesScalar = true,
                .LowerEval = lowerTextTag});
  }
}

static Message locate(const Session &S, Severity Level, SourceRange Range,
                      const std::string &Text) {
  LineColumn At = S.Sources.resolve(Range.Loc),
             End = S.Sources.resolveEnd(Range);
  return {.Level = Level,
          .File = At.File ? At.File->Name : "",
          .Line = At.Line,
          .Column = At.Column,
          .Text = Text,
          .EndLine = End.Line,
          .EndColumn = End.Column};
}

/// Runs \p Work, and returns whether it succeeded with what it had to say.
static bool collect(Session &S, std::vector<Message> &Messages,
                    function_ref<void()> Work) {
  std::optional<Failure> Error = Session::catchFailure(Work);
  bool Succeeded = !Error && !S.Out.hasFailed();
  for (const Diagnostic &D : S.takeDiagnostics(Error)) {
    Message &Next =
        Messages.emplace_back(locate(S, D.Level, D.Range, D.Message));
    for (const Diagnostic::Note &N : D.Notes)
      Next.Notes.push_back(locate(S, Severity::Note, N.Range, N.Message));
    llvm::raw_string_ostream OS(Next.Printed);
    printDiagnostic(OS, D, S.Sources);
  }
  return Succeeded;
}

/// Returns \p Opts without what only a command line can act on.
static Options forLibrary(Options Opts) {
  Opts.Job = Verb::None;
  Opts.Emit = EmitStage::Result;
  Opts.Output.clear();
  Opts.Explain.reset();
  Opts.Color = Opts.Color.value_or(false);
  return Opts;
}

void EngineProgram::compile() {
  bool IsPrecompiled = isTBCName(Opts.Inputs[0]);
  Build B = IsPrecompiled ? TBCFile(Compiler, Opts.Inputs[0]).load()
                          : compileInput(Compiler, readInput(Compiler));
  if (!IsPrecompiled) {
    B.Code.setLayers(
        Compiler.Memory,
        EnvironmentLayers(B, Opts.Profiles, Opts.Settings).given());
    readAhead(B);
  }
  Code = B.Code;
  Root = B.Root;
}

Rendering EngineProgram::run(const Options &Given) const {
  Options RunOpts = forLibrary(Given);
  std::unique_ptr<Host> Private = Shared ? nullptr : createSystemHost();
  Session S(RunOpts, Shared ? *Shared : *Private, Entries, &Compiler);
  Rendering Result;
  Result.Succeeded = collect(S, Result.Messages, [&] {
    Build B(S.Builds, Code, Root);
    std::shared_ptr<Printer> Printed = BuildRun(S, B).renderOne();
    for (const OutputFile &File : Printed->takeFiles()) {
      Result.Documents.push_back({File.Name, llvm::join(File.Text, "")});
      Result.Stream +=
          Result.Stream.empty() ? "" : documentSeparator(Printed->Plan.Style);
      Result.Stream += Result.Documents.back().Text;
    }
  });
  if (!Result.Succeeded)
    return {false, std::move(Result.Messages)};
  return Result;
}

Engine::Engine(std::shared_ptr<Host> World) : World(std::move(World)) {}

Engine::~Engine() = default;

void Engine::addTag(TextTag Tag) { Tags.push_back(std::move(Tag)); }

Compilation Engine::compile(const std::string &Input,
                            const Options &Opts) const {
  Options Own = forLibrary(Opts);
  Own.Inputs = {Input};
  auto Code = std::make_unique<EngineProgram>(World, Tags, std::move(Own));
  Compilation Result;
  if (collect(Code->Compiler, Result.Messages, [&] { Code->compile(); }))
    Result.Code = std::move(Code);
  return Result;
}
