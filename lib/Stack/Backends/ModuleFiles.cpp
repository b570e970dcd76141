//===- ModuleFiles.cpp - The files that configure a Terraform module ------===//

#include "Backends/ModuleFiles.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

std::string stack::replaceAll(StringRef Text, StringRef Old, StringRef New) {
  SmallVector<StringRef> Parts;
  Text.split(Parts, Old);
  return llvm::join(Parts, New);
}

static Node under(Machine &M, StringRef Key, Node Value) {
  return makeObject(M.Memory, Entry{M.makeString(Key), Value});
}

static Node withWorkspace(Machine &M, Node Value, StringRef Workspace) {
  checkStack();
  if (Value.isString())
    return M.makeString(
        replaceAll(Value.getString(), "{terraform_workspace}", Workspace));
  if (!Value.isContainer())
    return Value;
  return mapChildren(M.Memory, Value, [&](Node Child, size_t) {
    return withWorkspace(M, Child, Workspace);
  });
}

Node stack::backendFile(Machine &M, StringRef Type, Node Backend,
                        StringRef Workspace) {
  return under(M, "terraform",
               Type == "cloud"
                   ? under(M, Type, withWorkspace(M, Backend, Workspace))
                   : under(M, "backend", under(M, Type, Backend)));
}

Node stack::providersFile(Machine &M, Node Providers) {
  SmallVector<StringRef> Sorted = keyNames(Providers);
  llvm::sort(Sorted);
  ObjectBuilder Result;
  for (StringRef Key : keyNames(Providers)) {
    StringRef Name = Key.split('.').first;
    if (Result.find(Name))
      continue;
    SmallVector<Node> Blocks;
    bool HasAliases = false;
    for (StringRef Next : Sorted) {
      auto [Provider, Alias] = Next.split('.');
      if (Provider != Name)
        continue;
      Node Block = Providers.lookup(Next);
      HasAliases |= Next != Name;
      if (Next != Name && (Block.isObject() || Block.isNull())) {
        ObjectBuilder Named =
            Block.isNull() ? ObjectBuilder() : ObjectBuilder(Block);
        Named.insert(Node::string("alias"), Node::string(Alias));
        Block = Named.finish(M.Memory);
      }
      if (Block.isArray())
        llvm::append_range(Blocks, Block.elements());
      else
        Blocks.push_back(Block);
    }
    Result.set(Name, HasAliases ? makeArray(M.Memory, Blocks)
                                : Providers.lookup(Name));
  }
  return under(M, "provider", Result.finish(M.Memory));
}
