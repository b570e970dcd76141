//===- Attempt.h - Work that may not finish -------------------------------===//
//
// Much of tonyc tries some work without being sure that it is wanted or
// allowed: a worker takes a document, the folder runs an op, -safe looks for
// effects. All of them call attempt(), which ends as done, failed or handed
// off.
//
// Errors follow lld. A run notes one, goes on to the end of its step, and stops
// at that step's Checkpoint, so that one run finds several mistakes.
//
// A *check* is a run that starts no effect, and goes on past the end of a step
// wherever the next can do without the parts that failed. Its errors join the
// machine's warnings. A part that failed or needed an effect leaves a *gap*,
// and whatever may hang on a gap is left out in turn, so that no error is
// reported that a real run would not have.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_ATTEMPT_H
#define TONY_VM_ATTEMPT_H

#include "tony/VM/Machine.h"

namespace tony {

/// How some work ended, and what it had to say.
struct Attempt {
  Ending How = Ending::Done;
  Diagnostics Warnings;
  /// Set if it failed.
  std::optional<Failure> Error;
  /// Meaningful if it handed off.
  Handoff::Reason Why = Handoff::Effect;

  bool isDone() const { return How == Ending::Done; }
  bool isSilent() const { return isDone() && Warnings.empty(); }

  /// Gives the warnings to \p M.
  void keepWarnings(Machine &M);
  /// The same, and then throws whatever ended the work, as if \p M had done it.
  void replay(Machine &M);
};

/// Runs \p Work, restrained by at least \p Limit. Unless it is done in silence,
/// the machine's warnings and budget are put back as they were. Nothing else
/// needs undoing, because nodes never change and a cell that is left unfinished
/// can be forced again.
Attempt attempt(Machine &M, Restraint Limit, function_ref<void()> Work);

/// Gathers the errors of one step, whose parts do not depend on one another.
///
/// After the first error the machine starts no effect, so a later part that
/// needs one is left out in silence. So is one that needs a value which has
/// failed, and an error that is found again is kept only once.
class Checkpoint {
public:
  explicit Checkpoint(Machine &M) : M(M), HadFailed(M.HasFailed) {}
  Checkpoint(const Checkpoint &) = delete;
  ~Checkpoint() { M.HasFailed = HadFailed; }

  /// A step stops when this many of its parts have failed. Each may have taken
  /// all the time that -max-steps allows.
  static constexpr size_t MostFailures = 20;

  /// Runs \p Part, unless the step has stopped, and returns whether it was
  /// done.
  bool run(function_ref<void()> Part);
  void add(const Failure &Error);

  /// Ends the step. Throws its errors, as one Failure, if it has any.
  void pass() {
    if (LLVM_UNLIKELY(Errors || IsIncomplete))
      stop();
  }
  /// The same, except that a check reports the errors and goes on. Returns
  /// whether every part was done.
  bool passOrGoOn() { return LLVM_LIKELY(!Errors && !IsIncomplete) || goOn(); }

private:
  [[noreturn]] void stop();
  bool goOn();

  Machine &M;
  const bool HadFailed;
  bool IsIncomplete = false;
  size_t Failures = 0;
  std::unique_ptr<Failure> Errors;
};

/// Runs \p Part as a step of its own, which a check can do without. Returns
/// whether it was done.
inline bool goOnAfter(Machine &M, function_ref<void()> Part) {
  Checkpoint Errors(M);
  Errors.run(Part);
  return Errors.passOrGoOn();
}

/// As force(), but a failure holds the errors of all the parts of \p C.
Node forceEveryPart(Machine &M, Cell &C);

} // namespace tony

#endif // TONY_VM_ATTEMPT_H
