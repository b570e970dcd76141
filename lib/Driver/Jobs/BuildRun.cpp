//===- BuildRun.cpp - Running a build with the options of a session -------===//

#include "Jobs/BuildRun.h"
#include "tony/Build/Kustomize.h"
#include "tony/Build/Variants.h"

#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <unistd.h>

using namespace tony;

/// Adds the rules of -verify to \p B.
static Build &withGivenRules(Session &S, Build &B) {
  if (isKustomization(B.Code) &&
      !(S.Opts.Profiles.empty() && S.Opts.Settings.empty() &&
        S.Opts.Each.empty() && S.Opts.VariantsFile.empty()))
    throw UsageFailure("a kustomization has no environment, so it takes no -p, "
                       "-e, -each or -variants");
  SmallVector<StringRef> Paths(S.Opts.MoreVerifyFiles.begin(),
                               S.Opts.MoreVerifyFiles.end());
  if (!S.Opts.VerifyFile.empty())
    Paths.insert(Paths.begin(), S.Opts.VerifyFile);
  for (StringRef Path : Paths) {
    const SourceFile &File = S.Files.openArgument(S.Main, Path);
    Node Rules = S.Files.reader(S.Main).readOne(
        File, FormatChoice::forProgram(File.Name));
    B.Code.addRules(S.Memory, compileRules(S.Main, Rules));
  }
  return B;
}

BuildRun::BuildRun(Session &S, Build &B, ArrayRef<std::string> Profiles)
    : Layers(withGivenRules(S, B), Profiles, S.Opts.Settings), S(S), B(B) {
  S.adopt(B);
  S.Builds.KeepsComments |= B.Code.keepsComments();
}

void BuildRun::checkEffects(ArrayRef<Node> Stacked, IfDenied Mode) {
  checkUnsafe(S.Main, Mode, [&](Reachability &Reached) {
    reachBuild(Reached, B, Stacked, S.Opts.ShowEnvironment);
  });
}

std::shared_ptr<Printer> BuildRun::render(Machine &M, ArrayRef<Node> Stacked) {
  LinkedBuild Linked = linkBuild(M, B, linkEnvironment(M, Stacked, B.Root));
  OutputPlan Plan = S.Out.plan(Linked.Output);
  Plan.Style.Comments = S.Builds.KeepsComments;
  Linked.Use.All.WritesYAML = Plan.Style.Syntax == Format::YAML;
  std::vector<Document> Documents = readSources(M, Linked);
  if (isKustomization(B.Code) && Plan.To == OutputPlan::Folder)
    nameFilesAsKustomize(M.Memory, Documents);
  auto Print = std::make_shared<Printer>(std::move(Plan));
  if (&M == &S.Main)
    Layers.warnOfUnusedNames(&Linked, Documents);
  addFinishingSteps(Linked);
  if (Linked.hasRules())
    Linked.Steps.push_back(makeRuleStep(Linked, Print->Plan.Naming));
  Linked.Steps.push_back(Print);
  runSteps(M, S.Threads, Linked.Steps, Documents);
  if (OnFinished)
    OnFinished(Documents);
  return Print;
}

std::shared_ptr<Printer> BuildRun::renderOne() {
  SmallVector<Node> Stacked = Layers.complete();
  checkEffects(Stacked);
  return render(S.Main, Stacked);
}

//===--- Variants ---------------------------------------------------------===//

namespace {
/// Shows a count on a terminal, once the run has lasted a second.
class Progress {
public:
  explicit Progress(size_t Total) : Total(Total) {}
  Progress(const Progress &) = delete;
  ~Progress() {
    if (Shown)
      llvm::errs() << "\r\033[K";
  }

  void step() {
    std::lock_guard Guard(Lock);
    ++Done;
    if (!OnTerminal || Clock::now() < Next)
      return;
    Next = Clock::now() + std::chrono::milliseconds(100);
    Shown = true;
    llvm::errs() << ("\rvariant " + Twine(Done) + " of " + Twine(Total)).str();
  }

private:
  using Clock = std::chrono::steady_clock;

  size_t Total, Done = 0;
  bool OnTerminal = isatty(STDERR_FILENO), Shown = false;
  Clock::time_point Next = Clock::now() + std::chrono::seconds(1);
  std::mutex Lock;
};

} // namespace

/// Moves the files of the variant \p Name into the delivery for its folder.
static void collect(StringRef Name, Delivery &Result,
                    std::vector<Delivery> &Deliveries) {
  const OutputPlan &Plan = Result.Plan;
  if (Plan.To != OutputPlan::Folder)
    throw UsageFailure(
        "each variant gets a subfolder, so -o or destDir must name a folder");
  auto Same = llvm::find_if(llvm::reverse(Deliveries),
                            [&](auto &D) { return D.Plan.Path == Plan.Path; });
  Delivery &Into = Same == Deliveries.rend()
                       ? Deliveries.emplace_back(Delivery{Plan, {}})
                       : *Same;
  std::string Folder = makeNameSafe(Name);
  for (OutputFile &File : Result.Files)
    Into.Files.push_back({joinPath(Folder, File.Name), std::move(File.Text)});
}

std::vector<Delivery> BuildRun::renderVariants() {
  std::vector<Variant> Variants =
      listVariants(S.Builds, Layers, S.Opts.VariantsFile, S.Opts.Each);
  checkVariants(S.Main, Variants,
                [&](const Variant &V) { checkEffects(V.Layers); });

  S.Builds.SharesOutputs = true;
  Progress Shown(Variants.size());
  std::vector<Delivery> Results(Variants.size()), Deliveries;
  auto Render = [&](Machine &M, size_t I) {
    Results[I] = render(M, Variants[I].Layers)->takeDelivery();
    Shown.step();
  };
  runVariants(S.Builds, Variants, Render, [&](size_t I) {
    collect(Variants[I].Name, Results[I], Deliveries);
  });
  return Deliveries;
}
