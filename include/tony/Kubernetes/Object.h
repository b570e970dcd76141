//===- Object.h - A Kubernetes object, and its past -----------------------===//
//
// This library knows Kubernetes. Its functions take an object, which is a
// document like any other, and give a new one:
//
//   Kinds.h      which kinds have no namespace, and how their lists merge
//   Fields.h     where each kind keeps labels, images and the names of others
//   Strategic.h  strategic merge patches
//   Edits.h      namespaces, prefixes, labels, images and replicas
//   Names.h      hashes, and references that follow a renamed object
//   Operators.h  `!strategic` and `!k8s`, which call the above
//
// A kustomization (Build/Kustomize.h) calls the same functions. An edit sees
// one object, so it cannot mend the references to it. It notes the old name in
// the object's *past*, which is attached to the document and never printed, and
// one step at the end mends them all.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_KUBERNETES_OBJECT_H
#define TONY_KUBERNETES_OBJECT_H

#include "tony/IR/NodeBuilder.h"
#include "tony/VM/Machine.h"

#include <string>

namespace tony::k8s {

/// Whose rules hold where Kubernetes and kustomize differ.
enum class Dialect : uint8_t {
  /// Every fact is used, and no data is lost.
  Kubernetes,
  /// Only the facts that kustomize knows are used, and its values are given
  /// even where it loses data.
  Kustomize,
};

/// The type of an object. As a pattern, an empty part matches anything.
struct TypeName {
  StringRef Group, Version, Kind;

  static TypeName of(StringRef APIVersion, StringRef Kind);
  bool matches(const TypeName &Pattern) const {
    return (Pattern.Kind.empty() || Pattern.Kind == Kind) &&
           (Pattern.Group.empty() || Pattern.Group == Group) &&
           (Pattern.Version.empty() || Pattern.Version == Version);
  }
  bool operator==(const TypeName &Other) const {
    return Kind == Other.Kind && Group == Other.Group &&
           Version == Other.Version;
  }
};

struct Identity {
  TypeName Type;
  StringRef Namespace, Name;

  /// The namespace that the object lands in: `default` if it names none, and ""
  /// if its kind has none.
  StringRef home(Dialect Rules) const;
  bool isSame(const Identity &Other, Dialect Rules) const {
    return Name == Other.Name && Type == Other.Type &&
           home(Rules) == Other.home(Rules);
  }
  /// Two identities have one key if they are the same.
  std::string key(Dialect Rules) const;
  /// Returns "Service 'till' in 'shop'".
  std::string describe() const;
};

Identity identityOf(Arena &A, Node Object);

/// Returns the identity of \p Object, and then those that it had, oldest first.
SmallVector<Identity, 4> identitiesOf(Arena &A, Node Object);

/// Returns the identity with which \p Object was written.
Identity firstIdentityOf(Arena &A, Node Object);

/// The position of the object's name, or failing that its own.
SourceLoc placeOfName(Node Object);

/// A view of what an object remembers. A part that is not set is null.
class Past {
public:
  enum Part : uint8_t {
    /// A list of `[kind, namespace, name]`.
    Names,
    /// Lists of strings, innermost first.
    Prefixes,
    Suffixes,
    /// True if the name is to end in a hash of the content.
    Hashed,
    /// A list of the configurations (Fields.h) that it was edited with.
    Taught,
    /// The rest are a kustomization's. This is a list of the names of `vars`.
    Variables,
    /// The text of two annotations of `buildMetadata`.
    Origin,
    Transformations,
    /// True once a JSON patch has made kustomize forget how it was spelled.
    Respelled,
    /// True if Helm made it.
    FromChart,
    /// True if some of its labels or annotations are twins (Edits.h).
    HasTwins,
    PartCount
  };

  explicit Past(Node Object) : Tree(Object.get(Node::Attachment::Capture)) {}

  bool isEmpty() const { return !Tree.isArray(); }
  Node get(Part Which) const {
    return isEmpty() ? Node() : Tree.elements()[Which];
  }
  bool is(Part Which) const {
    return get(Which).isBool() && get(Which).getBool();
  }
  SmallVector<Node, 4> list(Part Which) const;

  /// Returns \p Object with this past.
  Node giveTo(Arena &A, Node Object) const;

  /// These return \p Object with one part set, or with a list made longer.
  static Node set(Arena &A, Node Object, Part Which, Node Value);
  static Node add(Arena &A, Node Object, Part Which, Node Value);

private:
  Node Tree;
};

/// Returns \p Object remembering the identity that it has now.
Node rememberIdentity(Arena &A, Node Object);

/// The text of a scalar as it was written. Null and all else give "".
StringRef scalarText(Arena &A, Node N);

/// Returns a string that no later step scans for markers.
Node makeText(Arena &A, const Twine &Text, SourceLoc Loc);

/// Returns \p Object with \p Value, which may be Absent, under \p Key of its
/// metadata.
Node withMetadata(Arena &A, Node Object, StringRef Key, Node Value);

inline bool isNothing(Node N) { return N.isAbsent() || N.isNull(); }

/// Returns what \p Visit makes of \p Child, which lies under \p Key. A child
/// that waits is settled first.
template <typename Fn>
Node descend(Machine &M, Node Key, Node Child, Fn Visit) {
  if (!Child.has(Node::Waiting))
    return Visit(Child);
  return M.under(Key, [&] { return Visit(M.settle(Child)); });
}

} // namespace tony::k8s

#endif // TONY_KUBERNETES_OBJECT_H
