//===- ExprLowering.h - From the terms of an expression to ops ------------===//
//
// A term is lowered in one of two ways. value() gives the operand that holds
// its result. branch() jumps on its truth and makes no boolean, so that
// `a < b && c` in a condition is two instructions.
//
// A closure is no value: it is lowered as the body of a loop in the same frame,
// with `#` in a register.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LOWER_EXPR_EXPRLOWERING_H
#define TONY_LIB_LOWER_EXPR_EXPRLOWERING_H

#include "tony/Lower/Expression.h"
#include "tony/Parse/Expr.h"
#include "tony/VM/Values.h"

namespace tony {

/// Fails unless \p Count arguments are within the bounds.
void checkArgumentCount(SourceRange Range, const Twine &Function, size_t Count,
                        size_t Least, size_t Most);

class ExprLowering {
public:
  ExprLowering(FunctionBuilder &B, const EmbeddedText &Source,
               NameResolver Names)
      : B(B), Source(Source), Tree(Source, B.M.Memory, B.M.Run.Max),
        Names(Names) {}

  /// The result may be lazy, and of a kind that no document holds.
  Operand lower();

private:
  using Operands = SmallVector<Operand, 8>;

  /// The state of a run of fields, indices, slices and methods.
  struct Chain {
    /// The register that `env.get` wrote, which field steps may overwrite.
    std::optional<Operand> Path;
    /// Where `?.` leaves the chain, and the result that is null then.
    std::optional<Operand> Exit;
    Operand Result;
  };

  struct Loop {
    SourceRange Range;
    Operand List, Index, Element;
    /// Labels: the top of the body, and the test at the bottom.
    Operand Body, Test;
    std::optional<Operand> Accumulator;
  };

  SourceRange rangeOf(const ExprTerm &T) const {
    return Source.range(T.Begin, T.End);
  }
  Operand constant(Node Value) { return B.constant(Value); }
  Operand registerHolding(Node Value);

  /// If \p Guarded, a name that turns out to be absent draws no warning.
  Operand value(const ExprTerm &T, bool Guarded = false);
  void valueInto(Operand Result, const ExprTerm &T, bool Guarded = false);
  Operands children(const ExprTerm &T);
  /// Goes to \p Label if \p T, which must be a boolean, is \p When.
  void branch(const ExprTerm &T, bool When, Operand Label);

  bool isNil(const ExprTerm &T) const;
  bool isEnvironment(const ExprTerm &T) const;
  bool isPlainPath(const ExprTerm &T) const;
  const Operand *findVariable(StringRef Name) const;
  Operand readEnvironment(Node Name, SourceRange Range, IfAbsent Mode, Chain &);
  Operand name(const ExprTerm &T, bool Guarded, Chain &C);
  Operand let(const ExprTerm &T, bool Guarded);
  Operand collection(const ExprTerm &T);
  Operand conditional(const ExprTerm &T, bool Guarded);
  Operand binary(const ExprTerm &T, bool Guarded);
  Operand logical(const ExprTerm &T);
  Operand coalesce(const ExprTerm &T, bool Guarded);
  std::pair<Operand, Operand> operands(const ExprTerm &T);
  Operand requireComparison(const ExprTerm &T, Operand Otherwise);
  Operand nativeFor(const ExprTerm &T, Vocabulary Words, size_t Count);

  Operand chain(const ExprTerm &T);
  std::optional<Node> writtenKey(const ExprTerm &Step) const;
  /// \p Last: no step follows that a null from `?.` would have to skip.
  Operand step(const ExprTerm &T, Chain &C, bool Last);

  // Loops.cpp
  Operand closureVariable(const ExprTerm &T);
  Operand loop(const ExprTerm &T);
  void iterate(const Loop &L, Opcode Step, function_ref<void()> Body);
  Operand collect(const Loop &L, Operand Capacity, function_ref<Operand()>);
  Operand quantify(const Loop &L, const ExprTerm &Test, LoopFunction Which);
  Operand search(const Loop &L, const ExprTerm &Test, LoopFunction Which);
  Operand count(const Loop &L, const ExprTerm *Test);
  Operand sum(const Loop &L, const ExprTerm *Addend);
  Operand reduce(Loop &L, const ExprTerm &Step);
  Operand arrange(const Loop &L, const ExprTerm &Key, LoopFunction Which);

  FunctionBuilder &B;
  const EmbeddedText &Source;
  ExprTree Tree;
  NameResolver Names;
  /// The whole expression is a plain path, so nothing on it may be absent.
  bool Strict = false;
  SmallVector<std::pair<StringRef, Operand>, 4> Variables;
  const Loop *Innermost = nullptr;
};

} // namespace tony

#endif // TONY_LIB_LOWER_EXPR_EXPRLOWERING_H
