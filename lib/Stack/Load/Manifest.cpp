//===- Manifest.cpp - A merged manifest and its components ----------------===//

#include "Load/Manifest.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::stack;

bool Component::isAbstract() const {
  Node Given = lookUpWritten(Body.lookup("metadata"), "type");
  requireKnown(Given, "'metadata.type'");
  return Given.isString() && Given.getString() == "abstract";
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
      OfType.push_back({*this, Type.name(), E.name(), E.Value});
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
  Node Types = Value.lookup("components");
  for (StringRef Type : keyNames(Types))
    for (StringRef Next :
         Name ? SmallVector<StringRef>{*Name} : keyNames(Types.lookup(Type)))
      if (const Component *C = find(Type, Next))
        Visit(*C);
}

Node Manifest::typeSection(Machine &M, StringRef Type) const {
  Node Section = Value.lookup(Type);
  requireKnown(Section, "'" + Type + "'");
  return Section.isAbsent() ? Node::absent()
                            : checkSection(M.Memory, Section, Type);
}

//===--- Bases ------------------------------------------------------------===//

namespace {
struct BaseWalk {
  void visit(const Component &C);

  Machine &M;
  const Manifest &File;
  /// The components whose bases are being listed, outermost first.
  llvm::SmallSetVector<const Component *, 8> Chain;
  SmallVector<const Component *, 0> Bases;
};
} // namespace

void BaseWalk::visit(const Component &C) {
  checkStack();
  Chain.insert(&C);
  auto Leave = llvm::make_scope_exit([&] { Chain.pop_back(); });
  auto Add = [&](const Component &Base, Node Name) {
    if (&Base == &C)
      return;
    if (Chain.count(&Base)) {
      std::string Loop;
      for (const Component *Next :
           llvm::make_range(llvm::find(Chain, &Base), Chain.end()))
        Loop += Next->Name.str() + " -> ";
      fail(Name.loc(), "a component inherits from itself, in the cycle " +
                           Loop + Base.Name);
    }
    visit(Base);
    Bases.push_back(&Base);
    if (Bases.size() > mostLayers(M))
      fail(Name.loc(),
           "'" + Chain[0]->Name + "' has more than " + Twine(mostLayers(M)) +
               " bases, counting repeats; -max-elements sets the limit");
  };

  if (Node Name = C.Body.lookup("component");
      Name.isString() && !isDeferred(Name))
    if (const Component *Base = File.find(C.Type, Name.getString()))
      Add(*Base, Name);

  Node Inherits = lookUpWritten(C.Body.lookup("metadata"), "inherits");
  requireKnown(Inherits, "'metadata.inherits'");
  if (!Inherits.isArray() && !Inherits.isAbsent() && !Inherits.isNull())
    fail(Inherits.loc(),
         "'metadata.inherits' must be a list, not " + describe(Inherits));
  for (size_t I = 0; Inherits.isArray() && I != Inherits.size(); ++I) {
    Node Name = Inherits.elements()[I];
    requireKnown(Name, "'metadata.inherits'");
    if (Name.isAbsent())
      continue;
    if (Name.isContainer() || Name.isNull())
      fail(Name.loc(),
           "'metadata.inherits' must hold names, not " + describe(Name));
    std::string Text = textOfValue(M, Name);
    const Component *Base = File.find(C.Type, Text);
    if (!Base)
      fail(Name.loc(),
           "'" + C.Name + "' inherits from '" + Text + "', but " + File.Path +
               " has no such " + C.Type + " component" +
               didYouMean(
                   Text,
                   keyNames(File.Value.lookup("components").lookup(C.Type))));
    Add(*Base, Name);
  }
}

SmallVector<const Component *, 0> Manifest::basesOf(Machine &M,
                                                    const Component &C) const {
  BaseWalk Walk{M, *this};
  Walk.visit(C);
  return std::move(Walk.Bases);
}

Node Manifest::overridesOf(Machine &M, const Component &C) const {
  if (!llvm::is_contained(TypesWithOverrides, C.Type))
    return Node::absent();
  SmallVector<Node> Blocks{C.Body.lookup("overrides")};
  for (Layer *File : Overrides.filesFor(C.Type, C.Name)) {
    Node Body = File->Sections;
    Blocks.push_back(mergePresent(
        M, Strategy,
        {Body.lookup("overrides"), Body.lookup(C.Type).lookup("overrides")},
        File->Path + ": overrides"));
  }
  return mergePresent(M, Strategy, Blocks, Path + ": overrides of " + C.Name);
}
