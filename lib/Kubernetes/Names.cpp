//===- Names.cpp - Final names, and references that follow ----------------===//
//
// Objects are indexed by the names that they once had. A field that holds such
// a name has those objects as its candidates, which are narrowed by type, by
// namespace, and last by the prefixes and suffixes that they were given.
//
//===----------------------------------------------------------------------===//

#include "tony/Kubernetes/Names.h"

#include "Namesakes.h"

#include "tony/VM/DataOps.h"
#include "tony/VM/History.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

using namespace tony;
using namespace tony::k8s;

namespace {
class Follower {
public:
  Follower(Machine &M, ArrayRef<Node> Objects, const Configuration &Known,
           const llvm::StringSet<> &ClusterKinds, Dialect Rules);

  Node follow(size_t Index);
  void checkDistinct() const;

private:
  ArrayRef<const Reference *> referencesOf(const TypeName &Type);
  Node followField(Node Field);
  const Named *find(Node Name, Node Namespace);
  bool isVisible(const Named &Candidate) const;
  bool isVisible(StringRef Home) const;

  Machine &M;
  Arena &A;
  Dialect Rules;
  std::vector<Named> All;
  llvm::StringMap<Namesakes> ByEarlierName;
  llvm::StringSet<> FirstHomes, RenamedKinds, PresentNames;
  llvm::StringMap<llvm::StringSet<>> FirstHomesByHome;
  std::vector<Reference> References;
  llvm::StringMap<std::vector<const Reference *>> ByType;

  /// The object and the field that are being mended.
  const Named *Referrer = nullptr;
  const Reference *Rule = nullptr;
  /// The namespaces of the service accounts that a role binding names.
  SmallVector<StringRef> SubjectHomes;
};
} // namespace

static std::string groupAndKind(const TypeName &Type) {
  return (Type.Group + "/" + Type.Kind).str();
}

Follower::Follower(Machine &M, ArrayRef<Node> Objects,
                   const Configuration &Known,
                   const llvm::StringSet<> &ClusterKinds, Dialect Rules)
    : M(M), A(M.Memory), Rules(Rules) {
  llvm::StringSet<> Kinds;
  All.reserve(Objects.size());
  for (Node Object : Objects) {
    SmallVector<Identity, 4> Ids = identitiesOf(A, Object);
    Named &N = All.emplace_back(Named{Object, Ids[0], Ids[Ids.size() > 1]});
    if (ClusterKinds.empty() || !ClusterKinds.count(groupAndKind(N.Now.Type))) {
      N.Home = N.Now.home(Rules);
      N.FirstHome = N.First.home(Rules);
    }
    N.Earlier.assign(Ids.begin() + 1, Ids.end());
    N.Prefixes = Past(Object).list(Past::Prefixes);
    N.Suffixes = Past(Object).list(Past::Suffixes);
    Kinds.insert(N.First.Type.Kind);
    FirstHomes.insert(N.FirstHome);
    PresentNames.insert(N.Now.Name);
    FirstHomesByHome[N.Home].insert(N.FirstHome);
    for (const Identity &Id : N.Earlier) {
      RenamedKinds.insert(Id.Type.Kind);
      ByEarlierName[Id.Name].add(N);
    }
  }
  References = Known.references(Rules, Kinds);
}

ArrayRef<const Reference *> Follower::referencesOf(const TypeName &Type) {
  auto [Found, IsNew] =
      ByType.try_emplace((groupAndKind(Type) + "/" + Type.Version).str());
  if (IsNew)
    for (const Reference &R : References)
      if (Type.matches(R.Field.Type) &&
          (R.Target.Kind.empty() || RenamedKinds.count(R.Target.Kind)))
        Found->second.push_back(&R);
  return Found->second;
}

bool Follower::isVisible(const Named &Candidate) const {
  return Referrer->Home.empty() || Candidate.Home.empty() ||
         Candidate.Home == Referrer->Home ||
         (Candidate.Now.Type.Kind == "ServiceAccount" &&
          llvm::is_contained(SubjectHomes, Candidate.Now.Namespace));
}

/// Whether an object that the referrer can see was written in \p Home.
bool Follower::isVisible(StringRef Home) const {
  if (Referrer->Home.empty())
    return FirstHomes.count(Home);
  auto Has = [&](StringRef Now) {
    auto Found = FirstHomesByHome.find(Now);
    return Found != FirstHomesByHome.end() && Found->second.count(Home);
  };
  return Has(Referrer->Home) || llvm::any_of(SubjectHomes, Has);
}

const Named *Follower::find(Node Name, Node Namespace) {
  auto Holders = ByEarlierName.find(scalarText(A, Name));
  if (Holders == ByEarlierName.end())
    return nullptr;

  TypeName Stated;
  if (endsWith(Rule->Field.Path, "roleRef/name")) {
    Node Role = Referrer->Object.lookup("roleRef");
    Stated = {scalarText(A, Role.lookup("apiGroup")), "",
              scalarText(A, Role.lookup("kind"))};
  } else if (Rules == Dialect::Kubernetes &&
             Rule->Field.Path == "spec/scaleTargetRef/name") {
    Stated.Kind = scalarText(A, Referrer->Object.lookup("spec")
                                    .lookup("scaleTargetRef")
                                    .lookup("kind"));
  }
  // A namespace beside the name is one that objects were written in, or if
  // there is no such one, one that they are in now.
  StringRef Home = scalarText(A, Namespace);
  bool AsWritten = !Namespace.isAbsent() && isVisible(Home);
  auto IsRuledOut = [&](const Named *C) {
    return !isVisible(*C) || !C->wasOfType(Rule->Target) ||
           !C->wasOfType(Stated) ||
           (!Namespace.isAbsent() &&
            (Home.empty() || Home != (AsWritten ? C->FirstHome : C->Home)));
  };
  SmallVector<StringRef> Homes;
  if (!Namespace.isAbsent()) {
    Homes = {Home};
  } else if (!Referrer->Home.empty()) {
    Homes = {"", Referrer->Home};
    Homes.append(SubjectHomes);
  }
  Namesakes::List Candidates = Holders->second.near(*Referrer, Homes);
  llvm::erase_if(Candidates, [&](const Named *C) {
    return IsRuledOut(C) || !C->endsLike(*Referrer, /*NoneFitsAll=*/true);
  });
  if (Candidates.size() > 1)
    llvm::erase_if(Candidates, [&](const Named *C) {
      return !C->endsLike(*Referrer, /*NoneFitsAll=*/false);
    });

  Namesakes::List Visible;
  if (Candidates.empty()) {
    Visible = Holders->second.all();
    llvm::erase_if(Visible, IsRuledOut);
  }
  // Affixes matter only where there is a choice.
  if (Visible.size() == 1)
    return Visible[0];
  // If none is the one, kustomize leaves the name in silence. That is right
  // only if some object still has it.
  bool FitsNone = Candidates.empty();
  if (FitsNone && (Visible.empty() || Rules == Dialect::Kustomize ||
                   PresentNames.count(Holders->first())))
    return nullptr;
  if (FitsNone)
    Candidates = Visible;
  if (!FitsNone && llvm::all_of(Candidates, [&](const Named *C) {
        return C->Now.Name == Candidates[0]->Now.Name &&
               (Rule->Field.Path != "subjects" ||
                C->Now.Namespace == Candidates[0]->Now.Namespace);
      }))
    return Candidates[0];

  bool Fails = Rules == Dialect::Kustomize;
  Diagnostic Doubt(Fails ? Severity::Error : Severity::Warning, Name.loc(),
                   Twine("several renamed objects once had this name") +
                       (Fails ? "" : ", so it stays as it is"));
  for (const Named *C : ArrayRef<const Named *>(Candidates).take_front(4))
    Doubt.note(placeOfName(C->Object), "this is one of them");
  if (Fails)
    throw Failure(Doubt);
  M.Warnings.push_back(Doubt);
  return nullptr;
}

/// Returns \p Old, or the text \p New at \p Loc. Under -explain, the position
/// is that of whatever last changed \p Model, the field that it follows.
static Node renamed(Node Old, StringRef New, SourceLoc Loc, Node Model) {
  if (Old.isString() && Old.getString() == New)
    return Old;
  if (mayHaveHistory(Model))
    Loc = historyOf(Model).back().Written.tagRange().Loc;
  return Node::string(New, Loc, Node::Data);
}

static Node metadataOf(const Named &Target, StringRef Key) {
  return Target.Object.lookup("metadata").lookup(Key);
}

Node Follower::followField(Node Field) {
  if (Field.isArray())
    return mapChildren(
        A, Field, [&](Node Element, size_t) { return followField(Element); });
  if (!Field.isObject()) {
    const Named *Target = find(Field, Node::absent());
    return Target ? renamed(Field, Target->Now.Name, Field.loc(),
                            metadataOf(*Target, "name"))
                  : Field;
  }

  Node Name = Field.lookup("name"), Namespace = Field.lookup("namespace");
  if (Name.isAbsent() && Rules == Dialect::Kustomize)
    fail(Field.loc(), "this names another object, so it needs a 'name'");
  // A user or a group may have the name of a service account.
  StringRef Kind = scalarText(A, Field.lookup("kind"));
  if (Rules == Dialect::Kubernetes && !Kind.empty() &&
      !Rule->Target.Kind.empty() && Kind != Rule->Target.Kind)
    return Field;
  const Named *Target = find(Name, Namespace);
  if (!Target)
    return Field;
  Field = withField(
      A, Field, "name",
      renamed(Name, Target->Now.Name, Name.loc(), metadataOf(*Target, "name")));
  if (Target->Now.Namespace.empty())
    return Field;
  return withField(A, Field, "namespace",
                   renamed(Namespace, Target->Now.Namespace, Name.loc(),
                           metadataOf(*Target, "namespace")));
}

Node Follower::follow(size_t Index) {
  Referrer = &All[Index];
  Node Object = Referrer->Object;
  if (!Object.isObject())
    return Object;
  SubjectHomes.clear();
  if (Node Subjects = Object.lookup("subjects");
      Referrer->Now.Type.Kind == "RoleBinding" && Subjects.isArray())
    for (Node Subject : Subjects.elements())
      if (scalarText(A, Subject.lookup("kind")) == "ServiceAccount" &&
          Subject.lookup("namespace").isString())
        SubjectHomes.push_back(Subject.lookup("namespace").getString());
  for (const Reference *R : referencesOf(Referrer->First.Type)) {
    Rule = R;
    Object = changeFields(M, Object, R->Field, false, Rules,
                          [&](Node Field) { return followField(Field); });
  }
  return Object;
}

void Follower::checkDistinct() const {
  llvm::StringMap<const Named *> Seen;
  for (const Named &N : All) {
    if (N.Now.Name.empty())
      continue;
    const Named *Other = Seen.try_emplace(N.Now.key(Rules), &N).first->second;
    if (!Other->First.isSame(N.First, Rules))
      throw Failure(Failure(N.Object.loc(),
                            "'!k8s' gives this object the kind, "
                            "namespace and name of another")
                        .note(Other->Object.loc(), "this is the other"));
  }
}

/// Returns the kinds that the definitions among \p Objects put in no namespace.
static llvm::StringSet<> findClusterKinds(Arena &A, ArrayRef<Node> Objects) {
  llvm::StringSet<> Kinds;
  for (Node Object : Objects)
    if (Node Spec = Object.lookup("spec");
        scalarText(A, Object.lookup("kind")) == "CustomResourceDefinition" &&
        scalarText(A, Spec.lookup("scope")) == "Cluster")
      Kinds.insert(
          groupAndKind({scalarText(A, Spec.lookup("group")), "",
                        scalarText(A, Spec.lookup("names").lookup("kind"))}));
  return Kinds;
}

void k8s::settleNames(Machine &M, MutableArrayRef<Node> Objects,
                      Configuration Known, Dialect Rules) {
  if (llvm::all_of(Objects, [](Node N) { return Past(N).isEmpty(); }))
    return;
  Arena &A = M.Memory;
  auto Change = [&](Node &Object, Node New) {
    Object = M.Run.Explains ? afterPatch(A, Object, New,
                                         {.Kind = Event::Patch, .Written = New})
                            : New;
  };
  llvm::StringSet<> ClusterKinds;
  if (Rules == Dialect::Kubernetes)
    ClusterKinds = findClusterKinds(A, Objects);

  for (Node &Object : Objects) {
    Past Before(Object);
    for (Node Lesson : Before.list(Past::Taught))
      Known.teach(A, Lesson);
    Identity Now = identityOf(A, Object);
    // The edit that gave it a namespace could not see its definition.
    if (!ClusterKinds.empty() && ClusterKinds.count(groupAndKind(Now.Type)) &&
        firstIdentityOf(A, Object).Namespace != Now.Namespace)
      Object = withMetadata(A, Object, "namespace", Node::absent());
    if (Before.is(Past::Hashed)) {
      Node Name = makeText(A, Now.Name + "-" + hashOfContent(A, Object),
                           placeOfName(Object));
      Object = Past::set(A, rememberIdentity(A, Object), Past::Hashed, Node());
      Change(Object, withMetadata(A, Object, "name", Name));
    }
  }

  Follower Names(M, Objects, Known, ClusterKinds, Rules);
  if (Rules == Dialect::Kubernetes)
    Names.checkDistinct();
  for (size_t I = 0; I != Objects.size(); ++I)
    Change(Objects[I], Names.follow(I));
}
