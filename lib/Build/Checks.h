//===- Checks.h - Checking the shape of a build file ----------------------===//

#ifndef TONY_LIB_BUILD_CHECKS_H
#define TONY_LIB_BUILD_CHECKS_H

#include "tony/VM/Machine.h"

namespace tony {

/// Warns of each key of \p Object that is not among \p Known. \p Twins pairs
/// the keys of other tools with ours.
void warnOfUnknownKeys(Machine &M, Node Object, ArrayRef<StringRef> Known,
                       StringRef Where,
                       ArrayRef<std::pair<StringRef, StringRef>> Twins = {});

/// Fails unless \p Value, the value of \p Key, is of kind \p Wanted.
Node requireKind(Node Value, Kind Wanted, const Twine &Key, SourceLoc Loc = {});

} // namespace tony

#endif // TONY_LIB_BUILD_CHECKS_H
