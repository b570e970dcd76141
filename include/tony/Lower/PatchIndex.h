//===- PatchIndex.h - Finding the patches that can match --------*- C++ -*-===//
//
// A build may have a patch for each of thousands of services. Each is filed
// here under one guard of its pattern, so that a document meets only the
// patches that can match it. The index only rules patches out; the pattern
// still decides.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LOWER_PATCHINDEX_H
#define TONY_LOWER_PATCHINDEX_H

#include "tony/Lower/Guards.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

#include <deque>

namespace tony {

class PatchIndex {
  using Patches = SmallVector<uint32_t, 2>;

public:
  /// With no more patches than this, it is quicker to try them all.
  static constexpr size_t FewPatches = 8;

  /// \p Guards has those of each patch in turn.
  explicit PatchIndex(ArrayRef<GuardList> Guards);

  /// Goes through the patches that may match one document.
  class Cursor {
  public:
    explicit Cursor(const PatchIndex &Index) : Index(Index) {}

    /// Returns the first patch from \p From on that may match \p Document, or
    /// the number of patches.
    size_t next(Node Document, size_t From);
    /// Must be called when the document has changed.
    void invalidate() { IsCurrent = false; }

  private:
    const PatchIndex &Index;
    SmallVector<const Patches *, 8> Lists;
    bool IsCurrent = false;
    /// How many more patches to try before the index is asked again.
    size_t Credit = 0;
  };

private:
  /// The patches that test one place, and the places below it.
  struct Field {
    Patches IfPresent;
    /// By the hash of the value.
    llvm::DenseMap<uint64_t, Patches> ByValue;
    /// By a piece of text, in lower case, that the value must contain.
    llvm::StringMap<Patches> ByPiece;
    SmallVector<size_t, 4> PieceLengths;
    /// All that are in ByPiece.
    Patches WithPieces;

    llvm::StringMap<Field *> ByKey;
    SmallVector<std::pair<size_t, Field *>, 1> ByPosition;
    Field *AnyElement = nullptr;
  };

  Field &fieldAt(Node Keys);
  void file(uint32_t Patch, const FieldTest &Test);
  /// Adds the lists that \p Value calls for. Returns how many lookups it took.
  static size_t collect(const Field &F, Node Value,
                        SmallVectorImpl<const Patches *> &Lists);

  size_t Count;
  Patches Unguarded;
  /// The first is the document itself.
  std::deque<Field> Fields;
};

} // namespace tony

#endif // TONY_LOWER_PATCHINDEX_H
