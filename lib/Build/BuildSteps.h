//===- BuildSteps.h - The steps that every build has ----------------------===//

#ifndef TONY_LIB_BUILD_BUILDSTEPS_H
#define TONY_LIB_BUILD_BUILDSTEPS_H

#include "tony/Build/LinkedBuild.h"
#include "tony/Lower/PatchIndex.h"

namespace tony {

/// Returns the index of the patterns of \p Edits, which are patches or rules.
PatchIndex indexEdits(Machine &M, ArrayRef<LinkedEdit> Edits);

/// Returns the steps that pass each document through \p Patches, in order.
StepList makePatchSteps(const BuildContext &Context,
                        std::vector<LinkedEdit> Patches);

/// Returns the step that runs the functions of each document. They may call
/// docs() only if it \p OffersDocuments.
std::shared_ptr<Step> makeEvaluationStep(Workers &Threads,
                                         bool OffersDocuments);

} // namespace tony

#endif // TONY_LIB_BUILD_BUILDSTEPS_H
