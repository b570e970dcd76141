//===- Syntax.cpp - How the functions of a manifest are written -----------===//

#include "Functions/Syntax.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

bool stack::isManifestFunction(StringRef Tag) {
  return Tag == "labels" || Tag == "tags" || Tag == "cwd" ||
         Tag == "repo-root" || Tag == "git.root";
}

bool stack::isUnsupportedFunction(const Registry &Tags, StringRef Chain) {
  StringRef Name = takeLabel(Chain).Name;
  const TagInfo *Tag = Tags.findTag(TagContext::Layer, Name);
  // The functions of manifests cannot be chained, as in `!labels.keys`.
  return (Tag && Tag->has(TagInfo::Unsupported)) || isManifestFunction(Name);
}

static bool readsOwnArgument(const TagInfo &Tag) {
  return Tag.Text == TagInfo::OwnSyntax && !Tag.has(TagInfo::ActsWhenRead);
}

StringRef stack::functionSpeltBy(const Registry &Tags, StringRef Text) {
  if (!Text.consume_front("!") || !Text.contains(' '))
    return "";
  StringRef Name = Text.split(' ').first;
  const TagInfo *Tag = Tags.findTag(TagContext::Eval, Name);
  return Name == "exec" || (Tag && readsOwnArgument(*Tag)) ||
                 isUnsupportedFunction(Tags, Name)
             ? Name
             : "";
}

bool stack::endsInStackFunction(const EvalChain &Chain) {
  return !Chain.Links.empty() &&
         (readsOwnArgument(*Chain.Links.back().Tag) ||
          (Chain.Links.size() == 1 && Chain.Links[0].Written.Text == "exec"));
}

StringRef stack::argumentText(Node Value, StringRef Name) {
  if (Value.isContainer())
    fail("'!" + Name + "' takes a scalar, not " + describe(Value) +
         "; put an argument that starts with a bracket in quotes");
  StringRef Text = Value.isNull() ? "" : textOperand(Value, Name).trim();
  if (Text.empty())
    fail("the argument of '!" + Name + "' is empty");
  return Text;
}

void stack::failWordCount(const Machine &M, StringRef Name) {
  fail("wrong number of words for '!" + Name + "'; it is written '!" + Name +
       M.Run.Natives.findTag(TagContext::Eval, Name)->Usage + "'");
}

/// Returns the length of the quoted word that \p Text starts with, or 0 if it
/// has no end.
static size_t quotedLength(StringRef Text) {
  for (size_t I = 1; I < Text.size(); ++I)
    if (Text[I] == Text[0] && (++I == Text.size() || Text[I] != Text[0]))
      return I;
  return 0;
}

static bool isQuote(char C) { return C == '"' || C == '\''; }

std::string stack::takeWord(StringRef &Text) {
  std::string Word;
  size_t Length = 0;
  if (isQuote(Text[0])) {
    Length = quotedLength(Text);
    if (!Length)
      fail("a quote in this argument is not closed");
    for (size_t I = 1; I + 1 < Length; I += 1 + (Text[I] == Text[0]))
      Word += Text[I];
  } else {
    Word = Text.take_until(llvm::isSpace).str();
    Length = Word.size();
  }
  Text = Text.drop_front(Length).ltrim();
  return Word;
}

CompiledQuery stack::compileWrittenQuery(Machine &M, StringRef Written,
                                         SourceRange Range) {
  Written = Written.trim();
  if (Written.empty() || !isQuote(Written[0]) ||
      quotedLength(Written) != Written.size())
    return compileQuery(M, Written, Range);
  return compileQuery(M, StringRef(takeWord(Written)).trim(), Range);
}
