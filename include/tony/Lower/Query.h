//===- Query.h - Queries of yq, as functions ------------------------------===//
//
// The part of yq that picks from a value: paths, `|`, `//`, `+` and JSON.
//
//   .a.b // "x"    ==>     call   r1, query.step, r0, "a"
//                          call   r2, query.step, r1, "b"
//                          ...
//                          jtrue  r4, .done
//                          move   r3, "x"
//                        .done:
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LOWER_QUERY_H
#define TONY_LOWER_QUERY_H

#include "tony/VM/Machine.h"

namespace tony {

/// A view of a compiled query, which is a node so that it can be a constant.
struct CompiledQuery {
  Node Tree;

  /// \p Input may be a layer, as long as the query looks at no function in it.
  Node run(Machine &M, Node Input) const {
    return M.call(Tree.elements()[0], Input);
  }

  /// Whether it has a `//`.
  bool hasDefault() const { return Tree.elements()[1].getBool(); }
  /// The key that its first step reads, or null if it starts in another way.
  Node firstKey() const { return Tree.elements()[2]; }
};

/// Compiles \p Text. A mistake fails at \p Range, and so does one as it runs.
/// No message quotes the text, which a template may have filled with a secret.
CompiledQuery compileQuery(Machine &M, StringRef Text, SourceRange Range);

void addQueryNatives(Registry &R);

} // namespace tony

#endif // TONY_LOWER_QUERY_H
