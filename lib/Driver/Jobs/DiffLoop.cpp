//===- DiffLoop.cpp - Watching a command, for `diff -loop` ----------------===//
//
// A loop may go on for ever, so each round has a session of its own, which is
// freed once the next round has been compared with it.
//
//===----------------------------------------------------------------------===//

#include "Jobs/Jobs.h"
#include "Jobs/Operand.h"
#include "tony/Diff/Diff.h"
#include "tony/VM/Effects.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <ctime>
#include <thread>

using namespace tony;

namespace {

/// One run of the command.
struct Round {
  explicit Round(Session &Whole)
      : Own(Whole.Opts, Whole.Run.World, Whole.Run.Natives, &Whole) {
    // The whole run has the warnings about the options already.
    Own.Main.Warnings.clear();
  }

  Session Own;
  Node Document;
};

} // namespace

/// Runs the command. It is the user's own, so no policy is asked.
static PaddedText runWatchedCommand(Session &S) {
  Command Watched = shellCommand(*S.Opts.Loop.Command);
  Watched.TimeoutMillis = S.Run.Max.CommandMillis;
  Watched.MaxBytes = S.Run.Max.InputBytes;
  llvm::Expected<CommandResult> Result = S.Run.World.run(Watched, S.Memory);
  check(Result.takeError(), "the command of -loop failed: ");
  if (!Result->Errors.empty())
    S.Run.World.relayErrors(Result->Errors);
  if (Result->Status != 0)
    fail("the command of -loop failed with status " + Twine(Result->Status));
  return Result->Output;
}

/// Reads \p Output as one document, or as null if it holds none.
static Node readOutput(Session &S, PaddedText Output) {
  Reader Read = S.Files.reader(S.Main);
  try {
    Node Document = Read.readOne(Read.open("<output>", Output, /*Secret=*/true),
                                 S.Builds.choiceFor("-"));
    return Document.isAbsent() ? Node::null() : Document;
  } catch (const Failure &Error) {
    // The text goes with its round, so the position is put into words now.
    fail("the output of the command of -loop is not one document: " +
         S.Sources.describe(Error.Range.Loc) + ": " + Error.Message);
  }
}

/// Spells \p Nanoseconds since 1970 as RFC 3339 does.
static std::string formatMoment(int64_t Nanoseconds) {
  constexpr int64_t PerSecond = 1'000'000'000;
  std::time_t Seconds = Nanoseconds / PerSecond;
  std::tm Parts = {};
  char Whole[32] = "";
  std::strftime(Whole, sizeof(Whole), "%FT%T", gmtime_r(&Seconds, &Parts));
  std::string Fraction;
  llvm::raw_string_ostream(Fraction)
      << llvm::format(".%09d", int(Nanoseconds % PerSecond));
  return (Whole + StringRef(Fraction).rtrim('0').rtrim('.') + "Z").str();
}

/// Returns what is printed if \p Now differs from \p Before, and else "".
static std::string describeChange(Session &S, Node Before, Node Now,
                                  const WriteOptions &Style) {
  Node Diff = diffNodes(S.Memory, Before, Now, [&](StringRef Name) {
    return S.Run.Natives.isOperator(Name);
  });
  if (Diff.isAbsent())
    return "";
  return "# difference found at " + formatMoment(S.Run.World.now()) + "\n" +
         writeToString(S.Opts.Reverse ? reverseOperand(S, Diff) : Diff, Style);
}

static void checkLoop(const Options &Opts, const OutputPlan &Plan) {
  if (!Opts.Inputs.empty())
    throw UsageFailure("-loop compares the outputs of its command, so it takes "
                       "no file, but '" +
                       Opts.Inputs[0] + "' is given");
  if (Plan.Style.Syntax == Format::JSON || Plan.Style.DropTags)
    throw UsageFailure(
        "a diff is made of tags, so -loop cannot write JSON or leave them out");
  if (Plan.To == OutputPlan::Folder)
    throw UsageFailure(
        "-loop writes one stream, so -o must name a file, not a folder");
}

int tony::runDiffLoop(Session &S) {
  using Clock = std::chrono::steady_clock;
  const LoopOptions &Loop = S.Opts.Loop;
  OutputPlan Plan = S.Out.plan();
  checkLoop(S.Opts, Plan);
  std::chrono::nanoseconds Interval(Loop.Nanoseconds.value_or(1'000'000'000));

  std::unique_ptr<Round> Last;
  Clock::time_point Started;
  std::string Written;
  for (int64_t Done = 0; Done != Loop.Rounds; ++Done) {
    if (Last)
      std::this_thread::sleep_for(Interval - (Clock::now() - Started));
    Started = Clock::now();
    auto Next = std::make_unique<Round>(S);
    Session &Own = Next->Own;
    Next->Document = readOutput(Own, runWatchedCommand(Own));
    std::string Change = describeChange(
        Own, Last ? Last->Document : Node::null(), Next->Document, Plan.Style);
    Last = std::move(Next);
    if (Change.empty())
      continue;

    bool HasFailed = S.Out.hasFailed() || Own.Out.hasFailed();
    for (const Diagnostic &Warning : Own.takeDiagnostics(std::nullopt))
      printDiagnostic(llvm::errs(), Warning, Own.Sources);
    if (HasFailed)
      return 2;
    Change.insert(0, Written.empty() ? "" : "---\n");
    // A file is replaced whole each time, so it needs the earlier changes too.
    if (Plan.To != OutputPlan::File)
      Written.clear();
    Written += Change;
    Own.Out.deliverText(Written);
  }
  return 0;
}
