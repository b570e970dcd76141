//===- Lineage.cpp - What became of the parts of a source -----------------===//

#include "tony/Diff/Lineage.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"

#include <optional>
#include <unordered_map>

using namespace tony;

namespace {
/// Pairs the children of two containers, by one clue after another.
class Pairing {
public:
  using Clue = std::optional<uint64_t>;

  Pairing(Node Before, Node After)
      : Origins(After.size(), Node::NotFound), Before(Before), After(After),
        Taken(Before.size()) {}

  void pair(size_t Old, size_t New) {
    Origins[New] = Old;
    Taken[Old] = true;
  }
  /// Pairs, in order, the free children for which \p ClueOf gives the same.
  void pairBy(function_ref<Clue(Node Container, size_t Index)> ClueOf);
  /// Takes each new element that is free for the one whose place it has.
  void pairByPlace();
  bool hasMoved() const;

  SmallVector<size_t> Origins;

private:
  Node Before, After;
  SmallVector<bool> Taken;
};
} // namespace

void Pairing::pairBy(function_ref<Clue(Node, size_t)> ClueOf) {
  if (!llvm::is_contained(Origins, Node::NotFound))
    return;
  std::unordered_map<uint64_t, SmallVector<size_t, 1>> Free;
  for (size_t I = Before.size(); I--;)
    if (Clue Found = Taken[I] ? Clue() : ClueOf(Before, I))
      Free[*Found].push_back(I);
  for (size_t I = 0; I != After.size() && !Free.empty(); ++I) {
    Clue Own = Origins[I] == Node::NotFound ? ClueOf(After, I) : Clue();
    if (auto Found = Own ? Free.find(*Own) : Free.end();
        Found != Free.end() && !Found->second.empty())
      pair(Found->second.pop_back_val(), I);
  }
}

static Pairing::Clue nameClue(Node List, size_t Index) {
  Node Name = childAt(List, Index).lookup("name");
  return Name.isAbsent() ? Pairing::Clue() : hashValue(Name);
}

static Pairing::Clue positionClue(Node Container, size_t Index) {
  SourceLoc Loc = childAt(Container, Index).loc();
  return Loc ? Pairing::Clue(Loc.Offset) : std::nullopt;
}

void Pairing::pairByPlace() {
  size_t Next = 0;
  for (size_t I = 0; I != After.size(); ++I) {
    if (Origins[I] != Node::NotFound) {
      Next = Origins[I] + 1;
    } else if (Next < Before.size() && !Taken[Next]) {
      // Two elements with different names are different things.
      if (!nameClue(Before, Next) || !nameClue(After, I))
        pair(Next, I);
      ++Next;
    }
  }
}

bool Pairing::hasMoved() const {
  for (size_t I = 0; I != Origins.size(); ++I)
    if (Origins[I] != I && Origins[I] != Node::NotFound)
      return true;
  return false;
}

SmallVector<size_t> tony::findOrigins(Node Before, Node After) {
  Pairing Children(Before, After);
  if (After.isObject()) {
    for (size_t I = 0; I != After.size(); ++I)
      if (Entry E = After.entries()[I]; !E.isMerge())
        if (size_t Old = Before.find(E.name()); Old != Node::NotFound)
          Children.pair(Old, I);
    // This finds a key that was renamed, and a merge entry.
    Children.pairBy(positionClue);
    return std::move(Children.Origins);
  }
  for (size_t I = 0; I != std::min(Before.size(), After.size()); ++I)
    if (Before.size() == After.size() &&
        positionClue(Before, I) == positionClue(After, I))
      Children.pair(I, I);
  Children.pairBy(positionClue);
  Children.pairBy(nameClue);
  // A plain list is patched by position, whatever its values are.
  if (Before.size() != After.size() || Children.hasMoved())
    Children.pairBy([](Node List, size_t I) {
      return Pairing::Clue(hashValue(childAt(List, I)));
    });
  Children.pairByPlace();
  return std::move(Children.Origins);
}

Node tony::keepComments(Arena &A, Node Source, Node Result) {
  constexpr auto Comments = Node::Attachment::Comments;
  // A new node that is not computed was moved here, and its comments with it.
  // One that is computed may be a copy, whose comments stay with the original.
  if (Result.isSame(Source) || Result.isAbsent() ||
      (Source.isAbsent() && !Result.has(Node::Data)))
    return Result;
  if (Result.isContainer()) {
    SmallVector<size_t> Origins(Result.size(), Node::NotFound);
    if (Source.kind() == Result.kind())
      Origins = findOrigins(Source, Result);
    Result = mapChildrenKeepingStyle(A, Result, [&](Node Child, size_t I) {
      return keepComments(A,
                          Origins[I] == Node::NotFound
                              ? Node::absent()
                              : childAt(Source, Origins[I]),
                          Child);
    });
  }
  if (Result.get(Comments).isSame(Source.get(Comments)))
    return Result;
  return Result.set(A, Comments, Source.get(Comments));
}
