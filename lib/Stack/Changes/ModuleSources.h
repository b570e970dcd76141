//===- ModuleSources.h - The modules that a Terraform file calls ----------===//

#ifndef TONY_LIB_STACK_CHANGES_MODULESOURCES_H
#define TONY_LIB_STACK_CHANGES_MODULESOURCES_H

#include "tony/IR/LLVM.h"
#include "tony/IR/Limits.h"

#include <string>
#include <vector>

namespace tony::stack {

/// These return the `source` of each `module` block of \p Text. Neither checks
/// the file, which is Terraform's job.
std::vector<std::string> moduleSourcesInHCL(StringRef Text);
std::vector<std::string> moduleSourcesInJSON(StringRef Text, const Limits &Max);

} // namespace tony::stack

#endif // TONY_LIB_STACK_CHANGES_MODULESOURCES_H
