//===- ThreadEnv.cpp - Bind code to the environment -----------------------===//
//
// Turns each name that is written in the code into a slot:
//
//   env.get r1, "stage", missing=error   ==>   env.slot r1, s0:stage, …
//
// and lifts a marker that depends on the environment alone out of a pattern or
// a patch, so that it is evaluated once and not in each document:
//
//   marker r2, fn0, @.image     ==>   lifted r2, index=0
//
// It leaves alone a marker that reads the document. A name stays a name in code
// that is compiled after the slots have been bound, unless it has one already.
// No value is folded in: the same code may be run again with other values.
//
//===----------------------------------------------------------------------===//

#include "tony/Lower/Passes.h"
#include "tony/VM/Bytecode.h"

using namespace tony;

static bool bindName(const OpFunction &F, Op &O, Machine &M) {
  auto Read = O.as<ops::EnvGet>();
  if (!Read.Name.isConstant())
    return false;
  StringRef Name = F.constant(Read.Name).getString();
  std::optional<size_t> Slot =
      M.AddsSlots ? M.Run.Slots.add(Name) : M.Run.Slots.find(Name);
  if (!Slot)
    return false;
  O.Code = Opcode::EnvSlot;
  O.Operands = {Read.Result, Operand::immediate(*Slot), Read.Missing};
  return true;
}

static bool liftMarker(const OpFunction &F, Op &O, LiftedFunctions *Lifted) {
  auto [Result, Function] = O.as<ops::Marker>();
  Node Marker = F.constant(Function);
  if (!Lifted || CompiledFunction(Marker).has(ReadsDocument))
    return false;
  O.Code = Opcode::Lifted;
  O.Operands = {Result, Operand::immediate(Lifted->size())};
  Lifted->push_back(Marker);
  return true;
}

unsigned tony::threadEnv(OpFunction &F, PassContext &Context) {
  unsigned Changes = 0;
  for (Op &O : F.Ops) {
    if (O.Code == Opcode::EnvGet)
      Changes += bindName(F, O, Context.M);
    else if (O.Code == Opcode::Marker)
      Changes += liftMarker(F, O, Context.Lifted);
  }
  return Changes;
}
