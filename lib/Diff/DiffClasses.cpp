//===- DiffClasses.cpp - Which nodes a diff takes for the same ------------===//

#include "DiffClasses.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeUtils.h"

#include <cmath>

using namespace tony;

size_t KeyedList::Hash::operator()(Node Key) const { return hashValue(Key); }
bool KeyedList::Equal::operator()(Node A, Node B) const {
  return equalValues(A, B);
}

/// Patching may reorder such a key, which would then pair with nothing.
static bool holdsKeyedList(Node Key) {
  if (!Key.isContainer() || !Key.has(Node::HasTags))
    return false;
  checkStack();
  for (size_t I = 0; I != Key.size(); ++I)
    if (holdsKeyedList(childAt(Key, I)))
      return true;
  return Key.isArray() && ListKey::ofTag(Key.tag());
}

std::optional<KeyedList> KeyedList::read(Node Array) {
  std::optional<ListKey> By = ListKey::ofTag(Array.tag());
  if (!By)
    return std::nullopt;
  KeyedList List(std::move(*By));
  for (Node Element : Array.elements()) {
    Node Key = List.By.of(Element);
    if (Key.isAbsent() || holdsKeyedList(Key) ||
        !List.Indices.emplace(Key, List.Indices.size()).second)
      return std::nullopt;
  }
  return List;
}

size_t KeyedList::find(Node Key) const {
  auto Found = Indices.find(Key);
  return Found == Indices.end() ? Node::NotFound : Found->second;
}

uint32_t NodeClasses::ofText(StringRef Text) {
  if (Text.empty())
    return 0;
  return Texts.try_emplace(llvm::CachedHashStringRef(Text), Texts.size() + 1)
      .first->second;
}

uint32_t NodeClasses::ofSignature(const Signature &Words) {
  StringRef Bytes(reinterpret_cast<const char *>(Words.data()),
                  Words.size_in_bytes());
  return Signatures.try_emplace(Bytes, Signatures.size()).first->second;
}

void NodeClasses::describeArray(Node Array, Signature &Words) {
  size_t First = Words.size();
  for (Node Element : Array.elements())
    Words.push_back(of(Element));
  if (!KeyedList::read(Array))
    return;
  std::sort(Words.begin() + First, Words.end());
  Words.push_back(UINT64_MAX);
}

/// Keys count in any order, and merge entries in theirs.
void NodeClasses::describeObject(Node Object, Signature &Words) {
  size_t First = Words.size();
  uint32_t NextMerge = UINT32_MAX;
  for (Entry E : Object.entries()) {
    uint64_t Key = E.isMerge() ? NextMerge-- : ofText(E.name());
    Words.push_back(Key << 32 | of(E.Value));
  }
  std::sort(Words.begin() + First, Words.end());
}

/// Both zeros are equal, and so are all NaNs.
static uint64_t canonicalBits(double Value) {
  if (std::isnan(Value))
    return UINT64_MAX;
  return Value == 0 ? 0 : std::bit_cast<uint64_t>(Value);
}

uint32_t NodeClasses::of(Node N) {
  Node Bare = N.bare();
  uint64_t Tag = ofText(N.tag());
  Signature Words = {Tag << 32 | uint64_t(N.kind())};
  if (N.isString() || N.is(Kind::BigNumber))
    Words.push_back(ofText(Bare.rawText()));
  else if (N.isFloat())
    Words.push_back(canonicalBits(N.getFloat()));
  else if (!N.isContainer() && !N.isNull())
    Words.push_back(Bare.rawBits());
  if (!N.isContainer() || N.empty())
    return ofSignature(Words);

  std::pair Identity(Bare.rawAddress(), Tag << 32 | N.size());
  if (auto Known = Containers.find(Identity); Known != Containers.end())
    return Known->second;
  checkStack();
  if (N.isArray())
    describeArray(N, Words);
  else
    describeObject(N, Words);
  return Containers[Identity] = ofSignature(Words);
}
