//===- TemplateData.h - What the templates of a manifest read as `.` ------===//
//
// The data is a root cell: that of a component, of a layered document, or of
// the values that the path of an import may read.
//
// A function from a file with locals runs in a *view*: a second root that
// shares these cells but has that file's `.locals`.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_FUNCTIONS_TEMPLATEDATA_H
#define TONY_LIB_STACK_FUNCTIONS_TEMPLATEDATA_H

#include "Functions/Runner.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>

namespace tony::stack {

/// One file, ready to merge.
struct Layer {
  StringRef Path;
  /// A plain map, without `import` and `locals`.
  Node Body;
  /// Those two, or Absent.
  Node Imports;
  Node Locals;
  /// The body with its sections checked, once a manifest with components has
  /// imported the file.
  Node Sections = Node::absent();
};

class TemplateData {
public:
  /// \p Files are all the layers of the catalog.
  TemplateData(Runner &Code, const std::deque<Layer> &Files)
      : Code(Code), M(Code.M), Files(Files) {}
  TemplateData(const TemplateData &) = delete;
  virtual ~TemplateData() = default;

  /// Makes \p Values the root. This must be called once, before all else.
  Cell &setRoot(Node Values) {
    return *(Root = Code.makeScope(Values, this).Environment);
  }
  Cell &root() const { return *Root; }

  /// Returns the view for a function of the file \p LocalsOf, as Deferred
  /// counts it.
  Scope &viewFor(uint32_t LocalsOf, bool InLocals);

  /// Gives the value of a field that waits at \p At. This class has only
  /// `.locals`.
  virtual Node compute(Field F, Cell &At);

  /// Names this for messages, or gives "".
  virtual std::string describe() const { return ""; }

protected:
  /// Appends the maps of locals that lie over those at the top of \p File,
  /// which may be null.
  virtual void addLocals(const Layer *, SmallVectorImpl<Node> &) {}

  Runner &Code;
  Machine &M;
  Cell *Root = nullptr;

private:
  SmallVector<Node> layersOfLocals(const Layer *File);
  Node localsOf(const Layer &File);

  const std::deque<Layer> &Files;
  llvm::SmallDenseMap<uint32_t, Scope *, 1> Views;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_FUNCTIONS_TEMPLATEDATA_H
