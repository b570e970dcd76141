//===- TemplateLexer.h - The tokens of templates --------------------------===//

#ifndef TONY_LIB_PARSE_TEMPLATE_TEMPLATELEXER_H
#define TONY_LIB_PARSE_TEMPLATE_TEMPLATELEXER_H

#include "tony/Parse/Template.h"

namespace tony {

struct TemplateToken {
  enum Form : uint8_t {
    End,
    Text,
    /// `{{` and `}}`. A comment gives no token.
    Open,
    Close,
    Word,
    /// `.name`.
    Field,
    Dot,
    Variable,
    Literal,
    LeftParen,
    RightParen,
    Pipe,
    Comma,
    Declare,
    Assign,
  };

  Form Is = End;
  bool AfterSpace = false;
  uint32_t Begin = 0, Finish = 0;
  /// Of a literal.
  Node Value;
};

/// A copy of a lexer can look ahead.
class TemplateLexer {
public:
  TemplateLexer(const EmbeddedText &Source, Arena &Memory,
                TemplateDelimiters Marks)
      : Source(Source), Text(Source.Text), Memory(Memory), Marks(Marks) {}

  TemplateToken next();

  StringRef spelling(const TemplateToken &T) const {
    return Text.slice(T.Begin, T.Finish);
  }

private:
  char peek(size_t Ahead = 0) const {
    return At + Ahead < Text.size() ? Text[At + Ahead] : 0;
  }
  [[noreturn]] void failFrom(size_t Begin, const Twine &Message) const;

  TemplateToken nextOutside();
  bool trimsBefore(size_t Open) const;
  bool takeClose();
  void skipSpace();
  void skipComment();

  TemplateToken::Form scan(Node &Value);
  void scanName();
  Node scanNumber();
  Node scanRawString();
  StringRef scanQuoted(char Quote);
  Node scanCharacter();
  void scanEscape(char Quote, std::string &Out);

  const EmbeddedText &Source;
  StringRef Text;
  Arena &Memory;
  TemplateDelimiters Marks;
  size_t At = 0;
  /// Where the action that is being read began.
  std::optional<size_t> Action;
};

} // namespace tony

#endif // TONY_LIB_PARSE_TEMPLATE_TEMPLATELEXER_H
