//===- TemplateLexer.cpp - The tokens of templates ------------------------===//

#include "Template/TemplateLexer.h"
#include "tony/Parse/Literals.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using Token = TemplateToken;

static constexpr StringLiteral Spaces = " \t\r\n";

void TemplateLexer::failFrom(size_t Begin, const Twine &Message) const {
  fail(Source.range(Begin, std::min(At, Text.size())), Message);
}

void TemplateLexer::skipSpace() {
  At = std::min(Text.find_first_not_of(Spaces, At), Text.size());
}

/// Whether the `{{` at \p Open has a trim marker.
bool TemplateLexer::trimsBefore(size_t Open) const {
  StringRef After = Text.substr(Open).substr(Marks.Open.size(), 2);
  return After.size() == 2 && After[0] == '-' && Spaces.contains(After[1]);
}

/// Takes `}}`, or ` -}}` and the white space after it.
bool TemplateLexer::takeClose() {
  bool Trims = Spaces.contains(peek()) && peek(1) == '-' &&
               startsWith(Text.substr(At + 2), Marks.Close);
  if (!Trims && !startsWith(Text.substr(At), Marks.Close))
    return false;
  At += Marks.Close.size() + (Trims ? 2 : 0);
  if (Trims)
    skipSpace();
  return true;
}

void TemplateLexer::skipComment() {
  size_t Begin = At, Close = Text.find("*/", At += 2);
  if (Close == StringRef::npos)
    failFrom(Begin, "this comment is never closed");
  At = Close + 2;
  if (!takeClose())
    failFrom(Close, "a comment must end at '*/}}' or '*/ -}}'");
}

Token TemplateLexer::nextOutside() {
  while (At != Text.size()) {
    uint32_t Begin = At;
    At = std::min(Text.find(Marks.Open, At), Text.size());
    StringRef Plain = Text.slice(Begin, At);
    if (trimsBefore(At))
      Plain = Plain.rtrim(Spaces);
    if (!Plain.empty())
      return {Token::Text, false, Begin, uint32_t(Begin + Plain.size())};

    Begin = At;
    At += Marks.Open.size() + (trimsBefore(At) ? 2 : 0);
    if (!startsWith(Text.substr(At), "/*")) {
      Action = Begin;
      return {Token::Open, false, Begin, uint32_t(Begin + Marks.Open.size())};
    }
    skipComment();
  }
  return {Token::End, false, uint32_t(At), uint32_t(At)};
}

Token TemplateLexer::next() {
  if (!Action)
    return nextOutside();
  Token T;
  for (;; ++At) {
    T.Begin = At;
    if (takeClose()) {
      Action.reset();
      return {Token::Close, false, T.Begin,
              uint32_t(T.Begin + Marks.Close.size())};
    }
    if (!Spaces.contains(peek()))
      break;
    T.AfterSpace = true;
  }
  if (At == Text.size())
    fail(Source.range(*Action, *Action + Marks.Open.size()),
         "this action is never closed");
  T.Is = scan(T.Value);
  T.Finish = At;
  return T;
}

void TemplateLexer::scanName() {
  while (At != Text.size() && !startsWith(Text.substr(At), Marks.Close)) {
    Character C = firstCharacter(Text.substr(At));
    if (C.Code != '_' && !isUnicodeLetter(C.Code) && !isUnicodeDigit(C.Code))
      break;
    At += C.Size;
  }
  if (peek() == '-') {
    size_t Dash = At++;
    failFrom(Dash,
             "a name is letters, digits and '_'; use index for other keys");
  }
}

Token::Form TemplateLexer::scan(Node &Value) {
  size_t Begin = At;
  char C = peek();
  if (llvm::isDigit(C) || C == '+' || C == '-' ||
      (C == '.' && llvm::isDigit(peek(1)))) {
    Value = scanNumber();
    return Token::Literal;
  }
  ++At;
  switch (C) {
  case '"':
    Value = Node::string(scanQuoted('"'));
    return Token::Literal;
  case '\'':
    Value = scanCharacter();
    return Token::Literal;
  case '`':
    Value = scanRawString();
    return Token::Literal;
  case '(':
    return Token::LeftParen;
  case ')':
    return Token::RightParen;
  case '|':
    return Token::Pipe;
  case ',':
    return Token::Comma;
  case '=':
    return Token::Assign;
  case ':':
    if (peek() != '=')
      failFrom(Begin, "expected ':='");
    ++At;
    return Token::Declare;
  case '$':
    scanName();
    return Token::Variable;
  case '.':
    scanName();
    return At == Begin + 1 ? Token::Dot : Token::Field;
  default:
    At = Begin;
    scanName();
    if (At == Begin)
      failFrom(Begin, C == '/' && peek(1) == '*'
                          ? "a comment must start at '{{/*' or '{{- /*'"
                          : "unexpected character in an action");
    return Token::Word;
  }
}

Node TemplateLexer::scanNumber() {
  size_t Begin = At++;
  bool IsHex = Text.substr(Begin, 3).contains_insensitive("0x");
  while (llvm::isAlnum(peek()) || peek() == '_' || peek() == '.' ||
         ((peek() == '+' || peek() == '-') && !IsHex &&
          llvm::toLower(Text[At - 1]) == 'e'))
    ++At;
  std::string Digits = Text.slice(Begin, At).str();
  if (std::optional<int64_t> Value = parseGoInt(Digits))
    return Node::integer(*Value);
  std::erase(Digits, '_');
  if (Digits.find_first_of(".eE") != std::string::npos)
    if (std::optional<double> Value = parseDecimal(Digits))
      return Node::real(*Value);
  failFrom(Begin, "this number is malformed or out of range");
}

Node TemplateLexer::scanRawString() {
  size_t Begin = At, Close = Text.find('`', At);
  if (Close == StringRef::npos)
    failFrom(Begin - 1, "this string is never closed");
  At = Close + 1;
  return Node::string(Text.slice(Begin, Close));
}

/// At is just after the backslash.
void TemplateLexer::scanEscape(char Quote, std::string &Out) {
  size_t Begin = At - 1;
  char Letter = peek();
  if (std::optional<char> C = Letter == Quote ? Quote : simpleEscape(Letter)) {
    Out += *C;
    ++At;
    return;
  }
  bool IsWide = Letter == 'u' || Letter == 'U';
  bool IsHex = IsWide || Letter == 'x';
  StringRef Rest = Text.substr(At + IsHex);
  std::optional<uint32_t> Code = IsHex ? takeDigits(Rest,
                                                    !IsWide         ? 2
                                                    : Letter == 'u' ? 4
                                                                    : 8,
                                                    16)
                                       : takeDigits(Rest, 3, 8);
  if (!Code || *Code > (IsWide ? 0x10FFFF : 0xFF) ||
      (*Code >= 0xD800 && *Code <= 0xDFFF)) {
    ++At;
    failFrom(Begin, "invalid escape; a string in backticks has no escapes");
  }
  At = Text.size() - Rest.size();
  // `\xE9` is a byte in a string, but a code point in a character.
  if (IsWide || Quote == '\'')
    appendCharacter(Out, *Code);
  else
    Out += char(*Code);
}

/// At is just after the quote.
StringRef TemplateLexer::scanQuoted(char Quote) {
  size_t Begin = At - 1;
  std::string Value;
  while (At != Text.size() && Text[At] != '\n') {
    char C = Text[At++];
    if (C == Quote)
      return Memory.save(Value);
    if (C == '\\')
      scanEscape(Quote, Value);
    else
      Value += C;
  }
  failFrom(Begin, "this string is not closed on its line");
}

Node TemplateLexer::scanCharacter() {
  size_t Begin = At - 1;
  StringRef Value = scanQuoted('\'');
  if (Value.empty() || firstCharacter(Value).Size != Value.size())
    failFrom(Begin, "single quotes hold one character; a string takes '\"'");
  return Node::integer(firstCharacter(Value).Code);
}
