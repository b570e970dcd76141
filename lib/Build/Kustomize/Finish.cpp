//===- Finish.cpp - The objects that are output, in order -----------------===//

#include "Data.h"
#include "Layer.h"

#include "tony/Build/FileNames.h"
#include "tony/Build/Kustomize.h"
#include "tony/Parse/Spelling.h"
#include "tony/VM/DataOps.h"

#include "llvm/ADT/StringSet.h"

#include <cmath>

using namespace tony;
using namespace tony::kustomize;

/// An object is applied after those that it may need.
static constexpr StringRef FirstKinds[] = {"Namespace",
                                           "ResourceQuota",
                                           "StorageClass",
                                           "CustomResourceDefinition",
                                           "ServiceAccount",
                                           "PodSecurityPolicy",
                                           "Role",
                                           "ClusterRole",
                                           "RoleBinding",
                                           "ClusterRoleBinding",
                                           "ConfigMap",
                                           "Secret",
                                           "Endpoints",
                                           "Service",
                                           "LimitRange",
                                           "PriorityClass",
                                           "PersistentVolume",
                                           "PersistentVolumeClaim",
                                           "Deployment",
                                           "StatefulSet",
                                           "CronJob",
                                           "PodDisruptionBudget"},
                           LastKinds[] = {"MutatingWebhookConfiguration",
                                          "ValidatingWebhookConfiguration"};

/// Returns the rank of each kind that has one, or nothing if objects are to
/// stay in the order that they were read.
static std::optional<llvm::StringMap<int>>
readRanks(const Settings &Kustomization) {
  Settings Sort =
      Kustomization.section("sortOptions", "order legacySortOptions");
  StringRef Order = Sort.text("order");
  bool HasLists = Sort.has("legacySortOptions");
  if (Kustomization.has("sortOptions") && Order != "legacy" && Order != "fifo")
    fail(Sort.get("order").loc(), "'order' must be legacy or fifo");
  if (Order == "fifo" && HasLists)
    fail(Sort.Tree.loc(), "'legacySortOptions' needs 'order: legacy'");
  if (Order == "fifo")
    return std::nullopt;

  Settings Lists = Sort.section("legacySortOptions", "orderFirst orderLast");
  auto Kinds = [&](StringRef Key, ArrayRef<StringRef> Usual) {
    SmallVector<StringRef> Names(Usual.begin(),
                                 HasLists ? Usual.begin() : Usual.end());
    for (Node Name : Lists.strings(Key))
      Names.push_back(Name.getString());
    return Names;
  };
  llvm::StringMap<int> Ranks;
  SmallVector<StringRef> First = Kinds("orderFirst", FirstKinds);
  int Rank = -int(First.size());
  for (StringRef Kind : First)
    Ranks[Kind] = Rank++;
  for (StringRef Kind : Kinds("orderLast", LastKinds))
    Ranks[Kind] = ++Rank;
  return Ranks;
}

/// Objects of one rank are sorted by this text, in which a part that is empty
/// comes last.
static std::string sortKey(const Identity &Id) {
  auto Or = [](StringRef Text, StringRef Otherwise) {
    return Text.empty() ? Otherwise : Text;
  };
  // Kubernetes' own Namespace comes before another group's.
  StringRef NoGroup = Id.Type.Kind == "Namespace" ? "" : "~G";
  return (Or(Id.Type.Group, NoGroup) + "_" + Or(Id.Type.Version, "~V") + "_" +
          Id.Type.Kind + "\n" + Or(Id.Namespace, "~X") + "|" + Id.Name)
      .str();
}

static constexpr StringRef OriginKey = "config.kubernetes.io/origin",
                           TransformationsKey =
                               "alpha.config.kubernetes.io/transformations";

/// Whether \p Key is one of the annotations that kustomize keeps for itself.
static bool isInternal(StringRef Key) {
  static constexpr StringRef Keys[] = {
      "config.kubernetes.io/path",
      "config.kubernetes.io/index",
      "config.k8s.io/id",
      "internal.config.kubernetes.io/path",
      "internal.config.kubernetes.io/index",
      "internal.config.kubernetes.io/id",
      "internal.config.kubernetes.io/seqindent",
      OriginKey,
      TransformationsKey};
  return llvm::is_contained(Keys, Key);
}

static Node tidyAnnotations(Arena &A, Node Object) {
  Node Old = Object.lookup("metadata").lookup("annotations"), New = Old;
  if (!Old.isAbsent()) {
    New = asStrings(A, Old);
    New = mapChildren(A, New, [&](Node Value, size_t I) {
      return isInternal(New.entries()[I].name()) ? Node::absent() : Value;
    });
  }
  Past Before(Object);
  if (Node Origin = Before.get(Past::Origin); Origin.isString())
    New = withField(A, New, OriginKey, Origin);

  std::string List;
  for (Node Item : Before.list(Past::Transformations))
    for (StringRef Rest = Item.getString(); !Rest.empty();
         Rest = Rest.split('\n').second)
      List += ((Rest.size() == Item.size() ? "- " : "  ") +
               Rest.split('\n').first + "\n")
                  .str();
  if (!List.empty())
    New = withField(A, New, TransformationsKey, makeString(A, List));
  if (New.isObject() && New.empty())
    return k8s::withMetadata(A, Object, "annotations", Node::absent());
  return New.isSame(Old) ? Object
                         : k8s::withMetadata(A, Object, "annotations", New);
}

/// Returns \p N with keys such as `on` in quotes. Fails at what JSON, and so
/// Kubernetes, cannot hold.
static Node makeSendable(Arena &A, Node N) {
  if (N.isFloat() && !std::isfinite(N.getFloat()))
    fail(N.loc(), "a Kubernetes object can hold only finite numbers");
  if (!N.isContainer())
    return N;
  if (N.isObject()) {
    bool NeedsQuotes = false;
    for (Entry E : N.entries()) {
      if (isOrdinaryWord(E.Key) || !k8s::isDoubtfulKey(E.Key))
        continue;
      if (!isStringInYAML(E.name()))
        fail(E.Key.loc(), "a key must be a string; put this one in quotes");
      NeedsQuotes = true;
    }
    N = NeedsQuotes ? k8s::withStringKeys(A, N) : N;
  }
  return mapRarely(A, N, [&](Node Child) {
    return Child.isBare(Kind::String) ? Child : makeSendable(A, Child);
  });
}

void tony::nameFilesAsKustomize(Arena &A, std::vector<Document> &Documents) {
  llvm::StringSet<> Homes;
  for (const Document &D : Documents)
    if (StringRef Home = k8s::identityOf(A, D.Value).home(Rules); !Home.empty())
      Homes.insert(Home);
  for (Document &D : Documents) {
    Identity Id = k8s::identityOf(A, D.Value);
    std::string Name;
    for (StringRef Part :
         {Homes.size() > 1 ? Id.home(Rules) : "", Id.Type.Group,
          Id.Type.Version, Id.Type.Kind, Id.Name})
      if (!Part.empty())
        Name += (Name.empty() ? "" : "_") + Part.lower();
    // These would end the argument of the tag.
    std::replace_if(
        Name.begin(), Name.end(),
        [](char C) { return StringRef("(),").contains(C); }, '_');
    D.Value = D.Value.withTag(A, A.save("filename(" + makeNameSafe(Name) + ")"),
                              D.Value.loc());
  }
}

std::vector<Node> kustomize::finish(Machine &M, const Settings &Kustomization,
                                    ArrayRef<Node> Settled,
                                    ArrayRef<Node> All) {
  Arena &A = M.Memory;
  std::optional<llvm::StringMap<int>> Ranks = readRanks(Kustomization);
  bool NamesManager =
      llvm::any_of(Kustomization.strings("buildMetadata"), [](Node Option) {
        return Option.getString() == "managedByLabel";
      });

  std::vector<std::tuple<int, std::string, size_t>> Order;
  // Even an object that is left out must have a name of its own.
  Objects Named;
  for (size_t I = 0; I != All.size(); ++I) {
    Node Local = All[I]
                     .lookup("metadata")
                     .lookup("annotations")
                     .lookup("config.kubernetes.io/local-config");
    Identity Id = k8s::identityOf(A, Settled[I]);
    if (Id.Type.Kind.empty() ||
        (Id.Name.empty() && !endsWith(Id.Type.Kind, "List")))
      fail(All[I].loc(), "this object is left with no kind or no name");
    Named.push_back({Settled[I], k8s::placeOfName(Settled[I])});
    if (!Local.isAbsent() && scalarText(A, Local) != "false")
      continue;
    Order.emplace_back(Ranks ? Ranks->lookup(Id.Type.Kind) : 0,
                       Ranks ? sortKey(Id) : "", I);
  }
  requireDistinct(A, Named);
  llvm::sort(Order);

  std::vector<Node> Sorted;
  for (const auto &Place : Order) {
    Node Object = makeSendable(A, tidyAnnotations(A, All[std::get<2>(Place)]));
    Sorted.push_back(NamesManager ? withMark(A, Object, "labels",
                                             "app.kubernetes.io/managed-by",
                                             Node::string("kustomize-v5.8.1"))
                                  : Object);
  }
  return Sorted;
}
