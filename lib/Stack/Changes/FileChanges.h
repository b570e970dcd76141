//===- FileChanges.h - Which files differ between two trees ---------------===//

#ifndef TONY_LIB_STACK_CHANGES_FILECHANGES_H
#define TONY_LIB_STACK_CHANGES_FILECHANGES_H

#include "Load/FileTree.h"

#include <map>
#include <set>

namespace tony::stack {

class FileChanges {
public:
  /// A path in the older tree, and its twin in the newer.
  using Twins = std::pair<std::string, std::string>;

  FileChanges(Machine &M, FileTree &Files) : M(M), Files(Files) {}

  /// Whether a file differs, is new or is gone, at or under \p Paths. What
  /// Terraform and tonyc generate does not count.
  bool differ(const Twins &Paths);

  /// Whether the local modules differ that the one in \p Folders calls,
  /// directly or not.
  bool calledModulesDiffer(const Twins &Folders);

  /// Whether what \p Pattern names from \p Roots differs. It may name folders.
  bool matchesDiffer(const Twins &Roots, StringRef Pattern);

private:
  bool compare(const Twins &Paths);
  StringRef read(const std::string &Path, Arena &Scratch);
  ArrayRef<std::string> localSources(const std::string &Folder);
  Twins below(const Twins &Folders, StringRef Path) const {
    return {Files.join(Folders.first, Path), Files.join(Folders.second, Path)};
  }

  Machine &M;
  FileTree &Files;
  std::map<Twins, bool> Compared, ModulesCompared;
  std::map<std::pair<Twins, std::string>, bool> MatchesCompared;
  std::map<std::string, std::vector<std::string>> Sources;
  /// The real paths of the folders that a comparison is inside.
  std::set<Twins> Entered;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_CHANGES_FILECHANGES_H
