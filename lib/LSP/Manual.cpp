//===- Manual.cpp - The help of tags and functions ------------------------===//
//
// A tag has its help in the registry. A function has a row in a table of the
// manual, whose two pages are compiled into the program.
//
//===----------------------------------------------------------------------===//

#include "Manual.h"
#include "tony/Parse/Expr.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::lsp;

static constexpr char ExpressionsPage[] =
#include "expressions.inc"
    ;
static constexpr char TemplatesPage[] =
#include "templates.inc"
    ;

SmallVector<StringRef> lsp::functionNames(const Registry &Entries,
                                          Vocabulary Words) {
  SmallVector<StringRef> Names = Entries.nativeNames(Words);
  // These are lowered to branches and loops, so they have no native.
  if (Words == Vocabulary::Template)
    Names.append({"and", "or"});
  if (Words == Vocabulary::Expression)
    for (const LoopFunctionInfo &Loop : loopFunctions())
      Names.push_back(Loop.Name);
  return Names;
}

/// Returns the row that has \p Name in its first cell, or "".
static std::string findRow(StringRef Page, StringRef Name) {
  Page = Page.slice(Page.find("\n## Functions"), Page.find("\n## Differences"));
  for (StringRef Row : llvm::split(Page, '\n')) {
    if (!Row.consume_front("| `"))
      continue;
    auto [Calls, Meaning] = Row.rtrim(" |").split(" | ");
    for (StringRef Rest = Calls; !Rest.empty();
         Rest = Rest.split('`').second.split('`').second)
      if (Rest.take_front(Rest.find_first_of("( `")) == Name)
        return ("`" + Calls + (Meaning.empty() ? "" : "\n\n") + Meaning).str();
  }
  return "";
}

static std::string describeEffects(EffectSet Effects) {
  std::string Text;
  for (Effect E : AllEffects)
    if (Effects & E)
      Text += ("\n\nIt has the effect `" + nameOf(E) + "`.").str();
  return Text;
}

std::string lsp::helpOfFunction(const Registry &Entries, Vocabulary Words,
                                StringRef Name) {
  if (!llvm::is_contained(functionNames(Entries, Words), Name))
    return "";
  std::string Row = findRow(
      Words == Vocabulary::Template ? TemplatesPage : ExpressionsPage, Name);
  size_t Position = Entries.findNative(Words, Name);
  if (!Row.empty() || Position == Registry::NotFound)
    return Row;
  const NativeInfo &Native = Entries.natives()[Position];
  std::string Count = std::to_string(Native.MinArgs);
  if (Native.MaxArgs == NativeInfo::Many)
    Count += " or more";
  else if (Native.MaxArgs != Native.MinArgs)
    Count += " to " + std::to_string(Native.MaxArgs);
  return "`" + Name.str() + "`\n\nA function of " + Count +
         (Count == "1" ? " argument." : " arguments.") +
         describeEffects(Native.Effects);
}

std::string lsp::helpOfTag(const TagInfo &Tag) {
  return ("`!" + Tag.Name + Tag.Usage + "`\n\n" + Tag.Help).str() +
         describeEffects(Tag.effects());
}
