//===- Support.cpp - How natives see values -------------------------------===//

#include "Support.h"
#include "MutableMap.h"
#include "tony/IR/NodeUtils.h"

#include "tony/IR/ShortText.h"
#include <cmath>

using namespace tony;
using namespace tony::builtins;

Node builtins::viewSlowly(Machine &M, Node Value) {
  if (Value.is(Kind::MutableMap))
    return MutableMap::of(Value).snapshot(M);
  return orNull(shapeOf(M, Value)).bare();
}

size_t builtins::sizeOf(Machine &M, Node Value) {
  Node Shape = outline(M, Value);
  if (Shape.is(Kind::MutableMap))
    return MutableMap::of(Shape).size();
  if (Shape.isObject() && Shape.has(Node::HasTags)) {
    M.chargeSteps(Shape.size());
    return llvm::count_if(Shape.entries(),
                          [](const Entry &E) { return !E.isMerge(); });
  }
  if (!Shape.isContainer() && !Shape.isString())
    failExpected("an array, an object or a string", Shape);
  return Shape.size();
}

Node builtins::elementAt(Machine &M, Node List, size_t Position) {
  Node Element = outline(M, List).elements()[Position];
  if (!List.is(Kind::Cell))
    return Element;
  if (Element.has(Node::Waiting))
    return childAt(M, Cell::of(List), Position).reference();
  return List.has(Node::DocumentNode) ? Element : stripTags(M.Memory, Element);
}

std::optional<Node> builtins::lookupKey(Machine &M, Node Map, StringRef Key) {
  if (Map.isObject())
    return Map.lookup(Key);
  if (Map.is(Kind::MutableMap))
    return MutableMap::of(Map).get(M, Key);
  if (Map.is(Kind::Cell))
    return fieldOfCell(M, Map.without(Node::DocumentNode), Key);
  return std::nullopt;
}

bool builtins::hasKey(Machine &M, Node Map, StringRef Key) {
  Node Shape = outline(M, Map);
  return Shape.is(Kind::MutableMap) ? MutableMap::of(Shape).has(Key)
                                    : Shape.find(Key) != Node::NotFound;
}

void builtins::appendKeys(Machine &M, Node Map, SmallVectorImpl<Node> &Keys) {
  Node Shape = outline(M, Map);
  if (Shape.is(Kind::MutableMap))
    return MutableMap::of(Shape).appendKeys(Keys);
  for (Entry E : namedEntries(Shape))
    Keys.push_back(Node::string(E.name()));
}

SmallVector<Entry, 8> builtins::sortedEntries(Node Object) {
  SmallVector<Entry, 8> Entries;
  for (Entry E : namedEntries(Object))
    Entries.push_back({Node::string(E.name()), E.Value});
  std::sort(Entries.begin(), Entries.end(), [](const Entry &A, const Entry &B) {
    return A.Key.rawText() < B.Key.rawText();
  });
  return Entries;
}

void builtins::failExpected(const Twine &What, Node Found) {
  fail("expected " + What + ", found " + describe(Found));
}

double builtins::toNumber(Node N) {
  if (!isNumeric(N))
    failExpected("a number", N);
  return N.isFloat() ? N.getFloat() : double(toInteger(N));
}

std::optional<int64_t> builtins::truncateToInt(double Value) {
  if (Value >= -0x1p63 && Value < 0x1p63)
    return int64_t(Value);
  return std::nullopt;
}

int64_t builtins::toCount(Node N) {
  if (!N.isFloat())
    return toInteger(N);
  double Value = N.getFloat();
  if (std::isnan(Value))
    fail("expected an integer, found NaN");
  return truncateToInt(Value).value_or(Value < 0 ? INT64_MIN : INT64_MAX);
}

size_t builtins::toSize(Node N) {
  int64_t Count = toCount(N);
  if (Count < 0)
    fail("the count cannot be negative");
  return Count;
}

Node builtins::toKey(Machine &M, Node N) {
  N = outline(M, N);
  if (N.isString())
    return Node::string(N.getString());
  if (N.isBool())
    return Node::string(N.getBool() ? "true" : "false");
  if (!isInteger(N))
    failExpected("a string, an integer or a boolean as a key", N);
  return newString(M, std::to_string(toInteger(N)));
}

Node builtins::newString(Machine &M, StringRef Text) {
  char *Copy = allocateText(M, Text.size());
  copyText(Text, Copy);
  return Node::string({Copy, Text.size()});
}

Node builtins::newObject(Machine &M, ObjectBuilder &Entries) {
  M.chargeElements(Entries.entries().size());
  return Entries.finish(M.Memory);
}

void tony::addExpressionNatives(Registry &R) {
  for (auto *Add : {addOperators, addAccess, addLists, addNumbers, addStrings,
                    addConversions, addTimes})
    Add(R);
}
