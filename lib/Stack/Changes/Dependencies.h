//===- Dependencies.h - Which components depend on which ------------------===//

#ifndef TONY_LIB_STACK_CHANGES_DEPENDENCIES_H
#define TONY_LIB_STACK_CHANGES_DEPENDENCIES_H

#include "Changes/Snapshot.h"

namespace tony::stack {

/// The items of \p Value, which may be a list or a mapping with any keys. Any
/// other value has none.
SmallVector<Node> itemsOf(Node Value);

/// The entries of `settings.depends_on`, and of the component's own
/// `depends_on`.
SmallVector<Node> dependsOnEntries(Snapshot &Tree, Member &Owner);

/// Components are named by their position among the members of the snapshot.
class DependencyGraph {
public:
  explicit DependencyGraph(Snapshot &Tree);

  /// Returns, for each member, whether it depends on one of \p Changed,
  /// directly or not.
  std::vector<bool> dependentsOf(ArrayRef<size_t> Changed) const;

  /// Returns the wave of each member that is \p Listed, and warns of loops
  /// among them.
  std::vector<size_t> waves(const std::vector<bool> &Listed) const;

private:
  /// A namespace, tenant, environment and stage, of which any may be "".
  using Context = std::array<std::string, 4>;

  void addNeeds(Member &Owner);
  void addNamed(Member &Owner, StringRef Stack, StringRef Name, StringRef Type);
  void addByContext(Member &Owner, Node Entry);
  ArrayRef<Member *> withContext(StringRef Name, const Context &Wanted);
  Context contextOf(Node Map) const;
  void add(const Member &Owner, const Member &Needed);

  Snapshot &Tree;
  /// The members that are not disabled.
  llvm::StringMap<std::vector<Member *>> ByName;
  llvm::DenseMap<std::pair<StringRef, StringRef>, SmallVector<Member *, 1>>
      ByStackAndName;
  llvm::StringMap<std::map<Context, std::vector<Member *>>> ByNameAndContext;
  std::vector<std::vector<size_t>> Needs, NeededBy;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_CHANGES_DEPENDENCIES_H
