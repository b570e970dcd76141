//===- Sources.cpp - The documents that a build starts from ---------------===//

#include "BuildFiles.h"
#include "tony/Build/Kustomize.h"
#include "tony/IR/Locating.h"
#include "tony/Link/LinkPasses.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"
#include "tony/VM/History.h"

#include "llvm/Support/Path.h"

using namespace tony;

static void readRemoteSource(Machine &M, Build &B, const LinkedSource &Source,
                             std::vector<Node> &Documents) {
  const WrittenPath &Place = Source.Place;
  bool IsURL = Source.Kind == LinkedSource::URL;
  PaddedText Bytes = locating(Place.Range, [&] {
    if (IsURL)
      return fetchURL(M, Place.Value, "'" + Place.Shown + "'",
                      Source.TimeoutMillis);
    Command C = shellCommand(Place.Value);
    C.Folder = B.Root.str();
    C.TimeoutMillis = Source.TimeoutMillis;
    PaddedText Output =
        runCommand(M, std::move(C), "the command '" + Place.Shown.trim() + "'");
    B.Context.Files.forget();
    return Output;
  });
  FormatChoice Choice =
      Source.Syntax ? FormatChoice::exactly(*Source.Syntax)
                    : B.Context.choiceFor(IsURL ? pathOfURL(Place.Value) : "");
  try {
    std::string Name =
        IsURL ? Place.Shown.str()
              : ("<output of " + Place.Shown.split('\n').first + ">").str();
    readSourceText(
        M, B.Context,
        B.Context.Files.reader(M).open(Name, Bytes, /*Secret=*/!IsURL), Choice,
        Documents);
  } catch (Failure &Error) {
    Error.note(Place.Range, "in what this source gave");
    throw;
  }
}

/// Appends \p Document, or its items if it is a list of Kubernetes objects.
static void appendItems(Node Document, std::vector<Node> &Documents) {
  checkStack();
  Node Kind = Document.lookup("kind"), Items = Document.lookup("items");
  if (!Kind.isString() || !endsWith(Kind.getString(), "List") ||
      !Items.isArray())
    return Documents.push_back(Document);
  for (Node Item : Items.elements())
    appendItems(Item, Documents);
}

/// Returns the documents of the build file \p Path, a kustomization's resource.
static std::vector<Node> runInnerBuild(Machine &M, BuildContext &Context,
                                       StringRef Path) {
  const SourceFile &File = Context.Files.open(M, Path, Path);
  Node Tree =
      Context.Files.reader(M).readOne(File, FormatChoice::forProgram(Path));
  Build Inner(Context, compileBuild(M, File, Tree),
              llvm::sys::path::parent_path(Path));
  SmallVector<Node> Layers(Inner.Code.layers().begin(),
                           Inner.Code.layers().end());
  LinkedBuild Linked =
      linkBuild(M, Inner, linkEnvironment(M, Layers, Inner.Root));
  if (!Linked.Rules.empty())
    Linked.Steps.push_back(makeRuleStep(Linked, {}));
  std::vector<Document> Documents = readSources(M, Linked);
  runSteps(M, Context.Threads, Linked.Steps, Documents);
  std::vector<Node> Values;
  for (const Document &D : Documents)
    Values.push_back(D.Value);
  return Values;
}

static std::vector<Node> readEachSource(Machine &M, const LinkedBuild &Linked,
                                        bool IsDryRun) {
  Build &B = Linked.Of;
  if (isKustomization(B.Code) && !IsDryRun)
    return runKustomization(M, B, FinalNames::Settle, [&](StringRef Path) {
      return runInnerBuild(M, B.Context, Path);
    });
  StringRef Given = B.Context.Output;
  Exclusions Excluded(B, Given.empty()  ? StringRef(Linked.Output.Folder)
                         : Given == "-" ? ""
                                        : Given);
  std::vector<Node> Documents, Lists;
  Checkpoint Errors(M);
  for (const LinkedSource &Source : Linked.Sources) {
    std::vector<Node> &Into = Source.SplitsLists ? Lists : Documents;
    auto Read = [&] {
      if (Source.Kind != LinkedSource::Files)
        return readRemoteSource(M, B, Source, Into);
      // A command that failed may have been meant to write these files.
      if (M.HasFailed && M.MissedCommand)
        return;
      readSourceFiles(M, B, Source.Place, Source.Syntax, Excluded, Into);
    };
    if (IsDryRun)
      attempt(M, Restraint::NoEffects, Read);
    else
      Errors.run(Read);
    for (Node List : std::exchange(Lists, {}))
      appendItems(List, Documents);
  }
  Errors.pass();
  return Documents;
}

std::vector<Document> tony::readSources(Machine &M, const LinkedBuild &Linked,
                                        bool IsDryRun) {
  Node Plain = Linked.Of.Code.documents();
  std::vector<Document> Documents = makeDocuments(
      Plain.isAbsent()
          ? readEachSource(M, Linked, IsDryRun)
          : std::vector<Node>(Plain.elements().begin(), Plain.elements().end()),
      &Linked.Environment);
  if (M.Run.Explains)
    for (Document &D : Documents)
      D.Value = trace(M.Memory, D.Value,
                      {.Kind = Event::Source, .Home = &Linked.Environment});
  return Documents;
}
