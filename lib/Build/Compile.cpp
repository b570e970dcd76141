//===- Compile.cpp - Compiling a build file -------------------------------===//

#include "Checks.h"
#include "Helm.h"
#include "Includes.h"
#include "tony/Build/CompiledBuild.h"
#include "tony/Build/Keys.h"
#include "tony/Build/Kustomize.h"
#include "tony/IR/Lint.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Kubernetes/Operators.h"
#include "tony/Link/Reachability.h"
#include "tony/Link/Record.h"
#include "tony/Link/Workers.h"
#include "tony/Lower/Edit.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/Lower/Guards.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Host.h"
#include "tony/VM/Merge.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace tony;

/// Applies \p Compile to each item of \p List, and reports all their errors.
/// In a check, one that fails becomes null.
static Node compileEach(Machine &M, Node List,
                        function_ref<Node(Node, size_t Index)> Compile) {
  Checkpoint Errors(M);
  Node Result = mapChildren(M.Memory, List.bare(), [&](Node Item, size_t I) {
    return Errors.run([&] { Item = Compile(Item, I); }) ? Item : Node::null();
  });
  Errors.passOrGoOn();
  return Result;
}

static Node lowerLive(Machine &M, Node N) {
  return lowerEval(M, N, {.Live = !N.has(Node::Data)});
}

/// Returns the value of \p Key, taking null, as after a bare `key:`, for
/// absent.
static Node optionalField(Node Object, StringRef Key) {
  Node Value = Object.lookup(Key);
  return Value.isNull() && !Value.hasTag() ? Node::absent() : Value;
}

//===--- Entries ----------------------------------------------------------===//

SmallVector<StringRef> tony::keysOfSource(StringRef Kind) {
  SmallVector<StringRef> Keys(std::begin(SourceKeys), std::end(SourceKeys));
  Keys.append({"if", "each", "env", "patches", "splitLists"});
  if (Kind == "build")
    Keys.push_back("profile");
  else if (Kind == "helm")
    llvm::append_range(Keys, helmKeys());
  else if (Kind != "docs")
    Keys.append({"format", "timeout"});
  if (Kind == "dir" || Kind == "file")
    Keys.push_back("template");
  return Keys;
}

static Node compileSource(Machine &M, Node Written) {
  auto IsGiven = [&](StringRef Key) { return !Written.lookup(Key).isAbsent(); };
  const StringRef *Kind = llvm::find_if(SourceKeys, IsGiven);
  warnOfUnknownKeys(M, Written,
                    keysOfSource(Kind == std::end(SourceKeys) ? "dir" : *Kind),
                    "a source");
  if (llvm::count_if(SourceKeys, IsGiven) != 1)
    fail(Written.loc(), "a source has exactly one of 'dir', 'file', 'url', "
                        "'exec', 'build', 'docs' and 'helm'");
  return mapChildren(M.Memory, Written.bare(), [&](Node Value, size_t I) {
    StringRef Key = keyAt(Written, I).getString();
    return Key == "if"        ? Node::absent()
           : Key == "patches" ? compileEntries(M, Value, EntryKind::Patch)
                              : lowerLive(M, Value);
  });
}

static Node lowerEdit(Machine &M, Node Written) {
  Node Match = Written.lookup("match"), Patch = Written.lookup("patch");
  Match = Match.isAbsent() ? Node::null() : Match;
  EditMode Mode = Match.has(Node::Data) ? EditMode::Verb : EditMode::Build;
  ObjectBuilder Body;
  LiftedFunctions Lifted;
  Checkpoint Errors(M);
  Errors.run([&] { Body.set("match", lowerPattern(M, Match, Mode, Lifted)); });
  Errors.run([&] {
    if (Patch.isAbsent()) {
      if (Node Schema = Written.lookup("schema"); !Schema.isAbsent())
        Body.set("schema", lowerLive(M, Schema));
      else
        Body.set("require",
                 lowerRequirement(M, Written.lookup("require"), Lifted));
      Body.set("message", Written.lookup("message"));
    } else {
      Body.set("patch", lowerPatch(M, Patch, Mode, Lifted));
    }
  });
  Body.set("lifted", makeArray(M.Memory, Lifted));
  bool IsSound = Errors.passOrGoOn();
  if (IsSound && M.Run.Optimize)
    Body.set("guards", findGuards(M, Body.find("match")->Value));
  if (IsSound && !Patch.isAbsent()) {
    if (M.Run.Explains)
      Body.set("written", Patch);
    if (Node Names = lintForeignSyntax(M, Patch); !Names.empty())
      Body.set("foreign", Names);
  }
  return Body.finish(M.Memory, Written.loc());
}

CompiledEdit tony::compileEdit(Machine &M, Node Written) {
  Node Code = lowerEdit(M, Written);
  if (k8s::usesOperators(Written.lookup("patch")))
    Code = withField(M.Memory, Code, "kubernetes", Node::boolean(true));
  return {Code};
}

/// A quick test that spares most entries the search for includes and for the
/// operators of Kubernetes.
static bool mayHaveRareTag(Node N) {
  if (!N.has(Node::HasTags))
    return false;
  checkStack();
  if (StringRef Tag = N.tag();
      !Tag.empty() && (Tag.contains("include") || Tag.contains("k8s") ||
                       Tag.contains("strategic")))
    return true;
  if (N.isObject())
    return llvm::any_of(N.entries(),
                        [](Entry E) { return mayHaveRareTag(E.Value); });
  return N.isArray() && llvm::any_of(N.elements(), mayHaveRareTag);
}

/// An entry that includes a file is left to the linker, which has the root.
static Node compileEditOrWait(Machine &M, Node Edit) {
  if (!mayHaveRareTag(Edit))
    return lowerEdit(M, Edit);
  if (!includesCode(M, Edit))
    return compileEdit(M, Edit).Tree;
  return makeObject(M.Memory, Entry{Node::string("uncompiled"), Edit},
                    Edit.loc());
}

static Node compilePatch(Machine &M, Node Written) {
  warnOfUnknownKeys(M, Written, PatchEntryKeys, "a patch entry",
                    {{"target", "match"}, {"path", "file"}});
  Node Match = Written.lookup("match"), Patch = Written.lookup("patch"),
       File = Written.lookup("file");
  ObjectBuilder Body;
  if (!File.isAbsent() && Match.isAbsent() && Patch.isAbsent()) {
    Body.set("file", lowerLive(M, File));
    return Body.finish(M.Memory, Written.loc());
  }
  Node Named = k8s::choosingByName(M.Memory, Patch);
  bool ChoosesByName = Match.isAbsent() && !Named.isAbsent();
  if (ChoosesByName) {
    Match = Node::null(Written.loc());
    Patch = Named;
  }
  if (!File.isAbsent() || Match.isAbsent() || Patch.isAbsent())
    fail(Written.loc(),
         Twine("a patch entry is either 'match' with 'patch', or 'file'") +
             (File.isAbsent() && Match.isAbsent()
                  ? "; 'match: null' matches every document"
                  : ""));
  Node Code = compileEditOrWait(M, makeObject(M.Memory,
                                              {{Node::string("match"), Match},
                                               {Node::string("patch"), Patch}},
                                              Written.loc()));
  return ChoosesByName ? withField(M.Memory, Code, "named", Node::boolean(true))
                       : Code;
}

/// Whether \p Condition, which is compiled, may read a name that \p Written
/// binds.
static bool readsBoundName(Machine &M, Node Condition, Node Written) {
  Node Each = Written.lookup("each"), Env = Written.lookup("build").isAbsent()
                                                ? Written.lookup("env")
                                                : Node::absent();
  if (Each.isAbsent() && Env.isAbsent())
    return false;
  auto MayBind = [&](Node Names, StringRef Name) {
    return isComputed(M, Names) || !Names.lookup(Name).isAbsent();
  };
  Reachability Reached(M);
  Reached.reach(Condition);
  return Reached.mayRead("") ||
         llvm::any_of(Reached.names(), [&](StringRef Name) {
           return MayBind(Each, Name) || MayBind(Env, Name);
         });
}

static Node compileEntry(Machine &M, Node Written, EntryKind Kind) {
  if (isComputed(M, Written))
    return lowerLive(M, Written);
  requireKind(Written, Kind::Object,
              Kind == EntryKind::Source ? "a source" : "a patch entry");
  ObjectBuilder Entry;
  Node Condition = Written.lookup("if");
  if (!Condition.isAbsent()) {
    Entry.set("if", Condition = lowerCondition(M, Condition));
    if (readsBoundName(M, Condition, Written))
      Entry.set("late", Node::boolean(true));
  }
  Node Body = makeRecord(M, [&] {
    if (Kind == EntryKind::Source)
      return compileSource(M, Written);
    Node Patch = compilePatch(M, Written);
    for (StringRef Key : {"each", "env"})
      if (Node Names = Written.lookup(Key); !Names.isAbsent())
        Patch = withField(M.Memory, Patch, Key, lowerLive(M, Names));
    return Patch;
  });
  if (M.Run.isCheck())
    goOnAfter(M, [&] { replay(M, Body); });
  else if (Condition.isAbsent() && valueOfRecord(Body).isAbsent())
    replay(M, Body);
  Entry.set("body", Body);
  return Entry.finish(M.Memory, Written.loc());
}

Node tony::compileEntries(Machine &M, Node List, EntryKind Kind,
                          Workers *Threads) {
  if (List.isAbsent() || (List.isNull() && !List.hasTag()))
    return makeArray(M.Memory, {});
  if (isComputed(M, List))
    return lowerLive(M, List);
  requireKind(List, Kind::Array,
              Kind == EntryKind::Source ? "'sources'" : "a list of patches");
  // Workers cannot add slots, and the code must be the same without them.
  constexpr size_t ManyEntries = 64;
  bool IsLong = List.size() >= ManyEntries;
  llvm::SaveAndRestore<bool> AsWorkersDo(M.AddsSlots, M.AddsSlots && !IsLong);
  std::vector<Node> Ready;
  if (IsLong && Threads && Threads->canSpread(M))
    Ready = Threads->tryEach(M, List.size(), [&](Machine &Worker, size_t I) {
      return compileEntry(Worker, List.elements()[I], Kind);
    });
  return compileEach(M, List, [&](Node Written, size_t I) {
    return Ready.empty() || Ready[I].isAbsent() ? compileEntry(M, Written, Kind)
                                                : Ready[I];
  });
}

Node tony::compileRules(Machine &M, Node List) {
  if (List.isAbsent() || List.isNull())
    return makeArray(M.Memory, {});
  requireKind(List, Kind::Array, "a list of rules");
  return compileEach(M, List, [&](Node Rule, size_t) {
    requireKind(Rule, Kind::Object, "a rule");
    warnOfUnknownKeys(M, Rule, RuleKeys, "a rule");
    Node Require = Rule.lookup("require"), Message = Rule.lookup("message");
    if (Require.isAbsent() == Rule.lookup("schema").isAbsent())
      fail(Rule.loc(),
           "a rule needs 'require', the pattern that a document must match, or "
           "else 'schema', the file of a schema");
    if (!Message.isAbsent())
      requireKind(Message, Kind::String, "'message'");
    return compileEditOrWait(
        M, withField(M.Memory, Rule, "patch", Node::absent()));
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
    warnOfUnknownKeys(M, Section, OutputKeys, "'output'");
    for (StringRef Key : {"destDir", "suffix", "format", "filenames"})
      Take(Section, Key, Key);
    if (Node Comments = optionalField(Section, "comments");
        !Comments.isAbsent())
      Output.set("comments", requireKind(Comments, Kind::Bool, "'comments'"));
    if (Node K8s = optionalField(Section, "k8s"); !K8s.isAbsent()) {
      warnOfUnknownKeys(M, requireKind(K8s, Kind::Object, "'k8s'"),
                        {"filenames"}, "'k8s'");
      Take(K8s, "filenames", "pattern");
    }
  }
  return Output.finish(M.Memory);
}

static Node compileLints(Node Build) {
  Node Section = optionalField(Build, "lints");
  if (Section.isAbsent())
    return Section;
  int64_t Off = 0;
  for (Entry E : requireKind(Section, Kind::Object, "'lints'").entries()) {
    Lint Which = lintNamed(E.name(), E.Key.loc());
    if (!requireKind(E.Value, Kind::Bool, "a lint's setting").getBool())
      Off |= int64_t(1) << int(Which);
  }
  return Node::integer(Off);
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
  for (StringRef Name : BuildFileNames) {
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
                                 Node Document, Workers *Threads) {
  if (!isBuildFile(Document) && isKustomizationName(File.Name)) {
    // It is written for another tool, so few guesses at its intent would be
    // right.
    int64_t Kept =
        1 << int(Lint::DuplicateObject) | 1 << int(Lint::RepeatedOption);
    return {withField(M.Memory, compileKustomization(M, File).Tree, "lints",
                      Node::integer(~Kept))};
  }
  if (!isBuildFile(Document))
    fail(Document.isAbsent() ? File.Start : Document.loc(),
         "a build file needs a top-level 'build' key");
  Node Build = Document.lookup("build");
  if (Build.isNull())
    Build = makeObject(M.Memory, {});
  requireKind(Build, Kind::Object, "'build'");
  warnOfUnknownKeys(M, Build, BuildKeys, "'build'");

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
    return compileEntries(M, Build.lookup("patches"), EntryKind::Patch,
                          Threads);
  });
  Add("output", [&] { return compileOutput(M, Build); });
  Add("verify", [&] { return compileRules(M, Build.lookup("verify")); });
  Add("lints", [&] { return compileLints(Build); });
  for (StringRef Key : {"envSchema", "schemas"})
    if (Node Paths = optionalField(Build, Key); !Paths.isAbsent())
      Add(Key, [&] { return lowerLive(M, Paths); });
  // Without these, nothing could be said of the documents.
  if (!Parts.find("layers") || !Parts.find("patches"))
    Errors.pass();
  Errors.passOrGoOn();
  return {Parts.finish(M.Memory, Document.loc())};
}

CompiledBuild tony::compileDocuments(Machine &M, ArrayRef<Node> Documents,
                                     bool Live) {
  ObjectBuilder Parts;
  Parts.set("layers", makeArray(M.Memory, makeObject(M.Memory, {})));
  Parts.set("documents", compileEach(M, makeArray(M.Memory, Documents),
                                     [&](Node Document, size_t) {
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
  Rules = mapChildren(A, Rules, [&](Node Rule, size_t) {
    return withField(A, Rule, "given", Node::boolean(true));
  });
  Tree = withField(A, Tree, "verify",
                   rules().isAbsent()
                       ? Rules
                       : mergeLayers(A, MergeRule::Append, {rules(), Rules}));
}

StoredFiles StoredFiles::make(Arena &A, Node Profiles, Node Patches,
                              Node Folders, Node Sources, Node Builds,
                              Node Schemas) {
  return {makeObject(A, {{Node::string("profiles"), Profiles},
                         {Node::string("patches"), Patches},
                         {Node::string("folders"), Folders},
                         {Node::string("sources"), Sources},
                         {Node::string("builds"), Builds},
                         {Node::string("schemas"), Schemas}})};
}
