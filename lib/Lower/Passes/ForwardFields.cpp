//===- ForwardFields.cpp - Read a field without building its mapping ------===//
//
// In a fused pipeline, one stage often makes a mapping that the next only takes
// apart again:
//
//   call  r4, map, "port", r1            charge elements=1, steps=0
//   field r5, r4, "port"         ==>     move   r5, r1
//
// A read is forwarded if every path to it comes through the call, and no
// register that the call names has been written since. A mapping that nothing
// else reads is not built, but is still charged for.
//
//===----------------------------------------------------------------------===//

#include "tony/Lower/Passes.h"

using namespace tony;

namespace {

class Forwarder {
public:
  Forwarder(OpFunction &F, Operand MapNative);

  unsigned run();

private:
  /// The first and the last op that go to a label.
  struct Sources {
    size_t First = SIZE_MAX, Last = 0;
  };

  /// Returns whether some op after \p At still needs the mapping made there.
  bool forward(size_t At);

  OpFunction &F;
  Operand MapNative;
  std::vector<Sources> Labels;
  /// For each register, its reads that no call of forward() has come across.
  std::vector<unsigned> UnseenReads;
  unsigned Changes = 0;
};

} // namespace

/// The keys and values of a call of `map`, in turn.
static ArrayRef<Operand> partsOf(const Op &Made) {
  return ArrayRef<Operand>(Made.Operands).drop_front(2);
}

/// Returns the position of \p Key among \p Parts, or their number.
static size_t findPart(const OpFunction &F, ArrayRef<Operand> Parts,
                       StringRef Key) {
  size_t I = 0;
  while (I != Parts.size() && F.constant(Parts[I]).getString() != Key)
    I += 2;
  return I;
}

/// Whether \p O makes a mapping of a few keys that are known and distinct.
static bool makesKnownKeys(const OpFunction &F, const Op &O,
                           Operand MapNative) {
  constexpr size_t FewParts = 32;
  if (O.Code != Opcode::Call || O.as<ops::Call>().Native != MapNative ||
      partsOf(O).size() > FewParts)
    return false;
  ArrayRef<Operand> Parts = partsOf(O);
  for (size_t I = 0; I != Parts.size(); I += 2)
    if (!Parts[I].isConstant() || !F.constant(Parts[I]).isString() ||
        findPart(F, Parts, F.constant(Parts[I]).getString()) != I)
      return false;
  return true;
}

Forwarder::Forwarder(OpFunction &F, Operand MapNative)
    : F(F), MapNative(MapNative), Labels(F.NumLabels),
      UnseenReads(F.NumRegisters) {
  for (size_t At = 0; At != F.Ops.size(); ++At) {
    const Op &O = F.Ops[At];
    for (size_t I = 0; O.Code != Opcode::Label && I != O.Operands.size(); ++I) {
      Operand Named = O.Operands[I];
      if (Named.form() == Operand::Label)
        Labels[Named.index()] = {std::min(Labels[Named.index()].First, At), At};
      else if (Named.isRegister())
        UnseenReads[Named.index()] += O.info().roleOf(I) != 'd';
    }
  }
}

bool Forwarder::forward(size_t At) {
  // Looking only so far keeps a huge function linear.
  constexpr size_t Window = 64;
  Operand Mapping = F.Ops[At].as<ops::Call>().Result;
  ArrayRef<Operand> Parts = partsOf(F.Ops[At]);
  bool IsNeeded = false;
  for (size_t Next = At + 1; Next != std::min(F.Ops.size(), At + Window);
       ++Next) {
    Op &O = F.Ops[Next];
    if (O.Code == Opcode::Label) {
      auto [First, Last] = Labels[O.as<ops::Label>().Self.index()];
      if (First < At || Last > Next)
        break;
      continue;
    }
    if (O.Code == Opcode::Field && O.as<ops::Field>().Object == Mapping &&
        O.as<ops::Field>().Key.isConstant()) {
      size_t Key =
          findPart(F, Parts, F.constant(O.as<ops::Field>().Key).getString());
      if (Key != Parts.size()) {
        O = {Opcode::Move, {}, {O.as<ops::Field>().Result, Parts[Key + 1]}};
        --UnseenReads[Mapping.index()];
        ++Changes;
        // The value is now read here, which its own register must not miss.
        if (Parts[Key + 1].isRegister())
          ++UnseenReads[Parts[Key + 1].index()];
      }
    }
    bool Overwrites = false;
    for (size_t I = 0; I != O.Operands.size(); ++I) {
      Operand Named = O.Operands[I];
      char Role = O.info().roleOf(I);
      if (Named == Mapping && Role != 'd') {
        IsNeeded = true;
        --UnseenReads[Mapping.index()];
      }
      Overwrites |= (Role == 'd' || Role == 'm') &&
                    (Named == Mapping || llvm::is_contained(Parts, Named));
    }
    // What a `guard` runs comes back to its labels by a way of its own.
    if (Overwrites || O.Code == Opcode::Guard)
      break;
  }
  return IsNeeded;
}

unsigned Forwarder::run() {
  // Going backwards, an outer mapping is opened before one that it holds.
  SmallVector<Op *> Unneeded;
  for (size_t At = F.Ops.size(); At--;)
    if (makesKnownKeys(F, F.Ops[At], MapNative) && !forward(At))
      Unneeded.push_back(&F.Ops[At]);
  for (Op *Made : Unneeded)
    if (!UnseenReads[Made->as<ops::Call>().Result.index()])
      *Made = {Opcode::Charge,
               Made->Range,
               {Operand::immediate(partsOf(*Made).size() / 2),
                Operand::immediate(0)}};
  return Changes;
}

unsigned tony::forwardFields(OpFunction &F, PassContext &Context) {
  // Only a loop makes enough mappings to matter.
  if (F.NumLabels < 2 ||
      llvm::none_of(F.Ops, [](const Op &O) { return O.Code == Opcode::Field; }))
    return 0;
  size_t Map = Context.M.Run.Natives.findNative(Vocabulary::Internal, "map");
  return Forwarder(F, Operand::immediate(Map)).run();
}
