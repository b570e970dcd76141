//===- EntryValues.h - The keys of an entry, evaluated --------------------===//

#ifndef TONY_LIB_BUILD_ENTRYVALUES_H
#define TONY_LIB_BUILD_ENTRYVALUES_H

#include "tony/Build/LinkedBuild.h"

namespace tony {

/// Evaluates parts of a build file, which see some names and no document.
class EntryValues {
public:
  EntryValues(Machine &M, const Scope &Names)
      : M(M),
        Nowhere(*M.Memory.create<Cell>(nullptr, &makeDocumentScope(M, Names))) {
  }

  const Scope &names() const { return *Nowhere.Home; }
  Cell &place() const { return Nowhere; }

  Node evaluate(Node N) const {
    return N.has(Node::Waiting) ? force(M, makeCellBeside(M, Nowhere, N)) : N;
  }

  // Each of these reads one key of \p Object, which may lack it.
  std::optional<WrittenPath> text(Node Object, StringRef Key) const;
  /// One text, a list of them, or null for none.
  SmallVector<WrittenPath, 2> texts(Node Object, StringRef Key) const;
  std::optional<bool> flag(Node Object, StringRef Key) const;
  std::optional<Format> format(Node Object) const;

private:
  Machine &M;
  Cell &Nowhere;
};

/// Returns \p Document with the markers in the argument of its `!filename`
/// expanded.
Node expandFileName(Machine &M, Node Document, const Scope &Names);

} // namespace tony

#endif // TONY_LIB_BUILD_ENTRYVALUES_H
