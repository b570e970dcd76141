//===- FuseLoops.cpp - Run a pipeline of loops as one ---------------------===//
//
// Where a loop fills a list that only the next loop reads, each element goes
// straight to that loop's body. For `sum(map(xs, f))`:
//
//     guard .apart, .done
//     ...                         ; set up the sum
//     jump .test
//   .body:
//     ...                         ; f, giving r4
//     charge elements=1, steps=1  ; was: push, and the second next
//     add r8, r8, r4
//   .test:
//     next r3, r2, r1, .body
//     ret null
//   .apart:
//     ...                         ; the two loops as they were
//   .done:
//
// Fusing changes the order of the work, which shows only if some of it fails,
// warns, or makes a cell run. The guard notices all three, and then starts over
// with the loops apart. That also makes it safe to read each name just once,
// and to work out beforehand what is the same in every turn.
//
// The last loop may stop early, as `any` and `find` do. The earlier ones must
// still see every element, so it then leaves for a copy of them alone.
//
// The pass leaves alone a loop that calls an impure native, and a pipeline with
// another inside it, so code at most triples in size.
//
//===----------------------------------------------------------------------===//

#include "tony/Lower/Passes.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

using namespace tony;

namespace {

/// Positions among the ops. The setup lies between Start and Entry, and the
/// body after the label at Entry + 1 and before the label at Bottom - 1.
struct Loop {
  size_t Start, Entry, Bottom;
  /// Where its body goes to stop early, if it may.
  std::optional<Operand> Exit;
};
using Pipeline = SmallVector<Loop, 4>;

class Fuser {
public:
  Fuser(OpFunction &F, const Registry &Natives);

  unsigned run();

private:
  struct Register {
    unsigned Mentions = 0, Writes = 0;
    /// The loop that has this as its list or its last integer ends here.
    size_t Bottom = 0;
  };

  const Register &about(Operand R) const { return Registers[R.index()]; }
  ArrayRef<Op> between(size_t After, size_t Before) const {
    return ArrayRef<Op>(Old).slice(After + 1, Before - After - 1);
  }
  ArrayRef<Op> setupOf(const Loop &L) const {
    return between(L.Start, L.Entry);
  }
  ArrayRef<Op> bodyOf(const Loop &L) const {
    return between(L.Entry + 1, L.Bottom - 1);
  }

  /// The register of the position in a loop over a list, if anything reads it.
  std::optional<Operand> indexOf(const Loop &L) const {
    Operand Index = Old[L.Start].as<ops::Iterate>().Position;
    return about(Index).Mentions > 2 ? std::optional(Index) : std::nullopt;
  }
  bool maySkip(const Loop &L) const {
    return llvm::any_of(bodyOf(L), [&](const Op &O) {
      return llvm::is_contained(O.Operands,
                                Old[L.Entry].as<ops::Jump>().Target);
    });
  }

  std::optional<Loop> loopAt(size_t Start) const;
  /// Sets the exit of \p L as well.
  bool isMovable(Loop &L) const;
  std::optional<Loop> consumerOf(const Loop &L) const;
  std::vector<Pipeline> findPipelines() const;

  void findInvariants(const Pipeline &Loops);
  bool isHoisted(const Op &O) const {
    return !O.Operands.empty() && O.info().roleOf(0) == 'd' &&
           Invariants.count(O.Operands[0].index());
  }
  Operand newLabel() { return {Operand::Label, F.NumLabels++}; }
  void copy(ArrayRef<Op> Ops);
  void emitSetup(const Pipeline &Loops);
  void emitLoop(const Pipeline &Loops, bool SkipsLast);
  void emitPipeline(const Pipeline &Loops);

  OpFunction &F;
  const Registry &Natives;
  decltype(OpFunction::Ops) Old;
  std::vector<Register> Registers;
  std::vector<size_t> LabelPositions;
  /// The labels of the fused copy, by the index of the originals.
  llvm::DenseMap<uint32_t, Operand> Renamed;
  /// For the element of each later loop, the value that was pushed for it.
  llvm::DenseMap<uint32_t, Operand> Aliases;
  /// The registers that are set once, before the fused loop.
  llvm::DenseSet<uint32_t> Invariants;
};

} // namespace

Fuser::Fuser(OpFunction &F, const Registry &Natives)
    : F(F), Natives(Natives), Old(std::exchange(F.Ops, {})),
      Registers(F.NumRegisters), LabelPositions(F.NumLabels) {
  for (size_t At = 0; At != Old.size(); ++At) {
    const Op &O = Old[At];
    if (O.Code == Opcode::Label)
      LabelPositions[O.as<ops::Label>().Self.index()] = At;
    else if (O.Code == Opcode::Next || O.Code == Opcode::RangeNext)
      Registers[O.Operands[O.Operands.size() - 2].index()].Bottom = At;
    // The capacity of a new list is only a hint.
    size_t Count = O.Code == Opcode::ListStart ? 1 : O.Operands.size();
    for (size_t I = 0; I != Count; ++I) {
      if (!O.Operands[I].isRegister())
        continue;
      Register &R = Registers[O.Operands[I].index()];
      ++R.Mentions;
      R.Writes += O.info().roleOf(I) != 'v';
    }
  }
}

std::optional<Loop> Fuser::loopAt(size_t Start) const {
  const Op &O = Old[Start];
  if (O.Code != Opcode::Iterate && O.Code != Opcode::RangeStart)
    return std::nullopt;
  const Register &List = about(O.Operands[O.Code == Opcode::RangeStart]);
  if (!List.Bottom || List.Mentions != 2)
    return std::nullopt;
  Loop L{Start, LabelPositions[Old[List.Bottom].Operands.back().index()] - 1,
         List.Bottom};
  const Op &Entry = Old[L.Entry];
  if (Entry.Code != Opcode::Jump ||
      LabelPositions[Entry.as<ops::Jump>().Target.index()] != L.Bottom - 1)
    return std::nullopt;
  return isMovable(L) ? std::optional(L) : std::nullopt;
}

bool Fuser::isMovable(Loop &L) const {
  auto IsStray = [&](Operand Target) {
    if (Target.form() != Operand::Label)
      return false;
    size_t At = LabelPositions[Target.index()];
    if (At > L.Bottom && !L.Exit)
      L.Exit = Target;
    return At < L.Start || (At > L.Bottom && Target != L.Exit);
  };
  return llvm::none_of(between(L.Start, L.Bottom), [&](const Op &O) {
    return llvm::any_of(O.Operands, IsStray) ||
           (O.Code == Opcode::Call &&
            !Natives.natives()[O.as<ops::Call>().Native.index()].isFoldable());
  });
}

/// Returns the loop that alone reads the list which \p L fills.
std::optional<Loop> Fuser::consumerOf(const Loop &L) const {
  const Op &Made = Old[L.Entry - 1], &Push = Old[L.Bottom - 2];
  const Op &End = Old[L.Bottom + 1];
  if (L.Exit || Made.Code != Opcode::ListStart || Push.Code != Opcode::Push ||
      End.Code != Opcode::ListEnd)
    return std::nullopt;
  Operand Filled = Made.as<ops::ListStart>().Result,
          List = End.as<ops::ListEnd>().Result;
  const Op &Reader = Old[L.Bottom + 2];
  if (Push.as<ops::Push>().Builder != Filled ||
      End.as<ops::ListEnd>().Builder != Filled || about(Filled).Mentions != 3 ||
      about(List).Mentions != 2 || Reader.Code != Opcode::Iterate ||
      Reader.as<ops::Iterate>().Value != List)
    return std::nullopt;
  return loopAt(L.Bottom + 2);
}

/// Looks from the end, so that an inner pipeline is met before its outer one.
std::vector<Pipeline> Fuser::findPipelines() const {
  std::vector<Pipeline> Found;
  for (size_t At = Old.size(); At--;) {
    std::optional<Loop> Producer = loopAt(At);
    std::optional<Loop> Consumer = Producer ? consumerOf(*Producer) : Producer;
    if (!Consumer)
      continue;
    size_t Taken = Found.empty() ? Old.size() : Found.back().back().Start;
    if (Consumer->Start == Taken)
      Found.back().push_back(*Producer);
    else if (Consumer->Bottom < Taken)
      Found.push_back({*Consumer, *Producer});
  }
  std::reverse(Found.begin(), Found.end());
  for (Pipeline &Loops : Found)
    std::reverse(Loops.begin(), Loops.end());
  return Found;
}

/// Finds the reads of names, and the operators that have only such values. One
/// that a turn may skip stays where it is, since it may be skipped because it
/// would fail.
void Fuser::findInvariants(const Pipeline &Loops) {
  static constexpr Opcode Operators[] = {Opcode::Add,       Opcode::Subtract,
                                         Opcode::Multiply,  Opcode::Divide,
                                         Opcode::Remainder, Opcode::Field};
  auto IsInvariant = [&](Operand Value) {
    return !Value.isRegister() || Invariants.count(Value.index());
  };
  Invariants.clear();
  for (const Loop &L : Loops) {
    bool AlwaysRuns = true;
    for (const Op &O : between(L.Start, L.Bottom)) {
      bool IsInBody = &O > &Old[L.Entry + 1];
      if (IsInBody && llvm::any_of(O.Operands, [](Operand Target) {
            return Target.form() == Operand::Label;
          }))
        AlwaysRuns = false;
      bool MayMove = O.Code == Opcode::EnvSlot || O.Code == Opcode::EnvGet ||
                     (AlwaysRuns && llvm::is_contained(Operators, O.Code));
      if (!MayMove || !llvm::all_of(llvm::drop_begin(O.Operands), IsInvariant))
        continue;
      // The steps of `a.b.c` all write one register, and move together.
      Operand Result = O.Operands[0];
      const Op *End = &O + 1;
      while (AlwaysRuns && End->Code == Opcode::Field &&
             End->as<ops::Field>().Result == Result &&
             End->as<ops::Field>().Object == Result &&
             End->as<ops::Field>().Key.isConstant())
        ++End;
      if (about(Result).Writes == unsigned(End - &O))
        Invariants.insert(Result.index());
    }
  }
}

void Fuser::copy(ArrayRef<Op> Ops) {
  for (Op O : Ops) {
    if (isHoisted(O))
      continue;
    for (Operand &Target : O.Operands) {
      if (Target.isRegister() && Aliases.count(Target.index()))
        Target = Aliases[Target.index()];
      if (Target.form() != Operand::Label)
        continue;
      auto [Entry, IsNew] = Renamed.try_emplace(Target.index());
      if (IsNew)
        Entry->second = newLabel();
      Target = Entry->second;
    }
    F.Ops.push_back(std::move(O));
  }
}

void Fuser::emitSetup(const Pipeline &Loops) {
  const Loop &First = Loops.front(), &Last = Loops.back();
  F.Ops.push_back(Old[First.Start]);
  llvm::copy_if(between(First.Start, Last.Bottom), std::back_inserter(F.Ops),
                [&](const Op &O) { return isHoisted(O); });
  for (const Loop &L : Loops) {
    if (std::optional<Operand> Index = &L == &First ? std::nullopt : indexOf(L))
      F.Ops.push_back(
          {Opcode::Move, {}, {*Index, F.addConstant(Node::integer(-1))}});
    copy(&L == &Last ? setupOf(L) : setupOf(L).drop_back());
  }
  if (Op &Made = F.Ops.back(); Made.Code == Opcode::ListStart)
    Made.Operands[1] = F.addConstant({});
}

/// Emits the one loop. If it \p SkipsLast, the last of \p Loops has stopped.
void Fuser::emitLoop(const Pipeline &Loops, bool SkipsLast) {
  const Loop &First = Loops.front();
  // Skipping an element in any of the loops goes to the one test.
  Operand Test = newLabel();
  for (const Loop &L : Loops)
    Renamed[Old[L.Entry].as<ops::Jump>().Target.index()] = Test;

  copy({Old[First.Entry], Old[First.Entry + 1]});
  copy(bodyOf(First));
  // One `charge` does for all the loops up to the next that may skip.
  std::optional<size_t> Charge;
  for (const Loop &L : llvm::drop_begin(Loops)) {
    Aliases[Old[L.Bottom].as<ops::Next>().Element.index()] =
        F.Ops.pop_back_val().as<ops::Push>().Value;
    if (!Charge) {
      Charge = F.Ops.size();
      F.Ops.push_back(
          {Opcode::Charge, {}, {Operand::immediate(0), Operand::immediate(0)}});
    }
    // A `push` costs an element, and a `next` a step.
    bool HasStopped = SkipsLast && &L == &Loops.back();
    auto [Elements, Steps] = F.Ops[*Charge].as<ops::Charge>();
    F.Ops[*Charge].Operands = {Operand::immediate(Elements.index() + 1),
                               Operand::immediate(Steps.index() + !HasStopped)};
    if (HasStopped)
      break;
    if (std::optional<Operand> Index = indexOf(L))
      F.Ops.push_back(
          {Opcode::Add, {}, {*Index, *Index, F.addConstant(Node::integer(1))}});
    copy(bodyOf(L));
    if (maySkip(L))
      Charge.reset();
  }
  copy({Old[First.Bottom - 1], Old[First.Bottom]});
  F.Ops.push_back({Opcode::Return, {}, {F.addConstant({})}});
}

void Fuser::emitPipeline(const Pipeline &Loops) {
  const Loop &Last = Loops.back();
  Operand Apart = newLabel(), Done = newLabel(), Stopped;
  auto SetStopped = [&](bool Value) {
    if (Last.Exit)
      F.Ops.push_back(
          {Opcode::Move, {}, {Stopped, F.addConstant(Node::boolean(Value))}});
  };
  Renamed.clear();
  Aliases.clear();
  findInvariants(Loops);
  if (Last.Exit)
    Stopped = {Operand::Register, F.NumRegisters++};

  F.Ops.push_back({Opcode::Guard, {}, {Apart, Done}});
  SetStopped(false);
  emitSetup(Loops);
  emitLoop(Loops, /*SkipsLast=*/false);
  if (Last.Exit) {
    F.Ops.push_back({Opcode::Label, {}, {Renamed.lookup(Last.Exit->index())}});
    SetStopped(true);
    Renamed.clear();
    emitLoop(Loops, /*SkipsLast=*/true);
  }
  F.Ops.push_back({Opcode::Label, {}, {Apart}});
  SetStopped(false);
  F.Ops.append(&Old[Loops.front().Start], &Old[Last.Bottom + 1]);
  F.Ops.push_back({Opcode::Label, {}, {Done}});
  if (Last.Exit)
    F.Ops.push_back({Opcode::JumpIf, {}, {Stopped, *Last.Exit}});
}

unsigned Fuser::run() {
  std::vector<Pipeline> Pipelines = findPipelines();
  const Op *Copied = Old.begin();
  for (const Pipeline &Loops : Pipelines) {
    F.Ops.append(Copied, std::as_const(Old).begin() + Loops.front().Start);
    emitPipeline(Loops);
    Copied = &Old[Loops.back().Bottom + 1];
  }
  F.Ops.append(Copied, std::as_const(Old).end());
  return Pipelines.size();
}

unsigned tony::fuseLoops(OpFunction &F, PassContext &Context) {
  auto Feeds = [](const Op &A, const Op &B) {
    return A.Code == Opcode::ListEnd && B.Code == Opcode::Iterate;
  };
  if (std::adjacent_find(F.Ops.begin(), F.Ops.end(), Feeds) == F.Ops.end())
    return 0;
  return Fuser(F, Context.M.Run.Natives).run();
}
