//===- Unreachable.cpp - Remove the ops that nothing leads to -------------===//
//
// Lowering emits the parts of a construct one after another, so it may leave
// ops behind a `ret` or a `jump` that no label leads to:
//
//     ret true                   ==>   ret true
//   .no:
//     ret false
//
// They are removed before the first pass, so no dump shows them, even under
// -O0.
//
//===----------------------------------------------------------------------===//

#include "tony/Lower/Passes.h"

using namespace tony;

llvm::BitVector tony::findReachableOps(const OpFunction &F) {
  SmallVector<size_t, 8> Positions(F.NumLabels), Pending{0};
  for (size_t At = 0; At != F.Ops.size(); ++At)
    if (F.Ops[At].Code == Opcode::Label)
      Positions[F.Ops[At].as<ops::Label>().Self.index()] = At;

  llvm::BitVector Reached(F.Ops.size());
  while (!Pending.empty()) {
    for (size_t At = Pending.pop_back_val();
         At < Reached.size() && !Reached[At]; ++At) {
      const Op &O = F.Ops[At];
      Reached.set(At);
      for (Operand Target : O.Operands)
        if (Target.form() == Operand::Label)
          Pending.push_back(Positions[Target.index()]);
      if (O.Code == Opcode::Jump || O.Code == Opcode::Return)
        break;
    }
  }
  return Reached;
}

/// A quick test that most functions pass: each op after a `jump` or a `ret` is
/// a label that an earlier op goes to.
static bool isPlainlyReachable(const OpFunction &F) {
  uint64_t Targets = 0;
  bool FallsThrough = true;
  for (const Op &O : F.Ops) {
    if (!FallsThrough && (O.Code != Opcode::Label || F.NumLabels > 64 ||
                          !(Targets >> O.Operands[0].index() & 1)))
      return false;
    FallsThrough = O.Code != Opcode::Jump && O.Code != Opcode::Return;
    if (!O.Operands.empty() && O.Operands.back().form() == Operand::Label)
      Targets |= uint64_t(1) << O.Operands.back().index() % 64;
  }
  return true;
}

unsigned tony::removeUnreachable(OpFunction &F) {
  if (isPlainlyReachable(F))
    return 0;
  llvm::BitVector Reached = findReachableOps(F);
  size_t Kept = 0;
  for (size_t At : Reached.set_bits())
    if (Kept++ != At)
      F.Ops[Kept - 1] = std::move(F.Ops[At]);
  F.Ops.truncate(Kept);
  return Reached.size() - Kept;
}
