//===- Steps.h - Documents through the steps of a build -------------------===//
//
// A run must look as if each step were done for every document, in order,
// before the next. But documents are quickest when one thread takes each
// through several steps at a stretch. So workers take each document as far as
// they can with no effect, and keep what they have to say. The main thread then
// goes through the steps in order, reporting that and doing what the workers
// handed off. A step over the whole set waits for all before it.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_BUILD_STEPS_H
#define TONY_BUILD_STEPS_H

#include "tony/Link/Workers.h"

namespace tony {

/// A document on its way through the steps.
struct Document {
  /// Absent once a step has dropped the document.
  Node Value;
  /// Where its source starts.
  SourceLoc Start;
  /// Where its functions find names.
  const Scope *Environment = nullptr;
  Scope *Home = nullptr;
  /// The document as its source gave it, which has the comments.
  Node Source = Node::absent();
  /// Its source has text that looks like a marker.
  bool MayHoldMarkers = false;

  /// Returns the scope for its cells, which \p M owns.
  Scope &home(Machine &M);
};

/// Either a DocumentStep or a SetStep.
class Step {
public:
  virtual ~Step() = default;
};

/// A step that works on each document alone, and so on several at once.
class DocumentStep : public Step {
public:
  /// Is called first, with the number of documents.
  virtual void start(size_t) {}

  /// Is called next, for a step whose code may read the other documents. Only
  /// \p Owner may touch them.
  virtual void see(Machine & /*Owner*/, MutableArrayRef<Document>) {}

  /// Works on \p D, which is at \p Index. Any thread may call it. If it throws,
  /// it must leave \p D as it was, since it may be called for \p D again.
  virtual void apply(Machine &M, Document &D, size_t Index) = 0;

  /// Is called when every document has been through the step.
  virtual void finish(Machine &) {}
};

/// A step that works on all the documents together. It may add, drop and move
/// them.
class SetStep : public Step {
public:
  virtual void apply(Machine &M, std::vector<Document> &Documents) = 0;
};

using StepList = std::vector<std::shared_ptr<Step>>;

/// Takes \p Documents through \p Steps on \p M, which owns their environment.
/// The first step that has errors throws them all. Dropped documents are left
/// out, and a check drops each one that fails or needs an effect.
void runSteps(Machine &M, Workers &Threads, const StepList &Steps,
              std::vector<Document> &Documents);

/// Returns \p Values as documents whose names are those of \p Environment.
std::vector<Document> makeDocuments(ArrayRef<Node> Values,
                                    const Scope *Environment);

} // namespace tony

#endif // TONY_BUILD_STEPS_H
