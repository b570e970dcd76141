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
  Plan.IsTonyByDefault = !Opts.Syntax && !Named && !Given.Syntax;
  Plan.Style.Color = Opts.Color.value_or(
      Plan.To == OutputPlan::StandardOutput && isatty(STDOUT_FILENO) &&
      M.Run.World.getVariable("NO_COLOR").value_or("").empty());
  Plan.Naming.Suffix =
      Given.Suffix.value_or(extensionOf(Plan.Style.Syntax).str());
  return Plan;
}

bool Outlet::hasFailed() const {
  return llvm::any_of(M.Warnings,
                      [&](const Diagnostic &D) { return Policy.failsOn(D); });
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

void Outlet::refuseToLoseInputs(const OutputRequest &Request) {
  if (!Request.Folder)
    return Inputs.refuseToLose(M.Run, Request.Path);
  if (M.Run.World.status(Request.Path).Kind != FileKind::Folder)
    return;
  for (const OutputFile &File : Request.Files)
    Inputs.refuseToLose(M.Run, joinPath(Request.Path, File.Name));
  if (!Request.Folder->Prune)
    return;
  auto Stale = findStaleFiles(Request.Path, Request.Files);
  check(Stale.takeError());
  for (const std::string &Name : *Stale)
    Inputs.refuseToLose(M.Run, joinPath(Request.Path, Name));
}

void Outlet::write(ArrayRef<Delivery> Deliveries) {
  std::vector<OutputRequest> Requests;
  ArrayRef<StringRef> Stream;
  for (const Delivery &D : Deliveries) {
    WroteTonyByDefault |=
        D.Plan.IsTonyByDefault && D.Plan.To != OutputPlan::Folder &&
        (D.Plan.To == OutputPlan::File || !isatty(STDOUT_FILENO));
    if (D.Plan.To == OutputPlan::StandardOutput) {
      Stream = D.Files[0].Text;
      continue;
    }
    Requests.push_back({D.Plan.Path, D.Files});
    if (D.Plan.To == OutputPlan::Folder)
      Requests.back().Folder = {Opts.Prune, D.Plan.Confined, Threads.size()};
    if (KeepsInputs)
      refuseToLoseInputs(Requests.back());
  }
  OutputFile Rule;
  if (!Opts.DepFile.empty() && !Deliveries.empty()) {
    StringRef Target = Opts.DepTarget.empty()
                           ? StringRef(Deliveries[0].Plan.Path).rtrim('/')
                           : Opts.DepTarget;
    Rule.Text.push_back(M.Memory.save(Inputs.depFileFor(Target)));
    refuseToLoseInputs(
        Requests.emplace_back(OutputRequest{Opts.DepFile, Rule}));
  }
  check(writeOutputs(Requests, Stream));
}

int Outlet::deliver(ArrayRef<Delivery> Deliveries) {
  for (const Delivery &D : Deliveries)
    checkFlags(Opts, D.Plan);
  if (hasFailed())
    return 1;
  refuseLinksOut(M.Run, Opts.Path);
  refuseLinksOut(M.Run, Opts.DepFile);
  if (Opts.Check)
    return reportDrift(M, Files, Deliveries, Opts);

  write(Deliveries);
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
  Plan.IsTonyByDefault = false;
  return deliver(Delivery{Plan, {{"", {Text}}}});
}
