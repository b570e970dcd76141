//===- Compile.cpp - Compiling a build file -------------------------------===//

#include "Checks.h"
#include "tony/Build/CompiledBuild.h"
#include "tony/Build/Kustomize.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/Kubernetes/Operators.h"
#include "tony/Link/Record.h"
#include "tony/Lower/Edit.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/Lower/PatchIndex.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Host.h"
#include "tony/VM/Merge.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace tony;

/// Applies \p Compile to each item of \p List, and reports all their errors.
static Node compileEach(Machine &M, Node List,
                        function_ref<Node(Node)> Compile) {
  Checkpoint Errors(M);
  Node Result = mapChildren(M.Memory, List.bare(), [&](Node Item, size_t) {
    Errors.run([&] { Item = Compile(Item); });
    return Item;
  });
  Errors.pass();
  return Result;
}

static Node lowerLive(Machine &M, Node N) {
  return lowerEval(M, N, {.Live = !N.has(Node::Data)});
}

/// Whether a tag or a marker, and not the text, gives the whole of \p N.
static bool isComputed(Machine &M, Node N) {
  if (N.has(Node::Data))
    return false;
  return !EvalChain(M.Run.Natives, N).isTrivial() ||
         (N.isString() && wholeMarker(N.getString()));
}

/// Returns the value of \p Key, taking null, as after a bare `key:`, for
/// absent.
static Node optionalField(Node Object, StringRef Key) {
  Node Value = Object.lookup(Key);
  return Value.isNull() && !Value.hasTag() ? Node::absent() : Value;
}

//===--- Entries ----------------------------------------------------------===//

static Node compileCondition(Machine &M, Node Condition) {
  if (!Condition.isBool() && !Condition.has(Node::Data) &&
      !isComputed(M, Condition) &&
      !M.Run.Natives.firstTag(TagContext::Eval, Condition.tag()))
    fail(Condition.loc(),
         Condition.isString()
             ? "this condition would always hold; write 'if: .[expression]'"
             : "'if' must be a boolean, a '.[…]' or a node with an eval tag, "
               "not " +
                   describe(Condition));
  return lowerLive(M, Condition);
}

static Node compileSource(Machine &M, Node Written) {
  static constexpr StringRef Keys[] = {
      "dir", "file", "url", "exec", "format", "timeout", "splitLists", "if"};
  warnOfUnknownKeys(M, Written, Keys, "a source");
  auto IsGiven = [&](StringRef Key) { return !Written.lookup(Key).isAbsent(); };
  if (std::count_if(Keys, Keys + 4, IsGiven) != 1)
    fail(Written.loc(),
         "a source has exactly one of 'dir', 'file', 'url' and 'exec'");
  return withField(M.Memory, Written.bare(), "if", Node::absent());
}

/// Compiles the two patterns or the pattern and patch of one entry.
static void compilePair(Machine &M, ObjectBuilder &Body, Node Match,
                        StringRef Key, Node Second) {
  EditMode Mode = Match.has(Node::Data) ? EditMode::Verb : EditMode::Build;
  LiftedFunctions Lifted;
  Body.set("match", lowerPattern(M, Match, Mode, Lifted));
  Body.set(Key, Key == "patch" ? lowerPatch(M, Second, Mode, Lifted)
                               : lowerRequirement(M, Second, Lifted));
  Body.set("lifted", makeArray(M.Memory, Lifted));
}

static Node compilePatch(Machine &M, Node Written) {
  warnOfUnknownKeys(M, Written, {"match", "patch", "file", "if"},
                    "a patch entry");
  Node Match = Written.lookup("match"), Patch = Written.lookup("patch"),
       File = Written.lookup("file");
  ObjectBuilder Body;
  if (!File.isAbsent() && Match.isAbsent() && Patch.isAbsent()) {
    Body.set("file", lowerLive(M, File));
    return Body.finish(M.Memory, Written.loc());
  }
  if (Node Named = k8s::choosingByName(M.Memory, Patch);
      Match.isAbsent() && !Named.isAbsent()) {
    Match = Node::null(Written.loc());
    Patch = Named;
  }
  if (!File.isAbsent() || Match.isAbsent() || Patch.isAbsent())
    fail(Written.loc(),
         Twine("a patch entry is either 'match' with 'patch', or 'file'") +
             (File.isAbsent() && Match.isAbsent()
                  ? "; 'match: null' matches every document"
                  : ""));
  compilePair(M, Body, Match, "patch", Patch);
  if (k8s::usesOperators(Patch))
    Body.set("kubernetes", Node::boolean(true));
  if (M.Run.Optimize)
    Body.set("guards", findGuards(M.Memory, Body.find("match")->Value));
  if (M.Run.Explains)
    Body.set("written", Patch);
  return Body.finish(M.Memory, Written.loc());
}

static Node compileEntry(Machine &M, Node Written, EntryKind Kind) {
  if (isComputed(M, Written))
    return lowerLive(M, Written);
  requireKind(Written, Kind::Object,
              Kind == EntryKind::Source ? "a source" : "a patch entry");
  ObjectBuilder Entry;
  Node Condition = Written.lookup("if");
  if (!Condition.isAbsent())
    Entry.set("if", compileCondition(M, Condition));
  Node Body = makeRecord(M, [&] {
    if (Kind == EntryKind::Patch)
      return compilePatch(M, Written);
    return mapChildren(M.Memory, compileSource(M, Written),
                       [&](Node N, size_t) { return lowerLive(M, N); });
  });
  if (Condition.isAbsent() && valueOfRecord(Body).isAbsent())
    replay(M, Body);
  Entry.set("body", Body);
  return Entry.finish(M.Memory, Written.loc());
}

Node tony::compileEntries(Machine &M, Node List, EntryKind Kind) {
  if (List.isAbsent() || (List.isNull() && !List.hasTag()))
    return makeArray(M.Memory, {});
  if (isComputed(M, List))
    return lowerLive(M, List);
  requireKind(List, Kind::Array,
              Kind == EntryKind::Source ? "'sources'" : "a list of patches");
  return compileEach(
      M, List, [&](Node Written) { return compileEntry(M, Written, Kind); });
}

Node tony::compileRules(Machine &M, Node List) {
  if (List.isAbsent() || List.isNull())
    return makeArray(M.Memory, {});
  requireKind(List, Kind::Array, "a list of rules");
  return compileEach(M, List, [&](Node Rule) {
    requireKind(Rule, Kind::Object, "a rule");
    warnOfUnknownKeys(M, Rule, {"match", "require", "message"}, "a rule");
    Node Match = Rule.lookup("match"), Require = Rule.lookup("require"),
         Message = Rule.lookup("message");
    if (Require.isAbsent())
      fail(Rule.loc(),
           "a rule needs 'require', the pattern that a document must match");
    ObjectBuilder Body;
    compilePair(M, Body, Match.isAbsent() ? Node::null() : Match, "require",
                Require);
    if (!Message.isAbsent())
      Body.set("message", requireKind(Message, Kind::String, "'message'"));
    return Body.finish(M.Memory, Rule.loc());
  });
}

//===--- Whole builds -----------------------------------------------------===//

static Node compileOutput(Machine &M, Node Build) {
  ObjectBuilder Output;
  auto Take = [&](Node From, StringRef Key, StringRef As) {
    if (Node Value = optionalField(From, Key); !Value.isAbsent())
      Output.set(As, lowerLive(M, Value));
  };
  Take(Build, "destDir", "destDir");
  Take(Build, "suffix", "suffix");
  if (Node Section = optionalField(Build, "output"); !Section.isAbsent()) {
    requireKind(Section, Kind::Object, "'output'");
    warnOfUnknownKeys(M, Section,
                      {"destDir", "suffix", "format", "k8s", "filenames"},
                      "'output'");
    for (StringRef Key : {"destDir", "suffix", "format", "filenames"})
      Take(Section, Key, Key);
    if (Node K8s = optionalField(Section, "k8s"); !K8s.isAbsent()) {
      warnOfUnknownKeys(M, requireKind(K8s, Kind::Object, "'k8s'"),
                        {"filenames"}, "'k8s'");
      Take(K8s, "filenames", "pattern");
    }
  }
  return Output.finish(M.Memory);
}

static Node compileEnvironment(Machine &M, Node Document) {
  Node Build = Document.lookup("build"), Env = optionalField(Build, "env");
  if (Env.isAbsent())
    return makeObject(M.Memory, {});
  if (!M.Run.Natives.firstTag(TagContext::Eval, Env.tag()))
    requireKind(Env, Kind::Object, "'env'");
  for (Node Around : {Document, Build})
    if (M.Run.Natives.firstTag(TagContext::Eval, Around.tag()) && !Env.hasTag())
      Env = Env.withTag(M.Memory, "eval", Around.tagRange().Loc);
  // Sources are compiled by workers, which can use slots but not add them.
  if (Env.isObject() && M.AddsSlots)
    for (Entry E : Env.entries())
      M.Run.Slots.add(E.name());
  return lowerLayer(M, Env, LayerKind::Base);
}

bool tony::isBuildFile(Node Document) {
  return !Document.lookup("build").isAbsent();
}

std::string tony::findBuildFile(Host &World, StringRef Input) {
  if (Input == "-" || World.status(Input).Kind != FileKind::Folder)
    return Input.str();
  std::string Kustomization = findKustomization(World, Input);
  for (StringRef Name : {"build.tony", "build.yaml", "build.json"}) {
    llvm::SmallString<64> Path(Input == "." || Input == "./" ? "" : Input);
    llvm::sys::path::append(Path, Name);
    if (World.status(Path).Kind != FileKind::Missing &&
        (Kustomization.empty() || hasBuildKey(World, Path)))
      return Path.str().str();
  }
  if (!Kustomization.empty())
    return Kustomization;
  fail("the folder '" + Input +
       "' has no build.tony, build.yaml or build.json, and no "
       "kustomization.yaml");
}

CompiledBuild tony::compileBuild(Machine &M, const SourceFile &File,
                                 Node Document) {
  if (!isBuildFile(Document) && isKustomizationName(File.Name))
    return compileKustomization(M, File);
  if (!isBuildFile(Document))
    fail(Document.isAbsent() ? File.Start : Document.loc(),
         "a build file needs a top-level 'build' key");
  Node Build = Document.lookup("build");
  if (Build.isNull())
    Build = makeObject(M.Memory, {});
  requireKind(Build, Kind::Object, "'build'");
  warnOfUnknownKeys(
      M, Build,
      {"env", "sources", "patches", "output", "destDir", "suffix", "verify"},
      "'build'");

  ObjectBuilder Parts;
  Checkpoint Errors(M);
  auto Add = [&](StringRef Key, function_ref<Node()> Compile) {
    Errors.run([&] { Parts.set(Key, Compile()); });
  };
  Parts.set("file", makeString(M.Memory, llvm::sys::path::filename(File.Name)));
  Add("layers",
      [&] { return makeArray(M.Memory, compileEnvironment(M, Document)); });
  Add("sources", [&] {
    return compileEntries(M, Build.lookup("sources"), EntryKind::Source);
  });
  Add("patches", [&] {
    return compileEntries(M, Build.lookup("patches"), EntryKind::Patch);
  });
  Add("output", [&] { return compileOutput(M, Build); });
  Add("verify", [&] { return compileRules(M, Build.lookup("verify")); });
  Errors.pass();
  return {Parts.finish(M.Memory)};
}

CompiledBuild tony::compileDocuments(Machine &M, ArrayRef<Node> Documents,
                                     bool Live) {
  ObjectBuilder Parts;
  Parts.set("layers", makeArray(M.Memory, makeObject(M.Memory, {})));
  Parts.set("documents",
            compileEach(M, makeArray(M.Memory, Documents), [&](Node Document) {
              return lowerEval(M, Document, {Live});
            }));
  return {Parts.finish(M.Memory)};
}

Node tony::compileProfile(Machine &M, Node Profile) {
  if (Profile.isAbsent())
    return makeObject(M.Memory, {});
  requireKind(Profile, Kind::Object, "a profile");
  Node Layer = Profile.lookup("env");
  bool IsFunction =
      Profile.size() == 1 && !findLabel(Layer.tag(), "tovalue").Text.empty();
  if (!Layer.isObject() && !IsFunction)
    return lowerLayer(M, Profile, LayerKind::Profile);
  warnOfUnknownKeys(M, Profile, {"env"}, "a profile that has 'env'");
  if (Profile.hasTag() && !Layer.hasTag())
    Layer = Layer.withTag(M.Memory, Profile.tag(), Profile.tagRange().Loc);
  return lowerLayer(M, Layer, LayerKind::Profile);
}

void CompiledBuild::setLayers(Arena &A, ArrayRef<Node> Layers) {
  Tree = withField(A, Tree, "layers", makeArray(A, Layers));
}

void CompiledBuild::addRules(Arena &A, Node Rules) {
  Tree = withField(A, Tree, "verify",
                   rules().isAbsent()
                       ? Rules
                       : mergeLayers(A, MergeRule::Append, {rules(), Rules}));
}

StoredFiles StoredFiles::make(Arena &A, Node Profiles, Node Patches,
                              Node Folders, Node Sources) {
  return {makeObject(A, {{Node::string("profiles"), Profiles},
                         {Node::string("patches"), Patches},
                         {Node::string("folders"), Folders},
                         {Node::string("sources"), Sources}})};
}
