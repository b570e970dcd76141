//===- CheckUnsafe.cpp - Mark each function with its effects --------------===//
//
// Records the effects of the natives that a function calls, and whether it
// reads the document:
//
//   func eval(r0)                          func eval(r0)   ; effects: exec
//     call r1, !exec, "git describe"  ==>    call r1, !exec, "git describe"
//
// The link pass of the same name refuses the effects that the policy denies.
//
//===----------------------------------------------------------------------===//

#include "tony/Lower/Passes.h"
#include "tony/VM/Bytecode.h"

using namespace tony;

const NativeInfo *tony::nativeOf(const Op &O, const Registry &Natives) {
  if (O.Code != Opcode::Call && O.Code != Opcode::Operator)
    return nullptr;
  return &Natives.natives()[O.as<ops::Call>().Native.index()];
}

unsigned tony::checkUnsafe(OpFunction &F, PassContext &Context) {
  unsigned Found = 0;
  bool RunsConstants = false;
  for (const Op &O : F.Ops) {
    if (const NativeInfo *Native = nativeOf(O, Context.M.Run.Natives)) {
      F.Effects |= Native->Effects;
      Found += Native->Effects != 0;
      RunsConstants |= Native->Traits & NativeInfo::RunsOperand;
      if (Native->Traits & NativeInfo::ReadsSet)
        F.Traits |= ReadsAllDocuments;
      if (Native->Traits & NativeInfo::Placed)
        F.Traits |= ReadsDocument;
    }
  }
  for (Node Constant : F.Constants)
    if (Constant.is(Kind::Function) || Constant.isArray())
      forEachFunction(Constant, [&](Node Function) {
        CompiledFunction Inner(Function);
        F.Traits |= Inner.traits() &
                    (ReadsAllDocuments | (RunsConstants ? ReadsDocument : 0));
        F.Effects |= RunsConstants ? Inner.effects() : 0;
      });
  return Found;
}
