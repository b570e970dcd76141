//===- Remote.h - What state backends and stores share --------------------===//

#ifndef TONY_LIB_STACK_BACKENDS_REMOTE_H
#define TONY_LIB_STACK_BACKENDS_REMOTE_H

#include "Eval/Evaluation.h"

namespace tony::stack {

/// Looks up a key of a backend or of a store's options, or a variable. What is
/// absent is empty.
using SettingReader = function_ref<Shielded(StringRef Name)>;

/// The first of \p Keys that is set, or else the first of \p Variables.
Shielded firstSet(SettingReader Key, ArrayRef<StringRef> Keys,
                  SettingReader Variable, ArrayRef<StringRef> Variables);

/// A variable of the process. A message shows its name.
Shielded processVariable(Machine &M, StringRef Name);

/// Returns \p URL without the user, password and query that it may have.
std::string withoutCredentials(StringRef URL);

/// The settings that every request to AWS needs.
class AWSAccess {
public:
  /// Fails unless there are credentials and a region. Warns of each role or
  /// profile that \p IsSet reports, since none is assumed.
  AWSAccess(Machine &M, SettingReader Key, function_ref<bool(StringRef)> IsSet,
            SettingReader Variable, const Twine &Subject);

  Shielded Region;

  void sign(Request &R, StringRef Service) const;

private:
  std::string AccessKey, SecretKey, Token;
};

/// Returns \p Endpoint with a scheme and without a final slash.
Shielded normalizeEndpoint(const Shielded &Endpoint);

/// Fails, for \p Subject, with the status of \p Reply and the \p Code of its
/// error.
[[noreturn]] void failStatus(const Twine &Subject, const Response &Reply,
                             StringRef Code = "");

/// "the component 'vpc' of the stack 'dev'".
std::string describeTarget(Instance &Target);

/// The folder of the module of \p Target.
Shielded moduleFolder(Evaluation &Eval, Instance &Target);

/// A variable of the `env` of \p Target, or else of the process.
Shielded targetVariable(Machine &M, Instance &Target, StringRef Name);

/// Returns the map from name to value that \p Listed, in Terraform's form,
/// holds.
Node valuesOfOutputs(Machine &M, Node Listed, const Twine &Subject);

/// Reads the state of \p Target from its backend.
Outputs fetchState(Evaluation &Eval, Instance &Target);

} // namespace tony::stack

#endif // TONY_LIB_STACK_BACKENDS_REMOTE_H
