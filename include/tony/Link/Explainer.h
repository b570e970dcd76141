//===- Explainer.h - Where a value came from ------------------------------===//

#ifndef TONY_LINK_EXPLAINER_H
#define TONY_LINK_EXPLAINER_H

#include "tony/IR/Path.h"
#include "tony/VM/History.h"
#include "tony/VM/Machine.h"

namespace tony {

/// Gathers the text of -explain, from values that have histories
/// (VM/History.h).
class Explainer {
public:
  Explainer(Machine &M, Path Wanted, bool ShowSecrets)
      : M(M), Wanted(std::move(Wanted)), ShowSecrets(ShowSecrets) {}

  /// If this is set, only the documents for which it holds are explained.
  function_ref<bool(Node)> Chooses;

  /// Explains each value that the path names in \p Root, which is finished.
  /// If there is none, it explains those that a patch deleted.
  void explain(StringRef Heading, Node Root);

  /// Whether the path is made of plain keys and indices.
  bool namesOneValue() const;
  /// For such a path, works out only that value under \p Root and explains it.
  /// \p Finish gives the value as it would be printed. A check tells the
  /// history even of a value that it cannot work out.
  void explain(StringRef Heading, Cell &Root, function_ref<Node(Node)> Finish);

  /// Empty if no value had the path.
  std::string Text;
  /// Where the steps of those values are written, in the order of the text.
  std::vector<SourceRange> Places;
  /// The values are wanted for a secret, so none of them is shown.
  bool HidesAll = false;

private:
  /// The keys that lead to a value, and the node before and after each of them.
  struct Trail {
    SmallVector<Node, 8> Keys, Nodes;
  };

  /// Visits the trail to each value that the path names in \p Root. Returns
  /// whether there is any.
  bool forEachTrail(Node Root, function_ref<void(const Trail &)> Visit) const;
  Node hideSecrets(const Trail &To, Node Value);
  std::string show(Node N) const;
  std::string remarkOn(const Event &E) const;
  void printValue(StringRef Heading, const Trail &To, Node Value);
  /// \p Depth counts the reads that have led here from the value.
  void printHistory(const Trail &To, unsigned Depth);
  void printEvent(const Event &E, ArrayRef<Node> Keys, unsigned Depth);
  void printReads(const Event &E, unsigned Depth);

  Machine &M;
  Path Wanted;
  bool ShowSecrets;

  /// What the steps of the value at hand may not show. Near a secret, any
  /// collection may hold it, since a patch need not have the document's shape.
  enum class Hiding : uint8_t { Nothing, Collections, Everything };
  Hiding Hides = Hiding::Nothing;
};

} // namespace tony

#endif // TONY_LINK_EXPLAINER_H
