//===- ValueAddition.cpp - The plugin ValueAddTransformer -----------------===//
//
// It sets fields to a value, which by default is the name of the
// kustomization's folder, or puts that value into a path that they hold.
//
//===----------------------------------------------------------------------===//

#include "Layer.h"
#include "Selector.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::kustomize;

void kustomize::lowerValueAddition(Layer &L, const Settings &Given) {
  Node Value = Given.string("value");
  if (Value.empty())
    Value = k8s::makeText(L.M.Memory, llvm::sys::path::filename(L.Folder.Real),
                          Given.Tree.loc());
  if (Given.list("targets").empty())
    fail(Given.Tree.loc(), "this transformer needs 'targets'");
  for (Node Item : Given.list("targets")) {
    Settings Target = Given.nested(Item, "a target", "");
    Selector Chosen(L.M, Target.section("selector", ""));
    k8s::FieldSpec Field{{}, Target.text("fieldPath").str(), true, Item.loc()};
    int64_t Position = Target.number("filePathPosition");
    if (Field.Path.empty() || Position < 0)
      fail(Item.loc(), "a target needs a 'fieldPath', and its "
                       "'filePathPosition' cannot be negative");
    L.forEach(Value, [=](Machine &M, Node Object) {
      if (!Chosen.isTarget(M, Object) ||
          (Field.Path == "metadata/namespace" &&
           k8s::identityOf(M.Memory, Object).home(Rules).empty()))
        return Object;
      return k8s::changeFields(M, Object, Field, true, Rules, [&](Node Old) {
        StringRef Path = scalarText(M.Memory, Old);
        if (!Position || Path.empty())
          return Value;
        SmallVector<StringRef> Parts;
        Path.split(Parts, '/', -1, /*KeepEmpty=*/false);
        Parts.insert(Parts.begin() +
                         std::min<size_t>(Position - 1, Parts.size()),
                     Value.getString());
        return k8s::makeText(
            M.Memory, (Path[0] == '/' ? "/" : "") + llvm::join(Parts, "/"),
            Value.loc());
      });
    });
  }
}
