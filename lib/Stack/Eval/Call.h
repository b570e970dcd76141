//===- Call.h - One call of a function, as its native sees it -------------===//

#ifndef TONY_LIB_STACK_EVAL_CALL_H
#define TONY_LIB_STACK_EVAL_CALL_H

#include "Eval/Evaluation.h"
#include "Functions/Syntax.h"

namespace tony::stack {

/// Returns the query in \p Argument, the text after a function's tag, or "". It
/// may fail if the argument is malformed.
using QueryFinder = StringRef (*)(Machine &M, StringRef Name,
                                  StringRef Argument);

/// How many operands operandsOfCall() gives.
inline constexpr uint16_t NumCallOperands = 4;

/// Returns the operands from which the native makes a Call. A query that is
/// written out is compiled now, so a mistake in it is a compile error.
SmallVector<Operand, 6> operandsOfCall(EvalSite &S, QueryFinder FindQuery);

template <QueryFinder FindQuery> Operand lowerCall(EvalSite &S) {
  return S.call(S.Self.Name, operandsOfCall(S, FindQuery));
}

/// Returns the value that all of \p Text is in JSON, or else the text.
Node decodeText(Machine &M, StringRef Text, const Twine &Subject);

class Call {
public:
  Call(Machine &M, ArrayRef<Node> Args, StringRef Name);

  Machine &M;
  const StringRef Name;
  /// The argument, trimmed.
  const StringRef Text;

  /// Fails outside `tonyc stack`.
  Evaluation &evaluation() const;
  /// The component that makes the call. Fails in a layered document.
  Instance &caller() const;

  /// Returns the compiled form of \p Written, the query in the argument.
  CompiledQuery query(StringRef Written) const;

  /// Whether a message may show the argument, since no secret went into it.
  bool isPublic() const;
  /// Returns \p Part, which was cut from the argument, in quotes; or, if the
  /// argument is not public, a phrase that points to it.
  std::string quote(const Twine &Part) const;

  /// Where the argument came from. It is the second operand of the native.
  enum Origin : uint8_t { Written, Rendered, Computed };

private:
  Origin From;
  Node Source, Query;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_EVAL_CALL_H
