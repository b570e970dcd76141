//===- Staging.h - Files that appear whole or not at all ------------------===//

#ifndef TONY_LIB_HOST_STAGING_H
#define TONY_LIB_HOST_STAGING_H

#include "Posix.h"
#include "tony/IR/LLVM.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

struct stat;

namespace tony::host {

/// What the names of staged files start with. Those of the first kind are
/// written under the lock of an output folder. Those of the second are locked
/// themselves. Either way, one whose lock is free was left by a killed run.
inline constexpr StringLiteral LockedPrefix = ".tonyc-staged-";
inline constexpr StringLiteral UnlockedPrefix = ".tonyc-new-";

/// A name in \p Folder that no other thread or process will choose.
std::string temporaryName(StringRef Folder, StringRef Prefix);

/// Removes from \p Folder what killed runs left of the second kind.
void clearUnlockedLeftovers(const std::string &Folder);

/// Removes leftovers of both kinds from \p Folder, whose lock the caller holds.
/// If there are any, the folders below that are not locked are cleared too.
void clearLeftovers(const std::string &Folder);

/// Takes the lock of \p Fresh, which was just made. Returns false if another
/// run took it for a leftover first.
bool claim(const Descriptor &Fresh);

/// The folder of \p Path with its final slash, or "".
StringRef folderOf(StringRef Path);

/// Makes folders, and removes those that are still empty when it goes.
class FolderMaker {
public:
  FolderMaker() = default;
  FolderMaker(const FolderMaker &) = delete;
  FolderMaker &operator=(const FolderMaker &) = delete;
  ~FolderMaker();

  /// Makes \p Folder and those above it, where they are missing.
  llvm::Error make(StringRef Folder);
  void keep() { Made.clear(); }

private:
  std::vector<std::string> Made;
};

/// The new content of one file, which is discarded unless it is committed.
class StagedFile {
public:
  StagedFile() = default;
  StagedFile(const StagedFile &) = delete;
  StagedFile &operator=(const StagedFile &) = delete;
  ~StagedFile();

  /// Writes \p Text beside \p Path, or beside the file that it links to, unless
  /// the file holds just that already. \p Text must last until commit().
  llvm::Error stage(std::string Path, ArrayRef<StringRef> Text,
                    StringRef Prefix);
  /// The same for a \p Path that something stands in the way of until then. The
  /// text waits in \p Folder.
  llvm::Error stageAside(std::string Path, ArrayRef<StringRef> Text,
                         StringRef Folder);

  /// Writes straight to \p Path, a new file in a folder that is itself staged.
  llvm::Error create(std::string Path, ArrayRef<StringRef> Text);

  /// Whether the target is a device or a pipe, which commit() writes to.
  bool isStream() const { return IsStream; }
  llvm::Error commit();
  /// Says that the folder of a file from create() has been put in place.
  void keep() { Temporary.clear(); }

private:
  llvm::Error write(std::string Path, const struct stat *Old,
                    bool Locks = false);
  llvm::Error overwrite();

  std::string Target;
  std::string Temporary;
  Descriptor Lock;
  ArrayRef<StringRef> Content;
  bool IsStream = false;
  /// The standard stream that the target is another name for, or -1.
  int Standard = -1;
};

/// Stages and commits one file. An error does not name it.
llvm::Error replaceFile(StringRef Path, ArrayRef<StringRef> Text);

/// Writes to a descriptor that may be a pipe, whose closing is no error.
llvm::Error writeStream(int File, ArrayRef<StringRef> Text);

} // namespace tony::host

#endif // TONY_LIB_HOST_STAGING_H
