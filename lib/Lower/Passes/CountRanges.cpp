//===- CountRanges.cpp - Loop over a range without building it ------------===//
//
// A loop whose list is a range that nothing else uses just counts:
//
//     range r0, 1, r9
//     iter r1, r2, r0                     range.start r3, r1, 1, r9
//     ...                         ==>     ...
//     next r3, r2, r1, .body              range.next r3, r1, .body
//
// `range.start` makes the checks and the charge that `range` would, so the two
// forms fail alike.
//
//===----------------------------------------------------------------------===//

#include "tony/Lower/Passes.h"

#include "llvm/ADT/DenseMap.h"

using namespace tony;

static bool startsRangeLoop(const Op &Range, const Op &Iterate) {
  return Range.Code == Opcode::Range && Iterate.Code == Opcode::Iterate &&
         Iterate.as<ops::Iterate>().Value == Range.as<ops::Range>().Result;
}

namespace {
struct Register {
  /// How often it is named, other than as the capacity of a new list.
  unsigned Mentions = 0;
  /// Of a loop's list: the position of its `next`, and of the `list.start` that
  /// takes its size from it. Zero is none.
  uint32_t Next = 0, Sized = 0;
};

/// By the label of its body, the index register of each loop that reads it.
using IndexTable = llvm::DenseMap<uint32_t, Operand>;
} // namespace

static void countIndices(OpFunction &F, const IndexTable &Indexed) {
  Operand One = F.addConstant(Node::integer(1));
  for (const Op &O : std::exchange(F.Ops, {})) {
    F.Ops.push_back(O);
    if (O.Code == Opcode::Label &&
        Indexed.count(O.as<ops::Label>().Self.index())) {
      Operand Index = Indexed.lookup(O.as<ops::Label>().Self.index());
      F.Ops.push_back({Opcode::Add, {}, {Index, Index, One}});
    }
  }
}

unsigned tony::countRanges(OpFunction &F, PassContext &) {
  auto *First = std::adjacent_find(F.Ops.begin(), F.Ops.end(), startsRangeLoop);
  if (First == F.Ops.end())
    return 0;

  SmallVector<Register, 16> Registers(F.NumRegisters);
  for (uint32_t At = 0; At != F.Ops.size(); ++At) {
    const Op &O = F.Ops[At];
    if (O.Code == Opcode::Next)
      Registers[O.as<ops::Next>().List.index()].Next = At;
    if (O.Code == Opcode::ListStart &&
        O.as<ops::ListStart>().Model.isRegister())
      Registers[O.as<ops::ListStart>().Model.index()].Sized = At;
    else
      for (Operand R : O.Operands)
        if (R.isRegister())
          ++Registers[R.index()].Mentions;
  }

  unsigned Changes = 0;
  IndexTable Indexed;
  for (Op *Range = First; Range + 1 != F.Ops.end(); ++Range) {
    Op &Iterate = Range[1];
    if (!startsRangeLoop(*Range, Iterate))
      continue;
    auto [List, Index, Made] = Iterate.as<ops::Iterate>();
    const Register &Uses = Registers[List.index()];
    if (!Uses.Next || Uses.Mentions != 2 ||
        Registers[Made.index()].Mentions != 2)
      continue;

    Op &Next = F.Ops[Uses.Next];
    Operand Element = Next.as<ops::Next>().Element,
            Body = Next.as<ops::Next>().Body;
    auto Bounds = Range->as<ops::Range>();
    Range->Code = Opcode::RangeStart;
    Range->Operands = {Element, List, Bounds.First, Bounds.Last};
    Next.Code = Opcode::RangeNext;
    Next.Operands = {Element, List, Body};
    if (Uses.Sized)
      F.Ops[Uses.Sized].Operands[1] = F.addConstant({});
    if (Registers[Index.index()].Mentions > 2) {
      Iterate = {Opcode::Move, {}, {Index, F.addConstant(Node::integer(-1))}};
      Indexed[Body.index()] = Index;
    } else {
      Iterate.Operands.clear();
    }
    ++Changes;
  }

  if (!Indexed.empty())
    countIndices(F, Indexed);
  llvm::erase_if(F.Ops, [](const Op &O) { return O.Operands.empty(); });
  return Changes;
}
