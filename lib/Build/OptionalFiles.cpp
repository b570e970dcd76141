//===- OptionalFiles.cpp - Checking the files under a false `if:` ---------===//

#include "BuildFiles.h"
#include "InnerBuilds.h"
#include "tony/Link/Record.h"
#include "tony/VM/Attempt.h"

#include <set>

using namespace tony;

namespace {
class OptionalFiles {
public:
  explicit OptionalFiles(Build &B) : B(B), M(B.Context.Main) {}

  void visit(Node List, EntryKind Kind);

private:
  std::optional<WrittenPath> existingPath(Node Body, StringRef Key) const;
  void readSource(Node Body);

  Build &B;
  Machine &M;
  std::set<std::string> PatchFiles;
};
} // namespace

std::optional<WrittenPath> OptionalFiles::existingPath(Node Body,
                                                       StringRef Key) const {
  Node Path = Body.lookup(Key);
  if (!Path.isString() || Path.hasCode() || Path.empty() ||
      B.Context.Files.kindOf(B.resolve(Path.getString())) == FileKind::Missing)
    return std::nullopt;
  return WrittenPath{Path.getString(), Path.getString(), Path.loc()};
}

void OptionalFiles::readSource(Node Body) {
  if (std::optional<WrittenPath> Path = existingPath(Body, "build"))
    llvm::append_range(M.Warnings, loadInnerBuild(M, B, *Path).Warnings);
  Node Syntax = Body.lookup("format");
  std::vector<Document> Documents;
  for (StringRef Key : {"dir", "file"})
    if (std::optional<WrittenPath> Path = existingPath(Body, Key);
        Path && !Syntax.hasCode())
      readSourceFiles(M, B, *Path,
                      Syntax.isString() ? formatNamed(Syntax.getString())
                                        : std::nullopt,
                      Exclusions(B, ""), Documents);
}

void OptionalFiles::visit(Node List, EntryKind Kind) {
  checkStack();
  if (!List.isArray() || List.hasCode())
    return;
  for (Node Item : List.elements()) {
    if (Item.hasCode() || !Item.isObject())
      continue;
    CompiledEntry Entry{Item};
    Node Body = valueOfRecord(Entry.body());
    bool MayBeLeftOut =
        !Entry.condition().isAbsent() || !Body.lookup("each").isAbsent();
    goOnAfter(M, [&] {
      if (Kind == EntryKind::Source) {
        visit(Body.lookup("patches"), EntryKind::Patch);
        if (MayBeLeftOut)
          readSource(Body);
      } else if (std::optional<WrittenPath> Path = existingPath(Body, "file");
                 Path && PatchFiles.insert(tableKeyOf(Path->Value)).second) {
        visit(readPatchFile(M, B, *Path), Kind);
      }
    });
  }
}

void tony::checkOptionalFiles(Build &B) {
  OptionalFiles Files(B);
  Files.visit(B.Code.sources(), EntryKind::Source);
  Files.visit(B.Code.patches(), EntryKind::Patch);
}
