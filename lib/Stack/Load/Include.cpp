//===- Include.cpp - The files that `!include` names ----------------------===//

#include "Load/Include.h"
#include "Functions/Written.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Text.h"

#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::stack;

std::optional<std::string> stack::findInclude(FileTree &Files, StringRef Root,
                                              StringRef Written,
                                              StringRef From) {
  if (isRemote(Written))
    fail("a remote include is not supported");
  if (isHTTPURL(Written))
    return Written.str();
  SmallVector<StringRef, 3> Folders{Root.empty() ? "." : Root, "."};
  if (isBesideFile(Written))
    Folders.insert(Folders.begin(), folderOf(From));
  for (StringRef Folder : Folders)
    if (std::string Path = Files.join(Folder, Written); Files.isFile(Path))
      return Path;
  return std::nullopt;
}

Node stack::readInclude(Machine &M, FileTree &Files, StringRef Path,
                        SourceRange Range) {
  std::string Shown = withoutCredentials(Path),
              Name = llvm::sys::path::filename(Shown).lower();
  if (endsWith(Name, ".env") || startsWith(Name, ".env."))
    fail(Range, "including a .env file is not supported; '!include.raw' gives "
                "its text");
  if (endsWith(Name, ".tfvars") || endsWith(Name, ".hcl") ||
      endsWith(Name, ".tf"))
    return readHCL(M.Memory, Files.open(Path, Range, "!include"), M.Run.Max);
  if (!formatOfPath(Shown))
    return readRawInclude(Files, Path, Range, /*AnyBytes=*/false)
        .without(Node::Data);
  Node Document = parseFile(M, Files.open(Path, Range, "!include"));
  return Document.isAbsent() ? Node::null(Range.Loc) : Document;
}

Node stack::readRawInclude(FileTree &Files, StringRef Path, SourceRange Range,
                           bool AnyBytes) {
  StringRef Bytes = Files.readBytes(Path, Range, "!include");
  if (!AnyBytes)
    locating(Range, [&] {
      requireUTF8(Bytes, "the content of '" + withoutCredentials(Path) + "'");
    });
  return Node::string(Bytes, Range.Loc, Node::Data);
}
