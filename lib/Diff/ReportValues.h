//===- ReportValues.h - What changed in one document ----------------------===//

#ifndef TONY_LIB_DIFF_REPORTVALUES_H
#define TONY_LIB_DIFF_REPORTVALUES_H

#include "tony/Diff/Report.h"

namespace tony {

/// Returns what was changed or added, in the order of \p To, and then what was
/// removed, in the order of \p From.
std::vector<Change> compareValues(Arena &A, Node From, Node To,
                                  bool ShowSecrets);

} // namespace tony

#endif // TONY_LIB_DIFF_REPORTVALUES_H
