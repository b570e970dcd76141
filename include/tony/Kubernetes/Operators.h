//===- Operators.h - The operators for Kubernetes -------------------------===//

#ifndef TONY_KUBERNETES_OPERATORS_H
#define TONY_KUBERNETES_OPERATORS_H

#include "tony/Kubernetes/ChangeIndex.h"
#include "tony/Kubernetes/Object.h"

#include "llvm/ADT/DenseSet.h"

#include <map>
#include <mutex>

namespace tony::k8s {

/// Enters `!strategic` and `!k8s`.
void addOperators(Registry &R);

/// Whether \p Patch, as it was written, has one of the two at any depth.
bool usesOperators(Node Patch);

/// For an entry with no `match:`. If \p Patch is a `!strategic.include`,
/// returns it such that each document of the file chooses its object. Else
/// Absent.
Node choosingByName(Arena &A, Node Patch);

/// Returns what an object must have for one of \p Patches, the documents of
/// such a file, to choose it. That is for a ChangeIndex.
GuardList needsOfPatches(Arena &A, Node Patches);

/// A name under `replicas`, or a document of a patch file, must fit some object
/// that its entry meets. An operator sees only one object, so it leaves a note
/// of its names on its machine, and the step that runs the entries gathers them
/// here.
class NameLedger {
public:
  /// Returns what \p Patch, the entry at \p Index, makes of \p Object, whose
  /// past it keeps, and takes the notes that it leaves. Any thread may call
  /// this.
  Node run(Machine &M, size_t Index, Node Object, function_ref<Node()> Patch);
  /// Takes the names of \p Patches, the file of the entry at \p Index, which an
  /// index may keep from meeting any object.
  void expect(Arena &A, size_t Index, Node Patches);
  /// Fails at each name that has fitted nothing.
  void check(Machine &M) const;

  struct Note {
    /// An array with a node at the position of each name of one operator.
    Node Names;
    StringRef Complaint;
    /// The indices of those that the object fits.
    SmallVector<size_t, 2> Fitting;
  };

private:
  struct Name {
    SourceLoc Loc;
    StringRef Complaint;
    bool Fits = false;
  };

  void take(size_t Index, const Note &New);

  std::mutex Lock;
  /// The entries, and the arrays of names, that are in Names already.
  llvm::DenseSet<std::pair<size_t, const void *>> Entered;
  /// By the entry, the position and the index among its operator's names.
  std::map<std::tuple<size_t, uint32_t, size_t>, Name> Names;
};

} // namespace tony::k8s

#endif // TONY_KUBERNETES_OPERATORS_H
