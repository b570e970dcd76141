//===- Reach.cpp - All that a build may run -------------------------------===//

#include "tony/Build/Kustomize.h"
#include "tony/Build/LinkedBuild.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Merge.h"

using namespace tony;

static void reachThroughSteps(Reachability &Reached, Build &B,
                              Scope &Environment, const BuildUse *Use) {
  Machine &M = B.Context.Main;
  LinkedBuild Linked = linkBuild(M, B, Environment, &Reached, Use);
  for (Document &D : readSources(M, Linked, &Reached)) {
    // A function that a patch replaces cannot run. If a patch cannot be applied
    // now, the document stays as it is, and all its functions count.
    for (const std::shared_ptr<Step> &Next : Linked.Steps)
      if (auto *ForEach = dynamic_cast<DocumentStep *>(Next.get());
          !ForEach || !D.Value.has(Node::Waiting) ||
          !attempt(M, Restraint::NoEffects, [&] {
             ForEach->apply(M, D, 0);
           }).isDone())
        break;
    if (D.Value.has(Node::Waiting))
      Reached.reach(D.Value);
  }
}

void tony::reachBuild(Reachability &Reached, Build &B, ArrayRef<Node> Layers,
                      bool OnlyEnvironment, const BuildUse *Use) {
  Machine &M = B.Context.Main;
  Node Merged = mergeLayers(M.Memory, MergeRule::Patch, Layers);
  Reached.enter(Merged, B.Root);
  if (OnlyEnvironment)
    return Reached.reach(Merged);
  if (isKustomization(B.Code))
    return reachKustomization(Reached, B);

  // This environment is thrown away, so the real run gives the warnings again.
  Attempt DryRun = attempt(M, Restraint::NoEffects, [&] {
    reachThroughSteps(Reached, B, makeEnvironment(M, Merged, B.Root), Use);
  });
  DryRun.Warnings.clear();
  DryRun.replay(M);
  // A command that is allowed may yet change the files that were just read.
  if (!Use && !(M.Run.Denied & ExecEffect))
    B.Context.Files.forget();
}
