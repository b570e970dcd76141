//===- LayoutWriter.cpp - The collections and comments of Tony and YAML ---===//

#include "LayoutWriter.h"
#include "tony/IR/NodeBuilder.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

LayoutWriter::LayoutWriter(TextSink &Out, const WriteOptions &Options)
    : Emitter(Out, Options), IsYAML(Options.Syntax == Format::YAML),
      IsFlow(IsYAML && (Options.Brackets || Options.Wire)),
      KeepsComments(Options.Comments && !Options.Wire),
      CopiesVerbatim(IsYAML && !IsFlow && !Options.Comments &&
                     !Options.SortKeys && !Options.Color) {}

inline bool LayoutWriter::isEmpty(Node Collection) const {
  if (LLVM_LIKELY(!Options.InjectMerges) || Collection.isArray())
    return Collection.empty();
  return llvm::all_of(Collection.entries(),
                      [&](Entry E) { return injectsNothing(E); });
}

/// Whether \p Value, if it is not inside brackets, is written in block style.
bool LayoutWriter::isBlock(Node Value) const {
  return Value.isContainer() && !isEmpty(Value) && !Options.Brackets &&
         (IsYAML || Options.Blocks || !Value.has(Node::Bracket));
}

/// Whether the tag of \p Value was read with nothing after it. Other readers of
/// YAML would take an added `null` for that text.
bool LayoutWriter::staysBare(Node Value) const {
  Node Spelling = Value.get(Node::Attachment::Spelling);
  return IsYAML && Value.isNull() && Spelling.isString() && Spelling.empty();
}

//===--- Comments ---------------------------------------------------------===//

void LayoutWriter::writeComment(StringRef Text) {
  Painted Scope(*this, Color::Comment);
  Out.put(Text);
}

/// Writes each comment and then moves to \p Column of the next line.
void LayoutWriter::writeComments(ArrayRef<Node> Comments, size_t Column) {
  for (Node Comment : Comments) {
    writeComment(Comment.getString().ltrim(" \t"));
    breakLine(Column);
  }
}

void LayoutWriter::writeBeside(Node Value) {
  for (Node Comment : commentsOf(Value, CommentPlace::Beside)) {
    // Tony too needs a space after a tag, and after the colon of an int key.
    if (startsWith(Comment.getString(), "#") && (IsYAML || isBlock(Value)))
      Out.put(' ');
    writeComment(Comment.getString());
  }
}

/// The comments that go on lines of their own before \p Value: those that were
/// there, and those whose place the output does not have.
CommentList LayoutWriter::commentsBefore(Node Value, bool WithAbove) const {
  CommentList All;
  if (WithAbove)
    All = commentsOf(Value, CommentPlace::Above);
  All.append(commentsOf(Value, CommentPlace::Before));
  Node Pieces = Value.get(Node::Attachment::Spelling);
  if (Pieces.isArray() && formOf(Value) != Form::Pieces)
    for (Node Piece : Pieces.elements())
      All.append(commentsOf(Piece, CommentPlace::Beside));
  return All;
}

/// Adds the comment beside an untagged block collection that has no key.
void LayoutWriter::addHomelessComment(Node Value, CommentList &To) const {
  if (isBlock(Value) && (Options.DropTags || !Value.hasTag()))
    To.append(commentsOf(Value, CommentPlace::Beside));
}

/// Writes a dash with the comments around it.
LayoutWriter::After LayoutWriter::writeCommentedDash(Node Element,
                                                     size_t Column) {
  writeComments(commentsOf(Element, CommentPlace::Above), Column);
  Out.put('-');
  CommentList Comments = commentsBefore(Element, /*WithAbove=*/false);
  addHomelessComment(Element, Comments);
  if (Comments.empty())
    return After::Dash;
  Out.put(' ');
  writeComments(Comments, Column + 2);
  return After::DashComment;
}

//===--- Collections over lines -------------------------------------------===//

bool LayoutWriter::writeVerbatim(Node Collection, size_t Column) {
  Node Bare = Collection.bare();
  if (!CopiesVerbatim || !Bare.has(Node::Verbatim) ||
      !Bare.isBare(Collection.kind()))
    return false;
  Node Text = Collection.verbatimText();
  if (Text.loc().Offset != Column)
    return false;
  Out.borrow(Text.getString());
  return true;
}

/// The first entry starts where the output is, which is in \p Column.
void LayoutWriter::writeEntries(Node Object, size_t Column, bool InBrackets) {
  SmallVector<Entry, 0> Storage;
  NodeRange<Entry> Entries = ordered(Object, Storage);
  KeyStyle Keys = keyStyleOf(Object);
  size_t Left = Entries.size();
  for (Entry E : Entries) {
    if (Left-- != Entries.size())
      Out.putSpaces(Column);
    if (LLVM_UNLIKELY(KeepsComments))
      writeComments(commentsBefore(E.Value, /*WithAbove=*/true), Column);
    if (LLVM_UNLIKELY(isInjected(E))) {
      writeInjected(E.Value.getString(), Column);
      endLine(E.Value, IsFlow && Left);
      continue;
    }
    writeKey(E.Key, Keys, Column);
    writeValue(E.Value, {Column, After::Key, InBrackets, IsFlow && Left});
  }
}

void LayoutWriter::writeDashes(Node Array, size_t Column) {
  bool IsFirst = true;
  for (Node Element : Array.elements()) {
    if (!IsFirst)
      Out.putSpaces(Column);
    After Place = After::Dash;
    if (LLVM_UNLIKELY(KeepsComments))
      Place = writeCommentedDash(Element, Column);
    else
      Out.put('-');
    writeValue(Element, {Column, Place});
    IsFirst = false;
  }
}

/// Whether a comma goes after the element at \p Index.
bool LayoutWriter::hasComma(NodeRange<Node> Elements, size_t Index) const {
  return Index + 1 != Elements.size() &&
         (IsYAML || wouldFold(Elements[Index], Elements[Index + 1]));
}

void LayoutWriter::writeBracketedElements(Node Array, size_t Column) {
  NodeRange<Node> Elements = Array.elements();
  for (size_t I = 0; I != Elements.size(); ++I) {
    if (I)
      Out.putSpaces(Column);
    if (KeepsComments)
      writeComments(commentsBefore(Elements[I], /*WithAbove=*/true), Column);
    writeValue(Elements[I], {Column, After::Nothing, /*InBrackets=*/true,
                             hasComma(Elements, I)});
  }
}

void LayoutWriter::writeBrackets(Node Value, const Spot &At, bool Tagged) {
  bool IsEmpty = isEmpty(Value);
  if (Tagged && !IsEmpty && !IsYAML)
    breakLine(At.Column);
  else if (Tagged || At.needsSpace())
    Out.put(' ');
  Out.put(Value.isArray() ? '[' : '{');
  if (!IsEmpty) {
    breakLine(At.Column + 2);
    if (Value.isArray())
      writeBracketedElements(Value, At.Column + 2);
    else
      writeEntries(Value, At.Column + 2, /*InBrackets=*/true);
    Out.putSpaces(At.Column);
  }
  Out.put(Value.isArray() ? ']' : '}');
  endLine(Value, At.Comma);
}

void LayoutWriter::writeBlock(Node Value, const Spot &At, bool Tagged) {
  size_t Column =
      At.Place == After::Key && Value.isArray() ? At.Column : At.inside();
  if (Tagged || At.Place == After::Key) {
    endLine(Value);
    Out.putSpaces(Column);
  } else if (At.needsSpace()) {
    Out.put(' ');
  }
  if (writeVerbatim(Value, Column))
    return;
  if (Value.isArray())
    writeDashes(Value, Column);
  else
    writeEntries(Value, Column, /*InBrackets=*/false);
}

void LayoutWriter::writeValue(Node Value, const Spot &At) {
  bool Tagged = Value.has(Node::Boxed) && writeTag(Value, At.needsSpace());
  if (Value.isString())
    return writeString(Value, At, Tagged);
  if (Value.isContainer()) {
    checkStack();
    if (!At.InBrackets && isBlock(Value))
      return writeBlock(Value, At, Tagged);
    return writeBrackets(Value, At, Tagged);
  }
  if (Tagged && staysBare(Value)) {
    // A comma would be read as part of the tag.
    if (At.Comma)
      Out.put(' ');
    return endLine(Value, At.Comma);
  }
  if (Tagged || At.needsSpace())
    Out.put(' ');
  writeConstant(Value);
  endLine(Value, At.Comma);
}

//===--- Collections on the wire ------------------------------------------===//

void LayoutWriter::writeWireArray(Node Array) {
  Out.put('[');
  NodeRange<Node> Elements = Array.elements();
  for (size_t I = 0; I != Elements.size(); ++I) {
    if (I)
      Out.put(IsYAML ? ", " : hasComma(Elements, I - 1) ? "," : " ");
    writeWire(Elements[I]);
  }
  Out.put(']');
}

void LayoutWriter::writeWireObject(Node Object) {
  Out.put('{');
  SmallVector<Entry, 0> Storage;
  KeyStyle Keys = keyStyleOf(Object);
  bool IsFirst = true;
  for (Entry E : ordered(Object, Storage)) {
    if (!std::exchange(IsFirst, false))
      Out.put(IsYAML ? ", " : " ");
    if (isInjected(E)) {
      writeInjected(E.Value.getString(), 0);
      continue;
    }
    writeKey(E.Key, Keys, 0);
    Out.put(' ');
    writeWire(E.Value);
  }
  Out.put('}');
}

void LayoutWriter::writeWire(Node Value) {
  checkStack();
  if (writeTag(Value, /*SpaceFirst=*/false)) {
    Out.put(' ');
    if (staysBare(Value))
      return;
  }
  if (Value.isArray())
    writeWireArray(Value);
  else if (Value.isObject())
    writeWireObject(Value);
  else if (Value.isString())
    writeWord(Value, formOf(Value), Color::String);
  else
    writeConstant(Value);
}

void LayoutWriter::writeRoot(Node Root) {
  // At the start of a line, these would be a document marker.
  if (Root.isString() && startsWithMarker(Root.getString()))
    Root = Root.without(Node::Plain);
  if (Options.Wire) {
    writeWire(Root);
    return Out.put('\n');
  }
  if (!KeepsComments)
    return writeValue(Root, {0, After::Nothing});
  CommentList Above = commentsBefore(Root, /*WithAbove=*/true);
  addHomelessComment(Root, Above);
  writeComments(Above, 0);
  writeValue(Root, {0, After::Nothing});
  writeComments(commentsOf(Root, CommentPlace::Below), 0);
}

void tony::writeTonyOrYAML(TextSink &Out, Node Document,
                           const WriteOptions &Options) {
  LayoutWriter(Out, Options).writeRoot(Document);
}

Node tony::writeAhead(Arena &Memory, Node Object, size_t Depth,
                      const WriteOptions &Options) {
  if (!Object.isBare(Kind::Object) || Depth == 0)
    return Object;
  auto Column = uint32_t(2 * Depth);
  TextPieces Pieces;
  TextSink Out(Memory, Pieces);
  LayoutWriter(Out, Options).writeForCopying(Object, Column);
  Out.finish();
  if (Pieces.empty())
    return Object;

  auto *Text = static_cast<Node *>(
      Memory.allocateBytes(sizeof(Node) + objectBytes(Object.size())));
  *Text = Node::string(Pieces.size() == 1 ? Pieces[0]
                                          : Memory.save(llvm::join(Pieces, "")),
                       {Column});
  auto *Block = reinterpret_cast<Entry *>(Text + 1);
  llvm::copy(Object.entries(), Block);
  return adoptObject(Block, Object.size(), Object.loc()).with(Node::Verbatim);
}
