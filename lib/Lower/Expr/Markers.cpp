//===- Markers.cpp - Lowering live strings and programs -------------------===//

#include "ExprLowering.h"
#include "tony/IR/Lint.h"

using namespace tony;

/// If \p Value is straight from getpath(), emits the lint for its finding
/// nothing.
static void lintIfNullText(FunctionBuilder &B, Operand Value) {
  ArrayRef<Op> Ops = B.function().Ops;
  if (Ops.empty() || Ops.back().Code != Opcode::Call)
    return;
  const Op &Last = Ops.back();
  if (Last.Operands[0] != Value ||
      Last.Operands[1] != B.native(Vocabulary::Expression, "getpath"))
    return;
  Operand Path = Last.Operands[2];
  B.call("lint.null-text", Last.Range,
         {Value, Path.isConstant() ? Path : B.constant(Node::string(""))});
}

static Operand lowerAndConvert(FunctionBuilder &B, const EmbeddedText &Source,
                               NameResolver Names, Opcode Conversion) {
  Operand Value = ExprLowering(B, Source, Names).lower();
  if (Conversion == Opcode::Text)
    lintIfNullText(B, Value);
  return B.emitValue(Conversion, Source.range(0, Source.Text.size()), Value);
}

Operand tony::lowerExpression(FunctionBuilder &B, Node String) {
  StringLocator Locator = B.locate(String);
  return lowerAndConvert(B, {String.getString(), Locator}, nullptr,
                         Opcode::Export);
}

/// Lints the marker around \p Body if it looks like a piece of jq or JSONPath.
static void lintConstantMarker(Machine &M, StringRef Body, SourceRange Range) {
  char Sigil = Body.data()[-2];
  Body = Body.trim();
  if (Sigil == '$' && !Body.empty() && llvm::all_of(Body, llvm::isDigit))
    lint(M.Warnings, Lint::ConstantMarker, Range,
         "this is a marker, and gives only its number; '$$[' writes a '$['");
  else if (Sigil == '.' && Body.size() > 1 &&
           StringRef("\"'`").contains(Body[0]) &&
           Body.find(Body[0], 1) + 1 == Body.size())
    lint(M.Warnings, Lint::ConstantMarker, Range,
         "this is a marker, and gives only its string; '!literal' keeps the "
         "text as it is");
}

static Operand lowerPiece(FunctionBuilder &B, MarkerPiece::Form Is,
                          EmbeddedText Source, NameResolver Names) {
  if (Is == MarkerPiece::OpenQuote)
    fail(Source.range(0, 1), "this string is never closed");
  if (Is == MarkerPiece::Unclosed)
    warn(B.M.Warnings, Source.range(0, 2),
         "this marker is never closed, so it is text; '$$[' writes a '$['");
  if (Is != MarkerPiece::Expression)
    return B.constant(Node::string(Source.Text));

  std::vector<uint32_t> Offsets;
  if (Source.Text.contains('\\')) {
    Source.Text = B.M.Memory.save(unescapeMarker(Source.Text, Offsets));
    Source.Offsets = Offsets;
  }
  return lowerAndConvert(B, Source, Names, Opcode::Text);
}

Operand tony::lowerMarkers(FunctionBuilder &B, Node String, bool IsScript,
                           NameResolver Names) {
  StringRef Text = String.getString();
  if (std::optional<StringRef> Whole = wholeMarker(Text)) {
    StringLocator Locator = B.locate(String);
    return lowerAndConvert(B, {*Whole, Locator, 2}, Names, Opcode::Export);
  }

  SmallVector<MarkerPiece, 8> Pieces;
  scanMarkers(Text, IsScript, Pieces);
  if (Pieces.empty() || (Pieces[0].Is == MarkerPiece::Text &&
                         Pieces[0].Body.size() == Text.size()))
    return B.constant(String);

  StringLocator Locator = B.locate(String);
  SourceRange Range = Locator.range(0, Text.size());
  SmallVector<Operand, 8> Parts;
  for (const MarkerPiece &Piece : Pieces) {
    if (Parts.size() + 1 == OpFunction::MaxOperands)
      Parts = {B.emitValue(Opcode::Concat, Range, {}, Parts)};
    size_t Offset = Piece.Body.data() - Text.data();
    if (Piece.Is == MarkerPiece::Expression && Pieces.size() > 1 &&
        StringRef("0123456789\"'` ").contains(Text[Offset]))
      lintConstantMarker(B.M, Piece.Body,
                         Locator.range(Offset - 2, Piece.Body.size() + 3));
    Parts.push_back(
        lowerPiece(B, Piece.Is, {Piece.Body, Locator, Offset}, Names));
  }
  return Parts.size() == 1 ? Parts[0]
                           : B.emitValue(Opcode::Concat, Range, {}, Parts);
}
