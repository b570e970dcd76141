//===- Cursor.cpp - What is written at a position -------------------------===//

#include "Cursor.h"
#include "tony/Build/Kustomize.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/StringLocator.h"
#include "tony/Lower/Eval.h"
#include "tony/Parse/Marker.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::lsp;

//===--- Reading and mending ----------------------------------------------===//

bool Cursor::tryRead(StringRef Text) {
  Diagnostics Ignored;
  ReadOptions Options;
  Documents.clear();
  Reader Files(Sources.emplace(), Memory.emplace(), Ignored, Options);
  try {
    File = &Files.open(Path.str(), Memory->savePadded(Text));
    Files.read(*File, FormatChoice::forProgram(Path), Documents);
  } catch (const Failure &) {
    return false;
  }
  Mended = Text.str();
  return true;
}

/// Returns what would close the brackets that \p Text leaves open.
static std::string closersOf(StringRef Text) {
  std::string Closers;
  for (size_t I = 0; I < Text.size(); ++I) {
    char C = Text[I];
    if (C == '#' && (I == 0 || llvm::isSpace(Text[I - 1])) && Closers.empty())
      I = std::min(Text.find('\n', I), Text.size());
    else if (C == '[' || C == '{')
      Closers += C == '[' ? ']' : '}';
    else if (!Closers.empty() && C == Closers.back())
      Closers.pop_back();
  }
  return {Closers.rbegin(), Closers.rend()};
}

/// Tries \p Start, then some of the brackets that it leaves open with perhaps a
/// quote among them, and then \p Rest.
bool Cursor::readWithClosers(StringRef Start, StringRef Rest) {
  // Only the innermost brackets can be those of a marker or a template.
  constexpr size_t MostInString = 3, MostOpen = 8;
  std::string Open = closersOf(Start).substr(0, MostOpen);
  StringRef Line = Start.substr(Start.rfind('\n') + 1);
  for (size_t Count = Open.size() + 1; Count--;) {
    StringRef Closers = StringRef(Open).take_front(Count);
    for (char Quote : {'"', '\''})
      for (size_t I = std::min(Count, MostInString) + 1;
           Line.count(Quote) % 2 && I--;)
        if (tryRead((Start + Closers.take_front(I) + Twine(Quote) +
                     Closers.substr(I) + Rest)
                        .str()))
          return true;
    if (tryRead((Start + Closers + Rest).str()))
      return true;
  }
  return false;
}

Cursor::Cursor(const Registry &Tags, StringRef Path,
               const std::optional<Target> &Owner, StringRef Buffer,
               size_t Offset, Aim For)
    : Offset(Offset), Tags(Tags), Path(Path) {
  size_t LineEnd = std::min(Buffer.find('\n', Offset), Buffer.size());
  StringRef Later = Buffer.substr(LineEnd);
  bool Reads = false;
  if (For == Reading) {
    Reads = tryRead(Buffer) ||
            readWithClosers(Buffer.take_front(LineEnd), Later) ||
            readWithClosers(Buffer.take_front(LineEnd), "\n");
  } else {
    std::string Start = (Buffer.take_front(Offset) + Blank).str();
    auto ReadsAsKey = [&](StringRef Rest) {
      if (!readWithClosers(Start + ": null", Rest))
        return false;
      descend();
      return IsOnKey;
    };
    Reads = ReadsAsKey(Later) || tryRead(Start + Buffer.substr(Offset).str()) ||
            readWithClosers(Start, Later) || ReadsAsKey("\n") ||
            readWithClosers(Start, "\n");
  }
  if (!Reads) {
    Documents.clear();
    Mended = Buffer.str();
  }
  descend();
  findRole(Owner);
}

//===--- The trail --------------------------------------------------------===//

void Cursor::descend() {
  Trail.clear();
  IsOnKey = IsOnScalar = false;
  if (Documents.empty())
    return;
  SourceLoc Here = File->Start + Offset;
  Trail.push_back({Node(), Documents[0]});
  for (Node Next : Documents)
    if (Next.tagRange().Loc.Offset <= Here.Offset)
      Trail[0].Value = Next;

  while (value().isContainer() && value().loc().Offset <= Here.Offset) {
    // An alias or a `<<` may have brought in children from further up.
    Node Parent = value();
    uint32_t Best = Parent.loc().Offset;
    std::optional<Step> Found;
    for (size_t I = 0; I != Parent.size(); ++I) {
      Step Next{keyAt(Parent, I), childAt(Parent, I)};
      uint32_t Start =
          (Parent.isObject() ? Next.Key.loc() : Next.Value.tagRange().Loc)
              .Offset;
      if (Start >= Best && Start <= Here.Offset) {
        Best = Start;
        Found = Next;
      }
    }
    if (!Found)
      return;
    Trail.push_back(*Found);
    if (Parent.isObject() &&
        Here.Offset <=
            StringLocator(File, Found->Key).at(Found->Key.size()).Offset) {
      IsOnKey = true;
      return;
    }
  }

  if (value().isContainer() || Here.Offset < value().loc().Offset)
    return;
  if (!value().isString()) {
    IsOnScalar = File->Text.slice(offsetOf(value().loc()), Offset)
                     .find_first_of(" \t\n,]}") == StringRef::npos;
    return;
  }
  StringLocator Locator(File, value());
  for (InString = 0;
       InString != value().size() && Locator.at(InString).Offset < Here.Offset;)
    ++InString;
  IsOnScalar = Here.Offset <= Locator.at(value().size()).Offset;
}

SmallVector<StringRef, 8> Cursor::keys() const {
  SmallVector<StringRef, 8> Keys;
  for (size_t I = 1; I < Trail.size(); ++I)
    Keys.push_back(Trail[I].Key.isString() ? Trail[I].Key.getString() : "");
  return Keys;
}

void Cursor::findRole(const std::optional<Target> &Owner) {
  namespace path = llvm::sys::path;
  Node Root = Trail.empty() ? Node() : Trail[0].Value;
  auto IsPatchEntry = [](Node Item) {
    return llvm::any_of(keyNames(Item), [](StringRef Key) {
      return Key == "match" || Key == "patch" || Key == "file" ||
             endsWith(Key, Blank);
    });
  };
  if (isKustomizationName(Path))
    Kind = Role::Kustomization;
  else if (Owner && Owner->Kind == Target::Stacks)
    Kind = path::filename(Path).ltrim('.') == "atmos.yaml" ||
                   formatOfPath(Path) == Format::JSON
               ? Role::Resource
               : Role::Manifest;
  else if (isBuildFile(Root) || (Owner && Owner->Path == Path))
    Kind = Role::BuildFile;
  else if (Owner && isKustomizationName(Owner->Path))
    Kind = Role::Resource;
  else if (Owner && path::filename(path::parent_path(Path)) == "profiles")
    Kind = Role::Profile;
  else if (Root.isArray() && llvm::any_of(Root.elements(), IsPatchEntry))
    Kind = Role::PatchFile;
}

//===--- Tags -------------------------------------------------------------===//

StringRef Cursor::label() const {
  if (Trail.empty() || IsOnKey)
    return "";
  for (StringRef Rest = value().tag(); !Rest.empty();) {
    Label Next = Tags.takeLabel(Rest);
    SourceRange Range = rangeOfLabel(value(), Next);
    if (Offset - offsetOf(Range.Loc) < Range.Length)
      return Next.Name;
  }
  return "";
}

SmallVector<TagContext, 3> Cursor::tagContexts() const {
  using enum TagContext;
  if (Kind == Role::Kustomization || Kind == Role::Resource)
    return {};
  if (Kind == Role::Manifest)
    return {Layer, Eval};
  if (Kind == Role::Profile)
    return {Patch, Eval};
  if (Kind == Role::Source)
    return Trail.size() > 1 ? SmallVector<TagContext, 3>{Eval}
                            : SmallVector<TagContext, 3>{Eval, Output};

  // An entry has these keys, and so has a rule of an operator such as `!dive`.
  // Anywhere else they are data.
  TagContext Context = Eval;
  SmallVector<StringRef, 8> Keys = keys();
  for (size_t I = 1; I < Keys.size(); ++I) {
    bool IsEntry = Keys[I - 1].empty() && (I == 1 || Keys[I - 2] == "patches" ||
                                           Keys[I - 2] == "verify"),
         IsRule = Trail[I].Value.hasTag() ||
                  (Keys[I - 1].empty() && Trail[I - 1].Value.hasTag());
    if (Context == Eval ? !IsEntry : !IsRule)
      continue;
    if (Keys[I] == "match" || Keys[I] == "require")
      Context = Match;
    else if (Keys[I] == "patch")
      Context = Patch;
  }
  if (Context == Eval)
    return {Eval};
  if (Context == Patch && Keys.back() == "patch")
    return {Patch, Eval, Output};
  return {Context, Eval};
}

bool Cursor::isLive(bool AtTop) const {
  bool Live = AtTop;
  for (const Step &Next : Trail)
    Live = EvalChain(Tags, Next.Value).makesLive(Live);
  return Live;
}

//===--- Code -------------------------------------------------------------===//

static bool isInName(char C) { return llvm::isAlnum(C) || C == '_'; }

/// Whether \p Text, which is code, ends inside a string.
static bool endsInString(StringRef Text) {
  char Quote = 0;
  for (size_t I = 0; I < Text.size(); ++I)
    if (Quote && Quote != '`' && Text[I] == '\\')
      ++I;
    else if (Quote ? Text[I] == Quote : StringRef("\"'`").contains(Text[I]))
      Quote = Quote ? 0 : Text[I];
  return Quote;
}

/// Finds the word of \p Found that holds the byte at \p Here.
static Code withWord(Code Found, const char *Here) {
  StringRef Before(Found.Body.data(), Here - Found.Body.data()),
      After = Found.Body.substr(Before.size());
  if (endsInString(Before))
    return Found;
  // On a dot, the name is the one that follows.
  size_t Length = startsWith(After, ".") ? 1 : 0;
  Length += After.substr(Length).take_while(isInName).size();
  size_t Begin = Before.size();
  while (Begin && (isInName(Before[Begin - 1]) ||
                   StringRef(".$#").contains(Before[Begin - 1]) ||
                   Found.Body.substr(Begin - 1, 2) == "?."))
    --Begin;
  Found.Word = Found.Body.slice(Begin, Before.size() + Length);
  Found.IsCall = Found.Words == Vocabulary::Template
                     ? !Found.Word.empty() && isInName(Found.Word[0])
                     : startsWith(After.substr(Length).ltrim(), "(");
  return Found;
}

std::optional<Code> Cursor::code() const {
  if (!IsOnScalar || !value().isString() || Kind == Role::Kustomization ||
      Kind == Role::Resource)
    return std::nullopt;
  StringRef Text = value().getString();
  const char *Here = Text.data() + InString;
  auto Has = [&](StringRef Name) {
    return !findLabel(value().tag(), Name).Text.empty();
  };
  if (Has("literal"))
    return std::nullopt;

  if (size_t Open = Text.take_front(InString).rfind("{{");
      Open != StringRef::npos && (Kind == Role::Manifest || Has("template")))
    if (StringRef Body = Text.slice(Open + 2, Text.find("}}", Open));
        Here <= Body.end())
      return withWord({Vocabulary::Template, Body}, Here);
  if (Kind == Role::Manifest && !isLive(/*AtTop=*/false))
    return std::nullopt;

  SmallVector<MarkerPiece> Pieces;
  if (std::optional<StringRef> Whole = wholeMarker(Text))
    Pieces.push_back({MarkerPiece::Expression, *Whole});
  else
    scanMarkers(Text, Has("script"), Pieces);
  for (MarkerPiece Piece : Pieces) {
    if (Piece.Is == MarkerPiece::Unclosed)
      Piece = {MarkerPiece::Expression, Piece.Body.substr(2)};
    // The brackets count as a part of the marker.
    if (Piece.Is == MarkerPiece::Expression && Here + 2 >= Piece.Body.begin() &&
        Here <= Piece.Body.end()) {
      Code Found{.Words = Vocabulary::Expression,
                 .Body = Piece.Body,
                 .IsMarker = true};
      return Here < Piece.Body.begin() ? Found : withWord(Found, Here);
    }
  }
  if (Has("script"))
    return withWord({Vocabulary::Expression, Text}, Here);
  // A `.[` that is not closed is text, unless it is still being typed.
  if (size_t Open = Text.take_front(InString).rfind(".[");
      Open != StringRef::npos && !Text.substr(Open).contains(']') &&
      Text.contains(Blank))
    return withWord({Vocabulary::Expression, Text.substr(Open + 2)}, Here);
  return std::nullopt;
}

SmallVector<StringRef, 4> Code::names() const {
  StringRef Rest = Word;
  if (Words == Vocabulary::Template) {
    if (!Rest.consume_front("$.") && !Rest.consume_front("."))
      return {};
  } else if (!Rest.consume_front("$env.") &&
             (Rest.empty() || !isInName(Rest[0]) || llvm::isDigit(Rest[0]))) {
    return {};
  }
  // A field of what a call gave is no name.
  if (IsCall || (Word.data() != Body.data() && Word.data()[-1] == ')'))
    return {};
  SmallVector<StringRef, 4> Names;
  for (StringRef Name : llvm::split(Rest, '.'))
    Names.push_back(Name.rtrim('?'));
  return Names;
}
