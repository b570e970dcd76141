//===- Catalog.cpp - The manifests of one project -------------------------===//

#include "Load/Catalog.h"

using namespace tony;
using namespace tony::stack;

Catalog::Catalog(Machine &M, FileCache &Cache, const StackOptions &Options)
    : Files(M, Cache, Options.Input, !Options.DryRun),
      Code(M, {.OfflineFlag = Options.OfflineFlag}),
      Config(Code, Files, Options), Load{M,
                                         Code,
                                         Files,
                                         Config,
                                         Cache.addTable(),
                                         Cache.addTable(),
                                         Options.Threads},
      Imports(Load) {}

void Catalog::requireUnfrozen() const {
  if (Frozen)
    throw Handoff{Handoff::Unfinished};
}

const Manifest &Catalog::manifestAt(StringRef Path, bool IsArgument) {
  if (const Manifest *Known = ByPath.lookup(Path))
    return *Known;
  requireUnfrozen();
  const Manifest &New =
      Manifests.emplace_back(Load, Imports,
                             IsArgument ? Files.openArgument(Path)
                                        : Files.open(Path, {}, "a manifest"));
  ByPath[Path] = &New;
  return New;
}

ArrayRef<std::string> Catalog::topLevelPaths() {
  if (TopLevel)
    return *TopLevel;
  requireUnfrozen();
  std::vector<std::string> Paths =
      Files.glob(Config.StacksFolder, "**/*.{yaml,yml,yaml.tmpl,yml.tmpl}");
  std::vector<PathGlob> Included(Config.Included.begin(),
                                 Config.Included.end()),
      Excluded(Config.Excluded.begin(), Config.Excluded.end());
  llvm::erase_if(Paths, [&](const std::string &Path) {
    std::string Steps =
        Files.pathUnder(Config.StacksFolder, Path).value_or(Path);
    auto Matches = [&](const PathGlob &Glob) {
      return Glob.matches(Steps) || Glob.matches(withoutExtension(Steps));
    };
    return Path == Config.File || llvm::none_of(Included, Matches) ||
           llvm::any_of(Excluded, Matches);
  });
  return TopLevel.emplace(std::move(Paths));
}
