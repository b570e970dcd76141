//===- EmbeddedHost.cpp - The sources in a .tbc file, as a file system ----===//

#include "Precompiled/EmbeddedHost.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace tony;

static std::string normalise(StringRef Path) {
  llvm::SmallString<64> Clean(Path);
  llvm::sys::path::remove_dots(Clean, /*remove_dot_dot=*/true);
  return Clean.str().str();
}

static llvm::Error unavailable() {
  return llvm::createStringError(std::errc::no_such_file_or_directory,
                                 "the precompiled file does not hold it");
}

namespace {

class EmbeddedHost final : public Host {
public:
  explicit EmbeddedHost(ArrayRef<Section> Sections);

  llvm::Expected<PaddedText> readFile(StringRef Path, Arena &Memory,
                                      uint64_t) override {
    auto Found = Files.find(normalise(Path));
    if (Found == Files.end())
      return unavailable();
    return Memory.savePadded(Found->second);
  }
  llvm::Expected<PaddedText> readStandardInput(Arena &Memory,
                                               uint64_t) override {
    return Memory.savePadded(StandardInput);
  }
  FileStatus status(StringRef Path) override {
    std::string Key = normalise(Path);
    return {Files.count(Key)     ? FileKind::File
            : Folders.count(Key) ? FileKind::Folder
                                 : FileKind::Missing};
  }
  llvm::Expected<std::vector<FolderEntry>> list(StringRef Folder) override {
    std::vector<FolderEntry> Entries;
    for (auto &[Name, Kind] : Folders[normalise(Folder)])
      Entries.push_back({Name, Kind});
    return Entries;
  }
  std::string realPath(StringRef Path) override {
    llvm::SmallString<64> Real(
        llvm::sys::path::is_absolute(Path) ? "" : "/root/of/the/build/");
    llvm::sys::path::remove_dots(Real += Path, /*remove_dot_dot=*/true);
    return Real.str().str();
  }

  // Compiling does none of these.
  llvm::Error writeFile(StringRef, StringRef) override { return unavailable(); }
  llvm::Error removeFile(StringRef) override { return unavailable(); }
  llvm::Expected<CommandResult> run(const Command &, Arena &) override {
    return unavailable();
  }
  llvm::Expected<Response> fetch(const Request &, Arena &) override {
    return unavailable();
  }
  llvm::Expected<std::optional<std::string>> getFromRedis(const RedisServer &,
                                                          StringRef) override {
    return unavailable();
  }
  std::optional<std::string> getVariable(StringRef) override {
    return std::nullopt;
  }
  int64_t now() override { return 0; }
  void relayErrors(StringRef) override {}

private:
  std::map<std::string, StringRef> Files;
  std::map<std::string, std::map<std::string, FileKind>> Folders;
  StringRef StandardInput;
};

} // namespace

EmbeddedHost::EmbeddedHost(ArrayRef<Section> Sections) {
  for (const Section &S : Sections) {
    if (S.Kind == SectionKind::Text && S.Name == "<stdin>")
      StandardInput = S.Data;
    else if (S.Kind == SectionKind::Folder)
      Folders[normalise(S.Name)];
    else if (S.Kind == SectionKind::File)
      Files[normalise(S.Name)] = S.Data;
  }
  // Only a folder that was listed has entries.
  auto Enter = [&](StringRef Path, FileKind Kind) {
    StringRef Name = llvm::sys::path::filename(Path);
    auto Parent = Folders.find(llvm::sys::path::parent_path(Path).str());
    if (Parent != Folders.end() && !Name.empty() && Name != ".." && Name != "/")
      Parent->second[Name.str()] = Kind;
  };
  for (auto &File : Files)
    Enter(File.first, FileKind::File);
  for (auto &Folder : Folders)
    Enter(Folder.first, FileKind::Folder);
}

std::unique_ptr<Host> tony::createEmbeddedHost(ArrayRef<Section> Sections) {
  return std::make_unique<EmbeddedHost>(Sections);
}
