//===- Process.cpp - Running commands -------------------------------------===//
//
// A command is done when its output has ended and it has exited, as for the
// shell's `$(…)`. A daemon that it leaves behind may keep standard error open.
//
//===----------------------------------------------------------------------===//

#include "Process.h"
#include "Files.h"
#include "Posix.h"
#include "Signals.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Errno.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace tony;
using namespace tony::host;

/// How much of standard error is kept. The cause is usually at its end.
static constexpr size_t MaxErrorBytes = 1 << 20;

static llvm::Error checkCommand(const Command &C) {
  if (C.Arguments.empty())
    return makeError("the command is empty");
  if (llvm::any_of(C.Arguments, hasNul))
    return makeError("a command cannot hold a NUL character");
  for (const auto &[Name, Value] : C.Variables)
    if (Name.empty() || hasNul(Name) || StringRef(Name).contains('=') ||
        (Value && hasNul(*Value)))
      return makeError("a variable needs a name with no '=', and cannot hold a "
                       "NUL character");
  if (!C.Folder.empty() && statusOf(C.Folder).Kind != FileKind::Folder)
    return makeError("the folder to run in does not exist");
  return llvm::Error::success();
}

static std::vector<std::string> environmentFor(const Command &C) {
  llvm::StringMap<const std::optional<std::string> *> Changes;
  for (const auto &[Name, Value] : C.Variables)
    Changes[Name] = &Value;
  std::vector<std::string> Variables;
  for (char **Old = environ; Old && *Old; ++Old)
    if (!Changes.count(StringRef(*Old).split('=').first))
      Variables.emplace_back(*Old);
  for (const auto &[Name, Value] : C.Variables)
    if (Value && Changes[Name] == &Value)
      Variables.push_back(Name + "=" + *Value);
  return Variables;
}

static std::vector<char *> pointersTo(const std::vector<std::string> &Words) {
  std::vector<char *> Pointers;
  Pointers.reserve(Words.size() + 1);
  for (const std::string &Word : Words)
    Pointers.push_back(const_cast<char *>(Word.c_str()));
  Pointers.push_back(nullptr);
  return Pointers;
}

/// A process group of its own lets a command be ended with its children, but
/// keeps it from asking for a password at the terminal. So at a terminal, where
/// Ctrl-C reaches the children anyway, only a time limit is worth that.
static bool needsOwnGroup(const Command &C) {
  return C.TimeoutMillis != 0 ||
         !Descriptor(open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

static bool makePipe(Descriptor &Reader, Descriptor &Writer) {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC) != 0)
    return false;
  Reader = Descriptor(Ends[0]);
  Writer = Descriptor(Ends[1]);
  return true;
}

namespace {

/// A running command, which is killed if this goes before it is done.
class Child {
public:
  explicit Child(const Command &C)
      : C(C), Unsent(C.Input), Output("the output", C.MaxBytes),
        Limit(C.TimeoutMillis) {}
  ~Child();

  llvm::Error start();
  llvm::Error pump();
  CommandResult finish(Arena &Memory);
  /// Adds to \p Failed what the command has said, which may be the clue to it.
  llvm::Error withErrors(llvm::Error Failed);

private:
  int spawn(int Input, int Out, int Err);
  llvm::Error exchange(int64_t PatienceMicros);
  void sendInput();
  bool readErrors();
  llvm::Expected<bool> hasExited();

  const Command &C;
  pid_t Process = 0;
  bool OwnGroup = false;
  int Status = 0;
  Descriptor InputPipe, OutputPipe, ErrorPipe;
  StringRef Unsent;
  Collector Output;
  std::string Errors;
  Deadline Limit;
};

} // namespace

Child::~Child() {
  if (!Process)
    return;
  // An interrupted command is left to clean up after itself.
  int Signal = DeferredSignals::pending();
  kill(OwnGroup ? -Process : Process, Signal ? Signal : SIGKILL);
  if (!Signal)
    llvm::sys::RetryAfterSignal(-1, waitpid, Process, nullptr, 0);
}

int Child::spawn(int Input, int Out, int Err) {
  std::vector<std::string> Variables = environmentFor(C);
  std::vector<char *> Arguments = pointersTo(C.Arguments);
  std::vector<char *> Environment = pointersTo(Variables);

  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_adddup2(&Actions, Input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&Actions, Out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&Actions, Err, STDERR_FILENO);
  if (!C.Folder.empty())
    posix_spawn_file_actions_addchdir_np(&Actions, C.Folder.c_str());

  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  sigset_t Signals;
  sigemptyset(&Signals);
  posix_spawnattr_setsigmask(&Attributes, &Signals);
  sigaddset(&Signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&Attributes, &Signals);
  OwnGroup = needsOwnGroup(C);
  posix_spawnattr_setflags(&Attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                               (OwnGroup ? POSIX_SPAWN_SETPGROUP : 0));

  pid_t Started = 0;
  int Failed = posix_spawnp(&Started, Arguments[0], &Actions, &Attributes,
                            Arguments.data(), Environment.data());
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Actions);
  Process = Failed ? 0 : Started;
  return Failed;
}

llvm::Error Child::start() {
  Descriptor Input, Out, Err;
  if (!makePipe(Input, InputPipe) || !makePipe(OutputPipe, Out) ||
      !makePipe(ErrorPipe, Err))
    return systemError();
  fcntl(InputPipe.get(), F_SETFL, O_NONBLOCK);
  fcntl(ErrorPipe.get(), F_SETFL, O_NONBLOCK);
  if (Unsent.empty())
    InputPipe.close();
  if (int Failed = spawn(Input.get(), Out.get(), Err.get()))
    return makeError("the program cannot start: " +
                     llvm::sys::StrError(Failed));
  return llvm::Error::success();
}

void Child::sendInput() {
  ssize_t Count = write(InputPipe.get(), Unsent.data(), Unsent.size());
  if (Count >= 0)
    Unsent = Unsent.substr(Count);
  else if (errno != EAGAIN && errno != EINTR)
    Unsent = ""; // A command need not read its input.
  if (Unsent.empty())
    InputPipe.close();
}

/// Returns whether there was anything to read.
bool Child::readErrors() {
  char Buffer[16 << 10];
  ssize_t Count = read(ErrorPipe.get(), Buffer, sizeof(Buffer));
  if (Count > 0)
    Errors.append(Buffer, Count);
  else if (Count == 0 || (errno != EAGAIN && errno != EINTR))
    ErrorPipe.close();
  if (Errors.size() > 2 * MaxErrorBytes)
    Errors.replace(0, Errors.size() - MaxErrorBytes, "[...] ");
  return Count > 0;
}

/// Waits for the pipes at most \p PatienceMicros, and serves those that are
/// ready.
llvm::Error Child::exchange(int64_t PatienceMicros) {
  if (Limit.hasPassed())
    return Limit.error();
  if (int Left = Limit.left(); Left >= 0)
    PatienceMicros = std::min(PatienceMicros, int64_t(Left) * 1000);
  timespec Patience{PatienceMicros / 1'000'000,
                    PatienceMicros % 1'000'000 * 1000};
  pollfd Ends[] = {{InputPipe.get(), POLLOUT, 0},
                   {OutputPipe.get(), POLLIN, 0},
                   {ErrorPipe.get(), POLLIN, 0},
                   {DeferredSignals::descriptor(), POLLIN, 0}};
  if (ppoll(Ends, std::size(Ends), &Patience, nullptr) < 0 && errno != EINTR)
    return systemError();
  if (DeferredSignals::pending())
    return systemError(EINTR);

  if (Ends[0].revents)
    sendInput();
  if (Ends[2].revents)
    readErrors();
  if (Ends[1].revents) {
    llvm::Expected<bool> More = Output.readFrom(OutputPipe.get());
    if (!More)
      return More.takeError();
    if (!*More)
      OutputPipe.close();
  }
  return llvm::Error::success();
}

llvm::Expected<bool> Child::hasExited() {
  pid_t Found = waitpid(Process, &Status, WNOHANG);
  if (Found == 0)
    return false;
  Process = 0;
  if (Found < 0)
    return systemError();
  return true;
}

llvm::Error Child::pump() {
  SurvivableWrites Guard;
  while (OutputPipe)
    if (llvm::Error Failed = exchange(1'000'000))
      return Failed;
  // The exit nearly always follows at once, but poll() cannot wait for it.
  for (int64_t Micros = 20;; Micros = std::min<int64_t>(2 * Micros, 20'000)) {
    llvm::Expected<bool> Exited = hasExited();
    if (!Exited || *Exited)
      return Exited.takeError();
    if (llvm::Error Failed = exchange(Micros))
      return Failed;
  }
}

llvm::Error Child::withErrors(llvm::Error Failed) {
  if (ErrorPipe)
    readErrors();
  if (Errors.empty())
    return Failed;
  return makeError(llvm::toString(std::move(Failed)) + ":\n" + Errors);
}

CommandResult Child::finish(Arena &Memory) {
  // Enough reads to empty the largest pipe, but not to follow a daemon's log.
  for (int Left = 64; Left && ErrorPipe && readErrors();)
    --Left;
  return {WIFSIGNALED(Status) ? 128 + WTERMSIG(Status) : WEXITSTATUS(Status),
          Output.finish(Memory), std::move(Errors)};
}

llvm::Expected<CommandResult> host::runCommand(const Command &C,
                                               Arena &Memory) {
  if (llvm::Error Failed = checkCommand(C))
    return Failed;
  DeferredSignals Guard;
  Child Running(C);
  if (llvm::Error Failed = Running.start())
    return Failed;
  if (llvm::Error Failed = Running.pump())
    return Running.withErrors(std::move(Failed));
  return Running.finish(Memory);
}
