//===- Loader.cpp - The files of a kustomization --------------------------===//

#include "Loader.h"

#include "tony/IR/Locating.h"
#include "tony/Link/Record.h"
#include "tony/VM/Effects.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::kustomize;

/// Follows a path in the key under which a file's bytes are kept.
static constexpr char BytesMark = '\n';

Checkout::~Checkout() {
  if (!Folder.empty())
    std::ignore = llvm::sys::fs::remove_directories(Folder);
}

Loader::Loader(Machine &M, Build &B, Purpose Aim)
    : M(M), B(B), Root{M.Run.World.realPath(B.Root.empty() ? "." : B.Root)},
      Aim(Aim), WorkingFolder(M.Run.World.realPath(".")) {}

static bool isWithin(StringRef Path, StringRef Folder) {
  return Path.consume_front(Folder.rtrim('/')) &&
         (Path.empty() || Path[0] == '/');
}

std::string Loader::keyOf(const Location &Place) const {
  return relativePath(Place.Remote ? Place.Remote->Folder : Root.Real,
                      Place.Real);
}

std::string Loader::pathOf(const Location &Place) const {
  if (Place.Remote)
    return Place.Real;
  if (Place.Real == Root.Real)
    return B.Root.empty() ? "." : B.Root.str();
  if (Aim == Purpose::Store || isWithin(Place.Real, Root.Real))
    return joinPath(B.Root, keyOf(Place));
  return llvm::sys::path::is_absolute(B.Root) ? Place.Real
         : Place.Real == WorkingFolder
             ? "."
             : relativePath(WorkingFolder, Place.Real);
}

/// The caller is about to ask what the path names, and the same question shows
/// whether it is a link. So a name in the folder itself needs no other.
Location Loader::follow(const Location &From, StringRef Path) {
  Location Place{pathFromRoot(From.Real, Path), From.Remote};
  if (From.Remote || B.Sources.Stored.isObject() || Path.contains('/') ||
      Path == ".." || !B.Context.Files.statusOf(pathOf(Place)).IsDirect)
    Place.Real = M.Run.World.realPath(Place.Real);
  return Place;
}

Location Loader::locate(const Location &From, Node Path) {
  StringRef Text = Path.getString();
  if (Text.empty())
    fail(Path.loc(), "this path is empty");
  Location Place = follow(From, Text);
  if (Aim == Purpose::Survey && leavesProject(M.Run, Place.Real))
    LeftOut.push_back({FileEffect, Path.loc(), Text.str()});
  if (!From.Remote)
    locating(Path.loc(),
             [&] { requirePath(M.Run, Place.Real, "'" + Text + "'"); });
  else if (!isWithin(Place.Real, From.Remote->Folder))
    fail(Path.loc(), "'" + Text + "' lies outside its repository");
  return Place;
}

bool Loader::isStored(const Location &File) {
  return !File.Remote && !B.Sources.find(keyOf(File)).isAbsent();
}

FileKind Loader::kindOf(const Location &Place) {
  if (Place.Remote)
    return M.Run.World.status(Place.Real).Kind;
  if (B.Sources.Stored.isObject()) {
    if (isStored(Place) || isStored({Place.Real + BytesMark}))
      return FileKind::File;
    for (StringRef Name : FileNames)
      if (isStored({joinPath(Place.Real, Name)}))
        return FileKind::Folder;
  }
  FileKind Kind = B.Context.Files.kindOf(pathOf(Place));
  // When a .tbc file is compiled again, only its files are there to be seen.
  if (Kind == FileKind::Missing && Aim == Purpose::Store)
    for (StringRef Name : FileNames)
      if (B.Context.Files.kindOf(joinPath(pathOf(Place), Name)) ==
          FileKind::File)
        return FileKind::Folder;
  return Kind;
}

std::optional<Location> Loader::findKustomization(const Location &Folder) {
  std::optional<Location> Found;
  for (StringRef Name : FileNames) {
    Location File{joinPath(Folder.Real, Name), Folder.Remote};
    if (kindOf(File) != FileKind::File)
      continue;
    if (Found)
      fail("the folder has both '" + llvm::sys::path::filename(Found->Real) +
           "' and '" + Name + "'");
    Found = File;
  }
  return Found;
}

void Loader::requireFile(const Location &From, Node Path,
                         const Location &File) {
  StringRef Text = Path.getString();
  if (FileKind Kind = kindOf(File);
      Kind == FileKind::Missing || Kind == FileKind::Folder)
    fail(Path.loc(), "'" + Text +
                         (Kind == FileKind::Missing ? "' does not exist"
                                                    : "' is not a file"));
  if (!isWithin(File.Real, From.Real) &&
      (From.Remote || !B.Context.Kustomize.LoadsAnywhere))
    fail(Path.loc(),
         "'" + Text +
             "' lies outside the folder of its kustomization; "
             "'-load-restrictor LoadRestrictionsNone' permits that");
}

static std::vector<Node> parseFile(Loader &Files, const SourceFile &File) {
  SmallVector<Node> Documents;
  Files.B.Context.Files.reader(Files.M).read(
      File, FormatChoice::exactly(Format::YAML), Documents);
  return {Documents.begin(), Documents.end()};
}

std::vector<Node> Loader::parse(std::string Name, PaddedText Bytes,
                                bool Secret) {
  return parseFile(
      *this, B.Context.Files.reader(M).open(std::move(Name), Bytes, Secret));
}

PaddedText Loader::fetch(Node URL) {
  if (leavesOut({NetEffect, URL.loc(), "this URL"}))
    return M.Memory.savePadded("");
  return fetchURL(M, URL.getString(), "this URL");
}

PaddedText Loader::readRemote(const Location &File) {
  llvm::Expected<PaddedText> Bytes =
      M.Run.World.readFile(File.Real, M.Memory, M.Run.Max.InputBytes);
  check(Bytes.takeError(), "cannot read '" + keyOf(File) + "': ");
  return *Bytes;
}

std::vector<Node> Loader::read(const Location &File) {
  std::string Key = keyOf(File);
  if (File.Remote)
    return parse("<repository>/" + Key, readRemote(File), /*Secret=*/false);
  Node Record = B.Sources.find(Key);
  if (Record.isAbsent()) {
    B.Context.Files.requireUnfrozen();
    std::string Path = pathOf(File);
    requirePath(M.Run, Path, "'" + Path + "'");
    const SourceFile &Text = B.Context.Files.open(M, Path, Path);
    Record = B.Sources.add(M.Memory, Key, makeRecord(M, [&] {
                             return makeArray(M.Memory, parseFile(*this, Text));
                           }));
  }
  NodeRange<Node> Documents = replay(M, Record).elements();
  return {Documents.begin(), Documents.end()};
}

std::vector<Node> Loader::read(const Location &From, Node Path,
                               const Location &File) {
  return locating(Path.loc(), [&] {
    requireFile(From, Path, File);
    return read(File);
  });
}

std::vector<Node> Loader::read(const Location &From, Node Path) {
  return locating(Path.loc(), [&] {
    StringRef Text = Path.getString();
    if (isHTTPURL(Text))
      return parse(Text.str(), fetch(Path), /*Secret=*/false);
    return read(From, Path, locate(From, Path));
  });
}

Node Loader::readOne(const Location &From, Node Path) {
  std::vector<Node> Documents = read(From, Path);
  return Documents.empty() ? Node::null(Path.loc())
                           : withoutTags(M.Memory, Documents[0]);
}

StringRef Loader::readBytes(const Location &From, Node Path) {
  return locating(Path.loc(), [&] {
    if (isHTTPURL(Path.getString()))
      return fetch(Path).str();
    Location File = locate(From, Path);
    requireFile(From, Path, File);
    if (File.Remote)
      return readRemote(File).str();
    std::string Key = keyOf(File) + BytesMark;
    if (Node Known = B.Sources.find(Key); !Known.isAbsent())
      return Known.getString();
    B.Context.Files.requireUnfrozen();
    StringRef Bytes =
        readFile(M, pathOf(File), "'" + Path.getString() + "'").str();
    if (Aim == Purpose::Store)
      M.Run.Sources.add(pathOf(File), Bytes, /*Secret=*/true);
    B.Sources.add(M.Memory, Key, Node::string(Bytes));
    return Bytes;
  });
}

/// Returns \p N with each position moved by \p Move.
static Node relocate(Arena &A, Node N,
                     function_ref<SourceLoc(SourceLoc)> Move) {
  checkStack();
  if (N.isObject()) {
    SmallVector<Entry> Entries;
    for (Entry E : N.entries())
      Entries.push_back(
          {E.Key.withLoc(Move(E.Key.loc())), relocate(A, E.Value, Move)});
    return inheritAttachments(A, N, makeObject(A, Entries))
        .withLoc(Move(N.loc()));
  }
  if (N.isArray())
    N = mapChildren(
        A, N, [&](Node Child, size_t) { return relocate(A, Child, Move); });
  return N.withLoc(Move(N.loc()));
}

std::vector<Node> Loader::readInline(Node Text, bool KeepsComments) {
  // The text is read as a file of its own, whose positions are then moved into
  // the string. They are exact in a block literal, which is how most are
  // written.
  SourceManager Scratch;
  Diagnostics Ignored;
  ReadOptions Options{M.Run.Max, KeepsComments};
  Reader Inline(Scratch, M.Memory, Ignored, Options);
  const SourceFile &File =
      Inline.open("", M.Memory.savePadded(Text.getString()));
  const SourceFile *Outer = M.Run.Sources.fileOf(Text.loc());
  StringRef Written =
      Outer ? Outer->Text.substr(Text.loc().Offset - Outer->Start.Offset) : "";

  // For each line, its offset in the text and its position in the outer file.
  SmallVector<std::pair<size_t, SourceLoc>> Lines;
  if (startsWith(Written, "|"))
    for (StringRef Rest = File.Text; !Rest.empty();
         Rest = Rest.split('\n').second) {
      Written = Written.split('\n').second;
      StringRef Line = Rest.split('\n').first,
                Whole = Written.split('\n').first;
      if (Written.empty() || !endsWith(Whole, Line))
        break;
      Lines.emplace_back(Rest.data() - File.Text.data(),
                         Outer->locOf(Whole.end() - Line.size()));
    }
  auto Move = [&](SourceLoc Loc) {
    size_t Offset = Loc.Offset - File.Start.Offset;
    auto *After = llvm::partition_point(
        Lines, [&](const auto &Line) { return Line.first <= Offset; });
    return After == Lines.begin() || Offset >= File.Text.size()
               ? Text.loc()
               : After[-1].second + (Offset - After[-1].first);
  };

  SmallVector<Node> Documents;
  try {
    Inline.read(File, FormatChoice::exactly(Format::YAML), Documents);
    for (Node &Document : Documents)
      Document = withoutTags(M.Memory, Document);
  } catch (const Failure &Error) {
    fail(Move(Error.Range.Loc), Error.Message);
  }
  std::vector<Node> Moved;
  for (Node Document : Documents)
    Moved.push_back(relocate(M.Memory, Document, Move));
  return Moved;
}
