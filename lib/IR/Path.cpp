//===- Path.cpp - Following paths through a tree --------------------------===//

#include "tony/IR/Path.h"
#include "tony/IR/Diagnostic.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Tag.h"

using namespace tony;

std::optional<Path> tony::keyPathOf(StringRef Tag) {
  Label Key = findLabel(Tag, "key");
  SmallVector<StringRef, 2> Arguments = Key.arguments();
  if (Key.Text.empty() || Arguments.size() > 1)
    return std::nullopt;
  try {
    return Path::parse(Arguments.empty() ? "" : Arguments[0]);
  } catch (const Failure &) {
    return std::nullopt;
  }
}

std::optional<Path> tony::stepKeyOf(Node List) {
  if (findLabel(List.tag(), "key").Text.empty())
    return Path::parse("name");
  return keyPathOf(List.tag());
}

static bool hasText(Node Key, StringRef Text) {
  switch (Key.kind()) {
  case Kind::Null:
    return Text == "null";
  case Kind::Bool:
    return Text == (Key.getBool() ? "true" : "false");
  case Kind::Int:
    return Text == std::to_string(Key.getInt());
  case Kind::Float: {
    double Value = 0;
    return Text.find_first_of(".eE") != StringRef::npos &&
           !Text.getAsDouble(Value) && Value == Key.getFloat();
  }
  case Kind::BigNumber:
    return Text == Key.getBigNumber();
  case Kind::String:
    return Text == Key.getString();
  default:
    return false;
  }
}

static size_t findKeyed(Node List, StringRef Text) {
  checkStack();
  if (std::optional<Path> KeyPath = stepKeyOf(List))
    for (size_t I = 0; I != List.size(); ++I)
      if (hasText(KeyPath->find(List.elements()[I]), Text))
        return I;
  return Node::NotFound;
}

/// The index of the child that \p Step, which is no wildcard, names.
static size_t findChild(const PathStep &Step, Node Container) {
  if (Step.Kind == PathStep::Field || Step.Kind == PathStep::IntKey)
    return Container.isObject() ? Container.find(Step.Name) : Node::NotFound;
  if (!Container.isArray())
    return Node::NotFound;
  if (Step.Kind == PathStep::Keyed)
    return findKeyed(Container, Step.Name);
  return Step.Position < Container.size() ? Step.Position : Node::NotFound;
}

/// Whether the wildcard \p Form names the child at \p Index.
static bool takesChild(PathStep::Form Form, Node Container, size_t Index) {
  if (Container.isArray())
    return Form == PathStep::AllElements || Form == PathStep::Descendants;
  Entry Child = Container.entries()[Index];
  if (Form == PathStep::AllIntKeys)
    return Child.Key.has(Node::IntKey);
  return Form != PathStep::AllElements && !Child.isMerge();
}

void tony::forEachChild(const PathStep &Step, Node Container,
                        function_ref<void(size_t)> Visit) {
  if (!Step.isWildcard()) {
    if (size_t Index = findChild(Step, Container); Index != Node::NotFound)
      Visit(Index);
  } else if (Container.isContainer()) {
    for (size_t I = 0, Size = Container.size(); I != Size; ++I)
      if (takesChild(Step.Kind, Container, I))
        Visit(I);
  }
}

namespace {

/// Each function returns false once the visitor has asked to stop.
struct Walker {
  function_ref<bool(Node, ArrayRef<Node>)> Visit;
  SmallVector<Node, 16> Keys;

  bool enter(Node Container, size_t Index, ArrayRef<PathStep> Steps) {
    Keys.push_back(keyAt(Container, Index));
    bool GoOn = walk(childAt(Container, Index), Steps);
    Keys.pop_back();
    return GoOn;
  }

  bool walk(Node At, ArrayRef<PathStep> Steps) {
    if (Steps.empty())
      return Visit(At, Keys);
    checkStack();
    const PathStep &Step = Steps.front();
    ArrayRef<PathStep> Rest = Steps.drop_front();
    if (!Step.isWildcard()) {
      size_t Index = findChild(Step, At);
      return Index == Node::NotFound || enter(At, Index, Rest);
    }
    if (Step.Kind == PathStep::Descendants) {
      if (!walk(At, Rest))
        return false;
      Rest = Steps;
    }
    for (size_t I = 0, Size = At.isContainer() ? At.size() : 0; I != Size; ++I)
      if (takesChild(Step.Kind, At, I) && !enter(At, I, Rest))
        return false;
    return true;
  }
};

} // namespace

bool Path::hasWildcard() const {
  return llvm::any_of(Steps, [](const PathStep &S) { return S.isWildcard(); });
}

void Path::forEach(Node Start,
                   function_ref<bool(Node, ArrayRef<Node>)> Visit) const {
  if (!Start.isAbsent())
    Walker{Visit}.walk(Start, Steps);
}

Node Path::find(Node Start) const {
  if (hasWildcard()) {
    Node First = Node::absent();
    forEach(Start, [&](Node Found, ArrayRef<Node>) {
      First = Found;
      return false;
    });
    return First;
  }
  for (const PathStep &Step : Steps) {
    size_t Index = findChild(Step, Start);
    if (Index == Node::NotFound)
      return Node::absent();
    Start = childAt(Start, Index);
  }
  return Start;
}
