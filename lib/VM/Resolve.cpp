//===- Resolve.cpp - Running what a cell waits for ------------------------===//
//
// Three things can hide a node's kind or keys: a function, a Merge node, and a
// `<<` entry that is not evaluated yet. Each step here removes one.
//
//===----------------------------------------------------------------------===//

#include "Resolve.h"
#include "tony/IR/KeyPairing.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/FrontEnd.h"
#include "tony/VM/History.h"
#include "tony/VM/Merge.h"
#include "llvm/ADT/Hashing.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/ScopeExit.h"

using namespace tony;
using Attachment = Node::Attachment;

struct Cell::Memo {
  Memo *Next;
  Node Waiting;
  Node Result;
  Progress State;
};

/// A node of a trie over the bits of a hash, which needs no destructor.
struct Scope::EarlyResult {
  EarlyResult *Below[2];
  const void *Box;
  StringRef Path;
  Node Result;
};

namespace {
/// The code of nodes that were compiled on first use, by the node's box.
struct LateCode : llvm::DenseMap<const void *, Node> {};
} // namespace

void tony::failCycle(const Machine &M, const Cell &C) {
  std::string Path = C.describe(), Loop;
  bool Inside = false;
  for (const Cell *Next : M.Running) {
    Inside = Inside || Next == &C || Next->describe() == Path;
    if (Inside)
      Loop += Next->describe() + " -> ";
  }
  fail("a value needs itself, in the cycle " + Loop + Path);
}

Node tony::compiledCodeOf(Machine &M, const Scope &Home, Node Waiting) {
  Node Code = Waiting.get(Attachment::Code);
  if (!Code.isInt())
    return Code;
  auto &Compiled = M.local<LateCode>();
  if (auto Found = Compiled.find(Waiting.rawAddress()); Found != Compiled.end())
    return Found->second;
  Code = Home.Front ? Home.Front->compile(Waiting)
                    : M.Run.Natives.CompileWaiting(M, Waiting);
  return Compiled[Waiting.rawAddress()] = Code;
}

static Scope::EarlyResult *&slotOfResult(Scope &Home, const void *Box,
                                         StringRef Path) {
  Scope::EarlyResult **Slot = &Home.EarlyResults;
  for (size_t Bits = llvm::hash_combine(Box, Path);
       *Slot && ((*Slot)->Box != Box || (*Slot)->Path != Path); Bits >>= 1)
    Slot = &(*Slot)->Below[Bits & 1];
  return *Slot;
}

/// Runs \p Function, unless a patch has already needed it at this place.
static Node runWithEffects(Machine &M, Cell &At, Node Waiting, Node Function,
                           Node Input) {
  Scope &Home =
      At.Home->Outer && At.Home->Document ? *At.Home->Document->Home : *At.Home;
  std::string Path = At.describe();
  const void *Box = Waiting.rawAddress();
  if (Scope::EarlyResult *Old = slotOfResult(Home, Box, Path))
    return Old->Result;
  Node Result = M.evaluate(Function, At, Input);
  if (Home.BeingEdited)
    slotOfResult(Home, Box, Path) = M.Memory.create<Scope::EarlyResult>(
        Scope::EarlyResult{{}, Box, M.Memory.save(Path), Result});
  return Result;
}

static Node runFunction(Machine &M, Cell &C, Node Waiting, Node Function,
                        Node Below) {
  if (M.Restrained == Restraint::NoCells)
    throw Handoff{Handoff::Unfinished};
  CompiledFunction Code(Function);
  Node Input = Waiting.bare();
  // What the function loads sees its bound names too, so the cell moves for
  // good.
  if (Node Bound = Waiting.get(Attachment::Capture);
      Bound.is(Kind::Cell) && !C.Home->Front)
    C.Home = &withNames(M, *C.Home, *Cell::of(Bound).Home);
  if (!Code.has(PatchesArgument) && Input.has(Node::Waiting))
    Input = force(M, makeCellBeside(M, C, Input));

  M.Running.push_back(&C);
  auto Pop = llvm::make_scope_exit([&] { M.Running.pop_back(); });
  if (Code.has(PatchesArgument))
    return afterOperator(M.Memory, Waiting, Below, M.editAt(Function, Below, C),
                         *C.Home);

  Cell *At = &C;
  if (Scope &Names = scopeFor(C, Waiting); &Names != C.Home) {
    At = &makeCellBeside(M, C, Node());
    At->Home = &Names;
  }
  Node Result = Code.effects()
                    ? runWithEffects(M, *At, Waiting, Function, Input)
                    : M.evaluate(Function, *At, Input);
  C.Computed = true;
  if (!Result.loc())
    Result = Result.withLoc(Waiting.loc());
  Result = afterFunction(M.Memory, Waiting, Result, *At->Home);
  if (!Result.has(Node::Waiting))
    return Result.with(Node::Data);
  // Only a document that was loaded as code still waits.
  if (++C.Loads > std::min<uint64_t>(M.Run.Max.ImportDepth, UINT16_MAX - 1))
    fail(Waiting.tagRange(),
         "loaded documents nest more than " + Twine(M.Run.Max.ImportDepth) +
             " deep, so one may load itself in a cycle; -max-imports sets the "
             "limit");
  return Result;
}

/// Runs the code of \p Waiting, at most once at \p C. \p GetBelow gives what
/// lies under a layer's operator.
static Node runCode(Machine &M, Cell &C, Node Waiting,
                    function_ref<Node()> GetBelow = nullptr) {
  Node Code = compiledCodeOf(M, *C.Home, Waiting);
  if (Code.isString())
    return Waiting.set(M.Memory, Attachment::Code, Node())
        .withTag(M.Memory, Code.getString(), Waiting.tagRange().Loc);
  // The cell's own state covers a function that is the whole of its value.
  if (Waiting.isSame(C.Value))
    return runFunction(M, C, Waiting, Code, Node::absent());

  Cell::Memo *Memo = C.Memos;
  while (Memo && !Memo->Waiting.isSame(Waiting))
    Memo = Memo->Next;
  if (!Memo)
    Memo = C.Memos =
        M.Memory.create<Cell::Memo>(C.Memos, Waiting, Node(), Cell::New);
  if (Memo->State == Cell::Running)
    failCycle(M, C);
  if (Memo->State == Cell::New) {
    Memo->State = Cell::Running;
    Cell::Progress Reached = Cell::New;
    auto Record = llvm::make_scope_exit([&] { Memo->State = Reached; });
    Memo->Result = runFunction(M, C, Waiting, Code,
                               GetBelow ? GetBelow() : Node::absent());
    Reached = Cell::Done;
  }
  return Memo->Result;
}

/// Works out the part of \p Item, at \p C, that \p Steps lead to, and no more.
static Node resolveKey(Machine &M, Cell &C, Node Item,
                       ArrayRef<PathStep> Steps) {
  if (!Item.has(Node::Waiting))
    return Item;
  if (Item.isAbsent())
    return Item.set(M.Memory, Attachment::Capture,
                    resolveKey(M, C, Item.get(Attachment::Capture), Steps));
  if (Steps.empty())
    return force(M, makeCellBeside(M, C, Item));
  Node Shape = resolveShape(M, C, Item);
  size_t Wanted = Node::NotFound;
  forEachChild(Steps[0], Shape, [&](size_t Index) { Wanted = Index; });
  if (Wanted == Node::NotFound)
    return Shape;
  return mapLayer(M.Memory, Shape, [&](Node Child, size_t I) {
    return I != Wanted
               ? Child
               : resolveKey(M, makeCellUnder(M, C, keyAt(Shape, I), Child),
                            Child, Steps.drop_front());
  });
}

/// Works out the keys by which the lowest two of \p Lists pair.
static void resolveKeys(Machine &M, Cell &C, MutableArrayRef<Node> Lists) {
  std::optional<ListKey> Key =
      ListKey::ofTag(Lists.size() > 1 ? Lists[1].tag() : "");
  if (!Key)
    fail("a merge has nothing to wait for");
  for (Node &List : Lists.take_front(2))
    List = mapLayer(M.Memory, List, [&](Node Item, size_t I) {
      for (const Path &P : Key->paths())
        Item = resolveKey(M, makeCellUnder(M, C, Node::integer(I), Item), Item,
                          P.steps());
      return Item;
    });
}

/// Runs the highest function of \p Merge, and merges again.
static Node advanceMerge(Machine &M, Cell &C, Node Merge) {
  checkStack();
  auto [Rule, Operands] = MergeNode(Merge);
  if (Rule == MergeRule::Project)
    return resolveShape(M, *C.Parent, Operands[0])
        .lookup(Operands[1].getString());

  size_t Top = Operands.size() - 1;
  while (Top && !isDeferred(Operands[Top]))
    --Top;
  ArrayRef<Node> Rest = Operands;
  if (waitsWith(Operands[Top], PatchesArgument)) {
    ArrayRef<Node> Below = Rest.take_front(Top);
    MergeRule BelowRule = Rule;
    Operands[Top] = runCode(M, C, Operands[Top], [&] {
      return Below.empty()
                 ? Node::absent()
                 : resolveShape(M, C, mergeLayers(M.Memory, BelowRule, Below));
    });
    Rest = Rest.drop_front(Top);
  } else if (Operands[Top].is(Kind::Merge)) {
    // One step may show the kind, and so spare the functions beneath it.
    Operands[Top] = advanceMerge(M, C, Operands[Top]);
    // A projection that finds no key is no layer, and no deletion either.
    if (Top == 0 && Rest.size() > 1 && Rest[0].isAbsent() &&
        !Rest[0].has(Node::Waiting))
      Rest = Rest.drop_front();
  } else if (isDeferred(Operands[Top])) {
    // Under maps, each function that gives one more shows that the next must
    // run.
    bool IsUnderMap = Operands.back().isBare(Kind::Object);
    Operands[Top] = resolveShape(M, C, Operands[Top]);
    for (; IsUnderMap && Top && Operands[Top].isBare(Kind::Object) &&
           Operands[Top - 1].hasCode() &&
           !waitsWith(Operands[Top - 1], PatchesArgument);
         --Top)
      Operands[Top - 1] = resolveShape(M, C, Operands[Top - 1]);
  } else if (Operands[Top].isArray()) {
    resolveKeys(M, C, Operands);
  }
  return mergeLayers(M.Memory, Rule, Rest);
}

/// Replaces the waiting `<<` entries of \p Object by what they stand for.
static Node spliceMergeEntries(Machine &M, Cell &C, Node Object) {
  ObjectBuilder Result;
  for (Entry E : Object.entries()) {
    if (!E.isMerge() || !E.Key.has(Node::Waiting)) {
      Result.insert(E.Key, E.Value);
      continue;
    }
    bool WasComputed = C.Computed;
    Node Value = resolveShape(M, C, E.Value);
    if (Value.isString())
      Result.insert(E.Key.without(Node::Waiting), Value);
    spliceEntries(Result, Object, Value, E.Value.tagRange(),
                  [&](Node Item) { return resolveShape(M, C, Item); });
    C.Computed = WasComputed;
  }
  return inheritAttachments(M.Memory, Object,
                            makeObject(M.Memory, Result.entries()))
      .with(Object.flags(Node::Bracket));
}

static Node runWaiting(Machine &M, Cell &C, Node Waiting) {
  auto Run = [&] { return runCode(M, C, Waiting); };
  return C.Home->Front ? C.Home->Front->run(C, Waiting, Run) : Run();
}

static Node runWatched(Machine &M, Cell &C, Node Waiting) {
  Node Result;
  Attempt Run =
      attempt(M, Restraint::None, [&] { Result = runWaiting(M, C, Waiting); });
  M.WatchCode(C, Waiting, Run.How);
  Run.replay(M);
  return Result;
}

Node tony::resolveShape(Machine &M, Cell &C, Node Value) {
  checkStack();
  while (Value.has(Node::Waiting)) {
    if (Value.is(Kind::Merge))
      Value = advanceMerge(M, C, Value);
    else if (Value.hasCode())
      Value = M.WatchCode ? runWatched(M, C, Value) : runWaiting(M, C, Value);
    else if (hasWaitingMergeEntry(Value))
      Value = spliceMergeEntries(M, C, Value);
    else
      break;
  }
  return Value;
}
