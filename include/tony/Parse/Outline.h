//===- Outline.h - Where the parts of a file stand ------------------------===//
//
// A node knows only where it starts, and a tree has lost its aliases and its
// `<<` entries. Editing a file in place needs more, so on request the readers
// also note each item as they pass it:
//
//     size:   3   # at least one
//     ^    ^
//     |    ValueFrom
//     Start                         End is at the start of the next line.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_PARSE_OUTLINE_H
#define TONY_PARSE_OUTLINE_H

#include "tony/IR/Format.h"
#include "tony/IR/Node.h"

#include "llvm/ADT/DenseMap.h"

#include <vector>

namespace tony {

/// An entry, an element or a document, as it was written. Positions are offsets
/// in the text of the file.
struct WrittenItem {
  static constexpr size_t None = ~size_t(0);

  /// Absent for an element or a document.
  Node Key;
  Node Value;
  /// Its key or dash, or else its value.
  size_t Start;
  /// Just past its colon or dash, or else Start. None for a key that has no
  /// colon, or that comes after a `?`.
  size_t ValueFrom;
  /// Only white space and comments lie between its last token and here. In
  /// block style this is where the next line starts.
  size_t End;
};

struct Outline {
  /// The reader that read the file.
  Format Syntax = Format::Tony;
  std::vector<WrittenItem> Documents;
  /// The items of each collection, by the collection's position.
  llvm::DenseMap<uint64_t, std::vector<WrittenItem>> Collections;
  /// The `#` of each comment, by the end of its line.
  llvm::DenseMap<uint64_t, size_t> Comments;

  /// Is empty for a collection of one entry that is written without braces
  /// inside a line, as in `[a: 1]`.
  ArrayRef<WrittenItem> itemsOf(Node Collection) const {
    auto Found = Collections.find(Collection.loc().Offset);
    if (Found == Collections.end())
      return {};
    return Found->second;
  }
};

} // namespace tony

#endif // TONY_PARSE_OUTLINE_H
