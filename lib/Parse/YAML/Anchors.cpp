//===- Anchors.cpp - YAML's anchors, aliases and keys ---------------------===//

#include "YAML/Anchors.h"
#include "Scalars.h"

using namespace tony;

/// A long string counts as many nodes, since a writer pays for each copy.
static constexpr size_t BytesPerNode = 256;

void Anchors::clear() {
  if (All.empty())
    return;
  All.clear();
  Latest = {};
  AliasedNodes = 0;
}

Anchors::Id Anchors::open(StringRef Name) {
  All.emplace_back();
  return Latest[Name] = All.size();
}

/// Adds the size of \p Value to \p Nodes, and returns its height. The aliases
/// inside it have passed the limit, which bounds the walk.
static uint64_t measure(Node Value, uint64_t &Nodes) {
  checkStack();
  ++Nodes;
  uint64_t Below = 0;
  if (Value.isArray()) {
    for (Node Element : Value.elements())
      Below = std::max(Below, measure(Element, Nodes));
  } else if (Value.isObject()) {
    for (Entry E : Value.entries()) {
      Nodes += E.Key.size() / BytesPerNode;
      Below = std::max(Below, measure(E.Value, Nodes));
    }
  } else if (Value.isString() || Value.is(Kind::BigNumber)) {
    Nodes += Value.size() / BytesPerNode;
  }
  return Below + Value.isContainer();
}

Node Anchors::resolve(StringRef Name, SourceRange Alias) {
  Id Found = Latest.lookup(Name);
  if (!Found)
    fail(Alias, "no anchor of this name comes earlier in the document; put a "
                "string that starts with '*' in quotes");
  Anchor &Target = All[Found - 1];
  if (Target.Value.isAbsent())
    fail(Alias, "this alias is inside its own anchor");
  if (!Target.Nodes)
    Target.Height = measure(Target.Value, Target.Nodes);
  AliasedNodes += Target.Nodes;
  if (AliasedNodes > Max.AliasNodes)
    fail(Alias, "the aliases of this document stand for more than " +
                    Twine(Max.AliasNodes) +
                    " nodes; -max-alias-nodes raises the limit");
  Tree.checkDepth(Target.Height, Alias.Loc);
  return Target.Value;
}

Node tony::makePlainKey(StringRef Text, SourceLoc Loc) {
  uint32_t Flags = Node::Plain;
  if (Text == "<<")
    Flags |= Node::MergeKey;
  else if (isIntKey(Text))
    Flags |= Node::IntKey;
  return Node::string(Text, Loc, Flags);
}

Node tony::makeKey(Arena &A, Node Value, SourceLoc Loc) {
  if (Value.isContainer())
    fail({Loc, 1}, "a key cannot be a collection; put a string that starts "
                   "with a bracket, such as a template, in quotes");
  StringRef Text = textOf(A, Value);
  if (Value.hasTag() && (Value.tag() != "!merge" || Text != "<<"))
    fail(Value.tagRange(), "a key cannot have a tag; put it after the colon");
  return Value.has(Node::Plain) ? makePlainKey(Text, Loc)
                                : Node::string(Text, Loc);
}
