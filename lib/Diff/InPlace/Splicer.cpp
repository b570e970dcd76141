//===- Splicer.cpp - The splices that edit one document -------------------===//

#include "InPlace/Splicer.h"
#include "tony/Diff/Alignment.h"
#include "tony/Diff/Lineage.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"

#include <functional>
#include <numeric>

using namespace tony;

std::vector<Splice> Splicer::edit(const WrittenItem &Document, Node New) {
  Write.learnFromFirst(Document);
  editValue(Document, New,
            Old.Items.Syntax == Format::JSON ? Within::Brackets
                                             : Within::Stream);
  // Insertions at one place keep their order, which is from the inside out.
  llvm::stable_sort(Splices, [](const Splice &A, const Splice &B) {
    return std::tie(A.From, A.To) < std::tie(B.From, B.To);
  });
  return std::move(Splices);
}

//===--- Replacing --------------------------------------------------------===//

/// Replaces a value. The comment beside it stays on its first line.
void Splicer::replace(size_t From, size_t To, std::string Text, Within In) {
  bool WasSeveral = Old.Text.slice(From, To).contains('\n'),
       IsSeveral = StringRef(Text).contains('\n');
  if (In != Within::Brackets && (WasSeveral || IsSeveral)) {
    StringRef Comment = Old.commentAfter(From), Last = Old.commentAfter(To);
    bool IsFlow = StringRef("]}\"'").contains(Old.at(To - 1));
    if (Comment.empty() && IsFlow)
      Comment = Last;
    // An entry that is written again has brought its own comment along.
    if (!StringRef(Text).contains(Comment.trim()))
      Text = withComment(std::move(Text), Comment);
    To = Old.lineEnd(To);
  }
  add(From, To, std::move(Text));
}

/// Replaces an entry that has no colon after its key.
void Splicer::replaceItem(const WrittenItem &Item, Node New, Within In) {
  std::string Text = Write.key(Item.Key, In == Within::Brackets) + ":";
  Text +=
      In == Within::Brackets
          ? " " + Write.bracketed(New)
          : Write.afterIndicator(New, Old.column(Item.Start), /*IsKey=*/true);
  replace(Item.Start, Old.endOf(Item), std::move(Text), In);
}

/// Returns \p New, with its tag, as it takes the place of the token \p Value.
std::string Splicer::phrase(const WrittenItem &Item, const WrittenValue &Value,
                            Node New, Within In) {
  if (New.isString() && Item.Value.isString() &&
      Old.Items.Syntax != Format::JSON)
    if (std::string Text = Write.quotedLike(New, Value, In == Within::Brackets);
        !Text.empty())
      return (New.hasTag() ? "!" + New.tag().str() + " " : "") + Text;
  if (In != Within::Brackets)
    return Write.scalar(New, In == Within::Block ? Old.column(Item.Start) : 0);
  bool Spreads =
      New.isContainer() && !Unit.empty() && Old.startsLine(Item.Start);
  return Spreads ? Write.bracketed(New, Old.indentation(Item.Start), Unit)
                 : Write.bracketed(New);
}

void Splicer::replaceValue(const WrittenItem &Item, const WrittenValue &Value,
                           Node New, Within In) {
  bool WasFlow = !Value.IsBlock && (Value.First == '[' || Value.First == '{');
  bool BecomesBlock = In != Within::Brackets && !WasFlow && Write.isBlock(New);
  std::string Anchor = Value.Anchor.empty() ? "" : Value.Anchor.str() + " ";
  if (!BecomesBlock && (!Value.IsBlock || In == Within::Stream)) {
    // With no value there, the space after the colon or dash is missing too.
    bool NeedsSpace = Value.Head == Value.End && Item.ValueFrom != Item.Start;
    return replace(
        Value.Head, Value.End,
        (NeedsSpace ? " " : "") + Anchor + phrase(Item, Value, New, In), In);
  }
  if (In == Within::Block)
    return replace(Item.ValueFrom, Value.End,
                   Write.afterIndicator(New, Old.column(Item.Start),
                                        !Item.Key.isAbsent(), Value.Anchor),
                   In);
  std::string Head = Anchor + (New.hasTag() ? "!" + New.tag().str() : "");
  if (!Head.empty() || Old.column(Value.Head) != 0)
    Head += '\n';
  replace(Value.Head, Value.End, Head + Write.items(New, 0), In);
}

//===--- Values -----------------------------------------------------------===//

/// What the alias \p Value stands for in the new text, or Absent.
Node Splicer::aliasedValue(const WrittenValue &Value) const {
  auto Found = Anchors.find(Old.Text.slice(Value.Content + 1, Value.End));
  return Found == Anchors.end() ? Node::absent() : Found->second;
}

void Splicer::editTag(const WrittenItem &Item, const WrittenValue &Value,
                      Node New) {
  std::string Tag = New.hasTag() ? "!" + New.tag().str() : "";
  if (Value.Tag.empty() && Value.IsBlock)
    return add(Item.ValueFrom, Item.ValueFrom,
               Item.Key.isAbsent() ? Tag + "\n" : " " + Tag);
  if (Value.Tag.empty())
    return add(Value.Content, Value.Content, Tag + " ");
  size_t From = Value.Tag.data() - Old.Text.data(),
         To = From + Value.Tag.size();
  if (Tag.empty() && Old.endsLine(To))
    From = Old.skipBlanksBack(From);
  else if (Tag.empty())
    To = Old.skipBlanks(To);
  add(From, To, Tag);
}

/// Edits the items of a collection one by one. Returns false, with no splice
/// made, if it has to be replaced as a whole.
bool Splicer::editCollection(const WrittenItem &Item, const WrittenValue &Value,
                             Node New, Within In) {
  bool ChangesTag =
      Item.Value.tag() != New.tag() && Old.Items.Syntax != Format::JSON;
  bool SharesLine = Value.IsBlock && !Old.startsLine(Value.Content);
  if (Value.Items.empty() || Item.Value.kind() != New.kind() ||
      (ChangesTag && Value.IsBlock && Value.Tag.empty() &&
       In == Within::Block && Item.Key.isAbsent()) ||
      (ChangesTag && SharesLine))
    return false;
  // Tony's `a: b: 1` has room for only the one entry.
  if (SharesLine && !Item.Key.isAbsent() &&
      keyNames(Item.Value) != keyNames(New))
    return false;

  if (Old.Items.Syntax == Format::JSON && Old.startsLine(Value.Items[0].Start))
    Unit = Old.indentation(Value.Items[0].Start)
               .substr(Old.indentation(Value.Content).size());
  size_t Earlier = Splices.size();
  Within Inner = Value.IsBlock ? Within::Block : Within::Brackets;
  Write.learn(Item, Value);
  Plan Wanted = New.isObject()
                    ? editEntries(Item.Value, Value.Items, New, Inner)
                    : editElements(Item.Value, Value.Items, New, Inner);
  Write.learn(Item, Value);
  if (llvm::none_of(Wanted.Fates, std::mem_fn(&Plan::Fate::stays))) {
    Splices.resize(Earlier);
    return false;
  }
  if (ChangesTag)
    editTag(Item, Value, New);
  if (Wanted.Leading.empty() &&
      llvm::all_of(Wanted.Fates, [](const Plan::Fate &F) {
        return F.stays() && F.Added.empty();
      }))
    return true;
  if (Value.IsBlock)
    spliceBlock(Value.Items, Wanted);
  else
    spliceBrackets(Value, Wanted);
  return true;
}

/// What is unchanged is walked too, since an alias in it may have lost its
/// anchor.
void Splicer::editValue(const WrittenItem &Item, Node New, Within In) {
  checkStack();
  if (Item.ValueFrom == WrittenItem::None) {
    if (!equalNodes(Item.Value, New))
      replaceItem(Item, New, In);
    return;
  }
  WrittenValue Value = Old.valueOf(Item);
  if (Value.First == '*' && !Value.IsBlock &&
      Old.Items.Syntax == Format::YAML) {
    if (!equalNodes(aliasedValue(Value), New))
      replaceValue(Item, Value, New, In);
    return;
  }
  if (!editCollection(Item, Value, New, In) &&
      (!Value.Items.empty() || !equalNodes(Item.Value, New)))
    replaceValue(Item, Value, New, In);
  else if (Old.Items.Syntax == Format::YAML && New.isString() &&
           Value.End == Old.Text.size() &&
           (Value.First == '|' || Value.First == '>') &&
           Old.endsLine(Value.Content + 1))
    CutShortHeader = Value.Content + 1;
  if (!Value.Anchor.empty())
    Anchors[Value.Anchor.drop_front()] = New;
}

void Splicer::editChild(const WrittenItem &Item, const Plan::Fate &Fate,
                        Within In) {
  if (!Fate.Key.isAbsent())
    add(Item.Start, Old.skipBlanksBack(Item.ValueFrom - 1),
        Write.key(Fate.Key, In == Within::Brackets));
  if (Fate.stays())
    editValue(Item, Fate.Value, In);
}

//===--- Mappings and lists -----------------------------------------------===//

/// Appends the entries that the value of a `<<` gives in the new text. Returns
/// false if an alias in it no longer names a mapping.
bool Splicer::addMerged(const WrittenItem &Item,
                        SmallVectorImpl<Entry> &Given) const {
  if (Item.ValueFrom == WrittenItem::None)
    return false;
  WrittenValue Value = Old.valueOf(Item);
  if (Item.Value.isArray() && Value.First != '*')
    return llvm::all_of(Value.Items, [&](const WrittenItem &Inner) {
      return addMerged(Inner, Given);
    });
  Node Merged =
      Value.First == '*' && !Value.IsBlock ? aliasedValue(Value) : Item.Value;
  if (Merged.isObject())
    llvm::append_range(Given, Merged.entries());
  return Merged.isNull() || (Merged.isObject() && !Merged.hasTag());
}

Splicer::Plan Splicer::editEntries(Node Before, ArrayRef<WrittenItem> Items,
                                   Node New, Within In) {
  // The new entries by the position of the old key that each comes from.
  SmallVector<size_t> Origins = findOrigins(Before, New);
  llvm::DenseMap<uint64_t, size_t> Successors;
  for (size_t I = 0; I != Origins.size(); ++I)
    if (Origins[I] != Node::NotFound)
      Successors[keyAt(Before, Origins[I]).loc().Offset] = I;

  std::vector<bool> IsWritten(New.size());
  Plan Wanted;
  Wanted.Fates.resize(Items.size());
  for (size_t I = 0; I != Items.size(); ++I) {
    auto Found = Successors.find(Items[I].Key.loc().Offset);
    if (Found == Successors.end())
      continue;
    Entry Next = New.entries()[Found->second];
    bool IsRenamed = Next.name() != Items[I].Key.getString();
    if (IsRenamed && Items[I].ValueFrom == WrittenItem::None)
      continue;
    IsWritten[Found->second] = true;
    Wanted.Fates[I] = {Next.Value, IsRenamed ? Next.Key : Node::absent()};
  }

  // A `<<` stays unless it would bring in a key that has gone. A value that it
  // gives and that has changed is overridden by a new entry.
  llvm::StringSet<> Merged;
  for (size_t I = 0; I != Items.size(); ++I) {
    Plan::Fate &Fate = Wanted.Fates[I];
    SmallVector<Entry> Given;
    if (!Fate.stays() && Items[I].Key.has(Node::MergeKey) &&
        addMerged(Items[I], Given) && llvm::none_of(Given, [&](Entry E) {
          return E.isMerge() || New.lookup(E.name()).isAbsent();
        })) {
      for (Entry E : Given)
        if (Merged.insert(E.name()).second &&
            equalNodes(E.Value, New.lookup(E.name())))
          IsWritten[New.find(E.name())] = true;
      Fate.Value = Items[I].Value;
      if (Old.Text.slice(Items[I].ValueFrom, Items[I].End).contains('*'))
        continue;
    }
    editChild(Items[I], Fate, In);
  }

  auto Last = llvm::find_if(llvm::reverse(Wanted.Fates),
                            std::mem_fn(&Plan::Fate::stays));
  for (size_t I = 0; I != New.size() && Last != Wanted.Fates.rend(); ++I)
    if (!IsWritten[I])
      Last->Added.push_back(New.entries()[I]);
  return Wanted;
}

/// An element that has moved is deleted, and added in its new place.
Splicer::Plan Splicer::editElements(Node Before, ArrayRef<WrittenItem> Items,
                                    Node New, Within In) {
  SmallVector<size_t> Origins = findOrigins(Before, New);
  SmallVector<uint32_t> From(Items.size()), To;
  std::iota(From.begin(), From.end(), 0);
  for (size_t Origin : Origins)
    To.push_back(std::min(Origin, Items.size()));

  Plan Wanted;
  Wanted.Fates.resize(Items.size());
  std::vector<Hunk> Hunks = alignSequences(From, To);
  Hunks.push_back({From.size(), From.size(), To.size(), To.size()});
  size_t Next = 0;
  SmallVectorImpl<Entry> *Added = &Wanted.Leading;
  for (const Hunk &H : Hunks) {
    for (; Next != H.ToBegin; ++Next) {
      Plan::Fate &Fate = Wanted.Fates[Origins[Next]];
      Fate.Value = New.elements()[Next];
      Added = &Fate.Added;
      editChild(Items[Origins[Next]], Fate, In);
    }
    for (; Next != H.ToEnd; ++Next)
      Added->push_back({Node::absent(), New.elements()[Next]});
  }
  return Wanted;
}
