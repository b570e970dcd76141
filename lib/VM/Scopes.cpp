//===- Scopes.cpp - Where code finds its names ----------------------------===//

#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Machine.h"
#include "tony/VM/Merge.h"

#include "llvm/ADT/DenseSet.h"

using namespace tony;

Scope &tony::makeEnvironment(Machine &M, Node Values, StringRef Root) {
  Scope &Home = *M.Memory.create<Scope>();
  Home.Owner = &M;
  Home.Root = Root;
  Home.Environment = &setDocument(M, Home, Values);
  size_t Count = M.Run.Slots.names().size();
  Home.Slots = {M.Memory.allocate<Node>(Count), Count};
  std::fill(Home.Slots.begin(), Home.Slots.end(), Node::absent());
  return Home;
}

void tony::bindSlots(Machine &M, Scope &Environment) {
  Cell &Root = *Environment.Environment;
  if (Root.State == Cell::New && isDeferred(Root.Value))
    return;
  Node Values = shapeOf(M, Root);
  for (size_t I = 0; I != Environment.Slots.size(); ++I)
    if (Node Value = Values.lookup(M.Run.Slots.names()[I]);
        !Value.has(Node::Waiting))
      Environment.Slots[I] = stripTags(M.Memory, Value);
}

Scope &tony::makeDocumentScope(Machine &M, const Scope &Environment) {
  return *M.Memory.create<Scope>(Environment.Environment, nullptr,
                                 Environment.Slots, &M, /*ShowsRoot=*/true,
                                 Environment.Root, nullptr, Environment.Outer);
}

Scope &tony::bindNames(Machine &M, const Scope &Outer, Node Names) {
  Scope &Bound = makeDocumentScope(M, Outer),
        &Around = makeDocumentScope(M, Outer);
  Around.ShowsRoot = false;
  Bound.Outer = &Outer;
  Bound.Environment = M.Memory.create<Cell>(nullptr, &Around, Node(), Names);
  Names = shapeOf(M, *Bound.Environment);

  // Each turn of a loop copies the slots, so very many are not worth having.
  constexpr size_t MostSlots = 256;
  size_t Count = std::min(M.Run.Slots.names().size(), MostSlots);
  Bound.Slots = {M.Memory.allocate<Node>(Count), Count};
  for (size_t I = 0; I != Count; ++I)
    Bound.Slots[I] = I < Outer.Slots.size() ? Outer.Slots[I] : Node::absent();
  for (Entry E : Names.entries())
    if (size_t Slot = M.Run.Slots.find(E.name()).value_or(Count); Slot < Count)
      Bound.Slots[Slot] = E.Value.has(Node::Waiting)
                              ? Node::absent()
                              : stripTags(M.Memory, E.Value);
  return Bound;
}

Scope &tony::withNames(Machine &M, const Scope &Home, const Scope &Names) {
  Scope &Mixed = makeDocumentScope(M, Names);
  Mixed.Document = Home.Document;
  Mixed.ShowsRoot = Home.ShowsRoot;
  Mixed.Documents = Names.Documents ? Names.Documents : Home.Documents;
  return Mixed;
}

Node tony::allNames(Machine &M, const Scope &Home) {
  if (!Home.Outer)
    return Home.Environment->reference();
  checkStack();
  ObjectBuilder All(shapeOf(M, allNames(M, *Home.Outer)));
  for (Entry E : shapeOf(M, Home.Environment->reference()).entries())
    All.set(E.Key, E.Value);
  return All.finish(M.Memory);
}

bool tony::declares(const Scope &Home, StringRef Name) {
  return anyLayer(Home.Environment->Value,
                  [&](Node Layer) { return !Layer.lookup(Name).isAbsent(); }) ||
         (Home.Outer && declares(*Home.Outer, Name));
}

/// Returns \p N with \p Fn applied to each node that has code.
static Node mapFunctions(Arena &A, Node N, function_ref<Node(Node)> Fn) {
  if (!N.has(Node::Waiting))
    return N;
  if (N.hasCode())
    N = Fn(N);
  if (!N.isContainer())
    return N;
  return mapChildrenKeepingStyle(
      A, N, [&](Node Child, size_t) { return mapFunctions(A, Child, Fn); });
}

Node tony::captureNames(Machine &M, Node Before, Node After,
                        const Scope &Names) {
  if (!After.has(Node::Waiting))
    return After;
  // A patch may move or rebuild a node, but its tag keeps its position.
  llvm::SmallDenseSet<uint64_t, 8> Old;
  mapFunctions(M.Memory, Before, [&](Node N) {
    if (N.get(Node::Attachment::Capture).isNull())
      Old.insert(N.tagRange().Loc.Offset);
    return N;
  });
  Node Capture =
      M.Memory.create<Cell>(nullptr, &makeDocumentScope(M, Names))->reference();
  return mapFunctions(M.Memory, After, [&](Node N) {
    if (Old.contains(N.tagRange().Loc.Offset) ||
        !N.get(Node::Attachment::Capture).isNull())
      return N;
    return N.set(M.Memory, Node::Attachment::Capture, Capture);
  });
}
