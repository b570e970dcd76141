//===- Report.cpp - What is printed or written for a selection ------------===//

#include "Jobs/Report.h"
#include "Backends/ModuleFiles.h"
#include "Eval/Partial.h"
#include "Eval/Result.h"
#include "Jobs/Helpers.h"

#include "llvm/ADT/MapVector.h"

#include <set>

using namespace tony;
using namespace tony::stack;

Report::Report(Selection &Selected)
    : Selected(Selected), Eval(Selected.Eval), M(Eval.M), Options(Eval.Options),
      Sections(sectionsNamed(Options.Sections)) {
  if (Options.Files == StackOptions::VarFiles)
    Sections = {Field::Vars};
  if (Options.Files == StackOptions::Modules)
    Sections = {Field::Vars,          Field::BackendType,
                Field::Backend,       Field::Providers,
                Field::ComponentInfo, Field::Workspace,
                Field::Command,       Field::Env};
}

SmallVector<Cell *, 8> Report::cellsOf(Instance &Shown) const {
  if (!Shown.Of)
    return {&Shown.root()};
  SmallVector<Cell *, 8> Cells;
  for (Field F : Sections.empty() ? ArrayRef<Field>(UsualSections)
                                  : ArrayRef<Field>(Sections))
    if (!Options.List)
      Cells.push_back(&Shown.field(F));
  return Cells;
}

Node Report::sectionOfIdle(Instance &Shown, Field F) {
  return partialValue(
      Eval, Shown.field(F), Withholding::OtherComponents, [&](Cell &At) {
        ++Unread;
        if (Deferred::of(At.Value).Kind == Deferred::Field)
          return finalValue(
              M, Eval.newInstance(*Shown.Of, Instance::Kept).field(F));
        return asWritten(M, At.Value, Options.FunctionsAsText);
      });
}

Node Report::outputOf(Instance &Shown) {
  if (!Shown.Of)
    return finalValue(M, Shown.root());
  bool IsIdle = Selected.isIdle(Shown);
  return stack::outputOf(M, Sections, [&](Field F) {
    return IsIdle ? sectionOfIdle(Shown, F) : finalValue(M, Shown.field(F));
  });
}

/// Returns the output of \p C, whose turn it is.
Node Report::nextOutput(const Component &C) {
  if (auto Ready = FromHelpers.find(&C); Ready != FromHelpers.end())
    return Ready->second;
  Node Output = outputOf(Selected.instanceOf(&C));
  if (Order.empty())
    return Output;
  // The first has read what the others will need of the project file. They
  // stand under their stack's name, and under `components`, their type and
  // their name.
  size_t Depth =
      Selected.PrintsStackNames + (Options.Components.size() == 1 ? 0 : 3);
  FromHelpers = outputsOfHelpers(
      Eval, ArrayRef<const Component *>(Order).drop_front(), Depth);
  Order.clear();
  return Output;
}

Node Report::outputOfStack(ArrayRef<const Component *> Components,
                           Checkpoint &Errors) {
  Arena &A = M.Memory;
  auto OutputOf = [&](const Component *C) {
    Node Value;
    Errors.run([&] { Value = nextOutput(*C); });
    return Value;
  };
  if (Options.Components.size() == 1)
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

Node Report::names() {
  std::set<std::string> Lines;
  for (auto &[Name, Components] : Selected.Stacks) {
    for (const Component *C : Components) {
      if (C->isAbstract())
        continue;
      std::string Line = Options.List == StackOptions::OfComponents
                             ? C->Name.str()
                             : Eval.Names.of(*C).str();
      Lines.insert(Options.List == StackOptions::OfInstances
                       ? Line + "\t" + C->Name.str()
                       : Line);
    }
  }
  std::string Text;
  for (const std::string &Line : Lines)
    Text += Line + "\n";
  return makeString(M.Memory, Text);
}

//===--- Files ------------------------------------------------------------===//

/// The name of the varfile, or of the folder, of \p Named in \p Stack.
std::string Report::placeOfFiles(const Component &C, StringRef Stack) const {
  std::string Name = withoutSlashes(C.Name.str());
  return withoutSlashes(Stack.str()) +
         (Options.Files == StackOptions::Modules
              ? "/" + Name + "/"
              : "-" + Name + ".terraform.tfvars.json");
}

void Report::addFiles(const Component &C, const std::string &Place,
                      std::vector<Entry> &Files) {
  size_t Before = Unread;
  Node All = nextOutput(C);
  if (Unread != Before) {
    warn(M.Warnings, placeOf(C),
         C.describe() + " is disabled and reads another component, so no "
                        "file is written for it; -component asks for it");
    return;
  }
  auto Add = [&](StringRef Name, Node Content) {
    Files.push_back({M.makeString(Place + Name.str()), Content});
  };
  if (Options.Files == StackOptions::VarFiles)
    return Add("", All.lookup("vars"));

  Add("terraform.tfvars.json", All.lookup("vars"));
  if (std::string Type = textOfValue(M, All.lookup("backend_type"));
      !Type.empty())
    Add("backend.tf.json",
        backendFile(M, Type, All.lookup("backend"),
                    textOfValue(M, All.lookup("workspace"))));
  if (Node Providers = All.lookup("providers");
      Providers.isObject() && !Providers.empty())
    Add("providers_override.tf.json", providersFile(M, Providers));
  ObjectBuilder Facts;
  Facts.set("component_path",
            All.lookup("component_info").lookup("component_path"));
  for (StringRef Key : {"workspace", "command", "env"})
    Facts.set(Key, All.lookup(Key));
  Add("component.json", Facts.finish(M.Memory));
}

Node Report::files() {
  llvm::MapVector<StringRef, const Component *> Owners;
  for (auto &[Stack, Components] : Selected.Stacks) {
    for (const Component *C : Components) {

      if (C->isAbstract() || C->Type != "terraform")
        fail(placeOf(*C),
             C->describe() + " has no tfvars file, since it is " +
                 (C->isAbstract() ? "abstract" : "not a terraform component"));
      StringRef Place = M.Memory.save(placeOfFiles(*C, Eval.Names.of(*C)));
      if (Place.contains('\0'))
        fail(placeOf(*C), "a file's name cannot hold the character U+0000");
      for (StringRef Step : {"/./", "/../", "//"})
        if (StringRef("/" + Place.str()).contains(Step))
          fail(placeOf(*C), C->describe() +
                                " cannot have a folder, since its name or "
                                "its stack's is '.', '..' or empty");
      if (auto [Taken, IsNew] = Owners.insert({Place, C}); !IsNew)
        fail(placeOf(*C),
             Taken->second->describe() + " and " + C->describe() +
                 " would share the " +
                 (Options.Files == StackOptions::Modules ? "folder '"
                                                         : "file '") +
                 placeOfFiles(
                     *C, Eval.plainInstance(*C).shield(Field::Stack).Shown) +
                 "'");
    }
  }
  std::vector<Entry> Files;
  Checkpoint Errors(M);
  for (auto &Owner : Owners)
    Errors.run([&] { addFiles(*Owner.second, Owner.first.str(), Files); });
  Errors.pass();
  return makeObject(M.Memory, Files);
}

Node Report::output() {
  if (Selected.Document)
    return outputOf(Selected.instanceOf(nullptr));
  if (Options.List)
    return names();
  for (auto &[Name, Components] : Selected.Stacks)
    llvm::append_range(Order, Components);
  if (Options.Files)
    return files();
  std::vector<Entry> Entries;
  Checkpoint Errors(M);
  for (auto &[Name, Components] : Selected.Stacks)
    if (!Components.empty() || Options.Components.empty())
      Entries.push_back(
          {M.makeString(Name), outputOfStack(Components, Errors)});
  Errors.pass();
  return Selected.PrintsStackNames ? makeObject(M.Memory, Entries)
                                   : Entries[0].Value;
}
