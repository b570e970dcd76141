//===- EarlierValues.h - What the path of an import may read --------------===//
//
// A path that is a template sees the `vars`, `settings` and `env` of the
// imports before it. Merging all of those for each path would take quadratic
// time. So their values are filed by path as they come, and only the paths that
// a template reads are merged.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_LOAD_EARLIERVALUES_H
#define TONY_LIB_STACK_LOAD_EARLIERVALUES_H

#include "Functions/Runner.h"

namespace tony::stack {

class EarlierValues {
public:
  explicit EarlierValues(MergeRule Rule) : Rule(Rule) {}

  MergeRule rule() const { return Rule; }
  size_t size() const { return Imports.size(); }
  /// Add the value of one more import, and take the last one away.
  void push(Node Import);
  void pop();

  /// Returns the three sections, merged.
  Node all(Arena &A) const;
  /// The same, but perhaps without what \p Template cannot read.
  Node readBy(Runner &Code, Node Template) const;

private:
  /// What the imports have at one path.
  struct Branch {
    void push(Node Layer);
    void pop();

    SmallVector<Node, 1> Layers;
    /// How many of those are not plain maps, and so may hide what is in others.
    size_t Opaque = 0;
    llvm::StringMap<Branch> Below;
  };
  class Picker;

  MergeRule Rule;
  /// For each import, those of its sections that are set.
  std::vector<SmallVector<StringRef, 3>> Imports;
  Branch Sections;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_LOAD_EARLIERVALUES_H
