//===- LayoutScalars.cpp - The strings, keys and tags of Tony and YAML ----===//

#include "LayoutWriter.h"
#include "tony/Emit/Scalar.h"
#include "tony/Parse/Spelling.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

//===--- Choosing a form --------------------------------------------------===//

bool LayoutWriter::startsWithMarker(StringRef Text) {
  return (Text.consume_front("---") || Text.consume_front("...")) &&
         (Text.empty() || Text[0] == ' ' || Text[0] == '\t');
}

/// A Plain string may have been a key, where `true`, `80` and `-` are strings.
static inline bool staysPlainAsValue(StringRef Text) {
  if (mayBeTypedInYAML(Text) && !isStringInYAML(Text))
    return false;
  return Text.back() != ':' && Text != "-" && Text != "?";
}

inline bool LayoutWriter::isBare(StringRef Text, bool StaysPlain) const {
  if (!IsYAML)
    return isBareInTony(Text);
  static constexpr ByteSet IsFlowSyntax(",[]{}:?#");
  if (IsFlow && llvm::any_of(Text, IsFlowSyntax))
    return false;
  return StaysPlain || isBareInYAML(Text);
}

LayoutWriter::Form LayoutWriter::formOf(Node String) const {
  StringRef Text = String.getString();
  if (String.has(Node::Plain))
    return isBare(Text, staysPlainAsValue(Text)) ? Form::Bare : Form::Quoted;
  bool HasPieces = !IsYAML && !Options.Wire &&
                   String.get(Node::Attachment::Spelling).isArray();
  if (!HasPieces && isBare(Text, false))
    return Form::Bare;
  if (!IsFlow && !Options.Wire &&
      (String.has(KnownBlockLiteral) ||
       (Text.contains('\n') && fitsBlockLiteral(Text) &&
        !(IsYAML && uint8_t(Text[0]) <= ' '))))
    return Form::Literal;
  return HasPieces ? Form::Pieces : Form::Quoted;
}

/// Whether Tony would join \p Element and \p Next if no comma parted them.
bool LayoutWriter::wouldFold(Node Element, Node Next) const {
  auto IsInQuotes = [&](Node Value) {
    Form As = Value.isString() ? formOf(Value) : Form::Bare;
    return As == Form::Quoted || As == Form::Pieces;
  };
  return (Options.DropTags || !Next.hasTag()) && IsInQuotes(Element) &&
         IsInQuotes(Next);
}

LayoutWriter::KeyStyle LayoutWriter::keyStyleOf(Node Object) const {
  if (Object.empty() || LLVM_LIKELY(!isIntKey(Object.entries()[0].name())))
    return KeyStyle::AsRead;
  if (Object.isSparse())
    return KeyStyle::Ints;
  bool LooksSparse = llvm::all_of(Object.entries(), [](Entry E) {
    return E.Key.has(Node::Plain) && isIntKey(E.name());
  });
  return LooksSparse ? KeyStyle::Quoted : KeyStyle::AsRead;
}

//===--- Writing it -------------------------------------------------------===//

void LayoutWriter::writeWord(Node String, Form As, Color C) {
  Painted Scope(*this, C);
  if (As == Form::Bare)
    Out.put(String.getString());
  else
    writeQuoted(Out, String.getString(), Options.Syntax, String.loc());
}

/// Whether a key is too long for YAML to find the colon after it.
static bool needsQuestionMark(StringRef Text, bool IsBare) {
  constexpr size_t LongestEscape = 6;
  if (LLVM_LIKELY(Text.size() * LongestEscape <= MaxImplicitKey))
    return false;
  std::string Written = IsBare ? Text.str() : quoteString(Text, Format::YAML);
  size_t Characters =
      llvm::count_if(Written, [](char C) { return (C & 0xc0) != 0x80; });
  return Characters > MaxImplicitKey + (IsBare ? 0 : 2);
}

/// Writes \p Key and its colon.
void LayoutWriter::writeKey(Node Key, KeyStyle Style, size_t Column) {
  StringRef Text = Key.getString();
  bool StaysPlain =
      Key.has(Node::Plain) && Text != "<<" &&
      (Column != 0 || Text.size() == 3 || !startsWithMarker(Text));
  // Nearly every key of a YAML file goes out as it came in.
  if (LLVM_LIKELY(StaysPlain && IsYAML && !IsFlow && !Options.Color &&
                  Style == KeyStyle::AsRead && Text.size() <= MaxImplicitKey)) {
    Out.put(Text);
    return Out.put(':');
  }
  bool IsBare = Style == KeyStyle::AsRead
                    ? Key.has(Node::MergeKey) || isBare(Text, StaysPlain)
                    : Style == KeyStyle::Ints;
  bool IsExplicit = IsYAML && needsQuestionMark(Text, IsBare);
  if (IsExplicit)
    Out.put("? ");
  writeWord(Key, IsBare ? Form::Bare : Form::Quoted, Color::Key);
  if (IsExplicit && !IsFlow)
    breakLine(Column);
  Out.put(':');
}

void LayoutWriter::writeLiteral(Node String, size_t Margin) {
  StringRef Text = String.getString();
  Out.put(endsWith(Text, "\n\n") ? "|+" : endsWith(Text, "\n") ? "|" : "|-");
  endLine(String);
  for (const char *Line = Text.begin(), *End = Text.end(); Line != End;) {
    const char *Break = scanRange(Line, End, [](auto C) { return C == '\n'; });
    if (Break != Line) {
      Out.putSpaces(Margin);
      Painted Scope(*this, Color::String);
      Out.put({Line, size_t(Break - Line)});
    }
    Out.put('\n');
    Line = Break == End ? End : Break + 1;
  }
}

void LayoutWriter::writePieces(Node String, const Spot &At, bool Tagged) {
  if (Tagged || At.needsSpace())
    breakLine(At.inside());
  NodeRange<Node> Pieces = String.get(Node::Attachment::Spelling).elements();
  for (size_t I = 0; I != Pieces.size(); ++I) {
    writeWord(Pieces[I], Form::Quoted, Color::String);
    if (I + 1 != Pieces.size()) {
      if (KeepsComments)
        for (Node Comment : commentsOf(Pieces[I], CommentPlace::Beside))
          writeComment(Comment.getString());
      breakLine(At.inside());
    }
  }
  endLine(String, At.Comma);
}

void LayoutWriter::writeString(Node String, const Spot &At, bool Tagged) {
  Form As = formOf(String);
  if (As == Form::Pieces)
    return writePieces(String, At, Tagged);
  if (Tagged || At.needsSpace())
    Out.put(' ');
  if (As == Form::Literal)
    return writeLiteral(String,
                        At.Column + (At.Place == After::DashComment ? 4 : 2));
  writeWord(String, As, Color::String);
  endLine(String, At.Comma);
}

/// Writes the lines of \p Text, but does not end the last.
void LayoutWriter::writeInjected(StringRef Text, size_t Column) {
  Text.consume_back("\n");
  SmallVector<StringRef> Lines;
  Text.split(Lines, '\n');
  Out.put(Lines[0]);
  for (StringRef Line : llvm::drop_begin(Lines)) {
    if (Options.Wire)
      Out.put(' ');
    else
      breakLine(Line.empty() ? 0 : Column);
    Out.put(Line);
  }
}

/// Returns whether there was a tag to write.
bool LayoutWriter::writeTag(Node Value, bool SpaceFirst) {
  if (!Value.hasTag() || Options.DropTags)
    return false;
  StringRef Tag = Value.tag();
  StringRef AfterName =
      Tag.drop_while([](char C) { return llvm::isAlnum(C) || C == '-'; });
  if (IsYAML && AfterName != Tag && startsWith(AfterName, "!"))
    fail(Value.tagRange(), "YAML would take the start of this tag for a "
                           "'%TAG' handle; -drop-tags leaves all tags out");
  if (SpaceFirst)
    Out.put(' ');
  Painted Scope(*this, Color::Tag);
  Out.put('!');
  Out.put(Tag);
  return true;
}
