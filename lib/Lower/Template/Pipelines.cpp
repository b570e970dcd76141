//===- Pipelines.cpp - Lowering the pipelines of a template ---------------===//

#include "Aliases.h"
#include "Expr/ExprLowering.h"
#include "TemplateLowering.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

TemplateLowering::Variable &TemplateLowering::variable(const Part &P) {
  for (Variable &V : llvm::reverse(Variables))
    if (V.Name == P.name())
      return V;
  SmallVector<StringRef> Names;
  for (const Variable &V : llvm::drop_begin(Variables))
    Names.push_back(V.Name);
  fail(rangeOf(P), "the variable '" + P.name() + "' is not declared" +
                       didYouMean(P.name(), Names));
}

void TemplateLowering::store(const Part &Target, Operand Value) {
  if (Target.Is == Part::Declare)
    Variables.push_back({Target.name(), copyOf(Value)});
  else
    B.move(*variable(Target).Value, Value);
}

Operand TemplateLowering::materialize(Data Value, const Part &At) {
  return Value ? *Value : B.emitValue(Opcode::EnvAll, rangeOf(At), {});
}

Operand TemplateLowering::commands(const Part &Pipeline) {
  checkStack();
  std::optional<Operand> Value;
  for (const Part *P = Tree.first(Pipeline); P; P = Tree.next(*P))
    if (!P->isTarget())
      Value = command(*P, Value);
  return *Value;
}

Operand TemplateLowering::pipeline(const Part &Pipeline) {
  Operand Value = commands(Pipeline);
  if (const Part &First = *Tree.first(Pipeline); First.isTarget())
    store(First, Value);
  return Value;
}

Operand TemplateLowering::command(const Part &Command,
                                  std::optional<Operand> Piped) {
  const Part &Head = *Tree.first(Command);
  if (Head.Is == Part::Function || isQualifiedName(Head))
    return call(Head, Piped, /*Alone=*/false);
  // A function that is not supported should be the first thing reported.
  Operand Value = operand(Head);
  if (Piped || Tree.next(Head))
    fail(rangeOf(Head), Head.Is == Part::Field
                            ? "a key takes no arguments; methods are not "
                              "supported"
                            : "only a function can be given arguments");
  if (Head.Is == Part::Literal && Head.Value.isNull())
    fail(rangeOf(Head), "'nil' can only be an argument");
  return Value;
}

Operand TemplateLowering::operand(const Part &P) {
  switch (P.Is) {
  case Part::Literal:
    return B.constant(P.Value);
  case Part::Dot:
    return materialize(Dot, P);
  case Part::Variable: {
    // A copy, since the variable may be assigned while this is still in use.
    Data Value = variable(P).Value;
    return Value ? copyOf(*Value) : materialize(Value, P);
  }
  case Part::Function:
    return call(P, std::nullopt, /*Alone=*/true);
  case Part::Field:
    return field(P);
  default:
    return pipeline(P);
  }
}

bool TemplateLowering::isQualifiedName(const Part &P) const {
  const Part *Space = P.Is == Part::Field ? Tree.first(P) : nullptr;
  return Space && Space->Is == Part::Function &&
         findFunction(B.M.Run.Natives,
                      Unit.Source.Text.slice(Space->Begin, P.End))
                 .Native != Registry::NotFound;
}

Operand TemplateLowering::field(const Part &P, FieldMode Mode) {
  if (isQualifiedName(P))
    return call(P, std::nullopt, /*Alone=*/true);
  SmallVector<const Part *, 4> Steps;
  const Part *Base = &P;
  for (; Base->Is == Part::Field; Base = Tree.first(*Base))
    Steps.push_back(Base);
  if (Base->Is == Part::Function &&
      findFunction(B.M.Run.Natives, Base->name()).Native == Registry::NotFound)
    failUnsupported(*Base, P.End);

  Data Object = Base->Is == Part::Dot        ? Dot
                : Base->Is == Part::Variable ? variable(*Base).Value
                                             : operand(*Base);
  // The steps write one register, which is how check-unsafe sees a path.
  Operand Result = B.newRegister();
  for (const Part *Step : llvm::reverse(Steps)) {
    Operand Key = B.constant(Step->Value);
    IfAbsent Missing =
        Mode == FieldMode::Strict ? IfAbsent::Fail : IfAbsent::Null;
    if (Object)
      B.emit(Opcode::Field, rangeOf(*Step),
             {Result, *Object, Key, Operand::immediate(size_t(Mode))});
    else
      B.emit(Opcode::EnvGet, rangeOf(*Step),
             {Result, Key, Operand::immediate(size_t(Missing))});
    Object = Result;
  }
  return Result;
}

void TemplateLowering::branchOnTruth(Operand Value, bool When, Operand Label,
                                     const Part &At) {
  B.emit(When ? Opcode::JumpIf : Opcode::JumpUnless, rangeOf(At),
         {B.call("truth", rangeOf(At), Value), Label});
}

Operand TemplateLowering::shortCircuit(const Part &Function,
                                       std::optional<Operand> Piped) {
  Operand Result = B.newRegister(), Done = B.newLabel();
  for (const Part *Arg = Tree.next(Function); Arg; Arg = Tree.next(*Arg)) {
    B.move(Result, operand(*Arg));
    if (Piped || Tree.next(*Arg))
      branchOnTruth(Result, Function.name() == "or", Done, *Arg);
  }
  if (Piped)
    B.move(Result, *Piped);
  B.bind(Done);
  return Result;
}

/// The name runs up to \p End, to take in the rest of `atmos.Component`.
void TemplateLowering::failUnsupported(const Part &Function,
                                       uint32_t End) const {
  StringRef Name = Unit.Source.Text.slice(Function.Begin, End);
  SmallVector<StringRef> Known =
      B.M.Run.Natives.nativeNames(Vocabulary::Template);
  Known.append({"and", "or"});
  Known.append(aliasNames());
  fail(Unit.Source.range(Function.Begin, End), "the function '" + Name +
                                                   "' is not supported" +
                                                   didYouMean(Name, Known));
}

/// A function that is \p Alone is an operand, and its siblings are not its own.
Operand TemplateLowering::call(const Part &Function,
                               std::optional<Operand> Piped, bool Alone) {
  uint32_t Begin =
      (Function.Is == Part::Field ? *Tree.first(Function) : Function).Begin;
  StringRef Name = Unit.Source.Text.slice(Begin, Function.End);
  SourceRange Range = Unit.Source.range(Begin, Function.End);
  const Part *First = Alone ? nullptr : Tree.next(Function);
  if (Name == "and" || Name == "or") {
    checkArgumentCount(Range, "'" + Name + "'", First || Piped, 1,
                       NativeInfo::Many);
    return shortCircuit(Function, Piped);
  }

  auto [Index, Order] = findFunction(B.M.Run.Natives, Name);
  if (Index == Registry::NotFound)
    failUnsupported(Function, Function.End);
  Operands Args;
  for (const Part *Arg = First; Arg; Arg = Tree.next(*Arg))
    Args.push_back(operand(*Arg));
  if (Piped)
    Args.push_back(*Piped);
  const NativeInfo &Native = B.M.Run.Natives.natives()[Index];
  if (Order.empty()) {
    checkArgumentCount(Range, "'" + Name + "'", Args.size(), Native.MinArgs,
                       Native.MaxArgs);
  } else {
    checkArgumentCount(Range, "'" + Name + "'", Args.size(), Order.size(),
                       Order.size());
    Operands Given = std::exchange(Args, {});
    for (char Which : Order)
      Args.push_back(llvm::isDigit(Which)
                         ? Given[Which - '0']
                         : B.call("print", Range, Given[Which - 'a']));
  }
  Operand Result =
      B.emitValue(Opcode::Call, Range, Operand::immediate(Index), Args);
  return Unit.Mutates ? B.call("thaw", Range, Result) : Result;
}
