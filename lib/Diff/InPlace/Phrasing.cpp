//===- Phrasing.cpp - New values, in the manner of the old text -----------===//

#include "InPlace/Phrasing.h"
#include "tony/Emit/Scalar.h"
#include "tony/Emit/Writer.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Parse/Comments.h"
#include "tony/Parse/Spelling.h"

using namespace tony;

static std::string breakTo(size_t Column) {
  return "\n" + std::string(Column, ' ');
}

/// Puts \p Indent before each line of \p Text but the first, unless it is
/// empty.
static std::string indentRest(StringRef Text, StringRef Indent) {
  std::string Result;
  for (size_t I = 0; I != Text.size(); ++I) {
    Result += Text[I];
    if (Text[I] == '\n' && I + 1 != Text.size() && Text[I + 1] != '\n')
      Result += Indent;
  }
  return Result;
}

static std::string written(Node Value, const WriteOptions &Options) {
  std::string Text = writeToString(Value, Options);
  Text.pop_back();
  return Text;
}

std::string tony::withComment(std::string Text, StringRef Comment) {
  if (!Comment.empty())
    Text.insert(std::min(Text.find('\n'), Text.size()),
                (Comment[0] == '#' ? " " : "") + Comment.str());
  return Text;
}

//===--- Indentation ------------------------------------------------------===//

void Phrasing::learn(const WrittenItem &Item, const WrittenValue &Value) {
  if (Item.Key.isAbsent() || !Value.IsBlock || !Old.startsLine(Value.Content))
    return;
  size_t Outer = Old.column(Item.Start), Inner = Old.column(Value.Content);
  if (Inner >= Outer + Item.Value.isObject())
    (Item.Value.isObject() ? MappingStep : ListStep) = Inner - Outer;
}

void Phrasing::learnFromFirst(const WrittenItem &Item) {
  if ((MappingStep && ListStep) || !Item.Value.isContainer() ||
      Item.ValueFrom == WrittenItem::None)
    return;
  checkStack();
  WrittenValue Value = Old.valueOf(Item);
  if (!(Item.Value.isObject() ? MappingStep : ListStep))
    learn(Item, Value);
  if (Value.IsBlock)
    for (const WrittenItem &Inner : Value.Items)
      learnFromFirst(Inner);
}

//===--- Scalars ----------------------------------------------------------===//

std::string Phrasing::key(Node Key, bool InBrackets) const {
  if (Key.has(Node::MergeKey | Node::IntKey) && Syntax != Format::JSON)
    return Key.getString().str();
  if (IsWary || Syntax == Format::JSON)
    return quoteString(Key.getString());
  Arena Memory;
  std::string Text = written(makeObject(Memory, Entry{Key, Node::integer(0)}),
                             {.Syntax = Syntax, .Wire = InBrackets});
  return StringRef(Text).drop_front(InBrackets).rsplit(':').first.str();
}

static bool needsNoEscape(StringRef Text) {
  return quoteString(Text).size() ==
         Text.size() + 2 + Text.count('"') + Text.count('\\');
}

/// Whether readers of both YAML 1.1 and 1.2 take \p Text, unquoted, for that
/// string. The writer quotes more than this, such as `two words` and `250m`.
static bool isSafelyPlain(StringRef Text, bool InBrackets) {
  if (Text.empty() || !needsNoEscape(Text) || !isStringInYAML(Text) ||
      StringRef("?:,[]{}#&*!|>'\"%@`< ").contains(Text[0]) ||
      StringRef(": ").contains(Text.back()) || Text.contains(": ") ||
      Text.contains(" #") || startsWith(Text, "- ") ||
      startsWith(Text, "---") || startsWith(Text, "...") ||
      (InBrackets && Text.find_first_of(",[]{}?") != StringRef::npos))
    return false;
  // YAML 1.1 has more words, such as `off`, and more forms of number and date.
  if (!StringRef("0123456789+-.").contains(Text[0]))
    return Text.size() > 3 || isBareInYAML(Text);
  return Text.count('.') > 1 ||
         Text.find_first_not_of("0123456789abcdefABCDEFxXoO_+-.: tTZ") !=
             StringRef::npos;
}

std::string Phrasing::blockScalarLike(StringRef Text,
                                      const WrittenValue &Like) const {
  StringRef Lines = Text;
  bool EndsLine = Lines.consume_back("\n");
  size_t FirstText =
      Old.Text.find_first_not_of(" \n", Old.lineEnd(Like.Content));
  if (FirstText >= Like.End || !fitsBlockLiteral((Text + "\n").str()) ||
      uint8_t(Text[0]) <= ' ' || endsWith(Lines, "\n"))
    return "";
  // Folding would join the lines of a text that has several.
  char Style = Lines.contains('\n') ? '|' : Like.First;
  return indentRest((Twine(Style) + (EndsLine ? "\n" : "-\n") + Lines).str(),
                    std::string(Old.column(FirstText), ' '));
}

std::string Phrasing::quotedLike(Node String, const WrittenValue &Like,
                                 bool InBrackets) const {
  StringRef Text = String.getString();
  bool IsYAML = Syntax == Format::YAML;
  if (Like.First == '"' || IsWary)
    return quoteString(Text);
  if (Like.First == '\'' && needsNoEscape(Text) &&
      (IsYAML || Text.find_first_of("'\\") == StringRef::npos)) {
    std::string Quoted = "'";
    for (char C : Text)
      Quoted.append(C == '\'' ? 2 : 1, C);
    return Quoted + "'";
  }
  if (Like.First == '|' || (IsYAML && Like.First == '>'))
    return blockScalarLike(Text, Like);
  if (IsYAML && isSafelyPlain(Text, InBrackets))
    return Text.str();
  return "";
}

std::string Phrasing::scalar(Node Value, size_t Column) const {
  if (IsWary || Value.isContainer())
    return bracketed(Value);
  // As an element, it gets the form that it would have after any key or dash.
  Arena Memory;
  if (Value.isString())
    Value = Value.set(Memory, Node::Attachment::Spelling, Node());
  std::string Text = written(makeArray(Memory, Value), {.Syntax = Syntax});
  return indentRest(StringRef(Text).drop_front(2), std::string(Column, ' '));
}

//===--- Collections ------------------------------------------------------===//

std::string Phrasing::bracketed(Node Value, StringRef Indent,
                                StringRef Unit) const {
  if (Syntax != Format::JSON && IsWary && Value.isString())
    return (Value.hasTag() ? "!" + Value.tag().str() + " " : "") +
           quoteString(Value.getString());
  if (Syntax != Format::JSON || Unit.empty())
    return written(Value, {.Syntax = Syntax, .Wire = true});
  std::string Lines = written(Value, {.Syntax = Syntax}), Result;
  for (StringRef Rest = Lines; !Rest.empty();) {
    auto [Line, After] = Rest.split('\n');
    StringRef Content = Line.ltrim(' ');
    if (!Result.empty())
      Result += ("\n" + Indent).str();
    for (size_t Depth = (Line.size() - Content.size()) / 2; Depth; --Depth)
      Result += Unit;
    Result += Content;
    Rest = After;
  }
  return Result;
}

bool Phrasing::isBlock(Node Value) const {
  return Value.isContainer() && !Value.empty() && Syntax != Format::JSON;
}

std::string Phrasing::afterIndicator(Node Value, size_t Column, bool IsKey,
                                     StringRef Anchor) const {
  std::string Text = Anchor.empty() ? "" : " " + Anchor.str();
  if (!isBlock(Value))
    return Text + " " + scalar(Value, Column);
  if (Value.hasTag())
    Text += " !" + Value.tag().str();
  Column += !IsKey             ? 2
            : Value.isObject() ? MappingStep.value_or(2)
                               : ListStep.value_or(0);
  return Text + (IsKey || !Text.empty() ? breakTo(Column) : " ") +
         items(Value, Column);
}

std::string Phrasing::item(Node Key, Node Value, size_t Column) const {
  std::string Above;
  for (CommentPlace Place : {CommentPlace::Above, CommentPlace::Before})
    for (Node Comment : commentsOf(Value, Place))
      Above += Comment.getString().ltrim().str() + breakTo(Column);
  bool IsKey = !Key.isAbsent();
  std::string Text = (IsKey ? key(Key, false) + ":" : "-") +
                     afterIndicator(Value, Column, IsKey);
  for (Node Comment : commentsOf(Value, CommentPlace::Beside))
    Text = withComment(std::move(Text), Comment.getString());
  return Above + Text;
}

std::string Phrasing::items(Node Collection, size_t Column) const {
  checkStack();
  std::string Text;
  for (size_t I = 0; I != Collection.size(); ++I) {
    Text += I ? breakTo(Column) : "";
    Text += item(Collection.isObject() ? keyAt(Collection, I) : Node::absent(),
                 childAt(Collection, I), Column);
  }
  return Text;
}
