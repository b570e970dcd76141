//===- DocumentSet.h - What docs() and doc() see --------------------------===//
//
// A step of a build offers its documents to the code that it runs. They are
// read through cells, so a value is evaluated only if it is looked at, and only
// once. Patterns of one shape share an index, so that each of many documents
// can find another without a search.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_DOCUMENTSET_H
#define TONY_VM_DOCUMENTSET_H

#include "tony/VM/Machine.h"

#include "llvm/ADT/StringMap.h"

#include <unordered_map>

namespace tony {

class DocumentSet {
public:
  /// \p ValueOf gives the document at an index, or Absent for one that has been
  /// dropped. \p MakeRoot gives its cell, and is called at most once for each.
  DocumentSet(Machine &Owner, size_t Count, std::function<Node(size_t)> ValueOf,
              std::function<Cell &(size_t)> MakeRoot)
      : Owner(Owner), ValueOf(std::move(ValueOf)),
        MakeRoot(std::move(MakeRoot)), Roots(Count) {}

  /// The one machine that may read the set. Any other hands off.
  Machine &Owner;

  /// The cell of a document, or null if it has none yet.
  Cell *&root(size_t Index) { return Roots[Index]; }

  /// Returns the cells of the documents that match the plain \p Pattern.
  SmallVector<Node, 1> find(Node Pattern);

  /// Says that the document at \p Index has changed from \p Old.
  void update(size_t Index, Node Old);

private:
  /// The documents by their scalars at the paths that some pattern names.
  struct Lookup {
    Node Pattern;
    std::unordered_map<uint64_t, SmallVector<size_t, 1>> ByHash;
    /// Those in which one of the scalars has yet to be evaluated.
    std::vector<size_t> Unknown;
  };
  Lookup &lookupFor(Node Pattern);

  std::function<Node(size_t)> ValueOf;
  std::function<Cell &(size_t)> MakeRoot;
  std::vector<Cell *> Roots;
  llvm::StringMap<Lookup> Lookups;
};

/// Enters docs(), doc() and here().
void addBuildFunctions(Registry &R);

} // namespace tony

#endif // TONY_VM_DOCUMENTSET_H
