//===- TreeJobs.cpp - The verbs that take documents as they are -----------===//

#include "Jobs/Dump.h"
#include "Jobs/EditFiles.h"
#include "Jobs/Jobs.h"
#include "Jobs/Operand.h"
#include "tony/Diff/Lineage.h"
#include "tony/IR/Locating.h"
#include "tony/IR/Path.h"
#include "tony/Link/LinkPasses.h"
#include "tony/Link/Settings.h"
#include "tony/Lower/Edit.h"
#include "tony/Parse/Comments.h"
#include "tony/VM/Attempt.h"

#include "tony/Parse/Description.h"
#include "llvm/ADT/StringExtras.h"

using namespace tony;

/// These verbs take no path, pattern or patch, and write every document.
static bool isConversion(Verb Job) {
  return Job == Verb::View || Job == Verb::Dump || Job == Verb::Load;
}

bool tony::isTreeJob(Verb Job) {
  return isConversion(Job) || (Job >= Verb::Match && Job <= Verb::List);
}

namespace {

class TreeJob {
public:
  explicit TreeJob(Session &S) : S(S), M(S.Main), Opts(S.Opts) {}

  int run();

private:
  void compile(Node Operand, bool IsPatch);
  Node edit(Node Document);
  bool passes(Node N) { return Function.isNull() || edit(N).getBool(); }

  void follow(Node Document, const Path &Wanted);
  Node patch(Node Document, const DocumentChoice &Chosen);
  int processDocuments(ArrayRef<std::string> Files,
                       function_ref<void(Node)> Process);

  Session &S;
  Machine &M;
  const Options &Opts;
  /// The compiled pattern or patch, if there is one, and its lifted functions.
  Node Function, Lifted;
  Scope *Environment = nullptr;
  std::vector<Node> Results;
};

} // namespace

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

Node TreeJob::patch(Node Document, const DocumentChoice &Chosen) {
  if (!Chosen.chooses(Document))
    return Document;
  Node Result = edit(Document);
  return Opts.Style.Comments || Opts.Review.InPlace
             ? keepComments(S.Memory, Document, Result)
             : Result;
}

/// The name of a patch file that is given without `-f` is a string, and would
/// take the place of all that a file holds.
static void refuseWiping(Node Patch, Node Before, Node After) {
  if (Patch.isString() && !Patch.hasTag() && Before.isContainer() &&
      After.isString())
    fail(Patch.loc(),
         "this text would take the place of a whole document; -f reads a patch "
         "from a file, and '!insert' replaces on purpose");
}

/// Appends the comments of \p File, which holds no document.
static void appendComments(const SourceFile &File, CommentList &Comments) {
  for (StringRef Line : llvm::split(File.Text, '\n'))
    if (size_t Start = Line.find('#'); Start != StringRef::npos)
      Comments.push_back(Node::string(Line.substr(Start).rtrim()));
}

/// Returns the documents of \p Files. The comments of a file that has none go
/// above the next document, or else below the last, or else to \p Left.
static std::vector<Node>
readWithComments(Session &S, ArrayRef<std::string> Files, CommentList &Left) {
  std::string StandardInput = "-";
  std::vector<Node> Documents;
  Checkpoint Errors(S.Main);
  for (const std::string &Path : Files.empty() ? StandardInput : Files) {
    Errors.run([&] {
      const SourceFile &File = S.Files.openArgument(S.Main, Path);
      SmallVector<Node> Read;
      S.Files.reader(S.Main).read(File, S.Builds.choiceFor(Path), Read);
      if (Read.empty())
        return appendComments(File, Left);
      Read[0] = withComments(S.Memory, Read[0], CommentPlace::Above,
                             std::exchange(Left, {}));
      llvm::append_range(Documents, Read);
    });
  }
  Errors.pass();
  if (!Documents.empty())
    Documents.back() =
        withComments(S.Memory, Documents.back(), CommentPlace::Below,
                     std::exchange(Left, {}));
  return Documents;
}

/// Has \p Process fill Results from the documents of \p Files, and writes them.
int TreeJob::processDocuments(ArrayRef<std::string> Files,
                              function_ref<void(Node)> Process) {
  CommentList Left;
  Checkpoint Errors(M);
  for (Node Document : Opts.Style.Comments ? readWithComments(S, Files, Left)
                                           : readDocuments(S.Builds, Files))
    Errors.run([&] { Process(Document); });
  Errors.pass();

  OutputPlan Plan = S.Out.plan();
  Plan.Style.Brackets |= Opts.Job == Verb::Dump && !Plan.Style.Blocks;
  if (!Left.empty() && Plan.To != OutputPlan::Folder &&
      Plan.Style.Syntax != Format::JSON && !Plan.Style.Wire) {
    std::string Text;
    for (Node Comment : Left)
      Text.append(Comment.getString()).push_back('\n');
    return S.Out.deliverText(Text);
  }
  bool Found =
      !Results.empty() || Opts.Job == Verb::Patch || isConversion(Opts.Job);
  if (Opts.Job == Verb::List)
    Results = {makeArray(S.Memory, Results)};
  return S.Out.deliverDocuments(Plan, Results) || !Found;
}

int TreeJob::run() {
  ArrayRef<std::string> Files = Opts.Inputs;
  if (Opts.Job == Verb::Diff)
    return runDiffJob(S);
  bool TakesPath = Opts.Job == Verb::Get || Opts.Job == Verb::List,
       IsPatch = Opts.Job == Verb::Patch;
  StringRef What = TakesPath ? "path" : IsPatch ? "patch" : "pattern";
  if (!isConversion(Opts.Job) && Files.empty())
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
      Operand = readOperand(S, *Opts.Condition, false, "pattern");
  } else if (!isConversion(Opts.Job)) {
    Operand = readOperand(S, Files[0], Opts.OperandIsFile, What);
  }
  Files = Files.drop_front(!isConversion(Opts.Job));
  if (Opts.Emit == EmitStage::IR)
    return Dump.printTrees(Operand.isAbsent() ? readDocuments(S.Builds, Files)
                                              : std::vector{Operand});
  if (!Operand.isAbsent())
    compile(Opts.Reverse ? reverseOperand(S, Operand) : Operand, IsPatch);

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

  if (IsPatch) {
    DocumentChoice Chosen(S);
    if (Opts.Review.InPlace)
      return editFiles(S, Files, [&](Node Document) {
        Node Result = patch(Document, Chosen);
        refuseWiping(Operand, Document, Result);
        return Result;
      });
    return processDocuments(Files, [&](Node Document) {
      Results.push_back(patch(Document, Chosen));
    });
  }
  return processDocuments(Files, [&](Node Document) {
    if (TakesPath)
      follow(Document, Wanted);
    else if (Opts.Job == Verb::Dump)
      Results.push_back(makeDescription(S.Memory, Document));
    else if (Opts.Job == Verb::Load)
      Results.push_back(readDescription(S.Memory, Document, S.Run.Max));
    else if (passes(Document))
      Results.push_back(Opts.Trim ? trimToPattern(M, Document, Operand)
                                  : Document);
  });
}

int tony::runTreeJob(Session &S) { return TreeJob(S).run(); }
