//===- Validation.h - Checking components against their schemas -----------===//

#ifndef TONY_LIB_STACK_JOBS_VALIDATION_H
#define TONY_LIB_STACK_JOBS_VALIDATION_H

#include "Jobs/Selection.h"

namespace tony::stack {

/// Does the work of Stack::validate().
void validateComponents(Selection &Selected, FileCache &Files);

/// The same for \p Instances, as a check does it.
void validateInstances(Evaluation &Eval, FileCache &Files,
                       ArrayRef<Instance *> Instances);

} // namespace tony::stack

#endif // TONY_LIB_STACK_JOBS_VALIDATION_H
