//===- Stack.cpp - Layered stacks -----------------------------------------===//

#include "tony/Stack/Stack.h"
#include "Jobs/ReadAhead.h"
#include "Jobs/Report.h"
#include "Jobs/Validation.h"
#include "tony/Link/Explainer.h"
#include "tony/Link/Reachability.h"
#include "tony/VM/Effects.h"

using namespace tony;
using namespace tony::stack;

struct Stack::Parts {
  Parts(Machine &M, FileCache &Files, StackOptions Given)
      : Files(Files), Options(std::move(Given)), Manifests(M, Files, Options),
        Eval(M, Manifests, Options), Selected(Eval), Output(Selected) {}

  FileCache &Files;
  StackOptions Options;
  Catalog Manifests;
  Evaluation Eval;
  Selection Selected;
  Report Output;
};

Stack::Stack(Machine &M, FileCache &Files, StackOptions Options) {
  // Slots would have to be filled again for each of thousands of components.
  M.AddsSlots = false;
  Own = std::make_unique<Parts>(M, Files, std::move(Options));
}

Stack::~Stack() = default;

/// Finds a malformed query that the output needs, before any effect starts.
void Stack::checkQueries() {
  if (!Own->Manifests.hasMalformedQuery())
    return;
  Reachability Unused(Own->Eval.M);
  reach(Unused);
}

Node Stack::resolve() {
  checkQueries();
  if (Own->Options.ReadsAhead && Own->Manifests.remoteReads())
    Own->Eval.Remote.ReadAhead = [this] { readAhead(Own->Selected); };
  return Own->Output.output();
}

void Stack::reach(Reachability &Reached) {
  Evaluation &Eval = Own->Eval;
  Reached.enter(Node(), Eval.Code.Settings.Root);
  // These have run already, to find the stacks and to name them.
  for (const Runner *Earlier :
       {&Own->Manifests.runner(), &std::as_const(Eval.Code)})
    for (Node Code : Earlier->CodeWithEffects)
      Reached.reach(Code);
  for (const FileTree::Use &Use : Own->Manifests.Files.uses())
    if (Reached.ListsPossible && leavesProject(Eval.M.Run, Use.Path))
      Reached.reach({FileEffect, Use.Range, Use.Subject.str()});

  Checkpoint Errors(Eval.M);
  Own->Selected.forEachInstance([&](Instance &Shown, StringRef) {
    Errors.run([&] {
      // A dry run cannot tell which functions of an idle component are left
      // out, so its effects are refused only as they come.
      bool IsIdle = false;
      attempt(Eval.M, Restraint::NoEffects,
              [&] { IsIdle = Own->Selected.isIdle(Shown); });
      if (!IsIdle || Reached.ListsPossible)
        Reached.reach(ArrayRef<Cell *>(Own->Output.cellsOf(Shown)));
    });
  });
  Errors.pass();
}

void Stack::explain(Explainer &Why) {
  Evaluation &Eval = Own->Eval;
  Own->Selected.forEachInstance([&](Instance &Shown, StringRef Heading) {
    if (Why.namesOneValue())
      Why.explain(Heading, Shown.root(), [&](Node Value) {
        return dropMergeTags(Eval.M.Memory, Value);
      });
    else
      Why.explain(Heading, Own->Output.outputOf(Shown));
  });
}

void Stack::validate() { validateComponents(Own->Selected, Own->Files); }
