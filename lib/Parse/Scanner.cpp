//===- Scanner.cpp - The cursor that the three readers share --------------===//

#include "Scanner.h"
#include "tony/Parse/Outline.h"
#include "tony/Parse/Spelling.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace tony;

Scanner::Scanner(ReadJob &Job, Format Syntax)
    : Job(Job), Memory(Job.Memory), P(Job.Part.begin()),
      Begin(Job.File.Text.begin()), End(Job.File.Text.end()),
      Stop(Job.Part.end()), Origin(Job.File.Start),
      IsYAML(Syntax == Format::YAML), RegularFrom(P),
      Tree(Memory, Job.Options.Max, Job.File.Secret, &Job.Warnings),
      Comments(Memory, /*InUse=*/Job.Items != nullptr),
      FirstDocument(Job.Documents.size()) {}

//===--- Lines ------------------------------------------------------------===//

bool Scanner::isMarker(const char *Line) const {
  return (*Line == '-' || (IsYAML && *Line == '.')) && Line[1] == *Line &&
         Line[2] == *Line && isSeparator(Line[3]);
}

void Scanner::readComment(bool OwnLine) {
  const char *Start = P;
  auto EndsComment = [](auto C) {
    return (C == '\n') | (C == '\r') | (C == 0);
  };
  P = scanPadded(P, EndsComment);
  while (*P == 0 && P != End)
    P = scanPadded(P + 1, EndsComment);
  Job.SawComment = true;
  if (Job.Items)
    Job.Items->Comments[P - Begin] = Start - Begin;
  if (Job.Options.KeepComments) {
    while (!OwnLine && (Start[-1] == ' ' || Start[-1] == '\t'))
      --Start;
    Node Comment = Node::string(between(Start, P).rtrim(" \t"), loc(Start));
    OwnLine ? Comments.addOwnLine(Comment) : Comments.addLineEnd(Comment);
  }
}

/// Returns the start of the next line, past any comment at P.
const char *Scanner::skipComment() {
  if (*P == '#') {
    if (IsYAML && !isSeparator(P[-1]))
      allowLoosely(P, "a comment needs a space before its '#'");
    readComment(/*OwnLine=*/false);
  }
  return P == End ? End : P + 1;
}

void Scanner::skipEmptyLines() {
  while (true) {
    for (skipBlanks(); *P == '#'; skipBlanks())
      readComment(/*OwnLine=*/true);
    if (*P != '\n')
      break;
    LineStart = P + 1;
    P = skipSpaces(LineStart);
    Indent = P - LineStart;
  }
  // Files that were joined end to end may each start with a BOM.
  if (P == LineStart && isBOM(P) && isMarker(P + 3))
    P = LineStart += 3;
  if (P == End || isMarker(LineStart))
    Indent = DocumentEnd;
}

void Scanner::allowLoosely(const char *At, const char *Rule) {
  markIrregular(At);
  if (Job.FirstLoose)
    return;
  Job.FirstLoose = At - Begin;
  warn(Job.Warnings, {loc(At), 1},
       Twine(Rule) + "; kubectl reads this, but not every YAML reader does");
}

//===--- Items ------------------------------------------------------------===//

Node Scanner::noteItem(SourceLoc In, Node Value, Node Key, const char *Start,
                       const char *ValueFrom, const char *To) {
  if (Job.Items)
    (In ? Job.Items->Collections[In.Offset] : Job.Items->Documents)
        .push_back({Key, Value, size_t(Start - Begin),
                    ValueFrom ? size_t(ValueFrom - Begin) : WrittenItem::None,
                    size_t(To - Begin)});
  return Value;
}

//===--- Documents --------------------------------------------------------===//

std::optional<Scanner::Place> Scanner::startDocument() {
  Place Start = Place::LineStart;
  if (Indent == DocumentEnd && *P == '-') {
    P += 3;
    Indent = 0;
    if (atLineEnd())
      nextLine();
    else
      Start = Place::Marker;
  }
  Comments.demoteLineEnd();
  LeadingComments = Comments.waiting();
  DocumentStart = P;
  return Indent == DocumentEnd ? std::nullopt : std::optional(Start);
}

void Scanner::finishDocument(Node Root) {
  if (Indent != DocumentEnd) {
    refuseTab();
    failExpected("the end of the document");
  }
  Job.Documents.push_back(
      noteItem({}, Comments.finishDocument(Root, LeadingComments),
               Node::absent(), DocumentStart, DocumentStart, PreviousEnd));
}

/// Comments after the last `---` have no value of their own to go to.
void Scanner::finishStream() {
  if (Job.Documents.size() != FirstDocument)
    Job.Documents.back() = Comments.finishDocument(Job.Documents.back(), 0);
}

//===--- Quoted strings ---------------------------------------------------===//

void Scanner::appendCharacter(uint32_t Code) {
  char Bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
  char *After = Bytes;
  llvm::ConvertCodePointToUTF8(Code, After);
  Scratch.append(Bytes, After);
}

static std::optional<uint32_t> readHex(const char *At, unsigned Digits) {
  uint32_t Code = 0;
  for (char C : StringRef(At, Digits)) {
    if (!llvm::isHexDigit(C))
      return std::nullopt;
    Code = Code * 16 + llvm::hexDigitValue(C);
  }
  return Code;
}

const char *Scanner::readCodeEscape(unsigned Digits) {
  std::optional<uint32_t> Code = readHex(P + 2, Digits);
  if (!Code)
    return "this escape lacks a hexadecimal digit";
  const char *After = P + 2 + Digits;
  if (*Code >> 10 == 0xd800 >> 10 && After[0] == '\\' && After[1] == 'u') {
    uint32_t Low = readHex(After + 2, 4).value_or(0);
    if (Low >> 10 == 0xdc00 >> 10) {
      Code = 0x10000 + ((*Code & 0x3ff) << 10) + (Low & 0x3ff);
      After += 6;
    }
  }
  if (*Code >= 0xd800 && *Code <= 0xdfff)
    return "this escape is half of a surrogate pair";
  if (*Code > 0x10ffff)
    return "this escape is beyond Unicode";
  appendCharacter(*Code);
  P = After;
  return nullptr;
}

const char *Scanner::readEscaped(StringRef &Text) {
  const char *Opener = P++;
  Scratch.clear();
  while (true) {
    const char *Run = P;
    P = scanPadded(P, [Quote = int8_t(*Opener)](auto C) {
      return (C == Quote) | (C == '\\') | ((C & ~0x1f) == 0);
    });
    Scratch.append(Run, P);
    if (*P == *Opener)
      break;
    if (*P == '\n' || P == End) {
      P = Opener;
      return "this quote is not closed on its line";
    }
    if (*P != '\\')
      return "a tab or control character in quotes needs an escape";
    if (P[1] == 'u') {
      if (const char *Mistake = readCodeEscape(4))
        return Mistake;
      continue;
    }
    size_t Known = StringRef("\\/bfnrt").find(P[1]);
    if (Known == StringRef::npos && P[1] != *Opener)
      return "unknown escape; a backslash itself is written '\\\\'";
    Scratch.push_back(P[1] == *Opener ? P[1] : "\\/\b\f\n\r\t"[Known]);
    P += 2;
  }
  ++P;
  Text = Memory.save(Scratch);
  return nullptr;
}

//===--- Block scalars ----------------------------------------------------===//

const char *Scanner::skipUnusual(const char *At) {
  if (*At == '\t')
    return At + 1;
  if (IsYAML && isSeparator(*At))
    failAt(At, "a control character needs an escape, in double quotes");
  StrictCharacter C = decodeCharacter(At, End);
  if (needsEscape(C.Code)) {
    LastEscapable = At;
    markIrregular(At);
  }
  return At + std::max(C.Length, 1U);
}

inline const char *Scanner::findLineEnd(const char *At) {
  while (true) {
    At = scanPadded(At, [](auto C) { return isUnusual(C); });
    if (LLVM_LIKELY(*At == '\n') || At == End)
      return At;
    At = skipUnusual(At);
  }
}

Scanner::Chomping Scanner::readChomping() {
  if (*P != '-' && *P != '+')
    return Chomping::Clip;
  return *P++ == '-' ? Chomping::Strip : Chomping::Keep;
}

Scanner::Column Scanner::findTextIndent(const char *Line) const {
  const char *Text = skipSpaces(Line);
  while (*Text == '\n')
    Text = skipSpaces(Line = Text + 1);
  return Text == End || isMarker(Line) ? DocumentEnd : Text - Line;
}

StringRef Scanner::readBlockText(const char *Line, Column Margin,
                                 Chomping Chomp, bool Folds) {
  Scratch.clear();
  const char *TextEnd = Line;
  size_t Breaks = 0;
  bool LastFolds = false;
  while (Line != End) {
    const char *First = skipSpaces(Line);
    bool AllSpaces = *First == '\n' || First == End;
    if (AllSpaces && First - Line <= Margin) {
      if (First != Line)
        markIrregular(Line);
      ++Breaks;
      Line = std::min(First + 1, End);
      continue;
    }
    if (First - Line < Margin || (Margin == 0 && isMarker(Line)))
      break;
    const char *Text = Line + Margin, *LineEnd = findLineEnd(First);
    bool ThisFolds = Folds && !isBlank(*Text);
    if (LastFolds && ThisFolds && --Breaks == 0)
      Scratch.push_back(' ');
    for (; Breaks; --Breaks)
      Scratch.push_back('\n');
    Scratch.append(Text, LineEnd);
    LastFolds = ThisFolds;
    // Tony reads as if the text had its final line break, and YAML does not.
    Breaks = LineEnd != End || !IsYAML || AllSpaces;
    if (LineEnd == End)
      markIrregular(LineEnd - 1);
    TextEnd = Line = std::min(LineEnd + 1, End);
  }

  if (Chomp == Chomping::Keep)
    Scratch.append(Breaks, '\n');
  else if (Chomp == Chomping::Clip && Breaks && !Scratch.empty())
    Scratch.push_back('\n');
  startLine(Line);
  PreviousEnd = Chomp == Chomping::Keep ? Line : TextEnd;
  return Memory.save(Scratch);
}

WrittenTag Scanner::readTagText() {
  const char *Bang = P;
  P = findTagEnd(Bang);
  return {between(Bang + 1, P), loc(Bang)};
}

//===--- Errors -----------------------------------------------------------===//

void Scanner::failAt(const char *At, const Twine &Message) const {
  fail({loc(At), 1}, Message);
}

void Scanner::failExpected(const Twine &What, const Twine &Advice) const {
  std::string Found;
  if (P == End)
    Found = ", found the end of the text";
  else if (*P == '\n')
    Found = ", found the end of the line";
  else if (StrictCharacter C = decodeCharacter(P, End); needsEscape(C.Code))
    Found = ", found a control character";
  else if (C.Code == 0xa0)
    Found = ", found a no-break space";
  else if (*P == '\'' && !Job.File.Secret)
    Found = ", found a single quote";
  else if (!Job.File.Secret && !llvm::isAlnum(*P))
    Found = ", found '" + std::string(P, C.Length) + "'";
  fail({loc(P), llvm::isAlnum(*P) ? 0U : 1U},
       "expected " + What + Found + Advice);
}

void Scanner::failNoColon(const char *Key) const {
  if (startsWith(between(Key, P), "\u00a0"))
    failAt(Key, "a no-break space cannot indent a line; use plain spaces");
  bool HasNoBreak = between(Key, P).contains(":\u00a0");
  fail(loc(Key), HasNoBreak ? "the ':' after this key is followed by a "
                              "no-break space; use a plain one"
                            : "expected ':' after this key");
}

void Scanner::failUnclosed(const char *Opener) const {
  bool IsQuote = *Opener == '"' || *Opener == '\'';
  failAt(Opener, IsQuote
                     ? "this quote is not closed"
                     : "this '" + std::string(1, *Opener) + "' is not closed");
}

void Scanner::failTab(const char *From) const {
  From = skipSpaces(From);
  failAt(From, Twine(*From == '\t' ? "a tab" : "a carriage return") +
                   " cannot indent a line; use spaces");
}

void Scanner::failIndentation() const {
  fail(loc(P), "the indentation of this line matches no entry above it");
}
