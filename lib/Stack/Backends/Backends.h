//===- Backends.h - The functions that read state and stores --------------===//

#ifndef TONY_LIB_STACK_BACKENDS_BACKENDS_H
#define TONY_LIB_STACK_BACKENDS_BACKENDS_H

#include "tony/VM/Machine.h"

namespace tony::stack {

Node runTerraformState(Machine &M, ArrayRef<Node> Args);
Node runTerraformOutput(Machine &M, ArrayRef<Node> Args);
Node runStore(Machine &M, ArrayRef<Node> Args);
Node runStoreGet(Machine &M, ArrayRef<Node> Args);

/// The functions of templates, and the `.outputs` of what the first gives.
Node runAtmosComponent(Machine &M, ArrayRef<Node> Args);
Node runAtmosStore(Machine &M, ArrayRef<Node> Args);
Node runOutputsField(Machine &M, ArrayRef<Node> Args);

/// The argument of `!terraform.state` or `!terraform.output`: `COMPONENT
/// [STACK] QUERY`.
struct Reference {
  Reference(Machine &M, StringRef Name, StringRef Argument);

  std::string Component;
  std::optional<std::string> Stack;
  StringRef QueryText;
};

/// These are the QueryFinders (Eval/Call.h) of those functions.
StringRef findTerraformQuery(Machine &M, StringRef Name, StringRef Argument);
StringRef findStoreQuery(Machine &M, StringRef Name, StringRef Argument);

} // namespace tony::stack

#endif // TONY_LIB_STACK_BACKENDS_BACKENDS_H
