//===- Inspection.cpp - One check of one target ---------------------------===//

#include "Input.h"
#include "Jobs/BuildRun.h"
#include "tony/Build/Kustomize.h"
#include "tony/Driver/Check.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Stack/Check.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Merge.h"

#include "llvm/Support/Path.h"

using namespace tony;

namespace path = llvm::sys::path;

static Options optionsFor(Options Opts, const Target &Subject,
                          Inspection::Purpose For) {
  Opts.Job = Subject.Kind == Target::Build ? Verb::Build : Verb::Eval;
  Opts.Inputs = {Subject.Path};
  // No chart is rendered, so none needs leave to be.
  Opts.Kustomize.EnablesHelm = true;
  if (For == Inspection::Explain)
    Opts.Explain = "";
  return Opts;
}

struct Inspection::Parts {
  Parts(const CheckContext &Context, const Target &Subject, Purpose For)
      : For(For), Opts(optionsFor(Context.Opts, Subject, For)),
        S(Opts, Context.World, Context.Entries) {}

  void checkStacks(const Target &Subject);
  void checkBuild(const Target &Subject);
  void render(ArrayRef<std::string> Profiles, StringRef Name);

  Purpose For;
  Options Opts;
  Session S;
  std::optional<Build> Compiled;
  std::optional<StackCheck> Stacks;
  std::vector<Run> Runs;
  Diagnostics Found;

  std::mutex ReadLock;
  std::vector<std::string> Read;
  size_t ReadByRuns = SIZE_MAX;
};

void Inspection::Parts::checkStacks(const Target &Subject) {
  Stacks.emplace(S.Main, S.Files,
                 StackOptions{.Input = Subject.Path,
                              .BasePath = Opts.BasePath,
                              .AllowMissing = Opts.StackJob.AllowMissing});
  if (For == FindMistakes)
    Stacks->run(Subject.Focus);
}

void Inspection::Parts::render(ArrayRef<std::string> Profiles, StringRef Name) {
  Machine &M = S.Main;
  Run &Left = Runs.emplace_back(Run{Name.str()});
  if (For == Explain)
    S.Builds.OnScope = [&](SourceLoc Start, const Scope &Names) {
      Left.Scopes.emplace_back(Start, &Names);
    };
  auto Keep = [&](ArrayRef<Document> Documents) {
    FileNamer Names(
        S.Out.plan({.IsBuild = true, .Syntax = Format::YAML}).Naming);
    for (const Document &D : Documents)
      Left.Documents.emplace_back(Names.nameFor(D.Value), D.Value);
  };

  // What one profile leaves out says nothing of the next.
  size_t GapsBefore = M.Gaps, Earlier = M.Warnings.size();
  goOnAfter(M, [&] {
    // A run adds the rules of the command line to its build.
    Build Copy = *Compiled;
    BuildRun Rendering(S, Copy, Profiles);
    if (For == Explain)
      Rendering.OnFinished = Keep;
    Rendering.render(M, Rendering.Layers.complete())->takeDelivery();
  });
  M.Gaps = GapsBefore;
  S.Builds.OnScope = nullptr;
  for (size_t I = Earlier; !Name.empty() && I != M.Warnings.size(); ++I)
    M.Warnings[I].note("with the profile '" + Name + "'");
}

/// Whether \p B is not meant to run without a profile. That is taken to be so
/// if they all set one name that its `env:` lacks, leaves null or computes.
static bool needsProfile(Build &B, ArrayRef<std::string> Files) {
  Machine &M = B.Context.Main;
  SmallVector<Node> Layers;
  for (const std::string &File : Files)
    attempt(M, Restraint::None, [&] {
      Layers.push_back(EnvironmentLayers(B, File, {}).given().back());
    });
  return !Layers.empty() &&
         llvm::any_of(keyNames(Layers[0]), [&](StringRef Name) {
           Node Default = B.Code.layers()[0].lookup(Name);
           return (Default.isAbsent() || Default.isNull() ||
                   isDeferred(Default)) &&
                  llvm::none_of(Layers, [&](Node Layer) {
                    return Layer.lookup(Name).isAbsent();
                  });
         });
}

void Inspection::Parts::checkBuild(const Target &Subject) {
  Build &B = Compiled.emplace(compileInput(S, readInput(S)));
  if (Subject.Kind == Target::Fragment && For == FindMistakes)
    return;
  bool HasEnvironment = !isKustomization(B.Code);
  if (!HasEnvironment)
    Opts.Settings.clear();
  if (!HasEnvironment || B.Code.isPlain())
    return render({}, "");

  if (!Opts.Profiles.empty()) {
    render(Opts.Profiles, "");
  } else {
    std::vector<std::string> Files = profileFiles(B);
    for (std::string &File : Files)
      File = B.resolve(joinPath("profiles", File));
    if (For == Explain || !needsProfile(B, Files))
      render({}, "");
    for (const std::string &File : Files)
      render(File, path::stem(File));
  }
  ReadByRuns = Read.size();
  checkOptionalFiles(B);
}

Inspection::Inspection(const CheckContext &Context, const Target &Subject,
                       Purpose For)
    : Own(std::make_unique<Parts>(Context, Subject, For)) {
  Session &S = Own->S;
  S.Run.LeftOut = ExecEffect | NetEffect | OSEnvEffect;
  S.Run.OnRead = [this](StringRef Path) {
    std::lock_guard Guard(Own->ReadLock);
    Own->Read.push_back(Path.str());
  };
  std::optional<Failure> Error = Session::catchFailure([&] {
    goOnAfter(S.Main, [&] {
      if (Subject.Kind == Target::Stacks)
        Own->checkStacks(Subject);
      else
        Own->checkBuild(Subject);
    });
  });
  Own->Found = S.takeDiagnostics(Error);
}

Inspection::~Inspection() = default;

const Diagnostics &Inspection::diagnostics() const { return Own->Found; }
const SourceManager &Inspection::sources() const { return Own->S.Sources; }
Machine &Inspection::machine() { return Own->S.Main; }
FileCache &Inspection::files() { return Own->S.Files; }
ArrayRef<Inspection::Run> Inspection::runs() const { return Own->Runs; }

StackCheck *Inspection::stacks() {
  return Own->Stacks ? &*Own->Stacks : nullptr;
}

bool Inspection::neededEffect() const { return Own->S.Main.MissedCommand; }

bool Inspection::hasProfiles() const {
  return !Own->Runs.empty() && !Own->Runs.back().Profile.empty();
}

const SourceFile *Inspection::findSource(StringRef Real) const {
  for (const SourceFile *File : sources().files())
    if (path::filename(File->Name) == path::filename(Real) &&
        Own->S.Run.World.realPath(File->Name) == Real)
      return File;
  return nullptr;
}

ArrayRef<std::string> Inspection::pathsRead() const { return Own->Read; }

ArrayRef<std::string> Inspection::pathsRun() const {
  return pathsRead().take_front(Own->ReadByRuns);
}
