//===- HTTP.cpp - Requests through libcurl --------------------------------===//
//
// Loading libcurl takes several times as long as a small build, so it is not
// linked. Redirects are followed here, because libcurl would send custom
// headers, such as an AWS session token, to whichever host it is led to.
//
//===----------------------------------------------------------------------===//

#include "HTTP.h"
#include "Posix.h"
#include "Signals.h"

#include "llvm/Support/Errno.h"

#include <atomic>
#include <curl/curl.h>
#include <dlfcn.h>
#include <random>
#include <thread>

using namespace tony;
using namespace tony::host;

static constexpr int MaxRedirects = 10, MaxRetries = 5;

namespace {

struct Library {
  decltype(&curl_global_init) GlobalInit;
  decltype(&curl_easy_init) Init;
  decltype(&curl_easy_cleanup) Cleanup;
  decltype(&curl_easy_reset) Reset;
  decltype(&curl_easy_setopt) SetOption;
  decltype(&curl_easy_perform) Perform;
  decltype(&curl_easy_getinfo) GetInfo;
  decltype(&curl_easy_strerror) Describe;
  decltype(&curl_slist_append) Append;
  decltype(&curl_slist_free_all) FreeList;

  bool load() {
    void *Loaded = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);
    if (!Loaded)
      Loaded = dlopen("libcurl-gnutls.so.4", RTLD_LAZY | RTLD_LOCAL);
    auto Bind = [&]<typename Function>(Function &Slot, const char *Name) {
      Slot = reinterpret_cast<Function>(dlsym(Loaded, Name));
      return Slot != nullptr;
    };
    return Loaded && Bind(GlobalInit, "curl_global_init") &&
           Bind(Init, "curl_easy_init") && Bind(Cleanup, "curl_easy_cleanup") &&
           Bind(Reset, "curl_easy_reset") &&
           Bind(SetOption, "curl_easy_setopt") &&
           Bind(Perform, "curl_easy_perform") &&
           Bind(GetInfo, "curl_easy_getinfo") &&
           Bind(Describe, "curl_easy_strerror") &&
           Bind(Append, "curl_slist_append") &&
           Bind(FreeList, "curl_slist_free_all") &&
           GlobalInit(CURL_GLOBAL_DEFAULT) == CURLE_OK;
  }
};

} // namespace

static Library Curl;

static bool loadCurl() {
  static const bool Loaded = Curl.load();
  return Loaded;
}

static bool isWebURL(StringRef URL) {
  size_t End = URL.find("://");
  StringRef Scheme = URL.substr(0, End);
  return End != StringRef::npos && (Scheme.equals_insensitive("http") ||
                                    Scheme.equals_insensitive("https"));
}

/// The scheme, host and port. Two spellings of one origin may compare unequal,
/// which only withholds credentials.
static std::string originOf(StringRef URL) {
  auto [Scheme, Rest] = URL.split("://");
  StringRef Authority = Rest.substr(0, Rest.find_first_of("/?#"));
  // The whole of it if there is no user, since npos + 1 is 0.
  StringRef Server = Authority.substr(Authority.find('@') + 1);
  return Scheme.lower() + "://" + Server.lower();
}

/// The host's name or address alone.
static std::string hostOf(StringRef URL) {
  std::string Origin = originOf(URL);
  StringRef Server = StringRef(Origin).split("://").second;
  return (Server.consume_front("[") ? Server.split(']') : Server.split(':'))
      .first.str();
}

static bool isLoopback(StringRef Host) {
  return Host == "localhost" || Host == "::1" ||
         (startsWith(Host, "127.") &&
          Host.find_first_not_of("0123456789.") == StringRef::npos);
}

static bool breaksLine(StringRef Text) {
  return Text.find_first_of(StringRef("\r\n\0", 3)) != StringRef::npos;
}

static llvm::Error checkRequest(const Request &R) {
  auto Refuse = [](StringRef What) {
    return makeError(What + " cannot hold a line break or a NUL character");
  };
  if (breaksLine(R.URL))
    return Refuse("a URL");
  if (!isWebURL(R.URL))
    return makeError("a URL must start with http:// or https://");
  for (const auto &[Name, Value] : R.Headers)
    if (breaksLine(Name) || breaksLine(Value))
      return Refuse("a header");
  if (R.Basic && breaksLine(R.Basic->User + R.Basic->Password))
    return Refuse("a user name or password");
  if (const auto &S = R.Signature) {
    if (breaksLine(S->AccessKey + S->SecretKey + S->Region + S->Service))
      return Refuse("an AWS key or region");
    if (S->Region.empty() || StringRef(S->Region).contains(':'))
      return makeError("an AWS region cannot be empty or hold a ':'");
  }
  return llvm::Error::success();
}

namespace {

/// One request and its reply, with no redirect followed.
class Transfer {
public:
  Transfer(CURL *Handle, const Request &R, const Deadline &Limit)
      : Handle(Handle), R(R), Limit(Limit), Body("the reply", R.MaxBytes) {}
  ~Transfer() {
    // This forgets the options, credentials included, and keeps connections.
    Curl.Reset(Handle);
    Curl.FreeList(Headers);
  }

  llvm::Error perform();

  int status() const { return int(get<long>(CURLINFO_RESPONSE_CODE)); }
  /// The absolute URL that the reply sends the client to, or null.
  const char *redirection() const {
    return llvm::is_contained(ArrayRef<int>{301, 302, 303, 307, 308}, status())
               ? get<char *>(CURLINFO_REDIRECT_URL)
               : nullptr;
  }
  PaddedText body(Arena &Memory) const { return Body.finish(Memory); }
  /// Whether the connection was made, and then lost.
  bool wasDropped() const {
    return llvm::is_contained(std::array{CURLE_GOT_NOTHING, CURLE_RECV_ERROR,
                                         CURLE_SEND_ERROR, CURLE_PARTIAL_FILE,
                                         CURLE_HTTP2, CURLE_HTTP2_STREAM},
                              Outcome);
  }
  /// How long the server has asked to be left alone.
  std::chrono::seconds retryAfter() const {
    return std::chrono::seconds(std::clamp<curl_off_t>(
        get<curl_off_t>(CURLINFO_RETRY_AFTER), 0, 86400));
  }

private:
  template <typename T> void set(CURLoption Option, T Value) {
    if (SetUp == CURLE_OK)
      SetUp = Curl.SetOption(Handle, Option, Value);
  }
  template <typename T> T get(CURLINFO What) const {
    T Value = {};
    Curl.GetInfo(Handle, What, &Value);
    return Value;
  }

  void setTransport();
  void setMessage();
  void setCredentials();
  llvm::Error explain(CURLcode Code) const;
  static size_t onHeader(char *Data, size_t, size_t Size, void *Self);
  static size_t onBody(char *Data, size_t, size_t Size, void *Self);

  CURL *Handle;
  const Request &R;
  const Deadline &Limit;
  CURLcode SetUp = CURLE_OK, Outcome = CURLE_OK;
  curl_slist *Headers = nullptr;
  bool HeadersEnded = false;
  Collector Body;
  /// Why the body was turned down.
  std::string Refusal;
};

} // namespace

size_t Transfer::onHeader(char *Data, size_t, size_t Size, void *Self) {
  auto &T = *static_cast<Transfer *>(Self);
  StringRef Line(Data, Size);
  // Interim replies have headers of their own, and trailers come after the end.
  if (startsWith(Line, "HTTP/"))
    T.HeadersEnded = false;
  else if (Line.trim().empty())
    T.HeadersEnded = true;
  return Size;
}

size_t Transfer::onBody(char *Data, size_t, size_t Size, void *Self) {
  auto &T = *static_cast<Transfer *>(Self);
  if (llvm::Error Failed = T.Body.append({Data, Size})) {
    T.Refusal = llvm::toString(std::move(Failed));
    return 0;
  }
  return Size;
}

void Transfer::setTransport() {
  set(CURLOPT_URL, R.URL.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ACCEPT_ENCODING, "gzip");
  if (isLoopback(hostOf(R.URL)))
    set(CURLOPT_PROXY, "");
  set(CURLOPT_SSL_VERIFYPEER, R.SkipsVerification ? 0L : 1L);
  set(CURLOPT_SSL_VERIFYHOST, R.SkipsVerification ? 0L : 2L);
  // The library, unlike the curl program, does not read these.
  for (const char *Name : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"})
    if (const char *Bundle = getenv(Name); Bundle && *Bundle)
      set(CURLOPT_CAINFO, Bundle);
  if (const char *Folder = getenv("SSL_CERT_DIR"); Folder && *Folder)
    set(CURLOPT_CAPATH, Folder);
  if (!R.Authorities.empty()) {
    curl_blob Text{const_cast<char *>(R.Authorities.data()),
                   R.Authorities.size(), CURL_BLOB_COPY};
    set(CURLOPT_CAINFO_BLOB, &Text);
  }
  if (int Left = Limit.left(); Left >= 0) {
    set(CURLOPT_TIMEOUT_MS, long(std::max(Left, 1)));
    set(CURLOPT_CONNECTTIMEOUT_MS, long(std::max(Left, 1)));
  }
  if (R.MaxBytes <= uint64_t(INT64_MAX))
    set(CURLOPT_MAXFILESIZE_LARGE, curl_off_t(R.MaxBytes));
  set(CURLOPT_HEADERFUNCTION, onHeader);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, onBody);
  set(CURLOPT_WRITEDATA, this);
}

void Transfer::setMessage() {
  set(CURLOPT_USERAGENT, "tonyc");
  for (const auto &[Name, Value] : R.Headers) {
    // To libcurl `Name:` removes a header, and `Name;` sends an empty one.
    std::string Line =
        (Twine(Name) + (Value.empty() ? ";" : ": ") + Value).str();
    if (curl_slist *Longer = Curl.Append(Headers, Line.c_str()))
      Headers = Longer;
    else
      SetUp = CURLE_OUT_OF_MEMORY;
  }
  set(CURLOPT_HTTPHEADER, Headers);
  if (R.Body) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t(R.Body->size()));
    set(CURLOPT_POSTFIELDS, R.Body->data());
  }
}

void Transfer::setCredentials() {
  if (const auto &S = R.Signature) {
    set(CURLOPT_AWS_SIGV4, ("aws:amz:" + S->Region + ":" + S->Service).c_str());
    set(CURLOPT_USERNAME, S->AccessKey.c_str());
    set(CURLOPT_PASSWORD, S->SecretKey.c_str());
    // In the name of an S3 object, `..` is two dots.
    set(CURLOPT_PATH_AS_IS, 1L);
  } else if (R.Basic) {
    set(CURLOPT_USERNAME, R.Basic->User.c_str());
    set(CURLOPT_PASSWORD, R.Basic->Password.c_str());
  }
}

/// CURLOPT_ERRORBUFFER would say more, but it names the host.
llvm::Error Transfer::explain(CURLcode Code) const {
  if (!Refusal.empty())
    return makeError(Refusal);
  if (Code == CURLE_OPERATION_TIMEDOUT && R.TimeoutMillis)
    return Limit.error();
  if (Code == CURLE_FILESIZE_EXCEEDED)
    return tooLarge("the reply", R.MaxBytes);
  if (Code == CURLE_PARTIAL_FILE)
    return makeError("the reply was cut short");
  if (long Number = get<long>(CURLINFO_OS_ERRNO);
      Number && Code == CURLE_COULDNT_CONNECT)
    return makeError("cannot connect: " + llvm::sys::StrError(int(Number)));
  return makeError(Curl.Describe(Code));
}

llvm::Error Transfer::perform() {
  setTransport();
  setMessage();
  setCredentials();
  if (SetUp != CURLE_OK)
    return makeError(Twine("libcurl cannot make the request (it must be 7.85 "
                           "or later): ") +
                     Curl.Describe(SetUp));
  Outcome = Curl.Perform(Handle);
  // libcurl takes a connection that closes among the headers for an empty body.
  if (Outcome == CURLE_OK && !HeadersEnded)
    Outcome = CURLE_PARTIAL_FILE;
  return Outcome == CURLE_OK ? llvm::Error::success() : explain(Outcome);
}

/// Returns the request that follows \p R when \p Status redirects it to \p URL.
static Request redirect(Request R, int Status, StringRef URL) {
  std::string From = originOf(R.URL), To = originOf(URL), Next = URL.str();
  bool IsUpgrade = startsWith(From, "http://") && startsWith(To, "https://") &&
                   hostOf(From) == hostOf(To);
  if (From != To && !IsUpgrade) {
    R.Headers.clear();
    R.Basic.reset();
  } else if (!URL.contains('@')) {
    StringRef Rest = StringRef(R.URL).split("://").second;
    StringRef Authority = Rest.take_front(Rest.find_first_of("/?#"));
    Next.insert(Next.find("://") + 3,
                Authority.take_front(Authority.find('@') + 1).str());
  }
  if (Status != 307 && Status != 308)
    R.Body.reset();
  R.URL = Next;
  return R;
}

HTTPClient::~HTTPClient() {
  if (!Handle)
    return;
  SurvivableWrites Guard;
  Curl.Cleanup(Handle);
}

/// Whether \p Reply says that the same request may succeed later.
static bool isPassing(const Request &R, const Response &Reply) {
  if (Reply.Status == 429 || (Reply.Status >= 500 && Reply.Status != 501))
    return true;
  // AWS throttles with the status of a bad request.
  return R.Signature && Reply.Status == 400 &&
         llvm::any_of(
             std::array{"Throttl", "TooManyRequests", "RequestLimitExceeded",
                        "SlowDown", "RequestTimeout"},
             [&](StringRef Code) { return Reply.Body.str().contains(Code); });
}

llvm::Expected<Response>
HTTPClient::fetchOnce(const Request &R, const Deadline &Limit, Arena &Memory,
                      std::optional<std::chrono::milliseconds> &Wait) {
  if (llvm::Error Failed = checkRequest(R))
    return Failed;
  if (!Handle && loadCurl())
    Handle = Curl.Init();
  if (!Handle)
    return makeError("requests need libcurl.so.4, which cannot be loaded");

  SurvivableWrites Guard;
  Request Current = R;
  for (int Left = MaxRedirects; Left >= 0; --Left) {
    Transfer T(Handle, Current, Limit);
    if (llvm::Error Failed = T.perform()) {
      if (T.wasDropped())
        Wait = std::chrono::milliseconds(0);
      return Failed;
    }
    const char *Next = T.redirection();
    // Unsigned, a request could only be refused, or answered by a stranger.
    if (!Next || (R.Signature && originOf(Next) != originOf(R.URL))) {
      Response Reply{T.status(), T.body(Memory)};
      if (isPassing(R, Reply))
        Wait = T.retryAfter();
      return Reply;
    }
    if (!isWebURL(Next))
      return makeError("a redirect leads to a scheme other than http or https");
    Current = redirect(Current, T.status(), Next);
  }
  return makeError("more than " + Twine(MaxRedirects) + " redirects");
}

llvm::Expected<Response> HTTPClient::fetch(const Request &R, Arena &Memory) {
  using std::chrono::milliseconds;
  Deadline Limit(R.TimeoutMillis);
  for (int Retries = 0;; ++Retries) {
    std::optional<milliseconds> Wait;
    llvm::Expected<Response> Reply = fetchOnce(R, Limit, Memory, Wait);
    if (!Wait || Retries == MaxRetries)
      return Reply;
    // The jitter keeps clients that were refused together from returning
    // together.
    unsigned Least = 50U << Retries;
    Wait = std::max(*Wait,
                    milliseconds(Least + std::random_device()() % (Least / 2)));
    if (Limit.left() >= 0 && Wait->count() >= Limit.left())
      return Reply;
    llvm::consumeError(Reply.takeError());
    std::this_thread::sleep_for(*Wait);
  }
}

std::vector<std::optional<Response>>
HTTPClient::fetchTogether(ArrayRef<Request> Requests, Arena &Memory) {
  constexpr size_t MostAtOnce = 16;
  std::vector<std::optional<Response>> Replies(Requests.size());
  std::vector<Arena> Scratch(std::min(MostAtOnce, Requests.size()));
  std::atomic<size_t> Next = 0;
  auto Work = [&](Arena &Own) {
    HTTPClient Client;
    for (size_t I; (I = Next++) < Requests.size();) {
      std::optional<std::chrono::milliseconds> Wait;
      llvm::Expected<Response> Reply = Client.fetchOnce(
          Requests[I], Deadline(Requests[I].TimeoutMillis), Own, Wait);
      // A server in trouble is sent no more at once.
      if (Reply && !Wait)
        Replies[I] = *Reply;
      else
        Next = Requests.size();
      llvm::consumeError(Reply.takeError());
    }
  };
  {
    std::vector<std::jthread> Threads;
    Threads.reserve(Scratch.size());
    for (Arena &Own : Scratch)
      Threads.emplace_back(Work, std::ref(Own));
  }
  for (std::optional<Response> &Reply : Replies)
    if (Reply)
      Reply->Body = Memory.savePadded(Reply->Body.str());
  return Replies;
}
