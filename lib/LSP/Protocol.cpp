//===- Protocol.cpp - Files and positions, as the protocol writes them ----===//

#include "Protocol.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::lsp;

std::optional<std::string> lsp::pathOfURI(StringRef URI) {
  if (!URI.consume_front("file:"))
    return std::nullopt;
  if (URI.consume_front("//"))
    URI.consume_front("localhost");
  std::string Path;
  for (size_t I = 0; I < URI.size(); ++I) {
    bool IsEscape = URI[I] == '%' && I + 2 < URI.size() &&
                    llvm::isHexDigit(URI[I + 1]) &&
                    llvm::isHexDigit(URI[I + 2]);
    Path +=
        IsEscape ? char(llvm::hexFromNibbles(URI[I + 1], URI[I + 2])) : URI[I];
    I += IsEscape ? 2 : 0;
  }
  if (!startsWith(Path, "/") || StringRef(Path).contains('\0'))
    return std::nullopt;
  return Path;
}

std::string lsp::uriOfPath(StringRef Path) {
  std::string URI = "file://";
  for (char C : Path)
    if (llvm::isAlnum(C) || StringRef("/-._~").contains(C))
      URI += C;
    else
      URI += "%" + llvm::toHex(StringRef(&C, 1));
  return URI;
}

/// How many UTF-16 units the character that starts with \p Byte takes. It is 0
/// for any later byte of a character.
static int unitsOf(uint8_t Byte) {
  return (Byte & 0xC0) == 0x80 ? 0 : Byte >= 0xF0 ? 2 : 1;
}

size_t lsp::offsetOf(StringRef Text, Position At) {
  size_t Offset = 0;
  for (int64_t Line = 0; Line < At.Line; ++Line) {
    Offset = Text.find('\n', Offset);
    if (Offset++ == StringRef::npos)
      return Text.size();
  }
  for (int64_t Left = At.Character; Offset != Text.size() &&
                                    Text[Offset] != '\n' &&
                                    (Left -= unitsOf(Text[Offset])) >= 0;)
    ++Offset;
  return Offset;
}

static Position positionOf(size_t Line, StringRef Before) {
  Position At{int64_t(Line), 0};
  for (char C : Before)
    At.Character += unitsOf(C);
  return At;
}

Range lsp::rangeOf(StringRef Text, size_t Begin, size_t End) {
  auto At = [&](size_t Offset) {
    StringRef Before = Text.take_front(Offset);
    return positionOf(Before.count('\n'),
                      Before.substr(Before.rfind('\n') + 1));
  };
  return {At(Begin), At(End)};
}

Range lsp::rangeOf(const SourceManager &Sources, SourceRange Written) {
  auto At = [](const LineColumn &Place) {
    return positionOf(Place.Line - 1, Place.LineText.take_front(Place.Offset));
  };
  return {At(Sources.resolve(Written.Loc)), At(Sources.resolveEnd(Written))};
}
