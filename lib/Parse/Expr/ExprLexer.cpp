//===- ExprLexer.cpp - The tokens of expressions --------------------------===//

#include "Expr/ExprLexer.h"
#include "tony/Parse/Literals.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace tony;
using Op = ExprOperator;

static constexpr auto IsNameByte = [] {
  std::array<bool, 256> Table{};
  for (int C = 0; C != 0x80; ++C)
    Table[C] = (C >= 'a' && C <= 'z') || (C >= 'A' && C <= 'Z') ||
               (C >= '0' && C <= '9') || C == '_' || C == '$';
  return Table;
}();

/// Returns the end of the letters, digits, `_` and `$` that start at \p At.
static size_t endOfName(StringRef Text, size_t At) {
  while (At < Text.size()) {
    uint8_t C = Text[At];
    if (LLVM_LIKELY(IsNameByte[C])) {
      ++At;
      continue;
    }
    if (C < 0x80)
      break;
    Character Wide = firstCharacter(Text.substr(At));
    if (!isUnicodeLetter(Wide.Code) && !isUnicodeDigit(Wide.Code))
      break;
    At += Wide.Size;
  }
  return At;
}

bool tony::isExprName(StringRef Text) {
  return !Text.empty() && !isUnicodeDigit(firstCharacter(Text).Code) &&
         endOfName(Text, 0) == Text.size();
}

void ExprLexer::failFrom(size_t Begin, const Twine &Message) const {
  fail(Source.range(Begin, std::min(At, Text.size())), Message);
}

void ExprLexer::skipSpace() {
  while (At < Text.size()) {
    char C = Text[At];
    if (C == ' ') {
      ++At;
    } else if (C == '/' && peek(1) == '/') {
      At = std::min(Text.find('\n', At), Text.size());
    } else if (C == '/' && peek(1) == '*') {
      size_t Close = Text.find("*/", At += 2);
      if (Close == StringRef::npos)
        failFrom(At - 2, "this comment is never closed");
      At = Close + 2;
    } else if (C > ' ' && uint8_t(C) < 0x80) {
      return;
    } else {
      Character Wide = firstCharacter(Text.substr(At));
      if (!isUnicodeSpace(Wide.Code))
        return;
      At += Wide.Size;
    }
  }
}

void ExprLexer::next(ExprToken &T) {
  // Nearly every token follows one space or none.
  take(' ');
  if (int8_t(peek()) <= ' ' || peek() == '/')
    skipSpace();
  T.Begin = At;
  T.IsWord = false;
  if (At == Text.size())
    T.Is = ExprToken::End;
  else
    scan(T);
  T.Finish = At;
}

void ExprLexer::scan(ExprToken &T) {
  auto Mark = [&](ExprToken::Form Is) { T.Is = Is; };
  auto Binary = [&](Op Which) {
    T.Is = ExprToken::Operator;
    T.Op = Which;
  };
  auto Literal = [&](ExprToken::Form Is, Node Value) {
    T.Is = Is;
    T.Value = Value;
  };

  char C = Text[At];
  if (llvm::isDigit(C) || (C == '.' && llvm::isDigit(peek(1))))
    return Literal(ExprToken::Number, scanNumber());
  ++At;
  switch (C) {
  case '"':
  case '\'':
    return Literal(ExprToken::String, scanString());
  case '`':
    return Literal(ExprToken::String, scanRawString());
  case '(':
    return Mark(ExprToken::LeftParen);
  case ')':
    return Mark(ExprToken::RightParen);
  case '[':
    return Mark(ExprToken::LeftBracket);
  case ']':
    return Mark(ExprToken::RightBracket);
  case '{':
    return Mark(ExprToken::LeftBrace);
  case '}':
    return Mark(ExprToken::RightBrace);
  case ',':
    return Mark(ExprToken::Comma);
  case ';':
    return Mark(ExprToken::Semicolon);
  case ':':
    return Mark(take(':') ? ExprToken::ColonColon : ExprToken::Colon);
  case '#':
    At = endOfName(Text, At);
    return Mark(ExprToken::Hash);
  case '.':
    return take('.') ? Binary(Op::Range) : Mark(ExprToken::Dot);
  case '?':
    if (take('?'))
      return Binary(Op::Coalesce);
    // In `c ?.5 : 1` the dot belongs to the number.
    return Mark(!llvm::isDigit(peek(1)) && take('.') ? ExprToken::QuestionDot
                                                     : ExprToken::Question);
  case '+':
    return Binary(Op::Add);
  case '-':
    return Binary(Op::Subtract);
  case '*':
    return Binary(take('*') ? Op::Power : Op::Multiply);
  case '^':
    return Binary(Op::Power);
  case '/':
    return Binary(Op::Divide);
  case '%':
    return Binary(Op::Remainder);
  case '<':
    return Binary(take('=') ? Op::LessEqual : Op::Less);
  case '>':
    return Binary(take('=') ? Op::GreaterEqual : Op::Greater);
  case '=':
    return take('=') ? Binary(Op::Equal) : Mark(ExprToken::Assign);
  case '!':
    return take('=') ? Binary(Op::NotEqual) : Mark(ExprToken::Bang);
  case '|':
    return Binary(take('|') ? Op::Or : Op::Pipe);
  case '&':
    if (!take('&'))
      failFrom(At - 1, "'&' is no operator; did you mean '&&' or bitand()?");
    return Binary(Op::And);
  default:
    --At;
    return scanWord(T);
  }
}

void ExprLexer::scanWord(ExprToken &T) {
  size_t Begin = At;
  At = endOfName(Text, At);
  StringRef Word = Text.slice(Begin, At);
  if (Word.empty() ||
      (uint8_t(Word[0]) >= 0x80 && isUnicodeDigit(firstCharacter(Word).Code)))
    failFrom(Begin, "unexpected character in an expression");

  struct Meaning {
    ExprToken::Form Is;
    Op Which = Op::Add;
  };
  Meaning Found = llvm::StringSwitch<Meaning>(Word)
                      .Cases("true", "false", "nil", {ExprToken::Constant})
                      .Case("not", {ExprToken::Not})
                      .Case("let", {ExprToken::Let})
                      .Case("if", {ExprToken::If})
                      .Case("else", {ExprToken::Else})
                      .Case("in", {ExprToken::Operator, Op::In})
                      .Case("and", {ExprToken::Operator, Op::And})
                      .Case("or", {ExprToken::Operator, Op::Or})
                      .Case("matches", {ExprToken::Operator, Op::Matches})
                      .Case("contains", {ExprToken::Operator, Op::Contains})
                      .Case("startsWith", {ExprToken::Operator, Op::StartsWith})
                      .Case("endsWith", {ExprToken::Operator, Op::EndsWith})
                      .Default({ExprToken::Name});
  T.Is = Found.Is;
  T.Op = Found.Which;
  T.IsWord = true;
  if (T.Is == ExprToken::Constant)
    T.Value = Word == "nil" ? Node() : Node::boolean(Word == "true");
}

/// Reads the digits from At, as the integer that starts at \p Begin.
Node ExprLexer::scanNumberInBase(size_t Begin, unsigned Radix) {
  int64_t Value = 0;
  bool Valid = false, Overflow = false;
  for (size_t End = endOfName(Text, At); At != End; ++At) {
    if (Text[At] == '_')
      continue;
    unsigned Digit = llvm::hexDigitValue(Text[At]);
    Valid = Digit < Radix;
    if (!Valid) {
      At = End;
      break;
    }
    Overflow |= __builtin_mul_overflow(Value, Radix, &Value) ||
                __builtin_add_overflow(Value, Digit, &Value);
  }
  if (!Valid)
    failFrom(Begin, "malformed number");
  if (Overflow)
    failFrom(Begin, "this integer does not fit in 64 bits");
  return Node::integer(Value);
}

Node ExprLexer::scanNumber() {
  size_t Begin = At;
  // The usual number is a few digits, which cannot overflow.
  int64_t Short = 0;
  while (llvm::isDigit(peek()) && At - Begin < 18)
    Short = Short * 10 + (Text[At++] - '0');
  if (endOfName(Text, At) == At && (peek() != '.' || peek(1) == '.'))
    return Node::integer(Short);

  At = Begin;
  if (char Letter = llvm::toLower(peek(1));
      peek() == '0' && (Letter == 'x' || Letter == 'o' || Letter == 'b')) {
    At += 2;
    return scanNumberInBase(Begin, Letter == 'x' ? 16 : Letter == 'o' ? 8 : 2);
  }

  auto SkipDigits = [&] {
    while (llvm::isDigit(peek()) || peek() == '_')
      ++At;
  };
  SkipDigits();
  size_t EndOfWhole = At;
  if (peek(1) != '.' && take('.'))
    SkipDigits();
  if (take('e') || take('E')) {
    At += peek() == '+' || peek() == '-';
    SkipDigits();
  }
  if (At == EndOfWhole) {
    At = Begin;
    return scanNumberInBase(Begin, 10);
  }

  At = endOfName(Text, At);
  std::string Digits = Text.slice(Begin, At).str();
  std::erase(Digits, '_');
  std::optional<double> Value = parseDecimal(Digits);
  if (!Value)
    failFrom(Begin, "this number is malformed or out of range");
  return Node::real(*Value);
}

/// At is just after the backslash.
void ExprLexer::scanEscape(char Quote, std::string &Out) {
  size_t Begin = At - 1;
  if (std::optional<char> C = peek() == Quote ? Quote : simpleEscape(peek())) {
    Out += *C;
    ++At;
    return;
  }

  StringRef Rest = Text.substr(At);
  std::optional<uint32_t> Code;
  if (Rest.consume_front("u{")) {
    Code = takeDigits(Rest, Rest.take_front(7).find('}'), 16);
    Rest.consume_front("}");
  } else if (Rest.consume_front("x")) {
    Code = takeDigits(Rest, 2, 16);
  } else if (Rest.consume_front("u")) {
    Code = takeDigits(Rest, 4, 16);
  } else if (Rest.consume_front("U")) {
    Code = takeDigits(Rest, 8, 16);
  } else if (peek() <= '3') {
    Code = takeDigits(Rest, 3, 8);
  }
  if (!Code || *Code > 0x10FFFF || (*Code >= 0xD800 && *Code <= 0xDFFF)) {
    ++At;
    failFrom(Begin, "invalid escape; a string in backticks has no escapes");
  }
  At = Text.size() - Rest.size();
  appendCharacter(Out, *Code);
}

/// At is just after the quote.
Node ExprLexer::scanString() {
  size_t Begin = At;
  char Quote = Text[At - 1];
  std::string Value;
  for (size_t Run = At; At < Text.size() && Text[At] != '\n';) {
    char C = Text[At++];
    if (C == Quote && Run == Begin)
      return Node::string(Text.slice(Begin, At - 1));
    if (C != Quote && C != '\\')
      continue;
    Value += Text.slice(Run, At - 1);
    if (C == Quote)
      return Node::string(Memory.save(Value));
    scanEscape(Quote, Value);
    Run = At;
  }
  failFrom(Begin - 1, "this string is not closed on its line");
}

Node ExprLexer::scanRawString() {
  size_t Begin = At;
  std::string Value;
  do {
    size_t Close = Text.find('`', At);
    if (Close == StringRef::npos)
      failFrom(Begin - 1, "this string is never closed");
    Value += Text.slice(At, Close + 1);
    At = Close + 1;
  } while (take('`'));
  return Node::string(Memory.save(StringRef(Value).drop_back()));
}
