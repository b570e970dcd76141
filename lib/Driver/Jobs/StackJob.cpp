//===- StackJob.cpp - The verb `stack` ------------------------------------===//

#include "Jobs/Dump.h"
#include "Jobs/Explain.h"
#include "Jobs/Jobs.h"
#include "tony/Link/LinkPasses.h"
#include "tony/Link/Settings.h"
#include "tony/Stack/Stack.h"

using namespace tony;

static StackOptions stackOptionsOf(Session &S, const OutputPlan &Plan) {
  const Options &Opts = S.Opts;
  if (Opts.Inputs.size() > 1)
    throw UsageFailure("there is more than one input; values go after '--', as "
                       "in '-- vars.size=3'");
  StackOptions Result{Opts.Inputs.empty() ? "." : Opts.Inputs[0],
                      Opts.StackName, Opts.Component, Opts.BasePath};
  if (Result.Input == "-")
    throw UsageFailure("a manifest cannot come from standard input, since its "
                       "imports are found from where it is");
  FileKind Input = S.Run.World.status(Result.Input).Kind;
  if (Input == FileKind::Missing)
    fail("there is no file or folder '" + Result.Input + "'");
  if (Opts.StackName && Input != FileKind::Folder)
    throw UsageFailure("-s picks a stack from a folder, but '" + Result.Input +
                       "' is a manifest");
  if (Opts.ListMergeStrategy &&
      !(Result.Strategy = listStrategyNamed(*Opts.ListMergeStrategy)))
    throw UsageFailure(
        "-list-merge-strategy takes replace, append or merge, not '" +
        *Opts.ListMergeStrategy + "'");

  Result.KeepFunctions = Opts.KeepFunctions || Opts.Emit == EmitStage::IR;
  Result.DryRun = Opts.Emit != EmitStage::Result;
  Result.VarFiles = Plan.To == OutputPlan::Folder;
  Result.FunctionsAsText =
      !Result.DryRun && (Result.VarFiles || Plan.Style.Syntax == Format::JSON ||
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

int tony::runStackJob(Session &S) {
  const Options &Opts = S.Opts;
  if (Opts.Emit == EmitStage::TBC)
    fail("a stack cannot be precompiled yet; only a build or a plain document "
         "can");
  OutputPlan Plan = S.Out.plan({.Syntax = Format::YAML});
  Dumper Dump(S);
  Stack Selected(S.Main, S.Files, stackOptionsOf(S, Plan));
  if (Opts.Emit == EmitStage::IR)
    return Dump.printTrees(Selected.resolve());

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
  if (Plan.To == OutputPlan::Folder)
    return S.Out.deliver(arrangeVarFiles(S, Plan, Output));
  return S.Out.deliverDocuments(Plan, Output);
}
