//===- TemplatePrinting.cpp - Printing, quoting and escaping --------------===//

#include "Shared.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Parse/Literals.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>
#include <utf8proc.h>

using namespace tony;
using namespace tony::builtins;

/// Letters, marks, numbers, punctuation, symbols and the plain space.
static bool isPrintable(char32_t Code) {
  utf8proc_category_t Category = utf8proc_category(Code);
  return Code == ' ' ||
         (Category >= UTF8PROC_CATEGORY_LU && Category <= UTF8PROC_CATEGORY_SO);
}

static std::string hexDigits(uint32_t Value, size_t Width, bool Lower) {
  std::string Digits = llvm::utohexstr(Value, Lower);
  return std::string(Width - std::min(Width, Digits.size()), '0') + Digits;
}

/// Replaces each character for which \p Escape gives some text.
static std::string
escapeText(Machine &M, StringRef Text,
           function_ref<std::string(Character, StringRef Bytes)> Escape) {
  M.chargeSteps(Text.size() / 4);
  std::string Result;
  while (!Text.empty()) {
    Character C = firstCharacter(Text);
    std::string Escaped = Escape(C, Text.take_front(C.Size));
    appendChecked(M, Result,
                  Escaped.empty() ? Text.take_front(C.Size) : Escaped);
    Text = Text.drop_front(C.Size);
  }
  return Result;
}

template <bool OnlyASCII = false>
static std::string goEscape(Character C, StringRef Bytes) {
  if (C.Code == '"' || C.Code == '\\')
    return "\\" + Bytes.str();
  if (C.Code >= '\a' && C.Code <= '\r')
    return {'\\', "abtnvfr"[C.Code - '\a']};
  if (C.isValid() && isPrintable(C.Code) && !(OnlyASCII && C.Size > 1))
    return "";
  if (C.Size == 1)
    return "\\x" + llvm::toHex(Bytes, /*LowerCase=*/true);
  return C.Size == 4 ? "\\U" + hexDigits(C.Code, 8, true)
                     : "\\u" + hexDigits(C.Code, 4, true);
}

static std::string goQuote(Machine &M, StringRef Text) {
  return '"' + escapeText(M, Text, goEscape<>) + '"';
}

//===--- printf -----------------------------------------------------------===//

namespace {

struct Verb {
  bool Left = false, Plus = false, Space = false, Zero = false, Sharp = false;
  size_t Width = 0;
  std::optional<size_t> Precision;
  char Letter = 0;
};

class Formatter {
public:
  Formatter(Machine &M, Arguments Args)
      : M(M), Format(Args[0].getString()), Args(Args.drop_front()) {}

  Node run();

private:
  Node nextArgument();
  void parseIndex();
  std::optional<int64_t> parseCount();
  Verb parseVerb();

  void pad(const Verb &V, StringRef Prefix, StringRef Text, bool MayZero);
  StringRef signOf(const Verb &V, bool Negative) const {
    return Negative ? "-" : V.Plus ? "+" : V.Space ? " " : "";
  }
  void formatValue(const Verb &V, Node Value);
  void formatLiteral(const Verb &V, Node Container);
  void formatString(const Verb &V, StringRef Text);
  void formatInteger(const Verb &V, int64_t Value);
  void formatFloat(const Verb &V, double Value);

  Machine &M;
  StringRef Format;
  Arguments Args;
  size_t Next = 0;
  bool Reordered = false;
  std::string Out;
};

} // namespace

Node Formatter::nextArgument() {
  if (Next >= Args.size())
    fail("the format needs an argument that is not there");
  return Args[Next++];
}

void Formatter::parseIndex() {
  if (!Format.consume_front("["))
    return;
  if (Format.consumeInteger(10, Next) || !Format.consume_front("]") || !Next)
    fail("the format has a malformed '[n]'");
  --Next;
  Reordered = true;
}

std::optional<int64_t> Formatter::parseCount() {
  parseIndex();
  int64_t Count;
  if (Format.consume_front("*"))
    Count = nextArgument().getInt();
  else if (Format.empty() || !llvm::isDigit(Format[0]) ||
           Format.consumeInteger(10, Count))
    return std::nullopt;
  // This is Go's bound too.
  if (Count > 1'000'000 || Count < -1'000'000)
    fail("a width or a precision cannot be more than a million");
  return Count;
}

Verb Formatter::parseVerb() {
  StringRef Flags =
      Format.take_while([](char C) { return StringRef("-+ 0#").contains(C); });
  Format = Format.drop_front(Flags.size());
  Verb V{Flags.contains('-'), Flags.contains('+'), Flags.contains(' '),
         Flags.contains('0'), Flags.contains('#')};
  int64_t Width = parseCount().value_or(0);
  V.Left |= Width < 0;
  V.Width = std::abs(Width);
  if (Format.consume_front("."))
    if (int64_t Precision = parseCount().value_or(0); Precision >= 0)
      V.Precision = Precision;
  parseIndex();
  if (Format.empty() || !StringRef("%vtsqxXdbocfFeEgG").contains(Format[0]))
    fail("the format has a verb that is not supported");
  V.Letter = Format[0];
  Format = Format.drop_front();
  return V;
}

void Formatter::pad(const Verb &V, StringRef Prefix, StringRef Text,
                    bool MayZero) {
  size_t Length = Prefix.size() + (V.Width ? countCharacters(Text) : 0);
  size_t Spare = V.Width - std::min(V.Width, Length);
  bool Zeros = MayZero && V.Zero && !V.Left;
  M.checkStringSize(Out.size() + Spare + Text.size());
  Out.append(V.Left || Zeros ? 0 : Spare, ' ');
  Out += Prefix;
  Out.append(Zeros ? Spare : 0, '0');
  Out += Text;
  Out.append(V.Left ? Spare : 0, ' ');
}

/// Under `%q`, a `#` asks for backquotes if they will do, and a `+` for ASCII.
static std::string quoteAsAsked(Machine &M, const Verb &V, StringRef Text) {
  auto FitsBackquotes = [](char C) {
    return C != '`' && C != 0x7f && (uint8_t(C) >= ' ' || C == '\t');
  };
  if (V.Letter == 'q' && V.Sharp && llvm::all_of(Text, FitsBackquotes))
    return ("`" + Text + "`").str();
  if (V.Letter == 'q' && V.Plus)
    return '"' + escapeText(M, Text, goEscape<true>) + '"';
  return goQuote(M, Text);
}

/// Writes a list or a map as `%#v` does, in Go's own syntax.
void Formatter::formatLiteral(const Verb &V, Node Container) {
  checkStack();
  SmallVector<Entry> Items;
  for (size_t I = 0; I != Container.size(); ++I)
    Items.push_back({keyAt(Container, I), childAt(Container, I)});
  if (Container.isObject())
    llvm::sort(Items, [](Entry A, Entry B) { return A.name() < B.name(); });
  Out += Container.isArray() ? "[]interface {}{" : "map[string]interface {}{";
  llvm::ListSeparator Comma;
  for (Entry Item : Items) {
    Out += Comma;
    if (Container.isObject())
      Out += goQuote(M, Item.name()) + ':';
    if (visit(M, Item.Value).isNull())
      Out += "interface {}(nil)";
    else
      formatValue(V, Item.Value);
  }
  Out += '}';
}

void Formatter::formatString(const Verb &V, StringRef Text) {
  bool IsHex = V.Letter == 'x' || V.Letter == 'X';
  if (V.Precision) {
    StringRef Rest = Text;
    for (size_t I = 0; I != *V.Precision && !Rest.empty(); ++I)
      Rest = Rest.drop_front(IsHex ? 1 : firstCharacter(Rest).Size);
    Text = Text.drop_back(Rest.size());
  }
  if (!IsHex)
    return pad(V, "",
               V.Letter == 'q' || (V.Letter == 'v' && V.Sharp)
                   ? quoteAsAsked(M, V, Text)
                   : Text,
               true);
  std::string Digits;
  for (size_t I = 0; I != Text.size(); ++I) {
    if (I && V.Space)
      Digits += ' ';
    if (V.Sharp && (!I || V.Space))
      Digits += {'0', V.Letter};
    appendChecked(M, Digits, llvm::toHex(Text.substr(I, 1), V.Letter == 'x'));
  }
  pad(V, "", Digits, true);
}

void Formatter::formatInteger(const Verb &V, int64_t Value) {
  std::string Digits;
  if (V.Letter == 'c') {
    appendCharacter(Digits, Value);
    return pad(V, "", Digits, true);
  }
  int Radix = llvm::toLower(V.Letter) == 'x' ? 16
              : V.Letter == 'o'              ? 8
              : V.Letter == 'b'              ? 2
                                             : 10;
  char Buffer[64];
  uint64_t Size = Value < 0 ? wrappingSub(0, Value) : Value;
  if (Size || V.Precision != 0)
    Digits.assign(Buffer, std::to_chars(Buffer, Buffer + 64, Size, Radix).ptr);
  if (V.Precision > Digits.size())
    Digits.insert(0, *V.Precision - Digits.size(), '0');

  std::string Prefix = signOf(V, Value < 0).str();
  if (V.Sharp && (Radix == 16 || Radix == 2))
    Prefix += {'0', V.Letter};
  else if (V.Sharp && Radix == 8 && !startsWith(Digits, "0"))
    Prefix += '0';
  pad(V, Prefix, V.Letter == 'X' ? StringRef(Digits).upper() : Digits,
      !V.Precision);
}

void Formatter::formatFloat(const Verb &V, double Value) {
  if (!std::isfinite(Value))
    return pad(V, "", displayFloat(Value), false);
  char Letter = V.Letter == 'v' ? 'g' : llvm::toLower(V.Letter);
  std::string Digits = displayFloat(std::fabs(Value));
  if (Letter != 'g' || V.Precision) {
    std::string Spec = (V.Sharp ? "%#.*" : "%.*") + std::string(1, Letter);
    int Precision = V.Precision.value_or(6);
    // A double has at most 309 digits before its point.
    Digits.resize(Precision + 320);
    Digits.resize(std::snprintf(Digits.data(), Digits.size(), Spec.c_str(),
                                Precision, std::fabs(Value)));
  }
  bool Upper = V.Letter == 'E' || V.Letter == 'G';
  pad(V, signOf(V, std::signbit(Value)),
      Upper ? StringRef(Digits).upper() : Digits, true);
}

void Formatter::formatValue(const Verb &V, Node Value) {
  Node N = visit(M, Value);
  auto Is = [&](StringRef Letters) { return Letters.contains(V.Letter); };
  if (N.isContainer() && Is("v") && V.Sharp)
    return formatLiteral(V, N);
  if (N.isArray() && !Is("v")) {
    llvm::ListSeparator Space(" ");
    Out += '[';
    for (Node Element : N.elements()) {
      Out += Space;
      formatValue(V, Element);
    }
    Out += ']';
    return;
  }

  // With `%v`, a plus asks Go for the names of fields and not for a sign.
  Verb Fitted = V;
  Fitted.Plus &= !Is("v");
  if (isInteger(N) && Is("vdboxXc"))
    return formatInteger(Fitted, toInteger(N));
  if (isNumeric(N) && Is("vfFeEgG"))
    return formatFloat(Fitted, toNumber(N));
  if (N.isString() && Is("vsqxX"))
    return formatString(V, N.getString());
  if (!Is("v") && !(N.isBool() && Is("t")) && !(N.is(Kind::Time) && Is("s")))
    fail("'%" + Twine(V.Letter) + "' cannot format " + describe(N));
  pad(V, "", display(M, N).getString(), true);
}

Node Formatter::run() {
  for (size_t At; (At = Format.find('%')) != StringRef::npos;) {
    Out += Format.take_front(At);
    Format = Format.drop_front(At + 1);
    if (Verb V = parseVerb(); V.Letter == '%')
      Out += '%';
    else
      formatValue(V, nextArgument());
  }
  if (!Reordered && Next != Args.size())
    fail("there are more arguments than the format has verbs");
  Out += Format;
  return newString(M, Out);
}

static Node printFormatted(Machine &M, Arguments Args) {
  return Formatter(M, Args).run();
}

//===--- print and its relatives ------------------------------------------===//

static std::string printed(Machine &M, Arguments Args, bool AllSpaces = false) {
  std::string Text;
  for (size_t I = 0; I != Args.size(); ++I) {
    if (I && (AllSpaces || (!Args[I].isString() && !Args[I - 1].isString())))
      Text += ' ';
    appendDisplay(M, Args[I], Text);
  }
  return Text;
}

static Node printAll(Machine &M, Arguments Args) {
  return newString(M, printed(M, Args));
}

static Node printLine(Machine &M, Arguments Args) {
  return newString(M, printed(M, Args, /*AllSpaces=*/true) + '\n');
}

static std::string htmlEscape(Character C, StringRef) {
  switch (C.Code) {
  case '<':
    return "&lt;";
  case '>':
    return "&gt;";
  case '&':
    return "&amp;";
  case '"':
    return "&#34;";
  case '\'':
    return "&#39;";
  case 0:
    return "\uFFFD";
  default:
    return "";
  }
}

static std::string jsEscape(Character C, StringRef Bytes) {
  if (StringRef("\\'\"").contains(Bytes[0]))
    return "\\" + Bytes.str();
  if (!StringRef("<>&=").contains(Bytes[0]) && isPrintable(C.Code))
    return "";
  if (C.Code <= 0xFFFF)
    return "\\u" + hexDigits(C.Code, 4, false);
  // JavaScript spells these as a pair of surrogates.
  return "\\u" + hexDigits(0xD7C0 + (C.Code >> 10), 4, false) + "\\u" +
         hexDigits(0xDC00 + (C.Code & 0x3FF), 4, false);
}

static std::string queryEscape(Character C, StringRef Bytes) {
  if (llvm::isAlnum(Bytes[0]) || StringRef("-_.~").contains(Bytes[0]))
    return "";
  std::string Escaped;
  for (char Byte : Bytes)
    Escaped += '%' + hexDigits(uint8_t(Byte), 2, false);
  return C.Code == ' ' ? "+" : Escaped;
}

template <std::string (*Escape)(Character, StringRef)>
static Node printEscaped(Machine &M, Arguments Args) {
  return newString(M, escapeText(M, printed(M, Args), Escape));
}

/// Joins the texts of the values that are not nil, each inside \p Quote.
template <char Quote> static Node joinQuoted(Machine &M, Arguments Args) {
  std::string Result;
  llvm::ListSeparator Space(" ");
  for (Node Value : Args) {
    if (Value.isNull())
      continue;
    StringRef Text = display(M, Value).getString();
    Result += Space;
    appendChecked(M, Result,
                  Quote == '"' ? goQuote(M, Text)
                  : Quote      ? Quote + Text.str() + Quote
                               : Text.str());
  }
  return newString(M, Result);
}

void builtins::addTemplatePrinting(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"print", 0, Many, printAll},
      {"println", 0, Many, printLine},
      {"printf", 1, Many, printFormatted},
      {"html", 0, Many, printEscaped<htmlEscape>},
      {"js", 0, Many, printEscaped<jsEscape>},
      {"urlquery", 0, Many, printEscaped<queryEscape>},
      {"toString", 1, 1,
       [](Machine &M, Arguments A) { return display(M, A[0]); }},
      {"cat", 0, Many, joinQuoted<0>},
      {"quote", 0, Many, joinQuoted<'"'>},
      {"squote", 0, Many, joinQuoted<'\''>},
  };
  R.add(Vocabulary::Template, Functions);
}
