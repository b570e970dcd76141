//===- ExprLexer.h - The tokens of expressions ----------------------------===//

#ifndef TONY_LIB_PARSE_EXPR_EXPRLEXER_H
#define TONY_LIB_PARSE_EXPR_EXPRLEXER_H

#include "tony/Parse/Expr.h"

namespace tony {

struct ExprToken {
  enum Form : uint8_t {
    End,
    Name,
    Number,
    String,
    /// `true`, `false` or `nil`.
    Constant,
    /// A binary operator, which may be a word.
    Operator,
    /// `#`, with any name that follows it.
    Hash,
    Not,
    Bang,
    Let,
    If,
    Else,
    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,
    Comma,
    Semicolon,
    Colon,
    ColonColon,
    Dot,
    Question,
    QuestionDot,
    Assign,
  };

  Form Is = End;
  ExprOperator Op = ExprOperator::Add;
  /// It is spelled as a name is, so it may follow a dot.
  bool IsWord = false;
  uint32_t Begin = 0, Finish = 0;
  /// Of a number, a string or a constant.
  Node Value;
};

class ExprLexer {
public:
  ExprLexer(const EmbeddedText &Source, Arena &Memory)
      : Source(Source), Text(Source.Text), Memory(Memory) {}

  /// Reads the next token into \p T.
  void next(ExprToken &T);

  StringRef spelling(const ExprToken &T) const {
    return {Text.data() + T.Begin, T.Finish - T.Begin};
  }

private:
  char peek(size_t Ahead = 0) const {
    return At + Ahead < Text.size() ? Text[At + Ahead] : 0;
  }
  bool take(char C) { return peek() == C && ++At; }
  [[noreturn]] void failFrom(size_t Begin, const Twine &Message) const;

  void skipSpace();
  void scan(ExprToken &T);
  void scanWord(ExprToken &T);
  Node scanNumber();
  Node scanNumberInBase(size_t Begin, unsigned Radix);
  Node scanString();
  Node scanRawString();
  void scanEscape(char Quote, std::string &Out);

  const EmbeddedText &Source;
  StringRef Text;
  Arena &Memory;
  size_t At = 0;
};

} // namespace tony

#endif // TONY_LIB_PARSE_EXPR_EXPRLEXER_H
