//===- Redis.cpp - Reading keys through hiredis ---------------------------===//
//
// Sockets are non-blocking, because the time-out of hiredis is for each read:
// a server that sends a byte now and then would never meet it.
//
//===----------------------------------------------------------------------===//

#include "Redis.h"
#include "Posix.h"
#include "Signals.h"

#include "llvm/ADT/StringExtras.h"

#include <fcntl.h>
#include <hiredis/hiredis.h>
#include <poll.h>

using namespace tony;
using namespace tony::host;

namespace {

struct FreeReply {
  void operator()(redisReply *Reply) const { freeReplyObject(Reply); }
};
using Reply = std::unique_ptr<redisReply, FreeReply>;

/// The commands of one look-up, on one connection.
struct Conversation {
  redisContext &Context;
  const RedisServer &Server;
  const Deadline &Limit;

  llvm::Error logIn();
  llvm::Expected<std::optional<std::string>> get(StringRef Key);

  llvm::Error lost() const;
  llvm::Error waitFor(short Event) const;
  llvm::Error send(ArrayRef<StringRef> Words);
  llvm::Expected<Reply> ask(ArrayRef<StringRef> Words);
};

} // namespace

/// Only the system's own words are passed on, since others may name the host.
llvm::Error Conversation::lost() const {
  switch (Context.err) {
  case REDIS_ERR_IO:
    return Limit.hasPassed() ? Limit.error() : makeError(Context.errstr);
  case REDIS_ERR_EOF:
    return makeError("the server closed the connection");
  case REDIS_ERR_PROTOCOL:
    return makeError("the server does not speak the Redis protocol");
  case REDIS_ERR_OOM:
    return systemError(ENOMEM);
  default:
    return makeError("the server cannot be found");
  }
}

llvm::Error Conversation::waitFor(short Event) const {
  pollfd Socket{Context.fd, Event, 0};
  while (!Limit.hasPassed()) {
    int Ready = poll(&Socket, 1, Limit.left());
    if (Ready > 0)
      return llvm::Error::success();
    if (Ready < 0 && errno != EINTR)
      return systemError();
  }
  return Limit.error();
}

llvm::Error Conversation::send(ArrayRef<StringRef> Words) {
  SmallVector<const char *, 3> Starts;
  SmallVector<size_t, 3> Sizes;
  for (StringRef Word : Words) {
    Starts.push_back(Word.empty() ? "" : Word.data());
    Sizes.push_back(Word.size());
  }
  if (redisAppendCommandArgv(&Context, int(Words.size()), Starts.data(),
                             Sizes.data()) != REDIS_OK)
    return lost();
  for (int Done = 0; !Done;) {
    if (llvm::Error Failed = waitFor(POLLOUT))
      return Failed;
    if (redisBufferWrite(&Context, &Done) != REDIS_OK)
      return lost();
  }
  return llvm::Error::success();
}

llvm::Expected<Reply> Conversation::ask(ArrayRef<StringRef> Words) {
  if (llvm::Error Failed = send(Words))
    return Failed;
  void *Parsed = nullptr;
  while (!Parsed) {
    if (llvm::Error Failed = waitFor(POLLIN))
      return Failed;
    if (redisBufferRead(&Context) != REDIS_OK ||
        redisGetReplyFromReader(&Context, &Parsed) != REDIS_OK)
      return lost();
    if (!Parsed && Context.reader->len - Context.reader->pos > Server.MaxBytes)
      return tooLarge("the reply", Server.MaxBytes);
  }
  Reply Answer(static_cast<redisReply *>(Parsed));
  if (Answer->type != REDIS_REPLY_ERROR)
    return Answer;
  // After its code, such as WRONGPASS, an error may repeat the arguments.
  StringRef Code =
      StringRef(Answer->str, Answer->len).take_while(llvm::isAlpha);
  return makeError("the server refused " + Words[0] + " with " + Code);
}

llvm::Error Conversation::logIn() {
  if (Context.err)
    return lost();
  fcntl(Context.fd, F_SETFD, FD_CLOEXEC);
  fcntl(Context.fd, F_SETFL, O_NONBLOCK);
  Context.flags &= ~REDIS_BLOCK;

  SmallVector<StringRef, 3> Words = {"AUTH"};
  if (Server.User && !Server.User->empty())
    Words.push_back(*Server.User);
  if (Server.Password) {
    Words.push_back(*Server.Password);
    if (llvm::Error Failed = ask(Words).takeError())
      return Failed;
  }
  if (Server.Database == 0)
    return llvm::Error::success();
  return ask({"SELECT", std::to_string(Server.Database)}).takeError();
}

llvm::Expected<std::optional<std::string>> Conversation::get(StringRef Key) {
  llvm::Expected<Reply> Answer = ask({"GET", Key});
  if (!Answer)
    return Answer.takeError();
  const redisReply &Value = **Answer;
  if (Value.type == REDIS_REPLY_NIL)
    return std::nullopt;
  if (Value.type != REDIS_REPLY_STRING)
    return makeError("the reply to GET is not a string");
  if (Value.len > Server.MaxBytes)
    return tooLarge("the reply", Server.MaxBytes);
  return std::string(Value.str, Value.len);
}

/// The blocking call is the one that tries each address of a name.
static redisContext *connectTo(const RedisServer &Server, int Millis) {
  if (Server.IsSocket)
    return redisConnectUnixNonBlock(Server.Host.c_str());
  if (Millis < 0)
    return redisConnect(Server.Host.c_str(), Server.Port);
  return redisConnectWithTimeout(Server.Host.c_str(), Server.Port,
                                 {Millis / 1000, Millis % 1000 * 1000L});
}

/// An idle connection has nothing to read unless the server has closed it.
static bool wasClosed(const redisContext &Context) {
  pollfd Socket{Context.fd, POLLIN, 0};
  return poll(&Socket, 1, 0) != 0;
}

void RedisClient::Disconnect::operator()(redisContext *Context) const {
  redisFree(Context);
}

llvm::Expected<std::optional<std::string>>
RedisClient::get(const RedisServer &Server, StringRef Key) {
  if (hasNul(Server.Host) || Server.Port < 1 || Server.Port > UINT16_MAX)
    return makeError("the server's address is malformed");
  SurvivableWrites Guard;
  Deadline Limit(Server.TimeoutMillis);
  auto &Kept = Connections[{Server.Host, Server.IsSocket ? 0 : Server.Port,
                            Server.User, Server.Password, Server.Database}];
  // A connection is of no use after an error, so only a success puts it back.
  auto Context = std::move(Kept);
  if (!Context || wasClosed(*Context)) {
    Context.reset(connectTo(Server, Limit.left()));
    if (!Context)
      return systemError(ENOMEM);
    if (llvm::Error Failed = Conversation{*Context, Server, Limit}.logIn())
      return Failed;
  }
  auto Value = Conversation{*Context, Server, Limit}.get(Key);
  if (Value)
    Kept = std::move(Context);
  return Value;
}
