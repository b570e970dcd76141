//===- Stack.h - Layered stacks -------------------------------------------===//
//
// A stack is what Atmos calls one: manifests that import each other, and
// components that inherit from each other. This library knows those rules and
// nothing about evaluation. It turns files into layers in which each function
// is a waiting node, hands them to the deferred merge (VM/Merge.h), and gives
// each component a root cell (VM/Cell.h). A function is compiled when it first
// runs.
//
//   Load/       files to layers, imports and manifests, kept in a Catalog
//   Functions/  what the functions in a layer mean, and the data that they read
//   Eval/       an Evaluation joins each component's scopes, and holds cells
//   Backends/   Terraform's state, and stores
//   Jobs/       what the options select, and what is printed or written for it
//   Changes/    what differs between two trees, and what depends on that
//
// Other threads work out the components that need nothing but their own layers.
// All else is left to one evaluation, so a stack's commands, requests, warnings
// and errors come in the order of its output.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_STACK_STACK_H
#define TONY_STACK_STACK_H

#include "tony/VM/Machine.h"
#include "tony/VM/Merge.h"

namespace tony {

class Explainer;
class FileCache;
class Reachability;
class Workers;
struct WriteOptions;

/// Enters the functions and the merge tags of stacks.
void addStackTags(Registry &R);

/// Reads `replace`, `append` or `merge`.
std::optional<MergeRule> listStrategyNamed(StringRef Name);

/// Another version of the files under a folder.
struct Checkout {
  /// Where that version lies.
  std::string Folder;
  /// The folder that it is a version of. "" is the project's.
  std::string Of;
  /// The git revision that it holds, if it was made from one.
  std::string Revision;
  /// The files and folders under Of that git ignores.
  std::vector<std::string> Ignored;
};

struct StackOptions {
  /// A manifest or a folder.
  std::string Input;
  /// What is selected. An empty list selects all.
  std::vector<std::string> StackNames, Components;
  std::optional<std::string> Type;
  /// What is printed of each component, if not the usual sections.
  std::vector<std::string> Sections;
  std::optional<std::string> BasePath;
  std::optional<MergeRule> Strategy;

  /// Functions are shown and not run.
  bool KeepFunctions = false;
  /// They are shown as strings, for a format that has no tags.
  bool FunctionsAsText = false;
  /// Finding and naming stacks must have no effect.
  bool DryRun = false;
  /// The output is files for each Terraform component: one with its `vars`, or
  /// a folder with all that its module needs.
  enum Layout : uint8_t { NoFiles, VarFiles, Modules } Files = NoFiles;
  /// The output is names.
  enum Names : uint8_t {
    NoList,
    OfStacks,
    OfComponents,
    OfInstances
  } List = NoList;
  /// A template may print a missing key.
  bool AllowMissing = false;
  /// A state or an output that is not there gives a placeholder.
  bool AllowUnknown = false;
  /// A component that two manifests define differently is always an error.
  bool RefusesDisputes = false;
  /// States may be fetched before their turn, several at a time.
  bool ReadsAhead = false;
  /// If set, many components are shared out among these.
  Workers *Threads = nullptr;
  /// If set, how the output will be written, so that they can do that too.
  const WriteOptions *Style = nullptr;

  /// If set, the flag under which no command, state or store is read.
  StringRef OfflineFlag;
  /// If set, the project is read from this version of its files.
  const Checkout *From = nullptr;

  /// The values of the command line, if it has any.
  std::optional<Node> Settings;
};

/// The components, or the layered document, that some options select.
class Stack {
public:
  /// Reads and merges, and adds the project to those of the run.
  Stack(Machine &M, FileCache &Files, StackOptions Options);
  ~Stack();

  /// Runs the functions that the output needs, and returns it. For a layout it
  /// maps each file's name to its content, and for a list it is the text.
  Node resolve();

  /// Tells \p Reached of the code that resolve() needs, without having any
  /// effect.
  void reach(Reachability &Reached);

  /// Has \p Why explain its path in each thing that is selected.
  void explain(Explainer &Why);

  /// Fails for each fault that the schemas under `settings.validation` find in
  /// the selected components. It evaluates only what they read.
  void validate();

private:
  struct Parts;

  void checkQueries();

  std::unique_ptr<Parts> Own;
};

struct ChangeOptions {
  /// The tree to compare with. Without one, the components that are selected
  /// count as changed, and are not themselves listed.
  std::optional<Checkout> Old;
  bool Dependents = false;
  bool Matrix = false;
};

/// Returns the list of components that a change affects. It reads no command,
/// state or store.
Node listAffected(Machine &M, FileCache &Files, const StackOptions &Options,
                  const ChangeOptions &Change);

} // namespace tony

#endif // TONY_STACK_STACK_H
