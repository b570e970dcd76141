//===- Sources.cpp - The documents that a build starts from ---------------===//

#include "BuildFiles.h"
#include "tony/IR/Locating.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"
#include "tony/VM/History.h"

using namespace tony;

static void readRemoteSource(Machine &M, Build &B, const LinkedSource &Source,
                             std::vector<Document> &Documents) {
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

/// The same, unless another variant has already run this command or request.
static void readSharedSource(Machine &M, Build &B, const LinkedSource &Source,
                             std::vector<Document> &Documents) {
  BuildContext &Context = B.Context;
  if (!Context.SharesOutputs)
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

/// Appends \p D, or its items if it is a list of Kubernetes objects.
static void appendItems(Document D, std::vector<Document> &Documents) {
  checkStack();
  Node Kind = D.Value.lookup("kind"), Items = D.Value.lookup("items");
  if (!Kind.isString() || !endsWith(Kind.getString(), "List") ||
      !Items.isArray())
    return Documents.push_back(D);
  for (Node Item : Items.elements()) {
    D.Value = Item;
    D.Start = Item.loc();
    appendItems(D, Documents);
  }
}

static std::vector<Document>
readEachSource(Machine &M, const LinkedBuild &Linked, bool IsDryRun) {
  Build &B = Linked.Of;
  StringRef Given = B.Context.Output;
  Exclusions Excluded(B, Given.empty()  ? StringRef(Linked.Output.Folder)
                         : Given == "-" ? ""
                                        : Given);
  std::vector<Document> Documents, Lists;
  Checkpoint Errors(M);
  for (const LinkedSource &Source : Linked.Sources) {
    std::vector<Document> &Into = Source.SplitsLists ? Lists : Documents;
    auto Read = [&] {
      if (Source.Kind != LinkedSource::Files)
        return readSharedSource(M, B, Source, Into);
      // A command that failed may have been meant to write these files.
      if (M.HasFailed && M.MissedCommand)
        return;
      readSourceFiles(M, B, Source.Place, Source.Syntax, Excluded, Into);
    };
    if (IsDryRun)
      attempt(M, Restraint::NoEffects, Read);
    else
      Errors.run(Read);
    for (const Document &List : std::exchange(Lists, {}))
      appendItems(List, Documents);
  }
  Errors.pass();
  return Documents;
}

std::vector<Document> tony::readSources(Machine &M, const LinkedBuild &Linked,
                                        bool IsDryRun) {
  Node Plain = Linked.Of.Code.documents();
  std::vector<Document> Documents =
      Plain.isAbsent()
          ? readEachSource(M, Linked, IsDryRun)
          : makeDocuments(llvm::to_vector(Plain.elements()), nullptr);
  Node Names = Linked.Environment.Environment->Value;
  bool HasNames = !Names.isObject() || !Names.empty();
  for (Document &D : Documents) {
    D.Environment = &Linked.Environment;
    D.MayHoldMarkers = HasNames && (D.MayHoldMarkers || !Plain.isAbsent());
  }
  if (M.Run.Explains)
    for (Document &D : Documents)
      D.Value = trace(M.Memory, D.Value,
                      {.Kind = Event::Source, .Home = &Linked.Environment});
  return Documents;
}
