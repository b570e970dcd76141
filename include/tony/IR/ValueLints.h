//===- ValueLints.h - The lints that look only at values ------------------===//

#ifndef TONY_IR_VALUELINTS_H
#define TONY_IR_VALUELINTS_H

#include "tony/IR/Lint.h"
#include "tony/IR/Node.h"

namespace tony {

/// Whether \p N is a list of mappings, none of which has a tag or waits whole.
bool isPlainListOfMappings(Node N);

/// Lints the merge by position of the list \p New over \p Old. Under \p IsLayer
/// it is also suspect that an element keeps a key of the one beneath.
void lintPositional(Diagnostics &Warnings, Node Old, Node New,
                    bool IsLayer = false);

/// A quick test that every word passes which only YAML 1.1 reads as a boolean.
inline bool mayBeYAMLBoolean(Node String) {
  return String.has(Node::Plain) && String.size() - 1 < 3 &&
         StringRef("yYnNoO").contains(String.getString()[0]);
}

/// Whether \p N is such a word, written without quotes.
bool isBooleanInOldYAML(Node N);

/// Lints a pattern's comparison of two scalars.
void lintComparison(Diagnostics &Warnings, Node A, Node B);

/// Lints the scalars of \p Tree that mean something else once they are JSON.
void lintWrittenAsJSON(Diagnostics &Warnings, Node Tree);

/// Lints \p Number if \p Text, which stands for it, is not how it was written.
void lintRespelling(Diagnostics &Warnings, Node Number, StringRef Text);

} // namespace tony

#endif // TONY_IR_VALUELINTS_H
