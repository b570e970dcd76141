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
          .ShowSecrets = Opts.Review.ShowSecrets};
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
      Files(Run, {Opts.Max, /*KeepComments=*/false, Opts.UseYamlCpp}),
      Threads(Main, threadsFor(Opts)), Builds{Main,
                                              Files,
                                              Threads,
                                              Opts.InputFormat,
                                              Opts.DefaultFormat,
                                              Opts.Output,
                                              Opts.WarnUnmatched ||
                                                  Opts.Strict},
      Out(Main, Files, Threads, Policy, outputOptionsOf(Opts)) {
  Builds.KeepsComments = Opts.Style.Comments;
  Builds.Kustomize = Opts.Kustomize;
  Builds.Schemas = Opts.Schemas;
  Run.Denied = Opts.Denied;
  Run.UseYamlCpp = Opts.UseYamlCpp;
  Run.Optimize = Opts.Optimize;
  Run.Explains = Opts.Explain.has_value();
  Run.AllowedFolders = Opts.AllowedFolders;
  Run.OnRead = [this](StringRef Path) { Out.Inputs.add(Path); };
  Out.KeepsInputs = Opts.Job == Verb::Stack || Opts.Emit != EmitStage::Result;
  Policy = {Opts.NoWarnings, Opts.WarningsAreErrors || Opts.Strict,
            Opts.Strict};
  for (size_t I = 0; I != lints().size(); ++I)
    if (llvm::is_contained(Opts.LintsOff, lints()[I].Name))
      Policy.turnOff(Lint(I));
  for (const std::string &Name : Opts.RepeatedOptions)
    lint(Main.Warnings, Lint::RepeatedOption, {},
         "-" + Name +
             " is given more than one value, and the last holds; give it once");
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

void Session::adopt(const Build &B) {
  Out.KeepsInputs |= !B.Code.isPlain();
  Policy.LintsOff |= B.Code.lintsOff();
}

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
  Diagnostics Shown = Policy.apply(std::exchange(Main.Warnings, {}));
  if (Error)
    llvm::append_range(Shown, Error->all());
  return Shown;
}
