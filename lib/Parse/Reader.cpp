//===- Reader.cpp - Trying the readers on a file --------------------------===//

#include "tony/Parse/Reader.h"
#include "Scanner.h"
#include "tony/Parse/Outline.h"

using namespace tony;

/// yaml-cpp is slow, and an error should be quick, so it gives its second
/// opinion on no more than this.
static constexpr size_t MaxSecondOpinion = 4 << 20;

static void run(Format Syntax, ReadJob &Job) {
  switch (Syntax) {
  case Format::Tony:
    return readTony(Job);
  case Format::YAML:
    return Job.Options.UseYamlCpp ? readWithYamlCpp(Job) : readYAML(Job);
  case Format::JSON:
    return readJSON(Job);
  }
}

namespace {
/// One reader's go at some text, kept apart until it is known to count.
struct Attempt {
  Attempt(Format Syntax, const SourceFile &File, StringRef Part, Arena &Memory,
          const ReadOptions &Options, bool Outlines = false)
      : Syntax(Syntax), Job{File, Part, Memory, Options, Warnings, Documents} {
    if (Outlines) {
      Job.Items = &Items.emplace();
      Job.Items->Syntax = Syntax;
    }
    try {
      run(Syntax, Job);
    } catch (Failure &Thrown) {
      Error = std::move(Thrown);
      Job.Reached = Job.FirstLoose.value_or(Job.Reached);
    }
  }

  Format Syntax;
  Diagnostics Warnings;
  SmallVector<Node, 8> Documents;
  std::optional<Failure> Error;
  std::optional<Outline> Items;
  ReadJob Job;
};
} // namespace

static bool yamlCppAccepts(const ReadJob &Job) {
  if (Job.Options.UseYamlCpp || Job.Part.size() > MaxSecondOpinion)
    return false;
  ReadOptions Options = Job.Options;
  Options.UseYamlCpp = true;
  Arena Memory;
  return !Attempt(Format::YAML, Job.File, Job.Part, Memory, Options).Error;
}

/// Returns the `{{` of an action on the line of \p At or the one above it, if
/// \p Text has an action that only a template of Helm would. Else returns null.
static const char *findHelmAction(StringRef Text, size_t At) {
  size_t Line = Text.take_front(At).rfind('\n');
  size_t Above =
      Line == StringRef::npos ? 0 : Text.take_front(Line).rfind('\n') + 1;
  size_t Found = Text.take_front(Text.find('\n', At)).find("{{", Line + 1);
  if (Found == StringRef::npos)
    Found = Text.take_front(At).find("{{", Above);
  if (Found == StringRef::npos ||
      StringRef("\"'").contains(Text[Found - (Found != 0)]))
    return nullptr;
  for (StringRef Rest = Text.split("{{").second; !Rest.empty();) {
    auto [Action, After] = Rest.split("}}");
    for (StringRef Sign :
         {".Values", ".Release.", ".Chart.", ".Capabilities.", "include \""})
      if (Action.contains(Sign))
        return Text.data() + Found;
    Rest = After.split("{{").second;
  }
  return nullptr;
}

[[noreturn]] static void rethrow(const Attempt &Failed, Failure Error) {
  const SourceFile &File = Failed.Job.File;
  if (File.contains(Error.Range.Loc))
    if (const char *Action = findHelmAction(File.Text, Error.Range.Loc.Offset -
                                                           File.Start.Offset))
      fail({File.locOf(Action), 2},
           "this file is a Helm template, which only Helm can render; name "
           "its chart in a 'helm:' source");
  if (Failed.Syntax == Format::YAML && yamlCppAccepts(Failed.Job))
    Error.note("yaml-cpp, which is more lenient, reads this file; "
               "-yaml-reader=yaml-cpp uses it");
  throw Failure(std::move(Error));
}

void Reader::readPart(const SourceFile &File, StringRef Part,
                      FormatChoice Choice, SmallVectorImpl<Node> &Documents,
                      Outline *Items) {
  auto Accept = [&](Attempt &Good) {
    Documents.append(Good.Documents);
    Warnings.insert(Warnings.end(), Good.Warnings.begin(), Good.Warnings.end());
    if (Good.Items)
      *Items = std::move(*Good.Items);
  };
  ReadOptions Own = Options;
  Own.KeepComments |= Choice.KeepsComments;
  Attempt First(Choice.First, File, Part, Memory, Own, Items != nullptr);
  // Text that is only loosely YAML may be right as Tony.
  if (Choice.Fallback && (First.Error || First.Job.FirstLoose)) {
    Attempt Second(*Choice.Fallback, File, Part, Memory, Own, Items != nullptr);
    if (!Second.Error)
      return Accept(Second);
    if (First.Error && !Choice.Named && Second.Job.Reached > First.Job.Reached)
      rethrow(Second, *Second.Error);
  } else if (Choice.Fallback && Choice.WarnIfAmbiguous) {
    Arena Temporary;
    Attempt Other(*Choice.Fallback, File, Part, Temporary, Options);
    if (!Other.Error && !Other.Job.FirstLoose)
      warnIfDifferent(First.Warnings, File, First.Syntax, First.Documents,
                      Other.Documents);
  }
  if (First.Error)
    rethrow(First, *First.Error);
  Accept(First);
}

void Reader::readPart(const SourceFile &File, StringRef Part,
                      FormatChoice Choice, SmallVectorImpl<Node> &Documents) {
  readPart(File, Part, Choice, Documents, nullptr);
}

Outline Reader::readOutline(const SourceFile &File, FormatChoice Choice) {
  Outline Items;
  SmallVector<Node> Documents;
  readPart(File, File.Text, Choice, Documents, &Items);
  // The last document has since been given the comments that end the file.
  if (!Items.Documents.empty())
    Items.Documents.back().Value = Documents.back();
  return Items;
}

void Reader::read(const SourceFile &File, FormatChoice Choice,
                  SmallVectorImpl<Node> &Documents) {
  readPart(File, File.Text, Choice, Documents);
}

Node Reader::readOne(const SourceFile &File, FormatChoice Choice) {
  SmallVector<Node, 1> Documents;
  read(File, Choice, Documents);
  if (Documents.size() > 1)
    fail(Documents[1].tagRange(), "expected one document, found a second");
  return Documents.empty() ? Node::absent() : Documents[0];
}

Node tony::tryReadTonyValue(Arena &Memory, const SourceFile &File,
                            const Limits &Max) {
  ReadOptions Options{.Max = Max};
  Attempt Only(Format::Tony, File, File.Text, Memory, Options);
  if (Only.Error || Only.Job.SawComment || Only.Documents.size() != 1)
    return Node::absent();
  return Only.Documents[0];
}
