//===- Result.cpp - What is printed for a component -----------------------===//

#include "Eval/Result.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Attempt.h"

using namespace tony;
using namespace tony::stack;

static constexpr Field PrintedFields[] = {Field::Vars,    Field::Settings,
                                          Field::Env,     Field::BackendType,
                                          Field::Backend, Field::Providers};

SmallVector<Cell *, 6> stack::outputCells(Evaluation &Eval, Instance &Shown) {
  if (!Shown.Of)
    return {&Shown.root()};
  SmallVector<Cell *, 6> Cells;
  for (Field F :
       ArrayRef<Field>(PrintedFields)
           .take_front(Eval.Options.VarFiles ? 1 : std::size(PrintedFields)))
    Cells.push_back(&Shown.field(F));
  return Cells;
}

Node stack::finalValue(Machine &M, Cell &C) {
  return dropMergeTags(M.Memory, forceEveryPart(M, C));
}

Node stack::outputOf(Evaluation &Eval, Instance &Shown) {
  Machine &M = Eval.M;
  if (!Shown.Of)
    return finalValue(M, Shown.root());
  SmallVector<Entry, 6> Entries;
  bool HasBackend = true;
  Checkpoint Errors(M);
  for (Field F : PrintedFields) {
    Errors.run([&] {
      if (F == Field::BackendType)
        HasBackend = !Shown.text(F).empty();
      if (!HasBackend && F != Field::Providers)
        return;
      Node Value = finalValue(M, Shown.field(F));
      if (F != Field::Providers || !Value.isObject() || !Value.empty())
        Entries.push_back({Node::string(nameOf(F)), Value});
    });
  }
  Errors.pass();
  return makeObject(M.Memory, Entries);
}

SourceLoc stack::placeOf(const Component &C) {
  SourceLoc Loc;
  C.Owner.Tree.forEachLayer([&](const Layer &File) {
    Node OfType = File.Body.lookup("components").lookup(C.Type);
    if (!OfType.lookup(C.Name).isAbsent())
      Loc = OfType.entries()[OfType.find(C.Name)].Key.loc();
  });
  return Loc;
}

void stack::requireSameDefinition(Evaluation &Eval, const Component &First,
                                  const Component &Second) {
  auto Kept = [&](const Component &C) {
    return outputOf(Eval, Eval.newInstance(C, Instance::Kept));
  };
  if (equalNodes(Kept(First), Kept(Second)))
    return;
  Failure Error(placeOf(Second),
                "the component '" + First.Name +
                    "' is defined differently by " + First.Owner.Path +
                    " and " + Second.Owner.Path + ", which make up one stack");
  Error.note(placeOf(First), "the other definition is here");
  throw Failure(std::move(Error));
}
