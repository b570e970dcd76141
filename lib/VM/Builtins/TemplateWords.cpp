//===- TemplateWords.cpp - Wrapping and shortening text -------------------===//

#include "TemplateExtras.h"
#include "tony/Parse/Literals.h"

using namespace tony;
using namespace tony::builtins;

static Node wrapText(Machine &M, int64_t Columns, StringRef Break,
                     StringRef Text, bool CutsWords) {
  size_t Width = std::max<int64_t>(Columns, 1);
  std::string Result;
  while (Text.size() > Width) {
    M.chargeSteps(1);
    if (Text.consume_front(" "))
      continue;
    size_t End = Text.take_front(Width + 1).rfind(' '), Gap = 1;
    if (End == StringRef::npos) {
      End = CutsWords ? Width : Text.find(' ');
      Gap = !CutsWords;
    }
    if (End == StringRef::npos)
      break;
    appendChecked(M, Result, Text.take_front(End));
    appendChecked(M, Result, Break.empty() ? "\n" : Break);
    Text = Text.drop_front(End + Gap);
  }
  return newString(M, Result + Text.str());
}

static Node wrap(Machine &M, Arguments Args) {
  return wrapText(M, Args[0].getInt(), "\n", Args[1].getString(),
                  /*CutsWords=*/false);
}

static Node wrapWith(Machine &M, Arguments Args) {
  return wrapText(M, Args[0].getInt(), Args[1].getString(), Args[2].getString(),
                  /*CutsWords=*/true);
}

static Node abbreviateBoth(Machine &M, Arguments Args) {
  int64_t Offset = Args[0].getInt(), Width = Args[1].getInt();
  StringRef Text = Args[2].getString();
  auto Size = int64_t(Text.size());
  if (Width < 4 || (Offset > 0 && Width < 7) || Size <= Width)
    return Node::string(Text);
  Offset = std::min(Offset, Size - (Width - 3));
  if (Offset <= 4)
    return newString(M, Text.take_front(Width - 3).str() + "...");
  if (Offset + Width - 3 < Size)
    return newString(M, "..." + Text.substr(Offset, Width - 6).str() + "...");
  return newString(M, "..." + Text.take_back(Width - 3).str());
}

/// Makes a string of what \p Map gives for each character, where zero is
/// nothing.
template <char32_t (*Map)(char32_t C, bool StartsWord)>
static Node mapCharacters(Machine &M, Arguments Args) {
  std::string Result;
  bool StartsWord = true;
  for (StringRef Text = Args[0].getString(); !Text.empty();) {
    Character C = firstCharacter(Text);
    if (!C.isValid())
      fail("the string is not valid UTF-8");
    Text = Text.drop_front(C.Size);
    bool IsSpace = isUnicodeSpace(C.Code);
    if (char32_t New = Map(C.Code, StartsWord && !IsSpace))
      appendCharacter(Result, New);
    StartsWord = IsSpace;
  }
  return newString(M, Result);
}

static char32_t initial(char32_t C, bool StartsWord) {
  return StartsWord ? C : 0;
}
static char32_t untitled(char32_t C, bool StartsWord) {
  return StartsWord ? toLower(C) : C;
}
static char32_t swapped(char32_t C, bool) {
  return toLower(C) != C ? toLower(C) : toUpper(C);
}

static Node plural(Machine &, Arguments Args) {
  return Node::string(Args[Args[2].getInt() == 1 ? 0 : 1].getString());
}

static Node fromOctal(Machine &M, Arguments Args) {
  int64_t Value = 0;
  return Node::integer(
      display(M, Args[0]).getString().getAsInteger(8, Value) ? 0 : Value);
}

static Node addOneFloat(Machine &M, Arguments Args) {
  return callFunction(M, "addf", {Args[0], Node::integer(1)});
}

void builtins::addTemplateWords(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"wrap", 2, 2, wrap},
      {"wrapWith", 3, 3, wrapWith},
      {"abbrevboth", 3, 3, abbreviateBoth},
      {"initials", 1, 1, mapCharacters<initial>},
      {"untitle", 1, 1, mapCharacters<untitled>},
      {"swapcase", 1, 1, mapCharacters<swapped>},
      {"plural", 3, 3, plural},
      {"toDecimal", 1, 1, fromOctal},
      {"add1f", 1, 1, addOneFloat},
  };
  R.add(Vocabulary::Template, Functions);
}
