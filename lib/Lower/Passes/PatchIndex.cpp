//===- PatchIndex.cpp - Finding the patches that can match ----------------===//

#include "tony/Lower/PatchIndex.h"
#include "tony/IR/Glob.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

/// DenseMap keeps the two highest keys for itself.
static uint64_t keyFor(Node Value) { return hashValue(Value) >> 1; }

static uint64_t keyFor(const FieldTest &Test) {
  return llvm::hash_combine(hashValue(Test.Keys), Test.How,
                            hashValue(Test.Value)) >>
         1;
}

/// Returns sets of pieces of text. What passes \p Test, of a glob or a regular
/// expression, contains a piece of each set.
static RequiredPieces piecesOf(const FieldTest &Test) {
  if (Test.How == FieldTest::Regex)
    return piecesOfRegex(Test.Value.getString());
  RequiredPieces Sets;
  for (const std::string &Piece : literalsOfGlob(Test.Value.getString()))
    if (llvm::isASCII(Piece))
      Sets.push_back({StringRef(Piece).lower()});
  return Sets;
}

static bool testsText(const FieldTest &Test) {
  return Test.How == FieldTest::Glob || Test.How == FieldTest::Regex;
}

/// Returns \p Guards with each glob and regular expression replaced by pieces
/// of text, as tests of the form Glob whose values \p Saver holds.
static GuardList withPieces(const GuardList &Guards, Arena &Saver) {
  GuardList Result;
  for (const Guard &Old : Guards) {
    Guard Any;
    for (const FieldTest &Test : Old) {
      RequiredPieces Sets = testsText(Test) ? piecesOf(Test) : RequiredPieces();
      if (Sets.empty())
        Any.push_back(testsText(Test) ? FieldTest{Test.Keys} : Test);
      // A test that stands alone gives a guard for each of its sets.
      for (const auto &Set : Sets) {
        Guard &Into = &Set == &Sets.back() ? Any : Result.emplace_back();
        for (const std::string &Piece : Set)
          Into.push_back(
              {Test.Keys, FieldTest::Glob, Node::string(Saver.save(Piece))});
        if (&Into != &Any && Old.size() != 1)
          Result.pop_back();
      }
    }
    Result.push_back(std::move(Any));
  }
  return Result;
}

PatchIndex::PatchIndex(ArrayRef<GuardList> Guards)
    : Count(Guards.size()), Fields(1) {
  // A patch is filed under the guard whose tests the fewest others share.
  llvm::DenseMap<uint64_t, uint32_t> Sharers;
  auto CountTests = [&](const GuardList &Own) {
    for (const Guard &G : Own)
      for (const FieldTest &Test : G)
        ++Sharers[keyFor(Test)];
  };
  auto Best = [&](const GuardList &Own, bool WithText) {
    std::pair<size_t, const Guard *> Found{SIZE_MAX, nullptr};
    for (const Guard &G : Own) {
      size_t Others = 0;
      for (const FieldTest &Test : G)
        Others = std::max<size_t>(Others, testsText(Test) && !WithText
                                              ? SIZE_MAX
                                              : Sharers[keyFor(Test)]);
      if (Others < Found.first)
        Found = {Others, &G};
    }
    return Found;
  };
  llvm::for_each(Guards, CountTests);

  // Finding pieces takes time, so it is done only where nothing else will do.
  Arena Saver;
  std::vector<const Guard *> Chosen(Count);
  std::vector<std::pair<uint32_t, GuardList>> ByText;
  for (uint32_t Patch = 0; Patch != Count; ++Patch) {
    auto [Others, Exact] = Best(Guards[Patch], false);
    Chosen[Patch] = Exact;
    if (Others > FewPatches && llvm::any_of(Guards[Patch], [](const Guard &G) {
          return llvm::any_of(G, testsText);
        }))
      ByText.emplace_back(Patch, GuardList());
  }
  if (ByText.size() > FewPatches) {
    for (auto &[Patch, Own] : ByText)
      CountTests(Own = withPieces(Guards[Patch], Saver));
    for (const auto &[Patch, Own] : ByText)
      Chosen[Patch] = Best(Own, true).second;
  }

  for (uint32_t Patch = 0; Patch != Count; ++Patch) {
    if (!Chosen[Patch])
      Unguarded.push_back(Patch);
    else
      for (const FieldTest &Test : *Chosen[Patch])
        file(Patch, Test);
  }
}

PatchIndex::Field &PatchIndex::fieldAt(Node Keys) {
  Field *At = &Fields.front();
  for (Node Key : Keys.elements()) {
    Field **Below;
    if (Key.isNull()) {
      Below = &At->AnyElement;
    } else if (Key.isInt()) {
      auto *Found = llvm::find_if(At->ByPosition, [&](auto &Known) {
        return Known.first == size_t(Key.getInt());
      });
      Below = Found != At->ByPosition.end()
                  ? &Found->second
                  : &At->ByPosition.emplace_back(Key.getInt(), nullptr).second;
    } else {
      Below = &At->ByKey[Key.getString()];
    }
    At = *Below = *Below ? *Below : &Fields.emplace_back();
  }
  return *At;
}

void PatchIndex::file(uint32_t Patch, const FieldTest &Test) {
  Field &F = fieldAt(Test.Keys);
  if (Test.How == FieldTest::Same)
    return F.ByValue[keyFor(Test.Value)].push_back(Patch);
  if (Test.How != FieldTest::Glob)
    return F.IfPresent.push_back(Patch);
  F.ByPiece[Test.Value.getString()].push_back(Patch);
  F.WithPieces.push_back(Patch);
  if (!llvm::is_contained(F.PieceLengths, Test.Value.size()))
    F.PieceLengths.push_back(Test.Value.size());
}

size_t PatchIndex::collect(const Field &F, Node Value,
                           SmallVectorImpl<const Patches *> &Lists) {
  size_t Lookups = 1;
  if (Value.isAbsent())
    return Lookups;
  checkStack();
  if (!F.IfPresent.empty())
    Lists.push_back(&F.IfPresent);

  if (Value.isArray()) {
    for (size_t I = 0; F.AnyElement && I != Value.size(); ++I)
      Lookups += collect(*F.AnyElement, Value.elements()[I], Lists);
    for (auto [Position, Below] : F.ByPosition)
      if (Position < Value.size())
        Lookups += collect(*Below, Value.elements()[Position], Lists);
  } else if (Value.isObject() && F.ByKey.size() <= Value.size()) {
    for (const auto &Below : F.ByKey)
      Lookups += collect(*Below.second, Value.lookup(Below.first()), Lists);
  } else if (Value.isObject()) {
    for (Entry E : Value.entries()) {
      const Field *Below = F.ByKey.lookup(E.name());
      Lookups += Below ? collect(*Below, E.Value, Lists) : 1;
    }
  } else if (auto Found = F.ByValue.find(keyFor(Value));
             Found != F.ByValue.end()) {
    Lists.push_back(&Found->second);
  }
  if (F.WithPieces.empty() || !Value.isString())
    return Lookups;

  // Some letters beyond ASCII have an ASCII letter as their other case.
  if (!llvm::isASCII(Value.getString())) {
    Lists.push_back(&F.WithPieces);
    return Lookups;
  }
  std::string Text = Value.getString().lower();

  for (size_t Length : F.PieceLengths)
    for (size_t At = 0; At + Length <= Text.size(); ++At, ++Lookups)
      if (auto Found = F.ByPiece.find(StringRef(Text).substr(At, Length));
          Found != F.ByPiece.end())
        Lists.push_back(&Found->second);

  return Lookups;
}

size_t PatchIndex::Cursor::next(Node Document, size_t From) {
  size_t First = Index.Count;
  auto Consider = [&](const Patches *Candidates) {
    if (const auto *Found = llvm::lower_bound(*Candidates, From);
        Found != Candidates->end())
      First = std::min<size_t>(First, *Found);
  };
  Consider(&Index.Unguarded);
  if (First == From)
    return From;
  if (!IsCurrent) {
    // Asking about a wide document after each change would cost more than it
    // saves. So patches are just tried until that has cost as much as asking.
    constexpr size_t LookupsPerTry = 16;
    if (Credit) {
      --Credit;
      return From;
    }
    Lists.clear();
    Credit = collect(Index.Fields.front(), Document, Lists) / LookupsPerTry;
    llvm::sort(Lists);
    Lists.erase(std::unique(Lists.begin(), Lists.end()), Lists.end());
    IsCurrent = true;
  }
  llvm::for_each(Lists, Consider);
  return First;
}
