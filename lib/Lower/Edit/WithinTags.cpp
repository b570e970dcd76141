//===- WithinTags.cpp - !within: a document inside a string ---------------===//

#include "EditBuilder.h"
#include "tony/Emit/Writer.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Text.h"

using namespace tony;

/// Both natives take the node and [format, action].
static Format formatOf(Node Operand) {
  return Operand.elements()[0].getBool() ? Format::JSON : Format::YAML;
}

static Node readWithin(Machine &M, Node Text, Format Syntax) {
  if (!Text.isString())
    fail("'!within' needs a string, and the node is " + describe(Text));
  Node Document = readDocument(M, M.Memory.savePadded(Text.getString()),
                               "<text>", FormatChoice::exactly(Syntax),
                               /*Secret=*/true, "the string under '!within'");
  return Document.isAbsent() ? Node::null() : Document.with(Node::Data);
}

static Node matchWithin(Machine &M, ArrayRef<Node> Args) {
  Node Document;
  return Node::boolean(
      Args[0].isString() &&
      attempt(M, Restraint::None,
              [&] { Document = readWithin(M, Args[0], formatOf(Args[1])); })
          .isDone() &&
      matchWith(M, Args[1].elements()[1], Document, {}));
}

static Node patchWithin(Machine &M, ArrayRef<Node> Args) {
  Node Text = readSubject(M, Args[0]);
  WriteOptions Style{formatOf(Args[1])};
  Node Old = readWithin(M, Text, Style.Syntax);
  // Text cannot wait, so what the patch has left waiting is evaluated now.
  Node New = M.evaluateAtPlace(patchWith(M, Args[1].elements()[1], Old, {}));
  if (New.isAbsent() || equalNodes(Old, New))
    return New.isAbsent() ? New : Text;
  bool IsJSON = Style.Syntax == Format::JSON;
  Style.Wire = IsJSON && !Text.getString().trim().contains('\n');
  std::string Written = writeToString(New, Style);
  if (IsJSON && !endsWith(Text.getString(), "\n"))
    Written.pop_back();
  return M.makeString(Written)
      .withLoc(Text.loc())
      .withTag(M.Memory, Text.tag(), Text.tagRange().Loc)
      .with(Node::Data);
}

static Operand emitWithin(OperatorSite &S, StringRef Native, Node Action) {
  if (S.Args[0] != "yaml" && S.Args[0] != "json")
    fail(S.Range, "the argument of '!within' is 'yaml' or 'json'");
  Node IsJSON = Node::boolean(S.Args[0] == "json");
  return S.op(Native, S.B.constant(makeArray(S.B.M.Memory, {IsJSON, Action})));
}

static void lowerWithinPattern(MatchSite &S) {
  S.require(emitWithin(S, "match.within", S.B.patternAction(S.Arg)));
}

static Operand lowerWithinPatch(PatchSite &S) {
  return emitWithin(S, "patch.within", S.B.patchAction(S.Arg));
}

void tony::addWithinTags(Registry &R) {
  constexpr uint8_t Runs = NativeInfo::Lazy | NativeInfo::Impure;
  static constexpr NativeInfo Natives[] = {
      {"match.within", 2, 2, matchWithin, Runs},
      {"patch.within", 2, 2, patchWithin, Runs},
  };
  static constexpr TagInfo Tags[] = {
      matchTag("within", "(yaml|json) P",
               "the node is a string whose document matches P",
               lowerWithinPattern, 1, 1),
      patchTag("within", "(yaml|json) P",
               "apply P to the document that the node, a string, holds",
               lowerWithinPatch, 1, 1),
  };
  R.add(Vocabulary::Internal, Natives);
  R.add(Tags);
}
