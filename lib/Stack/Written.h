//===- Written.h - Layers before anything has run -------------------------===//
//
// A function in a layer keeps its tag and its argument as they were written,
// and its Code attachment holds bits that say how to compile it when it is
// needed.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_WRITTEN_H
#define TONY_LIB_STACK_WRITTEN_H

#include "tony/IR/Locating.h"
#include "tony/VM/Cell.h"
#include "tony/VM/Merge.h"

namespace tony::stack {

/// These go with those of PendingCode.
enum PendingInStack : uint8_t {
  /// A field of a component's template data, such as `.workspace`.
  PendingField = 1 << 3,
  /// The result is a section, so it must be a map.
  PendingSection = 1 << 4,
  /// The operand is the one element of the array: what an `!include` to the
  /// right of the tag gave.
  PendingWrapped = 1 << 5,
  /// A template that is exactly `{{ .locals.PATH }}`.
  PendingTyped = 1 << 6,
  /// A function that tonyc lacks.
  PendingUnsupported = 1 << 7,
};

inline unsigned pendingBits(Node N) {
  Node Code = N.get(Node::Attachment::Code);
  return Code.isInt() ? unsigned(Code.getInt()) : 0;
}

inline Node withPending(Arena &A, Node N, unsigned Bits) {
  return N.set(A, Node::Attachment::Code, Node::integer(Bits));
}

inline Node makeDeletion(SourceLoc Loc = {}) {
  return Node::absent(Loc).with(Node::Waiting);
}

/// Whether \p N, which a lookup gave, is neither a value nor a deletion.
inline bool isMissing(Node N) { return N.isAbsent() && !N.has(Node::Waiting); }

inline bool isPlainMap(Node N) { return N.isObject() && !isDeferred(N); }

/// Returns what the highest map in \p Layers has under \p Key. A function has
/// nothing.
Node lookUpWritten(Node Layers, StringRef Key);

/// Returns \p Map, a plain one, with \p Key set to \p Value or, if that is
/// missing, taken out. Its deletions stay.
Node withEntry(Arena &A, Node Map, StringRef Key, Node Value);

/// Fails if \p N, which \p What names, waits for a function.
void requireKnown(Node N, const Twine &What);

/// Returns \p Layer as data, with each function as its tag and argument or, if
/// \p AsText, as the string that spells both.
Node asWritten(Machine &M, Node Layer, bool AsText);

/// Drops what only merging needs: deletions and the tags of lists.
Node dropMergeTags(Arena &A, Node Value);

/// The text of a scalar, or "" for null and for no value.
std::string textOfValue(Machine &M, Node Value);

/// Returns \p Name with each `/` turned to `-`.
std::string withoutSlashes(std::string Name);

/// Returns the cell at the dotted path \p Keys under \p From, or null.
Cell *cellAt(Machine &M, Cell &From, StringRef Keys);

} // namespace tony::stack

#endif // TONY_LIB_STACK_WRITTEN_H
