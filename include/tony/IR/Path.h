//===- Path.h - The one path language -------------------------------------===//
//
// Paths such as `spec.ports[0]`, `items(web).name` and `..image` serve the
// verbs `get` and `list`, the operators `!at`, `!has-path`, `!get-path`,
// `!list-path` and `!key`, and the functions `getpath` and `listpath`.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_IR_PATH_H
#define TONY_IR_PATH_H

#include "tony/IR/Node.h"

#include <optional>
#include <string>

namespace tony {

struct PathStep {
  enum Form : uint8_t {
    Field,       ///< .name
    Index,       ///< [3]
    IntKey,      ///< {3}, with Name holding the decimal text
    Keyed,       ///< (web)
    AllValues,   ///< .*
    AllElements, ///< [*]
    AllIntKeys,  ///< {*}
    Descendants, ///< ..
  };

  Form Kind = Field;
  std::string Name;
  uint64_t Position = 0;

  bool isWildcard() const { return Kind >= AllValues; }
};

/// The ways in which a path may be written. All but the first have only Field
/// steps.
enum class PathSyntax : uint8_t {
  /// `spec.ports[0]`, with every kind of step.
  Tony,
  /// `a."b.c"`, as the command line sets values. Quotes have no escapes.
  Keys,
  /// `/a/b~1c`, a JSON Pointer.
  Pointer,
  /// `.a["b"][-1]`, in a query of yq.
  Query,
};

class Path {
public:
  /// Fails, with no position and without quoting it, if \p Text is no path.
  static Path parse(StringRef Text, PathSyntax Syntax = PathSyntax::Tony);

  /// Takes as many steps as it can off the front of \p Text, and leaves the
  /// rest there.
  static Path take(StringRef &Text, PathSyntax Syntax);

  ArrayRef<PathStep> steps() const { return Steps; }
  bool hasWildcard() const;

  /// Returns the first node that the path names from \p Start, or Absent.
  Node find(Node Start) const;

  /// Visits each node that the path names, in order, with the keys that lead to
  /// it from \p Start, until \p Visit returns false.
  void forEach(Node Start,
               function_ref<bool(Node Found, ArrayRef<Node> Keys)> Visit) const;

private:
  SmallVector<PathStep, 2> Steps;
};

/// The path in the first `key` label of \p Tag. A document's tag is only data,
/// so a malformed path counts as no label.
std::optional<Path> keyPathOf(StringRef Tag);

/// The path by which a `(key)` step tells the elements of \p List apart: that
/// of its `key` label, or `name` if it has none.
std::optional<Path> stepKeyOf(Node List);

/// Visits the index of each child of \p Container that \p Step, which is not
/// Descendants, names. This is for walks that must force children as they go.
void forEachChild(const PathStep &Step, Node Container,
                  function_ref<void(size_t Index)> Visit);

/// Writes \p Keys, strings and indices as keyAt() gives them, in the way of
/// `list -paths`: `spec.ports[0]."a.b"`.
std::string formatPath(ArrayRef<Node> Keys);

/// The same in the way of `whereami()`: `$.spec.ports[0].'a.b'`.
std::string formatRootedPath(ArrayRef<Node> Keys);

} // namespace tony

#endif // TONY_IR_PATH_H
