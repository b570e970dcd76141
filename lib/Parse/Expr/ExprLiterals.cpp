//===- ExprLiterals.cpp - Syntax that both languages share ----------------===//

#include "tony/Parse/Literals.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>
#include <utf8proc.h>

using namespace tony;

Character tony::firstCharacter(StringRef Text) {
  if (uint8_t(Text[0]) < 0x80)
    return {char32_t(Text[0]), 1};
  utf8proc_int32_t Code;
  auto Size = utf8proc_iterate(Text.bytes_begin(), Text.size(), &Code);
  if (Size <= 0)
    return {Character::Replacement, 1};
  return {char32_t(Code), unsigned(Size)};
}

Character tony::lastCharacter(StringRef Text) {
  size_t Size = 1;
  while (Size < std::min<size_t>(4, Text.size()) &&
         (Text[Text.size() - Size] & 0xC0) == 0x80)
    ++Size;
  Character Last = firstCharacter(Text.take_back(Size));
  return Last.Size == Size ? Last : Character{Character::Replacement, 1};
}

void tony::appendCharacter(std::string &Out, int64_t Code) {
  if (Code < 0 || Code > 0x10FFFF || !utf8proc_codepoint_valid(Code))
    Code = Character::Replacement;
  utf8proc_uint8_t Bytes[4];
  Out.append(Bytes, Bytes + utf8proc_encode_char(Code, Bytes));
}

bool tony::isUnicodeLetter(char32_t Code) {
  if (Code < 0x80)
    return llvm::isAlpha(char(Code));
  utf8proc_category_t Category = utf8proc_category(Code);
  return Category >= UTF8PROC_CATEGORY_LU && Category <= UTF8PROC_CATEGORY_LO;
}

bool tony::isUnicodeDigit(char32_t Code) {
  return Code < 0x80 ? llvm::isDigit(char(Code))
                     : utf8proc_category(Code) == UTF8PROC_CATEGORY_ND;
}

bool tony::isUnicodeSpace(char32_t Code) {
  if (Code < 0x80)
    return Code == ' ' || (Code >= '\t' && Code <= '\r');
  utf8proc_category_t Category = utf8proc_category(Code);
  return Code == 0x85 ||
         (Category >= UTF8PROC_CATEGORY_ZS && Category <= UTF8PROC_CATEGORY_ZP);
}

std::optional<char> tony::simpleEscape(char Letter) {
  size_t Position = StringRef("abfnrtv\\").find(Letter);
  if (Position == StringRef::npos)
    return std::nullopt;
  return "\a\b\f\n\r\t\v\\"[Position];
}

/// Reads all of \p Text as digits, after a `-` if T has a sign.
template <typename T>
static std::optional<T> parseDigits(StringRef Text, unsigned Radix) {
  T Value;
  auto [End, Error] = std::from_chars(Text.begin(), Text.end(), Value, Radix);
  if (Error != std::errc() || End != Text.end())
    return std::nullopt;
  return Value;
}

std::optional<uint32_t> tony::takeDigits(StringRef &Text, size_t Count,
                                         unsigned Radix) {
  if (Text.size() < Count)
    return std::nullopt;
  std::optional<uint32_t> Value =
      parseDigits<uint32_t>(Text.take_front(Count), Radix);
  if (Value)
    Text = Text.drop_front(Count);
  return Value;
}

/// Takes any sign off \p Text, and returns whether it was a minus.
static bool takeSign(StringRef &Text) {
  return !Text.consume_front("+") && Text.consume_front("-");
}

static std::optional<int64_t> withSign(std::optional<uint64_t> Size,
                                       bool Negative) {
  if (!Size || *Size > uint64_t(INT64_MAX) + Negative)
    return std::nullopt;
  return int64_t(Negative ? 0 - *Size : *Size);
}

std::optional<double> tony::parseDecimal(StringRef Text) {
  bool Negative = takeSign(Text);
  if (Text.empty() || !(llvm::isDigit(Text[0]) || Text[0] == '.'))
    return std::nullopt;
  double Value = 0;
  auto [End, Error] = std::from_chars(Text.begin(), Text.end(), Value);
  if (End != Text.end())
    return std::nullopt;
  // Only strtod tells a number that is too small from one that is too large.
  if (Error != std::errc())
    Value = std::strtod(Text.str().c_str(), nullptr);
  if (std::isinf(Value))
    return std::nullopt;
  return Negative ? -Value : Value;
}

std::optional<int64_t> tony::parseDecimalInt(StringRef Text) {
  bool Negative = takeSign(Text);
  return withSign(parseDigits<uint64_t>(Text, 10), Negative);
}

std::optional<int64_t> tony::parseGoInt(StringRef Text) {
  bool Negative = takeSign(Text);
  if (startsWith(Text, "_") || endsWith(Text, "_") || Text.contains("__"))
    return std::nullopt;
  unsigned Radix = 10;
  if (Text.size() > 1 && Text[0] == '0') {
    char Letter = llvm::toLower(Text[1]);
    Radix = Letter == 'x' ? 16 : Letter == 'b' ? 2 : 8;
    Text = Text.drop_front(Radix != 8 || Letter == 'o' ? 2 : 1);
  }
  std::string Digits = Text.str();
  std::erase(Digits, '_');
  return withSign(parseDigits<uint64_t>(Digits, Radix), Negative);
}

void tony::failTooDeep(SourceRange Range, const Twine &What,
                       const Limits &Max) {
  fail(Range, What + " is nested more than " + Twine(Max.Depth) +
                  " deep; -max-depth sets the limit");
}
