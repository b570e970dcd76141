//===- Operand.cpp - A pattern or a patch on the command line -------------===//

#include "Jobs/Operand.h"
#include "tony/Diff/Diff.h"
#include "tony/Link/LinkPasses.h"
#include "tony/Link/Settings.h"
#include "tony/Lower/Edit.h"

using namespace tony;

Node tony::readOperand(Session &S, StringRef Argument, bool IsFile,
                       StringRef What) {
  Machine &M = S.Main;
  const Options &Opts = S.Opts;
  const SourceFile &File = IsFile ? S.Files.openArgument(M, Argument)
                                  : S.Files.openText(M, "<arg>", Argument);
  bool IsYAML = (Opts.InputFormat ? Opts.InputFormat : Opts.DefaultFormat) ==
                Format::YAML;
  FormatChoice Choice = FormatChoice::forProgram(IsFile ? Argument : "");
  if (IsYAML && !(IsFile && formatOfPath(Argument)))
    Choice = FormatChoice::exactly(Format::YAML);
  // Text on the command line is Tony by right, so it draws no warning.
  Choice.WarnIfAmbiguous &= IsFile;
  Node Operand = S.Files.reader(M).readOne(File, Choice);
  if (Operand.isAbsent())
    fail(File.Start, "the " + What + " is empty");
  return Operand;
}

Node tony::reverseOperand(Session &S, Node Diff) {
  return reverseDiff(S.Memory, Diff, [&](StringRef Name) {
    return S.Run.Natives.isOperator(Name);
  });
}

DocumentChoice::DocumentChoice(Session &S) : M(S.Main) {
  if (!S.Opts.Condition)
    return;
  LiftedFunctions Markers;
  Function =
      lowerPattern(M, readOperand(S, *S.Opts.Condition, false, "pattern"),
                   EditMode::Verb, Markers);
  Lifted = makeArray(S.Memory, Markers);
  Environment = &linkEnvironment(M, readSettings(M, S.Opts.Settings), "");
  checkUnsafe(M, IfDenied::Refuse, [&](Reachability &Reached) {
    Reached.reach(makeArray(S.Memory, {Function, Lifted}));
  });
  Lifted = evaluateLifted(
      M, Lifted,
      *S.Memory.create<Cell>(nullptr, &makeDocumentScope(M, *Environment)));
}

bool DocumentChoice::chooses(Node Document) const {
  return Function.isNull() ||
         M.edit(Function, Document, Lifted, makeDocumentScope(M, *Environment))
             .getBool();
}
