//===- Syntax.h - How the functions of a manifest are written -------------===//

#ifndef TONY_LIB_STACK_FUNCTIONS_SYNTAX_H
#define TONY_LIB_STACK_FUNCTIONS_SYNTAX_H

#include "tony/Lower/Eval.h"
#include "tony/Lower/Query.h"

namespace tony::stack {

/// If \p Text starts with the tag of a deferred function and a space, returns
/// that tag.
StringRef functionSpeltBy(const Registry &Tags, StringRef Text);

/// Whether \p Tag is that of a function which only manifests and the project
/// file have.
bool isManifestFunction(StringRef Tag);

/// Whether \p Chain starts with a function of Atmos that tonyc lacks.
bool isUnsupportedFunction(const Registry &Tags, StringRef Chain);

/// Whether the rightmost tag reads its argument as text that may be a template.
bool endsInStackFunction(const EvalChain &Chain);

/// Returns the trimmed text of \p Value, which the function \p Name is given.
StringRef argumentText(Node Value, StringRef Name);

[[noreturn]] void failWordCount(const Machine &M, StringRef Name);

/// Takes the first word off \p Text, which must be trimmed and not empty, and
/// trims the rest. The word loses its quotes.
std::string takeWord(StringRef &Text);

/// Compiles \p Written, the rest of an argument, which may be in quotes.
CompiledQuery compileWrittenQuery(Machine &M, StringRef Written,
                                  SourceRange Range);

} // namespace tony::stack

#endif // TONY_LIB_STACK_FUNCTIONS_SYNTAX_H
