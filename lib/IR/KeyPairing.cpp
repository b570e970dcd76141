//===- KeyPairing.cpp - Pairing the items of two lists by a key -----------===//

#include "tony/IR/KeyPairing.h"
#include "tony/IR/NodeUtils.h"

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
