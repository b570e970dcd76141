//===- StackFlags.cpp - The flags of the verb `stack` ---------------------===//

#include "FlagSet.h"

using namespace tony;

void tony::addStackFlags(FlagSet &Flags) {
  Options &Opts = Flags.Opts;
  Flags.text("s stack", "NAME", "only this stack", Opts.StackName);
  Flags.text("component", "NAME", "only this component", Opts.Component);
  Flags.text("base-path", "DIR", "the project's base path", Opts.BasePath);
  Flags.text("list-merge-strategy", "NAME", "replace, append or merge",
             Opts.ListMergeStrategy);
  Flags.flag("keep-functions", "merge, but run no function",
             Opts.KeepFunctions);
}
