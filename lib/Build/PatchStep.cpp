//===- PatchStep.cpp - Documents through their patches --------------------===//

#include "BuildSteps.h"
#include "tony/Kubernetes/Operators.h"
#include "tony/Lower/PatchIndex.h"
#include "tony/VM/History.h"

#include <atomic>

using namespace tony;

namespace {

class PatchStep final : public DocumentStep {
public:
  PatchStep(const BuildContext &Context, std::vector<LinkedEdit> Given);

  void apply(Machine &M, Document &D, size_t) override;
  void finish(Machine &M) override;

private:
  std::vector<LinkedEdit> Patches;
  PatchIndex Index;
  bool WarnsUnmatched;
  std::vector<std::atomic<bool>> Matched;
  k8s::NameLedger Names;
};

} // namespace

PatchStep::PatchStep(const BuildContext &Context, std::vector<LinkedEdit> Given)
    : Patches(std::move(Given)), WarnsUnmatched(Context.WarnsUnmatched),
      Matched(Patches.size()) {
  SmallVector<Node> Guards;
  for (const LinkedEdit &Patch : Patches)
    Guards.push_back(Context.Main.Run.Optimize ? Patch.Code.guards()
                                               : Node::absent());
  Index = PatchIndex(Guards);
}

/// Returns \p New with the `!filename` of \p Old, unless it has one itself.
static Node keepFileName(Arena &A, Node Old, Node New) {
  if (!Old.hasTag() || New.isAbsent())
    return New;
  StringRef Name = findLabel(Old.tag(), "filename").Text;
  std::string Tag;
  for (StringRef Rest = New.tag(); !Rest.empty();)
    if (Label L = takeLabel(Rest); L.Text != Name)
      appendLabels(Tag, L.Text);
  if (findLabel(Tag, "filename").Text.empty())
    Tag = joinLabels(New.tag(), Name);
  return retag(A, New, Tag,
               (Old.tag() == Tag || !New.hasTag() ? Old : New).tagRange().Loc);
}

void PatchStep::apply(Machine &M, Document &D, size_t) {
  Scope &Home = D.home(M);
  Node Value = D.Value;
  // A patch may change the fields that the index looks at, so the index is
  // asked again after each one.
  for (size_t I = 0;
       !Value.isAbsent() && (I = Index.next(Value, I)) < Patches.size(); ++I) {
    const LinkedEdit &Patch = Patches[I];
    Node Before = Value;
    try {
      if (!M.edit(Patch.Match, Before, Patch.Lifted, Home).getBool())
        continue;
      Value = keepFileName(M.Memory, Before, Names.run(M, I, Before, [&] {
        return M.edit(Patch.Action, Before, Patch.Lifted, Home);
      }));
    } catch (Failure &Error) {
      Error.note(Patch.Code.Tree.loc(), "in this patch");
      throw;
    }
    if (M.Run.Explains)
      Value = afterPatch(M.Memory, Before, Value,
                         {.Kind = Event::Patch,
                          .Written = Patch.Code.written(),
                          .Home = &Home});
    if (!Matched[I].load(std::memory_order_relaxed))
      Matched[I] = true;
  }
  D.Value = Value;
}

void PatchStep::finish(Machine &M) {
  Names.check(M);
  for (size_t I = 0; WarnsUnmatched && I != Matched.size(); ++I)
    if (!Matched[I])
      warn(M.Warnings, Patches[I].Code.Tree.loc(),
           "this patch matched no document");
}

std::shared_ptr<Step> tony::makePatchStep(const BuildContext &Context,
                                          std::vector<LinkedEdit> Patches) {
  return std::make_shared<PatchStep>(Context, std::move(Patches));
}
