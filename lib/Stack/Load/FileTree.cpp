//===- FileTree.cpp - The files of a project ------------------------------===//

#include "Load/FileTree.h"
#include "Functions/Written.h"
#include "tony/IR/Glob.h"
#include "tony/Parse/Spelling.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Text.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::stack;

bool stack::isRemote(StringRef Path) {
  return !isHTTPURL(Path) && (Path.contains("://") || Path.contains("::"));
}

bool stack::isBesideFile(StringRef Path) {
  return startsWith(Path, "./") || startsWith(Path, "../");
}

std::string stack::withoutCredentials(StringRef URL) {
  size_t Start = URL.find("://");
  if (Start == StringRef::npos)
    return URL.str();
  StringRef Rest = URL.substr(Start + 3);
  // The whole of it if there is no user, since npos + 1 is 0.
  Rest = Rest.substr(Rest.rfind('@') + 1);
  return (URL.take_front(Start + 3) + Rest.take_front(Rest.find('?'))).str();
}

bool stack::isGlob(StringRef Path) {
  return Path.find_first_of("*?[{") != StringRef::npos;
}

StringRef stack::folderOf(StringRef Path) {
  StringRef Folder = llvm::sys::path::parent_path(Path);
  return Folder.empty() ? "." : Folder;
}

StringRef stack::withoutExtension(StringRef Path) {
  for (StringRef Extension :
       {".yaml.tmpl", ".yml.tmpl", ".tmpl", ".yaml", ".yml", ".tony", ".json"})
    if (Path.take_back(Extension.size()).equals_insensitive(Extension))
      return Path.drop_back(Extension.size());
  return Path;
}

Node stack::parseFile(Machine &M, const SourceFile &File) {
  ReadOptions Options = readOptionsOf(M);
  Format Syntax = formatOfPath(File.Name).value_or(Format::YAML);
  return Reader(M.Run.Sources, M.Memory, M.Warnings, Options)
      .readOne(File, FormatChoice::exactly(Syntax));
}

static std::optional<std::string> stepsBetween(StringRef Folder,
                                               StringRef Path) {
  if (Path == Folder)
    return ".";
  if (Path.consume_front(Folder.rtrim('/')) && Path.consume_front("/"))
    return Path.str();
  return std::nullopt;
}

//===--- Globs ------------------------------------------------------------===//

/// Adds to \p Patterns each choice that the braces of \p Pattern offer.
static void expandBraces(const std::string &Pattern,
                         std::vector<std::string> &Patterns) {
  constexpr size_t MostPatterns = 4096;
  checkStack();
  // The opening brace, the commas that are its own, and the closing one.
  SmallVector<size_t> Marks;
  size_t Depth = 0;
  for (size_t I = 0; I < Pattern.size() && (Depth || Marks.empty()); ++I) {
    char C = Pattern[I];
    I += C == '\\';
    Depth += C == '{';
    if (Depth == 1 && (C == '{' || C == ',' || C == '}'))
      Marks.push_back(I);
    Depth -= Depth && C == '}';
  }
  if (Depth)
    fail("a glob has a '{' with no '}'");
  if (Patterns.size() == MostPatterns)
    fail("the braces of a glob make more than " + Twine(MostPatterns) +
         " patterns");
  if (Marks.empty())
    return Patterns.push_back(Pattern);
  StringRef Text = Pattern;
  for (size_t I = 1; I != Marks.size(); ++I)
    expandBraces((Text.take_front(Marks[0]) +
                  Text.slice(Marks[I - 1] + 1, Marks[I]) +
                  Text.substr(Marks.back() + 1))
                     .str(),
                 Patterns);
}

/// Visits the steps of each choice of \p Pattern, in the form that Glob.h
/// takes.
static void forEachChoice(
    StringRef Pattern,
    function_ref<void(ArrayRef<StringRef> Steps, bool IsAbsolute)> Visit) {
  std::vector<std::string> Choices;
  expandBraces(Pattern.str(), Choices);
  for (std::string &Choice : Choices) {
    for (size_t At = Choice.find("[!"); At != std::string::npos;
         At = Choice.find("[!", At))
      Choice[At + 1] = '^';
    SmallVector<StringRef> Steps;
    StringRef(Choice).split(Steps, '/', -1, /*KeepEmpty=*/false);
    llvm::erase_if(Steps, [](StringRef Step) { return Step == "."; });
    auto BothAny = [](StringRef A, StringRef B) {
      return A == "**" && B == "**";
    };
    Steps.erase(std::unique(Steps.begin(), Steps.end(), BothAny), Steps.end());
    if (!Steps.empty() && Steps.back() == "**")
      Steps.push_back("*");
    for (StringRef Step : Steps)
      checkGlob(Step);
    if (!Steps.empty())
      Visit(Steps, startsWith(Choice, "/"));
  }
}

/// An extension fits in any letter case.
static bool matchesName(StringRef Step, StringRef Name) {
  // Most steps are a name, or stars and then an ending.
  StringRef Ending = Step.ltrim('*');
  static constexpr ByteSet IsSpecial("*?[\\");
  bool IsSimple = llvm::none_of(Ending, std::ref(IsSpecial));
  auto Matches = [&](StringRef Text) {
    if (!IsSimple)
      return matchesGlob(Step, Text);
    return Ending.size() == Step.size() ? Text == Step : endsWith(Text, Ending);
  };
  if (Matches(Name))
    return true;
  if (llvm::none_of(Name, [](char C) { return C >= 'A' && C <= 'Z'; }))
    return false;
  StringRef Stem = withoutExtension(Name);
  return Matches(Stem.str() + Name.substr(Stem.size()).lower());
}

static bool matchesSteps(ArrayRef<std::string> Steps,
                         ArrayRef<StringRef> Names) {
  // Whether the steps so far fit the first I names.
  SmallVector<bool> Fits(Names.size() + 1);
  Fits[0] = true;
  for (StringRef Step : Steps) {
    if (Step == "**") {
      std::fill(llvm::find(Fits, true), Fits.end(), true);
      continue;
    }
    for (size_t I = Names.size(); I; --I)
      Fits[I] = Fits[I - 1] && matchesName(Step, Names[I - 1]);
    Fits[0] = false;
  }
  return Fits.back();
}

PathGlob::PathGlob(StringRef Pattern) {
  forEachChoice(Pattern, [&](ArrayRef<StringRef> Steps, bool) {
    Choices.emplace_back(Steps.begin(), Steps.end());
  });
}

bool PathGlob::matches(StringRef Path) const {
  SmallVector<StringRef> Names;
  Path.split(Names, '/');
  return llvm::any_of(Choices, [&](ArrayRef<std::string> Steps) {
    return matchesSteps(Steps, Names);
  });
}

static std::string childOf(const std::string &Folder, StringRef Name) {
  return ((Folder == "."   ? ""
           : Folder == "/" ? "/"
                           : Folder + "/") +
          Name)
      .str();
}

void FileTree::walk(const std::string &Folder, ArrayRef<StringRef> Steps,
                    std::vector<std::string> &Found) {
  checkStack();
  StringRef Step = Steps[0];
  ArrayRef<StringRef> Rest = Steps.drop_front();
  if (!Rest.empty() && !isGlob(Step) && !Step.contains('\\'))
    return walk(join(Folder, Step), Rest, Found);
  if (Step == "**")
    walk(Folder, Rest, Found);
  for (const FolderEntry &Next : list(Folder)) {
    if (Next.Kind != (Rest.empty() ? FileKind::File : FileKind::Folder) ||
        !matchesName(Step, Next.Name))
      continue;
    std::string Path = childOf(Folder, Next.Name);
    if (Rest.empty()) {
      Found.push_back(std::move(Path));
    } else if (Step != "**" || !Next.IsLink) {
      walk(Path, Step == "**" ? Steps : Rest, Found);
    } else if (std::string Real = M.Run.World.realPath(Path);
               !llvm::is_contained(LinksEntered, Real) &&
               !startsWith(M.Run.World.realPath(Folder) + "/", Real + "/")) {
      LinksEntered.push_back(Real);
      walk(Path, Steps, Found);
      LinksEntered.pop_back();
    }
  }
}

/// Returns a text that sorts as \p Path comes in a walk: a folder's own files
/// first, and then its folders by name.
static std::string placeInWalk(StringRef Path) {
  std::string Key;
  Key.reserve(Path.size() + Path.count('/'));
  size_t LastSlash = Path.rfind('/');
  for (size_t I = 0; I != Path.size(); ++I)
    if (Path[I] == '/')
      Key.append({'\0', I == LastSlash ? '\1' : '\2'});
    else
      Key += Path[I];
  return Key;
}

std::vector<std::string> FileTree::glob(StringRef Folder, StringRef Pattern) {
  std::vector<std::string> Found;
  forEachChoice(Pattern, [&](ArrayRef<StringRef> Steps, bool IsAbsolute) {
    walk(IsAbsolute ? "/" : Folder.str(), Steps, Found);
  });
  std::vector<std::pair<std::string, std::string>> InOrder;
  for (const std::string &Path : Found) {
    std::string Whole = absolute(Path);
    InOrder.emplace_back(placeInWalk(Whole),
                         stepsBetween(Working, Whole).value_or(Whole));
  }
  // One choice with no `**` finds them in order.
  if (!llvm::is_sorted(InOrder))
    llvm::sort(InOrder);
  InOrder.erase(std::unique(InOrder.begin(), InOrder.end()), InOrder.end());
  Found.clear();
  for (auto &[Place, Path] : InOrder)
    Found.push_back(std::move(Path));
  return Found;
}

//===--- Paths ------------------------------------------------------------===//

FileTree::FileTree(Machine &M, FileCache &Cache, StringRef Named, bool MayFetch)
    : M(M), Working(M.Run.World.realPath(".")), Named(Named),
      MayFetch(MayFetch), Cache(Cache) {}

std::optional<std::string> FileTree::repositoryRoot() {
  for (StringRef Folder = Working; !Folder.empty();
       Folder = llvm::sys::path::parent_path(Folder))
    if (M.Run.World.status(join(Folder, ".git")).Kind != FileKind::Missing)
      return Folder.str();
  return std::nullopt;
}

std::string FileTree::absolute(StringRef Path) const {
  llvm::SmallString<256> Whole(startsWith(Path, "/") ? "" : StringRef(Working));
  llvm::sys::path::append(Whole, Path);
  // Most paths are tidy already, and looking is much quicker than tidying.
  auto IsUntidy = [](char A, char B) {
    return A == '/' && (B == '.' || B == '/');
  };
  if (std::adjacent_find(Whole.begin(), Whole.end(), IsUntidy) != Whole.end() ||
      Whole.back() == '/')
    llvm::sys::path::remove_dots(Whole, /*remove_dot_dot=*/true);
  return Whole.str().str();
}

std::string FileTree::join(StringRef Folder, StringRef Path) const {
  if (Path.contains('\0'))
    fail("a path cannot hold the character U+0000");
  std::string Whole = absolute(
      startsWith(Path, "/") ? Path.str() : (Folder + "/" + Path).str());
  return stepsBetween(Working, Whole).value_or(Whole);
}

std::optional<std::string> FileTree::pathUnder(StringRef Folder,
                                               StringRef Path) const {
  if (std::optional<std::string> Steps =
          stepsBetween(absolute(Folder), absolute(Path)))
    return Steps;
  return stepsBetween(M.Run.World.realPath(Folder), M.Run.World.realPath(Path));
}

//===--- Reading ----------------------------------------------------------===//

ArrayRef<FolderEntry> FileTree::list(StringRef Folder) {
  if (!isFolder(Folder))
    return {};
  if ((M.Run.Denied & FileEffect) &&
      (Named.empty() || !liesWithin(M.Run.World, Folder, Named)))
    requirePath(M.Run, Folder, "the folder '" + Folder + "'");
  return Cache.list(Folder, Folder);
}

StringRef FileTree::fetch(StringRef URL, SourceRange Range) {
  if (auto Known = Fetched.find(URL); Known != Fetched.end())
    return Known->second;
  std::string Shown = "'" + withoutCredentials(URL) + "'";
  if (!MayFetch)
    fail(Range,
         Shown + " is needed to read the stack, but -emit sends no request");
  StringRef Body =
      locating(Range, [&] { return fetchURL(M, URL, Shown).str(); });
  return Fetched[URL] = Body;
}

const SourceFile &FileTree::open(StringRef Path, SourceRange Range,
                                 StringRef Subject) {
  if (isHTTPURL(Path)) {
    if (const SourceFile *Known = FetchedFiles.lookup(Path))
      return *Known;
    // Files are told apart by name, and two URLs may differ only in their
    // query.
    std::string Name = withoutCredentials(Path);
    if (llvm::any_of(FetchedFiles, [&](const auto &Other) {
          return Other.second->Name == Name;
        }))
      Name = "(" + std::to_string(FetchedFiles.size()) + ") " + Name;
    const SourceFile &File = Cache.openText(M, Name, fetch(Path, Range));
    return *(FetchedFiles[Path] = &File);
  }
  return *locating(Range, [&] {
    if (Unclaimed.erase(Path) || !Cache.isOpen(Path)) {
      Uses.push_back({Path.str(), Range, Subject});
      requirePath(M.Run, Path, "'" + Path + "'");
      M.beforeReading();
    }
    return &Cache.open(M, Path, Path);
  });
}

void FileTree::readAhead(ArrayRef<std::string> Paths, Workers *Threads,
                         FileTable &Parsed) {
  constexpr size_t ManyFiles = 16;
  if (Paths.size() < ManyFiles || !Threads || !Threads->canSpread(M) ||
      ((M.Run.Denied | M.Run.LeftOut) & FileEffect))
    return;
  SmallVector<StringRef> Unread;
  for (const std::string &Path : Paths)
    if (!Cache.isOpen(Path) && Unclaimed.insert(Path).second)
      Unread.push_back(Path);
  std::vector<Node> Documents =
      Threads->tryEach(M, Unread.size(), [&](Machine &Worker, size_t I) {
        return parseFile(Worker, Cache.open(Worker, Unread[I], Unread[I]));
      });
  for (size_t I = 0; I != Unread.size(); ++I)
    if (!Documents[I].isAbsent())
      Parsed.add(M.Memory, Unread[I], Documents[I]);
}

StringRef FileTree::readBytes(StringRef Path, SourceRange Range,
                              StringRef Subject) {
  if (isHTTPURL(Path))
    return fetch(Path, Range);
  Uses.push_back({Path.str(), Range, Subject});
  return locating(Range,
                  [&] { return readFile(M, Path, "'" + Path + "'").str(); });
}
