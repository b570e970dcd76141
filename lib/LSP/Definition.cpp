//===- Definition.cpp - Where a name is set, and what a path names --------===//

#include "Answers.h"
#include "Question.h"
#include "tony/Build/Kustomize.h"
#include "tony/Lower/Eval.h"
#include "tony/Parse/Marker.h"
#include "tony/Stack/Check.h"
#include "tony/VM/Attempt.h"

#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::lsp;

namespace {
class DefinitionFinder {
public:
  explicit DefinitionFinder(Question &Q) : Q(Q), World(Q.Files.World) {}

  std::vector<Location> find();

private:
  void add(Location Place) {
    if (!llvm::is_contained(Found, Place))
      Found.push_back(std::move(Place));
  }
  void addPlaces(ArrayRef<SourceRange> Places);
  void addFile(StringRef Path);
  void addFolder(const std::string &Path);
  void addProfile(StringRef Build, StringRef Name);

  SmallVector<std::string> textsOf(Node Written);
  void followPath();
  void followInManifest();

  Question &Q;
  Host &World;
  std::vector<Location> Found;
};
} // namespace

void DefinitionFinder::addPlaces(ArrayRef<SourceRange> Places) {
  for (SourceRange Range : Places)
    if (std::optional<Location> At =
            Q.Files.locate(Q.inspection().sources(), Range))
      add(std::move(*At));
}

void DefinitionFinder::addFile(StringRef Path) {
  if (World.status(Path).Kind == FileKind::File)
    add({Q.Files.uriOf(Path)});
}

/// A folder stands for its build file, or else for the documents in it.
void DefinitionFinder::addFolder(const std::string &Path) {
  constexpr size_t MostFiles = 100;
  Machine &M = Q.machine();
  if (Q.At.keys().back() != "dir" && attempt(M, Restraint::None, [&] {
                                       addFile(findBuildFile(World, Path));
                                     }).isDone())
    return;
  for (const SourceFile *File : Q.inspection().sources().files())
    if (Found.size() < MostFiles && liesWithin(World, File->Name, Path) &&
        World.realPath(File->Name) != Q.File.Real)
      addFile(File->Name);
}

void DefinitionFinder::addProfile(StringRef Build, StringRef Name) {
  if (World.status(Build).Kind != FileKind::Folder)
    Build = llvm::sys::path::parent_path(Build);
  for (StringRef Extension : {".tony", ".yaml", ".yml", ".json"})
    addFile(joinPath(Build, ("profiles/" + Name + Extension).str()));
}

/// Returns each text that the string \p Written has, with its markers expanded.
SmallVector<std::string> DefinitionFinder::textsOf(Node Written) {
  if (!Written.isString())
    return {};
  if (!mayHoldMarkers(Written.getString()))
    return {Written.getString().str()};
  SmallVector<std::string> Texts;
  for (const Viewpoint &View : Q.viewpoints())
    if (std::optional<Node> Value = Q.evaluate(Written.getString(), View);
        Value && Value->isString())
      Texts.push_back(Value->getString().str());
  return Texts;
}

/// Any string that names a file is taken for a path, which spares a list of all
/// the keys and tags that have one.
void DefinitionFinder::followPath() {
  const Cursor &At = Q.At;
  bool HasPaths = At.Kind == Role::BuildFile || At.Kind == Role::PatchFile ||
                  At.Kind == Role::Kustomization;
  if (!HasPaths && !At.value().hasTag())
    return;
  StringRef Beside = llvm::sys::path::parent_path(Q.File.Path),
            Root = Q.File.Owner && At.Kind != Role::BuildFile &&
                           At.Kind != Role::Kustomization
                       ? llvm::sys::path::parent_path(Q.File.Owner->Path)
                       : Beside;

  SmallVector<StringRef, 8> Keys = At.keys();
  size_t Depth = Keys.size() - (!Keys.empty() && Keys.back().empty());
  if (Depth && Keys[Depth - 1] == "profile")
    for (const std::string &Build :
         textsOf(At.Trail[Depth - 1].Value.lookup("build")))
      for (const std::string &Name : textsOf(At.value()))
        addProfile(pathFromRoot(Root, Build), Name);
  if (!Found.empty())
    return;

  for (StringRef Text : textsOf(At.value()))
    // A generator may have a key before the path, and `!include` a query after.
    for (StringRef Written :
         {Text, Text.split('=').second, Text.split(' ').first})
      for (StringRef Folder : {Root, Beside}) {
        if (Written.empty() || Written.contains('\0'))
          continue;
        std::string Path = pathFromRoot(Folder, Written);
        FileKind Kind = World.status(Path).Kind;
        if (Kind == FileKind::Folder && !Keys.empty())
          addFolder(Path);
        addFile(Path);
        if (Kind != FileKind::Missing)
          break;
      }
}

void DefinitionFinder::followInManifest() {
  StackCheck *Stacks = Q.inspection().stacks();
  if (!Stacks)
    return;
  StringRef File = Q.File.Path, Text = Q.At.value().getString().trim(),
            Tag = Q.At.value().tag(), Word = Text.split(' ').first.trim("\"'");
  SmallVector<StringRef, 8> All = Q.At.keys();
  ManifestPlace Place = Q.manifestPlace();
  auto IsAt = [&](ArrayRef<StringRef> Keys) {
    return ArrayRef<StringRef>(All).drop_front(Place.Depth) == Keys;
  };

  if (IsAt({"import", ""}) || IsAt({"import", "", "path"})) {
    for (const std::string &Path : Stacks->filesOfImport(File, Text))
      addFile(Path);
  } else if (IsAt({"metadata", "inherits", ""}) || IsAt({"component"})) {
    addPlaces(Stacks->definitionsOf(File, Place.Type, Text));
  } else if (Tag.contains("terraform.")) {
    addPlaces(Stacks->definitionsOf(File, "terraform", Word));
  } else if (Tag.contains("include") || Tag.contains("file")) {
    if (std::optional<std::string> Path = Stacks->fileOfInclude(File, Word))
      addFile(*Path);
  }
}

std::vector<Location> DefinitionFinder::find() {
  addPlaces(Q.explainName().Places);
  if (Found.empty() && Q.At.IsOnScalar && Q.At.value().isString())
    attempt(Q.machine(), Restraint::None, [&] {
      if (Q.At.Kind == Role::Manifest)
        followInManifest();
      else
        followPath();
    });
  if (Found.empty())
    addPlaces(Q.explainWritten().Places);
  return std::move(Found);
}

std::vector<Location> lsp::findDefinition(Workspace &Files,
                                          const OpenFile &File, size_t Offset) {
  Question Q(Files, File, Offset, Cursor::Reading);
  return DefinitionFinder(Q).find();
}
