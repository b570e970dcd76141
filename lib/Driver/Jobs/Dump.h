//===- Dump.h - What -emit prints -----------------------------------------===//

#ifndef TONY_LIB_DRIVER_JOBS_DUMP_H
#define TONY_LIB_DRIVER_JOBS_DUMP_H

#include "Session.h"
#include "tony/Link/Reachability.h"

#include "llvm/Support/raw_ostream.h"

namespace tony {

/// Make one before compiling, since ops are printed as they are lowered. Each
/// function delivers its dump and returns the exit status.
class Dumper {
public:
  explicit Dumper(Session &S);
  ~Dumper() { S.Instrumentation.Lowered = nullptr; }

  /// -emit=ir.
  int printTrees(ArrayRef<Node> Documents);
  /// -emit=ops, bytecode or effects, for the functions in \p Code.
  int printCode(Node Code, const Reachability &Reached);

private:
  void printTree(Node N, unsigned Depth, StringRef Label);
  void printFunctions(Node Tree, const std::string &Name);
  int finish();

  Session &S;
  std::string Text;
  llvm::raw_string_ostream OS{Text};
};

} // namespace tony

#endif // TONY_LIB_DRIVER_JOBS_DUMP_H
