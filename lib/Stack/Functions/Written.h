//===- Written.h - Layers before anything has run -------------------------===//
//
// A function in a layer keeps its tag and its argument as they were written.
// Its code is pending, and a Deferred says how to compile it when it is needed.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_FUNCTIONS_WRITTEN_H
#define TONY_LIB_STACK_FUNCTIONS_WRITTEN_H

#include "tony/IR/Locating.h"
#include "tony/VM/Cell.h"
#include "tony/VM/Merge.h"

namespace tony::stack {

/// What is known of a function in a manifest. It is kept in the node's Capture
/// attachment.
struct Deferred {
  enum Form : uint8_t {
    /// A node with a tag, or a template that gives text.
    Ordinary,
    /// A template that is exactly `{{ .locals.PATH }}`, and keeps that value's
    /// type.
    Typed,
    /// A field of a component, such as `.workspace`. The node is its number.
    Field,
    /// The operand is the one element of the array: what an `!include` to the
    /// right of the tag gave.
    Wrapped,
    /// A function that tonyc lacks.
    Unsupported,
    /// A function whose tag is plain data outside a manifest, such as `!tags`.
    OfManifests,
    /// The outputs of the component that it is put in.
    Outputs,
    /// A template that may use double braces, whatever the project's
    /// delimiters.
    Braced,
  };

  Form Kind = Ordinary;
  /// The text is a template, which is rendered before any tag reads it.
  bool IsTemplate = false;
  /// The result is a section, so it must be a map.
  bool IsSection = false;
  /// The function is itself one of its file's locals.
  bool InLocals = false;
  /// If its file has locals, the position of that among the catalog's layers,
  /// counting from 1.
  uint32_t LocalsOf = 0;

  static Deferred of(Node N) {
    Node Kept = N.get(Node::Attachment::Capture);
    return Kept.isInt() && !N.isAbsent()
               ? std::bit_cast<Deferred>(Kept.getInt())
               : Deferred();
  }

  /// Returns \p N waiting as this says. \p Bits are those of PendingCode.
  Node attachTo(Arena &A, Node N, unsigned Bits = 0) const;
};

/// Returns \p Text as a template that waits.
inline Node deferTemplate(Arena &A, Node Text) {
  return Deferred{Deferred::Braced, /*IsTemplate=*/true}.attachTo(
      A, Text, PendingScalar);
}

inline Node makeDeletion(SourceLoc Loc = {}) {
  return Node::absent(Loc).with(Node::Waiting);
}

/// Whether \p N, which a lookup gave, is neither a value nor a deletion.
inline bool isMissing(Node N) { return N.isAbsent() && !N.has(Node::Waiting); }

inline bool isPlainNull(Node N) {
  return N.isNull() && !N.hasTag() && !N.hasCode();
}
inline bool isPlainMap(Node N) { return N.isObject() && !isDeferred(N); }

/// Returns what the highest map in \p Layers has under \p Key. A function has
/// nothing.
Node lookUpWritten(Node Layers, StringRef Key);

/// Returns \p Map, a plain one, with \p Key set to \p Value or, if that is
/// missing, taken out. Its deletions stay.
Node withEntry(Arena &A, Node Map, StringRef Key, Node Value);

/// Returns \p Layer as data, with each function as its tag and argument or, if
/// \p AsText, as the string that spells both.
Node asWritten(Machine &M, Node Layer, bool AsText);

/// Returns \p Value as the section \p Name: an empty map if it is null.
Node checkSection(Arena &A, Node Value, const Twine &Name);

/// Merges those of \p Candidates that are not missing; Absent if all are.
Node mergePresent(Machine &M, MergeRule Rule, ArrayRef<Node> Candidates,
                  const Twine &Name);

/// Whether merges must be made one by one as the files have them, with no short
/// cut, because -explain or a dump of the passes shows them.
bool showsMerges(const Machine &M);

/// Whether a merge of \p Layers is better left to the cell that holds it, which
/// can read one key of a Merge node alone. That is so if they are plain maps or
/// missing, and one is wide: copying it for each component would take long.
bool isWorthPuttingOff(const Machine &M, ArrayRef<Node> Layers);

/// Returns \p Layer, which -explain is to call \p Label.
Node labelled(Machine &M, Node Layer, const Twine &Label);

/// Drops what only merging needs: deletions and the tags of lists.
Node dropMergeTags(Arena &A, Node Value);

/// The text of a scalar, or "" for null and for no value.
std::string textOfValue(Machine &M, Node Value);

/// Returns \p Name with each `/` turned to `-`.
std::string withoutSlashes(std::string Name);

/// Returns the cell at the dotted path \p Keys under \p From, or null.
Cell *cellAt(Machine &M, Cell &From, StringRef Keys);

} // namespace tony::stack

#endif // TONY_LIB_STACK_FUNCTIONS_WRITTEN_H
