//===- FileChanges.cpp - Which files differ between two trees -------------===//

#include "Changes/FileChanges.h"
#include "Changes/ModuleSources.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

static bool isGenerated(StringRef Name) {
  static constexpr StringLiteral Names[] = {".git",
                                            ".terraform",
                                            "terraform.tfstate.d",
                                            ".terraform.tfstate.lock.info",
                                            "backend.tf.json",
                                            "providers_override.tf.json"};
  static constexpr StringLiteral Endings[] = {".tfstate",
                                              ".tfstate.backup",
                                              ".terraform.tfvars.json",
                                              ".helmfile.vars.yaml",
                                              ".packer.vars.json",
                                              ".planfile",
                                              ".planfile.json"};
  return llvm::is_contained(Names, Name) ||
         llvm::any_of(Endings,
                      [&](StringRef Ending) { return endsWith(Name, Ending); });
}

StringRef FileChanges::read(const std::string &Path, Arena &Scratch) {
  requirePath(M.Run, Path, "'" + Path + "'");
  if (M.Run.OnRead)
    M.Run.OnRead(Path);
  llvm::Expected<PaddedText> Bytes =
      M.Run.World.readFile(Path, Scratch, UINT64_MAX);
  check(Bytes.takeError(), "cannot read '" + Path + "': ");
  return Bytes->str();
}

bool FileChanges::compare(const Twins &Paths) {
  checkStack();
  Host &World = M.Run.World;
  FileStatus Old = World.status(Paths.first), New = World.status(Paths.second);
  if (Old.Kind == FileKind::File || New.Kind == FileKind::File) {
    Arena Scratch;
    return Old.Kind != New.Kind || Old.Size != New.Size ||
           read(Paths.first, Scratch) != read(Paths.second, Scratch);
  }
  // Links may lead both trees to one folder, or back to one that is being
  // compared.
  Twins Real{World.realPath(Paths.first), World.realPath(Paths.second)};
  if (Real.first == Real.second || !Entered.insert(Real).second)
    return false;
  auto Leave = llvm::make_scope_exit([&] { Entered.erase(Real); });
  std::set<StringRef> Names;
  for (const std::string *Folder : {&Paths.first, &Paths.second})
    for (const FolderEntry &Next : Files.list(*Folder))
      if (!isGenerated(Next.Name))
        Names.insert(Next.Name);
  return llvm::any_of(
      Names, [&](StringRef Name) { return compare(below(Paths, Name)); });
}

bool FileChanges::differ(const Twins &Paths) {
  if (auto Known = Compared.find(Paths); Known != Compared.end())
    return Known->second;
  return Compared[Paths] = compare(Paths);
}

ArrayRef<std::string> FileChanges::localSources(const std::string &Folder) {
  auto [Known, IsNew] = Sources.try_emplace(Folder);
  if (!IsNew)
    return Known->second;
  for (const FolderEntry &Next : Files.list(Folder)) {
    StringRef Name = Next.Name;
    bool IsJSON = Name.consume_back(".json");
    if (Next.Kind != FileKind::File ||
        !(endsWith(Name, ".tf") || endsWith(Name, ".tofu")))
      continue;
    Arena Scratch;
    StringRef Text = read(Files.join(Folder, Next.Name), Scratch);
    for (std::string &Source : IsJSON ? moduleSourcesInJSON(Text, M.Run.Max)
                                      : moduleSourcesInHCL(Text))
      if (isBesideFile(Source + "/"))
        Known->second.push_back(std::move(Source));
  }
  return Known->second;
}

bool FileChanges::calledModulesDiffer(const Twins &Folders) {
  auto [Known, IsNew] = ModulesCompared.try_emplace(Folders, false);
  if (!IsNew)
    return Known->second;
  Host &World = M.Run.World;
  std::set<std::string> Seen{World.realPath(Folders.second)};
  for (std::vector<Twins> Pending{Folders}; !Pending.empty();) {
    Twins Caller = std::move(Pending.back());
    Pending.pop_back();
    for (const std::string &Source : localSources(Caller.second)) {
      Twins Called = below(Caller, Source);
      if (!Seen.insert(World.realPath(Called.second)).second)
        continue;
      if (differ(Called))
        return Known->second = true;
      Pending.push_back(std::move(Called));
    }
  }
  return false;
}

bool FileChanges::matchesDiffer(const Twins &Roots, StringRef Pattern) {
  if (!isGlob(Pattern))
    return differ(below(Roots, Pattern));
  auto [Known, IsNew] =
      MatchesCompared.try_emplace({Roots, Pattern.str()}, false);
  if (!IsNew)
    return Known->second;
  for (const std::string *Root : {&Roots.first, &Roots.second})
    for (StringRef Ending : {"", "/**"})
      for (const std::string &Path :
           Files.glob(*Root, (Pattern + Ending).str())) {
        // One tree may lie inside the other, and is no part of it.
        const std::string &Other =
            Root == &Roots.first ? Roots.second : Roots.first;
        std::string Steps =
            relativePath(Files.absolute(*Root), Files.absolute(Path));
        if ((Files.pathUnder(*Root, Other) && Files.pathUnder(Other, Path)) ||
            llvm::any_of(llvm::split(Steps, '/'), isGenerated))
          continue;
        if (differ(below(Roots, Steps)))
          return Known->second = true;
      }
  return false;
}
