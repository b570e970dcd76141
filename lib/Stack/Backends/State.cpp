//===- State.cpp - Terraform's state, in a file, over HTTP or in S3 -------===//

#include "Backends/Remote.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/Parse/Reader.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

namespace {

/// Each backend's function sets Place, and gives no bytes if there is no state.
class StateReader {
public:
  StateReader(Evaluation &Eval, Instance &Target)
      : Eval(Eval), M(Eval.M), Target(Target) {}

  StringRef readLocal();
  StringRef readHTTP();
  StringRef readS3();

  std::string subject() const {
    return "the state of " + describeTarget(Target) +
           (Place.empty() ? "" : " at " + Place);
  }

  std::string Place;

private:
  Shielded key(StringRef Name) const {
    return Target.shield(Field::Backend, Name);
  }
  Shielded requiredKey(StringRef Name) const;
  bool isSet(StringRef Name) const;
  Shielded first(ArrayRef<StringRef> Keys, ArrayRef<StringRef> Variables) const;

  Evaluation &Eval;
  Machine &M;
  Instance &Target;
};

} // namespace

Shielded StateReader::requiredKey(StringRef Name) const {
  Shielded Value = key(Name);
  if (Value.empty())
    fail("the backend of " + describeTarget(Target) + " has no '" + Name + "'");
  return Value;
}

/// This runs no function, since the value is not used.
bool StateReader::isSet(StringRef Name) const {
  Cell *At = Target.find(Field::Backend, Name);
  return At && (isDeferred(At->Value) || At->Value.isContainer() ||
                !textOfValue(M, At->Value).empty());
}

Shielded StateReader::first(ArrayRef<StringRef> Keys,
                            ArrayRef<StringRef> Variables) const {
  return firstSet(
      [&](StringRef Name) { return key(Name); }, Keys,
      [&](StringRef Name) { return targetVariable(M, Target, Name); },
      Variables);
}

StringRef StateReader::readLocal() {
  Shielded Module = moduleFolder(Eval, Target),
           Workspace = Target.shield(Field::Workspace), Given = key("path");
  auto InModule = [&](const Shielded &Path) {
    return Shielded(Eval.Manifests.Files.join(Module.Value, Path.Value),
                    Eval.Manifests.Files.join(Module.Shown, Path.Shown));
  };
  auto Exists = [&](const Shielded &Path) {
    requirePath(M.Run, Path.Value, "'" + Path.Shown + "'");
    return M.Run.World.status(Path.Value).Kind != FileKind::Missing;
  };
  Shielded Path = InModule(Given.empty() ? "terraform.tfstate" : Given);
  if (Workspace.Value != "default") {
    Shielded Folder = key("workspace_dir");
    Shielded Own = InModule((Folder.empty() ? "terraform.tfstate.d" : Folder) +
                            "/" + Workspace + "/terraform.tfstate");
    if (Given.empty() || Exists(Own))
      Path = Own;
    else if (!Exists(Path))
      Path.Shown = Own.Shown + " or " + Path.Shown;
  }
  Place = Path.Shown;
  return Exists(Path) ? readFile(M, Path.Value, subject()).str() : "";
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
  Response Reply = sendRequest(M, R, subject());
  if (Reply.Status == 404 || Reply.Status == 204)
    return "";
  if (Reply.Status != 200)
    failStatus(subject(), Reply);
  return Reply.Body.str();
}

/// libcurl signs the path as it is given.
static Shielded encodePath(const Shielded &Path) {
  std::string Encoded;
  for (char C : Path.Value) {
    if (llvm::isAlnum(C) || StringRef("-_.~/").contains(C))
      Encoded += C;
    else
      Encoded += "%" + llvm::toHex(StringRef(&C, 1));
  }
  return {Encoded, Path.Shown};
}

StringRef StateReader::readS3() {
  if (isSet("sse_customer_key"))
    fail("reading " + subject() +
         " with an 'sse_customer_key' is not supported");
  Shielded Bucket = requiredKey("bucket"), Object = requiredKey("key"),
           Workspace = Target.shield(Field::Workspace);
  if (Workspace.Value != "default")
    Object = key("workspace_key_prefix") + "/" + Workspace + "/" + Object;
  AWSAccess Access(
      M, [&](StringRef Name) { return key(Name); },
      [&](StringRef Name) { return isSet(Name); },
      [&](StringRef Name) { return targetVariable(M, Target, Name); },
      subject());

  Shielded Endpoint = first({"endpoints.s3", "endpoint"},
                            {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  // The certificate of the bucket's own host does not cover a name with a dot.
  bool IsHostName = llvm::all_of(
      Bucket.Value, [](char C) { return llvm::isAlnum(C) || C == '-'; });
  Shielded Start =
      !Endpoint.empty() ? normalizeEndpoint(Endpoint) + "/" + encodePath(Bucket)
      : IsHostName
          ? "https://" + Bucket + ".s3." + Access.Region + ".amazonaws.com"
          : "https://s3." + Access.Region + ".amazonaws.com/" +
                encodePath(Bucket);
  Shielded URL = Start + "/" + encodePath(Object);
  Place = URL.Shown;

  constexpr const char *HashOfNothing =
      "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
  Request R;
  R.URL = URL.Value;
  R.Headers.emplace_back("x-amz-content-sha256", HashOfNothing);
  Access.sign(R, "s3");
  Response Reply = sendRequest(M, R, subject());
  if (Reply.Status == 200)
    return Reply.Body.str();
  StringRef Code = Reply.Body.str().split("<Code>").second.split('<').first;
  if (Reply.Status != 404 || Code == "NoSuchBucket")
    failStatus(subject(), Reply, Code);
  return "";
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
  else
    fail("reading state from the '" + Type.Shown + "' backend of " +
         describeTarget(Target) + " is not supported; use '!terraform.output'");
  if (Text.empty())
    return {Node::absent(), Reader.Place};

  Node State = tryReadJSONValue(Eval.M.Memory, Text, Eval.M.Run.Max);
  if (!State.isObject())
    fail(Reader.subject() + " is not a JSON object");
  if (!State.lookup("encrypted_data").isAbsent())
    fail(Reader.subject() +
         " is encrypted, which is not supported; use '!terraform.output'");
  // Old state keeps its outputs in its modules, and would seem to have none.
  if (!State.lookup("modules").isAbsent() && State.lookup("outputs").isAbsent())
    fail(Reader.subject() + " has the format of Terraform 0.11 or earlier, "
                            "which is not supported; use '!terraform.output'");
  return {valuesOfOutputs(Eval.M, State.lookup("outputs"), Reader.subject()),
          Reader.Place};
}
