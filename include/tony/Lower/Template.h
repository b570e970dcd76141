//===- Template.h - Templates to ops --------------------------------------===//
//
// A template runs on the same machine as an expression, and shares its natives.
// Its data is the environment, read lazily: `.a.b` works out that path alone.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LOWER_TEMPLATE_H
#define TONY_LOWER_TEMPLATE_H

#include "tony/Lower/FunctionBuilder.h"
#include "tony/Parse/Template.h"

namespace tony {

struct TemplateOptions {
  /// What a template that is exactly one field reference gives.
  enum LoneFieldRule : uint8_t {
    /// Its text, as any other template does.
    Printed,
    /// A list or a map as it is, and any other value's text. White space around
    /// the reference does not count.
    KeepContainers,
    /// The value with its type. A null stays null, but an absent key is treated
    /// as if it were printed.
    KeepAnyType,
  };

  /// Nil prints as `<no value>` and is no error.
  bool IgnoreMissing = false;
  LoneFieldRule LoneField = Printed;
  /// What `.` and `$` start as, in place of the environment. It may be lazy.
  std::optional<Operand> Data;
  TemplateDelimiters Marks;
};

/// Renders \p String. The result is a document value: the output, untrimmed,
/// unless the options keep a field's value.
Operand lowerTemplate(FunctionBuilder &B, Node String,
                      const TemplateOptions &Options = {});

/// Trims \p Rendered, and reads it as JSON if it is one JSON value. A value
/// that is no string passes through. This calls the internal native `decode`.
Operand lowerDecode(FunctionBuilder &B, Operand Rendered, SourceRange Range);

/// Compiles \p String now and renders it where the machine stands. If \p Data
/// is given, it takes the place of the environment and of Options.Data.
Node renderTemplate(Machine &M, Node String, TemplateOptions Options = {},
                    std::optional<Node> Data = std::nullopt);

/// If \p Text is exactly one field reference, such as `{{ .a.b }}`, returns its
/// keys. Text that is no template gives nothing.
std::optional<SmallVector<StringRef, 4>>
loneFieldReference(StringRef Text, TemplateDelimiters Marks = {});

} // namespace tony

#endif // TONY_LOWER_TEMPLATE_H
