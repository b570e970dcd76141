//===- Bytecode.cpp - Decoding functions ----------------------------------===//

#include "tony/VM/Bytecode.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeUtils.h"

using namespace tony;

size_t SlotTable::add(StringRef Name) {
  auto [Slot, IsNew] = Slots.try_emplace(Name, Names.size());
  if (IsNew)
    Names.push_back(Slot->first());
  return Slot->second;
}

std::optional<size_t> SlotTable::find(StringRef Name) const {
  auto Slot = Slots.find(Name);
  return Slot == Slots.end() ? std::nullopt
                             : std::optional<size_t>(Slot->second);
}

void tony::forEachFunction(Node Tree, function_ref<void(Node)> Visit) {
  checkStack();
  if (Tree.is(Kind::Function))
    return Visit(Tree);
  if (Node Code = Tree.get(Node::Attachment::Code); Code.is(Kind::Function))
    Visit(Code);
  if (Tree.is(Kind::Merge))
    for (Node Operand : Tree.block(Kind::Merge))
      forEachFunction(Operand, Visit);
  for (size_t I = 0; Tree.isContainer() && I != Tree.size(); ++I)
    forEachFunction(childAt(Tree, I), Visit);
}

std::optional<Node> tony::moveFunction(Arena &A, Node Function,
                                       int64_t Distance) {
  auto Moved = [&](SourceLoc Loc) { return Loc + size_t(Distance); };
  NodeRange<Node> Old = Function.block(Kind::Function);
  Node *Block = A.allocate<Node>(Old.size());
  for (size_t I = 1; I != Old.size(); ++I) {
    if (Old[I].has(Node::Boxed) || Old[I].kind() > Kind::String)
      return std::nullopt;
    Block[I] = Old[I].withLoc(Moved(Old[I].loc()));
  }
  StringRef Bytes = Old[0].getString();
  size_t Size = Bytes.size() / sizeof(uint32_t);
  uint32_t *Words = A.allocate<uint32_t>(Size);
  std::memcpy(Words, Bytes.data(), Bytes.size());
  for (size_t At = CompiledFunction::HeaderWords; At != Size;
       At += lengthOfInstruction(Words + At))
    Words[At + 1] = Moved(rangeOfInstruction(Words + At).Loc).Offset;
  Block[0] = Node::string({reinterpret_cast<char *>(Words), Bytes.size()});
  return Node::reference(Kind::Function, Block, Old.size(),
                         Moved(Function.loc()));
}

OpFunction tony::decodeFunction(Node Function) {
  CompiledFunction Compiled(Function);
  OpFunction F;
  F.Loc = Function.loc();
  F.NumParameters = Compiled.numParameters();
  F.NumRegisters = Compiled.frameSize() - Compiled.numConstants();
  F.Traits = Compiled.traits();
  F.Effects = Compiled.effects();
  for (size_t I = 0; I != Compiled.numConstants(); ++I)
    F.addConstant(Compiled.constant(I));

  ArrayRef<uint32_t> Code = Compiled.code();
  SmallVector<size_t> Targets;
  for (size_t At = 0; At != Code.size(); At += lengthOfInstruction(&Code[At])) {
    const OpcodeInfo &Info = infoOf(Opcode(Code[At] & 0xff));
    for (size_t I = 0; I != Info.fixedOperands(); ++I)
      if (Info.roleOf(I) == 'l' || Info.roleOf(I) == 'b')
        Targets.push_back(At + int32_t(Code[At + InstructionHead + I]));
  }
  llvm::sort(Targets);
  Targets.erase(std::unique(Targets.begin(), Targets.end()), Targets.end());
  F.NumLabels = Targets.size();
  auto LabelAt = [&](size_t At) {
    return Operand(Operand::Label,
                   llvm::lower_bound(Targets, At) - Targets.begin());
  };
  auto ValueAt = [&](size_t Index) {
    if (Index < F.NumParameters)
      return Operand(Operand::Register, Index);
    if (Index - F.NumParameters < F.Constants.size())
      return Operand(Operand::Constant, Index - F.NumParameters);
    return Operand(Operand::Register, Index - F.Constants.size());
  };

  for (size_t At = 0; At != Code.size(); At += lengthOfInstruction(&Code[At])) {
    if (std::binary_search(Targets.begin(), Targets.end(), At))
      F.Ops.push_back({Opcode::Label, {}, {LabelAt(At)}});
    Op O{Opcode(Code[At] & 0xff), rangeOfInstruction(&Code[At]), {}};
    for (size_t I = 0; I != Code[At] >> 16; ++I) {
      uint32_t Word = Code[At + InstructionHead + I];
      char Role = O.info().roleOf(I);
      if (Role == 'l' || Role == 'b')
        O.Operands.push_back(LabelAt(At + int32_t(Word)));
      else if (Role == 'd' || Role == 'm' || Role == 'v')
        O.Operands.push_back(ValueAt(Word / sizeof(Node)));
      else
        O.Operands.push_back(Operand::immediate(Word));
    }
    F.Ops.push_back(std::move(O));
  }
  return F;
}
