//===- LoopOptions.h - Options for watching a command ---------------------===//

#ifndef TONY_DRIVER_LOOPOPTIONS_H
#define TONY_DRIVER_LOOPOPTIONS_H

#include <cstdint>
#include <optional>
#include <string>

namespace tony {

/// The flags of `diff -loop`.
struct LoopOptions {
  std::optional<std::string> Command;
  /// The time from the start of one round to the next, if not one second.
  std::optional<int64_t> Nanoseconds;
  /// With no number, or a negative one, the rounds go on for ever.
  std::optional<int64_t> Rounds;
};

} // namespace tony

#endif // TONY_DRIVER_LOOPOPTIONS_H
