//===- TBCWriter.h - Writing a .tbc file ----------------------------------===//
//
// A .tbc file is a Container that holds the image of a compiled build, with its
// files read ahead of time, and the text of every source.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_DRIVER_PRECOMPILED_TBCWRITER_H
#define TONY_LIB_DRIVER_PRECOMPILED_TBCWRITER_H

#include "Session.h"

namespace tony {

/// Compiles what the options of \p S name, and returns the content of a .tbc
/// file that is to lie in \p Folder.
std::string compileToBytes(Session &S, StringRef Folder);

/// Does -emit=tbc, and returns the exit status.
int writeTBCFile(Session &S);

} // namespace tony

#endif // TONY_LIB_DRIVER_PRECOMPILED_TBCWRITER_H
