//===- Files.cpp - Reading files and folders ------------------------------===//

#include "Files.h"
#include "Posix.h"

#include "llvm/ADT/SmallString.h"

#include <climits>
#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace tony;
using namespace tony::host;

using PathBuffer = llvm::SmallString<256>;

static llvm::Error nulInPath() {
  return makeError("a path cannot hold a NUL character");
}

/// Reads the rest of \p File, of which \p Start has been read already.
static llvm::Expected<PaddedText> collect(int File, StringRef Start,
                                          Arena &Memory, uint64_t MaxBytes) {
  Collector Text("the input", MaxBytes);
  if (llvm::Error Failed = Text.append(Start))
    return Failed;
  while (true) {
    llvm::Expected<bool> More = Text.readFrom(File);
    if (!More)
      return More.takeError();
    if (!*More)
      return Text.finish(Memory);
  }
}

llvm::Expected<PaddedText> host::readStream(int File, Arena &Memory,
                                            uint64_t MaxBytes) {
  struct stat Status;
  if (fstat(File, &Status) != 0)
    return systemError();
  size_t Size = Status.st_size;
  if (!S_ISREG(Status.st_mode) || Size == 0)
    return collect(File, "", Memory, MaxBytes);
  if (Size > MaxBytes)
    return tooLarge("the input", MaxBytes);

  // Asking for one byte of the padding too shows, with no second call, that the
  // file ends where fstat() said.
  PaddedText Text = Memory.allocatePadded(Size);
  ssize_t Count = read(File, Text.Data, Size + 1);
  if (Count == ssize_t(Size))
    return Text;
  return collect(File, {Text.Data, size_t(std::max<ssize_t>(Count, 0))}, Memory,
                 MaxBytes);
}

llvm::Expected<PaddedText> host::readFile(StringRef Path, Arena &Memory,
                                          uint64_t MaxBytes) {
  if (hasNul(Path))
    return nulInPath();
  Descriptor File(
      open(PathBuffer(Path).c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!File)
    return systemError();
  return readStream(File.get(), Memory, MaxBytes);
}

static FileKind kindOf(mode_t Mode) {
  if (S_ISREG(Mode))
    return FileKind::File;
  return S_ISDIR(Mode) ? FileKind::Folder : FileKind::Other;
}

FileStatus host::statusOf(StringRef Path) {
  struct stat Status;
  PathBuffer Name(Path.empty() ? "." : Path);
  if (hasNul(Path) || lstat(Name.c_str(), &Status) != 0)
    return {};
  bool IsLink = S_ISLNK(Status.st_mode);
  if (IsLink && stat(Name.c_str(), &Status) != 0)
    return {};
  // Nanoseconds run out in 2262, and a file may claim any time.
  static constexpr int64_t Billion = 1'000'000'000,
                           Range = INT64_MAX / Billion - 1;
  auto Nanoseconds = [](timespec Time) {
    return std::clamp<int64_t>(Time.tv_sec, -Range, +Range) * Billion +
           Time.tv_nsec;
  };
  return {kindOf(Status.st_mode),
          uint64_t(Status.st_size),
          Nanoseconds(Status.st_mtim),
          Nanoseconds(Status.st_ctim),
          uint64_t(Status.st_dev) << 44 ^ Status.st_ino,
          !IsLink && !endsWith(Path, "/")};
}

static FolderEntry describeEntry(int Folder, const dirent &Found) {
  struct stat Status;
  mode_t Mode = DTTOIF(Found.d_type);
  // Some file systems do not keep types in their folders.
  if (Found.d_type == DT_UNKNOWN &&
      fstatat(Folder, Found.d_name, &Status, AT_SYMLINK_NOFOLLOW) == 0)
    Mode = Status.st_mode;
  if (!S_ISLNK(Mode))
    return {Found.d_name, kindOf(Mode)};
  bool Dangles = fstatat(Folder, Found.d_name, &Status, 0) != 0;
  return {Found.d_name, Dangles ? FileKind::Missing : kindOf(Status.st_mode),
          /*IsLink=*/true};
}

llvm::Expected<std::vector<FolderEntry>> host::listFolder(StringRef Folder) {
  if (hasNul(Folder))
    return nulInPath();
  auto Close = [](DIR *Open) { closedir(Open); };
  std::unique_ptr<DIR, decltype(Close)> Stream(
      opendir(Folder.empty() ? "." : PathBuffer(Folder).c_str()));
  if (!Stream)
    return systemError();

  std::vector<FolderEntry> Entries;
  for (errno = 0; const dirent *Found = readdir(Stream.get()); errno = 0)
    if (StringRef Name = Found->d_name; Name != "." && Name != "..")
      Entries.push_back(describeEntry(dirfd(Stream.get()), *Found));
  if (errno != 0)
    return systemError();
  llvm::sort(Entries, [](const FolderEntry &A, const FolderEntry &B) {
    return A.Name < B.Name;
  });
  return Entries;
}

/// Whether \p Path exists with no link on its way. One call answers for all its
/// steps, on systems that have it.
static bool hasNoLinks(const std::string &Path) {
  open_how How = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
  return bool(Descriptor(
      int(syscall(SYS_openat2, AT_FDCWD, Path.c_str(), &How, sizeof(How)))));
}

std::string host::realPath(StringRef Path) {
  // Linux gives up after 40 links, so a path that has more leads nowhere.
  int LinksLeft = 64;
  char Buffer[PATH_MAX];
  // Done has no links, and no final slash: the root is "".
  std::string Done, Rest = Path.str();
  if (!startsWith(Path, "/") && getcwd(Buffer, sizeof(Buffer)) && Buffer[1])
    Done = Buffer;

  bool MayHaveLinks = Path.count('/') < 3 || !hasNoLinks(Rest);
  for (size_t Next = 0; Next < Rest.size();) {
    StringRef Step = StringRef(Rest).substr(Next).split('/').first;
    Next += Step.size() + 1;
    if (Step == "..")
      Done.resize(Done.empty() ? 0 : Done.rfind('/'));
    if (Step.empty() || Step == "." || Step == "..")
      continue;
    size_t Parent = Done.size();
    Done.append("/").append(Step);
    ssize_t Size =
        MayHaveLinks ? readlink(Done.c_str(), Buffer, sizeof(Buffer)) : 0;
    if (Size <= 0 || --LinksLeft < 0)
      continue;
    Done.resize(Buffer[0] == '/' ? 0 : Parent);
    Rest = (StringRef(Buffer, Size) + "/" + StringRef(Rest).substr(Next)).str();
    Next = 0;
  }
  return Done.empty() ? "/" : Done;
}

llvm::Error host::removeFile(StringRef Path) {
  if (hasNul(Path))
    return nulInPath();
  if (unlink(PathBuffer(Path).c_str()) != 0 && errno != ENOENT &&
      errno != ENOTDIR)
    return systemError();
  return llvm::Error::success();
}
