//===- Kinds.h - Scopes and merge keys ------------------------------------===//
//
// These are facts that an API server publishes, and a test compares the tables
// with a real one.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_KUBERNETES_KINDS_H
#define TONY_KUBERNETES_KINDS_H

#include "tony/Kubernetes/Object.h"

namespace tony::k8s {

/// Whether \p Type is built in and lives outside every namespace.
bool hasNoNamespace(const TypeName &Type, Dialect Rules);

/// What is known of a place in an object: how a list there merges, and the
/// shapes beneath it. The elements of a list have the list's own shape.
class Shape {
public:
  /// A shape of which nothing is known.
  Shape() = default;

  /// The shape of a whole object. If \p OpenAPI is a mapping, its `definitions`
  /// are used in place of the built-in tables.
  static Shape of(const TypeName &Type, Dialect Rules, Node OpenAPI = Node());

  Shape field(StringRef Name) const;

  /// Whether a list here is merged, and not replaced.
  bool Merges = false;
  /// The keys that pair its elements. A set of scalars has none.
  SmallVector<StringRef, 2> Keys;

private:
  Node resolve(Node Schema) const;

  Dialect Rules = Dialect::Kubernetes;
  /// A name in the built-in table.
  StringRef Type;
  bool IsWholeObject = false;
  Node Definitions, Schema;
};

} // namespace tony::k8s

#endif // TONY_KUBERNETES_KINDS_H
