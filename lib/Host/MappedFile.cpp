//===- MappedFile.cpp - A mapped file that cannot change ------------------===//
//
// A mapping shows whatever is later written to its file, and faults if that is
// cut short. Copying every file would cost a precompiled run a fifth of its
// time. So this takes a lease on the file. The system then holds back anyone
// who opens it for writing, and sends a signal, whose handler puts a copy in
// the place of the mapping and lets the writer go on.
//
//===----------------------------------------------------------------------===//

#include "tony/Host/MappedFile.h"
#include "Posix.h"

#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace tony;
using namespace tony::host;

static std::atomic<int> Leased = -1;
static void *MappedBytes;
static size_t MappedSize;

static void copyAndRelease(int) {
  int Earlier = errno, File = Leased.exchange(-1);
  if (File < 0)
    return;
  void *Copy = mmap(nullptr, MappedSize, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Copy == MAP_FAILED ||
      mremap(std::memcpy(Copy, MappedBytes, MappedSize), MappedSize, MappedSize,
             MREMAP_MAYMOVE | MREMAP_FIXED, MappedBytes) == MAP_FAILED) {
    constexpr char Message[] = "tonyc: error: out of memory\n";
    std::ignore = write(STDERR_FILENO, Message, sizeof(Message) - 1);
    _exit(1);
  }
  fcntl(File, F_SETLEASE, F_UNLCK);
  close(File);
  errno = Earlier;
}

std::optional<StringRef> tony::mapUnchanging(StringRef Path) {
  // A small file is as quick to read.
  constexpr off_t LeastSize = 64 << 10;
  struct stat Status;
  sigset_t Blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &Blocked);
  if (MappedBytes || sigismember(&Blocked, SIGIO) ||
      stat(Path.str().c_str(), &Status) != 0 || !S_ISREG(Status.st_mode) ||
      Status.st_size < LeastSize)
    return std::nullopt;
  Descriptor File(open(Path.str().c_str(), O_RDONLY | O_CLOEXEC));
  void *Bytes =
      mmap(nullptr, Status.st_size, PROT_READ, MAP_PRIVATE, File.get(), 0);
  if (Bytes == MAP_FAILED)
    return std::nullopt;
  MappedBytes = Bytes;
  MappedSize = Status.st_size;
  Leased = fcntl(File.get(), F_DUPFD_CLOEXEC, 0);

  struct sigaction Action = {};
  Action.sa_handler = copyAndRelease;
  Action.sa_flags = SA_RESTART;
  sigaction(SIGIO, &Action, nullptr);
  // Only the file's owner gets a lease, and only if nobody is writing to it.
  if (fcntl(Leased, F_SETLEASE, F_RDLCK) == 0 &&
      fstat(File.get(), &Status) == 0 && size_t(Status.st_size) == MappedSize)
    return StringRef(static_cast<const char *>(Bytes), MappedSize);
  close(Leased.exchange(-1));
  munmap(Bytes, MappedSize);
  return std::nullopt;
}
