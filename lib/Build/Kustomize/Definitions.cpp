//===- Definitions.cpp - The field `crds` ---------------------------------===//
//
// A file of `crds` maps the names of types to their schemas. Extensions on a
// property say that it holds labels or annotations, or names another object.
//
//===----------------------------------------------------------------------===//

#include "Layer.h"

#include "tony/VM/DataOps.h"

using namespace tony;
using namespace tony::kustomize;

namespace {
struct DefinitionWalk {
  void visit(StringRef Type, const std::string &Path);
  Node specOf(const Twine &Path) {
    return makeObject(A, {{Node::string("kind"), Node::string(Kind)},
                          {Node::string("path"), k8s::makeText(A, Path, {})}});
  }
  Node propertiesOf(StringRef Type) const {
    Settings Definition(A, Definitions.lookup(Type), Settings::Plugin,
                        "a definition", "");
    return Definition.get("schema").lookup("properties");
  }

  Arena &A;
  Node Definitions;
  StringRef Kind;
  /// The types that are being visited, so that one which holds itself ends.
  SmallVector<StringRef> Within;
  SmallVector<Node> Annotations, Labels, Prefixes, References;
};
} // namespace

void DefinitionWalk::visit(StringRef Type, const std::string &Path) {
  checkStack();
  Node Properties = propertiesOf(Type);
  if (!Properties.isObject() || llvm::is_contained(Within, Type))
    return;
  Within.push_back(Type);
  for (Entry E : Properties.entries()) {
    std::string Here = Path + E.name().str();
    auto Extension = [&](StringRef Name) {
      return E.Value.lookup(("x-kubernetes-" + Name).str());
    };
    if (Extension("annotation").isString())
      Annotations.push_back(specOf(Here));
    if (Extension("label-selector").isString())
      Labels.push_back(specOf(Here));
    if (Extension("identity").isString())
      Prefixes.push_back(specOf(Here));
    if (Node Version = Extension("object-ref-api-version"),
        Target = Extension("object-ref-kind");
        Version.isString() && Target.isString()) {
      StringRef Key = scalarText(A, Extension("object-ref-name-key"));
      References.push_back(makeObject(
          A,
          {{Node::string("version"), Version},
           {Node::string("kind"), Target},
           {Node::string("fieldSpecs"),
            makeArray(A, specOf(Here + "/" + (Key.empty() ? "name" : Key)))}}));
    }
    visit(scalarText(A, E.Value.lookup("$ref")), Here + "/");
  }
  Within.pop_back();
}

Node kustomize::configurationOfDefinitions(Arena &A, Node Definitions) {
  if (!Definitions.isObject())
    fail(Definitions.loc(), "a file of 'crds' maps types to their schemas");
  DefinitionWalk Walk{A, Definitions};
  for (Entry E : Definitions.entries()) {
    if (!E.Value.isObject())
      fail(E.Value.loc(), "a file of 'crds' maps types to their schemas; a "
                          "CustomResourceDefinition goes under 'resources'");
    Node Properties = Walk.propertiesOf(E.name());
    if (Properties.lookup("kind").isAbsent() ||
        Properties.lookup("apiVersion").isAbsent() ||
        Properties.lookup("metadata").isAbsent())
      continue;
    Walk.Kind = E.name().substr(E.name().rfind('.') + 1);
    Walk.visit(E.name(), "");
  }
  return makeObject(
      A, {{Node::string("commonAnnotations"), makeArray(A, Walk.Annotations)},
          {Node::string("commonLabels"), makeArray(A, Walk.Labels)},
          {Node::string("namePrefix"), makeArray(A, Walk.Prefixes)},
          {Node::string("nameReference"), makeArray(A, Walk.References)}});
}
