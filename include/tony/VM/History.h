//===- History.h - The steps that set a value -----------------------------===//
//
// Under -explain, every node of a layer or a source is given a *history* as an
// attachment. It travels with the node. The merge, each function and each patch
// add what they did as they do it, so the history of a finished value is a
// record of what happened and not a guess. Link/Explainer.h prints it.
//
// In any other run no node has a history, and each function here is one test.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_HISTORY_H
#define TONY_VM_HISTORY_H

#include "tony/VM/Cell.h"

namespace tony {

/// One thing that happened to a value.
struct Event {
  /// A Mark is left by afterRule(), and lasts only until afterPatch().
  enum Form : uint8_t { Layer, Source, Patch, Mark };

  Form Kind = Layer;
  /// What a layer is called, such as `env` or `base vpc`. It may be empty.
  StringRef Label;
  /// The node that was written, and the one that it put in this place.
  Node Written, Given;
  /// The written node stands this many keys above the value.
  unsigned Above = 0;
  /// Where its code finds names, if that is known.
  Scope *Home = nullptr;
  bool HasRun = false;
  bool IsOverridden = false;
  /// It is a part of the `env:` of an entry, whose names are those around it.
  bool IsPassedIn = false;
  /// Of a patch: the node that was in this place before it, with its history.
  Node Replaced = Node::absent();
  /// Of a patch: the rules of the `!dive` that holds the written node, and
  /// which of them that is, from 1.
  Node Dive;
  unsigned Rule = 0;
};

/// Returns the events of \p N, earliest first.
SmallVector<Event, 4> historyOf(Node N);

/// Starts a history at each node of \p Tree, with an event like \p First. A
/// node that has a history keeps it, and gives the label to each event that has
/// none.
Node trace(Arena &A, Node Tree, const Event &First);

/// A quick test, which is false for most nodes that have no history.
inline bool mayHaveHistory(Node N) {
  return N.is(Kind::Merge) || !N.get(Node::Attachment::History).isNull();
}

// Each of these returns its result as it is if nothing before it had a history.

/// \p Winner has taken the place of \p Losers.
Node afterOverriding(Arena &A, Node Winner, ArrayRef<Node> Losers);

/// The containers \p Layers have been merged into \p Merged.
Node afterMerging(Arena &A, Node Merged, ArrayRef<Node> Layers);

/// The function of \p Waiting has run in \p Home, and given \p Result.
Node afterFunction(Arena &A, Node Waiting, Node Result, Scope &Home);

/// The operator of \p Waiting, in a layer, has turned \p Below into \p Result.
Node afterOperator(Arena &A, Node Waiting, Node Below, Node Result,
                   Scope &Home);

/// The patch that \p Whole holds has turned \p Before into \p After. Only the
/// nodes that it changed gain an event, each with its own part of the patch.
Node afterPatch(Arena &A, Node Before, Node After, const Event &Whole);

/// Notes for afterPatch() that the rule \p Rule of a `!dive` gave \p Result.
Node afterRule(Arena &A, Node Result, unsigned Rule);

/// Returns the event by which \p Patch, an event of a document, removed what
/// lay under \p Keys in it.
Event removalBy(const Event &Patch, ArrayRef<Node> Keys);

} // namespace tony

#endif // TONY_VM_HISTORY_H
