//===- Printer.h - The step that turns documents into text ----------------===//

#ifndef TONY_LIB_DRIVER_OUTPUT_PRINTER_H
#define TONY_LIB_DRIVER_OUTPUT_PRINTER_H

#include "Output/Outlet.h"

namespace tony {

/// It comes last, so that the thread which finishes a document also prints it.
class Printer final : public DocumentStep {
public:
  explicit Printer(OutputPlan Plan) : Plan(std::move(Plan)) {}

  void start(size_t Count) override { Printed.resize(Count); }
  void apply(Machine &M, Document &D, size_t Index) override;

  /// Gives each document a file of its own. This and takeDelivery() empty the
  /// printer.
  std::vector<OutputFile> takeFiles();
  /// Returns those files, or one stream of all the documents, as the plan says.
  Delivery takeDelivery();

  const OutputPlan Plan;

private:
  struct PrintedDocument {
    /// Absent if the document was dropped.
    Node Value = Node::absent();
    TextPieces Text;
  };
  std::vector<PrintedDocument> Printed;
};

} // namespace tony

#endif // TONY_LIB_DRIVER_OUTPUT_PRINTER_H
