//===- Strategic.cpp - Strategic merge patches ----------------------------===//
//
// Mappings merge key by key, and a list merges if its shape says so.
//
// kustomize also rewrites the parts of an object that the patch does not name.
// So in its dialect the walk goes there too, with a patch that is Absent.
//
//===----------------------------------------------------------------------===//

#include "tony/Kubernetes/Strategic.h"

#include "Edit/EditBuilder.h"

#include "tony/IR/NodeUtils.h"
#include "tony/Kubernetes/Kinds.h"
#include "tony/Kubernetes/Settings.h"
#include "tony/Parse/Spelling.h"
#include "tony/VM/DataOps.h"

#include "llvm/ADT/StringMap.h"

using namespace tony;
using namespace tony::k8s;

namespace {
enum class Directive : uint8_t { Merge, Replace, Delete };

/// An element of a keyed list, and the elements that it is made from.
struct Pairing {
  SmallVector<StringRef, 2> Key;
  Node Old = Node::absent(), Patch = Node::absent();
  size_t OldIndex = Node::NotFound;
  /// kustomize does not apply the patch to it.
  bool KeepsOld = false;
};

class Merger {
public:
  Merger(Machine &M, const MergeOptions &Options, bool IsRespelled)
      : M(M), A(M.Memory), Options(Options),
        AsKustomize(Options.Rules == Dialect::Kustomize),
        IsRespelled(IsRespelled) {}

  Node merge(Node Old, Node Patch, const Shape &Known, StringRef Field = "");

private:
  Node mergeUnder(Node Key, Node Old, Node Patch, const Shape &Known);
  Node mergeScalar(Node Old, Node Patch);
  Node mergeMapping(Node Old, Node Patch, const Shape &Known);
  Node mergeList(Node Old, Node Patch, const Shape &Known, StringRef Field);
  Node mergeKeyed(Node Old, ArrayRef<Node> Patch, const Shape &Known);
  Node mergeElement(const Pairing &P, const Shape &Known);
  Node replaceList(Node Patch);
  SmallVector<StringRef, 2> keyOf(Node Element, const Shape &Known);
  Node settleKeys(Node Element, const Shape &Known);
  void warnOfDirectives(Node Copied);
  void warnOfLoss(SourceLoc Loc, const Twine &Message) {
    warn(M.Warnings, Loc, Message);
  }

  Machine &M;
  Arena &A;
  const MergeOptions &Options;
  const bool AsKustomize, IsRespelled;
};
} // namespace

static Directive directiveOf(Node Mapping) {
  Node Given = Mapping.lookup("$patch");
  StringRef Word = Given.isString() ? Given.getString() : "";
  if (Given.isAbsent() || Word == "merge")
    return Directive::Merge;
  if (Word != "replace" && Word != "delete")
    fail(Given.loc(), "'$patch' must be merge, replace or delete");
  return Word == "delete" ? Directive::Delete : Directive::Replace;
}

/// Whether \p Element speaks for its whole list.
static bool isListDirective(Node Element) {
  return Element.isObject() && Element.size() == 1 &&
         !Element.lookup("$patch").isAbsent();
}

/// Whether \p Key is one of the directives that only an API server obeys.
static bool isServerDirective(StringRef Key) {
  return Key == "$retainKeys" || startsWith(Key, "$setElementOrder/") ||
         startsWith(Key, "$deleteFromPrimitiveList/");
}

static Node operatorOf(Node Patch) {
  Node Code = Patch.lookup(OperatorKey);
  return Code.is(Kind::Function) ? Code : Node::absent();
}

void Merger::warnOfDirectives(Node Copied) {
  checkStack();
  for (size_t I = 0; Copied.isContainer() && I != Copied.size(); ++I) {
    if (Node Key = keyAt(Copied, I);
        Key.isString() && Key.getString() == "$patch")
      warnOfLoss(
          Key.loc(),
          "kustomize does not obey '$patch' here, so it reaches the output");
    warnOfDirectives(childAt(Copied, I));
  }
}

Node Merger::mergeUnder(Node Key, Node Old, Node Patch, const Shape &Known) {
  StringRef Field = Key.isString() ? Key.getString() : "";
  if (AsKustomize)
    return merge(Old, Patch, Known, Field);
  return M.under(Key, [&] { return merge(Old, Patch, Known, Field); });
}

/// kustomize keeps the quotes of the value that it replaces.
Node Merger::mergeScalar(Node Old, Node Patch) {
  if (!AsKustomize || Patch.isString() || !Old.isString())
    return Patch;
  bool WasQuoted = IsRespelled || Old.has(Node::Data)
                       ? !isStringInYAML(Old.getString()) ||
                             readBoolean(Old.with(Node::Plain)).has_value()
                       : !Old.has(Node::Plain);
  if (!WasQuoted)
    return Patch;
  return Node::string(textOf(A, Patch), Patch.loc());
}

Node Merger::mergeMapping(Node Old, Node Patch, const Shape &Known) {
  Directive What = directiveOf(Patch);
  if (What == Directive::Delete)
    return Node::absent();
  if (What == Directive::Replace || !Old.isObject())
    Old = makeObject(A, {}, Patch.loc());

  if (AsKustomize)
    Old = mapChildren(A, Old, [&](Node Child, size_t I) {
      StringRef Name = Old.entries()[I].name();
      if (!Patch.lookup(Name).isAbsent())
        return Child;
      if (Child.isContainer())
        return merge(Child, Node::absent(), Known.field(Name));
      // A key with nothing after it is dropped, but one with `null` is not.
      bool IsBlank = Child.isNull() && !IsRespelled && textOf(A, Child).empty();
      return IsBlank ? Node::absent() : Child;
    });
  if (Patch.isAbsent())
    return Old;

  SmallVector<Entry, 8> Changes;
  for (Entry E : Patch.entries()) {
    if (E.name() == "$patch")
      continue;
    if (isServerDirective(E.name())) {
      if (!AsKustomize)
        fail(E.Key.loc(), "'!strategic' knows only the directive '$patch'");
      warnOfLoss(E.Key.loc(), "kustomize does not know this directive, so it "
                              "does nothing and reaches the output");
    }
    Changes.push_back({E.Key, mergeUnder(E.Key, Old.lookup(E.name()), E.Value,
                                         Known.field(E.name()))});
  }
  return setFields(M, Old, Changes);
}

Node Merger::replaceList(Node Patch) {
  if (AsKustomize) {
    warnOfDirectives(Patch);
    return Patch;
  }
  return mapChildren(A, Patch, [&](Node Element, size_t I) {
    if (Element.isObject() && !isListDirective(Element) &&
        directiveOf(Element) == Directive::Delete)
      fail(Element.lookup("$patch").loc(),
           "this list has no merge key and is replaced whole, so nothing can "
           "be deleted from it; '!key(NAME)' would give it one");
    if (!Element.isContainer())
      return Element;
    return isListDirective(Element) ? Node::absent()
                                    : mergeUnder(Node::integer(int64_t(I)),
                                                 Node::absent(), Element, {});
  });
}

Node Merger::settleKeys(Node Element, const Shape &Known) {
  if (Element.has(Node::Waiting))
    for (StringRef Key : Known.Keys)
      if (Node Value = Element.lookup(Key); Value.has(Node::Waiting))
        Element = withField(
            A, Element, Key,
            descend(M, Node::string(Key), Value, [](Node N) { return N; }));
  return Element;
}

/// Returns the values of the merge keys. One that is missing is "".
SmallVector<StringRef, 2> Merger::keyOf(Node Element, const Shape &Known) {
  if (Known.Keys.empty())
    return {scalarText(A, Element)};
  SmallVector<StringRef, 2> Values;
  for (StringRef Key : Known.Keys) {
    Values.push_back(scalarText(A, Element.lookup(Key)));
    if (Values.back().empty() && Key == "protocol" && !AsKustomize)
      Values.back() = "TCP";
  }
  return Values;
}

/// Whether two keys agree in all the parts that both have.
static bool mayBeOne(ArrayRef<StringRef> Left, ArrayRef<StringRef> Right) {
  for (size_t I = 0; I != Left.size(); ++I)
    if (Left[I] != Right[I] && !Left[I].empty() && !Right[I].empty())
      return false;
  return true;
}

Node Merger::mergeElement(const Pairing &P, const Shape &Known) {
  Node Patch = P.KeepsOld ? Node::absent() : P.Patch;
  if (AsKustomize && P.Old.isObject() &&
      directiveOf(Patch) == Directive::Replace) {
    warnOfLoss(Patch.lookup("$patch").loc(),
               "kustomize does nothing for '$patch: replace' on an element");
    Patch = Node::absent();
  }
  if (Patch.isAbsent() && !AsKustomize)
    return P.Old;
  return mergeUnder(Node::integer(P.Old.isAbsent() ? 0 : int64_t(P.OldIndex)),
                    P.Old, Patch, Known);
}

Node Merger::mergeKeyed(Node Old, ArrayRef<Node> Patch, const Shape &Known) {
  // The patch's elements come first, and then the others.
  std::vector<Pairing> Pairs;
  llvm::StringMap<SmallVector<size_t, 1>> ByFirstKey;
  auto Find = [&](ArrayRef<StringRef> Key) -> Pairing * {
    Pairing *Near = nullptr;
    for (size_t I : ByFirstKey[Key[0]]) {
      if (ArrayRef<StringRef>(Pairs[I].Key) == Key)
        return &Pairs[I];
      if (!Near && mayBeOne(Pairs[I].Key, Key))
        Near = &Pairs[I];
    }
    return Near;
  };
  auto Add = [&](const SmallVector<StringRef, 2> &Key) {
    ByFirstKey[Key[0]].push_back(Pairs.size());
    return &Pairs.emplace_back(Pairing{Key});
  };
  auto LacksKey = [&](Node Element, ArrayRef<StringRef> Key) {
    if (!Known.Keys.empty() && !Element.isObject() && !Element.isNull())
      fail(Element.loc(), "an element of this list must be a mapping, not " +
                              describe(Element));
    return Key[0].empty();
  };
  std::string Keyless = Known.Keys.empty()
                            ? "this element is no string"
                            : ("this element has no '" + Known.Keys[0] +
                               "', by which its list merges")
                                  .str();

  bool LosesOld = false;
  for (Node Element : Patch) {
    SmallVector<StringRef, 2> Key = keyOf(Element, Known);
    if (LacksKey(Element, Key)) {
      if (!AsKustomize)
        fail(Element.loc(), Keyless);
      if (Element.isNull())
        continue;
      LosesOld = Known.Keys.size() == 1;
      warnOfLoss(Element.loc(), Keyless + ", so kustomize drops it" +
                                    (LosesOld ? " and the old elements" : ""));
    } else if (Pairing *Earlier = Find(Key); !Earlier || Earlier->Key != Key) {
      Add(Key)->Patch = Element;
    } else if (AsKustomize) {
      warnOfLoss(Element.loc(), "an earlier element has the same key, so "
                                "kustomize drops this one");
    } else {
      Pairs.push_back({.Key = Key, .Patch = Element});
    }
  }

  size_t Count = Old.isArray() && !LosesOld ? Old.size() : 0;
  for (size_t I = 0; I != Count; ++I) {
    Node Element = descend(M, Node::integer(int64_t(I)), Old.elements()[I],
                           [&](Node N) { return settleKeys(N, Known); });
    SmallVector<StringRef, 2> Key = keyOf(Element, Known);
    if (AsKustomize && Element.isNull())
      continue;
    bool IsKeyless = LacksKey(Element, Key);
    if (IsKeyless && AsKustomize && Known.Keys.size() == 1 && !Pairs.empty()) {
      warnOfLoss(Element.loc(),
                 Keyless + ", so kustomize drops the elements before it");
      Pairs.clear();
      ByFirstKey.clear();
    }
    Pairing *P = IsKeyless ? nullptr : Find(Key);
    if (P && !P->Old.isAbsent()) {
      if (AsKustomize && (P->Key == Key || Key.back().empty())) {
        warnOfLoss(P->Old.loc(), "a later element has the same key, so a patch "
                                 "makes kustomize drop this one");
        P->KeepsOld = true;
      } else {
        P = nullptr;
      }
    } else if (P && P->Key != Key && AsKustomize) {
      warnOfLoss(P->Patch.loc(), "only one side names '" + Known.Keys[1] +
                                     "', so kustomize ignores this element");
      for (size_t Other : ByFirstKey[Key[0]])
        Pairs[Other].KeepsOld |= mayBeOne(Pairs[Other].Key, Key);
      P->Key = Key;
    }
    P = P ? P : Add(Key);
    P->Old = Element;
    P->OldIndex = I;
  }

  // Where elements name a second key, the old ones keep their order and only
  // the new ones come first.
  auto NamesSecondKey = [&](const Pairing &P) {
    return !P.Old.lookup(Known.Keys[1]).isAbsent() ||
           !P.Patch.lookup(Known.Keys[1]).isAbsent();
  };
  if (Known.Keys.size() > 1 && llvm::any_of(Pairs, NamesSecondKey)) {
    llvm::stable_sort(Pairs, [](const Pairing &Left, const Pairing &Right) {
      return Left.OldIndex + 1 < Right.OldIndex + 1;
    });
  }

  SmallVector<Node, 8> Elements;
  for (const Pairing &P : Pairs)
    Elements.push_back(mergeElement(P, Known));
  if (Old.isArray() &&
      std::equal(Elements.begin(), Elements.end(), Old.elements().begin(),
                 Old.elements().end(),
                 [](Node Left, Node Right) { return Left.isSame(Right); }))
    return Old;
  return rebuildArray(M, Old, Elements);
}

Node Merger::mergeList(Node Old, Node Patch, const Shape &Known,
                       StringRef Field) {
  if (Patch.isAbsent())
    return Known.Merges ? mergeKeyed(Old, {}, Known) : Old;
  if (AsKustomize && !Known.Merges)
    return replaceList(Patch);
  // With no list to work on, kustomize keeps the directive and nothing else.
  if (AsKustomize && isNothing(Old) &&
      llvm::any_of(Patch.elements(), isListDirective))
    return replaceList(mapChildren(A, Patch, [](Node Element, size_t) {
      return isListDirective(Element) ? Element : Node::absent();
    }));
  SmallVector<Node, 8> Elements;
  for (Node Element : Patch.elements()) {
    if (!isListDirective(Element))
      Elements.push_back(Element);
    else if (directiveOf(Element) == Directive::Delete)
      return Node::absent();
    else if (directiveOf(Element) == Directive::Replace)
      Old = Node::absent();
  }
  if (!Known.Merges)
    return replaceList(Patch);
  Node New = mergeKeyed(Old, Elements, Known);
  if (Options.WatchList && Old.isArray())
    Options.WatchList(Field, Old, Patch, New);
  return New.loc() ? New : New.withLoc(Patch.loc());
}

Node Merger::merge(Node Old, Node Patch, const Shape &Known, StringRef Field) {
  checkStack();
  if (Node Code = operatorOf(Patch); !Code.isAbsent())
    return patchWith(M, Code, Old, {});
  if (Patch.isNull() && !Patch.hasCode())
    return Node::absent();
  // What an eval tag will give is not known yet, so it cannot be merged.
  if (Patch.hasCode() && Patch.hasTag())
    return Patch;
  if (Patch.isContainer())
    Old = M.settle(Old);
  if (AsKustomize && !isNothing(Old) && !Patch.isAbsent() &&
      (Old.isContainer() || Patch.isContainer()) && Old.kind() != Patch.kind())
    throw Failure(Failure(Patch.loc(), "this is " + describe(Patch) +
                                           ", but it patches " + describe(Old))
                      .note(Old.loc(), "the value that it patches"));
  Node Decides = Patch.isAbsent() ? Old : Patch;
  if (Decides.isObject())
    return mergeMapping(Old, Patch, Known);
  if (Decides.isArray())
    return mergeList(Old, Patch, Known, Field);
  return Patch.isAbsent() ? Old : mergeScalar(Old, Patch);
}

Node k8s::mergeStrategically(Machine &M, Node Object, Node Patch,
                             const MergeOptions &Options) {
  Arena &A = M.Memory;
  Past Before(Object);
  if (Options.Rules == Dialect::Kustomize &&
      directiveOf(Patch) == Directive::Replace) {
    warn(M.Warnings, Patch.lookup("$patch").loc(),
         "kustomize does nothing for '$patch: replace' on a whole object");
    return Object;
  }
  Shape Known =
      Shape::of(identityOf(A, Object).Type, Options.Rules, Options.OpenAPI);
  Node Result = Merger(M, Options, Before.is(Past::Respelled))
                    .merge(Object, Patch, Known);
  if (!Result.isObject())
    return Result;

  for (StringRef Key : {"apiVersion", "kind"})
    if (!(Options.ChangesKind && Key == "kind") &&
        !Result.lookup(Key).isSame(Object.lookup(Key)))
      Result = withField(A, Result, Key, Object.lookup(Key));
  Node Metadata = Object.lookup("metadata");
  for (StringRef Key : {"name", "namespace"})
    if (!(Options.ChangesName && Key == "name") &&
        !Result.lookup("metadata").lookup(Key).isSame(Metadata.lookup(Key)))
      Result = withMetadata(A, Result, Key, Metadata.lookup(Key));
  return Before.giveTo(A, Result);
}
