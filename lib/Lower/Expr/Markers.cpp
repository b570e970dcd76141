//===- Markers.cpp - Lowering live strings and programs -------------------===//

#include "ExprLowering.h"

using namespace tony;

static Operand lowerAndConvert(FunctionBuilder &B, const EmbeddedText &Source,
                               NameResolver Names, Opcode Conversion) {
  Operand Value = ExprLowering(B, Source, Names).lower();
  return B.emitValue(Conversion, Source.range(0, Source.Text.size()), Value);
}

Operand tony::lowerExpression(FunctionBuilder &B, Node String) {
  StringLocator Locator = B.locate(String);
  return lowerAndConvert(B, {String.getString(), Locator}, nullptr,
                         Opcode::Export);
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
    Parts.push_back(
        lowerPiece(B, Piece.Is, {Piece.Body, Locator, Offset}, Names));
  }
  return Parts.size() == 1 ? Parts[0]
                           : B.emitValue(Opcode::Concat, Range, {}, Parts);
}
