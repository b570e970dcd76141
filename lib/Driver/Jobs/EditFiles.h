//===- EditFiles.h - Writing patched documents back to their files --------===//

#ifndef TONY_LIB_DRIVER_JOBS_EDITFILES_H
#define TONY_LIB_DRIVER_JOBS_EDITFILES_H

#include "Session.h"

namespace tony {

/// Puts what \p Patch makes of each document of \p Paths in its place. No file
/// is written unless all can be. Returns the exit status.
int editFiles(Session &S, ArrayRef<std::string> Paths,
              function_ref<Node(Node)> Patch);

} // namespace tony

#endif // TONY_LIB_DRIVER_JOBS_EDITFILES_H
