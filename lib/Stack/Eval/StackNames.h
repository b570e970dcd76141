//===- StackNames.h - Which stack each component is in --------------------===//
//
// A stack's name comes from a component's own sections, so in principle each
// component must be joined and asked. But nearly always the name reads only
// what the top of the manifest sets. Then one component is asked for all the
// others.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_EVAL_STACKNAMES_H
#define TONY_LIB_STACK_EVAL_STACKNAMES_H

#include "Load/Manifest.h"

#include "llvm/ADT/DenseMap.h"

namespace tony::stack {

class Evaluation;

/// Whether `{Name}` stands for a variable in `stacks.name_pattern`.
bool isNameToken(StringRef Name);
/// The variables that such a pattern joins, in order.
SmallVector<StringRef, 4> tokensOfPattern(StringRef Pattern);

class StackNames {
public:
  explicit StackNames(Evaluation &Eval) : Eval(Eval) {}

  /// Returns the name of the stack of \p C. It lives as long as the run.
  StringRef of(const Component &C);

  /// The components of one type and name, in all the top-level manifests.
  struct Namesakes {
    llvm::StringMap<SmallVector<const Component *, 1>> ByStack;
    /// Those whose stack's name failed. It may not fail when it is asked again,
    /// if it was itself what needed them.
    SmallVector<const Component *, 0> Unnamed;
  };
  /// Loads every top-level manifest, if that has not been done.
  const Namesakes &namesakes(StringRef Type, StringRef Name);

private:
  using KeyPath = SmallVector<StringRef, 4>;
  /// What is known of the components of one type in one manifest.
  struct Group {
    bool IsShared = false;
    std::optional<StringRef> Name;
  };

  void findReads();
  bool outerScopeSettlesName(const Component &C);
  bool leavesNameAlone(const Component &C);

  Evaluation &Eval;
  /// The paths that the project's rule for names reads, if those are known.
  std::optional<std::vector<KeyPath>> Reads;
  bool HasFoundReads = false;
  llvm::DenseMap<std::pair<const Manifest *, const char *>, Group> Groups;

  using TypeAndName = std::pair<StringRef, StringRef>;
  std::optional<llvm::DenseMap<TypeAndName, SmallVector<const Component *, 1>>>
      Everywhere;
  std::map<TypeAndName, Namesakes> Named;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_EVAL_STACKNAMES_H
