//===- Writer.h - Trees to text -------------------------------------------===//
//
// Writes the one tree as Tony, YAML or JSON. Whatever a writer produces, the
// reader of that format gives back the same values. A value that the format
// cannot hold is thrown as a Failure with its position.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_EMIT_WRITER_H
#define TONY_EMIT_WRITER_H

#include "tony/IR/Diagnostic.h"
#include "tony/IR/Format.h"
#include "tony/IR/Node.h"

#include <string>

namespace tony {

struct WriteOptions {
  Format Syntax = Format::Tony;
  bool Brackets = false;
  bool Wire = false;
  bool InjectMerges = false;
  bool Comments = false;
  bool SortKeys = false;
  bool DropTags = false;
  bool Color = false;
  /// Even a collection that was read in brackets is written in block style.
  bool Blocks = false;
};

/// Written text as a run of pieces. A piece is a view of the arena or, where a
/// long stretch of source needed no change, of the source itself.
using TextPieces = SmallVector<StringRef, 2>;

/// Appends \p Document, with its final newline, to \p Out. Its lints go to \p
/// Warnings.
void writeDocument(Arena &Memory, Node Document, const WriteOptions &Options,
                   TextPieces &Out, Diagnostics *Warnings = nullptr);

/// Returns \p Object with its text written now, so that the writer only has to
/// copy that if it finds it under \p Depth keys. Another thread can so do a
/// part of one document. Where \p Options allow no copying, this does nothing.
Node writeAhead(Arena &Memory, Node Object, size_t Depth,
                const WriteOptions &Options);

/// What stands between two documents of a stream.
StringRef documentSeparator(const WriteOptions &Options);

/// Returns \p Document as text, with its final newline.
std::string writeToString(Node Document, const WriteOptions &Options);

} // namespace tony

#endif // TONY_EMIT_WRITER_H
