//===- CheckJob.cpp - The verb `check` ------------------------------------===//

#include "Jobs/Jobs.h"
#include "tony/Build/Kustomize.h"
#include "tony/Driver/Check.h"
#include "tony/Stack/Check.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <set>
#include <unistd.h>

using namespace tony;

namespace {
/// A diagnostic that has outlived the run that gave it.
struct Finding {
  /// The real path, or "" for no position.
  std::string File;
  unsigned Line = 0, Column = 0;
  std::string Message;
  bool IsError = false;
  /// All that is printed for it.
  std::string Text;

  auto place() const { return std::tie(File, Line, Column); }
};

/// What the check of one target gave.
struct Verdict {
  std::vector<Finding> Findings;
  bool HasProfiles = false;
  /// The positions of the other targets whose files it read.
  std::set<size_t> Uses;
};

class CheckJob {
public:
  explicit CheckJob(Session &S)
      : S(S), World(S.Run.World), Context{S.Opts, World, S.Run.Natives},
        OnTerminal(isatty(STDERR_FILENO)) {}

  void checkPath(const std::string &Path);
  /// Prints the findings, and returns the exit status.
  int report();

private:
  void checkTargets(ArrayRef<Target> Targets, StringRef Named);
  Finding describe(const Diagnostic &D, const SourceManager &Sources) const;
  void addError(const Twine &Message) {
    Findings.push_back(describe(Failure({}, Message), S.Sources));
  }

  Session &S;
  Host &World;
  CheckContext Context;
  bool OnTerminal;
  std::vector<Finding> Findings;
  size_t Checked = 0, Partial = 0;
};
} // namespace

Finding CheckJob::describe(const Diagnostic &D,
                           const SourceManager &Sources) const {
  LineColumn At = Sources.resolve(D.Range.Loc);
  Finding Result{At.File ? World.realPath(At.File->Name) : "", At.Line,
                 At.Column, D.Message, D.Level == Severity::Error};
  llvm::raw_string_ostream OS(Result.Text);
  printDiagnostic(OS, D, Sources,
                  OnTerminal &&
                      World.getVariable("NO_COLOR").value_or("").empty());
  OS.flush();
  return Result;
}

/// Checks \p Targets, which were found from the path \p Named. A base may make
/// sense only under its overlay, so one that another target uses is judged as a
/// part of that.
void CheckJob::checkTargets(ArrayRef<Target> Targets, StringRef Named) {
  llvm::StringMap<size_t> ByFile;
  for (size_t I = 0; I != Targets.size(); ++I)
    if (Targets[I].Kind == Target::Build)
      ByFile[World.realPath(Targets[I].Path)] = I;

  std::vector<Verdict> Verdicts;
  for (const Target &Next : Targets) {
    Inspection Run(Context, Next);
    Verdict &V = Verdicts.emplace_back(Verdict{{}, Run.hasProfiles()});
    Partial += Run.neededEffect();
    // Atmos has other uses for a file of this name.
    if (Run.stacks() && !Run.stacks()->hasManifests() && Next.Path == Named)
      V.Findings.push_back(
          describe({Severity::Warning,
                    {},
                    "the project in '" + Named + "' has no top-level manifest"},
                   S.Sources));
    for (Diagnostic D : Run.diagnostics()) {
      if (!D.Range.Loc && Targets.size() > 1)
        D.note("while checking '" + Next.Path + "'");
      V.Findings.push_back(describe(D, Run.sources()));
    }
    for (const std::string &Path : Run.pathsRun())
      if (StringRef Name = llvm::sys::path::filename(Path);
          isKustomizationName(Name) || llvm::is_contained(BuildFileNames, Name))
        if (auto Used = ByFile.find(World.realPath(Path)); Used != ByFile.end())
          V.Uses.insert(Used->second);
  }

  std::vector<bool> IsPart(Targets.size());
  for (size_t User = 0; User != Targets.size(); ++User)
    for (size_t Used : Verdicts[User].Uses)
      if (!Verdicts[Used].Uses.count(User) && !Verdicts[Used].HasProfiles &&
          llvm::sys::path::parent_path(World.realPath(Targets[Used].Path)) !=
              World.realPath(Named))
        IsPart[Used] = true;
  for (size_t I = 0; I != Targets.size(); ++I)
    if (!IsPart[I])
      llvm::append_range(Findings, Verdicts[I].Findings);
  Checked += Targets.size();
}

void CheckJob::checkPath(const std::string &Path) {
  FileKind Kind = Path == "-" ? FileKind::Other : World.status(Path).Kind;
  if (Kind == FileKind::Missing)
    return addError("there is no file or folder '" + Path + "'");
  if (Kind == FileKind::Folder)
    if (std::vector<Target> Targets = findTargets(World, Path);
        !Targets.empty())
      return checkTargets(Targets, Path);

  std::optional<Target> Owner;
  if (Kind != FileKind::Other)
    Owner = findOwner(Context, Path);
  if (Owner && Owner->Kind == Target::Stacks)
    Owner->Focus = Path;
  if (!Owner && Kind == FileKind::Folder)
    return addError("there is no build, kustomization or project of stacks in "
                    "or under '" +
                    Path + "'; to check plain documents, name their files");
  checkTargets(Owner.value_or(Target{Target::Documents, Path}), Path);
}

static std::string countOf(size_t Count, StringRef Thing) {
  return (Twine(Count) + " " + Thing + (Count == 1 ? "" : "s")).str();
}

int CheckJob::report() {
  std::set<std::tuple<std::string, unsigned, unsigned, std::string>> Seen;
  llvm::erase_if(Findings, [&](const Finding &F) {
    return !Seen.emplace(F.File, F.Line, F.Column, F.Message).second;
  });
  llvm::stable_sort(Findings, [](const Finding &A, const Finding &B) {
    return A.place() < B.place();
  });

  // One mistake may fail in many stacks or documents, so each place gets its
  // first error before any gets a second.
  constexpr size_t MostErrors = 50;
  size_t Errors = 0, Shown = 0;
  std::vector<bool> IsShown(Findings.size());
  for (bool WantsRepeats : {false, true}) {
    const Finding *Last = nullptr;
    for (size_t I = 0; I != Findings.size(); ++I) {
      const Finding &F = Findings[I];
      if (!F.IsError)
        continue;
      bool IsRepeat = Last && Last->place() == F.place();
      Last = &F;
      if (IsRepeat == WantsRepeats && ++Errors <= MostErrors) {
        IsShown[I] = true;
        ++Shown;
      }
    }
  }

  std::string Text;
  for (size_t I = 0; I != Findings.size(); ++I)
    if (IsShown[I] || !Findings[I].IsError)
      Text += Findings[I].Text;
  if (Errors > Shown)
    Text += "tonyc: note: " + countOf(Errors - Shown, "more error") +
            " not shown\n";
  if (OnTerminal)
    Text += "checked " + countOf(Checked, "target") + ": " +
            countOf(Errors, "error") + ", " +
            countOf(Findings.size() - Errors, "warning") + "\n";
  if (OnTerminal && Partial)
    Text += "in " + countOf(Partial, "target") +
            ", what needs a command or a request was left unjudged\n";
  llvm::errs() << Text;
  return Errors != 0;
}

int tony::runCheckJob(Session &S) {
  const Options &Opts = S.Opts;
  if (!Opts.Output.empty() || !Opts.DepFile.empty() || Opts.Check ||
      Opts.Prune || Opts.Emit != EmitStage::Result)
    throw UsageFailure("'check' has no output, so it takes no -o, -check, "
                       "-prune, -MF or -emit");
  // Each inspection lints the command line again.
  S.Main.Warnings.clear();
  CheckJob Job(S);
  if (Opts.Inputs.empty())
    Job.checkPath(".");
  for (const std::string &Path : Opts.Inputs)
    Job.checkPath(Path);
  return Job.report();
}
