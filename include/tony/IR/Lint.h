//===- Lint.h - Warnings that guess at what was meant ---------------------===//
//
// A lint never changes the output. It is raised like any other warning, as
// often as its place is met and whether or not it is wanted, so that what is
// compiled does not depend on the flags. The WarningPolicy sorts that out at
// the end.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_IR_LINT_H
#define TONY_IR_LINT_H

#include "tony/IR/Diagnostic.h"

#include <bitset>
#include <optional>

namespace tony {

enum class Lint : uint8_t {
#define LINT(Id, Name, When, Cure) Id,
#include "tony/IR/Lints.def"
};

struct LintInfo {
  StringRef Name, When, Cure;
};

/// The entries of Lints.def, in the order of the enumeration.
ArrayRef<LintInfo> lints();

/// Fails at \p Range, with the nearest name, if no lint is called \p Name.
Lint lintNamed(StringRef Name, SourceRange Range = {});

/// Adds a lint to \p List. \p Message should say what to write instead.
Diagnostic &lint(Diagnostics &List, Lint Which, SourceRange Range,
                 const Twine &Message);

/// Decides which warnings are shown, and which of those fail the run.
struct WarningPolicy {
  bool HidesAll = false;
  bool FailsOnWarnings = false;
  bool FailsOnLints = false;
  std::bitset<32> LintsOff;

  void turnOff(Lint Which) { LintsOff.set(size_t(Which)); }
  bool shows(const Diagnostic &D) const;
  bool failsOn(const Diagnostic &D) const;
  /// Returns \p Warnings as they are to be printed: each once, with its level
  /// and the flag that governs it.
  Diagnostics apply(Diagnostics Warnings) const;
};

} // namespace tony

#endif // TONY_IR_LINT_H
