//===- Output.h - Writing results without losing any ----------------------===//
//
// Every file is staged beside its place and renamed into it, and no file is
// renamed until all are staged. So whatever ends a run, each file is whole, old
// or new. A file whose content is unchanged is left alone, and keeps its time.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_HOST_OUTPUT_H
#define TONY_HOST_OUTPUT_H

#include "tony/IR/LLVM.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tony {

struct OutputFile {
  /// Relative to the output folder; it may name subfolders.
  std::string Name;
  /// The content, in pieces.
  SmallVector<StringRef, 2> Text;
};

struct FolderOptions {
  /// Record the files in `.tonyc-files`, and remove those that the last such
  /// record holds and this one does not.
  bool Prune = false;
  /// Refuse to write through a link that leads out of the folder.
  bool Confine = false;
  unsigned Threads = 1;
};

/// A closed pipe is no error.
llvm::Error writeStandardOutput(ArrayRef<StringRef> Text);

/// Writes one file, making its folder if need be.
llvm::Error writeOutputFile(StringRef Path, ArrayRef<StringRef> Text);

/// Replaces \p Files, whose names are paths, together or not at all.
llvm::Error replaceOutputFiles(ArrayRef<OutputFile> Files);

/// Writes \p Files into \p Folder, which is made if need be.
llvm::Error writeOutputFolder(StringRef Folder, ArrayRef<OutputFile> Files,
                              const FolderOptions &Options);

/// The names of the files in \p Folder that pruning for \p Files would remove.
llvm::Expected<std::vector<std::string>>
findStaleFiles(StringRef Folder, ArrayRef<OutputFile> Files);

} // namespace tony

#endif // TONY_HOST_OUTPUT_H
