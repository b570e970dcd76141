//===- Registry.cpp - Tags and native functions ---------------------------===//

#include "tony/VM/Registry.h"
#include "tony/IR/Lint.h"

#include "llvm/Support/DJB.h"

using namespace tony;

StringRef tony::nameOf(Effect E) {
  static constexpr StringLiteral Names[] = {"exec", "net", "osenv", "file"};
  return Names[std::countr_zero(unsigned(E))];
}

std::string tony::describeRefusal(const Twine &Subject, Effect E) {
  static constexpr StringLiteral Deeds[] = {
      "runs a command", "uses the network", "reads the process environment",
      "reaches a file outside the project"};
  return (Subject + " " + Deeds[std::countr_zero(unsigned(E))] +
          ", which -safe denies; -allow=" + nameOf(E) + " permits it" +
          (E == FileEffect ? ", and -allow-dir DIR lets one folder be read"
                           : ""))
      .str();
}

std::string NativeInfo::spelling() const {
  switch (Words) {
  case Vocabulary::Tag:
    return ("!" + Name).str();
  case Vocabulary::Expression:
  case Vocabulary::Method:
    return (Name + "()").str();
  default:
    return Name.str();
  }
}

EffectSet TagInfo::effects() const {
  EffectSet All = 0;
  for (const NativeInfo &Native : Natives)
    All |= Native.Effects |
           (Native.Traits & NativeInfo::ReadsPath ? FileEffect : 0);
  return All;
}

static auto keyOf(const NativeInfo &N) {
  return std::pair(int(N.Words), N.Name);
}
static auto keyOf(const TagInfo &T) {
  return std::pair(int(T.Context), T.Name);
}

/// Returns the slot of \p Index that holds \p Key, or the empty one that would.
template <typename T>
static size_t probe(const std::vector<uint16_t> &Index,
                    const std::vector<T> &Items,
                    std::pair<int, StringRef> Key) {
  size_t Mask = Index.size() - 1;
  size_t Slot = llvm::djbHash(Key.second, Key.first) & Mask;
  while (Index[Slot] && keyOf(Items[Index[Slot] - 1]) != Key)
    Slot = (Slot + 1) & Mask;
  return Slot;
}

/// Adds \p Item, or puts it in the place of the one with its key.
template <typename T>
static void enter(std::vector<uint16_t> &Index, std::vector<T> &Items,
                  const T &Item, size_t Expected) {
  if (Index.size() <= 2 * Items.size()) {
    Index.assign(std::max(2 * Index.size(), 2 * Expected), 0);
    Items.reserve(Index.size() / 2);
    for (size_t I = 0; I != Items.size(); ++I)
      Index[probe(Index, Items, keyOf(Items[I]))] = I + 1;
  }
  uint16_t &Slot = Index[probe(Index, Items, keyOf(Item))];
  if (Slot) {
    Items[Slot - 1] = Item;
  } else {
    Items.push_back(Item);
    Slot = Items.size();
  }
}

void Registry::add(Vocabulary Words, ArrayRef<NativeInfo> Table) {
  for (NativeInfo Native : Table) {
    Native.Words = Words;
    enter(NativeIndex, Natives, Native, 512);
  }
}

void Registry::add(ArrayRef<TagInfo> Table) {
  for (const TagInfo &Tag : Table) {
    enter(TagIndex, Tags, Tag, 128);
    add(Vocabulary::Tag, Tag.Natives);
    if (Tag.Run)
      add(Vocabulary::Tag, NativeInfo{Tag.Name, 1, NativeInfo::Many, Tag.Run,
                                      NativeInfo::Impure});
  }
}

size_t Registry::findNative(Vocabulary Words, StringRef Name) const {
  if (Natives.empty())
    return NotFound;
  return size_t(NativeIndex[probe(NativeIndex, Natives, {int(Words), Name})]) -
         1;
}

SmallVector<StringRef> Registry::nativeNames(Vocabulary Words) const {
  SmallVector<StringRef> Names;
  for (const NativeInfo &Native : Natives)
    if (Native.Words == Words)
      Names.push_back(Native.Name);
  return Names;
}

const TagInfo *Registry::findTag(TagContext Context, StringRef Name) const {
  if (Tags.empty())
    return nullptr;
  uint16_t Slot = TagIndex[probe(TagIndex, Tags, {int(Context), Name})];
  return Slot ? &Tags[Slot - 1] : nullptr;
}

bool Registry::isOperator(StringRef Name) const {
  return findTag(TagContext::Match, Name) || findTag(TagContext::Patch, Name);
}

Label Registry::takeLabel(StringRef &Chain) const {
  constexpr int MostDots = 2;
  Label Longest = tony::takeLabel(Chain);
  Label Last = Longest;
  StringRef Rest = Chain;
  for (int Dots = 0; Dots != MostDots && !Rest.empty() &&
                     Last.Text.size() == Last.Name.size();
       ++Dots) {
    Last = tony::takeLabel(Rest);
    const char *Start = Longest.Text.data();
    StringRef Name(Start, Last.Name.end() - Start);
    if (findTag(TagContext::Eval, Name)) {
      Longest = {StringRef(Start, Last.Text.end() - Start), Name};
      Chain = Rest;
    }
  }
  return Longest;
}

const TagInfo *Registry::firstTag(TagContext Context, StringRef Chain) const {
  while (!Chain.empty())
    if (const TagInfo *Tag = findTag(Context, takeLabel(Chain).Name))
      return Tag;
  return nullptr;
}

void Registry::warnOfNearMiss(Diagnostics &Warnings, Label L,
                              SourceRange Range) const {
  // CloudFormation has tags of these two names.
  if (L.Name.size() < 3 || L.Name == "And" || L.Name == "Not")
    return;
  if (llvm::any_of(Tags, [&](const TagInfo &T) { return T.Name == L.Name; }))
    return;
  // Builds that pass -Werror may have tags of their own that are close to
  // these, which the first release lacked. So for them the guess is only a
  // lint.
  static constexpr StringRef Newer[] = {"append",    "dotenv", "files",
                                        "for",       "k8s",    "prepend",
                                        "strategic", "unset",  "within"};
  StringRef Guess;
  for (const TagInfo &Tag : Tags) {
    if (Tag.Context > TagContext::Patch || Tag.Name.size() < 3 ||
        !isOneEditApart(L.Name, Tag.Name))
      continue;
    if (!llvm::is_contained(Newer, Tag.Name)) {
      warn(Warnings, Range,
           "unknown tag '!" + L.Name + "'; did you mean '!" + Tag.Name + "'?");
      return;
    }
    Guess = Tag.Name.size() > 3 ? Tag.Name : Guess;
  }
  if (!Guess.empty())
    lint(Warnings, Lint::MisspeltTag, Range,
         "unknown tag '!" + L.Name + "'; did you mean '!" + Guess + "'?");
}

uint64_t Registry::fingerprint() const {
  uint64_t Hash = 0;
  for (const NativeInfo &Native : Natives)
    Hash = Hash * 0x100000001B3 + llvm::djbHash(Native.Name, int(Native.Words));
  for (const TagInfo &Tag : Tags)
    Hash = Hash * 0x100000001B3 + llvm::djbHash(Tag.Name, int(Tag.Context));
  return Hash;
}
