//===- Expression.h - Expressions, markers and templates to ops -----------===//

#ifndef TONY_LOWER_EXPRESSION_H
#define TONY_LOWER_EXPRESSION_H

#include "tony/Lower/FunctionBuilder.h"
#include "tony/Parse/Marker.h"
#include "tony/VM/Values.h"

namespace tony {

/// Offers names that hide the environment's: those of a `!let`. It emits the
/// ops for the value, or gives nothing if it lacks the name.
using NameResolver =
    function_ref<std::optional<Operand>(StringRef Name, SourceRange Range)>;

/// Expands the markers of \p String, giving a document value: a constant, with
/// no op emitted, if there are none. \p IsScript is for the text of `!script`.
Operand lowerMarkers(FunctionBuilder &B, Node String, bool IsScript = false,
                     NameResolver Names = nullptr);

/// Evaluates all of \p String as one expression, giving a document value.
Operand lowerExpression(FunctionBuilder &B, Node String);

/// Enters the functions of templates, and the tag `!template`.
void addTemplates(Registry &R);

} // namespace tony

#endif // TONY_LOWER_EXPRESSION_H
