//===- Affected.cpp - The components that a change affects ----------------===//

#include "Changes/Dependencies.h"
#include "Changes/FileChanges.h"
#include "Changes/SameSource.h"
#include "tony/IR/NodeUtils.h"

#include <set>

using namespace tony;
using namespace tony::stack;

namespace {

/// One line of the result.
struct Affected {
  Snapshot *Tree;
  Member *Who;
  SmallVector<std::string, 2> Reasons;
  size_t Wave = 0;
  std::string Slug = {};

  bool isDeleted() const { return startsWith(Reasons[0], "deleted"); }
};

class Comparison {
public:
  Comparison(Machine &M, FileCache &Cache, const StackOptions &Options,
             const ChangeOptions &Change);

  Node result();

private:
  void readOld(FileCache &Cache, const Checkout &Given);
  void checkFilters();
  bool isChosen(const Member &Who) const;
  bool isIgnored(const Member &Who);
  template <typename Fn> auto inOld(Fn Work);

  SmallVector<std::string, 2> reasonsFor(Member &Now, SameSource &Untouched);
  bool sectionDiffers(Member &Before, Member &Now, StringRef Name);
  bool watchedPathsDiffer(Node Dependencies, ArrayRef<Node> DependsOn,
                          StringRef Kind);
  void findChanged();
  void findDeleted();
  void addDependents();
  Node entryFor(const Affected &Line);

  Machine &M;
  const StackOptions &Options;
  const ChangeOptions &Change;
  Snapshot New;
  FileChanges Files;
  Checkout Place;
  std::optional<Snapshot> Old;
  /// Whether the called modules, and the module itself, differ; by type and
  /// module.
  std::map<std::pair<StringRef, std::string>, std::pair<bool, bool>> Modules;
  /// The names of the stacks of both trees.
  std::set<std::string> StackNames;
  std::vector<Affected> Lines;
};

} // namespace

/// Both trees are read whole, since a filter that hid a component of one would
/// make it look new or deleted.
static StackOptions unfiltered(StackOptions Options) {
  Options.StackNames.clear();
  Options.Components.clear();
  Options.Type.reset();
  Options.RefusesDisputes = true;
  return Options;
}

Comparison::Comparison(Machine &M, FileCache &Cache,
                       const StackOptions &Options, const ChangeOptions &Change)
    : M(M), Options(Options), Change(Change),
      New(M, Cache, unfiltered(Options)), Files(M, New.Manifests.Files) {
  if (!New.Manifests.isFrozen())
    throw UsageFailure(
        Options.OfflineFlag + " needs the whole project, but '" +
        Options.Input +
        "' is a part of one; -s and -component choose what is listed");
  if (Change.Old)
    readOld(Cache, *Change.Old);
  checkFilters();
}

/// Runs \p Work, which reads the older tree, and says so in its errors.
template <typename Fn> auto Comparison::inOld(Fn Work) {
  try {
    return Work();
  } catch (Failure &Error) {
    Error.note("while reading '" +
               (Place.Revision.empty() ? Place.Folder : Place.Revision) +
               "' to compare with it");
    throw;
  }
}

void Comparison::readOld(FileCache &Cache, const Checkout &Given) {
  const Project &Config = New.Eval.Config;
  Place = Given;
  // The project file may lie above the base path, or below it.
  if (Place.Of.empty())
    Place.Of = !Config.File.empty() &&
                       New.Manifests.Files.pathUnder(folderOf(Config.File),
                                                     Config.BasePath)
                   ? folderOf(Config.File).str()
                   : Config.BasePath;
  StackOptions Earlier = unfiltered(Options);
  Earlier.From = &Place;
  // What was wrong with the older tree can no longer be mended.
  Attempt Read = attempt(M, Restraint::None, [&] {
    inOld([&] { Old.emplace(M, Cache, std::move(Earlier)); });
  });
  Read.Warnings.clear();
  Read.replay(M);
  Host &World = M.Run.World;
  if (World.realPath(Old->Eval.Config.StacksFolder) ==
          World.realPath(Config.StacksFolder) &&
      World.realPath(Place.Folder) != World.realPath(Place.Of))
    fail("both trees read their stacks from '" + Config.StacksFolder +
         "', so no change to them could be found");
}

void Comparison::checkFilters() {
  std::set<StringRef> Names, Types{"terraform", "helmfile", "packer"};
  std::set<const Manifest *> Manifests;
  for (Snapshot *Tree : {&New, Old ? &*Old : &New})
    for (const Member &Next : Tree->Members) {
      StackNames.insert(Next.Stack);
      Names.insert(Next.Of->Name);
      Types.insert(Next.Of->Type);
      Manifests.insert(&Next.Of->Owner);
    }
  auto Require = [](StringRef What, StringRef Name, const auto &Known) {
    SmallVector<StringRef> All(Known.begin(), Known.end());
    if (!llvm::is_contained(All, Name))
      fail("there is no " + What + " '" + Name + "'" + didYouMean(Name, All));
  };
  for (const std::string &Name : Options.StackNames)
    if (llvm::none_of(Manifests, [&](const Manifest *File) {
          return namesManifest(Name, *File);
        }))
      Require("stack", Name,
              New.Eval.mayHoldSecrets() && !StackNames.count(Name)
                  ? std::set<std::string>()
                  : StackNames);
  for (const std::string &Name : Options.Components)
    Require("component", Name, Names);
  if (Options.Type)
    Require("type of component", *Options.Type, Types);
}

bool Comparison::isChosen(const Member &Who) const {
  auto NamesStack = [&](const std::string &Name) {
    return StackNames.count(Name) ? Name == Who.Stack
                                  : namesManifest(Name, Who.Of->Owner);
  };
  return (Options.StackNames.empty() ||
          llvm::any_of(Options.StackNames, NamesStack)) &&
         (Options.Components.empty() ||
          llvm::is_contained(Options.Components, Who.Of->Name)) &&
         (!Options.Type || Who.Of->Type == *Options.Type);
}

/// Whether git ignores the manifest of \p Who.
bool Comparison::isIgnored(const Member &Who) {
  if (Place.Ignored.empty())
    return false;
  std::string Path = New.Manifests.Files.absolute(Who.Of->Owner.Path) + "/";
  return llvm::any_of(Place.Ignored, [&](const std::string &Ignored) {
    return startsWith(Path, Ignored + "/");
  });
}

//===--- Reasons ----------------------------------------------------------===//

/// False only if the section \p Name of \p Own is sure to have its default.
static bool mayBeSet(Instance &Own, StringRef Name) {
  auto IsWritten = [&](StringRef Key) {
    Node Top = Own.Of->Owner.Value;
    auto Has = [&](Node Scope) { return !isMissing(Scope.lookup(Key)); };
    return Has(Top) || Has(Top.lookup(Own.Of->Type)) || Has(Own.Of->Body) ||
           Has(Own.overrides()) ||
           llvm::any_of(Own.bases(),
                        [&](const Component *Base) { return Has(Base->Body); });
  };
  if (Name.contains("backend"))
    return IsWritten("backend_type") || IsWritten("remote_state_backend_type");
  // The project file has a part in these.
  return Name == "env" || Name == "settings" || Name == "command" ||
         IsWritten(Name);
}

bool Comparison::sectionDiffers(Member &Before, Member &Now, StringRef Name) {
  if (!mayBeSet(New.instanceOf(Now), Name) &&
      !mayBeSet(Old->instanceOf(Before), Name) && !Options.Settings)
    return false;

  Node Value = New.section(Now, Name), Earlier;
  // A section that used to fail has changed.
  return !attempt(M, Restraint::None,
                  [&] { Earlier = Old->section(Before, Name); })
              .isDone() ||
         !equalNodes(Earlier, Value);
}

/// \p Kind is `file` or `folder`.
bool Comparison::watchedPathsDiffer(Node Dependencies, ArrayRef<Node> DependsOn,
                                    StringRef Kind) {
  SmallVector<Node> Patterns = itemsOf(Dependencies.lookup(Kind.str() + "s"));
  for (Node Entry : itemsOf(Dependencies.lookup("components")))
    if (Node Given = Entry.lookup("kind");
        Given.isString() && Given.getString() == Kind)
      Patterns.push_back(Entry.lookup("path"));
  for (Node Entry : DependsOn)
    Patterns.push_back(Entry.lookup(Kind));
  if (Patterns.empty())
    return false;
  FileChanges::Twins Roots{Old->Eval.Config.BasePath, New.Eval.Config.BasePath};
  return llvm::any_of(Patterns, [&](Node Pattern) {
    if (!Pattern.isString() || Pattern.empty())
      return false;
    // An absolute path would name the same file for both trees.
    std::string Steps = Pattern.getString().str();
    if (Steps[0] == '/')
      Steps = relativePath(New.Manifests.Files.absolute(Roots.second), Steps);
    return locating(Pattern.loc(),
                    [&] { return Files.matchesDiffer(Roots, Steps); });
  });
}

SmallVector<std::string, 2> Comparison::reasonsFor(Member &Now,
                                                   SameSource &Untouched) {
  Member *Before = Old->find(Now.Stack, Now.Of->Type, Now.Of->Name);
  if (!Before)
    return {"stack.metadata"};
  SmallVector<std::string, 2> Reasons;
  bool IsSame = Untouched.holdsFor(*Before->Of, *Now.Of);
  if (!IsSame && sectionDiffers(*Before, Now, "metadata"))
    Reasons.emplace_back("stack.metadata");

  Instance &Own = New.instanceOf(Now);
  auto [Known, IsNew] =
      Modules.try_emplace({Now.Of->Type, Own.text(Field::Module)});
  if (IsNew) {
    FileTree &Paths = New.Manifests.Files;
    std::string Module = Own.modulePath();
    FileChanges::Twins Folders{Paths.join(Old->Eval.Config.BasePath, Module),
                               Paths.join(New.Eval.Config.BasePath, Module)};
    Known->second = {Files.calledModulesDiffer(Folders), Files.differ(Folders)};
  }
  auto [CalledDiffer, OwnDiffers] = Known->second;
  std::string OldModule;
  if (!IsSame)
    attempt(M, Restraint::None,
            [&] { OldModule = Old->instanceOf(*Before).modulePath(); });
  if (CalledDiffer)
    Reasons.emplace_back("component.module");
  if (OwnDiffers || (!IsSame && OldModule != Own.modulePath()))
    Reasons.emplace_back("component");

  for (StringRef Name : llvm::drop_begin(ComparedSections))
    if (!IsSame && sectionDiffers(*Before, Now, Name))
      Reasons.push_back("stack." + Name.str());
  Node Dependencies = mayBeSet(Own, "dependencies") || Options.Settings
                          ? New.section(Now, "dependencies")
                          : Node::null();
  SmallVector<Node> DependsOn = dependsOnEntries(New, Now);
  for (StringRef Kind : {"file", "folder"})
    if (watchedPathsDiffer(Dependencies, DependsOn, Kind))
      Reasons.emplace_back(Kind);
  return Reasons;
}

void Comparison::findChanged() {
  SameSource Untouched(Old->Eval, New.Eval);
  Checkpoint Errors(M);
  for (Member &Now : New.Members)
    Errors.run([&] {
      if ((!Change.Dependents && !isChosen(Now)) || New.isDisabled(Now) ||
          isIgnored(Now))
        return;
      if (auto Reasons = reasonsFor(Now, Untouched); !Reasons.empty())
        Lines.push_back({&New, &Now, std::move(Reasons)});
    });
  Errors.pass();
}

void Comparison::findDeleted() {

  for (Member &Before : Old->Members) {
    const Component &C = *Before.Of;
    // One that has become abstract is no member, but is not deleted either.
    if (!New.find(Before.Stack, C.Type, C.Name) &&
        !New.Eval.Names.namesakes(C.Type, C.Name).ByStack.count(Before.Stack))
      Lines.push_back(
          {&*Old,
           &Before,
           {New.Selected.Stacks.count(Before.Stack) ? "deleted"
                                                    : "deleted.stack"}});
  }
}

void Comparison::addDependents() {
  std::vector<Member> &Members = New.Members;
  SmallVector<size_t> Changed;
  std::vector<bool> Listed(Members.size());
  for (const Affected &Line : Lines)
    if (!Line.isDeleted())
      Listed[Changed.emplace_back(Line.Who - Members.data())] = true;
  for (size_t I = 0; !Old && I != Members.size(); ++I)
    if (isChosen(Members[I]))
      Changed.push_back(I);
  if (!Old && Changed.empty())
    fail("there is no component '" + Options.Components[0] +
         "' in what -s and -type choose");

  DependencyGraph Graph(New);
  std::vector<bool> Reached = Graph.dependentsOf(Changed);

  for (size_t I : Changed)
    Reached[I] = false;
  for (size_t I = 0; I != Members.size(); ++I)
    if (Reached[I] && !isIgnored(Members[I])) {
      Listed[I] = true;
      Lines.push_back({&New, &Members[I], {"dependent"}});
    }
  std::vector<size_t> Waves = Graph.waves(Listed);
  for (Affected &Line : Lines)
    if (!Line.isDeleted())
      Line.Wave = Waves[Line.Who - Members.data()];
}

//===--- The result -------------------------------------------------------===//

Node Comparison::entryFor(const Affected &Line) {
  const Component &C = *Line.Who->Of;
  ObjectBuilder Result;
  if (Change.Matrix)
    Result.set("stack", M.makeString(Line.Who->Stack));
  Result.set("component", Node::string(C.Name));
  if (!Change.Matrix)
    Result.set("component_type", Node::string(C.Type));
  Result.set("component_path",
             M.makeString(Line.Tree->instanceOf(*Line.Who).modulePath()));
  if (Change.Matrix) {
    Result.set("component_type", Node::string(C.Type));
  } else {
    SmallVector<Node> Reasons;
    for (const std::string &Reason : Line.Reasons)
      Reasons.push_back(M.makeString(Reason));
    Result.set("stack", M.makeString(Line.Who->Stack));
    Result.set("stack_slug", M.makeString(Line.Slug));
    Result.set("affected", Reasons[0]);
    Result.set("affected_all", makeArray(M.Memory, Reasons));
  }
  if (Line.isDeleted())
    Result.set("deleted", Node::boolean(true));
  if (Change.Dependents)
    Result.set("wave", Node::integer(int64_t(Line.Wave)));
  return Result.finish(M.Memory);
}

Node Comparison::result() {
  if (Old) {
    findChanged();
    findDeleted();
  }
  if (Change.Dependents)
    addDependents();
  llvm::erase_if(Lines, [&](const Affected &Line) {
    return (Old && !isChosen(*Line.Who)) || (Change.Matrix && Line.isDeleted());
  });
  for (Affected &Line : Lines)
    Line.Slug =
        withoutSlashes(Line.Who->Stack + "-" + Line.Who->Of->Name.str());
  llvm::stable_sort(Lines, [](const Affected &A, const Affected &B) {
    return std::tie(A.Wave, A.Slug) < std::tie(B.Wave, B.Slug);
  });
  std::vector<Node> Entries;
  Entries.reserve(Lines.size());
  for (const Affected &Line : Lines)
    Entries.push_back(entryFor(Line));
  Node List = makeArray(M.Memory, Entries);
  return Change.Matrix
             ? makeObject(M.Memory, Entry{Node::string("include"), List})
             : List;
}

Node tony::listAffected(Machine &M, FileCache &Files,
                        const StackOptions &Options,
                        const ChangeOptions &Change) {
  M.AddsSlots = false;
  return Comparison(M, Files, Options, Change).result();
}
