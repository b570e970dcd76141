//===- TBCFile.h - Loading a .tbc file ------------------------------------===//
//
// Loading maps the file, verifies it, and adds the texts that it holds to the
// session in their old order. That gives every position in the image its
// meaning back.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_DRIVER_PRECOMPILED_TBCFILE_H
#define TONY_LIB_DRIVER_PRECOMPILED_TBCFILE_H

#include "Precompiled/Container.h"
#include "Session.h"

namespace tony {

bool isTBCName(StringRef Path);

class TBCFile {
public:
  /// Maps and checks \p Path, and chooses the root. \p S must be new.
  /// Only a program, and no library, \p MayMap it (Host/MappedFile.h).
  TBCFile(Session &S, StringRef Path, bool MayMap = false);

  /// Returns the build. If \p FromSource is set, or the bytecode is of another
  /// version, the embedded sources are compiled again.
  Build load(bool FromSource = false);

  /// Reads the embedded build file or documents.
  SmallVector<Node> readSource();

private:
  void open(StringRef Content);
  std::string chooseRoot();
  Options optionsOfCompilation() const;
  void recompile();
  void addSources();
  void warnOfStaleSources(const Build &B);

  Session &S;
  std::string Path, Root;
  StringRef Bytes;
  Container Parts;
  std::vector<const SourceFile *> Files;
};

} // namespace tony

#endif // TONY_LIB_DRIVER_PRECOMPILED_TBCFILE_H
