//===- WrittenText.h - Finding things in the text of a file ---------------===//

#ifndef TONY_LIB_DIFF_INPLACE_WRITTENTEXT_H
#define TONY_LIB_DIFF_INPLACE_WRITTENTEXT_H

#include "tony/Parse/Outline.h"

namespace tony {

/// The parts of the value of one item: `&anchor !tag content`.
struct WrittenValue {
  StringRef Anchor, Tag;
  /// Its first token, the token after any anchor and tag, and its end. All are
  /// equal if nothing is written.
  size_t Head, Content, End;
  /// The first byte of its content, or zero if it has none.
  char First = 0;
  /// The items of a collection that is written out here.
  ArrayRef<WrittenItem> Items;
  bool IsBlock = false;
};

/// Positions are offsets in the text.
class WrittenText {
public:
  WrittenText(StringRef Text, const Outline &Items)
      : Text(Text), Items(Items) {}

  char at(size_t At) const { return At < Text.size() ? Text[At] : '\0'; }
  size_t lineStart(size_t At) const {
    return Text.take_front(At).rfind('\n') + 1;
  }
  size_t lineEnd(size_t At) const {
    return std::min(Text.find('\n', At), Text.size());
  }
  size_t nextLine(size_t At) const {
    return std::min(lineEnd(At) + 1, Text.size());
  }
  size_t column(size_t At) const { return At - lineStart(At); }
  /// The white space that starts the line of \p At.
  StringRef indentation(size_t At) const {
    return Text.slice(lineStart(At), skipBlanks(lineStart(At)));
  }

  size_t skipBlanks(size_t At) const {
    return std::min(Text.find_first_not_of(" \t", At), Text.size());
  }
  size_t skipBlanksBack(size_t At) const {
    return Text.take_front(At).rtrim(" \t").size();
  }
  /// These pass line breaks and comments too, but not \p Limit.
  size_t skipSpace(size_t At, size_t Limit) const;
  size_t skipSpaceBack(size_t At, size_t Limit) const;

  /// Whether only blanks lie before \p At on its line.
  bool startsLine(size_t At) const;
  /// Whether at most a comment follows \p At, which is between two tokens.
  bool endsLine(size_t At) const;
  /// The comment that ends the line after \p At, with the blanks before it.
  StringRef commentAfter(size_t At) const;
  /// The start of the comment lines directly above the item at \p Start, or
  /// else of its own line.
  size_t leadOf(size_t Start) const;

  /// The position just past the last token of \p Item.
  size_t endOf(const WrittenItem &Item) const {
    return skipSpaceBack(Item.End, Item.ValueFrom == WrittenItem::None
                                       ? Item.Start
                                       : Item.ValueFrom);
  }
  /// \p Item must have a ValueFrom.
  WrittenValue valueOf(const WrittenItem &Item) const;

  const StringRef Text;
  const Outline &Items;
};

} // namespace tony

#endif // TONY_LIB_DIFF_INPLACE_WRITTENTEXT_H
