//===- State.cpp - Terraform's state, in a file or on a server -----------===//

#include "Backends/AWS.h"
#include "Backends/Remote.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Parse/Reader.h"
#include "tony/VM/Effects.h"
#include "tony/VM/URL.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::stack;

namespace {

/// Each backend's function sets Place, and gives no bytes if there is no state.
class StateReader final : public Settings {
public:
  StateReader(Evaluation &Eval, Instance &Target)
      : Settings(Eval), Target(Target) {}

  StringRef readLocal();
  StringRef readHTTP();
  StringRef readS3();
  StringRef readGCS();

  Shielded key(StringRef Name) const override {
    return Target.shield(Field::Backend, Name);
  }
  SmallVector<StringRef> keysAt(StringRef Path) const override {
    return keysThatAreSet(M, Target.find(Field::Backend, Path));
  }
  Shielded variable(StringRef Name) const override {
    return targetVariable(M, Target, Name);
  }
  bool hasOwnVariable(StringRef Name) const override {
    Cell *At = childNamed(M, Target.field(Field::Env), Name);
    return At && !force(M, *At).isNull();
  }
  std::string folder() const override {
    return moduleFolder(Eval, Target).Value;
  }
  std::string subject() const override {
    return "the state of " + describeTarget(Target) +
           (Place.empty() ? "" : " at " + Place);
  }

  std::string Place;

private:
  Shielded requiredKey(StringRef Name) const;
  void refuseKey(StringRef Name) const;
  bool exists(const Shielded &Path) const;
  StringRef objectIn(const Response &Reply) const;

  Instance &Target;
};

} // namespace

Shielded StateReader::requiredKey(StringRef Name) const {
  Shielded Value = key(Name);
  if (Value.empty())
    fail("the backend of " + describeTarget(Target) + " has no '" + Name + "'");
  return Value;
}

void StateReader::refuseKey(StringRef Name) const {
  if (llvm::is_contained(keysAt(""), Name))
    fail("reading " + subject() + " with an '" + Name + "' is not supported");
}

/// A file that cannot be reached looks like one that is not there. So the
/// nearest folder above it is asked, and must say that it has no such entry.
bool StateReader::exists(const Shielded &Path) const {
  Host &World = M.Run.World;
  requirePath(M.Run, Path.Value, "'" + Path.Shown + "'");
  StringRef Missing;
  for (StringRef Next = Path.Value; Next != Missing; Next = folderOf(Next)) {
    FileKind Kind = World.status(Next).Kind;
    if (Kind == FileKind::Missing) {
      Missing = Next;
      if (Next == "." || Next == "/")
        break;
      continue;
    }
    if (Missing.empty())
      return true;
    std::string Problem =
        "cannot tell whether there is state at '" + Path.Shown + "': ";
    llvm::Expected<std::vector<FolderEntry>> Entries = World.list(Next);
    check(Entries.takeError(), Problem);
    if (llvm::any_of(*Entries, [&](const FolderEntry &E) {
          return E.Name == llvm::sys::path::filename(Missing);
        }))
      fail(Problem + "a link on the way is broken, or a folder is closed");
    break;
  }
  return false;
}

StringRef StateReader::readLocal() {
  Shielded Module = moduleFolder(Eval, Target),
           Workspace = Target.shield(Field::Workspace), Given = key("path");
  auto InModule = [&](const Shielded &Path) {
    return Shielded(Eval.Manifests.Files.join(Module.Value, Path.Value),
                    Eval.Manifests.Files.join(Module.Shown, Path.Shown));
  };
  warnOfOthers("", "path workspace_dir");
  Shielded Path = InModule(Given.empty() ? "terraform.tfstate" : Given);
  if (Workspace.Value != "default") {
    Shielded Folder = key("workspace_dir");
    Shielded Own = InModule((Folder.empty() ? "terraform.tfstate.d" : Folder) +
                            "/" + Workspace + "/terraform.tfstate");
    if (Given.empty() || exists(Own))
      Path = Own;
    else if (!exists(Path))
      Path.Shown = Own.Shown + " or " + Path.Shown;
  }
  Place = Path.Shown;
  return exists(Path) ? readFile(M, Path.Value, subject()).str() : "";
}

StringRef StateReader::readHTTP() {
  Shielded Address = first({"address"}, {"TF_HTTP_ADDRESS"});
  if (Address.empty())
    fail("the backend of " + describeTarget(Target) +
         " has no 'address', and $TF_HTTP_ADDRESS is not set");
  Place = withoutCredentials(Address.Shown);
  Request R;
  R.URL = Address.Value;
  Request::Login Login{first({"username"}, {"TF_HTTP_USERNAME"}).Value,
                       first({"password"}, {"TF_HTTP_PASSWORD"}).Value};
  if (!Login.User.empty() || !Login.Password.empty())
    R.Basic = Login;
  warnOfOthers(
      "",
      "address username password headers skip_cert_verification "
      "client_ca_certificate_pem update_method lock_address lock_method "
      "unlock_address unlock_method retry_max retry_wait_min retry_wait_max");
  if (Cell *Headers = Target.find(Field::Backend, "headers")) {
    Node Map = force(M, *Headers);
    if (!Map.isObject() && !Map.isNull())
      fail("the 'headers' of " + subject() + " must be a mapping, not " +
           describe(Map));
    for (StringRef Name : keyNames(Map))
      R.Headers.emplace_back(Name.str(), textOfValue(M, Map.lookup(Name)));
  }
  R.SkipsVerification = key("skip_cert_verification").Value == "true";
  R.Authorities = first({"client_ca_certificate_pem"},
                        {"TF_HTTP_CLIENT_CA_CERTIFICATE_PEM"})
                      .Value;
  Response Reply = fetchInTurn(Eval, R, subject());
  if (Reply.Status == 404 || Reply.Status == 204)
    return "";
  if (Reply.Status != 200)
    failStatus(subject(), Reply);
  return Reply.Body.str();
}

/// libcurl signs the path as it is given.
static Shielded encodePath(const Shielded &Path) {
  return {encodePercents(Path.Value, "/"), Path.Shown};
}

/// Drops the empty, `.` and `..` steps of an object's name.
static Shielded cleaned(const Shielded &Name) {
  auto Clean = [](StringRef Text) {
    llvm::SmallString<128> Path(Text.ltrim('/'));
    llvm::sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
    return Path.str().str();
  };
  return {Clean(Name.Value), Clean(Name.Shown)};
}

/// A proxy or a wrong endpoint may answer 404 too, so only the service's own
/// code means that there is no state.
StringRef StateReader::objectIn(const Response &Reply) const {
  if (Reply.Status == 200)
    return Reply.Body.str();
  StringRef Code = elementOf(Reply.Body.str(), "Code");
  if (Reply.Status != 404 || (Code != "NoSuchKey" && Code != "NoSuchBucket"))
    failStatus(subject(), Reply, Code);
  if (Code == "NoSuchBucket")
    M.warn("the bucket for " + subject() + " does not exist (NoSuchBucket)");
  return "";
}

StringRef StateReader::readS3() {
  refuseKey("sse_customer_key");
  Shielded Bucket = requiredKey("bucket"), Object = requiredKey("key"),
           Workspace = Target.shield(Field::Workspace);
  // OpenTofu cleans the name only as it joins the parts.
  if (Workspace.Value != "default")
    Object =
        cleaned(key("workspace_key_prefix") + "/" + Workspace + "/" + Object);
  // The second part bears only on writing, locking and checks.
  warnOfOthers(
      "",
      AWSAccess::Keys +
          " bucket key workspace_key_prefix endpoint use_path_style "
          "force_path_style"
          " acl encrypt kms_key_id dynamodb_table dynamodb_endpoint "
          "iam_endpoint use_lockfile max_retries retry_mode state_tags "
          "lock_tags skip_credentials_validation skip_metadata_api_check "
          "skip_region_validation skip_requesting_account_id skip_s3_checksum");
  AWSAccess Access(*this);

  Shielded Endpoint =
      first({"endpoints.s3", "endpoint"},
            {"AWS_ENDPOINT_URL_S3", "AWS_S3_ENDPOINT", "AWS_ENDPOINT_URL"});
  std::string Style = first({"use_path_style", "force_path_style"}).Value;
  Shielded Start = normalizeEndpoint(
      Endpoint.empty() ? "https://" + Access.hostOf("s3") : Endpoint);
  // The certificate of the bucket's own host does not cover a name with a dot,
  // and an address cannot take a name in front.
  StringRef Server =
      StringRef(Start.Value).split("://").second.split(':').first;
  bool FitsHost =
      llvm::all_of(Bucket.Value,
                   [](char C) { return llvm::isAlnum(C) || C == '-'; }) &&
      Server.find_first_not_of("0123456789.") != StringRef::npos &&
      Server[0] != '[';
  if (FitsHost && (Endpoint.empty() ? Style != "true" : Style == "false")) {
    auto AfterScheme = [](const std::string &URL) {
      return hasScheme(URL) ? URL.find("://") + 3 : 0;
    };
    Start.Value.insert(AfterScheme(Start.Value), Bucket.Value + ".");
    Start.Shown.insert(AfterScheme(Start.Shown), Bucket.Shown + ".");
  } else {
    Start = Start + "/" + encodePath(Bucket);
  }
  Shielded URL = Start + "/" + encodePath(Object);
  Place = URL.Shown;

  constexpr const char *HashOfNothing =
      "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
  Request R;
  R.URL = URL.Value;
  R.Headers.emplace_back("x-amz-content-sha256", HashOfNothing);
  Access.sign(R, "s3");
  return objectIn(fetchInTurn(Eval, R, subject()));
}

StringRef StateReader::readGCS() {
  refuseKey("encryption_key");
  warnOfOthers(
      "",
      "bucket prefix access_token storage_custom_endpoint kms_encryption_key");
  Shielded Endpoint = first({"storage_custom_endpoint"},
                            {"GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT",
                             "GOOGLE_STORAGE_CUSTOM_ENDPOINT"});
  Endpoint = normalizeEndpoint(
      Endpoint.empty() ? "https://storage.googleapis.com" : Endpoint);
  // The endpoint is that of the JSON API, but objects are read from the root of
  // its host.
  auto RootOf = [](StringRef URL) {
    return URL.drop_back(pathOfURL(URL).size()).str();
  };
  Shielded URL =
      Shielded(RootOf(Endpoint.Value), RootOf(Endpoint.Shown)) + "/" +
      encodePath(requiredKey("bucket")) + "/" +
      encodePath(cleaned(key("prefix") + "/" + Target.shield(Field::Workspace) +
                         ".tfstate"));
  Place = URL.Shown;

  std::string Token =
      first({"access_token"}, {"GOOGLE_OAUTH_ACCESS_TOKEN"}).Value;
  if (Token.empty()) {
    const CommandResult &Said = askProgram(
        *this, {"gcloud", "auth", "application-default", "print-access-token"},
        {"GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG"});
    Token = Said.Status ? "" : Said.Output.str().trim().str();
    if (Token.empty())
      fail(subject() +
           " needs an 'access_token' or $GOOGLE_OAUTH_ACCESS_TOKEN, since "
           "'gcloud' gave no token" +
           (Said.Errors.empty() ? "" : ":\n") + Said.Errors);
  }
  Request R;
  R.URL = URL.Value;
  R.Headers.emplace_back("Authorization", "Bearer " + Token);
  return objectIn(fetchInTurn(Eval, R, subject()));
}

Node stack::valuesOfOutputs(Machine &M, Node Listed, const Twine &Subject) {
  if (Listed.isAbsent() || Listed.isNull())
    return makeObject(M.Memory, {});
  auto IsOutput = [](Entry E) { return E.Value.isObject(); };
  if (!Listed.isObject() || !llvm::all_of(Listed.entries(), IsOutput))
    fail(Subject + " does not list outputs as Terraform does");
  return mapChildren(M.Memory, Listed, [](Node Output, size_t) {
    Node Value = Output.lookup("value");
    return Value.isAbsent() ? Node::null() : Value;
  });
}

Outputs stack::fetchState(Evaluation &Eval, Instance &Target) {
  StateReader Reader(Eval, Target);
  Shielded Type = Target.shield(Field::BackendType);
  StringRef Text;
  if (Type.empty() || Type.Value == "local")
    Text = Reader.readLocal();
  else if (Type.Value == "http")
    Text = Reader.readHTTP();
  else if (Type.Value == "s3")
    Text = Reader.readS3();
  else if (Type.Value == "gcs")
    Text = Reader.readGCS();
  else
    fail("reading state from the '" + Type.Shown + "' backend of " +
         describeTarget(Target) + " is not supported; use '!terraform.output'");
  if (Text.empty())
    return {Node::absent(), Reader.Place};

  Node State = tryReadJSONValue(Eval.M.Memory, Text, Eval.M.Run.Max,
                                /*KeepsIntegers=*/true);
  if (!State.isObject())
    fail(Reader.subject() + " is not a JSON object");
  if (!State.lookup("encrypted_data").isAbsent())
    fail(Reader.subject() +
         " is encrypted, which is not supported; use '!terraform.output'");
  // Old state keeps its outputs in its modules, and would seem to have none.
  if (!State.lookup("modules").isAbsent() && State.lookup("outputs").isAbsent())
    fail(Reader.subject() + " has the format of Terraform 0.11 or earlier, "
                            "which is not supported; use '!terraform.output'");
  if (Node Version = State.lookup("version");
      !Version.isInt() || Version.getInt() != 4)
    fail(Reader.subject() +
         " is JSON, but not Terraform's state with 'version' 4");
  return {valuesOfOutputs(Eval.M, State.lookup("outputs"), Reader.subject()),
          Reader.Place};
}
