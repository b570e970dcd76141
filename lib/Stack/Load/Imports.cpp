//===- Imports.cpp - A file and all that it imports -----------------------===//

#include "Load/Imports.h"
#include "Functions/Syntax.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tony;
using namespace tony::stack;

std::optional<MergeRule> stack::strategyOf(Node Owner) {
  Node Name = lookUpWritten(Owner.lookup("settings"), "list_merge_strategy");
  requireKnown(Name, "'list_merge_strategy'");
  if (Name.isAbsent() || Name.isNull() || (Name.isString() && Name.empty()))
    return std::nullopt;
  if (!Name.isString())
    fail(Name.loc(),
         "'list_merge_strategy' must be a string, not " + describe(Name));
  return requireStrategy(Name.getString(), Name.loc());
}

void ImportTree::forEachLayer(function_ref<void(const Layer &)> Visit) const {
  checkStack();
  for (const auto &Matches : Entries)
    for (const ImportTree *Import : Matches)
      Import->forEachLayer(Visit);
  Visit(*Own);
}

/// If another file's imports started as those of \p Tree do, adds the merge of
/// that start to \p Layers. Returns how many entries that covers.
size_t Importer::mergeKnownStart(const ImportTree &Tree, MergeRule Rule,
                                 bool AsManifest,
                                 SmallVectorImpl<Node> &Layers) {
  const Start *At = nullptr, *Longest = nullptr;
  size_t Count = 0;
  for (const auto &Matches : Tree.Entries) {
    auto [Next, IsNew] = Starts.insert({At, Matches});
    At = &*Next;
    if (!IsNew) {
      Longest = At;
      ++Count;
    }
  }
  if (!Longest || showsMerges(Load.M))
    return 0;
  MergedList Shared = MergedStarts[size_t(Rule)][AsManifest].merge(
      Load.M, Rule, *Longest, [](const Start &S) { return S.Lower; },
      [&](const Start &S, SmallVectorImpl<Node> &Into) {
        for (ImportTree *Import : S.Files)
          Into.push_back(merged(*Import, Rule, AsManifest));
      });
  if (!Shared.Value)
    return 0;
  Layers.push_back(*Shared.Value);
  return Count;
}

Node Importer::merged(ImportTree &Tree, MergeRule Rule, bool AsManifest) {
  std::optional<Node> &Value = Tree.Merged[size_t(Rule)][AsManifest];
  if (Value)
    return *Value;
  checkStack();
  SmallVector<Node> Layers;
  size_t Done = mergeKnownStart(Tree, Rule, AsManifest, Layers);
  for (const auto &Matches : llvm::drop_begin(Tree.Entries, Done))
    for (ImportTree *Import : Matches)
      Layers.push_back(merged(*Import, Rule, AsManifest));
  Layers.push_back(AsManifest ? checkSections(Load.M.Memory, *Tree.Own)
                              : Tree.Own->Body);
  Value = mergePresent(Load.M, Rule, Layers, Tree.Own->Path);
  return *Value;
}

//===--- Finding files ----------------------------------------------------===//

std::vector<std::string> Importer::findFilesUnder(StringRef Folder,
                                                  StringRef Written) {
  FileTree &Files = Load.Files;
  if (isGlob(Written)) {
    StringRef Last = llvm::sys::path::filename(Written);
    return Files.glob(Folder, (Written + (Last.contains('.') ? ""
                                          : Last == "**"     ? "/*.yaml"
                                                             : ".yaml"))
                                  .str());
  }
  std::string Path = Files.join(Folder, Written);
  StringRef Given = StringRef(Path).substr(withoutExtension(Path).size());
  SmallVector<StringRef, 6> Endings{""};
  if (Given.empty())
    Endings = {".yaml", ".yml", ".yaml.tmpl", ".yml.tmpl", ".tony", ".json"};
  else if (Given.equals_insensitive(".yaml") ||
           Given.equals_insensitive(".yml"))
    Endings = {".tmpl", ""};
  for (StringRef Ending : Endings)
    if (Files.isFile(Path + Ending.str()))
      return {Path + Ending.str()};

  // The extension that is added may be in another letter case.
  StringRef Stem = llvm::sys::path::filename(Path);
  ArrayRef<FolderEntry> Near = Files.list(folderOf(Path));
  Near = Near.drop_front(llvm::partition_point(Near,
                                               [&](const FolderEntry &Next) {
                                                 return Next.Name < Stem;
                                               }) -
                         Near.begin())
             .take_while([&](const FolderEntry &Next) {
               return startsWith(Next.Name, Stem);
             });
  for (StringRef Ending : Endings)
    for (const FolderEntry &Next : Near)
      if (StringRef Rest = StringRef(Next.Name).substr(Stem.size());
          Next.Kind == FileKind::File && Rest.equals_insensitive(Ending))
        return {Path + Rest.str()};
  return {};
}

ArrayRef<std::string> Importer::findFiles(StringRef Written, StringRef From) {
  bool IsBeside = isBesideFile(Written);
  std::string Key =
      (IsBeside ? folderOf(From).str() : "") + '\0' + Written.str();
  if (auto Old = Found.find(Key); Old != Found.end())
    return Old->second;
  std::vector<std::string> Paths = findFilesUnder(
      IsBeside ? folderOf(From) : Load.Config.StacksFolder, Written);
  if (Paths.empty() && !IsBeside)
    Paths = findFilesUnder(Load.Config.BasePath, Written);
  return Found[Key] = std::move(Paths);
}

//===--- Entries ----------------------------------------------------------===//

struct Importer::Entry {
  /// A string, or a template that waits.
  Node Path;
  ReadContext Context;
  bool SkipIfMissing = false;
};

/// A context is text for the file that receives it, so a function in it must be
/// one that a string can spell.
static void checkContext(const Registry &Tags, Node N) {
  checkStack();
  if (N.hasCode() && N.hasTag() &&
      (!N.isString() ||
       functionSpeltBy(Tags, ("!" + N.tag() + " ").str()).empty()))
    requireKnown(N, "the context of an import");
  for (size_t I = 0; N.has(Node::Waiting) && N.isContainer() && I != N.size();
       ++I)
    checkContext(Tags, childAt(N, I));
}

Importer::Entry Importer::readEntry(Node Written, Node OuterContext) {
  Machine &M = Load.M;
  Entry E{Written, {OuterContext}};
  if (!isPlainMap(Written))
    return E;
  static constexpr StringRef Keys[] = {"path", "context", "skip_if_missing",
                                       "skip_templates_processing",
                                       "ignore_missing_template_values"};
  for (StringRef Key : keyNames(Written))
    if (!llvm::is_contained(Keys, Key))
      fail(Written.entries()[Written.find(Key)].Key.loc(),
           "the key '" + Key + "' of an import is not supported" +
               didYouMean(Key, Keys));
  auto Flag = [&](StringRef Key) {
    Node Value = Written.lookup(Key);
    requireKnown(Value, "'" + Key + "'");
    if (!Value.isBool() && !Value.isAbsent() && !Value.isNull())
      fail(Value.loc(),
           "'" + Key + "' must be a boolean, not " + describe(Value));
    return Value.isBool() && Value.getBool();
  };
  E.Path = Written.lookup("path");
  if (E.Path.isAbsent())
    fail(Written.loc(), "this import has no 'path'");
  E.SkipIfMissing = Flag("skip_if_missing");
  E.Context.SkipTemplates = Flag("skip_templates_processing");
  E.Context.IgnoreMissing = Flag("ignore_missing_template_values");

  requireKnown(Written.lookup("context"), "the context of an import");
  Node Own = checkSection(M.Memory, Written.lookup("context"), "context");
  if (Own.isAbsent() || Own.empty())
    return E;
  checkContext(M.Run.Natives, Own);
  Own = asWritten(M, Own, /*AsText=*/true);
  E.Context.Data =
      OuterContext.isAbsent()
          ? Own
          : mergeLayers(M.Memory, MergeRule::Replace, {Own, OuterContext});
  return E;
}

/// Brings EarlierValues up to date with the imports that have been read.
void Importer::catchUp() {
  MergeRule Rule = Load.Config.strategyFor(
      Earlier.empty() ? std::nullopt : Earlier.back().Strategy);
  if (Rule != Values.rule())
    Values = EarlierValues(Rule);
  while (Values.size() != Earlier.size())
    Values.push(
        merged(*Earlier[Values.size()].Tree, Rule, /*AsManifest=*/false));
}

std::string Importer::renderPath(const Entry &E) {
  Machine &M = Load.M;
  catchUp();
  llvm::SaveAndRestore<StringRef> Restrict(Load.Code.TemplatesOnlyFor,
                                           "an import");
  Node Path;
  auto RenderWith = [&](Node Data) {
    if (!E.Context.Data.isAbsent())
      Data = mergeLayers(M.Memory, MergeRule::Replace, {Data, E.Context.Data});
    Cell &Root = PathData.emplace_back(Load.Code, Load.Layers).setRoot(Data);
    Path = force(M, makeCellUnder(M, Root, Node::string("import"), E.Path));
  };
  // A message may suggest any key, so it is made with all of them at hand.
  if (!attempt(M, Restraint::None, [&] {
         RenderWith(Values.readBy(Load.Code, E.Path));
       }).isSilent())
    RenderWith(Values.all(M.Memory));
  if (!Path.isString())
    fail(E.Path.tagRange(),
         "the path of an import must be a string, not " + describe(Path));
  return Path.getString().str();
}

std::vector<ImportTree *> Importer::loadAll(ArrayRef<std::string> Paths,
                                            const ReadContext &Context,
                                            SourceRange Range) {
  bool MayRepeat = Paths.size() > 1 && Context.Data.isAbsent() &&
                   !Context.SkipTemplates && !Context.IgnoreMissing;
  auto Fits = [&](const ImportTree *Tree) {
    return !Tree->HasComputedPath && !nestsTooDeep(Tree->Height);
  };
  if (auto Old = Globbed.find(Paths.data());
      MayRepeat && Old != Globbed.end() && llvm::all_of(Old->second, Fits))
    return Old->second;
  Load.Files.readAhead(Paths, Load.Threads, Load.Parsed);
  std::vector<ImportTree *> Matches;
  for (const std::string &Next : Paths) {
    try {
      Matches.push_back(
          &load(Load.Files.open(Next, Range, "import"), Context, Range));
    } catch (Failure &Error) {
      if (Error.Range.Loc != Range.Loc)
        Error.note(Range, "imported here");
      throw;
    }
  }
  if (MayRepeat)
    Globbed[Paths.data()] = Matches;
  return Matches;
}

void Importer::loadEntry(ImportTree &Into, Node Written, Node OuterContext) {
  Entry E = readEntry(Written, OuterContext);
  SourceRange Range = E.Path.tagRange();
  if (!E.Path.isString() && !isDeferred(E.Path))
    fail(Range, "an import must be a path or a mapping with a 'path', not " +
                    describe(E.Path));
  Into.HasComputedPath |= isDeferred(E.Path);
  std::string Path =
      isDeferred(E.Path) ? renderPath(E) : E.Path.getString().str();
  if (isRemote(Path))
    fail(Range, "a remote import is not supported");
  if (Path.empty())
    fail(Range, "the path of this import is empty");

  ArrayRef<std::string> Paths =
      isHTTPURL(Path)
          ? ArrayRef<std::string>(Path)
          : locating(Range, [&] { return findFiles(Path, Into.Own->Path); });
  if (Paths.empty() && !E.SkipIfMissing) {
    bool MayBeSecret = isDeferred(E.Path) && !Load.Code.CodeWithEffects.empty();
    fail(Range, "there is no file for the import '" +
                    (MayBeSecret ? E.Path.getString() : StringRef(Path)) + "'");
  }
  std::vector<ImportTree *> Matches = loadAll(Paths, E.Context, Range);
  for (ImportTree *Tree : Matches)
    Earlier.push_back({Tree, Tree->Strategy || Earlier.empty()
                                 ? Tree->Strategy
                                 : Earlier.back().Strategy});
  Into.Entries.push_back(std::move(Matches));
}

//===--- Trees ------------------------------------------------------------===//

static void summarize(ImportTree &Tree) {
  for (const auto &Matches : Tree.Entries) {
    for (const ImportTree *Import : Matches) {
      Tree.Size += Import->Size;
      Tree.Height = std::max(Tree.Height, Import->Height + 1);
      Tree.HasComputedPath |= Import->HasComputedPath;
      Tree.HasComponents |= Import->HasComponents;
      Tree.HasOverrides |= Import->HasOverrides;
      Tree.Strategy = Import->Strategy ? Import->Strategy : Tree.Strategy;
    }
  }
  Node Body = Tree.Own->Body;
  Tree.HasComponents |= !Body.lookup("components").isAbsent();
  Tree.HasOverrides |= hasOverrides(Body);
  if (std::optional<MergeRule> Own = strategyOf(Body))
    Tree.Strategy = Own;
}

ImportTree &Importer::load(const SourceFile &File, const ReadContext &Context,
                           SourceRange Range) {
  Machine &M = Load.M;
  checkStack();
  auto Again = llvm::find_if(Open, [&](const ImportTree *Tree) {
    return Tree->Own->Path == File.Name;
  });
  if (Again != Open.end()) {
    std::string Loop;
    for (; Again != Open.end(); ++Again)
      Loop += (*Again)->Own->Path.str() + " -> ";
    fail(Range, "a file imports itself, in the cycle " + Loop + File.Name);
  }

  std::string Key = File.Name + '\0' +
                    char(Context.SkipTemplates + 2 * Context.IgnoreMissing);
  if (!Context.Data.isAbsent())
    appendAsJSON(M, Context.Data, Key);
  auto &[Own, Shared] = Known[Key];
  if (nestsTooDeep(Shared ? Shared->Height : 1))
    fail(Range, "imports nest more than " + Twine(M.Run.Max.ImportDepth) +
                    " deep; -max-imports sets the limit");
  if (Shared)
    return *Shared;
  if (!Own)
    Own = &prepareLayer(Load, File.Name, readWithContext(Load, File, Context));

  ImportTree &Tree = Trees.emplace_back();
  Tree.Own = Own;
  Open.push_back(&Tree);
  auto Close = llvm::make_scope_exit([&, Outer = Earlier.size()] {
    Open.pop_back();
    Earlier.resize(Outer);
    while (Values.size() > Outer)
      Values.pop();
  });
  Node Imports = Own->Imports;
  requireKnown(Imports, "'import'");
  if (!Imports.isArray() && !Imports.isAbsent() && !Imports.isNull())
    fail(Imports.loc(), "'import' must be a list, not " + describe(Imports));
  for (size_t I = 0; Imports.isArray() && I != Imports.size(); ++I)
    if (Node Written = Imports.elements()[I]; !Written.isAbsent())
      loadEntry(Tree, Written, Context.Data);
  summarize(Tree);
  if (Tree.Size > mostLayers(M))
    fail(Imports.loc(),
         "these imports reach more than " + Twine(mostLayers(M)) +
             " files, counting repeats; -max-elements sets the limit");
  if (!Tree.HasComputedPath)
    Shared = &Tree;
  return Tree;
}

ImportTree &Importer::load(const SourceFile &File) {
  return load(File, {}, {});
}
