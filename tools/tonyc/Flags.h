//===- Flags.h - The command line -----------------------------------------===//

#ifndef TONY_TOOLS_TONYC_FLAGS_H
#define TONY_TOOLS_TONYC_FLAGS_H

#include "tony/Driver/Options.h"

namespace tony {

struct VerbInfo {
  Verb Job;
  StringLiteral Name;
  /// Whether its first letter stands for it.
  bool HasShortName;
  StringLiteral Arguments;
  StringLiteral Help;
};

ArrayRef<VerbInfo> verbs();

/// Returns the options that \p Arguments give, or nothing if they asked for
/// help or the version, which has been printed. A mistake is a UsageFailure.
std::optional<Options> parseCommandLine(ArrayRef<const char *> Arguments);

struct Flag;

/// Prints how to use \p Job, with \p Flags if there are any.
void printHelp(raw_ostream &OS, const VerbInfo *Job, ArrayRef<Flag> Flags);

void printLints(raw_ostream &OS);

void printVersion(raw_ostream &OS);

} // namespace tony

#endif // TONY_TOOLS_TONYC_FLAGS_H
