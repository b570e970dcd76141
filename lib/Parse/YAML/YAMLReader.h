//===- YAMLReader.h - YAML 1.2 --------------------------------------------===//
//
// Besides building the tree, this reader finds the block collections whose
// source is already what the YAML writer would print, and marks them Verbatim,
// so that the writer can copy those bytes. Whatever would come out differently
// (a comment, an anchor, single quotes, an odd indentation) is reported to
// markIrregular(), and a collection is verbatim if nothing was since it began.
//
// A Bound is the column of the key or dash that a value belongs to. All lines
// of the value must be right of it.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_PARSE_YAML_YAMLREADER_H
#define TONY_LIB_PARSE_YAML_YAMLREADER_H

#include "Scalars.h"
#include "Scanner.h"
#include "YAML/Anchors.h"

namespace tony {

class YAMLReader : Scanner {
public:
  explicit YAMLReader(ReadJob &Job)
      : Scanner(Job, Format::YAML), Anchored(Tree, Job.Options.Max) {}

  void readStream();
  /// Adds to \p Error the quote or bracket that may have been left open.
  void noteWhatIsOpen(Failure &Error) const;

private:
  /// The tag and anchor of a node. Either may be missing.
  struct Properties {
    WrittenTag Tag;
    Anchors::Id Anchor = 0;

    explicit operator bool() const { return Tag || Anchor; }
  };

  /// The flow collection that is being read.
  struct Flow {
    const char *Opener;
    Column Bound;
  };

  /// Where a block value starts, for the checks of its layout.
  struct Layout {
    Column Bound;
    Place After;
    /// Just past the colon or dash.
    const char *Indicator;
    /// The first token on the value's line, be it a property.
    const char *Start = nullptr;
    bool OwnLine = false;
  };

  static constexpr ByteSet IsFlowIndicator{",[]{}"};

  // YAMLReader.cpp: documents and block style.
  bool readDirectives();
  void readDirective(bool &HasVersion);
  Node readBlockValue(Column Bound, Place After);
  Node readBlockContent(Layout &At, Properties &Outer, Properties &Inner);
  Node readKeyValue(Column Bound);
  Node readNestedCollection(Column Bound);
  Node readElement(Column Bound);
  Node readBlockSequence(Column Own);
  Node readBlockMapping(Column Own, const char *Start, Node Key);
  Node readKey(Column Own);
  Node readUncommonKey(Column Own);
  Node readExplicitEntry(TreeBuilder::Open &Mapping, Column Own, Node &Key);
  Column startCollection(const Layout &At, bool IsSequence);
  void checkSameLine(const Layout &At);
  Node verbatim(const char *Start, Column Own) const;
  bool atKeyColon();
  void endLine();
  void allowOutdented(const char *Opener);

  // YAMLFlow.cpp: properties, aliases and flow style.
  bool atProperty() const { return *P == '!' || *P == '&'; }
  void readProperty(Properties &Into);
  WrittenTag readTag();
  StringRef readAnchorName();
  void addProperties(Properties &Into, Properties More, const char *At);
  Node finish(Node Value, Properties With);
  Node readInlineNode(Column Bound, Properties With);
  Node readFlowCollection(Column Bound);
  Node readFlowElement(const Flow &In);
  Node readFlowKey(const Flow &In);
  Node readFlowValue(const Flow &In);
  Node readFlowNode(const Flow &In);
  void skipSpaceIn(const Flow &In);

  // YAMLScalars.cpp.
  template <bool InFlow> static bool startsPlain(const char *At);
  template <bool InFlow> StringRef scanPlain();
  const char *skipUnusualInPlain(const char *At);
  Node plainScalar(StringRef Text);
  Node plainKey(StringRef Text);
  Node finishBlockPlain(StringRef FirstLine, Column Bound);
  Node foldBlockPlain(StringRef FirstLine, Column Bound);
  Node readFlowPlain(const Flow &In);
  bool appendFold(const char *TextEnd);
  Node readQuotedScalar(Column Bound);
  void readEscape();
  void foldQuoted(const char *Opener, Column Bound, bool Escaped);
  Node readBlockScalar(Column Bound);
  Column detectMargin(const char *Line, Column Bound);
  [[noreturn]] void failColon(const char *Start) const;

  /// The quote or bracket that is open across a line which is not indented
  /// enough, and that line's first token. It was more likely never closed.
  const char *LooseOpener = nullptr, *LooseLine = nullptr;
  Anchors Anchored;
  /// The prefix that each `%TAG` handle of this document stands for.
  llvm::StringMap<StringRef> Handles;
};

template <bool InFlow>
LLVM_ATTRIBUTE_ALWAYS_INLINE bool YAMLReader::startsPlain(const char *At) {
  static constexpr ByteSet IsIndicator("-?:,[]{}#&*!|>'\"%@`");
  if (LLVM_LIKELY(!IsIndicator(*At)))
    return !isSeparator(*At);
  return (*At == '-' || *At == '?' || *At == ':') && !isSeparator(At[1]) &&
         !(InFlow && IsFlowIndicator(At[1]));
}

/// Reads one line of a plain scalar, less the blanks after it.
template <bool InFlow>
LLVM_ATTRIBUTE_ALWAYS_INLINE StringRef YAMLReader::scanPlain() {
  auto MayEnd = [](auto C) {
    auto InBlock = (C == ':') | (C == '#') | isUnusual(C);
    if constexpr (InFlow)
      return InBlock | (C == ',') | ((C | 0x20) == '{') | ((C | 0x20) == '}');
    else
      return InBlock;
  };
  const char *Start = P, *At = P;
  while (true) {
    At = scanPadded(At, MayEnd);
    if (*At == ':') {
      if (isSeparator(At[1]) || (InFlow && IsFlowIndicator(At[1])))
        break;
      ++At;
    } else if (*At == '\n' || At == End || (InFlow && IsFlowIndicator(*At))) {
      break;
    } else if (*At == '#') {
      if (isBlank(At[-1]))
        break;
      ++At;
    } else {
      At = skipUnusualInPlain(At);
    }
  }
  while (At != Start && isSeparator(At[-1]))
    --At;
  P = At;
  return between(Start, At);
}

/// Text that needs an escape is not Plain, so that the writer quotes it.
LLVM_ATTRIBUTE_ALWAYS_INLINE Node YAMLReader::plainScalar(StringRef Text) {
  if (LLVM_UNLIKELY(LastEscapable >= Text.begin()))
    return Node::string(Text, loc(Text.begin()));
  return resolveYAML(Memory, Text, loc(Text.begin()));
}

} // namespace tony

#endif // TONY_LIB_PARSE_YAML_YAMLREADER_H
