//===- TemplateGomplate.cpp - Functions of gomplate -----------------------===//
//
// Those that differ from a twin in Sprig only by the order of their arguments
// are in Lower/Template/Aliases.cpp.
//
//===----------------------------------------------------------------------===//

#include "TemplateExtras.h"
#include "tony/Parse/Literals.h"
#include "tony/VM/Effects.h"

using namespace tony;
using namespace tony::builtins;

static Node getVariable(Machine &M, Arguments Args) {
  std::string Value =
      readVariable(M, display(M, Args[0]).getString(), "'getenv'").value_or("");
  return Value.empty() && Args.size() > 1 ? display(M, Args[1])
                                          : newString(M, Value);
}

//===--- math -------------------------------------------------------------===//

static bool isFraction(Node Value) {
  return Value.isFloat() ||
         (Value.isString() && !parseGoInt(Value.getString()));
}

/// gomplate works in floats if any operand is one. Sprig has a function for
/// each.
static Node inEitherType(Machine &M, StringRef OfIntegers, Arguments Args) {
  return callFunction(
      M, OfIntegers.str() + (llvm::any_of(Args, isFraction) ? "f" : ""), Args);
}

static Node absolute(Machine &M, Arguments Args) {
  return inEitherType(
      M, "max", {Args[0], inEitherType(M, "sub", {Node::integer(0), Args[0]})});
}

//===--- strings, regexp and path -----------------------------------------===//

static Node firstBytes(Machine &M, Arguments Args) {
  Node Text = display(M, Args[1]);
  return Args[0].getInt() < 0 ? Text
                              : callFunction(M, "trunc", {Args[0], Text});
}

/// `strings.Indent [WIDTH] [INDENT] TEXT` leaves empty lines alone.
static Node indentLines(Machine &M, Arguments Args) {
  size_t Width = 1;
  StringRef Unit = " ";
  for (Node Option : Args.drop_back()) {
    if (Option.isString())
      Unit = Option.getString();
    else
      Width = toSize(Option);
  }
  StringRef Margin = repeatText(M, Unit, Width).getString();
  std::string Result;
  for (StringRef Rest = display(M, Args.back()).getString(); !Rest.empty();) {
    StringRef Line = Rest.take_front(Rest.split('\n').first.size() + 1);
    appendChecked(M, Result, Line == "\n" ? "" : Margin);
    appendChecked(M, Result, Line);
    Rest = Rest.drop_front(Line.size());
  }
  return newString(M, Result);
}

static Node splitN(Machine &M, Arguments Args) {
  return splitText(M, display(M, Args[2]).getString(), Args[0].getString(),
                   Args[1].getInt());
}

static Node singleQuote(Machine &M, Arguments Args) {
  return newString(
      M, "'" +
             replaceText(M, display(M, Args[0]).getString(), "'", "''", -1)
                 .getString()
                 .str() +
             "'");
}

/// The count stands in the middle, and may be left out.
static Node withCount(Machine &M, StringRef Twin, Arguments Args) {
  return callFunction(M, Twin,
                      {Args[0], display(M, Args.back()),
                       Args.size() == 3 ? Args[1] : Node::integer(-1)});
}

static Node joinPath(Machine &M, Arguments Args) {
  std::string Path;
  for (Node Part : Args)
    if (StringRef Text = display(M, Part).getString(); !Text.empty())
      appendChecked(M, Path, (Path.empty() ? "" : "/") + Text.str());
  return Path.empty() ? Node::string("")
                      : callFunction(M, "clean", newString(M, Path));
}

//===--- conv, coll and data ----------------------------------------------===//

static Node toBool(Machine &M, Arguments Args) {
  std::string Text = display(M, Args[0]).getString().lower();
  return Node::boolean(Text == "true" || Text == "t" || Text == "yes" ||
                       parseFloat(Text) == 1.0);
}

static Node collectionHas(Machine &M, Arguments Args) {
  if (isMap(outline(M, Args[0])))
    return Node::boolean(hasKey(M, Args[0], display(M, Args[1]).getString()));
  return Args[0].isArray() ? callFunction(M, "has", {Args[1], Args[0]})
                           : Node::boolean(false);
}

/// The keys or the values of some maps, each in the order of its keys.
template <Node Entry::*Part>
static Node listEntries(Machine &M, Arguments Args) {
  ListMaker Result(M);
  for (Node Arg : Args) {
    Node Map = view(M, Arg);
    if (!Map.isObject())
      failExpected("a map", Map);
    for (const Entry &E : sortedEntries(Map))
      Result.push(Part == &Entry::Key ? Node::string(E.name()) : E.Value);
  }
  return Result.finish();
}

/// The map comes last, after the keys or one list of them.
static Node withKeys(Machine &M, StringRef Twin, Arguments Args) {
  SmallVector<Node> All{Args.back()};
  if (Args.size() == 2 && Args[0].isArray())
    llvm::append_range(All, Args[0].elements());
  else
    llvm::append_range(All, Args.drop_back());
  return callFunction(M, Twin, All);
}

static Node overlay(Machine &M, Node Upper, Node Lower) {
  Upper = visit(M, Upper);
  Lower = view(M, Lower);
  if (!Upper.isObject() || !Lower.isObject())
    return Upper;
  ObjectBuilder Result(Lower);
  for (Entry E : namedEntries(Upper))
    Result.set(E.Key, overlay(M, E.Value, orNull(Lower.lookup(E.name()))));
  return newObject(M, Result);
}

/// The leftmost map wins, even with an empty value, and none is changed.
static Node mergeMaps(Machine &M, Arguments Args) {
  Node Result;
  for (Node Map : llvm::reverse(Args)) {
    if (!isMap(outline(M, Map)))
      failExpected("a map", Map);
    Result = overlay(M, Map, Result);
  }
  return Result;
}

static Node toYAML(Machine &M, Arguments Args) {
  return newString(M, callFunction(M, "toYaml", Args).getString().str() + "\n");
}

void builtins::addGomplate(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"getenv", 1, 2, getVariable, 0, OSEnvEffect},
      {"math.Add", 0, Many,
       [](Machine &M, Arguments A) { return inEitherType(M, "add", A); }},
      {"math.Sub", 2, 2,
       [](Machine &M, Arguments A) { return inEitherType(M, "sub", A); }},
      {"math.Mul", 1, Many,
       [](Machine &M, Arguments A) { return inEitherType(M, "mul", A); }},
      {"math.Max", 1, Many,
       [](Machine &M, Arguments A) { return inEitherType(M, "max", A); }},
      {"math.Min", 1, Many,
       [](Machine &M, Arguments A) { return inEitherType(M, "min", A); }},
      {"math.Div", 2, 2,
       [](Machine &M, Arguments A) { return callFunction(M, "divf", A); }},
      {"math.Round", 1, 1,
       [](Machine &M, Arguments A) {
         return callFunction(M, "round", {A[0], Node::integer(0)});
       }},
      {"math.Abs", 1, 1, absolute},
      {"strings.Trunc", 2, 2, firstBytes},
      {"strings.Indent", 1, 3, indentLines},
      {"strings.SplitN", 3, 3, splitN},
      {"strings.Squote", 1, 1, singleQuote},
      {"regexp.FindAll", 2, 3,
       [](Machine &M, Arguments A) { return withCount(M, "regexFindAll", A); }},
      {"regexp.Split", 2, 3,
       [](Machine &M, Arguments A) { return withCount(M, "regexSplit", A); }},
      {"path.Join", 0, Many, joinPath},
      {"conv.ToBool", 1, 1, toBool},
      {"coll.Has", 2, 2, collectionHas},
      {"coll.Keys", 1, Many, listEntries<&Entry::Key>},
      {"coll.Values", 1, Many, listEntries<&Entry::Value>},
      {"coll.Pick", 2, Many,
       [](Machine &M, Arguments A) { return withKeys(M, "pick", A); }},
      {"coll.Omit", 2, Many,
       [](Machine &M, Arguments A) { return withKeys(M, "omit", A); }},
      {"coll.Merge", 1, Many, mergeMaps},
      {"data.ToYAML", 1, 1, toYAML},
  };
  R.add(Vocabulary::Template, Functions);
}
