//===- Layer.cpp - One kustomization, being lowered -----------------------===//

#include "Layer.h"

#include "tony/VM/History.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

using namespace tony;
using namespace tony::kustomize;

void kustomize::update(Machine &M, Node &Object, Node New, Node Written) {
  New = changeTwins(M, Object, New);
  Object = M.Run.Explains && !New.isAbsent()
               ? afterPatch(M.Memory, Object, New,
                            {.Kind = Event::Patch, .Written = Written})
               : New;
}

namespace {
/// A run of changes that each work on one object at a time.
struct EachObjectStep final : DocumentStep {
  void see(Machine &M, MutableArrayRef<Document>) override {
    Index = k8s::ChangeIndex(M, Needs);
  }
  void apply(Machine &M, Document &D, size_t) override {
    D.Value = Index.apply(M, D.Value, [&](Node Object, size_t I) {
      const auto &[Written, Change] = Changes[I];
      update(M, Object, Change(M, Object), Written);
      return Object;
    });
  }

  std::vector<std::pair<Node, std::function<Node(Machine &, Node)>>> Changes;
  std::vector<GuardList> Needs;
  k8s::ChangeIndex Index;
};

struct AllObjectsStep final : SetStep {
  void apply(Machine &M, Objects &All) override {
    Change(M, All);
    llvm::erase_if(All, [](const Document &D) { return D.Value.isAbsent(); });
  }

  std::function<void(Machine &, Objects &)> Change;
};

/// A run of changes that each look objects up by name.
struct NamedObjectsStep final : SetStep {
  void apply(Machine &M, Objects &All) override {
    NameIndex Index(M.Memory, All);
    for (const auto &Change : Changes)
      Change(M, Index);
    llvm::erase_if(All, [](const Document &D) { return D.Value.isAbsent(); });
  }

  std::vector<std::function<void(Machine &, NameIndex &)>> Changes;
};
} // namespace

NameIndex::NameIndex(Arena &A, Objects &All) : A(A), ByName(All.size()) {
  llvm::append_range(ByName[""], llvm::make_pointer_range(All));
  for (Document &D : All)
    file(D);
}

static std::string fullNameOf(const Identity &Id) {
  return (Id.home(Rules) + "/" + Id.Name).str();
}

void NameIndex::file(Document &D) {
  auto FileUnder = [&](StringRef Name) {
    auto &Holders = ByName[Name];
    if (auto *At = llvm::lower_bound(Holders, &D);
        At == Holders.end() || *At != &D)
      Holders.insert(At, &D);
  };
  for (const Identity &Id : k8s::identitiesOf(A, D.Value)) {
    FileUnder(Id.Name);
    if (HasFullNames)
      FileUnder(fullNameOf(Id));
  }
}

ArrayRef<Document *> NameIndex::find(const Identity &Id) {
  constexpr size_t FewNamesakes = 8;
  if (!HasFullNames && find(Id.Name).size() <= FewNamesakes)
    return Given;
  // The next search files each of these again.
  if (!std::exchange(HasFullNames, true))
    Given = ByName.lookup("");
  return find(fullNameOf(Id));
}

ArrayRef<Document *> NameIndex::find(StringRef Name) {
  for (Document *D : Given)
    file(*D);
  Given = ByName.lookup(Name);
  llvm::erase_if(Given, [](const Document *D) { return D->Value.isAbsent(); });
  return Given;
}

/// Returns the last of \p Steps if \p MayJoin and it is a T, and else a new
/// one.
template <typename T> static T &lastStep(StepList &Steps, bool MayJoin) {
  if (!MayJoin || Steps.empty() || !dynamic_cast<T *>(Steps.back().get()))
    Steps.push_back(std::make_shared<T>());
  return static_cast<T &>(*Steps.back());
}

void Layer::forNamed(std::function<void(Machine &, NameIndex &)> Change) {
  lastStep<NamedObjectsStep>(Steps, true).Changes.push_back(std::move(Change));
}

void Layer::forEach(Node Written, std::function<Node(Machine &, Node)> Change,
                    GuardList Needs) {
  auto &Last = lastStep<EachObjectStep>(Steps, !Needs.empty());
  Last.Changes.emplace_back(Written, std::move(Change));
  Last.Needs.push_back(std::move(Needs));
}

bool Layer::endsWithForEach() const {
  return !Steps.empty() && dynamic_cast<EachObjectStep *>(Steps.back().get());
}

void Layer::forAll(std::function<void(Machine &, Objects &)> Change) {
  lastStep<AllObjectsStep>(Steps, false).Change = std::move(Change);
}

void kustomize::requireDistinct(Arena &A, const Objects &All, SourceLoc Cause) {
  // This runs in every layer, and a whole identity is slow to work out. Most
  // objects are told apart by their kind and name alone.
  SmallVector<uint32_t, 32> Hashes;
  llvm::DenseMap<uint32_t, unsigned> Holders(All.size());
  for (const Document &D : All) {
    size_t Hash = llvm::hash_combine(
        scalarText(A, D.Value.lookup("kind")),
        scalarText(A, D.Value.lookup("metadata").lookup("name")));
    // DenseMap keeps the two highest keys for itself.
    ++Holders[Hashes.emplace_back(uint32_t(Hash) >> 1)];
  }
  llvm::StringMap<const Document *> Seen;
  for (auto [D, Hash] : llvm::zip(All, Hashes)) {
    if (Holders[Hash] == 1)
      continue;
    Identity Id = k8s::identityOf(A, D.Value);
    const Document *First = Seen.try_emplace(Id.key(Rules), &D).first->second;
    if (First == &D)
      continue;
    Failure Error(Cause ? Cause : D.Start,
                  "there is more than one " + Id.describe());
    Error.note(k8s::placeOfName(First->Value), "the first is here");
    if (k8s::placeOfName(D.Value) != k8s::placeOfName(First->Value))
      Error.note(k8s::placeOfName(D.Value), "the second is here");
    throw Failure(Error);
  }
}
