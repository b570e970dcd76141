//===- Instance.cpp - Joining a component's scopes ------------------------===//

#include "Eval/Instance.h"
#include "Eval/Evaluation.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/Link/Settings.h"
#include "tony/VM/Attempt.h"

using namespace tony;
using namespace tony::stack;

Instance *Instance::of(const Cell &At) {
  const Place *Here = Place::of(At);
  return Here ? dynamic_cast<Instance *>(Here->Data) : nullptr;
}

std::string Instance::describe() const { return Of ? Of->describe() : ""; }

//===--- Scopes -----------------------------------------------------------===//

/// Finds the bases and the overrides, and the strategies that join them.
void Instance::findScopes() {
  Overrides = Eval.Lines.overridesOf(*Of);
  Shared = &Eval.scopeOf(*Of);
  std::optional<MergeRule> Own = strategyOf(Of->Body);
  if (!Overrides.isAbsent())
    if (std::optional<MergeRule> Higher = strategyOf(Overrides))
      Own = Higher;
  BaseStrategy = Own.value_or(Of->Owner.Strategy);
  Bases = Eval.Lines.basesToMerge(*Of, BaseStrategy);
  Strategy = Shared->Strategy;
  for (const Component *Base : Bases)
    Strategy = strategyOf(Base->Body).value_or(Strategy);
  Strategy = Own.value_or(Strategy);
}

/// Merges \p Key of the bases with each other, those that share a strategy at
/// once.
Node Instance::mergeBases(StringRef Key) {
  if (Bases.empty())
    return Node::absent();
  SmallVector<Node, 4> Layers;
  MergeRule Rule = BaseStrategy;
  auto Merge = [&] {
    return mergePresent(M, Rule, Layers,
                        Of->Name + ": " + Key + " of the bases");
  };
  for (const Component *Base : Bases) {
    if (MergeRule Next = strategyOf(Base->Body).value_or(BaseStrategy);
        Next != Rule) {
      Layers.assign(1, Merge());
      Rule = Next;
    }
    Layers.push_back(labelled(M, Base->Body.lookup(Key), "base " + Base->Name));
  }
  return Merge();
}

Node Instance::kept(Node Value) const {
  return For == Kept ? asWritten(M, Value, Eval.Options.FunctionsAsText)
                     : Value;
}

static Node orEmpty(Arena &A, Node Section) {
  return Section.isAbsent() ? makeObject(A, {}) : Section;
}

Node Instance::ownLayer(StringRef Key) const {
  return labelled(M, Of->Body.lookup(Key), "component");
}

Node Instance::typeLayer(StringRef Key) const {
  return labelled(M, Shared->Section.lookup(Key), Of->Type + " section");
}

Node Instance::mergeSection(Field Section) {
  StringRef Name = nameOf(Section);
  Node Scopes[] = {Eval.outerScope(*Of, *Shared, Section), mergeBases(Name),
                   ownLayer(Name),
                   Section == Field::Dependencies
                       ? Node::absent()
                       : labelled(M, Overrides.lookup(Name), "overrides")};
  if (For == Plain && Section < Field::Metadata &&
      isWorthPuttingOff(M, Scopes)) {
    ArrayRef<Node> Present(Scopes,
                           std::remove_if(Scopes, std::end(Scopes), isMissing));
    return Present.size() == 1 ? Present[0]
                               : MergeNode::make(M.Memory, Strategy, Present);
  }
  return mergePresent(M, Strategy, Scopes, Of->Name + ": " + Name);
}

Node Instance::mergeMetadata() {
  const Manifest &File = Of->Owner;
  SmallVector<Node, 4> Layers{
      labelled(M, File.Value.lookup("metadata"), "top level"),
      mergeBases("metadata")};
  if (!llvm::all_of(Layers, isMissing))
    Layers.push_back(Eval.NotInherited);
  Layers.push_back(ownLayer("metadata"));
  return mergePresent(M, File.Strategy, Layers, Of->Name + ": metadata");
}

Node Instance::inherited(StringRef Key) {
  const Manifest &File = Of->Owner;
  return mergePresent(M, File.Strategy,
                      {typeLayer(Key), mergeBases(Key), ownLayer(Key)},
                      Of->Name + ": " + Key);
}

/// Puts the command line's values over \p Fields, whose sections are merged.
void Instance::addCommandLine(ObjectBuilder &Fields) {
  Arena &A = M.Memory;
  Node Sections =
      makeObject(A, Fields.entries().take_front(size_t(Field::Locals)));
  CommandLine = labelled(
      M,
      keepNumbersAsTyped(M, *Eval.Options.Settings, Sections).with(Node::Data),
      "command line");
  for (Entry E : CommandLine.entries()) {
    Entry *Old = Fields.find(E.name());
    if (Old && Old < Fields.entries().begin() + size_t(Field::Locals))
      E.Value = mergePresent(M, Strategy,
                             {Old->Value, checkSection(A, E.Value, E.name())},
                             "the command line");
    else if (Old && E.Value.isObject())
      E.Value =
          mergePresent(M, Strategy, {Old->Value, E.Value}, "the command line");
    Fields.set(E.Key, E.Value);
  }
}

Instance::Instance(Evaluation &Eval, const Component &Of, Purpose For)
    : TemplateData(Eval.Code, Eval.Manifests.layers()), Of(&Of), Eval(Eval),
      For(For) {
  Arena &A = M.Memory;
  findScopes();
  Entry *Block = A.allocate<Entry>(Eval.WaitingFields.size());
  MutableArrayRef<Entry> Fields(Block, llvm::copy(Eval.WaitingFields, Block));
  for (size_t I = 0; Field(I) != Field::Metadata; ++I)
    Fields[I].Value = mergeSection(Field(I));
  Node Metadata = Fields[size_t(Field::Metadata)].Value = mergeMetadata();
  auto FinishSections = [&](MutableArrayRef<Entry> All) {
    for (Entry &E : All.take_front(size_t(Field::Locals)))
      E.Value = kept(orEmpty(A, E.Value));
  };

  if (For == Plain || !Eval.Options.Settings) {
    // With no deletion and no waiting key, the root has its shape already.
    static_assert(NumFields <= Node::MaxUnindexed);
    FinishSections(Fields);
    setRoot(Node::reference(Kind::Object, Block, Fields.size(), {},
                            Node::HasTags | Node::Waiting))
        .State = Cell::Shaped;
    return;
  }
  ObjectBuilder Changed(makeObject(A, Fields));
  addCommandLine(Changed);
  FinishSections(Changed.entries());
  setRoot(makeObject(A, Changed.entries()));
  if (!CommandLine.lookup("metadata").isAbsent())
    Apart.emplace_back(Field::Metadata,
                       &cellFor("metadata", kept(orEmpty(A, Metadata))));
}

Instance::Instance(Evaluation &Eval, Node Document)
    : TemplateData(Eval.Code, Eval.Manifests.layers()), Eval(Eval),
      Document(Document) {
  setRoot(Document);
}

//===--- Reading ----------------------------------------------------------===//

Cell &Instance::field(Field F) {
  // Outside the sections, the command line changes only what templates see.
  if (F <= Field::Providers ||
      (F < Field::Module && CommandLine.lookup(nameOf(F)).isAbsent()))
    return childAt(M, *Root, size_t(F));
  for (auto [Which, Known] : Apart)
    if (Which == F)
      return *Known;
  return *Apart.emplace_back(F, &cellFor(nameOf(F), Code.waitingField(F)))
              .second;
}

Cell *Instance::find(Field F, StringRef Keys) {
  return cellAt(M, field(F), Keys);
}

std::string Instance::text(Field F, StringRef Keys) {
  Cell *At = find(F, Keys);
  Node Value = At ? force(M, *At) : Node::absent();
  if (Value.isContainer())
    fail(Value.loc(), "'" + At->describe() + "' must be a string, not " +
                          tony::describe(Value));
  return textOfValue(M, Value);
}

bool Instance::isDisabled() {
  return Of &&
         !isMissing(lookUpWritten(field(Field::Metadata).Value, "enabled")) &&
         text(Field::Metadata, "enabled") == "false";
}

bool Instance::isFreeOfEffects(function_ref<void(Instance &)> Evaluate) {
  Instance &Copy = Of ? Eval.newInstance(*Of, For) : Eval.newInstance(Document);
  return attempt(M, Restraint::NoSecrets, [&] { Evaluate(Copy); }).isDone();
}

Shielded Instance::shield(Field F, StringRef Keys) {
  std::string Value = text(F, Keys);
  Cell *At = nullptr;
  if (!Eval.mayHoldSecrets() || isFreeOfEffects([&](Instance &Copy) {
        At = Copy.find(F, Keys);
        Copy.text(F, Keys);
      }))
    return {Value, Value};
  if (At && isDeferred(At->Value) &&
      Deferred::of(At->Value).Kind != Deferred::Field)
    return {Value, textOfValue(M, asWritten(M, At->Value, /*AsText=*/true))};
  return {Value, ("<" + (Keys.empty() ? nameOf(F) : Keys) + ">").str()};
}

//===--- Locals -----------------------------------------------------------===//

void Instance::addLocals(const Layer *File, SmallVectorImpl<Node> &Layers) {
  if (!Of)
    return;
  if (File)
    Layers.push_back(File->Sections.lookup(Of->Type).lookup("locals"));
  for (const Component *Base : Bases)
    Layers.push_back(
        labelled(M, Base->Body.lookup("locals"), "base " + Base->Name));
  Layers.push_back(ownLayer("locals"));
}
