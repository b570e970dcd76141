//===- TemplateData.cpp - What the templates of a manifest read as `.` ----===//

#include "Functions/TemplateData.h"
#include "tony/VM/History.h"

using namespace tony;
using namespace tony::stack;

SmallVector<Node> TemplateData::layersOfLocals(const Layer *File) {
  SmallVector<Node> Layers;
  if (File)
    Layers.push_back(File->Locals);
  addLocals(File, Layers);
  llvm::erase_if(Layers, isMissing);
  return Layers;
}

/// Returns the node that stands for `.locals` in the view of \p File.
Node TemplateData::localsOf(const Layer &File) {
  SmallVector<Node> Layers = layersOfLocals(&File);
  if (!isWorthPuttingOff(M, Layers))
    return Code.waitingField(Field::Locals);
  if (Layers.size() == 1)
    return Layers[0];

  // A null between two locals makes the higher replace the lower whole.
  SmallVector<Node> Operands{Layers[0]};
  for (size_t I = 1; I != Layers.size(); ++I) {
    ObjectBuilder Nulls;
    for (Node Lower : ArrayRef<Node>(Layers).take_front(I)) {
      Node Narrow = Lower, Wide = Layers[I];
      if (Narrow.size() > Wide.size())
        std::swap(Narrow, Wide);
      for (Entry E : Narrow.entries())
        if (Wide.find(E.name()) != Node::NotFound)
          Nulls.set(E.Key, Node::null());
    }
    Operands.append({Nulls.finish(M.Memory), Layers[I]});
  }
  return MergeNode::make(M.Memory, MergeRule::Replace, Operands);
}

Node TemplateData::compute(Field F, Cell &At) {
  if (F != Field::Locals)
    fail("there is no component here");
  SmallVector<Node> Layers = layersOfLocals(Place::of(At)->File);

  // A higher local replaces a lower one whole, and is not merged with it.
  ObjectBuilder Result;
  for (Node Layer : Layers) {
    if (isDeferred(Layer))
      Layer = shapeOf(M, makeCellBeside(M, At, Layer));
    for (size_t I = 0; Layer.isObject() && I != Layer.size(); ++I) {
      Entry E = Layer.entries()[I];
      const Entry *Lower = Result.find(E.name());
      Result.set(E.Key, Lower ? afterOverriding(M.Memory, E.Value, Lower->Value)
                              : E.Value);
    }
  }
  return makeObject(M.Memory, Result.entries());
}

Scope &TemplateData::viewFor(uint32_t LocalsOf, bool InLocals) {
  uint32_t Key = 2 * LocalsOf + InLocals;
  if (Scope *Known = Views.lookup(Key))
    return *Known;
  const Layer &File = Files[LocalsOf - 1];
  // A local reads its own file's `vars`, `settings` and `env`, and shares all
  // the other cells with the file's ordinary view.
  Cell &Shared = InLocals ? *viewFor(LocalsOf, false).Environment : *Root;
  // A key of the root may itself be the template that asks for this view. The
  // root has no shape yet in that case, so the view is made without it and not
  // kept.
  bool IsWhole = Root->State != Cell::Running;
  if (IsWhole)
    shapeOf(M, Shared);

  ObjectBuilder Own;
  if (!InLocals)
    Own.set("locals", localsOf(File));
  for (StringRef Name : {"vars", "settings", "env"})
    if (Node Section = File.Body.lookup(Name); InLocals)
      Own.set(Name, isPlainNull(Section) || Section.isAbsent()
                        ? makeObject(M.Memory, {})
                        : Section);
  SmallVector<Cell *> Children(Own.entries().size());
  for (Entry E : Shared.Value.entries())
    if (!E.isMerge() && !E.Key.has(Node::Waiting) && !E.Value.isAbsent() &&
        Own.insert(E.Key, E.Value))
      Children.push_back(E.Value.has(Node::Waiting)
                             ? childNamed(M, Shared, E.name())
                             : nullptr);

  Scope &View =
      Code.makeScope(makeObject(M.Memory, Own.entries()), this, &File);
  Cell &Top = *View.Environment;
  Top.State = std::max(Top.State, Cell::Shaped);
  Top.Children = M.Memory.allocate<Cell *>(Children.size());
  llvm::copy(Children, Top.Children);
  if (IsWhole)
    Views[Key] = &View;
  return View;
}
