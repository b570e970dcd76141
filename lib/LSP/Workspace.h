//===- Workspace.h - The open files, and what is wrong with them ----------===//

#ifndef TONY_LIB_LSP_WORKSPACE_H
#define TONY_LIB_LSP_WORKSPACE_H

#include "BufferHost.h"
#include "Protocol.h"
#include "tony/Driver/Check.h"

#include <list>
#include <set>

namespace tony::lsp {

struct OpenFile {
  /// As the editor spells it.
  std::string URI;
  /// Its real path, and its name in a run.
  std::string Real, Path;
  /// The build or the project that it belongs to, if one has been found.
  std::optional<Target> Owner;
  /// Whether the whole workspace should be searched for that.
  bool NeedsSearch = true;

  /// How it is checked if its owner does not read it.
  Target alone() const { return {Target::Fragment, Path}; }
};

using ProblemsByURI = std::map<std::string, std::vector<Problem>>;

class Workspace {
public:
  explicit Workspace(const CheckContext &Given)
      : World(Given.World), Context{Given.Opts, World, Given.Entries} {}

  /// Paths are shown from \p Folder, and owners are sought under it.
  void setRoot(StringRef Folder);

  /// A URI that names no local file is ignored.
  void open(StringRef URI, StringRef Text);
  /// Puts \p Text in the place of \p Old, or else of the whole buffer.
  void change(StringRef URI, std::optional<Range> Old, StringRef Text);
  void close(StringRef URI);
  /// Says that files which are not open may have changed.
  void forgetDisk();
  /// Returns null if \p URI is not open.
  OpenFile *find(StringRef URI);

  /// Checks what has changed since the last call. Returns the diagnostics of
  /// each file that was edited, or for which they have changed.
  ProblemsByURI refresh();

  /// Returns the Location of \p Range, unless that lies in no real file.
  std::optional<Location> locate(const SourceManager &Sources,
                                 SourceRange Range);
  /// The URI of the file that a run calls \p Path.
  std::string uriOf(StringRef Path);

  BufferHost World;
  const CheckContext Context;

private:
  /// What is kept of an Inspection.
  struct Result {
    Target Of;
    std::vector<std::string> Read;
    ProblemsByURI Found;
    bool HasErrors = false, HasProfiles = false;
    /// An open file has needed it in this refresh.
    bool IsWanted = false;
  };

  /// Returns the result for \p Subject, which \p File wants, checking it unless
  /// that is known.
  Result &resultOf(const Target &Subject, const OpenFile &File);
  void addDiagnostic(const Diagnostic &D, const SourceManager &Sources,
                     const OpenFile &File, Result &Into);
  void findOwnerOf(OpenFile &File);
  void preferUserOfOwner(OpenFile &File);
  void noteEdit(const OpenFile &File);

  bool HasRoot = false;
  /// By URI.
  std::map<std::string, OpenFile, std::less<>> Files;
  std::list<Result> Results;
  /// What the editor is showing.
  ProblemsByURI Published;
  /// The URIs of the files that have been edited since then.
  std::set<std::string> Edited;
  bool HasChanged = false;
};

} // namespace tony::lsp

#endif // TONY_LIB_LSP_WORKSPACE_H
