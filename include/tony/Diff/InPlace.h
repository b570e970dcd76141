//===- InPlace.h - Changing only the bytes of what changed ----------------===//
//
// The text is not printed again. The outline of the file (Parse/Outline.h) is
// walked beside the new value, and each difference becomes a *splice*: a range
// of the text, and what takes its place. The files are in lib/Diff/InPlace:
//
//   WrittenText   finds lines, comments and the ends of values in the old text
//   Phrasing      writes a new value in the manner of that text
//   Splicer       makes the splices of one document
//   InPlace       checks them, and applies them to the bytes of the file
//
// Each edited document is read back. If it does not give the new value, it is
// edited again with every new string in quotes, and failing that written anew.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_DIFF_INPLACE_H
#define TONY_DIFF_INPLACE_H

#include "tony/Parse/Outline.h"
#include "tony/Parse/Reader.h"

#include <string>

namespace tony {

/// Returns \p Bytes, the content of a file, changed so that it reads as \p
/// Documents. \p File is what Reader::open() made of those bytes, and \p Items
/// its outline. There is one document for each of the outline, and one that is
/// Absent is removed. Fails if the file's format cannot hold a value.
std::string editInPlace(StringRef Bytes, const SourceFile &File,
                        const Outline &Items, ArrayRef<Node> Documents,
                        const Limits &Max);

} // namespace tony

#endif // TONY_DIFF_INPLACE_H
