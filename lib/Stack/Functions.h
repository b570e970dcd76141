//===- Functions.h - The functions of stacks, as entries of the registry --===//

#ifndef TONY_LIB_STACK_FUNCTIONS_H
#define TONY_LIB_STACK_FUNCTIONS_H

#include "Instance.h"
#include "tony/Lower/Eval.h"

namespace tony::stack {

/// If \p Text starts with the tag of a deferred function and a space, returns
/// that tag.
StringRef functionSpeltBy(const Registry &Tags, StringRef Text);

/// Whether \p Chain starts with a function of Atmos that tonyc lacks.
bool isUnsupportedFunction(const Registry &Tags, StringRef Chain);

/// Whether the rightmost tag reads its argument as text that may be a template.
bool endsInStackFunction(const EvalChain &Chain);

/// Returns the trimmed text of \p Value, which the function \p Name is given.
StringRef argumentText(Node Value, StringRef Name);

[[noreturn]] void failWordCount(const Machine &M, StringRef Name);

/// Returns the value that all of \p Text is in JSON, or else the text.
Node decodeText(Machine &M, StringRef Text, const Twine &Subject);

/// One call of a function, as its native sees it.
class Call {
public:
  Call(Machine &M, ArrayRef<Node> Args, StringRef Name);

  Machine &M;
  const StringRef Name;
  /// The argument, trimmed.
  const StringRef Text;

  /// Fails outside `tonyc stack`.
  Repository &repository() const;
  /// The component that makes the call. Fails in a layered document.
  Instance &caller() const;

  /// Whether a message may show the argument, since no secret went into it.
  bool isPublic() const;
  /// Returns \p Part, which was cut from the argument, in quotes; or, if the
  /// argument is not public, a phrase that points to it.
  std::string quote(const Twine &Part) const;

  /// Where the argument came from. It is the second operand of the native.
  enum Origin : uint8_t { Written, Rendered, Computed };

private:
  Origin From;
  Node Source;
};

Node runTerraformState(Machine &M, ArrayRef<Node> Args);
Node runTerraformOutput(Machine &M, ArrayRef<Node> Args);
Node runStore(Machine &M, ArrayRef<Node> Args);
Node runStoreGet(Machine &M, ArrayRef<Node> Args);

} // namespace tony::stack

#endif // TONY_LIB_STACK_FUNCTIONS_H
