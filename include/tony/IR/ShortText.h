//===- ShortText.h - Comparing and copying a few bytes ----------*- C++ -*-===//
//
// Most keys and many values are so short that a call of the C library costs
// more than the work. These take a text's first and last words, which may
// overlap.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_IR_SHORTTEXT_H
#define TONY_IR_SHORTTEXT_H

#include "tony/IR/LLVM.h"

#include <cstring>

namespace tony {

namespace detail {
template <typename Word> Word loadWord(const char *At) {
  Word W;
  std::memcpy(&W, At, sizeof(Word));
  return W;
}

template <typename Word>
bool sameEnds(const char *A, const char *B, size_t Size) {
  size_t Last = Size - sizeof(Word);
  return loadWord<Word>(A) == loadWord<Word>(B) &&
         loadWord<Word>(A + Last) == loadWord<Word>(B + Last);
}

template <size_t Width> void copyEnds(char *To, const char *From, size_t Size) {
  std::memcpy(To, From, Width);
  std::memcpy(To + Size - Width, From + Size - Width, Width);
}
} // namespace detail

/// The same as `A == B`.
LLVM_ATTRIBUTE_ALWAYS_INLINE bool sameText(StringRef A, StringRef B) {
  size_t Size = A.size();
  if (Size != B.size())
    return false;
  if (Size >= 8)
    return Size > 16 ? A == B
                     : detail::sameEnds<uint64_t>(A.data(), B.data(), Size);
  if (Size >= 4)
    return detail::sameEnds<uint32_t>(A.data(), B.data(), Size);
  return !Size ||
         (A[0] == B[0] && A[Size / 2] == B[Size / 2] && A.back() == B.back());
}

/// Copies \p Text to \p To, and returns the end of the copy.
LLVM_ATTRIBUTE_ALWAYS_INLINE char *copyText(StringRef Text, char *To) {
  size_t Size = Text.size();
  if (Size > 16) {
    std::memcpy(To, Text.data(), Size);
  } else if (Size >= 8) {
    detail::copyEnds<8>(To, Text.data(), Size);
  } else if (Size >= 4) {
    detail::copyEnds<4>(To, Text.data(), Size);
  } else if (Size) {
    To[0] = Text[0];
    To[Size / 2] = Text[Size / 2];
    To[Size - 1] = Text.back();
  }
  return To + Size;
}

} // namespace tony

#endif // TONY_IR_SHORTTEXT_H
