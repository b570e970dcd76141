//===- SystemHost.cpp - The real files, processes and network -------------===//

#include "tony/Host/SystemHost.h"
#include "Files.h"
#include "HTTP.h"
#include "Posix.h"
#include "Process.h"
#include "Redis.h"
#include "Signals.h"
#include "Staging.h"

#include <mutex>
#include <unistd.h>

using namespace tony;
using namespace tony::host;

namespace {

class SystemHost final : public Host {
public:
  llvm::Expected<PaddedText> readFile(StringRef Path, Arena &Memory,
                                      uint64_t MaxBytes) override {
    return host::readFile(Path, Memory, MaxBytes);
  }
  llvm::Expected<PaddedText> readStandardInput(Arena &Memory,
                                               uint64_t MaxBytes) override {
    return readStream(STDIN_FILENO, Memory, MaxBytes);
  }
  FileStatus status(StringRef Path) override { return statusOf(Path); }
  llvm::Expected<std::vector<FolderEntry>> list(StringRef Folder) override {
    return listFolder(Folder);
  }
  std::string realPath(StringRef Path) override { return host::realPath(Path); }

  llvm::Error writeFile(StringRef Path, StringRef Content) override {
    return replaceFile(Path, Content);
  }
  llvm::Error removeFile(StringRef Path) override {
    return host::removeFile(Path);
  }

  llvm::Expected<CommandResult> run(const Command &C, Arena &Memory) override {
    return runCommand(C, Memory);
  }
  llvm::Expected<Response> fetch(const Request &R, Arena &Memory) override {
    std::lock_guard Guard(Network);
    return Web.fetch(R, Memory);
  }
  std::vector<std::optional<Response>> fetchTogether(ArrayRef<Request> Requests,
                                                     Arena &Memory) override {
    return HTTPClient::fetchTogether(Requests, Memory);
  }
  llvm::Expected<std::optional<std::string>>
  getFromRedis(const RedisServer &Server, StringRef Key) override {
    std::lock_guard Guard(Network);
    return Redis.get(Server, Key);
  }

  std::optional<std::string> getVariable(StringRef Name) override {
    if (hasNul(Name) || Name.contains('='))
      return std::nullopt;
    const char *Value = getenv(Name.str().c_str());
    return Value ? std::optional<std::string>(Value) : std::nullopt;
  }
  int64_t now() override {
    return std::chrono::system_clock::now().time_since_epoch() /
           std::chrono::nanoseconds(1);
  }
  void relayErrors(StringRef Text) override {
    if (Text.empty())
      return;
    SurvivableWrites Guard;
    writeAll(STDERR_FILENO, Text);
  }

private:
  /// Runs that share a host share its connections, one at a time.
  std::mutex Network;
  HTTPClient Web;
  RedisClient Redis;
};

} // namespace

std::unique_ptr<Host> tony::createSystemHost() {
  return std::make_unique<SystemHost>();
}
