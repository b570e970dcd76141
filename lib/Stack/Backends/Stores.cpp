//===- Stores.cpp - `!store` and `!store.get`, in Redis and in AWS SSM ----===//

#include "Backends/AWS.h"
#include "Backends/Backends.h"
#include "Backends/ModuleFiles.h"
#include "Backends/Remote.h"
#include "Eval/Call.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Parse/Reader.h"
#include "tony/VM/Effects.h"
#include "tony/VM/URL.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

namespace {

/// The words of a call, and the options after them.
struct StoreArguments {
  StoreArguments(StringRef Name, StringRef Rest);

  SmallVector<std::string, 4> Words;
  std::optional<std::string> Default;
  StringRef Query;
};

class Store final : public Settings {
public:
  /// \p C is null for a call in a template.
  Store(Evaluation &Eval, const Call *C, StringRef Name);

  Shielded keyOfComponent(const Shielded &Stack, StringRef Component,
                          StringRef Key) const;
  Shielded plainKey(StringRef Key) const;
  std::optional<std::string> read(StringRef Key) const;

  std::string subject() const override { return "the store '" + Name + "'"; }
  Shielded key(StringRef Key) const override {
    return setting("options." + Key.str());
  }
  SmallVector<StringRef> keysAt(StringRef Path) const override {
    Cell *Options =
        childNamed(M, makeCellBeside(M, *Entry, Entry->Value), "options");
    return keysThatAreSet(M, Options ? cellAt(M, *Options, Path) : nullptr);
  }

private:
  Shielded setting(StringRef Keys) const;

  std::optional<std::string> readRedis(StringRef Key) const;
  std::optional<std::string> readSSM(StringRef Key) const;

  std::string Name;
  Cell *Entry;
  bool IsRedis = false;
};

} // namespace

//===--- Arguments --------------------------------------------------------===//

/// Takes `| Name` off the front of \p Text, if it is there and something
/// follows.
static bool takeOption(StringRef &Text, StringRef Name) {
  StringRef Rest = Text;
  if (!Rest.consume_front("|") || !(Rest = Rest.ltrim()).consume_front(Name) ||
      Rest.empty() || !llvm::isSpace(Rest[0]))
    return false;
  Text = Rest.ltrim();
  return true;
}

/// A query may hold `|`, so it runs up to a `| default` that is not in quotes.
static size_t lengthOfQuery(StringRef Text) {
  char Quote = 0;
  for (size_t I = 0; I < Text.size(); ++I) {
    StringRef Rest = Text.substr(I);
    if (Quote == '"' && Text[I] == '\\')
      ++I;
    else if (Quote ? Text[I] == Quote : Text[I] == '"' || Text[I] == '\'')
      Quote = Quote ? '\0' : Text[I];
    else if (!Quote && takeOption(Rest, "default"))
      return I;
  }
  return Text.size();
}

StoreArguments::StoreArguments(StringRef Name, StringRef Rest) {
  while (!Rest.empty() && Rest[0] != '|')
    Words.push_back(takeWord(Rest));
  while (!Rest.empty()) {
    if (!Default && takeOption(Rest, "default")) {
      Default = takeWord(Rest);
    } else if (Query.empty() && takeOption(Rest, "query")) {
      Query = Rest.take_front(lengthOfQuery(Rest));
      Rest = Rest.drop_front(Query.size());
    } else {
      fail("the options of '!" + Name +
           "' are '| default VALUE', where VALUE is one word, and '| query "
           "QUERY', once each");
    }
  }
}

//===--- Keys -------------------------------------------------------------===//

/// This evaluates a copy of the entry's cell. The entry itself then stays as it
/// was written, which is the form that a message may show.
Shielded Store::setting(StringRef Keys) const {
  Cell *At = cellAt(M, makeCellBeside(M, *Entry, Entry->Value), Keys);
  if (!At)
    return {};
  std::string Shown = textOfValue(M, asWritten(M, At->Value, /*AsText=*/true));
  return {textOfValue(M, force(M, *At)), Shown};
}

/// Whether the running template spells out \p Name, so that a message may show
/// it.
static bool isWrittenInSource(Evaluation &Eval, StringRef Name) {
  return Eval.Code.Running.isString() &&
         Eval.Code.Running.getString().contains(Name);
}

Store::Store(Evaluation &Eval, const Call *C, StringRef Name)
    : Settings(Eval), Name(Name), Entry(Eval.findStore(Name)) {
  if (!Entry) {
    bool IsPublic = C ? C->isPublic() : isWrittenInSource(Eval, Name);
    fail("there is no store " +
         (IsPublic ? "'" + Name.str() + "'"
          : C      ? C->quote(Name)
                   : "of this name") +
         " under 'stores' in atmos.yaml" +
         (IsPublic
              ? didYouMean(Name, keyNames(Eval.Config.Value.lookup("stores")))
              : ""));
  }
  Shielded Type = setting("type").empty() ? setting("kind") : setting("type");
  IsRedis = Type.Value == "redis";
  if (Type.empty())
    fail(subject() + " has no 'type'");
  if (!IsRedis && Type.Value != "aws-ssm-parameter-store" &&
      Type.Value != "aws/ssm")
    fail(subject() + " has the type '" + Type.Shown +
         "', which is not supported");
  if (setting("secret").Value == "true")
    fail(subject() + " is marked 'secret', which is not supported");
}

Shielded Store::keyOfComponent(const Shielded &Stack, StringRef Component,
                               StringRef Key) const {
  std::string Delimiter = key("stack_delimiter").Value;
  if (Delimiter.empty())
    Delimiter = IsRedis ? "/" : "-";
  Shielded Prefix = key("prefix");
  auto Join = [&](StringRef First, StringRef Second) {
    return replaceAll((First + "/" + replaceAll(Second, Delimiter, "/") + "/" +
                       Component + "/" + Key)
                          .str(),
                      "//", "/");
  };
  return {Join(Prefix.Value, Stack.Value), Join(Prefix.Shown, Stack.Shown)};
}

Shielded Store::plainKey(StringRef Key) const {
  Shielded Full(Key.str(), Key.str());
  if (Shielded Prefix = key("prefix"); !Prefix.empty()) {
    bool HasSlash = endsWith(Prefix.Value, "/") || startsWith(Key, "/");
    Full = Prefix + (IsRedis ? ":" : HasSlash ? "" : "/") + Full;
  }
  return IsRedis || startsWith(Full.Value, "/") ? Full : "/" + Full;
}

//===--- Redis ------------------------------------------------------------===//

/// Reads `redis://[[user]:password@]host[:port][/db][?db=N]`, or the same with
/// `unix://` and a path.
static std::optional<RedisServer> parseRedisURL(StringRef URL) {
  RedisServer Server;
  Server.IsSocket = URL.consume_front("unix://");
  if (!Server.IsSocket && !URL.consume_front("redis://"))
    return std::nullopt;
  if (size_t At = URL.rfind('@'); At != StringRef::npos) {
    auto [User, Password] = URL.take_front(At).split(':');
    Server.User = decodePercents(User);
    if (!Password.empty())
      Server.Password = decodePercents(Password);
    URL = URL.drop_front(At + 1);
  }
  auto [Place, Query] = URL.split('?');
  auto [Address, Database] =
      Server.IsSocket ? std::pair(Place, StringRef()) : Place.split('/');
  // The other options of a URL tune a client's pool, and do not change what is
  // read.
  for (StringRef Option : llvm::split(Query, '&'))
    if (Option.consume_front("db="))
      Database = Option;
  auto [Host, Port] = Server.IsSocket ? std::pair(Address, StringRef())
                      : Address.consume_front("[") ? Address.split("]:")
                                                   : Address.split(':');
  Server.Host = Host.rtrim(']').str();
  if (Host.empty() || (!Port.empty() && Port.getAsInteger(10, Server.Port)) ||
      (!Database.empty() && Database.getAsInteger(10, Server.Database)))
    return std::nullopt;
  return Server;
}

std::optional<std::string> Store::readRedis(StringRef Key) const {
  Shielded URL =
      key("url").empty() ? processVariable(M, "ATMOS_REDIS_URL") : key("url");
  if (URL.empty())
    fail(subject() + " has no 'url', and $ATMOS_REDIS_URL is not set");
  if (startsWith(URL.Value, "rediss://"))
    fail(subject() + " has a rediss:// URL, which is not supported");
  std::optional<RedisServer> Server = parseRedisURL(URL.Value);
  if (!Server)
    fail("the URL of " + subject() +
         " must be redis://[[user]:password@]host[:port][/db] or unix://PATH");
  if (Server->IsSocket)
    requirePath(M.Run, Server->Host, "the socket of " + subject());
  if (Eval.Code.Withholds == Withholding::Commands)
    throw Withheld();
  return readFromRedis(M, *Server, Key,
                       "a key of " + subject() + " at " +
                           withoutCredentials(URL.Shown));
}

//===--- SSM --------------------------------------------------------------===//

std::optional<std::string> Store::readSSM(StringRef Key) const {
  warnOfOthers(
      "", AWSAccess::Keys +
              " endpoint endpoint_url prefix stack_delimiter write_role_arn");
  AWSAccess Access(*this);
  Shielded Endpoint = first({"endpoint", "endpoint_url"},
                            {"AWS_ENDPOINT_URL_SSM", "AWS_ENDPOINT_URL"});
  Endpoint = Endpoint.empty() ? "https://" + Access.hostOf("ssm")
                              : normalizeEndpoint(Endpoint);
  std::string Subject = "a key of " + subject() + " at " + Endpoint.Shown;

  Request R;
  R.URL = Endpoint.Value + "/";
  R.Headers = {{"Content-Type", "application/x-amz-json-1.1"},
               {"X-Amz-Target", "AmazonSSM.GetParameter"}};
  appendAsJSON(M,
               makeObject(M.Memory, {{Node::string("Name"), Node::string(Key)},
                                     {Node::string("WithDecryption"),
                                      Node::boolean(true)}}),
               R.Body.emplace());
  Access.sign(R, "ssm");
  Response Reply = fetchInTurn(Eval, R, Subject);
  Node Answer = tryReadJSONValue(M.Memory, Reply.Body.str(), M.Run.Max);
  if (Reply.Status != 200) {
    Node Type = Answer.lookup("__type");
    StringRef Code = Type.isString() ? Type.getString() : "";
    if (Reply.Status == 400 && endsWith(Code, "ParameterNotFound"))
      return std::nullopt;
    failStatus(Subject, Reply, Code.substr(Code.rfind('#') + 1));
  }
  Node Value = Answer.lookup("Parameter").lookup("Value");
  if (!Value.isString())
    fail("cannot fetch " + Subject +
         ": the reply is not JSON with a 'Parameter.Value'");
  return Value.getString().str();
}

//===--- The functions ----------------------------------------------------===//

std::optional<std::string> Store::read(StringRef Key) const {
  std::string Identity = Name + '\0' + Key.str();
  if (auto Known = Eval.Remote.Stored.find(Identity);
      Known != Eval.Remote.Stored.end())
    return Known->second;
  std::optional<std::string> Text = IsRedis ? readRedis(Key) : readSSM(Key);
  return Eval.Remote.Stored[Identity] = Text;
}

static Node lookUp(const Call &C, bool IsPlainKey) {
  Machine &M = C.M;
  C.evaluation();
  requireEffect(M, NetEffect, "'!" + C.Name + "'");
  StoreArguments Given(C.Name, C.Text);
  CompiledQuery Pick =
      Given.Query.empty() ? CompiledQuery() : C.query(Given.Query);
  ArrayRef<std::string> Words = Given.Words;
  if (IsPlainKey ? Words.size() != 2 : Words.size() != 3 && Words.size() != 4)
    failWordCount(M, C.Name);

  Store From(C.evaluation(), &C, Words[0]);
  Shielded Key;
  if (IsPlainKey)
    Key = From.plainKey(Words[1]);
  else
    Key =
        From.keyOfComponent(Words.size() == 4 ? Shielded(Words[1], Words[1])
                                              : C.caller().shield(Field::Stack),
                            Words[Words.size() - 2], Words.back());

  std::optional<std::string> Text = From.read(Key.Value);
  if (!Text && !Given.Default)
    fail(From.subject() + " has no key " + C.quote(Key.Shown));
  Node Value = Text ? decodeText(M, M.Memory.save(*Text),
                                 "the value in " + From.subject())
                    : Node::absent();
  if (Given.Default && (!Text || (IsPlainKey && Value.isNull())))
    return M.makeString(*Given.Default);
  return Given.Query.empty() ? Value : Pick.run(M, Value);
}

Node stack::runStore(Machine &M, ArrayRef<Node> Args) {
  return lookUp(Call(M, Args, "store"), /*IsPlainKey=*/false);
}

Node stack::runStoreGet(Machine &M, ArrayRef<Node> Args) {
  return lookUp(Call(M, Args, "store.get"), /*IsPlainKey=*/true);
}

StringRef stack::findStoreQuery(Machine &, StringRef Name, StringRef Argument) {
  return StoreArguments(Name, Argument).Query;
}

Node stack::runAtmosStore(Machine &M, ArrayRef<Node> Args) {
  Instance *Caller = Instance::of(M.here());
  if (!Caller)
    fail("'atmos.Store' works only under 'tonyc stack'");
  Caller->Eval.Code.beforeLeaving(NetEffect);
  requireEffect(M, NetEffect, "'atmos.Store'");
  Store From(Caller->Eval, nullptr, Args[0].getString());
  Shielded Stack(Args[1].getString().str(), "");
  std::optional<std::string> Text = From.read(
      From.keyOfComponent(Stack, Args[2].getString(), Args[3].getString())
          .Value);
  return Text ? decodeText(M, M.Memory.save(*Text),
                           "the value in " + From.subject())
              : Node::null();
}
