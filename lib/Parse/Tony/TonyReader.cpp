//===- TonyReader.cpp - Tony ----------------------------------------------===//

#include "Scalars.h"
#include "Scanner.h"
#include "tony/IR/NodeBuilder.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

namespace {
class TonyReader : Scanner {
public:
  explicit TonyReader(ReadJob &Job) : Scanner(Job, Format::Tony) {
    Tree.refuseMixedKeys();
  }

  void readStream();

private:
  /// The key or dash that a block value belongs to.
  struct Owner {
    Place Kind;
    /// The value's lines are right of this column.
    Column Bound = DocumentEnd;
    /// Where the key or dash is, and where the normal form would put it. They
    /// decide the margin of a block literal.
    Column Actual = 0, Normal = 0;

    bool isDocument() const { return Bound == DocumentEnd; }
    /// The normal column of a value that starts a line.
    Column normalInside() const { return isDocument() ? 0 : Normal + 2; }
  };

  /// A literal or a quoted string that may yet turn out to be a key.
  struct Word {
    const char *Start;
    StringRef Text;

    bool isQuoted() const { return isQuote(*Start); }
  };

  static bool isQuote(char C) { return C == '"' || C == '\''; }
  static bool isOpener(char C) { return C == '[' || C == '{'; }
  bool atDash() const {
    return *P == '-' && (isSeparator(P[1]) || P[1] == '#');
  }
  bool consumeColon();
  bool startsLine(const char *Token) const;
  void endLine();

  Word readWord(const char *What, bool IsKeyInBraces = false);
  Word readUncommonWord(const char *What, bool IsKeyInBraces);
  StringRef readLiteral(const char *What, bool IsKeyInBraces);
  WrittenTag readTag();
  Node keyOf(const Word &Key);
  Node uncommonKeyOf(StringRef Text, SourceLoc Loc);
  Node valueOf(const Word &Value, const WrittenTag &Tag);
  bool foldsWithNextLine(Column Own) const;
  Node readPieces(Node First, Column Own);
  Node readBlockLiteral(std::optional<Column> Margin, Column Bound);

  Node readBlockValue(const Owner &Of);
  bool holdsValueOf(const Owner &Of) const;
  Node readContent(const Owner &Of, const char *Start, bool OwnLine,
                   const WrittenTag &Tag);
  Node readBlockArray(Column Own, Column Normal);
  Node readBlockObject(Word &Key, Column Own, Column Normal);
  Node readInlineObject(Word Key, const Owner &Of);

  void skipSpaceIn(const char *Opener);
  Node readBrackets();
  Node readBracketValue(const char *Opener, bool HasValue);
};
} // namespace

//===--- Scalars ----------------------------------------------------------===//

StringRef TonyReader::readLiteral(const char *What, bool IsKeyInBraces) {
  const char *Start = P;
  LiteralRun Run = scanLiteral(P, End, /*WholeMarkers=*/true);
  StringRef Text = between(P, Run.End);
  if (Text.empty() && *P == '<' && P[1] == '<')
    Text = {P, 2};
  if (Text.empty() || Text == "-")
    failExpected(What, *P == '-' || *P == ',' || P == End
                           ? ""
                           : "; put a string that starts so in quotes");
  if (Run.Unclosed)
    failAt(Run.Unclosed, "this bracket is not closed within its word; add a "
                         "space before it, or put the string in quotes");
  P = Text.end();
  if (*P == ':' && !isSeparator(P[1]) && !IsKeyInBraces &&
      startsLikeNumber(Text))
    fail(loc(Start), "a word that starts with a digit cannot hold ':'; put it "
                     "in quotes");
  if (*P == '#')
    warn(Job.Warnings, {loc(P), 1},
         "this '#' starts a comment; put a space before it, or put the whole "
         "string in quotes");
  return Text;
}

/// The common word starts with a letter and has no rule of its own.
LLVM_ATTRIBUTE_ALWAYS_INLINE TonyReader::Word
TonyReader::readWord(const char *What, bool IsKeyInBraces) {
  if (llvm::isAlpha(*P)) {
    const char *At = scanPadded(P, [](auto C) { return needsLiteralRule(C); });
    const char *After = At + (*At == ':');
    if (*After == ' ' || *After == '\n') {
      const char *Start = std::exchange(P, At);
      return {Start, between(Start, At)};
    }
  }
  return readUncommonWord(What, IsKeyInBraces);
}

TonyReader::Word TonyReader::readUncommonWord(const char *What,
                                              bool IsKeyInBraces) {
  Word Result{P};
  if (!isQuote(*P))
    Result.Text = readLiteral(What, IsKeyInBraces);
  else if (const char *Mistake = readQuoted(Result.Text))
    failAt(P, Mistake);
  static constexpr ByteSet MayFollow(" \t\r\n,:#]}");
  if (!MayFollow(*P) && P != End)
    failExpected("the end of this string",
                 Result.isQuoted()
                     ? "; inside quotes, a quote needs a backslash"
                     : "; put the string in quotes");
  return Result;
}

WrittenTag TonyReader::readTag() {
  WrittenTag Tag = readTagText();
  checkChain(Tag);
  return Tag;
}

inline Node TonyReader::keyOf(const Word &Key) {
  SourceLoc Loc = loc(Key.Start);
  if (LLVM_LIKELY(*Key.Start > '<') || Key.isQuoted())
    return Node::string(Key.Text, Loc);
  return uncommonKeyOf(Key.Text, Loc);
}

Node TonyReader::uncommonKeyOf(StringRef Text, SourceLoc Loc) {
  if (Text == "<<")
    return Node::string(Text, Loc, Node::MergeKey);
  if (!startsLikeNumber(Text))
    return Node::string(Text, Loc);
  if (isIntKey(Text))
    return Node::string(Text, Loc, Node::IntKey);
  Node Value = resolveTony(Memory, Text, Loc);
  if (!Value.isString())
    fail({Loc, Text.size()}, "a number key is a decimal int from 0 to "
                             "4294967295; put any other in quotes");
  return Value;
}

Node TonyReader::valueOf(const Word &Value, const WrittenTag &Tag) {
  SourceLoc Loc = loc(Value.Start);
  if (!Value.isQuoted()) {
    if (Value.Text == "<<")
      fail({Loc, 2}, "'<<' is a key; put a string that starts so in quotes");
    return Tag.Text == "!str" ? Node::string(Value.Text, Loc)
                              : resolveTony(Memory, Value.Text, Loc);
  }
  Node String = Node::string(Value.Text, Loc);
  Column Own = Value.Start - LineStart;
  if (atLineEnd() && startsLine(Value.Start) && foldsWithNextLine(Own))
    return readPieces(String, Own);
  return String;
}

bool TonyReader::startsLine(const char *Token) const {
  return std::all_of(LineStart + Indent, Token, isBlank);
}

/// Looks, without moving, for a quoted value that starts the next line with a
/// token, in column \p Own.
bool TonyReader::foldsWithNextLine(Column Own) const {
  const char *At = P, *Line = nullptr;
  while (At != End && (*At == '\n' || *At == '#')) {
    At = Line = std::min(std::find(At, End, '\n') + 1, End);
    At = std::find_if_not(At, End, isBlank);
  }
  if (!isQuote(*At) || At - Line != Own)
    return false;
  char Quote = *At++;
  while (At < End && *At != Quote && *At != '\n')
    At += *At == '\\' ? 2 : 1;
  return At >= End || *std::find_if_not(At + 1, End, isBlank) != ':';
}

Node TonyReader::readPieces(Node First, Column Own) {
  SmallVector<Node> Pieces = {First};
  std::string Joined = First.getString().str();
  do {
    nextLine();
    Pieces.back() = Comments.finish(Pieces.back(), Node());
    Word Piece = readWord("a string");
    Pieces.push_back(Node::string(Piece.Text, loc(Piece.Start)));
    Joined += Piece.Text;
  } while (atLineEnd() && foldsWithNextLine(Own));
  return makeString(Memory, Joined, First.loc())
      .set(Memory, Node::Attachment::Spelling, makeArray(Memory, Pieces));
}

/// With no \p Margin, the text sets its own, right of \p Bound.
Node TonyReader::readBlockLiteral(std::optional<Column> Margin, Column Bound) {
  SourceLoc Loc = loc(P++);
  Chomping Chomp = readChomping();
  if (!atLineEnd())
    failExpected("the end of the line", "; the text of a block literal starts "
                                        "on the line below its '|'");
  const char *Line = skipComment();
  if (!Margin) {
    Column Found = findTextIndent(Line);
    Margin = Found > Bound ? Found : End - Begin;
  }
  return Node::string(readBlockText(Line, *Margin, Chomp, /*Folds=*/false),
                      Loc);
}

//===--- Block style ------------------------------------------------------===//

inline bool TonyReader::consumeColon() {
  skipBlanks();
  return *P == ':' && (++P, true);
}

inline void TonyReader::endLine() {
  if (!atLineEnd())
    failExpected("the end of the line",
                 "; put a string that holds spaces or punctuation in quotes");
  nextLine();
}

/// Whether the line that was just reached holds the value of \p Of.
bool TonyReader::holdsValueOf(const Owner &Of) const {
  return Indent > Of.Bound || (Indent != DocumentEnd && isOpener(*P)) ||
         (Indent == Of.Bound && Of.Kind == Place::Key && atDash());
}

Node TonyReader::readBlockValue(const Owner &Of) {
  WrittenTag Tag;
  CommentCollector::Lead Lead;
  bool OwnLine = Of.Kind == Place::LineStart;
  if (Of.isDocument())
    leadDocument(Lead);
  // The value's column is that of a tag on its line.
  const char *Start = nullptr;
  Node Value;
  bool IsLeftOut = true;
  while (true) {
    if (atLineEnd()) {
      Value = Node::null(loc(P));
      nextLine();
      if (!holdsValueOf(Of))
        break;
      Comments.reachValue(Lead, Of.Kind == Place::Dash && !Tag);
      OwnLine = true;
      Start = nullptr;
    }
    if (OwnLine && !Start && !Of.isDocument())
      refuseTab();
    Start = Start ? Start : P;
    if (*P != '!') {
      Value = readContent(Of, Start, OwnLine, Tag);
      IsLeftOut = false;
      break;
    }
    addTag(Tag, readTag());
  }
  return Comments.finish(Tag ? applyTag(Memory, Value, Tag, IsLeftOut) : Value,
                         Lead);
}

/// Reads the value at P, which with its tag starts at \p Start.
Node TonyReader::readContent(const Owner &Of, const char *Start, bool OwnLine,
                             const WrittenTag &Tag) {
  if (isOpener(*P)) {
    Node Value = readBrackets();
    endLine();
    return Value;
  }
  if (*P == '|') {
    bool Leads = OwnLine || Of.isDocument();
    Column Actual = Leads ? Indent : Of.Actual;
    bool IsNormal = Actual == (Leads ? Of.normalInside() : Of.Normal);
    return readBlockLiteral(IsNormal ? std::optional(Actual + 2) : std::nullopt,
                            Of.Bound);
  }

  bool AfterKey = Of.Kind == Place::Key && !OwnLine;
  auto Own = [&] {
    if (OwnLine && Start != LineStart + Indent)
      failTab(LineStart);
    return Start - LineStart;
  };
  if (atDash()) {
    if (AfterKey)
      failAt(P, "an array under a key starts on the next line");
    return readBlockArray(Own(), Of.Kind == Place::Key ? Of.Normal
                                                       : Of.normalInside());
  }
  Word First = readWord("a value");
  if (consumeColon())
    return AfterKey ? readInlineObject(First, Of)
                    : readBlockObject(First, Own(), Of.normalInside());
  Node Value = valueOf(First, Tag);
  endLine();
  return Value;
}

Node TonyReader::readBlockArray(Column Own, Column Normal) {
  TreeBuilder::Open Array = Tree.open(loc(P));
  do {
    Node Above = Comments.takeWaiting();
    ItemHead Head{Node::absent(), P, P + 1};
    ++P;
    Node Value = readBlockValue({Place::Dash, Own, Own, Normal});
    addItem(Array, Value, Above, Head, PreviousEnd);
  } while (staysIn(Own) && atDash());
  return Tree.closeArray(Array);
}

Node TonyReader::readBlockObject(Word &Key, Column Own, Column Normal) {
  TreeBuilder::Open Object = Tree.open(loc(Key.Start));
  while (true) {
    Node Above = Comments.takeWaiting();
    ItemHead Head{keyOf(Key), Key.Start, P};
    Tree.addKey(Object, Head.Key);
    Node Value = readBlockValue({Place::Key, Own, Own, Normal});
    addItem(Object, Value, Above, Head, PreviousEnd);
    if (!staysIn(Own))
      return Tree.closeObject(Object);
    if (*P == '!')
      fail(loc(P), "a key cannot have a tag; put it after the colon");
    Key = readWord("a key");
    if (!consumeColon())
      failNoColon(Key.Start);
  }
}

/// The `b: 1` of `a: b: 1`.
Node TonyReader::readInlineObject(Word Key, const Owner &Of) {
  TreeBuilder::Open Object = Tree.open(loc(Key.Start));
  ItemHead Head{keyOf(Key), Key.Start, P};
  Tree.addKey(Object, Head.Key);
  Node Value = readBlockValue(
      {Place::Key, Of.Bound, Key.Start - LineStart, Of.normalInside()});
  addItem(Object, Value, Node(), Head, PreviousEnd);
  return Tree.closeObject(Object);
}

//===--- Brackets ---------------------------------------------------------===//

void TonyReader::skipSpaceIn(const char *Opener) {
  if (Indent != DocumentEnd && atLineEnd())
    nextLine();
  if (Indent == DocumentEnd)
    failUnclosed(Opener);
}

/// Reads a tag and, if \p HasValue, the value. Either may be left out.
Node TonyReader::readBracketValue(const char *Opener, bool HasValue) {
  WrittenTag Tag;
  for (; *P == '!'; skipSpaceIn(Opener))
    addTag(Tag, readTag());
  Node Value = Node::null(loc(P));
  HasValue &= *P != ',' && *P != ']' && *P != '}';
  if (HasValue) {
    Comments.demoteLineEnd();
    if (isOpener(*P))
      Value = readBrackets();
    else if (*P == '|')
      Value = readBlockLiteral(Indent + 2, Indent);
    else
      Value = valueOf(readWord("a value"), Tag);
  }
  return Tag ? applyTag(Memory, Value, Tag, !HasValue) : Value;
}

Node TonyReader::readBrackets() {
  const char *Opener = P++;
  bool IsObject = *Opener == '{';
  TreeBuilder::Open Items = Tree.open(loc(Opener));
  skipSpaceIn(Opener);
  Comments.demoteLineEnd();
  while (*P != (IsObject ? '}' : ']')) {
    if (*P == ',' || *P == ':' || *P == ']' || *P == '}')
      failExpected(IsObject ? "a key or '}'" : "a value or ']'",
                   *P == ':' ? "; put an entry in braces of its own" : "");
    Node Above = Comments.takeWaiting();
    bool HasValue = true;
    ItemHead Head{Node::absent(), P, P};
    if (IsObject) {
      if (*P == '!')
        fail(loc(P), "a key cannot have a tag; put it after the key");
      Head.Key = keyOf(readWord("a key", /*IsKeyInBraces=*/true));
      Tree.addKey(Items, Head.Key);
      skipSpaceIn(Opener);
      HasValue = consumeColon();
      Head.ValueFrom = HasValue ? P : nullptr;
      skipSpaceIn(Opener);
    }
    Node Value = readBracketValue(Opener, HasValue);
    const char *ValueEnd = P;
    skipSpaceIn(Opener);
    if (*P == ',') {
      ++P;
      skipSpaceIn(Opener);
    }
    addItem(Items, Value, Above, Head, ValueEnd);
  }
  ++P;
  return (IsObject ? Tree.closeObject(Items) : Tree.closeArray(Items))
      .with(Node::Bracket);
}

void TonyReader::readStream() {
  for (startLine(P); hasMoreDocuments();)
    if (std::optional<Place> Start = startDocument())
      finishDocument(readBlockValue({*Start}));
  finishStream();
}

void tony::readTony(ReadJob &Job) { TonyReader(Job).readStream(); }
