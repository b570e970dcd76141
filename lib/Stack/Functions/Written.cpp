//===- Written.cpp - Layers before anything has run -----------------------===//

#include "Functions/Written.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/Link/LinkPasses.h"
#include "tony/Parse/Spelling.h"
#include "tony/VM/History.h"
#include "tony/VM/Values.h"

using namespace tony;
using namespace tony::stack;
using Attachment = Node::Attachment;

Node Deferred::attachTo(Arena &A, Node N, unsigned Bits) const {
  return N
      .set(A, Attachment::Capture, Node::integer(std::bit_cast<int64_t>(*this)))
      .set(A, Attachment::Code, Node::integer(Bits));
}

Node stack::checkSection(Arena &A, Node Value, const Twine &Name) {
  if (Value.hasCode()) {
    Deferred Function = Deferred::of(Value);
    Function.IsSection = true;
    // It must run even if it seems to give a scalar, so that the mistake is
    // found.
    Node Code = Value.get(Attachment::Code);
    return Function.attachTo(A, Value,
                             Code.isInt() ? Code.getInt() & PendingLive : 0);
  }
  if (Value.isNull())
    return makeObject(A, {}, Value.loc());
  if (!Value.isObject() && !Value.isAbsent() && !isDeferred(Value))
    fail(Value.tagRange(),
         "'" + Name + "' must be a mapping, not " + describe(Value));
  return Value;
}

Node stack::mergePresent(Machine &M, MergeRule Rule, ArrayRef<Node> Candidates,
                         const Twine &Name) {
  SmallVector<Node, 8> Present;
  llvm::copy_if(Candidates, std::back_inserter(Present),
                [](Node N) { return !isMissing(N); });
  if (Present.size() < 2)
    return Present.empty() ? Node::absent() : Present[0];
  return resolveDeferred(M, Rule, Present, Name);
}

bool stack::showsMerges(const Machine &M) {
  return M.Run.Explains || M.Run.Instrumentation;
}

bool stack::isWorthPuttingOff(const Machine &M, ArrayRef<Node> Layers) {
  constexpr size_t Wide = 64;
  auto IsWide = [](Node N) { return N.isObject() && N.size() >= Wide; };
  auto IsPlain = [](Node N) { return isMissing(N) || N.isBare(Kind::Object); };
  return llvm::any_of(Layers, IsWide) && llvm::all_of(Layers, IsPlain) &&
         !showsMerges(M);
}

Node stack::labelled(Machine &M, Node Layer, const Twine &Label) {
  return M.Run.Explains
             ? trace(M.Memory, Layer, {.Label = M.Memory.save(Label.str())})
             : Layer;
}

Node stack::lookUpWritten(Node Layers, StringRef Key) {
  Node Found = Node::absent();
  anyLayer(Layers, [&](Node Layer) {
    Found = Layer.hasCode() ? Node::absent() : Layer.lookup(Key);
    return !isMissing(Found);
  });
  return Found;
}

Node stack::withEntry(Arena &A, Node Map, StringRef Key, Node Value) {
  ObjectBuilder Result(Map);
  Result.set(Key, Value);
  SmallVector<Entry, 8> Kept;
  llvm::copy_if(Result.entries(), std::back_inserter(Kept),
                [](const Entry &E) { return !isMissing(E.Value); });
  return makeObject(A, Kept, Map.loc());
}

Node stack::dropMergeTags(Arena &A, Node Value) {
  if (!Value.isContainer() ||
      !(Value.has(Node::Waiting) ||
        (Value.has(Node::HasTags) && !Value.has(Node::Data))))
    return Value;
  if (!Value.has(Node::Data))
    Value = Value.withTag(A, "");
  return mapChildrenKeepingStyle(
      A, Value, [&](Node Child, size_t) { return dropMergeTags(A, Child); });
}

std::string stack::textOfValue(Machine &M, Node Value) {
  std::string Text;
  if (!Value.isNull() && !Value.isAbsent())
    appendAsText(M, Value, Text);
  return Text;
}

std::string stack::withoutSlashes(std::string Name) {
  std::replace(Name.begin(), Name.end(), '/', '-');
  return Name;
}

Cell *stack::cellAt(Machine &M, Cell &From, StringRef Keys) {
  Cell *At = &From;
  while (At && !Keys.empty()) {
    StringRef Key;
    std::tie(Key, Keys) = Keys.split('.');
    At = childNamed(M, *At, Key);
  }
  return At;
}

namespace {

/// Turns functions into data. Deletions and list tags stay, since merges go on.
struct FunctionShower {
  Node show(Node N);
  Node showMerge(Node N);
  Node showFunction(Node N);

  Machine &M;
  bool AsText;
};

} // namespace

/// A function counts as a scalar here, so nothing beneath one is shown.
Node FunctionShower::showMerge(Node N) {
  MergeNode Merge(N);
  if (Merge.Rule == MergeRule::Project)
    return show(
        lookUpWritten(Merge.Operands[0], Merge.Operands[1].getString()));
  if (Merge.Operands.back().hasCode())
    return afterOverriding(M.Memory, show(Merge.Operands.back()),
                           ArrayRef<Node>(Merge.Operands).drop_back());
  for (Node &Operand : Merge.Operands)
    Operand = Operand.hasCode() ? Node::null() : show(Operand);
  return mergeLayers(M.Memory, Merge.Rule, Merge.Operands);
}

Node FunctionShower::showFunction(Node N) {
  Arena &A = M.Memory;
  Node Argument = dropMergeTags(
      A, show(Deferred::of(N).Kind == Deferred::Wrapped ? N.elements()[0]
                                                        : N.bare()));
  std::string Tag = N.tag().str();
  appendLabels(Tag, Argument.tag());
  if (!AsText || Tag.empty())
    return Argument.withTag(A, A.save(Tag), N.tagRange().Loc).with(Node::Data);
  std::string Text = textOfValue(M, Argument.bare());
  return makeString(A, "!" + Tag + (Text.empty() ? "" : " ") + Text,
                    N.tagRange().Loc)
      .with(Node::Data);
}

Node FunctionShower::show(Node N) {
  checkStack();
  if (!N.has(Node::Waiting))
    return N;
  if (N.isAbsent())
    return N.set(M.Memory, Attachment::Capture,
                 show(N.get(Attachment::Capture)));
  if (N.is(Kind::Merge))
    return showMerge(N);
  if (N.hasCode())
    return showFunction(N).set(M.Memory, Attachment::History,
                               N.get(Attachment::History));
  if (hasWaitingKey(N)) {
    ObjectBuilder Plain(N);
    for (Entry &E : Plain.entries())
      E.Key = E.Key.bare();
    N = makeObject(M.Memory, Plain.entries(), N.loc());
  }
  return mapLayer(M.Memory, N, [&](Node Child, size_t) { return show(Child); });
}

Node stack::asWritten(Machine &M, Node Layer, bool AsText) {
  return dropMergeTags(M.Memory, FunctionShower{M, AsText}.show(Layer));
}
