//===- Passes.h - The passes ----------------------------------------------===//
//
// A function goes through the passes as soon as it is lowered, so its ops are
// never kept. Each pass is one file in lib/Lower/Passes, which says what it
// does, and one row of the table in PassManager.cpp. Printing, timing and
// verifying are done there for all of them.
//
// The passes that work on a whole run, once its layers are known, are in
// Link/LinkPasses.h.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LOWER_PASSES_H
#define TONY_LOWER_PASSES_H

#include "tony/Lower/FunctionBuilder.h"

#include "llvm/ADT/BitVector.h"

namespace tony {

struct PassContext {
  Machine &M;
  /// Where thread-env may put what it lifts; null if it must lift nothing.
  LiftedFunctions *Lifted;
};

/// A pass returns how many changes it made.
unsigned threadEnv(OpFunction &F, PassContext &Context);
unsigned checkUnsafe(OpFunction &F, PassContext &Context);
unsigned constantFold(OpFunction &F, PassContext &Context);
unsigned deadBranches(OpFunction &F, PassContext &Context);
unsigned countRanges(OpFunction &F, PassContext &Context);
unsigned fuseLoops(OpFunction &F, PassContext &Context);
unsigned forwardFields(OpFunction &F, PassContext &Context);

/// The native that \p O calls, or null.
const NativeInfo *nativeOf(const Op &O, const Registry &Natives);

/// Returns a bit for each op of \p F, which is set if some path leads to the
/// op.
llvm::BitVector findReachableOps(const OpFunction &F);
/// Removes the other ops, and returns how many they were.
unsigned removeUnreachable(OpFunction &F);

/// Runs the passes over \p F.
void runPasses(OpFunction &F, PassContext &Context, StringRef Role);

/// Allocates registers and returns the Function node.
Node encodeFunction(Arena &A, const OpFunction &F);

SmallVector<StringRef> functionPassNames();

/// Watches the passes for -emit=ops, -print-after, -time-passes and -stats. A
/// run that has one compiles on a single thread.
class PassInstrumentation {
public:
  /// Receives the ops as they were lowered, if set.
  raw_ostream *Lowered = nullptr;
  /// Receives the output of the passes named in PrintAfter.
  raw_ostream *Printed = nullptr;
  std::vector<std::string> PrintAfter;

  bool printsAfter(StringRef Pass) const {
    return Printed && llvm::is_contained(PrintAfter, Pass);
  }

  /// Runs \p Body, which returns a count of changes, as a part of \p Pass.
  void measure(StringRef Pass, function_ref<unsigned()> Body);

  void printTimes(raw_ostream &OS) const;
  void printStatistics(raw_ostream &OS) const;

private:
  struct Total {
    StringRef Pass;
    uint64_t Runs = 0, Changes = 0, Nanoseconds = 0;
  };
  std::vector<Total> Totals;
};

} // namespace tony

#endif // TONY_LOWER_PASSES_H
