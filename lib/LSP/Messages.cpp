//===- Messages.cpp - The JSON of the protocol ----------------------------===//

#include "Messages.h"
#include "tony/Emit/Writer.h"
#include "tony/Parse/Reader.h"

#include "llvm/Support/ConvertUTF.h"

using namespace tony;
using namespace tony::lsp;

Node Encoder::read(StringRef Text) {
  return tryReadJSONValue(Memory, Text, Limits());
}

static std::string write(Node Message) {
  return writeToString(Message, {.Syntax = Format::JSON, .Wire = true});
}

std::string Encoder::reply(Node Id, StringRef Key, Node Value) {
  return write(object({{"jsonrpc", text("2.0")}, {"id", Id}, {Key, Value}}));
}

std::string Encoder::notice(StringRef Method, Node Params) {
  return write(object({{"jsonrpc", text("2.0")},
                       {"method", text(Method)},
                       {"params", Params}}));
}

Node Encoder::object(ArrayRef<std::pair<StringRef, Node>> Members) {
  SmallVector<Entry, 8> Entries;
  for (auto [Key, Value] : Members)
    if (!Value.isAbsent())
      Entries.push_back({Node::string(Key), Value});
  return makeObject(Memory, Entries);
}

Node Encoder::text(StringRef Text) {
  std::string Valid;
  while (!Text.empty()) {
    const llvm::UTF8 *Bad = Text.bytes_begin();
    llvm::isLegalUTF8String(&Bad, Text.bytes_end());
    size_t Good = Bad - Text.bytes_begin();
    Valid += Text.take_front(Good);
    Valid += Good == Text.size() ? "" : "\xef\xbf\xbd";
    Text = Text.substr(Good + 1);
  }
  return makeString(Memory, Valid);
}

Node Encoder::markdown(StringRef Text) {
  return object({{"kind", text("markdown")}, {"value", text(Text)}});
}

Node Encoder::encode(Range Span) {
  auto At = [&](Position Place) {
    return object({{"line", Node::integer(Place.Line)},
                   {"character", Node::integer(Place.Character)}});
  };
  return object({{"start", At(Span.Start)}, {"end", At(Span.End)}});
}

Node Encoder::encode(const Location &Place) {
  return object({{"uri", text(Place.URI)}, {"range", encode(Place.Span)}});
}

Node Encoder::encode(const std::pair<Location, std::string> &Note) {
  return object(
      {{"location", encode(Note.first)}, {"message", text(Note.second)}});
}

Node Encoder::encode(const Problem &Item) {
  // The protocol numbers errors, warnings and information from 1.
  return object({{"range", encode(Item.Span)},
                 {"severity", Node::integer(int(Item.Level) + 1)},
                 {"code", Item.Code.empty() ? Node::absent() : text(Item.Code)},
                 {"source", text("tonyc")},
                 {"message", text(Item.Message)},
                 {"relatedInformation",
                  Item.Notes.empty() ? Node::absent() : list(Item.Notes)}});
}

Node Encoder::encode(const CompletionItem &Item) {
  Node Label = text(Item.Label);
  return object(
      {{"label", Label},
       {"kind", Node::integer(Item.Kind)},
       {"textEdit", object({{"range", encode(Item.Span)}, {"newText", Label}})},
       {"documentation",
        Item.Help.empty() ? Node::absent() : markdown(Item.Help)}});
}

Node lsp::memberOf(Node Parent, StringRef Key, Kind Wanted) {
  Node Found = Parent.lookup(Key);
  if (!Found.is(Wanted))
    throw UsageFailure("'" + Key + "' must be " + describe(Wanted));
  return Found;
}

StringRef lsp::stringIn(Node Parent, StringRef Key) {
  return memberOf(Parent, Key, Kind::String).getString();
}

Position lsp::positionIn(Node Parent, StringRef Key) {
  Node Given = memberOf(Parent, Key, Kind::Object);
  Position At{memberOf(Given, "line", Kind::Int).getInt(),
              memberOf(Given, "character", Kind::Int).getInt()};
  if (At.Line < 0 || At.Character < 0)
    throw UsageFailure("'" + Key + "' cannot be negative");
  return At;
}
