//===- Question.h - A cursor, with the values that it can see -------------===//
//
// The same line may have several values: one for each profile, each turn of an
// `each:`, or each component that its file is a part of. Each of those is a
// *viewpoint*. The owner is inspected only when a value is first wanted.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LSP_QUESTION_H
#define TONY_LIB_LSP_QUESTION_H

#include "Cursor.h"
#include "Workspace.h"

namespace tony::lsp {

struct Viewpoint {
  std::string Heading;
  const Scope *Names;
};

/// What the Explainer said, from all the viewpoints that differ.
struct Explanation {
  std::string Text;
  std::vector<SourceRange> Places;
};

/// Where a cursor in a manifest stands.
struct ManifestPlace {
  /// Those of the component or the type's section around it, or "".
  StringRef Type, Name;
  /// How many keys of the trail lead to the map that has `vars` and its like.
  size_t Depth = 0;
};

class Question {
public:
  Question(Workspace &Files, const OpenFile &File, size_t Offset,
           Cursor::Aim For);

  Workspace &Files;
  const OpenFile &File;
  const Cursor At;

  Inspection &inspection();
  Machine &machine() { return inspection().machine(); }
  ManifestPlace manifestPlace() const;

  /// The viewpoints, of which there are only a few.
  ArrayRef<Viewpoint> viewpoints();
  /// Whether a marker at the cursor would be expanded.
  bool isLive();
  /// Whether what is written at the cursor may end up in a Kubernetes Secret.
  bool isInSecret();

  /// Explains the name in code that the cursor is on.
  Explanation explainName();
  /// Explains the key or the value that the cursor is on: as a name, if it sets
  /// one, and else as a part of the finished documents.
  Explanation explainWritten();

  /// Returns the value of the live string \p Live from \p View. It is Absent if
  /// that needs an effect, and nothing if a marker fails.
  std::optional<Node> evaluate(StringRef Live, const Viewpoint &View);

private:
  /// The position in the inspection of \p Own, a position of the cursor.
  SourceLoc translate(SourceLoc Own);
  void findBuildViewpoints();
  /// Whether mending may have dropped the `kind` that makes this a secret.
  bool mayHaveLostSecret() const;
  Explanation explain(ArrayRef<Node> Keys);
  /// Visits each value of a finished document that the cursor's node has set.
  void forEachLanding(
      function_ref<void(StringRef Heading, Node Document, ArrayRef<Node> Keys)>
          Visit);

  std::optional<Inspection> Inspected;
  std::optional<std::vector<Viewpoint>> Views;
  /// The cursor's file in the inspection, or null if that did not read it.
  const SourceFile *Text = nullptr;
  /// It is a source that is read as a template.
  bool IsTemplate = false;
};

/// Returns the innermost scope around \p Names that has \p Name, or else the
/// outermost.
const Scope &scopeWith(const Scope &Names, StringRef Name);

} // namespace tony::lsp

#endif // TONY_LIB_LSP_QUESTION_H
