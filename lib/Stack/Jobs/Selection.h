//===- Selection.h - What the options ask to be printed -------------------===//

#ifndef TONY_LIB_STACK_JOBS_SELECTION_H
#define TONY_LIB_STACK_JOBS_SELECTION_H

#include "Eval/Search.h"
#include "tony/VM/Attempt.h"

#include <map>

namespace tony::stack {

struct Selection {
  explicit Selection(Evaluation &Eval);

  /// Visits an instance to print for each thing that is selected, with a
  /// heading for it.
  void forEachInstance(function_ref<void(Instance &, StringRef Heading)> Visit);

  Node output();

  Evaluation &Eval;
  /// Set for a layered document.
  const Manifest *Document = nullptr;
  /// The components of each stack, in output order. The name is "" if it was
  /// not needed.
  std::map<std::string, std::vector<const Component *>> Stacks;

private:
  void selectManifest(StringRef Path);
  void selectFolder(StringRef Path);
  void failIfNotFound(ArrayRef<const Manifest *> Manifests, Search &Lookup);
  void dropRepeats(std::vector<const Component *> &Components);
  /// \p C is null for the layered document.
  Instance &instantiate(const Component *C) const;
  Instance &instanceOf(const Component *C);
  Node outputOfStack(ArrayRef<const Component *> Components,
                     Checkpoint &Errors);
  Node varFiles();

  bool PrintsStackNames = false;
  llvm::DenseMap<const Component *, Instance *> Printed;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_JOBS_SELECTION_H
