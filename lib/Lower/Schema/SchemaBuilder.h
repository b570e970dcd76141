//===- SchemaBuilder.h - The ops that schemas are made of -----------------===//
//
//   {type: string, maxLength: 8}   ==>    op         r1, schema.open, r0, 32
//                                         match.kind r1, <nothing>, .known
//                                         jump       .end
//                                       .known:
//                                         op         r2, schema.size, r1
//                                         …
//                                         if.gt      r2, 8, .end
//                                         op         schema.refuse, r1, "…"
//                                       .end:
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LOWER_SCHEMA_SCHEMABUILDER_H
#define TONY_LIB_LOWER_SCHEMA_SCHEMABUILDER_H

#include "Edit/EditBuilder.h"
#include "Schema/Check.h"

namespace tony::schema {

/// Builds the function for one node of a schema.
class SchemaBuilder : public EditBuilder {
public:
  SchemaBuilder(EditUnit &Unit, SourceLoc Loc) : EditBuilder(Unit, Loc) {}

  /// The node that is checked. It may wait, so only the natives of schemas can
  /// be given it before it is opened.
  Operand subject() const { return parameter(0); }

  /// Emits the native \p Name on \p Value and the constant \p Argument.
  Operand run(StringRef Name, Operand Value, Node Argument) {
    return op(Name, Argument.loc(), Value, constant(Argument));
  }
  /// The same, and then \p Emit with the result, unless that is Absent.
  void given(StringRef Name, Operand Value, Node Argument,
             function_ref<void(Operand Result)> Emit);

  /// Runs \p Emit with the shape of the subject, if it is of \p Kinds.
  void open(KindSet Kinds, SourceLoc Loc, function_ref<void(Operand)> Emit) {
    given("schema.open", subject(), Action::ofKinds(Kinds, Loc).Tree, Emit);
  }
  /// Runs \p Emit with all of \p Value, if that is known.
  void whole(Operand Value, SourceLoc Loc, function_ref<void(Operand)> Emit) {
    given("schema.whole", Value, Node::null(Loc), Emit);
  }

  /// The code from \p Emit runs only if \p Shape is of the kind \p Wanted.
  void when(Kind Wanted, Operand Shape, function_ref<void()> Emit);

  /// Refuses \p Value with \p Message if the code from \p Test goes to Fail.
  void check(Operand Value, SourceLoc Rule, const Twine &Message,
             function_ref<void(Operand Fail)> Test);

  /// Refuses \p Value if it fits \p Forbidden.
  void forbid(Operand Value, Action Forbidden, SourceLoc Rule);

  Action finishAction() { return {finish(constant(Node()), "schema")}; }
};

/// Returns an array of \p Actions.
Node listActions(Arena &A, ArrayRef<Action> Actions, SourceLoc Loc);

/// Shows a value of a schema in a message.
std::string quoteValue(Node Value);

/// Says that a node must be one of \p Values.
std::string expectOneOf(Node Values);

/// The parts of a schema that references reach, as they are compiled.
class PartTable {
public:
  /// Returns the position of a new part, whose action is set later.
  size_t add(Arena &A, StringRef Name);
  void set(size_t Index, Action Compiled) { Parts[Index] = Compiled.Tree; }
  size_t size() const { return Parts.size(); }

  /// Returns the schema that starts with \p Root.
  CompiledSchema finish(EditUnit &Unit, Action Root, size_t MostFaults) const;

private:
  std::vector<Node> Parts, Names;
};

} // namespace tony::schema

#endif // TONY_LIB_LOWER_SCHEMA_SCHEMABUILDER_H
