//===- LinkedBuild.h - A build, bound to one environment ------------------===//
//
// Linking comes before every run, from source and from a .tbc alike. It decides
// each `if:`, loads patch files, evaluates what thread-env lifted, and makes
// the steps. Nothing before it knows a value of the environment, so nothing is
// folded that a run could override.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_BUILD_LINKEDBUILD_H
#define TONY_BUILD_LINKEDBUILD_H

#include "tony/Build/Build.h"
#include "tony/Build/FileNames.h"
#include "tony/Build/Steps.h"
#include "tony/Link/Reachability.h"

namespace tony {

/// A path of a build file, evaluated.
struct WrittenPath {
  StringRef Value;
  /// The text for messages, with its markers as they were written.
  StringRef Shown;
  SourceRange Range;
};

/// A patch or a rule, ready to run.
struct LinkedEdit {
  CompiledEdit Code;
  Node Match;
  /// The patch, or the pattern or the compiled schema that a rule requires.
  Node Action;
  /// The values of its lifted markers.
  Node Lifted;
  /// Set if the entry, or one around it, binds names.
  const Scope *Names = nullptr;
  bool IsForKubernetes = false;
};

struct LinkedSource {
  enum Form : uint8_t { Files, URL, Command, Inner, Written, Chart };

  Form Kind = Files;
  WrittenPath Place;
  std::optional<Format> Syntax;
  uint64_t TimeoutMillis = 0;
  bool SplitsLists = false;
  /// Its documents are evaluated as they are read.
  bool IsTemplate = false;
  /// The compiled entry, and the names that this turn of it sees.
  Node Body;
  const Scope *Names = nullptr;
  /// The entry's own patches.
  StepList Steps;
};

/// One run of a build, and through Outer the runs that led to it.
struct BuildUse {
  const Build &Of;
  const BuildUse *Outer = nullptr;
  /// The source that names it.
  SourceRange Entry;
  /// What all these runs share.
  struct Totals {
    /// The entries that they have linked, which has a limit.
    size_t Entries = 0;
    /// One of them changes the names of Kubernetes objects.
    bool RenamesObjects = false;
    /// What they give is written as YAML.
    bool WritesYAML = false;
  } & All;
};

/// What a build's `output:` says.
struct OutputSettings {
  bool IsBuild = false;
  std::string Folder;
  std::optional<Format> Syntax;
  std::optional<std::string> Suffix;
  NamePattern Pattern;
};

struct LinkedBuild {
  Build &Of;
  Scope &Environment;
  BuildUse Use;
  std::vector<LinkedSource> Sources;
  /// What turns the sources' documents into finished ones: patching and
  /// evaluating.
  StepList Steps;
  std::vector<LinkedEdit> Rules;
  /// The code of each patch file that was loaded or included.
  std::vector<Node> PatchFiles;
  OutputSettings Output;
  /// A condition has left out some file, whose code may read any name.
  bool HasUnreadCode = false;
  /// The machine's count of gaps. If it grows, a source may be unread as well.
  size_t GapsWhenLinked = 0;
  /// If documents are checked as Kubernetes objects, the OpenAPI documents and
  /// the definitions that were given for that.
  std::optional<std::vector<Node>> ObjectSchemas;

  /// Whether makeRuleStep() would have anything to do.
  bool hasRules() const { return !Rules.empty() || ObjectSchemas; }
};

/// Links \p B against \p Environment.
///
/// If \p DryRun is given, all the code that may run is added to it and none
/// with an effect is run. A condition that needs one is taken to hold, and an
/// entry that cannot be linked is left out. \p Use is given for an inner build.
LinkedBuild linkBuild(Machine &M, Build &B, Scope &Environment,
                      Reachability *DryRun = nullptr,
                      const BuildUse *Use = nullptr);

/// Reads the sources of \p Linked in order. A dry run leaves out those that it
/// cannot.
std::vector<Document> readSources(Machine &M, const LinkedBuild &Linked,
                                  Reachability *DryRun = nullptr);

/// Adds the steps that settle names and lint finished documents. Which are
/// needed is known only once the sources have been read.
void addFinishingSteps(LinkedBuild &Linked);

/// Returns the step that fails for each rule or schema of \p Linked that a
/// document breaks. Its messages call the documents by their file names.
std::shared_ptr<Step> makeRuleStep(const LinkedBuild &Linked,
                                   FileNaming Naming);

/// Adds to \p Reached all that \p B may run under \p Layers, or if \p
/// OnlyEnvironment is set all that the layers hold. It has no effect itself.
void reachBuild(Reachability &Reached, Build &B, ArrayRef<Node> Layers,
                bool OnlyEnvironment, const BuildUse *Use = nullptr);

} // namespace tony

#endif // TONY_BUILD_LINKEDBUILD_H
