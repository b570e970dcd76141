//===- Printer.cpp - The step that turns documents into text --------------===//

#include "Output/Printer.h"
#include "tony/Diff/Lineage.h"

using namespace tony;

void Printer::apply(Machine &M, Document &D, size_t Index) {
  Node Written =
      Plan.Style.Comments ? keepComments(M.Memory, D.Source, D.Value) : D.Value;
  if (Plan.TakesFileNames && Written.hasTag())
    Written = Written.withTag(
        M.Memory, M.Memory.save(dropLabel(Written.tag(), "filename")),
        Written.tagRange().Loc);
  Printed[Index].Value = D.Value;
  writeDocument(M.Memory, Written, Plan.Style, Printed[Index].Text,
                &M.Warnings);
}

std::vector<OutputFile> Printer::takeFiles() {
  std::vector<OutputFile> Files;
  FileNamer Names(Plan.Naming);
  for (PrintedDocument &Next : std::exchange(Printed, {}))
    if (!Next.Value.isAbsent())
      Files.push_back({Names.nameFor(Next.Value), std::move(Next.Text)});
  return Files;
}

Delivery Printer::takeDelivery() {
  if (Plan.To == OutputPlan::Folder)
    return {Plan, takeFiles()};
  Delivery Result{Plan, {}};
  StringRef Separator = documentSeparator(Plan.Style);
  SmallVector<StringRef, 2> &Stream = Result.Files.emplace_back().Text;
  Stream.reserve(2 * Printed.size());
  for (const PrintedDocument &Next : std::exchange(Printed, {})) {
    if (!Stream.empty() && !Separator.empty() && !Next.Value.isAbsent())
      Stream.push_back(Separator);
    llvm::append_range(Stream, Next.Text);
  }
  return Result;
}
