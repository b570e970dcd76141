//===- JSONKeywords.cpp - The keywords of one JSON Schema -----------------===//

#include "Schema/JSONSchema.h"
#include "tony/IR/Lint.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Values.h"

#include <array>

using namespace tony;
using namespace tony::schema;

namespace {

enum class Keyword : uint8_t {
#define TONY_KEYWORD(Name, Spelling, First, Last) Name,
#include "Schema/JSONKeywords.def"
};

struct KeywordInfo {
  StringLiteral Spelling;
  /// The drafts in which it asserts something.
  JSONDraft First, Last;
};

constexpr KeywordInfo Keywords[] = {
#define TONY_KEYWORD(Name, Spelling, First, Last)                              \
  {Spelling, JSONDraft::First, JSONDraft::Last},
#include "Schema/JSONKeywords.def"
};

/// Lowers one schema, a family of keywords at a time.
class KeywordLowering {
public:
  KeywordLowering(JSONLowering &Outer, PlacedSchema Placed)
      : Outer(Outer), M(Outer.Unit.M), Schema(Placed.Schema), In(Placed.In),
        B(Outer.Unit, Schema.loc()) {}

  Action lower();

private:
  using enum Keyword;

  void gather();
  bool has(Keyword K) const { return Present >> size_t(K) & 1; }
  Node get(Keyword K) const {
    return has(K) ? Values[size_t(K)] : Node::absent();
  }
  /// These fail if the keyword is there with a value of another shape.
  Node get(Keyword K, Kind Wanted) const;
  Node getCount(Keyword K) const;
  Node asKeys(Node List, Keyword K) const;
  [[noreturn]] static void failShape(Keyword K, Node Value,
                                     const Twine &Wanted);

  Action lowerChild(Node Child) { return Outer.lower(Child, In); }
  Action lowerChildOrAny(Keyword K) {
    return has(K) ? lowerChild(get(K)) : Action();
  }
  Action lowerCombined(Node Child);
  Node lowerEach(Node Children, bool AreCombined = false);

  Action lowerType() const;
  void lowerValues();
  void lowerBound(Keyword Inclusive, Keyword Exclusive, int Side);
  void lowerNumbers();
  void lowerSize(Keyword Least, Keyword Most, StringRef Unit);
  void lowerStrings();
  void lowerItems();
  void lowerArrays();
  void lowerDependencies(Keyword K);
  void lowerObjects();
  void lowerCondition();
  void lowerCombinations();

  JSONLowering &Outer;
  Machine &M;
  Node Schema;
  const Surroundings In;
  SchemaBuilder B;
  /// The shape of the node that is checked.
  Operand Shape;
  /// A bit for each keyword that the schema has, and their values.
  uint64_t Present = 0;
  std::array<Node, std::size(Keywords)> Values;
};

} // namespace

static const KeywordInfo *findKeyword(StringRef Key) {
  const KeywordInfo *Found = llvm::find_if(
      Keywords, [&](const KeywordInfo &Info) { return Info.Spelling == Key; });
  return Found == std::end(Keywords) ? nullptr : Found;
}

bool schema::isJSONKeyword(StringRef Key) {
  static constexpr StringRef Annotations[] = {"$schema",
                                              "$id",
                                              "id",
                                              "$anchor",
                                              "$dynamicAnchor",
                                              "$defs",
                                              "definitions",
                                              "$vocabulary",
                                              "$comment",
                                              "title",
                                              "description",
                                              "default",
                                              "examples",
                                              "format",
                                              "deprecated",
                                              "readOnly",
                                              "writeOnly",
                                              "contentEncoding",
                                              "contentMediaType",
                                              "contentSchema"};
  return findKeyword(Key) || llvm::is_contained(Annotations, Key);
}

//===--- Reading the keywords ---------------------------------------------===//

/// A schema may hold any other key, so only a near miss is worth a word.
static void lintNearKeyword(Machine &M, Node Key) {
  StringRef Written = Key.getString();
  for (const KeywordInfo &Info : Keywords)
    if ((isOneEditApart(Written, Info.Spelling) ||
         Written.equals_insensitive(Info.Spelling)) &&
        !isJSONKeyword(Written)) {
      lint(M.Warnings, Lint::SchemaKeyword, Key.loc(),
           "'" + Written +
               "' is no keyword, so it checks nothing; did you mean '" +
               Info.Spelling + "'?");
      return;
    }
}

void KeywordLowering::gather() {
  bool OnlyRefers =
      In.ignoresBesideReference() && !Schema.lookup("$ref").isAbsent();
  for (Entry E : Schema.entries()) {
    const KeywordInfo *Info = findKeyword(E.name());
    if (!Info && In.Version != JSONDraft::OpenAPI)
      lintNearKeyword(M, E.Key);
    if (!Info || (OnlyRefers && E.name() != "$ref"))
      continue;
    if (In.Version != JSONDraft::OpenAPI &&
        (In.Version < Info->First || In.Version > Info->Last)) {
      warn(M.Warnings, E.Key.loc(),
           "'" + E.name() +
               "' is no keyword in the draft of this schema, so it checks "
               "nothing; '$schema' chooses the draft");
      continue;
    }
    Present |= uint64_t(1) << (Info - Keywords);
    Values[Info - Keywords] = E.Value;
  }
  for (Keyword K :
       {DynamicRef, RecursiveRef, UnevaluatedItems, UnevaluatedProperties})
    if (has(K) && !equalValues(get(K), Node::boolean(true)))
      fail(get(K).loc(), "tonyc does not have the keyword '" +
                             Keywords[size_t(K)].Spelling + "'");
}

void KeywordLowering::failShape(Keyword K, Node Value, const Twine &Wanted) {
  fail(Value.loc(), "'" + Keywords[size_t(K)].Spelling + "' takes " + Wanted);
}

Node KeywordLowering::get(Keyword K, Kind Wanted) const {
  if (has(K) && !get(K).is(Wanted))
    failShape(K, get(K), describe(Wanted) + ", not " + describe(get(K)));
  return get(K);
}

Node KeywordLowering::getCount(Keyword K) const {
  Node Count = asJSONValue(M.Memory, get(K));
  if (has(K) && (!Count.isInt() || Count.getInt() < 0))
    failShape(K, Count, "a whole number that is not negative");
  return Count;
}

Node KeywordLowering::asKeys(Node List, Keyword K) const {
  if (!List.isArray())
    failShape(K, List, "a list of keys, not " + describe(List));
  for (Node Key : List.elements())
    if (!Key.isString())
      failShape(K, Key, "keys, which are strings, not " + describe(Key));
  return asJSONValue(M.Memory, List);
}

Action KeywordLowering::lowerCombined(Node Child) {
  Surroundings Inside = In;
  Inside.IsCombined = true;
  return Outer.lower(Child, Inside);
}

/// Returns \p Children, which may be Absent, with an action for each schema.
Node KeywordLowering::lowerEach(Node Children, bool AreCombined) {
  if (Children.isAbsent())
    return makeObject(M.Memory, {});
  return mapChildren(M.Memory, Children.bare(), [&](Node Child, size_t) {
    return (AreCombined ? lowerCombined(Child) : lowerChild(Child)).Tree;
  });
}

//===--- Any value --------------------------------------------------------===//

Action KeywordLowering::lowerType() const {
  static constexpr StringRef Names[] = {
      "null", "boolean", "integer", "number", "string", "array", "object"};
  const KindSet Sets[] = {
      NullBit,
      BoolBit,
      KindSet(In.Version == JSONDraft::V4 ? IntBit : IntBit | WholeFloatBit),
      NumberKinds,
      StringBit,
      ArrayBit,
      ObjectBit};
  Node Written = get(Type);
  if (Written.isAbsent())
    return Action::ofKinds(AllKinds, Schema.loc());
  KindSet Kinds = NoKinds;
  for (size_t I = 0; I != (Written.isArray() ? Written.size() : 1); ++I) {
    Node Name = Written.isArray() ? childAt(Written, I) : Written;
    if (!Name.isString())
      failShape(Type, Name,
                "the names of types, which are strings, not " + describe(Name));
    const StringRef *Found = llvm::find(Names, Name.getString());
    if (Found == std::end(Names)) {
      std::string Hint = didYouMean(Name.getString(), Names);
      fail(Name.loc(), "there is no type '" + Name.getString() + "'" +
                           (Hint.empty() ? "; the types are " +
                                               llvm::join(std::begin(Names),
                                                          std::end(Names), ", ")
                                         : Hint));
    }
    Kinds |= Sets[Found - Names];
  }
  return Action::ofKinds(Kinds, Written.loc());
}

void KeywordLowering::lowerValues() {
  auto Require = [&](Node List) {
    List = asJSONValue(M.Memory, List);
    B.whole(Shape, List.loc(), [&](Operand Value) {
      B.check(Value, List.loc(), expectOneOf(List), [&](Operand Fail) {
        B.emit(Opcode::JumpUnless, List.loc(),
               {B.call("schema.among", List.loc(), {Value, B.constant(List)}),
                Fail});
      });
    });
  };
  if (has(Enum))
    Require(get(Enum, Kind::Array));
  if (has(Const))
    Require(makeArray(M.Memory, get(Const), get(Const).loc()));
}

//===--- Numbers and strings ----------------------------------------------===//

/// A number fails if it lies on that \p Side of the bound. `compare` gives null
/// for anything but a number.
void KeywordLowering::lowerBound(Keyword Inclusive, Keyword Exclusive,
                                 int Side) {
  bool TakesFlag =
      In.Version == JSONDraft::V4 || In.Version == JSONDraft::OpenAPI;
  Node Flag = get(Exclusive);
  auto Require = [&](Keyword K, bool IsStrict) {
    Node Bound = get(K).bare();
    if (!Bound.isNumber())
      failShape(K, Bound, "a number, not " + describe(Bound));
    StringRef Words = Side < 0 ? (IsStrict ? "more than " : "at least ")
                               : (IsStrict ? "less than " : "at most ");
    B.check(Shape, Bound.loc(), "this must be " + Words + quoteValue(Bound),
            [&](Operand Fail) {
              Operand Order =
                  B.call("compare", Bound.loc(),
                         {Shape, B.constant(Bound), B.constant(Node())});
              for (int Bad : {Side, 0})
                if (Bad || IsStrict)
                  B.emit(Opcode::JumpIfSame, Bound.loc(),
                         {Order, B.constant(Node::integer(Bad)), Fail});
            });
  };
  if (has(Inclusive))
    Require(Inclusive, TakesFlag && Flag.isBool() && Flag.getBool());
  if (has(Exclusive) && !(TakesFlag && Flag.isBool()))
    Require(Exclusive, true);
}

void KeywordLowering::lowerNumbers() {
  lowerBound(Minimum, ExclusiveMinimum, -1);
  lowerBound(Maximum, ExclusiveMaximum, 1);
  if (!has(MultipleOf))
    return;
  Node Step = get(MultipleOf).bare();
  Operand Sign = callOrFold(
      B, "compare", Step.loc(),
      {B.constant(Step), B.constant(Node::integer(0)), B.constant(Node())});
  if (!equalValues(*B.constantOf(Sign), Node::integer(1)))
    failShape(MultipleOf, Step, "a number that is more than 0");
  B.check(Shape, Step.loc(), "this must be a multiple of " + quoteValue(Step),
          [&](Operand Fail) {
            B.emit(
                Opcode::JumpIfSame, Step.loc(),
                {B.call("is.multiple", Step.loc(), {Shape, B.constant(Step)}),
                 B.constant(Node::boolean(false)), Fail});
          });
}

void KeywordLowering::lowerSize(Keyword Least, Keyword Most, StringRef Unit) {
  for (Keyword K : {Least, Most}) {
    Node Bound = getCount(K);
    if (Bound.isAbsent())
      continue;
    B.given("schema.size", Shape, Bound, [&](Operand Size) {
      B.check(Shape, Bound.loc(),
              Twine("this must have at ") + (K == Least ? "least " : "most ") +
                  Twine(Bound.getInt()) + " " + Unit +
                  (Bound.getInt() == 1 ? "" : "s"),
              [&](Operand Fail) {
                B.emit(K == Least ? Opcode::IfGreaterEqual
                                  : Opcode::IfLessEqual,
                       Bound.loc(), {Size, B.constant(Bound), Fail});
              });
    });
  }
}

static void checkPattern(Machine &M, Node Regex) {
  locating(Regex.loc(), [&] { checkRegex(M, Regex.getString()); });
}

void KeywordLowering::lowerStrings() {
  lowerSize(MinLength, MaxLength, "character");
  Node Regex = get(Pattern, Kind::String).bare();
  if (Regex.isAbsent())
    return;
  checkPattern(M, Regex);
  B.check(Shape, Regex.loc(), "this must fit the pattern " + quoteValue(Regex),
          [&](Operand Fail) {
            B.emit(Opcode::JumpUnless, Regex.loc(),
                   {B.call("regexp", Regex.loc(), {Shape, B.constant(Regex)}),
                    Fail});
          });
}

//===--- Arrays and objects -----------------------------------------------===//

void KeywordLowering::lowerItems() {
  Node First = get(PrefixItems, Kind::Array);
  Keyword Rest = Items;
  if (get(Items).isArray()) {
    if (In.Version == JSONDraft::V2020)
      failShape(Items, get(Items),
                "one schema in draft 2020-12; a list of them is 'prefixItems'");
    First = get(Items);
    Rest = AdditionalItems;
  }
  if (!First.isAbsent())
    B.run("schema.items", Shape,
          makeArray(M.Memory, {lowerEach(First), lowerChildOrAny(Rest).Tree},
                    First.loc()));
  else if (has(Items))
    B.run("schema.all", Shape, lowerChild(get(Items)).Tree);
}

void KeywordLowering::lowerArrays() {
  lowerSize(MinItems, MaxItems, "element");
  lowerItems();
  if (has(Contains)) {
    SourceLoc Loc = get(Contains).loc();
    Node Least = getCount(MinContains), Most = getCount(MaxContains);
    B.run("schema.contains", Shape,
          makeArray(M.Memory,
                    {lowerCombined(get(Contains)).Tree,
                     Least.isAbsent() ? Node::integer(1, Loc) : Least,
                     Most.isAbsent() ? Node::integer(INT64_MAX) : Most},
                    Loc));
  }
  if (Node Flag = get(UniqueItems, Kind::Bool); Flag.isBool() && Flag.getBool())
    B.whole(Shape, Flag.loc(),
            [&](Operand Value) { B.run("schema.distinct", Value, Flag); });
}

void KeywordLowering::lowerDependencies(Keyword K) {
  if (!has(K))
    return;
  for (Entry E : get(K, Kind::Object).entries()) {
    Operand Done = B.newLabel();
    B.emitValue(Opcode::MatchField, E.Key.loc(),
                {Shape, B.constant(E.Key), Done});
    if (K == DependentRequired || (K == Dependencies && E.Value.isArray()))
      B.run("schema.required", Shape, asKeys(E.Value, K));
    else
      B.run("schema.apply", Shape, lowerCombined(E.Value).Tree);
    B.bind(Done);
  }
}

void KeywordLowering::lowerObjects() {
  if (has(Properties) || has(PatternProperties) || has(AdditionalProperties)) {
    Node Patterns = lowerEach(get(PatternProperties, Kind::Object));
    for (Entry E : Patterns.entries())
      checkPattern(M, E.Key);
    B.run("schema.properties", Shape,
          makeArray(M.Memory,
                    {lowerEach(get(Properties, Kind::Object)), Patterns,
                     lowerChildOrAny(AdditionalProperties).Tree},
                    Schema.loc()));
  }
  if (has(Required))
    B.run("schema.required", Shape, asKeys(get(Required), Required));
  if (has(PropertyNames))
    B.run("schema.names", Shape, lowerCombined(get(PropertyNames)).Tree);
  lowerSize(MinProperties, MaxProperties, "key");
  for (Keyword K : {Dependencies, DependentRequired, DependentSchemas})
    lowerDependencies(K);
}

//===--- Other schemas for the same node ----------------------------------===//

void KeywordLowering::lowerCondition() {
  if (!has(If) || !(has(Then) || has(Else)))
    return;
  Operand Fits = B.run("schema.test", Shape, lowerCombined(get(If)).Tree);
  for (Keyword K : {Then, Else}) {
    if (!has(K))
      continue;
    Operand Done = B.newLabel();
    B.emit(Opcode::JumpUnlessSame, get(K).loc(),
           {Fits, B.constant(Node::boolean(K == Then)), Done});
    B.run("schema.apply", Shape, lowerCombined(get(K)).Tree);
    B.bind(Done);
  }
}

void KeywordLowering::lowerCombinations() {
  if (has(Ref))
    B.run("schema.apply", Shape, Outer.refer(get(Ref, Kind::String), In).Tree);
  if (has(AllOf))
    for (Node Child : get(AllOf, Kind::Array).elements())
      B.run("schema.apply", Shape, lowerCombined(Child).Tree);
  for (Keyword K : {AnyOf, OneOf})
    if (has(K))
      B.run(K == AnyOf ? "schema.some" : "schema.one", Shape,
            lowerEach(get(K, Kind::Array), /*AreCombined=*/true));
  if (has(Not))
    B.forbid(Shape, lowerCombined(get(Not)), get(Not).loc());
  lowerCondition();
}

Action KeywordLowering::lower() {
  gather();
  auto HasOnly = [&](Keyword K) { return Present == uint64_t(1) << size_t(K); };
  Action Kinds = lowerType();
  if (!Present || HasOnly(Type))
    return Kinds;
  if (HasOnly(Ref))
    return Outer.refer(get(Ref, Kind::String), In);

  // A value of the wrong type has that one fault.
  B.open(Kinds.kinds(), Kinds.Tree.loc(), [&](Operand Opened) {
    Shape = Opened;
    lowerValues();
    lowerNumbers();
    B.when(Kind::String, Shape, [&] { lowerStrings(); });
    B.when(Kind::Array, Shape, [&] { lowerArrays(); });
    B.when(Kind::Object, Shape, [&] { lowerObjects(); });
    lowerCombinations();
  });
  return B.finishAction();
}

Action schema::lowerKeywords(JSONLowering &Outer, PlacedSchema Placed) {
  // The builder is large, and schemas nest as deep as documents do.
  return std::make_unique<KeywordLowering>(Outer, Placed)->lower();
}
