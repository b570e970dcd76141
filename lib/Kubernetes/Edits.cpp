//===- Edits.cpp - Namespaces, names, labels and images -------------------===//

#include "tony/Kubernetes/Edits.h"

#include "tony/IR/Locating.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Kubernetes/Kinds.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::k8s;

static void requireScalar(Node Old, StringRef What) {
  if (Old.isContainer())
    fail(Old.loc(), What + " must be a scalar, not " + describe(Old));
}

/// Applies \p Change to each of the fields of \p E that \p Object has.
static Node changeEach(Machine &M, const Edit &E, Node Object,
                       function_ref<Node(Node)> Change) {
  TypeName Type = identityOf(M.Memory, Object).Type;
  for (const FieldSpec &Spec : E.Fields)
    if (Type.matches(Spec.Type))
      Object =
          changeFields(M, Object, Spec, Spec.Creates && E.What != Edit::Image,
                       E.Rules, Change);
  return Object;
}

//===--- Names ------------------------------------------------------------===//

static Node setNamespace(Machine &M, const Edit &E, Node Object) {
  Arena &A = M.Memory;
  TypeName Type = identityOf(A, Object).Type;
  auto Set = [&](Node Old) {
    requireScalar(Old, "a namespace");
    return E.OnlyUnset && !scalarText(A, Old).empty() ? Old : E.Value;
  };
  Object = rememberIdentity(A, Object);
  if (!hasNoNamespace(Type, E.Rules) &&
      !llvm::is_contained(E.ClusterTypes, Type))
    Object = withMetadata(A, Object, "namespace",
                          Set(Object.lookup("metadata").lookup("namespace")));

  bool IsBinding =
      Type.Kind == "RoleBinding" || Type.Kind == "ClusterRoleBinding";
  auto SetSubject = [&](Node Subject, size_t) {
    bool IsChosen =
        E.Subjects == Edit::NamedDefault
            ? scalarText(A, Subject.lookup("name")) == "default"
            : scalarText(A, Subject.lookup("kind")) == "ServiceAccount";
    return IsChosen ? withField(A, Subject, "namespace",
                                Set(Subject.lookup("namespace")))
                    : Subject;
  };
  if (Node Subjects = Object.lookup("subjects");
      IsBinding && E.Subjects != Edit::NoSubject && Subjects.isArray())
    Object =
        withField(A, Object, "subjects", mapChildren(A, Subjects, SetSubject));

  for (const FieldSpec &Spec : E.Fields) {
    if (!Type.matches(Spec.Type) || Spec.Path == "metadata/namespace" ||
        (Spec.Path == "metadata/name" &&
         !(Type.Group.empty() && Type.Version == "v1")) ||
        (IsBinding && !Spec.Type.Kind.empty() &&
         Spec.Path == "subjects/namespace"))
      continue;
    // A local API service names no service, and must not be given half of one.
    bool Creates =
        Spec.Creates &&
        (E.Rules == Dialect::Kustomize || Type.Kind != "APIService" ||
         Object.lookup("spec").lookup("service").isObject());
    Object = changeFields(M, Object, Spec, Creates, E.Rules, Set);
  }
  return Object;
}

static Node addAffix(Machine &M, const Edit &E, Node Object) {
  Arena &A = M.Memory;
  TypeName Type = firstIdentityOf(A, Object).Type;
  StringRef Affix = E.Value.getString();
  if (Affix.empty() || Type.Kind == "CustomResourceDefinition" ||
      Type.Kind == "Namespace" ||
      Type.matches({"apiregistration.k8s.io", "", "APIService"}))
    return Object;
  for (const FieldSpec &Spec : E.Fields) {
    if (!Type.matches(Spec.Type))
      continue;
    if (Spec.Path == "metadata/name")
      Object = Past::add(
          A, rememberIdentity(A, Object),
          E.What == Edit::Prefix ? Past::Prefixes : Past::Suffixes, E.Value);
    Object =
        changeFields(M, Object, Spec, Spec.Creates, E.Rules, [&](Node Old) {
          requireScalar(Old, "a name");
          StringRef Name = scalarText(A, Old);
          return makeText(A,
                          E.What == Edit::Prefix ? Affix + Name : Name + Affix,
                          Old.loc() ? Old.loc() : E.Value.loc());
        });
  }
  return Object;
}

static Node addPairs(Machine &M, const Edit &E, Node Object) {
  if (E.Value.empty())
    return Object;
  Arena &A = M.Memory;
  size_t Places = 0;
  Object = changeEach(M, E, Object, [&](Node Old) {
    if (Old.isNull())
      return Old;
    if (!Old.isObject() && !Old.isAbsent())
      fail(Old.loc(), Twine(E.What == Edit::Labels ? "labels" : "annotations") +
                          " must be a mapping, not " + describe(Old));
    ++Places;
    SmallVector<Entry, 8> Pairs(E.Value.entries().begin(),
                                E.Value.entries().end());
    for (Entry &Pair : Pairs)
      if (E.Rules == Dialect::Kustomize && Old.lookup(Pair.name()).isAbsent())
        Pair.Value = Pair.Value.set(
            A, Node::Attachment::Capture,
            Node::integer(reinterpret_cast<intptr_t>(Pair.name().data())));
    return setFields(M, Old, Pairs);
  });
  return Places > 1 && E.Rules == Dialect::Kustomize
             ? Past::set(A, Object, Past::HasTwins, Node::boolean(true))
             : Object;
}

//===--- Images -----------------------------------------------------------===//

/// The name of an edit is a regular expression, though it seldom needs to be.
static bool namesImage(Machine &M, Node Wanted, StringRef Image) {
  StringRef Name = Wanted.getString();
  if (!hasOnlyDots(Name))
    return locating(Wanted.loc(), [&] {
      return searchRegex(
          M,
          ("^" + Name + "(:[a-zA-Z0-9_.{}-]*)?(@sha256:[a-zA-Z0-9_.{}-]*)?$")
              .str(),
          Image);
    });
  if (Image.size() < Name.size() ||
      !std::equal(
          Name.begin(), Name.end(), Image.begin(),
          [](char Left, char Right) { return Left == Right || Left == '.'; }))
    return false;
  StringRef Rest = Image.drop_front(Name.size());
  for (StringRef Start : {":", "@sha256:"})
    if (Rest.consume_front(Start))
      Rest = Rest.drop_while([](char C) {
        return isalnum(uint8_t(C)) || StringRef("_.{}-").contains(C);
      });
  return Rest.empty();
}

static Node changeImage(Machine &M, const Edit &E, Node Old) {
  if (E.Rules == Dialect::Kustomize)
    requireScalar(Old, "an image");
  StringRef Image = scalarText(M.Memory, Old);
  if (Image.empty() || !namesImage(M, E.Value, Image))
    return Old;
  // A colon before the first slash starts a port, and not a tag.
  auto [Tagged, Digest] = Image.split('@');
  size_t Slash = Tagged.find('/');
  size_t Colon = Tagged.find(':', Slash == StringRef::npos ? 0 : Slash);
  StringRef Name =
      E.NewName.empty() ? Tagged.substr(0, Colon) : E.NewName.getString();
  std::string Tag = Tagged.substr(Colon).substr(1).str();
  SourceLoc Loc = E.NewName.empty() ? E.Value.loc() : E.NewName.loc();
  if (!E.NewTag.empty() || !E.Digest.empty()) {
    Tag = E.NewTag.getString().str();
    Digest = E.Digest.getString();
    Loc = (E.NewTag.empty() ? E.Digest : E.NewTag).loc();
  } else if (!E.TagSuffix.empty()) {
    Tag += E.TagSuffix.getString();
    Digest = "";
  }
  return makeText(M.Memory,
                  Name + (Tag.empty() ? "" : ":") + Tag +
                      (Digest.empty() ? "" : "@") + Digest,
                  Loc);
}

/// Changes the images of each list of containers, at any depth.
static Node changeContainers(Machine &M, const Edit &E, Node N, StringRef Key) {
  if (!N.isContainer())
    return N;
  static const FieldSpec Image{{}, "image"};
  bool HoldsContainers =
      N.isArray() && (Key == "containers" || Key == "initContainers");
  return mapChildren(M.Memory, N, [&](Node Child, size_t I) {
    if (!Child.isContainer())
      return Child;
    Node Step = keyAt(N, I);
    return descend(M, Step, Child, [&](Node Settled) {
      Settled = changeContainers(M, E, Settled,
                                 Step.isString() ? Step.getString() : "");
      if (!HoldsContainers || !Settled.isObject())
        return Settled;
      return changeFields(M, Settled, Image, false, E.Rules,
                          [&](Node Old) { return changeImage(M, E, Old); });
    });
  });
}

/// A quick look that spares most objects the walk above.
static bool mayHoldImage(Machine &M, const Edit &E, Node N) {
  checkStack();
  auto Below = [&](Node Child) {
    return Child.isContainer() && mayHoldImage(M, E, Child);
  };
  if (N.isArray())
    return llvm::any_of(N.elements(), Below);
  return llvm::any_of(N.entries(), [&](Entry Field) {
    if (Field.name() != "image")
      return Below(Field.Value);
    return !Field.Value.isString() ||
           namesImage(M, E.Value, Field.Value.getString());
  });
}

static Node setImages(Machine &M, const Edit &E, Node Object) {
  if (scalarText(M.Memory, Object.lookup("kind")) == "CustomResourceDefinition")
    return Object;
  if (!Object.isObject() || Object.has(Node::Waiting) ||
      mayHoldImage(M, E, Object))
    Object = changeContainers(M, E, Object, "");
  return changeEach(M, E, Object, [&](Node Old) {
    // This edit has just made a string that has the position of a part of it.
    bool IsChanged = Old.loc() == E.Value.loc() || Old.loc() == E.NewName.loc();
    if (IsChanged && E.Rules == Dialect::Kubernetes)
      return Old;
    Node New = changeImage(M, E, Old);
    if (IsChanged && !E.TagSuffix.empty() &&
        scalarText(M.Memory, New) != scalarText(M.Memory, Old))
      warn(M.Warnings, E.TagSuffix.loc(), "kustomize adds 'tagSuffix' twice");
    return New;
  });
}

//===--- Edits ------------------------------------------------------------===//

bool Edit::fits(Arena &A, Node Object) const {
  return llvm::any_of(identitiesOf(A, Object), [&](const Identity &Id) {
    return Id.Name == Value.getString() &&
           llvm::any_of(Fields, [&](const FieldSpec &Spec) {
             return Id.Type.matches(Spec.Type);
           });
  });
}

Node Edit::apply(Machine &M, Node Object) const {
  switch (What) {
  case Namespace:
    return Value.empty() ? Object : setNamespace(M, *this, Object);
  case Prefix:
  case Suffix:
    return addAffix(M, *this, Object);
  case Labels:
  case Annotations:
    return addPairs(M, *this, Object);
  case Image:
    return setImages(M, *this, Object);
  case Replicas:
    break;
  }
  if (!fits(M.Memory, Object))
    return Object;
  return changeEach(M, *this, Object, [&](Node Old) {
    requireScalar(Old, "a count of replicas");
    return Count;
  });
}

Edit k8s::readReplicas(const Settings &From, Node Item, Dialect Rules,
                       FieldSpecs Fields) {
  Settings Entry = From.nested(Item, "an entry of 'replicas'", "name count");
  if (Rules == Dialect::Kubernetes &&
      !(Entry.has("name") && Entry.has("count")))
    fail(Item.loc(), "an entry of 'replicas' needs 'name' and 'count'");
  return {Edit::Replicas, Rules, Entry.string("name"), std::move(Fields),
          Node::integer(Entry.number("count"), Entry.get("count").loc())};
}

Edit k8s::readImage(const Settings &From, Node Item, Dialect Rules,
                    FieldSpecs Fields) {
  Settings Entry = From.nested(Item, "an entry of 'images'",
                               "name newName newTag digest tagSuffix");
  if (Rules == Dialect::Kubernetes && !Entry.has("name"))
    fail(Item.loc(), "an entry of 'images' needs 'name'");
  return {.What = Edit::Image,
          .Rules = Rules,
          .Value = Entry.string("name"),
          .Fields = std::move(Fields),
          .NewName = Entry.string("newName"),
          .NewTag = Entry.string("newTag"),
          .Digest = Entry.string("digest"),
          .TagSuffix = Entry.string("tagSuffix")};
}

static Edit readLabels(const Settings &From, Node Item,
                       const Configuration &Known, Dialect Rules) {
  Settings Entry =
      From.nested(Item, "an entry of 'labels'",
                  "pairs includeSelectors includeTemplates fields");
  FieldSpecs Fields = readFieldSpecs(Entry, "fields");
  bool InTemplates = Entry.flag("includeTemplates");
  addFieldSpecs(Fields, Known.fields(FieldUse::Labels, Rules));
  if (Entry.flag("includeSelectors"))
    addFieldSpecs(Fields, Known.fields(FieldUse::CommonLabels, Rules));
  else if (InTemplates)
    addFieldSpecs(Fields, Known.fields(FieldUse::TemplateLabels, Rules));
  else
    addFieldSpecs(Fields, {{{}, "metadata/labels", true}});
  return {Edit::Labels, Rules, Entry.pairs("pairs"), std::move(Fields)};
}

std::vector<Edit> k8s::readEdits(const Settings &From,
                                 const Configuration &Known, Dialect Rules) {
  std::vector<Edit> Edits;
  auto Add = [&](Edit::Form What, Node Value, FieldUse Use) {
    // kustomize counts an edit for `commonLabels` whenever there are `labels`.
    if (!Value.empty() ||
        (What == Edit::Labels && !From.list("labels").empty()))
      Edits.push_back({What, Rules, Value, Known.fields(Use, Rules)});
  };
  Add(Edit::Namespace, From.string("namespace"), FieldUse::Namespace);
  Add(Edit::Prefix, From.string("namePrefix"), FieldUse::Prefix);
  Add(Edit::Suffix, From.string("nameSuffix"), FieldUse::Suffix);
  for (Node Item : From.list("labels"))
    Edits.push_back(readLabels(From, Item, Known, Rules));
  Add(Edit::Labels, From.pairs("commonLabels"), FieldUse::CommonLabels);
  Add(Edit::Annotations, From.pairs("commonAnnotations"),
      FieldUse::Annotations);
  for (Node Item : From.list("replicas")) {
    Edit &E = Edits.emplace_back(readReplicas(
        From, Item, Rules, Known.fields(FieldUse::Replicas, Rules)));
    E.Needs = {needName(From.A, E.Value.getString())};
  }
  // The first entry meets every object, and so finds any that is malformed.
  bool IsFirst = true;
  auto IsUnderImage = [](const FieldSpec &Spec) {
    return llvm::is_contained(llvm::split(Spec.Path, '/'), "image") &&
           !StringRef(Spec.Path).contains('\\');
  };
  for (StringRef Key : {"images", "imageTags"})
    for (Node Item : From.list(Key)) {
      Edit &E = Edits.emplace_back(
          readImage(From, Item, Rules, Known.fields(FieldUse::Images, Rules)));
      if (!std::exchange(IsFirst, false) &&
          llvm::all_of(E.Fields, IsUnderImage))
        E.Needs = {needImageLike(From.A, E.Value.getString())};
    }
  return Edits;
}
