//===- JSONPatch.h - RFC 6902 patches -------------------------------------===//

#ifndef TONY_DIFF_JSONPATCH_H
#define TONY_DIFF_JSONPATCH_H

#include "tony/IR/Diagnostic.h"
#include "tony/IR/Limits.h"
#include "tony/IR/Node.h"

namespace tony {

class Draft;

/// The failure of a `!json-patch` that RFC 6902 rejects. Scripts use such a
/// patch as a test, so the `patch` verb gives it an exit status of its own.
class JSONPatchRejection : public Failure {
public:
  explicit JSONPatchRejection(const Diagnostic &Error) : Failure(Error) {
    Cause = RejectedPatch;
  }
};

/// Fails at the first part of \p Operations that is wrong for every document.
void checkJSONPatch(Node Operations);

/// Returns \p Target patched, sharing all that did not change; Absent if the
/// patch removes it. Fails at the operation that does not apply, or with which
/// `copy` passes \p MaxCopied nodes. The error quotes the operation's path if
/// that is written in \p Sources. If \p Target is part of a draft, that is \p
/// Into.
Node applyJSONPatch(Arena &A, Node Target, Node Operations,
                    uint64_t MaxCopied = Limits().Elements,
                    const SourceManager *Sources = nullptr,
                    Draft *Into = nullptr);

} // namespace tony

#endif // TONY_DIFF_JSONPATCH_H
