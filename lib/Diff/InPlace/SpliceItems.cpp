//===- SpliceItems.cpp - Adding and deleting entries and elements ---------===//

#include "InPlace/Splicer.h"

#include <functional>

using namespace tony;

/// Inserts \p Lines, each of which ends in a line break, where a line starts or
/// the text ends. A text that lacks its final line break goes on lacking it.
void Splicer::insertLines(size_t At, std::string Lines) {
  if (At != 0 && Old.at(At - 1) != '\n') {
    if (size_t Header = std::exchange(CutShortHeader, 0))
      add(Header, Header, "-");
    Lines.pop_back();
    Lines.insert(0, "\n");
  }
  add(At, At, std::move(Lines));
}

//===--- Block style ------------------------------------------------------===//

void Splicer::spliceBlock(ArrayRef<WrittenItem> Items, const Plan &Wanted) {
  size_t Column = Old.column(Items.back().Start);
  std::string Indent(Column, ' ');
  auto LinesOf = [&](ArrayRef<Entry> Added) {
    std::string Lines;
    for (const Entry &E : Added)
      Lines += Indent + Write.item(E.Key, E.Value, Column) + "\n";
    return Lines;
  };

  size_t First = llvm::find_if(Wanted.Fates, std::mem_fn(&Plan::Fate::stays)) -
                 Wanted.Fates.begin();
  size_t Start = Items[0].Start;
  bool FollowsDash = !Old.startsLine(Start);
  std::string Leading = LinesOf(Wanted.Leading);
  // Whichever item comes first now moves up behind the dash.
  if (FollowsDash && (First != 0 || !Leading.empty()))
    add(Start,
        First == 0 ? Start : Old.skipBlanks(Old.leadOf(Items[First].Start)),
        (Leading + Indent).substr(Column));
  else if (!Leading.empty())
    insertLines(Old.leadOf(Items[First].Start), Leading);

  for (size_t I = FollowsDash ? First : 0; I != Items.size(); ++I) {
    const Plan::Fate &Fate = Wanted.Fates[I];
    if (!Fate.stays())
      add(Old.leadOf(Items[I].Start), Items[I].End);
    else if (!Fate.Added.empty())
      insertLines(Items[I].End, LinesOf(Fate.Added));
  }
}

//===--- Brackets ---------------------------------------------------------===//

/// Items in brackets may share lines or have their own, and need commas.
class Splicer::BracketEditor {
public:
  BracketEditor(Splicer &S, const WrittenValue &Value);

  void edit(const Plan &Wanted);

private:
  struct Extent {
    size_t Start, End;
    /// Just past its comma, or End if it has none.
    size_t After;
    bool HasOwnLines;

    bool hasComma() const { return After != End; }
  };

  std::string phrase(const Entry &E, const Extent &Beside) const;
  std::string separator(const Extent &Beside) const;
  void remove(const Extent &Item, bool IsInTail);
  void prepend(const Extent &Item, ArrayRef<Entry> Added);
  void append(const Extent &Item, ArrayRef<Entry> Added, bool IsLast);

  Splicer &S;
  const WrittenText &Old;
  std::vector<Extent> Extents;
  bool UsesCommas, EndsInComma;
  /// The space after a colon, and between two items on one line.
  StringRef AfterColon = " ", Gap = " ";
};

Splicer::BracketEditor::BracketEditor(Splicer &S, const WrittenValue &Value)
    : S(S), Old(S.Old) {
  for (const WrittenItem &Item : Value.Items) {
    size_t End = Old.endOf(Item), Next = Old.skipSpace(End, Value.End);
    size_t After = Old.at(Next) == ',' ? Next + 1 : End;
    Extents.push_back({Item.Start, End, After,
                       Old.startsLine(Item.Start) && Old.endsLine(After)});
  }
  UsesCommas = Old.Items.Syntax != Format::Tony || S.IsWary ||
               llvm::any_of(Extents, std::mem_fn(&Extent::hasComma));
  EndsInComma = Extents.back().hasComma();

  const WrittenItem &First = Value.Items[0];
  if (Old.Items.Syntax == Format::JSON && !First.Key.isAbsent() &&
      Old.at(First.ValueFrom) > ' ')
    AfterColon = Gap = "";
  if (Extents.size() > 1 && Extents[0].hasComma() &&
      Extents[0].After == Extents[1].Start)
    Gap = "";
}

std::string Splicer::BracketEditor::phrase(const Entry &E,
                                           const Extent &Beside) const {
  std::string Key =
      E.Key.isAbsent() ? "" : S.Write.key(E.Key, true) + ":" + AfterColon.str();
  return Key + (Beside.HasOwnLines
                    ? S.Write.bracketed(E.Value, Old.indentation(Beside.Start),
                                        S.Unit)
                    : S.Write.bracketed(E.Value));
}

std::string Splicer::BracketEditor::separator(const Extent &Beside) const {
  std::string Comma = UsesCommas ? "," : "";
  if (Old.startsLine(Beside.Start))
    return Comma + "\n" + Old.indentation(Beside.Start).str();
  return Comma + Gap.str();
}

/// An item takes the blanks after it, or those before if no later one stays.
void Splicer::BracketEditor::remove(const Extent &Item, bool IsInTail) {
  if (Item.HasOwnLines)
    S.add(Old.leadOf(Item.Start), Old.nextLine(Item.After));
  else if (!IsInTail)
    S.add(Item.Start,
          Old.endsLine(Item.After) ? Item.After : Old.skipBlanks(Item.After));
  else
    S.add(Old.startsLine(Item.Start) ? Item.Start
                                     : Old.skipBlanksBack(Item.Start),
          Item.After);
}

void Splicer::BracketEditor::prepend(const Extent &Item,
                                     ArrayRef<Entry> Added) {
  std::string Text;
  for (const Entry &E : Added)
    Text += phrase(E, Item) + separator(Item);
  size_t At =
      Item.HasOwnLines ? Old.skipBlanks(Old.leadOf(Item.Start)) : Item.Start;
  S.add(At, At, Text);
}

/// Adds \p Added after \p Item, and sees to the comma of each.
void Splicer::BracketEditor::append(const Extent &Item, ArrayRef<Entry> Added,
                                    bool IsLast) {
  bool EndsBare = IsLast && !EndsInComma;
  bool AddsLines = Item.HasOwnLines && !Added.empty();
  std::string Text;
  for (const Entry &E : Added)
    Text += separator(Item) + phrase(E, Item);
  if (AddsLines) {
    // The item's own comma and comment stay on its line.
    if (UsesCommas && !Item.hasComma())
      S.add(Item.End, Item.End, ",");
    size_t At = Old.nextLine(Item.After);
    return S.add(At, At,
                 Text.substr(UsesCommas + 1) +
                     (UsesCommas && !EndsBare ? ",\n" : "\n"));
  }
  if (!Item.hasComma() && !IsLast && S.IsWary)
    Text += ',';
  if (!Text.empty())
    S.add(Item.End, Item.End, Text);
  if (Item.hasComma() && EndsBare)
    S.add(Item.After - 1, Item.After);
}

void Splicer::BracketEditor::edit(const Plan &Wanted) {
  size_t Last = Extents.size() - 1;
  while (!Wanted.Fates[Last].stays())
    --Last;
  ArrayRef<Entry> Leading = Wanted.Leading;
  for (size_t I = 0; I != Extents.size(); ++I) {
    if (!Wanted.Fates[I].stays()) {
      remove(Extents[I], I > Last);
      continue;
    }
    if (!Leading.empty())
      prepend(Extents[I], std::exchange(Leading, {}));
    append(Extents[I], Wanted.Fates[I].Added, I == Last);
  }
}

void Splicer::spliceBrackets(const WrittenValue &Value, const Plan &Wanted) {
  BracketEditor(*this, Value).edit(Wanted);
}
