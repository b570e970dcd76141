//===- Fields.cpp - The computed fields of a component --------------------===//
//
// Its stack, module, workspace and backend, and the names that other tools use.
//
//===----------------------------------------------------------------------===//

#include "Eval/Evaluation.h"
#include "Eval/Instance.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/VM/History.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace tony;
using namespace tony::stack;

static bool isSet(Node Value) {
  return !isMissing(Value) &&
         (isDeferred(Value) ||
          !(Value.isNull() || (Value.isString() && Value.empty())));
}

/// Returns \p Key from the highest scope that sets it. A deletion counts as
/// setting it, and gives Absent.
Node Instance::lastSet(StringRef Key) {
  Node Last = Node::absent();
  auto Take = [&](Node Value) {
    if (isSet(Value))
      Last = afterOverriding(M.Memory, Value, Last);
  };
  Take(typeLayer(Key));
  for (const Component *Base : Bases)
    Take(labelled(M, Base->Body.lookup(Key), "base " + Base->Name));
  Take(ownLayer(Key));
  if (Key == "command")
    Take(labelled(M, Overrides.lookup(Key), "overrides"));
  return Last.isAbsent() ? Node::absent() : Last;
}

//===--- Names ------------------------------------------------------------===//

std::string Instance::componentName() {
  Cell &Own = cellFor("metadata", kept(Of->Body.lookup("metadata")));
  if (Cell *Given =
          Own.Value.isAbsent() ? nullptr : childNamed(M, Own, "component"))
    if (std::string Name = textOfValue(M, force(M, *Given)); !Name.empty())
      return Name;

  std::string Name = Of->Name.str();
  llvm::SmallPtrSet<const Component *, 4> Seen;
  for (const Component *C = Of; C && Seen.insert(C).second;
       C = Of->Owner.find(Of->Type, Name))
    if (Node Next = C->Body.lookup("component");
        isSet(Next) && !Next.isAbsent())
      Name = textOfValue(M, force(M, cellFor("component", kept(Next))));
  return Name;
}

std::string Instance::nameFromPattern(Node Pattern) {
  std::string Name;
  for (StringRef Part : tokensOfPattern(Pattern.getString())) {
    std::string Value = text(Field::Vars, Part);
    if (Value.empty())
      fail(Pattern.loc(), "the stack's name needs 'vars." + Part +
                              "', which is missing or empty");
    Name += (Name.empty() ? "" : "-") + Value;
  }
  return Name;
}

std::string Instance::stackName() {
  // The command line does not rename a stack, so the name is that of the plain
  // instance. A search for secrets needs one of those in which nothing has run.
  if (For != Plain)
    return (M.Restrained >= Restraint::NoSecrets ? Eval.newInstance(*Of, Plain)
                                                 : Eval.plainInstance(*Of))
        .text(Field::Stack);

  const Project &Config = Eval.Config;
  Node Given = force(M, cellFor("name", Of->Owner.Value.lookup("name")));
  if (Given.isContainer())
    fail(Given.loc(),
         "the stack's 'name' must be a string, not " + tony::describe(Given));
  std::string Name = textOfValue(M, Given);
  if (!Name.empty())
    return Name;
  if (Config.NameTemplate.isAbsent() && Config.NamePattern.isAbsent())
    return Of->Owner.ShortPath.str();
  Node Rule =
      Config.NameTemplate.isAbsent() ? Config.NamePattern : Config.NameTemplate;
  Name = Rule.hasCode()
             ? force(M, cellFor("name_template", Rule)).getString().str()
             : nameFromPattern(Rule);
  if (Name.empty() && Rule.hasCode())
    fail(Rule.loc(), "this gives an empty stack name");
  return Name.empty() ? Of->Owner.ShortPath.str() : Name;
}

std::string Instance::replaceTokens(StringRef Pattern) {
  auto ValueOf = [&](StringRef Token) -> std::optional<std::string> {
    if (isNameToken(Token) || Token == "region")
      return text(Field::Vars, Token);
    if (Token == "component")
      return Of->Name.str();
    if (Token == "base-component")
      return text(Field::Module) == Of->Name ? "" : text(Field::Module);
    if (Token != "attributes")
      return std::nullopt;
    Cell *At = find(Field::Vars, Token);
    Node List = At ? force(M, *At) : Node::null();
    if (!List.isArray())
      return textOfValue(M, List);
    std::vector<std::string> Items;
    for (Node Item : List.elements())
      Items.push_back(textOfValue(M, Item));
    return llvm::join(Items, "-");
  };

  std::string Result;
  while (!Pattern.empty()) {
    size_t End =
        Pattern[0] == '{' ? Pattern.find_first_of("{}", 1) : StringRef::npos;
    std::optional<std::string> Value;
    if (End != StringRef::npos && Pattern[End] == '}')
      Value = ValueOf(Pattern.slice(1, End));
    Result += Value.value_or(std::string(1, Pattern[0]));
    Pattern = Pattern.drop_front(Value ? End + 1 : 1);
  }
  return Result;
}

std::string Instance::workspace() {
  if (!Eval.Config.WorkspacesEnabled || text(Field::BackendType) == "http")
    return "default";
  if (Cell *At = find(Field::Metadata, "terraform_workspace_template")) {
    // Where templates are enabled, evaluating it has rendered it.
    Node Text = force(M, *At);
    if (Text.isString() && !Text.has(Node::Data))
      Text = force(M, makeCellBeside(M, *At, Eval.asTemplate(Text)));
    if (std::string Name = textOfValue(M, Text); !Name.empty())
      return Name;
  }
  if (std::string Pattern =
          text(Field::Metadata, "terraform_workspace_pattern");
      !Pattern.empty())
    return replaceTokens(Pattern);
  if (std::string Name = text(Field::Metadata, "terraform_workspace");
      !Name.empty())
    return Name;
  return text(Field::Stack) +
         (text(Field::Module) == Of->Name ? "" : "-" + Of->Name.str());
}

Node Instance::spaceliftStack() {
  if (text(Field::Settings, "spacelift.workspace_enabled") != "true")
    return Node::absent();
  std::string Name =
      replaceTokens(text(Field::Settings, "spacelift.stack_name_pattern"));
  if (Name.empty())
    Name = text(Field::Settings, "spacelift.stack_name");
  if (Name.empty())
    Name = text(Field::Stack) + "-" + Of->Name.str();
  return M.makeString(withoutSlashes(Name));
}

//===--- Backends ---------------------------------------------------------===//

Node Instance::withBackendDefaults(StringRef Type, Node Entry) {
  auto Identity = [&] {
    std::string Name = text(Field::Metadata, "name");
    return withoutSlashes(Name.empty() ? text(Field::Component) : Name);
  };
  StringRef Prefix = Type == "s3"    ? "workspace_key_prefix"
                     : Type == "gcs" ? "prefix"
                                     : "";
  if (!Prefix.empty() && !isSet(Entry.lookup(Prefix)))
    return withEntry(M.Memory, Entry, Prefix, M.makeString(Identity()));
  if (Type != "azurerm")
    return Entry;

  Node Own = mergePresent(M, Of->Owner.Strategy,
                          {mergeBases("backend"), Of->Body.lookup("backend")},
                          Of->Name + ": backend");
  if (Cell *Key = cellAt(M, cellFor("backend", kept(Own)), "azurerm.key");
      Key && isSet(Key->Value))
    return Entry;
  Node OfType = Shared->Section.lookup("backend");
  Cell *Key = cellAt(M, cellFor("backend", kept(OfType)), "azurerm.key");
  std::string Folder = Key ? textOfValue(M, force(M, *Key)) : "";
  return withEntry(M.Memory, Entry, "key",
                   M.makeString(Folder + (Folder.empty() ? "" : "/") +
                                Identity() + ".terraform.tfstate"));
}

/// Returns the entry of the section \p Key for the type that \p TypeField
/// names.
Node Instance::backend(Field TypeField, StringRef Key, bool MustHaveEntry) {
  Node Empty = makeObject(M.Memory, {});
  std::string Type = text(TypeField);
  Node All = Type.empty() ? Node::absent()
                          : shapeOf(M, cellFor(Key, kept(inherited(Key))));
  // Under -keep-functions the type may be unknown, so the entries of all the
  // types
  // are shown.
  if (For == Kept && !All.isAbsent() &&
      (!All.isObject() || isDeferred(lastSet(nameOf(TypeField)))))
    return All;

  Node Entry = All.lookup(Type);
  if (MustHaveEntry && Entry.isAbsent() && All.isObject() && !All.empty())
    fail(All.loc(), "'" + Key + "' has no entry for the type '" +
                        shield(TypeField).Shown + "'");
  Entry = shapeOf(M, cellFor(Key, Entry));
  if (Entry.isAbsent() || Entry.isNull())
    Entry = Empty;
  if (!Entry.isObject() && For == Kept)
    return Entry;
  if (!Entry.isObject())
    fail(Entry.loc(), "the entry of '" + Key + "' must be a mapping, not " +
                          tony::describe(Entry));
  return Key == "backend" ? withBackendDefaults(Type, Entry) : Entry;
}

Node Instance::remoteBackend() {
  Field Type = Field::RemoteBackendType;
  Node Lower = text(Type) == "static"
                   ? makeObject(M.Memory, {})
                   : backend(Type, "backend", /*MustHaveEntry=*/false);
  bool IsAlone = Lower.isObject() && Lower.empty() && text(Type) == "static";
  Node Own = backend(Type, "remote_state_backend", IsAlone);
  return IsAlone ? Own
                 : mergePresent(M, Of->Owner.Strategy, {Lower, Own},
                                Of->Name + ": remote_state_backend");
}

//===--- Other sections ---------------------------------------------------===//

Node Instance::extraSection(Field Section) {
  Node Merged = Section == Field::Overrides ? Overrides : mergeSection(Section);
  return Merged.isAbsent() || isPlainNull(Merged) ? makeObject(M.Memory, {})
                                                  : kept(Merged);
}

Node Instance::inheritance() {
  Ancestry::Components All = Eval.Lines.basesOf(*Of);
  SmallVector<Node> Names;
  llvm::SmallPtrSet<const Component *, 8> Seen;
  for (const Component *Base : llvm::reverse(All))
    if (Seen.insert(Base).second)
      Names.push_back(Node::string(Base->Name));
  return makeArray(M.Memory, Names);
}

std::string Instance::modulePath() {
  const FileTree &Files = Eval.Manifests.Files;
  return relativePath(Files.absolute(Eval.Config.BasePath),
                      Files.absolute(Files.join(Eval.modulesFolder(Of->Type),
                                                text(Field::Module))));
}

Node Instance::atlantisProject() {
  std::string Pattern = text(Field::Settings, "atlantis.project_template.name");
  if (std::string Name =
          Pattern.empty()
              ? text(Field::Settings, "atlantis.project_template_name")
              : "";
      !Name.empty()) {
    Eval.requireLead();
    Pattern = Eval.Config.atlantisTemplate(Name);
  }
  return Pattern.empty() ? Node::absent()
                         : M.makeString(withoutSlashes(replaceTokens(Pattern)));
}

Node Instance::compute(Field F, Cell &At) {
  auto OrElse = [&](Node Value, StringRef Otherwise) {
    return isSet(Value) ? kept(Value) : Node::string(Otherwise);
  };
  if (!Of || F == Field::Locals)
    return TemplateData::compute(F, At);
  switch (F) {
  case Field::Backend:
    return backend(Field::BackendType, nameOf(F), /*MustHaveEntry=*/true);
  case Field::RemoteBackend:
    return remoteBackend();
  case Field::BackendType:
    return OrElse(lastSet(nameOf(F)), "");
  case Field::RemoteBackendType: {
    Node Given = lastSet(nameOf(F));
    return isSet(Given) ? kept(Given) : force(M, field(Field::BackendType));
  }
  case Field::Overrides:
  case Field::Hooks:
  case Field::Dependencies:
    return extraSection(F);
  case Field::Imports:
    return Eval.importsOf(Of->Owner);
  case Field::Inheritance:
    return inheritance();
  case Field::ComponentType:
    return Node::string(Of->Type);
  case Field::ComponentInfo:
    return makeObject(
        M.Memory,
        {{Node::string("component_type"), Node::string(Of->Type)},
         {Node::string("component_path"), M.makeString(modulePath())}});
  case Field::Command: {
    Node Given = lastSet("command");
    if (Given.isAbsent() && Of->Type == "terraform")
      Given = Eval.Config.Command;
    return OrElse(Given, Of->Type);
  }
  case Field::Component:
    return M.makeString(componentName());
  case Field::Module: {
    std::string Name = text(Field::Metadata, "component");
    return M.makeString(Name.empty() ? text(Field::Component) : Name);
  }
  case Field::Workspace:
    return M.makeString(withoutSlashes(workspace()));
  case Field::AtmosComponent:
    return Node::string(Of->Name);
  case Field::Stack:
    return M.makeString(stackName());
  case Field::AtmosStack:
    return force(M, field(Field::Stack));
  case Field::AtmosStackFile:
  case Field::AtmosManifest:
    return Node::string(Of->Owner.ShortPath);
  case Field::SpaceliftStack:
    return spaceliftStack();
  case Field::AtlantisProject:
    return atlantisProject();
  default:
    fail("the field '." + nameOf(F) + "' is not supported");
  }
}
