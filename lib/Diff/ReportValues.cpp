//===- ReportValues.cpp - What changed in one document --------------------===//

#include "ReportValues.h"
#include "DiffClasses.h"
#include "tony/Diff/Alignment.h"
#include "tony/Diff/Secrecy.h"
#include "tony/Emit/Scalar.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"

#include "llvm/ADT/StringMap.h"

#include <optional>

using namespace tony;

namespace {

/// A list of mappings that each have a name of their own.
struct NamedList {
  std::vector<StringRef> Names;
  llvm::StringMap<size_t> Positions;

  static std::optional<NamedList> read(Node List);
  size_t find(StringRef Name) const {
    auto Found = Positions.find(Name);
    return Found == Positions.end() ? Node::NotFound : Found->second;
  }
};

class Comparison {
public:
  explicit Comparison(Arena &A) : A(A) {}

  void compare(Node From, Node To, Secrecy Place);
  std::vector<Change> finish();

private:
  struct Step {
    /// A key, an index, or the text of an element's name.
    Node Key;
    bool IsName;
    /// The child's position on the old side.
    size_t Old;
  };

  void compareChild(Step Next, Node From, Node To, Secrecy Parent);
  void compareObjects(Node From, Node To, Secrecy Place);
  void compareNamed(Node From, const NamedList &Old, Node To,
                    const NamedList &New, Secrecy Place);
  void compareAligned(Node From, Node To, Secrecy Place);
  std::string path() const;

  Arena &A;
  NodeClasses Classes;
  SmallVector<Step, 16> Steps;
  std::vector<Change> Changes;
  /// Each with the positions that lead to it on the old side.
  std::vector<std::pair<std::vector<size_t>, Change>> Removals;
};

} // namespace

std::optional<NamedList> NamedList::read(Node List) {
  NamedList Result;
  for (Node Element : List.elements()) {
    Node Name = Element.lookup("name");
    if (Name.isAbsent() || Name.isContainer())
      return std::nullopt;
    auto [Added, IsNew] = Result.Positions.try_emplace(
        Name.isString() ? Name.getString().str() : formatOnOneLine(Name.bare()),
        Result.Names.size());
    if (!IsNew)
      return std::nullopt;
    Result.Names.push_back(Added->first());
  }
  return Result;
}

static std::string formatName(StringRef Name) {
  bool IsBare = !Name.empty() && llvm::none_of(Name, [](char C) {
    return uint8_t(C) < ' ' || StringRef(")'\"").contains(C);
  });
  return "(" + (IsBare ? Name.str() : quoteString(Name)) + ")";
}

std::string Comparison::path() const {
  std::string Text;
  for (const Step &Next : Steps) {
    if (Next.IsName) {
      Text += formatName(Next.Key.getString());
      continue;
    }
    if (!Text.empty() && Next.Key.isString() && !Next.Key.has(Node::IntKey))
      Text += '.';
    Text += formatPath(Next.Key);
  }
  return Text.empty() ? "$" : Text;
}

void Comparison::compareChild(Step Next, Node From, Node To, Secrecy Parent) {
  Steps.push_back(Next);
  compare(From, To, Parent.under(Next.IsName ? Node::integer(0) : Next.Key));
  Steps.pop_back();
}

/// Merge entries have no names, so they pair in order.
void Comparison::compareObjects(Node From, Node To, Secrecy Place) {
  NodeRange<Entry> Old = From.entries();
  SmallVector<bool, 32> Kept(Old.size());
  size_t NextMerge = 0;
  for (Entry E : To.entries()) {
    size_t I = Node::NotFound;
    if (!E.isMerge())
      I = From.find(E.name());
    for (; E.isMerge() && I == Node::NotFound && NextMerge != Old.size();
         ++NextMerge)
      if (Old[NextMerge].isMerge())
        I = NextMerge;
    if (I != Node::NotFound)
      Kept[I] = true;
    compareChild({E.Key, false, I},
                 I == Node::NotFound ? Node::absent() : Old[I].Value, E.Value,
                 Place);
  }
  for (size_t I = 0; I != Old.size(); ++I)
    if (!Kept[I])
      compareChild({Old[I].Key, false, I}, Old[I].Value, Node::absent(), Place);
}

/// Returns the names of \p List, which \p Own has read, that \p Other has too.
static Node sharedNames(Arena &A, Node List, const NamedList &Own,
                        const NamedList &Other) {
  SmallVector<Node> Shared;
  for (size_t I = 0; I != List.size(); ++I)
    if (Other.find(Own.Names[I]) != Node::NotFound)
      Shared.push_back(List.elements()[I].lookup("name").bare());
  return makeArray(A, Shared);
}

void Comparison::compareNamed(Node From, const NamedList &Old, Node To,
                              const NamedList &New, Secrecy Place) {
  SmallVector<size_t> Positions, Shared;
  for (StringRef Name : New.Names)
    if (Positions.emplace_back(Old.find(Name)) != Node::NotFound)
      Shared.push_back(Positions.back());
  if (!llvm::is_sorted(Shared))
    Changes.push_back({Change::Reordered, path(),
                       sharedNames(A, From, Old, New),
                       sharedNames(A, To, New, Old)});

  for (size_t I = 0; I != To.size(); ++I)
    compareChild({Node::string(New.Names[I]), true, Positions[I]},
                 Positions[I] == Node::NotFound ? Node::absent()
                                                : From.elements()[Positions[I]],
                 To.elements()[I], Place);
  for (size_t I = 0; I != From.size(); ++I)
    if (New.find(Old.Names[I]) == Node::NotFound)
      compareChild({Node::string(Old.Names[I]), true, I}, From.elements()[I],
                   Node::absent(), Place);
}

void Comparison::compareAligned(Node From, Node To, Secrecy Place) {
  auto Number = [&](Node List) {
    SmallVector<uint32_t> Units;
    for (Node Element : List.elements())
      Units.push_back(Classes.of(Element));
    return Units;
  };
  NodeRange<Node> Old = From.elements(), New = To.elements();
  size_t X = 0, Y = 0;
  // Elements of one class are compared too, since a class ignores the order of
  // keyed lists.
  auto PairUpTo = [&](size_t OldEnd, size_t NewEnd) {
    for (; X != OldEnd && Y != NewEnd; ++X, ++Y)
      compareChild({keyAt(To, Y), false, X}, Old[X], New[Y], Place);
  };
  if (Old.size() != 1 || New.size() != 1) {
    for (const Hunk &H : alignSequences(Number(From), Number(To))) {
      PairUpTo(H.FromEnd, H.ToEnd);
      for (; Y != H.ToEnd; ++Y)
        compareChild({keyAt(To, Y), false, X}, Node::absent(), New[Y], Place);
      for (; X != H.FromEnd; ++X)
        compareChild({keyAt(From, X), false, X}, Old[X], Node::absent(), Place);
    }
  }
  PairUpTo(Old.size(), New.size());
}

void Comparison::compare(Node From, Node To, Secrecy Place) {
  checkStack();
  Place = Place.at(From).at(To);
  if (From.isContainer() && From.kind() == To.kind() &&
      From.tag() == To.tag() && !Place.isHidden()) {
    if (From.isObject())
      return compareObjects(From, To, Place);
    std::optional<NamedList> Old = NamedList::read(From),
                             New = NamedList::read(To);
    if (Old && New)
      return compareNamed(From, *Old, To, *New, Place);
    return compareAligned(From, To, Place);
  }
  if (equalNodes(From, To))
    return;
  Change Found{From.isAbsent() ? Change::Added
               : To.isAbsent() ? Change::Removed
                               : Change::Changed,
               path(), Place.mask(A, From), Place.mask(A, To)};
  if (Found.Kind != Change::Removed)
    return Changes.push_back(std::move(Found));
  std::vector<size_t> Positions;
  Positions.reserve(Steps.size());
  for (const Step &Next : Steps)
    Positions.push_back(Next.Old);
  Removals.emplace_back(std::move(Positions), std::move(Found));
}

std::vector<Change> Comparison::finish() {
  llvm::sort(Removals, llvm::less_first());
  for (auto &Removal : Removals)
    Changes.push_back(std::move(Removal.second));
  return std::move(Changes);
}

std::vector<Change> tony::compareValues(Arena &A, Node From, Node To,
                                        bool ShowSecrets) {
  if (equalNodes(From, To))
    return {};
  Comparison Walk(A);
  Walk.compare(From, To, ShowSecrets ? Secrecy::none() : Secrecy());
  return Walk.finish();
}
