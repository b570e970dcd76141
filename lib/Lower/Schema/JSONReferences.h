//===- JSONReferences.h - What a `$ref` names -----------------------------===//
//
// A reference is a URI, and `$id` changes the base that it is read against. A
// URI is only a name here: if no file that has been read claims it, a relative
// one is the path of another file, and any other is refused.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LOWER_SCHEMA_JSONREFERENCES_H
#define TONY_LIB_LOWER_SCHEMA_JSONREFERENCES_H

#include "tony/Lower/Schema.h"

#include "llvm/ADT/StringMap.h"

#include <map>

namespace tony::schema {

enum class JSONDraft : uint8_t { V4, V6, V7, V2019, V2020, OpenAPI };

/// What surrounds a part of a JSON Schema.
struct Surroundings {
  /// The schema that `#` names, and its URI.
  Node Resource;
  StringRef Base;
  /// The path of the file.
  StringRef File;
  JSONDraft Version = JSONDraft::V2020;

  /// The last step of the reference that led here.
  StringRef Name;
  /// It lies under `allOf`, `not` or their kin, and so adds to another schema.
  bool IsCombined = false;

  // These are for Kubernetes, and hold through references too.
  bool AllowsUnknownKeys = false;
  /// The built-in schema for `metadata`, compiled, or Absent.
  Node Metadata = Node::absent();

  /// Up to draft 7, a `$ref` stands for all of the schema that it is in.
  bool ignoresBesideReference() const {
    return Version <= JSONDraft::V7 || Version == JSONDraft::OpenAPI;
  }
};

struct PlacedSchema {
  Node Schema;
  Surroundings In;
};

class References {
public:
  References(Machine &M, SchemaFileReader Read) : M(M), Read(Read) {}

  /// Notes the names that the file at \p Path defines. \p Version holds unless
  /// the file names its own.
  PlacedSchema addFile(Node Document, StringRef Path, JSONDraft Version);

  /// Returns the surroundings of what \p Schema holds.
  Surroundings enter(Node Schema, Surroundings In) const;

  /// Returns what \p Reference names, with the surroundings inside it.
  PlacedSchema resolve(Node Reference, const Surroundings &In);

private:
  void index(Node Schema, const Surroundings &In);
  PlacedSchema findResource(Node Reference, StringRef URI,
                            const Surroundings &In);

  Machine &M;
  SchemaFileReader Read;
  /// By URI, and by the path of a file.
  llvm::StringMap<PlacedSchema> Resources, Files;
  /// By resource and name.
  std::map<std::pair<const void *, StringRef>, PlacedSchema> Anchors;
};

} // namespace tony::schema

#endif // TONY_LIB_LOWER_SCHEMA_JSONREFERENCES_H
