//===- Drift.cpp - How a result differs from what is on disk --------------===//

#include "Output/Drift.h"
#include "tony/Diff/Diff.h"
#include "tony/Link/Record.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

/// Returns the documents of \p Text as one node, or Absent if it cannot be
/// read.
static Node readForDiff(Machine &M, FileCache &Files, StringRef Name,
                        StringRef Text, Format Syntax) {
  return valueOfRecord(makeRecord(M, [&] {
    SmallVector<Node> Documents;
    Files.reader(M).read(Files.openText(M, Name.str(), Text),
                         FormatChoice::exactly(Syntax), Documents);
    return Documents.size() == 1 ? Documents[0]
                                 : makeArray(M.Memory, Documents);
  }));
}

/// Returns "" if the file at \p Path holds \p New.
static std::string describeDrift(Machine &M, FileCache &Files,
                                 const std::string &Path, StringRef New,
                                 Format Syntax) {
  if (M.Run.World.status(Path).Kind == FileKind::Missing)
    return "# " + Path + ": missing\n";
  llvm::Expected<PaddedText> Old =
      M.Run.World.readFile(Path, M.Memory, M.Run.Max.InputBytes);
  check(Old.takeError(), "cannot read '" + Path + "': ");
  if (Old->str() == New)
    return "";

  Node Before = readForDiff(M, Files, Path, Old->str(), Syntax),
       After = readForDiff(M, Files, Path, New, Syntax);
  if (Before.isAbsent() || After.isAbsent())
    return "# " + Path + ": differs, and cannot be read\n";
  Node Diff = diffNodes(M.Memory, Before, After, [&](StringRef Name) {
    return M.Run.Natives.isOperator(Name);
  });
  if (Diff.isAbsent())
    return "# " + Path + ": differs in layout or order only\n";
  // Tony cannot write an infinity, and JSON cannot write a diff.
  return "# " + Path + ": differs\n" +
         writeToString(Diff, {Syntax == Format::YAML ? Syntax : Format::Tony});
}

bool tony::reportDrift(Machine &M, FileCache &Files,
                       ArrayRef<Delivery> Deliveries, bool Prune) {
  std::string Report;
  for (const Delivery &D : Deliveries) {
    for (const OutputFile &File : D.Files) {
      std::string Path = joinPath(D.Plan.Path, File.Name);
      if (D.Plan.Confined && D.Plan.To == OutputPlan::Folder &&
          !startsWith(M.Run.World.realPath(Path),
                      M.Run.World.realPath(D.Plan.Path) + "/"))
        fail(describeRefusal("'" + Path + "'", FileEffect));
      Report += describeDrift(M, Files, Path, llvm::join(File.Text, ""),
                              D.Plan.Style.Syntax);
    }
    if (!Prune)
      continue;
    llvm::Expected<std::vector<std::string>> Stale =
        findStaleFiles(D.Plan.Path, D.Files);
    check(Stale.takeError());
    for (const std::string &Name : *Stale)
      Report += "# " + joinPath(D.Plan.Path, Name) + ": stale\n";
  }
  check(writeStandardOutput(StringRef(Report)));
  return !Report.empty();
}
