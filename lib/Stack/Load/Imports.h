//===- Imports.h - A file and all that it imports -------------------------===//
//
// Imports are read first and merged after, because the last file may set the
// list strategy for all. The trees of different manifests share their parts: a
// catalog is found, read, prepared and merged with its own imports once.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_LOAD_IMPORTS_H
#define TONY_LIB_STACK_LOAD_IMPORTS_H

#include "Load/EarlierValues.h"
#include "Load/Layer.h"
#include "Load/SharedMerges.h"
#include "tony/VM/Merge.h"

#include "llvm/ADT/StringMap.h"

#include <deque>
#include <optional>
#include <set>

namespace tony::stack {

struct ImportTree {
  Layer *Own = nullptr;
  /// For each entry of `import`, the files that it names.
  std::vector<std::vector<ImportTree *>> Entries;

  /// How many files, counting each as often as it is reached, and how deep.
  uint64_t Size = 1;
  uint64_t Height = 1;
  /// Some path here or below is a template, so the tree depends on its
  /// importers.
  bool HasComputedPath = false;
  bool HasComponents = false;
  bool HasOverrides = false;
  /// The last top-level `settings.list_merge_strategy`.
  std::optional<MergeRule> Strategy;

  /// Visits the layers in the order in which they merge.
  void forEachLayer(function_ref<void(const Layer &)> Visit) const;

  /// What merged() gave, by strategy and by whether sections were checked.
  std::optional<Node> Merged[size_t(MergeRule::Project)][2];
};

/// Returns the `list_merge_strategy` in the `settings` of \p Owner, if it has
/// one.
std::optional<MergeRule> strategyOf(Node Owner);

/// Whether \p Body has a block of overrides, at the top or in a type's section.
inline bool hasOverrides(Node Body) {
  return llvm::any_of(
      std::array{Body, Body.lookup("terraform"), Body.lookup("helmfile")},
      [](Node Owner) { return !isMissing(Owner.lookup("overrides")); });
}

class Importer {
public:
  explicit Importer(Loader &Load) : Load(Load) {}

  /// Reads the manifest \p File and its imports.
  ImportTree &load(const SourceFile &File);

  /// The value of \p Tree. \p AsManifest is for a tree that has components.
  Node merged(ImportTree &Tree, MergeRule Rule, bool AsManifest);

  /// The files that the import \p Written names in the file \p From.
  ArrayRef<std::string> findFiles(StringRef Written, StringRef From);

private:
  struct Entry;
  /// The entries with which some file's imports start: the files of the last,
  /// and the entries before it.
  struct Start {
    const Start *Lower;
    std::vector<ImportTree *> Files;

    bool operator<(const Start &Other) const {
      return std::tie(Lower, Files) < std::tie(Other.Lower, Other.Files);
    }
  };

  size_t mergeKnownStart(const ImportTree &Tree, MergeRule Rule,
                         bool AsManifest, SmallVectorImpl<Node> &Layers);
  ImportTree &load(const SourceFile &File, const ReadContext &Context,
                   SourceRange Range);
  std::vector<ImportTree *> loadAll(ArrayRef<std::string> Paths,
                                    const ReadContext &Context,
                                    SourceRange Range);
  void loadEntry(ImportTree &Into, Node Written, Node OuterContext);
  Entry readEntry(Node Written, Node OuterContext);
  /// Whether a tree of \p Height would pass the limit if it were imported now.
  bool nestsTooDeep(uint64_t Height) const {
    return Open.size() + Height > Load.M.Run.Max.ImportDepth + 1;
  }
  void catchUp();
  std::string renderPath(const Entry &E);
  std::vector<std::string> findFilesUnder(StringRef Folder, StringRef Written);

  Loader &Load;
  std::deque<ImportTree> Trees;
  /// By path and context.
  llvm::StringMap<std::pair<Layer *, ImportTree *>> Known;
  llvm::StringMap<std::vector<std::string>> Found;
  /// The trees of a glob's files, by the first of its paths in Found, as they
  /// were last imported with no context.
  llvm::DenseMap<const std::string *, std::vector<ImportTree *>> Globbed;
  std::set<Start> Starts;
  SharedMerges<Start> MergedStarts[size_t(MergeRule::Project)][2];
  /// The files whose imports are being read, outermost first.
  std::vector<ImportTree *> Open;
  /// An import of one of those files that has been read to its end.
  struct Finished {
    ImportTree *Tree;
    /// The last strategy that it or an earlier one sets.
    std::optional<MergeRule> Strategy;
  };
  std::vector<Finished> Earlier;
  /// The values of the first of them. It grows only when a path needs it to.
  EarlierValues Values{MergeRule::Replace};
  /// What the templates in paths have read.
  std::deque<TemplateData> PathData;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_LOAD_IMPORTS_H
