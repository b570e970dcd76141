//===- Glob.cpp - Shell-style patterns ------------------------------------===//
//
// A match follows every place in the pattern that the text could have reached,
// so it reads the text once and never backtracks.
//
//===----------------------------------------------------------------------===//

#include "tony/IR/Glob.h"
#include "tony/IR/Diagnostic.h"

#include <bit>

using namespace tony;

/// Takes the first code point of \p Text. A stray byte stands for itself.
static uint32_t takeCharacter(StringRef &Text) {
  auto Lead = uint8_t(Text.front());
  size_t Length = std::countl_one(Lead);
  if (Length < 2 || Length > 4 || Length > Text.size()) {
    Text = Text.drop_front();
    return Lead;
  }
  uint32_t Character = Lead & (0x7f >> Length);
  for (char Byte : Text.slice(1, Length))
    Character = Character << 6 | (Byte & 0x3f);
  Text = Text.drop_front(Length);
  return Character;
}

namespace {

/// Reads one element of a pattern, other than `*`, and tests a character on it.
struct ElementReader {
  StringRef Rest;
  /// What is wrong with the element, if anything.
  const char *Fault = nullptr;

  bool accepts(uint32_t Character) {
    if (Rest.consume_front("?"))
      return Character != '/';
    if (Rest.consume_front("["))
      return classAccepts(Character);
    return takeLiteral() == Character && !Fault;
  }

  uint32_t takeLiteral() {
    if (Rest.consume_front("\\") && Rest.empty()) {
      Fault = "it ends in a '\\'";
      return 0;
    }
    return takeCharacter(Rest);
  }

  bool classAccepts(uint32_t Character) {
    bool Negated = Rest.consume_front("^"), Found = false;
    if (startsWith(Rest, "]"))
      Fault = "a class is empty";
    while (!Fault && !Rest.consume_front("]")) {
      if (Rest.empty()) {
        Fault = "a '[' is not closed";
        break;
      }
      uint32_t Low = takeLiteral(), High = Low;
      if (Rest.size() > 1 && Rest[1] != ']' && Rest.consume_front("-"))
        High = takeLiteral();
      if (High < Low && !Fault)
        Fault = "a range runs backwards";
      Found |= Low <= Character && Character <= High;
    }
    return Found != Negated && !Fault;
  }
};

} // namespace

void tony::checkGlob(StringRef Pattern) {
  for (ElementReader Reader{Pattern}; !Reader.Rest.empty();) {
    Reader.accepts(0);
    if (Reader.Fault)
      fail(Twine("malformed glob: ") + Reader.Fault);
  }
}

/// Adds \p Place, and those that empty stars lead to, to the sorted \p Places.
static void reach(SmallVectorImpl<size_t> &Places, StringRef Pattern,
                  size_t Place) {
  if (!Places.empty() && Place <= Places.back())
    return;
  Places.push_back(Place);
  while (Place != Pattern.size() && Pattern[Place] == '*')
    Places.push_back(++Place);
}

bool tony::matchesGlob(StringRef Pattern, StringRef Text) {
  SmallVector<size_t, 16> First, Second;
  SmallVectorImpl<size_t> *Now = &First, *Next = &Second;
  reach(*Now, Pattern, 0);
  while (!Text.empty() && !Now->empty()) {
    uint32_t Character = takeCharacter(Text);
    Next->clear();
    for (size_t Place : *Now) {
      ElementReader Reader{Pattern.substr(Place)};
      if (Reader.Rest.empty())
        break;
      if (Pattern[Place] == '*') {
        if (Character != '/')
          reach(*Next, Pattern, Place);
      } else if (Reader.accepts(Character)) {
        reach(*Next, Pattern, Pattern.size() - Reader.Rest.size());
      }
    }
    std::swap(Now, Next);
  }
  return !Now->empty() && Now->back() == Pattern.size();
}

std::vector<std::string> tony::literalsOfGlob(StringRef Pattern) {
  std::vector<std::string> Runs(1);
  for (ElementReader Reader{Pattern}; !Reader.Rest.empty();) {
    StringRef Element = Reader.Rest;
    Reader.accepts(0);
    Element = Element.drop_back(Reader.Rest.size());
    if (!StringRef("*?[").contains(Element[0]))
      Runs.back() += Element.drop_front(Element[0] == '\\');
    else if (!Runs.back().empty())
      Runs.emplace_back();
  }
  if (Runs.back().empty())
    Runs.pop_back();
  return Runs;
}
