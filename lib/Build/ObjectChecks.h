//===- ObjectChecks.h - Checking documents as Kubernetes objects ----------===//

#ifndef TONY_LIB_BUILD_OBJECTCHECKS_H
#define TONY_LIB_BUILD_OBJECTCHECKS_H

#include "tony/Build/Steps.h"

namespace tony {

/// Returns the faults of each of \p Documents, against the \p Given schemas and
/// the definitions among the documents themselves. A kind that has no schema
/// draws a warning.
std::vector<Diagnostics> checkObjects(Machine &M, Workers &Threads,
                                      ArrayRef<Node> Given,
                                      ArrayRef<Document> Documents,
                                      bool WritesYAML);

} // namespace tony

#endif // TONY_LIB_BUILD_OBJECTCHECKS_H
