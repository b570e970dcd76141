//===- Charts.cpp - The charts of a kustomization -------------------------===//

#include "Layer.h"

#include "tony/Emit/Writer.h"
#include "tony/IR/Locating.h"
#include "tony/VM/Effects.h"

using namespace tony;
using namespace tony::kustomize;

/// Adds the arguments that name the chart: its folder if it is here, and else
/// its repository.
static void inflateChart(Layer &L, const Settings &Chart,
                         const Settings &Globals,
                         std::vector<std::string> &Arguments) {
  StringRef Name = Chart.text("name"), Version = Chart.text("version"),
            Repository = Chart.text("repo");
  std::string Home =
      Globals.has("chartHome") ? Globals.text("chartHome").str() : "charts";
  if (!Version.empty() && !Repository.empty())
    Home += ("/" + Name + "-" + Version).str();
  Location Folder = L.Files.locate(
      L.Folder, k8s::makeText(L.M.Memory, Home + "/" + Name, Chart.Tree.loc()));
  if (L.Files.kindOf(Folder) == FileKind::Folder) {
    if (std::string Path = L.Files.pathOf(Folder); !Folder.Remote)
      L.Files.B.Context.Files.noteTree(Path, Path);
    return Arguments.push_back(Folder.Real);
  }
  if (Repository.empty())
    fail("there is no chart at '" + Home + "/" + Name + "', and no 'repo'");
  if (!L.Files.leavesOut({NetEffect, Chart.Tree.loc(), "helmCharts:"}))
    requireEffect(L.M, NetEffect, "this chart");
  if (startsWith(Repository, "oci://"))
    Arguments.push_back((Repository.rtrim('/') + "/" + Name).str());
  else
    Arguments.insert(Arguments.end(),
                     {Name.str(), "--repo=" + Repository.str()});
  if (!Version.empty())
    Arguments.push_back("--version=" + Version.str());
}

/// Adds the files of values, of which a later one wins. Those that are written
/// in place go to \p C's standard input.
static void addValues(Layer &L, const Settings &Chart, Command &C) {
  auto AddFile = [&](Node Path) {
    std::string Place = Path.getString().str();
    if (isHTTPURL(Place)) {
      if (!L.Files.leavesOut({NetEffect, Path.loc(), "this URL"}))
        requireEffect(L.M, NetEffect, "this file of values");
    } else {
      L.Files.readBytes(L.Folder, Path);
      Place = L.Files.locate(L.Folder, Path).Real;
    }
    C.Arguments.insert(C.Arguments.end(), {"-f", Place});
  };
  StringRef Merge = Chart.text("valuesMerge");
  if (!Merge.empty() && Merge != "override" && Merge != "merge" &&
      Merge != "replace")
    fail(Chart.get("valuesMerge").loc(),
         "'valuesMerge' must be override, merge or replace");
  Node Inline = Chart.get("valuesInline"), File = Chart.string("valuesFile");
  bool HasInline = Inline.isObject() && !Inline.empty();
  if (!File.empty() && !(HasInline && (Merge == "merge" || Merge == "replace")))
    AddFile(File);
  if (HasInline) {
    C.Input = L.M.Memory.save(writeToString(Inline, {Format::JSON}));
    C.Arguments.insert(C.Arguments.end(), {"-f", "-"});
  }
  if (HasInline && Merge == "merge") {
    // The chart's own values stand in for a file that is not named.
    if (!File.empty())
      AddFile(File);
    else if (const auto *Local = llvm::find_if(
                 ArrayRef<std::string>(C.Arguments).drop_front(),
                 [](StringRef Word) { return startsWith(Word, "/"); });
             Local != C.Arguments.data() + C.Arguments.size())
      C.Arguments.insert(C.Arguments.end(), {"-f", *Local + "/values.yaml"});
  }
  for (Node Path : Chart.strings("additionalValuesFiles"))
    AddFile(Path);
}

std::vector<Node> kustomize::renderChart(Layer &L, const Settings &Chart,
                                         const Settings &Globals,
                                         StringRef Namespace) {
  const KustomizeOptions &Options = L.Files.B.Context.Kustomize;

  return locating(Chart.Tree.loc(), [&] {
    if (!Options.EnablesHelm && L.Files.Aim == Purpose::Run)
      fail("a chart is rendered only with -enable-helm");
    StringRef Name = Chart.text("name"), Release = Chart.text("releaseName");
    if (Name.empty())
      fail("a chart needs a 'name'");
    if (Name[0] == '-' || startsWith(Release, "-"))
      fail("the name of a chart or a release cannot start with '-'");

    Command C{{Options.HelmCommand, "template",
               Release.empty() ? "--generate-name" : Release.str()}};
    inflateChart(L, Chart, Globals, C.Arguments);
    addValues(L, Chart, C);
    auto AddOption = [&](StringRef Option, StringRef Value) {
      if (!Value.empty())
        C.Arguments.push_back((Option + "=" + Value).str());
    };
    AddOption("--namespace",
              Chart.has("namespace") ? Chart.text("namespace") : Namespace);
    AddOption("--name-template", Chart.text("nameTemplate"));
    AddOption("--kube-version", Chart.text("kubeVersion"));
    for (Node Version : Chart.strings("apiVersions"))
      AddOption("--api-versions", Version.getString());
    for (auto [Key, Option] : {std::pair("includeCRDs", "--include-crds"),
                               {"skipTests", "--skip-tests"},
                               {"skipHooks", "--no-hooks"},
                               {"debug", "--debug"},
                               {"devel", "--devel"}})
      if (Chart.flag(Key))
        C.Arguments.emplace_back(Option);
    if (Globals.has("configHome"))
      C.Variables.emplace_back(
          "HELM_CONFIG_HOME",
          L.Files.locate(L.Folder, Globals.string("configHome")).Real);

    if (L.Files.leavesOut({ExecEffect, Chart.Tree.loc(), "helm template"}))
      return std::vector<Node>();
    PaddedText Output = runCommand(L.M, std::move(C), "'helm template'");
    return objectsIn(L.M.Memory,
                     L.Files.parse(("<chart " + Name + ">").str(), Output,
                                   /*Secret=*/true));
  });
}
