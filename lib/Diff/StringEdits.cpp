//===- StringEdits.cpp - Making and applying the edits of !strdiff --------===//
//
// Lines are what lies between line breaks, so there is one more line than there
// are breaks. This file adds a break to the end of each text, after which every
// line ends in one and can be handled just as a character is.
//
//===----------------------------------------------------------------------===//

#include "tony/Diff/StringEdits.h"
#include "DiffParts.h"
#include "tony/Diff/Alignment.h"
#include "tony/IR/Diagnostic.h"

#include "llvm/ADT/StringMap.h"

#include <cstring>
#include <optional>

using namespace tony;

static std::string terminated(StringRef Text, bool ByLine) {
  return (Text + (ByLine ? "\n" : "")).str();
}

/// Takes one unit off \p Text, which is not empty.
static StringRef takeUnit(StringRef &Text, bool ByLine) {
  size_t Size = ByLine ? Text.find('\n') + 1 : 1;
  while (!ByLine && Size < 4 && Size < Text.size() &&
         (Text[Size] & 0xc0) == 0x80)
    ++Size;
  StringRef Unit = Text.take_front(Size);
  Text = Text.drop_front(Size);
  return Unit;
}

/// Takes \p Count units off \p Text, or returns nothing if it has fewer.
static std::optional<StringRef> takeUnits(StringRef &Text, size_t Count,
                                          bool ByLine) {
  StringRef Whole = Text;
  for (; Count != 0; --Count) {
    if (Text.empty())
      return std::nullopt;
    takeUnit(Text, ByLine);
  }
  return Whole.drop_back(Text.size());
}

static size_t countUnits(StringRef Text, bool ByLine) {
  size_t Count = 0;
  for (; !Text.empty(); ++Count)
    takeUnit(Text, ByLine);
  return Count;
}

namespace {

struct Edit {
  uint32_t Position = 0;
  /// The positions that it takes up.
  size_t Length = 0;
  std::string Old, New;
  /// Node::Data if the new text was computed.
  uint32_t Flags = 0;
  SourceRange Where;
};

} // namespace

static std::string readText(Node Text, bool ByLine) {
  if (!Text.isString())
    fail(Text.loc(),
         "an edit of '!strdiff' needs a string, not " + describe(Text));
  return terminated(Text.getString(), ByLine);
}

static Edit readEdit(Entry E, bool ByLine) {
  Edit Result{.Where = E.Value.tagRange()};
  if (E.name().getAsInteger(10, Result.Position))
    fail(E.Key.loc(), "'!strdiff' needs integer keys");
  StringRef Tag = E.Value.tag();
  if (Tag == "insert") {
    Result.New = readText(E.Value, ByLine);
    Result.Flags = E.Value.flags(Node::Data);
  } else if (Tag == "delete") {
    Result.Old = readText(E.Value, ByLine);
  } else if (Tag == "replace") {
    if (!isFromAndTo(E.Value))
      fail(Result.Where, "'!replace' needs an object with 'from' and 'to'");
    Result.Old = readText(E.Value.lookup("from"), ByLine);
    Result.New = readText(E.Value.lookup("to"), ByLine);
    Result.Flags = E.Value.lookup("to").flags(Node::Data);
  } else {
    fail(Result.Where,
         "an edit of '!strdiff' is '!insert', '!delete' or '!replace'");
  }
  Result.Length =
      std::max(countUnits(Result.Old, ByLine), countUnits(Result.New, ByLine));
  return Result;
}

/// Returns the edits in the order of their positions.
static std::vector<Edit> readEdits(Node Edits, bool ByLine) {
  if (!Edits.isObject())
    fail(Edits.tagRange(),
         "'!strdiff' needs an object with integer keys, not " +
             describe(Edits));
  std::vector<Edit> Sorted;
  for (Entry E : Edits.entries())
    Sorted.push_back(readEdit(E, ByLine));
  llvm::stable_sort(Sorted, [](const Edit &A, const Edit &B) {
    return A.Position < B.Position;
  });
  for (size_t I = 1; I < Sorted.size(); ++I)
    if (Sorted[I].Position < Sorted[I - 1].Position + Sorted[I - 1].Length)
      fail(Sorted[I].Where,
           "this edit's position lies inside the edit before it");
  return Sorted;
}

void tony::checkStringEdits(Node Edits, bool ByLine) {
  readEdits(Edits, ByLine);
}

Node tony::applyStringEdits(Arena &A, Node String, Node Edits, bool ByLine) {
  if (!String.isString())
    fail(Edits.tagRange(),
         "'!strdiff' needs a string, not " + describe(String));
  std::string Old = terminated(String.getString(), ByLine), New;
  StringRef Rest = Old;
  size_t Position = 0;
  uint32_t Flags = String.flags(Node::Data);
  for (const Edit &E : readEdits(Edits, ByLine)) {
    Flags |= E.Flags;
    auto Kept = takeUnits(Rest, E.Position - Position, ByLine);
    if (!Kept)
      fail(E.Where, "this edit's position is beyond the end of the string");
    if (!Rest.consume_front(E.Old))
      fail(E.Where, "the string does not have this text at this position");
    New.append(*Kept).append(E.New);
    Position = E.Position + E.Length;
  }
  New += Rest;
  StringRef Text = StringRef(New).drop_back(ByLine && !New.empty());
  return makeString(A, Text, String.loc())
      .with(Flags)
      .withTag(A, String.tag(), String.tagRange().Loc);
}

/// Gives equal units equal numbers. A character's bytes are its number.
static std::vector<uint32_t> numberUnits(StringRef Text, bool ByLine,
                                         llvm::StringMap<uint32_t> &Lines) {
  std::vector<uint32_t> Numbers;
  while (!Text.empty()) {
    StringRef Unit = takeUnit(Text, ByLine);
    uint32_t Number = 0;
    if (ByLine)
      Number = Lines.try_emplace(Unit, Lines.size()).first->second;
    else
      for (uint8_t Byte : Unit.bytes())
        Number = Number << 8 | Byte;
    Numbers.push_back(Number);
  }
  return Numbers;
}

static Node makeEdit(Arena &A, const Hunk &H, StringRef Old, StringRef New) {
  if (!H.deleted())
    return makeString(A, New).withTag(A, "insert");
  if (!H.inserted())
    return makeString(A, Old).withTag(A, "delete");
  return makeReplacement(A, makeString(A, Old), makeString(A, New));
}

/// Whether two long strings have hardly a run of bytes in common, as a key and
/// its successor do. Aligning those would take long, and find nothing.
static bool areUnrelated(StringRef From, StringRef To) {
  constexpr size_t Long = 512, RunSize = 7;
  size_t Shorter = std::min(From.size(), To.size());
  if (Shorter < Long)
    return false;
  auto RunAt = [](StringRef Text, size_t At) {
    uint64_t Run = 0;
    std::memcpy(&Run, Text.data() + At, RunSize);
    return Run;
  };
  // One bit for each run, by its hash. They are so sparse that a run is seldom
  // taken for another, which at worst costs an alignment.
  unsigned Bits = std::bit_width(From.size()) + 6;
  auto BitOf = [&](uint64_t Run) {
    return Run * 0x9e3779b97f4a7c15 >> (64 - Bits);
  };
  std::vector<bool> Runs(size_t(1) << Bits);
  for (size_t At = 0; At + RunSize <= From.size(); ++At)
    Runs[BitOf(RunAt(From, At))] = true;
  size_t Shared = 0;
  for (size_t At = 0; At + RunSize <= To.size(); ++At)
    Shared += Runs[BitOf(RunAt(To, At))];
  return Shared < Shorter / 16;
}

Node tony::findStringEdits(Arena &A, StringRef From, StringRef To,
                           bool ByLine) {
  if (!ByLine && areUnrelated(From, To))
    return Node::absent();
  auto Characters = [](StringRef Text) { return countUnits(Text, false); };
  size_t Allowed = std::min(Characters(From), Characters(To)) / 2;
  std::string Old = terminated(From, ByLine), New = terminated(To, ByLine);
  llvm::StringMap<uint32_t> Lines;
  std::vector<uint32_t> OldUnits = numberUnits(Old, ByLine, Lines);
  std::vector<uint32_t> NewUnits = numberUnits(New, ByLine, Lines);

  SmallVector<Entry> Edits;
  StringRef OldRest = Old, NewRest = New;
  auto Take = [&](StringRef &Rest, size_t Count) {
    return takeUnits(Rest, Count, ByLine)
        .value_or("")
        .drop_back(ByLine && Count);
  };
  size_t Position = 0, Passed = 0, Touched = 0;
  for (const Hunk &H : alignSequences(OldUnits, NewUnits)) {
    size_t Kept = H.FromBegin - Passed;
    Take(OldRest, Kept);
    Take(NewRest, Kept);
    StringRef Deleted = Take(OldRest, H.deleted());
    StringRef Inserted = Take(NewRest, H.inserted());
    Touched += std::max(Characters(Deleted), Characters(Inserted));
    if (Touched > Allowed)
      return Node::absent();
    Edits.push_back({makePositionKey(A, Position + Kept),
                     makeEdit(A, H, Deleted, Inserted)});
    Position += Kept + std::max(H.deleted(), H.inserted());
    Passed = H.FromEnd;
  }
  return makeObject(A, Edits);
}
