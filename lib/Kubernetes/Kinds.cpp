//===- Kinds.cpp - Scopes and merge keys ----------------------------------===//

#include "tony/Kubernetes/Kinds.h"

#include <algorithm>
#include <string_view>

using namespace tony;
using namespace tony::k8s;

namespace {
enum Reach : uint8_t { Namespaced, Cluster, ClusterUnknownToKustomize };

struct KindRow {
  std::string_view Kind;
  StringRef Group;
  Reach Scope;
  /// The versions that kustomize knows.
  StringRef Versions;
  /// Its name in the table of fields, if it has lists beyond its metadata's.
  StringRef Type;
};

struct FieldRow {
  StringRef Type, Field, Child;
  /// The merge keys, `*` for a set, or "" for no list that merges.
  StringRef Keys;
  bool KnownToKustomize = true;
};
} // namespace

static constexpr StringRef Admission = "admissionregistration.k8s.io",
                           Authorization = "authorization.k8s.io",
                           FlowControl = "flowcontrol.apiserver.k8s.io",
                           Networking = "networking.k8s.io",
                           RBAC = "rbac.authorization.k8s.io",
                           Resource = "resource.k8s.io",
                           Storage = "storage.k8s.io", Both = "v1 v1beta1";

/// Sorted by kind.
static constexpr KindRow Kinds[] = {
    {"APIService", "apiregistration.k8s.io", Cluster, Both, "Conditioned"},
    {"Binding", "", Namespaced, "v1"},
    {"CSIDriver", Storage, Cluster, Both},
    {"CSINode", Storage, Cluster, Both, "CSINode"},
    {"CSIStorageCapacity", Storage, Namespaced, "v1beta1"},
    {"CertificateSigningRequest", "certificates.k8s.io", Cluster, Both},
    {"ClusterRole", RBAC, Cluster, Both},
    {"ClusterRoleBinding", RBAC, Cluster, Both},
    {"ComponentStatus", "", Cluster, "v1", "Status"},
    {"ConfigMap", "", Namespaced, "v1"},
    {"ControllerRevision", "apps", Namespaced, "v1"},
    {"CronJob", "batch", Namespaced, Both, "CronJob"},
    {"CustomResourceDefinition", "apiextensions.k8s.io", Cluster, Both},
    {"DaemonSet", "apps", Namespaced, "v1", "Workload"},
    {"Deployment", "apps", Namespaced, "v1", "Workload"},
    {"DeviceClass", Resource, Cluster},
    {"EndpointSlice", "discovery.k8s.io", Namespaced, Both},
    {"Endpoints", "", Namespaced, "v1"},
    {"Event", "", Namespaced, "v1"},
    {"Event", "events.k8s.io", Namespaced, Both},
    {"FlowSchema", FlowControl, Cluster, "v1beta1", "Conditioned"},
    {"HorizontalPodAutoscaler", "autoscaling", Namespaced, "v1 v2beta1 v2beta2",
     "Autoscaler"},
    {"IPAddress", Networking, Cluster},
    {"Ingress", Networking, Namespaced, Both},
    {"Ingress", "extensions", Namespaced, "v1beta1"},
    {"IngressClass", Networking, Cluster, Both},
    {"Job", "batch", Namespaced, "v1", "Workload"},
    {"Lease", "coordination.k8s.io", Namespaced, Both},
    {"LimitRange", "", Namespaced, "v1"},
    {"LocalSubjectAccessReview", Authorization, Namespaced, Both},
    {"MutatingAdmissionPolicy", Admission, Cluster, "", "MutatingPolicy"},
    {"MutatingAdmissionPolicyBinding", Admission, Cluster},
    {"MutatingWebhookConfiguration", Admission, Cluster, Both, "Webhooks"},
    {"Namespace", "", Cluster, "v1", "Conditioned"},
    {"NetworkPolicy", Networking, Namespaced, "v1"},
    {"Node", "", Cluster, "v1", "Node"},
    {"PersistentVolume", "", Cluster, "v1"},
    {"PersistentVolumeClaim", "", Namespaced, "v1", "Conditioned"},
    {"Pod", "", Namespaced, "v1", "Pod"},
    {"PodDisruptionBudget", "policy", Namespaced, Both, "Conditioned"},
    {"PodSecurityPolicy", "policy", Cluster, "v1beta1"},
    {"PodTemplate", "", Namespaced, "v1", "WorkloadSpec"},
    {"PriorityClass", "scheduling.k8s.io", Cluster, Both},
    {"PriorityLevelConfiguration", FlowControl, Cluster, "v1beta1",
     "Conditioned"},
    {"ReplicaSet", "apps", Namespaced, "v1", "Workload"},
    {"ReplicationController", "", Namespaced, "v1", "Workload"},
    {"ResourceClaim", Resource, Namespaced, "", "Claim"},
    {"ResourceClaimTemplate", Resource, Namespaced, "", "ClaimTemplate"},
    {"ResourceQuota", "", Namespaced, "v1"},
    {"ResourceSlice", Resource, Cluster},
    {"Role", RBAC, Namespaced, Both},
    {"RoleBinding", RBAC, Namespaced, Both},
    {"RuntimeClass", "node.k8s.io", Cluster, Both},
    {"Secret", "", Namespaced, "v1"},
    {"SelfSubjectAccessReview", Authorization, ClusterUnknownToKustomize, Both},
    {"SelfSubjectReview", "authentication.k8s.io", Cluster},
    {"SelfSubjectRulesReview", Authorization, ClusterUnknownToKustomize, Both},
    {"Service", "", Namespaced, "v1", "Service"},
    {"ServiceAccount", "", Namespaced, "v1", "ServiceAccount"},
    {"ServiceCIDR", Networking, Cluster, "", "Conditioned"},
    {"StatefulSet", "apps", Namespaced, "v1", "Workload"},
    {"StorageClass", Storage, Cluster, Both},
    {"SubjectAccessReview", Authorization, ClusterUnknownToKustomize, Both},
    {"TokenReview", "authentication.k8s.io", ClusterUnknownToKustomize, Both},
    {"ValidatingAdmissionPolicy", Admission, Cluster, "", "Policy"},
    {"ValidatingAdmissionPolicyBinding", Admission, Cluster},
    {"ValidatingWebhookConfiguration", Admission, Cluster, Both, "Webhooks"},
    {"VolumeAttachment", Storage, Cluster, Both},
    {"VolumeAttributesClass", Storage, Cluster},
};

static constexpr bool comesBefore(const KindRow &Left, const KindRow &Right) {
  return Left.Kind < Right.Kind;
}
static_assert(std::is_sorted(std::begin(Kinds), std::end(Kinds), comesBefore));

/// Only the fields that lead to a list which merges are here.
static constexpr FieldRow Fields[] = {
    {"Metadata", "finalizers", "", "*"},
    {"Metadata", "ownerReferences", "", "uid"},
    {"Conditioned", "metadata", "Metadata"},
    {"Conditioned", "status", "Status"},
    {"Status", "conditions", "", "type"},
    {"Workload", "metadata", "Metadata"},
    {"Workload", "spec", "WorkloadSpec"},
    {"Workload", "status", "Status"},
    {"WorkloadSpec", "template", "Pod"},
    {"WorkloadSpec", "volumeClaimTemplates", "Conditioned"},
    {"CronJob", "spec", "CronJobSpec"},
    {"CronJobSpec", "jobTemplate", "Workload"},
    {"Pod", "metadata", "Metadata"},
    {"Pod", "spec", "PodSpec"},
    {"Pod", "status", "PodStatus"},
    {"PodSpec", "containers", "Container", "name"},
    {"PodSpec", "initContainers", "Container", "name"},
    {"PodSpec", "ephemeralContainers", "EphemeralContainer", "name"},
    {"PodSpec", "hostAliases", "", "ip"},
    {"PodSpec", "imagePullSecrets", "", "name"},
    {"PodSpec", "resourceClaims", "", "name", false},
    {"PodSpec", "schedulingGates", "", "name", false},
    {"PodSpec", "topologySpreadConstraints", "",
     "topologyKey whenUnsatisfiable"},
    {"PodSpec", "volumes", "Volume", "name"},
    {"Volume", "ephemeral", "EphemeralVolume"},
    {"EphemeralVolume", "volumeClaimTemplate", "Described"},
    {"Described", "metadata", "Metadata"},
    {"Container", "env", "", "name"},
    {"Container", "ports", "", "containerPort protocol"},
    {"Container", "volumeDevices", "", "devicePath"},
    {"Container", "volumeMounts", "", "mountPath"},
    {"EphemeralContainer", "env", "", "name"},
    {"EphemeralContainer", "ports", "", "containerPort protocol", false},
    {"EphemeralContainer", "volumeDevices", "", "devicePath"},
    {"EphemeralContainer", "volumeMounts", "", "mountPath"},
    {"PodStatus", "conditions", "", "type"},
    {"PodStatus", "podIPs", "", "ip"},
    {"PodStatus", "hostIPs", "", "ip", false},
    {"PodStatus", "resourceClaimStatuses", "", "name", false},
    {"PodStatus", "containerStatuses", "ContainerStatus", "", false},
    {"PodStatus", "initContainerStatuses", "ContainerStatus", "", false},
    {"PodStatus", "ephemeralContainerStatuses", "ContainerStatus", "", false},
    {"ContainerStatus", "allocatedResourcesStatus", "", "name"},
    {"ContainerStatus", "volumeMounts", "", "mountPath"},
    {"Service", "spec", "ServiceSpec"},
    {"Service", "status", "Status"},
    {"ServiceSpec", "ports", "", "port protocol"},
    {"ServiceAccount", "secrets", "", "name"},
    {"Node", "spec", "NodeSpec"},
    {"Node", "status", "NodeStatus"},
    {"NodeSpec", "podCIDRs", "", "*"},
    {"NodeStatus", "addresses", "", "type"},
    {"NodeStatus", "conditions", "", "type"},
    {"CSINode", "spec", "CSINodeSpec"},
    {"CSINodeSpec", "drivers", "", "name"},
    {"Webhooks", "webhooks", "Conditional", "name"},
    {"Conditional", "matchConditions", "", "name", false},
    {"MutatingPolicy", "spec", "Conditional"},
    {"Policy", "spec", "PolicySpec"},
    {"PolicySpec", "matchConditions", "", "name"},
    {"PolicySpec", "variables", "", "name"},
    {"Autoscaler", "status", "Status", "", false},
    {"Claim", "status", "ClaimStatus"},
    {"ClaimStatus", "reservedFor", "", "uid"},
    {"ClaimTemplate", "spec", "Described"},
};

static const KindRow *findKind(const TypeName &Type, Dialect Rules) {
  auto Found = std::equal_range(std::begin(Kinds), std::end(Kinds),
                                KindRow{Type.Kind}, comesBefore);
  for (const KindRow &Row : llvm::make_range(Found)) {
    if (Row.Group != Type.Group)
      continue;
    if (Rules == Dialect::Kubernetes)
      return &Row;
    for (StringRef Rest = Row.Versions; !Rest.empty();
         Rest = Rest.split(' ').second)
      if (Rest.split(' ').first == Type.Version)
        return &Row;
  }
  return nullptr;
}

bool k8s::hasNoNamespace(const TypeName &Type, Dialect Rules) {
  const KindRow *Row = findKind(Type, Rules);
  return Row && (Rules == Dialect::Kubernetes ? Row->Scope != Namespaced
                                              : Row->Scope == Cluster);
}

static StringRef stringAt(Node Object, StringRef Key) {
  Node Value = Object.lookup(Key);
  return Value.isString() ? Value.getString() : "";
}

Shape Shape::of(const TypeName &Type, Dialect Rules, Node OpenAPI) {
  Shape Whole;
  Whole.Rules = Rules;
  Whole.Definitions = OpenAPI.lookup("definitions");
  if (Whole.Definitions.isObject()) {
    for (Entry E : Whole.Definitions.entries()) {
      Node Types = E.Value.lookup("x-kubernetes-group-version-kind");
      if (Types.isArray() && llvm::any_of(Types.elements(), [&](Node T) {
            return Type == TypeName{stringAt(T, "group"),
                                    stringAt(T, "version"),
                                    stringAt(T, "kind")};
          }))
        Whole.Schema = E.Value;
    }
  } else if (const KindRow *Row = findKind(Type, Rules)) {
    Whole.Type = Row->Type;
    Whole.IsWholeObject = true;
  }
  return Whole;
}

Node Shape::resolve(Node Given) const {
  // A chain of references that is longer than the table must be a loop.
  for (size_t I = 0; I <= Definitions.size(); ++I) {
    StringRef Target = stringAt(Given, "$ref");
    if (!Target.consume_front("#/definitions/"))
      break;
    Given = Definitions.lookup(Target);
  }
  return Given;
}

Shape Shape::field(StringRef Name) const {
  Shape Child;
  Child.Rules = Rules;
  if (Schema.isObject()) {
    Node Found = Schema.lookup("properties").lookup(Name);
    Found = resolve(Found.isAbsent() ? Schema.lookup("additionalProperties")
                                     : Found);
    Node Items = Found.lookup("items"),
         MapKeys = Found.lookup("x-kubernetes-list-map-keys");
    Child.Definitions = Definitions;
    Child.Schema = Items.isObject() ? resolve(Items) : Found;
    Child.Merges =
        stringAt(Found, "x-kubernetes-patch-strategy").contains("merge");
    if (MapKeys.isArray()) {
      for (Node Key : MapKeys.elements())
        if (Key.isString())
          Child.Keys.push_back(Key.getString());
    } else if (StringRef Key = stringAt(Found, "x-kubernetes-patch-merge-key");
               !Key.empty()) {
      Child.Keys.push_back(Key);
    }
  } else if (IsWholeObject && Name == "metadata") {
    Child.Type = "Metadata";
  } else if (!Type.empty()) {
    for (const FieldRow &Row : Fields) {
      if (Row.Field != Name || Row.Type != Type ||
          (!Row.KnownToKustomize && Rules == Dialect::Kustomize))
        continue;
      Child.Type = Row.Child;
      Child.Merges = !Row.Keys.empty();
      if (Row.Keys != "*")
        Row.Keys.split(Child.Keys, ' ', -1, /*KeepEmpty=*/false);
      break;
    }
  }
  return Child;
}
