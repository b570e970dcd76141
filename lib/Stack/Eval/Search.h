//===- Search.h - Finding components by the name of their stack -----------===//

#ifndef TONY_LIB_STACK_EVAL_SEARCH_H
#define TONY_LIB_STACK_EVAL_SEARCH_H

#include "Eval/Evaluation.h"

namespace tony::stack {

/// Looks for components by the name of their stack.
class Search {
public:
  explicit Search(Evaluation &Eval) : Eval(Eval) {}

  /// Returns nothing if the name fails, and remembers the first such failure.
  std::optional<StringRef> stackOf(const Component &C);
  bool isInStack(const Component &C, StringRef Stack) {
    return stackOf(C) == Stack;
  }

  /// Returns the component of \p Stack that a function of \p Caller names, or
  /// null.
  const Component *find(const Component &Caller, StringRef Type, StringRef Name,
                        StringRef Stack);

  /// Fails with \p Message, and with that failure as a note.
  [[noreturn]] void failNotFound(const Twine &Message) const;

private:
  Evaluation &Eval;
  std::optional<Diagnostic> PassedOver;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_EVAL_SEARCH_H
