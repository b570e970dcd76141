//===- NetworkTest.cpp - Requests to servers that the tests start ---------===//

#include "HostSupport.h"

using namespace tony;
using namespace tony::test;

namespace {

/// Keeps one of the servers of test/Inputs running.
class Server {
public:
  /// \p Variable is where the script says that it listens.
  Server(const std::string &Script, const std::string &Variable) {
    // The loop ends when the pipe is closed.
    std::string Line = "'" TONY_PYTHON "' '" TONY_TEST_INPUTS "'/" + Script +
                       " sh -c 'echo $" + Variable +
                       "; while echo; do sleep 0.02; done 2>/dev/null'";
    Pipe = popen(Line.c_str(), "re");
    for (int C = 0; Pipe && (C = fgetc(Pipe)) != EOF && C != '\n';)
      Address += char(C);
    if (Address.empty())
      throw std::runtime_error(Script + " did not start");
  }
  Server(const Server &) = delete;
  Server &operator=(const Server &) = delete;
  ~Server() { pclose(Pipe); }

  std::string Address;

private:
  FILE *Pipe;
};

class Network : public HostFixture {
protected:
  Network() { setenv("no_proxy", "*", 1); }

  std::string fetch(const Request &R) {
    llvm::Expected<Response> Reply = System->fetch(R, Memory);
    if (!Reply)
      return errorOf(Reply.takeError());
    return std::to_string(Reply->Status) + " " + Reply->Body.str().str();
  }
  std::string lookUp(const RedisServer &Redis, StringRef Key) {
    auto Value = System->getFromRedis(Redis, Key);
    return Value ? Value->value_or("absent") : errorOf(Value.takeError());
  }
  void shell(const std::string &Script) {
    CommandResult Result =
        valueOf(System->run({{"sh", "-ec", Script}}, Memory));
    ASSERT_EQ(Result.Status, 0) << Result.Errors;
  }
};

bool has(StringRef Text, StringRef Part) { return Text.contains(Part); }

TEST_F(Network, RepliesAndTheirFaults) {
  put("a.txt", "text");
  Server Web("with_http.py", "URL");
  std::string URL = Web.Address;
  EXPECT_EQ(fetch({URL + "/redirect/elsewhere/a.txt"}), "200 text");
  EXPECT_EQ(fetch({URL + "/missing"}), "404 not found\n");
  EXPECT_EQ(fetch({URL + "/status/204"}), "204 ");
  EXPECT_EQ(fetch({URL + "/cut"}), "the reply was cut short");
  EXPECT_EQ(fetch({URL + "/cut-headers"}), "the reply was cut short");
  EXPECT_EQ(fetch({URL + "/loop"}), "more than 10 redirects");
  EXPECT_EQ(fetch({URL + "/to-file"}),
            "a redirect leads to a scheme other than http or https");
  EXPECT_EQ(fetch({.URL = URL + "/stall", .TimeoutMillis = 100}),
            "timeout after 100ms");
  for (const char *Path : {"/endless", "/a.txt"})
    EXPECT_EQ(fetch({.URL = URL + Path, .MaxBytes = 3}),
              "the reply is larger than 3 bytes; -max-input raises the limit");
}

TEST_F(Network, CredentialsStayWithTheirHost) {
  Server Web("with_http.py", "URL");
  Request Basic{.Headers = {{"X-Token", "secret"}}, .Basic = {{"u", "p"}}};
  Request Signed{.Body = "{}",
                 .Headers = {{"X-Token", "secret"}},
                 .Signature = {{"eu-west-1", "ssm", "AKID", "key"}}};
  Basic.URL = Signed.URL = Web.Address + "/keep/headers";
  EXPECT_PRED2(has, fetch(Basic), "Authorization: Basic dTpw\n");
  EXPECT_PRED2(has, fetch(Basic), "X-Token: secret\n");
  EXPECT_PRED2(has, fetch(Signed), "200 POST /headers\n");
  EXPECT_PRED2(has, fetch(Signed), "/eu-west-1/ssm/aws4_request");

  Request InURL{"http://u:p@" + Web.Address.substr(7) + "/elsewhere/headers"};
  Basic.URL = Signed.URL = Web.Address + "/elsewhere/headers";
  // A signed request is not sent on at all.
  EXPECT_EQ(fetch(Signed), "302 moved\n");
  for (const Request &R : {Basic, InURL, {Web.Address + "/headers"}}) {
    std::string Seen = fetch(R);
    EXPECT_PRED2(has, Seen, "200 GET /headers\n");
    EXPECT_FALSE(has(Seen, "Authorization") || has(Seen, "secret")) << Seen;
  }
}

TEST_F(Network, NoValueAddsAHeader) {
  Server Web("with_http.py", "CLOSED_URL");
  std::string URL = Web.Address;
  EXPECT_EQ(fetch({URL}), "cannot connect: Connection refused");
  EXPECT_PRED2(has, fetch({URL + "/\r\nA: b"}), "a URL cannot hold");
  EXPECT_PRED2(has, fetch({.URL = URL, .Headers = {{"A", "b\nC: d"}}}),
               "a header cannot hold");
  EXPECT_PRED2(has,
               fetch({.URL = URL, .Signature = {{"r", "s3", "a\nb", "k"}}}),
               "an AWS key or region cannot hold");
  EXPECT_EQ(fetch({"file://" + Root}),
            "a URL must start with http:// or https://");
}

TEST_F(Network, CertificatesAreVerified) {
  put("a.txt", "text");
  shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
        "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key "
        "-out cert; cat key cert >both");
  Server Web("with_http.py --tls both", "URL");
  EXPECT_PRED2(has, fetch({Web.Address + "/a.txt"}), "certificate");
  setenv("CURL_CA_BUNDLE", "cert", 1);
  EXPECT_EQ(fetch({Web.Address + "/a.txt"}), "200 text");
  EXPECT_PRED2(has, fetch({Web.Address + "/elsewhere/a.txt"}), "certificate");
  // A login follows a redirect from http to https on its host.
  Server Plain("with_http.py", "URL");
  std::string Upgrade = Plain.Address.substr(7) + "/secure/" +
                        Web.Address.substr(Web.Address.rfind(':') + 1) +
                        "/headers";
  EXPECT_PRED2(has, fetch({.URL = "http://" + Upgrade, .Basic = {{"u", "p"}}}),
               "Authorization: Basic dTpw\n");
  EXPECT_PRED2(has, fetch({"http://u:p@" + Upgrade}),
               "Authorization: Basic dTpw\n");
  unsetenv("CURL_CA_BUNDLE");
}

TEST_F(Network, Redis) {
  Server Store("with_redis.py --password pw", "REDIS_PORT");
  std::string Client = "redis-cli -a pw -p " + Store.Address + " -n 2 ";
  shell(Client + "set 'a key' value; " + Client + "lpush list x");
  RedisServer Redis{"127.0.0.1", std::stoi(Store.Address), {}, "pw", 2};
  EXPECT_EQ(lookUp(Redis, "a key"), "value");
  EXPECT_EQ(lookUp(Redis, "other"), "absent");
  shell(Client + "client list | grep -c cmd=get | grep -x 1");
  shell(Client + "client kill type normal");
  EXPECT_EQ(lookUp(Redis, "a key"), "value");
  EXPECT_EQ(lookUp(Redis, "list"), "the server refused GET with WRONGTYPE");

  Redis.User = "default";
  Redis.Database = 0;
  EXPECT_EQ(lookUp(Redis, "a key"), "absent");
  Redis.Password = "wrong";
  EXPECT_EQ(lookUp(Redis, "a key"), "the server refused AUTH with WRONGPASS");

  shell(Client + "client pause 60000");
  Redis.Password = "pw";
  Redis.TimeoutMillis = 100;
  EXPECT_EQ(lookUp(Redis, "a key"), "timeout after 100ms");
}

} // namespace
