//===- FolderWriter.cpp - Staging the files of one folder -----------------===//

#include "FolderWriter.h"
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
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

using namespace tony;
using namespace tony::host;

/// Starting a thread costs about as much as a few files do.
static constexpr size_t FilesPerThread = 32;

llvm::Error host::cannot(StringRef Verb, const Twine &Path, llvm::Error Cause) {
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

FolderWriter::FolderWriter(StringRef Folder, const FolderOptions &Options)
    : Folder(withSlash(Folder)), Options(Options) {}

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

llvm::Error FolderWriter::lock(llvm::StringSet<> &Held) {
  if (llvm::Error Failed = Above.make(Folder))
    return cannotWrite("", std::move(Failed));
  IsLocked = true;
  if (!Held.insert(realPath(Folder)).second)
    return llvm::Error::success();
  Lock = Descriptor(open(Folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!Lock)
    return cannotWrite("", systemError());
  // Without locks, as on some network file systems, each file is still whole.
  while (flock(Lock.get(), LOCK_EX) != 0 && errno == EINTR &&
         !DeferredSignals::pending())
    continue;
  clearLeftovers(Folder);
  return llvm::Error::success();
}

llvm::Error FolderWriter::stageWhole() {
  StringRef Parent = folderOf(StringRef(Folder).rtrim('/'));
  clearUnlockedLeftovers(Parent.str());
  do {
    Temporary = temporaryName(Parent, UnlockedPrefix) + "/";
    if (llvm::Error Failed = Below.make(Temporary))
      return cannotWrite("", std::move(Failed));
    Lock = Descriptor(open(Temporary.c_str(), O_RDONLY | O_CLOEXEC));
    if (!Lock && errno != ENOENT)
      return cannotWrite("", systemError());
  } while (!claim(Lock));
  for (const std::string &Sub : Subfolders)
    if (llvm::Error Failed = Below.make(Temporary + Sub))
      return cannotWrite(Sub, std::move(Failed));
  Staged = std::vector<StagedFile>(Names.size());
  // The system adds files to a folder one at a time, so threads only contend.
  return forEachIndex(
      Names.size(), Subfolders.empty() ? 1 : Options.Threads, [&](size_t I) {
        return cannotWrite(Names[I],
                           Staged[I].create(Temporary + Names[I], Texts[I]));
      });
}

llvm::Error FolderWriter::confine(StringRef Name) const {
  if (startsWith(realPath(Folder + Name.str()) + "/",
                 withSlash(realPath(Folder))))
    return llvm::Error::success();
  return cannotWrite(Name, makeError("a link leads out of the output folder"));
}

/// Whether removing \p Stale would remove the folder \p Name under \p Top.
static bool holdsOnly(const std::string &Top, const std::string &Name,
                      const llvm::StringSet<> &Stale) {
  auto Entries = listFolder(Top + Name);
  if (!Entries) {
    llvm::consumeError(Entries.takeError());
    return false;
  }
  return !Entries->empty() && llvm::all_of(*Entries, [&](const FolderEntry &E) {
    std::string Below = Name + "/" + E.Name;
    return Stale.contains(Below) || (!E.IsLink && holdsOnly(Top, Below, Stale));
  });
}

void FolderWriter::findBlocked() {
  if (Stale.empty())
    return;
  llvm::StringSet<> Files, Holders;
  for (StringRef Name : Stale) {
    Files.insert(Name);
    while (!(Name = folderOf(Name).rtrim('/')).empty())
      Holders.insert(Name);
  }
  for (const std::string &Name : Names) {
    if (Holders.contains(Name) && holdsOnly(Folder, Name, Files))
      Blocked.insert(Name);
    for (StringRef Up = Name; !(Up = folderOf(Up).rtrim('/')).empty();)
      if (Files.contains(Up)) {
        Blocked.insert(Name);
        Blocked.insert(folderOf(Name));
      }
  }
}

/// Checks the links that are there, and makes the subfolders.
llvm::Error FolderWriter::prepare() {
  for (const std::string &Sub : Subfolders) {
    if (Blocked.contains(Sub))
      continue;
    if (Options.Confine)
      if (llvm::Error Failed = confine(Sub))
        return Failed;
    if (llvm::Error Failed = Below.make(Folder + Sub))
      return cannotWrite(Sub, std::move(Failed));
  }
  for (const std::string &Name : Names) {
    struct stat Status;
    if ((Options.Confine || Name == RecordName) && !Blocked.contains(Name) &&
        lstat((Folder + Name).c_str(), &Status) == 0 && S_ISLNK(Status.st_mode))
      if (llvm::Error Failed = confine(Name))
        return Failed;
  }
  return llvm::Error::success();
}

llvm::Error FolderWriter::stageFiles() {
  if (Options.Prune)
    if (llvm::Error Failed = findStale().moveInto(Stale))
      return Failed;
  findBlocked();
  if (llvm::Error Failed = prepare())
    return Failed;
  // If this run is killed, this empty file tells the next to search the
  // subfolders. A folder that cannot take it may still need no change.
  if (!Subfolders.empty())
    llvm::consumeError(Sign.stageAside("", {}, Folder));
  if (!Stale.empty()) {
    std::vector<std::string> Both = Stale;
    Both.insert(Both.end(), Names.begin(), Names.end() - 1);
    InterimText = InterimRecord = formatRecord(std::move(Both));
    if (llvm::Error Failed =
            Interim.stage(Folder + Names.back(), InterimText, LockedPrefix))
      return cannotWrite(RecordName, std::move(Failed));
  }
  Staged = std::vector<StagedFile>(Names.size());
  return forEachIndex(Names.size(), Options.Threads, [&](size_t I) {
    std::string Path = Folder + Names[I];
    return cannotWrite(Names[I],
                       Blocked.contains(Names[I])
                           ? Staged[I].stageAside(Path, Texts[I], Folder)
                           : Staged[I].stage(Path, Texts[I], LockedPrefix));
  });
}

llvm::Error FolderWriter::commitStreams() {
  for (size_t I = 0; I != Names.size(); ++I)
    if (Staged[I].isStream())
      if (llvm::Error Failed = Staged[I].commit())
        return cannotWrite(Names[I], std::move(Failed));
  return llvm::Error::success();
}

/// The record names each file before that is there, and until it is gone, so a
/// run that is killed leaves none that -prune would miss.
llvm::Error FolderWriter::commitFiles() {
  Above.keep();
  if (Options.Prune)
    if (llvm::Error Failed = (Stale.empty() ? Staged.back() : Interim).commit())
      return cannotWrite(RecordName, std::move(Failed));
  auto CommitAll = [&](bool AreBlocked) -> llvm::Error {
    for (size_t I = 0; I != Names.size() - Options.Prune; ++I) {
      if (Staged[I].isStream() || Blocked.contains(Names[I]) != AreBlocked)
        continue;
      if (AreBlocked)
        if (llvm::Error Failed = Below.make(Folder + folderOf(Names[I]).str()))
          return cannotWrite(Names[I], std::move(Failed));
      if (llvm::Error Failed = Staged[I].commit())
        return cannotWrite(Names[I], std::move(Failed));
    }
    return llvm::Error::success();
  };
  if (llvm::Error Failed = CommitAll(false))
    return Failed;
  if (Stale.empty())
    return llvm::Error::success();
  for (const std::string &Name : Stale)
    if (llvm::Error Failed = removeStale(Folder, Name))
      return cannot("remove", Folder + Name, std::move(Failed));
  if (llvm::Error Failed = CommitAll(true))
    return Failed;
  return cannotWrite(RecordName, Staged.back().commit());
}

llvm::Error FolderWriter::commit() {
  if (IsLocked)
    return commitFiles();
  if (renameat2(AT_FDCWD, Temporary.c_str(), AT_FDCWD,
                StringRef(Folder).rtrim('/').str().c_str(),
                RENAME_NOREPLACE) == 0) {
    for (StagedFile &File : Staged)
      File.keep();
    Below.keep();
    return llvm::Error::success();
  }
  // Another run has made the folder meanwhile.
  llvm::StringSet<> Held;
  if (llvm::Error Failed = lock(Held))
    return Failed;
  if (llvm::Error Failed = stageFiles())
    return Failed;
  if (llvm::Error Failed = commitStreams())
    return Failed;
  return commitFiles();
}
