//===- TonyFaults.cpp - Definitions that never end or match ---------------===//

#include "Schema/Check.h"
#include "Schema/TonySchema.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

using namespace tony;
using namespace tony::schema;

/// Whether the children of \p P are always tried on the node that it is.
static bool staysOnNode(const Pattern &P) {
  return P.Is == Pattern::And || P.Is == Pattern::Or || P.Is == Pattern::Not ||
         P.Is == Pattern::Nullable ||
         (P.Is == Pattern::Ordinary && P.Written.tag() == "subtree");
}

static void forEachReference(const Pattern &P, bool OnlyOnNode,
                             function_ref<void(const Pattern &)> Visit) {
  checkStack();
  if (P.Is == Pattern::Reference)
    Visit(P);
  else if (!OnlyOnNode || staysOnNode(P))
    for (const Pattern *Child : P.Children)
      forEachReference(*Child, OnlyOnNode, Visit);
}

//===--- Loops ------------------------------------------------------------===//

namespace {
struct LoopFinder {
  void visit(size_t Part, SourceLoc From);

  const Machine &M;
  const TonySchema &Schema;
  llvm::BitVector Done;
  SmallVector<size_t> Trail;
};
} // namespace

void LoopFinder::visit(size_t Part, SourceLoc From) {
  if (Done[Part])
    return;
  if (size_t *Start = llvm::find(Trail, Part); Start != Trail.end()) {
    SmallVector<StringRef> Names;
    for (size_t Step : llvm::make_range(Start, Trail.end()))
      Names.push_back(Schema.Parts[Step].Name);
    failLoop(Names, From);
  }
  if (Trail.size() >= M.Run.Max.Depth)
    failTooManyReferences(M, From);
  Trail.push_back(Part);
  forEachReference(*Schema.Parts[Part].Body, /*OnlyOnNode=*/true,
                   [&](const Pattern &Use) { visit(Use.Part, Use.Loc); });
  Trail.pop_back();
  Done.set(Part);
}

//===--- Kinds ------------------------------------------------------------===//

/// The kinds that \p P may match, given those \p OfParts.
static KindSet kindsOf(const Pattern &P, ArrayRef<KindSet> OfParts) {
  checkStack();
  KindSet Kinds = P.Is == Pattern::Or ? NoKinds : P.Kinds;
  switch (P.Is) {
  case Pattern::Reference:
    return OfParts[P.Part];
  case Pattern::Nullable:
    return NullBit | kindsOf(*P.Children[0], OfParts);
  case Pattern::Not:
    return P.Children[0]->Is == Pattern::OfKinds ? ~P.Children[0]->Kinds
                                                 : AllKinds;
  case Pattern::And:
    for (const Pattern *Child : P.Children)
      Kinds &= kindsOf(*Child, OfParts);
    return Kinds;
  case Pattern::Or:
    for (const Pattern *Child : P.Children)
      Kinds |= kindsOf(*Child, OfParts);
    return Kinds;
  case Pattern::Object:
  case Pattern::Array:
    for (const Pattern *Child : P.Children)
      if (kindsOf(*Child, OfParts) == NoKinds)
        return NoKinds;
    return Kinds;
  default:
    return Kinds;
  }
}

/// For each part, the parts that it refers to.
using PartGraph = std::vector<SmallVector<size_t, 2>>;

/// Every part starts with no kind, and gains kinds until nothing changes.
static std::vector<KindSet> solveKinds(const TonySchema &Schema,
                                       const PartGraph &Uses) {
  PartGraph Users(Uses.size());
  llvm::SetVector<size_t> Stale;
  for (size_t Part = 0; Part != Uses.size(); ++Part) {
    Stale.insert(Part);
    for (size_t Used : Uses[Part])
      Users[Used].push_back(Part);
  }
  std::vector<KindSet> Kinds(Uses.size(), NoKinds);
  while (!Stale.empty()) {
    size_t Part = Stale.pop_back_val();
    KindSet New = kindsOf(*Schema.Parts[Part].Body, Kinds);
    if (std::exchange(Kinds[Part], New) != New)
      Stale.insert(Users[Part].begin(), Users[Part].end());
  }
  return Kinds;
}

static bool reachesItself(size_t Start, const PartGraph &Uses) {
  llvm::SetVector<size_t> Reached(Uses[Start].begin(), Uses[Start].end());
  for (size_t I = 0; I != Reached.size(); ++I)
    Reached.insert(Uses[Reached[I]].begin(), Uses[Reached[I]].end());
  return Reached.contains(Start);
}

void schema::findSchemaFaults(const Machine &M, const TonySchema &Schema) {
  size_t Count = Schema.Parts.size();
  LoopFinder Loops{M, Schema, llvm::BitVector(Count)};
  PartGraph Uses(Count);
  for (size_t Part = 0; Part != Count; ++Part) {
    Loops.visit(Part, Schema.Parts[Part].Loc);
    forEachReference(
        *Schema.Parts[Part].Body, /*OnlyOnNode=*/false,
        [&](const Pattern &Use) { Uses[Part].push_back(Use.Part); });
  }

  std::vector<KindSet> Kinds = solveKinds(Schema, Uses);
  size_t Blamed = llvm::find(Kinds, NoKinds) - Kinds.begin();
  if (Blamed == Count)
    return;
  // A part often matches nothing only because another does, so blame that one.
  for (llvm::BitVector Seen(Count); !Seen[Blamed];) {
    Seen.set(Blamed);
    for (size_t Used : Uses[Blamed])
      if (Kinds[Used] == NoKinds)
        Blamed = Used;
  }
  const TonySchema::Definition &Empty = Schema.Parts[Blamed];
  fail(Empty.Loc,
       "'" + Empty.Name +
           (reachesItself(Blamed, Uses)
                ? "' is an impossible cycle: no finite document matches it"
                : "' is unsatisfiable: no document matches it"));
}
