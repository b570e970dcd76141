//===- FrontEnd.h - What a front end may do for its scopes ----------------===//
//
// A scope with no front end follows Tony's own rules. One with a FrontEnd lets
// it say what the scope's waiting nodes mean and which names they see. The
// natives of a front end find its state through the scope that they run in, so
// two trees with different rules can be evaluated by one machine.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_FRONTEND_H
#define TONY_VM_FRONTEND_H

#include "tony/VM/Cell.h"
#include "tony/VM/Host.h"

namespace tony {

class FrontEnd {
public:
  /// Returns the Code attachment for \p Waiting, whose code is pending.
  virtual Node compile(Node Waiting) = 0;

  /// Returns the scope whose names the code of \p Waiting reads, at \p At.
  virtual Scope &scopeFor(Cell &At, Node Waiting) = 0;

  /// Returns the value of \p Waiting at \p At, which \p Code gives by running
  /// it.
  virtual Node run(Cell &At, Node Waiting, function_ref<Node()> Code) = 0;

  /// Returns the output of \p C, which \p Start gives by starting it.
  virtual PaddedText outputOf(const Command &C,
                              function_ref<PaddedText()> Start) = 0;

protected:
  /// One may live in an arena, so none is destroyed through this class.
  ~FrontEnd() = default;
};

/// Returns the scope whose names the code of \p Waiting reads, at \p At.
inline Scope &scopeFor(Cell &At, Node Waiting) {
  return At.Home->Front ? At.Home->Front->scopeFor(At, Waiting) : *At.Home;
}

} // namespace tony

#endif // TONY_VM_FRONTEND_H
