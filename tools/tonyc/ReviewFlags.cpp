//===- ReviewFlags.cpp - The flags for reviewing and editing --------------===//

#include "FlagSet.h"

using namespace tony;

void tony::addReviewFlags(FlagSet &Flags, Verb Job) {
  Options &Opts = Flags.Opts;
  bool Builds = Job == Verb::None || Job == Verb::Build || Job == Verb::Eval;
  if (Builds || Job == Verb::Patch)
    Flags.flag("c", "keep the comments of the sources", Opts.Style.Comments);
  if (Builds)
    Flags.text("if", "PATTERN", "explain only the documents that match",
               Opts.Condition);
  if (Job == Verb::Patch) {
    Flags.text("if", "PATTERN", "patch only the documents that match",
               Opts.Condition);
    Flags.flag("i",
               "edit the files in place, and keep all else in them as it is",
               Opts.Review.InPlace);
  }
  if (Job == Verb::Diff)
    Flags.flag("report", "print a report, even between two single documents",
               Opts.Review.Report);
  Flags.flag("show-secrets",
             "show the values of Secrets in reports and explanations",
             Opts.Review.ShowSecrets);
}

void tony::checkReviewFlags(FlagSet &Flags) {
  const Options &Opts = Flags.Opts;
  if (Opts.Condition && !Opts.Explain && Opts.Job <= Verb::Eval)
    Flags.refuse(
        "-if chooses the documents for -explain, so it needs that flag");
  if (Opts.Condition && Opts.ShowEnvironment)
    Flags.refuse("-if chooses documents, and -s shows none");
  if (!Opts.Review.InPlace)
    return;
  const WriteOptions &Style = Opts.Style;
  if (!Opts.Output.empty())
    Flags.refuse("-i writes each file back, so it takes no -o");
  if (Opts.OutputFormat || Style.Brackets || Style.Blocks || Style.Wire ||
      Style.InjectMerges || Style.SortKeys || Style.DropTags)
    Flags.refuse("-i keeps the format and the layout of each file, so it takes "
                 "no -O, -b, -wire, -x, -sort-keys or -drop-tags");
  if (Opts.UseYamlCpp)
    Flags.refuse("-i needs tonyc's own YAML reader, since yaml-cpp does not "
                 "say where values end");
}
