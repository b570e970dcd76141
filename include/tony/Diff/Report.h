//===- Report.h - What changed between two sets of documents --------------===//
//
// A diff (Diff.h) is a patch for a program to apply. A *report* is for a person
// to read:
//
//     ~ Deployment shop/web
//       ~ spec.containers(app).image: "web:6.14.1" -> "web:6.15.0"
//       - metadata.labels.tier: "gold"
//     + Namespace shop
//
// Report.cpp pairs the documents, ReportValues.cpp compares each pair, and
// ReportText.cpp prints the result. All take time in proportion to their input.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_DIFF_REPORT_H
#define TONY_DIFF_REPORT_H

#include "tony/IR/Node.h"

#include <string>
#include <vector>

namespace tony {

struct FiledDocument {
  Node Value;
  /// Its file's name in a folder. It is "" unless both sides are folders.
  StringRef File;
};

struct Change {
  enum Form : uint8_t { Changed, Added, Removed, Reordered };

  Form Kind;
  std::string Path;
  /// Absent where they do not apply. Secrets are already masked. For Reordered,
  /// these list the names that both sides have.
  Node From, To;
};

struct DocumentChange {
  Change::Form Kind;
  std::string Title;
  /// Empty for a document that was added or removed.
  std::vector<Change> Changes;
};

using Report = std::vector<DocumentChange>;

/// Returns what turns \p From into \p To, which is nothing if they are equal.
Report compareDocuments(Arena &A, ArrayRef<FiledDocument> From,
                        ArrayRef<FiledDocument> To, bool ShowSecrets);

/// Returns \p Changes as lines for a person.
std::string formatReport(const Report &Changes, bool Color);

/// Returns \p Changes as a list that JSON can hold.
Node reportAsJSON(Arena &A, const Report &Changes);

/// Returns \p Value as JSON on one line, with any tags in their places.
std::string formatOnOneLine(Node Value);

} // namespace tony

#endif // TONY_DIFF_REPORT_H
