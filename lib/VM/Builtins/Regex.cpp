//===- Regex.cpp - Regular expressions ------------------------------------===//

#include "Support.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

using namespace tony;
using namespace tony::builtins;

namespace {
struct RegexCache {
  /// A loop can make patterns without end, so beyond this many a new one takes
  /// the place of an old one. That is chosen by hash and not by age, so that a
  /// cycle of a few more still finds most of its patterns here.
  static constexpr size_t Capacity = 8192;
  llvm::StringMap<std::unique_ptr<RE2>> Compiled;
  std::vector<StringRef> Patterns;
};
} // namespace

/// Go also takes `(?<name>…)`, which RE2 may know only as `(?P<name>…)`.
static std::string respellGroups(StringRef Pattern) {
  std::string Result;
  auto Copy = [&](size_t Length) {
    Result += Pattern.take_front(Length);
    Pattern = Pattern.substr(Length);
  };
  auto CopyThrough = [&](StringRef End) {
    Copy(std::min(Pattern.find(End), Pattern.size()) + End.size());
  };
  for (bool InClass = false; !Pattern.empty();) {
    if (startsWith(Pattern, "\\Q")) {
      CopyThrough("\\E");
    } else if (InClass && startsWith(Pattern, "[:")) {
      CopyThrough(":]");
    } else if (!InClass && Pattern[0] == '[') {
      InClass = true;
      Copy(1 + startsWith(Pattern, "[^"));
      Copy(startsWith(Pattern, "]"));
    } else if (!InClass && startsWith(Pattern, "(?<") &&
               Pattern.find_first_of("=!") != 3) {
      Copy(2);
      Result += 'P';
    } else {
      InClass &= Pattern[0] != ']';
      Copy(Pattern[0] == '\\' ? 2 : 1);
    }
  }
  return Result;
}

/// The result is good until the next call.
static const RE2 &compile(Machine &M, StringRef Pattern) {
  auto &[Cache, Patterns] = M.local<RegexCache>();
  if (auto Found = Cache.find(Pattern); Found != Cache.end())
    return *Found->second;

  auto Regex = std::make_unique<RE2>(respellGroups(Pattern), RE2::Quiet);
  // RE2 quotes the pattern after a colon, and that may be a computed value.
  if (!Regex->ok())
    fail("invalid regular expression: " +
         StringRef(Regex->error()).split(':').first);
  auto &Added = *Cache.try_emplace(Pattern, std::move(Regex)).first;
  if (Patterns.size() < RegexCache::Capacity)
    Patterns.push_back(Added.first());
  else
    Cache.erase(std::exchange(
        Patterns[llvm::hash_value(Pattern) % Patterns.size()], Added.first()));
  return *Added.second;
}

/// The cost is the same whether or not the pattern was compiled already, since
/// that depends on what else this thread has run.
static void chargeSearch(Machine &M, StringRef Text) {
  M.chargeSteps(8 + Text.size() / BytesPerStep);
}

void tony::checkRegex(Machine &M, StringRef Pattern) { compile(M, Pattern); }

bool tony::searchRegex(Machine &M, StringRef Pattern, StringRef Text) {
  chargeSearch(M, Text);
  return RE2::PartialMatch({Text.data(), Text.size()}, compile(M, Pattern));
}

RequiredPieces tony::piecesOfRegex(StringRef Pattern) {
  re2::FilteredRE2 Filter(/*min_atom_len=*/1);
  int Unused;
  if (Filter.Add(respellGroups(Pattern), RE2::Quiet, &Unused) != RE2::NoError)
    return {};
  std::vector<std::string> Atoms;
  Filter.Compile(&Atoms);
  auto MayMatch = [&](const std::vector<int> &Present) {
    std::vector<int> Passing;
    Filter.AllPotentials(Present, &Passing);
    return !Passing.empty();
  };
  if (!llvm::all_of(Atoms, [](StringRef Atom) { return llvm::isASCII(Atom); }))
    return {};

  // An atom that no match can lack is a set by itself. The others are one set,
  // if some of them is needed too.
  constexpr size_t FewAtoms = 16;
  RequiredPieces Sets;
  std::vector<int> Needed;
  std::vector<std::string> Others;
  for (size_t I = 0; I != Atoms.size(); ++I) {
    std::vector<int> Rest;
    for (size_t J = 0; Atoms.size() <= FewAtoms && J != Atoms.size(); ++J)
      if (J != I)
        Rest.push_back(int(J));
    if (Atoms.size() > FewAtoms || MayMatch(Rest)) {
      Others.push_back(Atoms[I]);
    } else {
      Needed.push_back(int(I));
      Sets.push_back({Atoms[I]});
    }
  }
  if (!Others.empty() && !MayMatch(Needed))
    Sets.push_back(std::move(Others));
  return Sets;
}

namespace {
/// Steps through the matches of a pattern as Go does: an empty match directly
/// after another match does not count.
class Matches {
public:
  Matches(Machine &M, Arguments Args)
      : M(M), Regex(compile(M, Args[0].getString())), Text(Args[1].getString()),
        Groups(Regex.NumberOfCapturingGroups() + 1) {
    chargeSearch(M, Text);
    // RE2 could not tell where an empty match in a null string is.
    if (Text.empty())
      Text = "";
  }

  bool next();

  StringRef text() const { return Text; }
  size_t begin() const { return Groups[0].data() - Text.data(); }
  size_t end() const { return begin() + Groups[0].size(); }
  StringRef group(size_t Index) const {
    return Index < Groups.size()
               ? StringRef(Groups[Index].data(), Groups[Index].size())
               : "";
  }
  /// \p Name is a group's name or its number.
  StringRef group(StringRef Name) const;

private:
  Machine &M;
  const RE2 &Regex;
  StringRef Text;
  SmallVector<re2::StringPiece, 4> Groups;
  size_t From = 0, LastEnd = StringRef::npos;
};
} // namespace

bool Matches::next() {
  while (From <= Text.size() &&
         Regex.Match({Text.data(), Text.size()}, From, Text.size(),
                     RE2::UNANCHORED, Groups.data(), Groups.size())) {
    M.chargeSteps(Groups.size());
    bool Empty = begin() == end();
    From = end() + Empty;
    while (Empty && From < Text.size() && (Text[From] & 0xC0) == 0x80)
      ++From;
    if (std::exchange(LastEnd, end()) != end())
      return true;
  }
  return false;
}

StringRef Matches::group(StringRef Name) const {
  size_t Index;
  if (!Name.getAsInteger(10, Index) && (Name[0] != '0' || Name.size() == 1))
    return group(Index);
  auto Found = Regex.NamedCapturingGroups().find(Name.str());
  return Found == Regex.NamedCapturingGroups().end() ? ""
                                                     : group(Found->second);
}

static Node regexMatch(Machine &M, Arguments Args) {
  StringRef Pattern = Args[0].getString();
  return Node::boolean(searchRegex(M, Pattern, Args[1].getString()));
}

static Node regexFind(Machine &M, Arguments Args) {
  Matches Match(M, Args);
  return Node::string(Match.next() ? Match.group(0) : "");
}

static Node regexFindAll(Machine &M, Arguments Args) {
  Matches Match(M, Args);
  ListMaker Found(M);
  for (uint64_t Limit = Args[2].getInt();
       Found.size() != Limit && Match.next();)
    Found.push(Node::string(Match.group(0)));
  return Found.finish();
}

static Node regexSplit(Machine &M, Arguments Args) {
  Matches Match(M, Args);
  ListMaker Pieces(M);
  uint64_t Limit = Args[2].getInt();
  if (Limit == 0)
    return Pieces.finish();
  StringRef Text = Match.text();
  if (Text.empty() && !Args[0].empty())
    return newList(M, Node::string(""));

  // An empty match at either end of the text makes no piece.
  size_t Start = 0, Cut = 0;
  while (Pieces.size() + 1 != Limit && Match.next()) {
    Cut = Match.begin();
    if (Match.end() != 0)
      Pieces.push(Node::string(Text.slice(Start, Cut)));
    Start = Match.end();
  }
  if (Cut != Text.size())
    Pieces.push(Node::string(Text.substr(Start)));
  return Pieces.finish();
}

/// Appends \p With, in which `$1` and `${name}` are the groups of \p Match.
static void appendExpansion(Machine &M, const Matches &Match, StringRef With,
                            std::string &Out) {
  M.chargeSteps(With.size() / BytesPerStep);
  for (size_t At; (At = With.find('$')) != StringRef::npos;) {
    appendChecked(M, Out, With.take_front(At));
    With = With.drop_front(At + 1);
    StringRef Rest = With;
    bool Braced = Rest.consume_front("{");
    StringRef Name =
        Rest.take_while([](char C) { return llvm::isAlnum(C) || C == '_'; });
    Rest = Rest.drop_front(Name.size());
    if (Name.empty() || (Braced && !Rest.consume_front("}"))) {
      Out += '$';
      With.consume_front("$");
      continue;
    }
    appendChecked(M, Out, Match.group(Name));
    With = Rest;
  }
  appendChecked(M, Out, With);
}

template <bool Literal> static Node regexReplace(Machine &M, Arguments Args) {
  Matches Match(M, Args);
  StringRef With = Args[2].getString();
  std::string Result;
  size_t Start = 0;
  for (; Match.next(); Start = Match.end()) {
    appendChecked(M, Result, Match.text().slice(Start, Match.begin()));
    if (Literal)
      appendChecked(M, Result, With);
    else
      appendExpansion(M, Match, With, Result);
  }
  appendChecked(M, Result, Match.text().substr(Start));
  return newString(M, Result);
}

static Node regexQuoteMeta(Machine &M, Arguments Args) {
  std::string Result;
  for (char C : Args[0].getString()) {
    if (StringRef("\\.+*?()|[]{}^$").contains(C))
      Result += '\\';
    Result += C;
  }
  return newString(M, Result);
}

void builtins::addTemplateRegexes(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"regexMatch", 2, 2, regexMatch},
      {"regexFind", 2, 2, regexFind},
      {"regexFindAll", 3, 3, regexFindAll},
      {"regexSplit", 3, 3, regexSplit},
      {"regexReplaceAll", 3, 3, regexReplace<false>},
      {"regexReplaceAllLiteral", 3, 3, regexReplace<true>},
      {"regexQuoteMeta", 1, 1, regexQuoteMeta},
  };
  R.add(Vocabulary::Template, Functions);
}
