//===- TonyLowering.cpp - A Tony schema to ops ----------------------------===//
//
// A fault is followed down through objects, arrays, references, `!and` and
// `!all`. Every other operator is lowered as it is in any pattern, and is
// blamed as a whole.
//
//===----------------------------------------------------------------------===//

#include "Schema/SchemaBuilder.h"
#include "Schema/TonySchema.h"
#include "tony/IR/NodeBuilder.h"

using namespace tony;
using namespace tony::schema;

namespace {
class TonyLowering {
public:
  explicit TonyLowering(Machine &M) : Unit{M, EditMode::Verb, nullptr}, M(M) {}

  Action lower(const Pattern &P);

  EditUnit Unit;

private:
  Node lowerChildren(const Pattern &P);
  Node asTest(const Pattern &P);
  Node asPattern(const Pattern &P);
  void emitMatch(SchemaBuilder &B, Node Written, SourceLoc Loc,
                 const Twine &Message);
  void emitOrdinary(SchemaBuilder &B, const Pattern &P);
  void emitOr(SchemaBuilder &B, const Pattern &P);
  void emitOpened(SchemaBuilder &B, const Pattern &P, Operand Shape);

  Machine &M;
};
} // namespace

Node TonyLowering::lowerChildren(const Pattern &P) {
  SmallVector<Action> Actions;
  for (const Pattern *Child : P.Children)
    Actions.push_back(lower(*Child));
  return listActions(M.Memory, Actions, P.Loc);
}

/// Emits \p Written, a pattern with no names in it.
void TonyLowering::emitMatch(SchemaBuilder &B, Node Written, SourceLoc Loc,
                             const Twine &Message) {
  auto Emit = [&](Operand Value) {
    B.check(Value, Loc, Message,
            [&](Operand Fail) { B.match({Written}, Value, Fail); });
  };
  const TagInfo *Tag = B.findOperator({Written}, TagContext::Match).Tag;
  if (Tag && Tag->Sees == TagInfo::SeesNothing)
    Emit(B.subject());
  else
    B.whole(B.subject(), Loc, Emit);
}

/// Returns a function that says whether a node matches \p P.
Node TonyLowering::asTest(const Pattern &P) {
  Action Inner = lower(P);
  SchemaBuilder B(Unit, P.Loc);
  return B.finish(B.run("schema.test", B.subject(), Inner.Tree), "match");
}

/// Returns \p P as it is written, with a function for each name and operator.
Node TonyLowering::asPattern(const Pattern &P) {
  checkStack();
  if (P.Is == Pattern::Object || P.Is == Pattern::Array)
    return mapChildren(M.Memory, P.Written, [&](Node, size_t I) {
      return asPattern(*P.Children[I]);
    });
  if (P.Is == Pattern::Ordinary && !P.Written.hasTag())
    return P.Written;
  // Without some operator, the tree around it would pass for plain data.
  return asTest(P).withTag(M.Memory, "and", P.Loc);
}

void TonyLowering::emitOrdinary(SchemaBuilder &B, const Pattern &P) {
  Node Written = P.Written;
  if (!Written.hasTag())
    return emitMatch(B, Written, P.Loc, "expected " + quoteValue(Written));
  std::string Shown = "!" + Written.tag().str();
  if (P.Children.empty()) {
    Shown += " " + quoteValue(Written);
  } else {
    // `!key` reads the keys out of its operand, so that keeps its form.
    const Pattern &Inner = *P.Children[0];
    Written = (findLabel(Written.tag(), "key").Text.empty() ? asTest(Inner)
                                                            : asPattern(Inner))
                  .withTag(M.Memory, Written.tag(), P.Loc);
  }
  emitMatch(B, Written, P.Loc,
            Written.tag() == "field" ? "a key cannot have this name"
                                     : "this does not match " + Shown);
}

void TonyLowering::emitOr(SchemaBuilder &B, const Pattern &P) {
  SmallVector<Node> Scalars;
  for (const Pattern *Child : P.Children)
    if (Child->Is == Pattern::Ordinary && !Child->Written.hasTag())
      Scalars.push_back(Child->Written);
  if (Scalars.size() != P.Children.size()) {
    B.run("schema.some", B.subject(), lowerChildren(P));
    return;
  }
  Node List = makeArray(M.Memory, Scalars, P.Loc);
  emitMatch(B, List.withTag(M.Memory, "or", P.Loc), P.Loc, expectOneOf(List));
}

/// Emits the forms that look at the kind of the node, and then inside it.
void TonyLowering::emitOpened(SchemaBuilder &B, const Pattern &P,
                              Operand Shape) {
  Arena &A = M.Memory;
  Node Actions = lowerChildren(P);
  if (P.Is == Pattern::Object) {
    B.run("schema.keys", Shape, mapChildren(A, P.Written, [&](Node, size_t I) {
            return Actions.elements()[I];
          }));
  } else if (P.Is == Pattern::Array) {
    size_t Size = Actions.size();
    B.check(Shape, P.Loc,
            "this must have " + Twine(Size) +
                (Size == 1 ? " element" : " elements"),
            [&](Operand Fail) {
              B.emit(Opcode::MatchLength, P.Loc,
                     {Shape, Operand::immediate(Size), Fail});
            });
    B.run("schema.items", Shape, makeArray(A, {Actions, Action().Tree}, P.Loc));
  } else if (P.Is == Pattern::Nullable) {
    Operand Done = B.newLabel();
    B.when(Kind::Null, Shape, [&] { B.jump(Done); });
    B.run("schema.apply", Shape, Actions.elements()[0]);
    B.bind(Done);
  } else if (P.Is == Pattern::Keyed) {
    SchemaBuilder Element(Unit, P.Loc);
    emitMatch(Element, P.Written.withTag(A, "has-path", P.Loc), P.Loc,
              "the key '" + P.Written.getString() + "' is missing");
    B.run("schema.all", Shape, Element.finishAction().Tree);
  } else {
    if (P.Is == Pattern::Sparse)
      B.run("schema.sparse", Shape, Node::null(P.Loc));
    for (Node ForEach : Actions.elements())
      B.run("schema.all", Shape, ForEach);
  }
}

Action TonyLowering::lower(const Pattern &P) {
  checkStack();
  if (P.Is == Pattern::OfKinds)
    return Action::ofKinds(P.Kinds, P.Loc);
  if (P.Is == Pattern::Reference)
    return Action::ofPart(M.Memory, P.Part, P.Loc);

  // The builder is large, and patterns nest as deep as documents do.
  auto Builder = std::make_unique<SchemaBuilder>(Unit, P.Loc);
  SchemaBuilder &B = *Builder;
  if (P.Is == Pattern::And)
    for (Node Next : lowerChildren(P).elements())
      B.run("schema.apply", B.subject(), Next);
  else if (P.Is == Pattern::Or)
    emitOr(B, P);
  else if (P.Is == Pattern::Not)
    B.forbid(B.subject(), lower(*P.Children[0]), P.Loc);
  else if (P.Is == Pattern::Ordinary)
    emitOrdinary(B, P);
  else
    B.open(P.Kinds, P.Loc, [&](Operand Shape) { emitOpened(B, P, Shape); });
  return B.finishAction();
}

CompiledSchema schema::lowerTonySchema(Machine &M, const TonySchema &Schema) {
  TonyLowering Lowering(M);
  PartTable Table;
  for (const TonySchema::Definition &Part : Schema.Parts)
    Table.set(Table.add(M.Memory, Part.Name), Lowering.lower(*Part.Body));
  findSchemaFaults(M, Schema);
  return Table.finish(Lowering.Unit,
                      Action::ofPart(M.Memory, 0, Schema.Parts[0].Loc),
                      /*MostFaults=*/1);
}
