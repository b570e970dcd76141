//===- StackJobOptions.h - The options of the verb `stack` ----------------===//

#ifndef TONY_DRIVER_STACKJOBOPTIONS_H
#define TONY_DRIVER_STACKJOBOPTIONS_H

#include <optional>
#include <string>
#include <vector>

namespace tony {

/// docs/stacks.md describes each flag.
struct StackJobOptions {
  /// These add to Options::StackName and Options::Component.
  std::vector<std::string> Stacks, Components;
  std::optional<std::string> Type;
  std::vector<std::string> Sections;
  std::optional<std::string> List;
  std::optional<std::string> Layout;
  std::optional<std::string> Affected;
  bool Dependents = false;
  bool Matrix = false;
  bool AllowMissing = false;
  bool AllowUnknown = false;
  bool Validate = false;
};

} // namespace tony

#endif // TONY_DRIVER_STACKJOBOPTIONS_H
