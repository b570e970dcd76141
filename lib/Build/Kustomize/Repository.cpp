//===- Repository.cpp - Bases in git repositories -------------------------===//
//
// An address is `REPOSITORY//FOLDER?ref=REF`. Without the `//`, the repository
// ends at `.git`, or else after the first two parts of its path.
//
//===----------------------------------------------------------------------===//

#include "Loader.h"

#include "tony/IR/Locating.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

using namespace tony;
using namespace tony::kustomize;

/// Whether \p Text starts like `user@host:`.
static bool isSecureCopyForm(StringRef Text) {
  StringRef Host = Text.split('/').first;
  return Host.contains('@') && Host.split('@').second.contains(':');
}

bool kustomize::isRepository(StringRef Text) {
  if (isHTTPURL(Text)) {
    StringRef Path = pathOfURL(Text);
    if (Path.contains("//") || Path.contains(".git/") ||
        Path.contains("/_git/") || endsWith(Path, ".git"))
      return true;
    return !formatOfPath(Path) &&
           (Text.contains("ref=") || Text.contains("://github.com/"));
  }
  return hasScheme(Text) || isSecureCopyForm(Text) ||
         startsWith(Text, "git::") || startsWith(Text, "github.com/") ||
         startsWith(Text, "github.com:");
}

/// Returns the repository and the folder of \p Text, which has no query.
static std::pair<std::string, StringRef> splitAddress(StringRef Text) {
  Text.consume_front("git::");
  size_t Start = hasScheme(Text) ? Text.find('/', Text.find("://") + 3)
                                 : Text.find_first_of(":/");
  size_t End = Text.find("//", Start);
  if (size_t Azure = Text.find("/_git/", Start); Azure != StringRef::npos)
    End = Text.find('/', Azure + 6);
  else if (End == StringRef::npos &&
           Text.find(".git/", Start) != StringRef::npos)
    End = Text.find(".git/", Start) + 4;
  else if (End == StringRef::npos && !startsWith(Text, "file:"))
    if (size_t Owner = Text.find('/', Start + 1); Owner != StringRef::npos)
      End = Text.find('/', Owner + 1);
  StringRef Repository = Text.substr(0, End);
  return {startsWith(Text, "github.com")
              ? "https://github.com/" + Repository.substr(Start + 1).str()
              : Repository.str(),
          Text.substr(End).ltrim('/')};
}

static void fetch(Machine &M, Checkout &Into, bool WithSubmodules,
                  uint64_t TimeoutMillis) {
  static constexpr StringRef Subject = "this git repository";
  requireEffect(M, ExecEffect, Subject);
  requireEffect(M, NetEffect, Subject);
  M.beforeEffect();
  llvm::SmallString<64> Folder;
  if (std::error_code Error =
          llvm::sys::fs::createUniqueDirectory("tonyc-git", Folder))
    fail("cannot make a temporary folder: " + Error.message());
  Into.Folder = M.Run.World.realPath(Folder);

  auto Git = [&](std::initializer_list<std::string> Arguments) {
    Command C{{"git"}, Into.Folder};
    llvm::append_range(C.Arguments, Arguments);
    C.TimeoutMillis = TimeoutMillis;
    // A hook of another repository sets these, and git would work there.
    for (const char *Name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"})
      C.Variables.emplace_back(Name, std::nullopt);
    runCommand(M, std::move(C), "'git " + *Arguments.begin() + "'");
  };
  Git({"init", "--quiet"});
  Git({"remote", "add", "--", "origin", Into.URL});
  Git({"fetch", "--quiet", "--depth=1", "--", "origin",
       Into.Ref.empty() ? "HEAD" : Into.Ref});
  Git({"checkout", "--quiet", "FETCH_HEAD"});
  if (WithSubmodules &&
      M.Run.World.status(Into.Folder + "/.gitmodules").Kind == FileKind::File)
    Git({"submodule", "--quiet", "update", "--init", "--recursive"});
}

Location kustomize::fetchRepository(Loader &Files, Node Address) {
  auto [Text, Query] = Address.getString().split('?');
  std::pair<std::string, StringRef> Parts = splitAddress(Text);
  StringRef Ref;
  bool WithSubmodules = true;
  uint64_t TimeoutMillis = 0;
  for (; !Query.empty(); Query = Query.split('&').second) {
    auto [Name, Value] = Query.split('&').first.split('=');
    if (Name == "ref" || (Name == "version" && Ref.empty()))
      Ref = Value;
    else if (Name == "submodules")
      WithSubmodules = Value != "false" && Value != "0";
    else if (Name == "timeout" && !Value.getAsInteger(10, TimeoutMillis))
      TimeoutMillis *= 1000;
    else if (Name == "timeout")
      TimeoutMillis = parseDuration(Value).value_or(0) / 1'000'000;
  }

  auto Known = llvm::find_if(Files.Checkouts, [&](const Checkout &C) {
    return C.URL == Parts.first && C.Ref == Ref;
  });
  Checkout *Repository = Known == Files.Checkouts.end() ? nullptr : &*Known;
  if (!Repository) {
    Repository = &Files.Checkouts.emplace_back();
    Repository->URL = Parts.first;
    Repository->Ref = Ref.str();
    // One that was not fetched must not be found by the next resource.
    auto Forget = llvm::make_scope_exit([&] { Files.Checkouts.pop_back(); });
    locating(Address.loc(), [&] {
      fetch(Files.M, *Repository, WithSubmodules, TimeoutMillis);
    });
    Forget.release();
  }
  return Files.locate(
      {Repository->Folder, Repository},
      Node::string(Parts.second.empty() ? "." : Parts.second, Address.loc()));
}
