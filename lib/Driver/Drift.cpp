//===- Drift.cpp - How a result differs from what is on disk --------------===//

#include "Delivery.h"
#include "Record.h"
#include "tony/Diff/Diff.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

/// Returns the documents of \p Text as one node, or Absent if it cannot be
/// read.
static Node readForDiff(Session &S, StringRef Name, StringRef Text,
                        Format Syntax) {
  return valueOfRecord(makeRecord(S.Main, [&] {
    SmallVector<Node> Documents;
    S.reader(S.Main).read(S.openText(Name.str(), Text),
                          FormatChoice::exactly(Syntax), Documents);
    return Documents.size() == 1 ? Documents[0]
                                 : makeArray(S.Memory, Documents);
  }));
}

/// Returns "" if the file at \p Path holds \p New.
static std::string describeDrift(Session &S, const std::string &Path,
                                 StringRef New, Format Syntax) {
  if (S.Run.World.status(Path).Kind == FileKind::Missing)
    return "# " + Path + ": missing\n";
  llvm::Expected<PaddedText> Old =
      S.Run.World.readFile(Path, S.Memory, S.Run.Max.InputBytes);
  check(Old.takeError(), "cannot read '" + Path + "': ");
  if (Old->str() == New)
    return "";

  Node Before = readForDiff(S, Path, Old->str(), Syntax),
       After = readForDiff(S, Path, New, Syntax);
  if (Before.isAbsent() || After.isAbsent())
    return "# " + Path + ": differs, and cannot be read\n";
  Node Diff = diffNodes(S.Memory, Before, After, [&](StringRef Name) {
    return S.Run.Natives.isOperator(Name);
  });
  if (Diff.isAbsent())
    return "# " + Path + ": differs in layout or order only\n";
  // Tony cannot write an infinity, and JSON cannot write a diff.
  return "# " + Path + ": differs\n" +
         writeToString(Diff, {Syntax == Format::YAML ? Syntax : Format::Tony});
}

bool tony::reportDrift(Session &S, ArrayRef<Delivery> Deliveries) {
  std::string Report;
  for (const Delivery &D : Deliveries) {
    for (const OutputFile &File : D.Files) {
      std::string Path = joinPath(D.Plan.Path, File.Name);
      if (D.Plan.Confined && D.Plan.To == OutputPlan::Folder &&
          !startsWith(S.Run.World.realPath(Path),
                      S.Run.World.realPath(D.Plan.Path) + "/"))
        fail(describeRefusal("'" + Path + "'", FileEffect));
      Report += describeDrift(S, Path, llvm::join(File.Text, ""),
                              D.Plan.Style.Syntax);
    }
    if (!S.Opts.Prune)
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
