//===- Linker.cpp - Binding a build to one environment --------------------===//

#include "BuildFiles.h"
#include "BuildSteps.h"
#include "Checks.h"
#include "tony/Build/Kustomize.h"
#include "tony/IR/Locating.h"
#include "tony/Link/Record.h"
#include "tony/Lower/Edit.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/ScopeExit.h"

using namespace tony;

namespace {

class Linker {
public:
  Linker(Machine &M, Build &B, Scope &Environment, Reachability *DryRun)
      : M(M), B(B), DryRun(DryRun), Linked{B, Environment}, Errors(M),
        Nowhere(*M.Memory.create<Cell>(nullptr,
                                       &makeDocumentScope(M, Environment))) {}

  LinkedBuild link();

private:
  /// Links one \p Part, and goes on even if that fails.
  void tryPart(function_ref<void()> Part) {
    if (DryRun)
      attempt(M, Restraint::NoEffects, Part);
    else
      Errors.run(Part);
  }

  void linkEntries(Node List, EntryKind Kind);
  void linkOutput(Node Output);
  LinkedEdit linkEdit(CompiledEdit Code, Node Action);
  Node evaluate(Node N) {
    return N.has(Node::Waiting) ? force(M, makeCellBeside(M, Nowhere, N)) : N;
  }
  Node evaluateEntries(Node Waiting);
  std::optional<WrittenPath> text(Node Object, StringRef Key);
  std::optional<Format> format(Node Object);
  bool holds(Node Condition);
  void linkSource(Node Body);
  void linkPatchFile(const WrittenPath &Path);

  void reach(Node Code) {
    if (DryRun)
      DryRun->reach(Code);
  }
  void reachPath(const WrittenPath &Path) {
    if (DryRun && leavesProject(M.Run, B.resolve(Path.Value)))
      DryRun->reach({FileEffect, Path.Range, Path.Shown.str()});
  }

  Machine &M;
  Build &B;
  Reachability *DryRun;
  LinkedBuild Linked;
  std::vector<LinkedEdit> Patches;
  Checkpoint Errors;
  /// A place that has the environment and no document.
  Cell &Nowhere;
  size_t Entries = 0;
  /// The patch files being loaded, outermost first.
  std::vector<std::pair<std::string, StringRef>> Loading;
};

} // namespace

std::optional<WrittenPath> Linker::text(Node Object, StringRef Key) {
  Node Written = Object.lookup(Key);
  if (Written.isAbsent())
    return std::nullopt;
  Node Value = requireKind(evaluate(Written), Kind::String, "'" + Key + "'",
                           Written.loc());
  bool IsWritten = Written.isString() && !Written.has(Node::Data);
  return WrittenPath{Value.getString(), IsWritten ? Written.getString() : "…",
                     Written.loc()};
}

std::optional<Format> Linker::format(Node Object) {
  std::optional<WrittenPath> Name = text(Object, "format");
  if (Name && !formatNamed(Name->Value))
    fail(Name->Range, "'format' must be tony, yaml or json");
  return Name ? formatNamed(Name->Value) : std::nullopt;
}

bool Linker::holds(Node Condition) {
  if (Condition.isAbsent())
    return true;
  reach(Condition);
  Node Value = Node::boolean(true);
  if (DryRun)
    tryPart([&] { Value = evaluate(Condition); });
  else
    Value = evaluate(Condition);
  if (Value.isString() &&
      (Value.getString() == "false" || Value.getString() == "0"))
    warn(M.Warnings, Condition.tagRange(),
         "this condition is a string that reads as false, but any string "
         "that is not empty is true; '!tovalue' would convert it");
  if (Value.isString() || Value.isContainer())
    return !Value.empty();
  if (Value.isFloat())
    return Value.getFloat() != 0;
  return Value.isBool()  ? Value.getBool()
         : Value.isInt() ? Value.getInt() != 0
                         : !Value.isNull();
}

void Linker::linkSource(Node Body) {
  LinkedSource Source;
  StringRef Key = "dir";
  for (StringRef Other : {"file", "url", "exec"})
    if (!Body.lookup(Other).isAbsent())
      Key = Other;
  Source.Kind = Key == "url"    ? LinkedSource::URL
                : Key == "exec" ? LinkedSource::Command
                                : LinkedSource::Files;
  if (DryRun && Source.Kind != LinkedSource::Files)
    DryRun->reach({Key == "url" ? NetEffect : ExecEffect,
                   Body.lookup(Key).loc(), (Key + ":").str()});
  Source.Place = text(Body, Key).value_or(WrittenPath{"", "", Body.loc()});
  if (Source.Place.Value.empty())
    fail(Source.Place.Range, "'" + Key + "' is empty");
  if (Source.Kind == LinkedSource::Files)
    reachPath(Source.Place);
  Source.Syntax = format(Body);

  if (std::optional<WrittenPath> Timeout = text(Body, "timeout")) {
    int64_t Nanoseconds = parseDuration(Timeout->Value).value_or(0);
    if (Nanoseconds <= 0)
      fail(Timeout->Range,
           "'timeout' must be a positive duration, such as 500ms, 90s or 5m");
    Source.TimeoutMillis = (Nanoseconds - 1) / 1'000'000 + 1;
  }
  if (Node Split = Body.lookup("splitLists"); !Split.isAbsent())
    Source.SplitsLists =
        requireKind(evaluate(Split), Kind::Bool, "'splitLists'", Split.loc())
            .getBool();
  Linked.Sources.push_back(Source);
}

void Linker::linkPatchFile(const WrittenPath &Path) {
  reachPath(Path);
  std::string Real = locating(
      Path.Range, [&] { return M.Run.World.realPath(B.resolve(Path.Value)); });
  std::string Loop;
  for (auto &[Other, Shown] : Loading)
    if (!Loop.empty() || Other == Real)
      Loop += (Shown + " -> ").str();
  if (!Loop.empty())
    fail(Path.Range,
         "a patch file reaches itself, in the cycle " + Loop + Path.Shown);
  if (Loading.size() >= M.Run.Max.ImportDepth)
    fail(Path.Range, "patch files nest more than " +
                         Twine(M.Run.Max.ImportDepth) +
                         " deep; -max-imports sets the limit");
  Loading.emplace_back(Real, Path.Shown);
  auto Leave = llvm::make_scope_exit([&] { Loading.pop_back(); });
  linkEntries(Linked.PatchFiles.emplace_back(readPatchFile(M, B, Path)),
              EntryKind::Patch);
}

LinkedEdit Linker::linkEdit(CompiledEdit Code, Node Action) {
  return {Code, Code.match(), Action,
          evaluateLifted(M, Code.lifted(), Nowhere)};
}

/// What a marker or a tag gives is data, so no operator in it could run.
Node Linker::evaluateEntries(Node Waiting) {
  reach(Waiting);
  Node Value = evaluate(Waiting);
  if (Value.has(Node::HasTags))
    fail(Waiting.tagRange(), "computed entries can hold no tags; name a patch "
                             "file with 'file:' instead");
  return Value.with(Node::Data);
}

void Linker::linkEntries(Node List, EntryKind Kind) {
  checkStack();
  if (List.isAbsent())
    return;
  if (List.hasCode())
    return tryPart([&] {
      linkEntries(compileEntries(M, evaluateEntries(List), Kind), Kind);
    });
  // A few files that each name the next one twice would stand for millions of
  // entries, so the total has a limit.
  if ((Entries += List.size()) > M.Run.Max.Elements / 100)
    fail(List.loc(), "the build has more than " +
                         Twine(M.Run.Max.Elements / 100) +
                         " entries, a hundredth of -max-elements");
  for (Node Entry : List.elements()) {
    if (Entries > M.Run.Max.Elements / 100)
      return;
    tryPart([&] {
      if (Entry.hasCode())
        return linkEntries(
            compileEntries(M, makeArray(M.Memory, evaluateEntries(Entry)),
                           Kind),
            Kind);
      if (!holds(CompiledEntry{Entry}.condition()))
        return;
      Node Body = replay(M, CompiledEntry{Entry}.body());
      reach(Body);
      if (Kind == EntryKind::Source)
        linkSource(Body);
      else if (std::optional<WrittenPath> Path = text(Body, "file"))
        linkPatchFile(*Path);
      else
        Patches.push_back(linkEdit({Body}, CompiledEdit{Body}.patch()));
    });
  }
}

void Linker::linkOutput(Node Output) {
  OutputSettings &Given = Linked.Output;
  Given.IsBuild = Output.isObject();
  // What -o overrides is not evaluated.
  if (!B.Context.Output.empty())
    Output = withField(M.Memory, Output, "destDir", Node::absent());
  reach(Output);
  tryPart([&] {
    if (std::optional<WrittenPath> Folder = text(Output, "destDir");
        Folder && !Folder->Value.empty()) {
      reachPath(*Folder);
      Given.Folder =
          locating(Folder->Range, [&] { return B.resolve(Folder->Value); });
      locating(Folder->Range, [&] {
        requirePath(M.Run, Given.Folder, "the folder '" + Folder->Shown + "'");
      });
    }
    Given.Syntax = format(Output);
    if (std::optional<WrittenPath> Suffix = text(Output, "suffix")) {
      if (Suffix->Value.find_first_of(StringRef("/\0", 2)) != StringRef::npos)
        fail(Suffix->Range,
             "'suffix' is the end of a file's name, so it can hold no '/'");
      Given.Suffix = Suffix->Value.str();
    }
    if (std::optional<WrittenPath> Names = text(Output, "filenames");
        Names && Names->Value != "auto")
      fail(Names->Range, "'filenames' can only be 'auto'; a pattern goes in "
                         "'k8s: {filenames: …}'");
    if (std::optional<WrittenPath> Pattern = text(Output, "pattern"))
      Given.Pattern = locating(Pattern->Range, [&] {
        return parseNamePattern(Pattern->Value,
                                Pattern->Value == Pattern->Shown);
      });
  });
}

LinkedBuild Linker::link() {
  linkEntries(B.Code.sources(), EntryKind::Source);
  linkEntries(B.Code.patches(), EntryKind::Patch);
  linkOutput(B.Code.output());
  if (Node Rules = B.Code.rules(); !Rules.isAbsent()) {
    reach(Rules);
    for (Node Rule : Rules.elements())
      tryPart([&] {
        Linked.Rules.push_back(linkEdit({Rule}, CompiledEdit{Rule}.require()));
      });
  }
  Errors.pass();
  Linked.RenamesObjects = llvm::any_of(Patches, [](const LinkedEdit &Patch) {
    return Patch.Code.isForKubernetes();
  });
  if (!Patches.empty())
    Linked.Steps.push_back(makePatchStep(B.Context, std::move(Patches)));
  if (!DryRun)
    Linked.Steps.push_back(makeEvaluationStep(B.Context.Threads));
  return std::move(Linked);
}

LinkedBuild tony::linkBuild(Machine &M, Build &B, Scope &Environment,
                            Reachability *DryRun) {
  return Linker(M, B, Environment, DryRun).link();
}
