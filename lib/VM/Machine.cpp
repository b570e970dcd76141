//===- Machine.cpp - One thread's state -----------------------------------===//

#include "tony/VM/Machine.h"
#include "Interpreter.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Merge.h"

#include "tony/IR/Draft.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tony;
using llvm::SaveAndRestore;

Machine::Machine(Runtime &Run, Arena &Memory) : Run(Run), Memory(Memory) {}

Machine::~Machine() = default;

Node Machine::call(Node Function, ArrayRef<Node> Args) {
  SaveAndRestore<const uint32_t *> KeepSite(Site);
  return Interpreter::run(*this, Function, Args);
}

Node Machine::evaluate(Node Function, Cell &At, ArrayRef<Node> Args) {
  auto Clamp = [](uint64_t N) {
    return int64_t(std::min<uint64_t>(N, INT64_MAX));
  };
  SaveAndRestore<Cell *> Move(Here, &At);
  SaveAndRestore<Budget> Fresh(Left,
                               {Clamp(Run.Max.Steps), Clamp(Run.Max.Elements)});
  SaveAndRestore<uint64_t> Deeper(Depth, Depth + 1);
  checkDepth();
  int64_t Steps = Left.Steps;
  Draft *Open = Drafting;
  SaveAndRestore<Draft *> Outside(Drafting, nullptr);
  Node Result = call(Function, Args);
  if (Open && (Result.isContainer() || Result.kind() > Kind::Object))
    Open->release();
  Work += Steps - Left.Steps +
          CompiledFunction(Function).code().size() / InstructionHead;
  return Result;
}

void Machine::beforeEffect() {
  if (Restrained != Restraint::None)
    throw Handoff{Handoff::Effect};
  if (HasFailed || Run.isCheck()) {
    MissedCommand = true;
    throw Handoff{Handoff::AfterError};
  }
}

void Machine::beforeReading() const {
  if (Restrained != Restraint::None)
    throw Handoff{Handoff::Effect};
  if (HasFailed && MissedCommand)
    throw Handoff{Handoff::AfterError};
}

void Machine::failNoPlace() { fail("there is no environment here"); }

SourceRange Machine::site() const {
  return Site ? rangeOfInstruction(Site) : SourceRange();
}

Diagnostic &Machine::warn(const Twine &Message) {
  return tony::warn(Warnings, site(), Message);
}

Node Machine::readName(StringRef Name, IfAbsent Mode,
                       std::optional<size_t> Slot) {
  SourceRange Range = site();
  Scope &Home = *here().Home;
  Cell &Environment = *Home.Environment;
  Node Value = fieldOfCell(*this, Environment.reference(), Name)
                   .value_or(Node::absent());
  const Scope *Outermost = &Home;
  while (Value.isAbsent() && Outermost->Outer) {
    Outermost = Outermost->Outer;
    Value = fieldOfCell(*this, Outermost->Environment->reference(), Name)
                .value_or(Node::absent());
  }
  if (!Value.isAbsent()) {
    if (Slot && *Slot < Home.Slots.size() && Environment.Home->Owner == this &&
        !Value.has(Node::Waiting))
      Home.Slots[*Slot] = Value;
    return Value;
  }
  // One warning does for a name in a loop.
  if (Mode == IfAbsent::Null || (Mode == IfAbsent::Warn && !Warnings.empty() &&
                                 Warnings.back().Range.Loc == Range.Loc))
    return Node::null();

  // A run may give any number of warnings, so each must be cheap.
  constexpr size_t ManyNames = 1000;
  Node Names = Outermost->Environment->Value;
  bool Searches =
      Mode == IfAbsent::Fail || (Names.isObject() && Names.size() <= ManyNames);
  SmallVector<StringRef> Known;
  for (const Scope *Next = &Home; Searches && Next; Next = Next->Outer)
    llvm::append_range(Known, keyNames(Next->Environment->Value));
  std::string Hint = didYouMean(Name, Known);
  if (Mode == IfAbsent::Fail)
    fail(Range, "the environment has no '" + Name + "'" + Hint);
  tony::warn(Warnings, Range,
             "the environment has no '" + Name + "', so it is nil" + Hint);
  return Node::null();
}

//===--- Matching and patching --------------------------------------------===//

Node Machine::runEdit(Node Function, const EditState &State) {
  SaveAndRestore<EditState> Enter(Edit, State);
  SaveAndRestore<Budget> Unlimited(Left, {});
  Edit.FirstKey = Keys.size();
  auto Leave = llvm::make_scope_exit([&] { Keys.truncate(Edit.FirstKey); });
  try {
    return call(Function, State.Document);
  } catch (Failure &Error) {
    SmallVector<Node, 8> Path;
    if (Edit.Root)
      Path = Edit.Root->keys();
    llvm::append_range(Path, place());
    if (Edit.Subject.loc() || !Path.empty())
      Error.note(Edit.Subject.loc(), "at the node " + formatRootedPath(Path));
    throw;
  }
}

Node Machine::edit(Node Function, Node Document, Node Lifted, Scope &Home,
                   const Scope *Names) {
  SaveAndRestore<bool> Editing(Home.BeingEdited, true);
  return runEdit(
      Function,
      {.Document = Document, .Lifted = Lifted, .Home = &Home, .Names = Names});
}

/// A deletion stays in merged layers for as long as a lower one may turn up.
static Node dropDeletions(Arena &A, Node N) {
  if (!N.isContainer() || !N.has(Node::Waiting) || N.hasCode())
    return N;
  checkStack();
  return mapChildrenKeepingStyle(
      A, N, [&](Node Child, size_t) { return dropDeletions(A, Child); });
}

Node Machine::editAt(Node Function, Node Below, Cell &At) {
  SaveAndRestore<bool> Editing(At.Home->BeingEdited, true);
  return runEdit(Function,
                 {dropDeletions(Memory, Below), Node(), At.Home, &At});
}

Node Machine::callAt(Node Function, Node Child, ArrayRef<Node> Path) {
  size_t OldSize = Keys.size();
  Keys.append(Path.begin(), Path.end());
  Node Result = call(Function, Child);
  Keys.truncate(OldSize);
  return Result;
}

Node Machine::under(Node Key, function_ref<Node()> Body) {
  Keys.push_back(Key);
  Node Result = Body();
  Keys.pop_back();
  return Result;
}

/// The cells on the way down only spell the path. `getpath` starts at the root.
Cell &Machine::cellAtPlace(Node Value) {
  if (!Edit.Home)
    failNoPlace();
  if (!Edit.Root)
    Edit.Root = &setDocument(*this, *Edit.Home, Edit.Document);
  Cell *At = Edit.Root;
  for (Node Key : place())
    At = &makeCellUnder(*this, *At, Key, Node());
  return makeCellBeside(*this, *At, Value);
}

Node Machine::evaluateMarker(Node Function, Cell &At) {
  Node Result = evaluate(Function, At).with(Node::Data);
  return Result.loc() ? Result : Result.withLoc(Function.loc());
}

Node Machine::evaluateAtPlace(Node Value) {
  return Value.has(Node::Waiting) ? force(*this, cellAtPlace(Value)) : Value;
}

Node Machine::settle(Node Value) {
  // A container that is a layer's operator says nothing of what it will give.
  if (!Value.has(Node::Waiting) ||
      (Value.isContainer() && !waitsWith(Value, PatchesArgument)))
    return Value;
  return shapeOf(*this, cellAtPlace(Value));
}

//===--- Budgets ----------------------------------------------------------===//

void Machine::checkDepth() const {
  if (Depth > Run.Max.Depth)
    fail("evaluation nests more than " + Twine(Run.Max.Depth) +
         " deep; -max-depth sets the limit");
}

void Machine::failOutOfSteps() const {
  Failure Error({}, "this takes more than " + Twine(Run.Max.Steps) +
                        " steps; -max-steps sets the limit");
  Error.Cause = Failure::OutOfSteps;
  throw Failure(std::move(Error));
}

void Machine::failOutOfElements() const {
  fail("this builds more than " + Twine(Run.Max.Elements) +
       " elements; -max-elements sets the limit");
}

void Machine::failStringTooLong() const {
  fail("this builds a string of more than " + Twine(Run.Max.StringBytes) +
       " bytes; -max-string sets the limit");
}
