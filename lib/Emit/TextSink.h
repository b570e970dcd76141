//===- TextSink.h - Text that is written straight into an arena -----------===//
//
// The text grows in chunks and is never moved: a full chunk becomes one of the
// pieces of the result, and what is left of the last goes back to the arena.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_EMIT_TEXTSINK_H
#define TONY_LIB_EMIT_TEXTSINK_H

#include "tony/Emit/Writer.h"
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

  void put(StringRef Text) {
    reserve(Text.size());
    char *To = Next;
    Next += Text.size();
    copy(To, Text.data(), Text.size());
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
  /// Most texts are words, for which a call to memcpy is the greater cost.
  static void copy(char *To, const char *From, size_t Size) {
    auto CopyEnds = [&](size_t Width) {
      std::memcpy(To, From, Width);
      std::memcpy(To + Size - Width, From + Size - Width, Width);
    };
    if (Size > 32)
      std::memcpy(To, From, Size);
    else if (Size >= 16)
      CopyEnds(16);
    else if (Size >= 8)
      CopyEnds(8);
    else if (Size >= 4)
      CopyEnds(4);
    else
      for (size_t I = 0; I != Size; ++I)
        To[I] = From[I];
  }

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
