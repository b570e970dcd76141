//===- Overrides.cpp - Which blocks of overrides reach a component --------===//

#include "Load/Overrides.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/ADT/DenseSet.h"

using namespace tony;
using namespace tony::stack;

/// Keeps only the last place of each layer.
template <typename List> static void dropEarlierRepeats(List &Layers) {
  llvm::SmallDenseSet<Layer *, 8> Seen;
  std::reverse(Layers.begin(), Layers.end());
  llvm::erase_if(Layers, [&](Layer *L) { return !Seen.insert(L).second; });
  std::reverse(Layers.begin(), Layers.end());
}

void OverrideMap::recordMentions(Node Types) {
  if (!Types.isObject() || (Finished.empty() && Open.empty()))
    return;
  std::vector<Layer *> Blocks = Finished;
  Blocks.insert(Blocks.end(), Open.rbegin(), Open.rend());
  if (BlocksInForce.empty() || BlocksInForce.back() != Blocks)
    BlocksInForce.push_back(std::move(Blocks));
  for (StringRef Type : TypesWithOverrides)
    for (StringRef Name : keyNames(Types.lookup(Type)))
      Mentions[{Type, Name}].push_back(BlocksInForce.size() - 1);
}

void OverrideMap::visit(const ImportTree &Tree) {
  checkStack();
  bool HasBlock = Tree.HasOverrides && hasOverrides(Tree.Own->Body);
  if (HasBlock)
    Open.push_back(Tree.Own);
  for (const auto &Matches : Tree.Entries) {
    // The matches of one glob do not see each other's blocks.
    auto Before = ptrdiff_t(Finished.size());
    std::vector<Layer *> Added;
    for (const ImportTree *Import : Matches) {
      visit(*Import);
      Added.insert(Added.end(), Finished.begin() + Before, Finished.end());
      Finished.resize(Before);
    }
    dropEarlierRepeats(Added);
    llvm::append_range(Finished, Added);
  }
  recordMentions(Tree.Own->Body.lookup("components"));
  if (HasBlock) {
    Open.pop_back();
    Finished.push_back(Tree.Own);
  }
}

OverrideMap::OverrideMap(const ImportTree &Tree) {
  if (Tree.HasOverrides && Tree.HasComponents)
    visit(Tree);
}

SmallVector<Layer *> OverrideMap::filesFor(StringRef Type,
                                           StringRef Name) const {
  SmallVector<Layer *> Layers;
  for (uint32_t Visit : Mentions.lookup({Type, Name})) {
    llvm::append_range(Layers, BlocksInForce[Visit]);
    dropEarlierRepeats(Layers);
  }
  return Layers;
}
