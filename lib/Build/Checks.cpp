//===- Checks.cpp - Checking the shape of a build file --------------------===//

#include "Checks.h"

using namespace tony;

void tony::warnOfUnknownKeys(Machine &M, Node Object, ArrayRef<StringRef> Known,
                             StringRef Where,
                             ArrayRef<std::pair<StringRef, StringRef>> Twins) {
  for (Entry E : Object.entries()) {
    if (llvm::is_contained(Known, E.name()))
      continue;
    std::string Hint = didYouMean(E.name(), Known);
    for (auto [Theirs, Ours] : Twins)
      if (E.name() == Theirs)
        Hint = ("; did you mean '" + Ours + "'?").str();
    warn(M.Warnings, {E.Key.loc(), E.name().size()},
         "unknown key '" + E.name() + "' in " + Where + Hint);
  }
}

Node tony::requireKind(Node Value, Kind Wanted, const Twine &Key,
                       SourceLoc Loc) {
  if (!Value.is(Wanted))
    fail(Loc ? Loc : Value.loc(),
         Key + " must be " + describe(Wanted) + ", not " + describe(Value));
  return Value;
}
