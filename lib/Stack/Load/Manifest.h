//===- Manifest.h - A merged manifest and its components ------------------===//

#ifndef TONY_LIB_STACK_LOAD_MANIFEST_H
#define TONY_LIB_STACK_LOAD_MANIFEST_H

#include "Load/Overrides.h"

namespace tony::stack {

class Manifest;

/// A component as the merged files define it, before its scopes are joined.
struct Component {
  const Manifest &Owner;
  StringRef Type;
  StringRef Name;
  /// A plain map.
  Node Body;

  bool isAbstract() const;
  /// For messages: "the component 'vpc' in stacks/dev.yaml".
  std::string describe() const;
};

/// It never changes once it is made, so any thread may read it. A function that
/// takes a machine allocates from that.
class Manifest {
public:
  Manifest(Loader &Load, Importer &Imports, const SourceFile &File);
  Manifest(const Manifest &) = delete;

  StringRef Path;
  /// The path under the stacks folder, without its extension.
  StringRef ShortPath;
  ImportTree &Tree;
  MergeRule Strategy;
  /// All its files, merged.
  Node Value;

  bool isLayeredDocument() const { return !Tree.HasComponents; }

  /// Returns null if there is no such component.
  const Component *find(StringRef Type, StringRef Name) const;
  /// Visits the components in order, or only those named \p Name.
  void forEachComponent(std::optional<StringRef> Name,
                        function_ref<void(const Component &)> Visit) const;

  /// The files whose blocks of overrides reach \p C, or null.
  const BlockList *overridesFor(const Component &C) const {
    return Overrides.filesFor(C.Type, C.Name);
  }

  /// The top-level section of \p Type, or Absent.
  Node typeSection(Machine &M, StringRef Type) const;

private:
  /// For each entry of `components`, a component for each of its entries.
  std::vector<std::vector<Component>> ByType;
  OverrideMap Overrides;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_LOAD_MANIFEST_H
