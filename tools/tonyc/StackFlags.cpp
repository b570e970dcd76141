//===- StackFlags.cpp - The flags of the verb `stack` ---------------------===//

#include "FlagSet.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

void tony::addStackFlags(FlagSet &Flags) {
  Options &Opts = Flags.Opts;
  StackJobOptions &Job = Opts.StackJob;
  auto Names = [&](StringRef Flag, StringRef Help,
                   std::vector<std::string> &Target) {
    Flags.option(Flag, "NAMES", Help, [&Target](StringRef Text) {
      for (StringRef Name : llvm::split(Text, ','))
        Target.push_back(Name.str());
    });
  };
  Names("s stack", "only these stacks; may repeat", Job.Stacks);
  Names("component", "only these components; may repeat", Job.Components);
  Flags.text("type", "TYPE", "only components of this type", Job.Type);
  Names("sections", "print these sections of each component, or all",
        Job.Sections);
  Flags.text("list", "WHAT",
             "print the names of stacks, components or instances", Job.List);
  Flags.text("layout", "NAME", "what -o DIR/ writes: varfiles or modules",
             Job.Layout);
  Flags.text("affected", "OLD",
             "list what differs from this folder or git revision",
             Job.Affected);
  Flags.flag("dependents", "list what depends on those components, in waves",
             Job.Dependents);
  Flags.flag("matrix", "print that list as a CI matrix", Job.Matrix);
  Flags.flag("allow-missing", "let templates print missing keys",
             Job.AllowMissing);
  Flags.flag("allow-unknown", "show state that is not there as (computed)",
             Job.AllowUnknown);
  Flags.flag("validate",
             "check components against their schemas; print nothing",
             Job.Validate);
  Flags.text("base-path", "DIR", "the project's base path", Opts.BasePath);
  Flags.text("list-merge-strategy", "NAME", "replace, append or merge",
             Opts.ListMergeStrategy);
  Flags.flag("keep-functions", "merge, but run no function",
             Opts.KeepFunctions);
}
