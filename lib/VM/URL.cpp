//===- URL.cpp - The escapes of URLs --------------------------------------===//

#include "tony/VM/URL.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

std::string tony::encodePercents(StringRef Text, StringRef Kept) {
  std::string Encoded;
  for (char C : Text) {
    if (llvm::isAlnum(C) || StringRef("-_.~").contains(C) || Kept.contains(C))
      Encoded += C;
    else
      Encoded += "%" + llvm::toHex(StringRef(&C, 1));
  }
  return Encoded;
}

std::string tony::decodePercents(StringRef Text) {
  std::string Decoded;
  for (size_t I = 0; I != Text.size(); ++I) {
    bool IsEscape = Text[I] == '%' && I + 2 < Text.size() &&
                    llvm::isHexDigit(Text[I + 1]) &&
                    llvm::isHexDigit(Text[I + 2]);
    Decoded += IsEscape ? char(llvm::hexFromNibbles(Text[I + 1], Text[I + 2]))
                        : Text[I];
    I += IsEscape ? 2 : 0;
  }
  return Decoded;
}
