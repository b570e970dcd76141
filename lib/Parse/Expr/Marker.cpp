//===- Marker.cpp - Finding markers in text -------------------------------===//

#include "tony/Parse/Marker.h"
#include "tony/Parse/ByteScan.h"
#include "tony/Parse/Expr.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

static constexpr size_t None = StringRef::npos;

namespace {

/// Follows brackets and string literals through the inside of a marker.
class MarkerWalk {
public:
  /// A marker that is a whole string is \p Verbatim: it has no escapes.
  MarkerWalk(StringRef Text, size_t From, bool Verbatim)
      : Text(Text), At(From), Verbatim(Verbatim) {}

  /// Gives each byte of the expression to \p Keep, with the place where it or
  /// its backslash stands. Returns the place of the closing bracket, or None.
  template <typename Fn> size_t run(Fn Keep) {
    while (At < Text.size()) {
      size_t Start = At;
      bool Escaped = !Verbatim && isEscape();
      At += 1 + Escaped;
      char C = Text[At - 1];
      if (C == ']' && !Quote && !Depth && !Escaped)
        return Start;
      Keep(C, Start);
      follow(C, Start);
    }
    return None;
  }
  size_t findEnd() {
    return run([](char, size_t) {});
  }

  /// Where the string literal that is still open began, or None.
  size_t openQuote() const { return Quote ? QuoteAt : None; }

private:
  bool isEscape() const {
    return Text[At] == '\\' && At + 1 < Text.size() &&
           (!Quote || Text[At + 1] == ']' || Text[At + 1] == '\\');
  }

  void follow(char C, size_t Place) {
    if (Quote) {
      if (C == Quote && !AfterBackslash)
        Quote = 0;
      AfterBackslash = !AfterBackslash && C == '\\' && Quote != '`';
    } else if (C == '"' || C == '\'' || C == '`') {
      Quote = C;
      QuoteAt = Place;
    } else if (C == '[') {
      ++Depth;
    } else if (C == ']' && Depth) {
      --Depth;
    }
  }

  StringRef Text;
  size_t At;
  bool Verbatim;
  size_t Depth = 0, QuoteAt = 0;
  char Quote = 0;
  bool AfterBackslash = false;
};

} // namespace

bool tony::mayHoldMarkers(StringRef Text) {
  for (size_t At = 0; (At = Text.find('[', At + 1)) != None;)
    if (Text[At - 1] == '$' || Text[At - 1] == '.')
      return true;
  return false;
}

bool tony::mayHoldNameMarkers(StringRef Text) {
  for (size_t At = 0; At < Text.size(); At += VectorSize) {
    ByteVector First = loadVector(Text.data() + At);
    int Hit = firstHit(((First == '$') | (First == '.')) &
                       (loadVector(Text.data() + At + 1) == '['));
    if (Hit == VectorSize)
      continue;
    StringRef Body = Text.substr(At + Hit + 2);
    StringRef Name = Body.take_while([](char C) {
      return llvm::isAlnum(C) || C == '_' || C == ' ' || (C & 0x80);
    });
    if (isExprName(Name.trim()) && startsWith(Body.substr(Name.size()), "]"))
      return true;
    At += Hit + 2 - VectorSize;
  }
  return false;
}

std::optional<StringRef> tony::wholeMarker(StringRef Text) {
  if (!startsWith(Text, ".[") || Text.back() != ']' || Text[2] == ']')
    return std::nullopt;
  if (Text.find('[', 2) != None) {
    size_t End = MarkerWalk(Text, 2, /*Verbatim=*/true).findEnd();
    if (End != None && Text.find('[', End) != None)
      return std::nullopt;
  }
  return Text.drop_front(2).drop_back();
}

/// Whether the `.[` at \p At belongs to a regular expression, a jq filter or an
/// optional chain.
static bool isLookAlike(StringRef Text, size_t At, bool Program) {
  if (At && (Text[At - 1] == '\\' || (Program && Text[At - 1] == '?')))
    return true;
  return startsWith(Text.substr(At + 2).ltrim("0123456789-:"), "]");
}

void tony::scanMarkers(StringRef Text, bool Program,
                       SmallVectorImpl<MarkerPiece> &Pieces) {
  size_t Start = 0;
  auto EndText = [&](size_t End) {
    if (End != Start)
      Pieces.push_back({MarkerPiece::Text, Text.slice(Start, End)});
  };

  for (size_t At = 0; At + 1 < Text.size(); ++At) {
    char C = Text[At];
    if (C == '$' && Text[At + 1] == '$') {
      if (startsWith(Text.substr(++At), "$[")) {
        EndText(At - 1);
        Start = At;
      }
      continue;
    }
    if (Text[At + 1] != '[' || (C != '$' && C != '.') ||
        (C == '.' && isLookAlike(Text, At, Program)))
      continue;

    MarkerWalk Walk(Text, At + 2, /*Verbatim=*/false);
    size_t End = Walk.findEnd();
    EndText(At);
    if (End != None) {
      Pieces.push_back({MarkerPiece::Expression, Text.slice(At + 2, End)});
      At = End;
      Start = End + 1;
      continue;
    }
    StringRef Quoted = Text.substr(Walk.openQuote());
    if (Quoted.count("]") > Quoted.count("\\]"))
      Pieces.push_back({MarkerPiece::OpenQuote, Quoted});
    else
      Pieces.push_back({C == '$' ? MarkerPiece::Unclosed : MarkerPiece::Text,
                        Text.substr(At)});
    return;
  }
  EndText(Text.size());
}

std::string tony::unescapeMarker(StringRef Body,
                                 std::vector<uint32_t> &Offsets) {
  std::string Result;
  MarkerWalk(Body, 0, /*Verbatim=*/false).run([&](char C, size_t Place) {
    Result += C;
    Offsets.push_back(Place);
  });
  Offsets.push_back(Body.size());
  return Result;
}

std::optional<StringRef>
tony::findNameMarker(StringRef Text, function_ref<bool(StringRef)> IsName) {
  if (!mayHoldMarkers(Text))
    return std::nullopt;
  SmallVector<MarkerPiece, 8> Pieces;
  scanMarkers(Text, /*Program=*/false, Pieces);
  for (const MarkerPiece &Piece : Pieces) {
    StringRef Name = Piece.Body.trim();
    if (Piece.Is == MarkerPiece::Expression && isExprName(Name) && IsName(Name))
      return Name;
  }
  return std::nullopt;
}
