//===- KeyIndex.h - The hash index of a large object ----------------------===//
//
// An index is a power of two of 32-bit slots, probed linearly. A slot holds an
// entry's position plus one, or zero. It is stored in .tbc files, so the hash
// must be the same in every run and a probe must not trust what it reads.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_IR_KEYINDEX_H
#define TONY_LIB_IR_KEYINDEX_H

#include "tony/IR/Node.h"
#include "tony/IR/ShortText.h"

#include "llvm/Support/xxhash.h"

namespace tony {

inline void addToIndex(MutableArrayRef<uint32_t> Index, const Entry &E,
                       size_t Position) {
  if (E.isMerge())
    return;
  size_t Mask = Index.size() - 1;
  size_t Slot = llvm::xxHash64(E.name()) & Mask;
  while (Index[Slot])
    Slot = (Slot + 1) & Mask;
  Index[Slot] = Position + 1;
}

/// \p Entries is an ArrayRef or a NodeRange; both check their bounds.
template <typename EntryRange>
size_t findInIndex(ArrayRef<uint32_t> Index, const EntryRange &Entries,
                   StringRef Key) {
  size_t Mask = Index.size() - 1;
  size_t Slot = llvm::xxHash64(Key) & Mask;
  for (size_t Left = Index.size(); Left && Index[Slot]; --Left) {
    if (sameText(Entries[Index[Slot] - 1].name(), Key))
      return Index[Slot] - 1;
    Slot = (Slot + 1) & Mask;
  }
  return Node::NotFound;
}

} // namespace tony

#endif // TONY_LIB_IR_KEYINDEX_H
