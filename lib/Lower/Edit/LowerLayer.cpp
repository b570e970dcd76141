//===- LowerLayer.cpp - Layers of a build's environment -------------------===//
//
// A layer is a patch on those below it, but it is merged before its functions
// run. So it stays a tree, in which a function is a node that waits, `!delete`
// is Absent, and any other operator is a node whose function patches what lies
// below.
//
//===----------------------------------------------------------------------===//

#include "EditBuilder.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/VM/Attempt.h"

using namespace tony;

namespace {

class LayerLowering {
public:
  LayerLowering(Machine &M, LayerKind Kind) : M(M), Kind(Kind) {}

  Node lower(Node N, bool Live);

private:
  bool hasOperator(Node N) const;
  Node lowerOperator(Node N, bool Live);
  void warnOfDeadMarkers(Node N);

  Machine &M;
  LayerKind Kind;
};

} // namespace

bool LayerLowering::hasOperator(Node N) const {
  if (Kind == LayerKind::Base)
    return false;
  for (StringRef Rest = N.tag(); !Rest.empty();)
    if (M.Run.Natives.isOperator(M.Run.Natives.takeLabel(Rest).Name))
      return true;
  // An operator may remove an element, which moves those after it.
  return N.isArray() && N.has(Node::HasTags) &&
         llvm::any_of(N.elements(),
                      [&](Node Element) { return hasOperator(Element); });
}

void LayerLowering::warnOfDeadMarkers(Node N) {
  checkStack();
  if (Kind == LayerKind::Data ||
      M.Run.Natives.firstTag(TagContext::Eval, N.tag()) ||
      !findLabel(N.tag(), "let").Text.empty())
    return;
  for (size_t I = 0; N.isContainer() && I != N.size(); ++I)
    warnOfDeadMarkers(childAt(N, I));
  if (!N.isString())
    return;
  StringRef Text = N.getString();
  if (Text.split("$[").second.contains(']') || wholeMarker(Text))
    warn(M.Warnings, N.loc(),
         "this marker is under no eval tag, so it stays as text; "
         "write '!eval' before the string to expand it");
}

Node LayerLowering::lowerOperator(Node N, bool Live) {
  if (!Live)
    warnOfDeadMarkers(N);
  const TagInfo *First = M.Run.Natives.firstTag(TagContext::Patch, N.tag());
  if (First && First->has(TagInfo::Deletes))
    return Node::absent(N.tagRange().Loc).with(Node::Waiting);
  EditUnit Unit{M, EditMode::Layer, nullptr};
  Node Code =
      EditBuilder::compilePatch(Unit, {.N = N, .Live = Live}, PatchesArgument);
  return N.set(M.Memory, Node::Attachment::Code, Code);
}

Node LayerLowering::lower(Node N, bool Live) {
  if (hasOperator(N))
    return lowerOperator(N, Live);
  EvalChain Chain(M.Run.Natives, N);
  if (!N.isContainer() || !Chain.isTrivial()) {
    if (!Live)
      warnOfDeadMarkers(N);
    return lowerEval(M, N, {Live});
  }
  // `!eval` on a container defers each of its strings separately.
  Live = Chain.makesLive(Live);
  N = N.withTag(M.Memory, M.Memory.save(Chain.DataLabels), N.tagRange().Loc);
  warnOfNearMisses(M, N);

  // A deletion has to stay in the tree, which mapChildren would not allow.
  if (N.isArray())
    return mapChildrenKeepingStyle(
        M.Memory, N, [&](Node Child, size_t) { return lower(Child, Live); });
  checkStack();
  ObjectBuilder Lowered(N);
  Checkpoint Errors(M);
  for (Entry &E : Lowered.entries())
    Errors.run([&] { E.Value = lower(E.Value, Live); });
  Errors.pass();
  Node Object =
      inheritAttachments(M.Memory, N, makeObject(M.Memory, Lowered.entries()));
  return markMergeEntries(M.Memory, Object).with(N.flags(Node::Bracket));
}

Node tony::lowerLayer(Machine &M, Node Layer, LayerKind Kind) {
  return LayerLowering(M, Kind).lower(Layer, /*Live=*/false);
}
