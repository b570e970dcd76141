//===- Targets.cpp - What a path asks to have checked ---------------------===//

#include "tony/Build/Kustomize.h"
#include "tony/Driver/Check.h"

#include "llvm/Support/Path.h"

using namespace tony;

/// Returns the text of \p Path, or "". The tests here go by the text, because
/// the file may be one that does not read.
static std::string textAt(Host &World, StringRef Path) {
  Arena Memory;
  llvm::Expected<PaddedText> Bytes =
      World.readFile(Path, Memory, Limits().InputBytes);
  std::string Text = Bytes ? Bytes->str().str() : "";
  llvm::consumeError(Bytes.takeError());
  return Text;
}

/// Whether a line of \p Text starts with the key \p Key.
static bool showsKey(StringRef Text, StringRef Key) {
  // In JSON, and in Tony's brackets, a top-level key may be indented.
  Text.consume_front("\xef\xbb\xbf");
  bool IsBracketed = startsWith(Text.ltrim(), "{");
  for (; !Text.empty(); Text = Text.split('\n').second)
    if (StringRef Line = Text.ltrim(IsBracketed ? "{ \t\"'" : "\"'");
        Line.consume_front(Key) && startsWith(Line.ltrim("\"' "), ":"))
      return true;
  return false;
}

/// Other tools have files called `build.yaml` too, and some have a `build` key.
static bool looksLikeBuildFile(Host &World, StringRef Path) {
  StringRef Name = llvm::sys::path::filename(Path);
  if (Name == BuildFileNames[0])
    return true;
  std::string Text = textAt(World, Path);
  return showsKey(Text, "build") && (llvm::is_contained(BuildFileNames, Name) ||
                                     formatOfPath(Name) == Format::Tony ||
                                     StringRef(Text).contains("sources"));
}

/// An OpenAPI document has `components` too, but not of these types.
static bool showsComponents(StringRef Text) {
  return showsKey(Text, "components") &&
         (Text.contains("terraform") || Text.contains("helmfile") ||
          Text.contains("packer"));
}

static bool isFile(Host &World, StringRef Path) {
  return World.status(Path).Kind == FileKind::File;
}

/// Appends the build that `tonyc build` would run in \p Folder, and its project
/// of stacks.
static void addTargetsAt(Host &World, StringRef Folder,
                         std::vector<Target> &Targets) {
  std::string File = findKustomization(World, Folder);
  for (StringRef Name : llvm::reverse(BuildFileNames))
    if (std::string Path = joinPath(Folder, Name);
        isFile(World, Path) && looksLikeBuildFile(World, Path))
      File = Path;
  if (!File.empty())
    Targets.push_back({Target::Build, File});
  if (isFile(World, joinPath(Folder, "atmos.yaml")) ||
      isFile(World, joinPath(Folder, ".atmos.yaml")))
    Targets.push_back({Target::Stacks, Folder.str()});
}

/// Visits \p Folder and each folder under it, with its entries.
static void
walkFolders(Host &World, const std::string &Folder,
            function_ref<void(StringRef, ArrayRef<FolderEntry>)> Visit) {
  checkStack();
  llvm::Expected<std::vector<FolderEntry>> Entries = World.list(Folder);
  if (!Entries)
    return llvm::consumeError(Entries.takeError());
  Visit(Folder, *Entries);
  for (const FolderEntry &E : *Entries)
    if (E.Kind == FileKind::Folder && !E.IsLink && E.Name[0] != '.' &&
        E.Name != "node_modules")
      walkFolders(World, joinPath(Folder, E.Name), Visit);
}

/// Whether \p Folder is the `stacks` of a project that has no project file.
static bool holdsStacks(Host &World, const std::string &Folder) {
  bool Found = false;
  if (llvm::sys::path::filename(World.realPath(Folder)) == "stacks")
    walkFolders(
        World, Folder, [&](StringRef At, ArrayRef<FolderEntry> Entries) {
          for (const FolderEntry &E : Entries)
            Found =
                Found || (E.Kind == FileKind::File &&
                          formatOfPath(E.Name) == Format::YAML &&
                          showsComponents(textAt(World, joinPath(At, E.Name))));
        });
  return Found;
}

std::vector<Target> tony::findTargets(Host &World, StringRef Folder) {
  std::vector<Target> Targets;
  std::vector<std::string> Candidates;
  walkFolders(World, Folder.str(), [&](StringRef At, ArrayRef<FolderEntry>) {
    addTargetsAt(World, At, Targets);
    if (At == Folder || llvm::sys::path::filename(At) == "stacks")
      Candidates.push_back(At.str());
  });
  // A project file may lie anywhere in its repository, so if there is one, the
  // stacks are taken to be its own.
  if (llvm::none_of(Targets,
                    [](const Target &T) { return T.Kind == Target::Stacks; }))
    for (const std::string &Next : Candidates)
      if (holdsStacks(World, Next))
        Targets.push_back({Target::Stacks, Next});
  return Targets;
}

bool tony::holdsPath(Host &World, ArrayRef<std::string> Paths, StringRef Real) {
  bool IsFolder = World.status(Real).Kind == FileKind::Folder;
  StringRef Name = llvm::sys::path::filename(Real);
  return llvm::any_of(Paths, [&](StringRef Path) {
    return IsFolder ? liesWithin(World, Path, Real)
                    : llvm::sys::path::filename(Path) == Name &&
                          World.realPath(Path) == Real;
  });
}

std::optional<Target>
tony::findOwner(const CheckContext &Context, StringRef Path,
                function_ref<std::vector<Target>()> Others) {
  namespace path = llvm::sys::path;
  Host &World = Context.World;
  if (isFile(World, Path) &&
      (isKustomizationName(Path) || looksLikeBuildFile(World, Path)))
    return Target{Target::Build, Path.str()};

  std::string Real = World.realPath(Path), Working = World.realPath(".");
  std::vector<Target> Candidates, Bare;
  for (StringRef Above = path::parent_path(Real); !Above.empty();
       Above = path::parent_path(Above)) {
    std::string Folder =
        path::is_absolute(Path) ? Above.str() : relativePath(Working, Above);
    Folder = Folder.empty() ? "." : Folder;
    addTargetsAt(World, Folder, Candidates);
    // A build that is run may hide a kustomization with files of its own.
    if (Target Hidden{Target::Build, findKustomization(World, Folder)};
        !Hidden.Path.empty() && !llvm::is_contained(Candidates, Hidden))
      Candidates.push_back(Hidden);
    if (holdsStacks(World, Folder))
      Bare.push_back({Target::Stacks, Folder});
  }

  std::vector<Target> Tried;
  auto Owns = [&](const Target &Next) {
    if (llvm::is_contained(Tried, Next))
      return false;
    Tried.push_back(Next);
    // A profile is not read if its build file has an error.
    if (Next.Kind == Target::Build && !isKustomizationName(Next.Path) &&
        World.realPath(joinPath(path::parent_path(Next.Path), "profiles")) ==
            path::parent_path(Real))
      return true;
    return holdsPath(World, Inspection(Context, Next).pathsRead(), Real);
  };
  if (llvm::any_of(Candidates, Owns) ||
      (Others && llvm::any_of(Others(), Owns)) || llvm::any_of(Bare, Owns))
    return Tried.back();
  if (std::string Text = textAt(World, Path);
      showsKey(Text, "import") || showsComponents(Text))
    return Target{Target::Stacks, Path.str()};
  return std::nullopt;
}
