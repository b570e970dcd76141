//===- SourceWalk.cpp - The files under a source folder -------------------===//

#include "SourceWalk.h"
#include "Checks.h"
#include "tony/Build/Kustomize.h"
#include "tony/IR/Glob.h"
#include "tony/IR/Lint.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace tony;

Exclusions::Exclusions(const Build &B, StringRef Output)
    : World(B.Context.Main.Run.World) {
  for (const std::string &Path :
       {B.resolve(B.Code.fileName()), B.resolve("profiles"), Output.str()})
    if (!Path.empty())
      Paths.push_back(World.realPath(Path));
}

std::vector<std::string> Exclusions::under(StringRef Folder) const {
  std::string Prefix = StringRef(World.realPath(Folder)).rtrim('/').str() + "/";
  std::vector<std::string> Inside;
  for (StringRef Path : Paths)
    if (Path.consume_front(Prefix))
      Inside.push_back(Path.str());
  return Inside;
}

bool tony::isExcluded(ArrayRef<std::string> Excluded, StringRef Path) {
  return llvm::any_of(Excluded, [&](StringRef Left) {
    return startsWith(Path, Left) &&
           (Path.size() == Left.size() || Path[Left.size()] == '/');
  });
}

namespace {

class Walker {
public:
  Walker(BuildContext &Context, StringRef Top, StringRef Shown,
         ArrayRef<std::string> Excluded)
      : M(Context.Main), Cache(Context.Files), Top(Top), Shown(Shown),
        Excluded(Excluded) {}

  void walk(StringRef Folder);

  SmallVector<Node> Files, Folders, Links;

private:
  struct Pattern {
    /// How much of a path names the folder that the pattern is for.
    size_t Skip;
    StringRef Glob;
  };

  void readPatterns(StringRef Folder);
  bool isIgnored(StringRef Path) const;

  Machine &M;
  FileCache &Cache;
  StringRef Top, Shown;
  ArrayRef<std::string> Excluded;
  SmallVector<Pattern> Patterns;
};

} // namespace

void Walker::readPatterns(StringRef Folder) {
  std::string Name = joinPath(Folder, IgnoreFileName),
              Path = joinPath(Top, Name);
  requirePath(M.Run, Path, "'" + joinPath(Shown, Name) + "'");
  const SourceFile &File = Cache.open(M, Path, joinPath(Shown, Name));
  Node List = Cache.reader(M).readOne(File, FormatChoice::forProgram(Path));
  if (List.isAbsent())
    return;
  for (Node Glob : requireKind(List, Kind::Array, IgnoreFileName).elements()) {
    StringRef Text = requireKind(Glob, Kind::String, "a pattern").getString();
    locating(Glob.loc(), [&] { checkGlob(Text); });
    Text.consume_front("./");
    Patterns.push_back(
        {Folder.empty() ? 0 : Folder.size() + 1, Text.rtrim('/')});
  }
}

/// As matchesGlob(), but a step that is `**` stands for any number of folders.
static bool matchesSteps(StringRef Glob, StringRef Path) {
  if (!Glob.contains("**"))
    return matchesGlob(Glob, Path);
  SmallVector<StringRef> Steps;
  Path.split(Steps, '/');
  // Which prefixes of the path fit the steps of the glob so far.
  SmallVector<bool> Fits(Steps.size() + 1);
  Fits[0] = true;
  for (StringRef Part : llvm::split(Glob, '/')) {
    if (Part == "**") {
      std::fill(llvm::find(Fits, true), Fits.end(), true);
      continue;
    }
    for (size_t I = Steps.size(); I != 0; --I)
      Fits[I] = Fits[I - 1] && matchesGlob(Part, Steps[I - 1]);
    Fits[0] = false;
  }
  return Fits.back();
}

bool Walker::isIgnored(StringRef Path) const {
  return isExcluded(Excluded, Path) ||
         llvm::any_of(Patterns, [&](const Pattern &P) {
           return matchesSteps(P.Glob, Path.drop_front(P.Skip));
         });
}

void Walker::walk(StringRef Folder) {
  checkStack();
  std::string Listed = joinPath(Top, Folder);

  Folders.push_back(makeString(M.Memory, Folder));
  ArrayRef<FolderEntry> Entries = Cache.list(Listed, joinPath(Shown, Folder));

  size_t Outer = Patterns.size();
  if (llvm::any_of(Entries, [](auto &E) { return E.Name == IgnoreFileName; }))
    readPatterns(Folder);
  for (const FolderEntry &E : Entries) {
    std::string Path = joinPath(Folder, E.Name);
    // What another run is writing, or a killed one left, is no source.
    if (E.Name == IgnoreFileName || startsWith(E.Name, ".tonyc-") ||
        isIgnored(Path))
      continue;
    if (E.Kind == FileKind::Folder) {
      if (E.IsLink)
        Links.push_back(makeString(M.Memory, Path));
      else
        walk(Path);
    } else if (formatOfPath(E.Name)) {
      // Reading a pipe or a device might never end.
      if (E.Kind == FileKind::Other)
        fail("'" + joinPath(Shown, Path) + "' is not a regular file");
      Files.push_back(makeString(M.Memory, Path));
    }
  }
  Patterns.truncate(Outer);
}

FolderListing tony::walkFolder(BuildContext &Context, StringRef Folder,
                               StringRef Shown,
                               ArrayRef<std::string> Excluded) {
  Walker W(Context, Folder, Shown, Excluded);
  W.walk("");
  Arena &A = Context.Main.Memory;
  return {makeArray(A, {makeArray(A, W.Files), makeArray(A, W.Folders),
                        makeArray(A, W.Links)})};
}

/// Says why \p File, which a walk found, is hardly a source, or returns "".
static StringRef findStrayness(StringRef File) {
  if (startsWith(File, ".") || File.contains("/."))
    return "is hidden, but is read as a source; name it in .buildignore.tony";
  if (llvm::is_contained(BuildFileNames, llvm::sys::path::filename(File)) ||
      isKustomizationName(File))
    return "is read as a plain document; a source 'build:' runs it, and "
           ".buildignore.tony leaves it out";
  return "";
}

void tony::lintStraySources(Machine &M, const WrittenPath &Folder,
                            FolderListing Listing,
                            ArrayRef<std::string> Excluded) {
  constexpr size_t MostNotes = 5;
  Diagnostic *First = nullptr;
  auto Report = [&](Node Name, StringRef Fault) {
    if (Fault.empty() || isExcluded(Excluded, Name.getString()))
      return;
    std::string Text =
        ("'" + joinPath(Folder.Shown, Name.getString()) + "' " + Fault).str();
    if (!First)
      First = &lint(M.Warnings, Lint::StraySource, Folder.Range, Text);
    else if (First->Notes.size() < MostNotes)
      First->note(Text);
  };
  for (Node File : Listing.files())
    Report(File, findStrayness(File.getString()));
  for (Node Link : Listing.links())
    Report(Link, "is a link to a folder, which a walk passes over; give it a "
                 "'dir:' of its own, or name it in .buildignore.tony");
}

std::vector<std::string> tony::listSourceFiles(BuildContext &Context,
                                               StringRef Folder) {
  std::vector<std::string> Names;
  for (Node File : walkFolder(Context, Folder, Folder, {}).files())
    Names.push_back(File.getString().str());
  return Names;
}
