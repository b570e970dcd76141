//===- ReportText.cpp - A report as text and as JSON ----------------------===//

#include "tony/Diff/Alignment.h"
#include "tony/Diff/Report.h"
#include "tony/Diff/Secrecy.h"
#include "tony/Emit/Scalar.h"
#include "tony/IR/Limits.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <cmath>

using namespace tony;

//===--- Values -----------------------------------------------------------===//

static void appendValue(std::string &Out, Node Value) {
  checkStack();
  if (Value.hasTag())
    Out += ("!" + Value.tag() + " ").str();
  switch (Value.kind()) {
  case Kind::Bool:
    Out += Value.getBool() ? "true" : "false";
    break;
  case Kind::Int:
    Out += std::to_string(Value.getInt());
    break;
  case Kind::Float:
    Out += formatFloat(Value.getFloat(), Format::JSON);
    break;
  case Kind::BigNumber:
    Out += Value.getBigNumber();
    break;
  case Kind::String:
    Out += isHiddenValue(Value) ? Value.getString().str()
                                : quoteString(Value.getString());
    break;
  case Kind::Array:
  case Kind::Object:
    Out += Value.isArray() ? '[' : '{';
    for (size_t I = 0; I != Value.size(); ++I) {
      Out += I ? "," : "";
      if (Value.isObject())
        Out += quoteString(Value.entries()[I].name()) + ":";
      appendValue(Out, childAt(Value, I));
    }
    Out += Value.isArray() ? ']' : '}';
    break;
  default:
    Out += "null";
  }
}

std::string tony::formatOnOneLine(Node Value) {
  std::string Text;
  appendValue(Text, Value);
  return Text;
}

//===--- Text -------------------------------------------------------------===//

namespace {

/// A string, cut after each line break.
struct Lines {
  SmallVector<StringRef> Texts;
  /// Equal lines have equal numbers.
  SmallVector<uint32_t> Units;

  Lines(StringRef Text, llvm::StringMap<uint32_t> &Numbers) {
    while (!Text.empty()) {
      StringRef Line = Text.take_front(Text.split('\n').first.size() + 1);
      Texts.push_back(Line);
      Units.push_back(Numbers.try_emplace(Line, Numbers.size()).first->second);
      Text = Text.drop_front(Line.size());
    }
  }
};

class ReportWriter {
public:
  explicit ReportWriter(bool Color) : Color(Color) {}

  void write(const DocumentChange &Document);

  std::string Out;

private:
  void writeLine(size_t Indent, char Sign, StringRef Text);
  void writeChange(const Change &C);
  void writeLines(char Sign, const Lines &Side, size_t Begin, size_t End);
  void writeHunks(const Lines &Old, const Lines &New, ArrayRef<Hunk> Hunks);
  void writeLineDiff(StringRef From, StringRef To);

  bool Color;
};

} // namespace

/// The unchanged lines that are shown on each side of a change.
static constexpr size_t Context = 3;

static char signOf(Change::Form Kind) {
  return Kind == Change::Added ? '+' : Kind == Change::Removed ? '-' : '~';
}

/// Control characters are escaped, so that no document can forge a line or
/// command a terminal.
void ReportWriter::writeLine(size_t Indent, char Sign, StringRef Text) {
  size_t Paint = Color ? StringRef("-+~@").find(Sign) : StringRef::npos;
  Out.append(Indent, ' ');
  if (Paint != StringRef::npos)
    Out += {'\x1b', '[', '3', "1236"[Paint], 'm'};
  Out += Sign;
  for (char C : Text) {
    if ((uint8_t(C) < ' ' && C != '\t') || C == 0x7f)
      Out += "\\x" + llvm::toHex(StringRef(&C, 1), /*LowerCase=*/true);
    else
      Out += C;
  }
  Out += Paint == StringRef::npos ? "\n" : "\x1b[0m\n";
}

void ReportWriter::writeLines(char Sign, const Lines &Side, size_t Begin,
                              size_t End) {
  for (StringRef Line :
       ArrayRef<StringRef>(Side.Texts).slice(Begin, End - Begin)) {
    bool HasBreak = Line.consume_back("\n");
    writeLine(4, Sign, Line);
    if (!HasBreak && Sign != ' ')
      writeLine(4, '\\', " No line break at the end");
  }
}

static std::string formatRange(size_t Begin, size_t End) {
  return std::to_string(Begin + (Begin != End)) + "," +
         std::to_string(End - Begin);
}

/// Writes \p Hunks, which are near enough to share their context, under one
/// heading.
void ReportWriter::writeHunks(const Lines &Old, const Lines &New,
                              ArrayRef<Hunk> Hunks) {
  const Hunk &First = Hunks.front(), &Last = Hunks.back();
  size_t Before = std::min(Context, First.FromBegin),
         After = std::min(Context, Old.Texts.size() - Last.FromEnd),
         Next = First.FromBegin - Before;
  writeLine(4, '@',
            "@ -" + formatRange(Next, Last.FromEnd + After) + " +" +
                formatRange(First.ToBegin - Before, Last.ToEnd + After) +
                " @@");
  for (const Hunk &H : Hunks) {
    writeLines(' ', Old, Next, H.FromBegin);
    writeLines('-', Old, H.FromBegin, H.FromEnd);
    writeLines('+', New, H.ToBegin, H.ToEnd);
    Next = H.FromEnd;
  }
  writeLines(' ', Old, Next, Next + After);
}

void ReportWriter::writeLineDiff(StringRef From, StringRef To) {
  llvm::StringMap<uint32_t> Numbers;
  Lines Old(From, Numbers), New(To, Numbers);
  std::vector<Hunk> All = alignSequences(Old.Units, New.Units);
  for (ArrayRef<Hunk> Rest = All; !Rest.empty();) {
    size_t Count = 1;
    while (Count != Rest.size() &&
           Rest[Count].FromBegin - Rest[Count - 1].FromEnd <= 2 * Context)
      ++Count;
    writeHunks(Old, New, Rest.take_front(Count));
    Rest = Rest.drop_front(Count);
  }
}

static bool hasSeveralLines(Node String) {
  return !String.getString().split('\n').second.empty();
}

void ReportWriter::writeChange(const Change &C) {
  std::string Text = " " + C.Path + ":";
  if (C.From.isString() && C.To.isString() && C.From.tag() == C.To.tag() &&
      (hasSeveralLines(C.From) || hasSeveralLines(C.To))) {
    writeLine(2, '~', Text);
    return writeLineDiff(C.From.getString(), C.To.getString());
  }
  Text += C.Kind == Change::Reordered ? " order " : " ";
  if (!C.From.isAbsent())
    appendValue(Text, C.From);
  if (!C.From.isAbsent() && !C.To.isAbsent())
    Text += " -> ";
  if (!C.To.isAbsent())
    appendValue(Text, C.To);
  writeLine(2, signOf(C.Kind), Text);
}

void ReportWriter::write(const DocumentChange &Document) {
  writeLine(0, signOf(Document.Kind), " " + Document.Title);
  for (const Change &C : Document.Changes)
    writeChange(C);
}

std::string tony::formatReport(const Report &Changes, bool Color) {
  ReportWriter Writer(Color);
  for (const DocumentChange &Document : Changes)
    Writer.write(Document);
  return std::move(Writer.Out);
}

//===--- JSON -------------------------------------------------------------===//

/// Drops the tags of \p Value. An infinity or a NaN becomes a string, and the
/// last merge entry an ordinary one.
static Node asJSON(Arena &A, Node Value) {
  checkStack();
  Value = Value.bare();
  if (Value.isFloat() && !std::isfinite(Value.getFloat()))
    return makeString(A, formatFloat(Value.getFloat()));
  if (Value.isArray())
    return mapChildren(A, Value,
                       [&](Node Child, size_t) { return asJSON(A, Child); });
  if (!Value.isObject())
    return Value;
  ObjectBuilder Object;
  for (Entry E : Value.entries())
    Object.set(E.name(), asJSON(A, E.Value));
  return Object.finish(A);
}

Node tony::reportAsJSON(Arena &A, const Report &Changes) {
  static constexpr StringRef Words[] = {"changed", "added", "removed",
                                        "reordered"};
  std::vector<Node> Entries;
  for (const DocumentChange &Document : Changes) {
    Node Title = makeString(A, Document.Title);
    auto Add = [&](const Change &C) {
      ObjectBuilder Object;
      Object.set("change", Node::string(Words[C.Kind]));
      Object.set("object", Title);
      if (!C.Path.empty())
        Object.set("path", makeString(A, C.Path));
      Object.set("from", asJSON(A, C.From));
      Object.set("to", asJSON(A, C.To));
      if (C.From.hasTag())
        Object.set("fromTag", makeString(A, "!" + C.From.tag().str()));
      if (C.To.hasTag())
        Object.set("toTag", makeString(A, "!" + C.To.tag().str()));
      Entries.push_back(Object.finish(A));
    };
    if (Document.Kind != Change::Changed)
      Add({Document.Kind, "", Node::absent(), Node::absent()});
    llvm::for_each(Document.Changes, Add);
  }
  return makeArray(A, Entries);
}
