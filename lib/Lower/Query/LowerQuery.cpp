//===- LowerQuery.cpp - Queries of yq to ops ------------------------------===//

#include "tony/IR/Locating.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/Path.h"
#include "tony/Lower/FunctionBuilder.h"
#include "tony/Lower/Query.h"
#include "tony/Parse/Reader.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

namespace {

/// A query is short, so its ops are emitted as it is parsed.
class QueryLowering {
public:
  QueryLowering(Machine &M, StringRef Text, SourceRange Range)
      : M(M), B(M, Range.Loc, 1), Range(Range), Start(Text.data()), Rest(Text) {
  }

  CompiledQuery lower();

private:
  Operand pipe(Operand Input);
  Operand alternative(Operand Input);
  Operand sum(Operand Input);
  Operand term(Operand Input);
  Operand path(Operand Value);
  Node literal();
  bool take(StringRef Token);
  [[noreturn]] void failUnsupported() const;

  Machine &M;
  FunctionBuilder B;
  SourceRange Range;
  const char *Start;
  StringRef Rest;
  uint64_t Depth = 0;
  bool HasDefault = false;
  Node FirstKey;
};

} // namespace

void QueryLowering::failUnsupported() const {
  if (Rest.trim().empty())
    fail("this query ends too soon");
  fail("what starts at character " + Twine(Rest.data() - Start + 1) +
       " of this query is not supported; a query has paths, '|', '//', '+' and "
       "JSON values");
}

bool QueryLowering::take(StringRef Token) {
  Rest = Rest.ltrim();
  return Rest.consume_front(Token);
}

/// The length of the JSON value that \p Text starts with, if it starts with
/// one.
static size_t jsonLength(StringRef Text) {
  if (Text.empty() || !StringRef("\"[{").contains(Text[0])) {
    size_t I = 0;
    while (I != Text.size() &&
           (llvm::isAlnum(Text[I]) || Text[I] == '.' || Text[I] == '-' ||
            (I && Text[I] == '+' && llvm::isDigit(Text[0]) &&
             llvm::toLower(Text[I - 1]) == 'e')))
      ++I;
    return I;
  }
  size_t Open = 0;
  bool InString = false;
  for (size_t I = 0; I < Text.size(); ++I) {
    char C = Text[I];
    I += InString && C == '\\';
    InString ^= C == '"';
    if (InString)
      continue;
    Open += C == '[' || C == '{';
    Open -= C == ']' || C == '}';
    if (!Open)
      return I + 1;
  }
  return 0;
}

Node QueryLowering::literal() {
  Rest = Rest.ltrim();
  size_t Length = jsonLength(Rest);
  Node Value = tryReadJSONValue(
      M.Memory, M.Memory.save(Rest.take_front(Length)), M.Run.Max);
  if (Value.isAbsent())
    failUnsupported();
  Rest = Rest.drop_front(Length);
  return Value;
}

Operand QueryLowering::pipe(Operand Input) {
  checkStack();
  if (++Depth > M.Run.Max.Depth)
    fail("this query nests more than " + Twine(M.Run.Max.Depth) +
         " deep; -max-depth sets the limit");
  do
    Input = alternative(Input);
  while (take("|"));
  --Depth;
  return Input;
}

Operand QueryLowering::alternative(Operand Input) {
  Operand First = sum(Input);
  if (!take("//"))
    return First;
  HasDefault = true;
  Operand Result = B.emitValue(Opcode::Move, {}, First), Done = B.newLabel();
  do {
    B.emit(Opcode::JumpIf, Range, {B.call("query.holds", Range, Result), Done});
    B.move(Result, sum(Input));
  } while (take("//"));
  B.bind(Done);
  return Result;
}

Operand QueryLowering::sum(Operand Input) {
  Operand Value = term(Input);
  while (take("+"))
    Value = B.call("query.add", Range, {Value, term(Input)});
  return Value;
}

Operand QueryLowering::term(Operand Input) {
  if (!take("("))
    return startsWith(Rest, ".") ? path(Input) : B.constant(literal());
  Operand Value = pipe(Input);
  if (!take(")"))
    failUnsupported();
  return path(Value);
}

Operand QueryLowering::path(Operand Value) {
  bool IsFirst = StringRef(Start, Rest.data() - Start).trim("( ").empty();
  Path Keys = Path::take(Rest, PathSyntax::Query);
  // A dot with no key is the value itself.
  if (startsWith(Rest, "..") || Rest.consume_front(".[") ||
      Rest.consume_front("["))
    failUnsupported();
  Rest.consume_front(".");
  for (const PathStep &Step : Keys.steps()) {
    Node Key = makeString(M.Memory, Step.Name);
    if (std::exchange(IsFirst, false))
      FirstKey = Key;
    Value = B.call("query.step", Range, {Value, B.constant(Key)});
  }
  return Value;
}

CompiledQuery QueryLowering::lower() {
  Operand Value = pipe(B.parameter(0));
  if (!Rest.trim().empty())
    failUnsupported();
  return {makeArray(M.Memory, {B.finish(Value, "query"),
                               Node::boolean(HasDefault), FirstKey})};
}

CompiledQuery tony::compileQuery(Machine &M, StringRef Text,
                                 SourceRange Range) {
  // A query may leave out its first dot.
  bool IsBare = Text.empty() || llvm::isAlpha(Text[0]) || Text[0] == '_' ||
                uint8_t(Text[0]) >= 0x80;
  std::string Whole = (IsBare ? "." : "") + Text.str();
  return locating(Range,
                  [&] { return QueryLowering(M, Whole, Range).lower(); });
}
