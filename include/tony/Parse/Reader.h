//===- Reader.h - Text to trees -------------------------------------------===//
//
// Reads Tony, YAML and JSON into the one tree. The strings of a tree are views
// of the source text wherever they can be, and the rest of it is in the arena.
// A mistake in the text is thrown as a Failure with its position.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_PARSE_READER_H
#define TONY_PARSE_READER_H

#include "tony/IR/Diagnostic.h"
#include "tony/IR/Format.h"
#include "tony/IR/Limits.h"
#include "tony/IR/Node.h"

namespace tony {

struct Outline;

struct ReadOptions {
  Limits Max;
  bool KeepComments = false;
  bool UseYamlCpp = false;
};

/// Which readers to try on a file.
struct FormatChoice {
  Format First = Format::Tony;
  /// Tried where First fails.
  std::optional<Format> Fallback;
  /// An extension named First, so its error is the one to report if both fail.
  /// Otherwise it is that of the reader that got further.
  bool Named = false;
  /// Warn at the first place where the other reader would give another value.
  bool WarnIfAmbiguous = false;
  /// The file is a source whose comments go to the output.
  bool KeepsComments = false;

  static FormatChoice exactly(Format F) { return {F}; }

  /// For a document: \p Forced, else the extension of \p Path, else \p Default,
  /// else Tony and then YAML.
  static FormatChoice forDocument(StringRef Path,
                                  std::optional<Format> Forced = {},
                                  std::optional<Format> Default = {});

  /// For a build, patch or profile file: the format that the extension names,
  /// and then the other of Tony and YAML.
  static FormatChoice forProgram(StringRef Path);
};

/// Reads files on one thread.
class Reader {
public:
  Reader(SourceManager &Sources, Arena &Memory, Diagnostics &Warnings,
         const ReadOptions &Options)
      : Sources(Sources), Memory(Memory), Warnings(Warnings), Options(Options) {
  }

  /// Turns \p Bytes, in place where it can, into checked UTF-8 with no BOM and
  /// LF line ends, and adds that to the sources. The file's text is padded.
  const SourceFile &open(std::string Name, PaddedText Bytes,
                         bool Secret = false);

  /// Appends the documents of \p File, which open() gave, to \p Documents.
  void read(const SourceFile &File, FormatChoice Choice,
            SmallVectorImpl<Node> &Documents);

  /// Cuts \p File between documents into parts of about \p Size bytes, which
  /// different threads may read. Gives one part if it cannot be cut.
  static SmallVector<StringRef> split(const SourceFile &File,
                                      FormatChoice Choice, size_t Size);

  /// As read(), for one of the parts that split() gave.
  void readPart(const SourceFile &File, StringRef Part, FormatChoice Choice,
                SmallVectorImpl<Node> &Documents);

  /// As read(), and also says where each part of the file stands.
  Outline readOutline(const SourceFile &File, FormatChoice Choice);

  /// Returns the only document of \p File, or Absent if it has none. A second
  /// one is an error.
  Node readOne(const SourceFile &File, FormatChoice Choice);

private:
  void readPart(const SourceFile &File, StringRef Part, FormatChoice Choice,
                SmallVectorImpl<Node> &Documents, Outline *Items);

  SourceManager &Sources;
  Arena &Memory;
  Diagnostics &Warnings;
  const ReadOptions &Options;
};

/// Reads \p Text, which need not be padded, as exactly one strict JSON value,
/// or returns Absent, cheaply and with no Failure. The result has no positions
/// and no style. A repeated key takes its last value, and an integer beyond 64
/// bits becomes a float, unless \p KeepsIntegers.
Node tryReadJSONValue(Arena &Memory, StringRef Text, const Limits &Max,
                      bool KeepsIntegers = false);

/// Reads all of \p File as one Tony value with no comment, or returns Absent.
Node tryReadTonyValue(Arena &Memory, const SourceFile &File, const Limits &Max);

/// Reads the `name = value` lines of a tfvars file, whose values are literals.
Node readHCL(Arena &Memory, const SourceFile &File, const Limits &Max);

} // namespace tony

#endif // TONY_PARSE_READER_H
