//===- Namesakes.h - The objects that once had one name -------------------===//
//
// A base that is used for a thousand tenants leaves a thousand objects that
// once had the same name. They differ in their namespaces, prefixes or
// suffixes, so they are filed by each of those, and a reference looks at only a
// few.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_KUBERNETES_NAMESAKES_H
#define TONY_LIB_KUBERNETES_NAMESAKES_H

#include "tony/Kubernetes/Object.h"

#include "llvm/ADT/StringMap.h"

namespace tony::k8s {

/// An object, with what the search for a reference's target asks of it.
struct Named {
  Node Object;
  Identity Now, First;
  /// The namespaces that it is in and was written in, or "" if it has none.
  StringRef Home, FirstHome;
  SmallVector<Identity, 4> Earlier;
  /// The outermost is last.
  SmallVector<Node, 4> Prefixes, Suffixes;

  bool wasOfType(const TypeName &Pattern) const;
  /// Whether the outermost affixes of the two agree, as far as both lists go.
  /// An empty list fits another only if \p NoneFitsAll.
  bool endsLike(const Named &Other, bool NoneFitsAll) const;
};

class Namesakes {
public:
  using List = SmallVector<const Named *, 4>;

  /// Objects must be added in the order of their addresses.
  void add(const Named &Object);
  const List &all() const { return All; }

  /// Returns, in order and among others, all that end like \p Referrer and, if
  /// \p Homes has any, are or were in one of those.
  List near(const Named &Referrer, ArrayRef<StringRef> Homes);

private:
  using Lists = SmallVector<const List *, 4>;

  /// Finds the objects whose prefixes, or whose suffixes, end like a list.
  struct AffixIndex {
    void add(const Named &Object, ArrayRef<Node> Affixes);
    Lists find(ArrayRef<Node> Affixes);

    /// By all the affixes, and by each shorter run of the outermost.
    llvm::StringMap<List> ByWhole, ByEnd;
  };

  struct Index {
    llvm::StringMap<List> ByHome;
    AffixIndex Prefixes, Suffixes;
  };

  List All;
  /// Is made by the first search among many.
  std::unique_ptr<Index> Filed;
};

} // namespace tony::k8s

#endif // TONY_LIB_KUBERNETES_NAMESAKES_H
