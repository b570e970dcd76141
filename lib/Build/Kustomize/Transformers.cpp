//===- Transformers.cpp - Fields and plugins to steps ---------------------===//
//
// Each field of a kustomization is short for one of kustomize's built-in
// plugins, so the two are lowered to the same steps.
//
//===----------------------------------------------------------------------===//

#include "Layer.h"

#include "tony/Kubernetes/Edits.h"
#include "tony/VM/Attempt.h"

using namespace tony;
using namespace tony::kustomize;
using k8s::Edit;

/// Returns the annotation that says which plugin made or changed an object.
static std::string describePlugin(const Layer &L, StringRef Kind, Node Plugin) {
  std::string Text = L.Origin + "configuredBy:\n  apiVersion: builtin\n" +
                     "  kind: " + Kind.str() + "\n";
  for (StringRef Key : {"name", "namespace"})
    if (StringRef Value =
            scalarText(L.M.Memory, Plugin.lookup("metadata").lookup(Key));
        !Value.empty())
      Text += ("  " + Key + ": " + Value + "\n").str();
  return Text;
}

static Generated withOrigin(Layer &L, Generated Made, StringRef Kind,
                            Node Plugin = Node()) {
  if (L.Run.NotesOrigins)
    Made.Object =
        Past::set(L.M.Memory, Made.Object, Past::Origin,
                  makeString(L.M.Memory, describePlugin(L, Kind, Plugin)));
  return Made;
}

static void noteTransformer(Layer &L, StringRef Kind, Node Plugin = Node()) {
  bool MakesTwins =
      Kind == "LabelTransformer" || Kind == "AnnotationsTransformer";
  if (!L.Run.NotesTransformations && !(L.Run.NotesAnything && MakesTwins))
    return;
  Node Text = L.Run.NotesTransformations
                  ? makeString(L.M.Memory, describePlugin(L, Kind, Plugin))
                  : Node();
  L.forAll([Text](Machine &M, Objects &All) {
    Arena &A = M.Memory;
    for (Document &D : All) {
      // kustomize writes the annotations anew, so they are twins no longer.
      if (Node Notes = D.Value.lookup("metadata").lookup("annotations");
          Notes.isObject())
        D.Value = k8s::withMetadata(A, D.Value, "annotations",
                                    withoutTwins(A, Notes));
      if (Text.isString())
        D.Value = Past::add(A, D.Value, Past::Transformations, Text);
    }
  });
}

/// Returns the types that the `paths` of \p OpenAPI serve, but in no namespace.
static std::vector<k8s::TypeName> findClusterTypes(Arena &A, Node OpenAPI) {
  std::vector<k8s::TypeName> Types, Namespaced;
  if (Node Paths = OpenAPI.lookup("paths"); Paths.isObject())
    for (Entry Path : Paths.entries())
      if (Node Type = Path.Value.lookup("get").lookup(
              "x-kubernetes-group-version-kind");
          Type.isObject())
        (Path.name().contains("namespaces/{namespace}") ? Namespaced : Types)
            .push_back(Settings(A, Type, Settings::Plugin, "", "").type());
  llvm::erase_if(Types, [&](const k8s::TypeName &Type) {
    return llvm::is_contained(Namespaced, Type);
  });
  return Types;
}

static void lowerEdit(Layer &L, Edit E) {
  if (E.What == Edit::Namespace)
    E.ClusterTypes = findClusterTypes(L.M.Memory, L.Run.OpenAPI);
  if (E.What == Edit::Replicas)
    return L.forNamed([E](Machine &M, NameIndex &Index) {
      ArrayRef<Document *> Named = Index.find(E.Value.getString());
      if (llvm::none_of(Named, [&](const Document *D) {
            return E.fits(M.Memory, D->Value);
          }))
        fail(E.Value.loc(),
             "no workload has the name '" + E.Value.getString() + "'");
      for (Document *D : Named)
        update(M, D->Value, E.apply(M, D->Value), E.Count);
    });
  auto Change = [E](Machine &M, Node Object) {
    // Helm has given a chart's objects the namespaces that they need.
    if (E.What == Edit::Namespace && Past(Object).is(Past::FromChart))
      return Object;
    return E.apply(M, Object);
  };
  L.forEach(E.Value, Change, E.Needs);
  if (E.What == Edit::Namespace)
    L.forAll([Loc = E.Value.loc()](Machine &M, Objects &All) {
      requireDistinct(M.Memory, All, Loc);
    });
}

static void addChart(Layer &L, std::vector<Generated> &Made,
                     const Settings &Chart, const Settings &Globals,
                     StringRef Namespace, Node Plugin = Node()) {
  for (Node Object : renderChart(L, Chart, Globals, Namespace))
    Made.push_back(withOrigin(
        L,
        {Past::set(L.M.Memory, Object, Past::FromChart, Node::boolean(true))},
        "HelmChartInflationGenerator", Plugin));
}

void kustomize::lowerGeneratorFields(Layer &L, const Settings &Kustomization) {
  static constexpr StringRef Keys =
      "name namespace behavior literals files envs env options type";
  Settings Common =
      Kustomization.section("generatorOptions", GeneratorOptionKeys);
  std::vector<Generated> Made;
  for (bool IsSecret : {false, true})
    for (Node Item : Kustomization.list(IsSecret ? "secretGenerator"
                                                 : "configMapGenerator"))
      goOnAfter(L.M, [&] {
        Made.push_back(
            withOrigin(L,
                       generate(L, IsSecret,
                                Kustomization.nested(
                                    Item, "a generator",
                                    IsSecret ? Keys : Keys.rsplit(' ').first),
                                Common),
                       IsSecret ? "SecretGenerator" : "ConfigMapGenerator"));
      });
  Settings Globals =
      Kustomization.section("helmGlobals", "chartHome configHome");
  for (Node Item : Kustomization.list("helmCharts"))
    goOnAfter(L.M, [&] {
      addChart(L, Made, Kustomization.nested(Item, "a chart", ChartKeys),
               Globals, L.Namespace);
    });
  lowerGenerated(L, std::move(Made));
}

void kustomize::lowerTransformerFields(Layer &L, const Settings &Kustomization,
                                       const k8s::Configuration &Known) {
  // These are in the order of Edit::Form.
  static constexpr StringRef Plugins[] = {
      "NamespaceTransformer",   "PrefixTransformer",
      "SuffixTransformer",      "LabelTransformer",
      "AnnotationsTransformer", "ReplicaCountTransformer",
      "ImageTagTransformer"};
  auto Patch = [&](Node Item) {
    return Kustomization.nested(Item, "a patch", "path patch target options");
  };
  if (auto Patches = Kustomization.strings("patchesStrategicMerge");
      !Patches.empty()) {
    goOnAfter(L.M, [&] { lowerStrategicPatches(L, Patches); });
    noteTransformer(L, "PatchStrategicMergeTransformer");
  }
  for (Node Item : Kustomization.list("patches")) {
    goOnAfter(L.M, [&] { lowerPatch(L, Patch(Item)); });
    noteTransformer(L, "PatchTransformer");
  }

  std::vector<Edit> Edits = k8s::readEdits(Kustomization, Known, Rules);
  auto LowerEdits = [&](bool Late) {
    for (const Edit &E : Edits)
      if ((E.What >= Edit::Replicas) == Late) {
        lowerEdit(L, E);
        noteTransformer(L, Plugins[E.What]);
      }
  };
  LowerEdits(/*Late=*/false);
  for (Node Item : Kustomization.list("patchesJson6902")) {
    goOnAfter(L.M, [&] { lowerJSONPatch(L, Patch(Item)); });
    noteTransformer(L, "PatchJson6902Transformer");
  }
  LowerEdits(/*Late=*/true);
  if (!Kustomization.list("replacements").empty()) {
    lowerReplacements(L, Kustomization);
    noteTransformer(L, "ReplacementTransformer");
  }
}

static Edit readNamespacePlugin(const Settings &Given, k8s::FieldSpecs Fields) {
  Edit E{Edit::Namespace, Rules,
         Given.section("metadata", "").string("namespace"), std::move(Fields)};
  E.OnlyUnset = Given.flag("unsetOnly");
  StringRef Choice = Given.text("setRoleBindingSubjects");
  if (Choice == "allServiceAccounts")
    E.Subjects = Edit::ServiceAccounts;
  else if (Choice == "none")
    E.Subjects = Edit::NoSubject;
  else if (!Choice.empty() && Choice != "defaultOnly")
    fail(Given.get("setRoleBindingSubjects").loc(),
         "this must be defaultOnly, allServiceAccounts or none");
  return E;
}

/// Returns false if \p Kind is no transformer.
static bool lowerTransformer(Layer &L, StringRef Kind, const Settings &Given) {
  k8s::FieldSpecs Fields = k8s::readFieldSpecs(Given, "fieldSpecs");
  auto Lower = [&](Edit::Form What, Node Value) {
    lowerEdit(L, {What, Rules, Value, Fields});
  };
  if (Kind == "PrefixTransformer" || Kind == "SuffixTransformer" ||
      Kind == "PrefixSuffixTransformer") {
    if (!Given.has("fieldSpecs"))
      fail(Given.Tree.loc(), "this transformer needs 'fieldSpecs'");
    if (Kind.contains("Prefix"))
      Lower(Edit::Prefix, Given.string("prefix"));
    if (Kind.contains("Suffix"))
      Lower(Edit::Suffix, Given.string("suffix"));
  } else if (Kind == "NamespaceTransformer") {
    lowerEdit(L, readNamespacePlugin(Given, Fields));
  } else if (Kind == "LabelTransformer") {
    Lower(Edit::Labels, Given.pairs("labels"));
  } else if (Kind == "AnnotationsTransformer") {
    Lower(Edit::Annotations, Given.pairs("annotations"));
  } else if (Kind == "ImageTagTransformer") {
    lowerEdit(L, k8s::readImage(Given, Given.get("imageTag"), Rules, Fields));
  } else if (Kind == "ReplicaCountTransformer") {
    lowerEdit(L, k8s::readReplicas(Given, Given.get("replica"), Rules, Fields));
  } else if (Kind == "PatchTransformer") {
    lowerPatch(L, Given);
  } else if (Kind == "PatchJson6902Transformer") {
    lowerJSONPatch(L, Given);
  } else if (Kind == "PatchStrategicMergeTransformer") {
    SmallVector<Node, 4> Patches = Given.strings("paths");
    if (!Given.text("patches").empty())
      Patches.push_back(Given.string("patches"));
    if (Patches.empty())
      fail(Given.Tree.loc(), "this transformer needs 'paths' or 'patches'");
    lowerStrategicPatches(L, Patches);
  } else if (Kind == "ReplacementTransformer") {
    lowerReplacements(L, Given);
  } else if (Kind == "ValueAddTransformer") {
    lowerValueAddition(L, Given);
  } else {
    return false;
  }
  return true;
}

void kustomize::lowerPlugin(Layer &L, Node Plugin, bool IsGenerator) {
  Settings Given(L.M.Memory, Plugin, Settings::Plugin, "a plugin", "");
  StringRef Kind = Given.text("kind");
  if (Given.text("apiVersion") != "builtin")
    fail(Plugin.loc(), "a plugin that runs a program or a container is not "
                       "supported; only 'apiVersion: builtin' is");
  std::vector<Generated> Made;
  if (!IsGenerator && lowerTransformer(L, Kind, Given))
    return noteTransformer(L, Kind, Plugin);
  if (IsGenerator &&
      (Kind == "ConfigMapGenerator" || Kind == "SecretGenerator"))
    Made.push_back(withOrigin(L,
                              generate(L, Kind == "SecretGenerator", Given,
                                       Given.nested(Node(), "", ""),
                                       Given.get("metadata")),
                              Kind, Plugin));
  else if (IsGenerator && Kind == "HelmChartInflationGenerator")
    addChart(L, Made, Given, Given, "", Plugin);
  else
    fail(Given.get("kind").loc(),
         "the built-in " + Twine(IsGenerator ? "generator" : "transformer") +
             " '" + Kind + "' is not supported");
  lowerGenerated(L, std::move(Made));
}
