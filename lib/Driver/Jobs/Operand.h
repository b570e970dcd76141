//===- Operand.h - A pattern or a patch on the command line ---------------===//

#ifndef TONY_LIB_DRIVER_JOBS_OPERAND_H
#define TONY_LIB_DRIVER_JOBS_OPERAND_H

#include "Session.h"

namespace tony {

/// Reads \p Argument, which is the text itself unless it \p IsFile. Messages
/// call it \p What.
Node readOperand(Session &S, StringRef Argument, bool IsFile, StringRef What);

/// Returns the diff that undoes \p Diff.
Node reverseOperand(Session &S, Node Diff);

/// The pattern of -if, where that chooses whole documents.
class DocumentChoice {
public:
  /// Compiles the pattern. With no -if, every document is chosen.
  explicit DocumentChoice(Session &S);

  bool chooses(Node Document) const;

private:
  Machine &M;
  Node Function, Lifted;
  Scope *Environment = nullptr;
};

} // namespace tony

#endif // TONY_LIB_DRIVER_JOBS_OPERAND_H
