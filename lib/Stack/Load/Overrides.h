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
#include "llvm/ADT/DenseSet.h"

namespace tony::stack {

/// The types of component that take overrides.
inline constexpr StringLiteral TypesWithOverrides[] = {"terraform", "helmfile"};

/// A list of files with blocks, none of them twice. Lists that start alike
/// share those links, so each is named by its last.
struct BlockList {
  const Layer *File;
  /// The files before it, or null.
  const BlockList *Lower;
};

class OverrideMap {
public:
  explicit OverrideMap(const ImportTree &Tree);

  /// The files whose blocks reach the component \p Name, or null.
  const BlockList *filesFor(StringRef Type, StringRef Name) const {
    return Reaching.lookup({Type, Name});
  }

private:
  void visit(const ImportTree &Tree);
  void recordMentions(Node Types);
  void finish(const Layer *File);
  const BlockList *linkTo(const BlockList *Lower, const Layer *File);
  const BlockList *append(const BlockList *List, const Layer *File);
  const BlockList *appendAll(const BlockList *List, const BlockList *More);

  /// During the walk, the files with a block that have been read to the end,
  /// each as the list up to there, and those that are still open.
  std::vector<const BlockList *> Finished;
  std::vector<const Layer *> Open;
  /// How many finished blocks are out of sight, behind other matches of a glob.
  size_t Hidden = 0;

  std::map<std::pair<const BlockList *, const Layer *>, BlockList> Links;
  llvm::DenseSet<const Layer *> Listed;
  llvm::DenseMap<std::pair<StringRef, StringRef>, const BlockList *> Reaching;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_LOAD_OVERRIDES_H
