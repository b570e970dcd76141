//===- SchemaFile.h - Compiling the schema in a file ----------------------===//

#ifndef TONY_LINK_SCHEMAFILE_H
#define TONY_LINK_SCHEMAFILE_H

#include "tony/Link/FileCache.h"
#include "tony/Lower/Schema.h"

namespace tony {

/// Compiles the JSON Schema or the Tony schema in \p File. The files that it
/// refers to are read through \p Files, as far as the policy allows.
CompiledSchema compileSchemaFile(Machine &M, FileCache &Files,
                                 const SourceFile &File);

} // namespace tony

#endif // TONY_LINK_SCHEMAFILE_H
