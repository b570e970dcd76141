//===- InnerBuilds.cpp - A build as a source of another -------------------===//

#include "InnerBuilds.h"
#include "BuildFiles.h"
#include "Checks.h"
#include "EntryValues.h"
#include "tony/Build/Environment.h"
#include "tony/Build/Kustomize.h"
#include "tony/IR/Lint.h"
#include "tony/IR/Locating.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Link/LinkPasses.h"
#include "tony/Link/Record.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"
#include "tony/VM/History.h"

#include "llvm/Support/Path.h"

using namespace tony;

namespace path = llvm::sys::path;

StringRef tony::rootOfInnerBuild(StringRef Path, CompiledBuild Code) {
  return path::filename(Path) == Code.fileName() ? path::parent_path(Path)
                                                 : Path;
}

static std::shared_ptr<Build> compileInnerBuild(Machine &M,
                                                BuildContext &Context,
                                                StringRef Named,
                                                StringRef Shown) {
  if (Context.Files.kindOf(Named) == FileKind::Missing)
    fail("the build '" + Shown + "' does not exist");
  std::string Path = findBuildFile(M.Run.World, Named);
  requirePath(M.Run, Path, "the build '" + Shown + "'");
  // The same file has another root if it is reached through a link.
  std::shared_ptr<Build> &Known = Context.InnerBuilds[joinPath(
      M.Run.World.realPath(path::parent_path(Path)), path::filename(Path))];
  if (Known)
    return Known;
  Attempt Compiling = attempt(M, Restraint::None, [&] {
    const SourceFile &File = Context.Files.open(M, Path, Shown);
    Node Written = readBuildFile(M, Context.Files, File);
    Known = std::make_shared<Build>(
        Context, compileBuild(M, File, Written, &Context.Threads),
        path::parent_path(Path));
  });
  if (!Compiling.isDone())
    Compiling.replay(M);
  Known->Warnings = std::move(Compiling.Warnings);
  return Known;
}

Build &tony::loadInnerBuild(Machine &M, Build &Outer, const WrittenPath &Path) {
  return *locating(Path.Range, [&] {
    BuildContext &Context = Outer.Context;
    std::string Key = tableKeyOf(Path.Value), Named = Outer.resolve(Key);
    requirePath(M.Run, Named, "the build '" + Path.Shown + "'");
    if (std::shared_ptr<Build> Known = Context.InnerBuilds.lookup(Named))
      return Known;
    Context.Files.requireUnfrozen();
    std::shared_ptr<Build> Loaded;
    if (CompiledBuild Stored{Outer.Builds.Stored.lookup(Key)};
        Stored.Tree.isAbsent()) {
      Loaded = compileInnerBuild(M, Context, Named, Path.Shown);
    } else {
      Loaded = std::make_shared<Build>(Context, Stored,
                                       rootOfInnerBuild(Named, Stored));
      Loaded->Warnings = attempt(M, Restraint::None, [&] {
                           replay(M, Stored.Tree.lookup("said"));
                         }).Warnings;
    }
    return Context.InnerBuilds[Named] = Loaded;
  });
}

static void refuseCycle(Machine &M, const BuildUse &Use) {
  auto FileOf = [](const BuildUse &U) {
    return U.Of.resolve(U.Of.Code.fileName());
  };
  std::string Chain = FileOf(Use);
  uint64_t Depth = 0;
  for (const BuildUse *Next = Use.Outer; Next; Next = Next->Outer) {
    Chain.insert(0, FileOf(*Next) + " -> ");
    // The outermost build, and one of a .tbc file, are not those of the cache.
    bool IsSame = &Next->Of == &Use.Of ||
                  (Next->Of.Code.fileName() == Use.Of.Code.fileName() &&
                   M.Run.World.status(Next->Of.Root).Identity ==
                       M.Run.World.status(Use.Of.Root).Identity &&
                   M.Run.World.realPath(Next->Of.Root) ==
                       M.Run.World.realPath(Use.Of.Root));
    if (IsSame)
      fail(Use.Entry, "a build reaches itself, in the cycle " + Chain);
    ++Depth;
  }
  if (Depth > M.Run.Max.ImportDepth)
    fail(Use.Entry, "builds nest more than " + Twine(M.Run.Max.ImportDepth) +
                        " deep; -max-imports sets the limit");
}

/// Returns the `env:` of \p Body as data, or Absent. In a dry run, a value that
/// needs an effect goes on waiting, so that what depends on it stays unknown.
static Node evaluateLayer(Machine &M, const EntryValues &Values, Node Body,
                          bool IsDryRun) {
  Node Written = Body.lookup("env");
  if (Written.isAbsent() || Written.isNull())
    return Node::absent();
  if (M.Run.Explains)
    Written = trace(M.Memory, Written, {.Label = "entry", .IsPassedIn = true});
  if (IsDryRun && Written.isObject() && !Written.hasCode())
    return mapChildren(M.Memory, Written, [&](Node Value, size_t) {
      attempt(M, Restraint::NoEffects, [&] { Value = Values.evaluate(Value); });
      return Value;
    });
  Node Layer = requireKind(Values.evaluate(Written), Kind::Object, "'env'",
                           Written.loc());
  if (Layer.hasTag() || !equalNodes(stripTags(M.Memory, Layer), Layer))
    fail(Written.loc(), "the 'env' of a build source is data, so it can hold "
                        "no tag but an eval tag");
  return Layer;
}

static std::vector<Document>
run(Machine &M, Build &Inner, EnvironmentLayers &Layers, const BuildUse &Use) {
  LinkedBuild Linked =
      linkBuild(M, Inner, linkEnvironment(M, Layers.complete(), Inner.Root),
                nullptr, &Use);
  std::vector<Document> Documents = readSources(M, Linked);
  Layers.warnOfUnusedNames(&Linked, Documents);
  addFinishingSteps(Linked);
  if (Linked.hasRules())
    Linked.Steps.push_back(makeRuleStep(Linked, {}));
  runSteps(M, Inner.Context.Threads, Linked.Steps, Documents);
  return Documents;
}

void tony::runInnerBuild(Machine &M, const LinkedBuild &Outer,
                         const LinkedSource &Source, Reachability *DryRun,
                         std::vector<Document> &Documents) {
  EntryValues Values(M, *Source.Names);
  SmallVector<WrittenPath, 2> Profiles = Values.texts(Source.Body, "profile");
  Node Layer = evaluateLayer(M, Values, Source.Body, DryRun);
  SourceRange Entry = Source.Place.Range;
  WarningPolicy Policy;
  Attempt Run = attempt(M, Restraint::None, [&] {
    Build &Inner = loadInnerBuild(M, Outer.Of, Source.Place);
    Policy.LintsOff = Inner.Code.lintsOff();
    llvm::append_range(M.Warnings, Inner.Warnings);
    BuildUse Use{Inner, &Outer.Use, Entry, Outer.Use.All};
    refuseCycle(M, Use);
    if (isKustomization(Inner.Code) && (!Profiles.empty() || !Layer.isAbsent()))
      fail(Entry, "a kustomization has no environment, so it takes no "
                  "'profile' or 'env'");
    EnvironmentLayers Layers(M, Inner, Profiles, Layer);
    if (!DryRun) {
      for (const Document &D : run(M, Inner, Layers, Use))
        Documents.push_back(
            {.Value = D.Value, .Start = D.Start, .Source = D.Source});
      return;
    }
    Reachability Reached(M);
    reachBuild(Reached, Inner, Layers.complete(), /*OnlyEnvironment=*/false,
               &Use);
    for (EffectUse &Effect : Reached.effects()) {
      Effect.Through.push_back(Entry);
      DryRun->reach(std::move(Effect));
    }
  });

  const SourceFile *OuterFile = M.Run.Sources.fileOf(Entry.Loc);
  auto Explain = [&](Diagnostic &D) {
    if (OuterFile && (!OuterFile->contains(D.Range.Loc) || !D.Notes.empty()))
      D.note(Entry, "in the build that this source uses");
  };
  llvm::erase_if(Run.Warnings,
                 [&](const Diagnostic &D) { return !Policy.shows(D); });
  llvm::for_each(Run.Warnings, Explain);
  if (Run.Error) {
    Explain(*Run.Error);
    llvm::for_each(Run.Error->Later, Explain);
  }
  Run.replay(M);
}
