//===- ChangeIndex.cpp - The changes that can concern an object -----------===//

#include "tony/Kubernetes/ChangeIndex.h"

#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Kubernetes/Object.h"

using namespace tony;
using namespace tony::k8s;

static constexpr StringRef NamesKey = "names", HomesKey = "namespaces",
                           ImagesKey = "images";

static Node anyElementOf(Arena &A, StringRef List) {
  return makeArray(A, {Node::string(List), Node::null()});
}

bool k8s::hasOnlyDots(StringRef Pattern) {
  return Pattern.find_first_of("\\^$*+?()[]{}|") == StringRef::npos;
}

static Guard needLike(Arena &A, StringRef List, StringRef Pattern) {
  if (!hasOnlyDots(Pattern))
    return {{anyElementOf(A, List), FieldTest::Regex, Node::string(Pattern)}};
  // Nearly all have only dots, and a glob is far quicker to take apart.
  std::string Glob = ("*" + Pattern + "*").str();
  std::replace(Glob.begin(), Glob.end(), '.', '?');
  return {{anyElementOf(A, List), FieldTest::Glob, makeString(A, Glob)}};
}

Guard k8s::needName(Arena &A, StringRef Name) {
  return {{anyElementOf(A, NamesKey), FieldTest::Same, Node::string(Name)}};
}

Guard k8s::needNameLike(Arena &A, StringRef Pattern) {
  return needLike(A, NamesKey, Pattern);
}

Guard k8s::needNamespaceLike(Arena &A, StringRef Pattern) {
  return needLike(A, HomesKey, Pattern);
}

Guard k8s::needImageLike(Arena &A, StringRef Pattern) {
  return needLike(A, ImagesKey, Pattern);
}

Guard k8s::needMark(Arena &A, StringRef Section, StringRef Key,
                    ArrayRef<StringRef> Values) {
  Node Keys = makeArray(A, {Node::string(Section), Node::string(Key)});
  Guard Any;
  for (StringRef Value : Values)
    Any.push_back({Keys, FieldTest::Same, Node::string(Value)});
  return Any.empty() ? Guard{{Keys}} : Any;
}

ChangeIndex::ChangeIndex(Machine &M, ArrayRef<GuardList> Needs)
    : Count(Needs.size()) {
  size_t Guarded = 0;
  for (const GuardList &Own : Needs) {
    Guarded += !Own.empty();
    for (const Guard &G : Own)
      NeedsImages |= G[0].Keys.elements()[0].getString() == ImagesKey;
  }
  if (M.Run.Optimize && Guarded > PatchIndex::FewPatches)
    Index.emplace(Needs);
}

static void collectImages(Arena &A, Node N, bool IsUnderImage,
                          SmallVectorImpl<Node> &Images) {
  checkStack();
  if (N.isObject())
    for (Entry E : N.entries())
      collectImages(A, E.Value, IsUnderImage || E.name() == "image", Images);
  else if (N.isArray())
    for (Node Element : N.elements())
      collectImages(A, Element, IsUnderImage, Images);
  else if (IsUnderImage)
    Images.push_back(Node::string(scalarText(A, N)));
}

Node ChangeIndex::outlineOf(Arena &A, Node Object) const {
  SmallVector<Node, 4> Names, Homes, Images;
  for (const Identity &Id : identitiesOf(A, Object)) {
    Names.push_back(Node::string(Id.Name));
    Homes.push_back(Node::string(Id.home(Dialect::Kustomize)));
  }
  // No edit looks for images in a definition, which may be very large.
  if (NeedsImages &&
      scalarText(A, Object.lookup("kind")) != "CustomResourceDefinition")
    collectImages(A, Object, /*IsUnderImage=*/false, Images);
  SmallVector<Entry, 5> Parts{{Node::string(NamesKey), makeArray(A, Names)},
                              {Node::string(HomesKey), makeArray(A, Homes)},
                              {Node::string(ImagesKey), makeArray(A, Images)}};
  for (StringRef Section : {"labels", "annotations"})
    if (Node Marks = Object.lookup("metadata").lookup(Section);
        Marks.isObject())
      Parts.push_back(
          {Node::string(Section), mapChildren(A, Marks, [&](Node Mark, size_t) {
             return Mark.isString() ? Mark : Node::string(scalarText(A, Mark));
           })});
  return makeObject(A, Parts);
}

Node ChangeIndex::apply(Machine &M, Node Object,
                        function_ref<Node(Node, size_t)> Change) const {
  std::optional<PatchIndex::Cursor> Candidates;
  if (Index)
    Candidates.emplace(*Index);
  Node Outline, Outlined = Node::absent();
  for (size_t I = 0; I != Count && !Object.isAbsent(); ++I) {
    // A value that still waits may turn out to be anything.
    if (Candidates && Object.isObject() && !Object.has(Node::Waiting)) {
      if (!Object.isSame(Outlined)) {
        Outline = outlineOf(M.Memory, Outlined = Object);
        Candidates->invalidate();
      }
      if ((I = Candidates->next(Outline, I)) == Count)
        break;
    }
    Object = Change(Object, I);
  }
  return Object;
}
