//===- Outlet.h - Where results go ----------------------------------------===//

#ifndef TONY_LIB_DRIVER_OUTPUT_OUTLET_H
#define TONY_LIB_DRIVER_OUTPUT_OUTLET_H

#include "Output/Inputs.h"
#include "tony/Build/LinkedBuild.h"
#include "tony/Emit/Writer.h"
#include "tony/Host/Output.h"
#include "tony/IR/Lint.h"

namespace tony {

/// The options that say where and how to write.
struct OutputOptions {
  std::string Path;
  std::optional<Format> Syntax;
  WriteOptions Style;
  std::optional<bool> Color;
  bool Check = false;
  bool Prune = false;
  std::string DepFile, DepTarget;
  bool ShowSecrets = false;
};

struct OutputPlan {
  enum Target : uint8_t { StandardOutput, File, Folder };

  Target To = StandardOutput;
  /// Empty for standard output.
  std::string Path;
  /// No link may lead a file out of the folder.
  bool Confined = false;
  /// `!filename` names a file and is not written.
  bool TakesFileNames = false;
  /// No flag, key or extension chose the format.
  bool IsTonyByDefault = false;
  WriteOptions Style;
  FileNaming Naming;
};

/// What a run has to write in one place.
struct Delivery {
  OutputPlan Plan;
  /// For a stream, one file with no name.
  std::vector<OutputFile> Files;
};

/// Each function that returns an int gives the exit status.
class Outlet {
public:
  Outlet(Machine &M, FileCache &Files, Workers &Threads,
         const WarningPolicy &Policy, OutputOptions Opts)
      : M(M), Files(Files), Threads(Threads), Policy(Policy),
        Opts(std::move(Opts)) {}

  /// Decides the output from the options and, beneath them, \p Given.
  OutputPlan plan(const OutputSettings &Given = {}) const;

  /// Whether a warning has been given that counts as an error.
  bool hasFailed() const;

  /// Writes \p Deliveries and the depfile, unless hasFailed(). Under -check it
  /// compares them with what is there instead.
  int deliver(ArrayRef<Delivery> Deliveries);
  /// The same for \p Values, which need no evaluation.
  int deliverDocuments(const OutputPlan &Plan, ArrayRef<Node> Values);
  /// The same for \p Text, which is no document, to standard output or a file.
  int deliverText(StringRef Text);

  InputFiles Inputs;
  /// No output may replace an input. The depfile never may.
  bool KeepsInputs = false;
  /// Documents have gone to a file or a pipe as Tony, which nobody asked for.
  bool WroteTonyByDefault = false;

private:
  void refuseToLoseInputs(const OutputRequest &Request);
  void write(ArrayRef<Delivery> Deliveries);

  Machine &M;
  FileCache &Files;
  Workers &Threads;
  const WarningPolicy &Policy;
  OutputOptions Opts;
};

} // namespace tony

#endif // TONY_LIB_DRIVER_OUTPUT_OUTLET_H
