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
//   Eval/       an Evaluation joins each component's scopes, and holds its
//   cells Backends/   Terraform's state, and stores Jobs/       what the
//   options select, and what is done with it
//
// A job has one evaluation, so a stack's commands and requests start in the
// order of its output.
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

/// Enters the functions and the merge tags of stacks.
void addStackTags(Registry &R);

/// Reads `replace`, `append` or `merge`.
std::optional<MergeRule> listStrategyNamed(StringRef Name);

struct StackOptions {
  /// A manifest or a folder.
  std::string Input;
  std::optional<std::string> StackName;
  std::optional<std::string> Component;
  std::optional<std::string> BasePath;
  std::optional<MergeRule> Strategy;

  /// Functions are shown and not run.
  bool KeepFunctions = false;
  /// They are shown as strings, for a format that has no tags.
  bool FunctionsAsText = false;
  /// Finding and naming stacks must have no effect.
  bool DryRun = false;
  /// The output is each Terraform component's `vars`, in a file of its own.
  bool VarFiles = false;

  /// The values of the command line, if it has any.
  std::optional<Node> Settings;
};

/// The components, or the layered document, that some options select.
class Stack {
public:
  /// Reads and merges, and adds the project to those of the run.
  Stack(Machine &M, FileCache &Files, StackOptions Options);
  ~Stack();

  /// Runs the functions that the output needs, and returns it. For VarFiles it
  /// maps each file's name to its content.
  Node resolve();

  /// Tells \p Reached of the code that resolve() needs, without having any
  /// effect.
  void reach(Reachability &Reached);

  /// Has \p Why explain its path in each thing that is selected.
  void explain(Explainer &Why);

private:
  struct Parts;

  void checkQueries();

  std::unique_ptr<Parts> Own;
};

} // namespace tony

#endif // TONY_STACK_STACK_H
