//===- Selection.cpp - What the options ask to be printed -----------------===//

#include "Jobs/Selection.h"
#include "Eval/Result.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Link/Settings.h"

#include "llvm/ADT/DenseSet.h"

#include <set>

using namespace tony;
using namespace tony::stack;

//===--- Selecting --------------------------------------------------------===//

/// Drops the repeats among the components of one stack and, for -component, the
/// types that lose.
void Selection::dropRepeats(std::vector<const Component *> &Components) {
  const StackOptions &Options = Eval.Options;
  if (!Options.Components.empty()) {
    llvm::StringMap<StringRef> TypeOf;
    for (const Component *C : Components)
      if (TypeOf.try_emplace(C->Name, C->Type).second || C->Type == "terraform")
        TypeOf[C->Name] = C->Type;
    llvm::erase_if(Components, [&](const Component *C) {
      return C->Type != TypeOf[C->Name];
    });
  }
  // One manifest defines a component only once.
  if (llvm::all_of(Components, [&](const Component *C) {
        return &C->Owner == &Components[0]->Owner;
      }))
    return;
  bool MayLeaveOut =
      Options.Components.empty() && !Options.Files && !Options.RefusesDisputes;
  llvm::DenseMap<std::pair<StringRef, StringRef>, const Component *> Seen;
  llvm::DenseSet<const Component *> Disputed;
  llvm::erase_if(Components, [&](const Component *C) {
    auto [First, IsNew] = Seen.try_emplace({C->Type, C->Name}, C);
    if (IsNew)
      return false;
    std::optional<Failure> Dispute = disputeBetween(Eval, *First->second, *C);
    if (Dispute && !MayLeaveOut)
      throw Failure(*Dispute);
    if (Dispute && Disputed.insert(First->second).second)
      warn(Eval.M.Warnings, Dispute->Range,
           Dispute->Message + ", so it is left out")
          .Notes = Dispute->Notes;
    return true;
  });
  llvm::erase_if(Components,
                 [&](const Component *C) { return Disputed.count(C); });
}

/// Visits the components of \p File that are printed, if their stack is.
void Selection::forEachWanted(
    const Manifest &File, function_ref<void(const Component &)> Visit) const {
  const StackOptions &Options = Eval.Options;
  ArrayRef<std::string> Names = Options.Components;
  std::optional<StringRef> Only;
  if (Names.size() == 1)
    Only = Names[0];
  File.forEachComponent(Only, [&](const Component &C) {
    if (Options.Type && C.Type != *Options.Type)
      return;
    if (Names.empty()
            ? !C.isAbstract() && (!Options.Files || C.Type == "terraform")
            : llvm::is_contained(Names, C.Name))
      Visit(C);
  });
}

/// Fails unless each component that is asked for, and the type, has been found.
void Selection::requireComponents(ArrayRef<const Manifest *> Manifests,
                                  Search &Lookup, const Twine &Where) {
  const StackOptions &Options = Eval.Options;
  auto Collect = [&](StringRef Component::*Part) {
    SmallVector<StringRef> Names;
    for (const Manifest *File : Manifests)
      File->forEachComponent(std::nullopt, [&](const Component &C) {
        if (Part == &Component::Type ||
            ((!Options.Type || C.Type == *Options.Type) &&
             (Options.StackNames.empty() ||
              Stacks.count(Lookup.stackOf(C).value_or("").str()))))
          Names.push_back(C.*Part);
      });
    return Names;
  };
  if (Options.Type) {
    SmallVector<StringRef> Types = Collect(&Component::Type);
    Types.append({"terraform", "helmfile", "packer"});
    if (!llvm::is_contained(Types, *Options.Type))
      fail("there is no type of component '" + *Options.Type + "'" +
           didYouMean(*Options.Type, Types));
  }
  for (const std::string &Name : Options.Components) {
    auto IsIt = [&](const Component *C) { return C->Name == Name; };
    if (llvm::none_of(Stacks, [&](const auto &Stack) {
          return llvm::any_of(Stack.second, IsIt);
        }))
      Lookup.failNotFound("there is no " +
                          (Options.Type ? *Options.Type + " " : "") +
                          "component '" + Name + "' in " + Where +
                          didYouMean(Name, Collect(&Component::Name)));
  }
}

void Selection::selectManifest(StringRef Path) {
  const StackOptions &Options = Eval.Options;
  const Manifest &File = Eval.Manifests.manifestAt(Path, /*IsArgument=*/true);
  if (File.isLayeredDocument()) {
    if (!Options.Components.empty())
      fail("there is no component '" + Options.Components[0] + "': " + Path +
           " has no 'components'");
    if (Options.Files)
      fail(Path + " has no components, so it has no tfvars files; to write it, "
                  "name a file with -o");
    if (Options.List || Options.Type || !Options.Sections.empty())
      fail(Path +
           " has no components, so -list, -type and -sections do not apply");
    Document = &File;
    return;
  }
  std::vector<const Component *> &Components = Stacks[""];
  forEachWanted(File, [&](const Component &C) { Components.push_back(&C); });
  Search Lookup(Eval);
  requireComponents(&File, Lookup, Path);
}

bool stack::namesManifest(StringRef Given, const Manifest &File) {
  return withoutExtension(Given) == File.ShortPath || Given == File.Path;
}

static std::set<StringRef> namesOfStacks(ArrayRef<const Manifest *> Manifests,
                                         Search &Lookup) {
  std::set<StringRef> Names;
  for (const Manifest *File : Manifests)
    File->forEachComponent(std::nullopt, [&](const Component &C) {
      if (std::optional<StringRef> Stack = Lookup.stackOf(C))
        Names.insert(*Stack);
    });
  return Names;
}

/// Adds the components of each stack, or else manifest, that the options name.
void Selection::selectStacks(ArrayRef<const Manifest *> Manifests,
                             Search &Lookup) {
  llvm::StringMap<std::vector<const Component *>> Wanted;
  Checkpoint Nameless(Eval.M);
  for (const Manifest *File : Manifests)
    forEachWanted(*File, [&](const Component &C) {
      Nameless.run([&] {
        if (std::optional<StringRef> Stack = Lookup.stackOf(C))
          Wanted[*Stack].push_back(&C);
      });
    });
  Nameless.pass();

  // One stack may be given both by its name and by a manifest.
  llvm::DenseSet<const Component *> Added;
  auto Add = [&](StringRef Stack, const Component &C) {
    if (Added.insert(&C).second)
      Stacks[Stack.str()].push_back(&C);
  };
  std::set<StringRef> Known;
  for (const std::string &Name : Eval.Options.StackNames) {
    if (auto Found = Wanted.find(Name); Found != Wanted.end()) {
      for (const Component *C : Found->second)
        Add(Name, *C);
      continue;
    }
    if (Known.empty())
      Known = namesOfStacks(Manifests, Lookup);
    const auto *File = llvm::find_if(Manifests, [&](const Manifest *Next) {
      return namesManifest(Name, *Next);
    });
    // A name that a function gave may be a secret, so it is not suggested.
    if (!Known.count(Name) && File == Manifests.end())
      Lookup.failNotFound(
          "there is no stack '" + Name + "'" +
          (Eval.mayHoldSecrets()
               ? ""
               : didYouMean(Name, SmallVector<StringRef>(Known.begin(),
                                                         Known.end()))));
    bool IsFound = false;
    if (!Known.count(Name))
      forEachWanted(**File, [&](const Component &C) {
        IsFound = true;
        Add(Eval.Names.of(C), C);
      });
    if (!IsFound)
      Stacks[Name];
  }
}

std::vector<const Manifest *> Selection::loadFolder(StringRef Path) {
  FileTree &Files = Eval.Manifests.Files;
  const Checkout *From = Eval.Options.From;
  bool IsInside = !From && Files.pathUnder(Eval.Config.StacksFolder, Path);
  std::vector<const Manifest *> Manifests;
  Host &World = Eval.M.Run.World;
  std::string Named = World.realPath(From ? From->Folder : Path) + "/";
  Checkpoint Unreadable(Eval.M);
  std::vector<std::string> Paths = Eval.Manifests.topLevelPaths();
  if (IsInside)
    llvm::erase_if(
        Paths, [&](StringRef Next) { return !Files.pathUnder(Path, Next); });
  bool IsWhole = Paths.size() == Eval.Manifests.topLevelPaths().size();
  Loader &Load = Eval.Manifests.loader();
  Files.readAhead(Paths, Load.Threads, Load.Parsed);
  for (const std::string &Next : Paths) {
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
  // A revision may be older than the project, but a folder with no stacks is a
  // mistake.
  if (Manifests.empty() && (!From || From->Revision.empty()))
    fail("there is no top-level manifest with components in '" +
         (IsInside ? Path : Eval.Config.StacksFolder) + "'");
  return Manifests;
}

void Selection::selectFolder(StringRef Path) {
  ArrayRef<std::string> Names = Eval.Options.StackNames;
  std::vector<const Manifest *> Manifests = loadFolder(Path);
  Search Lookup(Eval);
  if (!Names.empty()) {
    selectStacks(Manifests, Lookup);
  } else {
    Checkpoint Nameless(Eval.M);
    for (const Manifest *File : Manifests)
      forEachWanted(*File, [&](const Component &C) {
        Nameless.run([&] { Stacks[Eval.Names.of(C).str()].push_back(&C); });
      });
    Nameless.pass();
  }
  requireComponents(Manifests, Lookup,
                    Names.empty()       ? "any stack"
                    : Names.size() == 1 ? "the stack '" + Names[0] + "'"
                                        : "these stacks");
  PrintsStackNames = Names.size() != 1 || Stacks.size() != 1;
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

//===--- Instances --------------------------------------------------------===//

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
  // What is printed for an idle component must not hang on who has looked it
  // up.
  if (C && !Eval.Options.Settings && !Eval.Options.KeepFunctions &&
      !isIdle(Eval.plainInstance(*C)))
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
