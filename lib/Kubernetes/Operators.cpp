//===- Operators.cpp - The operators for Kubernetes -----------------------===//
//
// Each is one `op` instruction, whose operand is the patch as data. Its markers
// are lifted as any others are.
//
//===----------------------------------------------------------------------===//

#include "tony/Kubernetes/Operators.h"

#include "Edit/EditBuilder.h"

#include "tony/IR/Lint.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Kubernetes/Edits.h"
#include "tony/Kubernetes/Strategic.h"
#include "tony/Parse/Reader.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/DataOps.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Text.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"

using namespace tony;
using namespace tony::k8s;

using LeftNotes = std::vector<NameLedger::Note>;

/// Returns the note of a file of patches, of which none fits so far.
static NameLedger::Note noteOfPatches(Arena &A, Node Patches) {
  SmallVector<Node> Places;
  for (Node Patch : Patches.elements())
    Places.push_back(Node::null(placeOfName(Patch)));
  return {makeArray(A, Places),
          "no document has the kind and the name of this patch"};
}

void NameLedger::take(size_t Index, const Note &New) {
  std::lock_guard Guard(Lock);
  auto Enter = [&](size_t I) -> Name & {
    SourceLoc Loc = New.Names.elements()[I].loc();
    return Names.try_emplace({Index, Loc.Offset, I}, Name{Loc, New.Complaint})
        .first->second;
  };
  if (Entered.insert({Index, New.Names.rawAddress()}).second)
    for (size_t I = 0; I != New.Names.size(); ++I)
      Enter(I);
  for (size_t I : New.Fitting)
    Enter(I).Fits = true;
}

void NameLedger::expect(Arena &A, size_t Index, Node Patches) {
  take(Index, noteOfPatches(A, Patches));
}

Node NameLedger::run(Machine &M, size_t Index, Node Object,
                     function_ref<Node()> Patch) {
  auto &Left = M.local<LeftNotes>();
  Left.clear();
  Node Result = Patch();
  for (const Note &New : Left)
    take(Index, New);
  Past Before(Object);
  return Before.isEmpty() || !Past(Result).isEmpty()
             ? Result
             : Before.giveTo(M.Memory, Result);
}

void NameLedger::check(Machine &M) const {
  Checkpoint Errors(M);
  for (const auto &Kept : Names)
    if (!Kept.second.Fits && !M.Gaps)
      Errors.add(Failure(Kept.second.Loc, Kept.second.Complaint));
  Errors.pass();
}

static void leaveNote(Machine &M, NameLedger::Note New) {
  if (!New.Names.empty())
    M.local<LeftNotes>().push_back(std::move(New));
}

/// Returns the T that is made from \p Operand. A machine keeps those that it
/// has made lately, since one operand meets many objects.
template <typename T> static const T &readOnce(Machine &M, Node Operand) {
  constexpr size_t MostKept = 8192;
  auto &Kept = M.local<llvm::DenseMap<const void *, std::unique_ptr<T>>>();
  if (Kept.size() > MostKept)
    Kept.clear();
  auto &Read = Kept[Operand.empty() ? nullptr : Operand.bare().rawAddress()];
  if (!Read)
    Read = std::make_unique<T>(M, Operand);
  return *Read;
}

/// Returns \p Object with the fields that identify it evaluated.
static Node settleIdentity(Machine &M, Node Object, StringRef Operator) {
  if (!M.place().empty())
    fail("'!" + Operator +
         "' patches a whole document, so it must stand at "
         "the top of its patch");
  Object = M.settle(Object);
  if (!Object.has(Node::Waiting) || !Object.isObject())
    return Object;
  for (const char *Path :
       {"apiVersion", "kind", "metadata/name", "metadata/namespace"})
    Object = changeFields(M, Object, {{}, Path}, false, Dialect::Kubernetes,
                          [](Node Settled) { return Settled; });
  return Object;
}

//===--- !strategic -------------------------------------------------------===//

/// Kubernetes expands `$(NAME)` only if NAME comes earlier, and runs init
/// containers in order.
static void lintOrder(Machine &M, StringRef Field, Node Old, Node Patch,
                      Node New) {
  if (Field != "env" && Field != "initContainers")
    return;
  auto NameOf = [&](Node N) { return scalarText(M.Memory, N.lookup("name")); };
  llvm::StringMap<size_t> Before, After;
  for (size_t I = 0; I != Old.size(); ++I)
    Before.try_emplace(NameOf(Old.elements()[I]), I);
  for (size_t I = 0; I != New.size(); ++I)
    After.try_emplace(NameOf(New.elements()[I]), I);

  size_t Latest = 0;
  for (size_t I = 0; I != New.size(); ++I) {
    Node Element = New.elements()[I];
    auto Was = Before.find(NameOf(Element));
    if (Field == "initContainers" && Was != Before.end()) {
      if (Was->second < Latest) {
        lint(M.Warnings, Lint::EnvOrder, Patch.loc(),
             "the patch's elements come first, which reorders the init "
             "containers; name the earlier ones too, or use "
             "'!key(name)'");
        return;
      }
      Latest = Was->second;
    }
    StringRef Rest = scalarText(M.Memory, Element.lookup("value"));
    while (!(Rest = Rest.split("$(").second).empty())
      if (auto Used = After.find(Rest.split(')').first);
          Used != After.end() && Used->second > I) {
        lint(M.Warnings, Lint::EnvOrder, Patch.loc(),
             "the patch's elements come first, which puts a '$(NAME)' "
             "before the variable that it uses; name that one first, or "
             "use '!key(name)'");
        return;
      }
  }
}

/// Whether \p Object has, or once had, all of an identity that \p Patch states.
static bool isNamedBy(Arena &A, Node Object, Node Patch) {
  Identity Stated = identityOf(A, Patch);
  return llvm::any_of(identitiesOf(A, Object), [&](const Identity &Id) {
    return Id.Type.matches({"", "", Stated.Type.Kind}) &&
           (Stated.Name.empty() || Stated.Name == Id.Name) &&
           (Stated.Namespace.empty() || Id.Namespace.empty() ||
            Stated.Namespace == Id.Namespace);
  });
}

static Node applyStrategic(Machine &M, Node Object, Node Patch) {
  if (!Patch.isObject())
    fail(Patch.has(Node::Data) ? SourceLoc() : Patch.loc(),
         "'!strategic' takes a mapping, not " + describe(Patch));
  auto Watch = [&](StringRef Field, Node Old, Node Given, Node New) {
    lintOrder(M, Field, Old, Given, New);
  };
  return mergeStrategically(M, Object, Patch, {.WatchList = Watch});
}

/// (document, patches): each patch applied in turn.
static Node mergeAll(Machine &M, ArrayRef<Node> Args) {
  Node Object = settleIdentity(M, Args[0], "strategic");
  for (Node Patch : Args[1].elements()) {
    if (Object.isAbsent())
      break;
    if (!isNamedBy(M.Memory, Object, Patch))
      lint(M.Warnings, Lint::OtherObject, placeOfName(Patch),
           "this patch names another object than one that 'match' chose; "
           "narrow 'match', or leave the kind and the name out of the patch");
    Object = applyStrategic(M, Object, Patch);
  }
  return Object;
}

namespace {
/// A list of patches that each choose their object, read.
struct NamedPatches {
  NamedPatches(Machine &M, Node Patches);

  NameLedger::Note Unfitted;
  ChangeIndex Index;
};
} // namespace

/// Returns what an object must have for \p Patch to choose it, or nothing if
/// the patch does not say enough to choose one.
static std::optional<Guard> needOfPatch(Arena &A, Node Patch) {
  Identity Stated = identityOf(A, Patch);
  if (Stated.Name.empty() || Stated.Type.Kind.empty())
    return std::nullopt;
  return needName(A, Stated.Name);
}

GuardList k8s::needsOfPatches(Arena &A, Node Patches) {
  Guard Any;
  for (Node Patch : Patches.elements()) {
    std::optional<Guard> Need = needOfPatch(A, Patch);
    // A patch that names nothing must meet an object, to give its error.
    if (!Need)
      return {};
    Any.append(*Need);
  }
  return Any.empty() ? GuardList() : GuardList{Any};
}

NamedPatches::NamedPatches(Machine &M, Node Patches)
    : Unfitted(noteOfPatches(M.Memory, Patches)) {
  std::vector<GuardList> Needs;
  for (Node Patch : Patches.elements()) {
    std::optional<Guard> Need = needOfPatch(M.Memory, Patch);
    if (!Need)
      fail(Patch.loc(), "with no 'match', a patch needs a 'kind' and a "
                        "'metadata.name' to choose its object");
    Needs.push_back({*Need});
  }
  Index = ChangeIndex(M, Needs);
}

/// (document, patches): those of the patches applied that name the document.
static Node mergeNamed(Machine &M, ArrayRef<Node> Args) {
  Node Object = settleIdentity(M, Args[0], "strategic");
  const auto &Given = readOnce<NamedPatches>(M, Args[1]);
  NameLedger::Note Left = Given.Unfitted;
  Object = Given.Index.apply(M, Object, [&](Node Old, size_t I) {
    Node Patch = Args[1].elements()[I];
    if (!isNamedBy(M.Memory, Old, Patch))
      return Old;
    Left.Fitting.push_back(I);
    return applyStrategic(M, Old, Patch);
  });
  leaveNote(M, std::move(Left));
  return Object;
}

/// (path): the documents of a file, as data.
static Node readPatches(Machine &M, ArrayRef<Node> Args) {
  if (!Args[0].isString())
    fail("'!strategic.include' takes a path, not " + describe(Args[0]));
  std::string Path = pathFromRoot(M.root(), Args[0].getString());
  ReadOptions Options = readOptionsOf(M);
  Reader Files(M.Run.Sources, M.Memory, M.Warnings, Options);
  SmallVector<Node> Patches;
  PaddedText Text = readFile(M, Path, "the operand of '!strategic.include'");
  Files.read(Files.open(Path, Text), FormatChoice::forDocument(Path), Patches);
  llvm::erase_if(Patches, isNothing);
  for (Node Patch : Patches) {
    if (!Patch.isObject())
      fail(Patch.loc(),
           "a strategic merge patch is a mapping, not " + describe(Patch));
    if (Patch.has(Node::HasTags))
      fail(Patch.loc(), "an included patch is data, so it can hold no tags; "
                        "write it in the entry to use them");
  }
  return makeArray(M.Memory, Patches).with(Node::Data);
}

/// Returns the tree of \p T with each Tony operator in it compiled, in the form
/// that Strategic.h describes.
static Node compileOperators(EditBuilder &B, Term T) {
  T = B.resolve(T);
  if (!T.N.has(Node::HasTags))
    return T.N;
  Arena &A = B.M.Memory;
  if (B.findOperator(T, TagContext::Patch).Tag) {
    Node Keys = Node::absent();
    if (T.N.isObject())
      Keys = mapChildren(A, T.N.bare(), [](Node Child, size_t) {
        return Child.isContainer() || Child.hasTag() ? Node::absent() : Child;
      });
    return withField(A, Keys, OperatorKey, EditBuilder::compilePatch(B.Unit, T))
        .withLoc(T.N.loc());
  }
  if (!T.N.isContainer() || B.hasEvalTag(T.N))
    return T.N;
  return mapChildren(A, T.N, [&](Node Child, size_t) {
    return compileOperators(B, T.with(Child));
  });
}

static Operand lowerStrategic(PatchSite &S) {
  EditBuilder &B = S.B;
  if (!S.Args.empty() && S.Args[0] != "named")
    fail(S.Range, "the argument of '!strategic' can only be 'named'");
  StringRef Native = S.Args.empty() ? "strategic" : "strategic.named";
  StringRef Rest = S.Arg.N.tag();
  if (takeLabel(Rest).Text == "include") {
    Term Path = S.Arg.with(S.Arg.N.withTag(B.M.Memory, Rest));
    return S.op(Native, B.compute(S.Range, [&](FunctionBuilder &Into) {
      return Into.call("strategic.include", S.Arg.N.loc(),
                       B.emitData(Into, Path, EvalTags::Run));
    }));
  }
  Term Patch = B.resolve(S.Arg);
  bool IsComputed = B.isComputed(Patch, EvalTags::Run);
  if (!IsComputed && !Patch.N.isObject())
    S.failShape(Patch.N, "a mapping");
  Operand Value = IsComputed ? B.data(Patch, EvalTags::Run)
                             : B.data(Patch.with(compileOperators(B, Patch)),
                                      EvalTags::Land);
  return S.op(Native, emitList(B, S.Range.Loc, Value));
}

//===--- !k8s -------------------------------------------------------------===//

namespace {
/// The operand of a `!k8s`, read.
struct Customization {
  Customization(Arena &A, Node Tree);

  Configuration Known;
  std::vector<Edit> Edits;
  /// True, false, or Absent.
  Node HashSuffix = Node::absent();
};

/// The same, made ready to meet many objects.
struct IndexedCustomization : Customization {
  IndexedCustomization(Machine &M, Node Tree);

  ChangeIndex Index;
  /// The names under `replicas`, and the first edit that is for one of them.
  Node Workloads;
  size_t FirstWorkload = 0;
};
} // namespace

Customization::Customization(Arena &A, Node Tree) {
  Settings Given(A, Tree, Settings::Operator, "the operand of '!k8s'",
                 "namespace namePrefix nameSuffix labels commonLabels "
                 "commonAnnotations images replicas configurations hashSuffix");
  for (Node Lesson : Given.list("configurations"))
    Known.teach(A, Lesson);
  Edits = readEdits(Given, Known, Dialect::Kubernetes);
  if (Given.has("hashSuffix"))
    HashSuffix = Node::boolean(Given.flag("hashSuffix"));
}

IndexedCustomization::IndexedCustomization(Machine &M, Node Tree)
    : Customization(M.Memory, Tree) {
  SmallVector<Node> Places;
  std::vector<GuardList> Needs;
  for (const Edit &E : Edits) {
    Needs.push_back(E.Needs);
    FirstWorkload += E.What < Edit::Replicas;
    if (E.What == Edit::Replicas)
      Places.push_back(
          Node::null(E.Value.loc() ? E.Value.loc() : M.site().Loc));
  }
  Workloads = makeArray(M.Memory, Places);
  Index = ChangeIndex(M, Needs);
}

/// (operand): the same, once it is known to be right.
static Node checkCustomization(Machine &M, ArrayRef<Node> Args) {
  if (!Args[0].isObject())
    fail("'!k8s' takes a mapping, not " + describe(Args[0]));
  Customization Checked(M.Memory, Args[0]);
  return Args[0];
}

/// (document, operand).
static Node customize(Machine &M, ArrayRef<Node> Args) {
  Arena &A = M.Memory;
  Node Object = settleIdentity(M, Args[0], "k8s");
  StringRef Kind = scalarText(A, Object.lookup("kind"));
  if (Kind.empty())
    return Object;

  const auto &Given = readOnce<IndexedCustomization>(M, Args[1]);
  NameLedger::Note Left{Given.Workloads,
                        "no workload that this entry matches has this name"};
  Object = Given.Index.apply(M, Object, [&](Node Old, size_t I) {
    const Edit &E = Given.Edits[I];
    if (E.What == Edit::Replicas && E.fits(A, Old))
      Left.Fitting.push_back(I - Given.FirstWorkload);
    return E.apply(M, Old);
  });
  leaveNote(M, std::move(Left));
  for (Node Lesson : Given.Known.lessons())
    Object = Past::add(A, Object, Past::Taught, Lesson);
  if (Given.HashSuffix.isBool() && (Kind == "ConfigMap" || Kind == "Secret"))
    Object = Past::set(A, Object, Past::Hashed, Given.HashSuffix);
  return Object;
}

static Operand lowerK8s(PatchSite &S) {
  Arena &A = S.B.M.Memory;
  Term Given = S.B.resolve(S.Arg);
  for (StringRef Key : {"namePrefix", "nameSuffix", "hashSuffix"})
    if (Node Value = Given.N.lookup(Key);
        !Value.isAbsent() && S.B.Unit.Mode != EditMode::Build)
      warn(S.B.M.Warnings, Value.loc(),
           "only in a build's patches do references follow a new name, and is "
           "a hash added");
  // A configuration is a mapping, or the path of a file that holds one.
  if (Node Files = Given.N.lookup("configurations"); Files.isArray())
    Given.N = withField(
        A, Given.N, "configurations",
        mapChildren(A, Files, [&](Node File, size_t) {
          bool IsPath = File.isString() && !File.hasTag() &&
                        !S.B.isComputed(Given.with(File), EvalTags::Run);
          return IsPath ? File.withTag(A, "include", File.loc()) : File;
        }));
  return S.op("k8s", S.B.data(Given, EvalTags::Run, "k8s.check", S.Range));
}

bool k8s::usesOperators(Node Patch) {
  if (!Patch.has(Node::HasTags))
    return false;
  checkStack();
  for (StringRef Name : {"k8s", "strategic"})
    if (!findLabel(Patch.tag(), Name).Text.empty())
      return true;
  for (size_t I = 0; Patch.isContainer() && I != Patch.size(); ++I)
    if (usesOperators(childAt(Patch, I)))
      return true;
  return false;
}

Node k8s::choosingByName(Arena &A, Node Patch) {
  StringRef Rest = Patch.tag();
  if (takeLabel(Rest).Name != "strategic" || Rest.split('.').first != "include")
    return Node::absent();
  return Patch.withTag(A, A.save(("strategic(named)." + Rest).str()),
                       Patch.tagRange().Loc);
}

void k8s::addOperators(Registry &R) {
  constexpr uint8_t Runs = NativeInfo::Lazy | NativeInfo::Impure;
  static constexpr NativeInfo Natives[] = {
      {"strategic", 2, 2, mergeAll, Runs | NativeInfo::Moves},
      {"strategic.named", 2, 2, mergeNamed, Runs},
      {"strategic.include", 1, 1, readPatches,
       NativeInfo::Impure | NativeInfo::ReadsPath},
      {"k8s", 2, 2, customize, Runs | NativeInfo::Moves},
      {"k8s.check", 1, 1, checkCustomization},
  };
  static constexpr TagInfo Tags[] = {
      patchTag("strategic", " P",
               "merge P into a Kubernetes object, pairing lists by their keys",
               lowerStrategic, 0, 1),
      patchTag("k8s", " {namespace: …, namePrefix: …, images: …}",
               "do to a Kubernetes object what a kustomization's fields do",
               lowerK8s),
  };
  R.add(Vocabulary::Internal, Natives);
  R.add(Tags);
}
