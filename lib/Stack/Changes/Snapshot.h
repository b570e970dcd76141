//===- Snapshot.h - A tree of stacks, as far as it is known offline -------===//
//
// Templates are evaluated, and no command, state or store is read. So two
// snapshots can be compared without credentials, and the functions that survive
// the merge show which components read which.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_CHANGES_SNAPSHOT_H
#define TONY_LIB_STACK_CHANGES_SNAPSHOT_H

#include "Jobs/Selection.h"

namespace tony::stack {

/// A component in its stack.
struct Member {
  std::string Stack;
  const Component *Of = nullptr;
  /// The components whose state or outputs its functions read, by stack and
  /// name.
  std::vector<std::pair<std::string, std::string>> StatesRead;
};

/// The sections that are compared, in the order of their reasons. `metadata`
/// comes before the module's files.
inline constexpr StringLiteral ComparedSections[] = {
    "metadata",
    "vars",
    "env",
    "providers",
    "backend",
    "backend_type",
    "remote_state_backend",
    "remote_state_backend_type",
    "command",
    "dependencies",
    "required_providers",
    "required_version",
    "generate",
    "auth",
    "source",
    "provision",
    "settings"};

class Snapshot {
public:
  Snapshot(Machine &M, FileCache &Files, StackOptions Options);

  /// Returns the section \p Name of \p Owner. A function that would read from
  /// outside stands there as a value that changes whenever its result might.
  Node section(Member &Owner, StringRef Name);

  /// The same for one key of its `settings`. Gives null if that is not known
  /// offline.
  Node setting(Member &Owner, StringRef Key);

  bool isDisabled(const Member &Owner);
  Instance &instanceOf(const Member &Owner) {
    return Selected.instanceOf(Owner.Of);
  }
  /// Returns null if there is no such component that is not abstract.
  Member *find(StringRef Stack, StringRef Type, StringRef Name);

  const StackOptions Options;
  Catalog Manifests;
  Evaluation Eval;
  Selection Selected;
  std::vector<Member> Members;

private:
  Node valueOf(Member &Owner, Cell &C);
  Node describe(Member &Owner, Cell &At, Node Waiting);
  Node describeFunction(Member &Owner, Cell &At, Node Waiting);
  std::optional<Node> render(Cell &At, Node Waiting, StringRef Text);
  void addReads(Member &Owner, Cell &At, Node Waiting,
                SmallVectorImpl<Node> &Parts);
  void findComponentCalls(Cell &At, Node Waiting);

  Machine &M;
  llvm::DenseMap<std::tuple<StringRef, StringRef, StringRef>, Member *> ByName;
  /// What describe() gave for each cell, or null while it is at work.
  llvm::DenseMap<const Cell *, Node> Described;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_CHANGES_SNAPSHOT_H
