//===- Remote.h - What state backends and stores share --------------------===//

#ifndef TONY_LIB_STACK_BACKENDS_REMOTE_H
#define TONY_LIB_STACK_BACKENDS_REMOTE_H

#include "Eval/Evaluation.h"

namespace tony::stack {

/// The keys of a backend or of a store's options, and the variables that stand
/// in for them. What is absent is empty.
class Settings {
public:
  explicit Settings(Evaluation &Eval) : Eval(Eval), M(Eval.M) {}
  virtual ~Settings() = default;

  /// \p Name is a dotted path.
  virtual Shielded key(StringRef Name) const = 0;
  /// The names of the keys that are set in the map at \p Path. Their functions
  /// do not run.
  virtual SmallVector<StringRef> keysAt(StringRef Path) const = 0;
  virtual Shielded variable(StringRef Name) const;
  /// Whether variable() gives \p Name a value that is not the process's.
  virtual bool hasOwnVariable(StringRef /*Name*/) const { return false; }
  /// Where a relative path in a key starts.
  virtual std::string folder() const { return Eval.Config.BasePath; }
  /// Names what is being read, for messages.
  virtual std::string subject() const = 0;

  /// The first of \p Keys that is set, or else the first of \p Variables.
  Shielded first(ArrayRef<StringRef> Keys,
                 ArrayRef<StringRef> Variables = {}) const;
  /// Warns of each key at \p Path that is not among \p Known, a list with
  /// spaces.
  void warnOfOthers(StringRef Path, const Twine &Known) const;

  Evaluation &Eval;
  Machine &M;
};

/// The names of the keys of \p Map whose values are not empty, or may not be.
SmallVector<StringRef> keysThatAreSet(Machine &M, Cell *Map);

/// Sends \p R, unless its reply has been fetched ahead of its turn.
Response fetchInTurn(Evaluation &Eval, const Request &R, const Twine &Subject);
/// Fetches \p Requests together, for fetchInTurn() to find.
void fetchEarly(Evaluation &Eval, std::vector<Request> Requests);

/// Runs a program that prints credentials, once. One that is denied, or cannot
/// be started, has a status that is not 0.
const CommandResult &askProgram(const Settings &From,
                                std::vector<std::string> Arguments,
                                ArrayRef<StringRef> Variables = {});

/// The text of the first element called \p Name in the XML \p Body, or "".
StringRef elementOf(StringRef Body, StringRef Name);

/// A variable of the process. A message shows its name.
Shielded processVariable(Machine &M, StringRef Name);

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
