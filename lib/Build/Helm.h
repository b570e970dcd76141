//===- Helm.h - A chart as a source ---------------------------------------===//

#ifndef TONY_LIB_BUILD_HELM_H
#define TONY_LIB_BUILD_HELM_H

#include "tony/Build/LinkedBuild.h"
#include "tony/VM/Host.h"

namespace tony {

/// The keys that only a `helm:` source has.
ArrayRef<StringRef> helmKeys();

/// Adds to \p Reached what rendering \p Source needs, besides a command.
void reachChart(Machine &M, Reachability &Reached, const Build &B,
                const LinkedSource &Source);

/// Returns the `helm template` command for \p Source, which the policy allows
/// to read what it will.
Command prepareChart(Machine &M, Build &B, const LinkedSource &Source);

} // namespace tony

#endif // TONY_LIB_BUILD_HELM_H
