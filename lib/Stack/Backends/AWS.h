//===- AWS.h - Who asks AWS, and where ------------------------------------===//

#ifndef TONY_LIB_STACK_BACKENDS_AWS_H
#define TONY_LIB_STACK_BACKENDS_AWS_H

#include "Backends/Remote.h"

namespace tony::stack {

class AWSAccess {
public:
  /// Finds the keys and the region, and assumes any role. Fails unless there
  /// are both.
  explicit AWSAccess(const Settings &From);

  /// The keys that this class reads, as Settings::warnOfOthers() takes them.
  static constexpr StringLiteral Keys =
      "region profile access_key secret_key token role_arn read_role_arn "
      "assume_role session_name external_id assume_role_duration_seconds "
      "endpoints sts_endpoint sts_region custom_ca_bundle insecure";

  Shielded Region;

  /// The name of AWS's own host for \p Service in the region.
  Shielded hostOf(const char *Service) const;
  void sign(Request &R, StringRef Service) const;

private:
  AWSKeys exportedKeys() const;
  void findKeys();
  void assumeRole(const Shielded &Role);

  const Settings &From;
  Shielded Profile;
  AWSKeys Own;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_BACKENDS_AWS_H
