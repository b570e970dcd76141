//===- DataOps.cpp - Matching and patching with plain values --------------===//

#include "tony/VM/DataOps.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/ValueLints.h"

using namespace tony;

bool tony::matchesData(Node N, Node Pattern, Diagnostics *Warnings) {
  if (Pattern.isNull())
    return true;
  if (Warnings && N.kind() != Pattern.kind())
    lintComparison(*Warnings, N, Pattern);
  if (!Pattern.isContainer() || N.kind() != Pattern.kind())
    return equalValues(N, Pattern);
  checkStack();
  auto Matches = [&](Node Child, Node Part) {
    return matchesData(Child, Part, Warnings);
  };
  if (Pattern.isArray())
    return std::equal(N.elements().begin(), N.elements().end(),
                      Pattern.elements().begin(), Pattern.elements().end(),
                      Matches);
  return llvm::all_of(Pattern.entries(), [&](Entry E) {
    if (E.isMerge())
      return true;
    Node Child = N.lookup(E.name());
    return !Child.isAbsent() && Matches(Child, E.Value);
  });
}

Node tony::setFields(Arena &A, Node Object, ArrayRef<Entry> Changes) {
  bool Existed = Object.isObject();
  size_t OldSize = Existed ? Object.size() : 0;
  size_t Room = objectBytes(OldSize + Changes.size());
  auto *Block = static_cast<Entry *>(A.allocateBytes(Room));
  Entry *End = Existed ? llvm::copy(Object.entries(), Block) : Block;
  for (Entry Change : Changes) {
    size_t Position = Existed && !Change.isMerge() ? Object.find(Change.name())
                                                   : Node::NotFound;
    if (Position == Node::NotFound)
      *End++ = Change;
    else
      Block[Position].Value = Change.Value;
  }
  End = std::remove_if(Block, End, [](Entry E) { return E.Value.isAbsent(); });
  A.shrink(Block, Room, objectBytes(End - Block));
  Node Result = adoptObject(Block, End - Block);
  if (Existed)
    return inheritAttachments(A, Object, Result);
  return Changes.empty() ? Result : Result.withLoc(Changes[0].Key.loc());
}

Node tony::setFields(Machine &M, Node Object, ArrayRef<Entry> Changes) {
  if (!M.Drafting || !Object.isObject())
    return setFields(M.Memory, Object, Changes);
  return inheritAttachments(M.Memory, Object,
                            M.Drafting->setFields(Object, Changes));
}

Node tony::setElements(Machine &M, Node Array,
                       ArrayRef<ElementChange> Changes) {
  if (M.Drafting && Array.isArray())
    return inheritAttachments(M.Memory, Array,
                              M.Drafting->setElements(Array, Changes));
  SmallVector<Node, 8> Elements;
  if (Array.isArray())
    Elements.append(Array.elements().begin(), Array.elements().end());
  size_t OldSize = Elements.size();
  for (auto [Position, Value] : Changes)
    (Position < OldSize ? Elements[Position] : Elements.emplace_back()) = Value;
  return rebuildArray(M.Memory, Array, Elements);
}

Node tony::rebuildArray(Arena &A, Node Old, ArrayRef<Node> Elements) {
  Node *Block = A.allocate<Node>(Elements.size());
  Node *End =
      llvm::copy_if(Elements, Block, [](Node N) { return !N.isAbsent(); });
  Node Result = adoptArray(Block, End - Block);
  if (Old.isArray())
    return inheritAttachments(A, Old, Result);
  return End == Block ? Result : Result.withLoc(Block->loc());
}

Node tony::rebuildArray(Machine &M, Node Old, ArrayRef<Node> Elements) {
  if (!M.Drafting || !Old.isArray())
    return rebuildArray(M.Memory, Old, Elements);
  return inheritAttachments(M.Memory, Old,
                            M.Drafting->replaceElements(Old, Elements));
}

Node tony::retag(Arena &A, Node N, StringRef Tag, SourceLoc Loc) {
  if (Tag == N.tag())
    return N;
  if (N.hasCode())
    N = N.set(A, Node::Attachment::Code, Node::integer(0));
  return N.withTag(A, A.save(Tag), Loc);
}

static Node patchObject(Machine &M, Node N, Node Patch) {
  N = M.settle(N);
  SmallVector<Entry, 8> Changes;
  for (Entry E : Patch.entries()) {
    if (E.Value.isContainer() && !E.isMerge())
      E.Value = M.under(
          E.Key, [&] { return patchWithData(M, N.lookup(E.name()), E.Value); });
    Changes.push_back(E);
  }
  Node Result = setFields(M, N, Changes);
  return Result.loc() ? Result : Result.withLoc(Patch.loc());
}

static Node patchArray(Machine &M, Node N, Node Patch) {
  if (N.isArray() && isPlainListOfMappings(Patch))
    lintPositional(M.Warnings, N,
                   Patch.loc() ? Patch : Patch.withLoc(M.site().Loc));
  SmallVector<Node, 8> Elements;
  for (Node Element : Patch.elements()) {
    size_t Index = Elements.size();
    Node Old =
        N.isArray() && Index < N.size() ? N.elements()[Index] : Node::absent();
    Elements.push_back(M.under(Node::integer(Index),
                               [&] { return patchWithData(M, Old, Element); }));
  }
  Node Result = rebuildArray(M, N, Elements);
  return Result.loc() ? Result : Result.withLoc(Patch.loc());
}

Node tony::patchWithData(Machine &M, Node N, Node Patch) {
  if (!Patch.isContainer())
    return Patch;
  checkStack();
  Node Result =
      Patch.isObject() ? patchObject(M, N, Patch) : patchArray(M, N, Patch);
  if (!Patch.hasTag())
    return Result;
  return retag(M.Memory, Result, joinLabels(Result.tag(), Patch.tag()),
               (Result.hasTag() ? Result : Patch).tagRange().Loc);
}
