//===- DataOps.h - Matching and patching with plain values ----------------===//
//
// What a marker gives holds no operator, and neither does much of what people
// write. Such a pattern or patch needs no code of its own: it is the operand of
// one of these.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_DATAOPS_H
#define TONY_VM_DATAOPS_H

#include "tony/IR/Draft.h"
#include "tony/VM/Machine.h"

namespace tony {

/// Whether \p N matches \p Pattern, whose tags are ignored.
/// Its lints go to \p Warnings.
bool matchesData(Node N, Node Pattern, Diagnostics *Warnings = nullptr);

/// Returns \p N, which may be Absent, patched by \p Patch, whose tags are data.
/// \p N is the node at the machine's place.
Node patchWithData(Machine &M, Node N, Node Patch);

/// Returns \p Object, or an empty one if it is none, with \p Changes made. A
/// value that is Absent removes its key. The keys must be distinct.
Node setFields(Arena &A, Node Object, ArrayRef<Entry> Changes);

/// The same for a patch, which gives up \p Object in return.
Node setFields(Machine &M, Node Object, ArrayRef<Entry> Changes);

/// Returns \p Array, or an empty one if it is none, with a patch's \p Changes
/// made. Their positions rise, and one beyond the end adds an element there.
Node setElements(Machine &M, Node Array, ArrayRef<ElementChange> Changes);

/// Returns an array of \p Elements, less those that are Absent, with the
/// attachments of \p Old if that is an array.
Node rebuildArray(Arena &A, Node Old, ArrayRef<Node> Elements);

/// The same for a patch, which gives up \p Old in return.
Node rebuildArray(Machine &M, Node Old, ArrayRef<Node> Elements);

/// Returns \p N under \p Tag, which is copied. Code that was compiled for the
/// old tag becomes pending again.
Node retag(Arena &A, Node N, StringRef Tag, SourceLoc Loc);

/// Enters whereami(), getpath(), listpath(), getenv() and `.Path()`.
void addDocumentFunctions(Registry &R);

/// Returns \p Object with \p Value under \p Key.
inline Node withField(Arena &A, Node Object, StringRef Key, Node Value) {
  return setFields(A, Object, Entry{Node::string(Key), Value});
}

inline Node withField(Machine &M, Node Object, StringRef Key, Node Value) {
  return setFields(M, Object, Entry{Node::string(Key), Value});
}

} // namespace tony

#endif // TONY_VM_DATAOPS_H
