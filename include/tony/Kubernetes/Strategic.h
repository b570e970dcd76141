//===- Strategic.h - Strategic merge patches ------------------------------===//

#ifndef TONY_KUBERNETES_STRATEGIC_H
#define TONY_KUBERNETES_STRATEGIC_H

#include "tony/Kubernetes/Object.h"

namespace tony::k8s {

/// A mapping of a patch that has a Function under this key stands for a Tony
/// operator. Its other keys serve only to pair it with an element of a list.
inline constexpr StringLiteral OperatorKey = "$operator";

struct MergeOptions {
  Dialect Rules = Dialect::Kubernetes;
  /// Schemas to use in place of the built-in ones (Kinds.h).
  Node OpenAPI;
  bool ChangesName = false, ChangesKind = false;
  /// If set, is told of each keyed list that a patch has changed.
  function_ref<void(StringRef Field, Node Old, Node Patch, Node New)> WatchList;
};

/// Returns \p Object patched, or Absent if \p Patch deletes it. Its identity
/// stays as it is, but for what \p Options allows.
Node mergeStrategically(Machine &M, Node Object, Node Patch,
                        const MergeOptions &Options);

} // namespace tony::k8s

#endif // TONY_KUBERNETES_STRATEGIC_H
