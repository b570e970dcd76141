//===- Selector.cpp - Choosing objects ------------------------------------===//

#include "Selector.h"

#include "tony/IR/Locating.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::kustomize;

static bool isLiteral(StringRef Pattern) {
  return llvm::all_of(Pattern, [](char C) {
    return llvm::isAlnum(C) || C == '-' || C == '.' || C == ':';
  });
}

static std::string anchored(StringRef Pattern) {
  return ("^(?:" + Pattern + ")$").str();
}

static bool matchesWhole(Machine &M, StringRef Pattern, StringRef Text) {
  if (!isLiteral(Pattern))
    return searchRegex(M, anchored(Pattern), Text);
  return Pattern.empty() ||
         std::equal(Pattern.begin(), Pattern.end(), Text.begin(), Text.end(),
                    [](char Left, char Right) {
                      return Left == Right || Left == '.';
                    });
}

Selector::Selector(Machine &M, const Settings &Given)
    : Pattern{Given.type(), Given.text("namespace"), Given.text("name")},
      Labels(parse(Given.string("labelSelector"))),
      Annotations(parse(Given.string("annotationSelector"))) {
  for (StringRef Key : {"group", "version", "kind", "name", "namespace"})
    if (!isLiteral(Given.text(Key)))
      locating(Given.get(Key).loc(),
               [&] { checkRegex(M, anchored(Given.text(Key))); });
}

SmallVector<Selector::Requirement, 0> Selector::parse(Node Text) {
  StringRef Rest = Text.getString().trim();
  auto Take = [&](StringRef Token) {
    bool Found = Rest.consume_front(Token);
    Rest = Rest.ltrim();
    return Found;
  };
  auto TakeWord = [&] {
    StringRef Word = Rest.take_while([](char C) {
      return llvm::isAlnum(C) || StringRef("-_./").contains(C);
    });
    Take(Word);
    return Word;
  };
  auto Require = [&](bool Holds) {
    if (!Holds)
      fail(Text.loc(), "this is no selector; one looks like "
                       "'app=web,tier in (gold,iron),!old'");
  };

  SmallVector<Requirement, 0> All;
  while (!Rest.empty()) {
    Require(All.empty() || Take(","));
    Requirement &R = All.emplace_back();
    R.Is = Take("!") ? Requirement::Lacks : Requirement::Has;
    R.Key = TakeWord();
    Require(!R.Key.empty());
    if (R.Is == Requirement::Lacks || Rest.empty() || Rest[0] == ',')
      continue;
    if (StringRef Word = TakeWord(); !Word.empty()) {
      Require((Word == "in" || Word == "notin") && Take("("));
      R.Is = Word == "in" ? Requirement::In : Requirement::NotIn;
      do
        R.Values.push_back(TakeWord());
      while (Take(","));
      Require(Take(")"));
      continue;
    }
    R.Is = Take("!=")                ? Requirement::NotIn
           : Take("==") || Take("=") ? Requirement::In
           : Take(">")               ? Requirement::Above
           : Take("<")               ? Requirement::Below
                                     : Requirement::Has;
    Require(R.Is != Requirement::Has);
    R.Values.push_back(TakeWord());
  }
  return All;
}

bool Selector::holds(Arena &A, const Requirement &R, Node Marks) {
  Node Value = Marks.lookup(R.Key);
  if (Value.isAbsent())
    return R.Is == Requirement::Lacks || R.Is == Requirement::NotIn;
  StringRef Text = scalarText(A, Value);
  if (R.Is == Requirement::In || R.Is == Requirement::NotIn)
    return llvm::is_contained(R.Values, Text) == (R.Is == Requirement::In);
  if (R.Values.empty())
    return R.Is == Requirement::Has;
  int64_t Number = 0, Bound = 0;
  return !Text.getAsInteger(10, Number) &&
         !R.Values[0].getAsInteger(10, Bound) &&
         (R.Is == Requirement::Above ? Number > Bound : Number < Bound);
}

bool Selector::fitsMarks(Arena &A, Node Object) const {
  auto AllHold = [&](ArrayRef<Requirement> Wanted, StringRef Section) {
    return llvm::all_of(Wanted, [&](const Requirement &R) {
      return holds(A, R, Object.lookup("metadata").lookup(Section));
    });
  };
  return AllHold(Labels, "labels") && AllHold(Annotations, "annotations");
}

bool Selector::asksForIdentity() const {
  return !Pattern.Name.empty() || !Pattern.Namespace.empty() ||
         !(Pattern.Type == k8s::TypeName());
}

StringRef Selector::onlyName() const {
  return isLiteral(Pattern.Name) && !Pattern.Name.contains('.') ? Pattern.Name
                                                                : "";
}

GuardList Selector::needs(Arena &A) const {
  GuardList Needs;
  if (!Pattern.Name.empty())
    Needs.push_back(k8s::needNameLike(A, Pattern.Name));
  if (!Pattern.Namespace.empty())
    Needs.push_back(k8s::needNamespaceLike(A, Pattern.Namespace));
  auto Add = [&](ArrayRef<Requirement> Wanted, StringRef Section) {
    for (const Requirement &R : Wanted)
      if (R.Is == Requirement::Has || R.Is == Requirement::In)
        Needs.push_back(k8s::needMark(A, Section, R.Key, R.Values));
  };
  Add(Labels, "labels");
  Add(Annotations, "annotations");
  return Needs;
}

bool Selector::fitsType(Machine &M, const k8s::TypeName &Type) const {
  return matchesWhole(M, Pattern.Type.Kind, Type.Kind) &&
         matchesWhole(M, Pattern.Type.Group, Type.Group) &&
         matchesWhole(M, Pattern.Type.Version, Type.Version);
}

bool Selector::fits(Machine &M, const Identity &Id) const {
  return fitsType(M, Id.Type) && matchesWhole(M, Pattern.Name, Id.Name) &&
         matchesWhole(M, Pattern.Namespace, Id.Namespace);
}

bool Selector::isTarget(Machine &M, Node Object) const {
  Identity Now = k8s::identityOf(M.Memory, Object);
  if (!fitsType(M, Now.Type))
    return false;
  Identity First = k8s::firstIdentityOf(M.Memory, Object);
  return (matchesWhole(M, Pattern.Name, Now.Name) ||
          matchesWhole(M, Pattern.Name, First.Name)) &&
         (Pattern.Namespace.empty() ||
          matchesWhole(M, Pattern.Namespace, Now.home(Rules)) ||
          matchesWhole(M, Pattern.Namespace, First.home(Rules))) &&
         fitsMarks(M.Memory, Object);
}
