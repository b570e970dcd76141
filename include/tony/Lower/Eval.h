//===- Eval.h - Eval tags to functions ------------------------------------===//
//
// Lowering leaves a document a tree. Each node that carries an eval tag, and
// each live string with a marker, gets a function as its Code attachment and
// keeps its tag and text, so patterns and patches see it as it was written. A
// cell runs the function when the value is needed (VM/Cell.h).
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LOWER_EVAL_H
#define TONY_LOWER_EVAL_H

#include "tony/Lower/FunctionBuilder.h"

namespace tony {

struct EvalOptions {
  /// The tree lies under an eval tag, so its strings are live.
  bool Live = false;
  /// Compile each function only when it first runs.
  bool Lazily = false;
  /// The source asks for a computed tree to be scanned; this is where.
  std::optional<SourceLoc> Rescan;
  /// If set, tries parts of the work on other threads, as Workers::tryEach
  /// does.
  function_ref<std::vector<Node>(size_t, function_ref<Node(Machine &, size_t)>)>
      ShareOut;
};

/// Returns \p Tree with code on every node that waits. Computed parts, and
/// those that have code already, are left alone.
Node lowerEval(Machine &M, Node Tree, EvalOptions Options = {});

/// Returns \p Object with the Waiting flag on each `<<` key whose value has yet
/// to be spliced in.
Node markMergeEntries(Arena &A, Node Object);

/// Returns the Code attachment for \p N, which has an eval tag or is a live
/// string.
Node compileWaiting(Machine &M, Node N);

/// Whether a tag or a marker, and not the text, gives the whole of \p N.
bool isComputed(Machine &M, Node N);

/// Lowers an `if:`, which must be a boolean or computed.
Node lowerCondition(Machine &M, Node Condition);

/// Whether \p Value, which the `if:` at \p Written gave, counts as true.
bool conditionHolds(Machine &M, Node Value, SourceRange Written);

/// What the labels of one tag mean to evaluation.
struct EvalChain {
  struct Link {
    const TagInfo *Tag;
    Label Written;
    SourceRange Range;
  };

  EvalChain(const Registry &Tags, Node N);

  /// The eval tags, from left to right.
  SmallVector<Link, 2> Links;
  /// The other labels, which stay on the result.
  std::string DataLabels;

  /// Whether the chain gives its operand back: it has at most a plain `!eval`.
  bool isTrivial() const;
  /// How the rightmost eval tag reads text.
  TagInfo::TextKind textKind() const;
  /// Whether strings in the node are live, given whether those around it are.
  bool makesLive(bool AlreadyLive) const;
};

/// Emits the tags of \p N over \p Input, the node with its markers expanded.
/// The caller has emitted the rightmost \p Done of them, and Input is their
/// result.
Operand lowerChain(FunctionBuilder &B, Node N, Operand Input, size_t Done = 0);

/// Returns the Code attachment for the tag of \p N on a value that is not known
/// yet, and that the function is given as its argument.
Node compileChain(Machine &M, Node N);

/// Fails unless \p L has as many arguments as \p Tag takes.
void checkArguments(const TagInfo &Tag, Label L, SourceRange Range);

/// Warns of each label of \p N that looks like a misspelt tag.
void warnOfNearMisses(Machine &M, Node N);

/// Returns the source of \p L, a label of the tag of \p N.
SourceRange rangeOfLabel(Node N, Label L);

/// What the lowering of an eval tag is given.
struct EvalSite {
  FunctionBuilder &B;
  /// The operand: the node, or the result of the tag to the right.
  Operand Input;
  /// The node, if Input is a string that is just as it was written there.
  std::optional<Node> Written;
  Label Self;
  ArrayRef<StringRef> Args;
  SourceRange Range;
  /// The names of the eval tags to the left and right, or "".
  StringRef Outer, Inner;
  /// The node as it was written, for messages.
  Node Source;

  /// Returns the label's argument, or "". It must be one of \p Choices.
  StringRef option(ArrayRef<StringRef> Choices) const;

  /// Emits a call of the native entered as the tag \p Name.
  Operand call(StringRef Name, ArrayRef<Operand> Operands) {
    return B.emitValue(Opcode::Call, Range, B.native(Vocabulary::Tag, Name),
                       Operands);
  }
};

/// Returns the text of \p N, or fails because the tag \p Name needs a string.
StringRef textOperand(Node N, StringRef Name);

/// Enters `!eval`, `!file`, `!exec` and the other eval tags of Tony.
void addEvalTags(Registry &R);

} // namespace tony

#endif // TONY_LOWER_EVAL_H
