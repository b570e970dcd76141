//===- Kustomize.h - Kustomizations, as builds ----------------------------===//
//
// A kustomization compiles to a build that has no code, and whose documents
// come from runKustomization(). So rules, printing, -explain and .tbc files
// treat it as they do any build. Under lib/Build/Kustomize:
//
//   Loader        finds and reads its files, here or in a git repository
//   Layers        gathers its resources, and those of its bases and components
//   Generators,   lower its fields to steps (Steps.h), which call the functions
//   Transformers  that `!strategic` and `!k8s` do (Kubernetes/Object.h)
//   Finish        settles the names, puts in `vars`, and sorts
//
//===----------------------------------------------------------------------===//

#ifndef TONY_BUILD_KUSTOMIZE_H
#define TONY_BUILD_KUSTOMIZE_H

#include "tony/Build/Build.h"
#include "tony/Build/Steps.h"
#include "tony/Link/Reachability.h"

namespace tony {

/// Whether the last part of \p Path is one of the three names of a
/// kustomization's file.
bool isKustomizationName(StringRef Path);

/// Returns the path of the kustomization in \p Folder, or "" if it has none.
std::string findKustomization(Host &World, StringRef Folder);

/// Whether the file at \p Path is a build file, and not a resource that happens
/// to have the name of one. A file that cannot be read counts as one.
bool hasBuildKey(Host &World, StringRef Path);

/// The top-level keys of a kustomization, with spaces between them.
StringRef kustomizationKeys();

/// Returns the build that stands for the kustomization \p File.
CompiledBuild compileKustomization(Machine &M, const SourceFile &File);

inline bool isKustomization(CompiledBuild Code) {
  return !Code.Tree.lookup("kustomization").isAbsent();
}

enum class FinalNames : uint8_t {
  Settle,
  /// An outer build will patch the objects, and then run makeNamingStep().
  LeaveOpen,
};

/// Gives the finished documents of the build file at a path, with their names
/// left open.
using BuildRunner = function_ref<std::vector<Node>(StringRef Path)>;

/// Returns the objects of \p B, for which isKustomization() holds. \p RunBuild
/// is called for each resource that is a folder with a build file.
std::vector<Node> runKustomization(Machine &M, Build &B, FinalNames Names,
                                   BuildRunner RunBuild);

/// Reads into the tables of \p B those of its files that no effect is needed to
/// find.
void readKustomizationAhead(Build &B);

/// Adds to \p Reached the repositories, URLs, charts and outside files that \p
/// B names. It has no effect itself.
void reachKustomization(Reachability &Reached, Build &B);

/// Tags each of \p Documents with the `!filename` that kustomize would give it.
void nameFilesAsKustomize(Arena &A, std::vector<Document> &Documents);

/// Returns the step that adds hashes to names and makes references follow. It
/// comes after the outermost build's documents are evaluated.
std::shared_ptr<Step> makeNamingStep();

} // namespace tony

#endif // TONY_BUILD_KUSTOMIZE_H
