//===- Hover.cpp - What the thing at a position is, or is worth -----------===//

#include "Answers.h"
#include "Manual.h"
#include "Question.h"
#include "tony/Diff/Report.h"
#include "tony/Diff/Secrecy.h"
#include "tony/Parse/Marker.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace tony;
using namespace tony::lsp;

static std::string helpOfLabel(const Registry &Tags, const Cursor &At) {
  for (TagContext Context : At.tagContexts())
    if (const TagInfo *Tag = Tags.findTag(Context, At.label()))
      return helpOfTag(*Tag);
  return "";
}

static std::string helpOfCall(const Registry &Entries, const Code &Here) {
  if (Here.Words == Vocabulary::Expression && Here.Word.contains('.'))
    return helpOfFunction(Entries, Vocabulary::Method,
                          Here.Word.rsplit('.').second);
  return helpOfFunction(Entries, Here.Words, Here.Word);
}

/// Returns a line for each value that \p Marker has.
static std::string valuesOf(Question &Q, const Code &Marker) {
  constexpr size_t MostValues = 8;
  std::string Text;
  llvm::StringSet<> Seen;
  std::vector<uint32_t> Offsets;
  std::string Whole = ".[" + unescapeMarker(Marker.Body, Offsets) + "]";
  bool IsSecret = Q.isInSecret();
  for (const Viewpoint &View : Q.viewpoints()) {
    std::optional<Node> Value = Q.evaluate(Whole, View);
    if (!Value)
      continue;
    std::string Said =
        Value->isAbsent()
            ? " is known only in a run"
            : " = " + formatOnOneLine(
                          IsSecret
                              ? hiddenValue()
                              : Secrecy().mask(Q.machine().Memory, *Value));
    if (Seen.insert(Said).second && Seen.size() <= MostValues)
      Text += View.Heading + ": " + Marker.Body.trim().str() + Said + "\n";
  }
  return Text;
}

/// Returns \p Text as a block of Markdown, with its long lines cut short.
static std::string asBlock(StringRef Text) {
  constexpr size_t LongestLine = 300, MostLines = 60;
  // A longer fence than any in the text cannot be closed by it.
  std::string Fence = "```";
  while (Text.contains(Fence))
    Fence += '`';
  std::string Block = Fence + "text\n";
  for (size_t Lines = 0; !Text.empty(); Text = Text.split('\n').second) {
    if (++Lines > MostLines)
      Text = "…";
    StringRef Line = Text.split('\n').first;
    size_t End = std::min(Line.size(), LongestLine);
    while (End != Line.size() && (Line[End] & 0xC0) == 0x80)
      ++End;
    Block += (Line.take_front(End) + (End == Line.size() ? "\n" : "…\n")).str();
  }
  return Block + Fence;
}

static std::string describeCursor(Question &Q) {
  const Registry &Entries = Q.Files.Context.Entries;
  if (!Q.At.label().empty())
    return helpOfLabel(Entries, Q.At);
  std::optional<Code> Here = Q.At.code();
  if (Here && Here->IsCall)
    if (std::string Help = helpOfCall(Entries, *Here); !Help.empty())
      return Help;

  std::string Text = Q.explainName().Text;
  // The history of a name says all that there is to say of a marker for it.
  if (Here && Here->IsMarker &&
      (Text.empty() || Here->Word != Here->Body.trim()) && Q.isLive())
    Text = valuesOf(Q, *Here) + Text;
  if (Text.empty())
    Text = Q.explainWritten().Text;
  return Text.empty() ? "" : asBlock(Text);
}

std::string lsp::hover(Workspace &Files, const OpenFile &File, size_t Offset) {
  Question Q(Files, File, Offset, Cursor::Reading);
  return describeCursor(Q);
}
