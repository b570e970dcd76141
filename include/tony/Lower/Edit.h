//===- Edit.h - Patterns and patches to functions -------------------------===//
//
// A pattern becomes a function from a node to a boolean, made of branches, and
// a patch a function from a node to its replacement, made of edit ops. Either
// is run by Machine::edit(). Every operator is checked as it is lowered, so a
// malformed one is an error even if no document reaches it.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LOWER_EDIT_H
#define TONY_LOWER_EDIT_H

#include "tony/Lower/FunctionBuilder.h"

namespace tony {

enum class EditMode : uint8_t {
  /// For `match` and `patch`: only `!let` makes strings live, and an eval tag
  /// is
  /// data.
  Verb,
  /// For a build: every string is live. An eval tag runs at once in a pattern,
  /// and lands in the document with its code in a patch.
  Build,
  /// For an operator in a profile: an eval tag is a deferred function.
  Layer,
};

Node lowerPattern(Machine &M, Node Pattern, EditMode Mode,
                  LiftedFunctions &Lifted);
Node lowerPatch(Machine &M, Node Patch, EditMode Mode, LiftedFunctions &Lifted);

/// Returns a function from a document to an array of booleans: whether each
/// node that \p Path names matches \p Pattern, in its place.
Node lowerFilter(Machine &M, StringRef Path, Node Pattern,
                 LiftedFunctions &Lifted);

/// Runs \p Functions, an array of what thread-env lifted, at \p At. Returns the
/// array for Machine::edit().
Node evaluateLifted(Machine &M, Node Functions, Cell &At);

/// As lowerPattern, for a rule of a build. Where the node does not match, the
/// function gives the array of keys that lead to the first part that fails.
Node lowerRequirement(Machine &M, Node Pattern, LiftedFunctions &Lifted);

enum class LayerKind : uint8_t {
  /// `env:`, which has nothing to patch, so that its operators are data.
  Base,
  Profile,
  /// Values from the command line, in which a marker is text by design.
  Data,
};

/// Returns a layer of a build's environment in the form that mergeLayers()
/// takes.
Node lowerLayer(Machine &M, Node Layer, LayerKind Kind);

/// Returns the part of \p N, which matches \p Pattern, that the pattern names.
Node trimToPattern(Machine &M, Node N, Node Pattern);

/// Enters the match and patch operators, and the natives that they use.
void addEditTags(Registry &R);

/// Lints the directives of a strategic merge in \p Patch. Returns the names
/// that its strings give as `${name}` or `{{ .name }}`, each at the position of
/// its string, for a build to compare with its environment.
Node lintForeignSyntax(Machine &M, Node Patch);

} // namespace tony

#endif // TONY_LOWER_EDIT_H
