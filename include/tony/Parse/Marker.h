//===- Marker.h - Finding markers in text ---------------------------------===//
//
// A live string is text with `$[expr]` and `.[expr]` in it. This finds where
// each marker ends, and which look-alikes are only text, without parsing any
// expression.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_PARSE_MARKER_H
#define TONY_PARSE_MARKER_H

#include "tony/IR/LLVM.h"

#include <optional>
#include <string>
#include <vector>

namespace tony {

/// Whether expanding \p Text as a live string can change it or warn. This is
/// quick, and may be true of text that turns out to hold no marker.
bool mayHoldMarkers(StringRef Text);

/// Whether \p Text, which is padded and may be a whole file, has what looks
/// like a marker that is only a name.
bool mayHoldNameMarkers(StringRef Text);

/// If \p Text is exactly one `.[expr]`, returns the expression.
std::optional<StringRef> wholeMarker(StringRef Text);

/// If \p Text holds a marker that is only a name for which \p IsName holds,
/// returns that name.
std::optional<StringRef> findNameMarker(StringRef Text,
                                        function_ref<bool(StringRef)> IsName);

struct MarkerPiece {
  enum Form : uint8_t {
    Text,
    /// Body is what lies between the brackets.
    Expression,
    /// Body is the rest of the string, from a `$[` that never closes.
    Unclosed,
    /// Body is the rest of the string, from a quote that never closes.
    OpenQuote,
  };

  Form Is;
  /// A view of the string.
  StringRef Body;
};

/// Cuts \p Text into pieces. In a \p Program, `?.[` is text.
void scanMarkers(StringRef Text, bool Program,
                 SmallVectorImpl<MarkerPiece> &Pieces);

/// Returns the expression that a marker's \p Body stands for, without the
/// marker's own escapes. \p Offsets receives the place in Body of each byte,
/// and of the end.
std::string unescapeMarker(StringRef Body, std::vector<uint32_t> &Offsets);

} // namespace tony

#endif // TONY_PARSE_MARKER_H
