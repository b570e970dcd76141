//===- Writer.cpp - Trees to text -----------------------------------------===//

#include "tony/Emit/Writer.h"
#include "Emitter.h"
#include "tony/Emit/Scalar.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

void tony::writeDocument(Arena &Memory, Node Document,
                         const WriteOptions &Options, TextPieces &Out,
                         Diagnostics *Warnings) {
  TextSink Text(Memory, Out);
  if (Options.Syntax == Format::JSON)
    writeJSON(Text, Document, Options, Warnings);
  else
    writeTonyOrYAML(Text, Document, Options);
  Text.finish();
}

StringRef tony::documentSeparator(const WriteOptions &Options) {
  return Options.Syntax == Format::JSON ? "" : "---\n";
}

std::string tony::writeToString(Node Document, const WriteOptions &Options) {
  Arena Memory;
  TextPieces Pieces;
  writeDocument(Memory, Document, Options, Pieces);
  return llvm::join(Pieces, "");
}

std::string tony::quoteString(StringRef Text, Format Syntax) {
  Arena Memory;
  TextPieces Pieces;
  TextSink Out(Memory, Pieces);
  writeQuoted(Out, Text, Syntax, {});
  Out.finish();
  return llvm::join(Pieces, "");
}
