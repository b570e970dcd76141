//===- Description.h - A document as plain data ---------------------------===//
//
// A description spells out a document's tags, brackets and comments as ordinary
// keys, so that a program which knows only JSON can read and change them:
//
//   !t 1 # one   ==>   {type: Number, tag: "!t", int: 1,
//                       comment: {type: Comment, lines: [" # one"]}}
//
// `dump` writes descriptions and `load` reads them. docs/formats.md lists the
// keys.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_PARSE_DESCRIPTION_H
#define TONY_PARSE_DESCRIPTION_H

#include "tony/IR/Limits.h"
#include "tony/IR/Node.h"

namespace tony {

/// Returns the description of \p Document, with the comments that it holds.
Node makeDescription(Arena &A, Node Document);

/// Returns the document that \p Description stands for. A mistake is a Failure
/// that points into the description.
Node readDescription(Arena &A, Node Description, const Limits &Max);

} // namespace tony

#endif // TONY_PARSE_DESCRIPTION_H
