//===- NamingStep.cpp - The final names of a build's objects --------------===//

#include "tony/Build/Kustomize.h"
#include "tony/Kubernetes/Names.h"

using namespace tony;

namespace {
class NamingStep final : public SetStep {
public:
  void apply(Machine &M, std::vector<Document> &Documents) override {
    std::vector<Node> Objects;
    Objects.reserve(Documents.size());
    for (const Document &D : Documents)
      Objects.push_back(D.Value);
    k8s::settleNames(M, Objects, {}, k8s::Dialect::Kubernetes);
    for (size_t I = 0; I != Objects.size(); ++I)
      Documents[I].Value = Objects[I];
  }
};
} // namespace

std::shared_ptr<Step> tony::makeNamingStep() {
  return std::make_shared<NamingStep>();
}
