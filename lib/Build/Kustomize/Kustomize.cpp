//===- Kustomize.cpp - A kustomization, with its bases --------------------===//
//
// A base gathers objects of its own, which then join those of the layer above.
// A component is handed all that has been gathered so far, and works on that.
//
//===----------------------------------------------------------------------===//

#include "tony/Build/Kustomize.h"

#include "Layer.h"

#include "tony/IR/Locating.h"
#include "tony/Kubernetes/Names.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"
#include "tony/VM/History.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::kustomize;

namespace {
/// What a layer hands to the one above it.
struct Gathered {
  /// The machine's count of gaps when the gathering began.
  size_t GapsBefore;
  Objects All;
  k8s::Configuration Known;
  std::vector<Node> Variables;
};

class Gatherer {
public:
  Gatherer(Machine &M, Build &B, Purpose Aim, BuildRunner RunBuild)
      : M(M), A(M.Memory), Files(M, B, Aim), RunBuild(RunBuild) {}

  std::vector<Node> run(FinalNames Names);
  ArrayRef<EffectUse> leftOut() const { return Files.LeftOut; }

private:
  Settings readKustomization(const Location &File);
  void readBuildMetadata(const Settings &Kustomization);
  void gather(const Location &Folder, const Location &File,
              const Settings &Kustomization, Gathered &Into);
  void addResource(const Location &From, Node Path, Gathered &Into);
  void addFolder(const Location &From, const Location &Folder, Node Path,
                 bool IsComponent, Gathered &Into);
  void addObjects(ArrayRef<Node> Documents, Node Path, StringRef Origin,
                  Gathered &Into);
  void lowerPlugins(Layer &L, const Settings &Kustomization, StringRef Key);
  /// Gives nothing for a repository that is left out.
  std::optional<Location> locateEntry(const Location &From, Node Path);
  std::string describeOrigin(const Location &Place, StringRef Key) const;
  bool notesOrigins() const {
    return Run.NotesOrigins || (ReadsPlugins && Run.NotesTransformations);
  }
  /// Whether \p So has all its objects, so that steps may run on them.
  bool isWhole(const Gathered &So) const {
    return Files.Aim == Purpose::Run && M.Gaps == So.GapsBefore;
  }

  Machine &M;
  Arena &A;
  Loader Files;
  BuildRunner RunBuild;
  Shared Run;
  /// The folders that are being gathered, outermost first.
  std::vector<Location> Within;
  /// The `namespace` of the innermost of those that has one.
  StringRef Namespace;
  /// Set while the configurations of plugins are gathered.
  bool ReadsPlugins = false;
  size_t Layers = 0;
};
} // namespace

static constexpr StringRef Fields =
    "apiVersion kind metadata openapi namePrefix nameSuffix namespace "
    "commonLabels labels commonAnnotations patchesStrategicMerge "
    "patchesJson6902 patches images imageTags replacements replicas vars "
    "sortOptions resources components crds bases configMapGenerator "
    "secretGenerator helmGlobals helmCharts helmChartInflationGenerator "
    "generatorOptions configurations generators transformers validators "
    "buildMetadata";

Settings Gatherer::readKustomization(const Location &File) {
  std::vector<Node> Documents = Files.read(File);
  Node Tree = Documents.empty() ? Node() : withoutTags(A, Documents[0]);
  if (Documents.size() > 1 && !k8s::isNothing(Documents[1]))
    warn(M.Warnings, Documents[1].loc(),
         "a kustomization is one document, so kustomize ignores this one");
  Settings Given(A, Tree, Settings::Kustomization, "a kustomization", Fields);
  if (!Tree.isObject() || llvm::all_of(Tree.entries(), [](Entry E) {
        return E.Value.isNull() || (E.Value.isString() && E.Value.empty()) ||
               E.name() == "apiVersion" || E.name() == "kind";
      }))
    fail(Tree.loc(), "'" + Files.pathOf(File) + "' is empty");

  StringRef Kind = Given.text("kind"), Version = Given.text("apiVersion");
  if (!Kind.empty() && Kind != "Kustomization" && Kind != "Component")
    fail(Given.get("kind").loc(), "'kind' must be Kustomization or Component");
  StringRef Wanted = Kind == "Component" ? "kustomize.config.k8s.io/v1alpha1"
                                         : "kustomize.config.k8s.io/v1beta1";
  if (!Version.empty() && Version != Wanted)
    fail(Given.get("apiVersion").loc(), "'apiVersion' must be " + Wanted);
  Given.section("metadata", "name namespace labels annotations");
  for (StringRef Key : {"validators", "helmChartInflationGenerator"})
    if (!Given.list(Key).empty())
      fail(Given.get(Key).loc(), "'" + Key + "' is not supported");
  return Given;
}

std::string Gatherer::describeOrigin(const Location &Place,
                                     StringRef Key) const {
  std::string Path = Key.str() + ": " + Files.keyOf(Place) + "\n", Source;
  if (Place.Remote)
    Source =
        "repo: " + Place.Remote->URL + "\n" +
        (Place.Remote->Ref.empty() ? "" : "ref: " + Place.Remote->Ref + "\n");
  return Key == "path" ? Path + Source : Source + Path;
}

void Gatherer::addObjects(ArrayRef<Node> Documents, Node Path, StringRef Origin,
                          Gathered &Into) {
  for (Node Object : objectsIn(A, Documents)) {
    if (notesOrigins())
      Object = Past::set(A, Object, Past::Origin, makeString(A, Origin));
    if (M.Run.Explains)
      Object = trace(A, Object, {Event::Source});
    Into.All.push_back({Object, Path.loc()});
  }
}

std::optional<Location> Gatherer::locateEntry(const Location &From, Node Path) {
  if (!isRepository(Path.getString()))
    return Files.locate(From, Path);
  if (!hasScheme(Path.getString()))
    if (Location Here = Files.locate(From, Path);
        Files.kindOf(Here) != FileKind::Missing)
      return Here;
  if (Files.leavesOut({ExecEffect, Path.loc(), "git fetch"}) &&
      Files.leavesOut({NetEffect, Path.loc(), "git fetch"}))
    return std::nullopt;
  return fetchRepository(Files, Path);
}

void Gatherer::addResource(const Location &From, Node Path, Gathered &Into) {
  StringRef Text = Path.getString();
  if (isHTTPURL(Text) && !isRepository(Text))
    return addObjects(Files.read(From, Path), Path,
                      "path: " + Text.str() + "\n", Into);
  std::optional<Location> Found = locateEntry(From, Path);
  if (!Found)
    return;
  const Location &Place = *Found;
  if (Files.kindOf(Place) != FileKind::Folder && Place.Remote == From.Remote)
    return addObjects(Files.read(From, Path, Place), Path,
                      notesOrigins() ? describeOrigin(Place, "path") : "",
                      Into);

  Gathered Base{M.Gaps};
  addFolder(From, Place, Path, /*IsComponent=*/false, Base);
  for (const Document &D : Base.All)
    Into.All.push_back({D.Value, Path.loc()});
  Into.Known.teach(Base.Known);
  llvm::append_range(Into.Variables, Base.Variables);
}

void Gatherer::addFolder(const Location &From, const Location &Folder,
                         Node Path, bool IsComponent, Gathered &Into) {
  checkStack();
  StringRef Text = Path.getString();
  if (FileKind Kind = Files.kindOf(Folder); Kind != FileKind::Folder)
    fail(Path.loc(), "'" + Text +
                         (Kind == FileKind::Missing ? "' does not exist"
                                                    : "' is not a folder"));
  if (llvm::sys::path::is_absolute(Text) && Folder.Remote == From.Remote)
    fail(Path.loc(), "the path of a folder must be relative");
  for (const Location &Outer : Within)
    if (startsWith(Outer.Real + "/", Folder.Real + "/"))
      fail(Path.loc(), "'" + Text +
                           "' is or holds a kustomization that leads here, "
                           "which is a cycle");
  // A few layers that each name the next one twice would stand for millions.
  if (++Layers > M.Run.Max.Elements / 100)
    fail(Path.loc(), "the kustomization has more than " +
                         Twine(M.Run.Max.Elements / 100) +
                         " layers, a hundredth of -max-elements");

  std::optional<Location> File =
      locating(Path.loc(), [&] { return Files.findKustomization(Folder); });
  try {
    if (!File) {
      for (StringRef Name : BuildFileNames)
        if (Location Other{joinPath(Folder.Real, Name)};
            !IsComponent && !Folder.Remote &&
            Files.kindOf(Other) == FileKind::File)
          return addObjects(RunBuild(Files.pathOf(Other)), Path,
                            describeOrigin(Other, "path"), Into);
      fail("the folder '" + Text + "' has no kustomization.yaml");
    }
    Settings Kustomization = readKustomization(*File);
    if ((Kustomization.text("kind") == "Component") != IsComponent)
      fail("'" + Text +
           (IsComponent ? "' is not a Component, so it goes under 'resources'"
                        : "' is a Component, so it goes under 'components'"));
    gather(Folder, *File, Kustomization, Into);
  } catch (Failure &Error) {
    if (Error.Range.Loc)
      Error.note(Path.loc(), "reached from here");
    Error.locate(Path.loc());
    throw;
  }
}

void Gatherer::lowerPlugins(Layer &L, const Settings &Kustomization,
                            StringRef Key) {
  Gathered Plugins{M.Gaps};
  bool WasReading = std::exchange(ReadsPlugins, true);
  for (Node Item : Kustomization.strings(Key))
    if (Item.getString().contains('\n') || startsWith(Item.getString(), "{"))
      addObjects(Files.readInline(Item), Item, L.Origin, Plugins);
    else
      goOnAfter(M, [&] { addResource(L.Folder, Item, Plugins); });
  ReadsPlugins = WasReading;
  if (isWhole(Plugins))
    requireDistinct(A, Plugins.All);

  std::string Own = L.Origin;
  for (const Document &D : Plugins.All) {
    StringRef Origin = scalarText(A, Past(D.Value).get(Past::Origin));
    L.Origin =
        Origin.consume_front("path") ? "configuredIn" + Origin.str() : Own;
    goOnAfter(M, [&] { lowerPlugin(L, D.Value, Key == "generators"); });
  }
  L.Origin = Own;
}

void Gatherer::gather(const Location &Folder, const Location &File,
                      const Settings &Kustomization, Gathered &Into) {
  Within.push_back(Folder);
  auto Leave = llvm::make_scope_exit([this, Outer = Namespace] {
    Within.pop_back();
    Namespace = Outer;
  });
  if (!Kustomization.text("namespace").empty())
    Namespace = Kustomization.text("namespace");
  Layer L{Files,  M,         Run,
          Folder, Namespace, describeOrigin(File, "configuredIn")};
  auto RunSteps = [&] {
    StepList Steps = std::exchange(L.Steps, {});
    // A check must stop at the first step that drops an object.
    for (size_t I = 0; M.Run.isCheck() && I != Steps.size() && isWhole(Into);
         ++I)
      goOnAfter(M, [&] {
        runSteps(M, Files.B.Context.Threads, {Steps[I]}, Into.All);
      });
    if (!M.Run.isCheck() && !Steps.empty() && isWhole(Into))
      runSteps(M, Files.B.Context.Threads, Steps, Into.All);
  };
  if (Settings API = Kustomization.section("openapi", "path version");
      API.has("path") && Run.OpenAPI.isNull())
    Run.OpenAPI = Files.readOne(Folder, API.string("path"));
  else if (API.has("version") && API.text("version") != "v1.21.2")
    fail(API.get("version").loc(), "the only built-in version is v1.21.2");

  Checkpoint Errors(M);
  for (StringRef Key : {"resources", "bases"})
    for (Node Path : Kustomization.strings(Key))
      Errors.run([&] { addResource(Folder, Path, Into); });
  Errors.passOrGoOn();
  if (isWhole(Into))
    goOnAfter(M, [&] { requireDistinct(A, Into.All); });
  for (Node Path : Kustomization.strings("configurations"))
    Into.Known.teach(A, Files.readOne(Folder, Path));
  for (Node Path : Kustomization.strings("crds"))
    Into.Known.teach(
        A, configurationOfDefinitions(A, Files.readOne(Folder, Path)));

  lowerGeneratorFields(L, Kustomization);
  lowerPlugins(L, Kustomization, "generators");
  RunSteps();
  for (Node Path : Kustomization.strings("components"))
    goOnAfter(M, [&] {
      if (std::optional<Location> Part = locateEntry(Folder, Path)) {
        addFolder(Folder, *Part, Path, /*IsComponent=*/true, Into);
        if (isWhole(Into))
          requireDistinct(A, Into.All, Path.loc());
      }
    });
  lowerTransformerFields(L, Kustomization, Into.Known);
  lowerPlugins(L, Kustomization, "transformers");
  RunSteps();

  if (isWhole(Into))
    bindVariables(A, Kustomization, Into.All);
  llvm::append_range(Into.Variables, Kustomization.list("vars"));
}

void Gatherer::readBuildMetadata(const Settings &Kustomization) {
  for (Node Option : Kustomization.strings("buildMetadata")) {
    StringRef Word = Option.getString();
    Run.NotesAnything = true;
    if (Word == "originAnnotations")
      Run.NotesOrigins = true;
    else if (Word == "transformerAnnotations")
      Run.NotesTransformations = true;
    else if (Word != "managedByLabel")
      warn(M.Warnings, Option.loc(),
           "this does nothing; 'buildMetadata' knows originAnnotations, "
           "transformerAnnotations and managedByLabel");
  }
}

std::vector<Node> Gatherer::run(FinalNames Names) {
  // This fails if the folder has a second kustomization.
  Files.findKustomization(Files.Root);
  Location File{joinPath(Files.Root.Real, Files.B.Code.fileName())};
  Settings Kustomization = readKustomization(File);
  readBuildMetadata(Kustomization);
  Gathered Result{M.Gaps};
  // A component works on the objects of its user, and a check has none.
  M.Gaps += M.Run.isCheck() && Kustomization.text("kind") == "Component";
  gather(Files.Root, File, Kustomization, Result);
  if (!isWhole(Result))
    return {};

  std::vector<Node> Open;
  for (const Document &D : Result.All)
    Open.push_back(D.Value);
  std::vector<Node> Settled = Open;
  k8s::settleNames(M, Settled, Result.Known, Rules);
  if (Names == FinalNames::Settle)
    Open = Settled;
  else
    for (Node &Object : Open)
      for (Node Lesson : Result.Known.lessons())
        Object = Past::add(A, Object, Past::Taught, Lesson);
  expandVariables(M, Result.Variables, Result.Known, Settled, Open);
  return finish(M, Kustomization, Names == FinalNames::Settle ? Open : Settled,
                Open);
}

StringRef tony::kustomizationKeys() { return Fields; }

std::vector<Node> tony::runKustomization(Machine &M, Build &B, FinalNames Names,
                                         BuildRunner RunBuild) {
  return Gatherer(M, B, Purpose::Run, RunBuild).run(Names);
}

/// Reads the files of \p B, and returns the effects that a run would have.
static std::vector<EffectUse> survey(Build &B, Purpose Aim) {
  Machine &M = B.Context.Main;
  auto Skip = [](StringRef) { return std::vector<Node>(); };
  Gatherer Survey(M, B, Aim, Skip);
  // The run gives the warnings, and any error that may come of what is left
  // out.
  Attempt Reading =
      attempt(M, Restraint::None, [&] { Survey.run(FinalNames::Settle); });
  if (Reading.Error && Survey.leftOut().empty())
    throw Failure(*Reading.Error);
  return Survey.leftOut().vec();
}

void tony::readKustomizationAhead(Build &B) { survey(B, Purpose::Store); }

void tony::reachKustomization(Reachability &Reached, Build &B) {
  for (EffectUse &Use : survey(B, Purpose::Survey))
    Reached.reach(std::move(Use));
}

bool tony::isKustomizationName(StringRef Path) {
  return llvm::is_contained(FileNames, llvm::sys::path::filename(Path));
}

std::string tony::findKustomization(Host &World, StringRef Folder) {
  for (StringRef Name : FileNames)
    if (std::string Path =
            joinPath(Folder.size() > 1 ? Folder.rtrim('/') : Folder, Name);
        World.status(Path).Kind == FileKind::File)
      return Path;
  return "";
}

bool tony::hasBuildKey(Host &World, StringRef Path) {
  Arena Memory;
  SourceManager Sources;
  Diagnostics Ignored;
  ReadOptions Options;
  llvm::Expected<PaddedText> Bytes =
      World.readFile(Path, Memory, Options.Max.InputBytes);
  if (!Bytes) {
    llvm::consumeError(Bytes.takeError());
    return true;
  }
  // A build file may be large, and nearly always shows the key in plain sight.
  StringRef Text = Bytes->str();
  while (startsWith(Text, "#") || startsWith(Text, "\n"))
    Text = Text.split('\n').second;
  if (startsWith(Text, "build:\n"))
    return true;
  SmallVector<Node> Documents;
  try {
    Reader Files(Sources, Memory, Ignored, Options);
    Files.read(Files.open(Path.str(), *Bytes), FormatChoice::forProgram(Path),
               Documents);
  } catch (const Failure &) {
    return true;
  }
  return !Documents.empty() && !Documents[0].lookup("build").isAbsent();
}

CompiledBuild tony::compileKustomization(Machine &M, const SourceFile &File) {
  Arena &A = M.Memory;
  ObjectBuilder Parts;
  Parts.set("file", makeString(A, llvm::sys::path::filename(File.Name)));
  Parts.set("layers", makeArray(A, makeObject(A, {})));
  Parts.set("sources", makeArray(A, {}));
  Parts.set("patches", makeArray(A, {}));
  Parts.set("output", withField(A, Node(), "format", Node::string("yaml")));
  Parts.set("kustomization", Node::boolean(true, File.Start));
  return {Parts.finish(A)};
}
