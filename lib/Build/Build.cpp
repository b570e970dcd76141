//===- Build.cpp - A build, in its folder ---------------------------------===//

#include "tony/Build/Build.h"
#include "tony/Build/Kustomize.h"
#include "tony/VM/Effects.h"

using namespace tony;

void BuildContext::warnOfStaleSource(StringRef Path, StringRef Change) const {
  warn(Main.Warnings, {},
       "'" + Path + "' " + Change + " since '" + *RunningTBC +
           "' was compiled");
}

Build::Build(BuildContext &Context, CompiledBuild Code, StringRef Root)
    : Context(Context), Code(Code), Root(Context.Main.Memory.save(Root)),
      Profiles(Context.Files.addTable(Code.storedFiles().profiles(),
                                      /*Volatile=*/false)),
      PatchFiles(Context.Files.addTable(Code.storedFiles().patches())),
      Folders(Context.Files.addTable(Code.storedFiles().folders())),
      Sources(Context.Files.addTable(Code.storedFiles().sources())),
      Builds(Context.Files.addTable(Code.storedFiles().builds(),
                                    /*Volatile=*/false)),
      Schemas(Context.Files.addTable(Code.storedFiles().schemas(),
                                     /*Volatile=*/false)) {}

std::string Build::resolve(StringRef Path) const {
  return pathFromRoot(Root, Path);
}

Node tony::readBuildFile(Machine &M, FileCache &Files, const SourceFile &File) {
  if (!isKustomizationName(File.Name) ||
      (File.Text.contains("build") && hasBuildKey(M.Run.World, File.Name)))
    return Files.reader(M).readOne(File, FormatChoice::forProgram(File.Name));
  SmallVector<Node> Documents;
  Files.reader(M).read(File, FormatChoice::exactly(Format::YAML), Documents);
  return Documents.empty() ? Node() : Documents[0];
}
