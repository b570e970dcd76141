//===- FileChecks.cpp - The mistakes that show in one file ----------------===//
//
// Loading a manifest stops at its first error, and compiles no function that
// loses its merge. This goes over the files again to find the rest. A file that
// was not loaded is read with no context, so whatever a context could change is
// left unjudged.
//
//===----------------------------------------------------------------------===//

#include "Check/FileChecks.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Stack/Check.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Text.h"

#include "llvm/ADT/StringSet.h"

using namespace tony;
using namespace tony::stack;

//===--- Keys -------------------------------------------------------------===//

ArrayRef<StringRef> tony::componentKeys() {
  static constexpr StringRef Keys[] = {"vars",
                                       "settings",
                                       "env",
                                       "metadata",
                                       "locals",
                                       "component",
                                       "command",
                                       "backend",
                                       "backend_type",
                                       "remote_state_backend",
                                       "remote_state_backend_type",
                                       "providers",
                                       "provider",
                                       "overrides",
                                       "hooks",
                                       "dependencies",
                                       "auth",
                                       "generate",
                                       "source",
                                       "provision"};
  return Keys;
}

ArrayRef<StringRef> tony::metadataKeys() {
  static constexpr StringRef Keys[] = {"type",
                                       "inherits",
                                       "component",
                                       "enabled",
                                       "locked",
                                       "name",
                                       "description",
                                       "custom",
                                       "labels",
                                       "tags",
                                       "terraform_workspace",
                                       "terraform_workspace_pattern",
                                       "terraform_workspace_template"};
  return Keys;
}

/// Any key is allowed here, so only a near miss is worth a warning.
static void warnOfNearKeys(Machine &M, Node Map, ArrayRef<StringRef> Known,
                           StringRef Where) {
  for (size_t I = 0; isPlainMap(Map) && I != Map.size(); ++I)
    if (Entry E = Map.entries()[I]; !llvm::is_contained(Known, E.name()))
      if (std::string Hint = didYouMean(E.name(), Known); !Hint.empty())
        warn(M.Warnings, {E.Key.loc(), E.name().size()},
             "'" + E.name() + "' means nothing in " + Where + Hint);
}

static void checkKeys(Machine &M, Node Component) {
  Node Metadata = Component.lookup("metadata"), Type = Metadata.lookup("type");
  warnOfNearKeys(M, Component, componentKeys(), "a component");
  warnOfNearKeys(M, Metadata, metadataKeys(), "'metadata'");
  static constexpr StringRef Types[] = {"abstract", "real"};
  if (Type.isAbsent() || Type.isNull() || Type.hasTag() || isDeferred(Type))
    return;
  if (std::string Text = textOfValue(M, Type); !llvm::is_contained(Types, Text))
    warn(M.Warnings, Type.loc(),
         "'metadata.type' is neither 'abstract' nor 'real', so the component "
         "counts as real" +
             didYouMean(Text, Types));
}

static void forEachValue(Node Map, function_ref<void(Node)> Visit) {
  for (size_t I = 0; isPlainMap(Map) && I != Map.size(); ++I)
    Visit(childAt(Map, I));
}

//===--- Files ------------------------------------------------------------===//

/// The folder of the stacks may also hold data, which has no rules to break.
static bool looksLikeManifest(Node Document) {
  return llvm::any_of(
      ArrayRef<StringRef>({"import", "components", "vars", "settings", "env",
                           "locals", "terraform", "helmfile", "overrides"}),
      [&](StringRef Key) { return !Document.lookup(Key).isAbsent(); });
}

namespace {
class FileChecker {
public:
  explicit FileChecker(Catalog &Manifests)
      : Manifests(Manifests), Load(Manifests.loader()), M(Load.M),
        Home(Load.Code.makeScope(makeObject(M.Memory, {}))) {}

  void run(ArrayRef<std::string> Paths);

private:
  void enqueue(StringRef Path) {
    if (Seen.insert(Path).second)
      Pending.push_back(Path.str());
  }
  bool isTemplate(Node N) const {
    return N.isString() &&
           N.getString().contains(Load.Code.Settings.Marks.Open);
  }

  void checkLayer(const Layer &File);
  void checkUnloaded(StringRef Path);
  void checkPieces(StringRef Path, Node N);
  void checkImports(StringRef Path, Node Imports);
  void checkComponents(Node Body);
  void compileFunctions(Node N);

  Catalog &Manifests;
  Loader &Load;
  Machine &M;
  Scope &Home;
  std::deque<std::string> Pending;
  llvm::StringSet<> Seen;
};
} // namespace

void FileChecker::compileFunctions(Node N) {
  if (!N.has(Node::Waiting))
    return;
  checkStack();
  // A function that tonyc lacks is no mistake until an output needs it.
  if (N.hasCode() && Deferred::of(N).Kind != Deferred::Unsupported)
    goOnAfter(M, [&] {
      locating(N.tagRange(), [&] { compiledCodeOf(M, Home, N); });
    });
  for (size_t I = 0; N.isContainer() && I != N.size(); ++I) {
    compileFunctions(keyAt(N, I));
    compileFunctions(childAt(N, I));
  }
}

void FileChecker::checkImports(StringRef Path, Node Imports) {
  for (size_t I = 0; Imports.isArray() && I != Imports.size(); ++I) {
    Node Entry = Imports.elements()[I],
         Written = Entry.isObject() ? Entry.lookup("path") : Entry,
         Skips = Entry.lookup("skip_if_missing");
    if (!Written.isString() || Written.empty() || Written.hasTag() ||
        isTemplate(Written) || isRemote(Written.getString()) ||
        isHTTPURL(Written.getString()))
      continue;
    goOnAfter(M, [&] {
      ArrayRef<std::string> Found = locating(Written.tagRange(), [&] {
        return Manifests.importer().findFiles(Written.getString(), Path);
      });
      if (Found.empty() && !(Skips.isBool() && Skips.getBool()))
        fail(Written.tagRange(),
             "there is no file for the import '" + Written.getString() + "'");
      for (const std::string &Next : Found)
        enqueue(Next);
    });
  }
}

void FileChecker::checkComponents(Node Body) {
  forEachValue(Body.lookup("components"), [&](Node OfType) {
    forEachValue(OfType, [&](Node Component) { checkKeys(M, Component); });
  });
}

void FileChecker::checkLayer(const Layer &File) {
  for (Node Part : {File.Imports, File.Locals, File.Body})
    compileFunctions(Part);
  checkImports(File.Path, File.Imports);
  checkComponents(File.Body);
}

/// Prepares each function under \p N as if it were a file, so that a mistake in
/// one hides no other.
void FileChecker::checkPieces(StringRef Path, Node N) {
  checkStack();
  if (N.isContainer() && !N.hasTag()) {
    for (size_t I = 0; I != N.size(); ++I)
      checkPieces(Path, childAt(N, I));
    return;
  }
  bool NeedsContext = isTemplate(N) && (N.tag().contains("include") ||
                                        startsWith(N.getString(), "!include"));
  if ((N.hasTag() || isTemplate(N)) && !NeedsContext)
    goOnAfter(M, [&] {
      Node Alone = makeObject(M.Memory, Entry{Node::string("value"), N});
      compileFunctions(prepareLayer(Load, Path, Alone).Body);
    });
}

void FileChecker::checkUnloaded(StringRef Path) {
  const SourceFile &File = Load.Files.open(Path, {}, "a manifest");
  // A template need not be YAML until it is rendered.
  if (endsWith(Path.lower(), ".tmpl"))
    return;
  SmallVector<Node> Documents;
  ReadOptions Options = readOptionsOf(M);
  Reader(M.Run.Sources, M.Memory, M.Warnings, Options)
      .read(File,
            FormatChoice::exactly(formatOfPath(Path).value_or(Format::YAML)),
            Documents);
  if (Documents.size() != 1 || !looksLikeManifest(Documents[0]))
    return;
  const Layer *Whole = nullptr;
  attempt(M, Restraint::None,
          [&] { Whole = &prepareLayer(Load, Path, Documents[0]); });
  if (Whole)
    return checkLayer(*Whole);
  checkPieces(Path, Documents[0]);
  checkImports(Path, Documents[0].lookup("import"));
  checkComponents(Documents[0]);
}

void FileChecker::run(ArrayRef<std::string> Paths) {
  // A file has a layer for each context that it is imported with.
  llvm::StringMap<SmallVector<const Layer *, 1>> Loaded;
  for (const Layer &File : Manifests.layers())
    Loaded[File.Path].push_back(&File);
  llvm::StringSet<> Included;
  for (const FileTree::Use &Use : Load.Files.uses())
    if (Use.Subject == "!include")
      Included.insert(Use.Path);

  for (const std::string &Path : Paths)
    enqueue(Path);
  for (; !Pending.empty(); Pending.pop_front()) {
    StringRef Path = Pending.front();
    for (const Layer *File : Loaded.lookup(Path))
      checkLayer(*File);
    if (!Loaded.count(Path) && !Included.count(Path))
      goOnAfter(M, [&] { checkUnloaded(Path); });
  }
}

void stack::checkFiles(Catalog &Manifests, ArrayRef<std::string> Paths) {
  FileChecker(Manifests).run(Paths);
}
