//===- Helpers.cpp - Components on other threads --------------------------===//

#include "Jobs/Helpers.h"
#include "Jobs/Report.h"
#include "tony/Emit/Writer.h"
#include "tony/Link/Workers.h"

#include <atomic>

using namespace tony;
using namespace tony::stack;

/// Sets each of \p Outputs whose component \p Helper can do in silence. \p
/// Credit counts those, less the others.
static void help(Evaluation &Helper, ArrayRef<const Component *> Components,
                 size_t Depth, MutableArrayRef<Node> Outputs,
                 std::atomic<int64_t> &Credit) {
  Selection Instances(Helper, std::nullopt);
  Report Printed(Instances);
  // If most components have to be done again, trying them only wastes time.
  int64_t Gained = 0;
  for (size_t I = 0; I != Components.size() && Credit + Gained > 0; ++I) {
    Node Output;
    size_t Unread = Printed.unread();
    bool IsSilent =
        attempt(Helper.M, Restraint::NoEffects,
                [&] {
                  Output =
                      Printed.outputOf(Instances.instanceOf(Components[I]));
                  if (const WriteOptions *Style = Helper.Options.Style)
                    Output = writeAhead(Helper.M.Memory, Output, Depth, *Style);
                })
            .isSilent() &&
        Printed.unread() == Unread;
    if (IsSilent)
      Outputs[I] = Output;
    Gained += IsSilent ? 1 : -1;
  }
  Credit += Gained;
}

llvm::DenseMap<const Component *, Node>
stack::outputsOfHelpers(Evaluation &Lead,
                        ArrayRef<const Component *> Components, size_t Depth) {
  constexpr size_t ManyComponents = 128, SmallestShare = 16,
                   SharesPerThread = 8;
  llvm::DenseMap<const Component *, Node> Done;
  Workers *Threads = Lead.Options.Threads;
  if (Components.size() < ManyComponents || !Threads ||
      !Threads->canSpread(Lead.M))
    return Done;

  // Neighbours use the same files, so each share is a run of them.
  size_t Share = std::max(
      SmallestShare, Components.size() / (SharesPerThread * Threads->size()));
  std::vector<Node> Outputs(Components.size(), Node::absent());
  std::atomic<int64_t> Credit = SmallestShare;
  Threads->forEach(Lead.M, (Components.size() + Share - 1) / Share,
                   /*Worthwhile=*/true, [&](Machine &M, size_t Index) {
                     size_t First = Index * Share,
                            Size = std::min(Share, Components.size() - First);
                     Evaluation Helper(M, Lead.Manifests, Lead.Options);
                     Helper.Lead = &Lead;
                     help(Helper, Components.slice(First, Size), Depth,
                          MutableArrayRef<Node>(Outputs).slice(First, Size),
                          Credit);
                   });

  Done.reserve(Components.size());
  for (size_t I = 0; I != Components.size(); ++I)
    if (!Outputs[I].isAbsent())
      Done[Components[I]] = Outputs[I];
  return Done;
}
