//===- Jobs.h - The jobs that a command line can ask for ------------------===//
//
// Each returns the exit status, or throws a Failure.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_DRIVER_JOBS_JOBS_H
#define TONY_LIB_DRIVER_JOBS_JOBS_H

#include "Session.h"

namespace tony {

/// `build`, `eval`, and an input with no verb.
int runBuildJob(Session &S);

/// `view`, `match`, `patch`, `diff`, `get`, `list`, `dump` and `load`.
int runTreeJob(Session &S);
bool isTreeJob(Verb Job);

/// `diff` alone.
int runDiffJob(Session &S);

/// `diff -loop`.
int runDiffLoop(Session &S);

/// `stack`.
int runStackJob(Session &S);

/// `schema check`.
int runSchemaJob(Session &S);

/// `check`.
int runCheckJob(Session &S);

/// `-tags`.
int listTags(Session &S);

} // namespace tony

#endif // TONY_LIB_DRIVER_JOBS_JOBS_H
