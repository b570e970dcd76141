//===- SharedMerges.h - Merging lists that start alike --------------------===//
//
// Many manifests start with the same imports. And where each of many components
// has one more base, or one more block of overrides, than the last, merging
// each list afresh would take quadratic time. Layers merge from the lowest up,
// so the merged start of a list can stand in for its layers.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_LOAD_SHAREDMERGES_H
#define TONY_LIB_STACK_LOAD_SHAREDMERGES_H

#include "Functions/Written.h"
#include "tony/VM/Attempt.h"

#include "llvm/ADT/DenseMap.h"

namespace tony::stack {

/// The merged layers of a list, from its first link up to some other.
struct MergedList {
  /// Nothing if merging failed. The caller then merges the layers in the usual
  /// way, which either reports that or finds that they do not matter.
  std::optional<Node> Value = Node::absent();
  /// The caller's test held wherever two layers met.
  bool Passes = true;
};

/// \p Link is a place in a list, and stands for the list up to there.
template <typename Link> class SharedMerges {
public:
  /// Gives the link before one, or null.
  using LowerFn = function_ref<const Link *(const Link &)>;
  /// Appends the layers that a link adds.
  using LayersFn = function_ref<void(const Link &, SmallVectorImpl<Node> &)>;
  /// Is given the path to a place where layers meet, and those layers.
  using TestFn = bool (*)(MergeRule, ArrayRef<Node> Keys,
                          ArrayRef<Node> Layers);

  /// Merges the list that ends at \p Last. Every call must give the same
  /// meaning to the other arguments.
  MergedList merge(Machine &M, MergeRule Rule, const Link &Last, LowerFn Lower,
                   LayersFn AddLayers, TestFn Test = nullptr) {
    SmallVector<const Link *> Left;
    const Link *At = &Last;
    for (; At && !Known.count(At); At = Lower(*At))
      Left.push_back(At);
    MergedList Result = Known.lookup(At);
    auto Observe = [&](ArrayRef<Node> Keys, ArrayRef<Node> Layers, size_t) {
      Result.Passes &= !Test || Test(Rule, Keys, Layers);
    };
    // Keeping the result at every link would copy a growing map again and
    // again. Each step takes half of what is left, so few are kept, and yet a
    // later list finds one near its end.
    while (!Left.empty()) {
      SmallVector<Node> Layers;
      for (size_t Rest = Left.size() / 2; Left.size() != Rest;)
        AddLayers(*(At = Left.pop_back_val()), Layers);
      if (Result.Value) {
        Layers.insert(Layers.begin(), *Result.Value);
        llvm::erase_if(Layers, isMissing);
        Result.Value.reset();
        attempt(M, Restraint::None, [&] {
          Result.Value = Layers.empty()
                             ? Node::absent()
                             : mergeLayers(M.Memory, Rule, Layers, Observe);
        });
      }
      Known[At] = Result;
    }
    return Result;
  }

private:
  llvm::DenseMap<const Link *, MergedList> Known;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_LOAD_SHAREDMERGES_H
