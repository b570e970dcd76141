//===- Selector.h - Choosing objects --------------------------------------===//

#ifndef TONY_LIB_BUILD_KUSTOMIZE_SELECTOR_H
#define TONY_LIB_BUILD_KUSTOMIZE_SELECTOR_H

#include "Data.h"

#include "tony/Kubernetes/ChangeIndex.h"

namespace tony::kustomize {

inline constexpr StringRef SelectorKeys =
    "group version kind name namespace labelSelector annotationSelector";

/// The `target` of a patch, or a `select` or a `reject` of a replacement.
class Selector {
public:
  Selector(Machine &M, const Settings &Given);

  /// Whether the object has the labels and the annotations that are asked for.
  bool fitsMarks(Arena &A, Node Object) const;
  /// Whether each part of \p Id is matched whole by its regular expression.
  bool fits(Machine &M, const Identity &Id) const;
  /// A patch takes an object by its present or its first name and namespace.
  bool isTarget(Machine &M, Node Object) const;

  bool asksForMarks() const { return !Labels.empty() || !Annotations.empty(); }
  bool asksForIdentity() const;
  /// The name that it asks for, or "" if several may fit.
  StringRef onlyName() const;
  /// Some of what a target must have.
  GuardList needs(Arena &A) const;

private:
  struct Requirement {
    enum Test : uint8_t { Has, Lacks, In, NotIn, Above, Below };
    StringRef Key;
    Test Is = Has;
    SmallVector<StringRef, 2> Values;
  };

  static SmallVector<Requirement, 0> parse(Node Text);
  static bool holds(Arena &A, const Requirement &R, Node Marks);
  bool fitsType(Machine &M, const k8s::TypeName &Type) const;

  Identity Pattern;
  SmallVector<Requirement, 0> Labels, Annotations;
};

} // namespace tony::kustomize

#endif // TONY_LIB_BUILD_KUSTOMIZE_SELECTOR_H
