//===- Object.cpp - A Kubernetes object, and its past ---------------------===//

#include "tony/Kubernetes/Object.h"

#include "tony/Kubernetes/Kinds.h"
#include "tony/Parse/Spelling.h"
#include "tony/VM/DataOps.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::k8s;

TypeName TypeName::of(StringRef APIVersion, StringRef Kind) {
  auto [Group, Version] = APIVersion.split('/');
  return Group.size() != APIVersion.size() ? TypeName{Group, Version, Kind}
                                           : TypeName{"", APIVersion, Kind};
}

StringRef Identity::home(Dialect Rules) const {
  if (hasNoNamespace(Type, Rules))
    return "";
  return Namespace.empty() ? "default" : Namespace;
}

std::string Identity::key(Dialect Rules) const {
  StringRef Parts[] = {Type.Group, Type.Version, Type.Kind, home(Rules), Name};
  return llvm::join(ArrayRef<StringRef>(Parts), "\n");
}

std::string Identity::describe() const {
  std::string Text = (Type.Kind + " '" + Name + "'").str();
  return Namespace.empty() ? Text : (Text + " in '" + Namespace + "'").str();
}

StringRef k8s::scalarText(Arena &A, Node N) {
  if (N.isString())
    return N.getString();
  return N.isNumber() || N.isBool() ? textOf(A, N) : "";
}

Node k8s::makeText(Arena &A, const Twine &Text, SourceLoc Loc) {
  llvm::SmallString<64> Buffer;
  return makeString(A, Text.toStringRef(Buffer), Loc).with(Node::Data);
}

Identity k8s::identityOf(Arena &A, Node Object) {
  Node Metadata = Object.lookup("metadata");
  return {TypeName::of(scalarText(A, Object.lookup("apiVersion")),
                       scalarText(A, Object.lookup("kind"))),
          scalarText(A, Metadata.lookup("namespace")),
          scalarText(A, Metadata.lookup("name"))};
}

SmallVector<Identity, 4> k8s::identitiesOf(Arena &A, Node Object) {
  Identity Now = identityOf(A, Object);
  SmallVector<Identity, 4> All{Now};
  for (Node Old : Past(Object).list(Past::Names)) {
    NodeRange<Node> Parts = Old.elements();
    All.push_back({{Now.Type.Group, Now.Type.Version, Parts[0].getString()},
                   Parts[1].getString(),
                   Parts[2].getString()});
  }
  return All;
}

Identity k8s::firstIdentityOf(Arena &A, Node Object) {
  SmallVector<Identity, 4> All = identitiesOf(A, Object);
  return All[All.size() > 1];
}

SourceLoc k8s::placeOfName(Node Object) {
  SourceLoc Loc = Object.lookup("metadata").lookup("name").loc();
  return Loc ? Loc : Object.loc();
}

Node k8s::withMetadata(Arena &A, Node Object, StringRef Key, Node Value) {
  return withField(A, Object, "metadata",
                   withField(A, Object.lookup("metadata"), Key, Value));
}

SmallVector<Node, 4> Past::list(Part Which) const {
  Node List = get(Which);
  if (!List.isArray())
    return {};
  return {List.elements().begin(), List.elements().end()};
}

Node Past::giveTo(Arena &A, Node Object) const {
  return Object.isObject() ? Object.set(A, Node::Attachment::Capture, Tree)
                           : Object;
}

Node Past::set(Arena &A, Node Object, Part Which, Node Value) {
  Past Old(Object);
  Node Parts[PartCount];
  for (unsigned I = 0; I != PartCount; ++I)
    Parts[I] = I == Which ? Value : Old.get(Part(I));
  Old.Tree = makeArray(A, Parts).without(Node::InheritedUp);
  return Old.giveTo(A, Object);
}

Node Past::add(Arena &A, Node Object, Part Which, Node Value) {
  SmallVector<Node, 4> List = Past(Object).list(Which);
  List.push_back(Value);
  return set(A, Object, Which, makeArray(A, List));
}

Node k8s::rememberIdentity(Arena &A, Node Object) {
  Identity Now = identityOf(A, Object);
  return Past::add(
      A, Object, Past::Names,
      makeArray(A, {Node::string(Now.Type.Kind), Node::string(Now.Namespace),
                    Node::string(Now.Name)}));
}
