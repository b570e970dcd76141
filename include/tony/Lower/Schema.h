//===- Schema.h - Schemas to functions ------------------------------------===//
//
// A schema is a pattern with named parts, which says where and why a value
// fails. JSON Schemas, Kubernetes' OpenAPI and Tony schemas are all lowered to
// the same ops, and checkSchema() has the VM run them. Under lib/Lower/Schema:
//
//   Check          a running check: its faults, and values that still wait
//   SchemaNatives  what the lowered code calls to walk and to combine
//   SchemaBuilder  the ops that every kind of schema is made of
//   JSON…          the keywords of JSON Schema, and its references
//   OpenAPI        Kubernetes' rules, restated as JSON Schema
//   Tony…          the names of a Tony schema, its faults, and its lowering
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LOWER_SCHEMA_H
#define TONY_LOWER_SCHEMA_H

#include "tony/VM/Machine.h"

namespace tony {

/// A view of a compiled schema, which is a tree and so can be stored.
struct CompiledSchema {
  Node Tree;

  /// The function that is run on the value.
  Node entry() const { return Tree.lookup("entry"); }
  /// The parts that references reach, and what messages call each. A tree can
  /// hold no loop, so a reference is a position in these lists.
  NodeRange<Node> parts() const { return Tree.lookup("parts").elements(); }
  NodeRange<Node> names() const { return Tree.lookup("names").elements(); }
  /// How many faults of one value are reported.
  size_t mostFaults() const { return Tree.lookup("faults").getInt(); }
};

/// Returns the document of the file that a `$ref` at \p From names.
using SchemaFileReader = function_ref<Node(StringRef Path, SourceLoc From)>;

/// Whether \p Document is a JSON Schema, and not a Tony schema.
bool isJSONSchema(Node Document);

/// Compiles a schema of either kind from the \p Documents of \p File.
CompiledSchema lowerSchema(Machine &M, const SourceFile &File,
                           ArrayRef<Node> Documents, SchemaFileReader Read);

/// Where the schema of one kind of Kubernetes object is written.
struct OpenAPISchema {
  Node Schema = Node::absent();
  /// The OpenAPI document that its references start at. It is Absent for the
  /// schema of a CustomResourceDefinition.
  Node Document = Node::absent();
  /// Its key in that document.
  StringRef Name;
};

/// Compiles \p Object, whose `metadata` follows \p Metadata if that is given. A
/// machine compiles each definition once, and only those that it needs.
CompiledSchema lowerObjectSchema(Machine &M, OpenAPISchema Object,
                                 OpenAPISchema Metadata);

/// What is wrong with a node, from the plainest mistake to the subtlest.
enum class SchemaFault : uint8_t { UnknownKey, WrongKind, WrongValue };

/// How a value is checked.
struct SchemaCheck {
  /// Where a fault is reported if no value on its path has a position.
  SourceLoc Place;
  /// The keys that lead to the value, for messages.
  ArrayRef<Node> Prefix;

  /// A function in the value is run if the schema looks at its result.
  /// Otherwise none is, and what hangs on one is left unjudged.
  bool RunsFunctions = false;
  /// Only what lies on the way to these keys, or below them, needs checking.
  ArrayRef<Node> Focus;

  // The rest are for Kubernetes objects.
  bool NullIsAbsent = false;
  /// The subtlest fault that counts under `status`, which the API server mostly
  /// reads only to drop it.
  SchemaFault InStatus = SchemaFault::WrongValue;
  /// A plain `yes` and its kin are booleans, as YAML 1.1 has it.
  bool ReadsOldBooleans = false;
};

/// Returns an error for each fault of \p Value, which may hold cells. Each
/// message starts with a path. A fault of the schema itself is thrown.
Diagnostics checkSchema(Machine &M, CompiledSchema Schema, Node Value,
                        const SchemaCheck &How = {});

/// Throws \p Faults, if there are any, as a broken rule. \p Name, unless it is
/// empty, is put before each message.
void failOnFaults(Diagnostics Faults, StringRef Name = "");

/// Enters the natives that compiled schemas call.
void addSchemaNatives(Registry &R);

} // namespace tony

#endif // TONY_LOWER_SCHEMA_H
