//===- Channel.h - Messages on standard input and output ------------------===//

#ifndef TONY_LIB_LSP_CHANNEL_H
#define TONY_LIB_LSP_CHANNEL_H

#include "tony/IR/LLVM.h"

#include <optional>
#include <string>

namespace tony::lsp {

class Channel {
public:
  /// Waits for the next message and returns its body, or nothing at the end of
  /// the input. Whatever is no header is skipped, so one message with a wrong
  /// length does not spoil those after it.
  std::optional<std::string> receive();
  /// Whether more input has arrived.
  bool hasInput() const;

  void send(StringRef Body);

private:
  /// Waits for more input. Returns false at its end.
  bool fill();

  std::string Unread;
};

} // namespace tony::lsp

#endif // TONY_LIB_LSP_CHANNEL_H
