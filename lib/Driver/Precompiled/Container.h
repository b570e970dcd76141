//===- Container.h - The outer form of a .tbc file ------------------------===//
//
// docs/precompiled.md gives the format. It never changes incompatibly, because
// it holds the source text: any later release can read that and compile it
// again. A reader passes over sections that it does not know.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_DRIVER_PRECOMPILED_CONTAINER_H
#define TONY_LIB_DRIVER_PRECOMPILED_CONTAINER_H

#include "tony/IR/LLVM.h"

#include <string>
#include <vector>

namespace tony {

/// These numbers are stored, so none may change or be used again.
enum class SectionKind : uint32_t {
  /// A file, named from the root, and its text.
  File = 1,
  /// Text that came from no file: standard input, or the command line.
  Text = 2,
  /// A folder that was listed.
  Folder = 3,
  /// The root, named from the folder of the .tbc file.
  Root = 4,
  /// An option of the compilation, and its value.
  Option = 5,
  /// The name of the next slot of the environment.
  Slot = 6,
  /// The compiled program (VM/Image.h).
  Image = 7,
};

struct Section {
  SectionKind Kind;
  StringRef Name;
  /// At a multiple of 16 in the file, and followed by 64 zero bytes if a text.
  StringRef Data;
};

/// Says which code can run the image.
struct CodeVersion {
  uint32_t Bytecode = 0;
  uint64_t Fingerprint = 0;

  bool operator==(const CodeVersion &) const = default;
};

class ContainerWriter {
public:
  ContainerWriter();

  /// Returns the offset of the data.
  size_t add(SectionKind Kind, StringRef Name, StringRef Data = "");
  /// The same for data that \p Append adds to the file.
  size_t add(SectionKind Kind, StringRef Name,
             function_ref<void(std::string &File)> Append);

  std::string finish(CodeVersion Version);

private:
  std::string File;
};

/// Writes the size and the checksum of \p File into its header.
void seal(std::string &File);

/// Calls its second argument for each index below its first, in any order.
using ForEachFn =
    function_ref<void(size_t Count, function_ref<void(size_t)> Body)>;

struct Container {
  /// Fails, with no position, unless \p File is whole and unaltered.
  static Container read(StringRef File, ForEachFn ForEach);

  CodeVersion Version;
  std::vector<Section> Sections;
};

} // namespace tony

#endif // TONY_LIB_DRIVER_PRECOMPILED_CONTAINER_H
