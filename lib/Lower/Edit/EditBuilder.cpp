//===- EditBuilder.cpp - Terms, names and values in edits -----------------===//

#include "EditBuilder.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/VM/Bytecode.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using Attachment = Node::Attachment;

//===--- Names ------------------------------------------------------------===//

/// Each use of a name is a copy of its value, so a few can stand for very many.
static constexpr size_t MaxExpansions = 1'000'000;

std::optional<Term> EditBuilder::lookUp(Term From, StringRef Name,
                                        SourceRange Range) {
  const LetScope *Scope = From.Names;
  while (Scope && Scope->Bindings.find(Name) == Node::NotFound)
    Scope = Scope->Outer;
  if (!Scope)
    return std::nullopt;

  if (++Unit.Expansions > MaxExpansions)
    fail(Range, "the names of '!let' are used more than " +
                    Twine(MaxExpansions) + " times");
  for (const Expansion *E = From.Within; E; E = E->Outer) {
    if (E->Scope != Scope || E->Name != Name)
      continue;
    std::string Loop = Name.str();
    for (const Expansion *Step = From.Within; Step != E->Outer;
         Step = Step->Outer)
      Loop.insert(0, (Step->Name + " -> ").str());
    fail(Range, "a name of '!let' needs itself, in the cycle " + Loop);
  }
  return Term{
      Scope->Bindings.lookup(Name), Scope, true, From.Raw,
      M.Memory.create<Expansion>(From.Within, Scope, M.Memory.save(Name))};
}

Term EditBuilder::resolve(Term T) {
  checkStack();
  while (T.Names && hasMarkers(T)) {
    std::optional<StringRef> Name = wholeMarker(T.N.getString());
    std::optional<Term> Bound =
        Name ? lookUp(T, Name->trim(), T.N.loc()) : std::nullopt;
    if (!Bound)
      break;
    if (T.N.hasTag()) {
      std::string Chain = T.N.tag().str();
      appendLabels(Chain, Bound->N.tag());
      Bound->N =
          Bound->N.withTag(M.Memory, M.Memory.save(Chain), T.N.tagRange().Loc);
    }
    T = *Bound;
  }
  return T;
}

Term EditBuilder::enterLet(Term Let, SourceRange Range) {
  Node List = Let.N.lookup("let"), Body = Let.N.lookup("in");
  if (!List.isArray() || Body.isAbsent() || Let.N.size() != 2)
    fail(Range,
         "'!let' takes an object with the two keys 'let', a list, and 'in'");
  ObjectBuilder Bindings;
  for (Node Group : List.elements()) {
    if (!Group.isObject())
      fail(Group.loc(),
           "each element of 'let' is an object of names and values, not " +
               describe(Group));
    for (Entry E : Group.entries())
      Bindings.set(E.Key, E.Value);
  }
  auto *Scope = M.Memory.create<LetScope>(Let.Names, Bindings.finish(M.Memory));
  Term In{Body, Scope, true, Let.Raw, Let.Within};

  // A loop is an error even among names that nothing uses.
  size_t Warnings = M.Warnings.size();
  for (Entry E : Scope->Bindings.entries()) {
    FunctionBuilder Scratch(M, E.Key.loc(), 0);
    if (std::optional<Term> Bound =
            E.isMerge() ? std::nullopt : lookUp(In, E.name(), E.Key.loc()))
      emitData(Scratch, *Bound, EvalTags::Keep);
  }
  M.Warnings.erase(M.Warnings.begin() + Warnings, M.Warnings.end());
  return In;
}

//===--- Chains -----------------------------------------------------------===//

OperatorUse EditBuilder::findOperator(Term T, TagContext Context) {
  const Registry &Tags = M.Run.Natives;
  StringRef Chain = T.N.tag();
  for (StringRef Rest = Chain; !Rest.empty() && !T.Raw;) {
    Label L = Tags.takeLabel(Rest);
    SourceRange Range = rangeOfLabel(T.N, L);
    if (const TagInfo *Tag = Tags.findTag(Context, L.Name)) {
      checkArguments(*Tag, L, Range);
      StringRef Before =
          Chain.take_front(L.Text.data() - Chain.data()).rtrim('.');
      // The dot before the rest stands where a `!` would.
      return {Tag, L, Range, Before,
              T.with(T.N.withTag(M.Memory, Rest, Range.Loc + Range.Length))};
    }
    if (Tags.isOperator(L.Name))
      fail(Range,
           "'!" + L.Name +
               (Context == TagContext::Match
                    ? "' is a patch operator, and cannot stand in a pattern"
                    : "' is a match operator, and cannot stand in a patch"));
    Tags.warnOfNearMiss(M.Warnings, L, Range);
  }
  return {nullptr, {}, T.N.tagRange(), Chain, T};
}

bool EditBuilder::hasMarkers(Term T) const {
  return T.Live && T.N.isString() && mayHoldMarkers(T.N.getString());
}

bool EditBuilder::hasEvalTag(Node N) const {
  return Unit.Mode != EditMode::Verb &&
         M.Run.Natives.firstTag(TagContext::Eval, N.tag());
}

StringRef EditBuilder::earlyTagOf(Node N) const {
  if (!N.isObject() || !hasEvalTag(N))
    return "";
  EvalChain::Link Last = EvalChain(M.Run.Natives, N).Links.back();
  return Last.Tag->has(TagInfo::ExpandsEarly) &&
                 endsWith(N.tag(), Last.Written.Text)
             ? Last.Written.Text
             : "";
}

bool EditBuilder::isPlain(Term T) const {
  // Any tag may need a check or a warning.
  if (T.N.has(Node::HasTags) || hasMarkers(T))
    return false;
  checkStack();
  for (size_t I = 0; T.Live && T.N.isContainer() && I != T.N.size(); ++I)
    if (!isPlain(T.with(childAt(T.N, I))))
      return false;
  return true;
}

bool EditBuilder::isComputed(Term T, EvalTags Tags) const {
  if (Tags == EvalTags::Run && hasEvalTag(T.N))
    return T.N.isString() || !EvalChain(M.Run.Natives, T.N).isTrivial();
  return (hasMarkers(T) && wholeMarker(T.N.getString())) ||
         !earlyTagOf(T.N).empty();
}

Node EditBuilder::tagCarrier(StringRef Tag, SourceLoc Loc) {
  Node Carrier = Node::null(Loc).withTag(M.Memory, Tag, Loc);
  if (!hasEvalTag(Carrier))
    return Carrier;
  return Carrier.set(M.Memory, Attachment::Code, compileChain(M, Carrier));
}

Operand EditBuilder::addLabels(Operand Value, StringRef Labels, SourceLoc Loc) {
  if (Labels.empty())
    return Value;
  return call("label", Loc, {Value, constant(tagCarrier(Labels, Loc))});
}

//===--- Values -----------------------------------------------------------===//

Operand tony::callOrFold(FunctionBuilder &B, StringRef Name, SourceRange Range,
                         ArrayRef<Operand> Args) {
  SmallVector<Node, 4> Values;
  for (Operand Arg : Args) {
    if (!Arg.isConstant())
      return B.call(Name, Range, Args);
    Values.push_back(*B.constantOf(Arg));
  }
  return locating(Range, [&] {
    size_t Native = B.native(Vocabulary::Internal, Name).index();
    return B.constant(B.M.Run.Natives.natives()[Native].Run(B.M, Values));
  });
}

Operand tony::emitWithChildren(FunctionBuilder &B, Node Container,
                               ArrayRef<Operand> Children) {
  SmallVector<Operand> Changes;
  Container =
      mapChildrenKeepingStyle(B.M.Memory, Container, [&](Node, size_t I) {
        if (!Children[I].isConstant())
          Changes.append({B.constant(Node::integer(I)), Children[I]});
        return B.constantOf(Children[I]).value_or(Node::null());
      });
  Operand Result = B.constant(Container);
  constexpr size_t PerCall = OpFunction::MaxOperands / 4 * 2;
  for (size_t I = 0; I < Changes.size(); I += PerCall) {
    SmallVector<Operand> Args{Result};
    llvm::append_range(
        Args, ArrayRef<Operand>(Changes).drop_front(I).take_front(PerCall));
    Result = B.call("fill", Container.loc(), Args);
  }
  return Result;
}

Operand tony::emitList(FunctionBuilder &B, SourceLoc Loc,
                       ArrayRef<Operand> Elements) {
  SmallVector<Node> Blanks(Elements.size());
  return emitWithChildren(B, makeArray(B.M.Memory, Blanks, Loc), Elements);
}

Operand EditBuilder::compute(SourceRange Range,
                             function_ref<Operand(FunctionBuilder &)> Emit) {
  FunctionBuilder Own(M, Range.Loc, 0);
  Operand Result = Emit(Own);
  if (Own.function().Ops.empty())
    return constant(*Own.constantOf(Result));
  return emitValue(Opcode::Marker, Range,
                   constant(Own.finish(Result, "marker")), Place);
}

Operand EditBuilder::emitString(FunctionBuilder &Into, Term T, EvalTags Tags) {
  auto Resolver = [&](StringRef Name,
                      SourceRange Range) -> std::optional<Operand> {
    std::optional<Term> Bound = lookUp(T, Name, Range);
    if (!Bound)
      return std::nullopt;
    // Expressions see values without their tags.
    Operand Value = emitData(Into, *Bound, EvalTags::Run);
    return callOrFold(Into, "untag", Range, Value);
  };
  bool IsScript = Tags != EvalTags::Keep && hasEvalTag(T.N) &&
                  EvalChain(M.Run.Natives, T.N).textKind() == TagInfo::Script;
  return lowerMarkers(Into, T.N.bare(), IsScript,
                      T.Names ? NameResolver(Resolver) : nullptr);
}

Operand EditBuilder::emitContainer(FunctionBuilder &Into, Term T,
                                   EvalTags Tags) {
  SmallVector<Operand> Children;
  for (size_t I = 0; I != T.N.size(); ++I)
    Children.push_back(emitData(Into, T.with(childAt(T.N, I)), Tags));
  Operand Value = emitWithChildren(Into, T.N.bare(), Children);
  if (T.N.isObject() && Tags == EvalTags::Land && Unit.Mode != EditMode::Verb &&
      llvm::any_of(T.N.entries(), [](Entry E) { return E.isMerge(); }))
    return callOrFold(Into, "splice.later", T.N.loc(), Value);
  return Value;
}

/// What a loop gives is data, so an operator in it could not run.
static void refuseOperators(const Registry &Tags, Node N) {
  checkStack();
  for (size_t I = 0; N.isContainer() && N.has(Node::HasTags) && I != N.size();
       ++I) {
    Node Child = childAt(N, I);
    for (StringRef Rest = Child.tag(); !Rest.empty();)
      if (Tags.isOperator(Tags.takeLabel(Rest).Name))
        fail(Child.tagRange(), "'!for' gives values, so it can hold no "
                               "operator; 'each:' repeats a whole patch");
    refuseOperators(Tags, Child);
  }
}

Operand EditBuilder::emitEarlyTag(FunctionBuilder &Into, Term T,
                                  EvalTags Tags) {
  refuseOperators(M.Run.Natives, T.N);
  Operand Nothing = Into.constant(Node());
  if (Tags == EvalTags::Run)
    return lowerChain(Into, T.N, Nothing);
  StringRef Own = earlyTagOf(T.N), Rest = T.N.tag().drop_back(Own.size());
  SourceLoc Loc = T.N.tagRange().Loc;
  Operand Value =
      lowerChain(Into, T.N.withTag(M.Memory, Own, Loc + Rest.size()), Nothing);
  if (Rest.empty())
    return Value;
  return Into.call("label", Loc,
                   {Into.call("scanned", Loc, Value),
                    Into.constant(tagCarrier(Rest.drop_back(), Loc))});
}

/// Under an eval tag, docs() is to see the documents after the last patch. So a
/// string that calls it lands with its markers still to be expanded.
static std::optional<Node> lowerIfReadsDocuments(Machine &M, Node String) {
  if (!String.getString().contains("doc"))
    return std::nullopt;
  Node Waiting = lowerEval(M, String, {.Live = true}),
       Code = Waiting.get(Attachment::Code);
  if (Code.is(Kind::Function) && CompiledFunction(Code).has(ReadsAllDocuments))
    return Waiting;
  return std::nullopt;
}

Operand EditBuilder::emitData(FunctionBuilder &Into, Term T, EvalTags Tags) {
  T = resolve(T);
  // What a patch puts in a document has been scanned, and must not be again.
  uint32_t Scanned = Tags == EvalTags::Land ? uint32_t(Node::Data) : 0;
  if (isPlain(T))
    return Into.constant(T.N.with(Scanned));

  if (!earlyTagOf(T.N).empty())
    return emitEarlyTag(Into, T, Tags);
  bool Evaluates = Tags != EvalTags::Keep && hasEvalTag(T.N);
  if (Evaluates)
    T.Live = EvalChain(M.Run.Natives, T.N).makesLive(T.Live);
  T.UnderEval |= Evaluates;
  if (T.UnderEval && Tags == EvalTags::Land && !T.Names && hasMarkers(T))
    if (std::optional<Node> Late = lowerIfReadsDocuments(M, T.N))
      return Into.constant(*Late);
  Operand Value = Into.constant(T.N.bare());
  if (hasMarkers(T))
    Value = emitString(Into, T, Tags);
  else if (T.N.isContainer())
    Value =
        emitContainer(Into, T, Evaluates && !T.Live ? EvalTags::Keep : Tags);
  if (Evaluates && Tags == EvalTags::Run)
    return lowerChain(Into, T.N, Value);

  std::optional<Node> Known = Into.constantOf(Value);
  if (Known)
    Value = Into.constant(Known->with(Scanned));
  if (!T.N.hasTag())
    return Value;
  Node Carrier = Node::null().withTag(M.Memory, T.N.tag(), T.N.tagRange().Loc);
  if (Evaluates) {
    // Text that is known now, such as a script, is compiled now.
    bool AsWritten = Known && T.N.isString() && equalValues(*Known, T.N);
    Node Code = AsWritten ? compileWaiting(M, T.N) : compileChain(M, T.N);
    Carrier = Carrier.set(M.Memory, Attachment::Code, Code);
    if (!Known)
      Value = Into.call("scanned", T.N.loc(), Value);
  }
  return callOrFold(Into, "label", T.N.tagRange(),
                    {Value, Into.constant(Carrier)});
}

Operand EditBuilder::data(Term T, EvalTags Tags, StringRef Prepare,
                          SourceRange Range) {
  return compute(T.N.loc(), [&](FunctionBuilder &Into) {
    Operand Value = emitData(Into, T, Tags);
    return Prepare.empty() ? Value : callOrFold(Into, Prepare, Range, Value);
  });
}

Operand EditBuilder::compileLater(const OperatorUse &Use, StringRef Compiler) {
  // The operand's eval tags make the value; its other labels stay with it.
  EvalTags Tags =
      Unit.Mode == EditMode::Build && Use.Tag->Context == TagContext::Patch
          ? EvalTags::Keep
          : EvalTags::Run;
  std::string Chain = Use.Self.Text.str();
  appendLabels(Chain, Tags == EvalTags::Keep
                          ? Use.Arg.N.tag()
                                .drop_back(earlyTagOf(Use.Arg.N).size())
                                .rtrim('.')
                                .str()
                          : EvalChain(M.Run.Natives, Use.Arg.N).DataLabels);
  Node Carrier =
      Node::null().withTag(M.Memory, M.Memory.save(Chain), Use.Range.Loc);
  return compute(Use.Arg.N.loc(), [&](FunctionBuilder &Into) {
    Operand Value = emitData(Into, Use.Arg, Tags);
    return Into.call(Compiler, Use.Range, {Value, Into.constant(Carrier)});
  });
}

//===--- Operators --------------------------------------------------------===//

void EditBuilder::under(Operand Key, function_ref<void()> Emit) {
  Place.push_back(Key);
  Emit();
  Place.pop_back();
}

Term OperatorSite::fixed() {
  if (OperatorUse Further = B.findOperator(Arg, Tag->Context); Further.Tag)
    fail(Further.Range, "'!" + Further.Self.Name + "' cannot follow '!" +
                            Self.Name +
                            "', whose operand is not a pattern or a patch");
  if (Tag->Context == TagContext::Match)
    return Arg;
  Trailing = Arg.N;
  return Arg.with(Arg.N.bare());
}

void OperatorSite::failShape(Node Part, const Twine &Wanted) const {
  fail(Part.loc() && !Part.has(Node::Data) ? Part.loc() : Range,
       "'!" + Self.Name + "' takes " + Wanted +
           (Part.isObject() ? "" : ", not " + describe(Part)));
}

SmallVector<Term, 3> OperatorSite::fields(Term Object,
                                          ArrayRef<StringRef> Names) const {
  std::string Wanted =
      "an object with the keys '" + llvm::join(Names, "', '") + "'";
  if (!Object.N.isObject())
    failShape(Object.N, Wanted);
  for (Entry E : Object.N.entries())
    if (!llvm::is_contained(Names, E.name()))
      fail(E.Key.loc(), "'!" + Self.Name + "' has no key '" + E.name() + "'" +
                            didYouMean(E.name(), Names));
  SmallVector<Term, 3> Values;
  for (StringRef Name : Names)
    Values.push_back(Object.with(Object.N.lookup(Name)));
  return Values;
}
