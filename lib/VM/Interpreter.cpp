//===- Interpreter.cpp - The instruction loop -----------------------------===//
//
// Opcodes.def says what each instruction means and Bytecode.h how it is laid
// out. The verifier has checked every offset, so nothing here tests one; kinds
// are tested, since a register can hold anything.
//
// Each handler ends with its own indirect jump, which a branch predictor does
// far better with than with one shared switch. A computed goto runs no
// destructors, so whatever needs one is in a function of its own.
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"
#include "Builtins/Operators.h"
#include "Builtins/Shared.h"
#include "tony/IR/Draft.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/ValueLints.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/DataOps.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace tony;

static size_t operandCount(const uint32_t *PC) { return PC[0] >> 16; }

/// Copies a register in two halves, as it was most likely just written. One
/// wide load would have to wait until both stores had reached the cache.
static Node valueOf(const uint32_t *PC, const char *Frame, size_t Operand) {
  std::array<uint64_t, 2> Halves;
  std::memcpy(Halves.data(), Frame + PC[InstructionHead + Operand],
              sizeof(Node));
  auto [Head, Body] = Halves;
  asm("" : "+r"(Head), "+r"(Body));
  return std::bit_cast<Node>(std::array{Head, Body});
}

/// Appends the values of the operands from \p First on.
static void gather(const uint32_t *PC, const char *Frame, size_t First,
                   SmallVectorImpl<Node> &Values) {
  for (size_t I = First, End = operandCount(PC); I != End; ++I)
    Values.push_back(valueOf(PC, Frame, I));
}

/// Moves the machine down an instruction's `@` operands. After an error it
/// stays there, for the sake of the note that names the place.
class Interpreter::AtPlace {
public:
  AtPlace(Machine &M, const uint32_t *PC, const char *Frame, size_t First)
      : M(M), OldSize(M.Keys.size()), OldSubject(M.Edit.Subject) {
    M.Site = PC;
    gather(PC, Frame, First, M.Keys);
  }

  Node leave(Node Result) {
    M.Keys.truncate(OldSize);
    M.Edit.Subject = OldSubject;
    return Result;
  }

private:
  Machine &M;
  size_t OldSize;
  Node OldSubject;
};

static bool isPlainNumber(const Node &N) {
  return N.isBareInt() || N.isBare(Kind::Float);
}

static double asFloat(const Node &N) {
  return N.isBareInt() ? double(N.rawBits())
                       : std::bit_cast<double>(N.rawBits());
}

/// Runs \p Native. A container that it gives may be one that the document has
/// in another place too, unless it promises otherwise.
LLVM_ATTRIBUTE_ALWAYS_INLINE static Node
runNative(Machine &M, const NativeInfo &Native, ArrayRef<Node> Args) {
  Node Result = Native.Run(M, Args);
  if (LLVM_UNLIKELY(M.Drafting) && Result.isContainer() &&
      !(Native.Traits & NativeInfo::Moves))
    M.Drafting->release();
  return Result;
}

/// Forces \p Args for a native that is not Lazy, and charges for them. A native
/// takes time by the size of its arguments, so a loop around one must run out
/// of steps sooner than a loop around an addition.
static void prepareArguments(Machine &M, MutableArrayRef<Node> Args) {
  uint64_t Steps = 0;
  for (Node &Arg : Args) {
    Arg = force(M, Arg);
    if (Arg.isContainer() || Arg.isString())
      Steps += Arg.size() >> (Arg.isString() ? 8 : 4);
  }
  M.chargeSteps(Steps);
}

/// Whether prepareArguments() would neither change \p N nor charge for it.
static bool isSlight(Node N) {
  return !N.has(Node::Boxed) &&
         (N.kind() <= Kind::Float || (N.isString() && N.rawSize() < 256));
}

LLVM_ATTRIBUTE_ALWAYS_INLINE Node Interpreter::callNative(Machine &M,
                                                          const uint32_t *PC,
                                                          const char *Frame) {
  // Most calls have one or two small arguments.
  size_t Count = operandCount(PC) - 2;
  if (Count - 1 > 1)
    return callNativeSlowly(M, PC, Frame);
  Node Args[] = {valueOf(PC, Frame, 2), valueOf(PC, Frame, 1 + Count)};
  const NativeInfo &Native = M.Run.Natives.natives()[PC[InstructionHead + 1]];
  if (!(Native.Traits & NativeInfo::Lazy) &&
      !(isSlight(Args[0]) && isSlight(Args[1])))
    prepareArguments(M, {Args, Count});
  M.Site = PC;
  return runNative(M, Native, {Args, Count});
}

Node Interpreter::callNativeSlowly(Machine &M, const uint32_t *PC,
                                   const char *Frame) {
  const NativeInfo &Native = M.Run.Natives.natives()[PC[InstructionHead + 1]];
  SmallVector<Node, 8> Args;
  gather(PC, Frame, 2, Args);
  if (!(Native.Traits & NativeInfo::Lazy))
    prepareArguments(M, Args);
  M.Site = PC;
  return runNative(M, Native, Args);
}

Node Interpreter::invoke(Machine &M, const uint32_t *PC, const char *Frame) {
  SmallVector<Node, 4> Args;
  gather(PC, Frame, 2, Args);
  llvm::SaveAndRestore<uint64_t> Deeper(M.Depth, M.Depth + 1);
  M.checkDepth();
  M.chargeSteps(1);
  return run(M, valueOf(PC, Frame, 1), Args);
}

Node Interpreter::runOperator(Machine &M, const uint32_t *PC,
                              const char *Frame) {
  const NativeInfo &Native = M.Run.Natives.natives()[PC[InstructionHead + 1]];
  Node Args[] = {valueOf(PC, Frame, 2), valueOf(PC, Frame, 3)};
  AtPlace Place(M, PC, Frame, 4);
  M.Edit.Subject = Args[0];
  return Place.leave(runNative(M, Native, Args));
}

Node Interpreter::settle(Machine &M, const uint32_t *PC, const char *Frame) {
  AtPlace Place(M, PC, Frame, 2);
  M.Edit.Subject = valueOf(PC, Frame, 1);
  return Place.leave(M.settle(M.Edit.Subject));
}

Node Interpreter::runMarker(Machine &M, const uint32_t *PC, const char *Frame) {
  AtPlace Place(M, PC, Frame, 2);
  Cell &At = M.cellAtPlace(Node());
  if (M.Edit.Names)
    At.Home = &withNames(M, *At.Home, *M.Edit.Names);
  return Place.leave(M.evaluateMarker(valueOf(PC, Frame, 1), At));
}

static Node runSetFields(Machine &M, const uint32_t *PC, const char *Frame) {
  SmallVector<Entry, 8> Changes;
  for (size_t I = 2; I + 1 < operandCount(PC); I += 2)
    Changes.push_back({valueOf(PC, Frame, I), valueOf(PC, Frame, I + 1)});
  return setFields(M, valueOf(PC, Frame, 1), Changes);
}

static bool sameScalar(Machine &M, Node A, Node B) {
  if (A.isBare(Kind::String) && B.isBare(Kind::String))
    return sameText(A.rawText(), B.rawText());
  lintComparison(M.Warnings, A, B);
  return equalValues(A, B);
}

static bool turnsOutTrue(Machine &M, Node Condition) {
  Condition = shapeOf(M, Condition);
  if (!Condition.isBool())
    fail("expected a boolean, found " + describe(Condition));
  return Condition.getBool();
}

LLVM_ATTRIBUTE_ALWAYS_INLINE static bool isTrue(Machine &M,
                                                const Node &Condition) {
  return LLVM_LIKELY(Condition.isBare(Kind::Bool)) ? Condition.rawBits()
                                                   : turnsOutTrue(M, Condition);
}

static Node runConcat(Machine &M, const uint32_t *PC, const char *Frame) {
  SmallVector<Node, 8> Parts;
  gather(PC, Frame, 1, Parts);
  return builtins::concatenate(M, Parts);
}

static Node makeRange(Machine &M, Node From, Node To) {
  builtins::IntegerRange Range(M, From, To);
  return builtins::generateList(M, Range.Size, [&](size_t I) {
    return Node::integer(Range.First + int64_t(I));
  });
}

static Node listToIterate(Machine &M, Node Value) {
  Node List = builtins::view(M, Value);
  if (!List.isArray())
    builtins::failExpected("an array to loop over", List);
  return List;
}

static bool areInts(const Node &A, const Node &B) {
  return LLVM_LIKELY(A.isBareInt()) && LLVM_LIKELY(B.isBareInt());
}

static bool areNumbers(const Node &A, const Node &B) {
  return isPlainNumber(A) && isPlainNumber(B);
}

static Node runAdd(Machine &M, const Node &A, const Node &B) {
  return A.isBare(Kind::String) && B.isBare(Kind::String)
             ? builtins::joinStrings(M, A.rawText(), B.rawText())
             : builtins::add(M, A, B);
}

static Node runField(Machine &M, const Node &Object, StringRef Key,
                     FieldMode Mode) {
  if (Object.isBare(Kind::Object))
    if (size_t Position = Object.find(Key); Position != Node::NotFound)
      return Object.entries()[Position].Value;
  return builtins::field(M, Object, Key, Mode);
}

static bool areEqual(Machine &M, const Node &A, const Node &B) {
  return areInts(A, B) ? A.rawBits() == B.rawBits()
                       : builtins::isEqual(M, A, B);
}

/// Division in 32 bits is much quicker.
static bool dividesQuickly(const Node &A, const Node &B) {
  return areInts(A, B) && LLVM_LIKELY(!((A.rawBits() | B.rawBits()) >> 32)) &&
         LLVM_LIKELY(B.rawBits());
}

/// Names the function in whose call \p Error arose, unless it says so itself.
static void nameFunction(Machine &M, const uint32_t *PC, Failure &Error) {
  if (Opcode(PC[0] & 0xff) != Opcode::Call || Error.Range.Loc)
    return;
  const NativeInfo &Native = M.Run.Natives.natives()[PC[InstructionHead + 1]];
  if (Native.Words != Vocabulary::Internal && Native.Words != Vocabulary::Tag &&
      !startsWith(StringRef(Error.Message).ltrim('\''), Native.spelling()))
    Error.Message.insert(0, Native.spelling() + ": ");
}

bool Interpreter::runGuarded(Machine &M, const uint32_t *PC, char *Frame) {
  return attempt(M, Restraint::NoCells, [&] { execute(M, PC, Frame); })
      .isSilent();
}

Node Interpreter::run(Machine &M, Node Function, ArrayRef<Node> Args) {
  CompiledFunction F(Function);
  if (Args.size() != F.numParameters())
    fail("a compiled function was given the wrong number of arguments");
  SmallVector<Node, 24> Registers(F.frameSize());
  Node *Free = llvm::copy(Args, Registers.begin());
  for (size_t I = 0, End = F.numConstants(); I != End; ++I)
    Free[I] = F.constant(I);
  return execute(M, F.code().data(),
                 reinterpret_cast<char *>(Registers.data()));
}

#define OPERAND(N) PC[InstructionHead + (N)]
#define REG(N) (*reinterpret_cast<Node *>(Frame + OPERAND(N)))
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define DISPATCH() goto *Handlers[PC[0] & 0xff]
#define ADVANCE(Words)                                                         \
  do {                                                                         \
    PC += (Words);                                                             \
    DISPATCH();                                                                \
  } while (false)
/// Goes on after an instruction of N operands.
#define NEXT(N) ADVANCE(InstructionHead + (N))
/// Goes to the label that is the last of N operands if the condition holds.
#define BRANCH(Condition, N)                                                   \
  do {                                                                         \
    if (Condition)                                                             \
      ADVANCE(int32_t(OPERAND((N)-1)));                                        \
    NEXT(N);                                                                   \
  } while (false)

/// Takes the backward branch that is the last of N operands.
#define LOOP(N)                                                                \
  do {                                                                         \
    M.chargeSteps(1);                                                          \
    ADVANCE(int32_t(OPERAND((N)-1)));                                          \
  } while (false)
/// Sets the result to the other two operands combined: by Quick if they are
/// integers, by Sign if they are other plain numbers, and else by Slow.
#define ARITHMETIC(Quick, Sign, Slow)                                          \
  do {                                                                         \
    if (areInts(REG(1), REG(2)))                                               \
      REG(0) = Node::integer(Quick(REG(1).rawBits(), REG(2).rawBits()));       \
    else if (areNumbers(REG(1), REG(2)))                                       \
      REG(0) = Node::real(asFloat(REG(1)) Sign asFloat(REG(2)));               \
    else                                                                       \
      REG(0) = Slow(M, REG(1), REG(2));                                        \
    NEXT(3);                                                                   \
  } while (false)
/// Whether operand N and the one after it are in the order that Test says.
#define ORDERED(N, Test)                                                       \
  (areInts(REG(N), REG((N) + 1))                                               \
       ? Test(REG(N).rawBits() <=> REG((N) + 1).rawBits())                     \
   : areNumbers(REG(N), REG((N) + 1))                                          \
       ? Test(asFloat(REG(N)) <=> asFloat(REG((N) + 1)))                       \
       : Test(compare(M, REG(N), REG((N) + 1))))

Node Interpreter::execute(Machine &M, const uint32_t *PC, char *Frame) {
  using namespace builtins;
  static const void *const Handlers[] = {
#define TONY_OPCODE(Name, Mnemonic, Roles, Operands, Meaning) &&Do##Name,
#include "tony/IR/Opcodes.def"
  };

  checkStack();

  try {
    DISPATCH();

    //===--- Control ------------------------------------------------------===//
  DoLabel:
    llvm_unreachable("labels are not encoded");
  DoMove:
    REG(0) = valueOf(PC, Frame, 1);
    NEXT(2);
  DoReturn:
    return REG(0);
  DoJump:
    BRANCH(true, 1);
  DoJumpIf:
    BRANCH(isTrue(M, REG(0)), 2);
  DoJumpUnless:
    BRANCH(!isTrue(M, REG(0)), 2);

    //===--- Calls --------------------------------------------------------===//
  DoCall:
    REG(0) = callNative(M, PC, Frame);
    NEXT(operandCount(PC));
  DoInvoke:
    REG(0) = invoke(M, PC, Frame);
    NEXT(operandCount(PC));

    //===--- The environment ----------------------------------------------===//
  DoEnvGet:
    M.Site = PC;
    REG(0) = M.readName(REG(1).getString(), IfAbsent(OPERAND(2)), std::nullopt);
    NEXT(3);
  DoEnvSlot : {
    ArrayRef<Node> Slots = M.here().Home->Slots;
    if (LLVM_LIKELY(OPERAND(1) < Slots.size() &&
                    !Slots[OPERAND(1)].isAbsent())) {
      REG(0) = Slots[OPERAND(1)];
      NEXT(3);
    }
    M.Site = PC;
    REG(0) = M.readName(M.Run.Slots.names()[OPERAND(1)], IfAbsent(OPERAND(2)),
                        OPERAND(1));
    NEXT(3);
  }
  DoEnvAll:
    REG(0) = allNames(M, *M.here().Home);
    NEXT(1);
  DoMarker:
    REG(0) = runMarker(M, PC, Frame);
    NEXT(operandCount(PC));
  DoLifted:
    REG(0) = M.Edit.Lifted.elements()[OPERAND(1)];
    NEXT(2);

    //===--- Operators ----------------------------------------------------===//
  DoAdd:
    ARITHMETIC(wrappingAdd, +, runAdd);
  DoSubtract:
    ARITHMETIC(wrappingSub, -, subtract);
  DoMultiply:
    ARITHMETIC(wrappingMul, *, multiply);
  DoRemainder:
    if (dividesQuickly(REG(1), REG(2))) {
      REG(0) = Node::integer(uint32_t(REG(1).rawBits()) %
                             uint32_t(REG(2).rawBits()));
      NEXT(3);
    }
    REG(0) = builtins::remainder(M, REG(1), REG(2));
    NEXT(3);
  DoDivide:
    if (LLVM_LIKELY(areNumbers(REG(1), REG(2)))) {
      REG(0) = Node::real(asFloat(REG(1)) / asFloat(REG(2)));
      NEXT(3);
    }
    REG(0) = divide(M, REG(1), REG(2));
    NEXT(3);
  DoNot:
    REG(0) = Node::boolean(!isTrue(M, REG(1)));
    NEXT(2);
  DoField:
    REG(0) = runField(M, REG(1), REG(2).getString(), FieldMode(OPERAND(3)));
    NEXT(4);
  DoIndex:
    REG(0) = subscript(M, REG(1), REG(2), OPERAND(3));
    NEXT(4);
  DoText:
    REG(0) = markerText(M, REG(1));
    NEXT(2);
  DoConcat:
    REG(0) = runConcat(M, PC, Frame);
    NEXT(operandCount(PC));
  DoExport:
    REG(0) = REG(1).kind() <= Kind::Int ? valueOf(PC, Frame, 1)
                                        : toDocumentValue(M, REG(1));
    NEXT(2);

    //===--- Comparisons and tests ----------------------------------------===//
  DoEqual:
    REG(0) = Node::boolean(areEqual(M, REG(1), REG(2)));
    NEXT(3);
  DoNotEqual:
    REG(0) = Node::boolean(!areEqual(M, REG(1), REG(2)));
    NEXT(3);
  DoLess:
    REG(0) = Node::boolean(ORDERED(1, std::is_lt));
    NEXT(3);
  DoLessEqual:
    REG(0) = Node::boolean(ORDERED(1, std::is_lteq));
    NEXT(3);
  DoGreater:
    REG(0) = Node::boolean(ORDERED(1, std::is_gt));
    NEXT(3);
  DoGreaterEqual:
    REG(0) = Node::boolean(ORDERED(1, std::is_gteq));
    NEXT(3);
  DoIfEqual:
    BRANCH(!areEqual(M, REG(0), REG(1)), 3);
  DoIfNotEqual:
    BRANCH(areEqual(M, REG(0), REG(1)), 3);
  DoIfLess:
    BRANCH(!ORDERED(0, std::is_lt), 3);
  DoIfLessEqual:
    BRANCH(!ORDERED(0, std::is_lteq), 3);
  DoIfGreater:
    BRANCH(!ORDERED(0, std::is_gt), 3);
  DoIfGreaterEqual:
    BRANCH(!ORDERED(0, std::is_gteq), 3);

  DoJumpIfNil:
    BRANCH(!REG(0).has(Node::DocumentNode) && outline(M, REG(0)).isNull(), 2);
  DoJumpUnlessNil:
    BRANCH(!outline(M, REG(0)).isNull(), 2);

    //===--- Lists and loops ----------------------------------------------===//
  DoRange:
    REG(0) = makeRange(M, REG(1), REG(2));
    NEXT(3);
  DoListStart:
    REG(0) = GrowingList::start(M, REG(1).isArray() ? REG(1).size() : 0);
    NEXT(2);
  DoPush:
    GrowingList::of(REG(0)).push(M, valueOf(PC, Frame, 1));
    NEXT(2);
  DoListEnd:
    REG(0) = GrowingList::of(REG(1)).finish(M);
    NEXT(2);
  DoIterate:
    REG(0) = listToIterate(M, REG(2));
    REG(1) = Node::integer(-1);
    NEXT(3);
  // The positions and bounds of a loop are only ever used as plain bits.
  DoNext : {
    NodeRange<Node> List = REG(2).elements();
    uint64_t Position = wrappingAdd(REG(1).rawBits(), 1);
    if (Position >= List.size())
      NEXT(4);
    REG(0) = List[Position];
    REG(1) = Node::integer(Position);
    LOOP(4);
  }
  DoPrevious : {
    NodeRange<Node> List = REG(2).elements();
    uint64_t After = REG(1).rawBits() < 0 ? List.size() : REG(1).rawBits();
    if (After == 0)
      NEXT(4);
    REG(0) = List[After - 1];
    REG(1) = Node::integer(After - 1);
    LOOP(4);
  }
  DoRangeStart : {
    IntegerRange Range(M, REG(2), REG(3));
    M.chargeElements(Range.Size);
    int64_t Before = wrappingSub(Range.First, 1);
    REG(0) = Node::integer(Before);
    REG(1) = Node::integer(wrappingAdd(Before, Range.Size));
    NEXT(4);
  }
  DoRangeNext:
    if (REG(0).rawBits() == REG(1).rawBits())
      NEXT(3);
    REG(0) = Node::integer(wrappingAdd(REG(0).rawBits(), 1));
    LOOP(3);
  DoCharge:
    M.chargeElements(OPERAND(0));
    M.chargeSteps(OPERAND(1));
    NEXT(2);
  DoGuard:
    ADVANCE(OPERAND(runGuarded(M, PC + InstructionHead + 2, Frame)));

    //===--- Patterns -----------------------------------------------------===//
  DoMatchField:
    REG(0) = REG(1).lookup(REG(2).getString());
    BRANCH(REG(0).isAbsent(), 4);
  DoMatchKind:
    BRANCH(REG(0).kind() != Kind(OPERAND(1)), 3);
  DoMatchLength:
    BRANCH(!REG(0).isArray() || REG(0).size() != OPERAND(1), 3);
  DoJumpIfSame:
    BRANCH(sameScalar(M, REG(0), REG(1)), 3);
  DoJumpUnlessSame:
    BRANCH(!sameScalar(M, REG(0), REG(1)), 3);

    //===--- Patches ------------------------------------------------------===//
  DoSettle:
    REG(0) = REG(1).has(Node::Waiting) ? settle(M, PC, Frame) : REG(1);
    NEXT(operandCount(PC));
  DoChild:
    REG(0) = childUnder(REG(1), REG(2));
    NEXT(3);
  DoSetFields:
    REG(0) = runSetFields(M, PC, Frame);
    NEXT(operandCount(PC));
  DoOperator:
    REG(0) = runOperator(M, PC, Frame);
    NEXT(operandCount(PC));
  } catch (Failure &Error) {
    nameFunction(M, PC, Error);
    Error.locate(rangeOfInstruction(PC));
    throw;
  }
}
