//===- Layer.cpp - One file, ready to merge -------------------------------===//

#include "Load/Layer.h"
#include "Functions/Syntax.h"
#include "Load/Include.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/Path.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Template.h"
#include "tony/Parse/Marker.h"
#include "tony/Parse/Spelling.h"
#include "tony/VM/Attempt.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <map>

using namespace tony;
using namespace tony::stack;

namespace {

/// What surrounds a node.
struct Setting {
  enum Level : uint8_t { Top, TypeSection, Inner };

  Level At = Inner;
  /// Untagged strings may be templates. Under one of Tony's tags they are not.
  bool Templates = true;
  /// Untagged strings hold markers.
  bool Live = false;
  bool InLocals = false;

  // NOLINTNEXTLINE: clang-tidy 14 looks at the code that the compiler writes.
  auto operator<=>(const Setting &) const = default;
};

class Preparer {
public:
  Preparer(Loader &Load, StringRef Path, Node Document);

  Node prepare(Node N, Setting In);

private:
  Node prepareString(Node N, Setting In);
  Node prepareKey(Node Key, Setting In);
  Node prepareObject(Node N, Setting In);
  void spliceMergeEntry(Node Value, Setting In, Node Owner,
                        ObjectBuilder &Into);
  Node prepareTagged(Node N, Setting In);
  Node prepareList(Node N, Label ListTag, Setting In);
  Node prepareFunction(Node N, Setting In);
  Node prepareAtOnce(Node N, const EvalChain &Chain, Setting In);
  Node include(Node N, StringRef Name, Setting In, bool AnyBytes);
  Node includeFile(const std::string &Path, SourceRange Range, Setting In);
  Node defer(Node N, Deferred Function, unsigned Bits, Setting In);
  void checkQuery(Node N);

  bool isTemplate(StringRef Text, Setting In) const {
    return In.Templates && (HasLocals || Load.Config.TemplatesEnabled) &&
           Text.contains(Load.Code.Settings.Marks.Open);
  }
  bool isTypeName(StringRef Key) const {
    return Key == "terraform" || Key == "helmfile" || Key == "packer" ||
           !Components.lookup(Key).isAbsent();
  }

  Loader &Load;
  Machine &M;
  Arena &A;
  Node Components;
  bool HasLocals = false;
  /// The layer's file, and then the included files that are being read.
  std::vector<std::string> Reading;
  std::map<std::pair<std::string, Setting>, Node> Included;
};

} // namespace

static bool hasLocals(Node Map) {
  return Map.isObject() && Map.find("locals") != Node::NotFound;
}

static bool anyEntry(Node Map, function_ref<bool(Entry)> Holds) {
  return Map.isObject() && llvm::any_of(Map.entries(), Holds);
}

Preparer::Preparer(Loader &Load, StringRef Path, Node Document)
    : Load(Load), M(Load.M), A(M.Memory),
      Components(Document.lookup("components")), Reading{Path.str()} {
  HasLocals =
      hasLocals(Document) ||
      anyEntry(Document,
               [&](Entry E) {
                 return isTypeName(E.name()) && hasLocals(E.Value);
               }) ||
      anyEntry(Components, [](Entry Type) {
        return anyEntry(Type.Value, [](Entry E) { return hasLocals(E.Value); });
      });
}

Node Preparer::defer(Node N, Deferred Function, unsigned Bits, Setting In) {
  Function.LocalsOf = HasLocals ? Load.Layers.size() + 1 : 0;
  Function.InLocals = In.InLocals;
  return Function.attachTo(A, N, Bits);
}

/// Notes if \p N, a function that reads from elsewhere, has a malformed query.
void Preparer::checkQuery(Node N) {
  llvm::SaveAndRestore<PassInstrumentation *> Unwatched(M.Run.Instrumentation,
                                                        nullptr);
  FunctionBuilder Scratch(M, N.loc(), 0);
  Load.HasMalformedQuery |=
      !attempt(M, Restraint::NoCells, [&] {
         lowerChain(Scratch, N, Scratch.constant(N.bare()));
       }).isDone();
}

Node Preparer::prepare(Node N, Setting In) {
  if (N.hasTag())
    return prepareTagged(N, In);
  if (N.isString())
    return prepareString(N, In);
  if (N.isObject())
    return prepareObject(N, In);
  if (!N.isArray())
    return N;
  In.At = Setting::Inner;
  return mapLayer(A, N, [&](Node Item, size_t) { return prepare(Item, In); });
}

Node Preparer::prepareString(Node N, Setting In) {
  StringRef Text = N.getString();
  if (StringRef Tag = functionSpeltBy(M.Run.Natives, Text); !Tag.empty()) {
    SourceLoc Start = StringLocator(M.Run.Sources.fileOf(N.loc()), N).at(0);
    return prepareTagged(Node::string(Text.drop_front(Tag.size() + 2), N.loc())
                             .withTag(A, Tag, Start),
                         In);
  }
  if (In.Live && mayHoldMarkers(Text))
    return prepareFunction(N.withTag(A, "eval"), In);
  if (!isTemplate(Text, In))
    return N;
  if (Text.contains(".locals."))
    if (auto Keys = loneFieldReference(Text, Load.Code.Settings.Marks);
        Keys && Keys->front() == "locals")
      return defer(N, {Deferred::Typed, /*IsTemplate=*/true}, 0, In);
  return defer(N, {.IsTemplate = true}, PendingScalar, In);
}

//===--- Maps -------------------------------------------------------------===//

Node Preparer::prepareKey(Node Key, Setting In) {
  // Keys are text, so `1` and `true` print in quotes.
  if (Key.has(Node::IntKey) ||
      (Key.has(Node::Plain) && !Key.has(Node::MergeKey) &&
       mayBeTypedInYAML(Key.getString()) && !isStringInYAML(Key.getString())))
    return Key.without(Node::IntKey | Node::Plain);
  return isTemplate(Key.getString(), In)
             ? defer(Key, {.IsTemplate = true}, PendingScalar, In)
             : Key;
}

/// Adds the entries that `<<: Value` stands for, but not those that \p Owner
/// has itself.
void Preparer::spliceMergeEntry(Node Value, Setting In, Node Owner,
                                ObjectBuilder &Into) {
  SourceRange Range = Value.tagRange();
  if (Value.isArray() && !Value.hasTag()) {
    for (Node Item : Value.elements())
      spliceMergeEntry(Item, In, Owner, Into);
    return;
  }
  if (Value.hasTag() && Value.tag() != "include" &&
      Value.tag() != "tovalue.file")
    fail(Range, "only '!include' and '!tovalue.file' can stand under '<<', "
                "since it is settled as the file is read");
  bool IsReadNow = Value.tag() == "tovalue.file";
  if (IsReadNow)
    Value = force(M, setDocument(M, Load.Code.makeScope(makeObject(A, {})),
                                 Deferred().attachTo(A, Value, PendingLive)));
  else
    Value = prepare(Value, In);
  if (Value.isNull() && !isDeferred(Value))
    return;

  auto RequireMap = [&](Node Map) {
    if (!isPlainMap(Map))
      fail(Range,
           "'<<' takes a mapping or a list of mappings, but this gives " +
               (isDeferred(Map) ? "a function" : describe(Map)));
    return Map;
  };
  size_t First = Into.entries().size();
  spliceEntries(Into, Owner,
                Value.isArray() && !isDeferred(Value) ? Value
                                                      : RequireMap(Value),
                Range, RequireMap);
  for (Entry &E : Into.entries().drop_front(First))
    E.Key = E.Key.without(Node::IntKey);
}

Node Preparer::prepareObject(Node N, Setting In) {
  checkStack();
  ObjectBuilder Result;
  bool Changed = false;
  for (Entry E : N.entries()) {
    if (E.isMerge() && (E.Value.hasTag() || !E.Value.isString())) {
      spliceMergeEntry(E.Value, In, N, Result);
      Changed = true;
      continue;
    }
    Setting Below = In;
    Below.At = In.At == Setting::Top && isTypeName(E.name())
                   ? Setting::TypeSection
                   : Setting::Inner;
    Below.InLocals |= In.At != Setting::Inner && E.name() == "locals";
    Node Key = prepareKey(E.Key, In), Value = prepare(E.Value, Below);
    Changed |= !Key.isSame(E.Key) || !Value.isSame(E.Value);
    // A key's text never changes, and what `<<` adds leaves out the map's own.
    Result.append({Key, Value});
  }
  return Changed ? makeObject(A, Result.entries(), N.loc())
                       .with(N.flags(Node::Bracket))
                 : N;
}

//===--- Tags -------------------------------------------------------------===//

/// \p Rest is the tag from the unknown label \p L onwards.
[[noreturn]] static void failUnknownTag(const Registry &Tags, Node N, Label L,
                                        StringRef Rest) {
  if (Tags.isOperator(L.Name))
    fail(rangeOfLabel(N, L),
         "'!" + L.Name +
             "' is for patterns and patches, and cannot stand in a manifest");
  SmallVector<StringRef> Known;
  for (const TagInfo &Tag : Tags.tags())
    if (Tag.Context == TagContext::Eval || Tag.Context == TagContext::Layer)
      Known.push_back(Tag.Name);
  std::string Hint = didYouMean(Rest, Known, "!");
  fail(rangeOfLabel(N, {Rest, Rest}),
       "unknown tag '!" + Rest + "'" +
           (Hint.empty() ? didYouMean(L.Name, Known, "!") : Hint));
}

/// Checks the labels, and deals with those that are no functions.
Node Preparer::prepareTagged(Node N, Setting In) {
  const Registry &Tags = M.Run.Natives;
  if (isManifestFunction(N.tag()))
    return defer(
        N,
        {Deferred::OfManifests, N.isString() && isTemplate(N.getString(), {})},
        0, In);
  for (StringRef Rest = N.tag(); !Rest.empty();) {
    StringRef FromHere = Rest;
    if (isUnsupportedFunction(Tags, Rest))
      return defer(N, {Deferred::Unsupported}, 0, In);
    Label L = Tags.takeLabel(Rest);
    const TagInfo *Function = Tags.findTag(TagContext::Eval, L.Name);
    const TagInfo *Tag =
        Function ? Function : Tags.findTag(TagContext::Layer, L.Name);
    if (!Tag)
      failUnknownTag(Tags, N, L, FromHere);
    checkArguments(*Tag, L, rangeOfLabel(N, L));
    if (Function)
      continue;
    if (Tag->has(TagInfo::JoinsLists))
      return prepareList(N, L, In);
    if (FromHere.size() != N.tag().size())
      fail(rangeOfLabel(N, L),
           "'!" + L.Name +
               "' gives no value, so it must come first in its tag");
    // The value matters only as the item that finds a match under `!key`.
    Node Item = N.withTag(A, Rest);
    Attempt Prepared =
        attempt(M, Restraint::None, [&] { Item = prepare(Item, In); });
    if (Prepared.Error)
      Item = Item.with(Node::Data);
    else
      Prepared.replay(M);
    return makeDeletion(N.tagRange().Loc)
        .withTag(A, L.Name, N.tagRange().Loc)
        .set(A, Node::Attachment::Capture, Item);
  }
  return prepareFunction(N, In);
}

Node Preparer::prepareList(Node N, Label ListTag, Setting In) {
  SourceRange Range = rangeOfLabel(N, ListTag);
  if (!ListTag.arguments().empty() && locating(Range, [&] {
        return Path::parse(ListTag.arguments()[0]).hasWildcard();
      }))
    fail(Range, "the path of '!key' cannot have a wildcard");
  Node List =
      prepare(N.withTag(A, A.save(dropLabel(N.tag(), ListTag.Name))), In);
  if (isDeferred(List))
    fail(Range,
         "'!" + ListTag.Name +
             "' must stand on a list that is written out, not on a function");
  if (!List.isArray())
    fail(Range, "'!" + ListTag.Name + "' must stand on a list, not on " +
                    describe(List));
  if (List.hasTag() && !List.has(Node::Data))
    fail(Range, "a list can have only one of '!append' and '!key'");
  // `!literal` has made the whole list data. Its items must stay so, but the
  // merge
  // would ignore the list's tag on data, so the list itself is made anew.
  if (List.has(Node::Data))
    List = makeArray(
        A, SmallVector<Node>(List.elements().begin(), List.elements().end()),
        List.loc());
  return List.withTag(A, ListTag.Text, N.tagRange().Loc);
}

Node Preparer::prepareFunction(Node N, Setting In) {
  EvalChain Chain(M.Run.Natives, N);
  const TagInfo &Last = *Chain.Links.back().Tag;
  if (Last.has(TagInfo::ActsWhenRead))
    return prepareAtOnce(N, Chain, In);

  unsigned Bits = Chain.Links[0].Tag->GivesScalar ? PendingScalar : 0;
  if (endsInStackFunction(Chain)) {
    if (!N.isContainer() && !N.isString())
      N = Node::string(textOf(A, N), N.loc())
              .withTag(A, N.tag(), N.tagRange().Loc);
    bool IsTemplate = N.isString() && isTemplate(N.getString(), {});
    if (!IsTemplate && N.isString() && Last.Text == TagInfo::OwnSyntax &&
        (Last.effects() & (ExecEffect | NetEffect)))
      checkQuery(N);
    Load.RemoteReads += (Last.effects() & NetEffect) != 0;
    return defer(N, {.IsTemplate = IsTemplate}, Bits, In);
  }

  In.Templates = false;
  In.Live = true;
  if (Chain.isTrivial() && !N.isString())
    return prepare(N.withTag(A, ""), In);
  if (Chain.isTrivial() && !wholeMarker(N.getString()))
    Bits |= PendingScalar;
  In.At = Setting::Inner;
  if (N.isContainer())
    N = prepare(N.withTag(A, ""), In).withTag(A, N.tag(), N.tagRange().Loc);
  return defer(N, {}, Bits | PendingLive, In);
}

//===--- What acts as the file is read ------------------------------------===//

Node Preparer::prepareAtOnce(Node N, const EvalChain &Chain, Setting In) {
  Label Last = Chain.Links.back().Written;
  StringRef Outer =
      N.tag().take_front(Last.Text.data() - N.tag().data()).rtrim('.');
  if (Outer == "eval") {
    In.Templates = false;
    In.Live = true;
  }
  Node Value =
      Last.Name == "literal"
          ? N.withTag(A, "").with(Node::Data)
          : locating(N.tagRange(), [&] {
              return include(N, Last.Name, In, endsWith(Outer, "b64enc"));
            });
  if (Outer.empty() || Outer == "eval")
    return Value;
  Node Wrapped =
      makeArray(A, Value, N.loc()).withTag(A, Outer, N.tagRange().Loc);
  return defer(Wrapped, {Deferred::Wrapped},
               Chain.Links[0].Tag->GivesScalar ? PendingScalar : 0, In);
}

Node Preparer::include(Node N, StringRef Name, Setting In, bool AnyBytes) {
  StringRef Rest =
      argumentText(N.isContainer() ? N : Node::string(textOf(A, N)), Name);
  std::string Written = takeWord(Rest);
  std::optional<std::string> Path =
      findInclude(Load.Files, Load.Code.Settings.Root, Written, Reading.back());
  if (Name == "include.raw" && !Rest.empty())
    failWordCount(M, Name);
  if (!Path)
    fail("there is no file '" + Written + "' to include");
  if (Name == "include.raw")
    return readRawInclude(Load.Files, *Path, N.tagRange(), AnyBytes);
  if (Rest.empty())
    return includeFile(*Path, N.tagRange(), In);
  CompiledQuery Pick = compileWrittenQuery(M, Rest, N.tagRange());
  In.At = Setting::Inner;
  Node Value = Pick.run(M, includeFile(*Path, N.tagRange(), In));
  return Value.loc() ? Value : Value.withLoc(N.loc());
}

Node Preparer::includeFile(const std::string &Path, SourceRange Range,
                           Setting In) {
  if (auto Known = Included.find({Path, In}); Known != Included.end())
    return Known->second;
  if (auto Again = llvm::find(Reading, Path); Again != Reading.end())
    fail(Range, "a file includes itself, in the cycle " +
                    llvm::join(Again, Reading.end(), " -> ") + " -> " + Path);
  if (Reading.size() > M.Run.Max.ImportDepth)
    fail(Range, "includes nest more than " + Twine(M.Run.Max.ImportDepth) +
                    " deep; -max-imports sets the limit");
  Reading.push_back(Path);
  try {
    Node Content = Load.Included.find(Path);
    if (Content.isAbsent())
      Content =
          Load.Included.add(A, Path, readInclude(M, Load.Files, Path, Range));
    Node Value = prepare(Content, In);
    Reading.pop_back();
    return Included[{Path, In}] = Value;
  } catch (Failure &Error) {
    Reading.pop_back();
    if (Error.Range.Loc && Error.Range.Loc != Range.Loc)
      Error.note(Range, "included here");
    throw;
  }
}

Layer &stack::prepareLayer(Loader &Load, StringRef Path, Node Document) {
  Arena &A = Load.M.Memory;
  Node Body =
      Preparer(Load, Path, Document).prepare(Document, {.At = Setting::Top});
  if (isMissing(Body) || isPlainNull(Body))
    Body = makeObject(A, {});
  if (!isPlainMap(Body))
    fail(Body.tagRange(),
         "a manifest must be one mapping, not " +
             (isDeferred(Body) ? "a function" : describe(Body)));
  Layer Result{A.save(Path), Body, Body.lookup("import"),
               Body.lookup("locals")};
  for (StringRef Key : {"import", "locals"})
    if (!isMissing(Body.lookup(Key)))
      Result.Body = withEntry(A, Result.Body, Key, Node::absent());
  Result.Locals =
      labelled(Load.M, checkSection(A, Result.Locals, "locals"), "");
  Result.Body = labelled(Load.M, Result.Body, "");
  return Load.Layers.emplace_back(Result);
}
