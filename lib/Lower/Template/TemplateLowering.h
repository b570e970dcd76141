//===- TemplateLowering.h - From the parts of a template to ops -----------===//
//
// A body is one function, in which variables and `.` are registers. Its output
// is gathered as a list of strings and joined at the end; a body with no
// control flow needs no list and is one `concat`.
//
// Each `define` is a function too. A function cannot be its own constant, so to
// allow recursion all of them are passed along in a list.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LOWER_TEMPLATE_TEMPLATELOWERING_H
#define TONY_LIB_LOWER_TEMPLATE_TEMPLATELOWERING_H

#include "tony/Lower/Template.h"
#include "tony/Parse/Template.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/MapVector.h"

namespace tony {

/// What the functions of one template share.
struct TemplateUnit {
  TemplateUnit(FunctionBuilder &B, Node String, const TemplateOptions &Options);

  const TemplateOptions &Options;
  StringLocator Locator;
  EmbeddedText Source;
  TemplateTree Tree;
  /// The body of each defined template, by name.
  llvm::MapVector<StringRef, const TemplatePart *> Bodies;
  /// Some function may change a map, so maps must be thawed.
  bool Mutates;
  bool IsComputed;

  SourceRange rangeOf(const TemplatePart &P) const {
    return Source.range(P.Begin, P.End);
  }
};

class TemplateLowering {
public:
  using Part = TemplatePart;
  /// A value, or nothing for the environment, which is read a name at a time.
  using Data = std::optional<Operand>;

  TemplateLowering(FunctionBuilder &B, const TemplateUnit &Unit, Data Root,
                   Operand Templates);

  /// Gives the output of \p Body.
  Operand render(const Part &Body);
  /// Gives the value of \p Field, or its text, by the rule in the options.
  Operand loneField(const Part &Field);

private:
  using Operands = SmallVector<Operand, 8>;

  struct Variable {
    StringRef Name;
    Data Value;
  };
  struct LoopLabels {
    Operand Continue, Break;
  };

  SourceRange rangeOf(const Part &P) const { return Unit.rangeOf(P); }
  Operand copyOf(Operand Value) { return B.emitValue(Opcode::Move, {}, Value); }

  // Statements.cpp
  void write(Operand Text, const Part &From);
  void body(const Part &Body);
  void statement(const Part &P);
  Operand textOf(Operand Value, const Part &From);
  void conditional(const Part &P);
  void range(const Part &P);
  void callTemplate(const Part &P);

  // Pipelines.cpp
  Variable &variable(const Part &P);
  void store(const Part &Target, Operand Value);
  Operand materialize(Data Value, const Part &At);
  /// The value of the commands, without storing it in any target.
  Operand commands(const Part &Pipeline);
  Operand pipeline(const Part &Pipeline);
  Operand command(const Part &Command, std::optional<Operand> Piped);
  Operand operand(const Part &P);
  Operand field(const Part &P, FieldMode Mode = FieldMode::Optional);
  /// \p Function is a name, or the key after a namespace, as in
  /// `strings.Title`.
  Operand call(const Part &Function, std::optional<Operand> Piped, bool Alone);
  bool isQualifiedName(const Part &P) const;
  Operand shortCircuit(const Part &Function, std::optional<Operand> Piped);
  void branchOnTruth(Operand Value, bool When, Operand Label, const Part &At);
  [[noreturn]] void failUnsupported(const Part &Function, uint32_t End) const;

  FunctionBuilder &B;
  const TemplateUnit &Unit;
  const TemplateTree &Tree;
  Operand Templates;
  Data Dot;
  SmallVector<Variable, 8> Variables;
  std::optional<LoopLabels> Loop;
  /// The list of the output, or failing that its pieces.
  std::optional<Operand> Output;
  Operands Pieces;
};

} // namespace tony

#endif // TONY_LIB_LOWER_TEMPLATE_TEMPLATELOWERING_H
