//===- FileCache.cpp - Files, each read once ------------------------------===//

#include "tony/Link/FileCache.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace tony;

std::string tony::joinPath(StringRef Folder, StringRef Name) {
  if (Folder.empty() || Folder == "." || Name.empty())
    return (Name.empty() ? Folder : Name).str();
  std::string Path;
  Path.reserve(Folder.size() + 1 + Name.size());
  return Path.append(Folder)
      .append(Folder.back() == '/' ? "" : "/")
      .append(Name);
}

Node FileTable::find(StringRef Path) {
  const Entry *Found = Fresh.find(Path);
  return Found ? Found->Value : Stored.lookup(Path);
}

Node FileTable::add(Arena &A, StringRef Path, Node Value) {
  Fresh.set(makeString(A, Path), Value);
  // A search brings the builder's index up to date. Later searches then only
  // read it, so that threads can share a frozen table.
  return find(Path);
}

void FileCache::requireUnfrozen() const {
  if (Frozen)
    throw Handoff{Handoff::Unfinished};
}

const FileStatus &FileCache::statusOf(StringRef Path) {
  if (auto Known = Statuses.find(Path); Known != Statuses.end())
    return Known->second;
  requireUnfrozen();
  return Statuses[Path] = Run.World.status(Path);
}

ArrayRef<FolderEntry> FileCache::list(StringRef Folder, StringRef Shown) {
  if (auto Known = Folders.find(Folder); Known != Folders.end())
    return Known->second;
  requireUnfrozen();
  if (Run.OnRead)
    Run.OnRead(Folder);
  llvm::Expected<std::vector<FolderEntry>> Entries = Run.World.list(Folder);
  check(Entries.takeError(), "cannot read the folder '" + Shown + "': ");
  return Folders[Folder] = std::move(*Entries);
}

void FileCache::noteTree(StringRef Path, StringRef Shown, unsigned Links) {
  requirePath(Run, Path, "'" + Shown + "'");
  if (kindOf(Path) != FileKind::Folder) {
    if (Run.OnRead)
      Run.OnRead(Path);
    return;
  }
  // Links may go round in a circle.
  constexpr unsigned MostLinks = 4;
  for (const FolderEntry &E : list(Path, Shown))
    if (Links + E.IsLink <= MostLinks && E.Name != ".git")
      noteTree(joinPath(Path, E.Name), joinPath(Shown, E.Name),
               Links + E.IsLink);
}

const SourceFile &FileCache::open(Machine &M, StringRef Path, StringRef Shown) {
  std::unique_lock Guard(OpenedLock);
  if (const SourceFile *Known = Opened.lookup(Path))
    return *Known;
  Guard.unlock();
  requireUnfrozen();
  if (Run.OnRead)
    Run.OnRead(Path);
  llvm::Expected<PaddedText> Bytes =
      Run.World.readFile(Path, M.Memory, Run.Max.InputBytes);
  check(Bytes.takeError(), "cannot read '" + Shown + "': ");
  const SourceFile &File = reader(M).open(Path.str(), *Bytes);
  Guard.lock();
  Opened[Path] = &File;
  return File;
}

const SourceFile &FileCache::openArgument(Machine &M, StringRef Path) {
  if (Path != "-")
    return open(M, Path, Path);
  llvm::Expected<PaddedText> Bytes =
      Run.World.readStandardInput(M.Memory, Run.Max.InputBytes);
  check(Bytes.takeError(), "cannot read standard input: ");
  return reader(M).open("<stdin>", *Bytes);
}

const SourceFile &FileCache::openText(Machine &M, std::string Name,
                                      StringRef Text, bool Secret) const {
  return reader(M).open(std::move(Name), M.Memory.savePadded(Text), Secret);
}

void FileCache::forget() {
  Statuses.clear();
  Folders.clear();
  Opened.clear();
  for (FileTable &Table : Tables)
    if (Table.Volatile)
      Table.Fresh = {};
}
