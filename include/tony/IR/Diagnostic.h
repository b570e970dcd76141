//===- Diagnostic.h - Errors and warnings ---------------------------------===//
//
// An error ends the work on a value, so it is thrown: fail() raises a Failure,
// and callers on the way up add notes to it. A Checkpoint (VM/Attempt.h)
// gathers the failures of one step into one, which the Driver catches. Trees
// live in arenas, so unwinding has nothing to free. A warning is appended to a
// list that belongs to the document at hand, which keeps the order of messages
// the same for any number of threads.
//
// A message quotes source text and names types. It never shows a computed
// value, which may be a secret.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_IR_DIAGNOSTIC_H
#define TONY_IR_DIAGNOSTIC_H

#include "tony/IR/Source.h"

#include <exception>
#include <optional>

namespace tony {

enum class Severity : uint8_t { Error, Warning, Note };

enum class Lint : uint8_t;

struct Diagnostic {
  struct Note {
    SourceRange Range;
    std::string Message;
  };

  Diagnostic(Severity Level, SourceRange Range, const Twine &Message);

  Diagnostic &note(SourceRange At, const Twine &Text);
  Diagnostic &note(const Twine &Text) { return note({}, Text); }

  Severity Level;
  /// Set if this is a lint (Lint.h).
  std::optional<Lint> Guess;
  SourceRange Range;
  std::string Message;
  std::vector<Note> Notes;
};

using Diagnostics = std::vector<Diagnostic>;

/// An error on its way to the Driver, with those found after it in the same
/// step.
class Failure : public std::exception, public Diagnostic {
public:
  /// What is at fault. The exit status depends on it.
  enum Fault : uint8_t { Input, Usage, RejectedPatch, BrokenRule, OutOfSteps };

  Failure(SourceRange Range, const Twine &Message)
      : Diagnostic(Severity::Error, Range, Message) {}

  explicit Failure(Diagnostic Error) : Diagnostic(std::move(Error)) {}

  const char *what() const noexcept override;

  /// Gives each error a position if it has none yet.
  void locate(SourceRange At);

  /// Adds a note to each error.
  Diagnostic &note(SourceRange At, const Twine &Text);
  Diagnostic &note(const Twine &Text) { return note({}, Text); }

  /// Returns this error and the later ones.
  Diagnostics all() const;

  Fault Cause = Input;
  Diagnostics Later;
};

/// A mistake in the options, for which the exit status is 2.
class UsageFailure : public Failure {
public:
  explicit UsageFailure(const Twine &Message) : Failure({}, Message) {
    Cause = Usage;
  }
};

[[noreturn]] void fail(SourceRange Range, const Twine &Message);
/// Fails with no position. The VM supplies that of the running instruction.
[[noreturn]] void fail(const Twine &Message);

Diagnostic &warn(Diagnostics &List, SourceRange Range, const Twine &Message);

/// Prints \p D in clang's form, with control characters escaped.
void printDiagnostic(raw_ostream &OS, const Diagnostic &D,
                     const SourceManager &Sources, bool Color = false);

/// Whether one character added, dropped or changed, or two neighbours swapped,
/// turns \p A into \p B.
bool isOneEditApart(StringRef A, StringRef B);

/// Returns "; did you mean 'x'?" for the candidate nearest to \p Word, or "" if
/// none is close. \p Sigil goes before the candidate.
std::string didYouMean(StringRef Word, ArrayRef<StringRef> Candidates,
                       StringRef Sigil = "");

} // namespace tony

#endif // TONY_IR_DIAGNOSTIC_H
