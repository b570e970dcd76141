//===- Completion.cpp - What may be typed at a position -------------------===//

#include "Answers.h"
#include "Manual.h"
#include "Question.h"
#include "tony/Build/Keys.h"
#include "tony/Build/Kustomize.h"
#include "tony/IR/Lint.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Stack/Check.h"
#include "tony/VM/Attempt.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace tony;
using namespace tony::lsp;

namespace {
class Completer {
public:
  Completer(Workspace &Files, const OpenFile &File, size_t Offset)
      : Files(Files), File(File), Entries(Files.Context.Entries),
        Buffer(Files.World.Buffers[File.Real]), Offset(Offset) {}

  std::vector<CompletionItem> complete();

private:
  /// Offers \p Label in place of the \p Typed bytes before the cursor.
  void offer(StringRef Label, CompletionItem::Form Kind, size_t Typed,
             StringRef Help = "");
  void offerTags(const Cursor &At, StringRef Chain);
  void offerNames(Question &Q, ArrayRef<StringRef> Path, size_t Typed);
  void offerInCode(Question &Q, const Code &Here);
  void offerKeys(Question &Q, size_t Typed);

  Workspace &Files;
  const OpenFile &File;
  const Registry &Entries;
  const std::string Buffer;
  size_t Offset;
  std::vector<CompletionItem> Items;
  llvm::StringSet<> Offered;
};
} // namespace

void Completer::offer(StringRef Label, CompletionItem::Form Kind, size_t Typed,
                      StringRef Help) {
  if (!Offered.insert((Twine(int(Kind)) + Label).str()).second)
    return;
  Items.push_back(
      {Label.str(), Kind, rangeOf(Buffer, Offset - Typed, Offset), Help.str()});
}

/// \p Chain is what has been typed of the tag, after its `!`.
void Completer::offerTags(const Cursor &At, StringRef Chain) {
  // A dot starts a new label, unless it is a part of a name.
  auto IsBegun = [&](const TagInfo &Tag) {
    return startsWith(Tag.Name, Chain);
  };
  while (Chain.contains('.') && llvm::none_of(Entries.tags(), IsBegun))
    Chain = Chain.split('.').second;
  for (TagContext Context : At.tagContexts())
    for (const TagInfo &Tag : Entries.tags())
      if (Tag.Context == Context && !Tag.has(TagInfo::Unsupported))
        offer(Tag.Name, CompletionItem::Tag, Chain.size(), helpOfTag(Tag));
}

/// Offers the keys of the value at \p Path among the names.
void Completer::offerNames(Question &Q, ArrayRef<StringRef> Path,
                           size_t Typed) {
  Machine &M = Q.machine();
  for (const Viewpoint &View : Q.viewpoints())
    for (const Scope *Names = View.Names; Names; Names = Names->Outer)
      attempt(M, Restraint::None, [&] {
        Cell *At = Names->Environment;
        for (StringRef Key : Path)
          At = At ? childNamed(M, *At, Key) : nullptr;
        for (StringRef Name : keyNames(At ? shapeOf(M, *At) : Node()))
          if (!Name.contains(Cursor::Blank))
            offer(Name, CompletionItem::Name, Typed);
      });
}

void Completer::offerInCode(Question &Q, const Code &Here) {
  StringRef Word = Here.Word.split(Cursor::Blank).first;
  Code Begun = Here;
  Begun.IsCall = false;
  if (SmallVector<StringRef, 4> Names = Begun.names(); !Names.empty())
    offerNames(Q, ArrayRef<StringRef>(Names).drop_back(),
               Names.back().split(Cursor::Blank).first.size());
  // The name of a template's function may hold a dot.
  if (Here.Words == Vocabulary::Template
          ? Here.IsCall
          : !Word.contains('.') && !Here.Word.empty())
    for (StringRef Name : functionNames(Entries, Here.Words))
      offer(Name, CompletionItem::Function, Word.size(),
            helpOfFunction(Entries, Here.Words, Name));
}

/// Returns the keys that \p Map, which lies under \p Path in a build file, may
/// have. An index is "".
static SmallVector<StringRef> keysInBuild(ArrayRef<StringRef> Path, Node Map) {
  auto Is = [&](ArrayRef<StringRef> Keys) { return Path == Keys; };
  auto All = [](ArrayRef<StringRef> Keys) {
    return SmallVector<StringRef>(Keys.begin(), Keys.end());
  };
  if (Path.empty())
    return {"build"};
  if (Is({"build"}))
    return All(BuildKeys);
  if (Is({"build", "output"}))
    return All(OutputKeys);
  if (Is({"build", "output", "k8s"}))
    return {"filenames"};
  if (Is({"build", "verify", ""}))
    return All(RuleKeys);
  if (Is({"build", "patches", ""}) ||
      Is({"build", "sources", "", "patches", ""}))
    return All(PatchEntryKeys);
  SmallVector<StringRef> Keys;
  if (Is({"build", "lints"}))
    for (const LintInfo &Info : lints())
      Keys.push_back(Info.Name);
  if (!Is({"build", "sources", ""}))
    return Keys;
  const StringRef *Kind = llvm::find_if(
      SourceKeys, [&](StringRef Key) { return !Map.lookup(Key).isAbsent(); });
  if (Kind == std::end(SourceKeys))
    return keysOfSource("dir");
  Keys = keysOfSource(*Kind);
  llvm::erase_if(
      Keys, [](StringRef Key) { return llvm::is_contained(SourceKeys, Key); });
  return Keys;
}

void Completer::offerKeys(Question &Q, size_t Typed) {
  const Cursor &At = Q.At;
  SmallVector<StringRef, 8> Keys = At.keys();
  ArrayRef<StringRef> Path = ArrayRef<StringRef>(Keys).drop_back();
  Node Map = At.Trail[Path.size()].Value;
  SmallVector<StringRef> Known;
  if (At.Kind == Role::BuildFile) {
    Known = keysInBuild(Path, Map);
  } else if (At.Kind == Role::PatchFile && Path.size() == 1) {
    Known.assign(std::begin(PatchEntryKeys), std::end(PatchEntryKeys));
  } else if (At.Kind == Role::Kustomization && Path.empty()) {
    kustomizationKeys().split(Known, ' ');
  } else if (At.Kind == Role::Profile) {
    offerNames(Q, Path.drop_front(!Path.empty() && Path[0] == "env"), Typed);
  } else if (At.Kind == Role::Manifest) {
    ManifestPlace Place = Q.manifestPlace();
    if (Path.empty())
      Known = {"import", "components", "vars",     "settings",  "env",
               "locals", "terraform",  "helmfile", "overrides", "name"};
    else if (Path.size() == 3 && Place.Depth >= 3)
      llvm::append_range(Known, componentKeys());
    else if (Path.size() == 4 && Place.Depth == 3 && Path[3] == "metadata")
      llvm::append_range(Known, metadataKeys());
    else if (Path.size() > Place.Depth && Path[0] != "import")
      offerNames(Q, Path.drop_front(Place.Depth), Typed);
  }
  for (StringRef Key : Known)
    if (Map.lookup(Key).isAbsent())
      offer(Key, CompletionItem::Key, Typed);
}

std::vector<CompletionItem> Completer::complete() {
  StringRef Before = StringRef(Buffer).take_front(Offset);
  // A tag is cut off, since half of one may not read.
  size_t Bang = Before.find_last_of("! \t\n");
  if (Bang != StringRef::npos && Before[Bang] == '!' &&
      (Bang == 0 || StringRef(" \t\n[{,").contains(Before[Bang - 1]))) {
    Cursor At(Entries, File.Path, File.Owner, Before.take_front(Bang), Bang,
              Cursor::Typing);
    bool StartsValue = At.IsOnKey || (At.IsOnScalar && At.value().isString() &&
                                      At.value().getString() == Cursor::Blank);
    if (StartsValue || At.Trail.empty()) {
      offerTags(At, Before.substr(Bang + 1));
      return std::move(Items);
    }
  }

  Question Q(Files, File, Offset, Cursor::Typing);
  if (Q.At.IsOnKey)
    offerKeys(Q, Q.At.keys().back().split(Cursor::Blank).first.size());
  else if (std::optional<Code> Here = Q.At.code())
    offerInCode(Q, *Here);
  return std::move(Items);
}

std::vector<CompletionItem> lsp::complete(Workspace &Files,
                                          const OpenFile &File, size_t Offset) {
  return Completer(Files, File, Offset).complete();
}
