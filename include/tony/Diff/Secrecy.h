//===- Secrecy.h - The values that are not shown --------------------------===//
//
// Reports and explanations end up in logs and pull requests. So they hide the
// values under `data` and `stringData` of a Kubernetes Secret, and the
// annotation in which kubectl repeats them. A Secret is any mapping of that
// `kind`, so one among the items of a List counts too.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_DIFF_SECRECY_H
#define TONY_DIFF_SECRECY_H

#include "tony/IR/Node.h"

namespace tony {

/// Where a walk stands with respect to a Secret. It starts outside any.
class Secrecy {
public:
  /// For a walk that hides nothing.
  static Secrecy none() { return {Off}; }
  Secrecy() = default;

  /// Takes note of \p Value, the node that the walk has reached.
  Secrecy at(Node Value) const;
  /// Steps to the child under \p Key, a string or an index.
  Secrecy under(Node Key) const;

  bool isInSecret() const { return Place > Outside; }
  bool isHidden() const { return Place == Hidden; }

  /// Returns \p Value, which stands here, with hiddenValue() in the place of
  /// each part that is not shown.
  Node mask(Arena &A, Node Value) const;

private:
  enum Form : uint8_t {
    Off,
    Outside,
    Top,
    Metadata,
    Annotations,
    Data,
    Hidden,
    Shown
  };
  Secrecy(Form Place) : Place(Place) {}

  Form Place = Outside;
};

/// The string `(hidden)`, which isHiddenValue() tells from any other.
Node hiddenValue();
bool isHiddenValue(Node N);

} // namespace tony

#endif // TONY_DIFF_SECRECY_H
