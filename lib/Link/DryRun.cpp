//===- DryRun.cpp - Following cells to the code that they need ------------===//
//
// Which of two layers is needed may hang on a template, so this evaluates. A
// function with an effect is noted and stopped. What has no effect is done, and
// stays done for the real run.
//
// A stopped function still needs what it reads, and a stopped merge needs the
// entries above it. What lies beneath it, or behind a branch, is only possible.
//
//===----------------------------------------------------------------------===//

#include "tony/IR/NodeUtils.h"
#include "tony/Link/Reachability.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/FrontEnd.h"
#include "tony/VM/Merge.h"

#include "llvm/Support/SaveAndRestore.h"

#include <deque>

using namespace tony;

class Reachability::DryRun {
public:
  explicit DryRun(Reachability &Reached) : Reached(Reached), M(Reached.M) {}

  void run(ArrayRef<Cell *> Outputs);

private:
  /// A cell may be needed, or its shape is sure to be, or all of it is.
  enum Need : uint8_t { Possible, Shape, Whole };

  void add(Cell &C, Need How);
  void watch(Cell &At, Node Waiting, Ending How);
  void visit(Cell &C, Need How);
  void addParts(Cell &C, Need How);
  void addReads(Cell &At, Node Waiting, Need How);

  Reachability &Reached;
  Machine &M;
  std::deque<std::pair<Cell *, Need>> Pending;
  llvm::DenseSet<std::pair<Cell *, unsigned>> Added;
  /// What happened during the latest visit.
  SmallVector<std::pair<Cell *, Node>> Stopped;
  bool FailedToCompile = false;
};

static bool isPlainMap(Node N) { return N.isObject() && !isDeferred(N); }

void Reachability::DryRun::add(Cell &C, Need How) {
  if (C.State != Cell::Done && (Reached.ListsPossible || How != Possible) &&
      Added.insert({&C, How}).second)
    Pending.emplace_back(&C, How);
}

void Reachability::DryRun::watch(Cell &At, Node Waiting, Ending How) {
  Node Code;
  FailedToCompile |= !attempt(M, Restraint::NoEffects, [&] {
                        Code = compiledCodeOf(M, *At.Home, Waiting);
                      }).isDone();
  // A node that nobody wrote is a part of the front end, and has no effect.
  if (How == Ending::Failed || !Code.is(Kind::Function) ||
      !Waiting.tagRange().Loc)
    return;
  if (How == Ending::HandedOff)
    Stopped.emplace_back(&At, Waiting);
  if (Reached.Seen.count(Code.rawAddress()))
    return;
  Reached.reach(Code);
  if (!Reached.ListsPossible)
    return;
  std::string Name = At.describe();
  if (Reached.FunctionsMet.find(Name))
    Name += " (" + M.Run.Sources.describe(Waiting.tagRange().Loc) + ")";
  Reached.FunctionsMet.insert(M.makeString(Name), Code);
}

void Reachability::DryRun::addReads(Cell &At, Node Waiting, Need How) {
  Scope &Home = scopeFor(At, Waiting);
  forEachRead(M.Run, compiledCodeOf(M, *At.Home, Waiting),
              [&](ArrayRef<StringRef> Path, bool Always) {
                // If a step of the path is stopped, its cell is the one that is
                // needed.
                Cell *Read = Home.Environment;
                Attempt Walk = attempt(M, Restraint::NoEffects, [&] {
                  for (size_t I = 0; Read && I != Path.size(); ++I)
                    Read = childNamed(M, *Read, Path[I]);
                });
                Walk.keepWarnings(M);
                if (!Read || Walk.Error)
                  return;
                // A map may be read for one key alone, so only its shape is
                // sure to be needed.
                if (Always && How != Possible)
                  add(*Read, Shape);
                add(*Read, Possible);
              });
}

/// Adds what is needed of \p C, whose own shape could not be worked out.
void Reachability::DryRun::addParts(Cell &C, Need How) {
  Node Value = C.Value;
  if (Value.isContainer()) {
    for (size_t I = 0; I != Value.size(); ++I)
      for (Node Part : {keyAt(Value, I), childAt(Value, I)})
        if (Part.has(Node::Waiting))
          add(makeCellUnder(M, C, keyAt(Value, I).bare(), Part),
              How == Shape && !Value.hasCode() ? Possible : How);
  }
  if (!Value.is(Kind::Merge) || MergeNode(Value).Rule == MergeRule::Project)
    return;

  MergeNode Merge(Value);
  Node Top = Merge.Operands.back();
  if (How == Whole && !isDeferred(Top) && Top.isArray())
    add(makeCellBeside(M, C, Top), How);
  if (How == Whole && isPlainMap(Top))
    for (StringRef Key : keyNames(Top))
      if (Cell *Child = childNamed(M, C, Key))
        add(*Child, How);

  SmallVector<Node> Concrete;
  for (Node Operand : Merge.Operands) {
    if (isDeferred(Operand))
      add(makeCellBeside(M, C, Operand), Possible);
    else
      Concrete.push_back(Operand);
  }
  // Lists whose keys wait would not merge.
  if (!Concrete.empty() && llvm::all_of(Concrete, isPlainMap))
    Concrete.assign(1, mergeLayers(M.Memory, Merge.Rule, Concrete));
  for (Node Operand : Concrete)
    add(makeCellBeside(M, C, Operand), Possible);
}

void Reachability::DryRun::visit(Cell &C, Need How) {
  Stopped.clear();
  FailedToCompile = false;
  Attempt Visit = attempt(M, Restraint::NoEffects, [&] {
    Node Value = shapeOf(M, C);
    for (size_t I = 0; How != Shape && Value.isContainer() && I != Value.size();
         ++I)
      if (childAt(Value, I).has(Node::Waiting))
        add(childAt(M, C, I), How);
  });
  // The cells that were finished stay so, and will not warn again.
  Visit.keepWarnings(M);
  // Any other error is left to the real run, which reports it in its turn.
  if (Visit.Error && How != Possible &&
      (Reached.ListsPossible || FailedToCompile))
    throw Failure(*Visit.Error);
  if (Visit.How != Ending::HandedOff)
    return;
  for (auto [At, Waiting] : std::exchange(Stopped, {}))
    addReads(*At, Waiting, How);
  addParts(C, How);
}

void Reachability::DryRun::run(ArrayRef<Cell *> Outputs) {
  auto Watch = [&](Cell &At, Node Waiting, Ending How) {
    watch(At, Waiting, How);
  };
  llvm::SaveAndRestore<decltype(M.WatchCode)> Watching(M.WatchCode, Watch);
  for (Cell *C : Outputs)
    add(*C, Whole);
  Checkpoint Errors(M);
  for (; !Pending.empty(); Pending.pop_front())
    Errors.run([&] { visit(*Pending.front().first, Pending.front().second); });
  Errors.pass();
}

void Reachability::reach(ArrayRef<Cell *> Outputs) {
  attempt(M, Restraint::NoEffects, [&] {
    DryRun(*this).run(Outputs);
  }).replay(M);
}
