//===- DiffClasses.h - Which nodes a diff takes for the same --------------===//

#ifndef TONY_LIB_DIFF_DIFFCLASSES_H
#define TONY_LIB_DIFF_DIFFCLASSES_H

#include "tony/IR/KeyPairing.h"
#include "tony/IR/Path.h"

#include "llvm/ADT/CachedHashString.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

#include <unordered_map>

namespace tony {

/// An array tagged `!key(F)` in which every element has a key of its own.
class KeyedList {
public:
  /// Returns nothing for any other array.
  static std::optional<KeyedList> read(Node Array);

  ListKey By;
  /// The index of the element whose key is \p Key, or NotFound.
  size_t find(Node Key) const;

private:
  struct Hash {
    size_t operator()(Node Key) const;
  };
  struct Equal {
    bool operator()(Node A, Node B) const;
  };

  explicit KeyedList(ListKey By) : By(std::move(By)) {}
  std::unordered_map<Node, size_t, Hash, Equal> Indices;
};

/// Numbers nodes so that two have one number just when they have no diff: they
/// are equal but for the order of keyed lists. A container's number is made
/// from those of its children and remembered, so no subtree is read twice.
class NodeClasses {
public:
  uint32_t of(Node N);

private:
  using Signature = SmallVector<uint64_t, 16>;

  uint32_t ofText(StringRef Text);
  uint32_t ofSignature(const Signature &Words);
  void describeArray(Node Array, Signature &Words);
  void describeObject(Node Object, Signature &Words);

  llvm::DenseMap<llvm::CachedHashStringRef, uint32_t> Texts;
  llvm::StringMap<uint32_t> Signatures;
  /// By the container's block, and its size and tag.
  llvm::DenseMap<std::pair<const void *, uint64_t>, uint32_t> Containers;
};

} // namespace tony

#endif // TONY_LIB_DIFF_DIFFCLASSES_H
