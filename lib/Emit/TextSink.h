//===- TextSink.h - Text that is written straight into an arena -----------===//
//
// The text grows in chunks and is never moved: a full chunk becomes one of the
// pieces of the result, and what is left of the last goes back to the arena.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_EMIT_TEXTSINK_H
#define TONY_LIB_EMIT_TEXTSINK_H

#include "tony/Emit/Writer.h"
#include "tony/IR/ShortText.h"
#include "tony/Parse/ByteScan.h"

namespace tony {

class TextSink {
public:
  /// Nothing else may allocate from \p Memory until finish().
  TextSink(Arena &Memory, TextPieces &Pieces)
      : Memory(Memory), Pieces(Pieces) {}

  void put(char C) {
    reserve(1);
    *Next++ = C;
  }

  LLVM_ATTRIBUTE_ALWAYS_INLINE void put(StringRef Text) {
    reserve(Text.size());
    Next = copyText(Text, Next);
  }

  void putSpaces(size_t Count) {
    reserve(Count + VectorSize);
    char *To = Next, *Stop = Next += Count;
    do
      std::memset(To, ' ', VectorSize);
    while ((To += VectorSize) < Stop);
  }

  /// As put(), for text that outlives the result and so need not be copied.
  void borrow(StringRef Text);

  void finish();

private:
  void reserve(size_t Size) {
    if (LLVM_UNLIKELY(size_t(End - Next) < Size))
      startChunk(Size);
  }
  void startChunk(size_t Size);
  void endPiece();

  Arena &Memory;
  TextPieces &Pieces;
  char *Chunk = nullptr, *Piece = nullptr, *Next = nullptr, *End = nullptr;
};

} // namespace tony

#endif // TONY_LIB_EMIT_TEXTSINK_H
