//===- Protocol.h - Files and positions, as the protocol writes them ------===//
//
// The protocol counts lines from 0, and a line's characters in UTF-16 units.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LSP_PROTOCOL_H
#define TONY_LIB_LSP_PROTOCOL_H

#include "tony/IR/Diagnostic.h"

namespace tony::lsp {

struct Position {
  int64_t Line = 0, Character = 0;
  bool operator==(const Position &) const = default;
};

struct Range {
  Position Start, End;
  bool operator==(const Range &) const = default;
};

struct Location {
  std::string URI;
  Range Span;
  bool operator==(const Location &) const = default;
};

/// A diagnostic that has outlived its run.
struct Problem {
  Range Span;
  Severity Level;
  std::string Message;
  /// The name of its lint, or "".
  StringRef Code;
  std::vector<std::pair<Location, std::string>> Notes;
  bool operator==(const Problem &) const = default;
};

struct CompletionItem {
  /// These are the protocol's numbers.
  enum Form : uint8_t { Function = 3, Name = 6, Key = 10, Tag = 14 };

  std::string Label;
  Form Kind;
  /// What the label replaces.
  Range Span;
  /// Markdown, or "".
  std::string Help;
};

/// Returns the absolute path that \p URI names, unless it names no local file.
std::optional<std::string> pathOfURI(StringRef URI);
std::string uriOfPath(StringRef Path);

/// Returns the byte of \p Text at \p At. A position past the end of its line,
/// or of the text, stands for that end.
size_t offsetOf(StringRef Text, Position At);

Range rangeOf(StringRef Text, size_t Begin, size_t End);
Range rangeOf(const SourceManager &Sources, SourceRange Written);

} // namespace tony::lsp

#endif // TONY_LIB_LSP_PROTOCOL_H
