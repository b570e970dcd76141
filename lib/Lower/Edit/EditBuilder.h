//===- EditBuilder.h - What the lowering of an operator uses --------------===//
//
// EditBuilder walks a pattern or a patch, emitting ops for its untagged parts
// and calling an operator's registry entry wherever a label names one. That
// entry calls back for its operand.
//
// An operator that visits many nodes, such as `!all`, is a native that is given
// an *action*: the function for its operand, or the operand itself if that is
// plain data.
//
// Markers are compiled as functions of their own, which thread-env lifts. Where
// an operator needs the very shape of its operand and a marker gives it, as in
// `!or .[kinds]`, the lifted function compiles the operator once the value is
// known.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LOWER_EDIT_EDITBUILDER_H
#define TONY_LIB_LOWER_EDIT_EDITBUILDER_H

#include "tony/Lower/Edit.h"

#include <optional>

namespace tony {

struct LetScope;

/// A part of a pattern or patch, with what surrounds it.
struct Term {
  /// Its tag is what is left of the chain.
  Node N;
  const LetScope *Names = nullptr;
  /// Markers in its strings are expanded.
  bool Live = false;
  /// It lies under `!raw`, so no label is an operator.
  bool Raw = false;
  /// The bindings whose values are being expanded here, innermost first.
  const struct Expansion *Within = nullptr;

  /// It lies under an eval tag that lands in the document.
  bool UnderEval = false;

  /// Another node in the same surroundings.
  Term with(Node Other) const {
    return {Other, Names, Live, Raw, Within, UnderEval};
  }
};

struct LetScope {
  const LetScope *Outer;
  Node Bindings;
};

struct Expansion {
  const Expansion *Outer;
  const LetScope *Scope;
  StringRef Name;
};

/// What to do with an eval tag in a value.
enum class EvalTags : uint8_t { Keep, Run, Land };

/// What the functions of one pattern or patch share.
struct EditUnit {
  Machine &M;
  EditMode Mode;
  LiftedFunctions *Lifted;
  size_t Expansions = 0;
};

/// The first operator of a chain, and the labels on either side of it.
struct OperatorUse {
  const TagInfo *Tag = nullptr;
  Label Self;
  SourceRange Range;
  /// The data labels before it; all of them if there is no operator.
  StringRef Before;
  /// The tagged value, carrying the rest of the chain.
  Term Arg;
};

class EditBuilder : public FunctionBuilder {
public:
  EditBuilder(EditUnit &Unit, SourceLoc Loc)
      : FunctionBuilder(Unit.M, Loc, 1), Unit(Unit) {}

  EditUnit &Unit;

  //===--- Patterns (LowerMatch.cpp) --------------------------------------===//

  /// Falls through if \p Subject matches \p Pattern, and else goes to \p Fail.
  void match(Term Pattern, Operand Subject, Operand Fail);
  /// The same for \p Value, a pattern that is known only when the code runs.
  void matchValue(Operand Value, SourceRange Range, Operand Subject,
                  Operand Fail);
  /// The same for the entry \p Key of \p Subject, which must be there.
  void matchField(Node Key, Term Pattern, Operand Subject, Operand Fail);
  static Node compilePattern(EditUnit &Unit, Term Pattern);
  Node patternAction(Term Pattern);
  /// As match(), but on failure returns the keys that lead to the fault.
  void require(Term Pattern, Operand Subject);

  //===--- Patches (LowerPatch.cpp) ---------------------------------------===//

  /// Returns \p Old, which may be Absent, as \p Patch leaves it.
  Operand patch(Term Patch, Operand Old);
  static Node compilePatch(EditUnit &Unit, Term Patch, uint8_t Traits = 0);
  Node patchAction(Term Patch);

  //===--- Terms and values (EditBuilder.cpp) -----------------------------===//

  /// Replaces a marker that is just a `!let` name by the bound value.
  Term resolve(Term T);
  /// Finds the first operator of \p T, which must belong to \p Context.
  OperatorUse findOperator(Term T, TagContext Context);
  /// Whether \p T has no operator, marker or eval tag at any depth.
  bool isPlain(Term T) const;
  bool hasMarkers(Term T) const;
  bool hasEvalTag(Node N) const;
  /// The last label of \p N, if it is a tag that is expanded with the markers.
  StringRef earlyTagOf(Node N) const;
  /// Whether even the kind of \p T is unknown until something runs.
  bool isComputed(Term T, EvalTags Tags) const;

  /// Returns the value that \p Emit computes in a function of its own: as a
  /// constant if it emits no op, and else as a marker.
  Operand compute(SourceRange Range,
                  function_ref<Operand(FunctionBuilder &)> Emit);
  /// Emits \p T, as data, into \p Into.
  Operand emitData(FunctionBuilder &Into, Term T, EvalTags Tags);
  /// Returns \p T as data. The native \p Prepare, if named, checks or converts
  /// it as soon as it is known.
  Operand data(Term T, EvalTags Tags, StringRef Prepare = "",
               SourceRange Range = {});
  /// Returns the function for the operator of \p Use, whose operand is
  /// computed.
  Operand compileLater(const OperatorUse &Use, StringRef Compiler);

  /// Returns a constant that carries \p Tag, and its code if that will run.
  Node tagCarrier(StringRef Tag, SourceLoc Loc);
  /// Returns \p Value with those of \p Labels that it lacks.
  Operand addLabels(Operand Value, StringRef Labels, SourceLoc Loc);

  /// Emits the operator native \p Name on \p Subject, at the current place.
  Operand op(StringRef Name, SourceRange Range, Operand Subject, Operand Arg) {
    return op(native(Vocabulary::Internal, Name), Range, Subject, Arg);
  }
  Operand op(Operand Native, SourceRange Range, Operand Subject, Operand Arg) {
    return emitValue(Opcode::Operator, Range, {Native, Subject, Arg}, Place);
  }
  /// Runs \p Emit with the place moved down to \p Key.
  void under(Operand Key, function_ref<void()> Emit);

  /// Returns the term for `in`, given the operand of a `!let`.
  Term enterLet(Term Let, SourceRange Range);

private:
  void matchObject(Term Pattern, Operand Subject, Operand Fail);
  void matchArray(Term Pattern, Operand Subject, Operand Fail);
  Operand patchUntagged(Term Patch, Operand Old);
  Operand patchObject(Term Patch, Operand Old);
  Operand patchArray(Term Patch, Operand Old);
  Operand patchChild(Term Patch, Operand Parent, Operand Key);

  std::optional<Term> lookUp(Term From, StringRef Name, SourceRange Range);
  Operand emitEarlyTag(FunctionBuilder &Into, Term T, EvalTags Tags);
  Operand emitString(FunctionBuilder &Into, Term T, EvalTags Tags);
  Operand emitContainer(FunctionBuilder &Into, Term T, EvalTags Tags);

  SmallVector<Operand, 8> Place;
};

/// Calls the internal native \p Name now if all of \p Args are constants, and
/// else emits the call.
Operand callOrFold(FunctionBuilder &B, StringRef Name, SourceRange Range,
                   ArrayRef<Operand> Args);

/// Returns \p Container with \p Children in place of its own.
Operand emitWithChildren(FunctionBuilder &B, Node Container,
                         ArrayRef<Operand> Children);

/// Returns an array of \p Elements.
Operand emitList(FunctionBuilder &B, SourceLoc Loc, ArrayRef<Operand> Elements);

/// What the lowering of any operator is given.
struct OperatorSite : OperatorUse {
  OperatorSite(EditBuilder &B, const OperatorUse &Use, Operand Subject)
      : OperatorUse(Use), B(B), Subject(Subject), Args(Use.Self.arguments()) {}

  EditBuilder &B;
  /// The node that is matched or patched.
  Operand Subject;
  SmallVector<StringRef, 2> Args;
  /// The labels that fixed() took off the operand.
  Node Trailing;

  /// Returns the operand, which is text or a fixed structure and so can carry
  /// no further operator.
  Term fixed();
  /// Fails, at \p Part, because the operand should be \p Wanted there.
  [[noreturn]] void failShape(Node Part, const Twine &Wanted) const;
  /// Returns the values of \p Object, which may have only the keys \p Names.
  /// Those that it lacks are Absent.
  SmallVector<Term, 3> fields(Term Object, ArrayRef<StringRef> Names) const;

  Operand op(StringRef Name, Operand Arg) {
    return B.op(Name, Range, Subject, Arg);
  }
  Operand text(StringRef Text) {
    return B.constant(Node::string(Text, Range.Loc));
  }
};

struct MatchSite : OperatorSite {
  Operand Fail;

  /// Goes to Fail unless \p Condition is true.
  void require(Operand Condition) {
    B.emit(Opcode::JumpUnless, Range, {Condition, Fail});
  }
  /// If the operand is computed, emits the operator for that case.
  bool lowerIfComputed();
};

struct PatchSite : OperatorSite {
  /// If the operand is computed, emits the operator for that case.
  std::optional<Operand> lowerIfComputed();
  /// Lints an operand that is not null, for an operator that reads none.
  void ignoreOperand();
  /// Applies the operand to \p Old, unless it is an untagged null.
  Operand patchUnlessNull(Operand Old);
};

/// Runs an action on \p Child, which lies under \p Keys.
bool matchWith(Machine &M, Node Action, Node Child, ArrayRef<Node> Keys);
Node patchWith(Machine &M, Node Action, Node Child, ArrayRef<Node> Keys);

/// The native that follows a rule's fault through `!all`.
Node requireAll(Machine &M, ArrayRef<Node> Args);

/// Returns what an operator that reads the old value sees: \p N evaluated if it
/// is a scalar that waits, and null if it is Absent.
Node readSubject(Machine &M, Node N);

/// Returns \p N under \p Tag, ready to run if \p Carrier has code.
Node landTag(Machine &M, Node N, StringRef Tag, Node Carrier);

/// Fails if \p N, which is about to be given an eval tag, has one that came
/// from data. A tag runs whole, so data would become code.
void requireNoInertTag(Machine &M, Node N);

/// The entry for an operator that takes from \p MinArgs to \p MaxArgs
/// arguments.
constexpr TagInfo matchTag(StringRef Name, StringRef Usage, StringRef Help,
                           void (*Lower)(MatchSite &), uint8_t MinArgs = 0,
                           uint8_t MaxArgs = 0) {
  return {.Name = Name,
          .Context = TagContext::Match,
          .Usage = Usage,
          .Help = Help,
          .MinArgs = MinArgs,
          .MaxArgs = MaxArgs,
          .LowerMatch = Lower};
}
constexpr TagInfo patchTag(StringRef Name, StringRef Usage, StringRef Help,
                           Operand (*Lower)(PatchSite &), uint8_t MinArgs = 0,
                           uint8_t MaxArgs = 0,
                           ArrayRef<NativeInfo> Natives = {}) {
  return {.Name = Name,
          .Context = TagContext::Patch,
          .Usage = Usage,
          .Help = Help,
          .MinArgs = MinArgs,
          .MaxArgs = MaxArgs,
          .Natives = Natives,
          .LowerPatch = Lower};
}

/// Emits the lint for \p Patch, a whole patch, turning \p Old into \p New.
void lintWholePatch(EditBuilder &B, Node Patch, Operand Old, Operand New);

/// Each enters the tags and natives of one file.
void addEditNatives(Registry &R);
void addMatchTags(Registry &R);
void addComparisonTags(Registry &R);
void addPatchTags(Registry &R);
void addRewriteTags(Registry &R);
void addListTags(Registry &R);
void addKeyTags(Registry &R);
void addWithinTags(Registry &R);
void addPatchLints(Registry &R);
void addPathTags(Registry &R);

/// Emits `!get-path` or `!list-path`, and returns the value that it stands for.
Operand lowerPathValue(OperatorSite &S);

} // namespace tony

#endif // TONY_LIB_LOWER_EDIT_EDITBUILDER_H
