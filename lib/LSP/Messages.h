//===- Messages.h - The JSON of the protocol ------------------------------===//
//
// A message is a tree like any other, which the ordinary JSON reader and writer
// handle. This is not llvm::json because LLVM 14's header for that does not
// compile as C++20 with clang, and its parser has no limit of depth.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LSP_MESSAGES_H
#define TONY_LIB_LSP_MESSAGES_H

#include "Protocol.h"
#include "tony/IR/NodeBuilder.h"

namespace tony::lsp {

/// Makes the nodes of one message and its reply, and owns them.
class Encoder {
public:
  /// Returns Absent if \p Text is not JSON.
  Node read(StringRef Text);

  /// These return the text of a whole message. \p Key is `result` or `error`.
  std::string reply(Node Id, StringRef Key, Node Value);
  std::string notice(StringRef Method, Node Params);

  /// A member whose value is Absent is left out.
  Node object(ArrayRef<std::pair<StringRef, Node>> Members);
  /// A byte that is not UTF-8 becomes U+FFFD.
  Node text(StringRef Text);
  Node markdown(StringRef Text);
  template <typename T> Node list(const std::vector<T> &Items) {
    SmallVector<Node> Elements;
    for (const T &Item : Items)
      Elements.push_back(encode(Item));
    return makeArray(Memory, Elements);
  }

private:
  Node encode(Range Span);
  Node encode(const Location &Place);
  Node encode(const std::pair<Location, std::string> &Note);
  Node encode(const Problem &Item);
  Node encode(const CompletionItem &Item);

  Arena Memory;
};

// These read a member of an object. They throw a UsageFailure if it is missing
// or of another kind.
Node memberOf(Node Parent, StringRef Key, Kind Wanted);
StringRef stringIn(Node Parent, StringRef Key);
Position positionIn(Node Parent, StringRef Key);

} // namespace tony::lsp

#endif // TONY_LIB_LSP_MESSAGES_H
