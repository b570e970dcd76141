//===- Check.h - Finding mistakes, with no effect -------------------------===//
//
// `tonyc check` and the language server both work in two moves. They find the
// *targets* that some paths stand for, and make an Inspection of each. That is
// an ordinary run on a machine that leaves out every effect and goes on after
// errors (VM/Attempt.h), and whose output is thrown away.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_DRIVER_CHECK_H
#define TONY_DRIVER_CHECK_H

#include "tony/Driver/Options.h"
#include "tony/VM/Machine.h"

namespace tony {

class FileCache;
class StackCheck;

/// Something that can be checked by itself.
struct Target {
  enum Form : uint8_t {
    /// Path is a build file or a kustomization.
    Build,
    /// Path is a folder from which a project of stacks is found, or a manifest
    /// that is in no project.
    Stacks,
    /// Path is a file of documents.
    Documents,
    /// The same, but they are only compiled, since nobody knows their names.
    Fragment,
  };

  Form Kind = Documents;
  std::string Path;
  /// Of stacks: the only file or folder that is of interest, if not "".
  std::string Focus;

  bool operator==(const Target &) const = default;
};

/// What every inspection of one command or one server shares.
struct CheckContext {
  const Options &Opts;
  Host &World;
  const Registry &Entries;
};

/// Returns each build, kustomization and project of stacks in or under \p
/// Folder. Hidden folders, and links to folders, are passed over.
std::vector<Target> findTargets(Host &World, StringRef Folder);

/// Returns the target that \p Path is, or else the nearest one that reads it.
/// That is sought in the folders above it, and then among those that \p Others
/// gives.
std::optional<Target>
findOwner(const CheckContext &Context, StringRef Path,
          function_ref<std::vector<Target>()> Others = nullptr);

/// Whether one of \p Paths is the file at the real path \p Real, or lies under
/// that folder.
bool holdsPath(Host &World, ArrayRef<std::string> Paths, StringRef Real);

/// One check of one target. It owns all the memory of that run.
class Inspection {
public:
  enum Purpose : uint8_t {
    FindMistakes,
    /// Values keep their histories, and stacks are evaluated only on request.
    Explain,
  };

  Inspection(const CheckContext &Context, const Target &Subject,
             Purpose For = FindMistakes);
  ~Inspection();

  /// The errors and the warnings, each once.
  const Diagnostics &diagnostics() const;
  const SourceManager &sources() const;

  /// Returns the text of the file at the real path \p Real, if it was read.
  const SourceFile *findSource(StringRef Real) const;
  /// The files and folders that were read.
  ArrayRef<std::string> pathsRead() const;
  /// The same, less those that only an entry under a false `if:` names.
  ArrayRef<std::string> pathsRun() const;

  /// Whether a command or a request was left out.
  bool neededEffect() const;
  /// Whether the target is a build that was checked with some profile.
  bool hasProfiles() const;

  //===--- For an inspection that explains --------------------------------===//

  Machine &machine();
  FileCache &files();
  /// Null unless the target is a project of stacks whose project file reads.
  StackCheck *stacks();

  /// What one run of a build has left behind.
  struct Run {
    /// The name of the profile, or "".
    std::string Profile;
    /// The names that code sees, by the start of the build file, the entry or
    /// the document that holds the code. The first is the environment.
    std::vector<std::pair<SourceLoc, const Scope *>> Scopes;
    /// The finished documents, each with the name of its file.
    std::vector<std::pair<std::string, Node>> Documents;
  };
  ArrayRef<Run> runs() const;

private:
  struct Parts;
  std::unique_ptr<Parts> Own;
};

} // namespace tony

#endif // TONY_DRIVER_CHECK_H
