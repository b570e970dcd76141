//===- Settings.cpp - Values from the command line ------------------------===//

#include "tony/Link/Settings.h"
#include "tony/Emit/Writer.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/Parse/Spelling.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/Merge.h"
#include "tony/VM/Text.h"
#include "tony/VM/Values.h"

using namespace tony;

std::optional<SourceRange> tony::findEvalTag(const Registry &Tags,
                                             Node Values) {
  if (!Values.has(Node::HasTags))
    return std::nullopt;
  if (Tags.firstTag(TagContext::Eval, Values.tag()))
    return Values.tagRange();
  checkStack();
  for (size_t I = 0; Values.isContainer() && I != Values.size(); ++I)
    if (std::optional<SourceRange> Found =
            findEvalTag(Tags, childAt(Values, I)))
      return Found;
  return std::nullopt;
}

static Node parseValue(Machine &M, StringRef Path, StringRef Text) {
  if (!isValidUTF8(Text))
    throw UsageFailure("the value for '" + Path + "' is not UTF-8");
  ReadOptions Options = readOptionsOf(M);
  const SourceFile &File =
      Reader(M.Run.Sources, M.Memory, M.Warnings, Options)
          .open(("<" + Path + "=>").str(), M.Memory.savePadded(Text));
  Node Value = tryReadTonyValue(M.Memory, File, M.Run.Max);
  if (findEvalTag(M.Run.Natives, Value))
    throw UsageFailure(
        "the value for '" + Path +
        "' has an eval tag, but a value on the command line is data");
  if (!Value.isAbsent())
    return Value;
  if (!Text.empty() && StringRef("[{\"'").contains(Text[0]))
    throw UsageFailure("the value for '" + Path + "' starts with " +
                       Twine(Text[0]) + " but is not one Tony value");
  return makeString(M.Memory, Text, File.Start);
}

Setting tony::parseSetting(Machine &M, StringRef Argument) {
  if (!Argument.contains('='))
    throw UsageFailure("'" + Argument + "' sets nothing; write path=value");
  auto [Path, Text] = Argument.split('=');
  Setting Result;
  StringRef Rest = Path;
  tony::Path Keys = tony::Path::take(Rest, PathSyntax::Keys);
  if (startsWith(Rest, "[") || startsWith(Rest, ".["))
    throw UsageFailure("the path '" + Path +
                       "' has an index; set the whole list instead");
  if (Keys.steps().empty() || !Rest.empty() || !isValidUTF8(Path))
    throw UsageFailure("the path '" + Path + "' has an empty or malformed key");
  for (const PathStep &Step : Keys.steps())
    Result.Keys.push_back(makeString(M.Memory, Step.Name));
  Result.Value = parseValue(M, Path, Text);
  return Result;
}

static Node assign(Arena &A, Node Into, ArrayRef<Node> Keys, Node Value) {
  checkStack();
  Node Old = Into.lookup(Keys[0].getString());
  if (Keys.size() > 1) {
    if (!Old.isAbsent() && !Old.isObject())
      throw UsageFailure("cannot set '" + Keys[1].getString() + "' in '" +
                         Keys[0].getString() +
                         "', which an earlier argument set to " +
                         describe(Old));
    Value = assign(A, Old, Keys.drop_front(), Value);
  }
  return setFields(A, Into, Entry{Keys[0].withLoc(Value.loc()), Value});
}

Node tony::buildSettings(Arena &A, ArrayRef<Setting> Settings) {
  Node Values = makeObject(A, {});
  for (const Setting &Next : Settings)
    Values = assign(A, Values, Next.Keys, Next.Value);
  return Values;
}

Node tony::readSettings(Machine &M, ArrayRef<std::string> Arguments) {
  SmallVector<Setting> Settings;
  for (const std::string &Argument : Arguments)
    Settings.push_back(parseSetting(M, Argument));
  return buildSettings(M.Memory, Settings);
}

/// Returns what \p Below holds under \p Key: a function, if one may give it.
static Node lookUpInLayers(Node Below, StringRef Key) {
  Node Found = Node::absent();
  anyLayer(Below, [&](Node Layer) {
    Found = Layer.hasCode() ? Layer : Layer.lookup(Key);
    return !Found.isAbsent();
  });
  return Found;
}

Node tony::keepNumbersAsTyped(Machine &M, Node Values, Node Below,
                              bool OverFunctions) {
  if (Values.isContainer() && !Values.hasCode() && !Below.isAbsent())
    return mapLayer(M.Memory, Values, [&](Node Child, size_t I) {
      Node Key = keyAt(Values, I);
      return keepNumbersAsTyped(M, Child,
                                Key.isString()
                                    ? lookUpInLayers(Below, Key.getString())
                                    : childUnder(Below, Key),
                                OverFunctions);
    });
  if (!Values.isNumber() || Values.hasTag() ||
      !(isDeferred(Below) ? OverFunctions : Below.isString()))
    return Values;
  std::string Typed = textOf(M.Memory, Values).str(), Spliced;
  if (!Values.is(Kind::BigNumber))
    appendAsText(M, Values, Spliced);
  return Typed == Spliced ? Values : makeString(M.Memory, Typed, Values.loc());
}
