//===- Gaps.h - What hangs on the entries that a check leaves out ---------===//
//
// A document that a missing patch might have changed is not what a run would
// give, so a later patch or a rule could fail on it for no fault of its own.
// The check drops such documents at the place of that patch.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_BUILD_GAPS_H
#define TONY_LIB_BUILD_GAPS_H

#include "EntryValues.h"

namespace tony {

/// Returns what takes the place of \p Entry, a compiled item or list of
/// `patches:` that could not be linked. It has no action, and has a pattern
/// only if that is known.
LinkedEdit standInFor(Machine &M, Node Entry, const EntryValues &Values);

/// As makePatchSteps(), for \p Patches among which there may be stand-ins.
StepList makeStepsAroundGaps(const BuildContext &Context,
                             std::vector<LinkedEdit> Patches);

/// Whether the files of \p Source are not there, and the command of an earlier
/// source mentions them, so that a run would probably find them.
bool isLeftToCommand(const LinkedBuild &Linked, const LinkedSource &Source);

} // namespace tony

#endif // TONY_LIB_BUILD_GAPS_H
