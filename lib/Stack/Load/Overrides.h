//===- Overrides.h - Which blocks of overrides reach a component ----------===//
//
// A block of `overrides` applies to the components that its own file, and the
// files read after it, mention. So the files are gone through in the order of
// reading.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_LOAD_OVERRIDES_H
#define TONY_LIB_STACK_LOAD_OVERRIDES_H

#include "Load/Imports.h"

#include "llvm/ADT/DenseMap.h"

namespace tony::stack {

/// The types of component that take overrides.
inline constexpr StringLiteral TypesWithOverrides[] = {"terraform", "helmfile"};

class OverrideMap {
public:
  explicit OverrideMap(const ImportTree &Tree);

  /// The files whose blocks reach the component \p Name, lowest first.
  SmallVector<Layer *> filesFor(StringRef Type, StringRef Name) const;

private:
  void visit(const ImportTree &Tree);
  void recordMentions(Node Types);

  /// During the walk, the files with a block that have been read to the end,
  /// and those that are still open.
  std::vector<Layer *> Finished, Open;
  /// For each visit of a file that mentions components, the blocks in force.
  std::vector<std::vector<Layer *>> BlocksInForce;
  /// For each component, the visits that mention it.
  llvm::DenseMap<std::pair<StringRef, StringRef>, SmallVector<uint32_t, 2>>
      Mentions;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_LOAD_OVERRIDES_H
