//===- JSONSchema.cpp - JSON Schema to ops --------------------------------===//

#include "Schema/JSONSchema.h"

using namespace tony;
using namespace tony::schema;

Action JSONLowering::lower(Node Schema, const Surroundings &In) {
  return lowerEntered({Schema, Names.enter(Schema, In)});
}

Action JSONLowering::lowerEntered(PlacedSchema Placed) {
  checkStack();
  Node Schema = Placed.Schema;
  if (Schema.is(Kind::Function))
    return {Schema};
  if (Schema.isBool())
    return Action::ofKinds(Schema.getBool() ? AllKinds : NoKinds, Schema.loc());
  if (!Schema.isObject())
    fail(Schema.loc(),
         "a schema must be an object or a boolean, not " + describe(Schema));
  if (Restate)
    Placed.Schema = Restate(Unit.M.Memory, Schema, Placed.In);
  return lowerKeywords(*this, Placed);
}

/// A part is compiled later, so that a long chain of them needs no stack.
Action JSONLowering::refer(Node Reference, const Surroundings &In) {
  PlacedSchema Target = Names.resolve(Reference, In);
  if (!Target.Schema.isObject() || Target.Schema.empty())
    return lowerEntered(Target);
  Arena &A = Unit.M.Memory;
  auto [Known, IsNew] = Positions.try_emplace(
      {Target.Schema.rawAddress(), Target.In.AllowsUnknownKeys}, Parts.size());
  if (IsNew)
    Wanted.emplace_back(Parts.add(A, Reference.getString()), Target);
  return Action::ofPart(A, Known->second, Reference.loc());
}

CompiledSchema JSONLowering::finish(Action Root) {
  constexpr size_t MostFaults = 20;
  while (!Wanted.empty()) {
    auto [Index, Placed] = Wanted.back();
    Wanted.pop_back();
    Parts.set(Index, lowerEntered(Placed));
  }
  return Parts.finish(Unit, Root, MostFaults);
}
