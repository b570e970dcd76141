//===- Catalog.h - The manifests of one project ---------------------------===//
//
// A catalog holds what the files say, and no value that a component's function
// has given. It loads a manifest when that is first wanted, so that one broken
// stack does not stop the others. Once it is frozen, threads can share it, each
// with an Evaluation of its own. It keeps all its state here, so a run may have
// several.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_LOAD_CATALOG_H
#define TONY_LIB_STACK_LOAD_CATALOG_H

#include "Load/Manifest.h"

namespace tony::stack {

class Catalog {
public:
  /// Reads the project file of the options' input. \p M does all the loading.
  Catalog(Machine &M, FileCache &Cache, const StackOptions &Options);

  /// Returns the manifest in the file \p Path, loading it if need be. Reading
  /// the file is no effect if \p IsArgument.
  const Manifest &manifestAt(StringRef Path, bool IsArgument);
  /// The paths of the top-level manifests.
  ArrayRef<std::string> topLevelPaths();

  /// From now on nothing here changes, and whoever needs more hands off.
  void freeze() { Frozen = true; }
  bool isFrozen() const { return Frozen; }

  const Project &project() const { return Config; }
  const std::deque<Layer> &layers() const { return Load.Layers; }
  /// What has run the functions that loading needed.
  const Runner &runner() const { return Code; }
  /// How many functions in the files read a state or a store.
  size_t remoteReads() const { return Load.RemoteReads; }
  bool hasMalformedQuery() const { return Load.HasMalformedQuery; }

  Loader &loader() { return Load; }
  /// For a check, which also reads the files that no manifest imports.
  Importer &importer() { return Imports; }

  FileTree Files;

private:
  void requireUnfrozen() const;

  Runner Code;
  Project Config;
  Loader Load;
  Importer Imports;
  std::deque<Manifest> Manifests;
  llvm::StringMap<const Manifest *> ByPath;
  std::optional<std::vector<std::string>> TopLevel;
  bool Frozen = false;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_LOAD_CATALOG_H
