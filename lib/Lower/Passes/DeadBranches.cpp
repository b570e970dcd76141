//===- DeadBranches.cpp - Remove branches that are never taken ------------===//
//
// Settles each branch on a constant, and deletes what can then not be reached:
//
//     jfalse true, .else
//     move r0, "a"
//     jump .done                ==>   move r0, "a"
//   .else:
//     move r0, "b"
//   .done:
//
// A branch stays if the code behind it reads the environment or may have an
// effect. The link passes find those in the bytecode, and what -safe refuses
// must be the same with and without optimisation.
//
//===----------------------------------------------------------------------===//

#include "tony/Lower/Passes.h"

using namespace tony;

/// Whether \p O, a branch on a constant, is taken.
static std::optional<bool> outcomeOf(const OpFunction &F, const Op &O) {
  if (O.info().Roles != "vl" || !O.as<ops::JumpIf>().Value.isConstant())
    return std::nullopt;
  Node Tested = F.constant(O.as<ops::JumpIf>().Value);
  if ((O.Code == Opcode::JumpIf || O.Code == Opcode::JumpUnless) &&
      Tested.isBool())
    return Tested.getBool() == (O.Code == Opcode::JumpIf);
  if (O.Code == Opcode::JumpIfNil || O.Code == Opcode::JumpUnlessNil)
    return Tested.isNull() == (O.Code == Opcode::JumpIfNil);
  return std::nullopt;
}

static bool mattersToLinking(const OpFunction &F, const Op &O,
                             const Registry &Natives) {
  if (const NativeInfo *Native = nativeOf(O, Natives);
      Native && (Native->Effects ||
                 (Native->Traits & ~(NativeInfo::Lazy | NativeInfo::Impure |
                                     NativeInfo::Moves))))
    return true;
  return O.Code == Opcode::EnvGet || O.Code == Opcode::EnvSlot ||
         O.Code == Opcode::EnvAll || llvm::any_of(O.Operands, [&](Operand V) {
           // These may hold functions, which the link step follows.
           return V.isConstant() && (F.constant(V).is(Kind::Function) ||
                                     F.constant(V).has(Node::Waiting));
         });
}

/// Whether the ops of \p F that cannot run include one that linking must see.
static bool hidesFromLinking(const OpFunction &F, const Registry &Natives) {
  llvm::BitVector Reached = findReachableOps(F);
  for (size_t At = 0; At != F.Ops.size(); ++At)
    if (!Reached[At] && mattersToLinking(F, F.Ops[At], Natives))
      return true;
  return false;
}

/// Returns the op that does what the branch \p O does when it is \p Taken or
/// not.
static Op settled(OpFunction &F, const Op &O, bool Taken) {
  // A label that nothing names is the op that does nothing.
  return Taken
             ? Op{Opcode::Jump, {}, {O.as<ops::JumpIf>().Target}}
             : Op{Opcode::Label, {}, {Operand(Operand::Label, F.NumLabels++)}};
}

/// Removes each jump to the very next op, and then the labels that nothing
/// names.
static void removeIdleJumps(OpFunction &F) {
  llvm::BitVector Named(F.NumLabels);
  for (size_t At = 0; At != F.Ops.size(); ++At) {
    Op &O = F.Ops[At];
    if (O.Code == Opcode::Jump && At + 1 != F.Ops.size() &&
        F.Ops[At + 1].Code == Opcode::Label &&
        F.Ops[At + 1].Operands == O.Operands)
      O = settled(F, O, /*Taken=*/false);
    for (Operand Target : O.Operands)
      if (O.Code != Opcode::Label && Target.form() == Operand::Label)
        Named.set(Target.index());
  }
  Named.resize(F.NumLabels);
  llvm::erase_if(F.Ops, [&](const Op &O) {
    return O.Code == Opcode::Label && !Named[O.as<ops::Label>().Self.index()];
  });
}

unsigned tony::deadBranches(OpFunction &F, PassContext &Context) {
  // Each trial walks the whole function, so a huge one gets only so many.
  constexpr unsigned MostTrials = 256;
  unsigned Changes = 0, Trials = 0;
  for (Op &O : F.Ops) {
    std::optional<bool> Taken = outcomeOf(F, O);
    if (!Taken || ++Trials > MostTrials)
      continue;
    Op Branch = std::exchange(O, settled(F, O, *Taken));
    if (hidesFromLinking(F, Context.M.Run.Natives))
      O = Branch;
    else
      ++Changes;
  }
  if (Changes) {
    removeUnreachable(F);
    removeIdleJumps(F);
  }
  return Changes;
}
