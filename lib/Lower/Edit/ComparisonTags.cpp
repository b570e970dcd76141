//===- ComparisonTags.cpp - !lt, !le, !gt and !ge -------------------------===//
//
// Numbers are compared as exact decimals, so that 3 is at least a tenth of 30
// and no integer is rounded to meet a float.
//
//===----------------------------------------------------------------------===//

#include "EditBuilder.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <chrono>
#include <cmath>

using namespace tony;

namespace {

/// Sign * 0.Digits * 10^Exponent, with no zero at either end of the digits.
struct Decimal {
  int Sign = 0;
  std::string Digits;
  int64_t Exponent = 0;

  static std::optional<Decimal> parse(StringRef Text);
  static Decimal of(Node Number);
  Decimal operator*(const Decimal &Other) const;
  int compare(const Decimal &Other) const;
  bool isMultipleOf(const Decimal &Step) const;
};

} // namespace

static StringRef takeDigits(StringRef &Text) {
  StringRef Digits = Text.take_while(llvm::isDigit);
  Text = Text.drop_front(Digits.size());
  return Digits;
}

std::optional<Decimal> Decimal::parse(StringRef Text) {
  int Sign = Text.consume_front("-") ? -1 : 1;
  if (Sign > 0)
    Text.consume_front("+");
  StringRef Whole = takeDigits(Text);
  std::string All =
      (Whole + (Text.consume_front(".") ? takeDigits(Text) : "")).str();
  int32_t Exponent = 0;
  if (Text.consume_front_insensitive("e")) {
    Text.consume_front("+");
    if (Text.consumeInteger(10, Exponent))
      return std::nullopt;
  }
  if (All.empty() || !Text.empty())
    return std::nullopt;
  StringRef Digits = StringRef(All).ltrim('0');
  if (Digits.empty())
    return Decimal();
  int64_t Leading = All.size() - Digits.size();
  return Decimal{Sign, Digits.rtrim('0').str(),
                 Exponent + int64_t(Whole.size()) - Leading};
}

Decimal Decimal::of(Node Number) {
  constexpr int64_t Infinite = int64_t(1) << 60;
  if (Number.isInt())
    return *parse(std::to_string(Number.getInt()));
  if (!Number.isFloat()) {
    if (std::optional<Decimal> Value = parse(Number.getBigNumber()))
      return *Value;
    fail("the exponent of a number is too large to compare");
  }
  double Value = Number.getFloat();
  if (std::isinf(Value))
    return {Value < 0 ? -1 : 1, "1", Infinite};
  // A small float means its shortest digits, and a large one is a whole number.
  char Text[320];
  auto End = std::abs(Value) < 0x1p53
                 ? std::to_chars(Text, std::end(Text), Value)
                 : std::to_chars(Text, std::end(Text), Value,
                                 std::chars_format::fixed, 0);
  return *parse(StringRef(Text, End.ptr - Text));
}

Decimal Decimal::operator*(const Decimal &Other) const {
  if (!Sign || !Other.Sign)
    return {};
  size_t Length = Digits.size() + Other.Digits.size();
  llvm::SmallString<40> Product;
  (llvm::APInt(4 * Length, Digits, 10) *
   llvm::APInt(4 * Length, Other.Digits, 10))
      .toStringUnsigned(Product);
  return {Sign * Other.Sign, Product.str().rtrim('0').str(),
          Exponent + Other.Exponent - int64_t(Length - Product.size())};
}

int Decimal::compare(const Decimal &Other) const {
  if (Sign != Other.Sign)
    return Sign < Other.Sign ? -1 : 1;
  if (Exponent != Other.Exponent)
    return Exponent < Other.Exponent ? -Sign : Sign;
  return Sign * StringRef(Digits).compare(Other.Digits);
}

bool Decimal::isMultipleOf(const Decimal &Step) const {
  if (!Sign || !Step.Sign)
    return !Sign;
  // The digits end in no zero, so they cannot make up for a lower last place.
  int64_t Shift = (Exponent - int64_t(Digits.size())) -
                  (Step.Exponent - int64_t(Step.Digits.size()));
  if (Shift < 0)
    return false;
  // Zeros help only while the step has factors of 2 or 5 left.
  std::string Scaled =
      Digits +
      std::string(std::min<size_t>(Shift, 4 * Step.Digits.size()), '0');
  size_t Bits = 4 * std::max(Scaled.size(), Step.Digits.size());
  return llvm::APInt(Bits, Scaled, 10)
             .urem(llvm::APInt(Bits, Step.Digits, 10)) == 0;
}

/// Returns the seconds since 1970 and the fraction's digits of an RFC 3339
/// time.
static std::optional<std::pair<int64_t, StringRef>> parseInstant(Node N) {
  StringRef Text = N.isString() ? N.getString() : "";
  bool Good = true;
  auto Field = [&](size_t Width, int Most, StringRef After) {
    int Value = 0;
    StringRef Digits = takeDigits(Text);
    Good = Good && Digits.size() == Width && !Digits.getAsInteger(10, Value) &&
           Value <= Most && Text.consume_front_insensitive(After);
    return Value;
  };
  using namespace std::chrono;
  year Year(Field(4, 9999, "-"));
  month Month(Field(2, 12, "-"));
  year_month_day Date(Year, Month, day(Field(2, 31, "T")));
  int64_t Seconds = Field(2, 23, ":") * 3600;
  Seconds += Field(2, 59, ":") * 60;
  Seconds += Field(2, 60, "");
  StringRef Fraction = Text.consume_front(".") ? takeDigits(Text) : "0";
  if (bool East = Text.consume_front("+"); East || Text.consume_front("-")) {
    int Offset = Field(2, 23, ":") * 3600;
    Offset += Field(2, 59, "") * 60;
    Seconds -= East ? Offset : -Offset;
  } else {
    Good = Good && Text.consume_front_insensitive("Z");
  }
  if (!Good || !Text.empty() || Fraction.empty() || !Date.ok())
    return std::nullopt;
  return std::pair(sys_days(Date).time_since_epoch().count() * int64_t(86400) +
                       Seconds,
                   Fraction.rtrim('0'));
}

/// (bound, scale): the bound, once it is known to be one.
static Node checkBound(Machine &, ArrayRef<Node> Args) {
  if (!Args[0].isNumber() && !parseInstant(Args[0]))
    fail("a comparison takes a number or a string that holds an RFC 3339 time");
  if (Args[0].isString() && !Args[1].isNull())
    fail("a time cannot be scaled");
  return Args[0];
}

/// (node, bound, scale): -1, 0 or 1, or null if the two cannot be compared.
static Node compare(Machine &, ArrayRef<Node> Args) {
  Node N = Args[0], Bound = Args[1];
  if (N.isInt() && Bound.isInt() && Args[2].isNull())
    return Node::integer((N.getInt() > Bound.getInt()) -
                         (N.getInt() < Bound.getInt()));
  if (Bound.isString()) {
    auto Left = parseInstant(N), Right = parseInstant(Bound);
    return Left && Right ? Node::integer((*Right < *Left) - (*Left < *Right))
                         : Node::null();
  }
  auto IsNaN = [](Node X) { return X.isFloat() && std::isnan(X.getFloat()); };
  if (!N.isNumber() || IsNaN(N) || IsNaN(Bound))
    return Node::null();
  Decimal Scaled = Decimal::of(Bound);
  if (!Args[2].isNull())
    Scaled = Scaled * Decimal::parse(Args[2].getString()).value_or(Decimal());
  return Node::integer(Decimal::of(N).compare(Scaled));
}

/// (node, step): whether it is a multiple, or null if it is no number.
static Node isMultiple(Machine &, ArrayRef<Node> Args) {
  Node N = Args[0];
  if (!N.isNumber())
    return Node::null();
  return Node::boolean((!N.isFloat() || std::isfinite(N.getFloat())) &&
                       Decimal::of(N).isMultipleOf(Decimal::of(Args[1])));
}

static Operand lowerBound(MatchSite &S, Node Scale) {
  EditBuilder &B = S.B;
  if (OperatorUse Use = B.findOperator(S.Arg, TagContext::Match);
      Use.Self.Name == "get-path") {
    OperatorSite Inner(B, Use, S.Subject);
    Operand Bound = lowerPathValue(Inner);
    return B.op("compare.check", S.Range, Bound, B.constant(Scale));
  }
  Term Bound = S.fixed();
  return B.compute(S.Range, [&](FunctionBuilder &Into) {
    Operand Value = B.emitData(Into, Bound, EvalTags::Run);
    return callOrFold(Into, "compare.check", S.Range,
                      {Value, Into.constant(Scale)});
  });
}

/// Matches when the order is \p Side, or 0 if \p OrEqual.
template <int Side, bool OrEqual> static void lowerComparison(MatchSite &S) {
  if (!S.Args.empty() && !Decimal::parse(S.Args[0]))
    fail(S.Range,
         "the argument of '!" + S.Self.Name + "' must be a decimal number");
  EditBuilder &B = S.B;
  Node Scale = S.Args.empty() ? Node::null() : Node::string(S.Args[0]);
  Operand Bound = lowerBound(S, Scale);
  Operand Order =
      B.call("compare", S.Range, {S.Subject, Bound, B.constant(Scale)});
  Operand Matched = B.newLabel();
  if (OrEqual)
    B.emit(Opcode::JumpIfSame, S.Range,
           {Order, B.constant(Node::integer(0)), Matched});
  B.emit(Opcode::JumpUnlessSame, S.Range,
         {Order, B.constant(Node::integer(Side)), S.Fail});
  B.bind(Matched);
}

void tony::addComparisonTags(Registry &R) {
  static constexpr NativeInfo Natives[] = {
      {"compare.check", 2, 2, checkBound, NativeInfo::Lazy},
      {"compare", 3, 3, compare, NativeInfo::Lazy},
      {"is.multiple", 2, 2, isMultiple, NativeInfo::Lazy},
  };
  static constexpr TagInfo Tags[] = {
      matchTag("lt", "(SCALE) V", "the node is less than V, a number or a time",
               lowerComparison<-1, false>, 0, 1),
      matchTag("le", "(SCALE) V", "the node is at most V",
               lowerComparison<-1, true>, 0, 1),
      matchTag("gt", "(SCALE) V", "the node is greater than V",
               lowerComparison<1, false>, 0, 1),
      matchTag("ge", "(SCALE) V", "the node is at least V",
               lowerComparison<1, true>, 0, 1),
  };
  R.add(Vocabulary::Internal, Natives);
  R.add(Tags);
}
