//===- Reading.cpp - Reading many documents, on several threads -----------===//

#include "Reading.h"
#include "tony/Link/Record.h"
#include "tony/Lower/Eval.h"
#include "tony/Parse/Marker.h"
#include "tony/VM/Attempt.h"

using namespace tony;

static Node readPart(Machine &M, BuildContext &Context, const ReadRequest &R,
                     StringRef Part, bool Compiles) {
  return makeRecord(M, [&] {
    SmallVector<Node> Documents;
    Context.Files.reader(M).readPart(*R.File, Part, R.Choice, Documents);
    auto ShareOut = [&](size_t Count,
                        function_ref<Node(Machine &, size_t)> Body) {
      return Context.Threads.tryEach(M, Count, Body);
    };
    EvalOptions Options;
    if (Context.Threads.canSpread(M))
      Options.ShareOut = ShareOut;
    Checkpoint Errors(M);
    for (Node &Document : Documents)
      if (Compiles && Document.has(Node::HasTags))
        Errors.run([&] { Document = lowerEval(M, Document, Options); });
    Errors.pass();
    return makeArray(M.Memory, Documents);
  });
}

void tony::readAll(Machine &M, BuildContext &Context,
                   ArrayRef<ReadRequest *> Requests, bool Compiles) {
  // Threads pay for themselves at about this much text, or this many files.
  constexpr size_t PartSize = 128 << 10, ManyFiles = 32, GuessedSize = 4 << 10;
  Workers &Threads = Context.Threads;
  size_t Bytes = 0;
  for (const ReadRequest *R : Requests)
    Bytes += R->File                        ? R->File->Text.size()
             : Requests.size() >= ManyFiles ? GuessedSize
                                            : M.Run.World.status(R->Path).Size;
  Threads.expectInput(2 * Bytes);

  // A few large files are cut into parts, so that every thread has work.
  bool Splits =
      Threads.canSpread(M) && Requests.size() < size_t(4) * Threads.size();
  std::vector<SmallVector<StringRef>> Cuts(Splits ? Requests.size() : 0);
  Threads.forEach(
      M, Requests.size(), Bytes >= PartSize, [&](Machine &Worker, size_t I) {
        ReadRequest &R = *Requests[I];
        R.Records = {makeRecord(Worker, [&] {
          if (!R.File)
            R.File = &Context.Files.open(Worker, R.Path,
                                         joinPath(R.Folder, R.Within));
          return Node();
        })};
        R.MayHoldMarkers =
            Compiles && R.File && mayHoldNameMarkers(R.File->Text);
        if (R.File && Splits)
          Cuts[I] = Reader::split(*R.File, R.Choice, PartSize);
        if (R.File && (!Splits || Cuts[I].size() == 1))
          R.Records = {readPart(Worker, Context, R, R.File->Text, Compiles)};
      });

  SmallVector<std::pair<size_t, size_t>> Parts;
  for (size_t I = 0; I != Cuts.size(); ++I) {
    if (Cuts[I].size() < 2)
      continue;
    Requests[I]->Records.resize(Cuts[I].size());
    for (size_t Part = 0; Part != Cuts[I].size(); ++Part)
      Parts.emplace_back(I, Part);
  }
  Threads.forEach(M, Parts.size(), true, [&](Machine &Worker, size_t Next) {
    auto [I, Part] = Parts[Next];
    Requests[I]->Records[Part] =
        readPart(Worker, Context, *Requests[I], Cuts[I][Part], Compiles);
  });

  // Which errors and warnings are found must not depend on where a file was
  // cut.
  auto HasMessages = [](Node Record) { return Record.size() > 1; };
  for (ReadRequest *R : Requests)
    if (R->Records.size() > 1 && llvm::any_of(R->Records, HasMessages))
      R->Records = {readPart(M, Context, *R, R->File->Text, Compiles)};
}

void tony::appendDocuments(Machine &M, ArrayRef<Node> Records,
                           std::vector<Node> &Documents) {
  for (Node Record : Records)
    for (Node Document : replay(M, Record).elements())
      Documents.push_back(Document);
}

void tony::appendDocuments(Machine &M, const ReadRequest &Read,
                           std::vector<Document> &Documents) {
  for (Node Record : Read.Records)
    for (Node Value : replay(M, Record).elements())
      Documents.push_back({.Value = Value,
                           .Start = Value.loc(),
                           .MayHoldMarkers = Read.MayHoldMarkers});
}

std::vector<Node> tony::readDocuments(BuildContext &Context,
                                      ArrayRef<std::string> Files) {
  Machine &M = Context.Main;
  std::string StandardInput = "-";
  std::vector<Node> Documents;
  Checkpoint Errors(M);
  for (const std::string &Path : Files.empty() ? StandardInput : Files) {
    Errors.run([&] {
      ReadRequest Request{nullptr, Context.choiceFor(Path), Path, Path};
      Context.noteFormat(Request.Choice);
      if (Path == "-")
        Request.File = &Context.Files.openArgument(M, Path);
      readAll(M, Context, &Request, /*Compiles=*/false);
      appendDocuments(M, Request.Records, Documents);
    });
  }
  Errors.pass();
  return Documents;
}
