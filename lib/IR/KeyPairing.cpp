//===- KeyPairing.cpp - Pairing the items of two lists by a key -----------===//

#include "tony/IR/KeyPairing.h"
#include "tony/IR/Diagnostic.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Tag.h"

using namespace tony;

bool KeyPairing::add(Node Key) {
  bool IsNew = find(Key) == Node::NotFound;
  if (IsNew && Items.size() >= Few && !Key.isAbsent())
    ByHash.emplace(hashValue(Key), Items.size());
  Items.push_back({Key});
  return IsNew;
}

size_t KeyPairing::find(Node Key) const {
  if (Key.isAbsent())
    return Node::NotFound;
  for (size_t I = 0; I != std::min(Few, Items.size()); ++I)
    if (equalValues(Items[I].Key, Key))
      return I;
  if (!ByHash.empty())
    for (auto [Hash, I] : llvm::make_range(ByHash.equal_range(hashValue(Key))))
      if (equalValues(Items[I].Key, Key))
        return I;
  return Node::NotFound;
}

size_t KeyPairing::take(Node Key) {
  size_t Position = find(Key);
  return Position == Node::NotFound ||
                 std::exchange(Items[Position].Taken, true)
             ? Node::NotFound
             : Position;
}

ListKey::ListKey(ArrayRef<StringRef> Texts) {
  for (StringRef Text : Texts)
    Paths.push_back(Path::parse(Text));
  if (Paths.empty())
    Paths.emplace_back();
}

std::optional<ListKey> ListKey::ofTag(StringRef Tag) {
  Label Written = findLabel(Tag, "key");
  if (Written.Text.empty())
    return std::nullopt;
  try {
    ListKey Key(Written.arguments());
    if (llvm::any_of(Key.Paths, [](const Path &P) { return P.hasWildcard(); }))
      return std::nullopt;
    return Key;
  } catch (const Failure &) {
    return std::nullopt;
  }
}

Node ListKey::of(function_ref<Node(const Path &)> Find) {
  if (Paths.size() == 1)
    return Find(Paths[0]);
  Node *Parts = Keys.Allocate<Node>(Paths.size()), Some = Node::absent();
  for (size_t I = 0; I != Paths.size(); ++I) {
    Node Part = Find(Paths[I]);
    Parts[I] = Part.isAbsent() ? Node::null() : Part.bare();
    Some = Some.isAbsent() ? Part : Some;
  }
  return Some.isAbsent() ? Some : adoptArray(Parts, Paths.size(), Some.loc());
}
