//===- Cursor.h - What is written at a position ---------------------------===//
//
// A cursor reads its file with the ordinary readers, and evaluates nothing. A
// file that is being typed often does not read. The cursor then mends a copy of
// it, by closing what is open and dropping what follows. No mending moves a
// byte before the cursor.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_LSP_CURSOR_H
#define TONY_LIB_LSP_CURSOR_H

#include "tony/Driver/Check.h"
#include "tony/IR/Node.h"

namespace tony::lsp {

/// What a file is to its owner.
enum class Role : uint8_t {
  BuildFile,
  PatchFile,
  Profile,
  Source,
  Kustomization,
  /// A file in which no marker is live, such as a resource of a kustomization.
  Resource,
  Manifest,
};

/// The piece of code that a cursor stands in.
struct Code {
  /// Expression or Template.
  Vocabulary Words;
  /// What lies between the brackets of the marker, or the braces.
  StringRef Body;
  /// The name at the cursor, with the names and dots that lead to it.
  StringRef Word;
  bool IsCall = false;
  bool IsMarker = false;

  /// The keys that Word reads from the environment or from a template's data.
  /// The last is "" after a final dot. There are none if it reads something
  /// else.
  SmallVector<StringRef, 4> names() const;
};

class Cursor {
public:
  /// The word that stands for what is yet to be typed.
  static constexpr StringLiteral Blank = "tonycCursor";

  enum Aim : uint8_t {
    /// The cursor is on something that is written.
    Reading,
    /// What is to come is a key, or else a value. The text from the offset on
    /// is replaced by Blank.
    Typing,
  };

  Cursor(const Registry &Tags, StringRef Path,
         const std::optional<Target> &Owner, StringRef Buffer, size_t Offset,
         Aim For);

  /// A key, or an index, and the node under it. The first has no key.
  struct Step {
    Node Key, Value;
  };
  /// From the document down to the node at the cursor. It is empty if the text
  /// could not be mended.
  SmallVector<Step, 8> Trail;
  /// The cursor is on the key of the last step, or on its scalar.
  bool IsOnKey = false, IsOnScalar = false;
  Role Kind = Role::Source;
  const size_t Offset;

  Node value() const { return Trail.back().Value; }
  /// The keys of the trail. An index is "".
  SmallVector<StringRef, 8> keys() const;
  /// The offset in the buffer of a position of the trail.
  size_t offsetOf(SourceLoc Loc) const {
    return Loc.Offset - File->Start.Offset;
  }

  /// The name of the label of a tag that the cursor is on, or "".
  StringRef label() const;
  /// The kinds of tag that may stand here, the likeliest first.
  SmallVector<TagContext, 3> tagContexts() const;
  /// Returns the expression or the action of a template that the cursor is in.
  std::optional<Code> code() const;
  /// Whether markers are expanded here, if they are at the top of the file.
  bool isLive(bool AtTop) const;

  /// The buffer, mended if it does not read, with as much of it kept as can be.
  std::string Mended;

private:
  bool tryRead(StringRef Text);
  bool readWithClosers(StringRef Start, StringRef Rest);
  void descend();
  void findRole(const std::optional<Target> &Owner);

  const Registry &Tags;
  StringRef Path;
  /// These hold only the text that was tried last.
  std::optional<Arena> Memory;
  std::optional<SourceManager> Sources;
  const SourceFile *File = nullptr;
  SmallVector<Node> Documents;
  /// If the cursor is on a string, the place in its value.
  size_t InString = 0;
};

} // namespace tony::lsp

#endif // TONY_LIB_LSP_CURSOR_H
