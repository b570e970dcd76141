//===- PatchIndex.cpp - Finding the patches that can match ----------------===//
//
// Reads guards off the start of a pattern:
//
//   match.field r1, r0, "kind", .no
//   jeq         r1, "Job", .yes        ==>   [["kind"], ["Job", "Pod"]]
//   jeq         r1, "Pod", .yes
//   jump        .no
//
// It stops at the first instruction that could fail or have an effect, so
// passing over a pattern never hides an error.
//
//===----------------------------------------------------------------------===//

#include "tony/Lower/PatchIndex.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Bytecode.h"

using namespace tony;

/// Returns the label after which \p F returns false, if it ends that way.
static std::optional<Operand> failureLabel(const OpFunction &F) {
  ArrayRef<Op> End = ArrayRef<Op>(F.Ops).take_back(2);
  if (End.size() != 2 || End[0].Code != Opcode::Label ||
      End[1].Code != Opcode::Return ||
      !End[1].as<ops::Return>().Value.isConstant() ||
      F.constant(End[1].as<ops::Return>().Value).getBool())
    return std::nullopt;
  return End[0].as<ops::Label>().Self;
}

Node tony::findGuards(Arena &A, Node Pattern) {
  OpFunction F = decodeFunction(Pattern);
  std::optional<Operand> Fail = failureLabel(F);
  // The keys that lead to what each register holds.
  SmallVector<SmallVector<Node, 3>, 6> KeysOf(F.NumRegisters);
  SmallVector<Node, 4> Guards, Values;
  const Op *FirstChoice = nullptr;

  for (const Op &O : F.Ops) {
    ArrayRef<Operand> Args = O.Operands;
    bool Fails = Args.back() == Fail;
    bool Compares =
        (O.Code == Opcode::JumpIfSame || O.Code == Opcode::JumpUnlessSame) &&
        Args[0].isRegister() && Args[1].isConstant();
    if (Compares && O.Code == Opcode::JumpIfSame && !Fails &&
        (Values.empty() ||
         (Args[0] == FirstChoice->as<ops::JumpIfSame>().Left &&
          Args[2] == FirstChoice->as<ops::JumpIfSame>().Target))) {
      FirstChoice = &O;
      Values.push_back(F.constant(Args[1]));
    } else if (!Values.empty()) {
      // A choice must end by failing, and then be where its jumps meet.
      const Op *After = &O + 1;
      if (O.Code != Opcode::Jump || !Fails || After->Code != Opcode::Label ||
          After->as<ops::Label>().Self !=
              FirstChoice->as<ops::JumpIfSame>().Target)
        break;
      Guards.push_back(makeArray(
          A, {makeArray(
                  A, KeysOf[FirstChoice->as<ops::JumpIfSame>().Left.index()]),
              makeArray(A, Values)}));
      Values.clear();
    } else if (Compares && O.Code == Opcode::JumpUnlessSame && Fails) {
      Guards.push_back(makeArray(A, {makeArray(A, KeysOf[Args[0].index()]),
                                     makeArray(A, F.constant(Args[1]))}));
    } else if (O.Code == Opcode::MatchField && Fails && Args[1].isRegister() &&
               Args[2].isConstant()) {
      KeysOf[Args[0].index()] = KeysOf[Args[1].index()];
      KeysOf[Args[0].index()].push_back(F.constant(Args[2]));
    } else if (O.Code != Opcode::Label || !FirstChoice ||
               Args[0] != FirstChoice->as<ops::JumpIfSame>().Target) {
      break;
    }
  }
  return makeArray(A, Guards);
}

/// DenseMap keeps the two highest keys for itself.
static uint64_t keyFor(Node Value) { return hashValue(Value) >> 1; }

PatchIndex::PatchIndex(ArrayRef<Node> Guards) : Count(Guards.size()) {
  // Each field costs every document a lookup, so only the first few are used.
  constexpr size_t FewPatches = 8, MostFields = 8;
  auto FieldOf = [&](Node Guard) -> Field * {
    Node Keys = Guard.elements()[0];
    for (Field &F : Fields)
      if (equalValues(F.Keys, Keys))
        return &F;
    return Fields.size() == MostFields ? nullptr : &Fields.emplace_back(Keys);
  };

  // A patch is filed under the guard that the fewest others share.
  llvm::DenseMap<uint64_t, uint32_t> Sharers;
  for (Node Own : Guards)
    if (Count > FewPatches && Own.isArray())
      for (Node Guard : Own.elements())
        ++Sharers[keyFor(Guard)];

  for (uint32_t Patch = 0; Patch != Count; ++Patch) {
    Node Best = Node::absent();
    uint32_t Fewest = UINT32_MAX;
    if (Count > FewPatches && Guards[Patch].isArray())
      for (Node Guard : Guards[Patch].elements())
        if (uint32_t Others = Sharers[keyFor(Guard)]; Others < Fewest)
          std::tie(Best, Fewest) = std::pair(Guard, Others);
    Field *Filed = Best.isAbsent() ? nullptr : FieldOf(Best);
    if (!Filed) {
      Unguarded.push_back(Patch);
      continue;
    }
    for (Node Value : Best.elements()[1].elements())
      Filed->ByValue[keyFor(Value)].push_back(Patch);
  }
}

size_t PatchIndex::next(Node Document, size_t From) const {
  size_t First = Count;
  auto Consider = [&](const Patches &Candidates) {
    if (const auto *Found = llvm::lower_bound(Candidates, From);
        Found != Candidates.end())
      First = std::min<size_t>(First, *Found);
  };
  Consider(Unguarded);
  for (const Field &F : Fields) {
    if (First == From)
      break;
    Node Value = Document;
    for (Node Key : F.Keys.elements())
      Value = Value.lookup(Key.getString());
    if (Value.isContainer())
      continue;
    if (auto Found = F.ByValue.find(keyFor(Value)); Found != F.ByValue.end())
      Consider(Found->second);
  }
  return First;
}
