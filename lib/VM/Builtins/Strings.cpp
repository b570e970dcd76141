//===- Strings.cpp - Functions of strings ---------------------------------===//
//
// A result that is a part of an argument is a view of it, not a copy.
//
//===----------------------------------------------------------------------===//

#include "Shared.h"
#include "tony/Parse/Literals.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

#include "tony/IR/ShortText.h"
#include <utf8proc.h>

using namespace tony;
using namespace tony::builtins;

static constexpr size_t None = StringRef::npos;

size_t builtins::countCharacters(StringRef Text) {
  size_t Count = 0;
  for (; !Text.empty(); ++Count)
    Text = Text.drop_front(firstCharacter(Text).Size);
  return Count;
}

char32_t builtins::toUpper(char32_t Code) {
  // utf8proc pairs the sharp s with its capital, which Unicode does not.
  return Code == U'\u00DF' ? Code : utf8proc_toupper(Code);
}

char32_t builtins::toLower(char32_t Code) { return utf8proc_tolower(Code); }

template <char (*Narrow)(char), char32_t (*Wide)(char32_t)>
static Node changeCase(Machine &M, StringRef Text) {
  if (llvm::all_of(Text, [](char C) { return llvm::isASCII(C); })) {
    char *Result = allocateText(M, Text.size());
    llvm::transform(Text, Result, Narrow);
    return Node::string({Result, Text.size()});
  }
  M.chargeSteps(Text.size());
  std::string Result;
  while (!Text.empty()) {
    Character C = firstCharacter(Text);
    if (C.isValid())
      appendCharacter(Result, Wide(C.Code));
    else
      Result += Text[0];
    Text = Text.drop_front(C.Size);
  }
  return newString(M, Result);
}

Node builtins::upperCase(Machine &M, Arguments Args) {
  return changeCase<llvm::toUpper, toUpper>(M, Args[0].getString());
}

Node builtins::lowerCase(Machine &M, Arguments Args) {
  return changeCase<llvm::toLower, toLower>(M, Args[0].getString());
}

static StringRef trimWhile(Machine &M, StringRef Text,
                           function_ref<bool(char32_t)> Drop) {
  size_t Size = Text.size();
  while (!Text.empty() && Drop(firstCharacter(Text).Code))
    Text = Text.drop_front(firstCharacter(Text).Size);
  while (!Text.empty() && Drop(lastCharacter(Text).Code))
    Text = Text.drop_back(lastCharacter(Text).Size);
  M.chargeSteps((Size - Text.size()) / 4);
  return Text;
}

StringRef builtins::trimSpace(Machine &M, StringRef Text) {
  return trimWhile(M, Text, isUnicodeSpace);
}

StringRef builtins::trimCharacters(Machine &M, StringRef Text, StringRef Set) {
  M.chargeSteps(Set.size());
  llvm::SmallDenseSet<uint32_t, 16> Codes;
  for (; !Set.empty(); Set = Set.drop_front(firstCharacter(Set).Size))
    Codes.insert(firstCharacter(Set).Code);
  return trimWhile(M, Text,
                   [&](char32_t Code) { return Codes.contains(Code); });
}

static StringRef optionalString(Arguments Args, size_t Index,
                                StringRef Default) {
  return Index < Args.size() ? Args[Index].getString() : Default;
}

static int64_t optionalLimit(Arguments Args, size_t Index) {
  return Index < Args.size() ? toCount(Args[Index]) : -1;
}

static Node trim(Machine &M, Arguments Args) {
  StringRef Text = Args[0].getString();
  return Node::string(Args.size() == 1
                          ? trimSpace(M, Text)
                          : trimCharacters(M, Text, Args[1].getString()));
}

static Node trimPrefix(Machine &, Arguments Args) {
  StringRef Text = Args[0].getString();
  Text.consume_front(optionalString(Args, 1, " "));
  return Node::string(Text);
}

static Node trimSuffix(Machine &, Arguments Args) {
  StringRef Text = Args[0].getString();
  Text.consume_back(optionalString(Args, 1, " "));
  return Node::string(Text);
}

size_t builtins::findText(StringRef Text, StringRef Needle, size_t From) {
  if (Needle.empty())
    return From;
  if (Text.size() < From + Needle.size())
    return None;
  const void *Found = memmem(Text.data() + From, Text.size() - From,
                             Needle.data(), Needle.size());
  return Found ? static_cast<const char *>(Found) - Text.data() : None;
}

Node builtins::splitText(Machine &M, StringRef Text, StringRef Separator,
                         int64_t Limit, bool KeepSeparator) {
  ListMaker Pieces(M);
  if (Limit == 0 || (Text.empty() && Separator.empty()))
    return Pieces.finish();
  while (Pieces.size() + 1 != uint64_t(Limit)) {
    size_t At = Separator.empty() ? firstCharacter(Text).Size
                                  : findText(Text, Separator);
    if (At >= Text.size())
      break;
    size_t Next = At + Separator.size();
    Pieces.push(Node::string(Text.take_front(KeepSeparator ? Next : At)));
    Text = Text.drop_front(Next);
  }
  Pieces.push(Node::string(Text));
  return Pieces.finish();
}

template <bool KeepSeparator> static Node split(Machine &M, Arguments Args) {
  StringRef Text = Args[0].getString(), Separator = Args[1].getString();
  return splitText(M, Text, Separator, optionalLimit(Args, 2), KeepSeparator);
}

Node builtins::joinText(Machine &M, Node Strings, StringRef Separator) {
  size_t Size = 0;
  for (Node Part : Strings.elements())
    Size += Part.getString().size() + Separator.size();
  Size -= Strings.empty() ? 0 : Separator.size();
  char *Result = allocateText(M, Size), *End = Result;
  StringRef Before;
  for (Node Part : Strings.elements()) {
    End = llvm::copy(std::exchange(Before, Separator), End);
    End = llvm::copy(Part.getString(), End);
  }
  return Node::string({Result, Size});
}

static Node join(Machine &M, Arguments Args) {
  return joinText(M, Args[0], optionalString(Args, 1, ""));
}

Node builtins::replaceText(Machine &M, StringRef Text, StringRef Old,
                           StringRef New, int64_t Limit) {
  std::string Result;
  for (int64_t Done = 0; Done != Limit; ++Done) {
    size_t At = findText(Text, Old);
    if (Old.empty() && Done)
      At = Text.empty() ? None : firstCharacter(Text).Size;
    if (At == None)
      break;
    appendChecked(M, Result, Text.take_front(At));
    appendChecked(M, Result, New);
    Text = Text.drop_front(At + Old.size());
  }
  appendChecked(M, Result, Text);
  return newString(M, Result);
}

static Node replace(Machine &M, Arguments Args) {
  StringRef Text = Args[0].getString(), Old = Args[1].getString(),
            New = Args[2].getString();
  return replaceText(M, Text, Old, New, optionalLimit(Args, 3));
}

Node builtins::repeatText(Machine &M, StringRef Text, size_t Count) {
  size_t Size = llvm::SaturatingMultiply(Text.size(), Count);
  char *Result = allocateText(M, Size);
  size_t Done = std::min(Text.size(), Size);
  std::copy_n(Text.data(), Done, Result);
  for (; Done < Size; Done *= 2)
    std::copy_n(Result, std::min(Done, Size - Done), Result + Done);
  return Node::string({Result, Size});
}

static Node repeat(Machine &M, Arguments Args) {
  StringRef Text = Args[0].getString();
  return repeatText(M, Text, toSize(Args[1]));
}

static Node indexOf(Machine &, Arguments Args) {
  StringRef Text = Args[0].getString();
  return Node::integer(int64_t(findText(Text, Args[1].getString())));
}

/// Searches the reversed text, because StringRef::rfind can be quadratic.
static Node lastIndexOf(Machine &M, Arguments Args) {
  std::string Text = Args[0].getString().str();
  std::string Needle = Args[1].getString().str();
  M.chargeSteps((Text.size() + Needle.size()) / BytesPerStep);
  std::reverse(Text.begin(), Text.end());
  std::reverse(Needle.begin(), Needle.end());
  size_t At = findText(Text, Needle);
  return Node::integer(At == None ? -1
                                  : int64_t(Text.size() - At - Needle.size()));
}

static Node hasPrefix(Machine &, Arguments Args) {
  StringRef Text = Args[0].getString(), Start = Args[1].getString();
  return Node::boolean(sameText(Text.take_front(Start.size()), Start));
}

static Node hasSuffix(Machine &, Arguments Args) {
  StringRef Text = Args[0].getString(), End = Args[1].getString();
  return Node::boolean(sameText(Text.take_back(End.size()), End));
}

static Node contains(Machine &M, Arguments Args) {
  return Node::boolean(indexOf(M, Args).getInt() >= 0);
}

static Node matches(Machine &M, Arguments Args) {
  StringRef Text = Args[0].getString();
  return Node::boolean(searchRegex(M, Args[1].getString(), Text));
}

/// The operators that are words are false if either side is nil.
template <NativeFn Test> static Node wordOperator(Machine &M, Arguments Args) {
  return Args[0].isNull() || Args[1].isNull() ? Node::boolean(false)
                                              : Test(M, Args);
}

/// Gives one word for `sh`, whatever the value's text holds.
static Node shellQuote(Machine &M, Arguments Args) {
  if (Args[0].isNull() || Args[0].isContainer())
    failExpected("a string, a number or a boolean", Args[0]);
  std::string Text;
  appendAsText(M, Args[0], Text);
  Node Inside = replaceText(M, Text, "'", "'\\''", -1);
  return newString(M, ("'" + Inside.getString() + "'").str());
}

Node builtins::failWithMessage(Machine &M, Arguments Args) {
  fail(M.site(), Args[0].getString());
}

void builtins::addStrings(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"trim", 1, 2, trim},
      {"trimPrefix", 1, 2, trimPrefix},
      {"trimSuffix", 1, 2, trimSuffix},
      {"upper", 1, 1, upperCase},
      {"lower", 1, 1, lowerCase},
      {"split", 2, 3, split<false>},
      {"splitAfter", 2, 3, split<true>},
      {"join", 1, 2, join},
      {"replace", 3, 4, replace},
      {"repeat", 2, 2, repeat},
      {"indexOf", 2, 2, indexOf},
      {"lastIndexOf", 2, 2, lastIndexOf},
      {"hasPrefix", 2, 2, hasPrefix},
      {"hasSuffix", 2, 2, hasSuffix},
      {"shellQuote", 1, 1, shellQuote},
      {"fail", 1, 1, failWithMessage, Impure},
  };
  static constexpr NativeInfo Internal[] = {
      {"contains", 2, 2, wordOperator<contains>},
      {"startsWith", 2, 2, wordOperator<hasPrefix>},
      {"endsWith", 2, 2, wordOperator<hasSuffix>},
      {"matches", 2, 2, wordOperator<matches>},
  };
  R.add(Vocabulary::Expression, Functions);
  R.add(Vocabulary::Internal, Internal);
}
