//===- Instance.h - A component with its scopes joined --------------------===//
//
// An instance is the root cell that a component's templates read as `.`. Its
// sections are merged when it is made. The fields that may need a function,
// such as `.workspace`, are waiting nodes like any other, so each is worked out
// once, only if it is read, and a loop through one is a cycle.

//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_EVAL_INSTANCE_H
#define TONY_LIB_STACK_EVAL_INSTANCE_H

#include "Load/Manifest.h"

namespace tony::stack {

/// A value that may be a secret, and what a message shows in its place.
struct Shielded {
  Shielded() = default;
  Shielded(std::string Value, std::string Shown)
      : Value(std::move(Value)), Shown(std::move(Shown)) {}
  /// Text that is no secret.
  Shielded(const char *Text) : Value(Text), Shown(Text) {}

  bool empty() const { return Value.empty(); }
  friend Shielded operator+(const Shielded &A, const Shielded &B) {
    return {A.Value + B.Value, A.Shown + B.Shown};
  }

  std::string Value, Shown;
};

class Evaluation;
struct TypeScope;

class Instance final : public TemplateData {
public:
  enum Purpose : uint8_t {
    /// As the files have it. It names the stack, and functions look it up.
    Plain,
    /// With the command line's values.
    Printed,
    /// The same, and with its functions turned into data.
    Kept,
  };

  Instance(Evaluation &Eval, const Component &Of, Purpose For);
  /// For a layered document.
  Instance(Evaluation &Eval, Node Document);

  /// The instance that \p At belongs to, or null.
  static Instance *of(const Cell &At);

  /// Null for a document.
  const Component *const Of = nullptr;
  Evaluation &Eval;
  Cell &field(Field F);
  /// Returns the cell at the dotted path \p Keys in a field, or null.
  Cell *find(Field F, StringRef Keys);
  /// The value there as text; "" if there is none.
  std::string text(Field F, StringRef Keys = "");
  /// The same, with what a message may show.
  Shielded shield(Field F, StringRef Keys = "");

  /// Whether \p Evaluate can do its work with no effect. It is given a copy of
  /// this instance in which nothing has run, so the answer says whether some
  /// value came from the files alone.
  bool isFreeOfEffects(function_ref<void(Instance &)> Evaluate);

  /// Its bases, as Ancestry::basesToMerge() gives them, and its merged
  /// overrides or Absent.
  ArrayRef<const Component *> bases() const { return Bases; }
  Node overrides() const { return Overrides; }
  /// Whether `metadata.enabled` is false.
  bool isDisabled();
  /// The folder of its module, from the project's root.
  std::string modulePath();

  /// Merges \p Key over the type's section, the bases and the component.
  Node inherited(StringRef Key);
  Node compute(Field F, Cell &At) override;

  /// For messages: "the component 'vpc' in stacks/dev.yaml".
  std::string describe() const override;

private:
  void addLocals(const Layer *File, SmallVectorImpl<Node> &Layers) override;
  void findScopes();
  void addCommandLine(ObjectBuilder &Fields);
  Node mergeBases(StringRef Key);
  Node mergeSection(Field Section);
  Node ownLayer(StringRef Key) const;
  Node typeLayer(StringRef Key) const;
  Node mergeMetadata();
  Node lastSet(StringRef Key);
  Node kept(Node Value) const;

  Cell &cellFor(StringRef Key, Node Value) {
    return makeCellUnder(M, *Root, Node::string(Key), Value);
  }

  Node backend(Field Type, StringRef Key, bool MustHaveEntry);
  Node remoteBackend();
  Node extraSection(Field Section);

  Node inheritance();
  Node atlantisProject();
  Node withBackendDefaults(StringRef Type, Node Entry);
  std::string componentName();
  std::string stackName();
  std::string nameFromPattern(Node Pattern);
  std::string workspace();
  std::string replaceTokens(StringRef Pattern);
  Node spaceliftStack();

  Purpose For = Plain;
  /// What a document's root started as.
  Node Document;
  Node CommandLine = Node::absent();

  TypeScope *Shared = nullptr;
  SmallVector<const Component *, 2> Bases;
  Node Overrides = Node::absent();
  /// What joins the scopes, and what joins a base that has no setting.
  MergeRule Strategy = MergeRule::Replace, BaseStrategy = MergeRule::Replace;

  /// The fields that the root lacks, or in which the command line has changed
  /// it.
  SmallVector<std::pair<Field, Cell *>, 0> Apart;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_EVAL_INSTANCE_H
