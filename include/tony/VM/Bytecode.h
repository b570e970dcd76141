//===- Bytecode.h - Compiled functions ------------------------------------===//
//
// A function is a node, so a compiled program is one more tree and needs no
// tables of its own. Its block holds its code, as a string, and then its
// constants, which may be other functions. The code is 32-bit words:
//
//   header       | frame size                                    |
//                | effects:8 | traits:8 | parameters:16          |
//   instruction  | operands:16 | length of source:8 | opcode:8   |
//                | source position                               |
//                | one word for each operand ...                 |
//
// A frame holds the arguments, a copy of the constants, and then temporaries,
// which start as null. So a value operand is always a byte offset in the frame,
// and no instruction needs a second form for constants. A label is the distance
// in words from the start of its instruction.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_BYTECODE_H
#define TONY_VM_BYTECODE_H

#include "tony/IR/Ops.h"

#include "llvm/ADT/StringMap.h"

#include <optional>

namespace tony {

class Registry;

/// Raised whenever old bytecode would mean something else. A change to the
/// opcode table or to the natives is noticed without it.
inline constexpr uint32_t BytecodeVersion = 1;

/// The words before an instruction's operands.
inline constexpr size_t InstructionHead = 2;

inline size_t lengthOfInstruction(const uint32_t *Instruction) {
  return InstructionHead + (Instruction[0] >> 16);
}

inline SourceRange rangeOfInstruction(const uint32_t *Instruction) {
  return {SourceLoc{Instruction[1]}, Instruction[0] >> 8 & 0xff};
}

/// A view of a Function node.
class CompiledFunction {
public:
  static constexpr size_t HeaderWords = 2;

  explicit CompiledFunction(Node Function)
      : Block(Function.block(Kind::Function)) {
    StringRef Bytes = Block[0].getString();
    Words = {reinterpret_cast<const uint32_t *>(Bytes.data()),
             Bytes.size() / 4};
  }

  size_t frameSize() const { return Words[0]; }
  size_t numParameters() const { return Words[1] & 0xffff; }
  bool has(FunctionTrait Trait) const { return traits() & Trait; }
  uint8_t traits() const { return Words[1] >> 16 & 0xff; }
  uint8_t effects() const { return Words[1] >> 24; }
  ArrayRef<uint32_t> code() const { return Words.drop_front(HeaderWords); }

  size_t numConstants() const { return Block.size() - 1; }
  Node constant(size_t Index) const { return Block[Index + 1]; }

private:
  NodeRange<Node> Block;
  ArrayRef<uint32_t> Words;
};

/// Numbers the names that a program reads from its environment.
class SlotTable {
public:
  size_t add(StringRef Name);
  std::optional<size_t> find(StringRef Name) const;
  ArrayRef<StringRef> names() const { return Names; }

private:
  llvm::StringMap<uint32_t> Slots;
  std::vector<StringRef> Names;
};

/// Fails unless running \p Function can touch nothing outside its own frame and
/// code. The tree that it is part of must be sound; its constants are not
/// visited.
void verifyFunction(Node Function, const Registry &Natives, size_t NumSlots);

/// Returns the ops that a sound \p Function encodes.
OpFunction decodeFunction(Node Function);

/// Returns a copy of \p Function with all its positions \p Distance further on,
/// which is what the same text would compile to there. Gives nothing if a
/// constant has positions inside it.
std::optional<Node> moveFunction(Arena &A, Node Function, int64_t Distance);

/// Visits the functions in \p Tree, but not those among their constants.
void forEachFunction(Node Tree, function_ref<void(Node Function)> Visit);

/// Names what the operands of an op refer to.
struct PrintContext {
  const Registry &Natives;
  const SlotTable &Slots;
  const SourceManager &Sources;
};

/// Prints \p F for people, followed by the functions among its constants if
/// \p WithCallees is set.
void printFunction(raw_ostream &OS, const OpFunction &F, const Twine &Name,
                   const PrintContext &Context, bool WithCallees);

/// Prints \p Value on one line, cut short if it is long.
void printBriefly(raw_ostream &OS, Node Value);

} // namespace tony

#endif // TONY_VM_BYTECODE_H
