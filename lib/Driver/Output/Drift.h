//===- Drift.h - How a result differs from what is on disk ----------------===//

#ifndef TONY_LIB_DRIVER_OUTPUT_DRIFT_H
#define TONY_LIB_DRIVER_OUTPUT_DRIFT_H

#include "Output/Outlet.h"

namespace tony {

/// Prints how \p Deliveries differ from what is in their places, and returns
/// whether they do. Under -prune, a stale file is a difference too.
bool reportDrift(Machine &M, FileCache &Files, ArrayRef<Delivery> Deliveries,
                 const OutputOptions &Opts);

} // namespace tony

#endif // TONY_LIB_DRIVER_OUTPUT_DRIFT_H
