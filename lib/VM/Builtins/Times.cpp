//===- Times.cpp - Functions and methods of times and durations -----------===//

#include "Support.h"
#include "Time.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace tony;
using namespace tony::builtins;

static constexpr int64_t NanosPerMinute = 60 * NanosPerSecond;
static constexpr int64_t NanosPerHour = 60 * NanosPerMinute;
/// 0001-01-01 00:00 UTC.
static constexpr WideNanos ZeroTime = WideNanos(-62135596800) * NanosPerSecond;

//===--- Making values ----------------------------------------------------===//

/// Takes one number and its unit off the front of \p Text.
static std::optional<WideNanos> takeDurationPart(StringRef &Text) {
  auto Take = [&](function_ref<bool(char)> Test) {
    StringRef Taken = Text.take_while(Test);
    Text = Text.drop_front(Taken.size());
    return Taken;
  };
  StringRef Whole = Take(llvm::isDigit);
  StringRef Fraction = Text.consume_front(".") ? Take(llvm::isDigit) : "";
  int64_t Unit = llvm::StringSwitch<int64_t>(
                     Take([](char C) { return C != '.' && !llvm::isDigit(C); }))
                     .Case("ns", 1)
                     .Cases("us", "\u00B5s", "\u03BCs", 1000)
                     .Case("ms", 1'000'000)
                     .Case("s", NanosPerSecond)
                     .Case("m", NanosPerMinute)
                     .Case("h", NanosPerHour)
                     .Default(0);
  uint64_t Count = 0;
  if (!Unit ||
      (Whole.empty() ? Fraction.empty() : Whole.getAsInteger(10, Count)))
    return std::nullopt;
  int64_t Rest = 0;
  for (char Digit : llvm::reverse(Fraction))
    Rest = (Rest + (Digit - '0') * Unit) / 10;
  return WideNanos(Count) * Unit + Rest;
}

std::optional<int64_t> tony::parseDuration(StringRef Text) {
  bool Negative = !Text.consume_front("+") && Text.consume_front("-");
  if (Text == "0")
    return 0;
  WideNanos Total = 0;
  do {
    std::optional<WideNanos> Part = takeDurationPart(Text);
    if (!Part)
      return std::nullopt;
    Total += *Part;
    if (Total - Negative > INT64_MAX)
      return std::nullopt;
  } while (!Text.empty());
  return int64_t(Negative ? -Total : Total);
}

static Node makeDuration(Machine &, Arguments Args) {
  std::optional<int64_t> Nanos = parseDuration(Args[0].getString());
  if (!Nanos)
    fail("the string is not a duration such as '1h30m'; the units are ns, us, "
         "ms, s, m and h");
  return duration(*Nanos);
}

static Node zoneNode(const Zone &Z) {
  return Node::reference(Kind::Zone, &Z, 0);
}

static Node makeZone(Machine &M, Arguments Args) {
  return zoneNode(namedZone(M, Args[0].getString()));
}

static Node now(Machine &M, Arguments Args) {
  const Zone &Z = Args.empty() ? localZone(M) : toZone(Args[0]);
  return Time::fromNanos(readClock(M), Z).toNode(M);
}

static Node readByLayout(Machine &M, StringRef Text, StringRef Layout,
                         const Zone &Z) {
  std::optional<Time> T = parseTime(M, Text, Layout, Z);
  if (!T)
    fail("the string does not fit the layout, or is no real date");
  return T->toNode(M);
}

static Node date(Machine &M, Arguments Args) {
  const Zone *Z = &utcZone(M);
  if (Args[0].is(Kind::Zone) && Args.size() > 1) {
    Z = &toZone(Args[0]);
    Args = Args.drop_front();
  }
  StringRef Text = Args[0].getString();
  if (Args.size() == 3)
    Z = &namedZone(M, Args[2].getString());
  if (Args.size() > 1)
    return readByLayout(M, Text, Args[1].getString(), *Z);

  for (StringRef Layout :
       {"2006-01-02", "15:04:05", "2006-01-02 15:04:05",
        "2006-01-02T15:04:05Z07:00", "02 Jan 06 15:04 MST",
        "Monday, 02-Jan-06 15:04:05 MST", "Mon, 02 Jan 2006 15:04:05 MST"})
    if (std::optional<Time> T = parseTime(M, Text, Layout, *Z))
      return T->toNode(M);
  fail("the string is no date in a usual layout; a second argument gives one");
}

//===--- Methods ----------------------------------------------------------===//

template <int64_t Civil::*Field>
static Node civilField(Machine &, Arguments A) {
  return Node::integer(toTime(A[0]).civil().*Field);
}

static Node month(Machine &, Arguments Args) {
  return Node::scalar(Kind::Month, toTime(Args[0]).civil().Month);
}

static Node weekday(Machine &, Arguments Args) {
  return Node::scalar(Kind::Weekday, toTime(Args[0]).civil().weekday());
}

static Node yearDay(Machine &, Arguments Args) {
  return Node::integer(toTime(Args[0]).civil().yearDay());
}

static Node nanosecond(Machine &, Arguments Args) {
  return Node::integer(toTime(Args[0]).Nanoseconds);
}

template <int64_t Unit> static Node sinceEpoch(Machine &, Arguments Args) {
  const Time &T = toTime(Args[0]);
  return Node::integer(wrappingAdd(
      wrappingMul(T.Seconds, NanosPerSecond / Unit), T.Nanoseconds / Unit));
}

static Node addToTime(Machine &M, Arguments Args) {
  return toTime(Args[0]).plus(toDuration(Args[1])).toNode(M);
}

static Node subtractTimes(Machine &, Arguments Args) {
  return duration(toTime(Args[0]).since(toTime(Args[1])));
}

static Node compareTimes(Machine &, Arguments Args) {
  const Time &A = toTime(Args[0]), &B = toTime(Args[1]);
  return Node::integer((A > B) - (A < B));
}

template <int Order> static Node comparesAs(Machine &M, Arguments Args) {
  return Node::boolean(compareTimes(M, Args).getInt() == Order);
}

static Node isZero(Machine &, Arguments Args) {
  return Node::boolean(toTime(Args[0]).toNanos() == ZeroTime);
}

static Node addDate(Machine &M, Arguments Args) {
  const Time &T = toTime(Args[0]);
  auto Count = [&](size_t Index) {
    int64_t Value = toCount(Args[Index]);
    if (Value < INT32_MIN || Value > INT32_MAX)
      fail("the time is out of range");
    return Value;
  };
  Civil Wall = T.civil();
  Wall.Year += Count(1);
  Wall.Month += Count(2);
  Wall.Day += Count(3);
  return Time::fromCivil(Wall, T.Nanoseconds, *T.In).toNode(M);
}

static Node inZone(Machine &M, Arguments Args) {
  WideNanos Nanos = toTime(Args[0]).toNanos();
  return Time::fromNanos(Nanos, Args.size() > 1 ? toZone(Args[1]) : utcZone(M))
      .toNode(M);
}

static Node location(Machine &, Arguments Args) {
  return zoneNode(*toTime(Args[0]).In);
}

/// `Truncate`, or if \p Nearest `Round`, of a time or a duration.
template <bool Nearest> static Node toMultiple(Machine &M, Arguments Args) {
  if (!isTime(Args[0]) && !isDuration(Args[0]))
    failExpected("a time or a duration", Args[0]);
  WideNanos Unit = toDuration(Args[1]);
  if (Unit <= 0)
    return Args[0];
  auto Round = [&](WideNanos Value) {
    WideNanos Excess = (Value % Unit + Unit) % Unit;
    return Value - Excess + (Nearest && 2 * Excess >= Unit ? Unit : 0);
  };
  if (isTime(Args[0])) {
    const Time &T = toTime(Args[0]);
    return Time::fromNanos(Round(T.toNanos() - ZeroTime) + ZeroTime, *T.In)
        .toNode(M);
  }
  WideNanos Span = toDuration(Args[0]);
  return duration(int64_t(std::clamp<WideNanos>(
      Span < 0 ? -Round(-Span) : Round(Span), INT64_MIN, INT64_MAX)));
}

static Node format(Machine &M, Arguments Args) {
  const Time &T = toTime(Args[0]);
  return newString(M, formatTime(T, Args[1].getString()));
}

static Node toText(Machine &M, Arguments Args) {
  Node N = Args[0];
  // The `.Type` of a document node is a string that has this method.
  static constexpr StringLiteral NodeTypes[] = {"Null",   "Bool",  "Number",
                                                "String", "Array", "Object"};
  if (N.isString() && llvm::is_contained(NodeTypes, N.getString()))
    return N;
  if (N.kind() < Kind::Time || N.kind() > Kind::Zone)
    fail(describe(N) + " has no such method; string() converts any value");
  return newString(M, displayTimeValue(N));
}

template <int64_t Unit> static Node inUnits(Machine &, Arguments Args) {
  int64_t Nanos = toDuration(Args[0]), Whole = Nanos / Unit;
  if (Unit < NanosPerSecond)
    return Node::integer(Whole);
  return Node::real(double(Whole) + double(Nanos % Unit) / Unit);
}

static Node absoluteDuration(Machine &, Arguments Args) {
  return duration(std::abs(std::max(toDuration(Args[0]), -INT64_MAX)));
}

// What depends on the clock or on the zone database is Impure, so that no
// answer from the compiling machine ends up in a .tbc file.
void builtins::addTimes(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"now", 0, 1, now, Impure},
      {"date", 1, 3, date, Impure},
      {"timezone", 1, 1, makeZone, Impure},
      {"duration", 1, 1, makeDuration},
  };
  static constexpr NativeInfo Methods[] = {
      {"Year", 1, 1, civilField<&Civil::Year>},
      {"Month", 1, 1, month},
      {"Day", 1, 1, civilField<&Civil::Day>},
      {"Hour", 1, 1, civilField<&Civil::Hour>},
      {"Minute", 1, 1, civilField<&Civil::Minute>},
      {"Second", 1, 1, civilField<&Civil::Second>},
      {"Nanosecond", 1, 1, nanosecond},
      {"Weekday", 1, 1, weekday},
      {"YearDay", 1, 1, yearDay},
      {"Unix", 1, 1, sinceEpoch<NanosPerSecond>},
      {"UnixMilli", 1, 1, sinceEpoch<1'000'000>},
      {"UnixMicro", 1, 1, sinceEpoch<1000>},
      {"UnixNano", 1, 1, sinceEpoch<1>},
      {"Add", 2, 2, addToTime},
      {"Sub", 2, 2, subtractTimes},
      {"Before", 2, 2, comparesAs<-1>},
      {"Equal", 2, 2, comparesAs<0>},
      {"After", 2, 2, comparesAs<1>},
      {"Compare", 2, 2, compareTimes},
      {"IsZero", 1, 1, isZero},
      {"AddDate", 4, 4, addDate},
      {"In", 2, 2, inZone},
      {"UTC", 1, 1, inZone},
      {"Location", 1, 1, location},
      {"Truncate", 2, 2, toMultiple<false>},
      {"Round", 2, 2, toMultiple<true>},
      {"Format", 2, 2, format},
      {"String", 1, 1, toText},
      {"Hours", 1, 1, inUnits<NanosPerHour>},
      {"Minutes", 1, 1, inUnits<NanosPerMinute>},
      {"Seconds", 1, 1, inUnits<NanosPerSecond>},
      {"Milliseconds", 1, 1, inUnits<1'000'000>},
      {"Microseconds", 1, 1, inUnits<1000>},
      {"Nanoseconds", 1, 1, inUnits<1>},
      {"Abs", 1, 1, absoluteDuration},
  };
  R.add(Vocabulary::Expression, Functions);
  R.add(Vocabulary::Method, Methods);
}

//===--- Templates --------------------------------------------------------===//

static Node toDate(Machine &M, Arguments Args) {
  StringRef Layout = Args[0].getString();
  return readByLayout(M, Args[1].getString(), Layout, localZone(M));
}

static Node unixEpoch(Machine &M, Arguments Args) {
  return newString(M, std::to_string(toTime(Args[0]).Seconds));
}

static Node formatInZone(Machine &M, Arguments Args) {
  StringRef Layout = Args[0].getString();
  if (!isTime(Args[1]) && !Args[1].isInt())
    failExpected("a time or an integer", Args[1]);
  WideNanos Nanos = isTime(Args[1])
                        ? toTime(Args[1]).toNanos()
                        : WideNanos(Args[1].getInt()) * NanosPerSecond;
  const Zone &Z =
      Args.size() > 2 ? namedZone(M, Args[2].getString()) : localZone(M);
  return newString(M, formatTime(Time::fromNanos(Nanos, Z), Layout));
}

void builtins::addTemplateTimes(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"now", 0, 0, now, Impure},
      {"toDate", 2, 2, toDate, Impure},
      {"unixEpoch", 1, 1, unixEpoch},
      {"date", 2, 2, formatInZone, Impure},
      {"dateInZone", 3, 3, formatInZone, Impure},
  };
  R.add(Vocabulary::Template, Functions);
}
