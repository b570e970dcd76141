//===- ExprParser.cpp - Parsing expressions -------------------------------===//
//
// Recursive descent, with precedence climbing for the binary operators.
//
//===----------------------------------------------------------------------===//

#include "Expr/ExprLexer.h"
#include "tony/Parse/Literals.h"

using namespace tony;
using Op = ExprOperator;
using Token = ExprToken;

ArrayRef<LoopFunctionInfo> tony::loopFunctions() {
  static constexpr LoopFunctionInfo Table[] = {
      {"map", LoopFunction::Map, 2, 2},
      {"filter", LoopFunction::Filter, 2, 2},
      {"all", LoopFunction::All, 2, 2},
      {"any", LoopFunction::Any, 2, 2},
      {"none", LoopFunction::None, 2, 2},
      {"one", LoopFunction::One, 2, 2},
      {"find", LoopFunction::Find, 2, 2},
      {"findLast", LoopFunction::FindLast, 2, 2},
      {"findIndex", LoopFunction::FindIndex, 2, 2},
      {"findLastIndex", LoopFunction::FindLastIndex, 2, 2},
      {"count", LoopFunction::Count, 1, 2},
      {"sum", LoopFunction::Sum, 1, 2},
      {"reduce", LoopFunction::Reduce, 2, 3},
      {"groupBy", LoopFunction::GroupBy, 2, 2},
      {"sortBy", LoopFunction::SortBy, 2, 3},
  };
  return Table;
}

namespace {

/// Loosest first.
enum Level : uint8_t {
  PipeLevel,
  OrLevel,
  AndLevel,
  ComparisonLevel,
  RangeLevel,
  SumLevel,
  NotLevel,
  ProductLevel,
  SignLevel,
  PowerLevel,
  CoalesceLevel,
};

Level levelOf(Op Which) {
  switch (Which) {
  case Op::Pipe:
    return PipeLevel;
  case Op::Or:
    return OrLevel;
  case Op::And:
    return AndLevel;
  case Op::Range:
    return RangeLevel;
  case Op::Add:
  case Op::Subtract:
    return SumLevel;
  case Op::Multiply:
  case Op::Divide:
  case Op::Remainder:
    return ProductLevel;
  case Op::Power:
    return PowerLevel;
  case Op::Coalesce:
    return CoalesceLevel;
  default:
    return ComparisonLevel;
  }
}

bool isOrdering(Op Which) {
  return Which >= Op::Less && Which <= Op::GreaterEqual;
}

class Parser {
public:
  using Id = uint32_t;

  Parser(const EmbeddedText &Source, Arena &Memory, const Limits &Max,
         SmallVectorImpl<ExprTerm> &Terms)
      : Source(Source), Lexer(Source, Memory), Max(Max), Terms(Terms) {}

  Id parseAll() {
    make(ExprTerm::Literal, Now);
    advance();
    Id Root = parseSequence();
    if (Now.Is != Token::End)
      failExpected("an operator or the end of the expression");
    return Root;
  }

private:
  /// Counts one level of recursion for as long as it lives.
  class Nesting {
  public:
    explicit Nesting(Parser &P) : P(P) {
      checkStack();
      if (P.Depth++ > P.Max.Depth)
        failTooDeep(P.rangeOf(P.Now), "the expression", P.Max);
    }
    ~Nesting() { --P.Depth; }

  private:
    Parser &P;
  };

  using Children = SmallVector<Id, 8>;

  void advance() { Lexer.next(Now); }
  Token take() {
    Token Taken = Now;
    advance();
    return Taken;
  }
  bool accept(Token::Form Is) {
    if (Now.Is != Is)
      return false;
    advance();
    return true;
  }
  void expect(Token::Form Is, StringRef What) {
    if (!accept(Is))
      failExpected(What);
  }
  SourceRange rangeOf(const Token &T) const {
    return Source.range(T.Begin, T.Finish);
  }
  Node nameOf(const Token &T) const { return Node::string(Lexer.spelling(T)); }
  [[noreturn]] void failExpected(StringRef What) const;

  Id make(ExprTerm::Form Is, const Token &At, ArrayRef<Id> Below = {},
          Node Value = {});

  Id parseSequence();
  Id parseBlock();
  Id parseFull();
  Id parseLet();
  Id parseIf();
  Id parseConditional(Id Condition);
  Id parseBinary(unsigned Loosest);
  Id parseRightOperand(Id Left, const Token &Operator);
  Id parseUnary();
  Id parsePrimary();
  Id parseClosureVariable();
  Id parseParenthesized();
  Id parseList();
  Id parseMap();
  Id parseMapKey();
  Id parseCall(const Token &Name, Children Arguments);
  void parseArguments(Children &Arguments, bool HasClosure);
  Id parseSteps(Id Base);
  Id parseMember(Id Base);
  Id parseSubscript(Id Base);

  const EmbeddedText &Source;
  ExprLexer Lexer;
  const Limits &Max;
  SmallVectorImpl<ExprTerm> &Terms;
  Token Now;
  uint64_t Depth = 0;
};

} // namespace

void Parser::failExpected(StringRef What) const {
  if (Now.Is == Token::End)
    fail(rangeOf(Now), "expected " + What + ", but the expression ends here");
  // The text may be computed, so only what the language itself spells is shown.
  std::string Found = Now.Is == Token::Name     ? "a name"
                      : Now.Is == Token::Number ? "a number"
                      : Now.Is == Token::String ? "a string"
                      : Now.Is == Token::Hash
                          ? "'#'"
                          : ("'" + Lexer.spelling(Now) + "'").str();
  fail(rangeOf(Now), "expected " + What + ", found " + Found);
}

Parser::Id Parser::make(ExprTerm::Form Is, const Token &At, ArrayRef<Id> Below,
                        Node Value) {
  ExprTerm &New = Terms.emplace_back(Is, At.Begin, At.Finish, Value);
  for (Id Child : llvm::reverse(Below)) {
    Terms[Child].NextSibling = std::exchange(New.FirstChild, Child);
    New.Height = std::max(New.Height, Terms[Child].Height + 1);
  }
  // A chain of operators is parsed by a loop, but is as deep as it is long.
  if (New.Height > Max.Depth)
    failTooDeep(rangeOf(At), "the expression", Max);
  return Terms.size() - 1;
}

Parser::Id Parser::parseSequence() {
  Id First = parseFull();
  if (Now.Is != Token::Semicolon)
    return First;
  Token At = Now;
  Children Parts{First};
  while (accept(Token::Semicolon) && Now.Is != Token::End)
    Parts.push_back(parseFull());
  return Parts.size() == 1 ? First : make(ExprTerm::Sequence, At, Parts);
}

Parser::Id Parser::parseBlock() {
  expect(Token::LeftBrace, "'{'");
  Id Body = parseSequence();
  if (Now.Is == Token::Colon)
    fail(rangeOf(Now), "these braces hold an expression, not a map; put the "
                       "map in parentheses or in braces of its own");
  expect(Token::RightBrace, "'}'");
  return Body;
}

Parser::Id Parser::parseFull() {
  Nesting Level(*this);
  if (Now.Is == Token::Let)
    return parseLet();
  if (Now.Is == Token::If)
    return parseIf();
  Id Result = parseBinary(PipeLevel);
  return Now.Is == Token::Question ? parseConditional(Result) : Result;
}

Parser::Id Parser::parseLet() {
  advance();
  Token Name = Now;
  expect(Token::Name, "a name after 'let'");
  expect(Token::Assign, "'='");
  Id Value = parseFull();
  expect(Token::Semicolon, "';' after the value of 'let'");
  return make(ExprTerm::Let, Name, {Value, parseSequence()}, nameOf(Name));
}

Parser::Id Parser::parseIf() {
  Token At = take();
  Id Condition = parseFull();
  Id Then = parseBlock();
  expect(Token::Else, "'else'");
  Id Else = Now.Is == Token::If ? parseFull() : parseBlock();
  return make(ExprTerm::Conditional, At, {Condition, Then, Else});
}

Parser::Id Parser::parseConditional(Id Condition) {
  Token At = take();
  // `c ?: b` can only give `c` when that is true.
  Id Then = Now.Is == Token::Colon
                ? make(ExprTerm::Literal, At, {}, Node::boolean(true))
                : parseFull();
  expect(Token::Colon, "':'");
  return make(ExprTerm::Conditional, At, {Condition, Then, parseFull()});
}

Parser::Id Parser::parseBinary(unsigned Loosest) {
  Id Left = parseUnary();
  bool AfterCoalesce = false;
  while (true) {
    bool Negated = Now.Is == Token::Not;
    if (!Negated && Now.Is != Token::Operator)
      return Left;
    if ((Negated ? ComparisonLevel : levelOf(Now.Op)) < Loosest)
      return Left;
    if (Negated) {
      advance();
      if (Now.Is != Token::Operator || Now.Op < Op::In || Now.Op > Op::EndsWith)
        failExpected("'in', 'matches', 'contains', 'startsWith' or 'endsWith'");
    }

    Token Operator = take();
    if (AfterCoalesce && Operator.Op != Op::Coalesce && Operator.Op != Op::Pipe)
      fail(rangeOf(Operator), "'?\?' and '" + Lexer.spelling(Operator) +
                                  "' need parentheses to say which is first");
    AfterCoalesce = Operator.Op == Op::Coalesce;
    Left = parseRightOperand(Left, Operator);
    if (Negated)
      Left = make(ExprTerm::Not, Operator, Left);
  }
}

Parser::Id Parser::parseRightOperand(Id Left, const Token &Operator) {
  if (Operator.Op == Op::Pipe) {
    accept(Token::ColonColon);
    Token Name = Now;
    expect(Token::Name, "a call after '|'");
    return parseCall(Name, {Left});
  }

  Nesting Level(*this);
  Id Right = parseBinary(levelOf(Operator.Op) + (Operator.Op != Op::Power));
  Id Result = make(ExprTerm::Binary, Operator, {Left, Right});
  const ExprTerm &Before = Terms[Left];
  Terms[Result].Detail = uint8_t(Operator.Op);
  Terms[Result].Chained = isOrdering(Operator.Op) &&
                          Before.Is == ExprTerm::Binary &&
                          isOrdering(Before.op()) && !Before.Parenthesized;
  return Result;
}

Parser::Id Parser::parseUnary() {
  bool IsNot = Now.Is == Token::Not || Now.Is == Token::Bang;
  bool IsSign = Now.Is == Token::Operator &&
                (Now.Op == Op::Add || Now.Op == Op::Subtract);
  if (!IsNot && !IsSign)
    return parsePrimary();

  Nesting Level(*this);
  Token At = take();
  Id Operand = parseBinary(IsNot ? NotLevel : SignLevel);
  if (IsNot || At.Op == Op::Add)
    return make(IsNot ? ExprTerm::Not : ExprTerm::Plus, At, Operand);
  ExprTerm &Inner = Terms[Operand];
  if (Inner.Is != ExprTerm::Literal || !Inner.Value.isNumber())
    return make(ExprTerm::Negate, At, Operand);
  Inner.Begin = At.Begin;
  Inner.Value = Inner.Value.isInt() ? Node::integer(-Inner.Value.getInt())
                                    : Node::real(-Inner.Value.getFloat());
  return Operand;
}

Parser::Id Parser::parsePrimary() {
  switch (Now.Is) {
  case Token::Number:
  case Token::Constant:
  case Token::String: {
    Token At = take();
    Id Literal = make(ExprTerm::Literal, At, {}, At.Value);
    return At.Is == Token::String ? parseSteps(Literal) : Literal;
  }
  case Token::Name: {
    Token Name = take();
    return parseSteps(Now.Is == Token::LeftParen
                          ? parseCall(Name, {})
                          : make(ExprTerm::Name, Name, {}, nameOf(Name)));
  }
  case Token::ColonColon: {
    advance();
    Token Name = Now;
    expect(Token::Name, "a function's name");
    return parseSteps(parseCall(Name, {}));
  }
  case Token::Hash:
    return parseSteps(parseClosureVariable());
  case Token::Dot:
    return parseSteps(make(ExprTerm::Element, Now));
  case Token::LeftParen:
    return parseSteps(parseParenthesized());
  case Token::LeftBracket:
    return parseSteps(parseList());
  case Token::LeftBrace:
    return parseSteps(parseMap());
  case Token::If:
  case Token::Let:
    fail(rangeOf(Now),
         "'" + Lexer.spelling(Now) + "' needs parentheses to be an operand");
  default:
    failExpected("a value");
  }
}

Parser::Id Parser::parseClosureVariable() {
  Token At = take();
  StringRef Name = Lexer.spelling(At);
  if (Name == "#")
    return make(ExprTerm::Element, At);
  if (Name != "#index" && Name != "#acc")
    fail(rangeOf(At), "a closure has only '#', '#index' and '#acc'");
  return make(Name == "#acc" ? ExprTerm::Accumulator : ExprTerm::Position, At);
}

Parser::Id Parser::parseParenthesized() {
  advance();
  Id Inner = parseSequence();
  expect(Token::RightParen, "')'");
  Terms[Inner].Parenthesized = true;
  return Inner;
}

Parser::Id Parser::parseList() {
  Token At = take();
  Children Elements;
  while (Now.Is != Token::RightBracket) {
    Elements.push_back(parseFull());
    if (!accept(Token::Comma))
      break;
  }
  expect(Token::RightBracket, "',' or ']'");
  return make(ExprTerm::List, At, Elements);
}

Parser::Id Parser::parseMapKey() {
  if (Now.Is == Token::LeftParen)
    return parseParenthesized();
  if (Now.Is < Token::Name || Now.Is > Token::Constant)
    failExpected("a key");
  Token Key = take();
  return make(ExprTerm::Literal, Key, {},
              Key.Is == Token::String ? Key.Value : nameOf(Key));
}

Parser::Id Parser::parseMap() {
  Token At = take();
  Children Parts;
  while (Now.Is != Token::RightBrace) {
    Parts.push_back(parseMapKey());
    expect(Token::Colon, "':' after the key");
    Parts.push_back(parseFull());
    if (!accept(Token::Comma))
      break;
  }
  expect(Token::RightBrace, "',' or '}'");
  return make(ExprTerm::Map, At, Parts);
}

void Parser::parseArguments(Children &Arguments, bool HasClosure) {
  expect(Token::LeftParen, "'('");
  while (Now.Is != Token::RightParen) {
    bool Braced =
        HasClosure && Arguments.size() == 1 && Now.Is == Token::LeftBrace;
    Arguments.push_back(Braced ? parseBlock() : parseFull());
    if (!accept(Token::Comma))
      break;
  }
  expect(Token::RightParen, "',' or ')'");
}

Parser::Id Parser::parseCall(const Token &Name, Children Arguments) {
  ArrayRef<LoopFunctionInfo> Loops = loopFunctions();
  const auto *Loop = llvm::find_if(Loops, [&](const LoopFunctionInfo &Info) {
    return Info.Name == Lexer.spelling(Name);
  });
  bool IsLoop = Loop != Loops.end();
  parseArguments(Arguments, IsLoop);
  Id Call = make(IsLoop ? ExprTerm::Loop : ExprTerm::Call, Name, Arguments,
                 nameOf(Name));
  Terms[Call].Detail = Loop - Loops.begin();
  return Call;
}

Parser::Id Parser::parseSteps(Id Base) {
  while (true) {
    bool Optional = accept(Token::QuestionDot);
    if (Now.Is == Token::LeftBracket)
      Base = parseSubscript(Base);
    else if (Optional || accept(Token::Dot))
      Base = parseMember(Base);
    else
      return Base;
    Terms[Base].Optional = Optional;
  }
}

Parser::Id Parser::parseMember(Id Base) {
  if (!Now.IsWord)
    failExpected("a field's name");
  Token Name = take();
  if (Now.Is != Token::LeftParen)
    return make(ExprTerm::Field, Name, Base, nameOf(Name));
  Children Arguments{Base};
  parseArguments(Arguments, /*HasClosure=*/false);
  return make(ExprTerm::Method, Name, Arguments, nameOf(Name));
}

Parser::Id Parser::parseSubscript(Id Base) {
  Token At = take();
  auto Bound = [&](Token::Form Missing, int64_t Default) {
    return Now.Is == Missing
               ? make(ExprTerm::Literal, At, {}, Node::integer(Default))
               : parseFull();
  };
  Children Parts{Base, Bound(Token::Colon, 0)};
  if (accept(Token::Colon))
    Parts.push_back(Bound(Token::RightBracket, INT64_MAX));
  At.Finish = Now.Finish;
  expect(Token::RightBracket, "']'");
  return make(Parts.size() == 2 ? ExprTerm::Index : ExprTerm::Slice, At, Parts);
}

ExprTree::ExprTree(const EmbeddedText &Source, Arena &Memory, const Limits &Max)
    : Root(Parser(Source, Memory, Max, Terms).parseAll()) {}
