//===- ResolveDeferred.cpp - Merge layers, setting functions aside --------===//
//
// Merges a build's environment and profiles, or a stack's imports and scopes.
// Concrete values merge now. Where a function stands, the candidates that
// cannot matter are dropped, and a merge node is left for the rest:
//
//   rev:  !exec "git describe"    under   rev: "abc"     ==>   rev: "abc"
//   conf: !tovalue.file c.yaml    under   conf: {n: 2}   ==>   conf: merge(…)
//
// A dropped function is in no later tree, so it cannot run, fail or be refused.
// The merging itself is VM/Merge.h, which cells use to finish what is left
// here.
//
//===----------------------------------------------------------------------===//

#include "tony/IR/Path.h"
#include "tony/Link/LinkPasses.h"
#include "tony/VM/Bytecode.h"

#include "llvm/Support/raw_ostream.h"

using namespace tony;

static void printCandidates(raw_ostream &OS, const SourceManager &Sources,
                            ArrayRef<Node> Keys, ArrayRef<Node> Candidates,
                            size_t FirstKept) {
  OS << (Keys.empty() ? "$" : formatPath(Keys)) << ":\n";
  for (size_t I = 0; I != Candidates.size(); ++I) {
    OS << (I < FirstKept ? "  dropped  " : "  kept     ");
    printBriefly(OS, Candidates[I]);
    if (SourceLoc Loc = Candidates[I].tagRange().Loc)
      OS << "  ; " << Sources.describe(Loc);
    OS << '\n';
  }
}

Node tony::resolveDeferred(Machine &M, MergeRule Rule, ArrayRef<Node> Layers,
                           const Twine &Name) {
  if (!M.Run.Instrumentation)
    return mergeLayers(M.Memory, Rule, Layers);
  Node Merged;
  runLinkPass(M.Run, LinkPass::ResolveDeferred, Name, [&](raw_ostream *OS) {
    unsigned Dropped = 0;
    auto Observe = [&](ArrayRef<Node> Keys, ArrayRef<Node> Candidates,
                       size_t FirstKept) {
      Dropped += FirstKept;
      // Objects that all merge are shown key by key instead.
      auto IsObject = [](Node N) { return N.isObject() && !isDeferred(N); };
      if (OS && !llvm::all_of(Candidates, IsObject))
        printCandidates(*OS, M.Run.Sources, Keys, Candidates, FirstKept);
    };
    Merged = mergeLayers(M.Memory, Rule, Layers, Observe);
    if (OS)
      *OS << '\n';
    return Dropped;
  });
  return Merged;
}

Scope &tony::linkEnvironment(Machine &M, ArrayRef<Node> Layers,
                             StringRef Root) {
  Scope &Environment = makeEnvironment(
      M, resolveDeferred(M, MergeRule::Patch, Layers, "env"), Root);
  bindSlots(M, Environment);
  return Environment;
}
