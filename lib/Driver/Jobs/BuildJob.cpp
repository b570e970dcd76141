//===- BuildJob.cpp - The verbs `build` and `eval` ------------------------===//

#include "Input.h"
#include "Jobs/BuildRun.h"
#include "Jobs/Dump.h"
#include "Jobs/Explain.h"
#include "Jobs/Jobs.h"
#include "Precompiled/TBCFile.h"
#include "Precompiled/TBCWriter.h"
#include "tony/VM/Attempt.h"

using namespace tony;

static int listProfiles(Session &S, const Build &B) {
  std::string Text;
  for (const std::string &Name : profileNames(B))
    Text += Name + "\n";
  return S.Out.deliverText(Text);
}

static int showEnvironment(Session &S, BuildRun &Run, Scope &Environment) {
  Node Values = forceEveryPart(S.Main, *Environment.Environment);
  Run.Layers.warnOfUnusedNames(nullptr, {});
  WriteOptions Style = S.Out.plan().Style;
  std::string Text =
      Style.Syntax == Format::JSON ? "" : "# build environment:\n";
  Text += writeToString(Values.isAbsent() ? makeObject(S.Memory, {}) : Values,
                        Style);
  return S.Out.deliverText(Text);
}

static void explain(Session &S, Build &B, Scope &Environment, Explainer &Why) {
  Machine &M = S.Main;
  if (S.Opts.ShowEnvironment)
    return Why.explain("environment",
                       forceEveryPart(M, *Environment.Environment));
  LinkedBuild Linked = linkBuild(M, B, Environment);
  std::vector<Document> Documents = readSources(M, Linked);
  addFinishingSteps(Linked);
  runSteps(M, S.Threads, Linked.Steps, Documents);
  FileNamer Names(S.Out.plan(Linked.Output).Naming);
  for (const Document &D : Documents)
    Why.explain(Names.nameFor(D.Value), D.Value);
}

static int runBuild(Session &S, Build &B) {
  const Options &Opts = S.Opts;
  if (B.Code.isPlain() && (Opts.ListProfiles || Opts.ShowEnvironment))
    throw UsageFailure(
        "-l and -s need a build, and this input is a plain document");
  if (Opts.ListProfiles)
    return listProfiles(S, B);
  bool Inspects = Opts.ShowEnvironment || Opts.Explain,
       HasVariants = !Opts.Each.empty() || !Opts.VariantsFile.empty();
  if (Inspects && HasVariants)
    throw UsageFailure("-s and -explain show one environment, so they take no "
                       "-each or -variants");
  BuildRun Run(S, B);
  if (HasVariants)
    return S.Out.deliver(Run.renderVariants());
  if (!Inspects)
    return S.Out.deliver(Run.renderOne()->takeDelivery());

  SmallVector<Node> Layers = Run.Layers.complete();
  Run.checkEffects(Layers);
  Scope &Environment = linkEnvironment(S.Main, Layers, B.Root);
  if (!Opts.Explain)
    return showEnvironment(S, Run, Environment);
  return deliverExplanation(
      S, [&](Explainer &Why) { explain(S, B, Environment, Why); });
}

static int dumpBuild(Session &S, Build &B, Dumper &Dump) {
  BuildRun Run(S, B);
  if (S.Opts.Emit != EmitStage::Effects && B.Code.storedFiles().Tree.isAbsent())
    readAhead(B);
  // The link passes change no code, but their own dumps and times are wanted.
  if (S.Run.Instrumentation) {
    SmallVector<Node> Layers = Run.Layers.complete();
    linkEnvironment(S.Main, Layers, B.Root);
    Run.checkEffects(Layers, IfDenied::OnlyList);
  }
  Reachability Reached(S.Main);
  if (S.Opts.Emit == EmitStage::Effects)
    reachBuild(Reached, B, Run.Layers.complete(), S.Opts.ShowEnvironment);

  ObjectBuilder Code;
  ArrayRef<Node> Layers = Run.Layers.given();
  for (size_t I = 0; I != Layers.size(); ++I)
    Code.set(S.Memory.save(I ? "layer" + std::to_string(I) : "env"), Layers[I]);
  B.Code.setLayers(S.Memory, {});
  for (Entry E : B.Code.Tree.entries())
    Code.set(E.Key, E.Value);
  return Dump.printCode(Code.finish(S.Memory), Reached);
}

int tony::runBuildJob(Session &S) {
  const Options &Opts = S.Opts;
  Dumper Dump(S);
  auto Finish = [&](Build B) {
    return Opts.Emit == EmitStage::Result ? runBuild(S, B)
                                          : dumpBuild(S, B, Dump);
  };
  if (Opts.Inputs.size() == 1 && isTBCName(Opts.Inputs[0])) {
    TBCFile File(S, Opts.Inputs[0], /*MayMap=*/true);
    if (Opts.Emit == EmitStage::IR)
      return Dump.printTrees(File.readSource());
    if (Opts.Emit == EmitStage::TBC)
      throw UsageFailure("'" + Opts.Inputs[0] + "' is precompiled already");
    return Finish(File.load(/*FromSource=*/Opts.Explain ||
                            Opts.Style.Comments ||
                            Opts.Emit == EmitStage::Ops));
  }
  if (Opts.Root)
    throw UsageFailure(
        "-root is for a .tbc file; the root of a build is its folder");
  if (Opts.Emit == EmitStage::TBC)
    return writeTBCFile(S);
  Input Read = readInput(S);
  return Opts.Emit == EmitStage::IR ? Dump.printTrees(Read.Documents)
                                    : Finish(compileInput(S, Read));
}
