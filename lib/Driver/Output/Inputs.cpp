//===- Inputs.cpp - The files that a run has read -------------------------===//

#include "Output/Inputs.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Host.h"

#include "llvm/ADT/DenseSet.h"

#include <set>

using namespace tony;

/// Appends \p Path in the way that both Make and Ninja read it.
static void appendEscaped(std::string &Out, StringRef Path) {
  if (Path.find_first_of("\n\r") != StringRef::npos)
    fail("a depfile cannot name a path that holds a line break");
  for (char C : Path) {
    if (C == ' ' || C == '#' || C == ':')
      Out += '\\';
    if (C == '$')
      Out += '$';
    Out += C;
  }
}

std::string InputFiles::depFileFor(StringRef Target) {
  std::set<StringRef> Sorted(Paths.begin(), Paths.end());
  std::string Text;
  appendEscaped(Text, Target);
  Text += ':';
  for (StringRef Path : Sorted)
    appendEscaped(Text += " \\\n  ", Path);
  Text += '\n';
  // With a rule of its own, a file that is removed does not stop Make.
  for (StringRef Path : Sorted) {
    appendEscaped(Text += '\n', Path);
    Text += ":\n";
  }
  return Text;
}

void InputFiles::refuseToLose(const Runtime &Run, StringRef Output) {
  FileStatus Status = Run.World.status(Output);
  if (Status.Kind != FileKind::File)
    return;
  if (!ByIdentity) {
    // The sources of a .tbc file count, though they were read long ago.
    llvm::DenseSet<StringRef> All(Paths.begin(), Paths.end());
    for (const SourceFile *File : Run.Sources.files())
      All.insert(File->Name);
    ByIdentity.emplace(All.size());
    for (StringRef Path : All)
      ByIdentity->emplace(Run.World.status(Path).Identity, Path);
  }
  // Replacing one hard link leaves the others as they were.
  for (auto [Identity, Path] :
       llvm::make_range(ByIdentity->equal_range(Status.Identity)))
    if (Run.World.realPath(Path) == Run.World.realPath(Output))
      fail("'" + Output +
           "' is an input of this run, so nothing is written; put the output "
           "somewhere else");
}

void tony::refuseLinksOut(const Runtime &Run, StringRef Output) {
  if (!(Run.Denied & FileEffect) || !leavesProject(Run, Output, Access::Write))
    return;
  for (size_t Start = 0, End; Start < Output.size(); Start = End + 1) {
    End = std::min(Output.find('/', Start), Output.size());
    StringRef Step = Output.slice(Start, End);
    if (!Step.empty() && Step != ".." &&
        !leavesProject(Run, Output.take_front(Start), Access::Write))
      requirePath(Run, Output.take_front(End),
                  "the link '" + Output.take_front(End) + "'", Access::Write);
  }
}
