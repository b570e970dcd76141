//===- Remote.cpp - What state backends and stores share ------------------===//

#include "Backends/Remote.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace tony;
using namespace tony::stack;

Shielded stack::processVariable(Machine &M, StringRef Name) {
  return {M.Run.World.getVariable(Name).value_or(""), "$" + Name.str()};
}

Shielded Settings::variable(StringRef Name) const {
  return processVariable(M, Name);
}

Shielded Settings::first(ArrayRef<StringRef> Keys,
                         ArrayRef<StringRef> Variables) const {
  for (StringRef Name : Keys)
    if (Shielded Value = key(Name); !Value.empty())
      return Value;
  for (StringRef Name : Variables)
    if (Shielded Value = variable(Name); !Value.empty())
      return Value;
  return {};
}

void Settings::warnOfOthers(StringRef Path, const Twine &Known) const {
  std::string Text = Known.str();
  SmallVector<StringRef, 64> Names;
  StringRef(Text).split(Names, ' ');
  for (StringRef Name : keysAt(Path))
    if (!llvm::is_contained(Names, Name))
      M.warn("the setting '" + Path + (Path.empty() ? "" : ".") + Name +
             "' is not used in reading " + subject() + didYouMean(Name, Names));
}

SmallVector<StringRef> stack::keysThatAreSet(Machine &M, Cell *Map) {
  Node Shape = Map ? shapeOf(M, *Map) : Node::null();
  SmallVector<StringRef> Names = keyNames(Shape);
  llvm::erase_if(Names, [&](StringRef Name) {
    Node Value = Shape.lookup(Name);
    if (isDeferred(Value))
      return false;
    return Value.isContainer() ? Value.empty()
                               : textOfValue(M, Value).empty() ||
                                     (Value.isBool() && !Value.getBool());
  });
  return Names;
}

/// Equal for two requests only if either's reply will do for the other.
static std::string identityOf(const Request &R) {
  Request::Login Login = R.Basic.value_or(Request::Login());
  Request::AWSSignature Keys = R.Signature.value_or(Request::AWSSignature());
  std::vector<std::string> Parts{
      R.URL,          R.Body.value_or(""), Login.User,
      Login.Password, Keys.Region,         Keys.AccessKey,
      Keys.SecretKey, R.Authorities,       R.SkipsVerification ? "skip" : ""};
  for (const auto &[Name, Value] : R.Headers)
    Parts.insert(Parts.end(), {Name, Value});
  return llvm::join(Parts, StringRef("\0", 1));
}

Response stack::fetchInTurn(Evaluation &Eval, const Request &R,
                            const Twine &Subject) {
  RemoteResults &Remote = Eval.Remote;
  requireEffect(Eval.M, NetEffect, Subject);
  if (Eval.Code.Withholds == Withholding::Commands) {
    Remote.Wanted.push_back(R);
    throw Withheld();
  }
  if (Remote.ReadAhead)
    std::exchange(Remote.ReadAhead, nullptr)();
  if (auto Known = Remote.Early.find(identityOf(R));
      Known != Remote.Early.end())
    return Known->second;
  return sendRequest(Eval.M, R, Subject);
}

void stack::fetchEarly(Evaluation &Eval, std::vector<Request> Requests) {
  Runtime &Run = Eval.M.Run;
  llvm::StringSet<> Seen;
  llvm::erase_if(Requests, [&](const Request &R) {
    return !Seen.insert(identityOf(R)).second;
  });
  if (Requests.size() < 2)
    return;
  for (Request &R : Requests) {
    R.TimeoutMillis = Run.Max.RequestMillis;
    R.MaxBytes = Run.Max.InputBytes;
  }
  std::vector<std::optional<Response>> Replies =
      Run.World.fetchTogether(Requests, Eval.M.Memory);
  for (size_t I = 0; I != Replies.size(); ++I)
    if (const std::optional<Response> &Reply = Replies[I])
      Eval.Remote.Early[identityOf(Requests[I])] = *Reply;
}

const CommandResult &stack::askProgram(const Settings &From,
                                       std::vector<std::string> Arguments,
                                       ArrayRef<StringRef> Variables) {
  Command C{std::move(Arguments)};
  std::string Identity = llvm::join(C.Arguments, StringRef("\0", 1));
  for (StringRef Name : Variables)
    if (From.hasOwnVariable(Name)) {
      std::string Value = From.variable(Name).Value;
      Identity.append(1, '\0').append(Name.str()).append("=").append(Value);
      C.Variables.emplace_back(Name.str(), Value);
    }
  llvm::StringMap<CommandResult> &Printed = From.Eval.Remote.Printed;
  if (auto Known = Printed.find(Identity); Known != Printed.end())
    return Known->second;
  From.Eval.Code.beforeLeaving(ExecEffect);
  try {
    CommandResult Result = startCommand(From.M, C, "'" + C.Arguments[0] + "'");
    return Printed[Identity] = Result;
  } catch (const Failure &Error) {
    return Printed[Identity] = {-1, {}, Error.Message};
  }
}

StringRef stack::elementOf(StringRef Body, StringRef Name) {
  return Body.split(("<" + Name + ">").str()).second.split('<').first.trim();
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
  std::string Folder = Eval.Config.modulesFolder(Target.Of->Type);
  return {Eval.Manifests.Files.join(Folder, Module.Value),
          Eval.Manifests.Files.join(Folder, Module.Shown)};
}

Shielded stack::targetVariable(Machine &M, Instance &Target, StringRef Name) {
  Shielded Variable = processVariable(M, Name);
  if (Cell *At = childNamed(M, Target.field(Field::Env), Name);
      At && !force(M, *At).isNull())
    Variable.Value = Target.text(Field::Env, Name);
  return Variable;
}
