//===- FieldTables.cpp - The built-in field specs -------------------------===//
//
// A row stands for each of its types with each of its paths, and both lists
// have spaces between their items. A type is `Kind`, `version/Kind` or
// `group/version/Kind`, where any part may be empty. A path that starts with
// `~` starts at the type's pod template, and one that starts with `~/spec/*`
// stands for its containers and its init containers.
//
//===----------------------------------------------------------------------===//

#include "FieldTables.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::k8s;

namespace {
struct UseRow {
  FieldUse Use;
  StringRef Types, Paths;
  bool Creates = false;
};

struct ReferenceRow {
  StringRef Target, Types, Paths;
  bool KnownToKustomize = true;
};
} // namespace

static constexpr bool Create = true;
static constexpr StringRef Any = "/";

static constexpr UseRow Uses[] = {
    {FieldUse::Prefix, Any, "metadata/name"},
    {FieldUse::Suffix, Any, "metadata/name"},

    {FieldUse::Namespace, "Namespace", "metadata/name", Create},
    {FieldUse::Namespace, "apiregistration.k8s.io//APIService",
     "spec/service/namespace", Create},
    {FieldUse::Namespace, "apiextensions.k8s.io//CustomResourceDefinition",
     "spec/conversion/webhook/clientConfig/service/namespace"},

    {FieldUse::TemplateLabels, Any, "metadata/labels", Create},
    {FieldUse::TemplateLabels,
     "v1/ReplicationController Deployment ReplicaSet DaemonSet "
     "apps//StatefulSet batch//Job batch//CronJob",
     "~/metadata/labels", Create},
    {FieldUse::TemplateLabels, "apps//StatefulSet",
     "spec/volumeClaimTemplates[]/metadata/labels", Create},
    {FieldUse::TemplateLabels, "batch//CronJob",
     "spec/jobTemplate/metadata/labels", Create},

    {FieldUse::CommonLabels, "v1/Service v1/ReplicationController",
     "spec/selector", Create},
    {FieldUse::CommonLabels,
     "Deployment ReplicaSet DaemonSet apps//StatefulSet",
     "spec/selector/matchLabels", Create},
    {FieldUse::CommonLabels, "apps//Deployment apps//StatefulSet",
     "~/spec/affinity/podAffinity/"
     "preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/"
     "labelSelector/matchLabels "
     "~/spec/affinity/podAffinity/"
     "requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels "
     "~/spec/affinity/podAntiAffinity/"
     "preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/"
     "labelSelector/matchLabels "
     "~/spec/affinity/podAntiAffinity/"
     "requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels "
     "~/spec/topologySpreadConstraints/labelSelector/matchLabels"},
    {FieldUse::CommonLabels, "batch//Job policy//PodDisruptionBudget",
     "spec/selector/matchLabels"},
    {FieldUse::CommonLabels, "batch//CronJob",
     "spec/jobTemplate/spec/selector/matchLabels"},
    {FieldUse::CommonLabels, "networking.k8s.io//NetworkPolicy",
     "spec/podSelector/matchLabels spec/ingress/from/podSelector/matchLabels "
     "spec/egress/to/podSelector/matchLabels"},

    {FieldUse::Annotations, Any, "metadata/annotations", Create},
    {FieldUse::Annotations,
     "v1/ReplicationController Deployment ReplicaSet DaemonSet StatefulSet "
     "batch//Job batch//CronJob",
     "~/metadata/annotations", Create},
    {FieldUse::Annotations, "batch//CronJob",
     "spec/jobTemplate/metadata/annotations", Create},

    {FieldUse::Variables, Any, "metadata/labels metadata/annotations"},
    {FieldUse::Variables,
     "Pod CronJob Job Deployment ReplicaSet DaemonSet StatefulSet",
     "~/spec/*/args ~/spec/*/command ~/spec/*/env/value "
     "~/spec/*/volumeMounts/mountPath"},
    {FieldUse::Variables, "Pod Job Deployment ReplicaSet DaemonSet",
     "~/spec/volumes/nfs/server"},
    {FieldUse::Variables, "Deployment", "~/metadata/annotations"},
    {FieldUse::Variables, "Ingress",
     "spec/rules/host spec/tls/hosts spec/tls/secretName"},
    {FieldUse::Variables, "PersistentVolume", "spec/nfs/server"},
    {FieldUse::Variables, "StatefulSet",
     "spec/volumeClaimTemplates/spec/nfs/server"},

    {FieldUse::Images, Any,
     "spec/containers[]/image spec/initContainers[]/image "
     "spec/volumes[]/image/reference "
     "spec/template/spec/containers[]/image "
     "spec/template/spec/initContainers[]/image "
     "spec/template/spec/volumes[]/image/reference",
     Create},

    {FieldUse::Replicas,
     "Deployment ReplicationController ReplicaSet StatefulSet", "spec/replicas",
     Create},
};

static constexpr StringRef
    Pods = "v1/Pod PodTemplate CronJob Job Deployment ReplicaSet DaemonSet "
           "StatefulSet",
    Runners = "Pod ReplicationController CronJob Job Deployment DaemonSet "
              "StatefulSet",
    OtherRunners = "PodTemplate ReplicaSet",
    Bindings = "rbac.authorization.k8s.io//RoleBinding "
               "rbac.authorization.k8s.io//ClusterRoleBinding",
    ConfigMapPaths = "~/spec/volumes/configMap/name "
                     "~/spec/volumes/projected/sources/configMap/name "
                     "~/spec/*/env/valueFrom/configMapKeyRef/name "
                     "~/spec/*/envFrom/configMapRef/name",
    SecretPaths =
        "~/spec/volumes/secret/secretName "
        "~/spec/volumes/projected/sources/secret/name "
        "~/spec/*/env/valueFrom/secretKeyRef/name "
        "~/spec/*/envFrom/secretRef/name ~/spec/imagePullSecrets/name",
    ClaimPath = "~/spec/volumes/persistentVolumeClaim/claimName",
    ScaleTarget = "spec/scaleTargetRef/name",
    StorageClass = "storage.k8s.io/v1/StorageClass",
    PriorityClass = "scheduling.k8s.io/v1/PriorityClass";

/// Where several kinds may be meant by one field, the earlier row is tried
/// first.
static constexpr ReferenceRow References[] = {
    {StorageClass, "PersistentVolume PersistentVolumeClaim",
     "spec/storageClassName"},
    {StorageClass, "StatefulSet",
     "spec/volumeClaimTemplates/spec/storageClassName"},
    {"v1/ServiceAccount", Bindings, "subjects"},
    {"v1/ServiceAccount", Runners, "~/spec/serviceAccountName"},
    {"v1/ServiceAccount", OtherRunners, "~/spec/serviceAccountName", false},
    {"rbac.authorization.k8s.io//Role",
     "rbac.authorization.k8s.io//RoleBinding", "roleRef/name"},
    {"rbac.authorization.k8s.io//ClusterRole", Bindings, "roleRef/name"},
    {"v1/ConfigMap", Pods, ConfigMapPaths},
    {"v1/ConfigMap", "ReplicationController", ConfigMapPaths, false},
    {"v1/ConfigMap", "Node", "spec/configSource/configMap"},
    {"v1/ConfigMap", "Role ClusterRole", "rules/resourceNames"},
    {"v1/ConfigMap", "Ingress",
     "metadata/annotations/nginx.ingress.kubernetes.io\\/"
     "fastcgi-params-configmap"},
    {"v1/Secret", Pods, SecretPaths},
    {"v1/Secret", "ReplicationController", SecretPaths, false},
    {"v1/Secret", Pods, "~/spec/volumes/csi/nodePublishSecretRef/name", false},
    {"v1/Secret", "Ingress",
     "spec/tls/secretName "
     "metadata/annotations/ingress.kubernetes.io\\/auth-secret "
     "metadata/annotations/nginx.ingress.kubernetes.io\\/auth-secret "
     "metadata/annotations/nginx.ingress.kubernetes.io\\/auth-tls-secret"},
    {"v1/Secret", "ServiceAccount", "imagePullSecrets/name"},
    {"v1/Secret", "ServiceAccount", "secrets/name", false},
    {"v1/Secret", "StorageClass",
     "parameters/secretName parameters/adminSecretName "
     "parameters/userSecretName parameters/secretRef"},
    {"v1/Secret", "Role ClusterRole", "rules/resourceNames"},
    {"v1/Secret", "serving.knative.dev/v1/Service",
     "spec/template/spec/containers/env/valueFrom/secretKeyRef/name"},
    {"v1/Secret", "PersistentVolume", "spec/azureFile/secretName"},
    {"v1/Service", "apps//StatefulSet", "spec/serviceName"},
    {"v1/Service", "Ingress",
     "spec/rules/http/paths/backend/serviceName spec/backend/serviceName "
     "spec/rules/http/paths/backend/service/name "
     "spec/defaultBackend/service/name"},
    {"v1/Service", "apiregistration.k8s.io//APIService", "spec/service/name"},
    {"v1/Service",
     "admissionregistration.k8s.io//ValidatingWebhookConfiguration "
     "admissionregistration.k8s.io//MutatingWebhookConfiguration",
     "webhooks/clientConfig/service"},
    {"v1/Service", "apiextensions.k8s.io//CustomResourceDefinition",
     "spec/conversion/webhook/clientConfig/service/name", false},
    {PriorityClass, Runners, "~/spec/priorityClassName"},
    {PriorityClass, OtherRunners, "~/spec/priorityClassName", false},
    {"v1/PersistentVolume", "PersistentVolumeClaim", "spec/volumeName"},
    {"v1/PersistentVolume", "ClusterRole", "rules/resourceNames"},
    {"v1/PersistentVolumeClaim", Runners, ClaimPath},
    {"v1/PersistentVolumeClaim", OtherRunners, ClaimPath, false},
    {"Deployment", "HorizontalPodAutoscaler", ScaleTarget},
    {"StatefulSet", "HorizontalPodAutoscaler", ScaleTarget},
    {"ReplicaSet", "HorizontalPodAutoscaler", ScaleTarget},
    {"ReplicationController", "HorizontalPodAutoscaler", ScaleTarget},
    {"admissionregistration.k8s.io//ValidatingAdmissionPolicy",
     "admissionregistration.k8s.io//ValidatingAdmissionPolicyBinding",
     "spec/policyName"},
    {"networking.k8s.io//IngressClass", "Ingress", "spec/ingressClassName",
     false},
    {"node.k8s.io//RuntimeClass", Pods, "~/spec/runtimeClassName", false},
};

static TypeName parseType(StringRef Text) {
  if (!Text.contains('/'))
    return {"", "", Text};
  auto [APIVersion, Kind] = Text.rsplit('/');
  return TypeName::of(APIVersion, Kind);
}

static StringRef podTemplateOf(StringRef Kind) {
  return Kind == "Pod"           ? ""
         : Kind == "PodTemplate" ? "template/"
         : Kind == "CronJob"     ? "spec/jobTemplate/spec/template/"
                                 : "spec/template/";
}

static void expand(const TypeName &Type, StringRef Paths, bool Creates,
                   function_ref<void(FieldSpec)> Add) {
  for (StringRef Path : llvm::split(Paths, ' ')) {
    StringRef Start = Path.consume_front("~/") ? podTemplateOf(Type.Kind) : "";
    if (!Path.consume_front("spec/*")) {
      Add({Type, Start.str().append(Path), Creates});
      continue;
    }
    for (StringRef List : {"spec/containers", "spec/initContainers"})
      Add({Type, Start.str().append(List).append(Path), Creates});
  }
}

FieldSpecs k8s::builtInFields(FieldUse Use) {
  FieldSpecs Specs;
  for (const UseRow &Row : Uses)
    if (Row.Use == Use ||
        (Use == FieldUse::CommonLabels && Row.Use == FieldUse::TemplateLabels))
      for (StringRef Type : llvm::split(Row.Types, ' '))
        expand(parseType(Type), Row.Paths, Row.Creates,
               [&](FieldSpec Spec) { Specs.push_back(std::move(Spec)); });
  return Specs;
}

std::vector<Reference>
k8s::builtInReferences(Dialect Rules, function_ref<bool(StringRef)> Wanted) {
  std::vector<Reference> All;
  for (const ReferenceRow &Row : References) {
    if (!Row.KnownToKustomize && Rules == Dialect::Kustomize)
      continue;
    TypeName Target = parseType(Row.Target);
    for (StringRef Text : llvm::split(Row.Types, ' '))
      if (TypeName Type = parseType(Text); Wanted(Type.Kind))
        expand(Type, Row.Paths, false, [&](FieldSpec Spec) {
          All.push_back({Target, std::move(Spec)});
        });
  }
  return All;
}
