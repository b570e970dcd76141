//===- Includes.cpp - `!include` as a part of a pattern or patch ----------===//

#include "Includes.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Lower/Eval.h"
#include "tony/VM/Effects.h"

#include "llvm/Support/Path.h"

using namespace tony;

/// Returns \p N with \p Replace applied to each such `!include` in it.
static Node mapIncludes(Machine &M, Node N, bool IsWhole,
                        function_ref<Node(Node, bool IsWhole)> Replace) {
  if (!N.has(Node::HasTags) || N.has(Node::Data))
    return N;
  const Registry &Tags = M.Run.Natives;
  bool IsOperand = IsWhole;
  for (StringRef Rest = N.tag(); !Rest.empty();) {
    StringRef Name = Tags.takeLabel(Rest).Name;
    if (Name == "include" && Rest.empty() && IsOperand && N.isString())
      return Replace(N, IsWhole);
    // `!strategic` reads its file itself, since that may hold several patches.
    if (Name == "raw" || Name == "strategic" ||
        Tags.findTag(TagContext::Eval, Name))
      return N;
    IsOperand = Tags.isOperator(Name);
  }
  if (!N.isContainer())
    return N;
  return mapChildrenKeepingStyle(M.Memory, N, [&](Node Child, size_t) {
    return mapIncludes(M, Child, /*IsWhole=*/false, Replace);
  });
}

bool tony::includesCode(Machine &M, Node Edit) {
  bool Found = false;
  for (Entry E : Edit.entries())
    mapIncludes(M, E.Value, /*IsWhole=*/true, [&](Node N, bool) {
      Found = true;
      return N;
    });
  return Found;
}

namespace {
struct Includer {
  Node expand(Node N, bool IsWhole) {
    return mapIncludes(M, N, IsWhole, [&](Node Tagged, bool Whole) {
      return locating(Tagged.tagRange(), [&] { return load(Tagged, Whole); });
    });
  }
  std::string find(StringRef Written, SourceLoc From) const;
  Node load(Node Tagged, bool IsWhole);

  Machine &M;
  Build &B;
  function_ref<Node(Node)> Evaluate;
  uint64_t Depth = 0, Loads = 0;
};
} // namespace

/// Looks where the eval tag does: beside the file for `./` and `../`, then
/// under the root, and then in the working folder.
std::string Includer::find(StringRef Written, SourceLoc From) const {
  SmallVector<StringRef, 3> Folders{B.Root, ""};
  if (const SourceFile *File = M.Run.Sources.fileOf(From);
      File && (startsWith(Written, "./") || startsWith(Written, "../")))
    Folders.insert(Folders.begin(), llvm::sys::path::parent_path(File->Name));
  for (StringRef Folder : Folders)
    if (std::string Path = pathFromRoot(Folder, Written);
        B.Context.Files.kindOf(Path) == FileKind::File)
      return Path;
  fail("there is no such file to include");
}

Node Includer::load(Node Tagged, bool IsWhole) {
  Node Name = Evaluate(lowerEval(M, Tagged.bare(), {.Live = true}));
  StringRef Written = textOperand(Name, "include").trim();
  // A file that is no document is a value, and so is the answer to a query.
  if (!formatOfPath(Written) || Written.contains(' '))
    return Tagged;
  if (Depth >= M.Run.Max.ImportDepth || ++Loads > M.Run.Max.Elements / 100)
    fail("includes nest more than " + Twine(Depth) +
         " deep, so one may include itself in a cycle; -max-imports sets the "
         "limit");
  FileCache &Files = B.Context.Files;
  std::string Path = find(Written, Tagged.loc());
  requirePath(M.Run, Path, "'!include " + Tagged.getString() + "'");
  Node Content = Files.reader(M).readOne(
      Files.open(M, Path, Tagged.getString()), FormatChoice::forProgram(Path));
  if (Content.isAbsent())
    fail("the included file holds no document");
  std::string Tag = dropLabel(Tagged.tag(), "include");
  SourceLoc TagLoc = (Tag.empty() ? Content : Tagged).tagRange().Loc;
  appendLabels(Tag, Content.tag());
  ++Depth;
  Content =
      expand(Content.withTag(M.Memory, M.Memory.save(Tag), TagLoc), IsWhole);
  --Depth;
  return Content;
}

Node tony::expandIncludes(Machine &M, Build &B, Node Edit,
                          function_ref<Node(Node)> Evaluate) {
  Includer Files{M, B, Evaluate};
  return mapChildren(M.Memory, Edit, [&](Node Part, size_t) {
    return Files.expand(Part, /*IsWhole=*/true);
  });
}
