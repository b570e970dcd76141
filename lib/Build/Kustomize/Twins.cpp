//===- Twins.cpp - Labels that kustomize changes together -----------------===//
//
// When kustomize adds a label or an annotation to several places in an object,
// they share one value. A later change to any of them thus changes all, until a
// JSON patch copies the object. Such *twins* carry one number (Edits.h).
//
//===----------------------------------------------------------------------===//

#include "Layer.h"

#include "tony/IR/NodeUtils.h"

#include "llvm/ADT/DenseMap.h"

using namespace tony;
using namespace tony::kustomize;

using Attachment = Node::Attachment;
using NewValues = llvm::SmallDenseMap<int64_t, Node, 4>;

static Node numberOf(Node N) {
  return N.isContainer() ? Node() : N.get(Attachment::Capture);
}

/// Returns \p After, in which a value that has replaced a twin is that twin.
static Node findChanges(Arena &A, Node Before, Node After, NewValues &Changed) {
  if (After.isSame(Before))
    return After;
  if (After.isContainer())
    return Before.kind() != After.kind()
               ? After
               : mapChildren(A, After, [&](Node Child, size_t I) {
                   return findChanges(A, childUnder(Before, keyAt(After, I)),
                                      Child, Changed);
                 });
  Node Number = numberOf(Before);
  if (!Number.isInt())
    return After;
  After = After.set(A, Attachment::Capture, Number);
  if (!equalValues(Before, After))
    Changed[Number.getInt()] = After;
  return After;
}

static Node mapTwins(Arena &A, Node N, function_ref<Node(Node)> Change) {
  if (!N.isContainer())
    return numberOf(N).isInt() ? Change(N) : N;
  return mapChildren(
      A, N, [&](Node Child, size_t) { return mapTwins(A, Child, Change); });
}

Node kustomize::changeTwins(Machine &M, Node Before, Node After) {
  if (!Past(Before).is(Past::HasTwins) || !Past(After).is(Past::HasTwins))
    return After;
  NewValues Changed;
  After = findChanges(M.Memory, Before, After, Changed);
  if (Changed.empty())
    return After;
  return mapTwins(M.Memory, After, [&](Node Twin) {
    auto New = Changed.find(numberOf(Twin).getInt());
    if (New == Changed.end() || equalValues(Twin, New->second))
      return Twin;
    if (New->second.loc() != Twin.loc())
      warn(M.Warnings, New->second.loc(),
           "kustomize also puts this value in each template and selector that "
           "got the old one with it")
          .note(Twin.loc(), "the old value");
    return New->second;
  });
}

Node kustomize::partTwins(Arena &A, Node Object) {
  if (!Past(Object).is(Past::HasTwins))
    return Object;
  return withoutTwins(A, Past::set(A, Object, Past::HasTwins, Node()));
}

Node kustomize::withoutTwins(Arena &A, Node Part) {
  return mapTwins(A, Part, [&](Node Twin) {
    return Twin.set(A, Attachment::Capture, Node());
  });
}
