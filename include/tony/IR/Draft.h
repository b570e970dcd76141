//===- Draft.h - One document under a long run of patches -------*- C++ -*-===//
//
// A patch copies each container on the path that it changes. A thousand patches
// on one wide mapping would thus copy it a thousand times, and keep every copy.
//
// A draft keeps two blocks for each container that it makes. One holds the
// latest version. The other holds the version before, which nothing can reach
// once the patch that replaced it is over. The next version is written there,
// and takes only the last changes and the new ones. So no node that can still
// be seen ever changes, and a patch may look at the document as it found it.
//
// This holds while each container has one place in the document and none
// elsewhere. Whoever may break that calls release().
//
//===----------------------------------------------------------------------===//

#ifndef TONY_IR_DRAFT_H
#define TONY_IR_DRAFT_H

#include "tony/IR/Node.h"

#include "llvm/ADT/DenseMap.h"

#include <any>
#include <deque>

namespace tony {

/// An array's element at Position becomes Value. Absent removes it.
struct ElementChange {
  size_t Position;
  Node Value;
};

class Draft {
public:
  explicit Draft(Arena &A) : A(A) {}

  /// Says that nobody will look again at the document as it was until now.
  void startPatch();
  /// Says that a container of the document may be held somewhere else too, so
  /// that no block made so far is written again.
  void release();

  /// Returns \p Object, without its attachments, with \p Changes made. Their
  /// keys are distinct, and a value that is Absent removes its key.
  Node setFields(Node Object, ArrayRef<Entry> Changes);
  /// The same for an array. Positions rise, and a change beyond the end adds an
  /// element there.
  Node setElements(Node Array, ArrayRef<ElementChange> Changes);

  /// Returns an object of \p Entries, which takes the place of \p Object.
  Node replaceEntries(Node Object, ArrayRef<Entry> Entries);
  /// Returns an array of \p Elements, less those that are Absent, which takes
  /// the place of \p Array.
  Node replaceElements(Node Array, ArrayRef<Node> Elements);

  /// Returns a place for what a caller has worked out about \p Array, which is
  /// emptied when the array changes. Returns null unless this draft made it.
  std::any *noteOn(Node Array);

private:
  struct Block {
    void *Start = nullptr;
    size_t Bytes = 0;
    /// The number of elements or entries.
    size_t Size = 0;
  };

  /// The last two versions of one container.
  struct Versions {
    Block Latest, Earlier;
    /// The patch that made Latest.
    size_t Patch = 0;
    /// Latest differs from Earlier only at these positions, unless Shifted.
    SmallVector<uint32_t, 4> Changed;
    bool Shifted = true;
    std::any Note;
  };

  Versions *find(Node Container) const;
  Block takeBlock(size_t Bytes, bool MayGrow);
  /// Returns versions whose Latest is a copy of \p Children that may be
  /// written, and has \p Bytes of room.
  template <typename T>
  Versions &advance(Versions *Known, NodeRange<T> Children, size_t Bytes);
  /// The same for a caller that writes all of Latest itself.
  Versions &advanceToBlank(Node Container, size_t Bytes);

  Arena &A;
  size_t Patch = 1;
  std::deque<Versions> All;
  /// By the start of either block.
  llvm::DenseMap<const void *, Versions *> ByAddress;
  /// Blocks that their containers have outgrown, or that a second change in one
  /// patch has passed over. They are free from the next patch on.
  SmallVector<Block, 8> Retired, Free;
};

} // namespace tony

#endif // TONY_IR_DRAFT_H
