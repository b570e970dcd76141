//===- Overrides.cpp - Which blocks of overrides reach a component --------===//

#include "Load/Overrides.h"
#include "tony/IR/NodeUtils.h"

using namespace tony;
using namespace tony::stack;

const BlockList *OverrideMap::linkTo(const BlockList *Lower,
                                     const Layer *File) {
  return &Links.try_emplace({Lower, File}, BlockList{File, Lower})
              .first->second;
}

/// Returns \p List with \p File at its end, and no longer in any earlier place.
const BlockList *OverrideMap::append(const BlockList *List, const Layer *File) {
  if (Listed.insert(File).second)
    return linkTo(List, File);
  SmallVector<const Layer *> Later;
  const BlockList *Earlier = List;
  for (; Earlier && Earlier->File != File; Earlier = Earlier->Lower)
    Later.push_back(Earlier->File);
  if (Earlier) {
    List = Earlier->Lower;
    for (const Layer *Next : llvm::reverse(Later))
      List = linkTo(List, Next);
  }
  return linkTo(List, File);
}

const BlockList *OverrideMap::appendAll(const BlockList *List,
                                        const BlockList *More) {
  llvm::SmallDenseSet<const Layer *, 8> Seen;
  SmallVector<const Layer *> HighestFirst;
  for (const BlockList *At : {More, List})
    for (; At; At = At->Lower)
      if (Seen.insert(At->File).second)
        HighestFirst.push_back(At->File);
  const BlockList *Result = nullptr;
  for (const Layer *File : llvm::reverse(HighestFirst))
    Result = linkTo(Result, File);
  return Result;
}

void OverrideMap::finish(const Layer *File) {
  Finished.push_back(
      append(Finished.empty() ? nullptr : Finished.back(), File));
}

void OverrideMap::recordMentions(Node Types) {
  if (!Types.isObject() || (Finished.empty() && Open.empty()))
    return;
  const BlockList *InForce = Finished.empty() ? nullptr : Finished.back();
  // A file that is open and has never been finished is in no list below it.
  for (const Layer *File : llvm::reverse(Open))
    InForce =
        Listed.contains(File) ? append(InForce, File) : linkTo(InForce, File);
  for (StringRef Type : TypesWithOverrides) {
    for (StringRef Name : keyNames(Types.lookup(Type))) {
      // With none hidden, the blocks of earlier mentions are all in force
      // still.
      const BlockList *&Known = Reaching[{Type, Name}];
      Known = Known && Hidden ? appendAll(Known, InForce) : InForce;
    }
  }
}

void OverrideMap::visit(const ImportTree &Tree) {
  checkStack();
  bool HasBlock = Tree.HasOverrides && hasOverrides(Tree.Own->Body);
  if (HasBlock)
    Open.push_back(Tree.Own);
  for (const auto &Matches : Tree.Entries) {
    if (Matches.size() == 1) {
      visit(*Matches[0]);
      continue;
    }
    // The matches of one glob do not see each other's blocks.
    size_t Before = Finished.size();
    std::vector<const Layer *> Added;
    for (const ImportTree *Import : Matches) {
      visit(*Import);
      for (const BlockList *Link : llvm::drop_begin(Finished, Before))
        Added.push_back(Link->File);
      Hidden += Finished.size() - Before;
      Finished.resize(Before);
    }
    Hidden -= Added.size();
    for (const Layer *File : Added)
      finish(File);
  }
  recordMentions(Tree.Own->Body.lookup("components"));
  if (HasBlock) {
    Open.pop_back();
    finish(Tree.Own);
  }
}

OverrideMap::OverrideMap(const ImportTree &Tree) {
  if (Tree.HasOverrides && Tree.HasComponents)
    visit(Tree);
}
