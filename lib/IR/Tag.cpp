//===- Tag.cpp - The labels of a tag --------------------------------------===//

#include "tony/IR/Tag.h"

using namespace tony;

/// Returns the first \p Wanted outside parentheses, or the end.
static size_t findOutside(StringRef Text, char Wanted) {
  int Depth = 0;
  for (size_t I = 0; I != Text.size(); ++I) {
    if (Text[I] == Wanted && Depth == 0)
      return I;
    Depth += (Text[I] == '(') - (Text[I] == ')');
  }
  return Text.size();
}

SmallVector<StringRef, 2> Label::arguments() const {
  SmallVector<StringRef, 2> Arguments;
  StringRef Rest = Text.substr(Name.size());
  if (!Rest.consume_front("(") || !Rest.consume_back(")") || Rest.empty())
    return Arguments;
  while (true) {
    size_t Comma = findOutside(Rest, ',');
    Arguments.push_back(Rest.take_front(Comma));
    if (Comma == Rest.size())
      return Arguments;
    Rest = Rest.drop_front(Comma + 1);
  }
}

Label tony::takeLabel(StringRef &Chain) {
  // Most tags are one name.
  if (llvm::none_of(Chain, [](char C) { return C == '.' || C == '('; })) {
    StringRef Name = Chain;
    Chain = Chain.substr(Name.size());
    return {Name, Name};
  }
  // YAML's verbatim tag, `<URI>`, is one label whatever the URI holds.
  size_t Close = startsWith(Chain, "<") ? Chain.find('>') : StringRef::npos;
  bool IsVerbatim = Close != StringRef::npos;
  size_t Skip = IsVerbatim ? Close : 0;
  StringRef Text =
      Chain.take_front(Skip + findOutside(Chain.substr(Skip), '.'));
  Chain = Chain.substr(Text.size() + 1);
  return {Text, IsVerbatim ? Text : Text.split('(').first};
}

Label tony::findLabel(StringRef Chain, StringRef Name) {
  while (!Chain.empty())
    if (Label L = takeLabel(Chain); L.Name == Name)
      return L;
  return {};
}

void tony::appendLabels(std::string &Chain, StringRef Labels) {
  if (!Chain.empty() && !Labels.empty())
    Chain += '.';
  Chain += Labels;
}

std::string tony::dropLabel(StringRef Chain, StringRef Name) {
  std::string Kept;
  while (!Chain.empty())
    if (Label L = takeLabel(Chain); L.Name != Name)
      appendLabels(Kept, L.Text);
  return Kept;
}

std::string tony::joinLabels(StringRef Chain, StringRef More) {
  std::string Joined = Chain.str();
  while (!More.empty()) {
    StringRef Text = takeLabel(More).Text;
    bool Present = false;
    for (StringRef Rest = Chain; !Rest.empty() && !Present;)
      Present = takeLabel(Rest).Text == Text;
    if (!Present)
      appendLabels(Joined, Text);
  }
  return Joined;
}
