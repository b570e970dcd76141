//===- Profiles.cpp - The layers that -p names ----------------------------===//

#include "BuildFiles.h"
#include "tony/Link/Record.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace tony;

static constexpr StringLiteral ProfileExtensions[] = {".tony", ".yaml", ".yml",
                                                      ".json"};

static Node compileFile(Machine &M, FileCache &Files, const SourceFile &File) {
  return compileProfile(
      M, Files.reader(M).readOne(File, FormatChoice::forProgram(File.Name)));
}

std::vector<std::string> tony::profileFiles(const Build &B) {
  Host &World = B.Context.Main.Run.World;
  std::vector<std::string> Names;
  if (B.Profiles.Stored.isObject())
    for (Entry E : B.Profiles.Stored.entries())
      Names.push_back(E.name().str());
  std::string Folder = B.resolve("profiles");
  if (World.status(Folder).Kind != FileKind::Folder)
    return Names;
  requirePath(B.Context.Main.Run, Folder, "the folder '" + Folder + "'");
  llvm::Expected<std::vector<FolderEntry>> Entries = World.list(Folder);
  check(Entries.takeError(), "cannot read the folder '" + Folder + "': ");
  for (const FolderEntry &E : *Entries)
    if (E.Kind == FileKind::File && formatOfPath(E.Name) &&
        !llvm::is_contained(Names, E.Name))
      Names.push_back(E.Name);
  return Names;
}

std::vector<std::string> tony::profileNames(const Build &B) {
  std::set<std::string> Names;
  for (StringRef File : profileFiles(B))
    Names.insert(File.rsplit('.').first.str());
  return {Names.begin(), Names.end()};
}

Node tony::profileRecord(Machine &M, Build &B, StringRef File) {
  std::string Path = B.resolve(joinPath("profiles", File));
  requirePath(M.Run, Path, "the profile '" + Path + "'");
  if (Node Known = B.Profiles.find(File); !Known.isAbsent())
    return Known;
  B.Context.Files.requireUnfrozen();
  Node Record = makeRecord(M, [&] {
    return compileFile(M, B.Context.Files, B.Context.Files.open(M, Path, Path));
  });
  return B.Profiles.add(M.Memory, File, Record);
}

Node tony::readProfileArgument(Build &B, StringRef Name) {
  Machine &M = B.Context.Main;
  FileKind Kind = Name == "-" ? FileKind::File : M.Run.World.status(Name).Kind;
  if (Kind == FileKind::File || Kind == FileKind::Other)
    return compileFile(M, B.Context.Files,
                       B.Context.Files.openArgument(M, Name));
  return readProfile(M, B, Name);
}

Node tony::readProfile(Machine &M, Build &B, StringRef Name) {

  std::vector<std::string> Known = profileFiles(B);
  for (StringRef Extension : ProfileExtensions) {
    for (StringRef File : Known)
      if (StringRef Rest = File;
          Rest.consume_front(Name) && Rest.equals_insensitive(Extension))
        return replay(M, profileRecord(M, B, File));
    // A profile in a subfolder is not listed.
    std::string File = (Name + Extension).str();
    if (Name.contains('/') &&
        M.Run.World.status(B.resolve("profiles/" + File)).Kind ==
            FileKind::File)
      return replay(M, profileRecord(M, B, File));
  }
  std::vector<std::string> Names = profileNames(B);
  Failure Error({}, "there is no profile '" + Name + "'" +
                        didYouMean(Name, SmallVector<StringRef>(Names.begin(),
                                                                Names.end())));
  Error.note(Names.empty() ? "the build has no profiles"
                           : "the profiles are: " + llvm::join(Names, ", "));
  throw std::move(Error);
}
