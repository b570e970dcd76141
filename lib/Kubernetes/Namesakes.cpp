//===- Namesakes.cpp - The objects that once had one name -----------------===//

#include "Namesakes.h"

using namespace tony;
using namespace tony::k8s;

bool Named::wasOfType(const TypeName &Pattern) const {
  return llvm::any_of(
      Earlier, [&](const Identity &Id) { return Id.Type.matches(Pattern); });
}

static bool endAlike(ArrayRef<Node> Left, ArrayRef<Node> Right,
                     bool NoneFitsAll) {
  if (Left.empty() || Right.empty())
    return NoneFitsAll || Left.size() == Right.size();
  for (; !Left.empty() && !Right.empty();
       Left = Left.drop_back(), Right = Right.drop_back())
    if (Left.back().getString() != Right.back().getString())
      return false;
  return true;
}

bool Named::endsLike(const Named &Other, bool NoneFitsAll) const {
  return endAlike(Prefixes, Other.Prefixes, NoneFitsAll) &&
         endAlike(Suffixes, Other.Suffixes, NoneFitsAll);
}

static void addOnce(Namesakes::List &To, const Named &Object) {
  if (To.empty() || To.back() != &Object)
    To.push_back(&Object);
}

void Namesakes::add(const Named &Object) { addOnce(All, Object); }

void Namesakes::AffixIndex::add(const Named &Object, ArrayRef<Node> Affixes) {
  std::string End;
  for (Node Affix : llvm::reverse(Affixes)) {
    ByEnd[End].push_back(&Object);
    End += Affix.getString();
  }
  ByWhole[End].push_back(&Object);
}

Namesakes::Lists Namesakes::AffixIndex::find(ArrayRef<Node> Affixes) {
  std::string End;
  Lists Found{&ByWhole[End]};
  for (Node Affix : llvm::reverse(Affixes))
    Found.push_back(&ByWhole[End += Affix.getString()]);
  Found.push_back(&ByEnd[End]);
  return Found;
}

Namesakes::List Namesakes::near(const Named &Referrer,
                                ArrayRef<StringRef> Homes) {
  constexpr size_t FewNamesakes = 8;
  if (All.size() <= FewNamesakes)
    return All;
  if (!Filed) {
    Filed = std::make_unique<Index>();
    for (const Named *Object : All) {
      for (StringRef Home :
           {Object->Home, Object->FirstHome, Object->Now.Namespace})
        addOnce(Filed->ByHome[Home], *Object);
      Filed->Prefixes.add(*Object, Object->Prefixes);
      Filed->Suffixes.add(*Object, Object->Suffixes);
    }
  }

  Lists InHomes;
  for (StringRef Home : Homes)
    InHomes.push_back(&Filed->ByHome[Home]);
  auto SizeOf = [](const Lists &Some) {
    size_t Size = 0;
    for (const List *Part : Some)
      Size += Part->size();
    return Size;
  };
  Lists Fewest = std::min(
      {Homes.empty() ? Lists{&All} : InHomes,
       Filed->Prefixes.find(Referrer.Prefixes),
       Filed->Suffixes.find(Referrer.Suffixes)},
      [&](const Lists &A, const Lists &B) { return SizeOf(A) < SizeOf(B); });

  List Found;
  for (const List *Part : Fewest)
    Found.append(*Part);
  llvm::sort(Found);
  Found.erase(std::unique(Found.begin(), Found.end()), Found.end());
  return Found;
}
