//===- LayoutWriter.h - Tony and YAML -------------------------------------===//
//
// The two have one layout, and differ in which strings need quotes and in the
// commas between bracketed items. There are three ways to lay out a collection:
// in block style, in brackets with one item to a line, and on the wire. In the
// first two a value ends its own last line.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_EMIT_LAYOUTWRITER_H
#define TONY_LIB_EMIT_LAYOUTWRITER_H

#include "Emitter.h"
#include "tony/Parse/Comments.h"

namespace tony {

class LayoutWriter : Emitter {
public:
  LayoutWriter(TextSink &Out, const WriteOptions &Options);

  void writeRoot(Node Root);
  /// Writes \p Object as it would stand in \p Column, if such text can be
  /// copied.
  void writeForCopying(Node Object, size_t Column) {
    if (CopiesVerbatim && isBlock(Object))
      writeEntries(Object, Column, /*InBrackets=*/false);
  }

private:
  enum class Form : uint8_t { Bare, Quoted, Literal, Pieces };

  /// What is just before a value.
  enum class After : uint8_t {
    Nothing,     ///< It is a document, or an element in brackets.
    Key,         ///< A colon.
    Dash,        ///< A dash.
    DashComment, ///< The indentation below `- # comment`.
  };

  /// Where a value goes.
  struct Spot {
    /// The column of its key or dash, or else its own.
    size_t Column;
    After Place;
    bool InBrackets = false;
    bool Comma = false;

    bool needsSpace() const {
      return Place == After::Key || Place == After::Dash;
    }
    size_t inside() const {
      return Place == After::Nothing ? Column : Column + 2;
    }
  };

  /// How the keys of one object are written.
  enum class KeyStyle : uint8_t {
    AsRead,
    Ints,   ///< It is a sparse array.
    Quoted, ///< It is not one, but as they were read they would make it one.
  };

  // LayoutScalars.cpp.
  static bool startsWithMarker(StringRef Text);
  bool isBare(StringRef Text, bool StaysPlain) const;
  Form formOf(Node String) const;
  bool wouldFold(Node Element, Node Next) const;
  KeyStyle keyStyleOf(Node Object) const;
  void writeWord(Node String, Form As, Color C);
  void writeKey(Node Key, KeyStyle Style, size_t Column);
  void writeLiteral(Node String, size_t Margin);
  void writePieces(Node String, const Spot &At, bool Tagged);
  void writeString(Node String, const Spot &At, bool Tagged);
  void writeInjected(StringRef Text, size_t Column);
  bool writeTag(Node Value, bool SpaceFirst);

  // LayoutWriter.cpp.
  bool isEmpty(Node Collection) const;
  bool isBlock(Node Value) const;
  bool staysBare(Node Value) const;
  void writeComment(StringRef Text);
  void writeComments(ArrayRef<Node> Comments, size_t Column);
  void writeBeside(Node Value);
  CommentList commentsBefore(Node Value, bool WithAbove) const;
  void addHomelessComment(Node Value, CommentList &To) const;
  After writeCommentedDash(Node Element, size_t Column);
  bool writeVerbatim(Node Collection, size_t Column);
  void writeEntries(Node Object, size_t Column, bool InBrackets);
  void writeDashes(Node Array, size_t Column);
  bool hasComma(NodeRange<Node> Elements, size_t Index) const;
  void writeBracketedElements(Node Array, size_t Column);
  void writeBrackets(Node Value, const Spot &At, bool Tagged);
  void writeBlock(Node Value, const Spot &At, bool Tagged);
  void writeValue(Node Value, const Spot &At);
  void writeWireArray(Node Array);
  void writeWireObject(Node Object);
  void writeWire(Node Value);

  void breakLine(size_t Column) {
    Out.put('\n');
    Out.putSpaces(Column);
  }

  /// Ends the line on which \p Value ends.
  void endLine(Node Value, bool Comma = false) {
    if (Comma)
      Out.put(',');
    if (LLVM_UNLIKELY(KeepsComments))
      writeBeside(Value);
    Out.put('\n');
  }

  const bool IsYAML;
  /// YAML's flow style.
  const bool IsFlow;
  const bool KeepsComments;
  /// The options are those for which a reader finds verbatim text.
  const bool CopiesVerbatim;
};

} // namespace tony

#endif // TONY_LIB_EMIT_LAYOUTWRITER_H
