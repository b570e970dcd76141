//===- SameSource.h - Components that are written alike in two trees ------===//
//
// Most components are untouched by a change, and evaluating them twice would
// take most of the time of -affected. This finds those whose merged layers are
// the same in both trees, and whose functions read nothing else that could
// differ. In any doubt it says no, and the component is evaluated and compared.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_CHANGES_SAMESOURCE_H
#define TONY_LIB_STACK_CHANGES_SAMESOURCE_H

#include "Eval/Evaluation.h"

namespace tony::stack {

class SameSource {
public:
  SameSource(Evaluation &Old, Evaluation &New);

  /// True only if all the sections of the two are sure to be equal.
  bool holdsFor(const Component &Before, const Component &Now);

private:
  bool same(Node A, Node B);
  bool sameFunction(Node A, Node B);
  bool sameSurroundings(const Manifest &Before, const Manifest &Now);
  bool sameWithBases(const Component &Before, const Component &Now);

  Evaluation &Old, &New;
  bool SameProject = false;
  llvm::DenseMap<std::pair<const Manifest *, const Manifest *>, bool> Manifests;
  llvm::DenseMap<std::pair<const Component *, const Component *>, bool> Bases;
  /// By the positions of two files with locals.
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, bool> Files;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_CHANGES_SAMESOURCE_H
