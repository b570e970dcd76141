//===- ConstantFold.cpp - Work out what needs no input --------------------===//
//
// Runs an op whose operands are all constants, and gives its uses the result:
//
//   mul r1, 60, 60
//   add r2, r0, r1              ==>   add r2, r0, 3600
//   if.lt 1, 2, .else           ==>   jfalse true, .else
//
// The answer comes from the VM, so it cannot differ from that of a run. An op
// is left alone if it fails or warns, which must happen only when it is
// reached; if it builds elements, which count against the run's limit; and if
// its result is long or is of a kind that a .tbc file cannot hold.
//
//===----------------------------------------------------------------------===//

#include "tony/Lower/Passes.h"
#include "tony/VM/Attempt.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace tony;

static constexpr size_t LongestString = 1024;
static constexpr Machine::Budget Allowance{.Steps = 1000, .Elements = 1000};

static bool isComparisonBranch(Opcode Code) {
  return Code >= Opcode::IfEqual && Code <= Opcode::IfGreaterEqual;
}

/// Whether the result of \p O depends on its operands alone.
static bool isPure(const Op &O, const Registry &Natives) {
  if (O.Code == Opcode::Call)
    return Natives.natives()[O.as<ops::Call>().Native.index()].isFoldable();
  return O.Code >= Opcode::Add && O.Code <= Opcode::IfGreaterEqual;
}

static bool isFoldable(const Op &O, const Registry &Natives) {
  return isPure(O, Natives) &&
         llvm::none_of(ArrayRef<Operand>(O.Operands)
                           .drop_front(!isComparisonBranch(O.Code)),
                       [](Operand Input) { return Input.isRegister(); });
}

/// Returns a function that gives the value of \p O, or of its test.
static Node isolate(Arena &A, const OpFunction &F, const Op &O) {
  OpBuilder B(F.Loc, 0);
  SmallVector<Operand, 8> Inputs;
  for (Operand Input : O.Operands)
    if (Input.isConstant())
      Inputs.push_back(B.constant(F.constant(Input)));
    else if (Input.form() == Operand::Immediate)
      Inputs.push_back(Input);
  Opcode Code = O.Code;
  if (isComparisonBranch(Code))
    Code = Opcode(int(Code) - int(Opcode::IfEqual) + int(Opcode::Equal));
  B.emit(Opcode::Return, {}, B.emitValue(Code, O.Range, {}, Inputs));
  return encodeFunction(A, B.function());
}

static std::optional<Node> tryToRun(Machine &M, Node Function) {
  llvm::SaveAndRestore<Machine::Budget> Small(M.Left, Allowance);
  Node Result;
  if (attempt(M, Restraint::NoEffects, [&] { Result = M.call(Function, {}); })
          .isSilent() &&
      M.Left.Elements == Allowance.Elements && Result.kind() <= Kind::Object &&
      !(Result.isString() && Result.size() > LongestString))
    return Result;
  return std::nullopt;
}

/// Whether check-unsafe would judge \p O by its constant operands.
static bool readsPath(const Op &O, const Registry &Natives) {
  return O.Code == Opcode::Call &&
         (Natives.natives()[O.as<ops::Call>().Native.index()].Traits &
          NativeInfo::ReadsPath);
}

unsigned tony::constantFold(OpFunction &F, PassContext &Context) {
  Machine &M = Context.M;
  const Registry &Natives = M.Run.Natives;
  if (llvm::none_of(F.Ops, [&](const Op &O) { return isFoldable(O, Natives); }))
    return 0;

  // A constant can replace a register that only one op writes.
  struct Register {
    unsigned Writes = 0;
    bool Pinned = false;
    std::optional<Operand> Value;
  };
  SmallVector<Register, 16> Registers(F.NumRegisters);
  for (const Op &O : F.Ops)
    for (size_t I = 0; I != O.Operands.size(); ++I)
      if (Operand R = O.Operands[I]; R.isRegister()) {
        Registers[R.index()].Writes += O.info().roleOf(I) != 'v';
        Registers[R.index()].Pinned |=
            R.index() < F.NumParameters || readsPath(O, Natives);
      }

  unsigned Changes = 0;
  auto Fold = [&](Op &O) {
    for (Operand &Input : O.Operands)
      if (Input.isRegister())
        Input = Registers[Input.index()].Value.value_or(Input);
    std::optional<Node> Result;
    if (isFoldable(O, Natives))
      Result = tryToRun(M, isolate(M.Memory, F, O));
    if (!Result)
      return;
    ++Changes;
    Operand Value = F.addConstant(*Result), Target = O.Operands[0];
    if (isComparisonBranch(O.Code)) {
      O = {
          Opcode::JumpUnless, O.Range, {Value, O.as<ops::IfEqual>().Otherwise}};
      return;
    }
    O = {Opcode::Move, {}, {Target, Value}};
    if (Register &R = Registers[Target.index()]; R.Writes == 1 && !R.Pinned)
      R.Value = Value;
  };
  llvm::for_each(F.Ops, Fold);
  llvm::erase_if(F.Ops, [&](const Op &O) {
    return O.Code == Opcode::Move &&
           Registers[O.as<ops::Move>().Result.index()].Value;
  });
  return Changes;
}
