//===- JSONReferences.cpp - What a `$ref` names ---------------------------===//

#include "Schema/JSONReferences.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/VM/URL.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::schema;

/// The length of `scheme:` at the start of \p URI, or zero.
static size_t schemeLength(StringRef URI) {
  size_t End = URI.find_first_of(":/?#");
  return End != StringRef::npos && URI[End] == ':' ? End + 1 : 0;
}

/// Reads \p Relative, which has no fragment, against \p Base, as RFC 3986 says.
static std::string joinURI(StringRef Base, StringRef Relative) {
  if (Relative.empty() || schemeLength(Relative))
    return (Relative.empty() ? Base : Relative).str();
  size_t Origin = schemeLength(Base);
  if (startsWith(Relative, "//"))
    return (Base.take_front(Origin) + Relative).str();
  bool HasHost = startsWith(Base.substr(Origin), "//");
  if (HasHost)
    Origin = std::min(Base.find('/', Origin + 2), Base.size());
  StringRef Old = Base.substr(Origin);
  llvm::SmallString<128> Path(HasHost && Old.empty() ? "/" : "");
  Path += Old.take_front(Old.rfind('/') + 1);
  if (startsWith(Relative, "/"))
    Path.clear();
  Path += Relative;
  llvm::sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  return (Base.take_front(Origin) + Path + (endsWith(Relative, "/") ? "/" : ""))
      .str();
}

static JSONDraft draftNamed(Node Name) {
  static constexpr std::pair<StringLiteral, JSONDraft> Known[] = {
      {"draft-04/schema", JSONDraft::V4},
      {"draft-06/schema", JSONDraft::V6},
      {"draft-07/schema", JSONDraft::V7},
      {"draft/2019-09/schema", JSONDraft::V2019},
      {"draft/2020-12/schema", JSONDraft::V2020},
      {"schema", JSONDraft::V2020}};
  StringRef Text = Name.isString() ? Name.getString() : "";
  for (auto [Path, Version] : Known)
    if (Text.rtrim("#/").split("json-schema.org/").second == Path)
      return Version;
  fail(Name.loc(), "'$schema' must name draft 4, 6, 7, 2019-09 or 2020-12 of "
                   "JSON Schema, as 'https://json-schema.org/draft/2020-12/"
                   "schema' does");
}

/// The `$id` of \p Schema, or "" if it has none that counts.
static StringRef idOf(Node Schema, const Surroundings &In) {
  Node Id = Schema.lookup(In.Version == JSONDraft::V4 ? "id" : "$id");
  bool IsHidden =
      In.ignoresBesideReference() && Schema.lookup("$ref").isString();
  return Id.isString() && !IsHidden ? Id.getString() : "";
}

Surroundings References::enter(Node Schema, Surroundings In) const {
  if (In.Version == JSONDraft::OpenAPI)
    return In;
  if (Node Name = Schema.lookup("$schema"); Name.isString())
    In.Version = draftNamed(Name);
  if (StringRef URI = idOf(Schema, In).split('#').first; !URI.empty()) {
    In.Resource = Schema;
    In.Base = M.Memory.save(joinURI(In.Base, URI));
  }
  return In;
}

/// \p In is what enter() gave for \p Schema.
void References::index(Node Schema, const Surroundings &In) {
  checkStack();
  if (Schema.isSame(In.Resource))
    Resources.try_emplace(In.Base, PlacedSchema{Schema, In});
  auto AddAnchor = [&](StringRef Name) {
    if (!Name.empty())
      Anchors.try_emplace({In.Resource.rawAddress(), Name},
                          PlacedSchema{Schema, In});
  };
  AddAnchor(idOf(Schema, In).split('#').second);
  for (StringRef Key : {"$anchor", "$dynamicAnchor"})
    if (Node Name = Schema.lookup(Key); Name.isString())
      AddAnchor(Name.getString());

  static constexpr StringRef HoldData[] = {"const", "enum", "default",
                                           "examples"},
                             HoldNames[] = {"properties",   "patternProperties",
                                            "definitions",  "$defs",
                                            "dependencies", "dependentSchemas"};
  auto Visit = [&](Node Child) {
    if (Child.isObject())
      index(Child, enter(Child, In));
  };
  for (Entry E : Schema.entries()) {
    if (!E.Value.isContainer() || llvm::is_contained(HoldData, E.name()))
      continue;
    if (E.Value.isObject() && !llvm::is_contained(HoldNames, E.name())) {
      Visit(E.Value);
      continue;
    }
    for (size_t I = 0; I != E.Value.size(); ++I)
      Visit(childAt(E.Value, I));
  }
}

PlacedSchema References::addFile(Node Document, StringRef Path,
                                 JSONDraft Version) {
  llvm::SmallString<128> Tidy(Path);
  llvm::sys::path::remove_dots(Tidy, /*remove_dot_dot=*/true);
  Path = M.Memory.save(Tidy.str());
  if (Node Name = Document.lookup("$schema"); !Name.isAbsent())
    Version = draftNamed(Name);
  PlacedSchema File{Document, enter(Document, {Document, Path, Path, Version})};
  if (Document.isObject())
    index(Document, File.In);
  return Files[Path] = File;
}

PlacedSchema References::findResource(Node Reference, StringRef URI,
                                      const Surroundings &In) {
  if (URI.empty())
    return {In.Resource, In};
  if (auto Known = Resources.find(joinURI(In.Base, URI));
      Known != Resources.end())
    return Known->second;
  if (schemeLength(URI) || startsWith(URI, "//"))
    fail(Reference.loc(), "this '$ref' names a URL, and nothing is downloaded; "
                          "save the file, and name it by a relative path");
  if (!Read)
    fail(Reference.loc(), "a '$ref' of Kubernetes cannot name another file");
  llvm::SmallString<128> Path(decodePercents(URI));
  if (!llvm::sys::path::is_absolute(Path))
    Path.insert(Path.begin(), In.File.begin(),
                In.File.begin() + (In.File.rfind('/') + 1));
  llvm::sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  if (auto Known = Files.find(Path); Known != Files.end())
    return Known->second;
  return addFile(Read(Path, Reference.loc()), Path, In.Version);
}

PlacedSchema References::resolve(Node Reference, const Surroundings &In) {
  auto [URI, Written] = Reference.getString().split('#');
  PlacedSchema Found = findResource(Reference, URI, In);
  std::string Fragment = decodePercents(Written);
  auto FailMissing = [&](const Twine &Hint) {
    fail(Reference.loc(),
         "'" + Reference.getString() + "' names nothing in the schema" + Hint);
  };

  if (!Fragment.empty() && Fragment[0] != '/') {
    auto Anchor = Anchors.find({Found.Schema.rawAddress(), Fragment});
    if (Anchor == Anchors.end())
      FailMissing("");
    Found = Anchor->second;
  } else {
    Path Pointer = locating(Reference.loc(), [&] {
      return Path::parse(Fragment, PathSyntax::Pointer);
    });
    for (const PathStep &Step : Pointer.steps()) {
      int64_t Index = 0;
      bool IsIndex = Found.Schema.isArray() &&
                     !StringRef(Step.Name).getAsInteger(10, Index);
      Node Next = childUnder(Found.Schema, IsIndex ? Node::integer(Index)
                                                   : Node::string(Step.Name));
      if (Next.isAbsent())
        FailMissing(didYouMean(Step.Name, keyNames(Found.Schema)));
      Found = {Next, enter(Next, Found.In)};
    }
  }
  Found.In.Name = Written.substr(Written.rfind('/') + 1);
  Found.In.IsCombined = false;
  return Found;
}
