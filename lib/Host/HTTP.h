//===- HTTP.h - Requests through libcurl ----------------------------------===//

#ifndef TONY_LIB_HOST_HTTP_H
#define TONY_LIB_HOST_HTTP_H

#include "tony/VM/Host.h"

#include <chrono>

namespace tony::host {

class Deadline;

/// Keeps one libcurl handle, and with it the connections that are open.
class HTTPClient {
public:
  HTTPClient() = default;
  HTTPClient(const HTTPClient &) = delete;
  HTTPClient &operator=(const HTTPClient &) = delete;
  ~HTTPClient();

  /// Tries again after a failure that may pass, within the request's limit.
  llvm::Expected<Response> fetch(const Request &R, Arena &Memory);
  static std::vector<std::optional<Response>>
  fetchTogether(ArrayRef<Request> Requests, Arena &Memory);

private:
  /// Sets \p Wait, to the least that the server asks for, if another try may
  /// help.
  llvm::Expected<Response>
  fetchOnce(const Request &R, const Deadline &Limit, Arena &Memory,
            std::optional<std::chrono::milliseconds> &Wait);
  void *Handle = nullptr;
};

} // namespace tony::host

#endif // TONY_LIB_HOST_HTTP_H
