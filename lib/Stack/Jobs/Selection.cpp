//===- Selection.cpp - What the options ask to be printed -----------------===//

#include "Jobs/Selection.h"
#include "Eval/Result.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Link/Settings.h"

#include "llvm/ADT/MapVector.h"

#include <set>

using namespace tony;
using namespace tony::stack;

//===--- Selecting --------------------------------------------------------===//

/// Drops the repeats among the components of one stack and, for -component, the
/// types that lose.
void Selection::dropRepeats(std::vector<const Component *> &Components) {
  if (Eval.Options.Component && !Components.empty()) {
    auto Terraform = llvm::find_if(
        Components, [](const Component *C) { return C->Type == "terraform"; });
    StringRef Type =
        (Terraform == Components.end() ? Components[0] : *Terraform)->Type;
    llvm::erase_if(Components,
                   [&](const Component *C) { return C->Type != Type; });
  }
  llvm::DenseMap<std::pair<StringRef, StringRef>, const Component *> Seen;
  llvm::erase_if(Components, [&](const Component *C) {
    auto [First, IsNew] = Seen.try_emplace({C->Type, C->Name}, C);
    if (!IsNew)
      requireSameDefinition(Eval, *First->second, *C);
    return !IsNew;
  });
}

static std::optional<StringRef> nameWanted(const StackOptions &Options) {
  return Options.Component ? std::optional<StringRef>(*Options.Component)
                           : std::nullopt;
}

/// Whether \p C is printed, if it is in a stack that is.
static bool isWanted(const StackOptions &Options, const Component &C) {
  return Options.Component ||
         (!C.isAbstract() && (!Options.VarFiles || C.Type == "terraform"));
}

void Selection::selectManifest(StringRef Path) {
  const StackOptions &Options = Eval.Options;
  const Manifest &File = Eval.Manifests.manifestAt(Path, /*IsArgument=*/true);
  if (File.isLayeredDocument()) {
    if (Options.Component)
      fail("there is no component '" + *Options.Component + "': " + Path +
           " has no 'components'");
    if (Options.VarFiles)
      fail(Path + " has no components, so it has no tfvars files; to write it, "
                  "name a file with -o");
    Document = &File;
    return;
  }
  std::vector<const Component *> &Components = Stacks[""];
  File.forEachComponent(nameWanted(Options), [&](const Component &C) {
    if (isWanted(Options, C))
      Components.push_back(&C);
  });
  if (Options.Component && Components.empty()) {
    SmallVector<StringRef> Names;
    File.forEachComponent(std::nullopt,
                          [&](const Component &C) { Names.push_back(C.Name); });
    fail("there is no component '" + *Options.Component + "' in " + Path +
         didYouMean(*Options.Component, Names));
  }
}

/// Returns only for a stack that exists and has nothing but abstract
/// components.
void Selection::failIfNotFound(ArrayRef<const Manifest *> Manifests,
                               Search &Lookup) {
  const StackOptions &Options = Eval.Options;
  std::set<std::string> StackNames;
  SmallVector<StringRef> Names;
  for (const Manifest *File : Manifests) {
    File->forEachComponent(std::nullopt, [&](const Component &C) {
      std::optional<std::string> Stack =
          Options.StackName ? Lookup.stackOf(C) : std::nullopt;
      if (Stack)
        StackNames.insert(*Stack);
      if (Stack == Options.StackName)
        Names.push_back(C.Name);
    });
  }
  // A name that a function gave may be a secret, so it is not suggested.
  if (Options.StackName && Names.empty())
    Lookup.failNotFound(
        "there is no stack '" + *Options.StackName + "'" +
        (!Eval.mayHoldSecrets()
             ? didYouMean(
                   *Options.StackName,
                   SmallVector<StringRef>(StackNames.begin(), StackNames.end()))
             : ""));
  if (Options.Component)
    Lookup.failNotFound(
        "there is no component '" + *Options.Component + "' in " +
        (Options.StackName ? "the stack '" + *Options.StackName + "'"
                           : "any stack") +
        didYouMean(*Options.Component, Names));
}

void Selection::selectFolder(StringRef Path) {
  const StackOptions &Options = Eval.Options;
  FileTree &Files = Eval.Manifests.Files;
  bool IsInside = Files.pathUnder(Eval.Config.StacksFolder, Path).has_value();
  std::vector<const Manifest *> Manifests;
  Host &World = Eval.M.Run.World;
  std::string Named = World.realPath(Path) + "/";
  Checkpoint Unreadable(Eval.M);
  bool IsWhole = true;
  for (const std::string &Next : Eval.Manifests.topLevelPaths()) {
    if (IsInside && !Files.pathUnder(Path, Next)) {
      IsWhole = false;
      continue;
    }
    Unreadable.run([&] {
      // A link that leads out of the folder is not the user's own.
      const Manifest &File = Eval.Manifests.manifestAt(
          Next, /*IsArgument=*/startsWith(World.realPath(Next), Named));
      if (!File.isLayeredDocument())
        Manifests.push_back(&File);
    });
  }
  Unreadable.pass();
  if (IsWhole)
    Eval.Manifests.freeze();
  if (Manifests.empty())
    fail("there is no top-level manifest with components in '" +
         (IsInside ? Path : Eval.Config.StacksFolder) + "'");

  Search Lookup(Eval);
  Checkpoint Nameless(Eval.M);
  auto Place = [&](const Component &C) {
    if (!isWanted(Options, C))
      return;
    if (!Options.StackName)
      Stacks[Eval.plainInstance(C).text(Field::Stack)].push_back(&C);
    else if (Lookup.isInStack(C, *Options.StackName))
      Stacks[*Options.StackName].push_back(&C);
  };
  for (const Manifest *File : Manifests)
    File->forEachComponent(nameWanted(Options), [&](const Component &C) {
      Nameless.run([&] { Place(C); });
    });
  Nameless.pass();
  if (Stacks.empty())
    failIfNotFound(Manifests, Lookup);
  if (Options.StackName)
    Stacks[*Options.StackName];
  PrintsStackNames = !Options.StackName;
}

Selection::Selection(Evaluation &Eval) : Eval(Eval) {
  std::string Path = Eval.Manifests.Files.join(".", Eval.Options.Input);
  if (Eval.Manifests.Files.isFolder(Path))
    selectFolder(Path);
  else
    selectManifest(Path);
  for (auto &[Name, Components] : Stacks)
    dropRepeats(Components);
}

//===--- Printing ---------------------------------------------------------===//

Instance &Selection::instantiate(const Component *C) const {
  const StackOptions &Options = Eval.Options;
  if (C)
    return Eval.newInstance(*C, Options.KeepFunctions ? Instance::Kept
                                                      : Instance::Printed);
  Machine &M = Eval.M;
  Node Value = labelled(M, Document->Value, "layer");
  if (Options.Settings)
    Value = mergePresent(
        M, Document->Strategy,
        {Value,
         labelled(
             M,
             keepNumbersAsTyped(M, *Options.Settings, Value).with(Node::Data),
             "command line")},
        "the command line");
  return Eval.newInstance(
      Options.KeepFunctions ? asWritten(Eval.M, Value, Options.FunctionsAsText)
                            : Value);
}

Instance &Selection::instanceOf(const Component *C) {
  if (C && !Eval.Options.Settings && !Eval.Options.KeepFunctions)
    return Eval.plainInstance(*C);
  Instance *&Known = Printed[C];
  if (!Known)
    Known = &instantiate(C);
  return *Known;
}

void Selection::forEachInstance(
    function_ref<void(Instance &, StringRef)> Visit) {
  if (Document)
    Visit(instanceOf(nullptr), Document->Path);
  for (auto &[Stack, Components] : Stacks)
    for (const Component *C : Components)
      Visit(instanceOf(C), (Stack.empty() ? "" : Stack + ": ") + C->Name.str());
}

Node Selection::outputOfStack(ArrayRef<const Component *> Components,
                              Checkpoint &Errors) {
  Arena &A = Eval.M.Memory;
  auto OutputOf = [&](const Component *C) {
    Node Value;
    Errors.run([&] { Value = outputOf(Eval, instanceOf(C)); });
    return Value;
  };
  if (Eval.Options.Component)
    return OutputOf(Components[0]);
  llvm::MapVector<StringRef, std::vector<const Component *>> ByType;
  for (const Component *C : Components)
    ByType[C->Type].push_back(C);
  SmallVector<Entry> Types;
  for (auto &[Type, OfType] : ByType) {
    std::vector<Entry> Entries;
    for (const Component *C : OfType)
      Entries.push_back({Node::string(C->Name), OutputOf(C)});
    Types.push_back({Node::string(Type), makeObject(A, Entries)});
  }
  return makeObject(A, Entry{Node::string("components"), makeObject(A, Types)});
}

Node Selection::varFiles() {
  Machine &M = Eval.M;
  ObjectBuilder Files;
  std::vector<const Component *> Owners;
  for (auto &[Stack, Components] : Stacks) {
    for (const Component *C : Components) {
      Instance &Named = Eval.plainInstance(*C);
      if (C->isAbstract() || C->Type != "terraform")
        fail(placeOf(*C),
             Named.describe() + " has no tfvars file, since it is " +
                 (C->isAbstract() ? "abstract" : "not a terraform component"));
      std::string Ending = "-" + C->Name.str() + ".terraform.tfvars.json";
      Node Name =
          M.makeString(withoutSlashes(Named.text(Field::Stack) + Ending));
      if (Name.getString().contains('\0'))
        fail(placeOf(*C), "a file's name cannot hold the character U+0000");
      if (const Entry *Taken = Files.find(Name.getString()))
        fail(placeOf(*C),
             Eval.plainInstance(*Owners[Taken - Files.entries().data()])
                     .describe() +
                 " and " + Named.describe() + " would share the file '" +
                 withoutSlashes(Named.shield(Field::Stack).Shown + Ending) +
                 "'");
      Files.insert(Name, Node::null());
      Owners.push_back(C);
    }
  }
  Checkpoint Errors(M);
  for (size_t I = 0; I != Owners.size(); ++I)
    Errors.run([&] {
      Files.entries()[I].Value =
          finalValue(M, instanceOf(Owners[I]).field(Field::Vars));
    });
  Errors.pass();
  return Files.finish(M.Memory);
}

Node Selection::output() {
  if (Document)
    return outputOf(Eval, instanceOf(nullptr));
  if (Eval.Options.VarFiles)
    return varFiles();
  std::vector<Entry> Entries;
  Checkpoint Errors(Eval.M);
  for (auto &[Name, Components] : Stacks)
    Entries.push_back(
        {Eval.M.makeString(Name), outputOfStack(Components, Errors)});
  Errors.pass();
  return PrintsStackNames ? makeObject(Eval.M.Memory, Entries)
                          : Entries[0].Value;
}
