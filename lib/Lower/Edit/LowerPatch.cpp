//===- LowerPatch.cpp - Patches to edit ops -------------------------------===//
//
//   {spec: {replicas: .[n]}}   ==>   settle r1, r0
//                                    child  r2, r1, "spec"
//                                    settle r3, r2, @.spec
//                                    child  r4, r3, "replicas"
//                                    marker r5, fn0, @.spec.replicas
//                                    op     r6, merge, r4, r5, @.spec.replicas
//                                    set    r7, r3, "replicas", r6
//                                    set    r8, r1, "spec", r7
//
// Each `set` copies one object, so all that the patch does not reach is shared.
//
//===----------------------------------------------------------------------===//

#include "EditBuilder.h"
#include "tony/IR/ValueLints.h"
#include "tony/Lower/Eval.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/DataOps.h"

using namespace tony;

Operand EditBuilder::patchChild(Term Patch, Operand Parent, Operand Key) {
  Operand Result;
  under(Key, [&] {
    Patch = resolve(Patch);
    // A scalar replaces what is there without a look at it.
    bool Replaces = !Patch.N.isContainer() && !Patch.N.hasTag() &&
                    !isComputed(Patch, EvalTags::Keep) &&
                    Unit.Mode != EditMode::Layer;
    Result = patch(Patch, Replaces ? Parent
                                   : emitValue(Opcode::Child, Patch.N.loc(),
                                               {Parent, Key}));
  });
  return Result;
}

Operand EditBuilder::patchObject(Term Patch, Operand Old) {
  SourceLoc Loc = Patch.N.loc();
  Operand Object = emitValue(Opcode::Settle, Loc, Old, Place);
  SmallVector<Operand, 8> Changes;
  auto Flush = [&] {
    Object = emitValue(Opcode::SetFields, Loc, Object, Changes);
    Changes.clear();
  };
  Checkpoint Errors(M);
  for (Entry E : Patch.N.entries()) {
    Term Value = Patch.with(E.Value);
    if (E.isMerge()) {
      Flush();
      Operand Own = constant(Patch.N.bare().without(Node::HasTags));
      Operand Pair = emitList(*this, Loc, {data(Value, EvalTags::Land), Own});
      Object = op("merge.entry", E.Value.tagRange(), Object, Pair);
      continue;
    }
    Operand Key = constant(E.Key);
    Errors.run([&] { Changes.append({Key, patchChild(Value, Object, Key)}); });
    if (Changes.size() + 4 > OpFunction::MaxOperands)
      Flush();
  }
  Errors.pass();
  Flush();
  return Object;
}

Operand EditBuilder::patchArray(Term Patch, Operand Old) {
  SmallVector<Operand, 8> Elements;
  int64_t Position = 0;
  Checkpoint Errors(M);
  for (Node Element : Patch.N.elements())
    Errors.run([&] {
      Operand New = patchChild(Patch.with(Element), Old,
                               constant(Node::integer(Position++)));
      if (!New.isConstant() || !F.constant(New).isAbsent())
        Elements.push_back(New);
    });
  Errors.pass();
  return call(isPlainListOfMappings(Patch.N) ? "set.mappings" : "set.elements",
              Patch.N.loc(), {Old, emitList(*this, Patch.N.loc(), Elements)});
}

Operand EditBuilder::patchUntagged(Term Patch, Operand Old) {
  Node N = Patch.N;
  if (N.isContainer() && !isPlain(Patch))
    return N.isObject() ? patchObject(Patch, Old) : patchArray(Patch, Old);
  Operand Value = data(Patch, EvalTags::Land);
  if (!N.isContainer() && !isComputed(Patch, EvalTags::Keep))
    return Value;
  return op("merge", N.loc(), Old, Value);
}

Operand EditBuilder::patch(Term Patch, Operand Old) {
  Patch = resolve(Patch);
  OperatorUse Use = findOperator(Patch, TagContext::Patch);
  SourceLoc TagLoc = Patch.N.tagRange().Loc;
  StringRef Labels = Use.Before;

  EvalChain Chain(
      M.Run.Natives,
      Node().withTag(M.Memory, Unit.Mode == EditMode::Verb ? "" : Labels));
  Use.Arg.Live = Chain.makesLive(Use.Arg.Live);
  Use.Arg.UnderEval |= !Chain.Links.empty();
  if (Unit.Mode == EditMode::Layer && !Patch.Names) {
    bool IsFunction =
        !Use.Tag &&
        (Patch.N.isContainer() ? !Chain.isTrivial()
                               : !Chain.Links.empty() || hasMarkers(Patch));
    if (IsFunction)
      return op("merge.later", Use.Range, Old,
                constant(lowerEval(M, Patch.N, {Patch.Live})));
    // `!eval` on a container has made each string in it a function.
    if (Chain.isTrivial())
      Labels = M.Memory.save(Chain.DataLabels);
  }

  if (Use.Tag) {
    PatchSite Site{{*this, Use, Old}};
    Operand Result = Use.Tag->LowerPatch(Site);
    Result =
        addLabels(Result, Site.Trailing.tag(), Site.Trailing.tagRange().Loc);
    return addLabels(Result, Labels, TagLoc);
  }
  if (!Labels.empty() && earlyTagOf(Patch.N) == Labels)
    return op("merge", TagLoc, Old, data(Patch, EvalTags::Land));
  // A scalar's tag lands with it, and so does a tag that keeps all below as it
  // is.
  if (Chain.textKind() == TagInfo::Untouched ||
      (!Patch.N.isContainer() &&
       (!Chain.isTrivial() || !isComputed(Patch, EvalTags::Keep))))
    return data(Patch, EvalTags::Land);
  return addLabels(patchUntagged(Use.Arg.with(Patch.N.bare()), Old), Labels,
                   TagLoc);
}

Node EditBuilder::compilePatch(EditUnit &Unit, Term Patch, uint8_t Traits) {
  EditBuilder B(Unit, Patch.N.tagRange().Loc);
  Operand Old = B.parameter(0);
  Operand Result = B.patch(Patch, Old);
  auto ReadsOld = [&](const Op &O) {
    return llvm::is_contained(O.Operands, Old);
  };
  if (Traits && Result != Old && llvm::none_of(B.F.Ops, ReadsOld))
    Traits |= IgnoresArgument;
  B.F.Traits = Traits;
  return B.finish(Result, "patch", Unit.Lifted);
}

Node EditBuilder::patchAction(Term Patch) {
  return isPlain(Patch) ? Patch.N.with(Node::Data) : compilePatch(Unit, Patch);
}

std::optional<Operand> PatchSite::lowerIfComputed() {
  EvalTags Tags =
      B.Unit.Mode == EditMode::Layer ? EvalTags::Run : EvalTags::Keep;
  if (!B.isComputed(Arg, Tags) || B.findOperator(Arg, TagContext::Patch).Tag)
    return std::nullopt;
  return op("apply", B.compileLater(*this, "compile.patch"));
}

Operand PatchSite::patchUnlessNull(Operand Old) {
  return Arg.N.isNull() && !Arg.N.hasTag() ? Old : B.patch(Arg, Old);
}

Node tony::patchWith(Machine &M, Node Action, Node Child, ArrayRef<Node> Keys) {
  if (Action.is(Kind::Function))
    return M.callAt(Action, Child, Keys);
  if (Keys.empty())
    return patchWithData(M, Child, Action);
  return M.under(
      Keys[0], [&] { return patchWith(M, Action, Child, Keys.drop_front()); });
}

Node tony::lowerPatch(Machine &M, Node Patch, EditMode Mode,
                      LiftedFunctions &Lifted) {
  EditUnit Unit{M, Mode, &Lifted};
  EditBuilder B(Unit, Patch.tagRange().Loc);
  Operand New =
      B.patch({.N = Patch, .Live = Mode == EditMode::Build}, B.parameter(0));
  lintWholePatch(B, Patch, B.parameter(0), New);
  return B.finish(New, "patch", &Lifted);
}
