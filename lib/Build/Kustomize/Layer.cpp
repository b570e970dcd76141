//===- Layer.cpp - One kustomization, being lowered -----------------------===//

#include "Layer.h"

#include "tony/VM/History.h"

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
struct EachObjectStep final : DocumentStep {
  void apply(Machine &M, Document &D, size_t) override {
    update(M, D.Value, Change(M, D.Value), Written);
  }

  Node Written;
  std::function<Node(Machine &, Node)> Change;
};

struct AllObjectsStep final : SetStep {
  void apply(Machine &M, Objects &All) override {
    Change(M, All);
    llvm::erase_if(All, [](const Document &D) { return D.Value.isAbsent(); });
  }

  std::function<void(Machine &, Objects &)> Change;
};
/// A run of changes that each concern the objects of one name.
struct NamedObjectsStep final : SetStep {
  void apply(Machine &M, Objects &All) override;

  std::vector<std::pair<StringRef, NamedChange>> Changes;
};

} // namespace

void NamedObjectsStep::apply(Machine &M, Objects &All) {
  // Each list is in the order of the objects.
  llvm::StringMap<SmallVector<Document *, 2>> ByName;
  auto File = [&](Document &D) {
    for (const Identity &Id : k8s::identitiesOf(M.Memory, D.Value)) {
      auto &Holders = ByName[Id.Name];
      if (auto *At = llvm::lower_bound(Holders, &D);
          At == Holders.end() || *At != &D)
        Holders.insert(At, &D);
    }
  };
  auto IsGone = [](const Document *D) { return D->Value.isAbsent(); };
  llvm::for_each(All, File);
  for (const auto &[Name, Change] : Changes) {
    SmallVector<Document *, 2> Holders = ByName.lookup(Name);
    llvm::erase_if(Holders, IsGone);
    Change(M, Holders);
    for (Document *D : Holders)
      File(*D);
  }
  llvm::erase_if(All, [&](const Document &D) { return IsGone(&D); });
}

void Layer::forNamed(StringRef Name, NamedChange Change) {
  if (Steps.empty() || !dynamic_cast<NamedObjectsStep *>(Steps.back().get()))
    Steps.push_back(std::make_shared<NamedObjectsStep>());
  static_cast<NamedObjectsStep &>(*Steps.back())
      .Changes.emplace_back(Name, std::move(Change));
}

void Layer::forEach(Node Written, std::function<Node(Machine &, Node)> Change) {
  auto Next = std::make_shared<EachObjectStep>();
  Next->Written = Written;
  Next->Change = std::move(Change);
  Steps.push_back(std::move(Next));
}

void Layer::forAll(std::function<void(Machine &, Objects &)> Change) {
  auto Next = std::make_shared<AllObjectsStep>();
  Next->Change = std::move(Change);
  Steps.push_back(std::move(Next));
}

void kustomize::requireDistinct(Arena &A, const Objects &All, SourceLoc Cause) {
  llvm::StringMap<const Document *> Seen(All.size());
  for (const Document &D : All) {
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
