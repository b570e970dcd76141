//===- AWS.cpp - Who asks AWS, and where ----------------------------------===//

#include "Backends/AWS.h"
#include "tony/Parse/Reader.h"
#include "tony/VM/Effects.h"
#include "tony/VM/URL.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

/// What the `aws` program is given of a component's `env`.
static constexpr StringRef ProgramVariables[] = {
    "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE",
    "AWS_EC2_METADATA_DISABLED", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_STS"};

static const char *domainOf(StringRef Region) {
  static constexpr std::pair<const char *, const char *> Partitions[] = {
      {"cn-", "amazonaws.com.cn"},    {"eusc-", "amazonaws.eu"},
      {"us-iso-", "c2s.ic.gov"},      {"us-isob-", "sc2s.sgov.gov"},
      {"us-isof-", "csp.hci.ic.gov"}, {"eu-isoe-", "cloud.adc-e.uk"}};
  for (auto [Start, Domain] : Partitions)
    if (startsWith(Region, Start))
      return Domain;
  return "amazonaws.com";
}

Shielded AWSAccess::hostOf(const char *Service) const {
  return Shielded(Service) + "." + Region + "." + domainOf(Region.Value);
}

/// A token fits only the keys that it came with, so a component's keys never
/// get the process's token.
AWSKeys AWSAccess::exportedKeys() const {
  bool IsOwn = From.hasOwnVariable("AWS_ACCESS_KEY_ID");
  auto Get = [&](StringRef Name) -> std::string {
    return IsOwn && !From.hasOwnVariable(Name) ? "" : From.variable(Name).Value;
  };
  return {Get("AWS_ACCESS_KEY_ID"), Get("AWS_SECRET_ACCESS_KEY"),
          IsOwn ? Get("AWS_SESSION_TOKEN")
                : processVariable(From.M, "AWS_SESSION_TOKEN").Value};
}

static bool isWhole(const AWSKeys &Keys) {
  return !Keys.AccessKey.empty() && !Keys.SecretKey.empty();
}

void AWSAccess::findKeys() {
  Machine &M = From.M;
  Own = {From.key("access_key").Value, From.key("secret_key").Value,
         From.key("token").Value};
  if (isWhole(Own))
    return;
  if (!Own.AccessKey.empty() || !Own.SecretKey.empty())
    fail(From.subject() +
         " needs both 'access_key' and 'secret_key', or neither");
  Own = exportedKeys();
  Profile = isWhole(Own) ? From.key("profile")
                         : From.first({"profile"}, {"AWS_PROFILE"});
  if (Profile.empty() && !isWhole(Own))
    fail(From.subject() +
         " needs $AWS_ACCESS_KEY_ID and $AWS_SECRET_ACCESS_KEY, a 'profile' or "
         "$AWS_PROFILE; tonyc asks no metadata service");
  if (Profile.empty())
    return;

  const CommandResult &Said =
      askProgram(From,
                 {"aws", "configure", "export-credentials",
                  "--profile=" + Profile.Value, "--format=process"},
                 ProgramVariables);
  Node Printed = Said.Status
                     ? Node::null()
                     : tryReadJSONValue(M.Memory, Said.Output.str(), M.Run.Max);
  AWSKeys Given{textOfValue(M, Printed.lookup("AccessKeyId")),
                textOfValue(M, Printed.lookup("SecretAccessKey")),
                textOfValue(M, Printed.lookup("SessionToken"))};
  if (isWhole(Given)) {
    Own = Given;
    return;
  }
  std::string Problem =
      "'aws configure export-credentials' gave no keys for the profile '" +
      Profile.Shown + "' of " + From.subject();
  StringRef Reason = StringRef(Said.Errors).trim();
  if (!isWhole(Own))
    fail(Problem + (Reason.empty() ? "" : ":\n") + Reason);
  Diagnostic &Warning =
      M.warn(Problem + ", so the request is signed with $AWS_ACCESS_KEY_ID");
  if (!Reason.empty())
    Warning.note(Reason);
}

void AWSAccess::assumeRole(const Shielded &Role) {
  From.warnOfOthers(
      "assume_role",
      "role_arn session_name external_id duration source_identity");
  Shielded Session = From.first({"assume_role.session_name", "session_name"});
  std::string Body = "Action=AssumeRole&Version=2011-06-15",
              Seconds = From.key("assume_role_duration_seconds").Value;
  auto Add = [&](const char *Name, StringRef Value) {
    if (!Value.empty())
      Body.append("&").append(Name).append("=").append(encodePercents(Value));
  };
  if (std::optional<int64_t> Nanos =
          parseDuration(From.key("assume_role.duration").Value))
    Seconds = std::to_string(*Nanos / 1'000'000'000);
  Add("RoleArn", Role.Value);
  Add("RoleSessionName", Session.empty() ? "tonyc" : Session.Value);
  Add("ExternalId",
      From.first({"assume_role.external_id", "external_id"}).Value);
  Add("SourceIdentity", From.key("assume_role.source_identity").Value);
  Add("DurationSeconds", Seconds);

  AWSAccess Service = *this;
  if (Shielded Other = From.key("sts_region"); !Other.empty())
    Service.Region = Other;
  Shielded Endpoint = From.first(
      {"endpoints.sts", "sts_endpoint"},
      {"AWS_ENDPOINT_URL_STS", "AWS_STS_ENDPOINT", "AWS_ENDPOINT_URL"});
  Endpoint =
      normalizeEndpoint(Endpoint.empty() ? Service.hostOf("sts") : Endpoint);
  llvm::StringMap<AWSKeys> &Assumed = From.Eval.Remote.Keys;
  std::string Identity = Own.AccessKey + '\0' + Body;
  if (!Assumed.count(Identity)) {
    Request R;
    R.URL = Endpoint.Value + "/";
    R.Body = Body;
    R.Headers = {{"Content-Type", "application/x-www-form-urlencoded"}};
    Service.sign(R, "sts");
    std::string Subject = "keys for the role '" + Role.Shown + "' of " +
                          From.subject() + " from " + Endpoint.Shown;
    // The keys must be at hand before any state is read ahead, so this does not
    // wait its turn.
    if (From.Eval.Code.Withholds == Withholding::Commands)
      throw Withheld();
    Response Reply = sendRequest(From.M, R, Subject);
    StringRef Text = Reply.Body.str();
    if (Reply.Status != 200)
      failStatus(Subject, Reply, elementOf(Text, "Code"));
    AWSKeys Given{elementOf(Text, "AccessKeyId").str(),
                  elementOf(Text, "SecretAccessKey").str(),
                  elementOf(Text, "SessionToken").str()};
    if (!isWhole(Given))
      fail("cannot fetch " + Subject + ": the reply holds none");
    Assumed[Identity] = Given;
  }
  Own = Assumed[Identity];
}

AWSAccess::AWSAccess(const Settings &From)
    : Region(From.first({"region"}, {"AWS_REGION", "AWS_DEFAULT_REGION"})),
      From(From) {
  findKeys();
  if (Region.empty() && !Profile.empty())
    if (const CommandResult &Said = askProgram(
            From,
            {"aws", "configure", "get", "region", "--profile=" + Profile.Value},
            ProgramVariables);
        !Said.Status)
      Region = {Said.Output.str().trim().str(), "<region>"};
  if (Region.empty())
    fail(From.subject() +
         " needs a 'region', $AWS_REGION or $AWS_DEFAULT_REGION");
  // A region becomes part of a host's name.
  if (!llvm::all_of(Region.Value + From.key("sts_region").Value, [](char C) {
        return llvm::isAlnum(C) || C == '-' || C == '_';
      }))
    fail(From.subject() + " has a malformed region");
  if (Shielded Role =
          From.first({"assume_role.role_arn", "role_arn", "read_role_arn"});
      !Role.empty())
    assumeRole(Role);
  else if (llvm::is_contained(From.keysAt(""), "assume_role"))
    From.M.warn("the 'assume_role' of " + From.subject() +
                " has no 'role_arn', so no role is assumed");
}

void AWSAccess::sign(Request &R, StringRef Service) const {
  if (!Own.Token.empty())
    R.Headers.emplace_back("x-amz-security-token", Own.Token);
  R.Signature = {Region.Value, Service.str(), Own.AccessKey, Own.SecretKey};
  R.SkipsVerification = From.key("insecure").Value == "true";
  if (Shielded Bundle = From.first({"custom_ca_bundle"}, {"AWS_CA_BUNDLE"});
      !Bundle.empty()) {
    // A variable of the process is the user's own, and starts at the working
    // folder.
    bool IsUsers = From.key("custom_ca_bundle").empty() &&
                   !From.hasOwnVariable("AWS_CA_BUNDLE");
    std::string Path = From.Eval.Manifests.Files.join(
                    IsUsers ? "." : From.folder(), Bundle.Value),
                Subject = "the certificates in '" + Bundle.Shown + "'";
    if (!IsUsers)
      requirePath(From.M.Run, Path, Subject);
    Arena Scratch;
    llvm::Expected<PaddedText> Text =
        From.M.Run.World.readFile(Path, Scratch, From.M.Run.Max.InputBytes);
    check(Text.takeError(), "cannot read " + Subject + ": ");
    R.Authorities = Text->str().str();
  }
}
