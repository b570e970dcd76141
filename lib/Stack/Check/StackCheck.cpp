//===- StackCheck.cpp - A project of stacks, for a check and an editor ----===//

#include "Check/FileChecks.h"
#include "Eval/Partial.h"
#include "Eval/Result.h"
#include "Jobs/Validation.h"
#include "Load/Include.h"
#include "tony/Stack/Check.h"
#include "tony/VM/Attempt.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tony;
using namespace tony::stack;

struct StackCheck::Parts {
  Parts(Machine &M, FileCache &Files, StackOptions Given)
      : M(M), Files(Files), Options(std::move(Given)),
        Manifests(M, Files, Options), Eval(M, Manifests, Options) {
    if (std::string Path = tidy(Options.Input); Manifests.Files.isFile(Path))
      Lone = Path;
  }

  ArrayRef<std::string> topLevelPaths() {
    return Lone ? ArrayRef<std::string>(*Lone) : Manifests.topLevelPaths();
  }

  /// Loads the top-level manifests that are, or that import, a file at or under
  /// \p Focus. Returns those that have no error.
  std::vector<const Manifest *> load(StringRef Focus);
  void checkComponent(const Component &C);
  std::string tidy(StringRef Path) const {
    return Manifests.Files.join(".", Path);
  }

  Machine &M;
  FileCache &Files;
  StackOptions Options;
  Catalog Manifests;
  Evaluation Eval;
  /// The input, if that is one manifest.
  std::optional<std::string> Lone;
  /// The first component with each stack, type and name.
  std::map<std::tuple<std::string, StringRef, StringRef>, const Component *>
      Defined;
  /// The components that are neither abstract nor disabled.
  std::vector<Instance *> Active;
};

StackCheck::StackCheck(Machine &M, FileCache &Files, StackOptions Options) {
  M.AddsSlots = false;
  // The project file may need a variable to say where the stacks are.
  llvm::SaveAndRestore<EffectSet> Allow(M.Run.LeftOut,
                                        M.Run.LeftOut & ~OSEnvEffect);
  Own = std::make_unique<Parts>(M, Files, std::move(Options));
}

StackCheck::~StackCheck() = default;

bool StackCheck::hasManifests() { return !Own->topLevelPaths().empty(); }

std::vector<const Manifest *> StackCheck::Parts::load(StringRef Focus) {
  auto IsInFocus = [&](StringRef Path) {
    return Focus.empty() || Manifests.Files.pathUnder(Focus, Path);
  };
  auto PointsIntoFocus = [&](SourceRange Range) {
    const SourceFile *File = M.Run.Sources.fileOf(Range.Loc);
    return File && IsInFocus(File->Name);
  };
  std::vector<const Manifest *> Loaded;
  for (const std::string &Path : topLevelPaths()) {
    const Manifest *File = nullptr;
    Attempt Loading = attempt(M, Restraint::None, [&] {
      File = &Manifests.manifestAt(Path, /*IsArgument=*/Lone.has_value());
    });
    bool IsWanted = IsInFocus(Path);
    if (File && !IsWanted)
      File->Tree.forEachLayer(
          [&](const Layer &Next) { IsWanted |= IsInFocus(Next.Path); });
    if (Loading.Error)
      IsWanted |= PointsIntoFocus(Loading.Error->Range) ||
                  llvm::any_of(Loading.Error->Notes, [&](const auto &Note) {
                    return PointsIntoFocus(Note.Range);
                  });
    // A shared file gives its warnings only once, to whichever manifest is
    // first.
    llvm::erase_if(Loading.Warnings, [&](const Diagnostic &D) {
      return !IsWanted && !PointsIntoFocus(D.Range);
    });
    Loading.keepWarnings(M);
    if (IsWanted && goOnAfter(M, [&] { Loading.replay(M); }))
      Loaded.push_back(File);
  }
  return Loaded;
}

void StackCheck::Parts::checkComponent(const Component &C) {
  // Making the instance finds its bases, which is all that an abstract one
  // needs.
  Instance &Own = Eval.plainInstance(C);
  if (C.isAbstract())
    return;
  goOnAfter(M, [&] {
    auto [First, IsNew] =
        Defined.try_emplace({Own.text(Field::Stack), C.Type, C.Name}, &C);
    if (!IsNew)
      if (std::optional<Failure> Dispute =
              disputeBetween(Eval, *First->second, C))
        throw Failure(*Dispute);
  });
  bool IsIdle = Own.isDisabled();
  if (!IsIdle)
    Active.push_back(&Own);
  outputOf(M, {}, [&](Field F) {
    return IsIdle
               ? partialValue(Eval, Own.field(F), Withholding::OtherComponents,
                              [](Cell &) { return Node::null(); })
               : finalValue(M, Own.field(F));
  });
}

void StackCheck::run(StringRef Given) {
  Machine &M = Own->M;
  Catalog &Manifests = Own->Manifests;
  std::string Focus = Given.empty() ? "" : Own->tidy(Given);
  if (Focus == Manifests.project().File)
    Focus.clear();
  std::vector<const Manifest *> Loaded = Own->load(Focus);

  std::vector<std::string> Paths =
      Own->Lone ? std::vector{*Own->Lone}
                : Manifests.Files.glob(Manifests.project().StacksFolder,
                                       "**/*.{yaml,yml,yaml.tmpl,yml.tmpl}");
  llvm::erase_if(Paths, [&](const std::string &Path) {
    return Path == Manifests.project().File ||
           (!Focus.empty() && !Manifests.Files.pathUnder(Focus, Path));
  });
  llvm::SetVector<const Layer *> Layers;
  for (const Manifest *File : Loaded)
    File->Tree.forEachLayer([&](const Layer &Next) { Layers.insert(&Next); });
  for (const Layer *Next : Layers)
    Paths.push_back(Next->Path.str());
  checkFiles(Manifests, Paths);

  for (const Manifest *File : Loaded)
    File->forEachComponent(std::nullopt, [&](const Component &C) {
      goOnAfter(M, [&] { Own->checkComponent(C); });
    });
  if (Own->Lone && !Loaded.empty() && Loaded[0]->isLayeredDocument())
    goOnAfter(M, [&] {
      finalValue(M, Own->Eval.newInstance(Loaded[0]->Value).root());
    });
  validateInstances(Own->Eval, Own->Files, Own->Active);
}

//===--- For an editor ----------------------------------------------------===//

void StackCheck::forEachComponent(
    StringRef File, StringRef Type, StringRef Name,
    function_ref<bool(StringRef, Scope &)> Visit) {
  Machine &M = Own->M;
  std::string Path = Own->tidy(File);
  bool GoesOn = true;
  for (const Manifest *Top : Own->load(Path)) {
    const Layer *Written = nullptr;
    Top->Tree.forEachLayer([&](const Layer &Next) {
      Written = Next.Path == Path ? &Next : Written;
    });
    const std::deque<Layer> &All = Own->Manifests.layers();
    uint32_t Position =
        llvm::find_if(All, [&](const Layer &L) { return &L == Written; }) -
        All.begin() + 1;

    auto Offer = [&](const Component &C) {
      auto IsNamed = [&](const Component *Next) { return Next->Name == Name; };
      Instance &Data = Own->Eval.plainInstance(C);
      if (Name.empty() ? C.isAbstract()
                       : !IsNamed(&C) && llvm::none_of(Data.bases(), IsNamed))
        return;
      GoesOn = Visit((Top->ShortPath + ": " + C.Name).str(),
                     Written ? Data.viewFor(Position, /*InLocals=*/false)
                             : *Data.root().Home);
    };
    Top->forEachComponent(std::nullopt, [&](const Component &C) {
      if (GoesOn && (Type.empty() || C.Type == Type))
        goOnAfter(M, [&] { Offer(C); });
    });
    if (!GoesOn)
      return;
  }
}

std::vector<SourceRange>
StackCheck::definitionsOf(StringRef File, StringRef Type, StringRef Name) {
  llvm::SmallSetVector<uint32_t, 4> Offsets;
  auto Search = [&](const Layer &Next) {
    Node OfType = Next.Body.lookup("components").lookup(Type);
    if (!OfType.lookup(Name).isAbsent())
      Offsets.insert(OfType.entries()[OfType.find(Name)].Key.loc().Offset);
  };
  std::vector<const Manifest *> Stacks = Own->load(Own->tidy(File));
  for (const Manifest *Top : Stacks)
    Top->Tree.forEachLayer(Search);
  // The file is in no stack that loads, or it names a component of another.
  if (Offsets.empty())
    llvm::for_each(Own->Manifests.layers(), Search);
  std::vector<SourceRange> Places;
  for (uint32_t Offset : Offsets)
    Places.emplace_back(SourceLoc{Offset}, Name.size());
  return Places;
}

std::vector<std::string> StackCheck::filesOfImport(StringRef File,
                                                   StringRef Written) {
  return Own->Manifests.importer().findFiles(Written, Own->tidy(File)).vec();
}

std::optional<std::string> StackCheck::fileOfInclude(StringRef File,
                                                     StringRef Written) {
  return findInclude(Own->Manifests.Files, Own->Eval.Code.Settings.Root,
                     Written, Own->tidy(File));
}
