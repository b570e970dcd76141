//===- Report.h - What is printed or written for a selection --------------===//

#ifndef TONY_LIB_STACK_JOBS_REPORT_H
#define TONY_LIB_STACK_JOBS_REPORT_H

#include "Jobs/Selection.h"

namespace tony::stack {

class Report {
public:
  explicit Report(Selection &Selected);

  /// Evaluates the selection, and returns what Stack::resolve() does.
  Node output();
  /// The map that is printed for \p Shown, or its document.
  Node outputOf(Instance &Shown);
  /// The cells that the output needs of \p Shown.
  SmallVector<Cell *, 8> cellsOf(Instance &Shown) const;
  /// How many functions of idle components have been left as they are written.
  size_t unread() const { return Unread; }

private:
  Node sectionOfIdle(Instance &Shown, Field F);
  Node nextOutput(const Component &C);
  Node outputOfStack(ArrayRef<const Component *> Components,
                     Checkpoint &Errors);
  Node names();
  Node files();
  std::string placeOfFiles(const Component &C, StringRef Stack) const;
  void addFiles(const Component &C, const std::string &Place,
                std::vector<Entry> &Files);

  Selection &Selected;
  Evaluation &Eval;
  Machine &M;
  const StackOptions &Options;
  SmallVector<Field> Sections;
  size_t Unread = 0;
  /// The components of the output in order, until they are shared out.
  std::vector<const Component *> Order;
  llvm::DenseMap<const Component *, Node> FromHelpers;
};

} // namespace tony::stack

#endif // TONY_LIB_STACK_JOBS_REPORT_H
