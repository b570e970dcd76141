//===- Evaluation.cpp - One thread's work on a catalog --------------------===//

#include "Eval/Evaluation.h"

using namespace tony;
using namespace tony::stack;

Evaluation::Evaluation(Machine &M, Catalog &Manifests,
                       const StackOptions &Options)
    : M(M), Manifests(Manifests), Config(Manifests.project()), Options(Options),
      Code(M, Manifests.runner().Settings) {
  SmallVector<Entry, NumFields> Seen;
  for (size_t I = 0; Field(I) != Field::Module; ++I)
    Seen.push_back(
        {Node::string(nameOf(Field(I))), Code.waitingField(Field(I))});
  WaitingFields = makeObject(M.Memory, Seen);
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

Node Evaluation::outerScope(const Component &C, Field Section) {
  const Manifest &File = C.Owner;
  auto Key = std::tuple(&File, C.Type.data(), unsigned(Section));
  if (auto Known = OuterScopes.find(Key); Known != OuterScopes.end())
    return Known->second;
  StringRef Name = nameOf(Section);
  Node OfType = File.typeSection(M, C.Type).lookup(Name);
  if (!isDeferred(OfType))
    checkSection(M.Memory, OfType, C.Type + "." + Name);
  Node Layers[] = {labelled(M, Config.layerUnder(Name), "atmos.yaml"),
                   Section == Field::Providers
                       ? Node::absent()
                       : labelled(M, File.Value.lookup(Name), "top level"),
                   labelled(M, OfType, C.Type + " section")};
  return OuterScopes[Key] = mergePresent(
             M, File.Strategy, Layers, File.Path + ": " + C.Type + "." + Name);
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
