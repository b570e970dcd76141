//===- Question.cpp - A cursor, with the values that it can see -----------===//

#include "Question.h"
#include "tony/Diff/Secrecy.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Link/Explainer.h"
#include "tony/Link/FileCache.h"
#include "tony/Lower/Eval.h"
#include "tony/Stack/Check.h"
#include "tony/VM/Attempt.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tony;
using namespace tony::lsp;

/// How many viewpoints are looked at, and how many that differ are told of.
static constexpr size_t MostViewpoints = 24, MostTold = 4;

Question::Question(Workspace &Files, const OpenFile &File, size_t Offset,
                   Cursor::Aim For)
    : Files(Files), File(File),
      At(Files.Context.Entries, File.Path, File.Owner,
         Files.World.Buffers[File.Real], Offset, For) {}

Inspection &Question::inspection() {
  if (Inspected)
    return *Inspected;
  llvm::SaveAndRestore<std::string> Mend(Files.World.Buffers[File.Real],
                                         At.Mended);
  Inspected.emplace(Files.Context, File.Owner.value_or(File.alone()),
                    Inspection::Explain);
  // A manifest is read on demand, which must be while the buffer is mended.
  if (Inspected->stacks())
    attempt(Inspected->machine(), Restraint::None, [&] {
      Inspected->files().open(Inspected->machine(), File.Path, File.Path);
    });
  Text = Inspected->findSource(File.Real);
  return *Inspected;
}

SourceLoc Question::translate(SourceLoc Own) {
  inspection();
  return Text && Own ? Text->Start + At.offsetOf(Own) : SourceLoc();
}

//===--- Viewpoints -------------------------------------------------------===//

ManifestPlace Question::manifestPlace() const {
  SmallVector<StringRef, 8> Keys = At.keys();
  ManifestPlace Place;
  if (Keys.size() >= 3 && Keys[0] == "components")
    Place = {Keys[1], Keys[2], 3};
  else if (!Keys.empty() && (Keys[0] == "terraform" || Keys[0] == "helmfile" ||
                             Keys[0] == "packer"))
    Place = {Keys[0], "", 1};
  Place.Depth += Keys.size() > Place.Depth && Keys[Place.Depth] == "overrides";
  return Place;
}

void Question::findBuildViewpoints() {
  for (const Inspection::Run &Run : inspection().runs()) {
    if (Run.Scopes.empty() || (At.Kind == Role::Profile &&
                               Run.Profile != llvm::sys::path::stem(File.Path)))
      continue;
    // The innermost node that has names of its own decides.
    SmallVector<const Scope *> Found;
    for (size_t I = At.Trail.size(); Found.empty() && I--;)
      for (auto [Start, Names] : Run.Scopes)
        if (Start && Start == translate(At.Trail[I].Value.loc()))
          Found.push_back(Names);
    const Scope *Environment = Run.Scopes[0].second;
    IsTemplate |= !Found.empty() && Found[0]->ShowsRoot;
    if (Found.empty())
      Found.push_back(Environment);
    for (const Scope *Names :
         ArrayRef<const Scope *>(Found).take_front(MostViewpoints))
      Views->push_back(
          {Run.Profile.empty() ? "environment" : "profile " + Run.Profile,
           Names});
  }
}

ArrayRef<Viewpoint> Question::viewpoints() {
  if (Views)
    return *Views;
  Views.emplace();
  ManifestPlace Place = manifestPlace();
  if (StackCheck *Stacks = inspection().stacks())
    Stacks->forEachComponent(File.Path, Place.Type, Place.Name,
                             [&](StringRef Heading, Scope &Names) {
                               Views->push_back({Heading.str(), &Names});
                               return Views->size() < MostViewpoints;
                             });
  else
    findBuildViewpoints();
  return *Views;
}

bool Question::isLive() {
  SmallVector<StringRef, 8> Keys = At.keys();
  if (At.Kind == Role::BuildFile)
    return At.isLive(Keys.size() > 1 && Keys[1] != "env");
  // Finding the viewpoints of a source tells whether it is a template.
  if (At.Kind == Role::Source)
    return !viewpoints().empty() && At.isLive(IsTemplate);
  return At.isLive(At.Kind == Role::PatchFile);
}

const Scope &lsp::scopeWith(const Scope &Names, StringRef Name) {
  const Scope *Holder = &Names;
  while (Holder->Outer && Holder->Environment->Value.lookup(Name).isAbsent())
    Holder = Holder->Outer;
  return *Holder;
}

//===--- Finished documents -----------------------------------------------===//

/// Visits the keys of each value under \p N that was set at \p Loc, and returns
/// whether there is any. A scalar such as a kustomization's `namespace` is a
/// step of the whole document too, so of a scalar only the innermost count.
static bool findLandings(Node N, SourceLoc Loc, SmallVectorImpl<Node> &Keys,
                         function_ref<void()> Visit) {
  checkStack();
  bool IsHere = false, IsCollection = false, IsBelow = false;
  for (const Event &E : historyOf(N))
    if (E.Written.loc() == Loc) {
      IsHere = true;
      IsCollection |= E.Written.isContainer() || E.Written.hasCode();
    }
  for (size_t I = 0; !IsCollection && N.isContainer() && I != N.size(); ++I) {
    Keys.push_back(keyAt(N, I));
    IsBelow |= findLandings(childAt(N, I), Loc, Keys, Visit);
    Keys.pop_back();
  }
  if (IsHere && !IsBelow)
    Visit();
  return IsHere || IsBelow;
}

void Question::forEachLanding(
    function_ref<void(StringRef, Node, ArrayRef<Node>)> Visit) {
  SourceLoc Loc = translate(At.value().loc());
  if (!Loc)
    return;
  for (const Inspection::Run &Run : inspection().runs())
    for (const auto &Finished : Run.Documents) {
      SmallVector<Node, 8> Keys;
      findLandings(Finished.second, Loc, Keys, [&] {
        Visit((Run.Profile.empty() ? "" : "profile " + Run.Profile + ", ") +
                  Finished.first,
              Finished.second, Keys);
      });
    }
}

bool Question::mayHaveLostSecret() const {
  StringRef Buffer = Files.World.Buffers[File.Real];
  return At.Mended != Buffer && Buffer.contains("Secret") &&
         llvm::any_of(At.keys(), [](StringRef Key) {
           return Key == "data" || Key == "stringData";
         });
}

bool Question::isInSecret() {
  Secrecy Place;
  for (size_t I = 0; I != At.Trail.size(); ++I)
    Place = (I ? Place.under(At.Trail[I].Key) : Place).at(At.Trail[I].Value);
  bool IsHidden = Place.isHidden() || mayHaveLostSecret();

  // A patch need not say what kind of object it is for.
  SmallVector<StringRef, 8> Keys = At.keys();
  for (size_t I = 1; I < Keys.size(); ++I)
    if (Keys[I - 1] == "patch" &&
        (Keys[I] == "data" || Keys[I] == "stringData")) {
      Node Kind = At.Trail[I - 1].Value.lookup("match").lookup("kind");
      IsHidden |=
          !Kind.isString() || Kind.hasTag() || Kind.getString() != "ConfigMap";
    }
  forEachLanding([&](StringRef, Node Value, ArrayRef<Node> Path) {
    Secrecy Landed;
    for (Node Key : Path) {
      Landed = Landed.at(Value).under(Key);
      Value = childUnder(Value, Key);
    }
    IsHidden |= !Landed.mask(machine().Memory, Value).isSame(Value);
  });
  return IsHidden;
}

//===--- Explaining -------------------------------------------------------===//

namespace {
/// Gathers what explainers say, leaving out what has been said already.
struct Teller {
  /// \p Heading starts the text of \p Why.
  void add(StringRef Heading, const Explainer &Why) {
    if (Why.Text.empty() ||
        !Said.insert(Why.Text.substr(Heading.size())).second)
      return;
    llvm::append_range(All.Places, Why.Places);
    if (Said.size() <= MostTold)
      All.Text += Why.Text;
    else if (Said.size() == MostTold + 1)
      All.Text += "…\n";
  }

  Explanation All;
  llvm::StringSet<> Said;
};
} // namespace

Explanation Question::explain(ArrayRef<Node> Keys) {
  Machine &M = machine();
  Teller Result;
  bool IsSecret = isInSecret();
  for (const Viewpoint &View : viewpoints())
    attempt(M, Restraint::None, [&] {
      Explainer Why(M, Path::parse(formatPath(Keys)), /*ShowSecrets=*/false);
      Why.HidesAll = IsSecret;
      Why.explain(View.Heading,
                  *scopeWith(*View.Names, Keys[0].getString()).Environment,
                  [&](Node Value) { return stripTags(M.Memory, Value); });
      Result.add(View.Heading, Why);
    });
  return Result.All;
}

/// Whether a tag around \p At binds names, which no viewpoint has.
static bool isUnderBinder(const Cursor &At) {
  return llvm::any_of(At.Trail, [](const Cursor::Step &Next) {
    return !findLabel(Next.Value.tag(), "for").Text.empty() ||
           !findLabel(Next.Value.tag(), "let").Text.empty();
  });
}

Explanation Question::explainName() {
  std::optional<Code> Here = At.code();
  SmallVector<Node, 4> Keys;
  for (StringRef Name : Here ? Here->names() : SmallVector<StringRef, 4>())
    Keys.push_back(Node::string(Name));
  if (Keys.empty() || isUnderBinder(At) || (Here->IsMarker && !isLive()))
    return {};
  return explain(Keys);
}

Explanation Question::explainWritten() {
  if (!At.IsOnKey && !At.IsOnScalar)
    return {};
  // This many keys of the trail lead to the names, if the cursor is among them.
  SmallVector<StringRef, 8> Names = At.keys();
  std::optional<size_t> Depth;
  if (At.Kind == Role::Manifest)
    Depth = manifestPlace().Depth;
  else if (At.Kind == Role::Profile)
    Depth = At.Trail[0].Value.lookup("env").isObject();
  else if (At.Kind == Role::BuildFile && Names.size() > 1 && Names[1] == "env")
    Depth = 2;
  if (Depth) {
    SmallVector<Node, 8> Keys;
    for (size_t I = *Depth + 1; I < At.Trail.size(); ++I)
      Keys.push_back(At.Trail[I].Key);
    return Keys.empty() || !Keys[0].isString() ? Explanation() : explain(Keys);
  }

  Teller Result;
  forEachLanding([&](StringRef Heading, Node Document, ArrayRef<Node> Keys) {
    if (Keys.empty() || Result.Said.size() > MostTold)
      return;
    Explainer Why(machine(), Path::parse(formatPath(Keys)),
                  /*ShowSecrets=*/false);
    Why.HidesAll = mayHaveLostSecret();
    Why.explain(Heading, Document);
    Result.add(Heading, Why);
  });
  return Result.All;
}

std::optional<Node> Question::evaluate(StringRef Live, const Viewpoint &View) {
  if (isUnderBinder(At))
    return std::nullopt;
  Machine &M = machine();
  Node Value, Written = M.makeString(Live);
  Attempt Run = attempt(M, Restraint::None, [&] {
    Cell Nowhere{nullptr, &makeDocumentScope(M, *View.Names)};
    Value = force(
        M, makeCellBeside(M, Nowhere, lowerEval(M, Written, {.Live = true})));
  });
  if (Run.Error)
    return std::nullopt;
  return Run.isDone() ? Value : Node::absent();
}
