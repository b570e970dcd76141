//===- Revision.h - A git revision, as a folder ---------------------------===//

#ifndef TONY_LIB_DRIVER_JOBS_REVISION_H
#define TONY_LIB_DRIVER_JOBS_REVISION_H

#include "tony/Stack/Stack.h"

namespace tony {

/// Holds the files of a revision in a temporary folder, for as long as it
/// lives. The repository, its index and its working tree are only read.
class Revision {
public:
  /// Reads \p Name from the repository that holds \p Folder.
  Revision(Machine &M, StringRef Folder, StringRef Name);
  Revision(const Revision &) = delete;

  Checkout Files;

private:
  struct TemporaryFolder {
    ~TemporaryFolder();
    std::string Path;
  } Scratch;
};

} // namespace tony

#endif // TONY_LIB_DRIVER_JOBS_REVISION_H
