//===- TBCWriter.cpp - Writing a .tbc file --------------------------------===//

#include "Precompiled/TBCWriter.h"
#include "Input.h"
#include "Precompiled/Container.h"
#include "Precompiled/Stamp.h"
#include "tony/Build/Environment.h"
#include "tony/Link/Record.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Image.h"

#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace tony;
namespace path = llvm::sys::path;

static std::string realRoot(Session &S, StringRef Root) {
  return S.Run.World.realPath(Root.empty() ? "." : Root);
}

/// Names \p Path from the root, so that the file is the same in any folder.
static std::string nameFromRoot(Session &S, StringRef Root, StringRef Path) {
  bool IsArgument = llvm::is_contained(S.Opts.Profiles, Path) ||
                    llvm::is_contained(S.Opts.Inputs, Path);
  std::string Prefix = Root.rtrim('/').str() + "/";
  if (Path == "-" || (!Root.empty() && Path.consume_front(Prefix)) ||
      !IsArgument)
    return Path.str();
  StringRef Parent = path::parent_path(Path);
  return joinPath(
      relativePath(realRoot(S, Root),
                   S.Run.World.realPath(Parent.empty() ? "." : Parent)),
      path::filename(Path));
}

/// Records what another release needs to compile the same program.
static void addOptions(ContainerWriter &Out, Session &S, StringRef Root,
                       const SourceFile *BuildFile) {
  const Options &Opts = S.Opts;
  auto Add = [&](StringRef Name, StringRef Value = "") {
    Out.add(SectionKind::Option, Name, Value);
  };
  if (BuildFile)
    Add("build",
        BuildFile->Name == "<stdin>" ? "-" : path::filename(BuildFile->Name));
  for (size_t I = 0; !BuildFile && I != Opts.Inputs.size(); ++I)
    Add("eval", nameFromRoot(S, Root, Opts.Inputs[I]));
  for (const std::string &Profile : Opts.Profiles)
    Add("profile", S.Run.World.status(Profile).Kind == FileKind::File
                       ? nameFromRoot(S, Root, Profile)
                       : Profile);
  for (const std::string &Setting : Opts.Settings)
    Add("set", Setting);
  if (Opts.EvalAll)
    Add("all");
  if (Opts.UseYamlCpp)
    Add("yaml-cpp");
  if (Opts.InputFormat)
    Add("input-format", extensionOf(*Opts.InputFormat).drop_front());
  if (Opts.DefaultFormat)
    Add("default-format", extensionOf(*Opts.DefaultFormat).drop_front());
}

std::string tony::compileToBytes(Session &S, StringRef Folder) {
  Machine &M = S.Main;
  Input Read = readInput(S);
  Build B = compileInput(S, Read);
  StringRef Root = B.Root;
  B.Code.setLayers(
      S.Memory, EnvironmentLayers(B, S.Opts.Profiles, S.Opts.Settings).given());
  // Each run gives these warnings again. Those of the files are in their
  // records.
  Diagnostics Warnings = M.Warnings;
  readAhead(B);

  Node Record = makeRecord(S.Memory, B.Code.Tree, Warnings);

  ContainerWriter Out;
  Out.add(SectionKind::Root,
          relativePath(S.Run.World.realPath(Folder), realRoot(S, Root)));
  addOptions(Out, S, Root, Read.BuildFile);
  forEachStoredFolder(
      B.Code, [&](StringRef Name) { Out.add(SectionKind::Folder, Name); });
  std::vector<StoredText> Texts;
  for (const SourceFile *File : S.Sources.files()) {
    bool IsFile = !startsWith(File->Name, "<") || !endsWith(File->Name, ">");
    Texts.push_back(
        {File->Text, Out.add(IsFile ? SectionKind::File : SectionKind::Text,
                             nameFromRoot(S, Root, File->Name), File->Text)});
  }
  for (StringRef Name : S.Run.Slots.names())
    Out.add(SectionKind::Slot, Name);
  Out.add(SectionKind::Image, "",
          [&](std::string &File) { appendImage(File, Record, Texts); });
  return Out.finish({BytecodeVersion, fingerprintOfCode(S.Run.Natives)});
}

int tony::writeTBCFile(Session &S) {
  const Options &Opts = S.Opts;
  if (!Opts.Each.empty() || !Opts.VariantsFile.empty() ||
      !Opts.VerifyFile.empty())
    throw UsageFailure("-each, -variants and -verify are for running a .tbc "
                       "file, not for making one");
  if (!Opts.Schemas.empty())
    throw UsageFailure(
        "-schema is for running a .tbc file, not for making one; "
        "'schemas:' in the build file is kept in it");
  StringRef Output = Opts.Output == "-" ? "" : StringRef(Opts.Output);
  if (Output.empty() && isatty(STDOUT_FILENO))
    throw UsageFailure("a .tbc file is not text; name it with -o");
  StringRef Folder = path::parent_path(Output);
  int64_t Start = readFileClock();
  std::string Bytes = compileToBytes(S, Folder.empty() ? "." : Folder);
  int Status = S.Out.deliverText(Bytes);
  if (Status != 0 || Output.empty() || Opts.Check)
    return Status;
  // Make wants the file to be newer than its sources, even if its content is
  // the same.
  utimensat(AT_FDCWD, Opts.Output.c_str(), nullptr, 0);
  stampTBCFile(S, Output, Bytes,
               S.Run.Projects.empty() ? "" : S.Run.Projects[0], Start);
  return Status;
}
