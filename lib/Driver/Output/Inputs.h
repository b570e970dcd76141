//===- Inputs.h - The files that a run has read ---------------------------===//

#ifndef TONY_LIB_DRIVER_OUTPUT_INPUTS_H
#define TONY_LIB_DRIVER_OUTPUT_INPUTS_H

#include "tony/VM/Machine.h"

#include <mutex>
#include <unordered_map>

namespace tony {

/// They go into the depfile, and no output may replace one.
class InputFiles {
public:
  /// Any thread may call this, for a file or a folder.
  void add(StringRef Path) {
    std::lock_guard Guard(Lock);
    Paths.push_back(Memory.save(Path));
  }

  /// Returns the rule that makes \p Target from them, for Make and Ninja.
  std::string depFileFor(StringRef Target);

  /// Fails if \p Output, which is about to be replaced or removed, is one.
  void refuseToLose(const Runtime &Run, StringRef Output);

private:
  std::mutex Lock;
  Arena Memory;
  std::vector<StringRef> Paths;
  /// Filled when it is first needed.
  std::optional<std::unordered_multimap<uint64_t, StringRef>> ByIdentity;
};

/// Fails if the policy confines the run, and a link inside the root takes
/// \p Output, a path on the command line, out of it.
void refuseLinksOut(const Runtime &Run, StringRef Output);

} // namespace tony

#endif // TONY_LIB_DRIVER_OUTPUT_INPUTS_H
