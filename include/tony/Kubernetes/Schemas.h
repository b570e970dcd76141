//===- Schemas.h - Finding the schema of an object ------------------------===//

#ifndef TONY_KUBERNETES_SCHEMAS_H
#define TONY_KUBERNETES_SCHEMAS_H

#include "tony/Lower/Schema.h"

#include <map>

namespace tony::k8s {

/// Appends the OpenAPI documents and the CustomResourceDefinitions that
/// \p Document is or lists, without the parts that no check reads.
void gatherSchemas(Arena &A, Node Document, std::vector<Node> &Found);

/// Whether \p Text may be that of a file in which gatherSchemas() finds any.
bool mayHoldSchemas(StringRef Text);

struct KindSchema {
  CompiledSchema Code;
  /// As in SchemaCheck.
  SchemaFault InStatus;
};

/// The schemas of kinds of object. None is compiled until it is asked for.
class SchemaIndex {
public:
  /// Of two of the \p Gathered that define one kind, a definition wins over an
  /// OpenAPI document, which leaves things out, and otherwise the later one.
  explicit SchemaIndex(ArrayRef<Node> Gathered);

  /// Gives nothing if there is no schema for that kind.
  std::optional<KindSchema> compile(Machine &M, StringRef APIVersion,
                                    StringRef Kind) const;

  /// Returns "; did you mean …" for a kind that has no schema, or "".
  std::string suggest(StringRef APIVersion, StringRef Kind) const;

private:
  struct Known {
    OpenAPISchema Written;
    SchemaFault InStatus;
  };

  void add(StringRef Group, StringRef Version, StringRef Kind,
           const Known &Schema);
  void addDocument(Node Document);
  void addDefinition(Node Definition);

  /// By kind, and then by `apiVersion`.
  std::map<StringRef, std::map<std::string, Known, std::less<>>> Kinds;
  OpenAPISchema Metadata;
};

} // namespace tony::k8s

#endif // TONY_KUBERNETES_SCHEMAS_H
