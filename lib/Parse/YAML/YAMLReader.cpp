//===- YAMLReader.cpp - YAML's documents and block style ------------------===//

#include "YAML/YAMLReader.h"

using namespace tony;

/// Shorter text is written as fast from its nodes.
static constexpr ptrdiff_t MinVerbatim = 48;

//===--- The common lines: `key: plain`, `key:` and `- ` ------------------===//
//
// These are inlined into the two loops at the end of this section, and leave
// whatever is less common to readBlockValue(), which reads anything.

/// Moves to the colon after a key, if there is one.
LLVM_ATTRIBUTE_ALWAYS_INLINE bool YAMLReader::atKeyColon() {
  if (LLVM_LIKELY(!isBlank(*P)))
    return isIndicator(P, ':');
  const char *Colon = std::find_if_not(P, End, isBlank);
  if (!isIndicator(Colon, ':'))
    return false;
  markIrregular(P);
  P = Colon;
  return true;
}

LLVM_ATTRIBUTE_ALWAYS_INLINE void YAMLReader::endLine() {
  if (LLVM_UNLIKELY(*P != '\n')) {
    markIrregular(P - 1);
    if (!atLineEnd())
      failExpected("the end of the line");
  }
  nextLine();
}

LLVM_ATTRIBUTE_ALWAYS_INLINE Node YAMLReader::plainKey(StringRef Text) {
  SourceLoc Loc = loc(Text.begin());
  if (LLVM_LIKELY(Text[0] > '<' && Text.size() <= MaxImplicitKey &&
                  LastEscapable < Text.begin()))
    return Node::string(Text, Loc, Node::Plain);
  if (LastEscapable >= Text.begin())
    return Node::string(Text, Loc);
  Node Key = makePlainKey(Text, Loc);
  if (Key.has(Node::MergeKey) || Text.size() > MaxImplicitKey)
    markIrregular(Text.begin());
  return Key;
}

/// Reads the rest of a plain scalar in block style.
LLVM_ATTRIBUTE_ALWAYS_INLINE Node
YAMLReader::finishBlockPlain(StringRef FirstLine, Column Bound) {
  if (LLVM_UNLIKELY(*P != '\n') && atKeyColon())
    failColon(FirstLine.begin());
  endLine();
  if (LLVM_UNLIKELY(Indent > Bound))
    return foldBlockPlain(FirstLine, Bound);
  return plainScalar(FirstLine);
}

/// Reads a key and stops at its colon. An explicit key is left, as Absent.
LLVM_ATTRIBUTE_ALWAYS_INLINE Node YAMLReader::readKey(Column Own) {
  if (LLVM_UNLIKELY(!startsPlain<false>(P)))
    return readUncommonKey(Own);
  StringRef Text = scanPlain<false>();
  if (LLVM_UNLIKELY(*P != ':') && !atKeyColon())
    failNoColon(Text.begin());
  return plainKey(Text);
}

/// Reads a block collection that starts, with no properties or comments, on
/// the line after the key that ends at P. For anything else, returns Absent.
LLVM_ATTRIBUTE_ALWAYS_INLINE Node
YAMLReader::readNestedCollection(Column Bound) {
  const char *Indicator = P, *First = skipSpaces(P + 1);
  Column Own = First - (P + 1);
  bool IsSequence = isIndicator(First, '-');
  if (IsSequence ? Own < Bound : Own <= Bound || !startsPlain<false>(First))
    return Node::absent();
  if (Own != Bound + (IsSequence ? 0 : 2))
    markIrregular(Indicator);
  LineStart = Indicator + 1;
  Indent = Own;
  P = First;
  if (IsSequence)
    return readBlockSequence(Own);
  StringRef Key = scanPlain<false>();
  if (LLVM_LIKELY(*P == ':'))
    return readBlockMapping(Own, First, plainKey(Key));
  P = Indicator;
  return Node::absent();
}

/// Reads the value after the colon at P.
LLVM_ATTRIBUTE_ALWAYS_INLINE Node YAMLReader::readKeyValue(Column Bound) {
  if (*++P == '\n') {
    if (Node Nested = readNestedCollection(Bound); !Nested.isAbsent())
      return Nested;
  } else if (*P == ' ' && startsPlain<false>(P + 1)) {
    ++P;
    return finishBlockPlain(scanPlain<false>(), Bound);
  }
  return readBlockValue(Bound, Place::Key);
}

/// Reads the value after the dash at P.
LLVM_ATTRIBUTE_ALWAYS_INLINE Node YAMLReader::readElement(Column Bound) {
  if (*++P != ' ' || !startsPlain<false>(P + 1))
    return readBlockValue(Bound, Place::Dash);
  ++P;
  StringRef Text = scanPlain<false>();
  if (atKeyColon())
    return readBlockMapping(Bound + 2, Text.begin(), plainKey(Text));
  return finishBlockPlain(Text, Bound);
}

/// The text from \p Start to the end of the latest value, if it is verbatim.
LLVM_ATTRIBUTE_ALWAYS_INLINE Node YAMLReader::verbatim(const char *Start,
                                                       Column Own) const {
  if (RegularFrom > Start || PreviousEnd - Start < MinVerbatim)
    return {};
  return Node::string(between(Start, PreviousEnd), {uint32_t(Own)});
}

/// P is at the colon of the first \p Key, or at its `?` if that is Absent.
Node YAMLReader::readBlockMapping(Column Own, const char *Start, Node Key) {
  TreeBuilder::Open Mapping = Tree.open(Key.loc());
  const char *KeyStart = Start;
  while (true) {
    Node Above = Comments.takeWaiting();
    Node Value;
    const char *ValueFrom = nullptr;
    if (LLVM_UNLIKELY(Key.isAbsent())) {
      Value = readExplicitEntry(Mapping, Own, Key);
    } else {
      Tree.addKey(Mapping, Key);
      ValueFrom = P + 1;
      Value = readKeyValue(Own);
    }
    addItem(Mapping, Value, Above, {Key, KeyStart, ValueFrom}, PreviousEnd);
    if (!staysIn(Own))
      return Tree.closeObject(Mapping, verbatim(Start, Own));
    if (LLVM_UNLIKELY(LineStart != PreviousEnd))
      markIrregular(PreviousEnd);
    KeyStart = P;
    Key = readKey(Own);
  }
}

Node YAMLReader::readBlockSequence(Column Own) {
  const char *Start = P;
  TreeBuilder::Open Sequence = Tree.open(loc(Start));
  while (true) {
    Node Above = Comments.takeWaiting();
    const char *Dash = P;
    Node Value = readElement(Own);
    addItem(Sequence, Value, Above, {Node::absent(), Dash, Dash + 1},
            PreviousEnd);
    if (!staysIn(Own) || !isIndicator(P, '-'))
      return Tree.closeArray(Sequence, verbatim(Start, Own));
    if (LLVM_UNLIKELY(LineStart != PreviousEnd))
      markIrregular(PreviousEnd);
  }
}

//===--- Any block value --------------------------------------------------===//

/// The writer puts a scalar one space after its colon or dash.
inline void YAMLReader::checkSameLine(const Layout &At) {
  if (At.OwnLine || At.Start != At.Indicator + 1 || *At.Indicator != ' ')
    markIrregular(At.Indicator);
}

/// Checks that a block collection may start here, and returns its column.
inline Scanner::Column YAMLReader::startCollection(const Layout &At,
                                                   bool IsSequence) {
  Column Own = At.Start - LineStart;
  if (At.OwnLine) {
    if (LLVM_UNLIKELY(Own != Indent))
      failTab(LineStart);
    if (At.After == Place::LineStart)
      return Own;
    if (At.After != Place::Key || *At.Indicator != '\n' ||
        At.Indicator + 1 != LineStart || Own != At.Bound + (IsSequence ? 0 : 2))
      markIrregular(At.Indicator);
    return Own;
  }
  if (At.After == Place::Key || At.After == Place::Marker) {
    if (!IsSequence)
      failColon(At.Start);
    failAt(P, "a block sequence cannot start on this line");
  }
  if (std::find(At.Indicator, At.Start, '\t') != At.Start)
    failTab(At.Indicator);
  checkSameLine(At);
  return Own;
}

/// Reads what comes after the properties. Those on its own line, \p Inner, are
/// added to \p Outer unless they turn out to be those of a first key.
inline Node YAMLReader::readBlockContent(Layout &At, Properties &Outer,
                                         Properties &Inner) {
  if (!Inner && isIndicator(P, '-'))
    return readBlockSequence(startCollection(At, true));
  if (!Inner && isIndicator(P, '?'))
    return readBlockMapping(startCollection(At, false), P,
                            Node::absent(loc(P)));
  if (*P == '|' || *P == '>') {
    checkSameLine(At);
    addProperties(Outer, Inner, At.Start);
    return readBlockScalar(At.Bound);
  }

  const char *Token = P, *Line = LineStart;
  bool IsPlain = startsPlain<false>(P);
  StringRef Text = IsPlain ? scanPlain<false>() : "";
  Node Value = IsPlain ? Node() : readInlineNode(At.Bound, Inner);
  if (!atKeyColon()) {
    checkSameLine(At);
    if (*Token == '*' && Outer)
      failAt(Token, "an alias cannot have a tag or an anchor");
    if (Inner)
      addProperties(Outer, Inner, At.Start);
    if (IsPlain)
      return finishBlockPlain(Text, At.Bound);
    endLine();
    return Value;
  }

  if (Line != LineStart)
    failAt(Token, "a key must be on one line, or come after '? '");
  Column Own = startCollection(At, false);
  if (IsPlain && !Inner)
    return readBlockMapping(Own, At.Start, plainKey(Text));
  if (Inner.Tag && !belongsToKey(Inner.Tag))
    addTag(Outer.Tag, std::exchange(Inner.Tag, {}));
  Value = finish(IsPlain ? plainScalar(Text) : Value, Inner);
  if (P - Token > ptrdiff_t(MaxImplicitKey))
    markIrregular(Token);
  return readBlockMapping(Own, At.Start, makeKey(Memory, Value, loc(Token)));
}

Node YAMLReader::readBlockValue(Column Bound, Place After) {
  Layout At{Bound, After, P, nullptr, After == Place::LineStart};
  Properties Outer, Inner;
  CommentCollector::Lead Lead;
  if (Bound == DocumentEnd)
    leadDocument(Lead);
  Node Value;
  while (true) {
    if (atLineEnd()) {
      if (Inner)
        addProperties(Outer, std::exchange(Inner, {}), At.Start);
      Value = Node::null(loc(P));
      nextLine();
      bool MayAlign = After == Place::Key || After == Place::ExplicitKey;
      if (Indent <= Bound &&
          !(MayAlign && Indent == Bound && isIndicator(P, '-'))) {
        markIrregular(At.Indicator - 1);
        break;
      }
      Comments.reachValue(Lead, After == Place::Dash && !Outer);
      At.OwnLine = true;
    }
    if (!Inner)
      At.Start = P;
    if (LLVM_LIKELY(!atProperty())) {
      Value = readBlockContent(At, Outer, Inner);
      break;
    }
    readProperty(Inner);
  }
  return Comments.finish(Outer ? finish(Value, Outer) : Value, Lead);
}

Node YAMLReader::readUncommonKey(Column Own) {
  if (isIndicator(P, '?'))
    return Node::absent();
  Properties With;
  for (; atProperty(); skipBlanks())
    readProperty(With);
  const char *Token = P, *Line = LineStart;
  if (isIndicator(P, '-') || atLineEnd())
    failExpected("a key");
  Node Key = startsPlain<false>(P) ? plainScalar(scanPlain<false>())
                                   : readInlineNode(Own - 1, With);
  if (!atKeyColon())
    failNoColon(Token);
  if (Line != LineStart)
    failAt(Token, "a key must be on one line, or come after '? '");
  if (P - Token > ptrdiff_t(MaxImplicitKey))
    markIrregular(Token);
  return makeKey(Memory, finish(Key, With), loc(Token));
}

/// Reads the key after the `?` at P into \p Key, adds it, and returns its
/// value.
Node YAMLReader::readExplicitEntry(TreeBuilder::Open &Mapping, Column Own,
                                   Node &Key) {
  markIrregular(P++);
  Key = readBlockValue(Own, Place::ExplicitKey);
  Key = makeKey(Memory, Key, Key.loc());
  Tree.addKey(Mapping, Key);
  if (!staysIn(Own) || !isIndicator(P, ':'))
    return Node::null(Key.loc());
  ++P;
  return readBlockValue(Own, Place::ExplicitKey);
}

//===--- Documents --------------------------------------------------------===//

void YAMLReader::readDirective(bool &HasVersion) {
  const char *Start = P;
  SmallVector<StringRef, 3> Words;
  do {
    if (isSeparator(*P))
      failExpected("the end of the line");
    const char *Word = std::exchange(P, std::find_if(P, End, isSeparator));
    Words.push_back(between(Word, P));
  } while (!atLineEnd());

  if (Words[0] == "%YAML") {
    StringRef Minor = Words.back();
    if (Words.size() != 2 || !Minor.consume_front("1.") || Minor.empty() ||
        !llvm::all_of(Minor, isDigit))
      failAt(Start, "expected '%YAML 1.2' or another version 1.x");
    if (std::exchange(HasVersion, true))
      failAt(Start, "duplicate '%YAML' directive");
  } else if (Words[0] == "%TAG") {
    if (Words.size() != 3 || Words[1].front() != '!' || Words[1].back() != '!')
      failAt(Start,
             "expected a handle such as '!e!' and a prefix after '%TAG'");
    if (!Handles.try_emplace(Words[1], Words[2]).second)
      failAt(Start, "duplicate '%TAG' directive for this handle");
  } else {
    warn(Job.Warnings, loc(Start), "this directive is unknown, and is ignored");
  }
  nextLine();
}

/// Returns whether there were any.
bool YAMLReader::readDirectives() {
  const char *First = P;
  for (bool HasVersion = false; P == LineStart && *P == '%';)
    readDirective(HasVersion);
  return P != First;
}

void YAMLReader::readStream() {
  for (startLine(P); hasMoreDocuments();) {
    if (P == LineStart && isBOM(P)) {
      startLine(P + 3);
      continue;
    }
    if (Indent == DocumentEnd && *P == '.') {
      P += 3;
      endLine();
      continue;
    }
    if (readDirectives() && (Indent != DocumentEnd || *P != '-'))
      failExpected("'---' after a directive");
    if (std::optional<Place> Start = startDocument())
      finishDocument(readBlockValue(DocumentEnd, *Start));
    Anchored.clear();
    if (!Handles.empty())
      Handles = {};
  }
  finishStream();
}

//===--- What kubectl reads, though YAML forbids it -----------------------===//

/// P is at the first token of a line that goes on what \p Opener began.
void YAMLReader::allowOutdented(const char *Opener) {
  if (!LooseOpener) {
    LooseOpener = Opener;
    LooseLine = P;
  }
  allowLoosely(P, P != LineStart + Indent
                      ? "a tab cannot indent a line"
                      : "a line inside quotes or brackets must be indented "
                        "further than their key or dash");
}

void YAMLReader::noteWhatIsOpen(Failure &Error) const {
  if (!LooseOpener)
    return;
  bool IsBracket = *LooseOpener == '[' || *LooseOpener == '{';
  if (Error.Range.Loc != loc(LooseOpener))
    Error.note({loc(LooseOpener), 1}, IsBracket
                                          ? "this bracket is still open"
                                          : "this quote may not be closed");
  Error.note(loc(LooseLine),
             "this line is not indented enough to go on with it");
}

static void readWithNotes(ReadJob &Job) {
  YAMLReader Stream(Job);
  try {
    Stream.readStream();
  } catch (Failure &Error) {
    Stream.noteWhatIsOpen(Error);
    throw;
  }
}

void tony::readYAML(ReadJob &Job) {
  if (!Job.Part.contains('\r'))
    return readWithNotes(Job);
  // Only YAML takes a lone CR for a line break, so it reads its own copy.
  PaddedText Copy = Job.Memory.savePadded(Job.Part);
  std::replace(Copy.Data, Copy.Data + Copy.Size, '\r', '\n');
  SourceFile File{Job.File.Name, Copy.str(), Job.File.locOf(Job.Part.begin()),
                  Job.File.Secret};
  ReadJob OfCopy{File,         File.Text,     Job.Memory, Job.Options,
                 Job.Warnings, Job.Documents, Job.Items};
  readWithNotes(OfCopy);
  Job.FirstLoose = OfCopy.FirstLoose;
}
