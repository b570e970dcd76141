//===- YAMLScalars.cpp - YAML's plain, quoted and block scalars -----------===//

#include "YAML/YAMLReader.h"

using namespace tony;

//===--- Plain scalars ----------------------------------------------------===//

const char *YAMLReader::skipUnusualInPlain(const char *At) {
  if (isBOM(At))
    failAt(At, "a byte order mark can only come before a document");
  // Web pages and chat programs put these in the place of indentation.
  if (StringRef(At, 2) == "\u00a0" && skipSpaces(LineStart) == At)
    warn(Job.Warnings, {loc(At), 2},
         "this no-break space is text, not indentation; use plain spaces");
  return skipUnusual(At);
}

void YAMLReader::failColon(const char *Start) const {
  if (Start < LineStart || Start == LineStart + Indent)
    fail(loc(LineStart + Indent),
         "the indentation of this line matches no entry above it; or, if it "
         "goes on a string that holds ': ', put that string in quotes");
  failAt(P, "a mapping cannot start on this line; put a string that holds "
            "': ' in quotes");
}

/// Appends what the white space from \p TextEnd to this line folds to. Returns
/// false if there is a comment in it, which ends a plain scalar.
inline bool YAMLReader::appendFold(const char *TextEnd) {
  size_t Breaks = 1;
  if (LLVM_UNLIKELY(TextEnd + 1 != LineStart)) {
    StringRef Gap = between(TextEnd, LineStart);
    if (Gap.contains('#'))
      return false;
    Breaks = Gap.count('\n');
  }
  if (Breaks == 1)
    Scratch.push_back(' ');
  else
    Scratch.append(Breaks - 1, '\n');
  return true;
}

/// P is at the line after \p FirstLine, and that is right of \p Bound.
Node YAMLReader::foldBlockPlain(StringRef FirstLine, Column Bound) {
  markIrregular(FirstLine.begin());
  Scratch = FirstLine;
  StringRef Line = FirstLine;
  while (Indent > Bound && appendFold(Line.end())) {
    const char *First = P;
    Line = scanPlain<false>();
    Scratch.append(Line);
    if (*P != '\n' && (!atLineEnd() || Line.empty())) {
      if (First != LineStart + Indent)
        failTab(LineStart);
      *P == ':' ? failColon(First) : failExpected("the end of the line");
    }
    nextLine();
  }
  if (Line.begin() == FirstLine.begin())
    return plainScalar(FirstLine);
  return Node::string(Memory.save(Scratch), loc(FirstLine.begin()));
}

Node YAMLReader::readFlowPlain(const Flow &In) {
  StringRef FirstLine = scanPlain<true>(), Line = FirstLine;
  while (atLineEnd()) {
    skipSpaceIn(In);
    if (IsFlowIndicator(*P) || isSeparator(*P) ||
        (*P == ':' && !startsPlain<true>(P)))
      break;
    if (Line.begin() == FirstLine.begin())
      Scratch = FirstLine;
    if (!appendFold(Line.end()))
      break;
    Line = scanPlain<true>();
    Scratch.append(Line);
  }
  if (Line.begin() == FirstLine.begin())
    return plainScalar(FirstLine);
  return Node::string(Memory.save(Scratch), loc(FirstLine.begin()));
}

//===--- Quoted scalars ---------------------------------------------------===//

void YAMLReader::readEscape() {
  static constexpr StringLiteral Letters = "0abt\tnvfre \"/\\N_LP";
  static constexpr uint16_t Codes[] = {0,    '\a', '\b', '\t', '\t',   '\n',
                                       '\v', '\f', '\r', 0x1b, ' ',    '"',
                                       '/',  '\\', 0x85, 0xa0, 0x2028, 0x2029};
  if (size_t Known = Letters.find(P[1]); Known != StringRef::npos) {
    appendCharacter(Codes[Known]);
    P += 2;
    return;
  }
  size_t Width = StringRef("xuU").find(P[1]);
  if (Width == StringRef::npos)
    failAt(P, "unknown escape; a backslash itself is written '\\\\'");
  if (const char *Mistake = readCodeEscape(2U << Width))
    failAt(P, Mistake);
}

/// Passes the line break at P and the white space after it.
void YAMLReader::foldQuoted(const char *Opener, Column Bound, bool Escaped) {
  size_t Breaks = 0;
  for (; *P == '\n'; ++Breaks) {
    LineStart = P + 1;
    P = skipSpaces(LineStart);
    Indent = P - LineStart;
    skipBlanks();
  }
  if (P == End || isMarker(LineStart))
    failUnclosed(Opener);
  if (Indent <= Bound)
    allowOutdented(Opener);
  if (Breaks == 1 && !Escaped)
    Scratch.push_back(' ');
  Scratch.append(Breaks - 1, '\n');
}

Node YAMLReader::readQuotedScalar(Column Bound) {
  const char *Opener = P++, *Run = P;
  int8_t Quote = *Opener, Escape = Quote == '"' ? '\\' : '\'';
  Scratch.clear();
  while (true) {
    P = scanPadded(
        P, [=](auto C) { return (C == Quote) | (C == Escape) | isUnusual(C); });
    if (*P == Quote && (Quote == '"' || P[1] != Quote))
      break;
    if (P == End || (*P == '\\' && P + 1 == End))
      failUnclosed(Opener);
    markIrregular(P);
    if (*P != Escape && *P != '\n') {
      P = skipUnusual(P);
      continue;
    }
    Scratch.append(*P == '\n' ? between(Run, P).rtrim(" \t") : between(Run, P));
    if (*P == '\'') {
      Scratch.push_back('\'');
      P += 2;
    } else if (*P == '\n' || P[1] == '\n') {
      bool Escaped = *P == '\\';
      P += Escaped;
      foldQuoted(Opener, Bound, Escaped);
    } else {
      readEscape();
    }
    Run = P;
  }

  StringRef Text = between(Run, P++);
  if (Run != Opener + 1) {
    // Text straight after the quote shows that it was meant to open a string.
    if (LooseOpener == Opener &&
        (isSeparator(*P) || IsFlowIndicator(*P) || *P == '#'))
      LooseOpener = nullptr;
    Scratch.append(Text);
    Text = Memory.save(Scratch);
  } else if (Quote != '"' || isBareInYAML(Text)) {
    markIrregular(Opener);
  }
  return Node::string(Text, loc(Opener));
}

//===--- Block scalars ----------------------------------------------------===//

/// The margin of a block scalar whose header does not give one.
Scanner::Column YAMLReader::detectMargin(const char *Line, Column Bound) {
  Column Margin = findTextIndent(Line);
  const char *Text = skipSpaces(Line);
  for (; *Text == '\n'; Text = skipSpaces(Line = Text + 1))
    if (Margin > Bound && Text - Line > Margin)
      failAt(Line + Margin, "this empty line is indented further than the "
                            "first line of text below it");
  if (Margin > Bound)
    return Margin;
  if (*Text == '\t')
    failTab(Line);
  // There is no text, so every line of spaces is empty.
  return End - Begin;
}

Node YAMLReader::readBlockScalar(Column Bound) {
  const char *Header = P++;
  Chomping Chomp = readChomping();
  Column Step = *P >= '1' && *P <= '9' ? *P++ - '0' : 0;
  if (Chomp == Chomping::Clip)
    Chomp = readChomping();
  bool EndsLine = *P == '\n';
  if (!atLineEnd())
    failExpected("the end of the line", "; the text of a block scalar starts "
                                        "on the line below its header");
  const char *Line = skipComment();
  Column Margin =
      Step ? std::max<Column>(Bound, 0) + Step : detectMargin(Line, Bound);
  StringRef Text = readBlockText(Line, Margin, Chomp, *Header == '>');

  bool Fits = LastEscapable < Header && !Text.empty() &&
              !isSeparator(Text[0]) && Text.contains('\n');
  if (!Fits || !EndsLine || *Header == '>' || Step || Chomp == Chomping::Keep ||
      Margin != Bound + 2)
    markIrregular(Header);
  return Node::string(Text, loc(Header), Fits ? KnownBlockLiteral : 0);
}
