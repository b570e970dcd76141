//===- EvalTags.cpp - The eval tags that compute --------------------------===//
//
// `!eval`, `!script` and the conversions. InputTags.cpp has those that read
// from outside.
//
//===----------------------------------------------------------------------===//

#include "InputTags.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/ValueLints.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/VM/Text.h"
#include "tony/VM/Values.h"

#include <charconv>
#include <cmath>

using namespace tony;

//===--- !eval and !script ------------------------------------------------===//

/// Scans a result as if it were written here. What waits in it is left to the
/// cell, so that it may refer to its own parts, unless another tag needs it
/// now.
static Node rescan(Machine &M, ArrayRef<Node> Args) {
  Node Tree = lowerEval(M, Args[0], {.Live = true, .Rescan = M.site().Loc});
  if (!Args[1].getBool())
    return Tree;
  Cell &Beside = makeCellBeside(M, M.here(), Tree);
  ++Beside.Loads;
  return force(M, Beside);
}

static Operand lowerEvalTag(EvalSite &S) {
  if (S.Inner.empty())
    return S.Input;
  return S.call("eval",
                {S.Input, S.B.constant(Node::boolean(!S.Outer.empty()))});
}

static Node runScript(Machine &M, ArrayRef<Node> Args) {
  textOperand(Args[0], "script");
  Node Program = Args[0].bare().withLoc(M.site().Loc).with(Node::Data);
  FunctionBuilder B(M, Program.loc(), 0);
  return M.call(B.finish(lowerExpression(B, Program), "script"), {});
}

static Node toText(Machine &M, Node Value) {
  std::string Text;
  appendAsText(M, Value, Text);
  return M.makeString(Text);
}

static Node toValue(Machine &M, ArrayRef<Node> Args) {
  Node Document = readDocument(M, textOperand(Args[0], "tovalue"),
                               "the text of '!tovalue'");
  return Document.isAbsent() ? Node::null() : Document;
}

static Node scriptString(Machine &M, ArrayRef<Node> Args) {
  return Args[0].isNull() ? Args[0] : toText(M, Args[0]);
}

static Node scriptValue(Machine &M, ArrayRef<Node> Args) {
  return Args[0].isString() ? toValue(M, Args) : Args[0];
}

static Operand lowerScript(EvalSite &S) {
  StringRef Mode = S.option({"any", "string", "value"});
  Operand Value =
      S.Written ? lowerExpression(S.B, *S.Written) : S.call("script", S.Input);
  if (Mode.empty() || Mode == "any")
    return Value;
  return S.call(Mode == "string" ? "script(string)" : "script(value)", Value);
}

//===--- Conversions ------------------------------------------------------===//

static Node toString(Machine &M, ArrayRef<Node> Args) {
  return Args[0].isContainer() ? writeDocumentToString(M, Args[0], Format::Tony)
                               : toText(M, Args[0]);
}

static Node toYAML(Machine &M, ArrayRef<Node> Args) {
  return writeDocumentToString(M, Args[0], Format::YAML);
}

static Node toJSON(Machine &M, ArrayRef<Node> Args) {
  lintWrittenAsJSON(M.Warnings, Args[0]);
  std::string Text;
  appendAsJSON(M, Args[0], Text);
  return M.makeString(Text);
}

static Operand lowerToString(EvalSite &S) {
  return S.call(S.option({"yaml", "json"}).empty() ? "tostring" : S.Self.Text,
                S.Input);
}

static Node toInt(Machine &, ArrayRef<Node> Args) {
  Node N = Args[0];
  if (N.isInt() || N.isBool())
    return Node::integer(N.isInt() ? N.getInt() : N.getBool());
  if (N.isFloat() && std::trunc(N.getFloat()) != N.getFloat())
    fail("'!toint' takes a float only if it is whole");
  if (N.isFloat() && N.getFloat() >= -0x1p63 && N.getFloat() < 0x1p63)
    return Node::integer(int64_t(N.getFloat()));
  if (!N.isNumber() && !N.isString())
    fail("'!toint' takes a number, a boolean or a string, not " + describe(N));
  if (N.isString()) {
    StringRef Text = N.getString().trim();
    StringRef Digits =
        Text.drop_front(startsWith(Text, "+") || startsWith(Text, "-"));
    if (Digits.empty() ||
        Digits.find_first_not_of("0123456789") != StringRef::npos)
      fail("'!toint' takes a string only if it is decimal digits with an "
           "optional sign");
    Text.consume_front("+");
    int64_t Value = 0;
    if (std::from_chars(Text.begin(), Text.end(), Value).ec == std::errc())
      return Node::integer(Value);
  }
  fail("the operand of '!toint' does not fit 64 bits");
}

static Operand lowerToValue(EvalSite &S) {
  // `!file` has read the document itself, since its name gives the format.
  return S.Inner == "file" ? S.Input : S.call("tovalue", S.Input);
}

static Node toBase64(Machine &M, ArrayRef<Node> Args) {
  StringRef Bytes = textOperand(Args[0], "b64enc");
  M.checkStringSize(Bytes.size() / 3 * 4);
  return M.makeString(encodeBase64(Bytes));
}

static Node eachToBase64(Machine &M, ArrayRef<Node> Args) {
  return mapChildren(M.Memory, Args[0],
                     [&](Node Text, size_t) { return toBase64(M, Text); });
}

static Operand lowerToBase64(EvalSite &S) {
  const TagInfo *Inner = S.B.M.Run.Natives.findTag(TagContext::Eval, S.Inner);
  return S.call(Inner && Inner->has(TagInfo::GivesTexts) ? "b64enc(each)"
                                                         : "b64enc",
                S.Input);
}

void tony::addEvalTags(Registry &R) {
  constexpr uint8_t Compiles = NativeInfo::RunsCode | NativeInfo::Placed;
  static constexpr NativeInfo Natives[] = {
      {"eval", 2, 2, rescan, Compiles},
      {"script", 1, 1, runScript, Compiles},
      {"script(string)", 1, 1, scriptString},
      {"script(value)", 1, 1, scriptValue, NativeInfo::Impure},
      {"b64enc", 1, 1, toBase64},
      {"b64enc(each)", 1, 1, eachToBase64},
      {"tostring", 1, 1, toString},
      {"tostring(yaml)", 1, 1, toYAML},
      {"tostring(json)", 1, 1, toJSON},
      {"tovalue", 1, 1, toValue, NativeInfo::Impure},
  };
  static constexpr TagInfo Tags[] = {
      {.Name = "eval",
       .Usage = " V",
       .Help =
           "expand the markers in V, or in the result of the tag to its right",
       .LowerEval = lowerEvalTag},
      {.Name = "script",
       .Usage = "(any|string|value) PROGRAM",
       .Help = "evaluate an expression; give it as text, or read its text",
       .MaxArgs = 1,
       .Text = TagInfo::Script,
       .LowerEval = lowerScript},
      {.Name = "tostring",
       .Usage = "(yaml|json) V",
       .Help = "write V as text",
       .MaxArgs = 1,
       .GivesScalar = true,
       .LowerEval = lowerToString},
      {.Name = "toint",
       .Usage = " V",
       .Help = "convert a number, a boolean or a string to an integer",
       .GivesScalar = true,
       .Run = toInt},
      {.Name = "tovalue",
       .Usage = " TEXT",
       .Help = "read the one document that TEXT holds",
       .LowerEval = lowerToValue},
      {.Name = "b64enc",
       .Usage = " TEXT",
       .Help = "encode TEXT as Base64",
       .GivesScalar = true,
       .LowerEval = lowerToBase64},
  };
  R.add(Vocabulary::Tag, Natives);
  R.add(Tags);
  addInputTags(R);
  addMappingTags(R);
  addForTag(R);
  R.CompileWaiting = compileWaiting;
}
