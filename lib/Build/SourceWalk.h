//===- SourceWalk.h - The files under a source folder ---------------------===//

#ifndef TONY_LIB_BUILD_SOURCEWALK_H
#define TONY_LIB_BUILD_SOURCEWALK_H

#include "tony/Build/Build.h"
#include "tony/Build/LinkedBuild.h"

namespace tony {

/// The name of the list of patterns that a walk leaves out.
inline constexpr StringLiteral IgnoreFileName = ".buildignore.tony";

/// The files and folders that no walk may read, as real paths: the build file,
/// its profiles and the output.
class Exclusions {
public:
  /// \p Output is "" for standard output.
  Exclusions(const Build &B, StringRef Output);

  /// Returns those that lie under \p Folder, relative to it.
  std::vector<std::string> under(StringRef Folder) const;

private:
  Host &World;
  std::vector<std::string> Paths;
};

/// Whether \p Path is one of \p Excluded or lies under one.
bool isExcluded(ArrayRef<std::string> Excluded, StringRef Path);

/// Walks \p Folder, which messages call \p Shown, depth first.
FolderListing walkFolder(BuildContext &Context, StringRef Folder,
                         StringRef Shown, ArrayRef<std::string> Excluded);

/// Lints what the walk of \p Folder has read, or passed over, by likely
/// mistake.
void lintStraySources(Machine &M, const WrittenPath &Folder,
                      FolderListing Listing, ArrayRef<std::string> Excluded);

} // namespace tony

#endif // TONY_LIB_BUILD_SOURCEWALK_H
