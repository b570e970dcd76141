//===- Emitter.cpp - What the writers share: scalars, colour and key order ===//

#include "Emitter.h"
#include "tony/Emit/Scalar.h"
#include "tony/Parse/Spelling.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>

using namespace tony;

void Emitter::startColor(Color C) {
  const char Sequence[] = {'\x1b', '[', '3', char(C), 'm'};
  Out.put({Sequence, sizeof(Sequence)});
}

bool Emitter::keepsSpelling(Node Value, StringRef Spelling) const {
  switch (Options.Syntax) {
  case Format::Tony:
    return isTonyNumber(Spelling);
  case Format::JSON:
    return isJSONNumber(Spelling);
  case Format::YAML:
    // YAML 1.1 takes `1e3` for a string.
    return Value.has(Node::Plain) ||
           (isJSONNumber(Spelling) &&
            Spelling.find_first_of("eE") == StringRef::npos);
  }
  return false;
}

void Emitter::writeConstant(Node Value) {
  Painted Scope(*this, Color::Constant);
  Node Spelling = Value.get(Node::Attachment::Spelling);
  if (Spelling.isString() && !Spelling.empty() &&
      keepsSpelling(Value, Spelling.getString()))
    return Out.put(Spelling.getString());
  switch (Value.kind()) {
  case Kind::Null:
    return Out.put("null");
  case Kind::Bool:
    return Out.put(Value.getBool() ? StringRef("true") : StringRef("false"));
  case Kind::Int: {
    char Digits[24];
    char *End = std::to_chars(Digits, std::end(Digits), Value.getInt()).ptr;
    return Out.put({Digits, size_t(End - Digits)});
  }
  case Kind::Float:
    if (!std::isfinite(Value.getFloat()) && Options.Syntax != Format::YAML)
      fail(Value.loc(), "only YAML can hold an infinity or a NaN; use -O yaml");
    return Out.put(formatFloat(Value.getFloat(), Options.Syntax));
  case Kind::BigNumber:
    return Out.put(Value.getBigNumber());
  default:
    fail(Value.loc(), "a document cannot hold " + describe(Value));
  }
}

bool Emitter::injectsNothing(const Entry &E) const {
  return isInjected(E) && E.Value.getString().trim('\n').empty();
}

NodeRange<Entry> Emitter::reorder(Node Object,
                                  SmallVectorImpl<Entry> &Storage) const {
  bool HasMerge = false;
  for (Entry E : Object.entries()) {
    HasMerge |= E.isMerge();
    if (!injectsNothing(E))
      Storage.push_back(E);
  }
  if (Options.SortKeys && !HasMerge) {
    // Of two decimals with no leading zeros, the shorter is the smaller.
    bool ByValue = Object.isSparse();
    std::sort(Storage.begin(), Storage.end(), [=](Entry A, Entry B) {
      if (ByValue && A.Key.size() != B.Key.size())
        return A.Key.size() < B.Key.size();
      return A.name() < B.name();
    });
  }
  return Node::reference(Kind::Object, Storage.data(), Storage.size())
      .entries();
}

/// Writes the character at \p At, which may need an escape. Returns its end.
static const char *writeCharacter(TextSink &Out, const char *At,
                                  const char *End, SourceLoc Loc) {
  size_t Short = StringRef("\n\"\\\t'\r\b\f").find(*At);
  if (Short != StringRef::npos) {
    Out.put('\\');
    Out.put("n\"\\t'rbf"[Short]);
    return At + 1;
  }
  StrictCharacter C = decodeCharacter(At, End);
  if (!C.Length)
    fail(Loc, "this string is not UTF-8, so it cannot be written");
  if (needsEscape(C.Code)) {
    Out.put("\\u");
    for (int Shift = 12; Shift >= 0; Shift -= 4)
      Out.put(llvm::hexdigit(C.Code >> Shift & 15, /*LowerCase=*/true));
  } else {
    Out.put({At, C.Length});
  }
  return At + C.Length;
}

void tony::writeQuoted(TextSink &Out, StringRef Text, Format Syntax,
                       SourceLoc Loc) {
  int8_t Quote = '"';
  if (Syntax == Format::Tony && Text.contains('"') &&
      Text.count('"') > Text.count('\''))
    Quote = '\'';
  Out.put(char(Quote));
  for (const char *At = Text.begin(), *End = Text.end();;) {
    const char *Stop = scanRange(At, End, [=](auto C) {
      return (C == Quote) | (C == '\\') | isUnusual(C);
    });
    Out.put({At, size_t(Stop - At)});
    if (Stop == End)
      break;
    At = writeCharacter(Out, Stop, End, Loc);
  }
  Out.put(char(Quote));
}
