//===- Helm.cpp - A chart as a source -------------------------------------===//

#include "Helm.h"
#include "Checks.h"
#include "EntryValues.h"
#include "tony/IR/Locating.h"
#include "tony/IR/ValueLints.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace tony;

ArrayRef<StringRef> tony::helmKeys() {
  static constexpr StringRef Keys[] = {
      "release",     "values",    "valuesFiles", "namespace",
      "version",     "repo",      "kubeVersion", "apiVersions",
      "includeCRDs", "skipTests", "skipHooks",   "timeout"};
  return Keys;
}

static bool isLocal(Machine &M, const Build &B, const LinkedSource &Source) {
  return Source.Body.lookup("repo").isAbsent() &&
         M.Run.World.status(B.resolve(Source.Place.Value)).Kind !=
             FileKind::Missing;
}

/// Visits the chart and each file of values, and says whether it is fetched.
static void
forEachInput(Machine &M, const Build &B, const LinkedSource &Source,
             function_ref<void(const WrittenPath &, bool IsRemote)> Visit) {
  Visit(Source.Place, !isLocal(M, B, Source));
  for (const WrittenPath &File :
       EntryValues(M, *Source.Names).texts(Source.Body, "valuesFiles"))
    Visit(File, hasScheme(File.Value));
}

void tony::reachChart(Machine &M, Reachability &Reached, const Build &B,
                      const LinkedSource &Source) {
  forEachInput(M, B, Source, [&](const WrittenPath &Path, bool IsRemote) {
    if (IsRemote || leavesProject(M.Run, B.resolve(Path.Value)))
      Reached.reach(
          {IsRemote ? NetEffect : FileEffect, Path.Range, Path.Shown.str()});
  });
}

/// `oci://host/charts/cache:1.2` and `cache-1.2.0.tgz` both give `cache`.
static std::string defaultRelease(StringRef Chart) {
  StringRef Name = llvm::sys::path::filename(Chart.rtrim('/'));
  Name = Name.take_front(Name.find_first_of(":@"));
  if (!Name.consume_back(".tgz"))
    return Name.str();
  for (size_t Dash = 0; (Dash = Name.find('-', Dash + 1)) != StringRef::npos;) {
    StringRef Rest = Name.substr(Dash + 1);
    Rest.consume_front("v");
    if (StringRef After = Rest.drop_while(llvm::isDigit);
        After != Rest && startsWith(After, "."))
      return Name.take_front(Dash).str();
  }
  return Name.str();
}

Command tony::prepareChart(Machine &M, Build &B, const LinkedSource &Source) {
  EntryValues Values(M, *Source.Names);
  Node Body = Source.Body;
  M.beforeEffect();
  forEachInput(M, B, Source, [&](const WrittenPath &Path, bool IsRemote) {
    locating(Path.Range, [&] {
      if (IsRemote)
        requireEffect(M, NetEffect, "'" + Path.Shown + "'");
      else
        B.Context.Files.noteTree(B.resolve(Path.Value), Path.Shown);
    });
  });

  std::optional<WrittenPath> Release = Values.text(Body, "release");
  StringRef Chart = Source.Place.Value;
  std::string Name =
      Release ? Release->Value.str()
              : defaultRelease(endsWith(Chart, ".")
                                   ? M.Run.World.realPath(B.resolve(Chart))
                                   : Chart.str());
  if (startsWith(Chart, "-") || startsWith(Name, "-"))
    fail((Release && startsWith(Name, "-") ? *Release : Source.Place).Range,
         "Helm would take a release or a chart that starts with '-' for an "
         "option");
  Command C{{"helm", "template", Name, Chart.str()}};

  using Option = std::pair<StringRef, StringRef>;
  for (auto [Key, Flag] : {Option{"namespace", "--namespace="},
                           {"version", "--version="},
                           {"repo", "--repo="},
                           {"kubeVersion", "--kube-version="}})
    if (std::optional<WrittenPath> Text = Values.text(Body, Key))
      C.Arguments.push_back((Flag + Text->Value).str());
  for (const WrittenPath &Version : Values.texts(Body, "apiVersions"))
    C.Arguments.push_back(("--api-versions=" + Version.Value).str());
  for (auto [Key, Flag] : {Option{"includeCRDs", "--include-crds"},
                           {"skipTests", "--skip-tests"},
                           {"skipHooks", "--no-hooks"}})
    if (Values.flag(Body, Key).value_or(false))
      C.Arguments.push_back(Flag.str());
  for (const WrittenPath &File : Values.texts(Body, "valuesFiles"))
    C.Arguments.insert(C.Arguments.end(), {"-f", File.Value.str()});

  Node Written = Body.lookup("values"), Given = Values.evaluate(Written);
  if (!Given.isAbsent() && !Given.isNull()) {
    requireKind(Given, Kind::Object, "'values'", Written.loc());
    lintWrittenAsJSON(M.Warnings, Given);
    std::string Text;
    locating(Written.loc(), [&] { appendAsJSON(M, Given, Text); });
    C.Input = M.Memory.save(Text);
    C.Arguments.insert(C.Arguments.end(), {"-f", "-"});
  }
  return C;
}
