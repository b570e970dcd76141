//===- TemplateStrings.cpp - The string and path functions of templates ---===//
//
// The string that is worked on comes last, so that it can be piped.
//
//===----------------------------------------------------------------------===//

#include "Shared.h"
#include "tony/Parse/Literals.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"

#include <utf8proc.h>

using namespace tony;
using namespace tony::builtins;

//===--- Case -------------------------------------------------------------===//

/// Gives each character to \p Visit with its neighbours, which are zero at the
/// ends, and makes a string of what that appends.
static Node rewrite(Machine &M, StringRef Text,
                    function_ref<void(char32_t Before, char32_t C,
                                      char32_t After, std::string &Out)>
                        Visit) {
  M.chargeSteps(Text.size() / 4);
  std::string Result;
  for (char32_t Before = 0; !Text.empty();) {
    Character C = firstCharacter(Text);
    if (!C.isValid())
      fail("the string is not valid UTF-8");
    Text = Text.drop_front(C.Size);
    Visit(std::exchange(Before, C.Code), C.Code,
          Text.empty() ? 0 : firstCharacter(Text).Code, Result);
  }
  return newString(M, Result);
}

static bool isCapital(char32_t C) { return toLower(C) != C; }

static bool partsWords(char32_t C) {
  return C == '_' || C == '-' || isUnicodeSpace(C);
}

static Node noSpace(Machine &M, Arguments Args) {
  return rewrite(M, Args[0].getString(),
                 [](char32_t, char32_t C, char32_t, std::string &Out) {
                   if (!isUnicodeSpace(C))
                     appendCharacter(Out, C);
                 });
}

static Node title(Machine &M, Arguments Args) {
  return rewrite(M, Args[0].getString(),
                 [](char32_t Before, char32_t C, char32_t, std::string &Out) {
                   bool InWord = Before == '_' || isUnicodeLetter(Before) ||
                                 isUnicodeDigit(Before);
                   appendCharacter(Out, InWord ? C : toUpper(C));
                 });
}

namespace {
/// What a character is to the functions that part words.
enum class Sort : uint8_t { Break, Capital, Small, Digit, Other };
} // namespace

static Sort sortOf(char32_t C) {
  utf8proc_category_t Category = utf8proc_category(C);
  if (partsWords(C) ||
      (Category >= UTF8PROC_CATEGORY_PC && Category <= UTF8PROC_CATEGORY_PO))
    return Sort::Break;
  if (isUnicodeDigit(C))
    return Sort::Digit;
  bool IsIdeograph =
      (C >= 0x3400 && C <= 0x9FCC) || (C >= 0x20000 && C <= 0x2B81D);
  if (!isUnicodeLetter(C) || IsIdeograph)
    return Sort::Other;
  return isCapital(C) ? Sort::Capital : Sort::Small;
}

/// Digits end the word before them, as in `ec2_instance`, unless a small letter
/// follows them. Then they start a word, as in `k_8s`, that goes on through any
/// more digits.
template <char Joint> static Node joinWords(Machine &M, Arguments Args) {
  StringRef Rest = Args[0].getString();
  auto SmallFollowsDigits = [&] {
    StringRef Ahead = Rest;
    while (!Ahead.empty() && isUnicodeDigit(firstCharacter(Ahead).Code))
      Ahead = Ahead.drop_front(firstCharacter(Ahead).Size);
    return !Ahead.empty() && sortOf(firstCharacter(Ahead).Code) == Sort::Small;
  };
  Sort Last = Sort::Break;
  bool LedByDigits = false;
  auto Visit = [&](char32_t, char32_t C, char32_t After, std::string &Out) {
    Sort This = sortOf(C);
    bool Starts = This != Last;
    if (This == Sort::Capital)
      Starts |= sortOf(After) == Sort::Small;
    else if (This == Sort::Small)
      Starts = Last == Sort::Other;
    else if (This == Sort::Digit)
      Starts = Starts && !LedByDigits && SmallFollowsDigits();
    if (Starts && This != Sort::Break && Last != Sort::Break)
      Out += Joint;
    if (Starts || Last == Sort::Break)
      LedByDigits = This == Sort::Digit;
    appendCharacter(Out, partsWords(C) ? char32_t(Joint) : toLower(C));
    Rest = Rest.drop_front(firstCharacter(Rest).Size);
    Last = This;
  };
  return rewrite(M, Args[0].getString(), Visit);
}

static Node camelCase(Machine &M, Arguments Args) {
  // A word that starts with several capitals keeps only the first.
  bool Begun = false, InCapitals = false;
  auto Visit = [&](char32_t Before, char32_t C, char32_t After,
                   std::string &Out) {
    // Only the separator that directly precedes a later word goes.
    if (partsWords(C) && Begun && After && !partsWords(After))
      return;
    bool Starts = !Begun || partsWords(Before);
    InCapitals = isCapital(C) && (Starts || InCapitals);
    appendCharacter(Out, Starts ? toUpper(C) : InCapitals ? toLower(C) : C);
    Begun |= !partsWords(C);
  };
  return rewrite(M, Args[0].getString(), Visit);
}

//===--- Cutting and building ---------------------------------------------===//

/// Adapts a function of the string that comes last and the one before it.
template <auto Fn> static Node ofTwoStrings(Machine &, Arguments Args) {
  StringRef Other = Args[0].getString();
  auto Result = Fn(Args[1].getString(), Other);
  if constexpr (std::is_same_v<decltype(Result), bool>)
    return Node::boolean(Result);
  else
    return Node::string(Result);
}

static StringRef withoutPrefix(StringRef Text, StringRef Prefix) {
  Text.consume_front(Prefix);
  return Text;
}

static StringRef withoutSuffix(StringRef Text, StringRef Suffix) {
  Text.consume_back(Suffix);
  return Text;
}

static bool containsText(StringRef Text, StringRef Needle) {
  return findText(Text, Needle) != StringRef::npos;
}

static Node trim(Machine &M, Arguments Args) {
  return Node::string(trimSpace(M, Args[0].getString()));
}

static Node trimAll(Machine &M, Arguments Args) {
  StringRef Set = Args[0].getString();
  return Node::string(trimCharacters(M, Args[1].getString(), Set));
}

static Node replace(Machine &M, Arguments Args) {
  StringRef Old = Args[0].getString(), New = Args[1].getString();
  return replaceText(M, Args[2].getString(), Old, New, -1);
}

static size_t countOf(Node N) { return toSize(Node::integer(N.getInt())); }

static Node repeat(Machine &M, Arguments Args) {
  size_t Count = countOf(Args[0]);
  return repeatText(M, Args[1].getString(), Count);
}

static Node truncate(Machine &, Arguments Args) {
  int64_t Count = Args[0].getInt();
  StringRef Text = Args[1].getString();
  return Node::string(Count < 0 ? Text.take_back(wrappingSub(0, Count))
                                : Text.take_front(Count));
}

static Node substring(Machine &, Arguments Args) {
  size_t Begin = std::max<int64_t>(Args[0].getInt(), 0);
  size_t End = Args[1].getInt();
  StringRef Text = Args[2].getString().take_front(End);
  if (Begin > Text.size())
    fail("the start is past the end");
  return Node::string(Text.drop_front(Begin));
}

static Node abbreviate(Machine &M, Arguments Args) {
  int64_t Width = Args[0].getInt();
  StringRef Text = Args[1].getString();
  if (Width < 4 || Text.size() <= size_t(Width))
    return Node::string(Text);
  return newString(M, Text.take_front(Width - 3).str() + "...");
}

template <bool NewLine> static Node indent(Machine &M, Arguments Args) {
  std::string Break =
      '\n' + repeatText(M, " ", countOf(Args[0])).getString().str();
  Node Text = replaceText(M, '\n' + Args[1].getString().str(), "\n", Break, -1);
  return Node::string(Text.getString().drop_front(!NewLine));
}

//===--- Splitting and joining --------------------------------------------===//

static Node splitList(Machine &M, Arguments Args) {
  StringRef Separator = Args[0].getString();
  int64_t Limit = Args.size() == 3 ? Args[1].getInt() : -1;
  return splitText(M, Args.back().getString(), Separator, Limit);
}

static Node splitToMap(Machine &M, Arguments Args) {
  ObjectBuilder Entries;
  for (Node Piece : splitList(M, Args).elements())
    Entries.insert(newString(M, '_' + std::to_string(Entries.entries().size())),
                   Piece);
  return newObject(M, Entries);
}

static SmallVector<Node, 16> textsOf(Machine &M, Node Value) {
  SmallVector<Node, 16> Texts;
  auto Add = [&](Node Element) {
    if (!Element.isNull())
      Texts.push_back(display(M, Element));
  };
  if (Value.isArray())
    llvm::for_each(Value.elements(), Add);
  else
    Add(Value);
  return Texts;
}

static Node toStrings(Machine &M, Arguments Args) {
  return newList(M, textsOf(M, Args[0]));
}

static Node join(Machine &M, Arguments Args) {
  StringRef Separator = Args[0].getString();
  return joinText(M, toStrings(M, Args[1]), Separator);
}

void builtins::sortStrings(MutableArrayRef<Node> Strings) {
  std::sort(Strings.begin(), Strings.end(),
            [](Node A, Node B) { return A.getString() < B.getString(); });
}

static Node sortAlpha(Machine &M, Arguments Args) {
  SmallVector<Node, 16> Texts = textsOf(M, Args[0]);
  sortStrings(Texts);
  return newList(M, Texts);
}

//===--- Paths ------------------------------------------------------------===//

static Node cleanPath(Machine &M, StringRef Path) {
  bool Rooted = startsWith(Path, "/");
  SmallVector<StringRef, 8> Kept;
  while (!Path.empty()) {
    StringRef Part;
    std::tie(Part, Path) = Path.split('/');
    if (Part == ".." && !Kept.empty() && Kept.back() != "..")
      Kept.pop_back();
    else if (!Part.empty() && Part != "." && !(Rooted && Part == ".."))
      Kept.push_back(Part);
  }
  std::string Result = (Rooted ? "/" : "") + llvm::join(Kept, "/");
  return newString(M, Result.empty() ? "." : Result);
}

/// The length of \p Path up to and including its last slash.
static size_t folderLength(StringRef Path) { return Path.rfind('/') + 1; }

static Node pathBase(Machine &, Arguments Args) {
  StringRef Path = Args[0].getString(), Trimmed = Path.rtrim('/');
  if (Trimmed.empty())
    return Node::string(Path.empty() ? "." : "/");
  return Node::string(Trimmed.drop_front(folderLength(Trimmed)));
}

static Node pathDir(Machine &M, Arguments Args) {
  StringRef Path = Args[0].getString();
  return cleanPath(M, Path.take_front(folderLength(Path)));
}

static Node pathExtension(Machine &, Arguments Args) {
  StringRef Path = Args[0].getString();
  StringRef Last = Path.drop_front(folderLength(Path));
  return Node::string(Last.substr(Last.rfind('.')));
}

static Node pathClean(Machine &M, Arguments Args) {
  return cleanPath(M, Args[0].getString());
}

static Node pathIsAbsolute(Machine &, Arguments Args) {
  return Node::boolean(startsWith(Args[0].getString(), "/"));
}

//===--- The process environment ------------------------------------------===//

static Node variable(Machine &M, Arguments Args) {
  return newString(M,
                   readVariable(M, Args[0].getString(), "'env'").value_or(""));
}

/// Takes the `NAME` or `{NAME}` that follows a `$` off \p Text, if one does.
static StringRef takeVariableName(StringRef &Text) {
  StringRef Rest = Text;
  bool Braced = Rest.consume_front("{");
  StringRef Name = Rest.take_while([&](char C) {
    return Braced ? C != '}' && C != '$' : llvm::isAlnum(C) || C == '_';
  });
  Rest = Rest.drop_front(Name.size());
  if (Name.empty() || (Braced && !Rest.consume_front("}")))
    return "";
  Text = Rest;
  return Name;
}

static Node expandVariables(Machine &M, Arguments Args) {
  requireEffect(M, OSEnvEffect, "'expandenv'");
  StringRef Text = Args[0].getString();
  std::string Result;
  for (size_t At; (At = Text.find('$')) != StringRef::npos;) {
    Result += Text.take_front(At);
    Text = Text.drop_front(At + 1);
    StringRef Name = takeVariableName(Text);
    appendChecked(
        M, Result,
        Name.empty() ? "$" : readVariable(M, Name, "'expandenv'").value_or(""));
  }
  Result += Text;
  return newString(M, Result);
}

void builtins::addTemplateStrings(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"upper", 1, 1, upperCase},
      {"lower", 1, 1, lowerCase},
      {"nospace", 1, 1, noSpace},
      {"title", 1, 1, title},
      {"snakecase", 1, 1, joinWords<'_'>},
      {"kebabcase", 1, 1, joinWords<'-'>},
      {"camelcase", 1, 1, camelCase},
      {"trim", 1, 1, trim},
      {"trimAll", 2, 2, trimAll},
      {"trimPrefix", 2, 2, ofTwoStrings<withoutPrefix>},
      {"trimSuffix", 2, 2, ofTwoStrings<withoutSuffix>},
      {"contains", 2, 2, ofTwoStrings<containsText>},
      {"hasPrefix", 2, 2, ofTwoStrings<startsWith>},
      {"hasSuffix", 2, 2, ofTwoStrings<endsWith>},
      {"replace", 3, 3, replace},
      {"repeat", 2, 2, repeat},
      {"trunc", 2, 2, truncate},
      {"substr", 3, 3, substring},
      {"abbrev", 2, 2, abbreviate},
      {"indent", 2, 2, indent<false>},
      {"nindent", 2, 2, indent<true>},
      {"splitList", 2, 2, splitList},
      {"split", 2, 2, splitToMap},
      {"splitn", 3, 3, splitToMap},
      {"toStrings", 1, 1, toStrings},
      {"join", 2, 2, join},
      {"sortAlpha", 1, 1, sortAlpha},
      {"base", 1, 1, pathBase},
      {"dir", 1, 1, pathDir},
      {"ext", 1, 1, pathExtension},
      {"clean", 1, 1, pathClean},
      {"isAbs", 1, 1, pathIsAbsolute},
      {"env", 1, 1, variable, 0, OSEnvEffect},
      {"expandenv", 1, 1, expandVariables, 0, OSEnvEffect},
  };
  R.add(Vocabulary::Template, Functions);
}
