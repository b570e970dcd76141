//===- Field.h - The fields that templates can read -----------------------===//

#ifndef TONY_LIB_STACK_FUNCTIONS_FIELD_H
#define TONY_LIB_STACK_FUNCTIONS_FIELD_H

#include "tony/IR/LLVM.h"

namespace tony::stack {

/// Templates see these up to Module.
enum class Field : uint8_t {
  Vars,
  Settings,
  Env,
  Providers,
  Metadata,
  Locals,
  Backend,
  BackendType,
  Command,
  Component,
  Workspace,
  AtmosComponent,
  Stack,
  AtmosStack,
  AtmosStackFile,
  AtmosManifest,
  SpaceliftStack,
  AtlantisProject,
  Sources,
  Deps,
  DepsAll,
  Imports,
  Inheritance,
  Overrides,
  ComponentInfo,
  AtmosCLIConfig,
  Module,
  RemoteBackendType,
  RemoteBackend,
};
inline constexpr size_t NumFields = size_t(Field::RemoteBackend) + 1;

inline StringRef nameOf(Field F) {
  static constexpr StringLiteral Names[NumFields] = {
      "vars",
      "settings",
      "env",
      "providers",
      "metadata",
      "locals",
      "backend",
      "backend_type",
      "command",
      "component",
      "workspace",
      "atmos_component",
      "stack",
      "atmos_stack",
      "atmos_stack_file",
      "atmos_manifest",
      "spacelift_stack",
      "atlantis_project",
      "sources",
      "deps",
      "deps_all",
      "imports",
      "inheritance",
      "overrides",
      "component_info",
      "atmos_cli_config",
      "module",
      "remote_state_backend_type",
      "remote_state_backend"};
  return Names[size_t(F)];
}

} // namespace tony::stack

#endif // TONY_LIB_STACK_FUNCTIONS_FIELD_H
