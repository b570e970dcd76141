//===- WrittenText.cpp - Finding things in the text of a file -------------===//

#include "InPlace/WrittenText.h"
#include "tony/Parse/Spelling.h"

using namespace tony;

static bool isSpace(char C) { return uint8_t(C) <= ' '; }

size_t WrittenText::skipSpace(size_t At, size_t Limit) const {
  while (At < Limit && (isSpace(Text[At]) || Text[At] == '#'))
    At = Text[At] == '#' ? lineEnd(At) : At + 1;
  return std::min(At, Limit);
}

size_t WrittenText::skipSpaceBack(size_t At, size_t Limit) const {
  while (At > Limit) {
    if (auto Comment = Items.Comments.find(At); Comment != Items.Comments.end())
      At = Comment->second;
    else if (isSpace(Text[At - 1]))
      --At;
    else
      break;
  }
  return std::max(At, Limit);
}

bool WrittenText::startsLine(size_t At) const {
  At = skipBlanksBack(At);
  return At == 0 || Text[At - 1] == '\n';
}

bool WrittenText::endsLine(size_t At) const {
  char Next = at(skipBlanks(At));
  return Next == '\n' || Next == '#' || Next == '\0';
}

StringRef WrittenText::commentAfter(size_t At) const {
  if (Items.Comments.empty())
    return "";
  size_t End = lineEnd(At);
  auto Found = Items.Comments.find(End);
  if (Found == Items.Comments.end() || Found->second < At)
    return "";
  return Text.slice(std::max(At, skipBlanksBack(Found->second)), End);
}

size_t WrittenText::leadOf(size_t Start) const {
  size_t Line = lineStart(Start), Column = Start - Line;
  while (Line != 0) {
    // A comment that is indented further goes on the value above it.
    auto Found = Items.Comments.find(Line - 1);
    if (Found == Items.Comments.end() || !startsLine(Found->second) ||
        column(Found->second) > Column)
      break;
    Line = lineStart(Found->second);
  }
  return Line;
}

WrittenValue WrittenText::valueOf(const WrittenItem &Item) const {
  WrittenValue Value;
  Value.End = endOf(Item);
  size_t At = Value.Head = skipSpace(Item.ValueFrom, Value.End);
  ArrayRef<WrittenItem> Inner;
  if (Item.Value.isContainer())
    Inner = Items.itemsOf(Item.Value);
  // The items that are found for an alias are those of its anchor.
  if (!Inner.empty() && Inner[0].Start < At)
    Inner = {};

  // What stands on the line of a first key belongs to that key.
  size_t Limit = Inner.empty() ? Value.End : Inner[0].Start;
  bool IsYAML = Items.Syntax == Format::YAML;
  while (At < Limit && (Text[At] == '!' || (IsYAML && Text[At] == '&'))) {
    size_t End = Text[At] == '!'
                     ? findTagEnd(Text.data() + At) - Text.data()
                     : std::min(Text.find_first_of(" \t\r\n,[]{}", At), Limit);
    (Text[At] == '!' ? Value.Tag : Value.Anchor) = Text.slice(At, End);
    At = skipSpace(End, Limit);
  }
  Value.Content = At;
  Value.First = At < Value.End ? Text[At] : '\0';
  Value.Items = Inner;
  Value.IsBlock = !Inner.empty() && Inner[0].Start == At;
  return Value;
}
