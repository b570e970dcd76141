//===- Phrasing.h - New values, in the manner of the old text -------------===//

#ifndef TONY_LIB_DIFF_INPLACE_PHRASING_H
#define TONY_LIB_DIFF_INPLACE_PHRASING_H

#include "InPlace/WrittenText.h"

#include <optional>
#include <string>

namespace tony {

/// No text that it returns ends in a line break.
class Phrasing {
public:
  /// If \p IsWary, every string is put in quotes.
  Phrasing(const WrittenText &Old, bool IsWary)
      : Old(Old), Syntax(Old.Items.Syntax), IsWary(IsWary) {}

  /// Takes up the indentation of the first block collections in \p Item.
  void learnFromFirst(const WrittenItem &Item);
  /// Takes up that of \p Value, a block collection under the key of \p Item.
  void learn(const WrittenItem &Item, const WrittenValue &Value);

  /// Whether \p Value is written in block style, outside brackets.
  bool isBlock(Node Value) const;
  std::string key(Node Key, bool InBrackets) const;

  /// \p Value as it may stand inside brackets. JSON is laid out over lines that
  /// start with \p Indent, if \p Unit, the step of its indentation, is given.
  std::string bracketed(Node Value, StringRef Indent = "",
                        StringRef Unit = "") const;

  /// \p Value, which is not isBlock(), after a key or dash in \p Column.
  std::string scalar(Node Value, size_t Column) const;

  /// \p String in the quoting of \p Like, or "" if that is not safe.
  std::string quotedLike(Node String, const WrittenValue &Like,
                         bool InBrackets) const;

  /// All that follows the colon or dash in \p Column, with \p Anchor if any.
  std::string afterIndicator(Node Value, size_t Column, bool IsKey,
                             StringRef Anchor = "") const;

  /// An entry, or an element if \p Key is Absent, with its comments. The first
  /// line is not indented, and the others are to \p Column.
  std::string item(Node Key, Node Value, size_t Column) const;
  /// The same for all the items of \p Collection.
  std::string items(Node Collection, size_t Column) const;

private:
  std::string blockScalarLike(StringRef Text, const WrittenValue &Like) const;

  const WrittenText &Old;
  const Format Syntax;
  const bool IsWary;
  /// How far right of its key a mapping starts, and a list.
  std::optional<size_t> MappingStep, ListStep;
};

/// Returns \p Text with \p Comment at the end of its first line.
std::string withComment(std::string Text, StringRef Comment);

} // namespace tony

#endif // TONY_LIB_DIFF_INPLACE_PHRASING_H
