//===- LintSteps.cpp - The lints of finished documents --------------------===//

#include "tony/Build/Kustomize.h"
#include "tony/Build/LinkedBuild.h"
#include "tony/IR/Lint.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Parse/Marker.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/xxhash.h"

using namespace tony;

/// Whatever a marker or a patch has given is data, so the rest is source text.
static void lintUnexpanded(Machine &M, Node N, const Scope &Environment) {
  if (N.has(Node::Data))
    return;
  checkStack();
  for (size_t I = 0; N.isContainer() && I != N.size(); ++I)
    lintUnexpanded(M, childAt(N, I), Environment);
  if (!N.isString() || !mayHoldMarkers(N.getString()))
    return;
  StringRef Text = N.getString();
  auto IsMeant = [&](StringRef Name) {
    StringRef Before = Text.take_front(Name.data() - Text.data()).rtrim();
    return (endsWith(Before, "$[") || wholeMarker(Text)) &&
           declares(Environment, Name);
  };
  if (std::optional<StringRef> Name = findNameMarker(Text, IsMeant))
    lint(M.Warnings, Lint::Unexpanded, N.loc(),
         "a source is data, so this marker for '" + *Name +
             "' stays as text; write '!eval' before the string to expand it");
}

namespace {
/// What a cluster knows an object by.
struct Identity {
  StringRef Group, Kind, Namespace, Name;
  SourceLoc Start;
  uint64_t Hash = 0;

  auto key() const { return std::tie(Group, Kind, Namespace, Name); }
};

class LintStep final : public DocumentStep {
public:
  /// The objects of an inner build may yet be renamed, so they are not
  /// compared.
  explicit LintStep(bool IsOutermost) : IsOutermost(IsOutermost) {}
  void start(size_t Count) override { Objects.resize(IsOutermost ? Count : 0); }
  void apply(Machine &M, Document &D, size_t Index) override;
  void finish(Machine &M) override;

private:
  bool IsOutermost;
  std::vector<Identity> Objects;
};
} // namespace

void LintStep::apply(Machine &M, Document &D, size_t Index) {
  if (D.MayHoldMarkers)
    lintUnexpanded(M, D.Value, *D.Environment);
  if (!IsOutermost)
    return;
  // One pass over the keys is quicker than a search for each.
  Identity &Object = Objects[Index];
  auto Take = [](Entry E, StringRef Key, StringRef &Into) {
    if (E.name() == Key && E.Value.isString())
      Into = E.Value.getString();
  };
  if (!D.Value.isObject())
    return;
  Object.Start = D.Start;
  for (Entry E : D.Value.entries()) {
    Take(E, "apiVersion", Object.Group);
    Take(E, "kind", Object.Kind);
    if (E.name() != "metadata" || !E.Value.isObject())
      continue;
    for (Entry Field : E.Value.entries()) {
      Take(Field, "namespace", Object.Namespace);
      Take(Field, "name", Object.Name);
    }
  }
  Object.Group = Object.Group.take_front(Object.Group.rfind('/') + 1);
  for (StringRef Part :
       {Object.Group, Object.Kind, Object.Namespace, Object.Name})
    Object.Hash = Object.Hash * 31 + llvm::xxHash64(Part);
}

void LintStep::finish(Machine &M) {
  llvm::DenseMap<uint64_t, const Identity *> Seen(Objects.size());
  for (const Identity &Next : Objects) {
    if (Next.Kind.empty() || Next.Name.empty())
      continue;
    // The map keeps the highest keys for itself.

    auto [Earlier, IsNew] = Seen.try_emplace(Next.Hash >> 1, &Next);
    if (!IsNew && Earlier->second->key() == Next.key())
      lint(M.Warnings, Lint::DuplicateObject, Next.Start,
           "an earlier document has the same group, kind, namespace and name, "
           "so a cluster would keep only this one; rename one, or leave it out")
          .note(Earlier->second->Start, "the earlier one is here");
  }
}

void tony::addFinishingSteps(LinkedBuild &Linked) {
  // A kustomization has settled its names by now.
  if (!Linked.Use.Outer && Linked.Use.All.RenamesObjects &&
      !isKustomization(Linked.Of.Code))
    Linked.Steps.push_back(makeNamingStep());
  Linked.Steps.push_back(std::make_shared<LintStep>(!Linked.Use.Outer));
}
