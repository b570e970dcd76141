//===- TonySchema.h - A Tony schema, with its names resolved --------------===//
//
// TonyNames.cpp reads what `accept` reaches into these trees. A definition with
// parameters becomes one part for each list of arguments that it is given, so
// nothing later knows of parameters. TonyFaults.cpp then looks for patterns
// that can never end or never match, and TonyLowering.cpp emits the ops.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LOWER_SCHEMA_TONYSCHEMA_H
#define TONY_LIB_LOWER_SCHEMA_TONYSCHEMA_H

#include "Schema/KindSet.h"
#include "tony/Lower/Schema.h"

#include <deque>

namespace tony::schema {

struct Pattern {
  enum Form : uint8_t {
    /// Any node of the Kinds.
    OfKinds,
    /// The definition at the position Part.
    Reference,
    /// As Written, with a child for each of its values.
    Object,
    Array,
    /// The operators of these names.
    And,
    Or,
    Not,
    All,
    /// From the base: null, or what the child matches.
    Nullable,
    /// From the base: a container of the Kinds whose values match the child.
    Collection,
    /// The same for an object that has only integer keys.
    Sparse,
    /// From the base: an array whose elements all have the path Written.
    Keyed,
    /// Written is a scalar or any other operator, as a pattern has it. If there
    /// is a child, that is its operand.
    Ordinary,
  };

  Form Is;
  SourceLoc Loc;
  /// All that it may match, where that does not depend on its children.
  KindSet Kinds = AllKinds;
  Node Written;
  std::vector<const Pattern *> Children;
  size_t Part = 0;
};

struct TonySchema {
  struct Definition {
    /// With its arguments, for messages.
    std::string Name;
    SourceLoc Loc;
    const Pattern *Body = nullptr;
  };

  /// The first is `accept`.
  std::vector<Definition> Parts;
  std::deque<Pattern> Patterns;
};

/// Reads the last of \p Documents, and what it uses of the others.
void readTonySchema(Machine &M, ArrayRef<Node> Documents, TonySchema &Into);

/// Fails if a part loops on one node, or matches nothing.
void findSchemaFaults(const Machine &M, const TonySchema &Schema);

/// Checks all of \p Schema for faults, and compiles it.
CompiledSchema lowerTonySchema(Machine &M, const TonySchema &Schema);

} // namespace tony::schema

#endif // TONY_LIB_LOWER_SCHEMA_TONYSCHEMA_H
