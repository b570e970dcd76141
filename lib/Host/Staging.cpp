//===- Staging.cpp - Files that appear whole or not at all ----------------===//

#include "Staging.h"
#include "Files.h"
#include "Posix.h"
#include "Signals.h"

#include "llvm/Support/FileSystem.h"

#include <atomic>
#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace tony;
using namespace tony::host;

std::string host::temporaryName(StringRef Folder, StringRef Prefix) {
  // Containers that share a folder may have the same process ids.
  static const uint64_t Process =
      uint64_t(getpid()) << 40 ^
      uint64_t(std::chrono::system_clock::now().time_since_epoch().count());
  static std::atomic<uint64_t> Count;
  return (Folder + Prefix + Twine::utohexstr(Process) + "-" + Twine(Count++))
      .str();
}

StringRef host::folderOf(StringRef Path) {
  return Path.take_front(Path.rfind('/') + 1);
}

/// Returns \p Path open and locked, unless a run that is alive holds its lock.
static Descriptor lockIfFree(const std::string &Path) {
  Descriptor File(
      open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (File && flock(File.get(), LOCK_EX | LOCK_NB) != 0)
    File.close();
  return File;
}

/// The names in \p Folder that start with \p Prefix.
static std::vector<std::string> namesIn(const std::string &Folder,
                                        StringRef Prefix) {
  std::vector<std::string> Names;
  if (DIR *Stream = opendir(Folder.empty() ? "." : Folder.c_str())) {
    while (const dirent *Found = readdir(Stream))
      if (startsWith(Found->d_name, Prefix))
        Names.emplace_back(Found->d_name);
    closedir(Stream);
  }
  return Names;
}

static void clearIfFree(const std::string &Path) {
  if (Descriptor Held = lockIfFree(Path); Held && unlink(Path.c_str()) != 0)
    std::ignore = llvm::sys::fs::remove_directories(Path);
}

void host::clearUnlockedLeftovers(const std::string &Folder) {
  for (const std::string &Name : namesIn(Folder, UnlockedPrefix))
    clearIfFree(Folder + Name);
}

/// Returns whether \p Folder held a leftover of the first kind.
static bool clearOneFolder(const std::string &Folder) {
  bool Found = false;
  for (const std::string &Name : namesIn(Folder, ".tonyc-")) {
    if (startsWith(Name, LockedPrefix))
      Found |= unlink((Folder + Name).c_str()) == 0;
    else if (startsWith(Name, UnlockedPrefix))
      clearIfFree(Folder + Name);
  }
  return Found;
}

static void clearBelow(const std::string &Folder) {
  auto Entries = listFolder(Folder);
  if (!Entries)
    return llvm::consumeError(Entries.takeError());
  for (const FolderEntry &E : *Entries) {
    if (E.Kind != FileKind::Folder || E.IsLink || startsWith(E.Name, ".tonyc-"))
      continue;
    if (Descriptor Held = lockIfFree(Folder + E.Name)) {
      clearOneFolder(Folder + E.Name + "/");
      clearBelow(Folder + E.Name + "/");
    }
  }
}

void host::clearLeftovers(const std::string &Folder) {
  if (clearOneFolder(Folder))
    clearBelow(Folder);
}

bool host::claim(const Descriptor &Fresh) {
  // Where there are no locks, nothing is cleared either.
  struct stat Status;
  return Fresh &&
         (flock(Fresh.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
         fstat(Fresh.get(), &Status) == 0 && Status.st_nlink != 0;
}

FolderMaker::~FolderMaker() {
  for (const std::string &Folder : llvm::reverse(Made))
    rmdir(Folder.c_str());
}

llvm::Error FolderMaker::make(StringRef Folder) {
  SmallVector<StringRef> Missing;
  for (; !Folder.empty() && statusOf(Folder).Kind != FileKind::Folder;
       Folder = folderOf(Folder.rtrim('/')))
    Missing.push_back(Folder);
  for (StringRef Next : llvm::reverse(Missing)) {
    std::string Name = Next.str();
    if (mkdir(Name.c_str(), 0777) == 0)
      Made.push_back(std::move(Name));
    else if (errno != EEXIST)
      return systemError();
    else if (statusOf(Name).Kind != FileKind::Folder)
      return systemError(ENOTDIR);
  }
  return llvm::Error::success();
}

/// Whether the file at \p Path, of \p Size bytes, holds just \p Text.
static bool holds(const std::string &Path, size_t Size,
                  ArrayRef<StringRef> Text) {
  size_t Wanted = 0;
  for (StringRef Piece : Text)
    Wanted += Piece.size();
  if (Wanted != Size)
    return false;

  Descriptor File(open(Path.c_str(), O_RDONLY | O_CLOEXEC));
  char Buffer[32 << 10];
  StringRef Old;
  for (StringRef New : Text) {
    while (!New.empty()) {
      if (Old.empty()) {
        ssize_t Count =
            readUpTo(File.get(), Buffer, std::min(Size, sizeof(Buffer)));
        if (Count <= 0)
          return false;
        Old = StringRef(Buffer, Count);
        Size -= Count;
      }
      StringRef Next = New.take_front(Old.size());
      if (!Old.consume_front(Next))
        return false;
      New = New.drop_front(Next.size());
    }
  }
  return true;
}

/// `-o /dev/stdout >>log` must add to the log, not replace it.
static int findStandardStream(const struct stat &File) {
  for (int Stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat Open;
    if (fstat(Stream, &Open) == 0 && Open.st_dev == File.st_dev &&
        Open.st_ino == File.st_ino)
      return Stream;
  }
  return -1;
}

StagedFile::~StagedFile() {
  if (!Temporary.empty())
    unlink(Temporary.c_str());
}

llvm::Error StagedFile::write(std::string Path, const struct stat *Old,
                              bool Locks) {
  Descriptor File(open(Path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                       Old ? 0600 : 0666));
  if (!File)
    return systemError();
  if (Locks) {
    if (!claim(File))
      return write(temporaryName(folderOf(Path), UnlockedPrefix), Old, Locks);
    // The lock lasts as long as any copy of the descriptor.
    Lock = Descriptor(fcntl(File.get(), F_DUPFD_CLOEXEC, 0));
  }
  Temporary = std::move(Path);
  if (Old) {
    // Only root can give a file away, and not every file system has modes.
    if (fchown(File.get(), Old->st_uid, Old->st_gid) != 0)
      std::ignore = fchown(File.get(), uid_t(-1), Old->st_gid);
    fchmod(File.get(), Old->st_mode & 0777);
  }
  if (!writeAll(File.get(), Content) || !File.close())
    return systemError();
  return llvm::Error::success();
}

llvm::Error StagedFile::create(std::string Path, ArrayRef<StringRef> Text) {
  Content = Text;
  return write(std::move(Path), nullptr);
}

llvm::Error StagedFile::stage(std::string Path, ArrayRef<StringRef> Text,
                              StringRef Prefix) {
  Target = std::move(Path);
  Content = Text;
  struct stat Old;
  bool Exists = lstat(Target.c_str(), &Old) == 0;
  bool IsLink = Exists && S_ISLNK(Old.st_mode);
  if (IsLink)
    Exists = stat(Target.c_str(), &Old) == 0;
  if (!Exists && errno != ENOENT)
    return systemError();

  if (Exists) {
    if (S_ISDIR(Old.st_mode))
      return systemError(EISDIR);
    Standard = IsLink ? findStandardStream(Old) : -1;
    IsStream = Standard >= 0 || !S_ISREG(Old.st_mode);
    if (IsStream || holds(Target, Old.st_size, Text))
      return llvm::Error::success();
  }
  if (IsLink)
    Target = realPath(Target);
  return write(temporaryName(folderOf(Target), Prefix), Exists ? &Old : nullptr,
               Prefix == UnlockedPrefix);
}

llvm::Error StagedFile::stageAside(std::string Path, ArrayRef<StringRef> Text,
                                   StringRef Folder) {
  Target = std::move(Path);
  Content = Text;
  return write(temporaryName(Folder, LockedPrefix), nullptr);
}

/// A file that is mounted on its own cannot be renamed over.
llvm::Error StagedFile::overwrite() {
  Descriptor File(open(Target.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  if (!File || !writeAll(File.get(), Content) || !File.close())
    return systemError();
  return llvm::Error::success();
}

llvm::Error StagedFile::commit() {
  if (Standard >= 0)
    return writeStream(Standard, Content);
  if (IsStream) {
    Descriptor File(open(Target.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
    return File ? writeStream(File.get(), Content) : systemError();
  }
  if (!Temporary.empty() && rename(Temporary.c_str(), Target.c_str()) != 0)
    return errno == EBUSY ? overwrite() : systemError();
  keep();
  return llvm::Error::success();
}

llvm::Error host::writeStream(int File, ArrayRef<StringRef> Text) {
  SurvivableWrites Guard;
  if (!writeAll(File, Text) && errno != EPIPE)
    return systemError();
  return llvm::Error::success();
}

llvm::Error host::replaceFile(StringRef Path, ArrayRef<StringRef> Text) {
  if (hasNul(Path))
    return makeError("a path cannot hold a NUL character");
  DeferredSignals Signals;
  SurvivableWrites Guard;
  FolderMaker Folders;
  StagedFile File;
  if (llvm::Error Failed = Folders.make(folderOf(Path)))
    return Failed;
  if (llvm::Error Failed = File.stage(Path.str(), Text, UnlockedPrefix))
    return Failed;
  if (DeferredSignals::pending())
    return systemError(EINTR);
  return File.commit();
}
