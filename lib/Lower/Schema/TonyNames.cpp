//===- TonyNames.cpp - Resolving the names of a Tony schema ---------------===//

#include "Schema/TonyDocument.h"
#include "Schema/TonySchema.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/Lower/Eval.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace tony;
using namespace tony::schema;

namespace {

struct BaseName {
  StringLiteral Name;
  size_t Parameters;
  Pattern::Form Is;
  KindSet Kinds;
};

constexpr BaseName Base[] = {
    {"null", 0, Pattern::OfKinds, NullBit},
    {"bool", 0, Pattern::OfKinds, BoolBit},
    {"number", 0, Pattern::OfKinds, NumberKinds},
    {"string", 0, Pattern::OfKinds, StringBit},
    {"array", 0, Pattern::OfKinds, ArrayBit},
    {"object", 0, Pattern::OfKinds, ObjectBit},
    {"int", 0, Pattern::OfKinds, IntBit},
    {"float", 0, Pattern::OfKinds, FloatKinds},
    {"array", 1, Pattern::Collection, ArrayBit},
    {"object", 1, Pattern::Collection, ObjectBit},
    {"sparsearray", 0, Pattern::Sparse, ObjectBit},
    {"sparsearray", 1, Pattern::Sparse, ObjectBit},
    {"nullable", 1, Pattern::Nullable, AllKinds},
    {"key", 1, Pattern::Keyed, ArrayBit},
    {"field", 0, Pattern::OfKinds, StringBit | IntBit | NullBit},
    {"ir", 0, Pattern::OfKinds, AllKinds},
};

/// What a reference means: a definition or a name of the base, with its
/// arguments. Equal ones are the same object.
struct Meaning {
  const SchemaDocument::Definition *Defined = nullptr;
  const BaseName *FromBase = nullptr;
  std::vector<const Meaning *> Arguments;
  /// The argument of `key`.
  StringRef Path;

  auto key() const { return std::tie(Defined, FromBase, Arguments, Path); }
  bool operator<(const Meaning &Other) const { return key() < Other.key(); }

  const SchemaDocument *Home = nullptr;
  StringRef Name;
  size_t Depth = 0;
  /// The position of its part, once it has one.
  mutable std::optional<size_t> Part;
};

/// The names of one `!let`.
struct LetNames {
  const LetNames *Outer;
  Node Bindings;
};

/// The names that a pattern sees.
struct Names {
  /// The definition that it is part of.
  const Meaning &Within;
  const LetNames *Let = nullptr;
  /// How many names of `!let` are being replaced around it.
  size_t Replacing = 0;
};

class Resolver {
public:
  Resolver(Machine &M, TonySchema &Result) : M(M), Result(Result) {}

  void read(ArrayRef<Node> Written);

private:
  const SchemaDocument *findSchema(StringRef Name) const;
  const Meaning *intern(Meaning New, SourceLoc Loc);
  const Meaning *findParameter(StringRef Name, const Names &In) const;
  const Meaning *find(const Mention &Named, SourceLoc Loc, const Names &In);
  const Meaning &resolve(StringRef Text, SourceLoc Loc, const Names &In);
  const Meaning &resolveLabel(Label L, SourceLoc Loc, const Names &In);
  SmallVector<StringRef> visibleNames(StringRef Schema, const Names &In) const;
  [[noreturn]] void failUnknown(const Mention &Named, SourceLoc Loc,
                                const Names &In, bool IsLabel) const;

  const Pattern *make(Pattern New);
  const Pattern *patternOf(const Meaning &Used, SourceLoc Loc);
  const Pattern *readPattern(Node N, Names In, bool NullIsNull = false);
  const Pattern *readUntagged(Node N, const Names &In, bool NullIsNull);
  const Pattern *readString(Node N, const Names &In);
  const Pattern *readOr(Node Operand, SourceLoc Loc, const Names &In);
  const Pattern *readLet(Node Operand, SourceLoc Loc, Names In);
  const Pattern *readOperator(Node N, Label L, Node Operand, const Names &In);
  Node replaceLetName(Node N, Names &In);

  Machine &M;
  TonySchema &Result;
  std::deque<SchemaDocument> Documents;
  std::set<Meaning> Meanings;
  /// The parts whose bodies are still to be read. The newest is read first, so
  /// that arguments which grow without end soon reach their limit.
  std::vector<const Meaning *> Unread;
  llvm::DenseSet<uint32_t> Warned;
};

} // namespace

//===--- Names ------------------------------------------------------------===//

/// How deep arguments, and the names of `!let`, may nest.
static constexpr size_t MostNesting = 100;

[[noreturn]] static void failGrowing(StringRef Name, SourceLoc Loc) {
  fail(Loc, "the arguments of '" + Name + "' nest more than " +
                Twine(MostNesting) + " deep, so they may grow without end");
}

const SchemaDocument *Resolver::findSchema(StringRef Name) const {
  for (const SchemaDocument &Next : llvm::reverse(Documents))
    if (Next.Name == Name)
      return &Next;
  return nullptr;
}

const Meaning *Resolver::intern(Meaning New, SourceLoc Loc) {
  for (const Meaning *Argument : New.Arguments)
    New.Depth = std::max(New.Depth, Argument->Depth + 1);
  if (New.Depth > MostNesting)
    failGrowing(New.Name, Loc);
  return &*Meanings.insert(std::move(New)).first;
}

const Meaning *Resolver::findParameter(StringRef Name, const Names &In) const {
  ArrayRef<StringRef> Parameters = In.Within.Defined->Parameters;
  const StringRef *Found = llvm::find(Parameters, Name);
  return Found == Parameters.end()
             ? nullptr
             : In.Within.Arguments[Found - Parameters.begin()];
}

/// Returns null if nothing has that name and that many parameters.
const Meaning *Resolver::find(const Mention &Named, SourceLoc Loc,
                              const Names &In) {
  checkStack();
  size_t Count = Named.Arguments.size();
  if (Named.Schema.empty() && Count == 0)
    if (const Meaning *Bound = findParameter(Named.Name, In))
      return Bound;

  Meaning New{.Home = Named.Schema.empty() ? In.Within.Home
                                           : findSchema(Named.Schema),
              .Name = Named.Name};
  bool SeesBase = Named.Schema.empty() || Named.Schema == "tony-base";
  if (!New.Home && !SeesBase) {
    SmallVector<StringRef> Known{"tony-base"};
    for (const SchemaDocument &Next : Documents)
      Known.push_back(Next.Name);
    fail(Loc, "this file has no schema named '" + Named.Schema + "'" +
                  didYouMean(Named.Schema, Known));
  }
  if (New.Home)
    if (auto Found = New.Home->Definitions.find({Named.Name, Count});
        Found != New.Home->Definitions.end())
      New.Defined = &Found->second;
  for (const BaseName &Next : Base)
    if (!New.Defined && SeesBase && Next.Name == Named.Name &&
        Next.Parameters == Count)
      New.FromBase = &Next;
  if (!New.Defined && !New.FromBase)
    return nullptr;

  if (New.FromBase && New.FromBase->Is == Pattern::Keyed) {
    New.Path = Named.Arguments[0];
    locating(Loc, [&] { Path::parse(New.Path); });
    return intern(std::move(New), Loc);
  }
  for (StringRef Argument : Named.Arguments)
    New.Arguments.push_back(&resolve(Argument, Loc, In));
  return intern(std::move(New), Loc);
}

SmallVector<StringRef> Resolver::visibleNames(StringRef Schema,
                                              const Names &In) const {
  SmallVector<StringRef> Known;
  if (Schema.empty())
    llvm::append_range(Known, In.Within.Defined->Parameters);
  if (const SchemaDocument *Home =
          Schema.empty() ? In.Within.Home : findSchema(Schema))
    for (const auto &Next : Home->Definitions)
      Known.push_back(Next.first.first);
  for (const BaseName &Next : Base)
    if (Schema.empty() || Schema == "tony-base")
      Known.push_back(Next.Name);
  return Known;
}

void Resolver::failUnknown(const Mention &Named, SourceLoc Loc, const Names &In,
                           bool IsLabel) const {
  SmallVector<StringRef> Known = visibleNames(Named.Schema, In);
  size_t Count = Named.Arguments.size();
  if (llvm::is_contained(Known, Named.Name) ||
      (IsLabel && findSchema(Named.Name)))
    fail(Loc, "'" + Named.Name + "' is given the wrong number of arguments: " +
                  "no definition of it takes " + Twine(Count));
  if (!IsLabel)
    fail(Loc, "there is no definition named '" + Named.Name + "'" +
                  didYouMean(Named.Name, Known));
  for (const SchemaDocument &Next : Documents)
    Known.push_back(Next.Name);
  for (const TagInfo &Tag : M.Run.Natives.tags())
    if (Tag.Context == TagContext::Match)
      Known.push_back(Tag.Name);
  fail(Loc, "'!" + Named.Name +
                "' is neither a match operator nor a name in this schema" +
                didYouMean(Named.Name, Known, "!"));
}

const Meaning &Resolver::resolve(StringRef Text, SourceLoc Loc,
                                 const Names &In) {
  std::optional<Mention> Named = Mention::parse(Text);
  if (!Named)
    fail(Loc, "expected NAME or NAME(ARGUMENT,…), found '" + Text + "'");
  size_t Depth = 0;
  for (char C : Text)
    if ((Depth += (C == '(') - (C == ')')) > MostNesting)
      failGrowing(Named->Name, Loc);
  if (const Meaning *Found = find(*Named, Loc, In))
    return *Found;
  failUnknown(*Named, Loc, In, /*IsLabel=*/false);
}

const Meaning &Resolver::resolveLabel(Label L, SourceLoc Loc, const Names &In) {
  Mention Named = Mention::parse(L.Text).value_or(Mention{.Name = L.Text});
  if (const Meaning *Found = find(Named, Loc, In))
    return *Found;
  if (Named.Name == "from") {
    if (Named.Arguments.size() != 2)
      fail(Loc, "'!from' takes two arguments, a schema and a name in it");
    return resolve(
        M.Memory.save((Named.Arguments[0] + ":" + Named.Arguments[1]).str()),
        Loc, In);
  }
  if (const SchemaDocument *Other = findSchema(L.Text))
    return *intern({.Defined = &Other->Accept, .Home = Other, .Name = L.Text},
                   Loc);
  failUnknown(Named, Loc, In, /*IsLabel=*/true);
}

/// Arguments may share their own, so their text is cut short.
static void spell(const Meaning &Used, std::string &Text) {
  constexpr size_t Longest = 60;
  Text += Used.Name;
  if (Used.Arguments.empty())
    return;
  for (size_t I = 0; I != Used.Arguments.size(); ++I) {
    Text += I ? "," : "(";
    if (Text.size() > Longest) {
      Text += "…";
      break;
    }
    spell(*Used.Arguments[I], Text);
  }
  Text += ")";
}

//===--- Patterns ---------------------------------------------------------===//

const Pattern *Resolver::make(Pattern New) {
  if (Result.Patterns.size() > M.Run.Max.Elements / 10)
    fail(New.Loc, "this schema stands for more than " +
                      Twine(M.Run.Max.Elements / 10) +
                      " patterns, a tenth of -max-elements");
  return &Result.Patterns.emplace_back(std::move(New));
}

/// A name of the base is written out at each use, and so is blamed there.
const Pattern *Resolver::patternOf(const Meaning &Used, SourceLoc Loc) {
  if (Used.FromBase) {
    Pattern New{Used.FromBase->Is, Loc, Used.FromBase->Kinds,
                Node::string(Used.Path, Loc)};
    for (const Meaning *Argument : Used.Arguments)
      New.Children.push_back(patternOf(*Argument, Loc));
    return make(std::move(New));
  }
  if (!Used.Part) {
    Used.Part = Result.Parts.size();
    Result.Parts.push_back({.Loc = Used.Defined->Key.loc()});
    spell(Used, Result.Parts.back().Name);
    Unread.push_back(&Used);
  }
  return make({.Is = Pattern::Reference, .Loc = Loc, .Part = *Used.Part});
}

/// What stands between `.[` and `]`, if that is all of \p N.
static std::optional<StringRef> insideOfMarker(Node N) {
  StringRef Text = N.isString() ? N.getString() : "";
  if (Text.consume_front(".[") && Text.consume_back("]"))
    return Text.trim(' ');
  return std::nullopt;
}

/// A schema evaluates nothing, so its `!let` only puts values in the place of
/// markers that are just their names.
Node Resolver::replaceLetName(Node N, Names &In) {
  while (std::optional<StringRef> Name = insideOfMarker(N)) {
    const LetNames *Scope = In.Let;
    while (Scope && Scope->Bindings.find(*Name) == Node::NotFound)
      Scope = Scope->Outer;
    if (!Scope)
      break;
    if (++In.Replacing > MostNesting)
      fail(N.loc(),
           "the name '" + *Name + "' of '!let' needs itself, in a cycle");
    Node Bound = Scope->Bindings.lookup(*Name);
    std::string Chain = N.tag().str();
    appendLabels(Chain, Bound.tag());
    N = Bound.withTag(M.Memory, M.Memory.save(Chain),
                      (N.hasTag() ? N : Bound).tagRange().Loc);
    In.Let = Scope;
  }
  return N;
}

const Pattern *Resolver::readLet(Node Operand, SourceLoc Loc, Names In) {
  Node List = Operand.lookup("let"), Body = Operand.lookup("in");
  if (!List.isArray() || Body.isAbsent() || Operand.size() != 2 ||
      Operand.hasTag() ||
      !llvm::all_of(List.elements(), [](Node N) { return N.isObject(); }))
    fail(Loc, "'!let' takes an object with the two keys 'let', a list of "
              "objects, and 'in'");
  ObjectBuilder Bindings;
  for (Node Group : List.elements())
    for (Entry E : Group.entries())
      Bindings.set(E.Key, E.Value);
  In.Let = M.Memory.create<LetNames>(In.Let, Bindings.finish(M.Memory));
  return readPattern(Body, In);
}

const Pattern *Resolver::readString(Node N, const Names &In) {
  StringRef Text = N.getString();
  if (const Meaning *Bound = findParameter(Text, In))
    return patternOf(*Bound, N.loc());
  auto IsVisible = [&](StringRef Start) {
    return llvm::is_contained(visibleNames("", In), Start.split('(').first);
  };
  if (std::optional<StringRef> Inside = insideOfMarker(N);
      Inside && (Mention::parse(*Inside) || IsVisible(*Inside)))
    return patternOf(resolve(*Inside, N.loc(), In), N.loc());
  if (Text.consume_front(".") && IsVisible(Text) &&
      Warned.insert(N.loc().Offset).second)
    warn(M.Warnings, N.loc(),
         "'." + Text + "' is a plain string; a reference is written '.[" +
             Text + "]'");
  return make({Pattern::Ordinary, N.loc(), StringBit, N});
}

const Pattern *Resolver::readUntagged(Node N, const Names &In,
                                      bool NullIsNull) {
  if (N.isNull())
    return make(
        {Pattern::OfKinds, N.loc(), NullIsNull ? KindSet(NullBit) : AllKinds});
  if (N.isString())
    return readString(N, In);
  if (!N.isContainer())
    return make({Pattern::Ordinary, N.loc(),
                 kindOf(N) & FloatKinds ? FloatKinds : kindOf(N), N});
  Pattern New{N.isArray() ? Pattern::Array : Pattern::Object, N.loc(),
              kindOf(N), N};
  for (size_t I = 0; I != N.size(); ++I) {
    if (keyAt(N, I).has(Node::MergeKey))
      fail(keyAt(N, I).loc(), "a schema evaluates nothing, so it can have no "
                              "'<<'; '!and' joins two patterns");
    New.Children.push_back(readPattern(childAt(N, I), In));
  }
  return make(std::move(New));
}

const Pattern *Resolver::readOr(Node Operand, SourceLoc Loc, const Names &In) {
  Pattern New{Pattern::Or, Loc};
  if (!Operand.isContainer()) {
    // With one scalar for an operand, the node must also not be null.
    const Pattern *Null = make({Pattern::OfKinds, Loc, NullBit});
    return make({.Is = Pattern::And,
                 .Loc = Loc,
                 .Children = {
                     make({.Is = Pattern::Not, .Loc = Loc, .Children = {Null}}),
                     readPattern(Operand, In)}});
  }
  if (Operand.hasTag())
    return readPattern(Operand, In);
  for (size_t I = 0; I != Operand.size(); ++I)
    New.Children.push_back(
        Operand.isArray()
            ? readPattern(childAt(Operand, I), In, /*NullIsNull=*/true)
            : readPattern(
                  makeObject(M.Memory, Operand.entries()[I], Operand.loc()),
                  In));
  return make(std::move(New));
}

/// \p L is the first label of \p N, and \p Operand is \p N with the others.
const Pattern *Resolver::readOperator(Node N, Label L, Node Operand,
                                      const Names &In) {
  SourceLoc Loc = N.tagRange().Loc;
  StringRef Name = L.Name;
  if (Name == "or")
    return readOr(Operand, Loc, In);
  if (Name == "let")
    return readLet(Operand, Loc, In);
  Pattern New{Pattern::Ordinary, Loc, AllKinds, N};
  if (Name == "and") {
    if (!Operand.isArray() || Operand.hasTag())
      return readPattern(Operand, In);
    New.Is = Pattern::And;
    for (Node Element : Operand.elements())
      New.Children.push_back(readPattern(Element, In));
  } else if (Name == "not" || Name == "all") {
    New.Is = Name == "not" ? Pattern::Not : Pattern::All;
    New.Children = {readPattern(Operand, In, /*NullIsNull=*/Name == "not")};
  } else if (Name == "subtree" || Name == "field" || Name == "tag" ||
             Name == "at" || Name == "within" ||
             (Name == "key" && Operand.isArray() && !Operand.hasTag())) {
    New.Written = Node::null(Loc).withTag(M.Memory, L.Text, Loc);
    New.Children = {readPattern(Operand, In)};
  } else if (Name != "raw") {
    // The operand is data, which only another operator may compute.
    for (StringRef Rest = Operand.tag(); !Rest.empty();)
      if (Label Next = M.Run.Natives.takeLabel(Rest);
          !M.Run.Natives.isOperator(Next.Name))
        fail(rangeOfLabel(N, Next), "'!" + Next.Name + "' cannot follow '!" +
                                        Name +
                                        "', whose operand is no pattern");
    if ((Name == "irtype" || Name == "type") && !Operand.hasTag())
      New = {Pattern::OfKinds, Loc,
             Operand.isNumber() ? NumberKinds : kindOf(Operand)};
  }
  return make(std::move(New));
}

const Pattern *Resolver::readPattern(Node N, Names In, bool NullIsNull) {
  checkStack();
  if (findLabel(N.tag(), "raw").Text.empty())
    N = replaceLetName(N, In);
  if (!N.hasTag())
    return readUntagged(N, In, NullIsNull);

  const Registry &Tags = M.Run.Natives;
  StringRef Rest = N.tag();
  Label L = Tags.takeLabel(Rest);
  SourceRange Range = rangeOfLabel(N, L);
  if (const TagInfo *Tag = Tags.findTag(TagContext::Match, L.Name)) {
    checkArguments(*Tag, L, Range);
    return readOperator(
        N, L, N.withTag(M.Memory, Rest, Range.Loc + Range.Length), In);
  }
  // The lowering of patterns refuses a patch operator.
  if (Tags.isOperator(L.Name))
    return make({Pattern::Ordinary, Range.Loc, AllKinds, N});
  const Meaning &Used = resolveLabel(L, Range.Loc, In);
  if (!Rest.empty())
    fail(Range, "the name '" + L.Name + "' must be the last label of its tag");
  return patternOf(Used, Range.Loc);
}

void Resolver::read(ArrayRef<Node> Written) {
  for (Node Document : Written)
    Documents.emplace_back(M, Document);
  const SchemaDocument &Last = Documents.back();
  patternOf(
      *intern({.Defined = &Last.Accept, .Home = &Last, .Name = "accept"}, {}),
      {});
  while (!Unread.empty()) {
    const Meaning &Next = *Unread.back();
    Unread.pop_back();
    const Pattern *Body = readPattern(Next.Defined->Body, {Next});
    Result.Parts[*Next.Part].Body = Body;
  }
}

void schema::readTonySchema(Machine &M, ArrayRef<Node> Documents,
                            TonySchema &Into) {
  Resolver(M, Into).read(Documents);
}
