//===- Source.h - Source files and positions in them ----------------------===//
//
// Every file of a run has its own range in one 32-bit space, as in clang, so a
// position costs a node four bytes. Lines and columns are worked out only when
// something is reported.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_IR_SOURCE_H
#define TONY_IR_SOURCE_H

#include "tony/IR/LLVM.h"

#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace tony {

/// A byte of some source file. Zero is no position.
struct SourceLoc {
  uint32_t Offset = 0;

  explicit operator bool() const { return Offset != 0; }
  SourceLoc operator+(size_t Bytes) const {
    return {Offset ? Offset + uint32_t(Bytes) : 0};
  }
  bool operator==(const SourceLoc &) const = default;
};

/// What a diagnostic underlines. A length of zero stands for the word at Loc.
struct SourceRange {
  SourceRange() = default;
  SourceRange(SourceLoc Loc, size_t Length = 0)
      : Loc(Loc), Length(uint32_t(Length)) {}

  SourceLoc Loc;
  uint32_t Length = 0;
};

struct SourceFile {
  /// The name in diagnostics.
  std::string Name;
  /// UTF-8 with LF line ends. An arena owns the bytes.
  StringRef Text;
  SourceLoc Start;
  /// The text came from a command, a store or the process environment, so no
  /// message may quote it.
  bool Secret = false;

  SourceLoc locOf(const char *Byte) const {
    return Start + (Byte - Text.data());
  }
  bool contains(SourceLoc Loc) const {
    return Loc.Offset - Start.Offset <= Text.size();
  }
};

/// A position as a person reads it. Lines and columns count from 1, and
/// columns count characters.
struct LineColumn {
  const SourceFile *File = nullptr;
  unsigned Line = 0;
  unsigned Column = 0;
  /// The whole line, and the position's byte offset in it.
  StringRef LineText;
  size_t Offset = 0;
};

/// The files of a compilation or a run. Any thread may use it.
class SourceManager {
public:
  /// A run's manager extends that of its program, which must not grow after.
  explicit SourceManager(const SourceManager *Parent = nullptr);
  ~SourceManager();

  const SourceFile &add(std::string Name, StringRef Text, bool Secret = false);

  /// Returns null if \p Loc is in no file.
  const SourceFile *fileOf(SourceLoc Loc) const;
  LineColumn resolve(SourceLoc Loc) const;
  /// The position just after \p Range.
  LineColumn resolveEnd(SourceRange Range) const;
  /// Returns "file:line:col", or "" for no position.
  std::string describe(SourceLoc Loc) const;

  /// The files added to this manager itself, in order.
  std::vector<const SourceFile *> files() const;

private:
  struct Record;
  Record *recordOf(SourceLoc Loc) const;

  const SourceManager *Parent;
  mutable std::mutex Lock;
  std::vector<std::unique_ptr<Record>> Records;
  uint64_t NextOffset;
};

} // namespace tony

#endif // TONY_IR_SOURCE_H
