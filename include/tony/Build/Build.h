//===- Build.h - A build, in its folder -----------------------------------===//
//
// A build goes from its file to its documents in four moves:
//
//   CompiledBuild.h   compile the file, knowing no value of the environment
//   Environment.h     put the run's profiles and values on its layers
//   LinkedBuild.h     decide its conditions, load its patch files, read its
//   sources Steps.h           take the documents through its steps, in parallel
//
// The result is values. Printing them is one more step, which the caller adds.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_BUILD_BUILD_H
#define TONY_BUILD_BUILD_H

#include "tony/Build/CompiledBuild.h"
#include "tony/Build/KustomizeOptions.h"
#include "tony/Link/FileCache.h"
#include "tony/Link/Workers.h"

namespace tony {

/// What the builds of one run share.
struct BuildContext {
  /// The machine that has the effects.
  Machine &Main;
  FileCache &Files;
  Workers &Threads;

  /// The format of every source, and that of one whose extension names none.
  std::optional<Format> InputFormat, DefaultFormat;
  /// The place of the output, if the command line gives one. It overrides
  /// `destDir`.
  std::string Output;
  bool WarnsUnmatched = false;

  /// The .tbc file that is being run, if its sources are still there to
  /// compare.
  struct Precompiled {
    std::string Path;
    int64_t Modified;
  };
  std::optional<Precompiled> Running;

  KustomizeOptions Kustomize;

  FormatChoice choiceFor(StringRef Path) const {
    return FormatChoice::forDocument(Path, InputFormat, DefaultFormat);
  }

  /// Warns that the source \p Path is not as it was when it was precompiled.
  void warnOfStaleSource(StringRef Path, StringRef Change) const;
};

/// Compiled code, the folder that it belongs to, and what it has read from
/// there.
struct Build {
  Build(BuildContext &Context, CompiledBuild Code, StringRef Root);

  /// Returns \p Path, which the build wrote, as seen from the working folder.
  std::string resolve(StringRef Path) const;

  BuildContext &Context;
  CompiledBuild Code;
  /// Where its paths and commands start. It is "" for the working folder.
  const StringRef Root;

  /// What has been made of its files, by their paths under the root.
  FileTable &Profiles, &PatchFiles, &Folders, &Sources;
};

/// The files in the folder `profiles` of \p B, and their names without
/// extensions.
std::vector<std::string> profileFiles(const Build &B);
std::vector<std::string> profileNames(const Build &B);

/// Reads each profile, patch file and source of \p B whose path is constant,
/// and stores them in its code.
void readAhead(Build &B);

/// Returns the documents of \p Files, as they are written. Large files are read
/// on several threads.
std::vector<Node> readDocuments(BuildContext &Context,
                                ArrayRef<std::string> Files);

} // namespace tony

#endif // TONY_BUILD_BUILD_H
