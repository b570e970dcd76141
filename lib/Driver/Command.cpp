//===- Command.cpp - Doing what a command line asks -----------------------===//

#include "tony/Driver/Command.h"
#include "Jobs/Jobs.h"
#include "tony/Kubernetes/Operators.h"
#include "tony/Lower/Edit.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/Stack/Stack.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/DocumentSet.h"
#include "tony/VM/Values.h"

#include "llvm/Support/raw_ostream.h"

#include "tony/Lower/Schema.h"
#include <unistd.h>

using namespace tony;

void tony::addStandardEntries(Registry &R) {
  addExpressionNatives(R);
  addDocumentFunctions(R);
  addBuildFunctions(R);
  addEvalTags(R);
  addEditTags(R);
  k8s::addOperators(R);
  addTemplates(R);
  addSchemaNatives(R);
  addStackTags(R);
  R.add(TagInfo{.Name = "filename",
                .Context = TagContext::Output,
                .Usage = "(NAME) DOCUMENT",
                .Help = "write the document to the file NAME",
                .MinArgs = 1,
                .MaxArgs = 1});
}

/// These verbs keep the status 1 for an answer, as grep and diff do.
static bool answersByStatus(Verb Job) {
  return Job >= Verb::Match && Job <= Verb::List;
}

static int runJob(Session &S) {
  if (S.Opts.ListTags)
    return listTags(S);
  if (S.Opts.Job == Verb::Schema)
    return runSchemaJob(S);
  if (S.Opts.Job == Verb::Check)
    return runCheckJob(S);
  if (isTreeJob(S.Opts.Job))
    return runTreeJob(S);
  return S.Opts.Job == Verb::Stack ? runStackJob(S) : runBuildJob(S);
}

/// Tony can pass for YAML with other values: there, `[a b]` is one string.
static void noteIfYAMLBecameTony(Session &S) {
  bool IsPatch = S.Opts.Job == Verb::Patch, IsBuild = S.Out.KeepsInputs;
  if ((IsPatch || IsBuild) && S.Out.WroteTonyByDefault &&
      S.Builds.HasReadYAML && !S.Builds.HasReadOther)
    S.Main.Warnings.emplace_back(
        Severity::Note, SourceRange(),
        "the sources are YAML, but the output is Tony; -y gives YAML");
}

static void printDiagnostics(Session &S, const std::optional<Failure> &Error) {
  if (S.Main.Warnings.empty() && !Error)
    return;
  bool Color = isatty(STDERR_FILENO) &&
               S.Run.World.getVariable("NO_COLOR").value_or("").empty();
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  for (const Diagnostic &D : S.takeDiagnostics(Error))
    printDiagnostic(OS, D, S.Sources, Color);
  llvm::errs() << OS.str();
}

int tony::executeCommand(const Options &Opts, Host &World,
                         const Registry &Entries, void (*Finish)(int)) {
  Session S(Opts, World, Entries);
  int Status = 1;
  std::optional<Failure> Error =
      Session::catchFailure([&] { Status = runJob(S); });
  bool IsFault =
      Error ? Error->Cause != Failure::RejectedPatch : S.Out.hasFailed();
  if ((Error && Error->Cause == Failure::Usage) ||
      (IsFault && answersByStatus(Opts.Job)))
    Status = 2;

  if (!Error)
    noteIfYAMLBecameTony(S);
  printDiagnostics(S, Error);
  if (Opts.TimePasses)
    S.Instrumentation.printTimes(llvm::errs());
  if (Opts.Statistics)
    S.Instrumentation.printStatistics(llvm::errs());
  if (Finish)
    Finish(Status);
  return Status;
}
