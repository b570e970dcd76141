//===- TemplateDurations.cpp - Durations in templates ---------------------===//

#include "TemplateExtras.h"
#include "Time.h"

using namespace tony;
using namespace tony::builtins;

static int64_t requireDuration(Node Text) {
  if (std::optional<int64_t> Nanos = parseDuration(Text.getString()))
    return *Nanos;
  fail("the string is not a duration, such as '1h30m'");
}

static Node dateModify(Machine &M, Arguments Args) {
  return toTime(Args[1]).plus(requireDuration(Args[0])).toNode(M);
}

static Node fromSeconds(Machine &M, Arguments Args) {
  int64_t Seconds = 0;
  if (!Args[0].isString())
    Seconds = toInteger(Args[0]);
  else if (Args[0].getString().getAsInteger(10, Seconds))
    fail("the string is not a number of seconds");
  return newString(M, formatDuration(wrappingMul(Seconds, NanosPerSecond)));
}

/// Keeps the largest unit that the duration is more than one of.
static Node durationRound(Machine &M, Arguments Args) {
  constexpr uint64_t Day = 86400;
  static constexpr std::pair<uint64_t, const char *> Units[] = {
      {365 * Day, "y"}, {30 * Day, "mo"}, {Day, "d"},
      {3600, "h"},      {60, "m"},        {1, "s"}};
  int64_t Nanos =
      Args[0].isString() ? requireDuration(Args[0]) : toInteger(Args[0]);
  uint64_t Length = Nanos < 0 ? -uint64_t(Nanos) : Nanos;
  for (auto [Seconds, Name] : Units)
    if (uint64_t Unit = Seconds * NanosPerSecond; Length > Unit)
      return newString(M, std::to_string(Length / Unit) + Name);
  return Node::string("0s");
}

static Node htmlDate(Machine &M, Arguments Args) {
  SmallVector<Node, 3> All{Node::string("2006-01-02")};
  llvm::append_range(All, Args);
  return callFunction(M, Args.size() == 1 ? "date" : "dateInZone", All);
}

void builtins::addTemplateDurations(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"dateModify", 2, 2, dateModify, Impure},
      {"duration", 1, 1, fromSeconds},
      {"durationRound", 1, 1, durationRound},
      {"htmlDate", 1, 1, htmlDate, Impure},
      {"htmlDateInZone", 2, 2, htmlDate, Impure},
  };
  R.add(Vocabulary::Template, Functions);
}
