//===- Scanner.h - The cursor that the three readers share ----------------===//
//
// The readers descend recursively over the text itself, with no token stream.
// The text is padded with zeros, so a scan stops at its end as it would at any
// control character, and only then asks which of the two it met.
//
// In block style, whoever reads a value also moves on to the first token of
// the next line that has one. Indent is then that line's indentation, and each
// open collection compares it with its own column to see whether it goes on.
// The end of a document is a line that is left of every column.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_PARSE_SCANNER_H
#define TONY_LIB_PARSE_SCANNER_H

#include "CommentCollector.h"
#include "Tags.h"
#include "TreeBuilder.h"
#include "tony/Parse/ByteScan.h"
#include "tony/Parse/Reader.h"

#include "llvm/ADT/SmallString.h"

namespace tony {

/// What one of the readers is asked to do.
struct ReadJob {
  const SourceFile &File;
  /// The documents that start in this part of the file are read.
  StringRef Part;
  Arena &Memory;
  const ReadOptions &Options;
  Diagnostics &Warnings;
  SmallVectorImpl<Node> &Documents;

  /// If this is set, the reader notes there where each item stands.
  Outline *Items = nullptr;

  /// How far into the file the reader got, even if it failed.
  size_t Reached = 0;
  bool SawComment = false;
  /// The offset of the first place that go-yaml reads and YAML forbids.
  std::optional<size_t> FirstLoose;
};

void readTony(ReadJob &Job);
void readYAML(ReadJob &Job);
void readJSON(ReadJob &Job);
void readWithYamlCpp(ReadJob &Job);

/// Warns at the first place where \p Other, which is what the other of Tony and
/// YAML makes of the text, differs from \p Read, which \p Used made of it.
void warnIfDifferent(Diagnostics &Warnings, const SourceFile &File, Format Used,
                     ArrayRef<Node> Read, ArrayRef<Node> Other);

/// Returns the first byte of \p Text that is not part of UTF-8, or its end.
const char *findBadUTF8(StringRef Text);

class Scanner {
protected:
  using Column = ptrdiff_t;
  /// The Indent of a document marker and of the end of the text.
  static constexpr Column DocumentEnd = -1;

  /// What a block value comes after.
  enum class Place : uint8_t {
    LineStart,   ///< Nothing: it is a document, and first on its line.
    Marker,      ///< `---`, on the same line.
    Key,         ///< The colon of a key.
    Dash,        ///< The dash of an element.
    ExplicitKey, ///< YAML's `?`, or the `:` that goes with it.
  };

  enum class Chomping : uint8_t { Strip, Clip, Keep };

  Scanner(ReadJob &Job, Format Syntax);
  ~Scanner() { Job.Reached = P - Begin; }

  static bool isBlank(char C) { return C == ' ' || C == '\t' || C == '\r'; }
  /// White space or the end. Other controls pass, and are refused when reached.
  static bool isSeparator(char C) { return uint8_t(C) <= ' '; }
  static bool isBOM(const char *At) { return StringRef(At, 3) == "\ufeff"; }
  static const char *skipSpaces(const char *At) {
    return scanPadded(At, [](auto C) { return C != ' '; });
  }

  SourceLoc loc(const char *At) const { return Origin + (At - Begin); }
  static StringRef between(const char *From, const char *To) {
    return {From, size_t(To - From)};
  }

  //===--- Lines ----------------------------------------------------------===//

  void skipBlanks() {
    while (isBlank(*P))
      ++P;
  }

  /// Skips blanks, and says whether at most a comment is left on the line.
  bool atLineEnd() {
    skipBlanks();
    return *P == '\n' || P == End || *P == '#';
  }

  /// Moves from the end of a line to the first token below it.
  LLVM_ATTRIBUTE_ALWAYS_INLINE void nextLine() {
    startLine(LLVM_LIKELY(*P == '\n') ? P + 1 : skipComment());
  }

  /// Moves to the first token at or below \p Line.
  LLVM_ATTRIBUTE_ALWAYS_INLINE void startLine(const char *Line) {
    PreviousEnd = LineStart = Line;
    P = skipSpaces(Line);
    Indent = P - Line;
    if (LLVM_UNLIKELY(Indent == 0 || uint8_t(*P) <= '#'))
      skipEmptyLines();
  }

  /// Whether \p At is the one-character indicator \p C, such as a dash.
  static bool isIndicator(const char *At, char C) {
    return *At == C && isSeparator(At[1]);
  }
  /// Whether \p Line starts with `---` or, in YAML, with `...`.
  bool isMarker(const char *Line) const;

  /// Fails if the first token of the line has a tab before it.
  void refuseTab() const {
    if (LLVM_UNLIKELY(P != LineStart + Indent))
      failTab(LineStart + Indent);
  }

  /// Whether the collection in column \p Own has an entry on this line.
  LLVM_ATTRIBUTE_ALWAYS_INLINE bool staysIn(Column Own) const {
    if (Indent < Own)
      return false;
    refuseTab();
    if (LLVM_UNLIKELY(Indent != Own))
      failIndentation();
    return true;
  }

  /// Warns, unless it has before, that YAML forbids what is at \p At.
  void allowLoosely(const char *At, const char *Rule);

  //===--- Items ----------------------------------------------------------===//

  /// The start of an entry or an element, as in a WrittenItem.
  struct ItemHead {
    Node Key;
    const char *Start, *ValueFrom;
  };

  /// Adds \p Value, which ends before \p To, to the collection \p In. One test
  /// covers both its comments and the outline.
  LLVM_ATTRIBUTE_ALWAYS_INLINE void addItem(const TreeBuilder::Open &In,
                                            Node Value, Node Above,
                                            const ItemHead &Head,
                                            const char *To) {
    if (LLVM_UNLIKELY(Comments.isInUse()))
      Value = noteItem(In.Loc, Comments.finish(Value, Above), Head.Key,
                       Head.Start, Head.ValueFrom, To);
    Tree.add(Value);
  }

  /// Puts an item of the collection at \p In, or with no position a document,
  /// in the outline if one is wanted. Returns \p Value.
  Node noteItem(SourceLoc In, Node Value, Node Key, const char *Start,
                const char *ValueFrom, const char *To);

  //===--- Documents ------------------------------------------------------===//

  bool hasMoreDocuments() const { return P < Stop; }
  /// Passes a `---`, and says where the value is; nowhere if there is none.
  std::optional<Place> startDocument();
  /// Comments above a tag or bracket that starts a document stay above it.
  void leadDocument(CommentCollector::Lead &Lead) {
    if (*P == '!' || *P == '[' || *P == '{') {
      Comments.reachValue(Lead, /*TakesBefore=*/true);
      LeadingComments = 0;
    }
  }
  void finishDocument(Node Root);
  void finishStream();

  //===--- Scalars and tags -----------------------------------------------===//

  /// Reads the string at P, with JSON's escapes. On a mistake, returns a
  /// message and leaves P at the place for it.
  const char *readQuoted(StringRef &Text) {
    char Quote = *P;
    const char *Close = scanPadded(P + 1, [=](auto C) {
      return (C == int8_t(Quote)) | (C == '\\') | ((C & ~0x1f) == 0);
    });
    if (*Close != Quote)
      return readEscaped(Text);
    Text = between(P + 1, Close);
    P = Close + 1;
    return nullptr;
  }

  /// Reads the escape at P, which is `\x`, `\u` or `\U` and \p Digits hex
  /// digits, into Scratch. Returns a message on a mistake.
  const char *readCodeEscape(unsigned Digits);
  void appendCharacter(uint32_t Code);

  Chomping readChomping();

  /// The indentation of the first line from \p Line on that is not all spaces.
  Column findTextIndent(const char *Line) const;

  /// Reads the lines of a block scalar, from \p Line on, and moves to the first
  /// token after them.
  StringRef readBlockText(const char *Line, Column Margin, Chomping Chomp,
                          bool Folds);

  /// Returns the end of the character at \p At, which isUnusual() and is not a
  /// line break.
  const char *skipUnusual(const char *At);

  /// Reads the text of the tag at P, without checking it.
  WrittenTag readTagText();

  /// Notes that the YAML writer would not give the byte at \p At as it stands.
  void markIrregular(const char *At) {
    RegularFrom = std::max(RegularFrom, At + 1);
  }

  //===--- Errors ---------------------------------------------------------===//

  [[noreturn]] void failAt(const char *At, const Twine &Message) const;
  /// Fails with "expected ..., found ..." for the token at P.
  [[noreturn]] void failExpected(const Twine &What,
                                 const Twine &Advice = "") const;
  [[noreturn]] void failNoColon(const char *Key) const;
  [[noreturn]] void failUnclosed(const char *Opener) const;
  [[noreturn]] void failTab(const char *From) const;
  [[noreturn]] void failIndentation() const;

  const char *skipComment();

  ReadJob &Job;
  Arena &Memory;
  const char *P;
  const char *const Begin, *const End, *const Stop;
  const SourceLoc Origin;
  const bool IsYAML;

  const char *LineStart = nullptr;
  Column Indent = 0;
  /// The end of the last line that had a token. Any blank lines and comments
  /// lie between it and LineStart.
  const char *PreviousEnd = nullptr;
  /// Nothing from here to the cursor has been marked irregular.
  const char *RegularFrom;
  /// The latest character that a writer would have to escape, tabs aside.
  const char *LastEscapable = nullptr;

  TreeBuilder Tree;
  CommentCollector Comments;
  /// Where a string that is not a view of the source is put together.
  llvm::SmallString<512> Scratch;

private:
  void skipEmptyLines();
  void readComment(bool OwnLine);
  const char *readEscaped(StringRef &Text);
  const char *findLineEnd(const char *At);

  const size_t FirstDocument;
  /// How many comments stood above the first token of this document.
  size_t LeadingComments = 0;
  const char *DocumentStart = nullptr;
};

} // namespace tony

#endif // TONY_LIB_PARSE_SCANNER_H
