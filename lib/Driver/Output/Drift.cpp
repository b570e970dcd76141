//===- Drift.cpp - How a result differs from what is on disk --------------===//

#include "Output/Drift.h"
#include "tony/Diff/Report.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Link/Record.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

using namespace tony;

namespace {

/// The files of one folder that would change. They get one report, so that an
/// object whose file has a new name is still compared with its old self.
struct Drift {
  /// A line for each file.
  std::string Files;
  std::vector<FiledDocument> Before, After;
};

class DriftFinder {
public:
  DriftFinder(Machine &M, FileCache &Files, const OutputPlan &Plan)
      : M(M), Files(Files), Plan(Plan) {}

  void compare(const OutputFile &File);
  void addStale(StringRef Name);
  std::string describe(bool ShowSecrets, bool Color) const;

private:
  Node read(StringRef Path, StringRef Text);
  StringRef contentOf(const std::string &Path);
  void add(StringRef Name, StringRef Verdict, Node Before, Node After);

  Machine &M;
  FileCache &Files;
  const OutputPlan &Plan;
  llvm::MapVector<StringRef, Drift> Folders;
};

} // namespace

/// Returns an array of the documents of \p Text, or Absent if it cannot be
/// read.
Node DriftFinder::read(StringRef Path, StringRef Text) {
  return valueOfRecord(makeRecord(M, [&] {
    SmallVector<Node> Documents;
    Files.reader(M).read(Files.openText(M, Path.str(), Text),
                         FormatChoice::exactly(Plan.Style.Syntax), Documents);
    return makeArray(M.Memory, Documents);
  }));
}

StringRef DriftFinder::contentOf(const std::string &Path) {
  llvm::Expected<PaddedText> Bytes =
      M.Run.World.readFile(Path, M.Memory, M.Run.Max.InputBytes);
  check(Bytes.takeError(), "cannot read '" + Path + "': ");
  return Bytes->str();
}

/// Notes that the file \p Name differs. Either side may be Absent.
void DriftFinder::add(StringRef Name, StringRef Verdict, Node Before,
                      Node After) {
  Name = M.Memory.save(Name);
  Drift &Folder = Folders[llvm::sys::path::parent_path(Name)];
  Folder.Files +=
      ("# " + joinPath(Plan.Path, Name) + ": " + Verdict + "\n").str();
  for (auto [Documents, Side] :
       {std::pair(Before, &Folder.Before), std::pair(After, &Folder.After)})
    if (!Documents.isAbsent())
      for (Node Document : Documents.elements())
        Side->push_back({Document, Name});
}

/// Whether a link leads \p Path out of a folder that \p Plan confines it to.
static bool escapes(Machine &M, const OutputPlan &Plan, StringRef Path) {
  return Plan.Confined && Plan.To == OutputPlan::Folder &&
         !startsWith(M.Run.World.realPath(Path),
                     M.Run.World.realPath(Plan.Path) + "/");
}

void DriftFinder::compare(const OutputFile &File) {
  std::string Path = joinPath(Plan.Path, File.Name),
              New = llvm::join(File.Text, "");
  if (escapes(M, Plan, Path))
    fail(describeRefusal("'" + Path + "'", FileEffect));
  if (M.Run.World.status(Path).Kind == FileKind::Missing)
    return add(File.Name, "missing", Node::absent(), read(Path, New));
  StringRef Old = contentOf(Path);
  if (Old == New)
    return;
  Node Before = read(Path, Old), After = read(Path, New);
  if (Before.isAbsent() || After.isAbsent())
    return add(File.Name, "differs, and cannot be read", Node::absent(),
               Node::absent());
  add(File.Name,
      equalNodes(Before, After) ? "differs in layout or order only" : "differs",
      Before, After);
}

void DriftFinder::addStale(StringRef Name) {
  std::string Path = joinPath(Plan.Path, Name);
  bool CanRead = M.Run.World.status(Path).Kind == FileKind::File &&
                 !escapes(M, Plan, Path);
  add(Name, "stale", CanRead ? read(Path, contentOf(Path)) : Node::absent(),
      Node::absent());
}

std::string DriftFinder::describe(bool ShowSecrets, bool Color) const {
  std::string Text;
  for (const auto &[Name, Folder] : Folders)
    Text +=
        Folder.Files + formatReport(compareDocuments(M.Memory, Folder.Before,
                                                     Folder.After, ShowSecrets),
                                    Color);
  return Text;
}

bool tony::reportDrift(Machine &M, FileCache &Files,
                       ArrayRef<Delivery> Deliveries,
                       const OutputOptions &Opts) {
  bool Color = Opts.Color.value_or(
      isatty(STDOUT_FILENO) &&
      M.Run.World.getVariable("NO_COLOR").value_or("").empty());
  std::string Text;
  for (const Delivery &D : Deliveries) {
    DriftFinder Finder(M, Files, D.Plan);
    for (const OutputFile &File : D.Files)
      Finder.compare(File);
    if (Opts.Prune) {
      llvm::Expected<std::vector<std::string>> Stale =
          findStaleFiles(D.Plan.Path, D.Files);
      check(Stale.takeError());
      for (const std::string &Name : *Stale)
        Finder.addStale(Name);
    }
    Text += Finder.describe(Opts.ShowSecrets, Color);
  }
  check(writeStandardOutput(StringRef(Text)));
  return !Text.empty();
}
