//===- TonyDocument.cpp - The keys of a Tony schema -----------------------===//

#include "Schema/TonyDocument.h"
#include "tony/IR/NodeUtils.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::schema;

static bool isName(StringRef Text) {
  return !Text.empty() && llvm::all_of(Text, [](char C) {
    return llvm::isAlnum(C) || C == '_' || C == '-' || !llvm::isASCII(C);
  });
}

std::optional<Mention> Mention::parse(StringRef Text) {
  Mention Result;
  Text = Text.trim(' ');
  StringRef Head = Text.take_front(Text.find('(')),
            Rest = Text.substr(Head.size());
  Result.Name = Head.substr(Head.rfind(':') + 1);
  Result.Schema = Head.drop_back(Result.Name.size());
  if (!isName(Result.Name) ||
      (Result.Schema.consume_back(":") &&
       (Result.Schema.empty() || Result.Schema.contains(' '))))
    return std::nullopt;
  if (Rest.empty())
    return Result;
  if (!Rest.consume_back(")"))
    return std::nullopt;
  Result.Inside = Rest.drop_front();
  size_t Start = 1, Depth = 0;
  for (size_t I = 1; I <= Rest.size(); ++I) {
    char C = I == Rest.size() ? ',' : Rest[I];
    if (C == ')' && Depth == 0)
      return std::nullopt;
    Depth += (C == '(') - (C == ')');
    if (C == ',' && Depth == 0)
      Result.Arguments.push_back(
          Rest.slice(std::exchange(Start, I + 1), I).trim(' '));
  }
  return Depth == 0 ? std::optional(Result) : std::nullopt;
}

static void requireShape(bool Holds, Node Value, StringRef Key,
                         StringRef Wanted) {
  if (!Holds)
    fail(Value.loc(), "'" + Key + "' of a schema must be " + Wanted);
}

/// Fails unless \p Value is a \p Whole of nothing but \p Parts.
static void requireAllOf(Node Value, Kind Whole, Kind Parts, StringRef Key,
                         StringRef Wanted) {
  requireShape(Value.is(Whole), Value, Key, Wanted);
  for (size_t I = 0; I != Value.size(); ++I)
    requireShape(childAt(Value, I).is(Parts), childAt(Value, I), Key, Wanted);
}

static void checkContext(Node Value, StringRef Key) {
  for (size_t I = 0; I != (Value.isArray() ? Value.size() : 1); ++I)
    if (Node One = Value.isArray() ? childAt(Value, I) : Value; !One.isString())
      requireAllOf(One, Kind::Object, Kind::String, Key,
                   "a string, an object of strings, or an array of these");
}

static StringRef readSignature(Node Value) {
  requireShape(Value.isObject(), Value, "signature", "an object");
  if (Node Args = Value.lookup("args"); !Args.isAbsent())
    requireAllOf(Args, Kind::Array, Kind::Object, "signature.args",
                 "an array of objects");
  Node Name = Value.lookup("name");
  requireShape(Name.isString() || Name.isAbsent(), Name, "signature.name",
               "a string");
  return Name.isString() ? Name.getString() : "";
}

void SchemaDocument::define(Entry E) {
  std::optional<Mention> Head = Mention::parse(E.name());
  if (!Head || !Head->Schema.empty() || !llvm::all_of(Head->Arguments, isName))
    fail(E.Key.loc(), "a key of 'define' is NAME or NAME(P,…), where each name "
                      "is letters, digits, '_' and '-'");
  SmallVector<StringRef, 2> Sorted = Head->Arguments;
  llvm::sort(Sorted);
  if (auto *Twice = std::adjacent_find(Sorted.begin(), Sorted.end());
      Twice != Sorted.end())
    fail(E.Key.loc(), "the parameter '" + *Twice + "' is named twice");
  auto [Earlier, IsNew] = Definitions.try_emplace(
      {Head->Name, Sorted.size()}, Definition{Head->Arguments, E.Key, E.Value});
  if (IsNew)
    return;
  Failure Error(E.Key.loc(), "'" + Head->Name +
                                 "' is defined twice, with the same number of "
                                 "parameters");
  Error.note(Earlier->second.Key.loc(), "the other definition is here");
  throw Failure(std::move(Error));
}

SchemaDocument::SchemaDocument(Machine &M, Node Document) {
  static constexpr StringRef Keys[] = {"accept",  "define",   "signature",
                                       "context", "@context", "contexts",
                                       "tags",    "md"};
  if (!Document.isObject())
    fail(Document.loc(),
         "a schema must be an object, not " + describe(Document));
  for (Entry E : Document.entries()) {
    StringRef Key = E.name();
    if (!llvm::is_contained(Keys, Key)) {
      warn(M.Warnings, {E.Key.loc(), Key.size()},
           "unknown key '" + Key + "' in a schema" + didYouMean(Key, Keys));
    } else if (Key == "accept") {
      Accept = {{}, E.Key, E.Value};
    } else if (Key == "define") {
      requireShape(E.Value.isObject(), E.Value, Key, "an object");
      for (Entry Next : E.Value.entries())
        define(Next);
    } else if (Key == "signature") {
      Name = readSignature(E.Value);
    } else if (Key == "tags") {
      requireAllOf(E.Value, Kind::Object, Kind::Object, Key,
                   "an object of objects");
    } else if (Key != "md") {
      checkContext(E.Value, Key);
    }
  }
}
