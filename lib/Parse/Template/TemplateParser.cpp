//===- TemplateParser.cpp - Parsing templates -----------------------------===//

#include "Template/TemplateLexer.h"
#include "tony/Parse/Literals.h"
#include "tony/Parse/Template.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace tony;
using Token = TemplateToken;
using Part = TemplatePart;

namespace {

class Parser {
public:
  using Id = uint32_t;

  Parser(const EmbeddedText &Source, Arena &Memory, const Limits &Max,
         TemplateDelimiters Marks, SmallVectorImpl<Part> &Parts,
         std::vector<TemplateTree::Definition> &Definitions)
      : Source(Source), Lexer(Source, Memory, Marks), Max(Max), Parts(Parts),
        Definitions(Definitions) {}

  Id parseAll();

private:
  using Children = SmallVector<Id, 8>;

  Token take() {
    LastEnd = Now.Finish;
    return std::exchange(Now, Lexer.next());
  }
  bool accept(Token::Form Is) {
    if (Now.Is != Is)
      return false;
    take();
    return true;
  }
  bool isWord(StringRef Word) const {
    return Now.Is == Token::Word && Lexer.spelling(Now) == Word;
  }
  [[noreturn]] void failAt(const Token &T, const Twine &Message) const {
    fail(Source.range(T.Begin, T.Finish), Message);
  }
  void expect(Token::Form Is, StringRef What) {
    if (!accept(Is))
      failAt(Now, "expected " + What);
  }
  Node nameOf(const Token &T) const { return Node::string(Lexer.spelling(T)); }
  void checkDepth(uint64_t Levels) const {
    checkStack();
    if (Levels > Max.Depth)
      failTooDeep(Source.range(Now.Begin, Now.Finish), "the template", Max);
  }

  Id make(Part::Form Is, const Token &At, ArrayRef<Id> Below = {},
          Node Value = {});

  Id parseBody();
  void parseEnd(const Token &Opener);
  std::optional<Id> parseAction();
  Id parseControl(Part::Form Is);
  Id parseTemplateCall();
  void parseDefinition(Id Name, const Token &Opener);
  Id parsePipeline(Token::Form Closer, bool IsRange = false);
  void parseTargets(Children &Targets, bool IsRange);
  Id parseCommand();
  Id parseOperand();
  Id parseWord();

  const EmbeddedText &Source;
  TemplateLexer Lexer;
  const Limits &Max;
  SmallVectorImpl<Part> &Parts;
  std::vector<TemplateTree::Definition> &Definitions;
  Token Now;
  uint32_t LastEnd = 0;
  uint64_t Depth = 0;
};

} // namespace

Parser::Id Parser::make(Part::Form Is, const Token &At, ArrayRef<Id> Below,
                        Node Value) {
  Part New{.Is = Is, .Begin = At.Begin, .End = At.Finish, .Value = Value};
  for (Id Child : llvm::reverse(Below))
    Parts[Child].NextSibling = std::exchange(New.FirstChild, Child);
  Parts.push_back(New);
  return Parts.size() - 1;
}

Parser::Id Parser::parseAll() {
  Parts.emplace_back();
  take();
  Id Root = parseBody();
  if (Now.Is != Token::End)
    failAt(Now, "this '" + Lexer.spelling(Now) + "' belongs to no action");
  return Root;
}

/// Stops at the end of the text, or at the word of an `end` or an `else`.
Parser::Id Parser::parseBody() {
  Token Start = Now;
  Children Statements;
  while (Now.Is != Token::End) {
    if (Token Piece = take(); Piece.Is == Token::Text)
      Statements.push_back(make(Part::Text, Piece, {}, nameOf(Piece)));
    else if (isWord("end") || isWord("else"))
      break;
    else if (std::optional<Id> Statement = parseAction())
      Statements.push_back(*Statement);
  }
  return make(Part::Body, Start, Statements);
}

void Parser::parseEnd(const Token &Opener) {
  if (Now.Is == Token::End)
    failAt(Opener, "this '" + Lexer.spelling(Opener) + "' has no 'end'");
  if (!isWord("end"))
    failAt(Now, "expected 'end'");
  take();
  expect(Token::Close, "'}}'");
}

/// A `define` gives no statement.
std::optional<Parser::Id> Parser::parseAction() {
  if (isWord("if"))
    return parseControl(Part::If);
  if (isWord("with"))
    return parseControl(Part::With);
  if (isWord("range"))
    return parseControl(Part::Range);
  if (isWord("template") || isWord("block"))
    return parseTemplateCall();
  if (isWord("define")) {
    if (Depth)
      failAt(Now, "'define' may stand only at the top level");
    parseTemplateCall();
    return std::nullopt;
  }
  if (isWord("break") || isWord("continue")) {
    Part::Form Is = isWord("break") ? Part::Break : Part::Continue;
    Id Jump = make(Is, take());
    expect(Token::Close, "'}}'");
    return Jump;
  }
  Token Start = Now;
  return make(Part::Action, Start, parsePipeline(Token::Close));
}

Parser::Id Parser::parseControl(Part::Form Is) {
  llvm::SaveAndRestore<uint64_t> Deeper(Depth, Depth + 1);
  checkDepth(Depth);
  Token Opener = take();
  Children Below{parsePipeline(Token::Close, Is == Part::Range), parseBody()};
  if (isWord("else")) {
    take();
    // `else if` is an `if` that shares this action's `end`.
    if (Is != Part::Range && isWord(Lexer.spelling(Opener))) {
      Id Nested = parseControl(Is);
      Below.push_back(make(Part::Body, Opener, Nested));
      return make(Is, Opener, Below);
    }
    expect(Token::Close, "'}}'");
    Below.push_back(parseBody());
  }
  parseEnd(Opener);
  return make(Is, Opener, Below);
}

/// Parses `template`, `block` or `define`.
Parser::Id Parser::parseTemplateCall() {
  bool NeedsData = isWord("block"), HasBody = !isWord("template");
  Token Opener = take(), Name = Now;
  if (Name.Is != Token::Literal || !Name.Value.isString())
    failAt(Name, "expected a template's name in quotes");
  take();
  Children Data;
  if (NeedsData || (!HasBody && Now.Is != Token::Close))
    Data.push_back(parsePipeline(Token::Close));
  else
    expect(Token::Close, "'}}'");
  Id Call = make(Part::Template, Name, Data, Name.Value);
  if (HasBody)
    parseDefinition(Call, Opener);
  return Call;
}

void Parser::parseDefinition(Id Name, const Token &Opener) {
  llvm::SaveAndRestore<uint64_t> Deeper(Depth, Depth + 1);
  checkDepth(Depth);
  Id Body = parseBody();
  parseEnd(Opener);
  Definitions.push_back({Name, Body});
}

void Parser::parseTargets(Children &Targets, bool IsRange) {
  if (Now.Is != Token::Variable)
    return;
  Token::Form After = TemplateLexer(Lexer).next().Is;
  if (After != Token::Declare && After != Token::Assign &&
      After != Token::Comma)
    return;
  SmallVector<Token, 2> Names{take()};
  if (IsRange && accept(Token::Comma)) {
    Names.push_back(Now);
    expect(Token::Variable, "a variable");
  }
  bool Assigns = accept(Token::Assign);
  if (!Assigns)
    expect(Token::Declare, "':=' or '='");
  for (const Token &Name : Names)
    Targets.push_back(
        make(Assigns ? Part::Assign : Part::Declare, Name, {}, nameOf(Name)));
}

Parser::Id Parser::parsePipeline(Token::Form Closer, bool IsRange) {
  Token Extent = Now;
  Children Below;
  parseTargets(Below, IsRange);
  do
    Below.push_back(parseCommand());
  while (accept(Token::Pipe));
  Extent.Finish = LastEnd;
  expect(Closer, Closer == Token::Close ? "'}}'" : "')'");
  return make(Part::Pipeline, Extent, Below);
}

Parser::Id Parser::parseCommand() {
  Token Start = Now;
  Children Operands{parseOperand()};
  while (Now.Is != Token::Pipe && Now.Is != Token::Close &&
         Now.Is != Token::RightParen) {
    if (!Now.AfterSpace)
      failAt(Now, "expected a space between operands");
    Operands.push_back(parseOperand());
  }
  return make(Part::Command, Start, Operands);
}

Parser::Id Parser::parseWord() {
  if (isWord("nil"))
    return make(Part::Literal, take());
  if (bool IsTrue = isWord("true"); IsTrue || isWord("false"))
    return make(Part::Literal, take(), {}, Node::boolean(IsTrue));
  Token Name = take();
  return make(Part::Function, Name, {}, nameOf(Name));
}

Parser::Id Parser::parseOperand() {
  Token Start = Now;
  Id Operand;
  switch (Now.Is) {
  case Token::Literal:
    return make(Part::Literal, take(), {}, Start.Value);
  case Token::Dot:
    return make(Part::Dot, take());
  case Token::Field:
    Operand = make(Part::Dot, Start);
    Now.AfterSpace = false;
    break;
  case Token::Variable:
    Operand = make(Part::Variable, take(), {}, nameOf(Start));
    break;
  case Token::Word:
    Operand = parseWord();
    break;
  case Token::LeftParen: {
    llvm::SaveAndRestore<uint64_t> Deeper(Depth, Depth + 1);
    checkDepth(Depth);
    take();
    Operand = parsePipeline(Token::RightParen);
    break;
  }
  default:
    failAt(Now, "expected a value or a function");
  }

  for (uint64_t Keys = 1; Now.Is == Token::Field && !Now.AfterSpace; ++Keys) {
    checkDepth(Depth + Keys);
    Token Key = take();
    Operand = make(Part::Field, Key, Operand,
                   Node::string(Lexer.spelling(Key).drop_front()));
  }
  return Operand;
}

TemplateTree::TemplateTree(const EmbeddedText &Source, Arena &Memory,
                           const Limits &Max, TemplateDelimiters Marks)
    : Root(Parser(Source, Memory, Max, Marks, Parts, Definitions).parseAll()) {}

const Part *TemplateTree::loneField(bool Padded) const {
  const Part *Action = nullptr;
  for (const Part *P = first(root()); P; P = next(*P)) {
    if (Padded && P->Is == Part::Text && P->name().trim().empty())
      continue;
    if (Action || P->Is != Part::Action)
      return nullptr;
    Action = P;
  }
  if (!Action)
    return nullptr;
  const Part &Command = *first(*first(*Action));
  const Part *Field = first(Command);
  if (next(Command) || next(*Field) || Field->Is != Part::Field)
    return nullptr;
  const Part *Base = Field;
  while (Base->Is == Part::Field)
    Base = first(*Base);
  return Base->Is == Part::Dot || Base->Is == Part::Variable ? Field : nullptr;
}
