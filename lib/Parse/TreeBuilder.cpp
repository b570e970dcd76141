//===- TreeBuilder.cpp - Collections under construction -------------------===//

#include "TreeBuilder.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Parse/Comments.h"

using namespace tony;

void TreeBuilder::failTooDeep(SourceLoc Loc) const {
  fail({Loc, 1}, "nesting is more than " + Twine(Max.Depth) +
                     " deep; -max-depth raises the limit");
}

void TreeBuilder::failDuplicate(Node First, Node Second) const {
  Failure Error(Second.loc(),
                Secret ? "duplicate key"
                       : "duplicate key '" + Second.getString().str() + "'");
  Error.note(First.loc(), "it is first used here");
  throw Failure(std::move(Error));
}

void TreeBuilder::grow() {
  size_t Height = height();
  std::vector<Node> Larger(2 * Height);
  std::copy(Bottom, Top, Larger.begin());
  Grown = std::move(Larger);
  Bottom = Grown.data();
  Top = Bottom + Height;
  Limit = Bottom + Grown.size();
}

MutableArrayRef<Entry> TreeBuilder::entriesFrom(size_t Base) {
  return {reinterpret_cast<Entry *>(Bottom + Base), (height() - Base) / 2};
}

/// A large object is checked when it closes, with the index that it gets then.
void TreeBuilder::checkNew(size_t Base, Node Key) {
  ArrayRef<Entry> Earlier = entriesFrom(Base);
  if (Earlier.size() > Node::MaxUnindexed || Key.has(Node::MergeKey))
    return;
  for (const Entry &E : Earlier)
    if (E.Key.rawText() == Key.rawText() && !E.isMerge())
      failDuplicate(E.Key, Key);
}

void TreeBuilder::checkDistinct(Node Object) const {
  NodeRange<Entry> Entries = Object.entries();
  for (size_t I = Node::MaxUnindexed; I < Entries.size(); ++I) {
    Entry E = Entries[I];
    if (size_t First = E.isMerge() ? I : Object.find(E.name()); First != I)
      failDuplicate(Entries[First].Key, E.Key);
  }
}

void TreeBuilder::checkIntKeys(MutableArrayRef<Entry> Entries) const {
  auto *Odd = llvm::find_if(Entries, [&](const Entry &E) {
    return E.Key.has(Node::IntKey) != Entries[0].Key.has(Node::IntKey);
  });
  if (Odd == Entries.end())
    return;
  if (RefusesMixedKeys)
    fail(Odd->Key.loc(), "int keys cannot be mixed with other keys; put the "
                         "ints in quotes to make them strings");
  for (Entry &E : Entries)
    E.Key = E.Key.without(Node::IntKey);
}

/// Whether a merge entry with this value has to wait for evaluation.
static bool isDeferredMerge(Node Value) {
  return Value.hasTag() ||
         (Value.isArray() && llvm::any_of(Value.elements(), [](Node Element) {
            return Element.hasTag();
          }));
}

static void checkMergeValue(Node Key, Node Value) {
  if (isDeferredMerge(Value) || Value.isObject() || Value.isString() ||
      Value.isNull())
    return;
  if (!Value.isArray())
    fail({Key.loc(), 2}, "'<<' cannot merge " + describe(Value) +
                             "; it takes an object or an array of objects");
  for (Node Element : Value.elements())
    if (!Element.isObject())
      fail({Key.loc(), 2}, "'<<' cannot merge an array that holds " +
                               describe(Element) + "; it takes only objects");
}

/// Lints a key that two `<<` among \p Written give, and \p Own does not hide.
static void lintMergeClash(Diagnostics &Warnings, ArrayRef<Entry> Written,
                           ObjectBuilder &Own) {
  ObjectBuilder Earlier;
  for (const Entry &Merge : Written) {
    if (!Merge.isMerge() || !Merge.Value.isContainer())
      continue;
    ObjectBuilder Given;
    for (size_t I = 0; I != (Merge.Value.isArray() ? Merge.Value.size() : 1);
         ++I)
      if (Node Object =
              Merge.Value.isArray() ? childAt(Merge.Value, I) : Merge.Value;
          Object.isObject())
        for (Entry E : Object.entries())
          Given.insert(E.Key, E.Value);
    for (const Entry &E : Given.entries())
      if (!Earlier.insert(E.Key, E.Value) && !Own.find(E.name()) &&
          !equalNodes(Earlier.find(E.name())->Value, E.Value)) {
        lint(Warnings, Lint::MergeClash, {Merge.Key.loc(), 2},
             "an earlier '<<' gives one of these keys, and wins here though "
             "not in other readers; write '<<: [*b, *a]', with the winner "
             "first");
        return;
      }
  }
}

/// Replaces the entries above \p Base with the result of their merges.
void TreeBuilder::resolveMerges(size_t Base) {
  SmallVector<Entry, 16> Written(entriesFrom(Base).begin(),
                                 entriesFrom(Base).end());
  ObjectBuilder Taken;
  for (const Entry &E : Written) {
    if (E.isMerge())
      checkMergeValue(E.Key, E.Value);
    else if (!Taken.insert(E.Key, E.Value))
      failDuplicate(Taken.find(E.name())->Key, E.Key);
  }

  if (Warnings && !RefusesMixedKeys &&
      Written.size() > Taken.entries().size() + 1)
    lintMergeClash(*Warnings, Written, Taken);

  // Once one merge waits, so must those after it, which it wins over.
  bool Deferred = false;
  auto Keep = [&](Entry E) {
    Deferred |= E.isMerge() && isDeferredMerge(E.Value);
    add(E.Key);
    add(E.Value);
  };
  auto Merge = [&](Node Key, Node Object) {
    if (Deferred)
      return Keep({Key, Object});
    for (Entry E : Object.entries())
      if (E.isMerge() || Taken.insert(E.Key, E.Value))
        Keep(E);
  };
  Top = Bottom + Base;
  for (const Entry &E : Written) {
    size_t First = height();
    if (!E.isMerge() || Deferred || isDeferredMerge(E.Value) ||
        E.Value.isString()) {
      Keep(E);
      continue;
    }
    if (E.Value.isObject())
      Merge(E.Key, E.Value);
    else if (E.Value.isArray())
      for (Node Object : E.Value.elements())
        Merge(E.Key, Object);
    for (CommentPlace Place : {CommentPlace::Beside, CommentPlace::Above})
      if (height() != First)
        Bottom[First + 1] =
            withComments(Memory, Bottom[First + 1], CommentPlace::Above,
                         commentsOf(E.Value, Place));
  }
}

Node TreeBuilder::closeUncommonObject(Open Object, Node Verbatim) {
  if (Object.KeyFlags & Node::MergeKey)
    resolveMerges(Object.Base);
  if (Object.KeyFlags)
    checkIntKeys(entriesFrom(Object.Base));
  size_t Size = (height() - Object.Base) / 2;
  Node Popped = pop(Object, Kind::Object, Size, objectBytes(Size), Verbatim);
  Node Result =
      adoptObject(Popped.getAddress<Entry>(Kind::Object), Size, Object.Loc);
  checkDistinct(Result);
  return Result.with(Popped.flags(Node::Verbatim));
}

Node TreeBuilder::closeLenientObject(const Open &Object) {
  ObjectBuilder Result;
  for (const Entry &E : entriesFrom(Object.Base))
    Result.set(E.Key, E.Value);
  Top = Bottom + Object.Base;
  --Depth;
  return Result.finish(Memory, Object.Loc);
}
