//===- Merge.h - The deferred merge ---------------------------------------===//
//
// Layers, such as a build's profiles or a stack's imports, may hold functions.
// Merging first would need their results, and running first would use values
// that are not final. So mergeLayers() does all that needs no result, drops the
// functions that cannot matter, and leaves a Merge node where the outcome hangs
// on one:
//
//   {a: !exec x, b: !exec y}  under  {a: 1, b: {k: 2}}
//     ==>  {a: 1, b: merge(!exec y, {k: 2})}
//
// The cell that meets a Merge node runs its highest function and calls the same
// routine again, until none is left. Merges nest, since they do not associate.
//
// In a layer, Absent is a deletion. It wins as a scalar does, and stays until a
// cell takes the shape of its container. It has the Waiting flag and, in a
// `!key` list, the item that names its match as its Capture attachment.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_MERGE_H
#define TONY_VM_MERGE_H

#include "tony/IR/NodeBuilder.h"

namespace tony {

/// Objects always merge key by key. The rule says what two arrays do.
enum class MergeRule : uint8_t {
  /// As a patch: by position, and the higher one's length wins.
  Patch,
  /// The list strategies of a stack, which `!append` and `!key` override.
  Replace,
  Append,
  ByIndex,
  /// No merge: the child of the first operand under the key that the second is.
  /// It stands for what lies below a child that is read before its parent.
  Project,
};

/// Is told of each place where layers meet. \p Candidates are lowest first, and
/// those before \p FirstKept cannot matter.
using MergeObserver = function_ref<void(
    ArrayRef<Node> Keys, ArrayRef<Node> Candidates, size_t FirstKept)>;

/// Merges \p Layers, of which there is at least one, lowest first.
Node mergeLayers(Arena &A, MergeRule Rule, ArrayRef<Node> Layers,
                 MergeObserver Observe = nullptr);

/// Whether the kind or the keys of \p N are unknown until something runs.
bool isDeferred(Node N);

/// Fails if \p N, which \p What names, is deferred.
void requireKnown(Node N, const Twine &What);

/// Whether \p N waits with a function that has \p Trait, a FunctionTrait.
bool waitsWith(Node N, uint8_t Trait);

/// Whether \p N is an object with a `<<` entry that has yet to be evaluated.
bool hasWaitingMergeEntry(Node N);

/// The same for any key that waits: `<<`, or a template.
bool hasWaitingKey(Node N);

/// As mapChildrenKeepingStyle(), but deletions stay.
Node mapLayer(Arena &A, Node Container,
              function_ref<Node(Node Child, size_t Index)> Fn);

/// Visits the layers that \p N stands for, highest first, until \p Visit
/// returns true, and returns whether it did. Anything but a Merge node is one
/// layer.
bool anyLayer(Node N, function_ref<bool(Node Layer)> Visit);

/// Adds to \p Into the entries that `<<: Value` stands for in \p Owner, which
/// are those of a mapping or of a list of mappings, less the keys that \p Owner
/// has itself. Null and a string add none. \p Resolve, if given, is applied to
/// each item of a list. Anything else fails at \p Written.
void spliceEntries(ObjectBuilder &Into, Node Owner, Node Value,
                   SourceRange Written,
                   function_ref<Node(Node)> Resolve = nullptr);

/// A view of a Merge node, whose block is its rule and then its operands.
struct MergeNode {
  explicit MergeNode(Node N);
  static Node make(Arena &A, MergeRule Rule, ArrayRef<Node> Operands);

  MergeRule Rule;
  SmallVector<Node, 4> Operands;
};

} // namespace tony

#endif // TONY_VM_MERGE_H
