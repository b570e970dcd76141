//===- Input.cpp - From the inputs of a command line to a build -----------===//

#include "Input.h"
#include "tony/Link/Record.h"
#include "tony/VM/Effects.h"

#include "llvm/Support/Path.h"

using namespace tony;

static void noteIfStack(Session &S, Node Document) {
  for (StringRef Key : {"import", "components"})
    if (!Document.lookup(Key).isAbsent()) {
      S.Main.Warnings.emplace_back(
          Severity::Note, Document.entries()[Document.find(Key)].Key.loc(),
          "this is evaluated as plain data; to resolve it as a stack, use "
          "'tonyc stack'");
      return;
    }
}

/// Reads a file that the command line names with no verb. It is a build file if
/// it is one when read as such, which may differ from how a document is read.
static Input readAnyFile(Session &S, StringRef Path) {
  const SourceFile &File = S.Files.openArgument(S.Main, Path);

  if (File.Text.contains("build")) {
    Node Record = makeRecord(S.Main, [&] {
      return S.Files.reader(S.Main).readOne(File,
                                            FormatChoice::forProgram(Path));
    });
    if (isBuildFile(valueOfRecord(Record)))
      return {&File, {replay(S.Main, Record)}};
  }
  SmallVector<Node> Documents;
  S.Files.reader(S.Main).read(File, S.Builds.choiceFor(Path), Documents);
  if (Documents.size() > 1 && isBuildFile(Documents[0]))
    fail(Documents[1].loc(),
         "a build file holds one document, and this is a second; 'tonyc eval' "
         "reads the file as plain documents");
  if (!Documents.empty())
    noteIfStack(S, Documents[0]);
  return {nullptr, {Documents.begin(), Documents.end()}};
}

Input tony::readInput(Session &S) {
  ArrayRef<std::string> Inputs = S.Opts.Inputs;
  if (S.Opts.Job == Verb::Eval)
    return {nullptr, readDocuments(S.Builds, Inputs)};
  if (Inputs.size() > 1)
    throw UsageFailure("there is more than one input; values go after '--', as "
                       "in '-- name=value'");
  StringRef Named = Inputs.empty() ? "." : StringRef(Inputs[0]);
  std::string Path = findBuildFile(S.Run.World, Named);
  if (S.Opts.Job == Verb::None && Path == Named)
    return readAnyFile(S, Path);
  // The user named the folder, and not whatever its build file may link to.
  if (Path != Named) {
    S.Run.Projects = {Named.str()};
    requirePath(S.Run, Path, "the build file '" + Path + "'");
  }
  const SourceFile &File = S.Files.openArgument(S.Main, Path);

  return {&File, {readBuildFile(S.Main, S.Files, File)}};
}

Build tony::compileInput(Session &S, const Input &Read) {
  if (!Read.BuildFile)
    return {S.Builds, compileDocuments(S.Main, Read.Documents, S.Opts.EvalAll),
            ""};
  StringRef Root = llvm::sys::path::parent_path(Read.BuildFile->Name);
  S.Run.Projects = {Root.str()};
  Build B(S.Builds,
          compileBuild(S.Main, *Read.BuildFile, Read.Documents[0], &S.Threads),
          Root);
  S.adopt(B);
  return B;
}
