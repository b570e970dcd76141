//===- KindSet.h - The kinds of value that a schema tells apart -----------===//

#ifndef TONY_LIB_LOWER_SCHEMA_KINDSET_H
#define TONY_LIB_LOWER_SCHEMA_KINDSET_H

#include "tony/IR/Node.h"

#include <string>

namespace tony::schema {

/// These combine as bits. JSON Schema counts `2.0` as an integer and Tony as a
/// float, so such a number has a bit of its own.
enum KindBit : uint8_t {
  NullBit = 1 << 0,
  BoolBit = 1 << 1,
  IntBit = 1 << 2,
  WholeFloatBit = 1 << 3,
  FractionBit = 1 << 4,
  StringBit = 1 << 5,
  ArrayBit = 1 << 6,
  ObjectBit = 1 << 7,
};
using KindSet = uint8_t;

inline constexpr KindSet NoKinds = 0, AllKinds = 0xff,
                         FloatKinds = WholeFloatBit | FractionBit,
                         NumberKinds = IntBit | FloatKinds;

/// Returns the one bit for \p Value, or none if it is no value of a document.
KindSet kindOf(Node Value);

/// Names \p Kinds for a message: "a string or an integer".
std::string describeKinds(KindSet Kinds);

/// Returns "a", "a or b", "a, b or c".
std::string joinAlternatives(ArrayRef<std::string> Words);

} // namespace tony::schema

#endif // TONY_LIB_LOWER_SCHEMA_KINDSET_H
