//===- Session.cpp - What the parts of one run share ----------------------===//

#include "Session.h"

#include "llvm/Support/raw_ostream.h"

using namespace tony;

static bool watchesPasses(const Options &Opts) {
  return !Opts.PrintAfter.empty() || Opts.TimePasses || Opts.Statistics ||
         Opts.Emit == EmitStage::Ops;
}

/// Dumps and .tbc files show the order in which things were compiled, and
/// -explain looks into cells that the main machine must own.
static unsigned threadsFor(const Options &Opts) {
  return watchesPasses(Opts) || Opts.Emit != EmitStage::Result || Opts.Explain
             ? 1
             : Opts.Threads;
}

static OutputOptions outputOptionsOf(const Options &Opts) {
  return {.Path = Opts.Output,
          .Syntax = Opts.OutputFormat,
          .Style = Opts.Style,
          .Color = Opts.Color,
          .Check = Opts.Check,
          .Prune = Opts.Prune,
          .DepFile = Opts.DepFile,
          .DepTarget = Opts.DepTarget,
          .FailsOnWarning = Opts.WarningsAreErrors && !Opts.NoWarnings};
}

Session::Session(const Options &Opts, Host &World, const Registry &Entries,
                 const Session *Parent)
    : Opts(Opts),
      Sources(Parent ? &Parent->Sources : nullptr), Run{Entries, World, Sources,
                                                        Parent
                                                            ? Parent->Run.Slots
                                                            : OwnSlots,
                                                        Opts.Max},
      Main(Run, Memory),
      Files(Run, {Opts.Max, Opts.Style.Comments, Opts.UseYamlCpp}),
      Threads(Main, threadsFor(Opts)), Builds{Main,
                                              Files,
                                              Threads,
                                              Opts.InputFormat,
                                              Opts.DefaultFormat,
                                              Opts.Output,
                                              Opts.WarnUnmatched},
      Out(Main, Files, Threads, outputOptionsOf(Opts)) {
  Builds.Kustomize = Opts.Kustomize;
  Run.Denied = Opts.Denied;
  Run.UseYamlCpp = Opts.UseYamlCpp;
  Run.Optimize = Opts.Optimize;
  Run.Explains = Opts.Explain.has_value();
  if (!Opts.DepFile.empty())
    Run.OnRead = [this](StringRef Path) {
      std::lock_guard Guard(PathsLock);
      Out.PathsRead.insert(Path.str());
    };
  if (Parent)
    Run.Projects = Parent->Run.Projects;
  Main.AddsSlots = !Parent;
  if (watchesPasses(Opts)) {
    Instrumentation.Printed = &llvm::errs();
    Instrumentation.PrintAfter = Opts.PrintAfter;
    Run.Instrumentation = &Instrumentation;
  }
}

Session::~Session() = default;

std::optional<Failure> Session::catchFailure(function_ref<void()> Work) {
  try {
    Work();
    return std::nullopt;
  } catch (const Failure &Error) {
    return Error;
  } catch (const std::bad_alloc &) {
    return Failure({}, "out of memory");
  }
}

Diagnostics Session::takeDiagnostics(const std::optional<Failure> &Error) {
  Diagnostics Shown;
  // A patch or a variant may give the same warning many times.
  std::set<std::pair<uint32_t, std::string>> Seen;
  for (Diagnostic &D : std::exchange(Main.Warnings, {})) {
    if (Opts.NoWarnings || !Seen.emplace(D.Range.Loc.Offset, D.Message).second)
      continue;
    if (Opts.WarningsAreErrors && D.Level == Severity::Warning) {
      D.Level = Severity::Error;
      D.Message += " [-Werror]";
    }
    Shown.push_back(std::move(D));
  }
  if (Error)
    llvm::append_range(Shown, Error->all());
  return Shown;
}
