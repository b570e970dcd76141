//===- FolderWriter.h - Staging the files of one folder -------------------===//
//
// A folder that exists is locked, and its files are staged and renamed one by
// one. A folder that does not is staged as a whole, and takes one rename.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_HOST_FOLDERWRITER_H
#define TONY_LIB_HOST_FOLDERWRITER_H

#include "Staging.h"
#include "tony/Host/Output.h"

#include "llvm/ADT/StringSet.h"

namespace tony::host {

/// Returns \p Cause, if it is an error, as "cannot Verb 'Path': …".
llvm::Error cannot(StringRef Verb, const Twine &Path, llvm::Error Cause);

/// All that it stages is discarded with it, unless it is committed.
class FolderWriter {
public:
  FolderWriter(StringRef Folder, const FolderOptions &Options);

  llvm::Error plan(ArrayRef<OutputFile> Files);
  llvm::Expected<std::vector<std::string>> findStale() const;

  /// Makes the folder if need be, and waits for its lock. \p Held has the real
  /// paths of the folders whose locks this run holds.
  llvm::Error lock(llvm::StringSet<> &Held);

  /// Stages the folder whole if it was not locked, and else file by file.
  llvm::Error stage() { return IsLocked ? stageFiles() : stageWhole(); }

  /// Writes to the targets that are devices or pipes.
  llvm::Error commitStreams();
  llvm::Error commit();

private:
  llvm::Error cannotWrite(StringRef Name, llvm::Error Cause) const {
    return cannot("write", Folder + Name, std::move(Cause));
  }
  llvm::Error confine(StringRef Name) const;
  void findBlocked();
  llvm::Error prepare();
  llvm::Error stageWhole();
  llvm::Error stageFiles();
  llvm::Error commitFiles();

  std::string Folder;
  FolderOptions Options;
  /// The files to write. When pruning, the last is the record.
  std::vector<std::string> Names;
  std::vector<ArrayRef<StringRef>> Texts;
  std::vector<std::string> Subfolders;
  std::string Record, InterimRecord;
  StringRef RecordText, InterimText;
  std::vector<std::string> Stale;
  /// The files and subfolders that stale files stand in the way of.
  llvm::StringSet<> Blocked;

  // These are undone from last to first.
  FolderMaker Above;
  Descriptor Lock;
  bool IsLocked = false;
  std::string Temporary;
  FolderMaker Below;
  StagedFile Sign, Interim;
  std::vector<StagedFile> Staged;
};

} // namespace tony::host

#endif // TONY_LIB_HOST_FOLDERWRITER_H
