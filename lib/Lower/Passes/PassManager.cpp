//===- PassManager.cpp - Running and watching the passes ------------------===//

#include "tony/Lower/Passes.h"
#include "tony/VM/Bytecode.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>

using namespace tony;

namespace {
struct PassInfo {
  StringLiteral Name;
  unsigned (*Run)(OpFunction &, PassContext &);
  /// Left out under -O0.
  bool Optimises;
};
} // namespace

/// check-unsafe comes before the optimising passes, so that what -safe refuses
/// does not depend on them.
static constexpr PassInfo Passes[] = {
    {"thread-env", threadEnv, false},
    {"check-unsafe", checkUnsafe, false},
    {"constant-fold", constantFold, true},
    {"dead-branches", deadBranches, true},
    {"count-ranges", countRanges, true},
    {"fuse-loops", fuseLoops, true},
    {"forward-fields", forwardFields, true},
};

SmallVector<StringRef> tony::functionPassNames() {
  SmallVector<StringRef> Names;
  for (const PassInfo &Pass : Passes)
    Names.push_back(Pass.Name);
  return Names;
}

/// Whether every operand fits its role and every label is bound once.
[[maybe_unused]] static bool isWellFormed(const OpFunction &F) {
  SmallVector<int> Bindings(F.NumLabels);
  for (const Op &O : F.Ops)
    if (O.Code == Opcode::Label)
      ++Bindings[O.Operands[0].index()];
  auto Fits = [&](Operand O, char Role) {
    switch (O.form()) {
    case Operand::Register:
      return StringRef("dmv").contains(Role) && O.index() < F.NumRegisters;
    case Operand::Constant:
      return Role == 'v' && O.index() < F.Constants.size();
    case Operand::Label:
      return StringRef("lb").contains(Role) && Bindings[O.index()] == 1;
    default:
      return StringRef("ins").contains(Role);
    }
  };
  return llvm::all_of(F.Ops, [&](const Op &O) {
    for (size_t I = 0; I != O.Operands.size(); ++I)
      if (!Fits(O.Operands[I], O.info().roleOf(I)))
        return false;
    return O.info().isVariadic()
               ? O.Operands.size() >= O.info().fixedOperands()
               : O.Operands.size() == O.info().fixedOperands();
  });
}

void tony::runPasses(OpFunction &F, PassContext &Context, StringRef Role) {
  Runtime &Run = Context.M.Run;
  PassInstrumentation *Watcher = Run.Instrumentation;
  auto Print = [&](raw_ostream &OS) {
    printFunction(OS, F, Role, {Run.Natives, Run.Slots, Run.Sources},
                  /*WithCallees=*/false);
  };
  removeUnreachable(F);
  if (Watcher && Watcher->Lowered)
    Print(*Watcher->Lowered);

  for (const PassInfo &Pass : Passes) {
    if (Pass.Optimises && !Run.Optimize)
      continue;
    if (Watcher)
      Watcher->measure(Pass.Name, [&] { return Pass.Run(F, Context); });
    else
      Pass.Run(F, Context);
    assert(isWellFormed(F) && "a pass left malformed ops");
    if (Watcher && Watcher->printsAfter(Pass.Name))
      Print(*Watcher->Printed << "; after " << Pass.Name << '\n');
  }
}

void PassInstrumentation::measure(StringRef Pass,
                                  function_ref<unsigned()> Body) {
  auto Start = std::chrono::steady_clock::now();
  unsigned Changes = Body();
  std::chrono::nanoseconds Took = std::chrono::steady_clock::now() - Start;
  auto Row = llvm::find_if(Totals, [&](Total &T) { return T.Pass == Pass; });
  if (Row == Totals.end())
    Row = Totals.insert(Row, {Pass});
  ++Row->Runs;
  Row->Changes += Changes;
  Row->Nanoseconds += Took.count();
}

void PassInstrumentation::printTimes(raw_ostream &OS) const {
  OS << "pass                        ms\n";
  for (const Total &T : Totals)
    OS << llvm::left_justify(T.Pass, 20)
       << llvm::format("%10.3f\n", T.Nanoseconds / 1e6);
}

void PassInstrumentation::printStatistics(raw_ostream &OS) const {
  OS << "pass                      runs   changes\n";
  for (const Total &T : Totals)
    OS << llvm::left_justify(T.Pass, 20) << llvm::format_decimal(T.Runs, 10)
       << llvm::format_decimal(T.Changes, 10) << '\n';
}
