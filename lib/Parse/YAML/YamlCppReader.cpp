//===- YamlCppReader.cpp - The same tree from yaml-cpp's events -----------===//
//
// yaml-cpp decides only what the structure is. What a scalar, a key, a tag or
// an alias means is decided by the code that our own reader uses. The events
// leave out how a scalar was written, so that is looked up in the source.
//
//===----------------------------------------------------------------------===//

#include "Scalars.h"
#include "Scanner.h"
#include "YAML/Anchors.h"

#include <sstream>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/node/node.h>
#include <yaml-cpp/parser.h>

using namespace tony;

namespace {
class EventReader final : public YAML::EventHandler {
public:
  explicit EventReader(ReadJob &Job)
      : Job(Job), Memory(Job.Memory),
        Tree(Memory, Job.Options.Max, Job.File.Secret, &Job.Warnings),
        Anchored(Tree, Job.Options.Max) {}

  SourceLoc loc(const YAML::Mark &At) const { return loc(sourceAt(At)); }

  void OnDocumentStart(const YAML::Mark &At) override;
  void OnDocumentEnd() override { Anchored.clear(); }
  void OnNull(const YAML::Mark &At, YAML::anchor_t Anchor) override;
  void OnAlias(const YAML::Mark &At, YAML::anchor_t Anchor) override;
  void OnScalar(const YAML::Mark &At, const std::string &Tag,
                YAML::anchor_t Anchor, const std::string &Text) override;

  void OnSequenceStart(const YAML::Mark &At, const std::string &Tag,
                       YAML::anchor_t Anchor,
                       YAML::EmitterStyle::value Style) override {
    open(At, Tag, Anchor, Style, /*IsMapping=*/false);
  }
  void OnMapStart(const YAML::Mark &At, const std::string &Tag,
                  YAML::anchor_t Anchor,
                  YAML::EmitterStyle::value Style) override {
    open(At, Tag, Anchor, Style, /*IsMapping=*/true);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

private:
  struct Collection {
    TreeBuilder::Open Items;
    WrittenTag Tag;
    Anchors::Id Anchor;
    bool IsMapping, IsFlow;
    size_t Children = 0;
  };

  StringRef sourceAt(const YAML::Mark &At) const {
    return Job.Part.substr(std::max(At.pos, 0));
  }
  SourceLoc loc(StringRef Source) const {
    return Job.File.locOf(Source.data());
  }
  Anchors::Id openAnchor(YAML::anchor_t Anchor) {
    return Anchor ? Anchored.open(std::to_string(Anchor)) : 0;
  }
  WrittenTag tagOf(StringRef URI, StringRef Source);
  void open(const YAML::Mark &At, StringRef Tag, YAML::anchor_t Anchor,
            YAML::EmitterStyle::value Style, bool IsMapping);
  void close();
  void add(Node Value, SourceLoc Loc, WrittenTag Tag, Anchors::Id Anchor);

  ReadJob &Job;
  Arena &Memory;
  TreeBuilder Tree;
  Anchors Anchored;
  std::vector<Collection> Open;
  int LastDocument = -1;
};
} // namespace

/// An event is at the tag or anchor of its node. Returns the node itself.
static StringRef skipProperties(StringRef Source) {
  while (!Source.empty() && StringRef("!&#").contains(Source[0]))
    Source =
        Source.substr(Source.find_first_of(Source[0] == '#' ? "\n" : " \t\n"))
            .ltrim(" \t\n");
  return Source;
}

/// yaml-cpp gives `\N` and `\_` as one byte each, which is Latin-1.
static std::string repairEscapes(StringRef Text) {
  std::string Repaired;
  while (true) {
    size_t Good = findBadUTF8(Text) - Text.begin();
    Repaired += Text.take_front(Good);
    if (Good == Text.size())
      return Repaired;
    Repaired +=
        {char(0xc0 | uint8_t(Text[Good]) >> 6), char(Text[Good] & 0xbf)};
    Text = Text.drop_front(Good + 1);
  }
}

/// Whether a strict parser also takes the one line \p Text for a plain scalar.
static bool isPlainInYAML(StringRef Text) {
  for (const char *At = Text.begin(); At != Text.end(); ++At)
    if (StrictCharacter C = decodeCharacter(At, Text.end());
        C.Length && *At != '\t' && needsEscape(C.Code))
      return false;
  return !StringRef(",[]{}#&*!|>%@`").contains(Text[0]) &&
         !startsWith(Text, "- ") && !startsWith(Text, "? ") &&
         !Text.contains(": ");
}

WrittenTag EventReader::tagOf(StringRef URI, StringRef Source) {
  if (URI.empty() || URI == "?")
    return {};
  WrittenTag Tag{tagOfURI(Memory, URI, loc(Source)), loc(Source)};
  if (URI.consume_front("tag:yaml.org,2002:") && !startsWith(Source, "!<"))
    Tag.Text = Memory.save(("!" + URI).str());
  if (!Tag.Text.empty())
    checkChain(Tag);
  return Tag;
}

/// On some text yaml-cpp gives empty documents for ever, without moving.
void EventReader::OnDocumentStart(const YAML::Mark &At) {
  if (std::exchange(LastDocument, At.pos) == At.pos)
    fail(loc(At), "yaml-cpp cannot get past this");
}

void EventReader::add(Node Value, SourceLoc Loc, WrittenTag Tag,
                      Anchors::Id Anchor) {
  Collection *Parent = Open.empty() ? nullptr : &Open.back();
  if (Tag && Parent && Parent->IsMapping && !Parent->IsFlow &&
      Parent->Children == 0 && !belongsToKey(Tag))
    addTag(Parent->Tag, std::exchange(Tag, {}));
  if (Tag)
    Value = applyTag(Memory, Value, Tag);
  if (Anchor)
    Anchored.close(Anchor, Value);
  if (!Parent)
    Job.Documents.push_back(Value);
  else if (Parent->Children++ % 2 == 0 && Parent->IsMapping)
    Tree.addKey(Parent->Items, makeKey(Memory, Value, Loc));
  else
    Tree.add(Value);
}

void EventReader::OnNull(const YAML::Mark &At, YAML::anchor_t Anchor) {
  // An absent value has the position of the next token, which may be a key.
  static constexpr ByteSet EndsWord(" \t\n,]}:");
  StringRef Source = skipProperties(sourceAt(At));
  StringRef Word = Source.take_until(EndsWord);
  bool WantsKey =
      !Open.empty() && Open.back().IsMapping && Open.back().Children % 2 == 0;
  StringRef After = Source.drop_front(Word.size()).ltrim(" \t");
  bool IsWhole =
      WantsKey || After.empty() || StringRef("\n,]}#").contains(After.front());
  Node Value = resolveYAML(Memory, Word, loc(Source));
  if (Word.empty() || !IsWhole || !Value.isNull()) {
    if (Open.empty() && !Anchor)
      return;
    Value = Node::null(loc(At));
  }
  add(Value, Value.loc(), {}, openAnchor(Anchor));
}

void EventReader::OnAlias(const YAML::Mark &At, YAML::anchor_t Anchor) {
  add(Anchored.resolve(std::to_string(Anchor), loc(At)), loc(At), {}, 0);
}

void EventReader::OnScalar(const YAML::Mark &At, const std::string &Tag,
                           YAML::anchor_t Anchor, const std::string &Text) {
  StringRef Source = skipProperties(sourceAt(At));
  bool IsQuoted = !Source.empty() && StringRef("\"'|>").contains(Source[0]);
  bool IsPlain =
      !IsQuoted && startsWith(Source, Text) && !StringRef(Text).contains('\n');
  Node Value;
  if (IsPlain && Text.empty()) {
    Value = Node::null(loc(At));
  } else if (IsPlain) {
    Value = resolveYAML(Memory, Source.take_front(Text.size()), loc(Source));
    // What only a lenient parser takes for plain must be written in quotes.
    if (Value.isString() && !isPlainInYAML(Text))
      Value = Value.without(Node::Plain);
  } else {
    Value = Node::string(Memory.save(repairEscapes(Text)), loc(Source));
  }
  add(Value, Value.loc(),
      Tag == "!" && IsQuoted ? WrittenTag() : tagOf(Tag, sourceAt(At)),
      openAnchor(Anchor));
}

void EventReader::open(const YAML::Mark &At, StringRef Tag,
                       YAML::anchor_t Anchor, YAML::EmitterStyle::value Style,
                       bool IsMapping) {
  Open.push_back({Tree.open(loc(skipProperties(sourceAt(At)))),
                  tagOf(Tag, sourceAt(At)), openAnchor(Anchor), IsMapping,
                  Style == YAML::EmitterStyle::Flow});
}

void EventReader::close() {
  Collection Done = Open.back();
  Open.pop_back();
  Node Value = Done.IsMapping ? Tree.closeObject(Done.Items)
                              : Tree.closeArray(Done.Items);
  add(Done.IsFlow ? Value.with(Node::Bracket) : Value, Value.loc(), Done.Tag,
      Done.Anchor);
}

void tony::readWithYamlCpp(ReadJob &Job) {
  // Without a BOM, yaml-cpp would guess at the encoding from the first bytes.
  std::istringstream Stream(("\xef\xbb\xbf" + Job.Part).str());
  EventReader Handler(Job);
  try {
    for (YAML::Parser Parser(Stream); Parser.HandleNextDocument(Handler);)
      ;
  } catch (const YAML::Exception &Error) {
    SourceLoc Loc = Handler.loc(Error.mark);
    Job.Reached = Loc.Offset - Job.File.Start.Offset;
    // After a colon, its messages quote the text.
    StringRef Message = Error.msg;
    fail(Loc,
         "yaml-cpp: " + (Job.File.Secret ? Message.split(':').first : Message));
  }
}
