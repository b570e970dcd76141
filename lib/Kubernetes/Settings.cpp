//===- Settings.cpp - Reading a mapping of settings -----------------------===//

#include "tony/Kubernetes/Settings.h"

#include "tony/Parse/Spelling.h"

#include "llvm/ADT/StringExtras.h"

#include <optional>

using namespace tony;
using namespace tony::k8s;

static bool isKey(StringRef Written, StringRef Key, Settings::Strictness Mode) {
  return Mode == Settings::Operator ? Written == Key
                                    : Written.equals_insensitive(Key);
}

[[noreturn]] static void failKind(Node Value, StringRef Key, StringRef Wanted) {
  fail(Value.loc(),
       "'" + Key + "' takes " + Wanted + ", not " + describe(Value));
}

std::optional<bool> k8s::readBoolean(Node Value) {
  static constexpr StringRef True[] = {"y",   "Y",  "yes", "Yes",
                                       "YES", "on", "On",  "ON"},
                             False[] = {"n",  "N",   "no",  "No",
                                        "NO", "off", "Off", "OFF"};
  if (Value.isBool())
    return Value.getBool();
  if (Value.isString() && Value.has(Node::Plain)) {
    if (llvm::is_contained(True, Value.getString()))
      return true;
    if (llvm::is_contained(False, Value.getString()))
      return false;
  }
  return std::nullopt;
}

bool k8s::isDoubtfulKey(Node Key) {
  StringRef Text = Key.getString();
  return Key.has(Node::Plain) &&
         ((Text.size() <= 3 && readBoolean(Key)) ||
          (mayBeTypedInYAML(Text) && !isStringInYAML(Text)));
}

Node k8s::withStringKeys(Arena &A, Node Mapping) {
  if (llvm::none_of(Mapping.entries(),
                    [](Entry E) { return isDoubtfulKey(E.Key); }))
    return Mapping;
  SmallVector<Entry> Entries;
  for (Entry E : Mapping.entries())
    Entries.push_back({Node::string(E.name(), E.Key.loc()), E.Value});
  return inheritAttachments(A, Mapping, makeObject(A, Entries));
}

Settings::Settings(Arena &A, Node Tree, Strictness Mode, StringRef What,
                   StringRef Keys)
    : A(A), Tree(Tree), Mode(Mode) {
  if (isNothing(Tree))
    return;
  if (!Tree.isObject())
    fail(Tree.loc(), What + " must be a mapping, not " + describe(Tree));
  if (Mode == Plugin)
    return;
  SmallVector<StringRef, 40> Known;
  Keys.split(Known, ' ');
  for (Entry E : Tree.entries())
    if (llvm::none_of(
            Known, [&](StringRef Key) { return isKey(E.name(), Key, Mode); }))
      fail(E.Key.loc(), What + " has no key '" + E.name() + "'" +
                            didYouMean(E.name(), Known));
}

Settings Settings::section(StringRef Key, StringRef Keys) const {
  return nested(get(Key), ("'" + Key + "'").str(), Keys);
}

Node Settings::get(StringRef Key) const {
  if (Tree.isObject())
    for (Entry E : Tree.entries())
      if (isKey(E.name(), Key, Mode) && !E.Value.isNull())
        return E.Value;
  return Node::absent(Tree.loc());
}

Node Settings::asString(Node Value, StringRef Key) const {
  if (Value.isContainer())
    failKind(Value, Key, "a string");
  if (Mode == Kustomization && (Value.isNumber() || readBoolean(Value)))
    fail(Value.loc(), "'" + Key + "' takes a string, but this reads as " +
                          (Value.isNumber() ? "a number" : "a boolean") +
                          "; put it in quotes");
  return Node::string(scalarText(A, Value), Value.loc(), Node::Data);
}

bool Settings::flag(StringRef Key) const {
  Node Value = get(Key);
  std::optional<bool> Truth = readBoolean(Value);
  if (!Truth && !Value.isAbsent())
    failKind(Value, Key, "true or false");
  return Truth.value_or(false);
}

int64_t Settings::number(StringRef Key) const {
  Node Value = get(Key);
  if (!Value.isInt() && !Value.isAbsent())
    failKind(Value, Key, "an integer");
  return Value.isInt() ? Value.getInt() : 0;
}

SmallVector<Node, 4> Settings::list(StringRef Key) const {
  Node Value = get(Key);
  if (Value.isAbsent())
    return {};
  if (!Value.isArray())
    failKind(Value, Key, "a list");
  return {Value.elements().begin(), Value.elements().end()};
}

SmallVector<Node, 4> Settings::strings(StringRef Key) const {
  SmallVector<Node, 4> All = list(Key);
  for (Node &Item : All)
    Item = asString(Item, Key);
  return All;
}

Node Settings::pairs(StringRef Key) const {
  Node Value = get(Key);
  if (Value.isAbsent())
    return makeObject(A, {}, Value.loc());
  if (!Value.isObject())
    failKind(Value, Key, "a mapping");
  return mapChildren(A, withStringKeys(A, Value.bare()),
                     [&](Node Item, size_t) { return asString(Item, Key); });
}
