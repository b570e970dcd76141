//===- Evaluation.h - One thread's work on a catalog ----------------------===//

#ifndef TONY_LIB_STACK_EVAL_EVALUATION_H
#define TONY_LIB_STACK_EVAL_EVALUATION_H

#include "Eval/Instance.h"
#include "Load/Catalog.h"

#include "llvm/ADT/SetVector.h"

#include "Eval/Ancestry.h"
#include "Eval/StackNames.h"
#include <functional>

namespace tony::stack {

/// The outputs of one Terraform component.
struct Outputs {
  /// From name to value, or Absent if there is no state.
  Node Values;
  /// Where the state is, for messages.
  std::string Place;
};

/// The keys with which requests to AWS are signed.
struct AWSKeys {
  std::string AccessKey, SecretKey, Token;
};

/// What backends and stores have given, so that each thing is fetched once.
struct RemoteResults {
  /// By stack and component.
  llvm::StringMap<Outputs> States, ProgramOutputs;
  /// The targets that every manifest of their stack is known to define alike.
  llvm::DenseSet<const Component *> Undisputed;

  /// By store and key.
  llvm::StringMap<std::optional<std::string>> Stored;
  /// By role and the key that assumed it.
  llvm::StringMap<AWSKeys> Keys;
  /// What the programs that give credentials have printed, by command.
  llvm::StringMap<CommandResult> Printed;

  /// Replies that were fetched before their turn, by request.
  llvm::StringMap<Response> Early;
  /// Fills Early. It is called once, before the first state or key is fetched.
  std::function<void()> ReadAhead;
  /// While Commands are withheld, the requests that would have been sent.
  std::vector<Request> Wanted;
};

/// What the components of one type in one manifest have in common.
struct TypeScope {
  /// The top-level section of the type, or Absent.
  Node Section;
  MergeRule Strategy;
  /// The lowest scope of each section, once it has been merged.
  std::optional<Node> Outer[NumFields];
};

/// Holds the cells of components, and all else that running functions changes.
class Evaluation {
public:
  Evaluation(Machine &M, Catalog &Manifests, const StackOptions &Options);

  /// Returns the one instance of \p C that names its stack, and that functions
  /// look up.
  Instance &plainInstance(const Component &C);
  /// Make an instance in which nothing has run.
  Instance &newInstance(const Component &C, Instance::Purpose For) {
    return Instances.emplace_back(*this, C, For);
  }
  Instance &newInstance(Node Document) {
    return Instances.emplace_back(*this, Document);
  }

  TypeScope &scopeOf(const Component &C);
  /// The lowest scope of \p Section for the components of the type of \p C, or
  /// Absent. \p Shared is their scopeOf().
  Node outerScope(const Component &C, TypeScope &Shared, Field Section);

  /// The names of all the files that \p File imports, as a sorted list.
  Node importsOf(const Manifest &File);

  /// The folder that holds the modules of the components of \p Type.
  const std::string &modulesFolder(StringRef Type);

  /// Call this before work that only the thread that loads may do, or that
  /// needs another component. It hands off if this is a helper.
  void requireLead() const {
    if (Lead)
      throw Handoff{Handoff::Unfinished};
  }

  /// Returns the entry named \p Name of the project's `stores`, or null.
  Cell *findStore(StringRef Name);

  /// Returns \p Text, which is source, as a template that waits.
  Node asTemplate(Node Text);

  /// Whether a function with an effect has run, so that a value may be a
  /// secret.
  bool mayHoldSecrets() const {
    return !Code.CodeWithEffects.empty() || Code.HasReadOutputs ||
           !Manifests.runner().CodeWithEffects.empty();
  }

  Machine &M;
  Catalog &Manifests;
  const Project &Config;
  const StackOptions &Options;
  Runner Code;
  RemoteResults Remote;
  Ancestry Lines;
  StackNames Names;
  /// If this evaluation is a helper on another thread, the one that it helps,
  /// which waits meanwhile.
  const Evaluation *Lead = nullptr;
  /// The components that each one's templates have read with `atmos.Component`.
  llvm::DenseMap<const Component *, llvm::SmallSetVector<const Component *, 2>>
      Reads;

  /// The template data of a component, with every field waiting.
  SmallVector<Entry, NumFields> WaitingFields;
  /// The layer that takes `type` and `inherits` out of the metadata beneath it.
  Node NotInherited;

private:
  StringRef importName(const Layer &File);

  std::deque<Instance> Instances;
  llvm::DenseMap<const Component *, Instance *> Plain;
  llvm::DenseMap<std::pair<const Manifest *, const char *>, TypeScope *> Scopes;
  llvm::StringMap<std::string> ModulesFolders;
  llvm::DenseMap<const Manifest *, Node> Imports;
  llvm::DenseMap<const Layer *, StringRef> ImportNames;
  llvm::DenseMap<const char *, Node> Templates;
  Cell *ProjectFile = nullptr;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_EVAL_EVALUATION_H
