//===- Remote.cpp - What state backends and stores share ------------------===//

#include "Backends/Remote.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

Shielded stack::firstSet(SettingReader Key, ArrayRef<StringRef> Keys,
                         SettingReader Variable,
                         ArrayRef<StringRef> Variables) {
  for (StringRef Name : Keys)
    if (Shielded Value = Key(Name); !Value.empty())
      return Value;
  for (StringRef Name : Variables)
    if (Shielded Value = Variable(Name); !Value.empty())
      return Value;
  return {};
}

Shielded stack::processVariable(Machine &M, StringRef Name) {
  return {M.Run.World.getVariable(Name).value_or(""), "$" + Name.str()};
}

std::string stack::withoutCredentials(StringRef URL) {
  size_t Start = URL.find("://");
  if (Start == StringRef::npos)
    return URL.str();
  StringRef Rest = URL.substr(Start + 3);
  // The whole of it if there is no user, since npos + 1 is 0.
  Rest = Rest.substr(Rest.rfind('@') + 1);
  return (URL.take_front(Start + 3) + Rest.take_front(Rest.find('?'))).str();
}

AWSAccess::AWSAccess(Machine &M, SettingReader Key,
                     function_ref<bool(StringRef)> IsSet,
                     SettingReader Variable, const Twine &Subject)
    : Region(firstSet(Key, {"region"}, Variable,
                      {"AWS_REGION", "AWS_DEFAULT_REGION"})),
      AccessKey(Variable("AWS_ACCESS_KEY_ID").Value),
      SecretKey(Variable("AWS_SECRET_ACCESS_KEY").Value),
      Token(Variable("AWS_SESSION_TOKEN").Value) {
  if (AccessKey.empty() || SecretKey.empty())
    fail(Subject + " needs $AWS_ACCESS_KEY_ID and $AWS_SECRET_ACCESS_KEY; "
                   "tonyc reads no profile and asks no metadata service");
  if (Region.empty())
    fail(Subject + " needs a 'region', $AWS_REGION or $AWS_DEFAULT_REGION");
  // The region becomes part of a host's name.
  if (!llvm::all_of(Region.Value, [](char C) {
        return llvm::isAlnum(C) || C == '-' || C == '_';
      }))
    fail(Subject + " has a malformed region");
  for (StringRef Name : {"role_arn", "assume_role", "read_role_arn", "profile"})
    if (IsSet(Name))
      M.warn("the '" + Name + "' of " + Subject +
             " is not assumed; the request is signed with $AWS_ACCESS_KEY_ID");
}

void AWSAccess::sign(Request &R, StringRef Service) const {
  if (!Token.empty())
    R.Headers.emplace_back("x-amz-security-token", Token);
  R.Signature = {Region.Value, Service.str(), AccessKey, SecretKey};
}

Shielded stack::normalizeEndpoint(const Shielded &Endpoint) {
  StringRef Scheme = hasScheme(Endpoint.Value) ? "" : "https://";
  return {(Scheme + StringRef(Endpoint.Value).rtrim('/')).str(),
          withoutCredentials(StringRef(Endpoint.Shown).rtrim('/'))};
}

void stack::failStatus(const Twine &Subject, const Response &Reply,
                       StringRef Code) {
  // The rest of an error's body may repeat the request.
  Code = Code.take_while(llvm::isAlpha).take_front(60);
  fail("cannot fetch " + Subject + ": the server answered with status " +
       Twine(Reply.Status) + (Code.empty() ? "" : " (" + Code.str() + ")"));
}

std::string stack::describeTarget(Instance &Target) {
  return "the component '" + Target.Of->Name.str() + "' of the stack '" +
         Target.shield(Field::Stack).Shown + "'";
}

Shielded stack::moduleFolder(Evaluation &Eval, Instance &Target) {
  Shielded Module = Target.shield(Field::Module);
  return {Eval.Manifests.Files.join(Eval.Config.ModulesFolder, Module.Value),
          Eval.Manifests.Files.join(Eval.Config.ModulesFolder, Module.Shown)};
}

Shielded stack::targetVariable(Machine &M, Instance &Target, StringRef Name) {
  Shielded Variable = processVariable(M, Name);
  if (Cell *At = childNamed(M, Target.field(Field::Env), Name);
      At && !force(M, *At).isNull())
    Variable.Value = Target.text(Field::Env, Name);
  return Variable;
}
