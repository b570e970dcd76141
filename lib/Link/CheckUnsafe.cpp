//===- CheckUnsafe.cpp - Refuse the effects that are denied ---------------===//
//
// Fails, before anything runs, at each effect that can be reached and that the
// policy denies. What depends on a computed value, such as a path or a loaded
// document, is left to the VM (VM/Effects.h).
//
//===----------------------------------------------------------------------===//

#include "tony/Link/LinkPasses.h"
#include "tony/VM/Attempt.h"

#include "llvm/Support/raw_ostream.h"

using namespace tony;

void tony::printEffects(raw_ostream &OS, ArrayRef<EffectUse> Uses,
                        const Runtime &Run) {
  for (const EffectUse &Use : Uses) {
    OS << Run.Sources.describe(Use.Range.Loc) << ": " << nameOf(Use.Kind)
       << ": " << Use.Subject;
    if (Use.Possible)
      OS << ", if its computed path leaves the root";
    else if (Run.Denied & Use.Kind)
      OS << " (denied)";
    OS << '\n';
  }
}

void tony::checkUnsafe(Machine &M, IfDenied Mode,
                       function_ref<void(Reachability &)> Reach) {
  EffectSet Refused = Mode == IfDenied::Refuse ? M.Run.Denied : 0;
  if (!Refused && !printsAfter(M.Run, LinkPass::CheckUnsafe))
    return;
  std::vector<EffectUse> Uses;
  runLinkPass(M.Run, LinkPass::CheckUnsafe, "reachable effects",
              [&](raw_ostream *Dump) {
                Reachability Reached(M);
                Reach(Reached);
                Uses = Reached.effects();
                if (Dump)
                  printEffects(*Dump, Uses, M.Run);
                return 0;
              });
  Checkpoint Errors(M);
  for (const EffectUse &Use : Uses)
    if ((Refused & Use.Kind) && !Use.Possible)
      Errors.run([&] {
        Failure Error(Use.Range,
                      describeRefusal("'" + Use.Subject + "'", Use.Kind));
        for (SourceRange Entry : Use.Through)
          Error.note(Entry, "in the build that this source uses");
        throw Failure(std::move(Error));
      });
  Errors.pass();
}
