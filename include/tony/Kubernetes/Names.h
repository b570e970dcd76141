//===- Names.h - Final names, and references that follow ------------------===//

#ifndef TONY_KUBERNETES_NAMES_H
#define TONY_KUBERNETES_NAMES_H

#include "tony/Kubernetes/Fields.h"

namespace tony::k8s {

/// Returns \p N as Go writes JSON, with sorted keys and no spaces.
std::string toGoJSON(Node N);

/// Returns the ten characters that kustomize puts after the name of \p Object,
/// a ConfigMap or a Secret.
std::string hashOfContent(Arena &A, Node Object);

/// Adds the hashes that \p Objects are marked for, and then gives each field
/// that names a renamed object its final name. \p Known is taught what the
/// objects remember. Nothing in them may wait.
void settleNames(Machine &M, MutableArrayRef<Node> Objects, Configuration Known,
                 Dialect Rules);

} // namespace tony::k8s

#endif // TONY_KUBERNETES_NAMES_H
