//===- BuildFiles.cpp - Patch files and source files ----------------------===//

#include "BuildFiles.h"
#include "Reading.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Link/Record.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace tony;

std::string tony::tableKeyOf(StringRef Path) {
  llvm::SmallString<64> Key(Path);
  llvm::sys::path::remove_dots(Key);
  return Key.empty() ? "." : Key.str().str();
}

Node tony::readPatchFile(Machine &M, Build &B, const WrittenPath &Path) {
  return locating(Path.Range, [&] {
    FileCache &Files = B.Context.Files;
    std::string Key = tableKeyOf(Path.Value), Full = B.resolve(Key);
    requirePath(M.Run, Full, "the patch file '" + Path.Shown + "'");
    Node Record = B.PatchFiles.find(Key);
    if (Record.isAbsent()) {
      Files.requireUnfrozen();
      const SourceFile &File = Files.open(M, Full, Path.Shown);
      Record = makeRecord(M, [&] {
        return compileEntries(
            M, Files.reader(M).readOne(File, FormatChoice::forProgram(Key)),
            EntryKind::Patch, &B.Context.Threads);
      });
      B.PatchFiles.add(M.Memory, Key, Record);
    }
    return replay(M, Record);
  });
}

//===--- Sources ----------------------------------------------------------===//

namespace {
/// A view of what a build's table keeps for one source file.
struct CompiledSource {
  Node Tree;

  static CompiledSource make(Machine &M, const ReadRequest &R) {
    return {makeArray(M.Memory,
                      {Node::integer(wayOfReading(M, R.Choice), R.File->Start),
                       makeArray(M.Memory, R.Records),
                       Node::boolean(R.MayHoldMarkers)})};
  }
  static int64_t wayOfReading(const Machine &M, FormatChoice Choice) {
    return int(Choice.First) | (Choice.Fallback ? 4 : 0) |
           (M.Run.UseYamlCpp ? 8 : 0) | (Choice.KeepsComments ? 16 : 0);
  }

  bool wasReadAs(const Machine &M, FormatChoice Choice) const {
    return Tree.elements()[0].getInt() == wayOfReading(M, Choice);
  }
  bool mayHoldMarkers() const { return Tree.elements()[2].getBool(); }
  SourceLoc start() const { return Tree.elements()[0].loc(); }
  NodeRange<Node> records() const { return Tree.elements()[1].elements(); }
};
} // namespace

void tony::readSourceText(Machine &M, BuildContext &Context,
                          const SourceFile &File, FormatChoice Choice,
                          bool Compiles, std::vector<Document> &Documents) {
  Choice.KeepsComments = Context.KeepsComments;
  ReadRequest Text{&File, Choice};
  readAll(M, Context, &Text, Compiles);
  Context.noteFormat(Choice);
  appendDocuments(M, Text, Documents);
}

/// Walks a stored folder again, and warns of each file that it gains or loses.
static void warnOfOtherFiles(BuildContext &Context, StringRef Folder,
                             StringRef Shown, FolderListing Stored,
                             ArrayRef<std::string> Excluded) {
  Machine &M = Context.Main;
  FolderListing Now;
  if (!attempt(M, Restraint::None,
               [&] { Now = walkFolder(Context, Folder, Shown, Excluded); })
           .isDone() ||
      equalValues(Now.Tree, Stored.Tree))
    return;
  auto WarnOfRest = [&](FolderListing All, FolderListing Less,
                        StringRef Change) {
    llvm::StringSet<> Known;
    for (Node File : Less.files())
      Known.insert(File.getString());
    for (Node File : All.files())
      if (std::string Path = joinPath(Folder, File.getString());
          !Known.count(File.getString()) &&
          !isExcluded(Excluded, File.getString()) &&
          M.Run.World.status(Path).Kind == FileKind::File)
        Context.warnOfStaleSource(Path, Change);
  };
  WarnOfRest(Now, Stored, "has been added");
  WarnOfRest(Stored, Now, "has come to be ignored");
}

std::optional<FolderListing> tony::listSource(Build &B, StringRef Key,
                                              StringRef Shown,
                                              ArrayRef<std::string> Excluded) {
  BuildContext &Context = B.Context;
  if (FolderListing Known{B.Folders.find(Key)}; !Known.Tree.isAbsent()) {
    if (Context.RunningTBC && !Context.Files.Frozen && !B.Folders.isFresh(Key))
      warnOfOtherFiles(Context, B.resolve(Key), Shown, Known, Excluded);
    return Known;
  }
  if (!B.Sources.find(Key).isAbsent())
    return std::nullopt;
  Context.Files.requireUnfrozen();
  FileKind Kind = Context.Files.kindOf(B.resolve(Key));
  if (Kind == FileKind::Missing)
    fail("the source '" + Shown + "' does not exist");
  if (Kind != FileKind::Folder)
    return std::nullopt;
  FolderListing Found = walkFolder(Context, B.resolve(Key), Shown, Excluded);
  B.Folders.add(Context.Main.Memory, Key, Found.Tree);
  return Found;
}

void tony::readSourceFiles(Machine &M, Build &B, const WrittenPath &Path,
                           std::optional<Format> Forced,
                           const Exclusions &Excluded,
                           std::vector<Document> &Documents) {
  locating(Path.Range, [&] {
    std::string Top = tableKeyOf(Path.Value), Full = B.resolve(Top);
    requirePath(M.Run, Full, "the source '" + Path.Shown + "'");
    std::vector<std::string> Left = Excluded.under(Full);
    std::optional<FolderListing> Listing = listSource(B, Top, Path.Shown, Left);
    if (Listing)
      lintStraySources(M, Path, *Listing, Left);
    NodeRange<Node> Names =
        Listing ? Listing->files()
                : makeArray(M.Memory, Node::string("")).elements();

    std::vector<ReadRequest> Requests;
    Requests.reserve(Names.size());
    SmallVector<ReadRequest *> Unread;
    for (Node Name : Names) {
      if (isExcluded(Left, Name.getString()))
        continue;
      std::string Key = joinPath(Top, Name.getString());
      ReadRequest &R = Requests.emplace_back();
      R.Choice =
          Forced ? FormatChoice::exactly(*Forced) : B.Context.choiceFor(Key);
      B.Context.noteFormat(R.Choice);
      R.Choice.KeepsComments = B.Context.KeepsComments;
      if (M.Run.Denied & FileEffect)
        requirePath(M.Run, B.resolve(Key),
                    "the source '" + joinPath(Path.Shown, Name.getString()) +
                        "'");
      CompiledSource Known{B.Sources.find(Key)};
      if (!Known.Tree.isAbsent() && Known.wasReadAs(M, R.Choice)) {
        R.Records.assign(Known.records().begin(), Known.records().end());
        R.MayHoldMarkers = Known.mayHoldMarkers();
        continue;
      }
      // A .tbc file's text is still the one to use, though it is read another
      // way.
      const SourceFile *Text =
          Known.Tree.isAbsent() ? nullptr : M.Run.Sources.fileOf(Known.start());
      R = {Text, R.Choice, B.resolve(Key), Path.Shown, Name.getString()};
      Unread.push_back(&R);
    }
    if (!Unread.empty()) {
      B.Context.Files.requireUnfrozen();
      readAll(M, B.Context, Unread, /*Compiles=*/true);
    }
    for (const ReadRequest *R : Unread)
      if (R->File)
        B.Sources.add(M.Memory, joinPath(Top, R->Within),
                      CompiledSource::make(M, *R).Tree);
    Checkpoint Errors(M);
    for (const ReadRequest &R : Requests)
      Errors.run([&] { appendDocuments(M, R, Documents); });
    Errors.passOrGoOn();
  });
}
