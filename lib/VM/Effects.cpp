//===- Effects.cpp - Effects, checked as they happen ----------------------===//

#include "tony/VM/Effects.h"
#include "tony/VM/FrontEnd.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace tony;

void tony::requireEffect(Machine &M, Effect E, const Twine &Subject) {
  if (M.Run.Denied & E)
    fail(describeRefusal(Subject, E));
  M.beforeEffect();
}

template <typename T>
static T orFail(llvm::Expected<T> Result, const Twine &Prefix) {
  if (!Result)
    fail(Prefix + ": " + llvm::toString(Result.takeError()));
  return std::move(*Result);
}

std::string tony::pathFromRoot(StringRef Root, StringRef Path) {
  if (Path.contains('\0'))
    fail("a path cannot hold the character U+0000");
  if (llvm::sys::path::is_absolute(Path))
    return Path.str();
  while (Path.size() > 2 && Path.consume_front("./"))
    Path = Path.ltrim('/');
  if (Root.empty())
    return Path.str();
  if (Path == "." || Path == "./")
    return Root.str();
  return Root.str().append(endsWith(Root, "/") ? "" : "/").append(Path);
}

bool tony::liesWithin(Host &World, StringRef Path, StringRef Folder) {
  std::string Outer = World.realPath(Folder.empty() ? "." : Folder),
              Inner = World.realPath(Path);
  return Inner == Outer ||
         startsWith(Inner, StringRef(Outer).rtrim('/').str() + "/");
}

bool tony::leavesProject(const Runtime &Run, StringRef Path, Access For) {
  auto Holds = [&](StringRef Folder) {
    return liesWithin(Run.World, Path, Folder);
  };
  return !(Run.Projects.empty() ? Holds("")
                                : llvm::any_of(Run.Projects, Holds)) &&
         (For == Access::Write || llvm::none_of(Run.AllowedFolders, Holds));
}

void tony::check(llvm::Error Error, const Twine &Prefix) {
  if (Error)
    fail(Prefix + llvm::toString(std::move(Error)));
}

void tony::requirePath(const Runtime &Run, StringRef Path, const Twine &Subject,
                       Access For) {
  if ((Run.Denied & FileEffect) && leavesProject(Run, Path, For))
    fail(describeRefusal(Subject, FileEffect));
}

PaddedText tony::readFile(Machine &M, StringRef Path, const Twine &Subject) {
  requirePath(M.Run, Path, Subject);
  M.beforeReading();
  if (M.Run.OnRead)
    M.Run.OnRead(Path);
  return orFail(M.Run.World.readFile(Path, M.Memory, M.Run.Max.InputBytes),
                "cannot read " + Subject);
}

Command tony::shellCommand(StringRef Script) {
  return {{"sh", "-c", Script.str()}};
}

CommandResult tony::startCommand(Machine &M, Command C, const Twine &Subject) {
  requireEffect(M, ExecEffect, Subject);
  if (!C.TimeoutMillis)
    C.TimeoutMillis = M.Run.Max.CommandMillis;
  C.MaxBytes = M.Run.Max.InputBytes;
  return orFail(M.Run.World.run(C, M.Memory), Subject + " failed");
}

PaddedText tony::runCommand(Machine &M, Command C, const Twine &Subject) {
  if (C.Folder.empty())
    C.Folder = M.root().str();
  auto Start = [&] {
    CommandResult Result = startCommand(M, C, Subject);
    M.MissedCommand |= Result.Status != 0;
    if (Result.Status != 0)
      fail(Subject + " failed with status " + Twine(Result.Status) +
           (Result.Errors.empty() ? "" : ":\n") + Result.Errors);
    if (!Result.Errors.empty())
      M.Run.World.relayErrors(Result.Errors);
    return Result.Output;
  };
  return M.frontEnd() ? M.frontEnd()->outputOf(C, Start) : Start();
}

Response tony::sendRequest(Machine &M, Request R, const Twine &Subject) {
  requireEffect(M, NetEffect, Subject);
  if (!R.TimeoutMillis)
    R.TimeoutMillis = M.Run.Max.RequestMillis;
  R.MaxBytes = M.Run.Max.InputBytes;
  return orFail(M.Run.World.fetch(R, M.Memory), "cannot fetch " + Subject);
}

std::optional<std::string> tony::readFromRedis(Machine &M, RedisServer Server,
                                               StringRef Key,
                                               const Twine &Subject) {
  requireEffect(M, NetEffect, Subject);
  Server.TimeoutMillis = M.Run.Max.RequestMillis;
  Server.MaxBytes = M.Run.Max.InputBytes;
  return orFail(M.Run.World.getFromRedis(Server, Key),
                "cannot fetch " + Subject);
}

void tony::writeFile(Machine &M, StringRef Path,
                     std::optional<StringRef> Content, const Twine &Subject) {
  requirePath(M.Run, Path, Subject, Access::Write);
  M.beforeEffect();
  if (llvm::Error Error = Content ? M.Run.World.writeFile(Path, *Content)
                                  : M.Run.World.removeFile(Path))
    fail("cannot change " + Subject + ": " + llvm::toString(std::move(Error)));
}

bool tony::isHTTPURL(StringRef Text) {
  return Text.take_front(7).equals_insensitive("http://") ||
         Text.take_front(8).equals_insensitive("https://");
}

bool tony::hasScheme(StringRef Text) {
  StringRef Scheme = Text.take_while(
      [](char C) { return llvm::isAlnum(C) || StringRef("+-.").contains(C); });
  return !Scheme.empty() && llvm::isAlpha(Scheme[0]) &&
         startsWith(Text.substr(Scheme.size()), "://");
}

StringRef tony::pathOfURL(StringRef URL) {
  StringRef Rest = URL.take_front(URL.find_first_of("?#")).split("://").second;
  return Rest.substr(Rest.find('/'));
}

PaddedText tony::fetchURL(Machine &M, StringRef URL, const Twine &Subject,
                          uint64_t TimeoutMillis) {
  if (!isHTTPURL(URL))
    fail("cannot fetch " + Subject +
         ": a URL must start with http:// or https://");
  Request R;
  R.URL = URL.str();
  R.TimeoutMillis = TimeoutMillis;
  Response Reply = sendRequest(M, std::move(R), Subject);
  if (Reply.Status != 200)
    fail("cannot fetch " + Subject + ": the server answered with status " +
         Twine(Reply.Status));
  return Reply.Body;
}

std::optional<std::string> tony::readVariable(Machine &M, StringRef Name,
                                              const Twine &Subject) {
  // No command can change this process's variables, so any thread may read.
  if (M.Run.Denied & OSEnvEffect)
    fail(describeRefusal(Subject, OSEnvEffect));
  if (M.Restrained >= Restraint::NoSecrets)
    throw Handoff{Handoff::Effect};
  if (M.Run.LeftOut & OSEnvEffect)
    throw Handoff{Handoff::AfterError};
  return M.Run.World.getVariable(Name);
}

int64_t tony::readClock(Machine &M) {
  std::call_once(M.Run.ClockRead, [&] { M.Run.Clock = M.Run.World.now(); });
  return M.Run.Clock;
}

std::string tony::relativePath(StringRef Folder, StringRef Path) {
  // What the two share ends where a step of each does.
  auto EndsStep = [](StringRef Text, size_t At) {
    return At == Text.size() || Text[At] == '/';
  };
  size_t Shared =
      std::mismatch(Folder.begin(), Folder.end(), Path.begin(), Path.end())
          .first -
      Folder.begin();
  while (Shared && !(EndsStep(Folder, Shared) && EndsStep(Path, Shared)))
    --Shared;
  StringRef Up = Folder.substr(Shared).trim('/');
  std::string Relative;
  for (size_t Steps = Up.empty() ? 0 : Up.count('/') + 1; Steps; --Steps)
    Relative += "../";
  Relative += Path.substr(Shared).ltrim('/');
  return StringRef(Relative).rtrim('/').str();
}
