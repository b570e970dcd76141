//===- Explain.h - The output of -explain ---------------------------------===//

#ifndef TONY_LIB_DRIVER_JOBS_EXPLAIN_H
#define TONY_LIB_DRIVER_JOBS_EXPLAIN_H

#include "Session.h"
#include "tony/Link/Explainer.h"

namespace tony {

/// Has \p Explain fill an explainer for the path of -explain, and delivers its
/// text. Returns the exit status.
int deliverExplanation(Session &S, function_ref<void(Explainer &)> Explain);

} // namespace tony

#endif // TONY_LIB_DRIVER_JOBS_EXPLAIN_H
