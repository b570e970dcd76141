//===- Guards.h - What a pattern needs of a document ------------*- C++ -*-===//

#ifndef TONY_LOWER_GUARDS_H
#define TONY_LOWER_GUARDS_H

#include "tony/VM/Machine.h"

namespace tony {

/// A test of the node that Keys leads to. That is an array of strings and
/// integers, in which null stands for any element of a list.
struct FieldTest {
  enum Form : uint8_t {
    /// There is such a node.
    Present,
    /// It is the scalar Value.
    Same,
    /// It is a string that fits the glob, or the regular expression, Value.
    Glob,
    Regex,
    /// It matches Value, which is data or a compiled pattern.
    Matches,
  };

  Node Keys;
  Form How = Present;
  Node Value;
};

/// A pattern cannot match unless some test of each of its guards holds.
using Guard = SmallVector<FieldTest, 1>;
using GuardList = SmallVector<Guard, 3>;

/// Returns the guards of the compiled \p Pattern, in a form that can be stored.
Node findGuards(Machine &M, Node Pattern);

/// Returns what findGuards() gave, with the pattern's \p Lifted values put in.
/// No test is left of the form Matches.
GuardList linkGuards(Machine &M, Node Stored, Node Lifted);

} // namespace tony

#endif // TONY_LOWER_GUARDS_H
