//===- Cell.cpp - Nodes at a place, evaluated on demand -------------------===//

#include "Resolve.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Merge.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/ScopeExit.h"

using namespace tony;

namespace {
/// The children that were read before their parent's shape was known.
struct EarlyChildren
    : llvm::DenseMap<std::pair<const Cell *, StringRef>, Cell *> {};
} // namespace

SmallVector<Node, 8> Cell::keys() const {
  SmallVector<Node, 8> Keys;
  for (const Cell *C = this; C->Parent; C = C->Parent)
    Keys.push_back(C->Key);
  std::reverse(Keys.begin(), Keys.end());
  return Keys;
}

std::string Cell::describe() const {
  return Home->ShowsRoot || !Parent ? formatRootedPath(keys())
                                    : formatPath(keys());
}

static Cell &makeCell(Machine &M, Cell *Parent, Scope &Home, Node Key,
                      Node Value) {
  Cell &C = *M.Memory.create<Cell>(Parent, &Home, Key, Value);
  C.State = Value.has(Node::Waiting) ? Cell::New : Cell::Done;
  return C;
}

Cell &tony::makeCellUnder(Machine &M, Cell &Parent, Node Key, Node Value) {
  Cell &C = makeCell(M, &Parent, *Parent.Home, Key, Value);
  C.Loads = Parent.Loads;
  return C;
}

Cell &tony::makeCellBeside(Machine &M, const Cell &At, Node Value) {
  Cell &C = makeCell(M, At.Parent, *At.Home, At.Key, Value);
  C.Loads = At.Loads;
  return C;
}

Cell &tony::setDocument(Machine &M, Scope &Home, Node Document) {
  Home.Document = &makeCell(M, nullptr, Home, Node(), Document);
  return *Home.Document;
}

//===--- Forcing ----------------------------------------------------------===//

/// Evaluates the keys of the object in \p C, which may read its other entries.
static Node resolveWaitingKeys(Machine &M, Cell &C) {
  ObjectBuilder Result;
  Node Object = C.Value;
  for (auto [Written, Value] : Object.entries()) {
    Node Key = Written;
    if (Key.has(Node::Waiting))
      Key = Node::string(
          force(M, makeCellUnder(M, C, Key.bare(), Key)).getString(),
          Key.loc());
    if (Result.insert(Key, Value))
      continue;
    Failure Error(Key.loc(), "two keys of this mapping become equal");
    Error.note(Result.find(Key.getString())->Key.loc(),
               "the other key is here");
    throw Failure(std::move(Error));
  }
  return inheritAttachments(M.Memory, Object, Result.finish(M.Memory));
}

Node tony::shapeOf(Machine &M, Cell &C) {
  if (C.State >= Cell::Shaped)
    return C.Value;
  requireOwnership(M, C);
  if (C.State == Cell::Running)
    failCycle(M, C);

  if (C.HasFailed && M.HasFailed)
    throw Handoff{Handoff::AfterError};

  // A handoff or a caught failure leaves the cell ready to be tried again.
  Cell::Progress Reached = Cell::New;
  auto Record = llvm::make_scope_exit([&] {
    C.State = Reached;
    C.HasFailed = Reached == Cell::New && M.HasFailed &&
                  M.Restrained != Restraint::NoCells;
  });
  C.State = Cell::Running;
  Node Shape = resolveShape(M, C, C.Value);
  // Copying a container drops its deletions.
  if (Shape.isContainer() && Shape.has(Node::Waiting))
    Shape = mapChildrenKeepingStyle(M.Memory, Shape,
                                    [](Node Child, size_t) { return Child; });
  C.Value = Shape.isContainer() ? Shape : Shape.without(Node::Waiting);
  if (hasWaitingKey(Shape))
    C.Value = resolveWaitingKeys(M, C);
  C.State = Reached = C.Value.has(Node::Waiting) ? Cell::Shaped : Cell::Done;
  if (LLVM_UNLIKELY(C.Home->Watcher))
    C.Home->Watcher->shaped(M, C);
  return C.Value;
}

Node tony::force(Machine &M, Cell &C) {
  Node Shape = shapeOf(M, C);
  if (C.State == Cell::Done)
    return Shape;
  requireOwnership(M, C);
  Node Value =
      mapChildrenKeepingStyle(M.Memory, Shape, [&](Node Child, size_t I) {
        return Child.has(Node::Waiting) ? force(M, childAt(M, C, I)) : Child;
      });
  // An operator removed a child, so the positions have moved.
  if (Value.size() != Shape.size())
    C.Children = nullptr;
  C.Value = Value.without(Node::Waiting);
  C.State = Cell::Done;
  return C.Value;
}

//===--- Children ---------------------------------------------------------===//

Cell &tony::childAt(Machine &M, Cell &C, size_t Index) {
  Node Shape = shapeOf(M, C);
  Node Value = childAt(Shape, Index);
  if (C.Children && C.Children[Index])
    return *C.Children[Index];
  requireOwnership(M, C);
  if (!C.Children) {
    C.Children = M.Memory.allocate<Cell *>(Shape.size());
    std::fill_n(C.Children, Shape.size(), nullptr);
  }
  Node Key = keyAt(Shape, Index);
  Cell *Early = C.HasEarlyChildren && Key.isString()
                    ? M.local<EarlyChildren>().lookup({&C, Key.getString()})
                    : nullptr;
  C.Children[Index] = Early ? Early : &makeCellUnder(M, C, Key, Value);
  return *C.Children[Index];
}

/// Returns what \p Value holds under \p Key, if that can be said before its
/// functions run. What they may add to it is left as a projection.
static std::optional<Node> peek(Arena &A, Node Value, Node Key) {
  checkStack();
  if (Value.isObject()) {
    Node Code = Value.get(Node::Attachment::Code);
    size_t Position = Value.find(Key.getString());
    if (Position == Node::NotFound || !(Code.isNull() || Code.isString()))
      return std::nullopt;
    return Value.entries()[Position].Value;
  }
  if (!Value.is(Kind::Merge))
    return std::nullopt;
  auto [Rule, Operands] = MergeNode(Value);
  if (Rule == MergeRule::Project)
    return std::nullopt;

  SmallVector<Node, 4> Found;
  ArrayRef<Node> Rest = Operands;
  for (; !Rest.empty(); Rest = Rest.drop_back()) {
    if (std::optional<Node> Child = peek(A, Rest.back(), Key))
      Found.push_back(*Child);
    else if (!Rest.back().isObject() || isDeferred(Rest.back()))
      break;
  }
  if (Found.empty())
    return std::nullopt;
  if (!Rest.empty())
    Found.push_back(MergeNode::make(A, MergeRule::Project,
                                    {mergeLayers(A, Rule, Rest), Key}));
  std::reverse(Found.begin(), Found.end());
  return mergeLayers(A, Rule, Found);
}

static Cell *earlyChild(Machine &M, Cell &C, StringRef Name) {
  requireOwnership(M, C);
  auto &Early = M.local<EarlyChildren>();
  if (Cell *Known = Early.lookup({&C, Name}))
    return Known;
  Node Key = makeString(M.Memory, Name);
  std::optional<Node> Value = peek(M.Memory, C.Value, Key);
  if (!Value)
    return nullptr;
  C.HasEarlyChildren = true;
  return Early[{&C, Key.getString()}] = &makeCellUnder(M, C, Key, *Value);
}

/// Whether \p C is a wide map of a front end. Every component of a stack has
/// its own cell for such a map, and taking the shape of each would cost its
/// width.
static bool isWideAndShared(const Cell &C) {
  return C.Home->Front && C.Value.isObject() &&
         C.Value.size() > Node::MaxUnindexed;
}

Cell *tony::childNamed(Machine &M, Cell &C, StringRef Key) {
  Cell *Child = nullptr;
  if (C.State < Cell::Shaped &&
      (C.Value.is(Kind::Merge) || isWideAndShared(C) || hasWaitingKey(C.Value)))
    Child = earlyChild(M, C, Key);
  if (!Child) {
    Node Shape = shapeOf(M, C);
    size_t Position = Shape.isObject() ? Shape.find(Key) : Node::NotFound;
    if (Position == Node::NotFound)
      return nullptr;
    Child = &childAt(M, C, Position);
  }
  return Child->Value.isAbsent() ? nullptr : Child;
}

//===--- Lazy values in registers -----------------------------------------===//

/// The environment's values carry no tags; a document's nodes keep theirs.
static Node valueFor(Machine &M, Node Reference, Node Value) {
  if (Value.isAbsent())
    return Node::null();
  return Reference.has(Node::DocumentNode) ? Value : stripTags(M.Memory, Value);
}

Node tony::forceSlowly(Machine &M, Node Value) {
  if (Value.is(Kind::Cell))
    return valueFor(M, Value, force(M, Cell::of(Value)));
  if (!Value.isContainer())
    return Value;
  M.chargeSteps(Value.size());
  return mapChildren(M.Memory, Value,
                     [&](Node Child, size_t) { return force(M, Child); });
}

Node tony::shapeOf(Machine &M, Node Value) {
  if (!Value.is(Kind::Cell))
    return Value;
  Cell &C = Cell::of(Value);
  Node Shape = shapeOf(M, C);
  if (C.State == Cell::Done)
    return valueFor(M, Value, Shape);
  M.chargeSteps(Shape.size());
  if (!Value.has(Node::DocumentNode))
    Shape = Shape.bare();
  return mapChildren(M.Memory, Shape, [&](Node Child, size_t I) {
    if (!Child.has(Node::Waiting))
      return valueFor(M, Value, Child);
    return childAt(M, C, I).reference(Value.flags(Node::DocumentNode));
  });
}

/// Whether a key of \p Value may be read without running its function.
static bool mayBeReadInPart(Node Value) {
  if (!Value.is(Kind::Merge))
    return Value.isContainer();
  return mayBeReadInPart(MergeNode(Value).Operands.back());
}

std::optional<Node> tony::fieldOfCell(Machine &M, Node Reference,
                                      StringRef Key) {
  Cell &C = Cell::of(Reference);
  if (Reference.has(Node::DocumentNode))
    return memberOfDocumentNode(M, C, Key);

  // A plain value needs no cell, so any thread can read it.
  if (C.Value.isObject() && (C.State >= Cell::Shaped || !C.Value.hasCode()))
    if (Node Value = C.Value.lookup(Key);
        !Value.has(Node::Waiting) &&
        (C.State >= Cell::Shaped || !Value.isAbsent() ||
         !hasWaitingKey(C.Value)))
      return stripTags(M.Memory, Value);

  Cell *Child = childNamed(M, C, Key);
  if (!Child) {
    if (C.State >= Cell::Shaped && !C.Value.isObject())
      return std::nullopt;
    return Node::absent();
  }
  // Any use of a function's result needs the function, so it runs now, in the
  // order in which the operands are written.
  if (Child->State < Cell::Shaped && !mayBeReadInPart(Child->Value))
    shapeOf(M, *Child);
  if (Child->State == Cell::Done)
    return stripTags(M.Memory, Child->Value);
  return Child->reference();
}
