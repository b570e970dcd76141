//===- Diff.cpp - The patch between two documents -------------------------===//
//
// A diff must apply both ways, also after it is written out and read back.
// Where the finer form could not, a coarser one is used: a keyed list gets an
// `!arraydiff`, and anything else a `!replace`, whose two sides are plain data.
// Each such choice is made before any child is compared, so no work is undone.
//
//===----------------------------------------------------------------------===//

#include "tony/Diff/Diff.h"
#include "DiffClasses.h"
#include "DiffParts.h"
#include "tony/Diff/Alignment.h"
#include "tony/Diff/StringEdits.h"
#include "tony/Emit/Writer.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Tag.h"

using namespace tony;

/// A verbatim tag may hold what would end or split an argument.
static bool tagFitsArgument(Node N) {
  int Depth = 0;
  for (char C : N.tag()) {
    Depth += (C == '(') - (C == ')');
    if (Depth < 0 || (C == ',' && Depth == 0) || uint8_t(C) <= ' ')
      return false;
  }
  return Depth == 0;
}

static bool canRetag(Node From, Node To) {
  return From.tag() == To.tag() ||
         (tagFitsArgument(From) && tagFitsArgument(To));
}

/// An argument loses one leading `!`, so a tag that starts with one gets two.
static std::string tagAsArgument(Node N) {
  return ((startsWith(N.tag(), "!") ? "!" : "") + N.tag()).str();
}

/// The label that changes the tag of \p From into that of \p To, or "".
static std::string tagOperator(Node From, Node To) {
  if (From.tag() == To.tag())
    return "";
  if (!From.hasTag())
    return "addtag(" + tagAsArgument(To) + ")";
  if (!To.hasTag())
    return "rmtag(" + tagAsArgument(From) + ")";
  return "retag(" + tagAsArgument(From) + "," + tagAsArgument(To) + ")";
}

std::string tony::keyAsWritten(Node Key) {
  return writeToString(Key.bare(), {.Wire = true});
}

namespace {

/// The key of a changed element of a keyed list: the steps that lead to it.
using KeySteps = ArrayRef<PathStep>;

class Differ {
public:
  Differ(Arena &A, IsOperatorFn IsOperator) : A(A), IsOperator(IsOperator) {}

  Node diff(Node From, Node To);

private:
  bool namesOperator(StringRef Tag) const;
  bool hasOperatorBelow(Node N) const;
  Node whole(StringRef Operator, Node Value);
  Node inPlace(Node From, Node To, Node Edits, StringRef Operator = "");

  bool haveSameShape(Node From, Node To);
  Node diffObjects(Node From, Node To, KeySteps Key = {});
  Node diffStrings(Node From, Node To);
  Node diffArrays(Node From, Node To);
  Node diffByPosition(Node From, Node To);
  bool canNameKey(Node From, Node To, KeySteps Key);
  Node diffWithKey(Node From, Node To, KeySteps Key);
  std::optional<Node> diffByKey(Node From, Node To);

  Arena &A;
  IsOperatorFn IsOperator;
  NodeClasses Classes;
};

} // namespace

bool Differ::namesOperator(StringRef Tag) const {
  while (!Tag.empty())
    if (IsOperator(takeLabel(Tag).Name))
      return true;
  return false;
}

bool Differ::hasOperatorBelow(Node N) const {
  if (!N.isContainer() || !N.has(Node::HasTags))
    return false;
  checkStack();
  for (size_t I = 0; I != N.size(); ++I)
    if (Node Child = childAt(N, I);
        namesOperator(Child.tag()) || hasOperatorBelow(Child))
      return true;
  return false;
}

/// Returns \p Value under `!insert` or `!delete`.
Node Differ::whole(StringRef Operator, Node Value) {
  std::string Chain = Operator.str();
  if (Value.hasTag())
    Chain += "(" + tagAsArgument(Value) + ")";
  if (hasOperatorBelow(Value))
    Chain += ".raw";
  return Value.withTag(A, A.save(Chain));
}

/// Returns the diff of two nodes whose contents differ by \p Edits, a container
/// that \p Operator applies.
Node Differ::inPlace(Node From, Node To, Node Edits, StringRef Operator) {
  std::string Chain = tagOperator(From, To);
  if (!Edits.empty())
    appendLabels(Chain, Operator);
  else if (Chain.empty())
    return Node::absent();
  return (Edits.empty() ? Node::null() : Edits).withTag(A, A.save(Chain));
}

/// Whether a patch that names keys can turn either object into the other.
bool Differ::haveSameShape(Node From, Node To) {
  auto Merges = [&](Node Object) {
    SmallVector<uint32_t> Values;
    for (Entry E : Object.entries())
      if (E.isMerge())
        Values.push_back(Classes.of(E.Value));
    return Values;
  };
  auto CanInsertOwnKeys = [](Node Object, Node Other) {
    return llvm::all_of(Object.entries(), [&](Entry E) {
      return E.isMerge() || tagFitsArgument(E.Value) ||
             !Other.lookup(E.name()).isAbsent();
    });
  };
  if (From.isSparse() != To.isSparse())
    return false;
  if (!From.has(Node::HasTags) && !To.has(Node::HasTags))
    return true;
  return Merges(From) == Merges(To) && CanInsertOwnKeys(From, To) &&
         CanInsertOwnKeys(To, From);
}

Node Differ::diffObjects(Node From, Node To, KeySteps Key) {
  SmallVector<Entry, 4> Edits;
  size_t KeyIndex = Key.empty() ? Node::NotFound : From.find(Key[0].Name);
  if (!Key.empty()) {
    Entry E = From.entries()[KeyIndex];
    Edits.push_back(
        {E.Key, diffWithKey(E.Value, To.lookup(E.name()), Key.drop_front())});
  }
  for (size_t I = 0; I != From.size(); ++I) {
    Entry E = From.entries()[I];
    if (E.isMerge() || I == KeyIndex)
      continue;
    Node New = To.lookup(E.name());
    Node Edit = New.isAbsent() ? whole("delete", E.Value) : diff(E.Value, New);
    if (!Edit.isAbsent())
      Edits.push_back({E.Key, Edit});
  }
  for (Entry E : To.entries())
    if (!E.isMerge() && From.lookup(E.name()).isAbsent())
      Edits.push_back({E.Key, whole("insert", E.Value)});
  return inPlace(From, To, makeObject(A, Edits));
}

Node Differ::diffStrings(Node From, Node To) {
  StringRef Old = From.getString(), New = To.getString();
  bool ByLine = Old.contains('\n') && New.contains('\n');
  Node Edits = findStringEdits(A, Old, New, ByLine);
  if (Edits.isAbsent())
    return makeReplacement(A, From, To);
  return inPlace(From, To, Edits, ByLine ? "strdiff(true)" : "strdiff(false)");
}

Node Differ::diffByPosition(Node From, Node To) {
  NodeRange<Node> Old = From.elements(), New = To.elements();
  auto Number = [&](NodeRange<Node> Elements) {
    std::vector<uint32_t> Numbers;
    Numbers.reserve(Elements.size());
    for (Node Element : Elements)
      Numbers.push_back(Classes.of(Element));
    return Numbers;
  };
  std::vector<Hunk> Hunks = alignSequences(Number(Old), Number(New));
  for (const Hunk &H : Hunks) {
    for (size_t I = H.FromBegin + H.inserted(); I < H.FromEnd; ++I)
      if (!tagFitsArgument(Old[I]))
        return makeReplacement(A, From, To);
    for (size_t I = H.ToBegin + H.deleted(); I < H.ToEnd; ++I)
      if (!tagFitsArgument(New[I]))
        return makeReplacement(A, From, To);
  }

  SmallVector<Entry, 4> Edits;
  size_t Position = 0, Passed = 0;
  for (const Hunk &H : Hunks) {
    Position += H.FromBegin - Passed;
    Passed = H.FromEnd;
    for (size_t X = H.FromBegin, Y = H.ToBegin; X < H.FromEnd || Y < H.ToEnd;
         ++X, ++Y, ++Position) {
      Node Edit = X >= H.FromEnd ? whole("insert", New[Y])
                  : Y >= H.ToEnd ? whole("delete", Old[X])
                                 : diff(Old[X], New[Y]);
      if (!Edit.isAbsent())
        Edits.push_back({makePositionKey(A, Position), Edit});
    }
  }
  return inPlace(From, To, makeObject(A, Edits), "arraydiff");
}

/// A changed element's key stands in its diff, where it is applied like the
/// rest. Says whether it can be put there, and would then change nothing.
bool Differ::canNameKey(Node From, Node To, KeySteps Key) {
  for (const PathStep &Step : Key) {
    if (!From.isObject() || !canRetag(From, To) || !haveSameShape(From, To))
      return false;
    From = From.lookup(Step.Name);
    To = To.lookup(Step.Name);
  }
  if (From.bare().has(Node::HasTags))
    return false;
  return From.tag() == To.tag() ? !namesOperator(From.tag())
                                : canRetag(From, To);
}

Node Differ::diffWithKey(Node From, Node To, KeySteps Key) {
  checkStack();
  if (!Key.empty())
    return diffObjects(From, To, Key);
  std::string Operator = tagOperator(From, To);
  return Operator.empty() ? From : From.withTag(A, A.save(Operator));
}

/// Returns \p Edit with the scalar \p Part put at \p Steps, or Absent if a tag
/// or another edit is in the way.
static Node withKeyPart(Arena &A, Node Edit, ArrayRef<PathStep> Steps,
                        Node Part) {
  if (Steps.empty())
    return Edit.isAbsent() ? Part : Node::absent();
  if (Steps[0].Kind != PathStep::Field ||
      !(Edit.isAbsent() || (Edit.isObject() && !Edit.hasTag())))
    return Node::absent();
  Node Below =
      withKeyPart(A, Edit.lookup(Steps[0].Name), Steps.drop_front(), Part);
  if (Below.isAbsent())
    return Below;
  ObjectBuilder Named;
  Named.set(makeString(A, Steps[0].Name), Below);
  for (size_t I = 0; Edit.isObject() && I != Edit.size(); ++I)
    Named.insert(keyAt(Edit, I), childAt(Edit, I));
  return Named.finish(A);
}

/// Returns \p Edit, which turns \p Was into \p Is, with each part of their key
/// in it, or Absent if that cannot be written.
static Node withKeyParts(Arena &A, Node Edit, Node Was, Node Is,
                         const ListKey &By) {
  for (const Path &P : llvm::reverse(By.paths())) {
    Node Part = P.find(Was);
    if (Edit.isAbsent() || Part.isContainer() || Part.hasTag() ||
        Part.kind() != P.find(Is).kind())
      return Node::absent();
    if (!Part.isAbsent())
      Edit = withKeyPart(A, Edit, P.steps(), Part);
  }
  return Edit;
}

/// Returns nothing if the two must be compared by position.
std::optional<Node> Differ::diffByKey(Node From, Node To) {
  StringRef Operator = findLabel(From.tag(), "key").Text;
  if (Operator.empty() || Operator != findLabel(To.tag(), "key").Text)
    return std::nullopt;
  std::optional<KeyedList> Old = KeyedList::read(From),
                           New = KeyedList::read(To);
  if (!Old || !New)
    return std::nullopt;
  ListKey &By = Old->By;
  bool HasOnePath = By.paths().size() == 1;
  KeySteps Key = By.paths()[0].steps();

  // Either side of a change may be absent.
  std::vector<std::tuple<std::string, Node, Node>> Changes;
  for (Node Element : From.elements()) {
    Node Name = By.of(Element);
    size_t Index = New->find(Name);
    Node Other =
        Index == Node::NotFound ? Node::absent() : To.elements()[Index];
    if (Other.isAbsent() || Classes.of(Element) != Classes.of(Other))
      Changes.emplace_back(keyAsWritten(Name), Element, Other);
  }
  for (Node Element : To.elements())
    if (Node Name = By.of(Element); Old->find(Name) == Node::NotFound)
      Changes.emplace_back(keyAsWritten(Name), Node::absent(), Element);

  // Such a path reads an element's own tag, which `!insert` would displace.
  bool ReadsTag = !Key.empty() && Key[0].Kind == PathStep::Keyed;
  for (const auto &[Text, Was, Is] : Changes)
    if (Was.isAbsent() || Is.isAbsent()
            ? ReadsTag || !tagFitsArgument(Was) || !tagFitsArgument(Is)
            : HasOnePath && !canNameKey(Was, Is, Key))
      return std::nullopt;

  llvm::stable_sort(Changes, [](const auto &Left, const auto &Right) {
    return std::get<0>(Left) < std::get<0>(Right);
  });
  SmallVector<Node, 4> Edits;
  for (const auto &[Text, Was, Is] : Changes) {
    Edits.push_back(Was.isAbsent()  ? whole("insert", Is)
                    : Is.isAbsent() ? whole("delete", Was)
                    : HasOnePath    ? diffWithKey(Was, Is, Key)
                                 : withKeyParts(A, diff(Was, Is), Was, Is, By));
    if (Edits.back().isAbsent())
      return std::nullopt;
  }
  return inPlace(From, To, makeArray(A, Edits), Operator);
}

Node Differ::diffArrays(Node From, Node To) {
  std::optional<Node> Keyed = diffByKey(From, To);
  return Keyed ? *Keyed : diffByPosition(From, To);
}

Node Differ::diff(Node From, Node To) {
  checkStack();
  if (From.kind() != To.kind() || !canRetag(From, To))
    return makeReplacement(A, From, To);
  if (From.isArray())
    return diffArrays(From, To);
  if (From.isObject() && haveSameShape(From, To))
    return diffObjects(From, To);
  if (From.isObject() ? Classes.of(From.bare()) == Classes.of(To.bare())
                      : equalValues(From, To))
    return inPlace(From, To, makeArray(A, {}));
  return From.isString() ? diffStrings(From, To) : makeReplacement(A, From, To);
}

Node tony::diffNodes(Arena &A, Node From, Node To, IsOperatorFn IsOperator) {
  return Differ(A, IsOperator).diff(From, To);
}
