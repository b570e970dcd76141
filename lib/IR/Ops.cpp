//===- Ops.cpp - The op form ----------------------------------------------===//

#include "tony/IR/Ops.h"
#include "tony/IR/Diagnostic.h"

using namespace tony;

static void appendOperands(Op &O, ArrayRef<Operand> Fixed,
                           ArrayRef<Operand> Rest) {
  for (Operand Next : Fixed)
    O.Operands.push_back(Next);
  if (Rest.empty())
    return;
  O.Operands.append(Rest.begin(), Rest.end());
  if (O.Operands.size() > OpFunction::MaxOperands)
    fail(O.Range, "too many computed parts in one place; the most is " +
                      Twine(OpFunction::MaxOperands));
}

void OpBuilder::emit(Opcode Code, SourceRange Range, ArrayRef<Operand> Fixed,
                     ArrayRef<Operand> Rest) {
  Op &O = F.Ops.emplace_back();
  O.Code = Code;
  O.Range = Range;
  appendOperands(O, Fixed, Rest);
}

Operand OpBuilder::emitValue(Opcode Code, SourceRange Range,
                             ArrayRef<Operand> Fixed, ArrayRef<Operand> Rest) {
  Operand Result = newRegister();
  emit(Code, Range, Result);
  appendOperands(F.Ops.back(), Fixed, Rest);
  return Result;
}

StringRef OpcodeInfo::nameOf(size_t Index) const {
  StringRef Rest = Names;
  while (Index--)
    Rest = Rest.split(',').second;
  return Rest.split(',').first.trim("( )");
}
