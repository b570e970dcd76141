//===- Text.cpp - Values as text ------------------------------------------===//
//
// There are three renderings, because users rely on the details of each: that
// of a marker, that of `string()` and templates (Go's `%v`), and JSON.
//
//===----------------------------------------------------------------------===//

#include "Shared.h"
#include "TemplateExtras.h"
#include "Time.h"
#include "tony/Emit/Scalar.h"
#include "tony/IR/ValueLints.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>

using namespace tony;
using namespace tony::builtins;

//===--- Numbers ----------------------------------------------------------===//

namespace {
/// Room for the digits of any integer.
struct IntegerText {
  explicit IntegerText(int64_t Value)
      : Size(std::to_chars(Digits, std::end(Digits), Value).ptr - Digits) {}
  StringRef str() const { return {Digits, Size}; }

  char Digits[20];
  size_t Size;
};
} // namespace

/// The shortest digits of a finite \p Value. They have an exponent, of at least
/// \p ExponentDigits digits, unless that would be from \p Least up to \p Limit.
static std::string spellFloat(double Value, int Least, int Limit,
                              size_t ExponentDigits) {
  auto [Digits, Exponent, Negative] = shortestDigits(Value);
  std::string Suffix;
  if (Exponent < Least || Exponent >= Limit) {
    Suffix = std::to_string(std::abs(Exponent));
    Suffix.insert(0, ExponentDigits - std::min(ExponentDigits, Suffix.size()),
                  '0');
    Suffix.insert(0, Exponent < 0 ? "e-" : "e+");
    Exponent = 0;
  }
  if (Exponent < 0)
    Digits.insert(0, -std::exchange(Exponent, 0), '0');
  size_t Whole = Exponent + 1;
  if (Digits.size() > Whole)
    Digits.insert(Whole, ".");
  else
    Digits.resize(Whole, '0');
  return (Negative ? "-" : "") + Digits + Suffix;
}

std::string builtins::displayFloat(double Value) {
  if (std::isfinite(Value))
    return spellFloat(Value, -4, 6, 2);
  return std::isnan(Value) ? "NaN" : Value > 0 ? "+Inf" : "-Inf";
}

static double checkFinite(double Value) {
  if (!std::isfinite(Value))
    fail(Twine(std::isnan(Value) ? "NaN" : "infinity") + " cannot be written");
  return Value;
}

//===--- string() ---------------------------------------------------------===//

static void appendDisplayOfContainer(Machine &M, Node N, std::string &Out) {
  llvm::ListSeparator Space(" ");
  if (N.isArray()) {
    Out += '[';
    for (Node Element : N.elements()) {
      Out += Space;
      appendDisplay(M, Element, Out);
    }
  } else {
    Out += "map[";
    for (const Entry &E : sortedEntries(N)) {
      Out += Space;
      appendChecked(M, Out, E.name());
      Out += ':';
      appendDisplay(M, E.Value, Out);
    }
  }
  Out += ']';
}

void builtins::appendDisplay(Machine &M, Node Value, std::string &Out) {
  Node N = visit(M, Value);
  auto Append = [&](StringRef Text) { appendChecked(M, Out, Text); };
  switch (N.kind()) {
  case Kind::Null:
    return Append("<nil>");
  case Kind::Bool:
    return Append(N.getBool() ? "true" : "false");
  case Kind::Int:
    return Append(IntegerText(N.getInt()).str());
  case Kind::Float:
    return Append(displayFloat(N.getFloat()));
  case Kind::BigNumber:
  case Kind::String:
    return Append(N.rawText());
  case Kind::Array:
  case Kind::Object:
    if (Node Version = textOfVersion(N); !Version.isAbsent())
      return Append(Version.getString());
    return appendDisplayOfContainer(M, N, Out);
  default:
    return Append(displayTimeValue(N));
  }
}

Node builtins::display(Machine &M, Node Value) {
  if (Value.isString())
    return Node::string(Value.getString());
  if (Value.isInt()) {
    // The digits are written where they will stay.
    constexpr size_t Room = sizeof(IntegerText::Digits);
    char *Digits = M.Memory.allocate<char>(Room);
    size_t Size =
        std::to_chars(Digits, Digits + Room, Value.getInt()).ptr - Digits;
    M.Memory.shrink(Digits, Room, Size);
    M.checkStringSize(Size);
    M.chargeSteps(Size / BytesPerStep);
    return Node::string({Digits, Size});
  }
  std::string Text;
  appendDisplay(M, Value, Text);
  return newString(M, Text);
}

//===--- JSON -------------------------------------------------------------===//

namespace {
class JSONPrinter {
public:
  JSONPrinter(Machine &M, JSONStyle Style, std::string &Out)
      : M(M), Style(Style), Out(Out) {}

  void print(Node Value);

private:
  void printString(StringRef Text);
  void printObject(Node Object);
  template <typename Range, typename Fn>
  void printItems(StringRef Brackets, const Range &Items, Fn Print);
  void newLine();

  Machine &M;
  JSONStyle Style;
  std::string &Out;
  size_t Depth = 0;
};
} // namespace

void JSONPrinter::printString(StringRef Text) {
  M.checkStringSize(Out.size() + Text.size());
  Out += '"';
  for (size_t I = 0; I != Text.size(); ++I) {
    char C = Text[I];
    if (C == '"' || C == '\\') {
      Out += {'\\', C};
    } else if (C >= '\b' && C <= '\r' && C != '\v') {
      Out += {'\\', "btnvfr"[C - '\b']};
    } else if (uint8_t(C) < ' ' ||
               (Style.EscapeHTML && (C == '<' || C == '>' || C == '&'))) {
      appendChecked(M, Out, "\\u00" + llvm::toHex(Text.substr(I, 1), true));
    } else if (C == '\xE2' && (Text.substr(I, 3) == "\u2028" ||
                               Text.substr(I, 3) == "\u2029")) {
      I += 2;
      Out += Text[I] == '\xA8' ? "\\u2028" : "\\u2029";
    } else {
      Out += C;
    }
  }
  Out += '"';
}

void JSONPrinter::newLine() {
  if (!Style.Indent)
    return;
  Out += '\n';
  Out.append(2 * Depth, ' ');
}

template <typename Range, typename Fn>
void JSONPrinter::printItems(StringRef Brackets, const Range &Items, Fn Print) {
  Out += Brackets.front();
  llvm::ListSeparator Comma(",");
  ++Depth;
  for (auto Item : Items) {
    Out += Comma;
    newLine();
    Print(Item);
  }
  --Depth;
  if (Items.begin() != Items.end())
    newLine();
  Out += Brackets.back();
}

void JSONPrinter::printObject(Node Object) {
  auto PrintEntry = [&](const Entry &E) {
    printString(E.name());
    Out += Style.Indent ? ": " : ":";
    print(E.Value);
  };
  if (Style.SortKeys)
    printItems("{}", sortedEntries(Object), PrintEntry);
  else
    printItems("{}", namedEntries(Object), PrintEntry);
}

void JSONPrinter::print(Node Value) {
  Node N = visit(M, Value);
  M.checkStringSize(Out.size());
  if (N.isArray())
    printItems("[]", N.elements(), [&](Node Element) { print(Element); });
  else if (N.isObject())
    printObject(N);
  else if (N.isString())
    printString(N.getString());
  else if (N.isFloat())
    Out += spellFloat(checkFinite(N.getFloat()), -6, 21, 1);
  else if (isTime(N))
    print(toDocumentValue(M, N));
  else
    appendAsText(M, N, Out);
}

Node builtins::toJSON(Machine &M, Node Value, JSONStyle Style) {
  std::string Text;
  JSONPrinter(M, Style, Text).print(Value);
  return newString(M, Text);
}

void tony::appendAsJSON(Machine &M, Node Value, std::string &Out) {
  JSONPrinter(M, {.SortKeys = false, .EscapeHTML = false}, Out).print(Value);
}

//===--- Markers ----------------------------------------------------------===//

void tony::appendAsText(Machine &M, Node Value, std::string &Out) {
  Node N = view(M, Value);
  if (N.isContainer())
    appendAsJSON(M, N, Out);
  else if (N.isNull())
    Out += "null";
  else if (N.isFloat())
    // Adding zero turns -0 into 0, as it would be in a document.
    Out += spellFloat(checkFinite(N.getFloat()) + 0.0, INT_MIN, INT_MAX, 0);
  else
    appendDisplay(M, N.isString() ? N : toDocumentValue(M, N), Out);
}

Node builtins::markerText(Machine &M, Node Value) {
  if (Value.isString() || Value.isBare(Kind::Int))
    return toDocumentValue(M, display(M, Value));
  std::string Text;
  appendAsText(M, Value, Text);
  lintRespelling(M.Warnings, force(M, Value), Text);
  return toDocumentValue(M, newString(M, Text));
}
