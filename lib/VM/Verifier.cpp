//===- Verifier.cpp - Checking bytecode that came from a file -------------===//
//
// The interpreter tests kinds but no offsets, so each operand is checked here
// against its role in Opcodes.def. This runs on every function of a .tbc file
// each time that it is loaded.
//
//===----------------------------------------------------------------------===//

#include "tony/VM/Bytecode.h"
#include "tony/VM/Registry.h"

using namespace tony;

[[noreturn]] static void reject(const char *Fault) {
  fail(Twine("a function has ") + Fault);
}

static inline void require(bool Holds, const char *Fault) {
  if (LLVM_UNLIKELY(!Holds))
    reject(Fault);
}

namespace {

struct Verifier {
  void verifyValue(uint32_t Word) const {
    require(Word % sizeof(Node) == 0 && Word < FrameBytes,
            "a register outside its frame");
  }
  void verifyOperand(char Role, uint32_t Word, size_t At, size_t Arguments);
  void verifyInstruction(size_t At);

  ArrayRef<uint32_t> Code;
  ArrayRef<NativeInfo> Natives;
  size_t NumSlots;
  /// Where the constants start and end in the frame, and where that ends.
  size_t FirstConstant, FirstTemporary, FrameBytes;
  SmallVector<uint32_t, 16> Targets;
};

} // namespace

inline void Verifier::verifyOperand(char Role, uint32_t Word, size_t At,
                                    size_t Arguments) {
  if (Role == 'v')
    return verifyValue(Word);
  if (Role == 'd' || Role == 'm') {
    verifyValue(Word);
    require(Word >= FirstTemporary || Word < FirstConstant,
            "a write to a constant");
  } else if (Role == 'l' || Role == 'b') {
    size_t Target = At + int32_t(Word);
    require(Target < Code.size() && (Role == 'b' || Target > At),
            "a jump out of bounds");
    Targets.push_back(Target);
  } else if (Role == 'n') {
    require(Word < Natives.size(), "an unknown native");
    require(Arguments >= Natives[Word].MinArgs &&
                Arguments <= Natives[Word].MaxArgs,
            "a call with the wrong number of arguments");
  } else if (Role == 's') {
    require(Word < NumSlots, "an unknown slot");
  }
}

inline void Verifier::verifyInstruction(size_t At) {
  auto Which = Opcode(Code[At] & 0xff);
  require(size_t(Which) < std::size(OpcodeTable) && Which != Opcode::Label,
          "an unknown opcode");
  require(lengthOfInstruction(&Code[At]) <= Code.size() - At,
          "a cut instruction");
  const OpcodeInfo &Info = infoOf(Which);
  size_t Count = Code[At] >> 16, Fixed = Info.fixedOperands();
  require(Count == Fixed || (Count > Fixed && Info.isVariadic()),
          "the wrong number of operands");

  const uint32_t *Operands = Code.data() + At + InstructionHead;
  // A native is given neither the result's register, nor its own index, nor a
  // place.
  size_t Arguments = (Which == Opcode::Call ? Count : Fixed) - 2;
  for (size_t I = 0; I != Fixed; ++I)
    verifyOperand(Info.Roles[I], Operands[I], At, Arguments);
  for (size_t I = Fixed; I != Count; ++I)
    verifyValue(Operands[I]);
}

void tony::verifyFunction(Node Function, const Registry &Natives,
                          size_t NumSlots) {
  StringRef Bytes = Function.block(Kind::Function)[0].getString();
  require(Bytes.size() % 4 == 0 &&
              reinterpret_cast<uintptr_t>(Bytes.data()) % 4 == 0 &&
              Bytes.size() / 4 > CompiledFunction::HeaderWords,
          "no code");
  CompiledFunction F(Function);
  ArrayRef<uint32_t> Code = F.code();
  size_t Filled = F.numParameters() + F.numConstants();
  require(F.frameSize() >= Filled && F.frameSize() - Filled <= Code.size(),
          "a frame of the wrong size");

  Verifier V{Code,
             Natives.natives(),
             NumSlots,
             F.numParameters() * sizeof(Node),
             Filled * sizeof(Node),
             F.frameSize() * sizeof(Node),
             {}};
  size_t Last = 0;
  for (size_t At = 0; At != Code.size(); At += lengthOfInstruction(&Code[At]))
    V.verifyInstruction(Last = At);
  require(Opcode(Code[Last] & 0xff) == Opcode::Return ||
              Opcode(Code[Last] & 0xff) == Opcode::Jump,
          "no end");

  llvm::sort(V.Targets);
  size_t Start = 0;
  for (size_t Target : V.Targets) {
    while (Start < Target)
      Start += lengthOfInstruction(&Code[Start]);
    require(Start == Target, "a jump into an instruction");
  }
}
