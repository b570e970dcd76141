//===- Schemas.cpp - The schemas that a build names -----------------------===//

#include "Schemas.h"
#include "BuildFiles.h"
#include "tony/IR/Locating.h"
#include "tony/Kubernetes/Schemas.h"
#include "tony/Link/Record.h"
#include "tony/Link/SchemaFile.h"
#include "tony/VM/Attempt.h"

using namespace tony;

static std::string fullPath(const Build &B, StringRef Path, PathStart Start) {
  return Start == PathStart::Root ? B.resolve(Path) : Path.str();
}

/// Returns what \p Make makes of the file at \p Path, which may be put to more
/// than one \p Use.
static Node readOnce(Machine &M, Build &B, StringRef Use, StringRef Path,
                     StringRef Shown, PathStart Start,
                     function_ref<Node(const SourceFile &)> Make) {
  std::string Key =
      (Use + (Start == PathStart::Root ? ":" : " given:") + Path).str();
  Node Record = B.Schemas.find(Key);
  if (Record.isAbsent()) {
    FileCache &Files = B.Context.Files;
    Files.requireUnfrozen();
    const SourceFile &File = Files.open(M, fullPath(B, Path, Start), Shown);
    Record =
        B.Schemas.add(M.Memory, Key, makeRecord(M, [&] { return Make(File); }));
  }
  return replay(M, Record);
}

CompiledSchema tony::readSchema(Machine &M, Build &B, const WrittenPath &Path,
                                PathStart Start) {
  return {locating(Path.Range, [&] {
    std::string Key = tableKeyOf(Path.Value);
    requirePath(M.Run, fullPath(B, Key, Start),
                "the schema '" + Path.Shown + "'");
    return readOnce(M, B, "schema", Key, Path.Shown, Start,
                    [&](const SourceFile &File) {
                      return compileSchemaFile(M, B.Context.Files, File).Tree;
                    });
  })};
}

//===--- The schemas of Kubernetes objects --------------------------------===//

/// A file that a walk found may be anything, so one that \p IsNamed is the only
/// kind that must read.
static Node gatherFromFile(Machine &M, FileCache &Files, const SourceFile &File,
                           bool IsNamed) {
  SmallVector<Node> Documents;
  if (IsNamed || k8s::mayHoldSchemas(File.Text))
    Files.reader(M).read(File, FormatChoice::forDocument(File.Name), Documents);
  std::vector<Node> Found;
  for (Node Document : Documents)
    k8s::gatherSchemas(M.Memory, Document, Found);
  if (IsNamed && Found.empty() && Documents.size() == 1 &&
      Documents[0].lookup("kind").isAbsent() &&
      (isJSONSchema(Documents[0]) || !Documents[0].lookup("accept").isAbsent()))
    warn(M.Warnings, Documents[0].loc(),
         "this is no OpenAPI document and no CustomResourceDefinition, so it "
         "checks nothing here; 'schema:' in a rule of 'verify:' takes it");
  return makeArray(M.Memory, Found);
}

/// Returns what lies under \p Key, or nothing if that is a file.
static std::optional<FolderListing>
listSchemas(Build &B, StringRef Key, StringRef Shown, PathStart Start) {
  if (Start == PathStart::Root && !B.Folders.find(Key).isAbsent())
    return listSource(B, Key, Shown, {});
  if ((Start == PathStart::Root &&
       !B.Schemas.find(("objects:" + Key).str()).isAbsent()) ||
      B.Context.Files.kindOf(fullPath(B, Key, Start)) != FileKind::Folder)
    return std::nullopt;
  if (Start == PathStart::Root)
    return listSource(B, Key, Shown, {});
  std::string Walk = ("folder given:" + Key).str();
  if (B.Schemas.find(Walk).isAbsent()) {
    B.Context.Files.requireUnfrozen();
    B.Schemas.add(B.Context.Main.Memory, Walk,
                  walkFolder(B.Context, Key, Shown, {}).Tree);
  }
  return FolderListing{B.Schemas.find(Walk)};
}

void tony::readObjectSchemas(Machine &M, Build &B, const WrittenPath &Path,
                             PathStart Start, std::vector<Node> &Found) {
  std::string Top = tableKeyOf(Path.Value);
  auto Allow = [&](StringRef Name) {
    if (Start == PathStart::Root)
      requirePath(M.Run, B.resolve(joinPath(Top, Name)),
                  "the schema '" + joinPath(Path.Shown, Name) + "'");
  };
  auto Read = [&](StringRef Name) {
    Node Gathered = readOnce(
        M, B, Name.empty() ? "objects" : "walked", joinPath(Top, Name),
        joinPath(Path.Shown, Name), Start, [&](const SourceFile &File) {
          return gatherFromFile(M, B.Context.Files, File, Name.empty());
        });
    llvm::append_range(Found, Gathered.elements());
  };
  locating(Path.Range, [&] {
    Allow("");
    std::optional<FolderListing> Listing =
        listSchemas(B, Top, Path.Shown, Start);
    if (!Listing)
      return Read("");
    Checkpoint Errors(M);
    for (Node Name : Listing->files())
      Errors.run([&] {
        Allow(Name.getString());
        Read(Name.getString());
      });
    Errors.pass();
  });
}

void tony::readSchemasAhead(Build &B) {
  Machine &M = B.Context.Main;
  auto IfThere = [&](Node Path, function_ref<void(const WrittenPath &)> Read) {
    if (!Path.isString() || Path.hasCode() || Path.empty() ||
        B.Context.Files.kindOf(B.resolve(Path.getString())) ==
            FileKind::Missing)
      return;
    // The run gives the warnings.
    Attempt Reading = attempt(M, Restraint::None, [&] {
      Read({Path.getString(), Path.getString(), Path.loc()});
    });
    Reading.Warnings.clear();
    Reading.replay(M);
  };
  auto ReadOne = [&](const WrittenPath &Path) { readSchema(M, B, Path); };
  IfThere(B.Code.envSchema(), ReadOne);
  if (Node Rules = B.Code.rules(); Rules.isArray())
    for (Node Tree : Rules.elements())
      if (CompiledEdit Rule{Tree}; !Rule.isGiven())
        IfThere(Rule.schema(), ReadOne);

  Node Paths = B.Code.schemas();
  bool IsList = Paths.isArray() && !Paths.hasCode();
  std::vector<Node> Unused;
  for (size_t I = 0; I != (IsList ? Paths.size() : 1); ++I)
    IfThere(IsList ? Paths.elements()[I] : Paths, [&](const WrittenPath &Path) {
      readObjectSchemas(M, B, Path, PathStart::Root, Unused);
    });
}
