//===- Anchors.h - YAML's anchors, aliases and keys -----------------------===//
//
// Trees are immutable, so an alias costs the reader nothing. It costs whoever
// walks the tree later, and that is what the limits count.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_PARSE_YAML_ANCHORS_H
#define TONY_LIB_PARSE_YAML_ANCHORS_H

#include "Tags.h"
#include "TreeBuilder.h"

#include "llvm/ADT/StringMap.h"

namespace tony {

/// The anchors of one document.
class Anchors {
public:
  /// Names an anchor. Zero is none.
  using Id = size_t;

  Anchors(const TreeBuilder &Tree, const Limits &Max) : Tree(Tree), Max(Max) {}

  void clear();

  /// Starts an anchor, whose value is given to close().
  Id open(StringRef Name);
  void close(Id Anchor, Node Value) { All[Anchor - 1].Value = Value; }

  /// The value of an alias at \p Alias, inside the collections that are open.
  Node resolve(StringRef Name, SourceRange Alias);

private:
  struct Anchor {
    Node Value = Node::absent();
    /// Measured at the first alias.
    uint64_t Nodes = 0, Height = 0;
  };

  const TreeBuilder &Tree;
  const Limits &Max;
  std::vector<Anchor> All;
  llvm::StringMap<Id> Latest;
  uint64_t AliasedNodes = 0;
};

/// Makes a key of the plain, one-line scalar \p Text.
Node makePlainKey(StringRef Text, SourceLoc Loc);

/// Makes a key of the text of \p Value, or fails if it cannot be one.
Node makeKey(Arena &A, Node Value, SourceLoc Loc);

/// Whether \p Tag, before the first key of a block mapping, is about that key.
inline bool belongsToKey(WrittenTag Tag) {
  return Tag.setsScalarKind() || Tag.Text == "!merge";
}

} // namespace tony

#endif // TONY_LIB_PARSE_YAML_ANCHORS_H
