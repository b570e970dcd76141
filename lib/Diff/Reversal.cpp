//===- Reversal.cpp - The patch that undoes a diff ------------------------===//

#include "DiffParts.h"
#include "tony/Diff/Diff.h"
#include "tony/IR/Diagnostic.h"
#include "tony/IR/KeyPairing.h"
#include "tony/IR/Path.h"
#include "tony/IR/Tag.h"

using namespace tony;

[[noreturn]] static void failIrreversible(Node Part, const Twine &What) {
  fail(Part.tagRange(), "cannot reverse " + What +
                            ": a diff never holds that, and the patch "
                            "does not say what was there before");
}

/// Returns the opposite of an operator that changes a tag, or "" for any other.
static std::string reverseTagOperator(Node Part, Label L) {
  if (L.Name != "addtag" && L.Name != "rmtag" && L.Name != "retag")
    return "";
  SmallVector<StringRef, 2> Tags = L.arguments();
  if (L.Name == "retag") {
    if (Tags.size() != 2)
      fail(Part.tagRange(), "'!retag' takes two arguments");
    return ("retag(" + Tags[1] + "," + Tags[0] + ")").str();
  }
  if (Tags.size() != 1)
    fail(Part.tagRange(), "'!" + L.Name + "' takes one argument");
  return ((L.Name == "addtag" ? "rmtag(" : "addtag(") + Tags[0] + ")").str();
}

namespace {

/// Within an element of a keyed list, the steps that remain to each part of its
/// key.
using KeyParts = ArrayRef<ArrayRef<PathStep>>;

struct Reverser {
  Arena &A;
  IsOperatorFn IsOperator;

  Node retagged(Node Part, const Twine &Tag) const {
    return Part.withTag(A, A.save(Tag.str()), Part.tagRange().Loc);
  }
  void requireData(Node Part, StringRef Chain) const;
  Node reverseReplacement(Node Part) const;
  Node reverseOperand(Node Part, Label Operator, KeyParts Key) const;
  Node reverse(Node Part, KeyParts Key = {}) const;
};

} // namespace

void Reverser::requireData(Node Part, StringRef Chain) const {
  while (!Chain.empty()) {
    StringRef Name = takeLabel(Chain).Name;
    if (Name == "raw")
      return;
    if (IsOperator(Name))
      failIrreversible(Part, "'!" + Name + "'");
  }
}

Node Reverser::reverseReplacement(Node Part) const {
  if (!isFromAndTo(Part))
    fail(Part.tagRange(), "'!replace' needs an object with 'from' and 'to'");
  return mapChildrenKeepingStyle(A, Part, [&](Node, size_t Index) {
    return Part.entries()[1 - Index].Value;
  });
}

/// \p Operator is `!key`, an edit by position, or none.
Node Reverser::reverseOperand(Node Part, Label Operator, KeyParts Key) const {
  if (Operator.Name == "key") {
    std::optional<ListKey> By = ListKey::ofTag(Operator.Text);
    if (!By || !Part.isArray())
      fail(Part.tagRange(), "'!key' needs a path and an array");
    SmallVector<ArrayRef<PathStep>, 2> Parts;
    for (const Path &P : By->paths())
      Parts.push_back(P.steps());
    return mapChildrenKeepingStyle(
        A, Part, [&](Node Element, size_t) { return reverse(Element, Parts); });
  }
  if (!Part.isObject())
    failIrreversible(Part, describe(Part) + " in this place");
  return mapChildrenKeepingStyle(A, Part, [&](Node Value, size_t Index) {
    Entry E = Part.entries()[Index];
    if (E.isMerge())
      failIrreversible(E.Key, "a merge key");
    SmallVector<ArrayRef<PathStep>, 2> Below;
    for (ArrayRef<PathStep> Steps : Key)
      if (Steps.front().Name == E.name())
        Below.push_back(Steps.drop_front());
    return reverse(Value, Below);
  });
}

Node Reverser::reverse(Node Part, KeyParts Key) const {
  StringRef Tag = Part.tag(), Rest = Tag;
  Label First = takeLabel(Rest);
  if (First.Name == "insert" || First.Name == "delete") {
    requireData(Part, Rest);
    return retagged(Part, (First.Name == "insert" ? "delete" : "insert") +
                              Tag.substr(First.Name.size()));
  }
  if (Tag == "replace")
    return reverseReplacement(Part);

  if (llvm::any_of(Key,
                   [](ArrayRef<PathStep> Steps) { return Steps.empty(); })) {
    std::string Opposite = reverseTagOperator(Part, First);
    requireData(Part, Opposite.empty() ? Tag : Rest);
    if (Opposite.empty())
      return Part;
    return retagged(Part, Opposite + Tag.substr(First.Text.size()));
  }

  // What is left is at most one tag operator and one edit, in either order.
  std::string Chain;
  Label Edit;
  bool ChangesTag = false;
  for (Rest = Tag; !Rest.empty();) {
    Label L = takeLabel(Rest);
    std::string Opposite = reverseTagOperator(Part, L);
    if (!Opposite.empty() && !ChangesTag)
      ChangesTag = true;
    else if (Edit.Text.empty() &&
             (L.Name == "key" || L.Name == "arraydiff" || L.Name == "strdiff"))
      Edit = L;
    else
      failIrreversible(Part, "'!" + L.Name + "'");
    appendLabels(Chain, Opposite.empty() ? L.Text : StringRef(Opposite));
  }
  if (!ChangesTag)
    return reverseOperand(Part, Edit, Key);
  bool OnlyTag = Part.isNull() && Edit.Text.empty();
  return retagged(OnlyTag ? Part : reverseOperand(Part, Edit, Key), Chain);
}

Node tony::reverseDiff(Arena &A, Node Diff, IsOperatorFn IsOperator) {
  return Diff.isAbsent() ? Diff : Reverser{A, IsOperator}.reverse(Diff);
}
