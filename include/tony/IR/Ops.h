//===- Ops.h - The op form ------------------------------------------------===//
//
// Lowering turns a tree into functions of ops: the VM's own instructions
// (Opcodes.def), but with as many registers as they like, labels in place of
// offsets, and constants as operands. Passes rewrite ops in place. Encoding
// then gives each register a position in the frame, and decoding gives ops
// back, so one printer shows both stages.
//
// The form is not SSA: both arms of a branch write one register, and a loop
// updates its own. A function's parameters are its first registers.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_IR_OPS_H
#define TONY_IR_OPS_H

#include "tony/IR/Node.h"

#include <array>

namespace tony {

enum class Opcode : uint8_t {
#define TONY_OPCODE(Name, Mnemonic, Roles, Operands, Meaning) Name,
#include "tony/IR/Opcodes.def"
};

struct OpcodeInfo {
  StringLiteral Mnemonic;
  /// A letter for each operand, as Opcodes.def explains.
  StringLiteral Roles;
  /// The names of the operands, as `(Result, Value)`.
  StringLiteral Names;

  bool isVariadic() const { return Roles.back() == '*' || Roles.back() == '@'; }
  size_t fixedOperands() const { return Roles.size() - isVariadic(); }
  /// The letter of operand \p Index.
  char roleOf(size_t Index) const {
    return Index < fixedOperands() ? Roles[Index] : 'v';
  }
  StringRef nameOf(size_t Index) const;
};

inline constexpr OpcodeInfo OpcodeTable[] = {
#define TONY_OPCODE(Name, Mnemonic, Roles, Operands, Meaning)                  \
  {Mnemonic, Roles, #Operands},
#include "tony/IR/Opcodes.def"
};

constexpr const OpcodeInfo &infoOf(Opcode Code) {
  return OpcodeTable[size_t(Code)];
}

/// What `env.get` does about a name that the environment lacks.
enum class IfAbsent : uint8_t { Null, Warn, Fail };

class Operand {
public:
  enum Form : uint8_t { Register, Constant, Label, Immediate };

  Operand() = default;
  Operand(Form F, size_t Index) : Bits(uint32_t(Index) << 2 | F) {}

  /// A small integer, a native's index or a slot.
  static Operand immediate(size_t Value) { return {Immediate, Value}; }

  Form form() const { return Form(Bits & 3); }
  bool isRegister() const { return form() == Register; }
  bool isConstant() const { return form() == Constant; }
  uint32_t index() const { return Bits >> 2; }
  bool operator==(const Operand &) const = default;

private:
  uint32_t Bits = 0;
};

/// For each opcode, a struct of its operands by name, which Op::as() fills.
namespace ops {
#define TONY_FIELDS(...) Operand __VA_ARGS__
#define TONY_OPCODE(Name, Mnemonic, Roles, Operands, Meaning)                  \
  struct Name {                                                                \
    TONY_FIELDS Operands;                                                      \
  };
#include "tony/IR/Opcodes.def"
#undef TONY_FIELDS
} // namespace ops

struct Op {
  Opcode Code;
  /// Where an error that this op raises points.
  SourceRange Range;
  SmallVector<Operand, 4> Operands;

  const OpcodeInfo &info() const { return infoOf(Code); }

  /// Returns the operands by name: `O.as<ops::EnvGet>().Missing`. The op must
  /// have the operands of \p View, though it may have another opcode.
  template <typename View> View as() const {
    std::array<Operand, sizeof(View) / sizeof(Operand)> Named;
    assert(Named.size() <= Operands.size() && "the op has too few operands");
    std::copy_n(Operands.begin(), Named.size(), Named.begin());
    return std::bit_cast<View>(Named);
  }
};

/// What callers may know of a function without running it.
enum FunctionTrait : uint8_t {
  /// It calls whereami(), getpath() or listpath(), or makes code that may.
  ReadsDocument = 1 << 0,
  /// Its result is never an array or an object.
  GivesScalar = 1 << 1,
  /// It is a layer's patch operator: its argument is the value below it.
  PatchesArgument = 1 << 2,
  /// That operator gives the same result whatever is below it.
  IgnoresArgument = 1 << 3,
  /// It, or a function in its constants, calls docs() or doc().
  ReadsAllDocuments = 1 << 4,
};

struct OpFunction {
  /// The most operands that one op can have.
  static constexpr size_t MaxOperands = 0xffff;

  SourceLoc Loc;
  uint32_t NumParameters = 0;
  uint32_t NumRegisters = 0;
  uint32_t NumLabels = 0;
  /// FunctionTraits.
  uint8_t Traits = 0;
  /// The Effects that check-unsafe found.
  uint8_t Effects = 0;
  SmallVector<Op, 24> Ops;
  SmallVector<Node, 12> Constants;

  Operand addConstant(Node Value) {
    Constants.push_back(Value);
    return {Operand::Constant, Constants.size() - 1};
  }
  Node constant(Operand O) const { return Constants[O.index()]; }
};

/// Appends ops to one function.
class OpBuilder {
public:
  OpBuilder(SourceLoc Loc, unsigned NumParameters) {
    F.Loc = Loc;
    F.NumParameters = F.NumRegisters = NumParameters;
  }

  OpFunction &function() { return F; }

  Operand parameter(unsigned Index) const { return {Operand::Register, Index}; }
  Operand newRegister() { return {Operand::Register, F.NumRegisters++}; }
  Operand newLabel() { return {Operand::Label, F.NumLabels++}; }
  Operand constant(Node Value) { return F.addConstant(Value); }

  /// Appends an op whose operands are \p Fixed and then \p Rest.
  void emit(Opcode Code, SourceRange Range, ArrayRef<Operand> Fixed,
            ArrayRef<Operand> Rest = {});

  /// As emit(), with a new register as the first operand. Returns that.
  Operand emitValue(Opcode Code, SourceRange Range, ArrayRef<Operand> Fixed,
                    ArrayRef<Operand> Rest = {});

  void bind(Operand Label) { emit(Opcode::Label, {}, Label); }
  void jump(Operand Label) { emit(Opcode::Jump, {}, Label); }
  void move(Operand To, Operand From) { emit(Opcode::Move, {}, {To, From}); }

protected:
  OpFunction F;
};

} // namespace tony

#endif // TONY_IR_OPS_H
