//===- Edits.h - Namespaces, names, labels and images ---------------------===//

#ifndef TONY_KUBERNETES_EDITS_H
#define TONY_KUBERNETES_EDITS_H

#include "tony/Kubernetes/ChangeIndex.h"
#include "tony/Kubernetes/Fields.h"

namespace tony::k8s {

/// One change that a field of a kustomization, or of `!k8s`, makes to each
/// object.
struct Edit {
  /// These are in the order in which they are made.
  enum Form : uint8_t {
    Namespace,
    Prefix,
    Suffix,
    Labels,
    Annotations,
    Replicas,
    Image
  };
  /// The subjects of a role binding that are put in the namespace.
  enum SubjectChoice : uint8_t { NamedDefault, ServiceAccounts, NoSubject };

  Form What;
  Dialect Rules;
  /// A string, a mapping of strings for labels and annotations, or the name of
  /// a workload or an image.
  Node Value;
  FieldSpecs Fields;

  Node Count;
  Node NewName, NewTag, Digest, TagSuffix;
  SubjectChoice Subjects = NamedDefault;
  /// Only a namespace that is not set is changed.
  bool OnlyUnset = false;
  /// Types that have no namespace, beside the built-in ones.
  std::vector<TypeName> ClusterTypes;
  /// What an object must have for this to do anything, for a ChangeIndex.
  GuardList Needs;

  /// In kustomize's dialect, the copies of a label or an annotation that this
  /// adds are *twins*: each has the same number as its Capture attachment.
  Node apply(Machine &M, Node Object) const;

  /// For replicas: whether \p Object is a workload of that name.
  bool fits(Arena &A, Node Object) const;
};

/// Each reads \p Item, an entry of the list that it is named after.
Edit readReplicas(const Settings &From, Node Item, Dialect Rules,
                  FieldSpecs Fields);
Edit readImage(const Settings &From, Node Item, Dialect Rules,
               FieldSpecs Fields);

/// Returns the edits of the fields that `!k8s` and a kustomization share, in
/// order.
std::vector<Edit> readEdits(const Settings &From, const Configuration &Known,
                            Dialect Rules);

} // namespace tony::k8s

#endif // TONY_KUBERNETES_EDITS_H
