//===- Layer.h - One kustomization, being lowered -------------------------===//
//
// Each field of a kustomization, and each configuration of a built-in plugin,
// is lowered by a function here, which adds steps to a Layer.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_BUILD_KUSTOMIZE_LAYER_H
#define TONY_LIB_BUILD_KUSTOMIZE_LAYER_H

#include "Loader.h"

#include "tony/Build/Steps.h"
#include "tony/Kubernetes/ChangeIndex.h"
#include "tony/Kubernetes/Fields.h"

#include <functional>

namespace tony::kustomize {

using Objects = std::vector<Document>;

/// Finds objects by the names that they have or once had.
class NameIndex {
public:
  NameIndex(Arena &A, Objects &All);

  /// Returns, in order and among others, each object that has or once had \p
  /// Name, or all if that is empty. They may be changed until the next call.
  ArrayRef<Document *> find(StringRef Name);
  /// The same for a name in a namespace.
  ArrayRef<Document *> find(const Identity &Id);

private:
  void file(Document &D);

  Arena &A;
  /// Each list is in the order of the objects.
  llvm::StringMap<SmallVector<Document *, 2>> ByName;
  /// Once a name has many holders, `namespace/name` counts as a name too.
  bool HasFullNames = false;
  /// What the last search gave, which may since have been renamed.
  SmallVector<Document *, 2> Given;
};

/// What the outermost kustomization decides for all the layers.
struct Shared {
  /// The schemas of `openapi`, or null.
  Node OpenAPI;
  /// What `buildMetadata` asks for.
  bool NotesAnything = false, NotesOrigins = false,
       NotesTransformations = false;
};

struct Layer {
  Loader &Files;
  Machine &M;
  const Shared &Run;
  Location Folder;
  /// The namespace for a chart that names none.
  StringRef Namespace;
  /// Where the object or the plugin that is being lowered was configured, as
  /// the start of an annotation of `buildMetadata`.
  std::string Origin;
  StepList Steps;
  /// A step since the last check may have given two objects one identity.
  bool MayHaveRenamed = false;

  /// Adds a step that gives each object to \p Change. \p Written is what
  /// -explain shows for it. An object that lacks \p Needs may be passed over.
  void forEach(Node Written, std::function<Node(Machine &, Node)> Change,
               GuardList Needs = {});
  /// Whether the last step is one that forEach() can add to.
  bool endsWithForEach() const;
  /// Adds a step that works on all the objects together. It drops those that it
  /// makes Absent.
  void forAll(std::function<void(Machine &, Objects &)> Change);
  /// Adds a step that looks objects up by name. A run of these shares one
  /// index.
  void forNamed(std::function<void(Machine &, NameIndex &)> Change);
};

/// Puts \p New in the place of \p Object, as the work of \p Written.
void update(Machine &M, Node &Object, Node New, Node Written);

/// Fails if two of \p All have one identity. \p Cause is what made them so.
void requireDistinct(Arena &A, const Objects &All, SourceLoc Cause = {});

// Twins.cpp

/// Returns \p After with each twin changed that has lost its like since \p
/// Before.
Node changeTwins(Machine &M, Node Before, Node After);
/// Returns \p Object with no twins.
Node partTwins(Arena &A, Node Object);
/// The same for a part of an object.
Node withoutTwins(Arena &A, Node Part);

// Generators.cpp

inline constexpr StringRef GeneratorOptionKeys =
    "labels annotations disableNameSuffixHash immutable";

/// An object that a generator has made.
struct Generated {
  enum Behavior : uint8_t { Create, Merge, Replace };
  Node Object;
  Behavior Joins = Create;
};

/// Makes the ConfigMap or the Secret that \p Given asks for. \p Common is the
/// kustomization's `generatorOptions`, and \p Metadata a plugin's.
Generated generate(Layer &L, bool IsSecret, const Settings &Given,
                   const Settings &Common, Node Metadata = Node());

/// Adds \p Made to the objects, or merges each with the one that it names.
void lowerGenerated(Layer &L, std::vector<Generated> Made);

// Charts.cpp

inline constexpr StringRef ChartKeys =
    "name version repo releaseName namespace additionalValuesFiles valuesFile "
    "valuesInline valuesMerge includeCRDs skipHooks apiVersions kubeVersion "
    "nameTemplate skipTests debug devel";

/// Returns the objects of \p Chart. \p Namespace is used if it names none.
std::vector<Node> renderChart(Layer &L, const Settings &Chart,
                              const Settings &Globals, StringRef Namespace);

// Patches.cpp

/// \p Given has `path` or `patch`, and may have `target` and `options`.
void lowerPatch(Layer &L, const Settings &Given);
void lowerJSONPatch(Layer &L, const Settings &Given);
/// Each of \p Patches is a path, or the text of patches.
void lowerStrategicPatches(Layer &L, ArrayRef<Node> Patches);

// Replacements.cpp

/// Lowers the list under `replacements`.
void lowerReplacements(Layer &L, const Settings &Given);

// ValueAddition.cpp

void lowerValueAddition(Layer &L, const Settings &Given);

// Transformers.cpp

/// Lowers the fields of \p Kustomization that make objects.
void lowerGeneratorFields(Layer &L, const Settings &Kustomization);
/// Lowers those that change objects, in kustomize's order.
void lowerTransformerFields(Layer &L, const Settings &Kustomization,
                            const k8s::Configuration &Known);
/// Lowers the configuration of a plugin under `generators` or `transformers`.
void lowerPlugin(Layer &L, Node Plugin, bool IsGenerator);

// Definitions.cpp

/// Returns the configuration that \p Definitions, a file of `crds`, stands for.
Node configurationOfDefinitions(Arena &A, Node Definitions);

// Variables.cpp

/// Marks the object that each of the `vars` of \p Kustomization names.
void bindVariables(Arena &A, const Settings &Kustomization, Objects &All);
/// Puts \p Variables in \p All, with the values that they have in \p Settled.
void expandVariables(Machine &M, ArrayRef<Node> Variables,
                     const k8s::Configuration &Known, ArrayRef<Node> Settled,
                     MutableArrayRef<Node> All);

// Finish.cpp

/// Returns those of \p All that are output, in the order that \p Settled, which
/// is the same objects under their final names, puts them in.
std::vector<Node> finish(Machine &M, const Settings &Kustomization,
                         ArrayRef<Node> Settled, ArrayRef<Node> All);

} // namespace tony::kustomize

#endif // TONY_LIB_BUILD_KUSTOMIZE_LAYER_H
