//===- Selection.h - What the options ask to be printed -------------------===//

#ifndef TONY_LIB_STACK_JOBS_SELECTION_H
#define TONY_LIB_STACK_JOBS_SELECTION_H

#include "Eval/Search.h"
#include "tony/VM/Attempt.h"

#include <map>

namespace tony::stack {

struct Selection {
  explicit Selection(Evaluation &Eval);
  /// Selects nothing, and serves only to make instances.
  Selection(Evaluation &Eval, std::nullopt_t) : Eval(Eval) {}

  /// Visits an instance to print for each thing that is selected, with a
  /// heading for it.
  void forEachInstance(function_ref<void(Instance &, StringRef Heading)> Visit);
  /// \p C is null for the layered document.
  Instance &instanceOf(const Component *C);

  /// Whether \p Shown is disabled and was not asked for, so that it reads no
  /// other component.
  bool isIdle(Instance &Shown) const {
    return Eval.Options.Components.empty() && !Eval.Options.KeepFunctions &&
           Shown.isDisabled();
  }

  Evaluation &Eval;
  /// Set for a layered document.
  const Manifest *Document = nullptr;
  /// The components of each stack, in output order. The name is "" if it was
  /// not needed.
  std::map<std::string, std::vector<const Component *>> Stacks;
  bool PrintsStackNames = false;

private:
  void selectManifest(StringRef Path);
  void selectFolder(StringRef Path);
  std::vector<const Manifest *> loadFolder(StringRef Path);
  void forEachWanted(const Manifest &File,
                     function_ref<void(const Component &)> Visit) const;
  void selectStacks(ArrayRef<const Manifest *> Manifests, Search &Lookup);
  void requireComponents(ArrayRef<const Manifest *> Manifests, Search &Lookup,
                         const Twine &Where);
  void dropRepeats(std::vector<const Component *> &Components);
  Instance &instantiate(const Component *C) const;

  llvm::DenseMap<const Component *, Instance *> Printed;
};

/// Whether \p Given, from -s, is the path of the manifest \p File.
bool namesManifest(StringRef Given, const Manifest &File);

} // namespace tony::stack

#endif // TONY_LIB_STACK_JOBS_SELECTION_H
