//===- Answers.h - What an editor may ask about a position ----------------===//
//
// Each function answers for the byte at Offset in the buffer of an open file.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LSP_ANSWERS_H
#define TONY_LIB_LSP_ANSWERS_H

#include "Workspace.h"

namespace tony::lsp {

/// Returns Markdown, or "" if there is nothing to say.
std::string hover(Workspace &Files, const OpenFile &File, size_t Offset);
std::vector<Location> findDefinition(Workspace &Files, const OpenFile &File,
                                     size_t Offset);
std::vector<CompletionItem> complete(Workspace &Files, const OpenFile &File,
                                     size_t Offset);

} // namespace tony::lsp

#endif // TONY_LIB_LSP_ANSWERS_H
