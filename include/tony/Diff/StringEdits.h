//===- StringEdits.h - Making and applying the edits of !strdiff ----------===//
//
// Edits are an object from positions to `!insert "S"`, `!delete "S"` and
// `!replace {from: "S", to: "T"}`. A position counts the kept, deleted and
// inserted units before it, and a unit is a code point or a line.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_DIFF_STRINGEDITS_H
#define TONY_DIFF_STRINGEDITS_H

#include "tony/IR/Node.h"

namespace tony {

/// Fails at the first part of \p Edits that is wrong for every string.
void checkStringEdits(Node Edits, bool ByLine);

/// Returns \p String, with its tag, after \p Edits. Fails at the entry that
/// does not fit.
Node applyStringEdits(Arena &A, Node String, Node Edits, bool ByLine);

/// Returns the edits from \p From to \p To, or Absent if they would touch more
/// than half as many characters as the shorter has.
Node findStringEdits(Arena &A, StringRef From, StringRef To, bool ByLine);

} // namespace tony

#endif // TONY_DIFF_STRINGEDITS_H
