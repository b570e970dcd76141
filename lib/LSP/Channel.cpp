//===- Channel.cpp - Messages on standard input and output ----------------===//

#include "Channel.h"
#include "tony/Host/Output.h"

#include "llvm/Support/Errno.h"

#include <poll.h>
#include <unistd.h>

using namespace tony;
using namespace tony::lsp;

bool Channel::fill() {
  char Bytes[1 << 16];
  ssize_t Count = llvm::sys::RetryAfterSignal(-1, ::read, STDIN_FILENO, &Bytes,
                                              sizeof(Bytes));
  Unread.append(Bytes, std::max<ssize_t>(Count, 0));
  return Count > 0;
}

bool Channel::hasInput() const {
  pollfd Input{STDIN_FILENO, POLLIN, 0};
  return !Unread.empty() || poll(&Input, 1, 0) > 0;
}

std::optional<std::string> Channel::receive() {
  constexpr StringLiteral Header = "content-length:";
  constexpr size_t LargestMessage = 1 << 30;
  std::optional<size_t> Length;
  for (bool AtBody = false; !AtBody;) {
    size_t End = 0;
    while ((End = Unread.find('\n')) == std::string::npos)
      if (!fill())
        return std::nullopt;
    StringRef Line = StringRef(Unread).take_front(End).trim();
    AtBody = Line.empty() && Length;
    // The header may follow the rest of a body whose length was too small.
    if (size_t At = Line.rfind_insensitive(Header), Given = 0;
        At != StringRef::npos &&
        !Line.substr(At + Header.size()).trim().getAsInteger(10, Given) &&
        Given <= LargestMessage)
      Length = Given;
    Unread.erase(0, End + 1);
  }

  // No JSON holds a header and its line end, so that shows a length that was
  // too large.
  size_t Searched = 0;
  while (true) {
    StringRef Body = StringRef(Unread).take_front(*Length);
    for (size_t End = 0; (End = Body.find("\r\n", Searched)) != StringRef::npos;
         Searched = End + 2)
      if (StringRef Line =
              Body.slice(Searched, End).rtrim("0123456789").rtrim();
          Line.take_back(Header.size()).equals_insensitive(Header)) {
        Length = Searched + Line.size() - Header.size();
        break;
      }
    if (Unread.size() >= *Length)
      break;
    if (!fill())
      return std::nullopt;
  }
  std::string Body = Unread.substr(0, *Length);
  Unread.erase(0, *Length);
  return Body;
}

void Channel::send(StringRef Body) {
  std::string Head =
      "Content-Length: " + std::to_string(Body.size()) + "\r\n\r\n";
  // If the editor has gone, the input is about to end too.
  llvm::consumeError(writeStandardOutput({Head, Body}));
}
