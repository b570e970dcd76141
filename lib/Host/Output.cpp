//===- Output.cpp - Writing results without losing any --------------------===//
//
// A folder that exists is locked, and its files are staged and renamed one by
// one. A folder that does not is staged as a whole, and takes one rename.
//
//===----------------------------------------------------------------------===//

#include "tony/Host/Output.h"
#include "Files.h"
#include "Posix.h"
#include "Pruning.h"
#include "Signals.h"
#include "Staging.h"

#include "llvm/ADT/StringSet.h"

#include <atomic>
#include <fcntl.h>
#include <mutex>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

using namespace tony;
using namespace tony::host;

/// Starting a thread costs about as much as a few files do.
static constexpr size_t FilesPerThread = 32;

static llvm::Error cannot(StringRef Verb, const Twine &Path,
                          llvm::Error Cause) {
  if (!Cause)
    return Cause;
  return makeError("cannot " + Verb + " '" + Path +
                   "': " + llvm::toString(std::move(Cause)));
}

static std::string withSlash(StringRef Folder) {
  return Folder.empty() ? "./" : (Folder.rtrim('/') + "/").str();
}

/// Runs \p Job for each index until one fails or a signal comes. The error is
/// that of the lowest index, whatever the number of threads.
static llvm::Error forEachIndex(size_t Count, unsigned Threads,
                                function_ref<llvm::Error(size_t)> Job) {
  std::atomic<size_t> Next = 0, FirstFailed = Count;
  std::mutex Lock;
  std::string Message;
  auto Work = [&] {
    for (size_t I = Next++; I < FirstFailed; I = Next++) {
      if (llvm::Error Failed =
              DeferredSignals::pending() ? systemError(EINTR) : Job(I)) {
        std::string Text = llvm::toString(std::move(Failed));
        std::lock_guard Guard(Lock);
        if (I < FirstFailed) {
          FirstFailed = I;
          Message = std::move(Text);
        }
      }
    }
  };
  std::vector<std::thread> Helpers;
  try {
    while (Helpers.size() + 1 <
           std::min<size_t>(Threads, Count / FilesPerThread))
      Helpers.emplace_back(Work);
  } catch (const std::system_error &) {
    Work(); // The threads that did start are enough.
  }
  Work();
  for (std::thread &Helper : Helpers)
    Helper.join();
  return FirstFailed == Count ? llvm::Error::success() : makeError(Message);
}

namespace {

class FolderWriter {
public:
  FolderWriter(StringRef Folder, const FolderOptions &Options)
      : Folder(withSlash(Folder)), Options(Options) {}

  llvm::Error plan(ArrayRef<OutputFile> Files);
  llvm::Expected<std::vector<std::string>> findStale() const;
  /// Returns false if another run made the folder first.
  llvm::Expected<bool> writeNew();
  llvm::Error update();

private:
  llvm::Error cannotWrite(StringRef Name, llvm::Error Cause) const {
    return cannot("write", Folder + Name, std::move(Cause));
  }
  llvm::Error confine(StringRef Name) const;
  llvm::Error prepare(FolderMaker &Folders);
  llvm::Error commit(MutableArrayRef<StagedFile> Staged,
                     ArrayRef<std::string> Stale) const;

  std::string Folder;
  const FolderOptions &Options;
  /// The files to write. When pruning, the last is the record.
  std::vector<std::string> Names;
  std::vector<ArrayRef<StringRef>> Texts;
  std::vector<std::string> Subfolders;
  std::string Record;
  StringRef RecordText;
};

} // namespace

llvm::Error FolderWriter::plan(ArrayRef<OutputFile> Files) {
  if (hasNul(Folder))
    return makeError("the output folder's name cannot hold a NUL character");
  llvm::StringSet<> Seen;
  for (const OutputFile &File : Files) {
    std::optional<std::string> Name = normalName(File.Name);
    if (!Name || *Name == RecordName)
      return cannotWrite(File.Name, makeError("the name is not allowed"));
    if (!Seen.insert(*Name).second)
      return cannotWrite(*Name, makeError("two documents have that name"));
    if (StringRef Sub = folderOf(*Name);
        !Sub.empty() && Seen.insert(Sub).second)
      Subfolders.push_back(Sub.str());
    Names.push_back(std::move(*Name));
    Texts.emplace_back(File.Text);
  }
  if (Options.Prune) {
    RecordText = Record = formatRecord(Names);
    Names.push_back(RecordName.str());
    Texts.emplace_back(RecordText);
  }
  return llvm::Error::success();
}

llvm::Expected<std::vector<std::string>> FolderWriter::findStale() const {
  auto Stale = host::findStale(Folder, Names);
  if (!Stale)
    return cannot("read", Folder + RecordName, Stale.takeError());
  return Stale;
}

llvm::Expected<bool> FolderWriter::writeNew() {
  DeferredSignals Signals;
  std::string Target = StringRef(Folder).rtrim('/').str();
  std::string Temporary = temporaryName(folderOf(Target), UnlockedPrefix) + "/";
  FolderMaker Folders;
  if (llvm::Error Failed = Folders.make(Temporary))
    return cannotWrite("", std::move(Failed));
  for (const std::string &Sub : Subfolders)
    if (llvm::Error Failed = Folders.make(Temporary + Sub))
      return cannotWrite(Sub, std::move(Failed));

  // The system adds files to a folder one at a time, so threads only contend.
  std::vector<StagedFile> Staged(Names.size());
  if (llvm::Error Failed = forEachIndex(
          Names.size(), Subfolders.empty() ? 1 : Options.Threads,
          [&](size_t I) {
            return cannotWrite(
                Names[I], Staged[I].create(Temporary + Names[I], Texts[I]));
          }))
    return Failed;
  if (renameat2(AT_FDCWD, Temporary.c_str(), AT_FDCWD, Target.c_str(),
                RENAME_NOREPLACE) != 0)
    return false;
  for (StagedFile &File : Staged)
    File.keep();
  Folders.keep();
  return true;
}

llvm::Error FolderWriter::confine(StringRef Name) const {
  if (startsWith(realPath(Folder + Name.str()) + "/",
                 withSlash(realPath(Folder))))
    return llvm::Error::success();
  return cannotWrite(Name, makeError("a link leads out of the output folder"));
}

/// Checks the links that are there, clears what a killed run left, and makes
/// the subfolders.
llvm::Error FolderWriter::prepare(FolderMaker &Folders) {
  llvm::StringSet<> Links;
  auto Survey = [&](const std::string &Sub) -> llvm::Error {
    auto Entries = listFolder(Folder + Sub);
    if (!Entries)
      return cannotWrite(Sub, Entries.takeError());
    for (const FolderEntry &Found : *Entries) {
      if (Found.IsLink)
        Links.insert(Sub + Found.Name);
      else if (Sub.empty() && startsWith(Found.Name, LockedPrefix))
        unlink((Folder + Found.Name).c_str());
    }
    return llvm::Error::success();
  };

  if (llvm::Error Failed = Survey(""))
    return Failed;
  for (const std::string &Sub : Subfolders) {
    if (Options.Confine)
      if (llvm::Error Failed = confine(Sub))
        return Failed;
    if (llvm::Error Failed = Folders.make(Folder + Sub))
      return cannotWrite(Sub, std::move(Failed));
    if (Options.Confine)
      if (llvm::Error Failed = Survey(Sub))
        return Failed;
  }
  for (const std::string &Name : Names)
    if ((Options.Confine || Name == RecordName) && Links.contains(Name))
      if (llvm::Error Failed = confine(Name))
        return Failed;
  return llvm::Error::success();
}

/// Streams go first, since only they are likely to fail, and the record goes
/// last, so that a run which is killed forgets no stale file.
llvm::Error FolderWriter::commit(MutableArrayRef<StagedFile> Staged,
                                 ArrayRef<std::string> Stale) const {
  for (bool Streams : {true, false})
    for (size_t I = 0; I != Names.size() - Options.Prune; ++I)
      if (Staged[I].isStream() == Streams)
        if (llvm::Error Failed = Staged[I].commit())
          return cannotWrite(Names[I], std::move(Failed));
  for (const std::string &Name : Stale)
    if (llvm::Error Failed = removeStale(Folder, Name))
      return cannot("remove", Folder + Name, std::move(Failed));
  if (!Options.Prune)
    return llvm::Error::success();
  return cannotWrite(RecordName, Staged.back().commit());
}

llvm::Error FolderWriter::update() {
  // The signal that was put off is raised only after the rest is undone.
  std::optional<DeferredSignals> Signals;
  FolderMaker Folders;
  if (llvm::Error Failed = Folders.make(Folder))
    return cannotWrite("", std::move(Failed));
  Descriptor Lock(open(Folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!Lock)
    return cannotWrite("", systemError());
  // Without locks, as on some network file systems, each file is still whole.
  while (flock(Lock.get(), LOCK_EX) != 0 && errno == EINTR &&
         !DeferredSignals::pending())
    continue;
  Signals.emplace();

  std::vector<std::string> Stale;
  if (Options.Prune)
    if (llvm::Error Failed = findStale().moveInto(Stale))
      return Failed;
  FolderMaker Below;
  if (llvm::Error Failed = prepare(Below))
    return Failed;
  std::vector<StagedFile> Staged(Names.size());
  if (llvm::Error Failed =
          forEachIndex(Names.size(), Options.Threads, [&](size_t I) {
            return cannotWrite(
                Names[I],
                Staged[I].stage(Folder + Names[I], Texts[I], LockedPrefix));
          }))
    return Failed;
  if (DeferredSignals::pending())
    return systemError(EINTR);
  Folders.keep();
  return commit(Staged, Stale);
}

llvm::Error tony::writeStandardOutput(ArrayRef<StringRef> Text) {
  if (llvm::Error Failed = writeStream(STDOUT_FILENO, Text))
    return makeError("cannot write to standard output: " +
                     llvm::toString(std::move(Failed)));
  return llvm::Error::success();
}

llvm::Error tony::writeOutputFile(StringRef Path, ArrayRef<StringRef> Text) {
  return cannot("write", Path, replaceFile(Path, Text));
}

llvm::Error tony::replaceOutputFiles(ArrayRef<OutputFile> Files) {
  DeferredSignals Signals;
  SurvivableWrites Guard;
  std::vector<StagedFile> Staged(Files.size());
  if (llvm::Error Failed = forEachIndex(Files.size(), 1, [&](size_t I) {
        return cannot(
            "write", Files[I].Name,
            Staged[I].stage(Files[I].Name, Files[I].Text, UnlockedPrefix));
      }))
    return Failed;
  for (size_t I = 0; I != Files.size(); ++I)
    if (llvm::Error Failed = Staged[I].commit())
      return cannot("write", Files[I].Name, std::move(Failed));
  return llvm::Error::success();
}

llvm::Error tony::writeOutputFolder(StringRef Folder,
                                    ArrayRef<OutputFile> Files,
                                    const FolderOptions &Options) {
  FolderWriter Writer(Folder, Options);
  if (llvm::Error Failed = Writer.plan(Files))
    return Failed;
  SurvivableWrites Guard;
  if (statusOf(Folder).Kind == FileKind::Missing) {
    llvm::Expected<bool> Done = Writer.writeNew();
    if (!Done || *Done)
      return Done.takeError();
  }
  return Writer.update();
}

llvm::Expected<std::vector<std::string>>
tony::findStaleFiles(StringRef Folder, ArrayRef<OutputFile> Files) {
  FolderOptions Options;
  FolderWriter Writer(Folder, Options);
  if (llvm::Error Failed = Writer.plan(Files))
    return Failed;
  return Writer.findStale();
}
