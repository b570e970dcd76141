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
  Imports,
  Inheritance,
  Overrides,
  Hooks,
  Dependencies,
  ComponentType,
  ComponentInfo,
  RemoteBackendType,
  RemoteBackend,
  Sources,
  Deps,
  DepsAll,
  AtmosCLIConfig,
  Module,
};
inline constexpr size_t NumFields = size_t(Field::Module) + 1;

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
      "imports",
      "inheritance",
      "overrides",
      "hooks",
      "dependencies",
      "component_type",
      "component_info",
      "remote_state_backend_type",
      "remote_state_backend",
      "sources",
      "deps",
      "deps_all",
      "atmos_cli_config",
      "module"};
  return Names[size_t(F)];
}

/// What `-sections all` prints, in order.
inline constexpr Field AllSections[] = {
    Field::Vars,           Field::Settings,          Field::Env,
    Field::Providers,      Field::Metadata,          Field::Overrides,
    Field::Hooks,          Field::Dependencies,      Field::BackendType,
    Field::Backend,        Field::RemoteBackendType, Field::RemoteBackend,
    Field::AtmosComponent, Field::Component,         Field::Stack,
    Field::AtmosStack,     Field::AtmosStackFile,    Field::AtmosManifest,
    Field::Command,        Field::Workspace,         Field::ComponentType,
    Field::ComponentInfo,  Field::Inheritance,       Field::Imports,
    Field::SpaceliftStack, Field::AtlantisProject};

} // namespace tony::stack

#endif // TONY_LIB_STACK_FUNCTIONS_FIELD_H
