//===- EarlierValues.cpp - What the path of an import may read ------------===//

#include "Load/EarlierValues.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Link/Reachability.h"

#include "llvm/ADT/DenseMap.h"

using namespace tony;
using namespace tony::stack;

static constexpr StringRef SectionsForPaths[] = {"vars", "settings", "env"};

static bool isOpaque(Node Layer) {
  return !Layer.isObject() || Layer.hasCode() || hasWaitingKey(Layer);
}

void EarlierValues::Branch::push(Node Layer) {
  checkStack();
  Layers.push_back(Layer);
  Opaque += isOpaque(Layer);
  if (!isOpaque(Layer))
    for (Entry E : Layer.entries())
      if (!E.isMerge())
        Below[E.name()].push(E.Value);
}

void EarlierValues::Branch::pop() {
  Node Layer = Layers.pop_back_val();
  Opaque -= isOpaque(Layer);
  if (!isOpaque(Layer))
    for (Entry E : Layer.entries())
      if (!E.isMerge())
        Below[E.name()].pop();
}

void EarlierValues::push(Node Import) {
  SmallVector<StringRef, 3> &Set = Imports.emplace_back();
  for (StringRef Name : SectionsForPaths)
    if (Node Section = Import.lookup(Name);
        !isMissing(Section) && !isPlainNull(Section))
      Sections.Below[Set.emplace_back(Name)].push(Section);
}

void EarlierValues::pop() {
  for (StringRef Name : Imports.back())
    Sections.Below[Name].pop();
  Imports.pop_back();
}

Node EarlierValues::all(Arena &A) const {
  ObjectBuilder Result;
  for (StringRef Name : SectionsForPaths) {
    SmallVector<Node> Layers{makeObject(A, {})};
    if (auto Found = Sections.Below.find(Name); Found != Sections.Below.end())
      llvm::append_range(Layers, Found->second.Layers);
    Result.set(Name, mergeLayers(A, Rule, Layers));
  }
  return Result.finish(A);
}

/// Merges the branches that a template reads, and those that templates in these
/// read in turn.
class EarlierValues::Picker {
public:
  Picker(const EarlierValues &From, Runner &Code)
      : From(From), M(Code.M), Home(Code.makeScope(Node())),
        NeedsAll(Code.Settings.Evaluations > 1) {}

  void pickReadsOf(Node Value);
  /// Returns what has been picked under \p At.
  Node gather(const Branch &At) const;

  const EarlierValues &From;
  Machine &M;
  Scope &Home;
  /// Something may read more than its code spells out.
  bool NeedsAll;

private:
  void pick(ArrayRef<StringRef> Path);

  llvm::SmallDenseMap<const Branch *, Node> Merged;
  llvm::SmallDenseMap<const Branch *, SmallVector<StringRef, 2>> Entered;
};

void EarlierValues::Picker::pick(ArrayRef<StringRef> Path) {
  if (Path.empty() || Path[0] == "locals") {
    NeedsAll = true;
    return;
  }
  const Branch *At = &From.Sections;
  for (size_t Depth = 0; Depth != Path.size() && !At->Opaque; ++Depth) {
    auto Next = At->Below.find(Path[Depth]);
    if (Next == At->Below.end() || Next->second.Layers.empty())
      return;
    if (!llvm::is_contained(Entered[At], Path[Depth]))
      Entered[At].push_back(Path[Depth]);
    At = &Next->second;
    // A section that is needed whole is the most of it anyway.
    NeedsAll |= Depth == 0 && (At->Opaque || Path.size() == 1);
  }
  if (!NeedsAll && !Merged.count(At))
    pickReadsOf(Merged[At] = mergeLayers(M.Memory, From.Rule, At->Layers));
}

void EarlierValues::Picker::pickReadsOf(Node Value) {
  checkStack();
  if (NeedsAll || !Value.has(Node::Waiting) || Value.isAbsent())
    return;
  if (Value.isContainer() && !Value.hasCode() && !hasWaitingKey(Value)) {
    for (size_t I = 0; I != Value.size(); ++I)
      pickReadsOf(childAt(Value, I));
  } else if (Value.isString() &&
             (!Value.hasTag() || Value.tag() == "template")) {
    forEachRead(M.Run, compiledCodeOf(M, Home, Value),
                [&](ArrayRef<StringRef> Path, bool) { pick(Path); });
  } else if (Value.is(Kind::Merge)) {
    for (Node Layer : MergeNode(Value).Operands)
      pickReadsOf(Layer);
  } else {
    NeedsAll = true;
  }
}

Node EarlierValues::Picker::gather(const Branch &At) const {
  if (auto Found = Merged.find(&At); Found != Merged.end())
    return Found->second;
  ObjectBuilder Result;
  if (&At == &From.Sections)
    for (StringRef Name : SectionsForPaths)
      Result.set(Name, makeObject(M.Memory, {}));
  for (StringRef Key : Entered.lookup(&At))
    Result.set(Key, gather(At.Below.find(Key)->second));
  return Result.finish(M.Memory);
}

Node EarlierValues::readBy(Runner &Code, Node Template) const {
  Picker Needed(*this, Code);
  Needed.pickReadsOf(Template);
  return Needed.NeedsAll ? all(Code.M.Memory) : Needed.gather(Sections);
}
