//===- Dependencies.cpp - Which components depend on which ----------------===//

#include "Changes/Dependencies.h"
#include "Eval/Result.h"
#include "tony/IR/NodeUtils.h"

using namespace tony;
using namespace tony::stack;

SmallVector<Node> stack::itemsOf(Node Value) {
  SmallVector<Node> Items;
  for (size_t I = 0; Value.isContainer() && I != Value.size(); ++I)
    Items.push_back(childAt(Value, I));
  return Items;
}

SmallVector<Node> stack::dependsOnEntries(Snapshot &Tree, Member &Owner) {
  SmallVector<Node> Entries = itemsOf(Tree.setting(Owner, "depends_on"));
  Entries.append(itemsOf(Tree.section(Owner, "depends_on")));
  return Entries;
}

/// The text under \p Key, or "" if there is none or it is not known offline.
static std::string textAt(Machine &M, Node Map, StringRef Key) {
  Node Value = Map.lookup(Key);
  return Value.isContainer() ? "" : textOfValue(M, Value);
}

void DependencyGraph::add(const Member &Owner, const Member &Needed) {
  if (&Owner == &Needed)
    return;
  size_t From = &Owner - Tree.Members.data(),
         To = &Needed - Tree.Members.data();
  Needs[From].push_back(To);
  NeededBy[To].push_back(From);
}

/// An empty \p Type stands for any.
void DependencyGraph::addNamed(Member &Owner, StringRef Stack, StringRef Name,
                               StringRef Type) {
  if (Member *Found =
          Tree.find(Stack, Type.empty() ? Owner.Of->Type : Type, Name))
    return add(Owner, *Found);
  if (Type.empty())
    for (Member *Next : ByStackAndName.lookup({Stack, Name}))
      add(Owner, *Next);
}

DependencyGraph::Context DependencyGraph::contextOf(Node Map) const {
  Machine &M = Tree.Eval.M;
  return {textAt(M, Map, "namespace"), textAt(M, Map, "tenant"),
          textAt(M, Map, "environment"), textAt(M, Map, "stage")};
}

/// The members called \p Name whose variables have the context \p Wanted.
ArrayRef<Member *> DependencyGraph::withContext(StringRef Name,
                                                const Context &Wanted) {
  if (!ByNameAndContext.count(Name)) {
    std::map<Context, std::vector<Member *>> Filed;
    for (Member *Next : ByName[Name])
      Filed[contextOf(Tree.section(*Next, "vars"))].push_back(Next);
    ByNameAndContext[Name] = std::move(Filed);
  }
  return ByNameAndContext[Name][Wanted];
}

void DependencyGraph::addByContext(Member &Owner, Node Entry) {
  Machine &M = Tree.Eval.M;
  std::string Stack = textAt(M, Entry, "stack"),
              Name = textAt(M, Entry, "component");
  Context Wanted = contextOf(Entry);
  if (Wanted == Context())
    return addNamed(Owner, Stack.empty() ? Owner.Stack : Stack, Name, "");
  // What the entry leaves out is as the given member has it.
  auto CompletedBy = [&](Member &From) {
    Context Whole = contextOf(Tree.section(From, "vars"));
    for (size_t I = 0; I != Whole.size(); ++I)
      if (!Wanted[I].empty())
        Whole[I] = Wanted[I];
    return Whole;
  };
  if (Stack.empty()) {
    for (Member *Next : withContext(Name, CompletedBy(Owner)))
      add(Owner, *Next);
    return;
  }
  for (Member *Next : ByStackAndName.lookup({Stack, Name}))
    if (CompletedBy(*Next) == contextOf(Tree.section(*Next, "vars")))
      add(Owner, *Next);
}

void DependencyGraph::addNeeds(Member &Owner) {
  Machine &M = Tree.Eval.M;
  for (StringRef Name : ComparedSections)
    Tree.section(Owner, Name);
  Tree.section(Owner, "hooks");
  for (Node Entry :
       itemsOf(Tree.section(Owner, "dependencies").lookup("components"))) {
    std::string Kind = textAt(M, Entry, "kind"),
                Stack = textAt(M, Entry, "stack"),
                Name = textAt(M, Entry, "component");
    if (Kind != "file" && Kind != "folder")
      addNamed(Owner, Stack.empty() ? Owner.Stack : Stack,
               Entry.isString() ? Entry.getString().str()
               : Name.empty()   ? textAt(M, Entry, "name")
                                : Name,
               Kind);
  }
  for (Node Entry : dependsOnEntries(Tree, Owner))
    addByContext(Owner, Entry);
  for (const auto &[Stack, Name] : Owner.StatesRead)
    addNamed(Owner, Stack, Name, "terraform");
  for (const Component *Read : Tree.Eval.Reads.lookup(Owner.Of))
    addNamed(Owner, Tree.Eval.Names.of(*Read), Read->Name, Read->Type);
}

DependencyGraph::DependencyGraph(Snapshot &Tree)
    : Tree(Tree), Needs(Tree.Members.size()), NeededBy(Tree.Members.size()) {
  for (Member &Next : Tree.Members)
    if (!Tree.isDisabled(Next)) {
      ByName[Next.Of->Name].push_back(&Next);
      ByStackAndName[{Next.Stack, Next.Of->Name}].push_back(&Next);
    }
  Checkpoint Errors(Tree.Eval.M);
  for (Member &Next : Tree.Members)
    if (!Tree.isDisabled(Next))
      Errors.run([&] { addNeeds(Next); });
  Errors.pass();
}

std::vector<bool>
DependencyGraph::dependentsOf(ArrayRef<size_t> Changed) const {
  std::vector<bool> Reached(Needs.size());
  for (SmallVector<size_t> Pending(Changed.begin(), Changed.end());
       !Pending.empty();)
    for (size_t Next : NeededBy[Pending.pop_back_val()])
      if (!Reached[Next]) {
        Reached[Next] = true;
        Pending.push_back(Next);
      }
  return Reached;
}

/// Walks \p Edges depth first from \p Start, through the members that are \p
/// Open, which it closes. Appends each to \p Order as it is finished.
static void walkFrom(size_t Start,
                     const std::vector<std::vector<size_t>> &Edges,
                     std::vector<bool> &Open, std::vector<size_t> &Order) {
  if (!Open[Start])
    return;
  Open[Start] = false;
  for (SmallVector<std::pair<size_t, size_t>> Path{{Start, 0}};
       !Path.empty();) {
    auto &[At, Taken] = Path.back();
    if (Taken == Edges[At].size()) {
      Order.push_back(Path.pop_back_val().first);
    } else if (size_t Next = Edges[At][Taken++]; Open[Next]) {
      Open[Next] = false;
      Path.emplace_back(Next, 0);
    }
  }
}

/// This is Kosaraju's algorithm, which finds each loop after all that it needs.
std::vector<size_t>
DependencyGraph::waves(const std::vector<bool> &Listed) const {
  std::vector<size_t> Order, Waves(Needs.size());
  std::vector<bool> Open = Listed, IsPlaced(Needs.size());
  for (size_t I = 0; I != Needs.size(); ++I)
    walkFrom(I, NeededBy, Open, Order);
  Open = Listed;
  for (size_t Start : llvm::reverse(Order)) {
    std::vector<size_t> Loop;
    walkFrom(Start, Needs, Open, Loop);
    llvm::sort(Loop);
    size_t Wave = 0;
    for (size_t At : Loop)
      for (size_t Needed : Needs[At])
        if (IsPlaced[Needed])
          Wave = std::max(Wave, Waves[Needed] + 1);
    std::string Names;
    for (size_t At : Loop) {
      Waves[At] = Wave;
      IsPlaced[At] = true;
      const Member &Next = Tree.Members[At];
      if (Loop.size() > 1)
        Names += (Names.empty() ? "'" : ", '") + Next.Of->Name.str() +
                 "' of '" + Tree.instanceOf(Next).shield(Field::Stack).Shown +
                 "'";
    }
    if (Loop.size() > 1)
      warn(Tree.Eval.M.Warnings, placeOf(*Tree.Members[Loop[0]].Of),
           "these components depend on one another, so they share a wave: " +
               Names);
  }
  return Waves;
}
