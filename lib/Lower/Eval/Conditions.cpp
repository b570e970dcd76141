//===- Conditions.cpp - The `if:` of an entry or a loop -------------------===//

#include "tony/Lower/Eval.h"
#include "tony/Parse/Marker.h"

using namespace tony;

bool tony::isComputed(Machine &M, Node N) {
  if (N.has(Node::Data))
    return false;
  return !EvalChain(M.Run.Natives, N).isTrivial() ||
         (N.isString() && wholeMarker(N.getString()));
}

Node tony::lowerCondition(Machine &M, Node Condition) {
  if (!Condition.isBool() && !Condition.has(Node::Data) &&
      !isComputed(M, Condition) &&
      !M.Run.Natives.firstTag(TagContext::Eval, Condition.tag()))
    fail(Condition.loc(),
         Condition.isString()
             ? "this condition would always hold; write 'if: .[expression]'"
             : "'if' must be a boolean, a '.[…]' or a node with an eval tag, "
               "not " +
                   describe(Condition));
  return lowerEval(M, Condition, {.Live = true});
}

bool tony::conditionHolds(Machine &M, Node Value, SourceRange Written) {
  if (Value.isString() &&
      (Value.getString() == "false" || Value.getString() == "0"))
    warn(M.Warnings, Written,
         "this condition is a string that reads as false, but any string "
         "that is not empty is true; '!tovalue' would convert it");
  if (Value.isString() || Value.isContainer())
    return !Value.empty();
  if (Value.isFloat())
    return Value.getFloat() != 0;
  return Value.isBool()  ? Value.getBool()
         : Value.isInt() ? Value.getInt() != 0
                         : !Value.isNull();
}
