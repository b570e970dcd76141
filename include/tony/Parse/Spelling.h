//===- Spelling.h - What a piece of text would read as --------------------===//
//
// A writer may leave out quotes only where a reader would give the same string
// back, and the YAML reader marks source that a writer would not change. Both
// ask here, so that they cannot disagree. None of this needs padded text.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_PARSE_SPELLING_H
#define TONY_PARSE_SPELLING_H

#include "tony/IR/Node.h"

#include <array>

namespace tony {

/// A set of bytes.
class ByteSet {
public:
  constexpr explicit ByteSet(std::string_view Members) {
    for (char C : Members)
      Has[uint8_t(C)] = true;
  }
  constexpr bool operator()(char C) const { return Has[uint8_t(C)]; }

private:
  std::array<bool, 256> Has{};
};

/// One character of UTF-8. A length of zero means that the bytes are not one.
struct StrictCharacter {
  uint32_t Code = 0;
  unsigned Length = 0;
};

StrictCharacter decodeCharacter(const char *At, const char *End);

/// Whether \p Code is a control, or a character that some parser takes for a
/// line break or refuses. Writers escape these.
inline bool needsEscape(uint32_t Code) {
  return Code < 0x20 || (Code >= 0x7f && Code <= 0x9f) || Code == 0x2028 ||
         Code == 0x2029 || Code == 0xfeff || Code == 0xfffe || Code == 0xffff;
}

/// The text that a reader made \p Scalar from. An absent value gives "".
StringRef textOf(Arena &A, Node Scalar);

bool isJSONNumber(StringRef Text);
bool isTonyNumber(StringRef Text);

/// Whether \p Text, unquoted, is an int key: a decimal that fits 32 bits.
bool isIntKey(StringRef Text);

/// A quick test that every plain YAML null, bool and number passes.
inline bool mayBeTypedInYAML(StringRef Plain) {
  static constexpr ByteSet StartsNumberOrNull("0123456789+-.~");
  static constexpr ByteSet StartsWord("nNtTfF");
  return Plain.empty() || StartsNumberOrNull(Plain[0]) ||
         (Plain.size() - 4 < 2 && StartsWord(Plain[0]));
}

/// Whether the YAML reader makes a string of the plain scalar \p Plain.
bool isStringInYAML(StringRef Plain);

bool isBareInTony(StringRef Text);
/// Whether parsers of both YAML 1.1 and 1.2 read \p Text as that string.
bool isBareInYAML(StringRef Text);

/// Whether Tony writes \p Text as a block literal.
bool fitsBlockLiteral(StringRef Text);
/// The flag of a string of which a reader knows that fitsBlockLiteral().
constexpr uint32_t KnownBlockLiteral = Node::TextHint0;

/// Returns the end of the tag whose `!` is at \p Bang, in padded text.
const char *findTagEnd(const char *Bang);

/// YAML limits the length of a key, so a longer one is written after `? `.
constexpr size_t MaxImplicitKey = 1000;

} // namespace tony

#endif // TONY_PARSE_SPELLING_H
