//===- Replacements.cpp - Copying a field into others ---------------------===//
//
// A path has keys between dots. In a list, a step is an index, `*`, or
// `[key=value]`; brackets also keep the dots of a key together.
//
//===----------------------------------------------------------------------===//

#include "Layer.h"
#include "Selector.h"

#include "tony/Emit/Writer.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Kubernetes/Names.h"
#include "tony/Parse/Spelling.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tony;
using namespace tony::kustomize;

static constexpr StringRef OptionKeys = "delimiter index encoding create";

static SmallVector<StringRef, 8> splitPath(Arena &A, StringRef Path) {
  SmallVector<StringRef, 8> Steps;
  Path.consume_front(".");
  while (!Path.empty()) {
    size_t End = Path.find('.', Path[0] == '[' ? Path.find(']') : 0);
    std::string Step = Path.substr(0, End).str();
    Path = Path.substr(End).substr(1);
    while (endsWith(Step, "\\") && !Path.empty()) {
      Step.back() = '.';
      Step += Path.split('.').first;
      Path = Path.split('.').second;
    }
    StringRef Kept = A.save(Step);
    bool IsKey = startsWith(Kept, "[") && !Kept.contains('=');
    Steps.push_back(IsKey ? Kept.trim("[]") : Kept);
  }
  return Steps;
}

static bool isFilter(StringRef Step) {
  return startsWith(Step, "[") && endsWith(Step, "]");
}

static std::pair<StringRef, StringRef> splitFilter(StringRef Step) {
  return Step.drop_front().drop_back().split('=');
}

static Node lookUpPath(Arena &A, Node N, StringRef Path) {
  for (StringRef Step : splitPath(A, Path)) {
    if (!N.isArray()) {
      N = N.lookup(Step);
    } else if (int64_t Index = int64_t(N.size()) - 1;
               Step == "-" || !Step.getAsInteger(10, Index)) {
      N = childUnder(N, Node::integer(Index));
    } else if (isFilter(Step)) {
      std::pair<StringRef, StringRef> Test = splitFilter(Step);
      auto Found = llvm::find_if(N.elements(), [&](Node Item) {
        return scalarText(A, Test.first.empty()
                                 ? Item
                                 : Item.lookup(Test.first)) == Test.second;
      });
      N = Found == N.elements().end() ? Node::absent() : *Found;
    } else {
      return Node::absent();
    }
  }
  return N;
}

static Node findSource(Machine &M, const Settings &Source, NameIndex &Index) {
  Arena &A = M.Memory;
  Identity Wanted{Source.type(), Source.text("namespace"), Source.text("name")};
  Node Object = Node::absent();
  for (const Document *D : Index.find(Wanted.Name)) {
    if (llvm::none_of(k8s::identitiesOf(A, D->Value), [&](const Identity &Id) {
          return (Wanted.Name.empty() || Wanted.Name == Id.Name) &&
                 Id.Type.matches(Wanted.Type) &&
                 (Wanted.Namespace.empty() ||
                  Id.home(Rules) == Wanted.home(Rules));
        }))
      continue;
    if (!Object.isAbsent())
      throw Failure(
          Failure(Source.Tree.loc(), "more than one object fits this source")
              .note(k8s::placeOfName(Object), "this is one")
              .note(k8s::placeOfName(D->Value), "this is another"));
    Object = D->Value;
  }
  if (Object.isAbsent())
    fail(Source.Tree.loc(), "no object fits this source");

  StringRef Path = Source.text("fieldPath");
  Node Value = lookUpPath(A, Object, Path.empty() ? "metadata.name" : Path);
  if (k8s::isNothing(Value) || (Value.isContainer() && Value.empty()))
    fail(Source.get("fieldPath").loc(), "the source has nothing at this path");
  Settings Options = Source.section("options", OptionKeys);
  if (Options.text("delimiter").empty())
    return Value.isContainer() ? withoutTwins(A, Value) : Value;
  SmallVector<StringRef> Parts;
  scalarText(A, Value).split(Parts, Options.text("delimiter"));
  if (Value.isContainer() || uint64_t(Options.number("index")) >= Parts.size())
    fail(Options.Tree.loc(), "the source's value has no part of this index");
  StringRef Part = Parts[Options.number("index")];
  return Value.isString() ? Node::string(Part, Value.loc())
                          : readPlainScalar(M, Part, Value.loc());
}

namespace {
/// Sets the fields at one path of one object.
struct Setter {
  Node setAt(Node N, ArrayRef<StringRef> Steps);
  Node setInList(Node List, ArrayRef<StringRef> Steps);
  Node setInText(Node Text, ArrayRef<StringRef> Steps);
  Node set(Node Old);

  Loader &Files;
  Machine &M;
  Node Value;
  StringRef Delimiter;
  int64_t Index;
  bool Creates;
  /// A JSON patch has written the object anew, with no brackets.
  bool IsRespelled;
  size_t Count = 0;
  bool IsInBrackets = false;
};
} // namespace

Node Setter::set(Node Old) {
  Arena &A = M.Memory;
  ++Count;
  StringRef Text = scalarText(A, Value);
  if (!Delimiter.empty()) {
    if (Old.isContainer())
      fail("'delimiter' needs a scalar at this path, not " + describe(Old));
    SmallVector<StringRef> Parts;
    scalarText(A, Old).split(Parts, Delimiter);
    if (Index < 0)
      Parts.insert(Parts.begin(), Text);
    else if (size_t(Index) >= Parts.size())
      Parts.push_back(Text);
    else
      Parts[Index] = Text;
    Text = A.save(llvm::join(Parts, Delimiter));
  } else if (Old.isContainer() || (Old.isAbsent() && Value.isContainer())) {
    return Value;
  }

  // A scalar keeps its type, and a new one has the type that its text reads as.
  if (Old.isString())
    return Node::string(Text, Value.loc(), Node::Data)
        .set(A, Node::Attachment::Comments,
             Old.get(Node::Attachment::Comments));
  Node New = readPlainScalar(M, Text, Value.loc());
  if (!Old.isAbsent() && New.kind() != Old.kind() &&
      !(Old.isFloat() && New.isInt()))
    fail("the field at this path is " + describe(Old) +
         " and keeps its type, but the value reads as " + describe(New));
  // kustomize writes an empty text with no quotes, except within brackets.
  if (Old.isAbsent() && Text.empty() && !IsInBrackets)
    return Node::null(Value.loc()).with(Node::Plain);
  return New;
}

Node Setter::setInList(Node List, ArrayRef<StringRef> Steps) {
  Arena &A = M.Memory;
  StringRef Step = Steps[0];
  SmallVector<Node, 8> Items;
  if (List.isArray())
    Items.assign(List.elements().begin(), List.elements().end());
  else if (!k8s::isNothing(List))
    fail("'" + Step + "' needs a list, but meets " + describe(List));

  size_t Before = Count;
  if (size_t Position = 0; !Step.getAsInteger(10, Position)) {
    if (Position == Items.size() && Creates)
      Items.push_back(Node::absent());
    if (Position >= Items.size())
      fail("the list has no element " + Step);
    Items[Position] = setAt(Items[Position], Steps.drop_front());
    return rebuildArray(A, List, Items);
  }
  auto [Key, Pattern] =
      Step == "*" ? std::pair<StringRef, StringRef>() : splitFilter(Step);
  for (Node &Item : Items)
    if (Node Tested = Key.empty() ? Item : Item.lookup(Key);
        Step == "*" ||
        (!Tested.isAbsent() && searchRegex(M, Pattern, scalarText(A, Tested))))
      Item = setAt(Item, Steps.drop_front());
  if (Count == Before && Creates && Step != "*") {
    Node New = readPlainScalar(M, Pattern, Value.loc());
    Items.push_back(
        setAt(Key.empty() ? New : withField(A, Node::absent(), Key, New),
              Steps.drop_front()));
  }
  return Count == Before ? List : rebuildArray(A, List, Items);
}

/// The rest of a path may lead into a string that holds JSON or YAML.
Node Setter::setInText(Node Text, ArrayRef<StringRef> Steps) {
  std::vector<Node> Documents = Files.readInline(Text, /*KeepsComments=*/true);
  if (Documents.empty() || !Documents[0].isContainer())
    fail("the path goes on past a string that holds no JSON or YAML");
  StringRef Old = Text.getString().trim();
  bool IsJSON = startsWith(Old, "{") || startsWith(Old, "[");
  // The brackets around the string do not reach into it.
  llvm::SaveAndRestore<bool> Within(IsInBrackets, IsJSON);
  Node New = setAt(Documents[0], Steps);
  std::string Written;
  if (!IsJSON)
    Written = writeToString(New, {.Syntax = Format::YAML, .Comments = true});
  else if (Old.contains('\n'))
    Written = writeToString(New, {.Syntax = Format::JSON, .SortKeys = true});
  else
    Written = k8s::toGoJSON(New);
  return k8s::makeText(M.Memory, StringRef(Written).trim(), Text.loc());
}

/// An edit drops the flag Bracket but keeps the position, so the source is
/// asked.
static bool stoodInBrackets(Machine &M, Node N) {
  const SourceFile *File = M.Run.Sources.fileOf(N.loc());
  StringRef Written =
      File ? File->Text.substr(N.loc().Offset - File->Start.Offset) : "";
  return N.isContainer() && startsWith(Written, N.isObject() ? "{" : "[");
}

Node Setter::setAt(Node N, ArrayRef<StringRef> Steps) {
  checkStack();
  if (Steps.empty())
    return set(N);
  if (N.isString() && !N.empty())
    return setInText(N, Steps);
  // Brackets matter only to a field that is made with an empty text.
  llvm::SaveAndRestore<bool> Within(IsInBrackets);
  if (Creates && !IsRespelled && scalarText(M.Memory, Value).empty())
    IsInBrackets |= stoodInBrackets(M, N);
  StringRef Step = Steps[0];
  if (Step == "*" || isFilter(Step) || llvm::all_of(Step, llvm::isDigit))
    return setInList(N, Steps);
  if (!N.isObject() && !k8s::isNothing(N))
    fail("'" + Step + "' needs a mapping, but meets " + describe(N));
  Node Old = N.lookup(Step);
  if (N.isNull() || (Old.isAbsent() && !Creates)) {
    // kustomize counts a field that it makes under a null, and then loses it.
    if (Creates && ++Count)
      warn(M.Warnings, N.loc(),
           "kustomize cannot create a field under this null, so a replacement "
           "does nothing");
    return N;
  }
  return withField(M.Memory, N, Step, setAt(Old, Steps.drop_front()));
}

static void replaceInTargets(Loader &Files, Machine &M, const Settings &Target,
                             Node Value, NameIndex &Index) {
  Arena &A = M.Memory;
  if (!Target.has("select"))
    fail(Target.Tree.loc(), "a target needs 'select'");
  Selector Select(M, Target.section("select", SelectorKeys));
  std::vector<Selector> Rejects;
  for (Node Item : Target.list("reject"))
    Rejects.emplace_back(
        M, Target.nested(Item, "an entry of 'reject'", SelectorKeys));
  Settings Options = Target.section("options", OptionKeys);
  SmallVector<Node, 4> Paths = Target.strings("fieldPaths");
  if (Paths.empty())
    Paths.push_back(Node::string("metadata.name", Target.Tree.loc()));

  for (Document *D : Index.find(Select.onlyName())) {
    SmallVector<Identity, 4> Ids = k8s::identitiesOf(A, D->Value);
    // kustomize remembers an object that had no namespace as one in `default`.
    for (Identity &Earlier : llvm::drop_begin(Ids))
      Earlier.Namespace = Earlier.home(Rules);
    auto Names = [&](const Selector &S) {
      return llvm::any_of(Ids,
                          [&](const Identity &Id) { return S.fits(M, Id); });
    };
    if (!Names(Select) || !Select.fitsMarks(A, D->Value) ||
        llvm::any_of(Rejects, [&](const Selector &S) {
          return (S.asksForMarks() && S.fitsMarks(A, D->Value)) ||
                 (S.asksForIdentity() && Names(S));
        }))
      continue;
    for (Node Path : Paths) {
      Setter Fields{Files,
                    M,
                    Value,
                    Options.text("delimiter"),
                    Options.number("index"),
                    Options.flag("create"),
                    Past(D->Value).is(Past::Respelled)};
      try {
        Node New = Fields.setAt(D->Value, splitPath(A, Path.getString()));
        if (!Fields.Count || !New.isObject())
          fail("the target has no field at this path; 'create: true' under "
               "'options' would make it");
        update(M, D->Value, New, Path);
      } catch (Failure &Error) {
        Error.locate(Path.loc());
        Error.note(k8s::placeOfName(D->Value), "in this object");
        throw;
      }
    }
  }
}

static void lowerReplacement(Layer &L, const Settings &Given) {
  if (Given.has("source") == Given.has("sourceValue") ||
      Given.list("targets").empty())
    fail(Given.Tree.loc(), "a replacement needs 'targets', and one of 'source' "
                           "and 'sourceValue'");
  L.forNamed([Given, &Files = L.Files](Machine &M, NameIndex &Index) {
    Node Value =
        Given.has("sourceValue")
            ? Given.string("sourceValue")
            : findSource(M,
                         Given.section("source", "group version kind name "
                                                 "namespace fieldPath options"),
                         Index);
    for (Node Target : Given.list("targets"))
      replaceInTargets(
          Files, M,
          Given.nested(Target, "a target", "select reject fieldPaths options"),
          Value, Index);
  });
}

void kustomize::lowerReplacements(Layer &L, const Settings &Given) {
  for (Node Item : Given.list("replacements")) {
    Settings Entry =
        Given.nested(Item, "a replacement", "path source sourceValue targets");
    if (Entry.text("path").empty()) {
      lowerReplacement(L, Entry);
      continue;
    }
    if (Entry.has("source") || Entry.has("targets"))
      fail(Item.loc(), "a replacement has either 'path', or 'source' and "
                       "'targets'");
    Node File = L.Files.readOne(L.Folder, Entry.string("path"));
    for (Node Each :
         (File.isArray() ? File : makeArray(L.M.Memory, File)).elements())
      lowerReplacement(
          L, {L.M.Memory, Each, Settings::Plugin, "a replacement", ""});
  }
}
