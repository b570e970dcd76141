//===- ChangeIndex.h - The changes that can concern an object -------------===//
//
// A list of images, replicas or patches may have an entry for each of a
// thousand objects. Entries choose by names, labels and images, which an object
// keeps in many places and as scalars of any kind. So those are gathered into
// an *outline*, and a PatchIndex is asked about that.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_KUBERNETES_CHANGEINDEX_H
#define TONY_KUBERNETES_CHANGEINDEX_H

#include "tony/Lower/PatchIndex.h"

namespace tony::k8s {

/// Whether the regular expression \p Pattern has no operator but the dot.
bool hasOnlyDots(StringRef Pattern);

/// The object has, or once had, the name \p Name.
Guard needName(Arena &A, StringRef Name);
/// A name that it has or had holds a match of the regular expression.
Guard needNameLike(Arena &A, StringRef Pattern);
/// So does a namespace that it is or was in.
Guard needNamespaceLike(Arena &A, StringRef Pattern);
/// So does a scalar at or below a key `image`, at any depth.
Guard needImageLike(Arena &A, StringRef Pattern);
/// \p Section, which is `labels` or `annotations`, has \p Key with one of \p
/// Values, or with any value if there are none.
Guard needMark(Arena &A, StringRef Section, StringRef Key,
               ArrayRef<StringRef> Values);

class ChangeIndex {
public:
  ChangeIndex() = default;
  /// \p Needs has, for each change in turn, what an object must have for that
  /// change to do anything.
  ChangeIndex(Machine &M, ArrayRef<GuardList> Needs);

  /// Passes \p Object through \p Change for each change that can concern it, in
  /// order, and stops if it becomes Absent.
  Node apply(Machine &M, Node Object,
             function_ref<Node(Node, size_t Which)> Change) const;

private:
  Node outlineOf(Arena &A, Node Object) const;

  size_t Count = 0;
  /// Is left out where it is quicker to try every change.
  std::optional<PatchIndex> Index;
  bool NeedsImages = false;
};

} // namespace tony::k8s

#endif // TONY_KUBERNETES_CHANGEINDEX_H
