//===- Sources.cpp - The documents that a build starts from ---------------===//

#include "BuildFiles.h"
#include "BuildSteps.h"
#include "Checks.h"
#include "EntryValues.h"
#include "Gaps.h"
#include "Helm.h"
#include "InnerBuilds.h"
#include "tony/Build/Kustomize.h"
#include "tony/IR/Locating.h"
#include "tony/Link/Record.h"
#include "tony/Lower/Eval.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"
#include "tony/VM/History.h"
#include "tony/VM/Merge.h"

#include "llvm/Support/Path.h"

using namespace tony;

static void readRemoteSource(Machine &M, Build &B, const LinkedSource &Source,
                             std::vector<Document> &Documents) {
  const WrittenPath &Place = Source.Place;
  bool IsURL = Source.Kind == LinkedSource::URL,
       IsChart = Source.Kind == LinkedSource::Chart;
  PaddedText Bytes = locating(Place.Range, [&] {
    if (IsURL)
      return fetchURL(M, Place.Value, "'" + Place.Shown + "'",
                      Source.TimeoutMillis);
    Command C =
        IsChart ? prepareChart(M, B, Source) : shellCommand(Place.Value);
    std::string Subject = ((IsChart ? "helm template of '" : "the command '") +
                           Place.Shown.trim() + "'")
                              .str();
    C.Folder = B.Root.str();
    C.TimeoutMillis = Source.TimeoutMillis;
    PaddedText Output = runCommand(M, std::move(C), Subject);
    if (!IsChart)
      B.Context.Files.forget();
    return Output;
  });
  FormatChoice Choice =
      IsChart ? FormatChoice::exactly(Format::YAML)
      : Source.Syntax
          ? FormatChoice::exactly(*Source.Syntax)
          : B.Context.choiceFor(IsURL ? pathOfURL(Place.Value) : "");
  try {
    std::string Name =
        IsURL ? Place.Shown.str()
              : ("<output of " + Place.Shown.split('\n').first + ">").str();
    readSourceText(
        M, B.Context,
        B.Context.Files.reader(M).open(Name, Bytes, /*Secret=*/!IsURL), Choice,
        /*Compiles=*/!IsChart, Documents);
  } catch (Failure &Error) {
    Error.note(Place.Range, "in what this source gave");
    throw;
  }
}

/// The same, unless another variant has already run this command or request.
static void readSharedSource(Machine &M, Build &B, const LinkedSource &Source,
                             std::vector<Document> &Documents) {
  BuildContext &Context = B.Context;
  if (!Context.SharesOutputs || Source.Kind == LinkedSource::Chart)
    return readRemoteSource(M, B, Source, Documents);
  std::pair Key(Source.Place.Range.Loc.Offset,
                char(Source.Syntax ? 1 + int(*Source.Syntax) : 0) +
                    Source.Place.Value.str());
  auto Known = Context.SharedOutputs.find(Key);
  if (Known == Context.SharedOutputs.end()) {
    std::vector<Document> Given;
    readRemoteSource(M, B, Source, Given);
    Known = Context.SharedOutputs.emplace(Key, std::move(Given)).first;
  }
  llvm::append_range(Documents, Known->second);
}

/// Makes \p Documents those of \p Linked.
static void enter(Machine &M, const LinkedBuild &Linked,
                  std::vector<Document> &Documents) {
  Node Names = Linked.Environment.Environment->Value;
  bool HasNames = !Names.isObject() || !Names.empty();
  for (Document &D : Documents) {
    D.Environment = &Linked.Environment;
    if (D.Value.has(Node::Waiting))
      Linked.Of.Context.noteScope(D.Start, Linked.Environment);
    D.Source = D.Source.isAbsent() ? D.Value : D.Source;
    D.MayHoldMarkers &= HasNames && !D.Value.hasCode();
    if (M.Run.Explains)
      D.Value = trace(M.Memory, D.Value,
                      {.Kind = Event::Source, .Home = &Linked.Environment});
  }
}

namespace {
/// Reads the sources of one run of a build.
class SourceReader {
public:
  SourceReader(Machine &M, const LinkedBuild &Linked, Reachability *DryRun)
      : M(M), Linked(Linked), B(Linked.Of), DryRun(DryRun) {}

  std::vector<Document> readAll();

private:
  std::vector<Document> read(const LinkedSource &Source);
  void readFiles(const LinkedSource &Source, std::vector<Document> &Documents);
  void readWritten(const LinkedSource &Source,
                   std::vector<Document> &Documents);
  Node compileTemplate(Node Written);
  void evaluateTemplates(const LinkedSource &Source,
                         std::vector<Document> &Documents);
  void appendItems(Document D, std::vector<Document> &Documents);

  Machine &M;
  const LinkedBuild &Linked;
  Build &B;
  Reachability *DryRun;
  std::optional<Exclusions> Excluded;
};
} // namespace

void SourceReader::readFiles(const LinkedSource &Source,
                             std::vector<Document> &Documents) {
  // A command that failed may have been meant to write these files.
  if (M.HasFailed && M.MissedCommand)
    return;
  if (M.Run.isCheck() && isLeftToCommand(Linked, Source))
    throw Handoff{Handoff::AfterError};
  if (!Excluded) {
    StringRef Given = B.Context.Output;
    Excluded.emplace(B, Given.empty()  ? StringRef(Linked.Output.Folder)
                        : Given == "-" ? ""
                                       : Given);
  }
  readSourceFiles(M, B, Source.Place, Source.Syntax, *Excluded, Documents);
  if (Source.IsTemplate)
    evaluateTemplates(Source, Documents);
}

Node SourceReader::compileTemplate(Node Written) {
  auto &Known = B.Context.Templates;
  if (auto Found = Known.find(Written.loc().Offset); Found != Known.end())
    return replay(M, Found->second);
  B.Context.Files.requireUnfrozen();
  Node Record =
      makeRecord(M, [&] { return lowerEval(M, Written, {.Live = true}); });
  return replay(M, Known[Written.loc().Offset] = Record);
}

void SourceReader::evaluateTemplates(const LinkedSource &Source,
                                     std::vector<Document> &Documents) {
  for (Document &D : Documents) {
    B.Context.noteScope(D.Start, *Source.Names);
    D = {.Value = compileTemplate(D.Value),
         .Start = D.Start,
         .Environment = Source.Names,
         .Source = D.Value};
    if (DryRun)
      DryRun->reach(D.Value);
    if (M.Run.Explains)
      D.Value = trace(M.Memory, D.Value, {.Kind = Event::Source});
  }
  if (DryRun)
    return Documents.clear();
  runSteps(M, B.Context.Threads,
           {makeEvaluationStep(B.Context.Threads, /*OffersDocuments=*/false)},
           Documents);
  for (Document &D : Documents)
    D = {.Value = expandFileName(M, D.Value, *Source.Names),
         .Start = D.Start,
         .Source = D.Source};
}

void SourceReader::readWritten(const LinkedSource &Source,
                               std::vector<Document> &Documents) {
  if (DryRun)
    return;
  Node List = Source.Body.lookup("docs");
  SourceLoc Loc = List.loc();
  if (M.Run.Explains)
    List = trace(M.Memory, List, {.Kind = Event::Source});
  // A document that is written in place is the `$` of its own markers.
  if (isDeferred(List))
    List = EntryValues(M, *Source.Names).evaluate(List);
  if (List.isNull())
    return;
  for (Node Written :
       requireKind(List, Kind::Array, "'docs'", Loc).elements()) {
    Node Value = forceEveryPart(
        M, setDocument(M, makeDocumentScope(M, *Source.Names), Written));
    if (!Value.isNull())
      Documents.push_back({expandFileName(M, Value, *Source.Names),
                           Written.loc() ? Written.loc() : Loc});
  }
}

/// Appends \p D, or its items if it is a list of Kubernetes objects.
void SourceReader::appendItems(Document D, std::vector<Document> &Documents) {
  checkStack();
  Node Kind = D.Value.lookup("kind"), Items = D.Value.lookup("items");
  bool IsList = Kind.isString() && endsWith(Kind.getString(), "List");
  if (IsList && isDeferred(Items) &&
      !(Items.isArray() && Items.get(Node::Attachment::Code).isString())) {
    if (DryRun)
      DryRun->reach(Items);
    Cell &Root =
        setDocument(M, makeDocumentScope(M, Linked.Environment), D.Value);
    Items = force(M, makeCellUnder(M, Root, Node::string("items"), Items));
    D.Value = withField(M.Memory, D.Value, "items", Items);
  }
  if (!IsList || !Items.isArray())
    return Documents.push_back(D);
  for (Node Item : Items.elements())
    appendItems({.Value = Item,
                 .Start = Item.loc() ? Item.loc() : D.Start,
                 .MayHoldMarkers = D.MayHoldMarkers},
                Documents);
}

std::vector<Document> SourceReader::read(const LinkedSource &Source) {
  std::vector<Document> Documents;
  if (Source.Kind == LinkedSource::Files)
    readFiles(Source, Documents);
  else if (Source.Kind == LinkedSource::Inner)
    runInnerBuild(M, Linked, Source, DryRun, Documents);
  else if (Source.Kind == LinkedSource::Written)
    readWritten(Source, Documents);
  else
    readSharedSource(M, B, Source, Documents);
  if (Source.SplitsLists)
    for (const Document &List : std::exchange(Documents, {}))
      appendItems(List, Documents);

  enter(M, Linked, Documents);
  if (!DryRun && !Source.Steps.empty())
    runSteps(M, B.Context.Threads, Source.Steps, Documents);
  return Documents;
}

std::vector<Document> SourceReader::readAll() {
  std::vector<Document> Documents;
  Checkpoint Errors(M);
  for (const LinkedSource &Source : Linked.Sources) {
    auto Read = [&] {
      if (Documents.empty())
        Documents = read(Source);
      else
        llvm::append_range(Documents, read(Source));
    };
    if (DryRun)
      attempt(M, Restraint::NoEffects, Read);
    else
      Errors.run(Read);
  }
  Errors.passOrGoOn();
  return Documents;
}

/// A resource that is a build is run as if a source named it.
static std::vector<Node> readKustomization(Machine &M,
                                           const LinkedBuild &Linked) {
  Build &B = Linked.Of;
  Linked.Use.All.RenamesObjects = true;
  auto RunBuild = [&](StringRef Path) {
    Host &World = M.Run.World;
    StringRef Named = M.Memory.save(joinPath(
        relativePath(World.realPath(B.Root),
                     World.realPath(llvm::sys::path::parent_path(Path))),
        llvm::sys::path::filename(Path)));
    std::vector<Document> Documents;
    runInnerBuild(M, Linked,
                  {.Kind = LinkedSource::Inner,
                   .Place = {Named, Named, {}},
                   .Names = &Linked.Environment},
                  nullptr, Documents);
    std::vector<Node> Values;
    Values.reserve(Documents.size());
    for (const Document &D : Documents)
      Values.push_back(D.Value);
    return Values;
  };
  return runKustomization(
      M, B, Linked.Use.Outer ? FinalNames::LeaveOpen : FinalNames::Settle,
      RunBuild);
}

std::vector<Document> tony::readSources(Machine &M, const LinkedBuild &Linked,
                                        Reachability *DryRun) {
  Node Plain = Linked.Of.Code.documents();
  bool Kustomizes = isKustomization(Linked.Of.Code) && !DryRun;
  if (Plain.isAbsent() && !Kustomizes)
    return SourceReader(M, Linked, DryRun).readAll();
  std::vector<Document> Documents =
      makeDocuments(Kustomizes ? readKustomization(M, Linked)
                               : std::vector<Node>(Plain.elements().begin(),
                                                   Plain.elements().end()),
                    nullptr);
  for (Document &D : Documents)
    D.MayHoldMarkers = !Kustomizes;
  enter(M, Linked, Documents);
  return Documents;
}
