//===- Fields.cpp - Where each kind keeps what ----------------------------===//

#include "tony/Kubernetes/Fields.h"

#include "FieldTables.h"

#include "tony/VM/DataOps.h"

using namespace tony;
using namespace tony::k8s;

FieldSpecs k8s::readFieldSpecs(const Settings &From, StringRef Key) {
  FieldSpecs Specs;
  for (Node Item : From.list(Key)) {
    Settings Spec =
        From.nested(Item, "a field spec", "group version kind path create");
    Specs.push_back({Spec.type(), Spec.text("path").str(), Spec.flag("create"),
                     Item.loc()});
  }
  return Specs;
}

static void requireAgreement(const FieldSpec &Old, const FieldSpec &New) {
  if (Old.Creates != New.Creates)
    fail(New.Loc ? New.Loc : Old.Loc,
         "another field spec has the path '" + New.Path +
             "', and the two conflict in 'create'");
}

static void addFieldSpec(FieldSpecs &Specs, const FieldSpec &New) {
  auto Old = llvm::find_if(Specs, [&](const FieldSpec &Spec) {
    return Spec.Type.matches(New.Type) && Spec.Path == New.Path;
  });
  if (Old == Specs.end())
    Specs.push_back(New);
  else
    requireAgreement(*Old, New);
}

void k8s::addFieldSpecs(FieldSpecs &Specs, const FieldSpecs &More) {
  if (Specs.empty()) {
    Specs = More;
    return;
  }
  for (const FieldSpec &New : More)
    addFieldSpec(Specs, New);
}

void Configuration::teach(Arena &A, Node Tree) {
  // These are in the order of FieldUse.
  static constexpr StringRef Keys =
      "namePrefix nameSuffix namespace labels templateLabels commonLabels "
      "commonAnnotations varReference images replicas nameReference";
  if (llvm::any_of(Lessons, [&](Node Old) { return Old.isSame(Tree); }))
    return;
  Lessons.push_back(Tree);
  Settings File(A, Tree, Settings::Kustomization, "a configuration", Keys);
  SmallVector<StringRef, 12> Names;
  Keys.split(Names, ' ');
  for (size_t Use = 0; Use + 1 != Names.size(); ++Use) {
    FieldSpecs Specs = readFieldSpecs(File, Names[Use]);
    for (FieldSpec &Spec : Specs)
      Taught.emplace_back(FieldUse(Use), std::move(Spec));
    // A conflict is an error even if no edit uses the fields.
    if (!Specs.empty())
      fields(FieldUse(Use), Dialect::Kustomize);
  }
  for (Node Item : File.list("nameReference")) {
    Settings Target = File.nested(Item, "an entry of 'nameReference'",
                                  "group version kind fieldSpecs");
    for (FieldSpec &Spec : readFieldSpecs(Target, "fieldSpecs"))
      TaughtReferences.push_back({Target.type(), std::move(Spec)});
  }
}

void Configuration::teach(const Configuration &Other) {
  llvm::append_range(Lessons, Other.Lessons);
  llvm::append_range(Taught, Other.Taught);
  llvm::append_range(TaughtReferences, Other.TaughtReferences);
}

FieldSpecs Configuration::fields(FieldUse Use, Dialect Rules) const {
  FieldSpecs Specs = builtInFields(Use);
  for (const auto &Lesson : Taught) {
    const FieldSpec &New = Lesson.second;
    if (Lesson.first != Use)
      continue;
    auto Wider = llvm::find_if(Specs, [&](const FieldSpec &Old) {
      return Old.Path == New.Path && New.Type.matches(Old.Type);
    });
    if (Wider == Specs.end()) {
      addFieldSpec(Specs, New);
      continue;
    }
    requireAgreement(*Wider, New);
    if (Rules == Dialect::Kustomize)
      *Wider = New;
  }
  return Specs;
}

std::vector<Reference>
Configuration::references(Dialect Rules, const llvm::StringSet<> &Kinds) const {
  // A built-in field of any kind may make a taught one count as a repeat.
  std::vector<Reference> All = builtInReferences(Rules, [&](StringRef Kind) {
    return !TaughtReferences.empty() || Kinds.count(Kind);
  });
  for (const Reference &New : TaughtReferences)
    if (llvm::none_of(All, [&](const Reference &Old) {
          return Old.Field.Path == New.Field.Path && Old.Target == New.Target &&
                 Old.Field.Type.matches(New.Field.Type);
        }))
      All.push_back(New);
  return All;
}

namespace {
struct FieldWalk {
  Node at(Node N, StringRef Path);
  Node inMapping(Node Mapping, StringRef Path);

  Machine &M;
  const FieldSpec &Spec;
  bool Creates;
  Dialect Rules;
  function_ref<Node(Node)> Change;
};
} // namespace

/// Takes the first key off \p Path, in which `\/` is a slash within a key.
static StringRef takeKey(Arena &A, StringRef &Path) {
  StringRef Key;
  std::tie(Key, Path) = Path.split('/');
  while (endsWith(Key, "\\") && !Path.empty()) {
    Key = A.save((Key.drop_back() + "/" + Path.split('/').first).str());
    Path = Path.split('/').second;
  }
  return Key;
}

Node FieldWalk::inMapping(Node Mapping, StringRef Path) {
  StringRef Key = takeKey(M.Memory, Path);
  bool IsList = Key.consume_back("[]");
  if (Key.empty())
    fail(Spec.Loc, "the path '" + Spec.Path + "' has an empty key");
  Node Old = Mapping.lookup(Key);
  bool Makes = Creates && !IsList && isNothing(Old);
  if (Old.isAbsent() && !Makes)
    return Mapping;

  Node New;
  if (Makes)
    New = Path.empty() ? Change(Node::absent())
                       : at(makeObject(M.Memory, {}, Mapping.loc()), Path);
  else if (IsList && Old.isNull() && Rules == Dialect::Kustomize)
    New = makeArray(M.Memory, {}, Old.loc());
  else
    New = descend(M, Node::string(Key), Old,
                  [&](Node Child) { return at(Child, Path); });
  return New.isSame(Old) ? Mapping
                         : withField(M, Mapping, M.Memory.save(Key), New);
}

Node FieldWalk::at(Node N, StringRef Path) {
  checkStack();
  if (Path.empty())
    return Change(N);
  if (N.isObject())
    return inMapping(N, Path);
  if (N.isArray())
    return mapChildren(M.Memory, N, [&](Node Element, size_t I) {
      return descend(M, Node::integer(int64_t(I)), Element,
                     [&](Node Child) { return at(Child, Path); });
    });
  if (!N.isNull() && (Creates || Rules == Dialect::Kustomize))
    fail(N.loc(), "the path '" + Spec.Path +
                      "' needs a mapping or a list here, not " + describe(N));
  return N;
}

Node k8s::changeFields(Machine &M, Node Object, const FieldSpec &Spec,
                       bool Creates, Dialect Rules,
                       function_ref<Node(Node)> Change) {
  StringRef Path = Spec.Path;
  Path.consume_front("/");
  return FieldWalk{M, Spec, Creates, Rules, Change}.inMapping(Object, Path);
}
