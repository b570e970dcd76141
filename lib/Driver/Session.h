//===- Session.h - What one run owns --------------------------------------===//

#ifndef TONY_LIB_DRIVER_SESSION_H
#define TONY_LIB_DRIVER_SESSION_H

#include "Output/Outlet.h"
#include "tony/Build/Build.h"
#include "tony/Driver/Options.h"
#include "tony/Lower/Passes.h"
#include "tony/VM/Bytecode.h"

namespace tony {

/// Owns the memory of a run: every node that it makes lives as long as it does.
/// It turns the options into the small contexts that the libraries take.
class Session {
public:
  /// A session with a \p Parent runs what that one compiled, and leaves it as
  /// it is, so any number may do so at once.
  Session(const Options &Opts, Host &World, const Registry &Entries,
          const Session *Parent = nullptr);
  ~Session();

  const Options &Opts;
  SourceManager Sources;

private:
  SlotTable OwnSlots;

public:
  Runtime Run;
  Arena Memory;
  /// The machine that owns the environment and has the effects. Its warnings
  /// are those of the run, in order.
  Machine Main;
  PassInstrumentation Instrumentation;
  FileCache Files;
  Workers Threads;
  BuildContext Builds;
  WarningPolicy Policy;
  Outlet Out;

  /// Takes on what follows from \p B being the build of this run.
  void adopt(const Build &B);

  /// Runs \p Work, and returns the failure that ended it, if one did.
  static std::optional<Failure> catchFailure(function_ref<void()> Work);

  /// Returns the warnings and then the errors of \p Error, as the options want
  /// them shown.
  Diagnostics takeDiagnostics(const std::optional<Failure> &Error);
};

} // namespace tony

#endif // TONY_LIB_DRIVER_SESSION_H
