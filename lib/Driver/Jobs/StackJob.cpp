//===- StackJob.cpp - The verb `stack` ------------------------------------===//

#include "Jobs/Dump.h"
#include "Jobs/Explain.h"
#include "Jobs/Jobs.h"
#include "Jobs/Revision.h"
#include "tony/Link/LinkPasses.h"
#include "tony/Link/Settings.h"
#include "tony/Stack/Stack.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

/// Returns \p One and then \p More, each once.
static std::vector<std::string> namesOf(const std::optional<std::string> &One,
                                        ArrayRef<std::string> More) {
  std::vector<std::string> Names;
  if (One)
    Names.push_back(*One);
  for (const std::string &Name : More)
    if (!llvm::is_contained(Names, Name))
      Names.push_back(Name);
  return Names;
}

/// Returns the position of \p Given among \p Choices, counting from 1, or 0 if
/// the flag is not given.
static int choiceOf(StringRef Flag, const std::optional<std::string> &Given,
                    ArrayRef<StringRef> Choices) {
  if (!Given)
    return 0;
  if (const StringRef *Found = llvm::find(Choices, *Given);
      Found != Choices.end())
    return int(Found - Choices.begin()) + 1;
  throw UsageFailure(Flag + " takes " + llvm::join(Choices.drop_back(), ", ") +
                     " or " + Choices.back() + ", not '" + *Given + "'");
}

/// Refuses the flags that would have no meaning together.
static void checkFlags(const Options &Opts, const OutputPlan &Plan) {
  const StackJobOptions &Job = Opts.StackJob;
  using Flag = std::pair<StringRef, bool>;
  Flag Compares{Job.Affected ? "-affected" : "-dependents",
                Job.Affected || Job.Dependents},
      Lists{"-list", Job.List.has_value()},
      Picks{"-sections", !Job.Sections.empty()},
      WritesFiles{"-o DIR/", Plan.To == OutputPlan::Folder},
      Guesses{"-allow-unknown", Job.AllowUnknown},
      Explains{"-explain", Opts.Explain.has_value()},
      Dumps{"-emit", Opts.Emit != EmitStage::Result},
      Keeps{"-keep-functions", Opts.KeepFunctions};
  auto Exclude = [](Flag One, ArrayRef<Flag> Others) {
    for (Flag Other : Others)
      if (One.second && Other.second)
        throw UsageFailure(One.first + " cannot be used with " + Other.first);
  };
  Exclude(Compares, {Lists, Picks, WritesFiles, Explains, Dumps, Keeps});
  Exclude(Lists, {Picks, WritesFiles, Explains, Dumps});
  Exclude(WritesFiles, {Picks, Guesses});
  Exclude({"-validate", Job.Validate}, {Compares,
                                        Lists,
                                        Picks,
                                        Explains,
                                        Dumps,
                                        Keeps,
                                        {"-o", !Opts.Output.empty()}});
  if (Job.Layout && !WritesFiles.second)
    throw UsageFailure("-layout needs an output folder; name it with -o DIR/");
  if (Job.Matrix && !Compares.second)
    throw UsageFailure("-matrix needs -affected or -dependents");
  if (Job.Dependents && !Job.Affected && !Opts.Component &&
      Job.Components.empty())
    throw UsageFailure("-dependents needs -affected, or -component and -s");
}

static StackOptions stackOptionsOf(Session &S, const OutputPlan &Plan) {
  const Options &Opts = S.Opts;
  if (Opts.Inputs.size() > 1)
    throw UsageFailure("there is more than one input; values go after '--', as "
                       "in '-- vars.size=3'");
  checkFlags(Opts, Plan);
  const StackJobOptions &Job = Opts.StackJob;
  StackOptions Result{Opts.Inputs.empty() ? "." : Opts.Inputs[0],
                      namesOf(Opts.StackName, Job.Stacks),
                      namesOf(Opts.Component, Job.Components),
                      Job.Type,
                      Job.Sections,
                      Opts.BasePath};
  if (Result.Input == "-")
    throw UsageFailure("a manifest cannot come from standard input, since its "
                       "imports are found from where it is");
  FileKind Input = S.Run.World.status(Result.Input).Kind;
  if (Input == FileKind::Missing)
    fail("there is no file or folder '" + Result.Input + "'");
  if (!Result.StackNames.empty() && Input != FileKind::Folder)
    throw UsageFailure("-s picks a stack from a folder, but '" + Result.Input +
                       "' is a manifest");
  if (Opts.ListMergeStrategy &&
      !(Result.Strategy = listStrategyNamed(*Opts.ListMergeStrategy)))
    throw UsageFailure(
        "-list-merge-strategy takes replace, append or merge, not '" +
        *Opts.ListMergeStrategy + "'");

  Result.KeepFunctions = Opts.KeepFunctions || Opts.Emit == EmitStage::IR;
  Result.DryRun = Opts.Emit != EmitStage::Result;
  if (Result.DryRun)
    Result.OfflineFlag = "-emit";
  if (Plan.To == OutputPlan::Folder)
    Result.Files = StackOptions::Layout(
        std::max(1, choiceOf("-layout", Job.Layout, {"varfiles", "modules"})));
  Result.List = StackOptions::Names(
      choiceOf("-list", Job.List, {"stacks", "components", "instances"}));
  Result.AllowMissing = Job.AllowMissing;
  Result.AllowUnknown = Job.AllowUnknown;
  Result.ReadsAhead = Opts.Threads != 1 && !S.Run.Instrumentation;
  Result.Threads = &S.Threads;
  if (!Result.Files && !Result.DryRun)
    Result.Style = &Plan.Style;
  Result.FunctionsAsText =
      !Result.DryRun && (Result.Files || Plan.Style.Syntax == Format::JSON ||
                         Plan.Style.DropTags);
  if (!Opts.Settings.empty())
    Result.Settings = readSettings(S.Main, Opts.Settings);
  return Result;
}

static Delivery arrangeVarFiles(Session &S, OutputPlan Plan, Node Files) {
  Plan.Style.Syntax = Format::JSON;
  Delivery Result{Plan, {}};
  for (Entry File : Files.entries())
    writeDocument(
        S.Memory, File.Value, Plan.Style,
        Result.Files.emplace_back(OutputFile{File.name().str(), {}}).Text);
  return Result;
}

static int runAffected(Session &S, const OutputPlan &Plan,
                       StackOptions Selected) {
  const StackJobOptions &Job = S.Opts.StackJob;
  Selected.OfflineFlag = Job.Affected ? "-affected" : "-dependents";
  ChangeOptions Change{std::nullopt, Job.Dependents, Job.Matrix};
  auto IsFolder = [&](StringRef Path) {
    return S.Run.World.status(Path).Kind == FileKind::Folder;
  };
  if (!IsFolder(Selected.Input))
    throw UsageFailure(Selected.OfflineFlag +
                       " needs the project's folder, but '" + Selected.Input +
                       "' is a manifest");
  std::optional<Revision> Committed;
  if (Job.Affected && IsFolder(*Job.Affected))
    Change.Old = Checkout{*Job.Affected};
  else if (Job.Affected)
    Change.Old = Committed.emplace(S.Main, Selected.Input, *Job.Affected).Files;
  Node Result = listAffected(S.Main, S.Files, Selected, Change);

  if (!Job.Matrix)
    return S.Out.deliverDocuments(Plan, Result);
  std::string Line;
  appendAsJSON(S.Main, Result, Line);
  return S.Out.deliverText(Line + "\n");
}

int tony::runStackJob(Session &S) {
  const Options &Opts = S.Opts;
  if (Opts.Emit == EmitStage::TBC)
    fail("a stack cannot be precompiled yet; only a build or a plain document "
         "can");
  OutputPlan Plan = S.Out.plan({.Syntax = Format::YAML});
  StackOptions Wanted = stackOptionsOf(S, Plan);
  if (Opts.StackJob.Affected || Opts.StackJob.Dependents)
    return runAffected(S, Plan, std::move(Wanted));
  Dumper Dump(S);
  Stack Selected(S.Main, S.Files, std::move(Wanted));
  if (Opts.Emit == EmitStage::IR)
    return Dump.printTrees(Selected.resolve());
  if (Opts.StackJob.Validate) {
    Selected.validate();
    return S.Out.deliverText("");
  }

  bool Runs = Opts.Emit == EmitStage::Result;
  // A dry run finishes what it can, so the one that lists the code must come
  // first.
  Reachability Listed(S.Main);
  Listed.ListsPossible = true;
  if (!Runs)
    Selected.reach(Listed);
  checkUnsafe(S.Main, Runs ? IfDenied::Refuse : IfDenied::OnlyList,
              [&](Reachability &Reached) { Selected.reach(Reached); });
  if (!Runs)
    return Dump.printCode(Listed.FunctionsMet.finish(S.Memory), Listed);
  if (Opts.Explain)
    return deliverExplanation(S,
                              [&](Explainer &Why) { Selected.explain(Why); });

  Node Output = Selected.resolve();
  if (Opts.StackJob.List)
    return S.Out.deliverText(Output.getString());
  if (Plan.To == OutputPlan::Folder)
    return S.Out.deliver(arrangeVarFiles(S, Plan, Output));
  return S.Out.deliverDocuments(Plan, Output);
}
