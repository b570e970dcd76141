//===- EditNatives.cpp - The natives that lowered edits call --------------===//
//
// These belong to no one operator. One that is emitted with `op` is given the
// node and one operand, and may ask the machine for the node's place.
//
//===----------------------------------------------------------------------===//

#include "EditBuilder.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/ValueLints.h"
#include "tony/Lower/Eval.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/Merge.h"

using namespace tony;
using Attachment = Node::Attachment;

Node tony::readSubject(Machine &M, Node N) {
  N = M.settle(N);
  return N.isAbsent() ? Node::null() : N;
}

Node tony::landTag(Machine &M, Node N, StringRef Tag, Node Carrier) {
  if (N.isAbsent())
    return N;
  SourceLoc Loc =
      (N.hasTag() && startsWith(Tag, N.tag()) ? N : Carrier).tagRange().Loc;
  if (!Carrier.hasCode())
    return retag(M.Memory, N, Tag, Loc);

  // The carrier is a null that holds the patch's tag and the code compiled for
  // it. That code serves only if the node ends up with exactly that tag, and
  // has no text with markers of its own. Otherwise it is compiled when it first
  // runs.
  bool Fits = Tag == Carrier.tag() && (!N.isString() || N.has(Node::Data));
  Node Code = Fits ? Carrier.get(Attachment::Code) : Node::integer(0);
  N = N.withTag(M.Memory, M.Memory.save(Tag), Loc);
  if (N.isContainer()) {
    EvalChain Chain(M.Run.Natives, N);
    if (Chain.isTrivial())
      Code = makeString(M.Memory, Chain.DataLabels);
    N = lowerEval(M, N.set(M.Memory, Attachment::Code, Node()),
                  {.Lazily = true});
  }
  return N.set(M.Memory, Attachment::Code, Code);
}

void tony::requireNoInertTag(Machine &M, Node N) {
  if (!N.hasCode() && M.Run.Natives.firstTag(TagContext::Eval, N.tag()))
    fail("the node has an eval tag that is only data, and adding another "
         "would run it; take it off first with '!rmtag'");
}

/// (value, carrier): the value with the carrier's labels after its own.
static Node label(Machine &M, ArrayRef<Node> Args) {
  if (Args[1].hasCode())
    requireNoInertTag(M, Args[0]);
  return landTag(M, Args[0], joinLabels(Args[0].tag(), Args[1].tag()), Args[1]);
}

static Node untag(Machine &M, ArrayRef<Node> Args) {
  return stripTags(M.Memory, Args[0]);
}

static Node scanned(Machine &, ArrayRef<Node> Args) {
  return Args[0].with(Node::Data);
}

/// (container, position, child, position, child…), with the positions rising.
static Node fill(Machine &M, ArrayRef<Node> Args) {
  ArrayRef<Node> Changes = Args.drop_front();
  return mapChildrenKeepingStyle(M.Memory, Args[0], [&](Node Child, size_t I) {
    if (Changes.size() < 2 || size_t(Changes[0].getInt()) != I)
      return Child;
    Node New =
        Changes[1].loc() ? Changes[1] : Changes[1].withLoc(Args[0].loc());
    Changes = Changes.drop_front(2);
    return New;
  });
}

static Node replaceElements(Machine &M, ArrayRef<Node> Args) {
  SmallVector<Node> Elements(Args[1].elements().begin(),
                             Args[1].elements().end());
  return rebuildArray(M, Args[0], Elements);
}

/// The same where the patch is a plain list of mappings.
static Node setMappings(Machine &M, ArrayRef<Node> Args) {
  lintPositional(M.Warnings, Args[0], Args[1]);
  return replaceElements(M, Args);
}

static Node matchData(Machine &M, ArrayRef<Node> Args) {
  return Node::boolean(matchesData(Args[0], Args[1], &M.Warnings));
}

static Node merge(Machine &M, ArrayRef<Node> Args) {
  return patchWithData(M, Args[0], Args[1]);
}

static Node mergeLater(Machine &M, ArrayRef<Node> Args) {
  return mergeLayers(M.Memory, MergeRule::Patch, Args);
}

/// (value, object): what `<<: value` adds to the object that it stands in.
static Node splice(Machine &M, ArrayRef<Node> Args) {
  ObjectBuilder Added;
  spliceEntries(Added, Args[1], Args[0], {});
  return Added.finish(M.Memory);
}

static Node spliceLater(Machine &M, ArrayRef<Node> Args) {
  return markMergeEntries(M.Memory, Args[0]);
}

/// (node, [value, patch]): applies the entry `<<: value` of the patch.
static Node mergeEntry(Machine &M, ArrayRef<Node> Args) {
  Node Value = Args[1].elements()[0];
  if (!Value.isString() && !Value.has(Node::Waiting | Node::HasTags))
    return patchWithData(M, Args[0], splice(M, {Value, Args[1].elements()[1]}));
  Node Key = Node::string("<<", Value.loc(),
                          Node::MergeKey | Value.flags(Node::Waiting));
  return setFields(M.Memory, Args[0], Entry{Key, Value});
}

/// (value, carrier): the function for the carrier's operator over the value.
template <bool IsPattern>
static Node compileOperator(Machine &M, ArrayRef<Node> Args) {
  EditUnit Unit{M, EditMode::Build, nullptr};
  Node Operator = stripTags(M.Memory, Args[0])
                      .with(Node::Data)
                      .withTag(M.Memory, Args[1].tag(), Args[1].tagRange().Loc);
  return IsPattern ? EditBuilder::compilePattern(Unit, {Operator})
                   : EditBuilder::compilePatch(Unit, {Operator});
}

static Node apply(Machine &M, ArrayRef<Node> Args) {
  return M.call(Args[1], Args[0]);
}

static Node place(Machine &M, ArrayRef<Node>) {
  return makeArray(M.Memory, M.place());
}

static Node evaluate(Machine &M, ArrayRef<Node> Args) {
  return M.evaluateAtPlace(Args[0]);
}

static Node present(Machine &, ArrayRef<Node> Args) {
  return Args[0].isAbsent() ? Node::null() : Args[0];
}

void tony::addEditNatives(Registry &R) {
  constexpr uint8_t Lazy = NativeInfo::Lazy, Runs = Lazy | NativeInfo::Impure;
  constexpr uint8_t Moves = Runs | NativeInfo::Moves;
  static constexpr NativeInfo Natives[] = {
      {"label", 2, 2, label, Moves},
      {"untag", 1, 1, untag, Lazy},
      {"scanned", 1, 1, scanned, Runs},
      {"fill", 1, NativeInfo::Many, fill, Moves},
      {"set.elements", 2, 2, replaceElements, Moves},
      {"set.mappings", 2, 2, setMappings, Moves},
      {"match", 2, 2, matchData, Lazy},
      {"merge", 2, 2, merge, Moves},
      {"merge.later", 2, 2, mergeLater, Runs},
      {"merge.entry", 2, 2, mergeEntry, Runs},
      {"splice", 2, 2, splice, Lazy},
      {"splice.later", 1, 1, spliceLater, Runs},
      {"compile.match", 2, 2, compileOperator<true>, Runs},
      {"compile.patch", 2, 2, compileOperator<false>, Runs},
      {"apply", 2, 2, apply, Moves},
      {"present", 1, 1, present, Lazy | NativeInfo::Moves},
      {"evaluate", 2, 2, evaluate, Runs},
      {"place", 2, 2, place, Runs},
      {"require.all", 2, 2, requireAll, Runs},
  };
  R.add(Vocabulary::Internal, Natives);
}

void tony::addEditTags(Registry &R) {
  for (auto *Add : {addEditNatives, addMatchTags, addComparisonTags,
                    addPatchTags, addRewriteTags, addListTags, addKeyTags,
                    addWithinTags, addPathTags, addPatchLints})
    Add(R);
}

Node tony::evaluateLifted(Machine &M, Node Functions, Cell &At) {
  return mapChildren(M.Memory, Functions, [&](Node Function, size_t) {
    return M.evaluateMarker(Function, At);
  });
}
