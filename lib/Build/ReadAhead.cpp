//===- ReadAhead.cpp - Reading the files of a build before it runs --------===//

#include "BuildFiles.h"
#include "InnerBuilds.h"
#include "Schemas.h"
#include "tony/Build/Kustomize.h"
#include "tony/Link/Record.h"

#include "llvm/Support/Path.h"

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
    std::optional<WrittenPath> Path;
    for (StringRef Key : {"dir", "file", "build"})
      Path = Path ? Path : constantPath(Body, Key);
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

static void readAheadOnce(Build &B, std::set<const Build *> &Begun);

/// A build that is part of a cycle is left to the run, which reports that.
static void readInnerBuild(Build &B, const WrittenPath &Path,
                           std::set<const Build *> &Begun) {
  Machine &M = B.Context.Main;
  Build &Inner = loadInnerBuild(M, B, Path);
  readAheadOnce(Inner, Begun);
  if (!Inner.Code.storedFiles().Tree.isAbsent())
    B.Builds.add(M.Memory, tableKeyOf(Path.Value),
                 withField(M.Memory, Inner.Code.Tree, "said",
                           makeRecord(M.Memory, Node(), Inner.Warnings)));
}

static void readConstantPaths(Build &B, std::set<const Build *> &Begun) {
  Machine &M = B.Context.Main;
  for (const std::string &File : profileFiles(B))
    profileRecord(M, B, File);
  std::set<StringRef> Seen;
  readPatchFiles(B, B.Code.patches(), true, Seen);
  readSchemasAhead(B);
  std::optional<WrittenPath> Output = constantPath(B.Code.output(), "destDir");
  Exclusions Excluded(B, Output ? B.resolve(Output->Value) : "");
  forEachPath(
      B, B.Code.sources(), true, [&](const WrittenPath &Path, Node Body, bool) {
        if (!Body.lookup("build").isAbsent())
          return readInnerBuild(B, Path, Begun);
        std::optional<WrittenPath> Syntax = constantPath(Body, "format");
        std::vector<Document> Documents;
        readSourceFiles(M, B, Path,
                        Syntax ? formatNamed(Syntax->Value) : std::nullopt,
                        Excluded, Documents);
      });
  Node Sources = B.Code.sources();
  for (size_t I = 0;
       Sources.isArray() && !Sources.hasCode() && I != Sources.size(); ++I)
    if (CompiledEntry Entry{Sources.elements()[I]}; !Entry.Tree.hasCode())
      readPatchFiles(B, valueOfRecord(Entry.body()).lookup("patches"), false,
                     Seen);
}

static void readAheadOnce(Build &B, std::set<const Build *> &Begun) {
  checkStack();
  if (!Begun.insert(&B).second)
    return;
  if (isKustomization(B.Code))
    readKustomizationAhead(B);
  else if (!B.Code.isPlain())
    readConstantPaths(B, Begun);
  Arena &A = B.Context.Main.Memory;
  B.Code.setStoredFiles(
      A, StoredFiles::make(A, B.Profiles.store(A), B.PatchFiles.store(A),
                           B.Folders.store(A), B.Sources.store(A),
                           B.Builds.store(A), B.Schemas.store(A)));
}

void tony::readAhead(Build &B) {
  std::set<const Build *> Begun;
  readAheadOnce(B, Begun);
}

static void visitFolders(CompiledBuild Code, StringRef Root,
                         std::set<const void *> &Seen,
                         function_ref<void(StringRef)> Visit) {
  StoredFiles Tables = Code.storedFiles();
  if (!Tables.profiles().empty())
    Visit(joinPath(Root, "profiles"));
  for (Entry Walked : Tables.folders().entries())
    for (Node Name : FolderListing{Walked.Value}.folders())
      Visit(joinPath(Root, joinPath(Walked.name(), Name.getString())));
  for (Entry Used : Tables.builds().entries()) {
    CompiledBuild Inner{Used.Value};
    std::string Folder = joinPath(Root, rootOfInnerBuild(Used.name(), Inner));
    Visit(Folder);
    if (Seen.insert(Inner.storedFiles().Tree.rawAddress()).second)
      visitFolders(Inner, Folder, Seen, Visit);
  }
}

void tony::forEachStoredFolder(CompiledBuild Code,
                               function_ref<void(StringRef)> Visit) {
  std::set<const void *> Seen;
  visitFolders(Code, "", Seen, Visit);
}
