//===- Manifest.cpp - A merged manifest and its components ----------------===//

#include "Load/Manifest.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::stack;

bool Component::isAbstract() const {
  Node Given = lookUpWritten(Body.lookup("metadata"), "type");
  requireKnown(Given, "'metadata.type'");
  return Given.isString() && Given.getString() == "abstract";
}

std::string Component::describe() const {
  return ("the component '" + Name + "' in " + Owner.Path).str();
}

Manifest::Manifest(Loader &Load, Importer &Imports, const SourceFile &File)
    : Path(File.Name), Tree(Imports.load(File)),
      Strategy(Load.Config.strategyFor(Tree.Strategy)),
      Value(Imports.merged(Tree, Strategy, Tree.HasComponents)),
      Overrides(Tree) {
  std::string Steps = Load.Files.pathUnder(Load.Config.StacksFolder, Path)
                          .value_or(llvm::sys::path::filename(Path).str());
  ShortPath = Load.M.Memory.save(withoutExtension(Steps));
  Node Types = Value.lookup("components");
  for (size_t I = 0; Types.isObject() && I != Types.size(); ++I) {
    Entry Type = Types.entries()[I];
    std::vector<Component> &OfType = ByType.emplace_back();
    if (!Type.Value.isObject())
      continue;
    OfType.reserve(Type.Value.size());
    for (Entry E : Type.Value.entries())
      OfType.push_back({*this, Type.name(), E.name(),
                        E.isMerge() ? Node::absent() : E.Value});
  }
}

const Component *Manifest::find(StringRef Type, StringRef Name) const {
  Node Types = Value.lookup("components"), OfType = Types.lookup(Type);
  return OfType.lookup(Name).isAbsent()
             ? nullptr
             : &ByType[Types.find(Type)][OfType.find(Name)];
}

void Manifest::forEachComponent(
    std::optional<StringRef> Name,
    function_ref<void(const Component &)> Visit) const {
  if (Name) {
    for (StringRef Type : keyNames(Value.lookup("components")))
      if (const Component *C = find(Type, *Name))
        Visit(*C);
    return;
  }
  for (const std::vector<Component> &OfType : ByType)
    for (const Component &C : OfType)
      if (!C.Body.isAbsent())
        Visit(C);
}

Node Manifest::typeSection(Machine &M, StringRef Type) const {
  Node Section = Value.lookup(Type);
  requireKnown(Section, "'" + Type + "'");
  return Section.isAbsent() ? Node::absent()
                            : checkSection(M.Memory, Section, Type);
}
