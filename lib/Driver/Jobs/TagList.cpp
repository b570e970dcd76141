//===- TagList.cpp - What -tags prints ------------------------------------===//

#include "Jobs/Jobs.h"

using namespace tony;

int tony::listTags(Session &S) {
  static constexpr StringLiteral Headings[] = {
      "Eval tags", "Match operators", "Patch operators",
      "Tags of manifests only", "Output tags"};
  auto IsWanted = [&](TagContext Context) {
    switch (S.Opts.Job) {
    case Verb::Eval:
      return Context == TagContext::Eval;
    case Verb::Match:
    case Verb::Get:
    case Verb::List:
      return Context == TagContext::Match;
    case Verb::Patch:
    case Verb::Diff:
      return Context == TagContext::Patch;
    case Verb::Stack:
      return Context == TagContext::Eval || Context == TagContext::Layer;
    default:
      return true;
    }
  };
  std::vector<TagInfo> Tags = S.Run.Natives.tags().vec();
  llvm::sort(Tags, [](auto &A, auto &B) {
    return std::tie(A.Context, A.Name) < std::tie(B.Context, B.Name);
  });

  std::string Text;
  const TagInfo *Last = nullptr;
  for (const TagInfo &Tag : Tags) {
    if (!IsWanted(Tag.Context))
      continue;
    if (!Last || Last->Context != Tag.Context)
      Text +=
          ((Last ? "\n" : "") + Headings[size_t(Tag.Context)] + ":\n").str();
    Last = &Tag;
    std::string Form = ("  !" + Tag.Name + Tag.Usage).str();
    size_t Columns =
        llvm::count_if(Form, [](char C) { return (C & 0xC0) != 0x80; });
    Text += Form + std::string(Columns < 38 ? 40 - Columns : 2, ' ') +
            Tag.Help.str();
    for (Effect E : AllEffects)
      if (Tag.effects() & E)
        Text += (" [" + nameOf(E) + "]").str();
    Text += '\n';
  }
  return S.Out.deliverText(Text);
}
