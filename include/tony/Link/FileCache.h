//===- FileCache.h - Files, each read once --------------------------------===//
//
// Every front end reads its files and folders through a FileCache, and keeps
// what it makes of them in the cache's tables. Variants share those, and a .tbc
// file is little more than the tables of a build, filled ahead of time. So a
// run from source and a run from a .tbc differ only in what is there at the
// start.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LINK_FILECACHE_H
#define TONY_LINK_FILECACHE_H

#include "tony/IR/NodeBuilder.h"
#include "tony/Parse/Reader.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Host.h"
#include "tony/VM/Machine.h"

#include "llvm/ADT/StringMap.h"

#include <deque>

namespace tony {

/// Returns \p Name under \p Folder; either may be "" or ".".
std::string joinPath(StringRef Folder, StringRef Name);

/// What a front end has made of files of one kind, by path. Each value is a
/// node, usually a record (Record.h), so that a table can be stored.
class FileTable {
public:
  /// \p Stored is what store() gave in an earlier run, or Absent.
  FileTable(Node Stored, bool Volatile) : Stored(Stored), Volatile(Volatile) {}

  /// Returns Absent if there is nothing for \p Path.
  Node find(StringRef Path);
  Node add(Arena &A, StringRef Path, Node Value);
  /// Whether this run has added \p Path.
  bool isFresh(StringRef Path) { return Fresh.find(Path); }

  /// Returns what this run has added, as an object.
  Node store(Arena &A) { return Fresh.finish(A); }

  const Node Stored;

private:
  friend class FileCache;

  ObjectBuilder Fresh;
  /// It is emptied when a command may have changed the files.
  bool Volatile;
};

/// The caller checks the policy first, since only it knows whether the user
/// named a path or a file did. Only open() may be called by several threads at
/// once, unless the cache is frozen.
class FileCache {
public:
  FileCache(Runtime &Run, const ReadOptions &Reading)
      : Run(Run), Reading(Reading) {}

  Reader reader(Machine &M) const {
    return {Run.Sources, M.Memory, M.Warnings, Reading};
  }

  const FileStatus &statusOf(StringRef Path);
  FileKind kindOf(StringRef Path) { return statusOf(Path).Kind; }
  /// The entries of \p Folder in byte order. A failure names it as \p Shown.
  ArrayRef<FolderEntry> list(StringRef Folder, StringRef Shown);
  /// Tells the run of \p Path and all under it, which a command is about to
  /// read, and fails if the policy forbids one of them. \p Links symbolic links
  /// led here.
  void noteTree(StringRef Path, StringRef Shown, unsigned Links = 0);

  bool isOpen(StringRef Path) const { return Opened.count(Path); }
  /// Returns the text of \p Path. A failure names it as \p Shown.
  const SourceFile &open(Machine &M, StringRef Path, StringRef Shown);
  /// The same for a path on the command line, where `-` is standard input.
  const SourceFile &openArgument(Machine &M, StringRef Path);
  /// Makes a source of text from the command line or a variable.
  const SourceFile &openText(Machine &M, std::string Name, StringRef Text,
                             bool Secret = false) const;

  /// Returns a new table, which lives as long as the cache.
  FileTable &addTable(Node Stored = Node::absent(), bool Volatile = true) {
    return Tables.emplace_back(Stored, Volatile);
  }

  /// Forgets what has been read, since a command may have changed it.
  void forget();

  /// Call this before reading something new. It hands off if the cache is
  /// frozen.
  void requireUnfrozen() const;
  /// While this is set nothing here changes, so that threads can share it.
  bool Frozen = false;

private:
  Runtime &Run;
  ReadOptions Reading;
  llvm::StringMap<FileStatus> Statuses;
  llvm::StringMap<std::vector<FolderEntry>> Folders;
  std::mutex OpenedLock;
  llvm::StringMap<const SourceFile *> Opened;
  std::deque<FileTable> Tables;
};

} // namespace tony

#endif // TONY_LINK_FILECACHE_H
