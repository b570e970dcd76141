//===- Options.h - What one run is asked to do ----------------------------===//
//
// The command line, as data. docs/cli.md describes each flag.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_DRIVER_OPTIONS_H
#define TONY_DRIVER_OPTIONS_H

#include "tony/Build/KustomizeOptions.h"
#include "tony/Driver/ReviewOptions.h"
#include "tony/Driver/StackJobOptions.h"
#include "tony/Emit/Writer.h"
#include "tony/IR/Diagnostic.h"
#include "tony/IR/Limits.h"

#include "tony/Driver/LoopOptions.h"
#include <optional>
#include <string>
#include <vector>

namespace tony {

enum class Verb : uint8_t {
  /// The input decides: a build, a .tbc file or a document.
  None,
  Build,
  Eval,
  View,
  Match,
  Patch,
  Diff,
  Get,
  List,
  Stack,
  Schema,
  Dump,
  Load,
  Check,
  Serve,
};

enum class EmitStage : uint8_t { Result, IR, Ops, Bytecode, Effects, TBC };

struct Options {
  Verb Job = Verb::None;
  std::vector<std::string> Inputs;
  Limits Max;
  /// Zero is one for each core.
  unsigned Threads = 0;
  /// The Effects that are denied.
  uint8_t Denied = 0;

  // Reading.
  std::optional<Format> InputFormat;
  /// From -t, -y or -j: for an input whose extension names no format.
  std::optional<Format> DefaultFormat;
  bool UseYamlCpp = false;

  // The environment.
  /// Each `path=value`, in the order that they apply.
  std::vector<std::string> Settings;
  std::vector<std::string> Profiles;
  /// Each `name=[values]`.
  std::vector<std::string> Each;
  std::string VariantsFile;

  // Writing.
  std::string Output;
  std::optional<Format> OutputFormat;
  /// Its Syntax and Color are decided by the Driver.
  WriteOptions Style;
  std::optional<bool> Color;
  bool Check = false;
  bool Prune = false;
  std::string DepFile;
  std::string DepTarget;
  std::string VerifyFile;

  // Diagnostics.
  bool WarningsAreErrors = false;
  bool NoWarnings = false;
  bool WarnUnmatched = false;

  // Looking inside.
  EmitStage Emit = EmitStage::Result;
  bool Optimize = true;
  std::vector<std::string> PrintAfter;
  bool TimePasses = false;
  bool Statistics = false;
  bool ListTags = false;
  std::optional<std::string> Explain;

  // `build`, and .tbc files.
  bool ListProfiles = false;
  bool ShowEnvironment = false;
  std::optional<std::string> Root;

  // `eval`.
  bool EvalAll = false;

  // `match`, `patch`, `diff`, `get` and `list`.
  bool OperandIsFile = false;
  bool Trim = false;
  bool Reverse = false;
  bool ListPaths = false;
  std::optional<std::string> Condition;
  ReviewOptions Review;

  // `stack`.
  std::optional<std::string> StackName;
  std::optional<std::string> Component;
  std::optional<std::string> BasePath;
  std::optional<std::string> ListMergeStrategy;
  bool KeepFunctions = false;

  KustomizeOptions Kustomize;
  StackJobOptions StackJob;

  // New fields go here, so that a list of initialisers keeps its meaning.
  /// Folders outside the root whose files may be read under -safe.
  std::vector<std::string> AllowedFolders;
  /// Files of rules that are checked after those of VerifyFile.
  std::vector<std::string> MoreVerifyFiles;
  /// As WarningsAreErrors and WarnUnmatched, and lints are errors too.
  bool Strict = false;
  /// The names of the lints that are turned off.
  std::vector<std::string> LintsOff;
  /// The options of one value that the command line gave two.
  std::vector<std::string> RepeatedOptions;
  /// The files and folders that hold the schemas of Kubernetes objects.
  std::vector<std::string> Schemas;
  LoopOptions Loop;
};

} // namespace tony

#endif // TONY_DRIVER_OPTIONS_H
