//===- LowerMatch.cpp - Patterns to branches ------------------------------===//
//
//   {kind: !or [Job, Pod], spec: {}}   ==>     match.field r1, r0, "kind", .no
//                                              jeq         r1, "Job", .yes
//                                              jne         r1, "Pod", .no
//                                            .yes:
//                                              match.field r2, r0, "spec", .no
//                                              match.kind  r2, <object>, .no
//
//===----------------------------------------------------------------------===//

#include "EditBuilder.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/DataOps.h"

using namespace tony;

void EditBuilder::matchValue(Operand Value, SourceRange Range, Operand Subject,
                             Operand Fail) {
  std::optional<Node> Known = constantOf(Value);
  if (Known && Known->isNull())
    return;
  if (Known && !Known->isContainer())
    return emit(Opcode::JumpUnlessSame, Range, {Subject, Value, Fail});
  emit(Opcode::JumpUnless, Range,
       {call("match", Range, {Subject, Value}), Fail});
}

void EditBuilder::matchField(Node Key, Term Pattern, Operand Subject,
                             Operand Fail) {
  Operand Name = constant(Key);
  Operand Child =
      emitValue(Opcode::MatchField, Key.loc(), {Subject, Name, Fail});
  under(Name, [&] { match(Pattern, Child, Fail); });
}

void EditBuilder::matchObject(Term Pattern, Operand Subject, Operand Fail) {
  bool TestsKind = false;
  Checkpoint Errors(M);
  for (Entry E : Pattern.N.entries()) {
    if (!E.isMerge()) {
      Errors.run(
          [&] { matchField(E.Key, Pattern.with(E.Value), Subject, Fail); });
      TestsKind = true;
    } else if (!E.Value.isString() ||
               isComputed(Pattern.with(E.Value), EvalTags::Run)) {
      Operand Own = constant(Pattern.N.bare().without(Node::HasTags));
      Operand Spliced = call("splice", E.Value.loc(),
                             {data(Pattern.with(E.Value), EvalTags::Run), Own});
      matchValue(Spliced, E.Value.loc(), Subject, Fail);
    }
  }
  Errors.pass();
  if (!TestsKind)
    emit(Opcode::MatchKind, Pattern.N.loc(),
         {Subject, Operand::immediate(size_t(Kind::Object)), Fail});
}

void EditBuilder::matchArray(Term Pattern, Operand Subject, Operand Fail) {
  emit(Opcode::MatchLength, Pattern.N.loc(),
       {Subject, Operand::immediate(Pattern.N.size()), Fail});
  int64_t Position = 0;
  for (Node Element : Pattern.N.elements()) {
    Operand Index = constant(Node::integer(Position++));
    Operand Child = emitValue(Opcode::Child, Element.loc(), {Subject, Index});
    under(Index, [&] { match(Pattern.with(Element), Child, Fail); });
  }
}

/// A pattern in a layer sees values, not functions. Returns \p Subject with as
/// much of it evaluated as \p Use, the top of that pattern, looks at.
static Operand evaluateFor(EditBuilder &B, const OperatorUse &Use,
                           Operand Subject) {
  if (Use.Tag ? Use.Tag->Sees == TagInfo::SeesNothing : Use.Arg.N.isNull())
    return Subject;
  bool IsShallow = (!Use.Tag || Use.Tag->Sees == TagInfo::SeesShape) &&
                   !B.isComputed(Use.Arg, EvalTags::Run);
  return B.op(IsShallow ? "old" : "evaluate", Use.Range, Subject, Subject);
}

void EditBuilder::match(Term Pattern, Operand Subject, Operand Fail) {
  Pattern = resolve(Pattern);
  OperatorUse Use = findOperator(Pattern, TagContext::Match);
  if (Unit.Mode == EditMode::Layer)
    Subject = evaluateFor(*this, Use, Subject);
  if (Use.Tag) {
    MatchSite Site{{*this, Use, Subject}, Fail};
    return Use.Tag->LowerMatch(Site);
  }
  Node N = Pattern.N;
  // A schema puts in the parts that it has compiled itself.
  if (N.is(Kind::Function))
    return emit(Opcode::JumpUnless, N.loc(),
                {op("apply", N.loc(), Subject, constant(N)), Fail});
  if (isComputed(Pattern, EvalTags::Run))
    return matchValue(data(Pattern, EvalTags::Run), N.loc(), Subject, Fail);
  if (N.isObject())
    return matchObject(Pattern, Subject, Fail);
  if (N.isArray())
    return matchArray(Pattern, Subject, Fail);
  if (!N.isNull())
    emit(Opcode::JumpUnlessSame, N.loc(),
         {Subject, data(Pattern.with(N.bare()), EvalTags::Keep), Fail});
}

Node EditBuilder::compilePattern(EditUnit &Unit, Term Pattern) {
  EditBuilder B(Unit, Pattern.N.tagRange().Loc);
  Operand Fail = B.newLabel();
  B.match(Pattern, B.parameter(0), Fail);
  B.emit(Opcode::Return, {}, B.constant(Node::boolean(true)));
  B.bind(Fail);
  return B.finish(B.constant(Node::boolean(false)), "match", Unit.Lifted);
}

Node EditBuilder::patternAction(Term Pattern) {
  return isPlain(Pattern) ? Pattern.N : compilePattern(Unit, Pattern);
}

bool MatchSite::lowerIfComputed() {
  if (!B.isComputed(Arg, EvalTags::Run) ||
      B.findOperator(Arg, TagContext::Match).Tag)
    return false;
  require(op("apply", B.compileLater(*this, "compile.match")));
  return true;
}

bool tony::matchWith(Machine &M, Node Action, Node Child, ArrayRef<Node> Keys) {
  if (!Action.is(Kind::Function))
    return matchesData(Child, Action, &M.Warnings);
  return M.callAt(Action, Child, Keys).getBool();
}

Node tony::lowerPattern(Machine &M, Node Pattern, EditMode Mode,
                        LiftedFunctions &Lifted) {
  EditUnit Unit{M, Mode, &Lifted};
  return EditBuilder::compilePattern(
      Unit, {.N = Pattern, .Live = Mode == EditMode::Build});
}

/// (node, action): true, or the verdict of the first child that fails.
Node tony::requireAll(Machine &M, ArrayRef<Node> Args) {
  if (!Args[0].isContainer())
    return M.call(Args[1], Args[0]);
  for (size_t I = 0; I != Args[0].size(); ++I)
    if (Node Key = keyAt(Args[0], I); !Key.has(Node::MergeKey))
      if (Node Verdict = M.callAt(Args[1], childAt(Args[0], I), Key);
          !Verdict.isBool())
        return Verdict;
  return Node::boolean(true);
}

static Node compileRequirement(EditUnit &Unit, Term Pattern) {
  EditBuilder B(Unit, Pattern.N.tagRange().Loc);
  B.require(Pattern, B.parameter(0));
  return B.finish(B.constant(Node::boolean(true)), "require", Unit.Lifted);
}

/// The fault is followed through objects, arrays and `!all`. Under any other
/// operator it is the operator's own node.
void EditBuilder::require(Term Pattern, Operand Subject) {
  Pattern = resolve(Pattern);
  Node N = Pattern.N;
  OperatorUse Use = findOperator(Pattern, TagContext::Match);
  Operand Fail = newLabel(), Holds = newLabel();
  auto RequireChild = [&](size_t I) {
    Operand Key = constant(keyAt(N, I)), Present = newLabel();
    Operand Child = emitValue(Opcode::Child, N.loc(), {Subject, Key});
    under(Key, [&] {
      emit(Opcode::JumpUnlessSame, {},
           {Child, constant(Node::absent()), Present});
      emit(Opcode::Return, {}, op("place", N.loc(), Subject, Subject));
      bind(Present);
      require(Pattern.with(childAt(N, I)), Child);
    });
  };

  if (Use.Self.Name == "all") {
    Operand Verdict = op("require.all", Use.Range, Subject,
                         constant(compileRequirement(Unit, Use.Arg)));
    emit(Opcode::JumpIfSame, {},
         {Verdict, constant(Node::boolean(true)), Holds});
    emit(Opcode::Return, {}, Verdict);
  } else if (Use.Tag || !N.isContainer() ||
             isComputed(Pattern, EvalTags::Run) ||
             (N.isObject() &&
              llvm::any_of(N.entries(), [](Entry E) { return E.isMerge(); }))) {
    match(Pattern, Subject, Fail);
  } else {
    emit(N.isArray() ? Opcode::MatchLength : Opcode::MatchKind, N.loc(),
         {Subject,
          Operand::immediate(N.isArray() ? N.size() : size_t(Kind::Object)),
          Fail});
    for (size_t I = 0; I != N.size(); ++I)
      RequireChild(I);
  }
  jump(Holds);
  bind(Fail);
  emit(Opcode::Return, {}, op("place", N.loc(), Subject, Subject));
  bind(Holds);
}

Node tony::lowerRequirement(Machine &M, Node Pattern, LiftedFunctions &Lifted) {
  EditUnit Unit{M, EditMode::Build, &Lifted};
  return compileRequirement(Unit, {.N = Pattern, .Live = true});
}

Node tony::trimToPattern(Machine &M, Node N, Node Pattern) {
  if (!Pattern.isContainer() || N.kind() != Pattern.kind() ||
      M.Run.Natives.firstTag(TagContext::Match, Pattern.tag()))
    return N;
  return mapChildren(M.Memory, N, [&](Node Child, size_t I) {
    Node Part = N.isArray() ? Pattern.elements()[I]
                            : Pattern.lookup(keyAt(N, I).getString());
    return Part.isAbsent() ? Part : trimToPattern(M, Child, Part);
  });
}
