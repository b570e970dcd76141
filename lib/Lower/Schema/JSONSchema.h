//===- JSONSchema.h - JSON Schema to ops ----------------------------------===//

#ifndef TONY_LIB_LOWER_SCHEMA_JSONSCHEMA_H
#define TONY_LIB_LOWER_SCHEMA_JSONSCHEMA_H

#include "Schema/JSONReferences.h"
#include "Schema/SchemaBuilder.h"

#include "llvm/ADT/DenseMap.h"

namespace tony::schema {

/// Compiles schemas, and the parts that their references reach.
class JSONLowering {
public:
  /// Gives what a schema of a dialect says, in the words of JSON Schema. Only
  /// its own keywords need change, since each subschema comes here in its turn.
  using Restater = Node (*)(Arena &, Node Schema, Surroundings &);

  JSONLowering(Machine &M, SchemaFileReader Read, Restater Restate = nullptr)
      : Unit{M, EditMode::Verb, nullptr}, Names(M, Read), Restate(Restate) {}

  /// Compiles \p Schema, which lies within \p In. A Function is taken to be a
  /// schema that is compiled already.
  Action lower(Node Schema, const Surroundings &In);
  /// The same, where \p Placed has the surroundings inside the schema.
  Action lowerEntered(PlacedSchema Placed);

  /// Returns the action for the `$ref` whose value is \p Reference.
  Action refer(Node Reference, const Surroundings &In);

  /// Compiles the parts that are still wanted, and returns the schema that
  /// starts with \p Root. It may be called again, for another root.
  CompiledSchema finish(Action Root);

  EditUnit Unit;
  References Names;

private:
  Restater Restate;
  PartTable Parts;
  /// The position of each part, by the address of its schema and by whether it
  /// allows unknown keys.
  llvm::DenseMap<std::pair<const void *, unsigned>, size_t> Positions;
  std::vector<std::pair<size_t, PlacedSchema>> Wanted;
};

/// Whether \p Key is a keyword of some draft.
bool isJSONKeyword(StringRef Key);

/// Returns the action for the keywords of \p Placed, an object.
Action lowerKeywords(JSONLowering &Outer, PlacedSchema Placed);

} // namespace tony::schema

#endif // TONY_LIB_LOWER_SCHEMA_JSONSCHEMA_H
