//===- Diagnostic.cpp - Errors and warnings -------------------------------===//

#include "tony/IR/Diagnostic.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/raw_ostream.h"

using namespace tony;

Diagnostic::Diagnostic(Severity Level, SourceRange Range, const Twine &Message)
    : Level(Level), Range(Range), Message(Message.str()) {}

Diagnostic &Diagnostic::note(SourceRange At, const Twine &Text) {
  Notes.push_back({At, Text.str()});
  return *this;
}

const char *Failure::what() const noexcept { return Message.c_str(); }

void Failure::locate(SourceRange At) {
  Range = Range.Loc ? Range : At;
  for (Diagnostic &D : Later)
    D.Range = D.Range.Loc ? D.Range : At;
}

Diagnostic &Failure::note(SourceRange At, const Twine &Text) {
  for (Diagnostic &D : Later)
    D.note(At, Text);
  return Diagnostic::note(At, Text);
}

Diagnostics Failure::all() const {
  Diagnostics All{*this};
  All.insert(All.end(), Later.begin(), Later.end());
  return All;
}

void tony::fail(SourceRange Range, const Twine &Message) {
  throw Failure(Range, Message);
}

void tony::fail(const Twine &Message) { throw Failure({}, Message); }

Diagnostic &tony::warn(Diagnostics &List, SourceRange Range,
                       const Twine &Message) {
  return List.emplace_back(Severity::Warning, Range, Message);
}

/// Appends \p Text with every byte that could drive a terminal escaped, and
/// returns the columns that it takes. If \p KeepLines is set, a line break
/// stays and is followed by an indent, so that it cannot pass for a message.
static size_t appendEscaped(std::string &Out, StringRef Text, bool KeepLines) {
  size_t Columns = 0;
  while (!Text.empty()) {
    uint8_t Byte = Text.bytes_begin()[0];
    size_t Length = llvm::getNumBytesForUTF8(Byte);
    bool Valid =
        llvm::isLegalUTF8Sequence(Text.bytes_begin(), Text.bytes_end());
    bool Control = Byte < 0x20 || Byte == 0x7F ||
                   (Valid && Byte == 0xC2 && Text.bytes_begin()[1] < 0xA0);
    if (Byte == '\n' && KeepLines) {
      Out += "\n  ";
    } else if (Byte == '\t') {
      Out += ' ';
    } else if (!Valid || Control) {
      Out += "\\x" + llvm::toHex(Text.take_front(), /*LowerCase=*/true);
      Columns += 3;
      Length = 1;
    } else {
      Out += Text.take_front(Length);
    }
    ++Columns;
    Text = Text.drop_front(Length);
  }
  return Columns;
}

/// Prints the source line and the caret under it. Of a long line, only the
/// part around the caret is shown.
static void printExcerpt(raw_ostream &OS, const LineColumn &At, size_t Length,
                         bool Color) {
  constexpr size_t Context = 100;
  StringRef Before = At.LineText.take_front(At.Offset);
  StringRef Rest = At.LineText.substr(At.Offset);
  auto IsTrailByte = [](char C) { return (C & 0xC0) == 0x80; };
  std::string Line;
  if (Before.size() > Context) {
    Before = Before.take_back(Context).drop_while(IsTrailByte);
    Line = "...";
  }
  if (Length == 0)
    Length = Rest.find_first_of(" \t,");
  Length = std::min(Length, Context);
  Length += Rest.substr(Length).take_while(IsTrailByte).size();
  size_t Shown = Context + Rest.substr(Context).take_while(IsTrailByte).size();

  size_t Indent = Line.size();
  Indent += appendEscaped(Line, Before, false);
  size_t Width = appendEscaped(Line, Rest.take_front(Length), false);
  appendEscaped(Line, Rest.slice(Length, Shown), false);
  OS << Line << (Rest.size() > Shown ? "...\n" : "\n");
  OS.indent(Indent) << (Color ? "\033[1;32m^" : "^")
                    << std::string(std::max<size_t>(Width, 1) - 1, '~')
                    << (Color ? "\033[0m\n" : "\n");
}

static void printMessage(raw_ostream &OS, Severity Level, SourceRange Range,
                         StringRef Message, const SourceManager &Sources,
                         bool Color) {
  static constexpr StringLiteral Names[] = {"error: ", "warning: ", "note: "};
  static constexpr StringLiteral Colors[] = {"\033[1;31m", "\033[1;35m",
                                             "\033[1;36m"};
  LineColumn At = Sources.resolve(Range.Loc);
  std::string Place, Text;
  appendEscaped(Place, At.File ? Sources.describe(Range.Loc) : "tonyc", false);
  appendEscaped(Text, Message.rtrim('\n'), true);
  if (Color)
    OS << "\033[1m" << Place << ": " << Colors[int(Level)] << Names[int(Level)]
       << "\033[0;1m" << Text << "\033[0m\n";
  else
    OS << Place << ": " << Names[int(Level)] << Text << '\n';
  if (At.File && !At.File->Secret)
    printExcerpt(OS, At, Range.Length, Color);
}

void tony::printDiagnostic(raw_ostream &OS, const Diagnostic &D,
                           const SourceManager &Sources, bool Color) {
  printMessage(OS, D.Level, D.Range, D.Message, Sources, Color);
  for (const Diagnostic::Note &N : D.Notes)
    printMessage(OS, Severity::Note, N.Range, N.Message, Sources, Color);
}

bool tony::isOneEditApart(StringRef A, StringRef B) {
  while (!A.empty() && !B.empty() && A.front() == B.front()) {
    A = A.drop_front();
    B = B.drop_front();
  }
  while (!A.empty() && !B.empty() && A.back() == B.back()) {
    A = A.drop_back();
    B = B.drop_back();
  }
  if (A.size() == 2 && B.size() == 2)
    return A[0] == B[1] && A[1] == B[0];
  return std::max(A.size(), B.size()) == 1;
}

std::string tony::didYouMean(StringRef Word, ArrayRef<StringRef> Candidates,
                             StringRef Sigil) {
  StringRef Best;
  unsigned BestDistance = std::clamp<size_t>(Word.size() / 3, 1, 4) + 1;
  for (StringRef Candidate : Candidates) {
    if (Candidate == Word)
      continue;
    unsigned Distance =
        isOneEditApart(Word, Candidate) || Word.equals_insensitive(Candidate)
            ? 1
            : Word.edit_distance(Candidate, true, BestDistance);
    if (Distance < BestDistance) {
      Best = Candidate;
      BestDistance = Distance;
    }
  }
  return Best.empty() ? "" : ("; did you mean '" + Sigil + Best + "'?").str();
}
