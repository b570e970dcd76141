//===- Template.h - The syntax of templates -------------------------------===//
//
// A template is Go's text/template: text, with actions between `{{` and `}}`.
// It is parsed into one flat vector of parts, each of which names its first
// child and its next sibling by index. The tree is never deeper than the
// nesting limit. Variables and functions are settled by lowering.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_PARSE_TEMPLATE_H
#define TONY_PARSE_TEMPLATE_H

#include "tony/Parse/Expr.h"

namespace tony {

/// What opens and closes an action. Neither is empty.
struct TemplateDelimiters {
  StringRef Open = "{{", Close = "}}";
};

struct TemplatePart {
  enum Form : uint8_t {
    // What a body is made of.
    Body,   ///< The statements.
    Text,   ///< Value.
    Action, ///< A pipeline, which is printed unless it has a target.
    If,     ///< A pipeline, a body, and perhaps the body of `else`.
    With,   ///< The same.
    Range,  ///< The same.
    Break,
    Continue,
    Template, ///< Perhaps a pipeline; Value is the name.

    // What an action is made of.
    Pipeline, ///< Any targets, and then the commands.
    Declare,  ///< The target of `:=`; Value is its name.
    Assign,   ///< The target of `=`; Value is its name.
    Command,  ///< The operands.

    // Operands. A pipeline in parentheses is one too.
    Literal, ///< Value.
    Dot,
    Variable, ///< Value is the name, with its `$`.
    Function, ///< Value is the name.
    Field,    ///< The map; Value is the key.
  };

  Form Is;
  /// The bytes that a message about this part underlines.
  uint32_t Begin = 0, End = 0;
  /// Indices in the tree. Zero is none.
  uint32_t FirstChild = 0, NextSibling = 0;
  Node Value;

  StringRef name() const { return Value.getString(); }
  bool isTarget() const { return Is == Declare || Is == Assign; }
};

class TemplateTree {
public:
  /// A `define` or a `block`.
  struct Definition {
    /// The Template part that names it, and its body.
    uint32_t Name, Body;
  };

  /// Parses all of \p Source, or fails. Strings with escapes go in \p Memory.
  TemplateTree(const EmbeddedText &Source, Arena &Memory, const Limits &Max,
               TemplateDelimiters Marks = {});

  const TemplatePart &root() const { return Parts[Root]; }
  ArrayRef<TemplatePart> parts() const { return Parts; }
  ArrayRef<Definition> definitions() const { return Definitions; }

  /// These give null where there is no such part.
  const TemplatePart *first(const TemplatePart &Parent) const {
    return at(Parent.FirstChild);
  }
  const TemplatePart *next(const TemplatePart &Sibling) const {
    return at(Sibling.NextSibling);
  }

  /// If the template is exactly one field reference, such as `{{ .a.b }}`,
  /// returns its last Field. White space may stand around it if \p Padded.
  const TemplatePart *loneField(bool Padded) const;

private:
  const TemplatePart *at(uint32_t Index) const {
    return Index ? &Parts[Index] : nullptr;
  }

  SmallVector<TemplatePart, 32> Parts;
  std::vector<Definition> Definitions;
  uint32_t Root;
};

} // namespace tony

#endif // TONY_PARSE_TEMPLATE_H
