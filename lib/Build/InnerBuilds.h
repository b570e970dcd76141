//===- InnerBuilds.h - A build as a source of another ---------------------===//

#ifndef TONY_LIB_BUILD_INNERBUILDS_H
#define TONY_LIB_BUILD_INNERBUILDS_H

#include "tony/Build/LinkedBuild.h"

namespace tony {

/// Returns the root of \p Code, which was found by the name \p Path.
StringRef rootOfInnerBuild(StringRef Path, CompiledBuild Code);

/// Returns the build that \p Path names in \p Outer. It is compiled once in a
/// run.
Build &loadInnerBuild(Machine &M, Build &Outer, const WrittenPath &Path);

/// Runs the build that \p Source names, and appends its finished documents. A
/// dry run only adds its effects to \p DryRun.
void runInnerBuild(Machine &M, const LinkedBuild &Outer,
                   const LinkedSource &Source, Reachability *DryRun,
                   std::vector<Document> &Documents);

} // namespace tony

#endif // TONY_LIB_BUILD_INNERBUILDS_H
