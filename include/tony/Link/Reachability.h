//===- Reachability.h - What a run may do, before it does it --------------===//
//
// Follows code to the values that it reads, and those to their code, and lists
// every effect on the way. It reads instructions and believes no header, so a
// .tbc is judged as its source would be.
//
// A front end gives it what the output needs. Code that has been compiled, as a
// build's has, is followed without running it. Code that is compiled on demand,
// as a stack's is, is found by a *dry run*: its cells are forced on a machine
// that is restrained from effects, and each function that starts is followed.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LINK_REACHABILITY_H
#define TONY_LINK_REACHABILITY_H

#include "tony/IR/NodeBuilder.h"
#include "tony/VM/Machine.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

#include <set>

namespace tony {

struct EffectUse {
  Effect Kind;
  SourceRange Range;
  /// What has the effect, as it is written: `!exec`.
  std::string Subject;
  /// The path is computed, so only the run can tell if it leaves the root.
  bool Possible = false;
  /// The sources that lead to the build that has it, innermost first.
  SmallVector<SourceRange, 0> Through;
};

class Reachability {
public:
  explicit Reachability(Machine &M) : M(M) {}

  /// Says what the code that is reached from now on reads its names from, and
  /// where its paths start. In \p Merged, the overridden functions are gone.
  void enter(Node Merged, StringRef Root);

  /// Marks the code in \p Tree as reachable, and all that it reads.
  /// \p InEnvironment says that it is a part of the environment.
  void reach(Node Tree, bool InEnvironment = false);
  /// Marks an effect that no instruction has, such as an `exec:` source.
  void reach(EffectUse Use) { Uses.push_back(std::move(Use)); }
  /// Marks the code that forcing \p Outputs is sure to need, by a dry run.
  /// Fails if some of that code does not compile.
  void reach(ArrayRef<Cell *> Outputs);

  /// A dry run also marks what its cells may need, and any error in what they
  /// are sure to need is thrown. This is for a listing, after which nothing
  /// runs.
  bool ListsPossible = false;
  /// For such a listing, the functions that dry runs have met, by their paths.
  ObjectBuilder FunctionsMet;

  /// The effects found so far, in the order of the source.
  std::vector<EffectUse> effects() const;

  /// Whether reachable code mentions \p Name, or may come to read any name.
  bool mayRead(StringRef Name) const {
    return ReadsAnyName || Names.count(Name);
  }
  /// The same for the value at \p Path, or any part of it.
  bool mayRead(ArrayRef<StringRef> Path) const;

  /// The top-level names that it mentions, in the order that they were found.
  ArrayRef<StringRef> names() const { return Names.getArrayRef(); }

private:
  class DryRun;

  void enqueue(Node Tree, bool InEnvironment);
  void visit(Node Function, bool InEnvironment);
  void visitCall(const OpFunction &F, const Op &O, const NativeInfo &Native);
  bool read(Node Value, ArrayRef<StringRef> Path,
            std::optional<size_t> Element = std::nullopt);

  Machine &M;
  Node Environment;
  StringRef Root;
  std::vector<EffectUse> Uses;
  llvm::SetVector<StringRef> Names;
  std::set<SmallVector<StringRef, 4>> Paths;
  bool ReadsAnyName = false;
  SmallVector<std::pair<Node, bool>> Pending;
  llvm::DenseSet<const void *> Seen;
};

/// Visits each path of the environment that \p Function reads, as far as the
/// code spells it out. \p Always says that no branch comes before the read.
void forEachRead(
    const Runtime &Run, Node Function,
    function_ref<void(ArrayRef<StringRef> Path, bool Always)> Visit);

/// Prints one line for each of \p Uses, with its position.
void printEffects(raw_ostream &OS, ArrayRef<EffectUse> Uses,
                  const Runtime &Run);

} // namespace tony

#endif // TONY_LINK_REACHABILITY_H
