//===- ModuleFiles.h - The files that configure a Terraform module --------===//

#ifndef TONY_LIB_STACK_BACKENDS_MODULEFILES_H
#define TONY_LIB_STACK_BACKENDS_MODULEFILES_H

#include "tony/VM/Machine.h"

namespace tony::stack {

/// The content of `backend.tf.json`.
Node backendFile(Machine &M, StringRef Type, Node Backend, StringRef Workspace);

/// The content of `providers_override.tf.json`.
Node providersFile(Machine &M, Node Providers);

/// Returns \p Text with \p New in place of each \p Old.
std::string replaceAll(StringRef Text, StringRef Old, StringRef New);

} // namespace tony::stack

#endif // TONY_LIB_STACK_BACKENDS_MODULEFILES_H
