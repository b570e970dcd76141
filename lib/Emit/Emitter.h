//===- Emitter.h - What the writers share: scalars, colour and key order --===//

#ifndef TONY_LIB_EMIT_EMITTER_H
#define TONY_LIB_EMIT_EMITTER_H

#include "TextSink.h"
#include "tony/IR/Diagnostic.h"
#include "tony/IR/Limits.h"

namespace tony {

void writeJSON(TextSink &Out, Node Document, const WriteOptions &Options,
               Diagnostics *Warnings);
void writeTonyOrYAML(TextSink &Out, Node Document, const WriteOptions &Options);

/// Writes \p Text in quotes. Fails at \p Loc if it is not UTF-8.
void writeQuoted(TextSink &Out, StringRef Text, Format Syntax, SourceLoc Loc);

class Emitter {
protected:
  /// The digit of each in an ANSI sequence.
  enum class Color : char {
    String = '2',
    Tag = '3',
    Key = '4',
    Constant = '5',
    Comment = '6',
  };

  /// Colours what is written while it lives.
  class Painted {
  public:
    Painted(Emitter &E, Color C) : E(E) {
      if (LLVM_UNLIKELY(E.Options.Color))
        E.startColor(C);
    }
    Painted(const Painted &) = delete;
    ~Painted() noexcept(false) {
      if (LLVM_UNLIKELY(E.Options.Color))
        E.Out.put("\x1b[0m");
    }

  private:
    Emitter &E;
  };

  Emitter(TextSink &Out, const WriteOptions &Options)
      : Out(Out), Options(Options) {}

  /// Writes null, a bool or a number. Fails on what a document cannot hold.
  void writeConstant(Node Value);

  /// The entries of \p Object in the order in which they are written. They may
  /// be put in \p Storage.
  NodeRange<Entry> ordered(Node Object, SmallVectorImpl<Entry> &Storage) const {
    if (LLVM_LIKELY(!Options.SortKeys && !Options.InjectMerges))
      return Object.entries();
    return reorder(Object, Storage);
  }

  /// Whether `-x` puts the text of \p E in its place.
  bool isInjected(const Entry &E) const {
    return Options.InjectMerges && Options.Syntax != Format::JSON &&
           E.isMerge() && E.Value.isString() &&
           (Options.DropTags || !E.Value.hasTag());
  }

  bool injectsNothing(const Entry &E) const;

  TextSink &Out;
  const WriteOptions Options;

private:
  void startColor(Color C);
  bool keepsSpelling(Node Value, StringRef Spelling) const;
  NodeRange<Entry> reorder(Node Object, SmallVectorImpl<Entry> &Storage) const;
};

} // namespace tony

#endif // TONY_LIB_EMIT_EMITTER_H
