//===- Terms.cpp - Lowering names, operators and steps --------------------===//

#include "ExprLowering.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeBuilder.h"

#include "llvm/Support/MathExtras.h"

using namespace tony;
using Operator = ExprOperator;

void tony::checkArgumentCount(SourceRange Range, const Twine &Function,
                              size_t Count, size_t Least, size_t Most) {
  if (Count >= Least && Count <= Most)
    return;
  std::string Wanted = std::to_string(Least);
  if (Most == NativeInfo::Many)
    Wanted = "at least " + Wanted;
  else if (Most != Least)
    Wanted += (Most == Least + 1 ? " or " : " to ") + std::to_string(Most);
  bool IsOne = Least == 1 && (Most == 1 || Most == NativeInfo::Many);
  fail(Range, Function + " takes " + Wanted +
                  (IsOne ? " argument" : " arguments") + ", not " +
                  Twine(Count));
}

Operand ExprLowering::lower() {
  Strict = isPlainPath(Tree.root());
  return value(Tree.root());
}

Operand ExprLowering::registerHolding(Node Value) {
  return B.emitValue(Opcode::Move, {}, constant(Value));
}

Operand ExprLowering::value(const ExprTerm &T, bool Guarded) {
  checkStack();
  switch (T.Is) {
  case ExprTerm::Literal:
    return constant(T.Value);
  case ExprTerm::Name: {
    Chain None;
    return name(T, Guarded, None);
  }
  case ExprTerm::Element:
  case ExprTerm::Position:
  case ExprTerm::Accumulator:
    return closureVariable(T);
  case ExprTerm::List:
  case ExprTerm::Map:
    return collection(T);
  case ExprTerm::Negate:
  case ExprTerm::Plus:
    return B.call(T.Is == ExprTerm::Plus ? "plus" : "negate", rangeOf(T),
                  children(T));
  case ExprTerm::Not:
    return B.emitValue(Opcode::Not, rangeOf(T), children(T));
  case ExprTerm::Binary:
    return binary(T, Guarded);
  case ExprTerm::Field:
  case ExprTerm::Index:
  case ExprTerm::Slice:
  case ExprTerm::Method:
    return chain(T);
  case ExprTerm::Call: {
    Operands Args = children(T);
    return B.emitValue(Opcode::Call, rangeOf(T),
                       nativeFor(T, Vocabulary::Expression, Args.size()), Args);
  }
  case ExprTerm::Loop:
    return loop(T);
  case ExprTerm::Conditional:
    return conditional(T, Guarded);
  case ExprTerm::Let:
    return let(T, Guarded);
  case ExprTerm::Sequence:
    return children(T).back();
  }
  llvm_unreachable("unknown term");
}

void ExprLowering::valueInto(Operand Result, const ExprTerm &T, bool Guarded) {
  OpFunction &F = B.function();
  uint32_t FirstNew = F.NumRegisters;
  Operand Value = value(T, Guarded);
  // The op that made a new register can as well write the result itself.
  if (Value.isRegister() && Value.index() >= FirstNew) {
    Op &Last = F.Ops.back();
    if (Last.Operands[0] == Value && llvm::count(Last.Operands, Value) == 1 &&
        Last.info().roleOf(0) == 'd') {
      Last.Operands[0] = Result;
      return;
    }
  }
  B.move(Result, Value);
}

ExprLowering::Operands ExprLowering::children(const ExprTerm &T) {
  Operands Values;
  for (const ExprTerm *Child = Tree.first(T); Child; Child = Tree.next(*Child))
    Values.push_back(value(*Child));
  return Values;
}

//===--- Names ------------------------------------------------------------===//

const Operand *ExprLowering::findVariable(StringRef Name) const {
  for (const auto &[Declared, Value] : Variables)
    if (Declared == Name)
      return &Value;
  return nullptr;
}

bool ExprLowering::isNil(const ExprTerm &T) const {
  if (T.Is == ExprTerm::Name)
    return T.name() == "null" && !findVariable("null");
  return T.Is == ExprTerm::Literal && T.Value.isNull();
}

bool ExprLowering::isEnvironment(const ExprTerm &T) const {
  return T.Is == ExprTerm::Name && T.name() == "$env" && !findVariable("$env");
}

bool ExprLowering::isPlainPath(const ExprTerm &T) const {
  for (const ExprTerm *Step = &T; !Step->Parenthesized && !Step->Optional;
       Step = Tree.first(*Step)) {
    if (Step->Is != ExprTerm::Field && Step->Is != ExprTerm::Index)
      return Step->Is == ExprTerm::Name;
    if (!writtenKey(*Step) && !(Tree.child(*Step, 1).Is == ExprTerm::Literal &&
                                Tree.child(*Step, 1).Value.isInt()))
      break;
  }
  return false;
}

Operand ExprLowering::readEnvironment(Node Name, SourceRange Range,
                                      IfAbsent Mode, Chain &C) {
  C.Path =
      B.emitValue(Opcode::EnvGet, Range,
                  {constant(Name),
                   Operand::immediate(size_t(Strict ? IfAbsent::Fail : Mode))});
  return *C.Path;
}

Operand ExprLowering::name(const ExprTerm &T, bool Guarded, Chain &C) {
  if (const Operand *Variable = findVariable(T.name()))
    return *Variable;
  if (isNil(T))
    return constant({});
  if (isEnvironment(T))
    return B.emitValue(Opcode::EnvAll, rangeOf(T), {});
  if (Names)
    if (std::optional<Operand> Bound = Names(T.name(), rangeOf(T)))
      return *Bound;
  return readEnvironment(T.Value, rangeOf(T),
                         Guarded ? IfAbsent::Null : IfAbsent::Warn, C);
}

Operand ExprLowering::let(const ExprTerm &T, bool Guarded) {
  if (findVariable(T.name()))
    fail(rangeOf(T), "an enclosing 'let' already declares '" + T.name() + "'");
  Operand Value = value(Tree.child(T, 0));
  Variables.emplace_back(T.name(), Value);
  Operand Result = value(Tree.child(T, 1), Guarded);
  Variables.pop_back();
  return Result;
}

/// \p Count includes the receiver of a method.
Operand ExprLowering::nativeFor(const ExprTerm &T, Vocabulary Words,
                                size_t Count) {
  const Registry &Natives = B.M.Run.Natives;
  bool IsMethod = Words == Vocabulary::Method;
  size_t Index = Natives.findNative(Words, T.name());
  if (Index == Registry::NotFound) {
    SmallVector<StringRef> Known = Natives.nativeNames(Words);
    if (!IsMethod)
      for (const LoopFunctionInfo &Info : loopFunctions())
        Known.push_back(Info.Name);
    fail(rangeOf(T), Twine("unknown ") + (IsMethod ? "method" : "function") +
                         " '" + T.name() + "'" + didYouMean(T.name(), Known));
  }
  const NativeInfo &Native = Natives.natives()[Index];
  checkArgumentCount(rangeOf(T), T.name() + "()", Count - IsMethod,
                     Native.MinArgs - IsMethod, Native.MaxArgs - IsMethod);
  return Operand::immediate(Index);
}

//===--- Operators --------------------------------------------------------===//

/// A collection of constants is one constant.
Operand ExprLowering::collection(const ExprTerm &T) {
  Operands Parts = children(T);
  bool IsMap = T.Is == ExprTerm::Map;
  SmallVector<Node, 8> Values;
  for (Operand Part : Parts) {
    std::optional<Node> Value = B.constantOf(Part);
    if (!Value || (IsMap && Values.size() % 2 == 0 && !Value->isString()))
      return B.call(IsMap ? "map" : "list", rangeOf(T), Parts);
    Values.push_back(*Value);
  }
  if (!IsMap)
    return constant(makeArray(B.M.Memory, Values));
  ObjectBuilder Entries;
  for (size_t I = 0; I != Values.size(); I += 2)
    Entries.insert(Node::string(Values[I].getString()), Values[I + 1]);
  return constant(Entries.finish(B.M.Memory));
}

Operand ExprLowering::conditional(const ExprTerm &T, bool Guarded) {
  Operand Result = B.newRegister(), Else = B.newLabel(), Done = B.newLabel();
  branch(Tree.child(T, 0), false, Else);
  valueInto(Result, Tree.child(T, 1), Guarded);
  B.jump(Done);
  B.bind(Else);
  valueInto(Result, Tree.child(T, 2), Guarded);
  B.bind(Done);
  return Result;
}

static bool isComparison(const ExprTerm &T) {
  return T.Is == ExprTerm::Binary && T.op() >= Operator::Equal &&
         T.op() <= Operator::GreaterEqual;
}

/// Operators and opcodes are listed in the same order, starting with these.
static Opcode opcodeFor(Operator Which, Operator First, Opcode FirstCode) {
  return Opcode(int(FirstCode) + int(Which) - int(First));
}

std::pair<Operand, Operand> ExprLowering::operands(const ExprTerm &T) {
  const ExprTerm &Left = Tree.child(T, 0), &Right = Tree.child(T, 1);
  bool Tests = T.op() == Operator::Equal || T.op() == Operator::NotEqual;
  Operand First = value(Left, Tests && isNil(Right));
  return {First, value(Right, Tests && isNil(Left))};
}

/// Goes to \p Otherwise unless \p T holds. Returns its right operand, from
/// which a chain goes on.
Operand ExprLowering::requireComparison(const ExprTerm &T, Operand Otherwise) {
  checkStack();
  Operand Left, Right;
  if (T.Chained) {
    Left = requireComparison(Tree.child(T, 0), Otherwise);
    Right = value(Tree.child(T, 1));
  } else {
    std::tie(Left, Right) = operands(T);
  }

  B.emit(opcodeFor(T.op(), Operator::Equal, Opcode::IfEqual), rangeOf(T),
         {Left, Right, Otherwise});
  return Right;
}

void ExprLowering::branch(const ExprTerm &T, bool When, Operand Label) {
  checkStack();
  bool IsOr = T.isBinary(Operator::Or);
  if (T.Is == ExprTerm::Not) {
    branch(Tree.child(T, 0), !When, Label);
  } else if (IsOr || T.isBinary(Operator::And)) {
    // The left side settles an `||` by being true, and an `&&` by being false.
    Operand Settled = When == IsOr ? Label : B.newLabel();
    branch(Tree.child(T, 0), IsOr, Settled);
    branch(Tree.child(T, 1), When, Label);
    if (Settled != Label)
      B.bind(Settled);
  } else if (!isComparison(T)) {
    B.emit(When ? Opcode::JumpIf : Opcode::JumpUnless, rangeOf(T),
           {value(T), Label});
  } else if (!When) {
    requireComparison(T, Label);
  } else {
    Operand Otherwise = B.newLabel();
    requireComparison(T, Otherwise);
    B.jump(Label);
    B.bind(Otherwise);
  }
}

/// `&&`, `||` or a chain of comparisons, as a value.
Operand ExprLowering::logical(const ExprTerm &T) {
  bool IsOr = T.op() == Operator::Or;
  Operand Result = registerHolding(Node::boolean(IsOr)), Done = B.newLabel();
  if (T.Chained) {
    requireComparison(T, Done);
    B.move(Result, constant(Node::boolean(true)));
  } else {
    branch(Tree.child(T, 0), IsOr, Done);
    valueInto(Result, Tree.child(T, 1));
  }
  B.bind(Done);
  return Result;
}

Operand ExprLowering::coalesce(const ExprTerm &T, bool Guarded) {
  Operand Result = B.newRegister(), Done = B.newLabel();
  valueInto(Result, Tree.child(T, 0), /*Guarded=*/true);
  B.emit(Opcode::JumpUnlessNil, rangeOf(T), {Result, Done});
  valueInto(Result, Tree.child(T, 1), Guarded);
  B.bind(Done);
  return Result;
}

static StringRef nativeNameOf(Operator Which) {
  switch (Which) {

  case Operator::Power:
    return "power";
  case Operator::In:
    return "in";
  case Operator::Matches:
    return "matches";
  case Operator::Contains:
    return "contains";
  case Operator::StartsWith:
    return "startsWith";
  default:
    return "endsWith";
  }
}

Operand ExprLowering::binary(const ExprTerm &T, bool Guarded) {
  Operator Which = T.op();
  if (Which == Operator::Coalesce)
    return coalesce(T, Guarded);
  if (Which == Operator::And || Which == Operator::Or || T.Chained)
    return logical(T);

  auto [Left, Right] = operands(T);
  auto Emit = [&, Both = std::array{Left, Right}](Opcode Code) {
    return B.emitValue(Code, rangeOf(T), Both);
  };
  if (Which <= Operator::Divide)
    return Emit(opcodeFor(Which, Operator::Add, Opcode::Add));
  if (isComparison(T))
    return Emit(opcodeFor(Which, Operator::Equal, Opcode::Equal));
  if (Which == Operator::Range)
    return Emit(Opcode::Range);

  if (const ExprTerm &Pattern = Tree.child(T, 1);
      Which == Operator::Matches && Pattern.Is == ExprTerm::Literal &&
      Pattern.Value.isString()) {
    locating(rangeOf(Pattern),
             [&] { checkRegex(B.M, Pattern.Value.getString()); });
  }
  return B.call(nativeNameOf(Which), rangeOf(T), {Left, Right});
}

//===--- Steps ------------------------------------------------------------===//

/// The key of `.key` or `["key"]`.
std::optional<Node> ExprLowering::writtenKey(const ExprTerm &Step) const {
  if (Step.Is == ExprTerm::Field)
    return Step.Value;
  if (Step.Is != ExprTerm::Index)
    return std::nullopt;
  const ExprTerm &Key = Tree.child(Step, 1);
  if (Key.Is == ExprTerm::Literal && Key.Value.isString())
    return Key.Value;
  return std::nullopt;
}

Operand ExprLowering::chain(const ExprTerm &T) {
  Chain C;
  Operand Value = step(T, C, /*Last=*/true);
  if (!C.Exit)
    return Value;
  B.move(C.Result, Value);
  B.bind(*C.Exit);
  return C.Result;
}

Operand ExprLowering::step(const ExprTerm &T, Chain &C, bool Last) {
  checkStack();
  const ExprTerm &Base = Tree.child(T, 0);
  std::optional<Node> Key = writtenKey(T);
  SourceRange Range = rangeOf(T);
  if (Key && isEnvironment(Base))
    return readEnvironment(*Key, Range, IfAbsent::Null, C);

  Operand Object = Base.isStep() && !Base.Parenthesized
                       ? step(Base, C, T.Optional)
                   : Base.Is == ExprTerm::Name ? name(Base, T.Optional, C)
                                               : value(Base, T.Optional);
  // In brackets, a key is never the member of a document node, which `field`
  // would give. The environment holds no such nodes.
  bool InPlace = Key && C.Path == Object;
  bool IsField = InPlace || T.Is == ExprTerm::Field;
  FieldMode Mode = Strict ? FieldMode::Strict : FieldMode::Lenient;
  if (T.Optional && IsField && Last) {
    Mode = FieldMode::Optional;
  } else if (T.Optional) {
    if (!C.Exit) {
      C.Exit = B.newLabel();
      C.Result = registerHolding({});
    }
    B.emit(Opcode::JumpIfNil, Range, {Object, *C.Exit});
  }

  if (IsField) {
    Operand Result = InPlace ? Object : B.newRegister();
    B.emit(Opcode::Field, Range,
           {Result, Object, constant(*Key), Operand::immediate(size_t(Mode))});
    return Result;
  }
  Operands Args{Object};
  for (const ExprTerm *Arg = Tree.next(Base); Arg; Arg = Tree.next(*Arg))
    Args.push_back(value(*Arg));
  if (T.Is == ExprTerm::Index && C.Path == Object && Args[1].isConstant()) {
    B.emit(Opcode::Index, Range,
           {Object, Object, Args[1], Operand::immediate(Strict)});
    return Object;
  }
  if (T.Is == ExprTerm::Index)
    return B.emitValue(Opcode::Index, Range, Args, Operand::immediate(Strict));
  if (T.Is == ExprTerm::Slice)
    return B.call("slice", Range, Args);
  return B.emitValue(Opcode::Call, Range,
                     nativeFor(T, Vocabulary::Method, Args.size()), Args);
}
