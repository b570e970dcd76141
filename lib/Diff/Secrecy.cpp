//===- Secrecy.cpp - The values that are not shown ------------------------===//

#include "tony/Diff/Secrecy.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"

using namespace tony;

static constexpr char HiddenText[] = "(hidden)";

Node tony::hiddenValue() { return Node::string(HiddenText); }

bool tony::isHiddenValue(Node N) {
  return N.isString() && N.getString().data() == HiddenText;
}

Secrecy Secrecy::at(Node Value) const {
  // The keys of `data` are shown, but nothing else that stands in its place.
  if (Place == Data)
    return {Value.isObject() || Value.isNull() || Value.isAbsent() ? Data
                                                                   : Hidden};
  if (Place != Outside && Place != Shown)
    return *this;
  Node Kind = Value.lookup("kind");
  return {Kind.isString() && Kind.getString() == "Secret" ? Top : Place};
}

Secrecy Secrecy::under(Node Key) const {
  StringRef Name = Key.isString() ? Key.getString() : "";
  switch (Place) {
  case Top:
    if (Name == "data" || Name == "stringData")
      return {Data};
    return {Name == "metadata" ? Metadata : Shown};
  case Metadata:
    return {Name == "annotations" ? Annotations : Shown};
  case Annotations:
    return {Name == "kubectl.kubernetes.io/last-applied-configuration" ? Hidden
                                                                       : Shown};
  case Data:
    return {Hidden};
  default:
    return *this;
  }
}

Node Secrecy::mask(Arena &A, Node Value) const {
  Secrecy Here = at(Value);
  if (Here.isHidden() && !Value.isAbsent())
    return hiddenValue();
  if (Place == Off || !Value.isContainer())
    return Value;
  return mapChildren(A, Value, [&](Node Child, size_t I) {
    return Here.under(keyAt(Value, I)).mask(A, Child);
  });
}
