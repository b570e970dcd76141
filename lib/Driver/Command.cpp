//===- Command.cpp - Doing what a command line asks -----------------------===//

#include "tony/Driver/Command.h"
#include "Delivery.h"
#include "Jobs.h"
#include "tony/Diff/JSONPatch.h"
#include "tony/Lower/Edit.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/Stack/Stack.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/Values.h"

#include "llvm/Support/raw_ostream.h"

#include <unistd.h>

using namespace tony;

void tony::addStandardEntries(Registry &R) {
  addExpressionNatives(R);
  addDocumentFunctions(R);
  addEvalTags(R);
  addEditTags(R);
  addTemplates(R);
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
  if (S.Opts.Job == Verb::View || answersByStatus(S.Opts.Job))
    return runTreeJob(S);
  return S.Opts.Job == Verb::Stack ? runStackJob(S) : runProgramJob(S);
}

static void printDiagnostics(Session &S) {
  if (S.Main.Warnings.empty() && S.Errors.empty())
    return;
  bool Color = isatty(STDERR_FILENO) &&
               S.Run.World.getVariable("NO_COLOR").value_or("").empty();
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  for (const Diagnostic &D : S.takeDiagnostics())
    printDiagnostic(OS, D, S.Sources, Color);
  llvm::errs() << OS.str();
}

int tony::executeCommand(const Options &Opts, Host &World,
                         const Registry &Entries, void (*Finish)(int)) {
  Session S(Opts, World, Entries);
  int Status = 1;
  bool IsAnswer = false;
  try {
    Status = runJob(S);
  } catch (const UsageFailure &Error) {
    S.Errors.push_back(Error);
    Status = 2;
  } catch (const JSONPatchRejection &Error) {
    S.Errors.push_back(Error);
    IsAnswer = true;
  } catch (const Failure &Error) {
    S.Errors.push_back(Error);
  } catch (const std::bad_alloc &) {
    S.Errors.emplace_back(Severity::Error, SourceRange(), "out of memory");
  }
  if (hasFailed(S) && answersByStatus(Opts.Job) && !IsAnswer)
    Status = 2;

  printDiagnostics(S);
  if (Opts.TimePasses)
    S.Instrumentation.printTimes(llvm::errs());
  if (Opts.Statistics)
    S.Instrumentation.printStatistics(llvm::errs());
  if (Finish)
    Finish(Status);
  return Status;
}
