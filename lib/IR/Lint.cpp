//===- Lint.cpp - Warnings that guess at what was meant -------------------===//

#include "tony/IR/Lint.h"

#include <set>

using namespace tony;

ArrayRef<LintInfo> tony::lints() {
  static constexpr LintInfo Table[] = {
#define LINT(Id, Name, When, Cure) {Name, When, Cure},
#include "tony/IR/Lints.def"
  };
  return Table;
}

Lint tony::lintNamed(StringRef Name, SourceRange Range) {
  SmallVector<StringRef> Names;
  for (const LintInfo &Info : lints())
    Names.push_back(Info.Name);
  const StringRef *Found = llvm::find(Names, Name);
  if (Found == Names.end())
    fail(Range, "there is no lint '" + Name + "'" + didYouMean(Name, Names));
  return Lint(Found - Names.begin());
}

Diagnostic &tony::lint(Diagnostics &List, Lint Which, SourceRange Range,
                       const Twine &Message) {
  Diagnostic &D = warn(List, Range, Message);
  D.Guess = Which;
  return D;
}

bool WarningPolicy::shows(const Diagnostic &D) const {
  return D.Level == Severity::Error ||
         (!HidesAll && !(D.Guess && LintsOff[size_t(*D.Guess)]));
}

bool WarningPolicy::failsOn(const Diagnostic &D) const {
  return D.Level == Severity::Warning && shows(D) &&
         (D.Guess ? FailsOnLints : FailsOnWarnings);
}

Diagnostics WarningPolicy::apply(Diagnostics Warnings) const {
  Diagnostics Shown;
  // A patch or a variant may give the same warning many times. The words of a
  // lint may vary with the document, so there its name stands for them.
  std::set<std::pair<uint32_t, std::string>> Seen;
  for (Diagnostic &D : Warnings) {
    StringRef Name = D.Guess ? lints()[size_t(*D.Guess)].Name : "";
    StringRef Identity = D.Guess && D.Range.Loc ? Name : StringRef(D.Message);
    if (!shows(D) || !Seen.emplace(D.Range.Loc.Offset, Identity).second)
      continue;
    bool Fails = failsOn(D);
    if (D.Guess || Fails)
      D.Message += (" [-W" + (D.Guess ? Name : "error") + "]").str();
    if (Fails)
      D.Level = Severity::Error;
    Shown.push_back(std::move(D));
  }
  return Shown;
}
