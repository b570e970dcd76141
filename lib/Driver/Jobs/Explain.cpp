//===- Explain.cpp - The output of -explain -------------------------------===//

#include "Jobs/Explain.h"
#include "Jobs/Operand.h"
#include "tony/IR/Locating.h"
#include "tony/VM/Effects.h"

using namespace tony;

int tony::deliverExplanation(Session &S,
                             function_ref<void(Explainer &)> Explain) {
  StringRef Written = *S.Opts.Explain;
  Explainer Why(S.Main,
                locating(S.Files.openText(S.Main, "<arg>", Written).Start,
                         [&] { return Path::parse(Written); }),
                S.Opts.Review.ShowSecrets);
  DocumentChoice Chosen(S);
  bool AnyChosen = false;
  auto Chooses = [&](Node Document) {
    bool IsChosen = Chosen.chooses(Document);
    AnyChosen |= IsChosen;
    return IsChosen;
  };
  Why.Chooses = Chooses;

  Explain(Why);
  if (S.Opts.Condition && !AnyChosen)
    warn(S.Main.Warnings, {}, "no document matches the pattern of -if");
  else if (Why.Text.empty())
    warn(S.Main.Warnings, {}, "nothing has the path '" + Written + "'");
  // A folder is for documents, so that adding -explain to a command that names
  // one shows the explanation and leaves the folder alone.
  if (S.Out.plan().To != OutputPlan::Folder)
    return S.Out.deliverText(Why.Text);
  if (S.Out.hasFailed())
    return 1;
  check(writeStandardOutput(StringRef(Why.Text)));
  return 0;
}
