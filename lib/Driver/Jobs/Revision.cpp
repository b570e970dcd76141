//===- Revision.cpp - A git revision, as a folder -------------------------===//

#include "Jobs/Revision.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <filesystem>

using namespace tony;

namespace fs = std::filesystem;

Revision::TemporaryFolder::~TemporaryFolder() {
  // This removes links, and does not follow them.
  std::error_code Ignored;
  if (!Path.empty())
    fs::remove_all(Path, Ignored);
}

/// The user asked for this command, so it is no effect. It fails with \p
/// Problem.
static StringRef git(Machine &M, StringRef Folder,
                     ArrayRef<std::string> Arguments, const Twine &Problem,
                     const std::string &Index = "") {
  Command C{
      {"git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"},
      Folder.str()};
  C.Variables.emplace_back("GIT_OPTIONAL_LOCKS", "0");
  if (!Index.empty()) {
    C.Variables.emplace_back("GIT_INDEX_FILE", Index);
    C.Arguments.insert(C.Arguments.end(), {"-c", "core.splitIndex=false", "-c",
                                           "core.sparseCheckout=false"});
  }
  llvm::append_range(C.Arguments, Arguments);
  llvm::Expected<CommandResult> Result = M.Run.World.run(C, M.Memory);
  check(Result.takeError(), Problem + ": cannot run git: ");
  if (Result->Status != 0)
    fail(Problem + (Result->Errors.empty() ? "" : ":\n") + Result->Errors);
  return Result->Output.str();
}

Revision::Revision(Machine &M, StringRef Folder, StringRef Name) {
  Host &World = M.Run.World;
  std::string Unknown =
                  ("'" + Name + "' is neither a folder nor a git revision")
                      .str(),
              Unreadable = ("cannot read the revision '" + Name + "'").str();
  std::string Top = World.realPath(
      git(M, Folder, {"rev-parse", "--show-toplevel"}, Unknown).rtrim('\n'));
  std::string Tree = git(M, Top,
                         {"rev-parse", "--quiet", "--verify",
                          "--end-of-options", Name.str() + "^{tree}"},
                         Unknown + "; a shallow clone may have to fetch it")
                         .trim()
                         .str();

  llvm::SmallString<64> Made;
  if (std::error_code Error =
          llvm::sys::fs::createUniqueDirectory("tonyc", Made))
    fail("cannot make a temporary folder: " + Error.message());
  Scratch.Path = World.realPath(Made);
  Files = {Scratch.Path + "/files", Top, Name.str(), {}};
  std::error_code Error;
  fs::permissions(Scratch.Path, fs::perms::owner_all, Error);
  fs::create_directory(Files.Folder, Error);
  git(M, Top, {"read-tree", Tree}, Unreadable, Scratch.Path + "/index");
  git(M, Top, {"checkout-index", "--all", "--prefix=" + Files.Folder + "/"},
      Unreadable, Scratch.Path + "/index");

  // Both trees get what git ignores, so it is no change, and can still be
  // imported.
  StringRef Listed = git(M, Top,
                         {"ls-files", "-z", "--others", "--ignored",
                          "--exclude-standard", "--directory"},
                         Unreadable);
  for (StringRef Path : llvm::split(Listed, '\0')) {
    if (Path.empty())
      continue;
    std::string Steps = "/" + Path.rtrim('/').str();
    Files.Ignored.push_back(Top + Steps);
    fs::path Link = Files.Folder + Steps;
    if (!liesWithin(World, Link.parent_path().string(), Files.Folder))
      continue;
    // A link that cannot be made only leaves a difference to report.
    fs::create_directories(Link.parent_path(), Error);
    fs::create_symlink(Top + Steps, Link, Error);
  }
}
