//===- CheckUnsafe.cpp - Find effects, and refuse the denied ones ---------===//
//
// On each function, records the effects of the natives that it calls, and
// whether it reads the document:
//
//   func eval(r0)                       func eval(r0)    ; effects: exec
//     call r1, !exec, "git describe"  ==>  call r1, !exec, "git describe"
//
// At link time, Reachability finds the functions that can run and refuses any
// effect among them that the policy denies. What depends on a computed value,
// such as a path or a loaded document, is left to the VM (VM/Effects.h).
//
//===----------------------------------------------------------------------===//

#include "tony/Lower/CheckUnsafe.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Lower/Passes.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Merge.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/raw_ostream.h"

using namespace tony;

static const NativeInfo *nativeOf(const Op &O, const Registry &Natives) {
  if (O.Code != Opcode::Call && O.Code != Opcode::Operator)
    return nullptr;
  return &Natives.natives()[O.Operands[1].index()];
}

unsigned tony::checkUnsafe(OpFunction &F, PassContext &Context) {
  unsigned Found = 0;
  for (const Op &O : F.Ops) {
    if (const NativeInfo *Native = nativeOf(O, Context.M.Run.Natives)) {
      F.Effects |= Native->Effects;
      Found += Native->Effects != 0;
      if (Native->Traits & NativeInfo::Placed)
        F.Traits |= ReadsDocument;
    }
  }
  return Found;
}

class Reachability::Walker {
public:
  Walker(Machine &M, Node Environment) : M(M), Environment(Environment) {}

  void reach(Node Tree, bool InEnvironment);

  Machine &M;
  std::vector<EffectUse> Uses;
  llvm::SetVector<StringRef> Names;
  bool ReadsAnyName = false;

private:
  void enqueue(Node Tree, bool InEnvironment);
  void visit(Node Function, bool InEnvironment);
  void visitCall(const OpFunction &F, const Op &O, const NativeInfo &Native);
  bool read(Node Value, ArrayRef<StringRef> Path,
            std::optional<size_t> Element = std::nullopt);

  Node Environment;
  SmallVector<std::pair<Node, bool>> Pending;
  llvm::DenseSet<const void *> Seen;
};

void Reachability::Walker::enqueue(Node Tree, bool InEnvironment) {
  if (InEnvironment && Tree.isContainer() &&
      !Seen.insert(Tree.rawAddress()).second)
    return;
  forEachFunction(Tree, [&](Node Function) {
    if (Seen.insert(Function.rawAddress()).second)
      Pending.emplace_back(Function, InEnvironment);
  });
}

/// A queue, since a chain of values that each read the next may be long.
void Reachability::Walker::reach(Node Tree, bool InEnvironment) {
  enqueue(Tree, InEnvironment);
  while (!Pending.empty()) {
    auto [Function, FromEnvironment] = Pending.pop_back_val();
    visit(Function, FromEnvironment);
  }
}

/// Reaches what reading \p Path in \p Value, and then \p Element, may run.
/// Returns whether a plain value settles the read, so that lower layers are not
/// consulted.
bool Reachability::Walker::read(Node Value, ArrayRef<StringRef> Path,
                                std::optional<size_t> Element) {
  checkStack();
  if (Value.is(Kind::Merge))
    return anyLayer(Value,
                    [&](Node Layer) { return read(Layer, Path, Element); });
  size_t Position = Value.isObject() && !Path.empty() && !Value.hasCode()
                        ? Value.find(Path[0])
                        : Node::NotFound;
  if (Position != Node::NotFound)
    return read(Value.entries()[Position].Value, Path.drop_front(), Element);
  if (Path.empty() && Element && Value.isArray() && !Value.hasCode() &&
      *Element < Value.size())
    return read(Value.elements()[*Element], {});
  if (Value.has(Node::Waiting) &&
      (Path.empty() || !Value.isObject() || isDeferred(Value)))
    enqueue(Value, true);
  return !Value.isContainer() && !isDeferred(Value);
}

/// \p Ops starts with a read of a name. The field steps after it that overwrite
/// its register narrow what is read.
static SmallVector<StringRef, 4>
pathRead(const Runtime &Run, const OpFunction &F, ArrayRef<Op> Ops) {
  auto TextOf = [&](Operand O) -> std::optional<StringRef> {
    if (O.isConstant() && F.constant(O).isString())
      return F.constant(O).getString();
    return std::nullopt;
  };
  Operand Register = Ops[0].Operands[0], Name = Ops[0].Operands[1];
  SmallVector<StringRef, 4> Path;
  if (Ops[0].Code == Opcode::EnvSlot)
    Path.push_back(Run.Slots.names()[Name.index()]);
  else if (TextOf(Name))
    Path.push_back(*TextOf(Name));

  if (!Path.empty()) {
    for (const Op &Step : Ops.drop_front()) {
      if (Step.Code != Opcode::Field || Step.Operands[0] != Register ||
          Step.Operands[1] != Register || !TextOf(Step.Operands[2]))
        break;
      Path.push_back(*TextOf(Step.Operands[2]));
    }
  }
  return Path;
}

/// The constant position that the op after those \p Steps takes, if it does.
static std::optional<size_t> elementRead(const OpFunction &F, ArrayRef<Op> Ops,
                                         size_t Steps) {
  if (Steps >= Ops.size() || Ops[Steps].Code != Opcode::Index)
    return std::nullopt;
  Operand Register = Ops[0].Operands[0], Index = Ops[Steps].Operands[2];
  if (Ops[Steps].Operands[0] != Register ||
      Ops[Steps].Operands[1] != Register || !Index.isConstant() ||
      !F.constant(Index).isInt())
    return std::nullopt;
  return F.constant(Index).getInt();
}

void tony::forEachRead(const Runtime &Run, Node Function,
                       function_ref<void(ArrayRef<StringRef>, bool)> Visit) {
  OpFunction F = decodeFunction(Function);
  bool Always = true;
  for (size_t I = 0; I != F.Ops.size(); ++I) {
    const Op &O = F.Ops[I];
    if (O.Code == Opcode::EnvGet || O.Code == Opcode::EnvSlot)
      Visit(pathRead(Run, F, ArrayRef<Op>(F.Ops).drop_front(I)), Always);
    else if (O.Code == Opcode::EnvAll)
      Visit({}, Always);
    Always &= !O.info().Roles.contains('l');
  }
}

void Reachability::Walker::visitCall(const OpFunction &F, const Op &O,
                                     const NativeInfo &Native) {
  for (Effect E : AllEffects)
    if (Native.Effects & E)
      Uses.push_back({E, O.Range, Native.spelling()});
  if (!(Native.Traits & NativeInfo::ReadsPath))
    return;
  Operand Path = O.Operands[2];
  if (!Path.isConstant() || !F.constant(Path).isString())
    Uses.push_back({FileEffect, O.Range, Native.spelling(), /*Possible=*/true});
  else if (leavesRoot(M.Run, pathFromRoot(M.Run, F.constant(Path).getString())))
    Uses.push_back({FileEffect, O.Range, Native.spelling()});
}

void Reachability::Walker::visit(Node Function, bool InEnvironment) {
  OpFunction F = decodeFunction(Function);
  for (size_t I = 0; I != F.Ops.size(); ++I) {
    const Op &O = F.Ops[I];
    const NativeInfo *Native = nativeOf(O, M.Run.Natives);
    if (Native)
      visitCall(F, O, *Native);
    ReadsAnyName |= O.Code == Opcode::EnvAll ||
                    (Native && (Native->Traits & NativeInfo::RunsCode));
    if (O.Code == Opcode::EnvGet || O.Code == Opcode::EnvSlot) {
      ArrayRef<Op> Rest = ArrayRef<Op>(F.Ops).drop_front(I);
      auto Path = pathRead(M.Run, F, Rest);
      if (!Path.empty())
        Names.insert(Path[0]);
      read(Environment, Path, elementRead(F, Rest, Path.size()));
    } else if (O.Code == Opcode::EnvAll ||
               (InEnvironment && Native &&
                (Native->Traits & NativeInfo::Placed) && Native->MinArgs)) {
      // In the environment, `$` is the environment itself.
      read(Environment, {});
    }
  }
  for (Node Constant : F.Constants)
    enqueue(Constant, InEnvironment);
}

Reachability::Reachability(Machine &M, Node Environment)
    : Impl(std::make_unique<Walker>(M, Environment)) {}

Reachability::~Reachability() = default;

void Reachability::reach(Node Tree) { Impl->reach(Tree, false); }

void Reachability::reach(EffectUse Use) {
  Impl->Uses.push_back(std::move(Use));
}

bool Reachability::mayRead(StringRef Name) const {
  return Impl->ReadsAnyName || Impl->Names.count(Name);
}

ArrayRef<StringRef> Reachability::names() const {
  return Impl->Names.getArrayRef();
}

std::vector<EffectUse> Reachability::effects() const {
  // Threads add files in any order, so a position alone would not do.
  auto KeyOf = [&](const EffectUse &Use) {
    const SourceFile *File = Impl->M.Run.Sources.fileOf(Use.Range.Loc);
    return std::tuple(File ? StringRef(File->Name) : "",
                      File ? Use.Range.Loc.Offset - File->Start.Offset : 0,
                      Use.Kind);
  };
  std::vector<EffectUse> Uses = Impl->Uses;
  llvm::stable_sort(Uses,
                    [&](auto &A, auto &B) { return KeyOf(A) < KeyOf(B); });
  auto Same = [&](auto &A, auto &B) { return KeyOf(A) == KeyOf(B); };
  Uses.erase(std::unique(Uses.begin(), Uses.end(), Same), Uses.end());
  return Uses;
}

void Reachability::refuseDenied() const {
  const Runtime &Run = Impl->M.Run;
  std::vector<EffectUse> Uses = effects();
  if (Run.Instrumentation && Run.Instrumentation->printsAfter("check-unsafe")) {
    *Run.Instrumentation->Printed
        << "; after check-unsafe: reachable effects\n";
    printEffects(*Run.Instrumentation->Printed, Uses, Run);
  }
  for (const EffectUse &Use : Uses)
    if ((Run.Denied & Use.Kind) && !Use.Possible)
      fail(Use.Range, describeRefusal("'" + Use.Subject + "'", Use.Kind));
}

void tony::printEffects(raw_ostream &OS, ArrayRef<EffectUse> Uses,
                        const Runtime &Run) {
  for (const EffectUse &Use : Uses) {
    OS << Run.Sources.describe(Use.Range.Loc) << ": " << nameOf(Use.Kind)
       << ": " << Use.Subject;
    if (Use.Possible)
      OS << ", if its computed path leaves the root";
    else if (Run.Denied & Use.Kind)
      OS << " (denied)";
    OS << '\n';
  }
}
