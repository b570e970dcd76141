//===- Includes.h - `!include` as a part of a pattern or patch ------------===//
//
// As a whole pattern or patch, or directly under an operator, `!include` stands
// for the text of its file, with the markers and operators in that. Anywhere
// else it is an eval tag, and gives a value.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_BUILD_INCLUDES_H
#define TONY_LIB_BUILD_INCLUDES_H

#include "tony/Build/Build.h"

namespace tony {

/// Whether a pattern or the patch of \p Edit, a `{match, patch}` or a rule, has
/// such an `!include`.
bool includesCode(Machine &M, Node Edit);

/// Returns \p Edit with those files in place. \p Evaluate gives the value of a
/// path that has markers.
Node expandIncludes(Machine &M, Build &B, Node Edit,
                    function_ref<Node(Node)> Evaluate);

} // namespace tony

#endif // TONY_LIB_BUILD_INCLUDES_H
