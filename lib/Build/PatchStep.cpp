//===- PatchStep.cpp - Documents through their patches --------------------===//

#include "BuildSteps.h"
#include "EntryValues.h"
#include "tony/IR/Draft.h"
#include "tony/Kubernetes/Operators.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/DocumentSet.h"
#include "tony/VM/History.h"

#include "llvm/Support/SaveAndRestore.h"

#include <atomic>

using namespace tony;

namespace {

/// Which of a document's patches are tried, and when.
enum class Search : uint8_t {
  /// Those whose patterns may match.
  ByPattern,
  /// Those with a name that it has or had. Each is a file of named patches.
  ByName,
  /// Each patch in turn for all the documents, since it may read them.
  InStep,
};

class PatchStep final : public DocumentStep {
public:
  PatchStep(const BuildContext &Context, std::vector<LinkedEdit> Given,
            Search How);

  void apply(Machine &M, Document &D, size_t) override;
  void finish(Machine &M) override;

private:
  std::vector<LinkedEdit> Patches;
  /// This is empty where there is an index of names.
  PatchIndex Index;
  std::optional<k8s::ChangeIndex> Named;
  bool WarnsUnmatched;
  std::vector<std::atomic<bool>> Matched;
  std::atomic<bool> HasMetDocument = false;
  k8s::NameLedger Ledger;
};

} // namespace

PatchIndex tony::indexEdits(Machine &M, ArrayRef<LinkedEdit> Edits) {
  std::vector<GuardList> Guards(Edits.size());
  if (M.Run.Optimize && Edits.size() > PatchIndex::FewPatches)
    for (auto [Edit, Own] : llvm::zip(Edits, Guards))
      if (Node Stored = Edit.Code.guards(); Stored.isArray())
        Own = linkGuards(M, Stored, Edit.Lifted);
  return PatchIndex(Guards);
}

/// Returns the documents of the file of \p Patch, if each names its object.
/// The file is its one marker, which is lifted unless the path reads the
/// document.
static Node namedPatchesOf(const LinkedEdit &Patch) {
  return Patch.IsForKubernetes && Patch.Code.choosesByName() &&
                 Patch.Lifted.size() == 1
             ? Patch.Lifted.elements()[0]
             : Node::absent();
}

PatchStep::PatchStep(const BuildContext &Context, std::vector<LinkedEdit> Given,
                     Search How)
    : Patches(std::move(Given)),
      Index(How == Search::ByName ? PatchIndex({})
                                  : indexEdits(Context.Main, Patches)),
      WarnsUnmatched(Context.WarnsUnmatched), Matched(Patches.size()) {
  if (How != Search::ByName)
    return;
  std::vector<GuardList> Needs;
  for (const LinkedEdit &Patch : Patches)
    Needs.push_back(
        k8s::needsOfPatches(Context.Main.Memory, namedPatchesOf(Patch)));
  Named.emplace(Context.Main, Needs);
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

/// Returns \p Before as \p Patch leaves it, or nothing if it does not match.
/// The markers of the patch see \p Names.
static std::optional<Node> applyPatch(Machine &M, const LinkedEdit &Patch,
                                      Node Before, Scope &Home,
                                      const Scope *Names,
                                      k8s::NameLedger &Ledger, size_t Index) {
  Node Value;
  try {
    if (!M.edit(Patch.Match, Before, Patch.Lifted, Home, Names).getBool())
      return std::nullopt;
    auto Run = [&] {
      return M.edit(Patch.Action, Before, Patch.Lifted, Home, Names);
    };
    // An object's earlier names are an attachment, which any patch must keep.
    Value = keepFileName(M.Memory, Before,
                         Patch.IsForKubernetes || Before.has(Node::Boxed)
                             ? Ledger.run(M, Index, Before, Run)
                             : Run());
    if (Value.hasTag() && Value.tag() != Before.tag())
      Value = expandFileName(M, Value, Names ? *Names : Home);
  } catch (Failure &Error) {
    Error.note(Patch.Code.Tree.loc(), "in this patch");
    throw;
  }
  if (Patch.Names)
    Value = captureNames(M, Before, Value, *Patch.Names);
  if (M.Run.Explains)
    Value = afterPatch(
        M.Memory, Before, Value,
        {.Kind = Event::Patch,
         .Written = Patch.Code.written(),
         .Home = Patch.Names ? &withNames(M, Home, *Patch.Names) : &Home});
  return Value;
}

static void warnOfUnmatched(Machine &M, const LinkedEdit &Patch) {
  if (!M.Gaps)
    warn(M.Warnings, Patch.Code.Tree.loc(), "this patch matched no document");
}

void PatchStep::apply(Machine &M, Document &D, size_t) {
  Scope &Home = D.home(M);
  if (!HasMetDocument.load(std::memory_order_relaxed))
    HasMetDocument = true;
  PatchIndex::Cursor Candidates(Index);
  // A draft pays only for a document that many patches change.
  constexpr size_t FewChanges = 8;
  size_t Changes = 0;
  std::optional<Draft> Open;
  llvm::SaveAndRestore<Draft *> Close(M.Drafting, nullptr);
  auto Try = [&](Node Before, size_t I) {
    std::optional<Node> After =
        applyPatch(M, Patches[I], Before, Home, Patches[I].Names, Ledger, I);
    if (!After)
      return Before;
    Candidates.invalidate();
    if (!Matched[I].load(std::memory_order_relaxed))
      Matched[I] = true;
    // Histories, and the results of functions that ran early, keep old nodes.
    if (Open && Home.EarlyResults)
      Open->release();
    if (Open)
      Open->startPatch();
    else if (++Changes == FewChanges && M.Run.Optimize && !M.Run.Explains)
      M.Drafting = &Open.emplace(M.Memory);
    return *After;
  };
  if (Named) {
    D.Value = Named->apply(M, D.Value, Try);
    return;
  }
  Node Value = D.Value;
  for (size_t I = 0;
       !Value.isAbsent() && (I = Candidates.next(Value, I)) < Patches.size();
       ++I)
    Value = Try(Value, I);
  D.Value = Value;
}

void PatchStep::finish(Machine &M) {
  if (Named && HasMetDocument) {
    for (size_t I = 0; I != Patches.size(); ++I)
      if (!Matched[I])
        Ledger.expect(M.Memory, I, namedPatchesOf(Patches[I]));
    return Ledger.check(M);
  }
  Ledger.check(M);
  for (size_t I = 0; WarnsUnmatched && I != Matched.size(); ++I)
    if (!Matched[I])
      warnOfUnmatched(M, Patches[I]);
}

namespace {
/// Patches that call docs(). Each meets every document before the next begins,
/// and sees them all as they were before it.
class ReadingPatchStep final : public SetStep {
public:
  ReadingPatchStep(const BuildContext &Context, std::vector<LinkedEdit> Patches)
      : Patches(std::move(Patches)), WarnsUnmatched(Context.WarnsUnmatched) {}

  void apply(Machine &M, std::vector<Document> &Documents) override;

private:
  std::vector<LinkedEdit> Patches;
  bool WarnsUnmatched;
};
} // namespace

void ReadingPatchStep::apply(Machine &M, std::vector<Document> &Documents) {
  DocumentSet Set(
      M, Documents.size(), [&](size_t I) { return Documents[I].Value; },
      [&](size_t I) -> Cell & {
        return setDocument(M, Documents[I].home(M), Documents[I].Value);
      });
  // Any document's functions may now run before their time.
  for (Document &D : Documents)
    D.home(M).BeingEdited = true;
  // Each document waits at the next patch that can match it.
  PatchIndex Index = indexEdits(M, Patches);
  std::vector<PatchIndex::Cursor> Candidates(Documents.size(),
                                             PatchIndex::Cursor(Index));
  std::vector<std::vector<size_t>> Waiting(Patches.size() + 1);
  auto Queue = [&](size_t I, size_t From) {
    if (!Documents[I].Value.isAbsent() && From != Patches.size())
      Waiting[Candidates[I].next(Documents[I].Value, From)].push_back(I);
  };
  for (size_t I = 0; I != Documents.size(); ++I)
    Queue(I, 0);

  for (size_t Which = 0; Which != Patches.size(); ++Which) {
    const LinkedEdit &Patch = Patches[Which];
    std::vector<size_t> Due = std::move(Waiting[Which]);
    llvm::sort(Due);
    SmallVector<std::pair<size_t, Node>> Changes;
    Checkpoint Errors(M);
    k8s::NameLedger Ledger;
    Scope *Names = nullptr;
    for (size_t I : Due) {
      Document &D = Documents[I];
      if (!Names) {
        Names =
            &makeDocumentScope(M, Patch.Names ? *Patch.Names : *D.Environment);
        Names->Documents = &Set;
      }
      Errors.run([&] {
        if (std::optional<Node> After =
                applyPatch(M, Patch, D.Value, D.home(M), Names, Ledger, 0))
          Changes.emplace_back(I, *After);
      });
    }
    Errors.pass();
    Ledger.check(M);
    if (WarnsUnmatched && Changes.empty())
      warnOfUnmatched(M, Patch);
    for (auto [I, After] : Changes) {
      Set.update(I, std::exchange(Documents[I].Value, After));
      Candidates[I].invalidate();
    }
    for (size_t I : Due)
      Queue(I, Which + 1);
  }
  for (Document &D : Documents)
    D.home(M).BeingEdited = false;
}

static std::vector<Search> chooseSearches(ArrayRef<LinkedEdit> Patches) {
  std::vector<Search> Searches;
  size_t NamedInRow = 0;
  for (const LinkedEdit &Patch : Patches) {
    bool Reads = CompiledFunction(Patch.Match).has(ReadsAllDocuments) ||
                 CompiledFunction(Patch.Action).has(ReadsAllDocuments);
    Searches.push_back(Reads ? Search::InStep : Search::ByPattern);
    NamedInRow = Reads || namedPatchesOf(Patch).isAbsent() ? 0 : NamedInRow + 1;
    // A few are not worth a step of their own.
    if (constexpr size_t Many = PatchIndex::FewPatches + 1; NamedInRow >= Many)
      std::fill_n(Searches.rbegin(), Many, Search::ByName);
  }
  return Searches;
}

StepList tony::makePatchSteps(const BuildContext &Context,
                              std::vector<LinkedEdit> Patches) {
  std::vector<Search> Searches = chooseSearches(Patches);
  StepList Steps;
  for (size_t Next = 0; Next != Patches.size();) {
    Search How = Searches[Next];
    std::vector<LinkedEdit> Run;
    while (Next != Patches.size() && Searches[Next] == How)
      Run.push_back(Patches[Next++]);
    if (How == Search::InStep)
      Steps.push_back(
          std::make_shared<ReadingPatchStep>(Context, std::move(Run)));
    else
      Steps.push_back(
          std::make_shared<PatchStep>(Context, std::move(Run), How));
  }
  return Steps;
}
