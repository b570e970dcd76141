//===- Check.cpp - One value on its way through a schema ------------------===//

#include "Schema/Check.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/IR/ValueLints.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Merge.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace tony;
using namespace tony::schema;

namespace {
struct CurrentCheck {
  Check *Is = nullptr;
};
} // namespace

Action Action::ofPart(Arena &A, size_t Index, SourceLoc Loc) {
  return {makeArray(A, Node::integer(int64_t(Index)), Loc)};
}

Check::Check(Machine &M, CompiledSchema Schema, Node Document,
             const SchemaCheck &How)
    : M(M), Schema(Schema), Parts(Schema.parts()), Document(Document), How(How),
      Outer(std::exchange(M.local<CurrentCheck>().Is, this)),
      Now{Schema.mostFaults()} {}

Check::~Check() { M.local<CurrentCheck>().Is = Outer; }

Check &Check::of(Machine &M) {
  Check *Current = M.local<CurrentCheck>().Is;
  if (!Current)
    fail("no schema is being checked");
  return *Current;
}

//===--- Walking ----------------------------------------------------------===//

void schema::failTooManyReferences(const Machine &M, SourceLoc Loc) {
  fail(Loc, "the references of this schema nest more than " +
                Twine(M.Run.Max.Depth) + " deep; -max-depth sets the limit");
}

void schema::failLoop(ArrayRef<StringRef> Names, SourceLoc Loc) {
  fail(Loc, "a definition meets itself again on the same node, in the cycle " +
                llvm::join(Names, " -> ") + " -> " + Names[0]);
}

void Check::applyPart(Action What, Node Subject) {
  size_t Part = What.part(), Depth = M.place().size();
  for (size_t I = Running.size(); I != 0 && Running[I - 1].Depth == Depth;
       --I) {
    if (Running.size() - I + 1 >= M.Run.Max.Depth)
      failTooManyReferences(M, What.Tree.loc());
    if (Running[I - 1].Part != Part || !Running[I - 1].Subject.isSame(Subject))
      continue;
    SmallVector<StringRef> Names;
    for (const Entered &Step : ArrayRef<Entered>(Running).drop_front(I - 1))
      Names.push_back(Schema.names()[Step.Part].getString());
    failLoop(Names, What.Tree.loc());
  }
  checkStack();
  Running.push_back({Part, Depth, Subject});
  apply({Parts[Part]}, Subject);
  Running.pop_back();
}

void Check::apply(Action What, Node Subject) {
  if (isOver() || What.takesAll())
    return;
  M.chargeSteps(1);
  if (What.isKinds())
    open(Subject, What);
  else if (What.isPart())
    applyPart(What, Subject);
  else
    M.call(What.Tree, Subject);
}

void Check::applyUnder(Node Key, Action What, Node Child) {
  // Most values are scalars of which only the kind is asked.
  if (What.isKinds() && !Child.has(Node::Waiting) &&
      (What.kinds() & kindOf(Child)) &&
      !(Child.isString() && mayBeYAMLBoolean(Child)))
    return;
  M.under(Key, [&] {
    apply(What, Child);
    return Node();
  });
}

Outcome Check::test(Action What, Node Subject) {
  Trial Before = std::exchange(Now, {.Room = 1, .IsQuiet = true});
  apply(What, Subject);
  Trial Tested = std::exchange(Now, Before);
  if (Tested.Room == 0)
    return {Outcome::Fails, Tested.Progress};
  Now.MetUnknown |= Tested.MetUnknown;
  return {Tested.MetUnknown ? Outcome::Unknown : Outcome::Fits};
}

void Check::forEachChild(Node Container, function_ref<void(Node, Node)> Visit) {
  size_t First = 0, End = Container.size();
  if (size_t Depth = M.place().size();
      Depth < How.Focus.size() && !Now.IsQuiet) {
    Node Key = How.Focus[Depth];
    if (childUnder(Container, Key).isAbsent())
      return;
    First = Key.isString() ? Container.find(Key.getString()) : Key.getInt();
    End = First + 1;
  }
  for (size_t I = First; I != End && !isOver(); ++I)
    if (Node Key = keyAt(Container, I), Child = childAt(Container, I);
        !Key.has(Node::MergeKey) && isPresent(Child))
      Visit(Key, Child);
}

//===--- Values that wait -------------------------------------------------===//

Cell *Check::cellAtPlace() {
  Node Plain = Document;
  ArrayRef<Node> Keys = M.place();
  for (; !Plain.is(Kind::Cell); Keys = Keys.drop_front()) {
    if (Keys.empty())
      return nullptr;
    Plain = childUnder(Plain, Keys[0]);
  }
  Cell *At = &Cell::of(Plain);
  for (Node Key : Keys)
    if (At)
      At = Key.isString() ? childNamed(M, *At, Key.getString())
                          : &childAt(M, *At, Key.getInt());
  return At;
}

/// Of a mapping that lies over a function, the keys that are written are known.
/// Those are given, in a mapping that still has code to say that it may grow.
Node Check::lookWithoutRunning(Cell &C) {
  if (C.State >= Cell::Shaped)
    return C.Value;
  if (C.State == Cell::New &&
      (C.Value.isContainer() || C.Value.is(Kind::Merge)) &&
      attempt(M, Restraint::NoCells, [&] { shapeOf(M, C); }).isDone())
    return C.Value;

  ObjectBuilder Known;
  if (C.Value.is(Kind::Merge))
    anyLayer(C.Value, [&](Node Layer) {
      if (!Layer.isObject() || isDeferred(Layer))
        return true;
      for (Entry E : Layer.entries())
        attempt(M, Restraint::NoCells, [&] {
          if (Cell *Child = childNamed(M, C, E.name()))
            Known.insert(E.Key, Child->reference());
        });
      return false;
    });
  Now.MetUnknown = true;
  if (Known.entries().empty())
    return Node::absent();
  return Known.finish(M.Memory, C.Value.loc())
      .set(M.Memory, Node::Attachment::Code, Node::boolean(true));
}

/// Returns the shape of \p Subject, or Absent if it is unknown or removed.
Node Check::look(Node Subject) {
  if (LLVM_LIKELY(!Subject.has(Node::Waiting)))
    return Subject;
  // This is a shape that was given before.
  if (Subject.isContainer() &&
      (Subject.get(Node::Attachment::Code).isBool() ||
       (!isDeferred(Subject) && !hasWaitingKey(Subject))))
    return Subject;
  if (Cell *At = cellAtPlace())
    return How.RunsFunctions ? shapeOf(M, *At) : lookWithoutRunning(*At);
  Now.MetUnknown = true;
  return Node::absent();
}

Node Check::open(Node Subject, Action Wanted) {
  Node Shape = Wanted.takesNone() ? Subject : look(Subject);
  if (Shape.isAbsent())
    return Shape;
  bool IsOldBoolean = How.ReadsOldBooleans && isBooleanInOldYAML(Shape);
  if (Wanted.kinds() & (IsOldBoolean ? KindSet(BoolBit) : kindOf(Shape)))
    return Shape;
  // Where the server only looks for unknown keys, all of a stray mapping's are.
  bool HasStrayKeys = How.InStatus == SchemaFault::UnknownKey &&
                      Shape.isObject() && !Shape.empty();
  refuse(HasStrayKeys ? SchemaFault::UnknownKey : SchemaFault::WrongKind,
         Shape.loc(), Wanted.Tree.loc(), [&]() -> std::string {
           if (Wanted.takesNone())
             return "no value is allowed here";
           std::string Expected = "expected " + describeKinds(Wanted.kinds());
           if (IsOldBoolean)
             return Expected + ", but Kubernetes reads this word as a boolean" +
                    (Wanted.kinds() & StringBit ? "; put it in quotes" : "");
           return Expected + ", found " + describe(Shape).str();
         });
  return Node::absent();
}

Node Check::withAllKeys(Node Shape) {
  if (!Shape.hasCode())
    return Shape;
  Now.MetUnknown = true;
  return Node::absent();
}

Node Check::whole(Node Subject) {
  Node Shape = withAllKeys(look(Subject));
  if (!Shape.isContainer() || !Shape.has(Node::Waiting))
    return Shape;
  checkStack();
  bool MetBefore = std::exchange(Now.MetUnknown, false);
  Node Value = mapChildren(M.Memory, Shape, [&](Node Child, size_t I) {
    return Now.MetUnknown || Child.isAbsent()
               ? Child
               : M.under(keyAt(Shape, I), [&] { return whole(Child); });
  });
  Value = Now.MetUnknown ? Node::absent() : Value.without(Node::Waiting);
  Now.MetUnknown |= MetBefore;
  return Value;
}

Node schema::asJSONValue(Arena &A, Node Value) {
  Value = Value.bare();
  if (Value.isFloat() && kindOf(Value) == WholeFloatBit &&
      std::abs(Value.getFloat()) < 0x1p63)
    return Node::integer(int64_t(Value.getFloat()), Value.loc());
  if (!Value.isContainer())
    return Value;
  checkStack();
  return mapChildren(A, Value,
                     [&](Node Child, size_t) { return asJSONValue(A, Child); });
}

//===--- Faults -----------------------------------------------------------===//

/// The position of the last node that has one, on the way to the place.
SourceLoc Check::locOfPlace() const {
  Node Value = Document;
  SourceLoc Loc = Value.loc() ? Value.loc() : How.Place;
  for (Node Key : M.place()) {
    Value =
        childUnder(Value.is(Kind::Cell) ? Cell::of(Value).Value : Value, Key);
    Loc = Value.loc() ? Value.loc() : Loc;
  }
  return Loc;
}

Diagnostic *Check::refuse(SchemaFault What, SourceLoc At, SourceLoc Rule,
                          function_ref<std::string()> Describe) {
  ArrayRef<Node> Place = M.place();
  if (isOver())
    return nullptr;
  if (Now.IsQuiet) {
    Now.Room = 0;
    Now.Progress = 2 * Place.size() + (What != SchemaFault::WrongKind);
    return nullptr;
  }
  if (What > How.InStatus && !Place.empty() &&
      equalValues(Place[0], Node::string("status")))
    return nullptr;

  SmallVector<Node, 8> Keys(How.Prefix.begin(), How.Prefix.end());
  llvm::append_range(Keys, Place);
  Diagnostic Error(Severity::Error, At ? At : locOfPlace(),
                   (Keys.empty() ? "$" : formatPath(Keys)) + ": " + Describe());
  if (llvm::any_of(Faults, [&](const Diagnostic &Earlier) {
        return Earlier.Message == Error.Message;
      }))
    return nullptr;
  if (Rule)
    Error.note(Rule, "the schema says so here");
  if (--Now.Room == 0 && Faults.size() > 1)
    Error.note("there may be more faults after this one");
  return &Faults.emplace_back(std::move(Error));
}

void Check::noteNearest(Action What, Node Subject) {
  Diagnostics Earlier = std::exchange(Faults, {});
  Trial Before = std::exchange(Now, {.Room = 1});
  apply(What, Subject);
  Now = Before;
  Diagnostics Found = std::exchange(Faults, std::move(Earlier));
  if (Found.empty())
    return;
  // Where alternatives nest, the innermost has the most to say.
  constexpr StringLiteral Lead = "in the nearest alternative, ";
  Diagnostic::Note Nearest{Found[0].Range, Lead.str() + Found[0].Message};
  for (const Diagnostic::Note &Inner : Found[0].Notes)
    if (startsWith(Inner.Message, Lead))
      Nearest = Inner;
  Faults.back().Notes.push_back(std::move(Nearest));
}

Diagnostics tony::checkSchema(Machine &M, CompiledSchema Schema, Node Value,
                              const SchemaCheck &How) {
  Check Running(M, Schema, Value, How);
  // A schema has no markers, so it reads no name.
  Scope Nowhere;
  M.edit(Schema.entry(), Value, Node(), Nowhere);
  return Running.takeFaults();
}

void tony::failOnFaults(Diagnostics Faults, StringRef Name) {
  if (Faults.empty())
    return;
  for (Diagnostic &Fault : Faults)
    if (!Name.empty())
      Fault.Message.insert(0, Name.str() + ": ");
  Failure Error(std::move(Faults[0]));
  Error.Cause = Failure::BrokenRule;
  std::move(Faults.begin() + 1, Faults.end(), std::back_inserter(Error.Later));
  throw Failure(std::move(Error));
}
