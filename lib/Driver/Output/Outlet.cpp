//===- Outlet.cpp - Where results go --------------------------------------===//

#include "Output/Outlet.h"
#include "Output/Drift.h"
#include "Output/Printer.h"
#include "tony/VM/Effects.h"

#include <unistd.h>

using namespace tony;

OutputPlan Outlet::plan(const OutputSettings &Given) const {
  OutputPlan Plan;
  Plan.Path = Opts.Path.empty()  ? Given.Folder
              : Opts.Path == "-" ? ""
                                 : Opts.Path;
  if (!Plan.Path.empty()) {
    bool IsFolder = Opts.Path.empty() || Plan.Path.back() == '/' ||
                    M.Run.World.status(Plan.Path).Kind == FileKind::Folder;
    Plan.To = IsFolder ? OutputPlan::Folder : OutputPlan::File;
  }
  Plan.Confined = M.Run.Denied & FileEffect;
  Plan.TakesFileNames = Given.IsBuild || Plan.To == OutputPlan::Folder;
  Plan.Naming.Pattern = Given.Pattern;

  Plan.Style = Opts.Style;
  std::optional<Format> Named =
      Plan.To == OutputPlan::File ? formatOfPath(Plan.Path) : std::nullopt;
  Plan.Style.Syntax =
      Opts.Syntax.value_or(Named.value_or(Given.Syntax.value_or(Format::Tony)));
  Plan.Style.Color = Opts.Color.value_or(
      Plan.To == OutputPlan::StandardOutput && isatty(STDOUT_FILENO) &&
      M.Run.World.getVariable("NO_COLOR").value_or("").empty());
  Plan.Naming.Suffix =
      Given.Suffix.value_or(extensionOf(Plan.Style.Syntax).str());
  return Plan;
}

bool Outlet::hasFailed() const {
  return Opts.FailsOnWarning &&
         llvm::any_of(M.Warnings, [](const Diagnostic &D) {
           return D.Level == Severity::Warning;
         });
}

/// Appends \p Path in the way that both Make and Ninja read it.
static void appendEscaped(std::string &Out, StringRef Path) {
  if (Path.find_first_of("\n\r") != StringRef::npos)
    fail("a depfile cannot name a path that holds a line break");
  for (char C : Path) {
    if (C == ' ' || C == '#' || C == ':')
      Out += '\\';
    if (C == '$')
      Out += '$';
    Out += C;
  }
}

void Outlet::writeDepFile(const OutputPlan &Plan) const {
  StringRef Target =
      Opts.DepTarget.empty() ? StringRef(Plan.Path).rtrim('/') : Opts.DepTarget;
  std::string Text;
  appendEscaped(Text, Target);
  Text += ':';
  for (const std::string &Path : PathsRead)
    appendEscaped(Text += " \\\n  ", Path);
  Text += '\n';
  // With a rule of its own, a file that is removed does not stop Make.
  for (const std::string &Path : PathsRead) {
    appendEscaped(Text += '\n', Path);
    Text += ":\n";
  }
  check(writeOutputFile(Opts.DepFile, StringRef(Text)));
}

static void checkFlags(const OutputOptions &Opts, const OutputPlan &Plan) {
  if (Opts.Check && Plan.To == OutputPlan::StandardOutput)
    throw UsageFailure(
        "-check needs a file or folder to compare with; name it with -o");
  if (Opts.Prune && Plan.To != OutputPlan::Folder)
    throw UsageFailure("-prune needs an output folder; name it with -o DIR/");
  if (!Opts.DepFile.empty() && Opts.DepTarget.empty() && Plan.Path.empty())
    throw UsageFailure(
        "-MF needs a target; name the output with -o, or the target with -MT");
}

int Outlet::deliver(ArrayRef<Delivery> Deliveries) {
  for (const Delivery &D : Deliveries)
    checkFlags(Opts, D.Plan);
  if (hasFailed())
    return 1;
  if (Opts.Check)
    return reportDrift(M, Files, Deliveries, Opts);

  std::vector<OutputFile> Singles;
  for (const Delivery &D : Deliveries) {
    if (D.Plan.To == OutputPlan::Folder)
      check(writeOutputFolder(D.Plan.Path, D.Files,
                              {Opts.Prune, D.Plan.Confined, Threads.size()}));
    else if (D.Plan.To == OutputPlan::File)
      Singles.push_back({D.Plan.Path, D.Files[0].Text});
    else
      check(writeStandardOutput(D.Files[0].Text));
  }
  if (Singles.size() == 1)
    check(writeOutputFile(Singles[0].Name, Singles[0].Text));
  else if (!Singles.empty())
    check(replaceOutputFiles(Singles));
  if (!Opts.DepFile.empty() && !Deliveries.empty())
    writeDepFile(Deliveries[0].Plan);
  return 0;
}

int Outlet::deliverDocuments(const OutputPlan &Plan, ArrayRef<Node> Values) {
  auto Print = std::make_shared<Printer>(Plan);
  std::vector<Document> Documents = makeDocuments(Values, nullptr);
  runSteps(M, Threads, {Print}, Documents);
  return deliver(Print->takeDelivery());
}

int Outlet::deliverText(StringRef Text) {
  OutputPlan Plan = plan();
  if (Plan.To == OutputPlan::Folder)
    throw UsageFailure(
        "this output is one text, so -o must name a file, not a folder");
  return deliver(Delivery{Plan, {{"", {Text}}}});
}
