//===- Alignment.h - What two sequences have in common --------------------===//

#ifndef TONY_DIFF_ALIGNMENT_H
#define TONY_DIFF_ALIGNMENT_H

#include "tony/IR/LLVM.h"

#include <vector>

namespace tony {

/// A stretch between two kept units: From[FromBegin, FromEnd) gives way to
/// To[ToBegin, ToEnd). One of the two may be empty.
struct Hunk {
  size_t FromBegin, FromEnd, ToBegin, ToEnd;

  size_t deleted() const { return FromEnd - FromBegin; }
  size_t inserted() const { return ToEnd - ToBegin; }
};

/// Returns, in order, the hunks that leave a longest common subsequence. Where
/// finding that would take much more than \p Budget steps, they leave a shorter
/// one. A unit may be any number but the two highest.
std::vector<Hunk> alignSequences(ArrayRef<uint32_t> From, ArrayRef<uint32_t> To,
                                 size_t Budget);

/// The same, in time that is in proportion to the length of the two.
inline std::vector<Hunk> alignSequences(ArrayRef<uint32_t> From,
                                        ArrayRef<uint32_t> To) {
  constexpr size_t StepsForAny = 1 << 20, StepsPerUnit = 128;
  return alignSequences(From, To,
                        StepsForAny + StepsPerUnit * (From.size() + To.size()));
}

} // namespace tony

#endif // TONY_DIFF_ALIGNMENT_H
