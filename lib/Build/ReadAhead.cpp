//===- ReadAhead.cpp - Reading the files of a build before it runs --------===//

#include "BuildFiles.h"
#include "tony/Build/Kustomize.h"
#include "tony/Link/Record.h"

#include <set>

using namespace tony;

static std::optional<WrittenPath> constantPath(Node Body, StringRef Key) {
  Node Path = Body.lookup(Key);
  if (!Path.isString() || Path.hasCode() || Path.empty())
    return std::nullopt;
  return WrittenPath{Path.getString(), Path.getString(), Path.loc()};
}

/// Calls \p Read for the constant path of each entry of \p List. A file that is
/// missing is left to the run, and so is the fault of one that may not be
/// wanted.
static void forEachPath(
    Build &B, Node List, bool Wanted,
    function_ref<void(const WrittenPath &, Node Body, bool Wanted)> Read) {
  Machine &M = B.Context.Main;
  for (size_t I = 0; List.isArray() && !List.hasCode() && I != List.size();
       ++I) {
    CompiledEntry Entry{List.elements()[I]};
    if (Entry.Tree.hasCode())
      continue;
    Node Body = valueOfRecord(Entry.body());
    std::optional<WrittenPath> Path =
        constantPath(Body, Body.lookup("dir").isAbsent() ? "file" : "dir");
    if (!Path ||
        M.Run.World.status(B.resolve(Path->Value)).Kind == FileKind::Missing)
      continue;
    bool Always = Wanted && Entry.condition().isAbsent();
    Node Record = makeRecord(M, [&] {
      Read(*Path, Body, Always);
      return Node();
    });
    if (Always)
      replay(M, Record);
  }
}

static void readPatchFiles(Build &B, Node List, bool Wanted,
                           std::set<StringRef> &Seen) {
  checkStack();
  forEachPath(B, List, Wanted, [&](const WrittenPath &Path, Node, bool Always) {
    if (Seen.insert(Path.Value).second)
      readPatchFiles(B, readPatchFile(B.Context.Main, B, Path), Always, Seen);
  });
}

static void readConstantPaths(Build &B) {
  for (const std::string &File : profileFiles(B))
    profileRecord(B, File);
  std::set<StringRef> Seen;
  readPatchFiles(B, B.Code.patches(), true, Seen);

  std::optional<WrittenPath> Output = constantPath(B.Code.output(), "destDir");
  Exclusions Excluded(B, Output ? B.resolve(Output->Value) : "");
  forEachPath(
      B, B.Code.sources(), true, [&](const WrittenPath &Path, Node Body, bool) {
        std::optional<WrittenPath> Syntax = constantPath(Body, "format");
        std::vector<Node> Documents;
        readSourceFiles(B.Context.Main, B, Path,
                        Syntax ? formatNamed(Syntax->Value) : std::nullopt,
                        Excluded, Documents);
      });
}

void tony::readAhead(Build &B) {
  if (isKustomization(B.Code))
    readKustomizationAhead(B);
  else if (!B.Code.isPlain())
    readConstantPaths(B);
  Arena &A = B.Context.Main.Memory;
  B.Code.setStoredFiles(
      A, StoredFiles::make(A, B.Profiles.store(A), B.PatchFiles.store(A),
                           B.Folders.store(A), B.Sources.store(A)));
}
