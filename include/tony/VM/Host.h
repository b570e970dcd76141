//===- Host.h - The way out of the VM -------------------------------------===//
//
// Every file, command, request and variable that a program touches passes
// through a Host, so an embedder can confine, record or fake all of them. A
// Host decides nothing: the Machine has checked the policy before it calls.
//
// An error says only what went wrong ("No such file or directory", "timeout
// after 5s"), never to which path, command or URL. Those may hold a secret, so
// the caller names them as they were written. The functions that read files
// and folders may be called from several threads at once; the others are called
// by one thread of a run at a time.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_HOST_H
#define TONY_VM_HOST_H

#include "tony/IR/Arena.h"

#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace tony {

enum class FileKind : uint8_t { Missing, File, Folder, Other };

struct FileStatus {
  FileKind Kind = FileKind::Missing;
  uint64_t Size = 0;
  /// Nanoseconds since 1970.
  int64_t Modified = 0;
  /// When the content or anything else about the file last changed, which
  /// nobody can set. This and the next are zero if the host does not know them.
  int64_t Changed = 0;
  /// The same for every name of one file.
  uint64_t Identity = 0;
  /// Set if the host knows that the last step of the path is no link.
  bool IsDirect = false;
};

struct FolderEntry {
  std::string Name;
  /// What a link leads to, if this is one.
  FileKind Kind = FileKind::Missing;
  bool IsLink = false;
};

struct Command {
  /// The program, sought on PATH, and its arguments.
  std::vector<std::string> Arguments;
  /// Where it runs; "" is the working folder.
  std::string Folder;
  StringRef Input;
  /// Changes to the process environment; no value removes the variable.
  std::vector<std::pair<std::string, std::optional<std::string>>> Variables;
  /// Zero is no limit. A command that passes it is ended with its children.
  uint64_t TimeoutMillis = 0;
  uint64_t MaxBytes = UINT64_MAX;
};

struct CommandResult {
  /// The exit status, or 128 plus the signal that ended it.
  int Status = 0;
  PaddedText Output;
  std::string Errors;
};

struct Request {
  struct Login {
    std::string User, Password;
  };
  struct AWSSignature {
    std::string Region, Service, AccessKey, SecretKey;
  };

  std::string URL;
  /// A request with a body is a POST, and any other a GET.
  std::optional<std::string> Body;
  std::vector<std::pair<std::string, std::string>> Headers;
  std::optional<Login> Basic;
  std::optional<AWSSignature> Signature;
  /// The limit is for all the tries together.
  uint64_t TimeoutMillis = 0;
  uint64_t MaxBytes = UINT64_MAX;
  /// Certificates in PEM, to trust in place of the system's bundle.
  std::string Authorities;
  bool SkipsVerification = false;
};

struct Response {
  int Status = 0;
  PaddedText Body;
};

struct RedisServer {
  std::string Host;
  int Port = 6379;
  std::optional<std::string> User, Password;
  int Database = 0;
  uint64_t TimeoutMillis = 0;
  uint64_t MaxBytes = UINT64_MAX;
  /// Host is the path of a Unix socket.
  bool IsSocket = false;
};

class Host {
public:
  virtual ~Host() = default;

  virtual llvm::Expected<PaddedText> readFile(StringRef Path, Arena &Memory,
                                              uint64_t MaxBytes) = 0;
  virtual llvm::Expected<PaddedText> readStandardInput(Arena &Memory,
                                                       uint64_t MaxBytes) = 0;
  /// Follows links. Whatever cannot be reached is Missing.
  virtual FileStatus status(StringRef Path) = 0;
  /// The entries, in the byte order of their names.
  virtual llvm::Expected<std::vector<FolderEntry>> list(StringRef Folder) = 0;
  /// The absolute path with every link followed, dangling ones too. The part
  /// that does not exist is resolved as text.
  virtual std::string realPath(StringRef Path) = 0;

  /// Replaces the file whole, or leaves it as it was.
  virtual llvm::Error writeFile(StringRef Path, StringRef Content) = 0;
  /// A file that is not there is no error.
  virtual llvm::Error removeFile(StringRef Path) = 0;

  virtual llvm::Expected<CommandResult> run(const Command &C,
                                            Arena &Memory) = 0;
  /// Follows redirects to http and https only. Any status is a Response.
  virtual llvm::Expected<Response> fetch(const Request &R, Arena &Memory) = 0;
  /// Sends \p Requests at the same time, once each, and returns their replies
  /// in order. Any that has none, as all do here, is given to fetch() in its
  /// turn.
  virtual std::vector<std::optional<Response>>
  fetchTogether(ArrayRef<Request> /*Requests*/, Arena & /*Memory*/) {
    return {};
  }
  /// Gives no value for a key that is absent.
  virtual llvm::Expected<std::optional<std::string>>
  getFromRedis(const RedisServer &Server, StringRef Key) = 0;

  virtual std::optional<std::string> getVariable(StringRef Name) = 0;
  /// Nanoseconds since 1970.
  virtual int64_t now() = 0;
  /// Passes on what a successful command wrote to its standard error.
  virtual void relayErrors(StringRef Text) = 0;
};

} // namespace tony

#endif // TONY_VM_HOST_H
