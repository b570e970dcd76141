//===- FileNames.h - The file name of each document -----------------------===//

#ifndef TONY_BUILD_FILENAMES_H
#define TONY_BUILD_FILENAMES_H

#include "tony/IR/Node.h"

#include "llvm/ADT/StringMap.h"

namespace tony {

/// The words of a `k8s: {filenames: …}` pattern.
enum class NamePart : uint8_t { Name, Kind, Namespace };
using NamePattern = SmallVector<NamePart, 3>;

/// Fails, with no position, on any other word, which it shows if \p MayQuote.
NamePattern parseNamePattern(StringRef Text, bool MayQuote);

/// How the files of one folder are named.
struct FileNaming {
  NamePattern Pattern;
  std::string Suffix;
};

/// Replaces what could make \p Name hidden or a path, and cuts it to length.
std::string makeNameSafe(StringRef Name);

/// Gives each document of one folder its own file name.
class FileNamer {
public:
  explicit FileNamer(FileNaming Naming) : Naming(std::move(Naming)) {}

  std::string nameFor(Node Document);

private:
  std::string describe(Node Document) const;

  FileNaming Naming;
  /// For each name that is taken, the last number tried after it.
  llvm::StringMap<size_t> Taken;
};

} // namespace tony

#endif // TONY_BUILD_FILENAMES_H
