//===- Ancestry.h - A component's bases and overrides ---------------------===//

#ifndef TONY_LIB_STACK_EVAL_ANCESTRY_H
#define TONY_LIB_STACK_EVAL_ANCESTRY_H

#include "Load/Manifest.h"
#include "Load/SharedMerges.h"

#include "llvm/ADT/SetVector.h"

#include <unordered_map>

namespace tony::stack {

/// Finds what lies under and over each component of a catalog.
class Ancestry {
public:
  using Components = SmallVector<const Component *, 2>;

  explicit Ancestry(Machine &M) : M(M) {}

  /// The components that \p C itself names as its bases, lowest first.
  ArrayRef<const Component *> parentsOf(const Component &C) {
    return lineOf(C).Parents;
  }
  /// All the bases of \p C, lowest first, each as often as it is reached.
  Components basesOf(const Component &C);
  /// The same, for merging by \p Rule. One component that is made for the
  /// purpose may stand for many, with their bodies merged.
  Components basesToMerge(const Component &C, MergeRule Rule);

  /// The blocks of overrides that reach \p C, merged over its own, or Absent.
  Node overridesOf(const Component &C);

private:
  struct Line {
    Components Parents;
    /// How many bases there are in all.
    uint64_t Size = 0;
  };
  /// A list of at most this many layers is merged afresh each time.
  static constexpr size_t Short = 8;

  const Line &lineOf(const Component &C);
  void addParent(Line &To, const Component &Parent, Node Name);
  void addWithBases(ArrayRef<const Component *> Parents, Components &Bases);
  const Component *mergedWithBases(const Component &C, MergeRule Rule);
  Node blockOf(const Layer &File, const Component &For);

  Machine &M;
  /// Only components that have bases are here.
  std::unordered_map<const Component *, Line> Lines;
  /// The components whose lines are being found, outermost first.
  llvm::SmallSetVector<const Component *, 8> Open;
  /// By rule, and by type.
  std::map<MergeRule, SharedMerges<Component>> MergedBases;
  std::map<StringRef, SharedMerges<BlockList>> MergedBlocks;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_EVAL_ANCESTRY_H
