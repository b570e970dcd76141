//===- JSONReader.cpp - Strict JSON ---------------------------------------===//
//
// The reader has two callers. For a file, a mistake is an error. For
// tryReadJSONValue() it is an everyday answer, and too common to throw, so a
// mistake travels up as an Absent node.
//
//===----------------------------------------------------------------------===//

#include "Scalars.h"
#include "Scanner.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace tony;

namespace {
class JSONReader : Scanner {
public:
  /// If \p AsData, reads as tryReadJSONValue() promises.
  JSONReader(ReadJob &Job, bool AsData)
      : Scanner(Job, Format::JSON), AsData(AsData) {}

  void readStream();
  Node readOnlyValue();

  bool KeepsIntegers = false;

private:
  void skipSpace();
  bool atMarker() const { return (P == Begin || P[-1] == '\n') && isMarker(P); }
  bool consume(char C);
  Node expected(const char *What);

  Node readValue();
  Node readString();
  Node readNumber();
  Node readWord(StringRef Word, Node Value);
  Node readCollection();
  bool readKey(TreeBuilder::Open &Object, ItemHead &Head);

  bool AsData;
  /// The bracket of the innermost open collection.
  const char *Opener = nullptr;
};
} // namespace

inline void JSONReader::skipSpace() {
  while (true) {
    if (*P == '\n')
      P = skipSpaces(P + 1);
    else if (isBlank(*P))
      ++P;
    else
      return;
  }
}

inline bool JSONReader::consume(char C) {
  skipSpace();
  return *P == C && (++P, true);
}

Node JSONReader::expected(const char *What) {
  if (AsData)
    return Node::absent();
  if (Opener && (P == End || atMarker()))
    failUnclosed(Opener);
  if (*P == '#' || *P == '/')
    failExpected(What, "; JSON has no comments");
  bool IsTrailing =
      (*P == ']' || *P == '}') && endsWith(between(Begin, P).rtrim(), ",");
  failExpected(What,
               IsTrailing ? "; JSON has no comma after the last item" : "");
}

Node JSONReader::readString() {
  SourceLoc Loc = loc(P);
  StringRef Text;
  const char *Mistake = readQuoted(Text);
  if (Mistake && !AsData)
    failAt(P, Mistake);
  return Mistake ? Node::absent() : Node::string(Text, Loc);
}

Node JSONReader::readNumber() {
  StringRef Text(P, matchJSONNumber(between(P, End)));
  if (Text.empty() || llvm::isAlnum(*Text.end()) || *Text.end() == '.')
    return expected("a JSON value");
  Node Number = makeDecimal(Memory, Text, loc(P));
  P = Text.end();
  if (!AsData)
    return Number;
  if (!Number.is(Kind::BigNumber) ||
      (KeepsIntegers && Text.find_first_of(".eE") == StringRef::npos))
    return Number.bare();
  double Nearest = 0;
  Text.getAsDouble(Nearest);
  return std::isinf(Nearest) ? Node::absent() : Node::real(Nearest);
}

Node JSONReader::readWord(StringRef Word, Node Value) {
  if (StringRef(P, Word.size()) != Word || llvm::isAlnum(P[Word.size()]))
    return expected("a JSON value");
  P += Word.size();
  return Value;
}

bool JSONReader::readKey(TreeBuilder::Open &Object, ItemHead &Head) {
  Node Key = *P == '"' ? readString() : expected("a key in double quotes");
  if (Key.isAbsent())
    return false;
  AsData ? Tree.add(Key) : Tree.addKey(Object, Key);
  if (consume(':')) {
    Head.Key = Key;
    Head.ValueFrom = P;
    return true;
  }
  if (!AsData && P != End && !atMarker())
    fail(Key.loc(), "expected ':' after this key");
  return !expected("':'").isAbsent();
}

Node JSONReader::readCollection() {
  if (AsData && Tree.depth() == Job.Options.Max.Depth)
    return Node::absent();
  bool IsObject = *P == '{';
  char Closer = IsObject ? '}' : ']';
  TreeBuilder::Open Items = Tree.open(loc(P));
  const char *Outer = std::exchange(Opener, P++);
  if (!consume(Closer)) {
    do {
      skipSpace();
      ItemHead Head{Node::absent(), P, P};
      Node Value =
          !IsObject || readKey(Items, Head) ? readValue() : Node::absent();
      if (Value.isAbsent())
        return Value;
      addItem(Items, Value, Node(), Head, P);
    } while (consume(','));
    if (!consume(Closer))
      return expected(IsObject ? "',' or '}'" : "',' or ']'");
  }
  Opener = Outer;
  if (AsData)
    return IsObject ? Tree.closeLenientObject(Items) : Tree.closeArray(Items);
  return (IsObject ? Tree.closeObject(Items) : Tree.closeArray(Items))
      .with(Node::Bracket);
}

Node JSONReader::readValue() {
  skipSpace();
  switch (*P) {
  case '"':
    return readString();
  case '[':
  case '{':
    return readCollection();
  case 't':
    return readWord("true", Node::boolean(true, loc(P)));
  case 'f':
    return readWord("false", Node::boolean(false, loc(P)));
  case 'n':
    return readWord("null", Node::null(loc(P)));
  default:
    return readNumber();
  }
}

void JSONReader::readStream() {
  for (skipSpace(); hasMoreDocuments(); skipSpace()) {
    if (atMarker()) {
      P += 3;
      continue;
    }
    const char *Start = P;
    Node Value = readValue();
    if (!Value.isContainer() && !isSeparator(*P))
      expected("white space after a value");
    Job.Documents.push_back(
        noteItem({}, Value, Node::absent(), Start, Start, P));
  }
}

Node JSONReader::readOnlyValue() {
  Node Value = readValue();
  skipSpace();
  return P == End ? Value : Node::absent();
}

void tony::readJSON(ReadJob &Job) { JSONReader(Job, false).readStream(); }

Node tony::tryReadJSONValue(Arena &Memory, StringRef Text, const Limits &Max,
                            bool KeepsIntegers) {
  // Most text is told from JSON by its two ends, before it is copied.
  static constexpr ByteSet Starts("\"[{tfn-0123456789");
  static constexpr ByteSet Ends("\"]}el0123456789");
  Text = Text.trim(" \t\r\n");
  if (Text.empty() || !Starts(Text.front()) || !Ends(Text.back()) ||
      findBadUTF8(Text) != Text.end())
    return Node::absent();

  SourceFile File{.Text = Memory.savePadded(Text).str()};
  ReadOptions Options{.Max = Max};
  Diagnostics Warnings;
  SmallVector<Node, 0> Documents;
  ReadJob Job{File, File.Text, Memory, Options, Warnings, Documents};
  JSONReader Reader(Job, true);
  Reader.KeepsIntegers = KeepsIntegers;
  return Reader.readOnlyValue();
}
