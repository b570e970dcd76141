//===- Build.h - A build, in its folder -----------------------------------===//
//
// A build goes from its file to its documents in four moves:
//
//   CompiledBuild.h   compile the file, knowing no value of the environment
//   Environment.h     put the run's profiles and values on its layers
//   LinkedBuild.h     decide its conditions, load its files, read its sources
//   Steps.h           take the documents through its steps, in parallel
//
// The result is values. Printing them is one more step, which the caller adds.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_BUILD_BUILD_H
#define TONY_BUILD_BUILD_H

#include "tony/Build/CompiledBuild.h"
#include "tony/Build/KustomizeOptions.h"
#include "tony/Build/Steps.h"
#include "tony/Link/FileCache.h"
#include "tony/Link/Workers.h"

#include <atomic>
#include <map>

namespace tony {

struct Build;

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
  std::optional<std::string> RunningTBC;

  /// With variants, a source's command or request is made once for them all.
  bool SharesOutputs = false;
  /// What each gave, by its position and its text.
  std::map<std::pair<uint32_t, std::string>, std::vector<Document>>
      SharedOutputs;

  /// Whether some source was YAML by name, and whether some source was not.
  std::atomic<bool> HasReadYAML = false, HasReadOther = false;
  void noteFormat(FormatChoice Choice) {
    (Choice.First == Format::YAML ? HasReadYAML : HasReadOther)
        .store(true, std::memory_order_relaxed);
  }

  /// The builds that others use, by their real paths and as they were named.
  llvm::StringMap<std::shared_ptr<Build>> InnerBuilds;
  /// The documents of templates with their markers compiled, by position.
  std::map<uint32_t, Node> Templates;

  /// The comments of the sources go to the output.
  bool KeepsComments = false;

  KustomizeOptions Kustomize;
  /// The paths of -schema.
  ArrayRef<std::string> Schemas;

  /// If set, is told which names the code sees in a build file, an entry or a
  /// document, each of which is known by where it starts.
  std::function<void(SourceLoc, const Scope &)> OnScope;
  void noteScope(SourceLoc Start, const Scope &Names) const {
    if (OnScope)
      OnScope(Start, Names);
  }

  FormatChoice choiceFor(StringRef Path) const {
    FormatChoice Choice =
        FormatChoice::forDocument(Path, InputFormat, DefaultFormat);
    Choice.KeepsComments = KeepsComments;
    return Choice;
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

  /// What compiling an inner build had to say, which each use says again.
  Diagnostics Warnings;

  /// What has been made of its files, by their paths under the root.
  FileTable &Profiles, &PatchFiles, &Folders, &Sources, &Builds, &Schemas;
};

/// Returns the document of \p File, a build file or a kustomization.
Node readBuildFile(Machine &M, FileCache &Files, const SourceFile &File);

/// The files in the folder `profiles` of \p B, and their names without
/// extensions.
std::vector<std::string> profileFiles(const Build &B);
std::vector<std::string> profileNames(const Build &B);

/// Reads each profile, patch file and source of \p B whose path is constant,
/// and stores them in its code.
void readAhead(Build &B);

/// For a check, reads and compiles each file that exists and that an entry of
/// \p B names by a constant path, whether or not its `if:` holds.
void checkOptionalFiles(Build &B);

/// Visits the folders, as paths under the root, that readAhead() looked in.
void forEachStoredFolder(CompiledBuild Code,
                         function_ref<void(StringRef)> Visit);

/// The files that a walk of \p Folder would read, as paths under it.
std::vector<std::string> listSourceFiles(BuildContext &Context,
                                         StringRef Folder);

/// Returns the documents of \p Files, as they are written. Large files are read
/// on several threads.
std::vector<Node> readDocuments(BuildContext &Context,
                                ArrayRef<std::string> Files);

} // namespace tony

#endif // TONY_BUILD_BUILD_H
