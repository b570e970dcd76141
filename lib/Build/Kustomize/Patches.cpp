//===- Patches.cpp - The three fields that hold patches -------------------===//

#include "Layer.h"
#include "Selector.h"

#include "tony/Diff/JSONPatch.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Kubernetes/Strategic.h"
#include "tony/Parse/Reader.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/DataOps.h"

using namespace tony;
using namespace tony::kustomize;

//===--- Strategic merge patches ------------------------------------------===//

static Node merge(Machine &M, Node Object, Node Patch,
                  const k8s::MergeOptions &Options) {
  Arena &A = M.Memory;
  if (Options.ChangesName || Options.ChangesKind)
    Object = k8s::rememberIdentity(A, Object);
  return k8s::mergeStrategically(M, Object, Patch, Options);
}

/// A patch that has a `target`, or is under `patchesStrategicMerge`, has its
/// labels and annotations made strings. So a null among them deletes nothing.
static Node withMarksAsStrings(Machine &M, Node Patch) {
  Arena &A = M.Memory;
  for (StringRef Key : {"labels", "annotations"}) {
    Node Marks = Patch.lookup("metadata").lookup(Key),
         Strings = asStrings(A, Marks);
    if (Marks.isObject())
      for (Entry E : Marks.entries())
        if (E.Value.isNull())
          warn(M.Warnings, E.Key.loc(),
               "kustomize takes this null for a string; only an entry of "
               "'patches' with no 'target' deletes by it");
    Patch = k8s::withMetadata(A, Patch, Key,
                              Strings.empty() ? Node::absent() : Strings);
  }
  return Patch;
}

/// Applies \p Patch to the one object that has or had its identity.
static void applyNamedPatch(Machine &M, Node Patch,
                            const k8s::MergeOptions &Options,
                            NameIndex &Index) {
  Arena &A = M.Memory;
  Identity Wanted = k8s::identityOf(A, Patch);
  Document *Found = nullptr;
  for (Document *D : Index.find(Wanted)) {
    if (llvm::none_of(k8s::identitiesOf(A, D->Value), [&](const Identity &Id) {
          return Id.isSame(Wanted, Rules);
        }))
      continue;
    if (Found)
      fail(k8s::placeOfName(Patch), "more than one object is or was the " +
                                        Wanted.describe() +
                                        " that this patch names");
    Found = D;
  }
  if (Found)
    return update(M, Found->Value, merge(M, Found->Value, Patch, Options),
                  Patch);
  Failure Error(k8s::placeOfName(Patch),
                "there is no " + Wanted.describe() + " for this patch");
  for (const Document *D : Index.find(Wanted.Name))
    if (Identity Id = k8s::firstIdentityOf(A, D->Value);
        Id.Type.Kind == Wanted.Type.Kind && Id.Name == Wanted.Name)
      Error.note(k8s::placeOfName(D->Value),
                 "this one has another namespace or 'apiVersion'");
  throw Failure(Error);
}

static void lowerNamedPatches(Layer &L, ArrayRef<Node> Patches,
                              const k8s::MergeOptions &Options) {
  for (Node Patch : Patches)
    L.forNamed([=](Machine &M, NameIndex &Index) {
      applyNamedPatch(M, Patch, Options, Index);
    });
}

/// Adds a step that gives \p Change each object that \p Target chooses.
static void forEachTarget(Layer &L, const Selector &Target, Node Written,
                          const std::function<Node(Machine &, Node)> &Change) {
  // A name is quickest to look up, but each new step goes over all the objects.
  if (StringRef Name = Target.onlyName(); !Name.empty() && !L.endsWithForEach())
    return L.forNamed([=](Machine &M, NameIndex &Index) {
      for (Document *D : Index.find(Name))
        if (Target.isTarget(M, D->Value))
          update(M, D->Value, Change(M, D->Value), Written);
    });
  auto IfChosen = [=](Machine &M, Node Object) {
    return Target.isTarget(M, Object) ? Change(M, Object) : Object;
  };
  L.forEach(Written, IfChosen, Target.needs(L.M.Memory));
}

void kustomize::lowerStrategicPatches(Layer &L, ArrayRef<Node> Patches) {
  std::vector<Node> All;
  Checkpoint Errors(L.M);
  for (Node Given : Patches) {
    StringRef Text = Given.getString();
    bool IsInline = Text.contains('\n') || startsWith(Text, "{");
    Errors.run([&] {
      llvm::append_range(All,
                         objectsIn(L.M.Memory,
                                   IsInline ? L.Files.readInline(Given)
                                            : L.Files.read(L.Folder, Given),
                                   /*ArePatches=*/true));
    });
  }
  Errors.pass();
  for (Node &Patch : All)
    Patch = withMarksAsStrings(L.M, Patch);
  if (All.empty())
    fail(Patches[0].loc(), "there is no patch in this");
  lowerNamedPatches(L, All, {Rules, L.Run.OpenAPI});
}

//===--- JSON patches -----------------------------------------------------===//

/// Returns \p Operation as RFC 6902 would have to say it for \p Object.
/// kustomize lets `replace` add a key, takes a missing value for null, and
/// counts a negative index from the end.
static Node makeStandard(Arena &A, Node Operation, Node Object) {
  StringRef Verb = scalarText(A, Operation.lookup("op"));
  Node Path = Operation.lookup("path");
  if (!Path.isString() || Path.empty())
    return Operation;
  if (Operation.lookup("value").isAbsent())
    Operation = withField(A, Operation, "value", Node::null(Operation.loc()));

  SmallVector<StringRef, 8> Steps;
  Path.getString().split(Steps, '/');
  std::string Standard;
  Node Parent = Node::absent(), At = Object;
  for (StringRef Step : ArrayRef<StringRef>(Steps).drop_front()) {
    Parent = At;
    int64_t Index = 0;
    if (Parent.isArray() && !Step.getAsInteger(10, Index)) {
      bool Inserts = Verb == "add" && Step.end() == Path.getString().end();
      Index += Index < 0 ? int64_t(Parent.size()) + Inserts : 0;
      Standard += "/" + std::to_string(Index);
      At = childUnder(Parent, Node::integer(Index));
      continue;
    }
    Standard += "/" + Step.str();
    std::string Key;
    for (StringRef Rest = Step; !Rest.empty();)
      if (Rest.consume_front("~1")) {
        Key += '/';
      } else {
        Key += Rest[0];
        Rest = Rest.drop_front(startsWith(Rest, "~0") ? 2 : 1);
      }
    At = Parent.lookup(Key);
  }
  if (Steps.size() > 1 && Standard != Path.getString())
    Operation =
        withField(A, Operation, "path", makeString(A, Standard, Path.loc()));
  if (!Parent.isObject() || !At.isAbsent())
    return Operation;
  if (Verb == "test" && Operation.lookup("value").isNull())
    return Node::absent();
  return Verb == "replace" ? withField(A, Operation, "op", Node::string("add"))
                           : Operation;
}

static Node applyOperations(Machine &M, Node Object, Node Operations) {
  Arena &A = M.Memory;
  Object = partTwins(A, Object);
  Past Before(Object);
  SourceLoc Place = k8s::placeOfName(Object);
  // kustomize keeps an object's past in annotations, so a patch finds them.
  bool HasPast = !Before.list(Past::Names).empty() || Before.is(Past::Hashed);
  if (HasPast && !Object.lookup("metadata").lookup("annotations").isObject())
    Object = k8s::withMetadata(A, Object, "annotations", makeObject(A, {}));
  try {
    for (Node Operation : Operations.elements())
      if (Node Standard = makeStandard(A, Operation, Object);
          !Standard.isAbsent())
        Object = applyJSONPatch(A, Object, makeArray(A, Standard),
                                M.Run.Max.Elements);
  } catch (Failure &Error) {
    Error.Cause = Failure::Input;
    Error.locate(Operations.loc());
    Error.note(Place, "in this object");
    throw;
  }
  if (!Object.isObject())
    fail(Operations.loc(), "this patch leaves no object");
  return Past::set(A, Before.giveTo(A, Object), Past::Respelled,
                   Node::boolean(true));
}

//===--- Entries ----------------------------------------------------------===//

/// Returns the documents of the file under `path`, or of the text under \p Key.
static std::vector<Node> readPatch(Layer &L, const Settings &Given,
                                   StringRef Key) {
  Node Path = Given.string("path"), Text = Given.string(Key);
  if (Path.empty() == Text.getString().trim().empty())
    fail(Given.Tree.loc(),
         "a patch has exactly one of 'path' and '" + Key + "'");
  std::vector<Node> Documents =
      Path.empty() ? L.Files.readInline(Text) : L.Files.read(L.Folder, Path);
  llvm::erase_if(Documents, k8s::isNothing);
  if (Documents.empty() || !Documents[0].isArray())
    return Documents;
  const SourceFile *File = L.M.Run.Sources.fileOf(Documents[0].loc());
  StringRef Whole = Path.empty() || !File ? Text.getString() : File->Text;
  if (startsWith(Whole, "[") &&
      tryReadJSONValue(L.M.Memory, Whole, L.M.Run.Max).isAbsent())
    fail(Documents[0].loc(), "a patch that starts with '[' must be JSON; quote "
                             "its strings, or write it as a list with '-'");
  return Documents;
}

/// Operations are read as YAML 1.1, in which `yes` and `off` are booleans.
static Node readOperations(Arena &A, Node N) {
  if (N.isObject())
    N = k8s::withStringKeys(A, N);
  if (N.isContainer())
    return mapChildren(
        A, N, [&](Node Child, size_t) { return readOperations(A, Child); });
  if (std::optional<bool> Truth = k8s::readBoolean(N))
    return Node::boolean(*Truth, N.loc());
  Node Value = asData(A, N);
  return Value.isString() ? Node::string(N.getString(), N.loc()) : Value;
}

static void lowerOperations(Layer &L, const Settings &Given, Node Written,
                            bool Remembers) {
  if (!Given.has("target"))
    fail(Given.Tree.loc(), "a JSON patch needs a 'target'");
  Node Operations =
      readOperations(L.M.Memory, withoutTags(L.M.Memory, Written));
  for (Node Operation : Operations.elements())
    if (!Operation.isObject())
      fail(Operation.loc(),
           "an operation is a mapping, not " + describe(Operation));
  L.MayHaveRenamed |= llvm::any_of(Operations.elements(), [&](Node Operation) {
    return startsWith(scalarText(L.M.Memory, Operation.lookup("path")),
                      "/metadata/name");
  });
  Selector Target(L.M, Given.section("target", SelectorKeys));
  forEachTarget(L, Target, Operations, [=](Machine &M, Node Object) {
    return applyOperations(
        M, Remembers ? k8s::rememberIdentity(M.Memory, Object) : Object,
        Operations);
  });
}

void kustomize::lowerJSONPatch(Layer &L, const Settings &Given) {
  if (Given.section("target", SelectorKeys).text("name").empty())
    fail(Given.Tree.loc(), "this patch needs a 'target' with a 'name'");
  std::vector<Node> Documents =
      readPatch(L, Given, Given.Mode == Settings::Plugin ? "jsonOp" : "patch");
  if (Documents.empty() || !Documents[0].isArray() || Documents[0].empty())
    fail(Given.Tree.loc(), "a JSON patch is a list of operations");
  lowerOperations(L, Given, Documents[0], /*Remembers=*/false);
}

void kustomize::lowerPatch(Layer &L, const Settings &Given) {
  std::vector<Node> Documents = readPatch(L, Given, "patch");
  if (!Documents.empty() && Documents[0].isArray())
    return lowerOperations(L, Given, Documents[0], /*Remembers=*/true);

  Settings Allowed(L.M.Memory, Given.get("options"), Settings::Plugin,
                   "'options'", "");
  k8s::MergeOptions Options{Rules, L.Run.OpenAPI,
                            Allowed.flag("allowNameChange"),
                            Allowed.flag("allowKindChange")};
  std::vector<Node> Patches =
      objectsIn(L.M.Memory, Documents, /*ArePatches=*/true);
  L.MayHaveRenamed |= Options.ChangesName || Options.ChangesKind;
  if (!Given.has("target"))
    return lowerNamedPatches(L, Patches, Options);
  if (Patches.size() > 1)
    fail(Patches[1].loc(),
         "an entry with a 'target' holds one patch, and this is a second");
  Selector Target(L.M, Given.section("target", SelectorKeys));
  if (Patches.empty())
    return;
  Node Patch = withMarksAsStrings(L.M, Patches[0]);
  forEachTarget(L, Target, Patch, [=](Machine &M, Node Object) {
    return merge(M, Object, Patch, Options);
  });
  if (std::exchange(L.MayHaveRenamed, false))
    L.forAll([Loc = Given.Tree.loc()](Machine &M, Objects &All) {
      requireDistinct(M.Memory, All, Loc);
    });
}
