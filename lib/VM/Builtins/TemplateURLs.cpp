//===- TemplateURLs.cpp - URLs in templates -------------------------------===//

#include "TemplateExtras.h"
#include "tony/VM/URL.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::builtins;

static Node urlParse(Machine &M, Arguments Args) {
  auto [Whole, Fragment] = Args[0].getString().split('#');
  auto [Rest, Query] = Whole.split('?');
  StringRef Scheme = Rest.take_while(
      [](char C) { return llvm::isAlnum(C) || StringRef("+-.").contains(C); });
  if (!Scheme.empty() && llvm::isAlpha(Scheme[0]) &&
      startsWith(Rest.substr(Scheme.size()), ":"))
    Rest = Rest.drop_front(Scheme.size() + 1);
  else
    Scheme = "";
  StringRef Opaque, User, Host;
  if (!Scheme.empty() && !startsWith(Rest, "/")) {
    std::swap(Opaque, Rest);
  } else if (Rest.consume_front("//")) {
    Host = Rest.take_front(Rest.find('/'));
    Rest = Rest.drop_front(Host.size());
    if (Host.contains('@'))
      std::tie(User, Host) = Host.rsplit('@');
  } else if (Rest.split('/').first.contains(':')) {
    fail("the string is not a URL");
  }
  auto [Name, Port] =
      startsWith(Host, "[") ? Host.drop_front().split(']') : Host.split(':');
  if (Host.contains(' ') || !llvm::all_of(Port.ltrim(':'), llvm::isDigit))
    fail("the string is not a URL");

  ObjectBuilder Parts;
  Parts.set("fragment", newString(M, decodePercents(Fragment)));
  Parts.set("host", Node::string(Host));
  Parts.set("hostname", Node::string(Name));
  Parts.set("opaque", Node::string(Opaque));
  Parts.set("path", newString(M, decodePercents(Rest)));
  Parts.set("query", Node::string(Query));
  Parts.set("scheme", newString(M, Scheme.lower()));
  Parts.set("userinfo", Node::string(User));
  return newObject(M, Parts);
}

static Node urlJoin(Machine &M, Arguments Args) {
  Node Parts = view(M, Args[0]);
  if (!Parts.isObject())
    failExpected("a map", Parts);
  auto Part = [&](StringRef Key) {
    Node Value = Parts.lookup(Key);
    return Value.isAbsent() ? "" : view(M, Value).getString().str();
  };
  auto Between = [](const char *Before, const std::string &Text,
                    const char *After) {
    return Text.empty() ? Text : Before + Text + After;
  };
  std::string URL = Between("", Part("scheme"), ":"),
              Server = Between("", Part("userinfo"), "@") + Part("host"),
              Path = encodePercents(Part("path"), "$&+,/:;=@");
  if (!Part("opaque").empty()) {
    URL += Part("opaque");
  } else {
    if (!Server.empty() || (!URL.empty() && !Path.empty()))
      URL += "//" + Server;
    URL += (Server.empty() || Path.empty() || Path[0] == '/' ? "" : "/") + Path;
  }
  return newString(
      M,
      URL + Between("?", Part("query"), "") +
          Between("#", encodePercents(Part("fragment"), "$&+,/:;=@?!()*"), ""));
}

void builtins::addTemplateURLs(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"urlParse", 1, 1, urlParse},
      {"urlJoin", 1, 1, urlJoin},
  };
  R.add(Vocabulary::Template, Functions);
}
