//===- LoopFlags.cpp - The flags for watching a command -------------------===//

#include "FlagSet.h"
#include "tony/VM/Values.h"

using namespace tony;

void tony::addLoopFlags(FlagSet &Flags) {
  LoopOptions &Loop = Flags.Opts.Loop;
  Flags.text("loop", "COMMAND",
             "run COMMAND again and again, and print each change of its output",
             Loop.Command);
  Flags.single(
      "loopEvery", "DURATION", "how often -loop runs it (1s)",
      [&](StringRef Text) {
        Loop.Nanoseconds = parseDuration(Text);
        if (Loop.Nanoseconds.value_or(0) <= 0)
          Flags.refuse(
              "-loopEvery takes a positive duration, such as 500ms, 90s or 5m");
      });
  Flags.single("loopLim", "N", "how many times -loop runs it (no limit)",
               [&](StringRef Text) {
                 if (Text.getAsInteger(10, Loop.Rounds.emplace()))
                   Flags.refuse("-loopLim takes a whole number");
               });
}

void tony::checkLoopFlags(FlagSet &Flags) {
  const Options &Opts = Flags.Opts;
  const LoopOptions &Loop = Opts.Loop;
  if (!Loop.Command && (Loop.Nanoseconds || Loop.Rounds))
    Flags.refuse(Twine(Loop.Nanoseconds ? "-loopEvery" : "-loopLim") +
                 " needs -loop COMMAND");
  if (Loop.Command &&
      (Opts.Review.Report || Opts.Check || Opts.Emit != EmitStage::Result))
    Flags.refuse("-loop prints diffs as they come, so it takes no -report, "
                 "-check or -emit");
}
