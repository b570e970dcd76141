//===- TextSink.cpp - Text that is written straight into an arena ---------===//

#include "TextSink.h"

using namespace tony;

static constexpr size_t FirstChunk = 4 << 10, LargestChunk = 256 << 10;
/// Copying less than this is cheaper than one more piece to write out.
static constexpr size_t MinBorrowed = 1 << 10;

void TextSink::endPiece() {
  if (Next != Piece)
    Pieces.emplace_back(Piece, Next - Piece);
  Piece = Next;
}

void TextSink::finish() {
  endPiece();
  if (Chunk)
    Memory.shrink(Chunk, End - Chunk, Next - Chunk);
}

void TextSink::startChunk(size_t Size) {
  finish();
  Size = std::max(
      Size, std::clamp(2 * size_t(End - Chunk), FirstChunk, LargestChunk));
  Chunk = Piece = Next = Memory.allocate<char>(Size);
  End = Chunk + Size;
}

void TextSink::borrow(StringRef Text) {
  if (Text.size() < MinBorrowed)
    return put(Text);
  endPiece();
  Pieces.push_back(Text);
}
