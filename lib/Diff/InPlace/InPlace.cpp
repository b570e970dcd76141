//===- InPlace.cpp - Checking splices, and applying them to a file --------===//

#include "tony/Diff/InPlace.h"
#include "InPlace/Splicer.h"
#include "tony/Emit/Writer.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/Support/ConvertUTF.h"

using namespace tony;

namespace {
/// Edits the documents of one text. The *region* of a document is all from the
/// end of the one before it to the marker that ends it, and can be read alone.
class Editor {
public:
  Editor(const SourceFile &File, const Outline &Items, const Limits &Max)
      : File(File), Old(File.Text, Items), Options{.Max = Max} {}

  std::vector<Splice> edit(ArrayRef<Node> Documents);

private:
  bool isMarker(size_t Line) const;
  size_t regionEnd(const WrittenItem &Document) const;
  bool readsBack(size_t From, size_t To, ArrayRef<Splice> Splices,
                 Node Wanted) const;
  std::vector<Splice> editDocument(const WrittenItem &Document, size_t From,
                                   size_t To, Node New);

  const SourceFile &File;
  WrittenText Old;
  ReadOptions Options;
};
} // namespace

bool Editor::isMarker(size_t Line) const {
  StringRef Start = Old.Text.substr(Line, 3);
  return (Start == "---" || Start == "...") && uint8_t(Old.at(Line + 3)) <= ' ';
}

size_t Editor::regionEnd(const WrittenItem &Document) const {
  if (&Document == &Old.Items.Documents.back())
    return Old.Text.size();
  if (Old.Items.Syntax == Format::JSON)
    return Old.endsLine(Document.End) ? Old.nextLine(Document.End)
                                      : Document.End;
  size_t Line = Document.End;
  while (Line != Old.Text.size() && !isMarker(Line))
    Line = Old.nextLine(Line);
  return Line;
}

/// Whether \p Text reads, and \p Check accepts its documents and the number of
/// its warnings.
static bool readAndCheck(StringRef Text, Format Syntax,
                         const ReadOptions &Options,
                         function_ref<bool(ArrayRef<Node>, size_t)> Check) {
  SourceManager Sources;
  Arena Memory;
  Diagnostics Warnings;
  SmallVector<Node, 1> Documents;
  try {
    Reader Read(Sources, Memory, Warnings, Options);
    Read.read(Read.open("", Memory.savePadded(Text)),
              FormatChoice::exactly(Syntax), Documents);
  } catch (const Failure &) {
    return false;
  }
  return Check(Documents, Warnings.size());
}

/// Whether the region reads as \p Wanted after \p Splices, with no new warning.
bool Editor::readsBack(size_t From, size_t To, ArrayRef<Splice> Splices,
                       Node Wanted) const {
  StringRef Before = Old.Text.slice(From, To);
  std::string Text;
  for (const Splice &S : Splices) {
    if (S.From < From || S.To > To)
      return false;
    Text.append(Old.Text.slice(From, S.From)).append(S.Text);
    From = S.To;
  }
  Text += Old.Text.slice(From, To);
  Format Syntax = Old.Items.Syntax;
  return readAndCheck(
      Text, Syntax, Options, [&](ArrayRef<Node> Read, size_t Warnings) {
        return Read.size() == 1 && equalNodes(Read[0], Wanted) &&
               (!Warnings || readAndCheck(Before, Syntax, Options,
                                          [&](ArrayRef<Node>, size_t Earlier) {
                                            return Warnings <= Earlier;
                                          }));
      });
}

std::vector<Splice> Editor::editDocument(const WrittenItem &Document,
                                         size_t From, size_t To, Node New) {
  Format Syntax = Old.Items.Syntax;
  if (New.isAbsent())
    return {{From, To, ""}};
  Arena Memory;
  if (Syntax == Format::JSON && New.has(Node::HasTags)) {
    // The writer refuses each tag but `!key`, which JSON does without.
    writeToString(New, {.Syntax = Syntax});
    New = stripTags(Memory, New);
  }
  if (equalNodes(Document.Value, New))
    return {};
  for (bool IsWary : {false, true}) {
    std::vector<Splice> Splices = Splicer(Old, IsWary).edit(Document, New);
    if (readsBack(From, To, Splices, New))
      return Splices;
    // A new block scalar at the end may need the line break that the file
    // lacks.
    Splices.push_back({To, To, "\n"});
    if (Old.at(To - 1) != '\n' && readsBack(From, To, Splices, New))
      return Splices;
  }

  Splice Whole{From, To,
               writeToString(New, {.Syntax = Syntax, .Comments = true})};
  if (isMarker(From))
    Whole.Text.insert(0, "---\n");
  if (!readsBack(From, To, Whole, New))
    fail(File.Start + Document.Start,
         "the patched document would not read back as it is, so the file is "
         "left alone");
  return {Whole};
}

std::vector<Splice> Editor::edit(ArrayRef<Node> Documents) {
  std::vector<Splice> All;
  size_t From = 0;
  for (size_t I = 0; I != Documents.size(); ++I) {
    const WrittenItem &Document = Old.Items.Documents[I];
    size_t To = regionEnd(Document);
    for (Splice &S : editDocument(Document, From, To, Documents[I]))
      All.push_back(std::move(S));
    From = To;
  }
  return All;
}

//===--- From the text to the bytes ---------------------------------------===//

/// Applies \p Splices, which are for \p Text, to \p Bytes, which is that text
/// with the line ends that the file has. A new line ends as the one before it.
static std::string applyKeepingLineEnds(StringRef Bytes, StringRef Text,
                                        ArrayRef<Splice> Splices) {
  size_t FirstBreak = Bytes.find('\n');
  StringRef LineEnd = FirstBreak == StringRef::npos
                          ? (Bytes.contains('\r') ? "\r" : "\n")
                      : endsWith(Bytes.take_front(FirstBreak), "\r") ? "\r\n"
                                                                     : "\n";
  size_t InText = 0;
  // Takes the bytes that stand for the text up to an offset.
  auto TakeUpTo = [&](size_t Offset) {
    size_t Size = 0;
    for (; InText != Offset; ++InText) {
      if (Text[InText] == '\n')
        LineEnd =
            Bytes.substr(Size, startsWith(Bytes.substr(Size), "\r\n") ? 2 : 1);
      Size += Text[InText] == '\n' ? LineEnd.size() : 1;
    }
    StringRef Taken = Bytes.take_front(Size);
    Bytes = Bytes.drop_front(Size);
    return Taken;
  };
  std::string Result;
  for (const Splice &S : Splices) {
    Result += TakeUpTo(S.From);
    TakeUpTo(S.To);
    for (const char &C : S.Text)
      Result += C == '\n' ? LineEnd : StringRef(&C, 1);
  }
  return Result.append(Bytes);
}

static std::string toUTF16(StringRef Text, bool BigEndian) {
  SmallVector<llvm::UTF16> Units;
  llvm::convertUTF8ToUTF16String(Text, Units);
  std::string Bytes;
  for (llvm::UTF16 Unit : Units)
    Bytes += {char(BigEndian ? Unit >> 8 : Unit),
              char(BigEndian ? Unit : Unit >> 8)};
  return Bytes;
}

std::string tony::editInPlace(StringRef Bytes, const SourceFile &File,
                              const Outline &Items, ArrayRef<Node> Documents,
                              const Limits &Max) {
  std::vector<Splice> Splices = Editor(File, Items, Max).edit(Documents);
  if (Splices.empty())
    return Bytes.str();
  if (llvm::hasUTF16ByteOrderMark({Bytes.data(), Bytes.size()})) {
    std::string Narrow, Aligned = Bytes.str();
    llvm::convertUTF16ToUTF8String(
        ArrayRef<char>(Aligned.data(), Aligned.size()), Narrow);
    return Aligned.substr(0, 2) +
           toUTF16(applyKeepingLineEnds(Narrow, File.Text, Splices),
                   Bytes[0] == '\xfe');
  }
  std::string Mark = Bytes.consume_front("\ufeff") ? "\ufeff" : "";
  return Mark + applyKeepingLineEnds(Bytes, File.Text, Splices);
}
