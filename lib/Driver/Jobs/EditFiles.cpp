//===- EditFiles.cpp - Writing patched documents back to their files ------===//

#include "Jobs/EditFiles.h"
#include "tony/Diff/InPlace.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace tony;

/// Fails unless \p Path is a file that may be replaced.
static void checkTarget(Session &S, StringRef Path) {
  FileKind Kind = S.Files.kindOf(Path);
  if (Kind == FileKind::Folder || Kind == FileKind::Other)
    fail("-i edits regular files, and '" + Path + "' is not one");
  // The user named the path, but not the place to which a link in it leads.
  if (llvm::sys::path::is_relative(Path) && !startsWith(Path, "../"))
    requirePath(S.Run, Path, "'" + Path + "'");
}

/// Adds the new content of \p Path to \p Edited, if it changes.
static void editFile(Session &S, const std::string &Path,
                     function_ref<Node(Node)> Patch,
                     std::vector<Delivery> &Edited) {
  checkTarget(S, Path);
  llvm::Expected<PaddedText> Bytes =
      S.Run.World.readFile(Path, S.Memory, S.Run.Max.InputBytes);
  check(Bytes.takeError(), "cannot read '" + Path + "': ");
  // Opening a text changes its line ends, so that gets a copy.
  const SourceFile &File = S.Files.openText(S.Main, Path, Bytes->str());
  FormatChoice Choice = S.Builds.choiceFor(Path);
  // Tony reads JSON too, but what is added to JSON must be JSON.
  if (Choice.Fallback &&
      tryReadJSONValue(S.Memory, File.Text, S.Run.Max).isContainer())
    Choice = FormatChoice::exactly(Format::JSON);
  Choice.KeepsComments = true;
  Outline Items = S.Files.reader(S.Main).readOutline(File, Choice);

  std::vector<Node> Documents;
  Checkpoint Errors(S.Main);
  for (const WrittenItem &Document : Items.Documents)
    Errors.run([&] {
      try {
        Documents.push_back(Patch(Document.Value));
      } catch (Failure &Error) {
        Error.note(Document.Value.loc(), "in this document");
        throw;
      }
    });
  Errors.pass();
  std::string Text =
      editInPlace(Bytes->str(), File, Items, Documents, S.Run.Max);
  if (Text == Bytes->str())
    return;
  OutputPlan Plan = S.Out.plan();
  Plan.To = OutputPlan::File;
  Plan.Path = Path;
  Plan.Style.Syntax = Items.Syntax;
  Edited.push_back({Plan, {{"", {S.Memory.save(Text)}}}});
}

int tony::editFiles(Session &S, ArrayRef<std::string> Paths,
                    function_ref<Node(Node)> Patch) {
  if (Paths.empty() || llvm::is_contained(Paths, "-"))
    throw UsageFailure("-i edits files, so it cannot read standard input; name "
                       "the files after the patch");
  std::vector<Delivery> Edited;
  llvm::StringSet<> Seen;
  Checkpoint Errors(S.Main);
  for (const std::string &Path : Paths)
    if (Seen.insert(S.Run.World.realPath(Path)).second)
      Errors.run([&] { editFile(S, Path, Patch, Edited); });
  Errors.pass();
  return S.Out.deliver(Edited);
}
