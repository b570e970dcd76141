//===- Manual.h - The help of tags and functions --------------------------===//

#ifndef TONY_LIB_LSP_MANUAL_H
#define TONY_LIB_LSP_MANUAL_H

#include "tony/VM/Registry.h"

namespace tony::lsp {

/// The names of the functions of expressions, or of templates.
SmallVector<StringRef> functionNames(const Registry &Entries, Vocabulary Words);

/// These return Markdown. The first gives "" if there is no such function.
std::string helpOfFunction(const Registry &Entries, Vocabulary Words,
                           StringRef Name);
std::string helpOfTag(const TagInfo &Tag);

} // namespace tony::lsp

#endif // TONY_LIB_LSP_MANUAL_H
