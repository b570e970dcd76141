//===- Partial.cpp - Values in which some functions have not run ----------===//

#include "Eval/Partial.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace tony;
using namespace tony::stack;

bool stack::runWithout(Evaluation &Eval, Withholding Kind,
                       function_ref<void()> Work) {
  llvm::SaveAndRestore<Withholding> Enter(Eval.Code.Withholds, Kind);
  try {
    Work();
    return true;
  } catch (const Withheld &) {
    return false;
  }
}

static Node walk(Evaluation &Eval, Cell &C, Withholding Kind, StandIn Replace) {
  checkStack();
  Machine &M = Eval.M;
  if (!runWithout(Eval, Kind, [&] { shapeOf(M, C); }))
    return Replace(C);
  if (C.State == Cell::Done)
    return C.Value;
  // A function of one child may finish the parent, which can move the others.
  Node Shape = C.Value;
  SmallVector<Cell *, 16> Children;
  for (size_t I = 0; I != Shape.size(); ++I)
    Children.push_back(childAt(Shape, I).has(Node::Waiting) ? &childAt(M, C, I)
                                                            : nullptr);
  return mapChildrenKeepingStyle(M.Memory, Shape,
                                 [&](Node Child, size_t I) {
                                   return Children[I] ? walk(Eval, *Children[I],
                                                             Kind, Replace)
                                                      : Child;
                                 })
      .without(Node::Waiting);
}

Node stack::partialValue(Evaluation &Eval, Cell &C, Withholding Kind,
                         StandIn Replace) {
  return dropMergeTags(Eval.M.Memory, walk(Eval, C, Kind, Replace));
}
