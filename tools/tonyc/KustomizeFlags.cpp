//===- KustomizeFlags.cpp - The flags for a kustomization -----------------===//

#include "FlagSet.h"

using namespace tony;

void tony::addKustomizeFlags(FlagSet &Flags) {
  KustomizeOptions &Opts = Flags.Opts.Kustomize;
  Flags.option(
      "load-restrictor", "NAME",
      "LoadRestrictionsNone lets a kustomization read outside its folder",
      [&](StringRef Name) {
        Opts.LoadsAnywhere = Name == "LoadRestrictionsNone";
        if (!Opts.LoadsAnywhere && Name != "LoadRestrictionsRootOnly")
          Flags.refuse("-load-restrictor takes LoadRestrictionsNone or "
                       "LoadRestrictionsRootOnly");
      });
  Flags.flag("enable-helm", "render a kustomization's helmCharts",
             Opts.EnablesHelm);
  Flags.text("helm-command", "PROGRAM", "the program that renders them",
             Opts.HelmCommand);
}
