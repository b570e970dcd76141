//===- FileChecks.h - The mistakes that show in one file ------------------===//

#ifndef TONY_LIB_STACK_CHECK_FILECHECKS_H
#define TONY_LIB_STACK_CHECK_FILECHECKS_H

#include "Load/Catalog.h"

namespace tony::stack {

/// Checks each of \p Paths and all that it imports, apart from any stack: that
/// it reads, that its functions compile, that its imports exist, and that its
/// keys are spelt right.
void checkFiles(Catalog &Manifests, ArrayRef<std::string> Paths);

} // namespace tony::stack

#endif // TONY_LIB_STACK_CHECK_FILECHECKS_H
