//===- Schemas.h - The schemas that a build names -------------------------===//
//
// Each file is read once, and kept as a record in the build's table of schemas.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_BUILD_SCHEMAS_H
#define TONY_LIB_BUILD_SCHEMAS_H

#include "tony/Build/LinkedBuild.h"
#include "tony/Lower/Schema.h"

namespace tony {

/// Where a relative path starts.
enum class PathStart : uint8_t { Root, WorkingFolder };

/// Returns the JSON Schema or the Tony schema in the file at \p Path.
CompiledSchema readSchema(Machine &M, Build &B, const WrittenPath &Path,
                          PathStart Start = PathStart::Root);

/// Appends the schemas of Kubernetes objects in the file or folder at \p Path.
/// One from the working folder was named by the user, and so is no effect.
void readObjectSchemas(Machine &M, Build &B, const WrittenPath &Path,
                       PathStart Start, std::vector<Node> &Found);

/// Reads each schema of \p B whose path is constant. A file that is missing is
/// left to the run.
void readSchemasAhead(Build &B);

} // namespace tony

#endif // TONY_LIB_BUILD_SCHEMAS_H
