//===- Values.h - What tags share with expressions ------------------------===//

#ifndef TONY_VM_VALUES_H
#define TONY_VM_VALUES_H

#include "tony/VM/Machine.h"

#include <optional>

namespace tony {

/// What the `field` instruction does when it finds no value.
enum class FieldMode : uint8_t {
  Lenient,  ///< An absent key gives null.
  Strict,   ///< An absent key is an error.
  Optional, ///< As Lenient, and any key of null is null.
};

/// Appends \p Value as a marker inside text shows it: a string as it is, a
/// float with no exponent, and a container as JSON.
void appendAsText(Machine &M, Node Value, std::string &Out);

/// Appends \p Value as JSON with no spaces, its keys in their order.
void appendAsJSON(Machine &M, Node Value, std::string &Out);

/// Returns what \p Value is in a document: evaluated, with whole floats as
/// ints and times as strings. Fails if some part can have no place in one.
Node toDocumentValue(Machine &M, Node Value);

/// The standard alphabet, padded, on one line.
std::string encodeBase64(StringRef Bytes);

bool isValidUTF8(StringRef Text);

/// Whether the RE2 \p Pattern matches anywhere in \p Text. A machine compiles
/// each pattern once. A bad one fails with no position.
bool searchRegex(Machine &M, StringRef Pattern, StringRef Text);

/// Sets of pieces of ASCII text, in lower case.
using RequiredPieces = std::vector<std::vector<std::string>>;
/// If \p Pattern is found in some ASCII text, then that text, in lower case,
/// contains a piece of each of the sets that this returns.
RequiredPieces piecesOfRegex(StringRef Pattern);
void checkRegex(Machine &M, StringRef Pattern);

/// Reads a duration such as `1h30m` or `-1.5s`, in nanoseconds.
std::optional<int64_t> parseDuration(StringRef Text);

/// Enters the functions, methods and internal natives of expressions.
void addExpressionNatives(Registry &R);

/// Enters the functions and internal natives of templates.
void addTemplateNatives(Registry &R);

} // namespace tony

#endif // TONY_VM_VALUES_H
