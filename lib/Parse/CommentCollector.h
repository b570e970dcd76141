//===- CommentCollector.h - Comments that wait for their value ------------===//
//
// The scanner drops each comment here as it passes it, and a reader collects
// them when it has the value. If comments are not kept, nothing ever waits and
// every call here is one test.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_PARSE_COMMENTCOLLECTOR_H
#define TONY_LIB_PARSE_COMMENTCOLLECTOR_H

#include "tony/Parse/Comments.h"

namespace tony {

class CommentCollector {
public:
  /// The comments between a key or dash and a value on a later line.
  struct Lead {
    /// An array, or null.
    Node Before;
    /// The one that ended the line of the key or of a tag, or null.
    Node Header;
  };

  /// \p InUse makes isInUse() true from the start.
  CommentCollector(Arena &Memory, bool InUse) : Memory(Memory), InUse(InUse) {}

  /// Whether there has been a comment.
  bool isInUse() const { return InUse; }

  void addOwnLine(Node Comment);
  void addLineEnd(Node Comment);

  /// Treats the latest line-end comment as if it had a line of its own.
  void demoteLineEnd();

  /// Takes the comments for the entry that starts here: an array, or null.
  Node takeWaiting() { return Waiting.empty() ? Node() : packWaiting(); }

  /// Notes that a value starts on a later line than its key, dash or tag.
  void reachValue(Lead &Comments, bool TakesBefore) {
    if (LLVM_UNLIKELY(InUse))
      fillLead(Comments, TakesBefore);
  }

  /// Gives \p Value, whose line has just ended, all of its comments.
  Node finish(Node Value, Node Above) {
    return LLVM_UNLIKELY(InUse) ? attachAll(Value, Above, {}) : Value;
  }
  Node finish(Node Value, const Lead &Comments) {
    return LLVM_UNLIKELY(InUse) ? attachAll(Value, {}, Comments) : Value;
  }

  size_t waiting() const { return Waiting.size(); }

  /// Gives \p Root the comments that no entry came for. If it is a scalar, the
  /// first \p Leading of them stood above it.
  Node finishDocument(Node Root, size_t Leading);

private:
  void fillLead(Lead &Comments, bool TakesBefore);
  Node packWaiting();
  Node attach(Node Value, CommentPlace Place, Node List);
  Node attachBeside(Node Value, Node Comment);
  Node attachAll(Node Value, Node Above, const Lead &Comments);

  Arena &Memory;
  bool InUse;
  CommentList Waiting;
  Node LineEnd;
  /// Where LineEnd stood among the comments in Waiting.
  size_t LineEndIndex = 0;
};

} // namespace tony

#endif // TONY_LIB_PARSE_COMMENTCOLLECTOR_H
