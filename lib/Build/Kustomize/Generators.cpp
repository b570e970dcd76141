//===- Generators.cpp - Generated ConfigMaps and Secrets ------------------===//

#include "Layer.h"

#include "tony/VM/DataOps.h"
#include "tony/VM/History.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::kustomize;

/// Adds a pair, whose key has the position of the entry that gave it.
static void addPair(ObjectBuilder &Pairs, StringRef Key, StringRef Value,
                    SourceLoc Loc) {
  if (!Pairs.insert(Node::string(Key, Loc),
                    Node::string(Value, Loc, Node::Data)))
    fail(Loc, "this generator has the key '" + Key + "' already");
}

static void addEnvironmentFile(Layer &L, ObjectBuilder &Pairs, Node Path) {
  StringRef Rest = L.Files.readBytes(L.Folder, Path);
  if (!isValidUTF8(Rest))
    fail(Path.loc(), "this file is not UTF-8");
  Rest.consume_front("\xEF\xBB\xBF");
  for (; !Rest.empty(); Rest = Rest.split('\n').second) {
    StringRef Line = Rest.split('\n').first.ltrim();
    Line.consume_back("\r");
    auto [Key, Value] = Line.split('=');
    if (!Key.empty() && Key[0] != '#')
      addPair(Pairs, Key, Value, Path.loc());
  }
}

static Node readPairs(Layer &L, const Settings &Given) {
  ObjectBuilder Pairs;
  for (Node Path : Given.strings("envs"))
    addEnvironmentFile(L, Pairs, Path);
  if (!Given.text("env").empty() && Given.Mode != Settings::Plugin)
    addEnvironmentFile(L, Pairs, Given.string("env"));

  for (Node Literal : Given.strings("literals")) {
    auto [Key, Value] = Literal.getString().split('=');
    if (Key.empty() || Key.size() == Literal.size())
      fail(Literal.loc(), "a literal has the form KEY=VALUE");
    if (Value.size() > 1 && Value.front() == Value.back() &&
        (Value[0] == '"' || Value[0] == '\''))
      Value = Value.drop_front().drop_back();
    addPair(Pairs, Key, Value, Literal.loc());
  }

  for (Node File : Given.strings("files")) {
    auto [Key, Path] = File.getString().split('=');
    if (Key.size() == File.size())
      Key = llvm::sys::path::filename(Path = Key);
    else if (Key.empty() || Path.empty() || Path.contains('='))
      fail(File.loc(), "a file has the form PATH or KEY=PATH");
    addPair(Pairs, Key,
            L.Files.readBytes(L.Folder, Node::string(Path, File.loc())),
            File.loc());
  }
  llvm::sort(Pairs.entries(), [](Entry Left, Entry Right) {
    return Left.name() < Right.name();
  });
  return Pairs.finish(L.M.Memory, Given.Tree.loc());
}

/// A long value is broken into lines, which are part of what is hashed.
static Node encode(Arena &A, Node Bytes) {
  constexpr size_t Width = 70;
  std::string Text = encodeBase64(Bytes.getString()), Lines;
  for (size_t I = 0; Text.size() >= Width && I < Text.size(); I += Width)
    Lines += Text.substr(I, Width) + "\n";
  return makeString(A, Lines.empty() ? Text : Lines, Bytes.loc());
}

/// Returns the entries of both mappings, or Absent if there is none. Those of
/// \p Upper win.
static Node overlay(Arena &A, Node Lower, Node Upper) {
  ObjectBuilder Both(asStrings(A, Lower));
  for (Entry E : asStrings(A, Upper).entries())
    Both.set(E.Key, E.Value);
  return Both.entries().empty()
             ? Node::absent()
             : Both.finish(A, (Lower.isObject() ? Lower : Upper).loc());
}

Generated kustomize::generate(Layer &L, bool IsSecret, const Settings &Given,
                              const Settings &Common, Node Metadata) {
  Arena &A = L.M.Memory;
  SourceLoc Loc = Given.Tree.loc();
  Settings Options = Given.section("options", GeneratorOptionKeys);
  ObjectBuilder Names, Made;
  for (StringRef Key : {"name", "namespace"}) {
    Node Value = Given.string(Key);
    if (Value.empty())
      Value = Given.nested(Metadata, "'metadata'", "").string(Key);
    if (!Value.empty())
      Names.set(Key, Value);
  }
  if (!Names.find("name"))
    fail(Loc, "a generator needs a 'name'");
  for (StringRef Key : {"labels", "annotations"})
    Names.set(Key, overlay(A, Common.pairs(Key), Options.pairs(Key)));

  Made.set("apiVersion", Node::string("v1", Loc));
  Made.set("kind", Node::string(IsSecret ? "Secret" : "ConfigMap", Loc));
  Made.set("metadata", Names.finish(A, Loc));
  if (IsSecret)
    Made.set("type", Given.text("type").empty() ? Node::string("Opaque", Loc)
                                                : Given.string("type"));
  Node Pairs = readPairs(L, Given);
  for (bool Binary : {false, true}) {
    Node Data = mapChildren(A, Pairs, [&](Node Value, size_t) {
      if (Binary != (!IsSecret && !isValidUTF8(Value.getString())))
        return Node::absent();
      return IsSecret || Binary ? encode(A, Value) : Value;
    });
    if (!Data.empty() || (IsSecret && !Binary))
      Made.set(Binary ? "binaryData" : "data", Data);
  }
  if (Options.flag("immutable") || Common.flag("immutable"))
    Made.set("immutable", Node::boolean(true, Loc));

  Node Object = Made.finish(A, Loc);
  if (!Options.flag("disableNameSuffixHash") &&
      !Common.flag("disableNameSuffixHash"))
    Object = Past::set(A, Object, Past::Hashed, Node::boolean(true));
  StringRef Behavior = Given.text("behavior");
  if (!Behavior.empty() && Behavior != "create" && Behavior != "merge" &&
      Behavior != "replace")
    warn(L.M.Warnings, Given.get("behavior").loc(),
         "'behavior' is create, merge or replace, and kustomize takes any "
         "other word for create");
  return {Object, Behavior == "merge"     ? Generated::Merge
                  : Behavior == "replace" ? Generated::Replace
                                          : Generated::Create};
}

/// Returns \p New in the place of \p Old, whose names and marks it keeps.
static Node join(Arena &A, Node Old, const Generated &New) {
  Old = partTwins(A, Old);
  Node Object = New.Object, Metadata = Old.lookup("metadata");
  for (StringRef Key : {"name", "namespace"})
    Object = k8s::withMetadata(A, Object, Key, Metadata.lookup(Key));
  for (StringRef Key : {"labels", "annotations"})
    Object = k8s::withMetadata(A, Object, Key,
                               overlay(A, Metadata.lookup(Key),
                                       Object.lookup("metadata").lookup(Key)));
  if (New.Joins == Generated::Merge)
    for (StringRef Key : {"data", "binaryData"})
      Object = withField(A, Object, Key,
                         overlay(A, Old.lookup(Key), Object.lookup(Key)));
  bool IsHashed =
      Past(Old).is(Past::Hashed) && Past(New.Object).is(Past::Hashed);
  Object = Past(Old).giveTo(A, Object);
  if (New.Joins == Generated::Replace)
    Object =
        Past::set(A, Object, Past::Origin, Past(New.Object).get(Past::Origin));
  return Past::set(A, Object, Past::Hashed, Node::boolean(IsHashed));
}

void kustomize::lowerGenerated(Layer &L, std::vector<Generated> Made) {
  if (Made.empty())
    return;
  L.forAll([Made = std::move(Made)](Machine &M, Objects &All) {
    Arena &A = M.Memory;
    llvm::StringMap<SmallVector<size_t, 1>> ByIdentity;
    for (size_t I = 0; I != All.size(); ++I)
      for (const Identity &Id : k8s::identitiesOf(A, All[I].Value))
        if (auto &Holders = ByIdentity[Id.key(Rules)];
            !llvm::is_contained(Holders, I))
          Holders.push_back(I);

    for (const Generated &New : Made) {
      Identity Id = k8s::identityOf(A, New.Object);
      SourceLoc Loc = k8s::placeOfName(New.Object);
      auto &Holders = ByIdentity[Id.key(Rules)];
      if (Holders.size() > 1)
        fail(Loc, "more than one object is or was the " + Id.describe());
      if (New.Joins != Generated::Create) {
        if (Holders.empty())
          fail(Loc,
               "there is no " + Id.describe() + " to merge with or replace");
        Node &Old = All[Holders[0]].Value;
        update(M, Old, join(A, Old, New), New.Object);
        continue;
      }
      if (!Holders.empty())
        throw Failure(
            Failure(Loc, "there is a " + Id.describe() +
                             " already; 'behavior' may be merge or replace")
                .note(k8s::placeOfName(All[Holders[0]].Value), "it is here"));
      Holders.push_back(All.size());
      All.push_back(
          {M.Run.Explains ? trace(A, New.Object, {Event::Source}) : New.Object,
           Loc});
    }
  });
}
