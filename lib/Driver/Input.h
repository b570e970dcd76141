//===- Input.h - From the inputs of a command line to a build -------------===//

#ifndef TONY_LIB_DRIVER_INPUT_H
#define TONY_LIB_DRIVER_INPUT_H

#include "Session.h"

namespace tony {

/// A build file or plain documents, read and not yet compiled.
struct Input {
  /// Null for plain documents.
  const SourceFile *BuildFile = nullptr;
  std::vector<Node> Documents;
};

/// Reads what the options name for `build`, for `eval`, or for no verb.
Input readInput(Session &S);

/// Compiles \p Read. The folder of a build file becomes the project of the run.
Build compileInput(Session &S, const Input &Read);

} // namespace tony

#endif // TONY_LIB_DRIVER_INPUT_H
