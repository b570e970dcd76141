//===- ModuleSources.cpp - The modules that a Terraform file calls --------===//

#include "Changes/ModuleSources.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Parse/Reader.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

static bool isNamePart(char C) {
  return llvm::isAlnum(C) || C == '_' || C == '-';
}

static StringRef takeToken(StringRef &Rest);

/// Takes the rest of a string, whose `${…}` may hold strings of its own.
static void skipString(StringRef &Rest) {
  checkStack();
  while (!Rest.empty() && !Rest.consume_front("\"") && Rest[0] != '\n') {
    if (Rest.consume_front("$${") || Rest.consume_front("%%{"))
      continue;
    if (!Rest.consume_front("${") && !Rest.consume_front("%{")) {
      Rest = Rest.substr(Rest[0] == '\\' ? 2 : 1);
      continue;
    }
    for (size_t Depth = 1; Depth && !Rest.empty();) {
      StringRef Token = takeToken(Rest);
      Depth += Token == "{";
      Depth -= Token == "}";
    }
  }
}

/// Takes a name, a string or one character. A comment, a heredoc and white
/// space give "".
static StringRef takeToken(StringRef &Rest) {
  StringRef Start = Rest;
  if (Rest.consume_front("#") || Rest.consume_front("//")) {
    Rest = Rest.split('\n').second;
  } else if (Rest.consume_front("/*")) {
    Rest = Rest.split("*/").second;
  } else if (Rest.consume_front("<<")) {
    Rest.consume_front("-");
    StringRef Mark = Rest.take_while(isNamePart), Line;
    Rest = Rest.split('\n').second;
    while (!Mark.empty() && !Rest.empty() && Line.trim() != Mark)
      std::tie(Line, Rest) = Rest.split('\n');
  } else if (llvm::isSpace(Rest[0])) {
    Rest = Rest.ltrim();
  } else {
    if (Rest.consume_front("\""))
      skipString(Rest);
    else
      Rest =
          isNamePart(Rest[0]) ? Rest.drop_while(isNamePart) : Rest.drop_front();
    return Start.drop_back(Rest.size());
  }
  return "";
}

std::vector<std::string> stack::moduleSourcesInHCL(StringRef Text) {
  std::vector<std::string> Sources;
  size_t Depth = 0;
  bool InModule = false;
  StringRef Last, BeforeLast;
  while (!Text.empty()) {
    StringRef Token = takeToken(Text);
    if (Token.empty())
      continue;
    if (Token == "{" && Depth++ == 0)
      InModule = BeforeLast == "module";
    Depth -= Token == "}" && Depth;
    if (InModule && Depth == 1 && BeforeLast == "source" && Last == "=" &&
        Token[0] == '"')
      Sources.push_back(Token.trim('"').str());
    BeforeLast = std::exchange(Last, Token);
  }
  return Sources;
}

/// A block may be a list of blocks at any level.
static void addSources(Node Blocks, size_t Levels,
                       std::vector<std::string> &Sources) {
  checkStack();
  if (Node Source = Blocks.lookup("source"); !Levels && Source.isString())
    Sources.push_back(Source.getString().str());
  if (Blocks.isArray() || (Blocks.isObject() && Levels))
    for (size_t I = 0; I != Blocks.size(); ++I)
      addSources(childAt(Blocks, I), Levels - Blocks.isObject(), Sources);
}

std::vector<std::string> stack::moduleSourcesInJSON(StringRef Text,
                                                    const Limits &Max) {
  Arena Scratch;
  std::vector<std::string> Sources;
  addSources(tryReadJSONValue(Scratch, Text, Max).lookup("module"), 1, Sources);
  return Sources;
}
