//===- TreeJobs.cpp - view, match, patch, diff, get and list --------------===//

#include "Jobs/Dump.h"
#include "Jobs/Jobs.h"
#include "tony/Diff/Diff.h"
#include "tony/IR/Locating.h"
#include "tony/IR/Path.h"
#include "tony/Link/LinkPasses.h"
#include "tony/Link/Settings.h"
#include "tony/Lower/Edit.h"
#include "tony/VM/Attempt.h"

using namespace tony;

namespace {

class TreeJob {
public:
  explicit TreeJob(Session &S) : S(S), M(S.Main), Opts(S.Opts) {}

  int run();

private:
  Node readOperand(StringRef Argument, bool IsFile, StringRef What);
  Node reverse(Node Diff);
  void compile(Node Operand, bool IsPatch);
  Node edit(Node Document);
  bool passes(Node N) { return Function.isNull() || edit(N).getBool(); }

  void follow(Node Document, const Path &Wanted);
  int diff(ArrayRef<std::string> Files);
  int write(bool Found);

  Session &S;
  Machine &M;
  const Options &Opts;
  /// The compiled pattern or patch, if there is one, and its lifted functions.
  Node Function, Lifted;
  Scope *Environment = nullptr;
  std::vector<Node> Results;
};

} // namespace

Node TreeJob::readOperand(StringRef Argument, bool IsFile, StringRef What) {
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

Node TreeJob::reverse(Node Diff) {
  return reverseDiff(S.Memory, Diff, [&](StringRef Name) {
    return S.Run.Natives.isOperator(Name);
  });
}

void TreeJob::compile(Node Operand, bool IsPatch) {
  LiftedFunctions Markers;
  if (Opts.Job == Verb::Get || Opts.Job == Verb::List)
    Function = lowerFilter(M, Opts.Inputs[0], Operand, Markers);
  else
    Function = (IsPatch ? lowerPatch : lowerPattern)(M, Operand, EditMode::Verb,
                                                     Markers);
  Lifted = makeArray(S.Memory, Markers);
}

Node TreeJob::edit(Node Document) {
  return M.edit(Function, Document, Lifted, makeDocumentScope(M, *Environment));
}

void TreeJob::follow(Node Document, const Path &Wanted) {
  Node Verdicts = Function.isNull() ? Node() : edit(Document);
  size_t Next = 0;
  Wanted.forEach(Document, [&](Node Found, ArrayRef<Node> Keys) {
    if (Verdicts.isNull() || Verdicts.elements()[Next++].getBool())
      Results.push_back(Opts.ListPaths ? makeString(S.Memory, formatPath(Keys))
                                       : Found);
    return true;
  });
}

int TreeJob::write(bool Found) {
  return S.Out.deliverDocuments(S.Out.plan(), Results) || !Found;
}

int TreeJob::diff(ArrayRef<std::string> Files) {
  if (Files.empty() || Files.size() > 2)
    throw UsageFailure("diff takes one or two files");
  Node Sides[2];
  for (size_t I = 0; I != 2; ++I) {
    StringRef Name = I < Files.size() ? StringRef(Files[I]) : "-";
    const SourceFile &File = S.Files.openArgument(M, Name);
    Sides[I] = S.Files.reader(M).readOne(File, S.Builds.choiceFor(Name));
    if (Sides[I].isAbsent())
      fail(File.Start,
           "diff needs one document in each input, and this has none");
  }
  Node Diff = diffNodes(S.Memory, Sides[0], Sides[1], [&](StringRef Name) {
    return S.Run.Natives.isOperator(Name);
  });
  if (Diff.isAbsent())
    return write(true);
  if (S.Out.plan().Style.Syntax == Format::JSON || Opts.Style.DropTags)
    fail("a diff is made of tags, so it cannot be written as JSON or without "
         "them");
  Results.push_back(Opts.Reverse ? reverse(Diff) : Diff);
  return write(false);
}

int TreeJob::run() {
  ArrayRef<std::string> Files = Opts.Inputs;
  if (Opts.Job == Verb::Diff)
    return diff(Files);
  bool TakesPath = Opts.Job == Verb::Get || Opts.Job == Verb::List,
       IsPatch = Opts.Job == Verb::Patch;
  StringRef What = TakesPath ? "path" : IsPatch ? "patch" : "pattern";
  if (Opts.Job != Verb::View && Files.empty())
    throw UsageFailure("the " + What + " is missing");

  Dumper Dump(S);
  Node Operand = Node::absent();
  Path Wanted;
  if (TakesPath) {
    locating(S.Files.openText(M, "<arg>", Files[0]).Start, [&] {
      Wanted = Path::parse(Files[0]);
      if (Opts.Job == Verb::Get && Wanted.hasWildcard())
        fail("get names one node, so its path can have no wildcard; use list");
    });
    if (Opts.Condition)
      Operand = readOperand(*Opts.Condition, false, "pattern");
  } else if (Opts.Job != Verb::View) {
    Operand = readOperand(Files[0], Opts.OperandIsFile, What);
  }
  Files = Files.drop_front(Opts.Job != Verb::View);
  if (Opts.Emit == EmitStage::IR)
    return Dump.printTrees(Operand.isAbsent() ? readDocuments(S.Builds, Files)
                                              : std::vector{Operand});
  if (!Operand.isAbsent())
    compile(Opts.Reverse ? reverse(Operand) : Operand, IsPatch);

  Node Code = makeObject(S.Memory,
                         {{Node::string(IsPatch ? "patch" : "match"), Function},
                          {Node::string("lifted"), Lifted}});
  Environment = &linkEnvironment(M, readSettings(M, Opts.Settings), "");
  bool Runs = Opts.Emit == EmitStage::Result;
  checkUnsafe(M, Runs ? IfDenied::Refuse : IfDenied::OnlyList,
              [&](Reachability &Reached) { Reached.reach(Code); });
  if (!Runs) {
    Reachability Reached(M);
    Reached.reach(Code);
    return Dump.printCode(Code, Reached);
  }
  if (!Function.isNull())
    Lifted = evaluateLifted(
        M, Lifted,
        *S.Memory.create<Cell>(nullptr, &makeDocumentScope(M, *Environment)));

  Checkpoint Errors(M);
  for (Node Document : readDocuments(S.Builds, Files)) {
    Errors.run([&] {
      if (TakesPath)
        follow(Document, Wanted);
      else if (IsPatch)
        Results.push_back(edit(Document));
      else if (passes(Document))
        Results.push_back(Opts.Trim ? trimToPattern(M, Document, Operand)
                                    : Document);
    });
  }
  Errors.pass();
  bool Found = !Results.empty() || IsPatch || Opts.Job == Verb::View;
  if (Opts.Job == Verb::List)
    Results = {makeArray(S.Memory, Results)};
  return write(Found);
}

int tony::runTreeJob(Session &S) { return TreeJob(S).run(); }
