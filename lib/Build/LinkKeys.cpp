//===- LinkKeys.cpp - The keys of a source, and those of `output:` --------===//

#include "Gaps.h"
#include "Helm.h"
#include "Linker.h"
#include "tony/IR/Locating.h"
#include "tony/VM/Host.h"
#include "tony/VM/Values.h"

using namespace tony;

void Linker::linkSource(Node Body, const EntryValues &Values) {
  static constexpr LinkedSource::Form Forms[] = {
      LinkedSource::Files,   LinkedSource::Files, LinkedSource::URL,
      LinkedSource::Command, LinkedSource::Inner, LinkedSource::Written,
      LinkedSource::Chart};
  auto Has = [&](StringRef Key) { return !Body.lookup(Key).isAbsent(); };
  // Only a damaged program has none of the keys, and then its `dir` is empty.
  size_t Which =
      (llvm::find_if(SourceKeys, Has) - SourceKeys) % std::size(SourceKeys);
  StringRef Key = SourceKeys[Which];
  LinkedSource Source{
      .Kind = Forms[Which], .Body = Body, .Names = &Values.names()};
  if (DryRun && (Key == "url" || Key == "exec" || Key == "helm"))
    DryRun->reach({Key == "url" ? NetEffect : ExecEffect,
                   Body.lookup(Key).loc(), (Key + ":").str()});

  if (Node Own = Body.lookup("patches"); !Own.isAbsent()) {
    std::vector<LinkedEdit> Patches;
    linkEntries(Own, {EntryKind::Patch, Values, &Patches});
    Source.Steps = makeStepsAroundGaps(B.Context, std::move(Patches));
  }
  if (Key != "docs") {
    Source.Place =
        Values.text(Body, Key).value_or(WrittenPath{"", "", Body.loc()});
    if (Source.Place.Value.empty())
      fail(Source.Place.Range, "'" + Key + "' is empty");
  }
  if (Source.Kind == LinkedSource::Files || Source.Kind == LinkedSource::Inner)
    reachPath(Source.Place);
  if (Key == "helm" && DryRun)
    reachChart(M, *DryRun, B, Source);

  Source.Syntax = Values.format(Body);
  if (std::optional<WrittenPath> Timeout = Values.text(Body, "timeout")) {
    int64_t Nanoseconds = parseDuration(Timeout->Value).value_or(0);
    if (Nanoseconds <= 0)
      fail(Timeout->Range,
           "'timeout' must be a positive duration, such as 500ms, 90s or 5m");
    Source.TimeoutMillis = (Nanoseconds - 1) / 1'000'000 + 1;
  }
  Source.SplitsLists = Values.flag(Body, "splitLists").value_or(false);
  Source.IsTemplate =
      Source.Kind == LinkedSource::Files &&
      Values.flag(Body, "template").value_or(Has("each") || Has("env"));
  Linked.Sources.push_back(std::move(Source));
}

void Linker::linkOutput(Node Output) {
  OutputSettings &Given = Linked.Output;
  Given.IsBuild = Output.isObject();
  // What -o overrides is not evaluated.
  if (!B.Context.Output.empty())
    Output = withField(M.Memory, Output, "destDir", Node::absent());
  reach(Output);
  tryPart([&] {
    if (std::optional<WrittenPath> Folder = Top.text(Output, "destDir");
        Folder && !Folder->Value.empty()) {
      reachPath(*Folder, Access::Write);
      Given.Folder =
          locating(Folder->Range, [&] { return B.resolve(Folder->Value); });
      locating(Folder->Range, [&] {
        requirePath(M.Run, Given.Folder, "the folder '" + Folder->Shown + "'",
                    Access::Write);
      });
      // Making the folder as it is written would make each one on its way.
      if (Folder->Value.contains("..")) {
        Host &World = M.Run.World;
        Given.Folder =
            relativePath(World.realPath("."), World.realPath(Given.Folder));
        Given.Folder = Given.Folder.empty() ? "." : Given.Folder;
      }
    }
    Given.Syntax = Top.format(Output);
    if (std::optional<WrittenPath> Suffix = Top.text(Output, "suffix")) {
      if (Suffix->Value.find_first_of(StringRef("/\0", 2)) != StringRef::npos)
        fail(Suffix->Range,
             "'suffix' is the end of a file's name, so it can hold no '/'");
      Given.Suffix = Suffix->Value.str();
    }
    if (std::optional<WrittenPath> Names = Top.text(Output, "filenames");
        Names && Names->Value != "auto")
      fail(Names->Range, "'filenames' can only be 'auto'; a pattern goes in "
                         "'k8s: {filenames: …}'");
    if (std::optional<WrittenPath> Pattern = Top.text(Output, "pattern"))
      Given.Pattern = locating(Pattern->Range, [&] {
        return parseNamePattern(Pattern->Value,
                                Pattern->Value == Pattern->Shown);
      });
  });
}
