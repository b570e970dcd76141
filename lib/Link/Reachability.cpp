//===- Reachability.cpp - Following code to what it reads -----------------===//

#include "tony/Link/Reachability.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Lower/Passes.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Merge.h"

using namespace tony;

void Reachability::enter(Node Merged, StringRef NewRoot) {
  Environment = Merged;
  Root = NewRoot;
  // Code that has been seen may read other values now.
  Seen.clear();
}

void Reachability::enqueue(Node Tree, bool InEnvironment) {
  if (InEnvironment && Tree.isContainer() &&
      !Seen.insert(Tree.rawAddress()).second)
    return;
  forEachFunction(Tree, [&](Node Function) {
    if (Seen.insert(Function.rawAddress()).second)
      Pending.emplace_back(Function, InEnvironment);
  });
}

/// This uses a queue and does not recurse, because a chain of values that each
/// read the next may be long.
void Reachability::reach(Node Tree, bool InEnvironment) {
  enqueue(Tree, InEnvironment);
  while (!Pending.empty()) {
    auto [Function, FromEnvironment] = Pending.pop_back_val();
    visit(Function, FromEnvironment);
  }
}

/// Reaches what reading \p Path in \p Value, and then \p Element, may run.
/// Returns whether a plain value settles the read, so that lower layers are not
/// consulted.
bool Reachability::read(Node Value, ArrayRef<StringRef> Path,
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
  auto [Register, Name, Missing] = Ops[0].as<ops::EnvGet>();
  SmallVector<StringRef, 4> Path;
  if (Ops[0].Code == Opcode::EnvSlot)
    Path.push_back(Run.Slots.names()[Name.index()]);
  else if (TextOf(Name))
    Path.push_back(*TextOf(Name));

  if (!Path.empty()) {
    for (const Op &Step : Ops.drop_front()) {
      if (Step.Code != Opcode::Field)
        break;
      auto Field = Step.as<ops::Field>();
      if (Field.Result != Register || Field.Object != Register ||
          !TextOf(Field.Key))
        break;
      Path.push_back(*TextOf(Field.Key));
    }
  }
  return Path;
}

/// The constant position that the op after those \p Steps takes, if it does.
static std::optional<size_t> elementRead(const OpFunction &F, ArrayRef<Op> Ops,
                                         size_t Steps) {
  if (Steps >= Ops.size() || Ops[Steps].Code != Opcode::Index)
    return std::nullopt;
  Operand Register = Ops[0].as<ops::EnvGet>().Result;
  auto Index = Ops[Steps].as<ops::Index>();
  if (Index.Result != Register || Index.Object != Register ||
      !Index.Key.isConstant() || !F.constant(Index.Key).isInt())
    return std::nullopt;
  return F.constant(Index.Key).getInt();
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

void Reachability::visitCall(const OpFunction &F, const Op &O,
                             const NativeInfo &Native) {
  for (Effect E : AllEffects)
    if (Native.Effects & E)
      Uses.push_back({E, O.Range, Native.spelling()});
  if (!(Native.Traits & NativeInfo::ReadsPath))
    return;
  // The path is the first argument, after the result and the native.
  Operand Path = O.Operands[2];
  if (!Path.isConstant() || !F.constant(Path).isString())
    Uses.push_back({FileEffect, O.Range, Native.spelling(), /*Possible=*/true});
  else if (leavesProject(M.Run,
                         pathFromRoot(Root, F.constant(Path).getString())))
    Uses.push_back({FileEffect, O.Range, Native.spelling()});
}

void Reachability::visit(Node Function, bool InEnvironment) {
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
      Paths.insert(Path);
      read(Environment, Path, elementRead(F, Rest, Path.size()));
    } else if (O.Code == Opcode::EnvAll ||
               (InEnvironment && Native &&
                (Native->Traits & NativeInfo::Placed) && Native->MinArgs)) {
      // In the environment, `$` is the environment itself.
      Paths.insert(SmallVector<StringRef, 4>());
      read(Environment, {});
    }
  }
  for (Node Constant : F.Constants)
    enqueue(Constant, InEnvironment);
}

bool Reachability::mayRead(ArrayRef<StringRef> Path) const {
  SmallVector<StringRef, 4> Start;
  for (StringRef Key : Path) {
    if (Paths.count(Start))
      return true;
    Start.push_back(Key);
  }
  auto Next = Paths.lower_bound(Start);
  return ReadsAnyName ||
         (Next != Paths.end() &&
          ArrayRef<StringRef>(*Next).take_front(Path.size()) == Path);
}

std::vector<EffectUse> Reachability::effects() const {
  // Threads add files in any order, so a position alone would not do.
  auto KeyOf = [&](const EffectUse &Use) {
    const SourceFile *File = M.Run.Sources.fileOf(Use.Range.Loc);
    return std::tuple(File ? StringRef(File->Name) : "",
                      File ? Use.Range.Loc.Offset - File->Start.Offset : 0,
                      Use.Kind);
  };
  std::vector<EffectUse> Sorted = Uses;
  llvm::stable_sort(Sorted,
                    [&](auto &A, auto &B) { return KeyOf(A) < KeyOf(B); });
  auto Same = [&](auto &A, auto &B) { return KeyOf(A) == KeyOf(B); };
  Sorted.erase(std::unique(Sorted.begin(), Sorted.end(), Same), Sorted.end());
  return Sorted;
}
