//===- Output.cpp - Putting all the files of a run in place ---------------===//

#include "tony/Host/Output.h"
#include "Files.h"
#include "FolderWriter.h"
#include "Signals.h"

#include <deque>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace tony;
using namespace tony::host;

/// A pipe holds 64 KiB unless it is asked for more, and each time that it fills
/// the writer has to wait for the reader. On any other file this does nothing.
static void widenPipe(int File, ArrayRef<StringRef> Text) {
  constexpr size_t Usual = 64 << 10, Most = 1 << 20;
  size_t Size = 0;
  for (StringRef Piece : Text)
    Size += Piece.size();
  if (int Now = Size > Usual ? fcntl(File, F_GETPIPE_SZ) : -1;
      Now > 0 && size_t(Now) < std::min(Size, Most))
    fcntl(File, F_SETPIPE_SZ, int(std::min(Size, Most)));
}

llvm::Error tony::writeStandardOutput(ArrayRef<StringRef> Text) {
  widenPipe(STDOUT_FILENO, Text);
  if (llvm::Error Failed = writeStream(STDOUT_FILENO, Text))
    return makeError("cannot write to standard output: " +
                     llvm::toString(std::move(Failed)));
  return llvm::Error::success();
}

namespace {
/// The outputs of one run. What is not committed is undone when this goes.
class Transaction {
public:
  ~Transaction() {
    // A folder that one request made may hold the files of a later one.
    Files.clear();
    while (!Folders.empty())
      Folders.pop_back();
  }
  llvm::Error lock(ArrayRef<OutputRequest> Requests);
  llvm::Error stage(ArrayRef<OutputRequest> Requests);
  llvm::Error commit(ArrayRef<StringRef> Stream);

private:
  llvm::Error stageFile(const OutputRequest &R);
  llvm::Error commitFiles(bool Streams);

  /// A signal that was put off is raised only after the rest is undone.
  std::optional<DeferredSignals> Signals;
  SurvivableWrites Guard;
  FolderMaker Made;
  std::deque<FolderWriter> Folders;
  std::deque<std::pair<StringRef, StagedFile>> Files;
  llvm::StringSet<> Cleared;
};
} // namespace

/// A folder that is missing is staged whole, unless other outputs may lie in
/// it.
llvm::Error Transaction::lock(ArrayRef<OutputRequest> Requests) {
  llvm::StringSet<> Held;
  for (const OutputRequest &R : Requests) {
    if (!R.Folder)
      continue;
    FolderWriter &Writer = Folders.emplace_back(R.Path, *R.Folder);
    if (llvm::Error Failed = Writer.plan(R.Files))
      return Failed;
    if (Requests.size() > 1 || statusOf(R.Path).Kind != FileKind::Missing)
      if (llvm::Error Failed = Writer.lock(Held))
        return Failed;
  }
  return llvm::Error::success();
}

llvm::Error Transaction::stageFile(const OutputRequest &R) {
  if (hasNul(R.Path))
    return makeError("a path cannot hold a NUL character");
  StringRef Folder = folderOf(R.Path);
  if (llvm::Error Failed = Made.make(Folder))
    return Failed;
  if (Cleared.insert(Folder).second)
    clearUnlockedLeftovers(Folder.str());
  Files.emplace_back().first = R.Path;
  return Files.back().second.stage(R.Path, R.Files[0].Text, UnlockedPrefix);
}

llvm::Error Transaction::stage(ArrayRef<OutputRequest> Requests) {
  Signals.emplace();
  for (FolderWriter &Writer : Folders)
    if (llvm::Error Failed = Writer.stage())
      return Failed;
  for (const OutputRequest &R : Requests)
    if (!R.Folder && !DeferredSignals::pending())
      if (llvm::Error Failed = stageFile(R))
        return cannot("write", R.Path, std::move(Failed));
  return DeferredSignals::pending() ? systemError(EINTR)
                                    : llvm::Error::success();
}

llvm::Error Transaction::commitFiles(bool Streams) {
  for (FolderWriter &Writer : Folders)
    if (llvm::Error Failed = Streams ? Writer.commitStreams() : Writer.commit())
      return Failed;
  for (auto &[Path, File] : Files)
    if (File.isStream() == Streams)
      if (llvm::Error Failed = File.commit())
        return cannot("write", Path, std::move(Failed));
  return llvm::Error::success();
}

/// Streams go first, since only they are likely to fail.
llvm::Error Transaction::commit(ArrayRef<StringRef> Stream) {
  if (llvm::Error Failed = writeStandardOutput(Stream))
    return Failed;
  if (llvm::Error Failed = commitFiles(/*Streams=*/true))
    return Failed;
  return commitFiles(/*Streams=*/false);
}

/// Each request holds a lock, and so a descriptor, until the end.
static void allowDescriptors(size_t Count) {
  rlimit Limit;
  if (Count > 100 && getrlimit(RLIMIT_NOFILE, &Limit) == 0) {
    Limit.rlim_cur = std::min<rlim_t>(Limit.rlim_cur + Count, Limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &Limit);
  }
}

llvm::Error tony::writeOutputs(ArrayRef<OutputRequest> Requests,
                               ArrayRef<StringRef> Stream) {
  if (Requests.empty())
    return writeStandardOutput(Stream);
  allowDescriptors(Requests.size());
  Transaction All;
  if (llvm::Error Failed = All.lock(Requests))
    return Failed;
  if (llvm::Error Failed = All.stage(Requests))
    return Failed;
  return All.commit(Stream);
}

llvm::Error tony::writeOutputFile(StringRef Path, ArrayRef<StringRef> Text) {
  OutputFile File{"", {Text.begin(), Text.end()}};
  return writeOutputs(OutputRequest{Path.str(), File});
}

llvm::Error tony::writeOutputFolder(StringRef Folder,
                                    ArrayRef<OutputFile> Files,
                                    const FolderOptions &Options) {
  return writeOutputs(OutputRequest{Folder.str(), Files, Options});
}

llvm::Expected<std::vector<std::string>>
tony::findStaleFiles(StringRef Folder, ArrayRef<OutputFile> Files) {
  FolderWriter Writer(Folder, {});
  if (llvm::Error Failed = Writer.plan(Files))
    return Failed;
  return Writer.findStale();
}
