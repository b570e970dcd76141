//===- TemplateCore.cpp - Actions, and the functions of Go ----------------===//

#include "MutableMap.h"
#include "Operators.h"
#include "Shared.h"
#include "TemplateExtras.h"
#include "tony/Parse/Literals.h"

using namespace tony;
using namespace tony::builtins;

bool builtins::isTruthy(Machine &M, Node Value) {
  Node N = outline(M, Value);
  if (N.isBool())
    return N.getBool();
  if (isNumeric(N))
    return toNumber(N) != 0;
  if (N.isString() || N.isArray() || isMap(N))
    return sizeOf(M, N) != 0;
  return !N.isNull();
}

void builtins::warnOnce(Machine &M, const Twine &Message) {
  // A loop may go round several such instructions, but not very many.
  ArrayRef<Diagnostic> Recent = ArrayRef<Diagnostic>(M.Warnings).take_back(64);
  if (llvm::none_of(Recent, [&](const Diagnostic &D) {
        return D.Range.Loc == M.site().Loc;
      }))
    M.warn(Message);
}

//===--- Actions ----------------------------------------------------------===//

static Node truth(Machine &M, Arguments Args) {
  return Node::boolean(isTruthy(M, Args[0]));
}

/// A second argument is the source of the value, and makes nil an error.
static Node print(Machine &M, Arguments Args) {

  if (!Args[0].isNull())
    return display(M, Args[0]);
  if (Args.size() == 1)
    return Node::string("<no value>");
  fail("'" + Args[1].getString() +
       "' is missing or null, so there is nothing to print; '| default' gives "
       "it a value, and in a stack -allow-missing or "
       "'ignore_missing_template_values' prints '<no value>'");
}

static Node decode(Machine &M, Arguments Args) {
  if (!Args[0].isString())
    return Args[0];
  StringRef Text = trimSpace(M, Args[0].getString());
  Node Value = tryFromJSON(M, Text);
  return Value.isAbsent() ? Node::string(Text) : toDocumentValue(M, Value);
}

static Node rangeValues(Machine &M, Arguments Args) {
  Node Whole = view(M, Args[0]);
  if (Whole.isArray())
    return Whole;
  if (Whole.isObject()) {
    SmallVector<Entry, 8> Entries = sortedEntries(Whole);
    return generateList(M, Entries.size(),
                        [&](size_t I) { return Entries[I].Value; });
  }
  if (!Whole.isInt() && !Whole.isNull())
    fail("cannot range over " + describe(Whole));
  return generateList(M,
                      Whole.isInt() ? std::max<int64_t>(Whole.getInt(), 0) : 0,
                      [](size_t I) { return Node::integer(I); });
}

/// Gives the sorted keys of a map, and null for what has only positions.
static Node rangeKeys(Machine &M, Arguments Args) {
  Node Shape = outline(M, Args[0]);
  if (Shape.isInt())
    fail("a range over an integer has one variable, not two");
  if (!isMap(Shape))
    return {};
  SmallVector<Node, 16> Keys;
  appendKeys(M, Shape, Keys);
  sortStrings(Keys);
  return newList(M, Keys);
}

static Node rangeKey(Machine &, Arguments Args) {
  return Args[0].isNull() ? Args[1] : Args[0].elements()[Args[1].getInt()];
}

static Node holds(Machine &M, Arguments Args) {
  return Node::boolean(isMap(outline(M, Args[0])) &&
                       hasKey(M, Args[0], Args[1].getString()));
}

static Node isContainer(Machine &M, Arguments Args) {
  return Node::boolean(outline(M, Args[0]).isContainer());
}

//===--- Comparison -------------------------------------------------------===//

static bool equalScalars(Machine &M, Node A, Node B) {
  A = outline(M, A);
  B = outline(M, B);
  if (A.isNull() || B.isNull())
    return A.isNull() && B.isNull();
  bool Alike = (isNumeric(A) && isNumeric(B)) ||
               (A.kind() == B.kind() && !A.isArray() && !isMap(A));
  if (!Alike)
    fail("cannot compare " + describe(A) + " with " + describe(B));
  return isEqual(M, A, B);
}

template <bool Wanted> static Node equals(Machine &M, Arguments Args) {
  return Node::boolean(llvm::any_of(Args.drop_front(), [&](Node Other) {
                         return equalScalars(M, Args[0], Other);
                       }) == Wanted);
}

/// Whether operand \p Lower is below the other one, or may be level with it.
template <size_t Lower, bool OrEqual>
static Node ordered(Machine &M, Arguments Args) {
  if (Args[0].is(Kind::Time))
    failExpected("a number or a string", Args[0]);
  std::partial_ordering Order = compare(M, Args[0], Args[1]);
  return Node::boolean((Lower ? std::is_gt(Order) : std::is_lt(Order)) ||
                       (OrEqual && std::is_eq(Order)));
}

//===--- Looking into values ----------------------------------------------===//

static Node length(Machine &M, Arguments Args) {
  return Node::integer(sizeOf(M, Args[0]));
}

static Node indexInto(Machine &M, Arguments Args) {
  Node Value = Args[0];
  for (Node Step : Args.drop_front()) {
    Node Key = outline(M, Step), Shape = outline(M, Value);
    if ((Shape.isArray() || Shape.isString()) && Key.getInt() < 0)
      fail("the index is negative");
    Value = subscript(M, Value, Key, /*Strict=*/false);
  }
  return Value;
}

//===--- Defaults and kinds -----------------------------------------------===//

static Node isEmpty(Machine &M, Arguments Args) {
  return Node::boolean(!isTruthy(M, Args[0]));
}

static Node orDefault(Machine &M, Arguments Args) {
  return Args.size() > 1 && isTruthy(M, Args[1]) ? Args[1] : Args[0];
}

static Node coalesce(Machine &M, Arguments Args) {
  const Node *Found =
      llvm::find_if(Args, [&](Node N) { return isTruthy(M, N); });
  return Found == Args.end() ? Node() : *Found;
}

static Node allTrue(Machine &M, Arguments Args) {
  return Node::boolean(
      llvm::all_of(Args, [&](Node N) { return isTruthy(M, N); }));
}

static Node anyTrue(Machine &M, Arguments Args) {
  return Node::boolean(!coalesce(M, Args).isNull());
}

static Node ternary(Machine &M, Arguments Args) {
  return outline(M, Args[2]).getBool() ? Args[0] : Args[1];
}

static StringRef kindName(Node N) {
  if (isInteger(N))
    return "int";
  if (N.isNumber())
    return "float64";
  if (N.isArray() || isMap(N))
    return N.isArray() ? "slice" : "map";
  if (N.isBool() || N.isString())
    return N.isBool() ? "bool" : "string";
  return N.isNull() ? "invalid" : "struct";
}

static Node kindOf(Machine &M, Arguments Args) {
  return Node::string(kindName(outline(M, Args[0])));
}

static Node kindIs(Machine &M, Arguments Args) {
  StringRef Name = outline(M, Args[0]).getString();
  return Node::boolean(kindName(outline(M, Args[1])) ==
                       (Name == "int64" ? "int" : Name));
}

/// The name of the type that Go would give a value of a decoded document.
static StringRef typeName(Node N) {
  if (N.isArray() || isMap(N))
    return N.isArray() ? "[]interface {}" : "map[string]interface {}";
  return N.isNull() ? "<nil>" : N.is(Kind::Time) ? "time.Time" : kindName(N);
}

static Node typeOf(Machine &M, Arguments Args) {
  return Node::string(typeName(outline(M, Args[0])));
}

static Node typeIs(Machine &M, Arguments Args) {
  StringRef Name = outline(M, Args[0]).getString();
  return Node::boolean(typeName(outline(M, Args[1])) ==
                       (Name == "int64" ? "int" : Name));
}

static Node deepEqual(Machine &M, Arguments Args) {
  return Node::boolean(isEqual(M, Args[0], Args[1]));
}

void builtins::addTemplateCore(Registry &R) {
  static constexpr NativeInfo Internal[] = {
      {"truth", 1, 1, truth, Lazy},
      {"print", 1, 2, print},
      {"join", 1, 1,
       [](Machine &M, Arguments A) { return joinText(M, A[0], ""); }},
      {"decode", 1, 1, decode},
      {"range.values", 1, 1, rangeValues, Lazy},
      {"range.keys", 1, 1, rangeKeys, Lazy},
      {"range.key", 2, 2, rangeKey, Lazy},
      {"holds", 2, 2, holds, Lazy},
      {"isContainer", 1, 1, isContainer, Lazy},
      {"thaw", 1, 1,
       [](Machine &M, Arguments A) { return MutableMap::thaw(M, A[0]); }, Lazy},
  };
  static constexpr NativeInfo Functions[] = {
      {"not", 1, 1, isEmpty, Lazy},
      {"eq", 2, Many, equals<true>, Lazy},
      {"ne", 2, 2, equals<false>, Lazy},
      {"lt", 2, 2, ordered<0, false>},
      {"le", 2, 2, ordered<0, true>},
      {"gt", 2, 2, ordered<1, false>},
      {"ge", 2, 2, ordered<1, true>},
      {"len", 1, 1, length, Lazy},
      {"index", 1, Many, indexInto, Lazy},
      {"empty", 1, 1, isEmpty, Lazy},
      {"default", 1, 2, orDefault, Lazy},
      {"coalesce", 0, Many, coalesce, Lazy},
      {"all", 0, Many, allTrue, Lazy},
      {"any", 0, Many, anyTrue, Lazy},
      {"ternary", 3, 3, ternary, Lazy},
      {"fail", 1, 1, failWithMessage, Impure},
      {"kindOf", 1, 1, kindOf, Lazy},
      {"kindIs", 2, 2, kindIs, Lazy},
      {"typeOf", 1, 1, typeOf, Lazy},
      {"typeIs", 2, 2, typeIs, Lazy},
      {"deepEqual", 2, 2, deepEqual},
  };
  R.add(Vocabulary::Internal, Internal);
  R.add(Vocabulary::Template, Functions);
}

void tony::addTemplateNatives(Registry &R) {
  for (auto *Add : {addTemplateCore, addTemplatePrinting, addTemplateStrings,
                    addTemplateLists, addTemplateMaps, addTemplateNumbers,
                    addTemplateEncodings, addTemplateRegexes, addTemplateTimes,
                    addTemplateVersions, addTemplateURLs, addTemplateWords,
                    addTemplateDurations, addTemplateDigests, addGomplate})
    Add(R);
}
