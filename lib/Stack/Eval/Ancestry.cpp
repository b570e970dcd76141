//===- Ancestry.cpp - A component's bases and overrides -------------------===//

#include "Eval/Ancestry.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Bytecode.h"

#include "llvm/ADT/ScopeExit.h"

using namespace tony;
using namespace tony::stack;

//===--- Finding bases ----------------------------------------------------===//

/// Adds \p Parent, which the innermost open component calls \p Name.
void Ancestry::addParent(Line &To, const Component &Parent, Node Name) {
  if (&Parent == Open.back())
    return;
  if (Open.count(&Parent)) {
    std::string Loop;
    for (const Component *Next :
         llvm::make_range(llvm::find(Open, &Parent), Open.end()))
      Loop += Next->Name.str() + " -> ";
    fail(Name.loc(), "a component inherits from itself, in the cycle " + Loop +
                         Parent.Name);
  }
  To.Size += lineOf(Parent).Size + 1;
  To.Parents.push_back(&Parent);
  if (To.Size > mostLayers(M))
    fail(Name.loc(),
         "'" + Open[0]->Name + "' has more than " + Twine(mostLayers(M)) +
             " bases, counting repeats; -max-elements sets the limit");
}

const Ancestry::Line &Ancestry::lineOf(const Component &C) {
  static const Line None;
  Node Module = C.Body.lookup("component"),
       Metadata = C.Body.lookup("metadata");
  if (Module.isAbsent() && Metadata.isAbsent())
    return None;
  if (auto Known = Lines.find(&C); Known != Lines.end())
    return Known->second;
  checkStack();
  Open.insert(&C);
  auto Leave = llvm::make_scope_exit([&] { Open.pop_back(); });

  const Manifest &File = C.Owner;
  Line Result;
  if (Module.isString() && !isDeferred(Module))
    if (const Component *Base = File.find(C.Type, Module.getString()))
      addParent(Result, *Base, Module);

  Node Inherits = lookUpWritten(Metadata, "inherits");
  requireKnown(Inherits, "'metadata.inherits'");
  if (!Inherits.isArray() && !Inherits.isAbsent() && !Inherits.isNull())
    fail(Inherits.loc(),
         "'metadata.inherits' must be a list, not " + describe(Inherits));
  for (size_t I = 0; Inherits.isArray() && I != Inherits.size(); ++I) {
    Node Name = Inherits.elements()[I];
    requireKnown(Name, "'metadata.inherits'");
    if (Name.isAbsent())
      continue;
    if (Name.isContainer() || Name.isNull())
      fail(Name.loc(),
           "'metadata.inherits' must hold names, not " + describe(Name));
    std::string Text = textOfValue(M, Name);
    const Component *Base = File.find(C.Type, Text);
    if (!Base)
      fail(Name.loc(),
           "'" + C.Name + "' inherits from '" + Text + "', but " + File.Path +
               " has no such " + C.Type + " component" +
               didYouMean(
                   Text,
                   keyNames(File.Value.lookup("components").lookup(C.Type))));
    addParent(Result, *Base, Name);
  }
  return Result.Parents.empty() ? None : Lines[&C] = std::move(Result);
}

void Ancestry::addWithBases(ArrayRef<const Component *> Parents,
                            Components &Bases) {
  checkStack();
  for (const Component *Parent : Parents) {
    addWithBases(parentsOf(*Parent), Bases);
    Bases.push_back(Parent);
  }
}

Ancestry::Components Ancestry::basesOf(const Component &C) {
  Components Bases;
  addWithBases(parentsOf(C), Bases);
  return Bases;
}

//===--- Merging long lists once ------------------------------------------===//

/// Whether \p Layer replaces whatever lies beneath it.
static bool hidesAll(MergeRule Rule, Node Layer) {
  if (isDeferred(Layer))
    return waitsWith(Layer, GivesScalar);
  return Layer.isArray() ? Rule == MergeRule::Replace && !Layer.hasTag()
                         : !Layer.isObject();
}

/// Whether merging whole bases does here what an instance does with them. It
/// does not merge two locals, it passes over a name that is left empty, and it
/// merges a base that has a list strategy by that one.
static bool suitsBases(MergeRule Rule, ArrayRef<Node> Keys,
                       ArrayRef<Node> Layers) {
  if (Keys.empty())
    return llvm::all_of(Layers, [](Node Body) {
      return isMissing(
          lookUpWritten(Body.lookup("settings"), "list_merge_strategy"));
    });
  if (Keys.size() == 2 && Keys[0].getString() == "locals")
    return hidesAll(Rule, Layers.back());
  if (Keys.size() != 1)
    return true;
  if (Keys[0].getString() == "locals")
    return llvm::all_of(Layers, isPlainMap);
  Node Top = Layers.back();
  return !isPlainNull(Top) && !(Top.isString() && Top.empty());
}

/// Returns a stand-in for \p C and all its bases, or null if there can be none.
const Component *Ancestry::mergedWithBases(const Component &C, MergeRule Rule) {
  auto FirstParent = [&](const Component &Heir) {
    return parentsOf(Heir).empty() ? nullptr : parentsOf(Heir)[0];
  };
  auto AddBodies = [&](const Component &Heir, SmallVectorImpl<Node> &Layers) {
    Components Added;
    if (FirstParent(Heir))
      addWithBases(parentsOf(Heir).drop_front(), Added);
    Added.push_back(&Heir);
    for (const Component *Next : Added)
      Layers.push_back(Next->Body);
  };
  MergedList All =
      MergedBases[Rule].merge(M, Rule, C, FirstParent, AddBodies, suitsBases);
  if (!All.Value || !All.Passes)
    return nullptr;

  return M.Memory.create<Component>(C.Owner, C.Type, C.Name, *All.Value);
}

Ancestry::Components Ancestry::basesToMerge(const Component &C,
                                            MergeRule Rule) {
  ArrayRef<const Component *> Parents = parentsOf(C);
  Components Bases;
  if (!Parents.empty() && lineOf(*Parents[0]).Size > Short && !showsMerges(M))
    if (const Component *Lowest = mergedWithBases(*Parents[0], Rule)) {
      Bases.push_back(Lowest);
      Parents = Parents.drop_front();
    }
  addWithBases(Parents, Bases);
  return Bases;
}

//===--- Overrides --------------------------------------------------------===//

/// Whether these layers give the same whether they meet a lower one after
/// merging with each other, or one at a time.
static bool mayMergeFirst(MergeRule Rule, ArrayRef<Node>,
                          ArrayRef<Node> Layers) {
  return hidesAll(Rule, Layers.back()) || llvm::all_of(Layers, isPlainMap);
}

Node Ancestry::blockOf(const Layer &File, const Component &For) {
  return mergePresent(M, For.Owner.Strategy,
                      {File.Sections.lookup("overrides"),
                       File.Sections.lookup(For.Type).lookup("overrides")},
                      File.Path + ": overrides");
}

static bool isLongerThan(const BlockList *List, size_t Size) {
  for (; List && Size; --Size)
    List = List->Lower;
  return List;
}

Node Ancestry::overridesOf(const Component &C) {
  if (!llvm::is_contained(TypesWithOverrides, C.Type))
    return Node::absent();
  const Manifest &Owner = C.Owner;
  const BlockList *Last = Owner.overridesFor(C);
  SmallVector<Node> Blocks{C.Body.lookup("overrides")};
  if (!Last)
    return Blocks[0];

  MergedList All{std::nullopt};
  if (isLongerThan(Last, Short) && !showsMerges(M))
    All = MergedBlocks[C.Type].merge(
        M, Owner.Strategy, *Last,
        [](const BlockList &Link) { return Link.Lower; },
        [&](const BlockList &Link, SmallVectorImpl<Node> &Layers) {
          Layers.push_back(blockOf(*Link.File, C));
        },
        mayMergeFirst);
  if (All.Value && (All.Passes || isMissing(Blocks[0]))) {
    Blocks.push_back(*All.Value);
  } else {
    SmallVector<const Layer *> Files;
    for (; Last; Last = Last->Lower)
      Files.push_back(Last->File);
    for (const Layer *File : llvm::reverse(Files))
      Blocks.push_back(blockOf(*File, C));
  }
  return mergePresent(M, Owner.Strategy, Blocks,
                      Owner.Path + ": overrides of " + C.Name);
}
