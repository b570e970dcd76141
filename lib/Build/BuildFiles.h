//===- BuildFiles.h - The files that a build names ------------------------===//
//
// Each is read and compiled once, and kept as a record in one of the build's
// tables.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_BUILD_BUILDFILES_H
#define TONY_LIB_BUILD_BUILDFILES_H

#include "SourceWalk.h"
#include "tony/Build/LinkedBuild.h"

namespace tony {

/// Returns the key of \p Path in a table.
std::string tableKeyOf(StringRef Path);

/// Returns the layer that `-p Name` stands for, which may be a file's path.
Node readProfileArgument(Build &B, StringRef Name);

/// Returns the layer of the profile \p Name under the root of \p B.
Node readProfile(Machine &M, Build &B, StringRef Name);

/// Returns the record of the layer in \p File, one of profileFiles().
Node profileRecord(Machine &M, Build &B, StringRef File);

/// Returns the compiled entries of a patch file.
Node readPatchFile(Machine &M, Build &B, const WrittenPath &Path);

/// Returns what lies under \p Key, or nothing if that is a file.
std::optional<FolderListing> listSource(Build &B, StringRef Key,
                                        StringRef Shown,
                                        ArrayRef<std::string> Excluded);

/// Appends the compiled documents of a file, or of the files under a folder.
void readSourceFiles(Machine &M, Build &B, const WrittenPath &Path,
                     std::optional<Format> Forced, const Exclusions &Excluded,
                     std::vector<Document> &Documents);

/// Appends the documents of \p File, which a command or a URL gave. Their eval
/// tags are data unless it \p Compiles them.
void readSourceText(Machine &M, BuildContext &Context, const SourceFile &File,
                    FormatChoice Choice, bool Compiles,
                    std::vector<Document> &Documents);

} // namespace tony

#endif // TONY_LIB_BUILD_BUILDFILES_H
