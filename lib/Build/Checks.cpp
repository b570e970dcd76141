//===- Checks.cpp - Checking the shape of a build file --------------------===//

#include "Checks.h"

using namespace tony;

void tony::warnOfUnknownKeys(Machine &M, Node Object, ArrayRef<StringRef> Known,
                             StringRef Where) {
  for (Entry E : Object.entries())
    if (!llvm::is_contained(Known, E.name()))
      warn(M.Warnings, {E.Key.loc(), E.name().size()},
           "unknown key '" + E.name() + "' in " + Where +
               didYouMean(E.name(), Known));
}

Node tony::requireKind(Node Value, Kind Wanted, const Twine &Key,
                       SourceLoc Loc) {
  if (!Value.is(Wanted))
    fail(Loc ? Loc : Value.loc(),
         Key + " must be " + describe(Wanted) + ", not " + describe(Value));
  return Value;
}
