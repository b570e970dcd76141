//===- BuildSteps.h - The steps that every build has ----------------------===//

#ifndef TONY_LIB_BUILD_BUILDSTEPS_H
#define TONY_LIB_BUILD_BUILDSTEPS_H

#include "tony/Build/LinkedBuild.h"

namespace tony {

/// Returns the step that passes each document through \p Patches, in order.
std::shared_ptr<Step> makePatchStep(const BuildContext &Context,
                                    std::vector<LinkedEdit> Patches);

/// Returns the step that runs the functions of each document.
std::shared_ptr<Step> makeEvaluationStep(Workers &Threads);

} // namespace tony

#endif // TONY_LIB_BUILD_BUILDSTEPS_H
