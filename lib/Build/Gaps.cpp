//===- Gaps.cpp - What hangs on the entries that a check leaves out -------===//

#include "Gaps.h"
#include "BuildSteps.h"
#include "tony/Link/Record.h"
#include "tony/VM/Attempt.h"

#include "llvm/Support/Path.h"

using namespace tony;

LinkedEdit tony::standInFor(Machine &M, Node Entry, const EntryValues &Values) {
  LinkedEdit StandIn{.Match = Node::absent(), .Action = Node::absent()};
  if (Entry.hasCode() || !Entry.isObject())
    return StandIn;
  CompiledEdit Code{valueOfRecord(CompiledEntry{Entry}.body())};
  if (Code.match().isAbsent() || !Code.Tree.lookup("each").isAbsent() ||
      !Code.Tree.lookup("env").isAbsent())
    return StandIn;

  // The markers of the pattern come first. If it needs one of those that are
  // missing here, it fails when it runs.
  SmallVector<Node> Lifted;
  attempt(M, Restraint::None, [&] {
    for (Node Marker : Code.lifted().elements())
      Lifted.push_back(M.evaluateMarker(Marker, Values.place()));
  });
  StandIn.Match = Code.match();
  StandIn.Lifted = makeArray(M.Memory, Lifted);
  StandIn.Names = Values.names().Outer ? &Values.names() : nullptr;
  return StandIn;
}

namespace {
/// Drops each document but those that the pattern is sure not to match.
class GapStep final : public SetStep {
public:
  explicit GapStep(const LinkedEdit &StandIn) : StandIn(StandIn) {}

  void apply(Machine &M, std::vector<Document> &Documents) override {
    llvm::erase_if(Documents, [&](Document &D) {
      bool MayMatch = true;
      if (!StandIn.Match.isAbsent())
        attempt(M, Restraint::None, [&] {
          MayMatch = M.edit(StandIn.Match, D.Value, StandIn.Lifted, D.home(M),
                            StandIn.Names)
                         .getBool();
        });
      return MayMatch;
    });
  }

private:
  LinkedEdit StandIn;
};
} // namespace

StepList tony::makeStepsAroundGaps(const BuildContext &Context,
                                   std::vector<LinkedEdit> Patches) {
  if (!Context.Main.Run.isCheck())
    return makePatchSteps(Context, std::move(Patches));
  StepList Steps;
  for (auto First = Patches.begin();;) {
    auto Gap = std::find_if(First, Patches.end(), [](const LinkedEdit &Next) {
      return Next.Action.isAbsent();
    });
    llvm::append_range(Steps, makePatchSteps(Context, {First, Gap}));
    if (Gap == Patches.end())
      return Steps;
    Steps.push_back(std::make_shared<GapStep>(*Gap));
    First = Gap + 1;
  }
}

bool tony::isLeftToCommand(const LinkedBuild &Linked,
                           const LinkedSource &Source) {
  StringRef Path = Source.Place.Value,
            Name = llvm::sys::path::filename(Path.rtrim('/'));
  for (const LinkedSource *Earlier = Linked.Sources.data(); Earlier != &Source;
       ++Earlier)
    if (Earlier->Kind == LinkedSource::Command &&
        Earlier->Place.Value.contains(Name))
      return Linked.Of.Context.Files.kindOf(Linked.Of.resolve(Path)) ==
             FileKind::Missing;
  return false;
}
