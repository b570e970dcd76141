//===- FileTree.h - The files of a project --------------------------------===//
//
// A path is *tidy* if it has no `.` or `..` step and is relative exactly when
// it lies under the working folder, which itself is `.`. So one file has one
// name, and that name is fit for a message.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_LOAD_FILETREE_H
#define TONY_LIB_STACK_LOAD_FILETREE_H

#include "tony/Link/FileCache.h"
#include "tony/Link/Workers.h"

#include "llvm/ADT/StringSet.h"

namespace tony::stack {

/// Whether \p Path is a remote source that tonyc cannot fetch, such as
/// `git::…`.
bool isRemote(StringRef Path);

/// Whether \p Path starts with `./` or `../`.
bool isBesideFile(StringRef Path);

/// Returns \p URL without the user, password and query that it may have.
std::string withoutCredentials(StringRef URL);

bool isGlob(StringRef Path);

/// A pattern for whole paths, in which `**` and `{a,b}` work too.
class PathGlob {
public:
  explicit PathGlob(StringRef Pattern);
  bool matches(StringRef Path) const;

private:
  /// The steps of each choice that the braces offer.
  std::vector<std::vector<std::string>> Choices;
};

/// The folder that holds the tidy \p Path.
StringRef folderOf(StringRef Path);

/// Returns \p Path without `.yaml`, `.yml.tmpl` or the like, in any letter
/// case.
StringRef withoutExtension(StringRef Path);

class FileTree {
public:
  /// \p Named is the path that the user gave. Listing what lies under it is no
  /// effect.
  FileTree(Machine &M, FileCache &Cache, StringRef Named = "",
           bool MayFetch = true);

  /// The nearest folder with a `.git`, from the working folder up.
  std::optional<std::string> repositoryRoot();

  /// Returns \p Path, seen from \p Folder if it is relative, tidied.
  std::string join(StringRef Folder, StringRef Path) const;
  std::string absolute(StringRef Path) const;
  /// Returns the steps from \p Folder down to \p Path, if there are such.
  std::optional<std::string> pathUnder(StringRef Folder, StringRef Path) const;

  bool isFile(StringRef Path) { return Cache.kindOf(Path) == FileKind::File; }
  bool isFolder(StringRef Path) {
    return Cache.kindOf(Path) == FileKind::Folder;
  }
  /// The entries of \p Folder in byte order; none if it is no folder.
  ArrayRef<FolderEntry> list(StringRef Folder);

  /// The files that \p Pattern names from \p Folder: each folder's own in byte
  /// order, and then those of its subfolders.
  std::vector<std::string> glob(StringRef Folder, StringRef Pattern);

  /// Reads a file that the user named, which is no effect.
  const SourceFile &openArgument(StringRef Path) {
    Unclaimed.erase(Path);
    return Cache.open(M, Path, Path);
  }
  /// Makes a source of the text of a variable.
  const SourceFile &openText(std::string Name, StringRef Text) {
    return Cache.openText(M, std::move(Name), Text);
  }
  /// Reads a file, or fetches a URL once, that \p Subject at \p Range asks for.
  const SourceFile &open(StringRef Path, SourceRange Range, StringRef Subject);
  /// The exact bytes of such a file.
  StringRef readBytes(StringRef Path, SourceRange Range, StringRef Subject);

  /// If \p Paths are many, reads and parses them on \p Threads, and enters
  /// their documents in \p Parsed. A file that draws a message is left for its
  /// turn.
  void readAhead(ArrayRef<std::string> Paths, Workers *Threads,
                 FileTable &Parsed);

  struct Use {
    std::string Path;
    SourceRange Range;
    StringRef Subject;
  };
  /// The files that were read because another asked for them.
  ArrayRef<Use> uses() const { return Uses; }

private:
  void walk(const std::string &Folder, ArrayRef<StringRef> Steps,
            std::vector<std::string> &Found);
  StringRef fetch(StringRef URL, SourceRange Range);

  Machine &M;
  std::string Working, Named;
  bool MayFetch;
  FileCache &Cache;
  std::vector<Use> Uses;
  /// The files that were read ahead, and that nothing has asked for yet.
  llvm::StringSet<> Unclaimed;
  /// By URL.
  llvm::StringMap<StringRef> Fetched;
  llvm::StringMap<const SourceFile *> FetchedFiles;
  /// The real paths of the linked folders that a walk is inside.
  std::vector<std::string> LinksEntered;
};

/// Returns the one document of \p File, which is YAML unless its name says
/// otherwise, or Absent.
Node parseFile(Machine &M, const SourceFile &File);

} // namespace tony::stack

#endif // TONY_LIB_STACK_LOAD_FILETREE_H
