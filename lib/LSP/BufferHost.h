//===- BufferHost.h - The files as the editor has them --------------------===//
//
// An open buffer takes the place of its file, whether or not that exists yet.
// Everything but reading is refused. A check never asks for more, so this is a
// second line of defence against whatever a file may say.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LSP_BUFFERHOST_H
#define TONY_LIB_LSP_BUFFERHOST_H

#include "tony/VM/Host.h"

#include <map>

namespace tony::lsp {

class BufferHost final : public Host {
public:
  explicit BufferHost(Host &Disk) : Working(Disk.realPath(".")), Disk(Disk) {}

  /// Where relative paths start, as a real path.
  std::string Working;
  /// The text of each buffer, by its real path.
  std::map<std::string, std::string> Buffers;

  llvm::Expected<PaddedText> readFile(StringRef Path, Arena &Memory,
                                      uint64_t MaxBytes) override;
  FileStatus status(StringRef Path) override;
  llvm::Expected<std::vector<FolderEntry>> list(StringRef Folder) override;
  std::string realPath(StringRef Path) override {
    return Disk.realPath(absolute(Path));
  }
  std::optional<std::string> getVariable(StringRef Name) override;
  int64_t now() override { return Disk.now(); }

  llvm::Expected<PaddedText> readStandardInput(Arena &, uint64_t) override {
    return refusal();
  }
  llvm::Error writeFile(StringRef, StringRef) override { return refusal(); }
  llvm::Error removeFile(StringRef) override { return refusal(); }
  llvm::Expected<CommandResult> run(const Command &, Arena &) override {
    return refusal();
  }
  llvm::Expected<Response> fetch(const Request &, Arena &) override {
    return refusal();
  }
  llvm::Expected<std::optional<std::string>> getFromRedis(const RedisServer &,
                                                          StringRef) override {
    return refusal();
  }
  void relayErrors(StringRef) override {}

private:
  static llvm::Error refusal();
  std::string absolute(StringRef Path) const;
  /// Returns null if \p Path is not open.
  const std::string *findBuffer(StringRef Path);

  Host &Disk;
};

} // namespace tony::lsp

#endif // TONY_LIB_LSP_BUFFERHOST_H
