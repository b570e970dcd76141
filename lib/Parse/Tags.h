//===- Tags.h - What a reader does with a tag -----------------------------===//

#ifndef TONY_LIB_PARSE_TAGS_H
#define TONY_LIB_PARSE_TAGS_H

#include "tony/IR/Diagnostic.h"
#include "tony/IR/Node.h"
#include "tony/Parse/Spelling.h"

namespace tony {

/// A tag in the source. With no position it stands for no tag.
struct WrittenTag {
  /// Without the first `!`, so `!!str` is "!str" and a lone `!` is "".
  StringRef Text;
  SourceLoc Loc;

  explicit operator bool() const { return bool(Loc); }
  SourceRange range() const { return {Loc, Text.size() + 1}; }

  /// Whether this is a lone `!`, or one of `!!str` and its kin for scalars.
  bool setsScalarKind() const;
};

/// Fails unless the text of \p Tag is a chain of labels.
void checkChain(WrittenTag Tag);

/// The text of the tag that \p URI stands for: "local" or "<URI>".
StringRef tagOfURI(Arena &A, StringRef URI, SourceLoc Loc);

/// Sets \p Only to \p Tag, unless it is set already, which is an error.
void addTag(WrittenTag &Only, WrittenTag Tag);

/// Returns \p Value under \p Tag, less the parts of the tag that only steer the
/// reader.
/// If the value \p IsLeftOut, it is a null whose spelling is empty.
Node applyTag(Arena &A, Node Value, WrittenTag Tag, bool IsLeftOut = false);

} // namespace tony

#endif // TONY_LIB_PARSE_TAGS_H
