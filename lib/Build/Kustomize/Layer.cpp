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
} // namespace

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
