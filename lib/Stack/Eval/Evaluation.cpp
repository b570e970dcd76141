//===- Evaluation.cpp - One thread's work on a catalog --------------------===//

#include "Eval/Evaluation.h"

using namespace tony;
using namespace tony::stack;

Evaluation::Evaluation(Machine &M, Catalog &Manifests,
                       const StackOptions &Options)
    : M(M), Manifests(Manifests), Config(Manifests.project()), Options(Options),
      Code(M, Manifests.runner().Settings), Lines(M), Names(*this) {

  for (size_t I = 0; Field(I) != Field::Module; ++I)
    WaitingFields.push_back(
        {Node::string(nameOf(Field(I))), Code.waitingField(Field(I))});

  NotInherited =
      makeObject(M.Memory, {{Node::string("type"), makeDeletion()},
                            {Node::string("inherits"), makeDeletion()}});
  if (Options.KeepFunctions)
    Code.TemplatesOnlyFor = "a stack name under -keep-functions";
}

Instance &Evaluation::plainInstance(const Component &C) {
  if (Instance *Known = Plain.lookup(&C))
    return *Known;
  Instance &New = newInstance(C, Instance::Plain);
  Plain[&C] = &New;
  return New;
}

TypeScope &Evaluation::scopeOf(const Component &C) {
  const Manifest &File = C.Owner;
  if (TypeScope *Known = Scopes.lookup({&File, C.Type.data()}))
    return *Known;
  Node Section = File.typeSection(M, C.Type);
  TypeScope *New = M.Memory.create<TypeScope>(
      Section, strategyOf(Section).value_or(File.Strategy));
  return *(Scopes[{&File, C.Type.data()}] = New);
}

Node Evaluation::outerScope(const Component &C, TypeScope &Shared,
                            Field Section) {
  std::optional<Node> &Known = Shared.Outer[size_t(Section)];
  if (Known)
    return *Known;
  const Manifest &File = C.Owner;
  StringRef Name = nameOf(Section);
  Node OfType = Shared.Section.lookup(Name);
  if (!isDeferred(OfType))
    checkSection(M.Memory, OfType, C.Type + "." + Name);
  Node Layers[] = {labelled(M, Config.layerUnder(Name), "atmos.yaml"),
                   Section == Field::Providers
                       ? Node::absent()
                       : labelled(M, File.Value.lookup(Name), "top level"),
                   labelled(M, OfType, C.Type + " section")};
  Known = mergePresent(M, File.Strategy, Layers,
                       File.Path + ": " + C.Type + "." + Name);
  return *Known;
}

StringRef Evaluation::importName(const Layer &File) {
  StringRef &Name = ImportNames[&File];
  if (!Name.empty())
    return Name;
  std::optional<std::string> Steps;
  for (StringRef Folder :
       {StringRef(Config.StacksFolder), StringRef(Config.BasePath)})
    if (!Steps && !File.Path.contains("://"))
      Steps = Manifests.Files.pathUnder(Folder, File.Path);
  return Name =
             M.Memory.save(withoutExtension(Steps.value_or(File.Path.str())));
}

Node Evaluation::importsOf(const Manifest &File) {
  if (Node Known = Imports.lookup(&File); !Known.isNull())
    return Known;
  std::vector<StringRef> All;
  File.Tree.forEachLayer([&](const Layer &Next) {
    if (Next.Path != File.Path)
      All.push_back(importName(Next));
  });
  llvm::sort(All);
  SmallVector<Node> Items;
  for (StringRef Name :
       llvm::make_range(All.begin(), std::unique(All.begin(), All.end())))
    Items.push_back(Node::string(Name));
  return Imports[&File] = makeArray(M.Memory, Items);
}

const std::string &Evaluation::modulesFolder(StringRef Type) {
  const llvm::StringMap<std::string> &Found =
      (Lead ? Lead : this)->ModulesFolders;
  if (auto Known = Found.find(Type); Known != Found.end())
    return Known->second;
  requireLead();
  return ModulesFolders[Type] = Config.modulesFolder(Type);
}

Cell *Evaluation::findStore(StringRef Name) {
  if (!ProjectFile)
    ProjectFile =
        &setDocument(M, Code.makeScope(makeObject(M.Memory, {})), Config.Value);
  Cell *Stores = childNamed(M, *ProjectFile, "stores");
  return Stores ? childNamed(M, *Stores, Name) : nullptr;
}

Node Evaluation::asTemplate(Node Text) {
  if (!Text.getString().contains("{{") &&
      !Text.getString().contains(Code.Settings.Marks.Open))
    return Text;
  auto [Known, IsNew] = Templates.try_emplace(Text.getString().data());
  if (IsNew)
    Known->second = deferTemplate(M.Memory, Text);
  return Known->second;
}
