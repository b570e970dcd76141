//===- TemplateVersions.cpp - Semantic versions in templates --------------===//

#include "TemplateExtras.h"

#include "llvm/ADT/StringExtras.h"

#include <array>

using namespace tony;
using namespace tony::builtins;

namespace {

struct Version {
  std::array<uint64_t, 3> Numbers = {};
  /// How many of the numbers are written out. In a constraint the others are
  /// wild.
  size_t Given = 0;
  StringRef Prerelease, Metadata;
};

} // namespace

static bool isIdentifierList(StringRef Text) {
  return llvm::all_of(llvm::split(Text, '.'), [](StringRef Part) {
    return !Part.empty() && llvm::all_of(Part, [](char C) {
      return llvm::isAlnum(C) || C == '-';
    });
  });
}

static std::optional<Version> parseVersion(StringRef Text, bool MayBeWild) {
  Version V;
  Text.consume_front("v");
  bool HasMetadata = Text.contains('+');
  std::tie(Text, V.Metadata) = Text.split('+');
  bool HasPrerelease = Text.contains('-');
  std::tie(Text, V.Prerelease) = Text.split('-');
  if ((HasMetadata && !isIdentifierList(V.Metadata)) ||
      (HasPrerelease && !isIdentifierList(V.Prerelease)))
    return std::nullopt;
  size_t Count = 0;
  for (StringRef Part : llvm::split(Text, '.')) {
    uint64_t Number = 0;
    bool IsWild = MayBeWild && (Part == "x" || Part == "X" || Part == "*");
    if (++Count > 3 ||
        (!IsWild && (Part.getAsInteger(10, Number) || Number > INT64_MAX)))
      return std::nullopt;
    if (!IsWild && V.Given + 1 == Count)
      V.Numbers[V.Given++] = Number;
  }
  return V;
}

static Version requireVersion(Node Text) {
  if (std::optional<Version> V =
          parseVersion(Text.getString(), /*MayBeWild=*/false))
    return *V;
  fail("the string is not a semantic version, such as '1.2.3'");
}

/// The precedence of semver.org.
static std::strong_ordering compareVersions(const Version &A,
                                            const Version &B) {
  if (A.Numbers != B.Numbers)
    return A.Numbers <=> B.Numbers;
  StringRef Left = A.Prerelease, Right = B.Prerelease;
  if (Left.empty() || Right.empty())
    return Left.empty() <=> Right.empty();
  for (; !Left.empty() && !Right.empty();
       Left = Left.split('.').second, Right = Right.split('.').second) {
    StringRef X = Left.split('.').first, Y = Right.split('.').first;
    uint64_t I = 0, J = 0;
    bool XIsText = X.getAsInteger(10, I), YIsText = Y.getAsInteger(10, J);
    if (XIsText != YIsText)
      return XIsText <=> YIsText;
    if (XIsText ? X != Y : I != J)
      return XIsText ? X.compare(Y) <=> 0 : I <=> J;
  }
  return Left.size() <=> Right.size();
}

static std::optional<bool> satisfies(const Version &V, StringRef Operator,
                                     StringRef Text) {
  std::optional<Version> Bound = parseVersion(Text, /*MayBeWild=*/true);
  if (!Bound)
    return std::nullopt;
  auto SharesFirst = [&](size_t Count) {
    return std::equal(V.Numbers.begin(), V.Numbers.begin() + Count,
                      Bound->Numbers.begin());
  };
  size_t Given = Bound->Given, Zeros = 0;
  while (Zeros + 1 < Given && !Bound->Numbers[Zeros])
    ++Zeros;
  std::strong_ordering Order = compareVersions(V, *Bound);
  bool IsAtLeast = std::is_gteq(Order);
  // A bound that leaves numbers out stands for all the versions that start so.
  bool IsWithin =
      Given == 3 ? std::is_eq(Order) : IsAtLeast && SharesFirst(Given);
  if (Operator == "!=")
    return !IsWithin;
  bool Holds = false;
  if (Operator.empty() || Operator == "=")
    Holds = IsWithin;
  else if (Operator == ">")
    Holds = IsAtLeast && !IsWithin;
  else if (Operator == ">=" || Operator == "=>")
    Holds = IsAtLeast;
  else if (Operator == "<")
    Holds = !IsAtLeast;
  else if (Operator == "<=" || Operator == "=<")
    Holds = !IsAtLeast || IsWithin;
  else if (Operator == "~" || Operator == "~>")
    // Sprig takes `~0.0.0` for any version.
    Holds = IsAtLeast &&
            (SharesFirst(std::min<size_t>(Given, 2)) || Text == "0.0.0");
  else if (Operator == "^")
    Holds = IsAtLeast && SharesFirst(std::min(Given, Zeros + 1));
  else
    return std::nullopt;
  return Holds;
}

/// Whether \p V meets every constraint in \p Rest.
static bool satisfiesAll(const Version &V, StringRef Rest) {
  constexpr StringLiteral Gaps = " \t,";
  auto Take = [&](StringRef Part) {
    Rest = Rest.drop_front(Part.size()).ltrim(Gaps);
    return Part;
  };
  auto TakeVersion = [&] {
    return Take(Rest.take_front(Rest.find_first_of(Gaps)));
  };
  // A prerelease counts only where some bound names one.
  bool Holds = true, AllowsPrerelease = V.Prerelease.empty();
  auto Meet = [&](StringRef Operator, StringRef Bound) {
    std::optional<bool> Result = satisfies(V, Operator, Bound);
    if (!Result)
      fail("the string is not a constraint on versions, such as '>=1.2, <2'");
    Holds &= *Result;
    AllowsPrerelease |= Bound.split('+').first.contains('-');
  };
  Rest = Rest.ltrim(Gaps);
  do {
    StringRef Operator =
        Take(Rest.take_front(Rest.find_first_not_of("=!<>~^")));
    StringRef Bound = TakeVersion();
    if (Operator.empty() && startsWith(Rest, "- ")) {
      Take("-");
      Meet("<=", TakeVersion());
      Operator = ">=";
    }
    Meet(Operator, Bound);
  } while (!Rest.empty());
  return Holds && AllowsPrerelease;
}

static Node semverCompare(Machine &, Arguments Args) {
  Version V = requireVersion(Args[1]);
  bool Holds = false;
  for (StringRef Choice : llvm::split(Args[0].getString(), "||"))
    Holds |= satisfiesAll(V, Choice);
  return Node::boolean(Holds);
}

static Node semver(Machine &M, Arguments Args) {
  Version V = requireVersion(Args[0]);
  auto [Major, Minor, Patch] = V.Numbers;
  std::string Text = (Twine(Major) + "." + Twine(Minor) + "." + Twine(Patch) +
                      (V.Prerelease.empty() ? "" : "-") + V.Prerelease +
                      (V.Metadata.empty() ? "" : "+") + V.Metadata)
                         .str();
  Node Values[] = {Node::integer(int64_t(Major)),
                   Node::integer(int64_t(Minor)),
                   Node::integer(int64_t(Patch)),
                   Node::string(V.Prerelease),
                   Node::string(V.Metadata),
                   Node::string(Args[0].getString()),
                   newString(M, Text)};
  ObjectBuilder Entries;
  for (size_t I = 0; I != std::size(VersionKeys); ++I)
    Entries.set(VersionKeys[I], Values[I]);
  return newObject(M, Entries);
}

void builtins::addTemplateVersions(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"semver", 1, 1, semver},
      {"semverCompare", 2, 2, semverCompare},
  };
  R.add(Vocabulary::Template, Functions);
}
