//===- StackSupport.h - A stack on a host that is all in memory -----------===//

#ifndef TONY_TEST_UNIT_STACKSUPPORT_H
#define TONY_TEST_UNIT_STACKSUPPORT_H

#include "tony/Link/FileCache.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/Stack/Stack.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/Host.h"
#include "tony/VM/Values.h"

#include <map>

namespace tony::test {

inline const Registry &stackNatives() {
  static const Registry Natives = [] {
    Registry R;
    addExpressionNatives(R);
    addDocumentFunctions(R);
    addEvalTags(R);
    addTemplates(R);
    addStackTags(R);
    return R;
  }();
  return Natives;
}

/// Its files lie in the working folder. It starts no process and opens no
/// socket.
class MemoryHost : public Host {
public:
  std::map<std::string, std::string> Files, Variables;
  /// What each shell command prints.
  std::map<std::string, std::string> Outputs;
  /// The body of every reply.
  std::string Reply;

  std::vector<std::string> CommandsRun;
  std::vector<Request> Requests;

  /// Returns the output of `tonyc stack` as JSON on one line.
  std::string resolve(StackOptions Options) {

    Arena Memory;
    SourceManager Sources;
    SlotTable Slots;
    Runtime Run{stackNatives(), *this, Sources, Slots, {}};
    Machine M(Run, Memory);
    FileCache Cache(Run, {});
    std::string Text;
    appendAsJSON(M, Stack(M, Cache, std::move(Options)).resolve(), Text);
    return Text;
  }

  llvm::Expected<PaddedText> readFile(StringRef Path, Arena &Memory,
                                      uint64_t) override {
    return Memory.savePadded(Files.at(Path.str()));
  }
  FileStatus status(StringRef Path) override {
    return {Files.count(Path.str()) ? FileKind::File : FileKind::Missing};
  }
  std::string realPath(StringRef Path) override {
    return Path == "." ? "/project" : "/project/" + Path.str();
  }
  llvm::Expected<CommandResult> run(const Command &C, Arena &Memory) override {
    CommandsRun.push_back(C.Arguments.back());
    return CommandResult{0, Memory.savePadded(Outputs.at(C.Arguments.back()))};
  }
  llvm::Expected<Response> fetch(const Request &R, Arena &Memory) override {
    Requests.push_back(R);
    return Response{200, Memory.savePadded(Reply)};
  }
  std::optional<std::string> getVariable(StringRef Name) override {
    auto Found = Variables.find(Name.str());
    return Found == Variables.end() ? std::nullopt
                                    : std::optional(Found->second);
  }
  int64_t now() override { return 0; }
  void relayErrors(StringRef) override {}

  llvm::Expected<PaddedText> readStandardInput(Arena &, uint64_t) override {
    return refuse();
  }
  llvm::Expected<std::vector<FolderEntry>> list(StringRef) override {
    return refuse();
  }
  llvm::Error writeFile(StringRef, StringRef) override { return refuse(); }
  llvm::Error removeFile(StringRef) override { return refuse(); }
  llvm::Expected<std::optional<std::string>> getFromRedis(const RedisServer &,
                                                          StringRef) override {
    return refuse();
  }

private:
  static llvm::Error refuse() {
    return llvm::createStringError(std::errc::not_supported, "not in memory");
  }
};

} // namespace tony::test

#endif // TONY_TEST_UNIT_STACKSUPPORT_H
