//===- BuildRun.h - Running a build with the options of a session ---------===//

#ifndef TONY_LIB_DRIVER_JOBS_BUILDRUN_H
#define TONY_LIB_DRIVER_JOBS_BUILDRUN_H

#include "Output/Printer.h"
#include "Session.h"
#include "tony/Build/Environment.h"
#include "tony/Link/LinkPasses.h"

namespace tony {

class BuildRun {
public:
  /// Reads the profiles, the values and the rules that the options add to \p B.
  BuildRun(Session &S, Build &B) : BuildRun(S, B, S.Opts.Profiles) {}
  /// The same, with \p Profiles in place of those of the options.
  BuildRun(Session &S, Build &B, ArrayRef<std::string> Profiles);

  /// Runs check-unsafe for \p Stacked, which are all the layers of an
  /// environment.
  void checkEffects(ArrayRef<Node> Stacked, IfDenied Mode = IfDenied::Refuse);

  /// Links, evaluates and prints on \p M, and returns the printer with the
  /// text.
  std::shared_ptr<Printer> render(Machine &M, ArrayRef<Node> Stacked);

  /// Does both for the one environment that the options give.
  std::shared_ptr<Printer> renderOne();

  /// Does both for each variant.
  std::vector<Delivery> renderVariants();

  EnvironmentLayers Layers;
  /// If set, is shown the finished documents of each rendering.
  function_ref<void(ArrayRef<Document>)> OnFinished;

private:
  Session &S;
  Build &B;
};

} // namespace tony

#endif // TONY_LIB_DRIVER_JOBS_BUILDRUN_H
