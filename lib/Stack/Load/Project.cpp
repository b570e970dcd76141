//===- Project.cpp - The project file, `atmos.yaml` -----------------------===//
//
// The merged file sits in a cell like any document, so a tag in a key that is
// never read does no harm.
//
//===----------------------------------------------------------------------===//

#include "Load/Project.h"
#include "Functions/Syntax.h"
#include "Functions/Written.h"
#include "tony/IR/Format.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace tony;
using namespace tony::stack;

static std::optional<std::string> variable(Machine &M, StringRef Name) {
  std::optional<std::string> Value = M.Run.World.getVariable(Name);
  return Value && !Value->empty() ? Value : std::nullopt;
}

/// The two trees share their variables and their `!repo-root`, so those would
/// lead the older one to the files of the newer.
std::string Project::inCheckout(const std::string &Path) const {
  if (!From)
    return Path;
  std::optional<std::string> Steps = Files.pathUnder(From->Of, Path);
  bool IsThere = Files.pathUnder(From->Folder, Path) &&
                 !Files.pathUnder(From->Folder, From->Of);
  return Steps && !IsThere ? Files.join(From->Folder, *Steps) : Path;
}

std::string Project::findFile(const StackOptions &Options) const {
  std::vector<std::string> Folders;
  if (Options.BasePath)
    Folders.push_back(*Options.BasePath);
  if (std::optional<std::string> Given = variable(M, "ATMOS_CLI_CONFIG_PATH"))
    Folders.push_back(*Given);
  std::string Input = Files.absolute(Options.Input);
  for (const std::string &Start :
       {Files.isFolder(Input) ? Input : folderOf(Input).str(),
        Files.absolute(".")})
    for (StringRef Folder = Start; !Folder.empty();
         Folder = llvm::sys::path::parent_path(Folder))
      Folders.push_back(Folder.str());

  for (const std::string &Folder : Folders)
    for (StringRef Name : {"atmos.yaml", ".atmos.yaml"})
      if (std::string Path = Files.join(inCheckout(Folder), Name);
          Files.isFile(Path))
        return Path;
  return "";
}

/// Makes each tagged node wait. Only a few functions can run.
static Node deferTags(Arena &A, Node N) {
  if (N.tag() == "env" || N.tag() == "exec")
    return Deferred().attachTo(A, N, N.tag() == "env" ? PendingScalar : 0);
  if (N.hasTag())
    return Deferred{isManifestFunction(N.tag()) ? Deferred::OfManifests
                                                : Deferred::Unsupported}
        .attachTo(A, N, PendingScalar);
  if (!N.has(Node::HasTags))
    return N;
  return mapLayer(A, N,
                  [&](Node Child, size_t) { return deferTags(A, Child); });
}

/// Appends the layers of one file: its imports, and then itself.
void Project::gather(const std::string &Path, const SourceFile &Source,
                     SmallVectorImpl<Node> &Layers) {
  Node Body = parseFile(M, Source);
  if (Body.isAbsent() || Body.isNull())
    return;
  if (!Body.isObject() || Body.hasTag())
    fail(Body.tagRange(),
         "a project file must be one mapping, not " + describe(Body));
  Body = deferTags(M.Memory, Body);

  Node Imports = force(M, *Code.makeScope(Body.lookup("import")).Environment);
  if (Imports.isString())
    Imports = makeArray(M.Memory, Imports);
  if (!Imports.isArray() && !Imports.isAbsent() && !Imports.isNull())
    fail(Imports.loc(), "'import' must be a list, not " + describe(Imports));
  Reading.push_back(Path);
  for (size_t I = 0; Imports.isArray() && I != Imports.size(); ++I) {
    Node Entry = Imports.elements()[I];
    if (!Entry.isString())
      fail(Entry.loc(), "an import of a project file must be a string, not " +
                            describe(Entry));
    StringRef Written = Entry.getString();
    if (isRemote(Written))
      fail(Entry.loc(), "a remote import is not supported");
    if (isHTTPURL(Written)) {
      const SourceFile &Fetched = Files.open(Written, Entry.loc(), "import");
      if (!llvm::is_contained(Reading, Fetched.Name) &&
          Reading.size() <= M.Run.Max.ImportDepth)
        gather(Fetched.Name, Fetched, Layers);
      continue;
    }
    std::string Pattern = Written.str();
    if (Files.isFolder(Files.join(folderOf(Path), Written)))
      Pattern += "/**/*";
    if (withoutExtension(Pattern).size() == Pattern.size())
      Pattern += "{,.yaml,.yml}";
    std::vector<std::string> Found = locating(
        Entry.loc(), [&] { return Files.glob(folderOf(Path), Pattern); });
    if (Found.empty())
      warn(M.Warnings, Entry.loc(), "this import names no file");
    for (const std::string &Next : Found) {
      if (llvm::is_contained(Reading, Next) || !formatOfPath(Next))
        continue;
      if (Reading.size() > M.Run.Max.ImportDepth)
        fail(Entry.loc(), "imports nest more than " +
                              Twine(M.Run.Max.ImportDepth) +
                              " deep; -max-imports sets the limit");
      gather(Next, Files.open(Next, Entry.loc(), "import"), Layers);
    }
  }
  Reading.pop_back();
  Layers.push_back(Body);
}

//===--- Reading keys -----------------------------------------------------===//

Cell *Project::find(StringRef Keys) const {
  Cell *At = Root ? cellAt(M, *Root, Keys) : nullptr;
  return At && !At->Value.isBare(Kind::Null) ? At : nullptr;
}

Node Project::getWritten(StringRef Keys) const {
  Cell *At = find(Keys);
  return At ? At->Value : Node::absent();
}

Node Project::get(StringRef Keys) const {
  Cell *At = find(Keys);
  Node Found = At ? force(M, *At) : Node::absent();
  return Found.isNull() ? Node::absent() : Found;
}

Node Project::getAs(StringRef Keys, Kind Wanted) const {
  Node Value = get(Keys);
  if (Value.isString() && Value.empty())
    return Node::absent();
  if (!Value.isAbsent() && !Value.is(Wanted))
    fail(Value.loc(), "'" + Keys + "' must be " + describe(Wanted) + ", not " +
                          describe(Value));
  return Value;
}

std::string Project::getText(StringRef Keys, StringRef Otherwise) const {
  Node Value = getAs(Keys, Kind::String);
  return (Value.isAbsent() ? Otherwise : Value.getString()).str();
}

/// `!env` gives strings, so a flag may be one.
bool Project::getFlag(StringRef Keys, bool Otherwise) const {
  if (std::string Text = textOfValue(M, get(Keys));
      Text == "true" || Text == "false")
    return Text == "true";
  Node Value = getAs(Keys, Kind::Bool);
  return Value.isAbsent() ? Otherwise : Value.getBool();
}

void Project::getGlobs(StringRef Keys, std::vector<std::string> &Globs) const {
  Node List = getAs(Keys, Kind::Array);
  if (List.isAbsent() || List.empty())
    return;
  Globs.clear();
  for (Node Glob : List.elements()) {
    if (!Glob.isString())
      fail(Glob.loc(),
           "'" + Keys + "' must hold strings, not " + describe(Glob));
    locating(Glob.loc(), [&] { PathGlob Checked(Glob.getString()); });
    Globs.push_back(Glob.getString().str());
  }
}

void Project::refuseUnsupported() const {
  auto Refuse = [&](StringRef Keys, StringRef What) {
    fail(getWritten(Keys).tagRange(),
         "'" + Keys + "' " + What + " is not supported");
  };

  if (!getFlag("stacks.inherit.metadata", true))
    Refuse("stacks.inherit.metadata", "set to false");
  if (getText("components.terraform.workspace.prefix_separator", "-") != "-")
    Refuse("components.terraform.workspace.prefix_separator", "other than '-'");
}

void Project::readDelimiters() {
  Node Pair = getAs("templates.settings.delimiters", Kind::Array);
  if (Pair.isAbsent() || Pair.empty())
    return;
  if (Pair.size() != 2 || llvm::any_of(Pair.elements(), [](Node Mark) {
        return !Mark.isString() || Mark.empty();
      }))
    fail(Pair.loc(), "'templates.settings.delimiters' must be two strings that "
                     "are not empty");
  Code.Settings.Marks = {Pair.elements()[0].getString(),
                         Pair.elements()[1].getString()};
}

/// The variables of the process that beat the file, as a layer over it.
Node Project::layerOfVariables() const {
  static constexpr StringLiteral Paths[] = {
      "stacks.base_path",
      "stacks.included_paths",
      "stacks.excluded_paths",
      "stacks.name_pattern",
      "stacks.name_template",
      "schemas.jsonschema.base_path",
      "components.terraform.base_path",
      "components.terraform.command",
      "components.terraform.auto_generate_backend_file"};
  SmallVector<Node> Layers{makeObject(M.Memory, {})};
  for (StringRef Path : Paths) {
    std::string Name = "ATMOS_" + Path.upper();
    std::replace(Name.begin(), Name.end(), '.', '_');
    std::optional<std::string> Text = variable(M, Name);
    if (!Text)
      continue;
    const SourceFile &Source = Files.openText("$" + Name, *Text);
    Node Layer = Node::string(Source.Text, Source.Start);
    if (endsWith(Path, "_paths")) {
      SmallVector<Node> Items;
      for (StringRef Item : llvm::split(Source.Text, ','))
        Items.push_back(Node::string(Item.trim(), Source.Start));
      Layer = makeArray(M.Memory, Items, Source.Start);
    }
    for (; !Path.empty();
         Path = Path.contains('.') ? Path.rsplit('.').first : "")
      Layer = makeObject(
          M.Memory,
          Entry{Node::string(Path.substr(Path.rfind('.') + 1)), Layer});
    Layers.push_back(Layer);
  }
  return mergeLayers(M.Memory, MergeRule::Replace, Layers);
}

std::string Project::writtenBasePath() const {
  std::string Written = getText("base_path", "");
  if (Written.empty() &&
      !Files.isFolder(
          Files.join(folderOf(File), getText("stacks.base_path", "stacks"))))
    if (std::optional<std::string> Top = Files.repositoryRoot())
      // A project that lies elsewhere has nothing to do with this repository.
      if (Files.isFolder(inCheckout(
              Files.join(*Top, getText("stacks.base_path", "stacks")))))
        Written = *Top;
  return Files.join(folderOf(File), Written.empty() ? "." : Written);
}

void Project::readSettings(const std::optional<std::string> &GivenBase) {
  refuseUnsupported();
  readDelimiters();
  if (!File.empty())
    BasePath =
        inCheckout(GivenBase ? Files.join(".", *GivenBase) : writtenBasePath());
  // The base path becomes the root, so a project file must not widen it at
  // will.
  if (!File.empty() && !GivenBase && (M.Run.Denied & FileEffect) &&
      leavesProject(M.Run, BasePath)) {
    M.Run.Projects.back().clear();
    locating(getWritten("base_path").loc(),
             [&] { requirePath(M.Run, BasePath, "'base_path'"); });
  }
  if (!File.empty() || find("stacks.base_path"))
    StacksFolder =
        inCheckout(Files.join(BasePath, getText("stacks.base_path", "stacks")));
  getGlobs("stacks.included_paths", Included);
  getGlobs("stacks.excluded_paths", Excluded);
  if (Node Text = getAs("stacks.name_template", Kind::String); !Text.isAbsent())
    NameTemplate = deferTemplate(M.Memory, Text);
  NamePattern = getAs("stacks.name_pattern", Kind::String);

  TemplatesEnabled = getFlag("templates.settings.enabled", File.empty());
  Code.Settings.IgnoreMissing =
      getFlag("templates.settings.ignore_missing_template_values", false);
  if (Node Count = get("templates.settings.evaluations"); !Count.isAbsent())
    if (StringRef(textOfValue(M, Count))
            .getAsInteger(10, Code.Settings.Evaluations))
      fail(Count.loc(), "'templates.settings.evaluations' must be an integer");

  Command = getWritten("components.terraform.command");
  WorkspacesEnabled = getFlag("components.terraform.workspaces_enabled", true);
  GeneratesBackendFile =
      getFlag("components.terraform.auto_generate_backend_file", false);
  Reconfigures = getFlag("components.terraform.init_run_reconfigure", false);

  Env = getWritten("env");
  if (!Env.isAbsent() && !isPlainMap(Env))
    fail(Env.tagRange(), "'env' must be a mapping, not " + describe(Env));
  if (Node GitHub = getWritten("integrations.github");
      !GitHub.isAbsent() && !(isPlainMap(GitHub) && GitHub.empty())) {
    auto Under = [&](StringRef Key, Node Value) {
      return makeObject(M.Memory, Entry{Node::string(Key), Value},
                        GitHub.loc());
    };
    Settings = Under("integrations", Under("github", GitHub));
  }
}

void Project::placeWithoutFile(StringRef Input,
                               const std::optional<std::string> &GivenBase) {
  Excluded = {"**/_defaults.*", "catalog/**", "mixins/**"};
  std::string Start =
      Files.absolute(Files.isFolder(Input) ? Input : folderOf(Input));
  StringRef Named = Start;
  while (!Named.empty() && llvm::sys::path::filename(Named) != "stacks")
    Named = llvm::sys::path::parent_path(Named);

  if (GivenBase) {
    BasePath = Files.join(".", *GivenBase);
    StacksFolder = Files.isFolder(Files.join(BasePath, "stacks"))
                       ? Files.join(BasePath, "stacks")
                       : BasePath;
  } else if (!Named.empty()) {
    StacksFolder = Files.join(".", Named);
    BasePath = Files.join(Named, "..");
  } else if (Files.isFolder(Files.join(Input, "stacks"))) {
    StacksFolder = Files.join(Input, "stacks");
    BasePath = Input.str();
  } else {
    StacksFolder = Files.join(".", Start);
    BasePath = Files.join(".", ".");
  }
}

Project::Project(Runner &Code, FileTree &Files, const StackOptions &Options)
    : Code(Code), M(Code.M), Files(Files), GivenStrategy(Options.Strategy),
      From(Options.From) {
  File = findFile(Options);
  std::optional<std::string> GivenBase =
      Options.BasePath ? Options.BasePath : variable(M, "ATMOS_BASE_PATH");
  if (Options.BasePath && !Files.isFolder(Files.join(".", *Options.BasePath)))
    fail("the base path '" + *Options.BasePath + "' is not a folder");

  if (GivenBase)
    GivenBase = inCheckout(*GivenBase);

  // Until the base path is known, the project is the folder of its file.
  M.Run.Projects.push_back(folderOf(File).str());
  SmallVector<Node> Layers{makeObject(M.Memory, {})};
  if (File.empty()) {
    placeWithoutFile(inCheckout(Files.join(".", Options.Input)), GivenBase);
    BasePath = inCheckout(BasePath);
  } else {
    for (StringRef Fragments :
         {"atmos.d/**/*.{yaml,yml}", ".atmos.d/**/*.{yaml,yml}"})
      for (const std::string &Path : Files.glob(folderOf(File), Fragments))
        gather(Path, Files.open(Path, {}, "atmos.d"), Layers);
    // The user did not name this file, and it may be a link to anywhere.
    requirePath(M.Run, File, "'" + File + "'");
    gather(File, Files.openArgument(File), Layers);
  }
  Layers.push_back(layerOfVariables());
  Value = mergeLayers(M.Memory, MergeRule::Replace, Layers);
  Root = &setDocument(M, Code.makeScope(makeObject(M.Memory, {})), Value);
  readSettings(GivenBase);
  Code.Settings.IgnoreMissing |= Options.AllowMissing;
  TerraformFolder = modulesFolder("terraform");
  M.Run.Projects.back() = BasePath;
  Code.Settings.Root = BasePath == "." ? "" : M.Memory.save(BasePath);
}

std::string Project::modulesFolder(StringRef Type) const {
  if (Type == "terraform" && !TerraformFolder.empty())
    return TerraformFolder;
  return inCheckout(
      Files.join(BasePath, getText(("components." + Type + ".base_path").str(),
                                   ("components/" + Type).str())));
}

std::string Project::schemaPath(StringRef Name) const {
  return Files.join(
      Files.join(BasePath, getText("schemas.jsonschema.base_path", ".")), Name);
}

std::string Project::atlantisTemplate(StringRef Name) const {
  Cell *All = find("integrations.atlantis.project_templates");
  Cell *Found = All ? childNamed(M, *All, Name) : nullptr;
  return Found ? textOfValue(M, force(M, *Found).lookup("name")) : "";
}

std::optional<MergeRule> tony::listStrategyNamed(StringRef Name) {
  if (Name == "replace")
    return MergeRule::Replace;
  if (Name == "append")
    return MergeRule::Append;
  return Name == "merge" ? std::optional(MergeRule::ByIndex) : std::nullopt;
}

MergeRule stack::requireStrategy(StringRef Name, SourceRange Range) {
  if (std::optional<MergeRule> Rule = listStrategyNamed(Name))
    return *Rule;
  fail(Range, "there is no list merge strategy '" + Name +
                  "'; it must be replace, append or merge");
}

MergeRule Project::strategyFor(std::optional<MergeRule> InFiles) const {
  if (GivenStrategy || InFiles)
    return GivenStrategy ? *GivenStrategy : *InFiles;
  if (std::string Name =
          M.Run.World.getVariable("ATMOS_SETTINGS_LIST_MERGE_STRATEGY")
              .value_or("");
      !Name.empty())
    return requireStrategy(Name, {});
  Node Given = get("settings.list_merge_strategy");
  std::string Name = textOfValue(M, Given);
  return Name.empty() ? MergeRule::Replace : requireStrategy(Name, Given.loc());
}
