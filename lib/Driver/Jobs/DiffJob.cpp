//===- DiffJob.cpp - The verb `diff` --------------------------------------===//

#include "Jobs/Jobs.h"
#include "Jobs/Operand.h"
#include "tony/Diff/Diff.h"
#include "tony/Diff/Report.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"

using namespace tony;

/// Returns the documents of the file or folder \p Path. Those of a folder get
/// the names of their files if \p NamesFiles is set.
static std::vector<FiledDocument> readSide(Session &S, const std::string &Path,
                                           bool IsFolder, bool NamesFiles) {
  std::vector<std::string> Names = {""};
  if (IsFolder) {
    // The folder was named, but its links and its ignore files were not.
    S.Run.Projects = {Path};
    Names = listSourceFiles(S.Builds, Path);
  }
  std::vector<FiledDocument> Documents;
  Checkpoint Errors(S.Main);
  for (const std::string &Name : Names) {
    Errors.run([&] {
      std::string File = joinPath(Path, Name);
      if (IsFolder)
        requirePath(S.Run, File, "'" + File + "'");
      StringRef Shown = NamesFiles ? S.Memory.save(Name) : "";
      for (Node Document : readDocuments(S.Builds, File))
        Documents.push_back({Document, Shown});
    });
  }
  Errors.pass();
  return Documents;
}

static int deliverReport(Session &S, ArrayRef<FiledDocument> From,
                         ArrayRef<FiledDocument> To) {
  if (S.Opts.Reverse)
    std::swap(From, To);
  Report Changes =
      compareDocuments(S.Memory, From, To, S.Opts.Review.ShowSecrets);
  WriteOptions Style = S.Out.plan().Style;
  std::string Text = Style.Syntax == Format::JSON
                         ? writeToString(reportAsJSON(S.Memory, Changes), Style)
                         : formatReport(Changes, Style.Color);
  return S.Out.deliverText(Text) || !Changes.empty();
}

static int deliverPatch(Session &S, Node From, Node To) {
  Node Diff = diffNodes(S.Memory, From, To, [&](StringRef Name) {
    return S.Run.Natives.isOperator(Name);
  });
  OutputPlan Plan = S.Out.plan();
  if (Diff.isAbsent())
    return S.Out.deliverDocuments(Plan, {});
  if (Plan.Style.Syntax == Format::JSON || S.Opts.Style.DropTags)
    fail("a diff is made of tags, so it cannot be written as JSON or without "
         "them; -report gives a list of changes, which can");
  S.Out.deliverDocuments(Plan, S.Opts.Reverse ? reverseOperand(S, Diff) : Diff);
  return 1;
}

int tony::runDiffJob(Session &S) {
  if (S.Opts.Loop.Command)
    return runDiffLoop(S);
  std::vector<std::string> Paths = S.Opts.Inputs;
  if (Paths.empty() || Paths.size() > 2)
    throw UsageFailure("diff takes one or two files");
  Paths.resize(2, "-");
  if (Paths[0] == "-" && Paths[1] == "-")
    throw UsageFailure("only one side of a diff can be standard input");
  auto IsFolder = [&](StringRef Path) {
    return Path != "-" && S.Files.kindOf(Path) == FileKind::Folder;
  };
  bool FromFolder = IsFolder(Paths[0]), ToFolder = IsFolder(Paths[1]);
  std::vector<FiledDocument> From = readSide(S, Paths[0], FromFolder, ToFolder),
                             To = readSide(S, Paths[1], ToFolder, FromFolder);
  if (S.Opts.Review.Report || FromFolder || ToFolder || From.size() != 1 ||
      To.size() != 1)
    return deliverReport(S, From, To);
  return deliverPatch(S, From[0].Value, To[0].Value);
}
