//===- Flags.cpp - The command line ---------------------------------------===//
//
// Flags write straight into an Options. Only those of the verb at hand are
// made, since `-s` means three things.
//
//===----------------------------------------------------------------------===//

#include "Flags.h"
#include "FlagSet.h"
#include "tony/Build/CompiledBuild.h"
#include "tony/Host/Output.h"
#include "tony/IR/Lint.h"
#include "tony/Link/LinkPasses.h"
#include "tony/VM/Effects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

using namespace tony;

//===--- The flags --------------------------------------------------------===//

void FlagSet::addFormatFlags() {
  Group = FlagGroup::Formats;
  auto Both = [this](Format F) {
    return [this, F](bool On) {
      if (On && Opts.DefaultFormat.value_or(F) != F)
        refuse("only one of -t, -y and -j may be given");
      if (On)
        Opts.DefaultFormat = F;
    };
  };
  flag("t tony", "write Tony; also read it, unless an extension says not",
       Both(Format::Tony));
  flag("y yaml", "write YAML; also read it, unless an extension says not",
       Both(Format::YAML));
  flag("j json", "write JSON; also read it, unless an extension says not",
       Both(Format::JSON));
  auto One = [this](std::optional<Format> &Target) {
    return [this, &Target](StringRef Name) {
      Target = formatNamed(Name);
      if (!Target)
        refuse("'" + Name +
               "' is not a format; the formats are tony, yaml and json");
    };
  };
  single("I ifmt", "FORMAT", "read tony, yaml or json, whatever the extension",
         One(Opts.InputFormat));
  single("O ofmt", "FORMAT", "write tony, yaml or json",
         One(Opts.OutputFormat));
  single("yaml-reader", "NAME",
         "yaml-cpp reads YAML more leniently, and more slowly",
         [this](StringRef Name) {
           Opts.UseYamlCpp = Name == "yaml-cpp";
           if (!Opts.UseYamlCpp && Name != "tonyc")
             refuse("-yaml-reader takes tonyc or yaml-cpp");
         });
  flag("b", "write every collection in brackets", [this](bool On) {
    Opts.Style.Brackets = On;
    Opts.Style.Blocks &= !On;
  });
  flag("no-b", "write no collection in brackets", [this](bool On) {
    Opts.Style.Blocks = On;
    Opts.Style.Brackets &= !On;
  });
  flag("wire", "write each document on one line", Opts.Style.Wire);
  flag("x", "write the text of a '<<' string in its place",
       Opts.Style.InjectMerges);
  flag("color", "write in colour; the default on a terminal",
       [this](bool On) { Opts.Color = On; });
  flag("sort-keys", "sort the keys of every object", Opts.Style.SortKeys);
  flag("drop-tags", "leave out all tags", Opts.Style.DropTags);
}

void FlagSet::addOutputFlags() {
  Group = FlagGroup::Output;
  text("o", "PATH", "a file, a folder (DIR/) for one file a document, or -",
       Opts.Output);
  flag("check", "write nothing; show how the output differs, and exit 1",
       Opts.Check);
  flag("prune", "remove the files that only an earlier -prune run wrote",
       Opts.Prune);
  text("MF", "FILE", "write a depfile for Make or Ninja", Opts.DepFile);
  text("MT", "TARGET", "the depfile's target, if not the output",
       Opts.DepTarget);
  single("threads", "N", "how many threads to use; by default one a core",
         [this](StringRef Text) {
           if (Text.getAsInteger(10, Opts.Threads))
             refuse("-threads takes a whole number");
         });
}

void FlagSet::addSafetyFlags() {
  Group = FlagGroup::Safety;
  flag("safe", "deny the effects exec, net, osenv and file", Safe);
  option("allow", "EFFECTS", "under -safe, allow these after all",
         [this](StringRef List) {
           for (StringRef Name : llvm::split(List, ',')) {
             const Effect *Found = llvm::find_if(
                 AllEffects, [&](Effect E) { return nameOf(E) == Name; });
             if (Found == std::end(AllEffects))
               return refuse("'" + Name +
                             "' is not an effect; the effects are exec, net, "
                             "osenv and file");
             Allowed |= *Found;
           }
         });
  list("allow-dir", "DIR",
       "under -safe, let the files in DIR be read; may repeat",
       Opts.AllowedFolders);
  Limits &Max = Opts.Max;
  limit("max-depth", "how deep anything may nest (1000)", Max.Depth);
  limit("max-imports", "how deep imports and loaded files may nest (100)",
        Max.ImportDepth);
  limit("max-input", "bytes in one file, reply or command output (1 GiB)",
        Max.InputBytes);
  limit("max-string", "bytes in one computed string (256 MiB)",
        Max.StringBytes);
  limit("max-alias-nodes", "nodes that YAML aliases stand for (10 million)",
        Max.AliasNodes);
  limit("max-elements", "elements built by one expression (10 million)",
        Max.Elements);
  limit("max-steps", "steps of one expression or template (100 million)",
        Max.Steps);
  timeout("timeout", "how long a command may run (no limit)",
          Max.CommandMillis);
  timeout("request-timeout", "how long a request may take (60s)",
          Max.RequestMillis);
}

void FlagSet::addMessageFlags() {
  Group = FlagGroup::Messages;
  flag("Werror", "fail on a warning, but not on a lint",
       Opts.WarningsAreErrors);
  flag("strict", "fail on a warning or a lint; implies -Wunmatched",
       Opts.Strict);
  flag("w", "show no warnings", Opts.NoWarnings);
  flag("Wunmatched", "warn of a patch or a rule that matched no document",
       Opts.WarnUnmatched);
  // This entry is for -help. take() knows the flag of each lint.
  option("Wno-NAME", "", "turn off the lint NAME; -lints lists them",
         [this](StringRef Name) { Opts.LintsOff.push_back(Name.str()); });
  flag("lints", "list the lints, with what each looks for", ListsLints);
}

void FlagSet::addInspectionFlags() {
  Group = FlagGroup::Inside;
  single("emit", "STAGE",
         "run nothing; write ir, ops, bytecode, effects or tbc",
         [this](StringRef Name) {
           static constexpr StringRef Stages[] = {"ir", "ops", "bytecode",
                                                  "effects", "tbc"};
           const StringRef *Found = llvm::find(Stages, Name);
           if (Found == std::end(Stages))
             return refuse("-emit takes ir, ops, bytecode, effects or tbc" +
                           didYouMean(Name, Stages));
           Opts.Emit = EmitStage(Found - Stages + 1);
         });
  flag("O0", "run no optimising pass",
       [this](bool On) { Opts.Optimize = !On; });
  option("print-after", "PASS", "print the ops after that pass",
         [this](StringRef List) {
           for (StringRef Name : llvm::split(List, ',')) {
             if (!llvm::is_contained(passNames(), Name))
               refuse("there is no pass '" + Name + "'; the passes are " +
                      llvm::join(passNames(), ", "));
             Opts.PrintAfter.push_back(Name.str());
           }
         });
  flag("print-after-all", "print the ops after every pass", [this](bool On) {
    for (StringRef Name : On ? passNames() : SmallVector<StringRef>())
      Opts.PrintAfter.push_back(Name.str());
  });
  flag("time-passes", "print how long each pass took", Opts.TimePasses);
  flag("stats", "print how much each pass changed", Opts.Statistics);
  flag("tags", "list the tags, with a line on each", Opts.ListTags);
  flag("help h", "print this help", Help);
  flag("version", "print the version", Version);
}

FlagSet::FlagSet(Options &Opts) : Opts(Opts) {
  All.reserve(96);
  addFormatFlags();
  addOutputFlags();
  addSafetyFlags();
  addMessageFlags();
  addInspectionFlags();
  Group = FlagGroup::Own;
  list("e", "PATH=VALUE", "set a value of the environment", Opts.Settings);
}

void FlagSet::addBuildFlags() {
  list("p profile", "NAME", "put a profile on the environment; may repeat",
       Opts.Profiles);
  flag("l list", "list the profiles", Opts.ListProfiles);
  flag("s show sh", "show the final environment", Opts.ShowEnvironment);
  addKustomizeFlags(*this);
}

void FlagSet::addVerbFlags(Verb Job) {
  auto IsOneOf = [&](std::initializer_list<Verb> Jobs) {
    return llvm::is_contained(Jobs, Job);
  };
  if (IsOneOf({Verb::None, Verb::Build}))
    addBuildFlags();
  if (IsOneOf({Verb::None, Verb::Eval}))
    flag("a all", "evaluate each document as if it were tagged !eval",
         Opts.EvalAll);
  if (IsOneOf({Verb::None, Verb::Build, Verb::Eval})) {
    list("each", "NAME=LIST", "run for each of these values; may repeat",
         Opts.Each);
    text("variants", "FILE", "run for each named layer in FILE",
         Opts.VariantsFile);
    text("root", "DIR", "where the sources of a .tbc file are now", Opts.Root);
  }
  if (IsOneOf(
          {Verb::None, Verb::Build, Verb::Eval, Verb::Check, Verb::Serve})) {
    option("verify", "FILE",
           "check the documents against the rules in FILE; may repeat",
           [this](StringRef File) {
             (Opts.VerifyFile.empty() ? Opts.VerifyFile
                                      : Opts.MoreVerifyFiles.emplace_back()) =
                 File.str();
           });
    list("schema", "PATH",
         "check Kubernetes objects against the schemas in PATH; may repeat",
         Opts.Schemas);
  }
  if (IsOneOf({Verb::None, Verb::Build, Verb::Eval, Verb::Stack}))
    text("explain", "PATH", "say where the value at PATH came from",
         Opts.Explain);
  if (IsOneOf({Verb::View, Verb::Dump, Verb::Load}))
    flag("c", "keep comments", Opts.Style.Comments);
  if (IsOneOf({Verb::Match, Verb::Patch})) {
    flag("s", "the first argument is the text itself; the default",
         OperandIsText);
    flag("f", "the first argument names a file", Opts.OperandIsFile);
  }
  if (Job == Verb::Match)
    flag("trim", "keep only what the pattern names", Opts.Trim);
  if (IsOneOf({Verb::Patch, Verb::Diff}))
    flag("r", "reverse the diff", Opts.Reverse);
  if (IsOneOf({Verb::Get, Verb::List}))
    text("if", "PATTERN", "keep only the nodes that match", Opts.Condition);
  if (Job == Verb::List)
    flag("paths", "list the paths instead of the nodes", Opts.ListPaths);
  if (Job == Verb::Serve)
    flag("stdio", "use standard input and output; the default", [](bool) {});
  if (IsOneOf({Verb::Check, Verb::Serve})) {
    list("p profile", "NAME", "check builds with only these profiles",
         Opts.Profiles);
    flag("allow-missing", "let the templates of stacks print missing keys",
         Opts.StackJob.AllowMissing);
    text("base-path", "DIR", "the base path of a project of stacks",
         Opts.BasePath);
    addKustomizeFlags(*this);
  }
  if (Job == Verb::Stack)
    addStackFlags(*this);
  if (Job == Verb::Diff)
    addLoopFlags(*this);
  addReviewFlags(*this, Job);
}

//===--- Parsing ----------------------------------------------------------===//

/// A patch such as `- a` or `-1` starts with a dash too.
static bool isOption(StringRef Argument) {
  Argument = Argument.drop_front(startsWith(Argument, "--"));
  return Argument.size() > 1 && Argument[0] == '-' &&
         llvm::isAlpha(Argument[1]);
}

void FlagSet::finish() {
  if (OperandIsText && Opts.OperandIsFile)
    refuse("-s and -f cannot both be given");
  if (Opts.ListProfiles && Opts.ShowEnvironment)
    refuse("-l and -s cannot both be given");
  checkReviewFlags(*this);
  checkLoopFlags(*this);
  if (Mistake)
    throw UsageFailure(*Mistake);
  if (!Opts.OutputFormat)
    Opts.OutputFormat = Opts.DefaultFormat;
  if (Safe)
    Opts.Denied =
        (ExecEffect | NetEffect | OSEnvEffect | FileEffect) & ~Allowed;
}

static const VerbInfo *findVerb(StringRef Word) {
  // These words of go-tony's `o` give way to a file of the same name.
  static constexpr StringRef OfO[] = {"ev", "ge", "di", "pa", "system"};
  bool IsOfO = llvm::is_contained(OfO, Word) && !llvm::sys::fs::exists(Word);
  if (IsOfO && Word == "system")
    throw UsageFailure("tonyc does not have the verb 'system' of go-tony's o");
  const VerbInfo *Found = llvm::find_if(verbs(), [&](const VerbInfo &V) {
    return Word == V.Name || (V.HasShortName && Word == V.Name.take_front()) ||
           (IsOfO && startsWith(V.Name, Word));
  });
  return Found == verbs().end() ? nullptr : Found;
}

/// Whether \p Word, the name of \p Job, is rather a lone input, which it was
/// for scripts that are older than the verb. \p Rest comes after it.
static bool isOlderInput(const VerbInfo &Job, StringRef Word,
                         ArrayRef<const char *> Rest) {
  namespace fs = llvm::sys::fs;
  auto IsThere = [&](StringRef Name) { return fs::exists(Word + "/" + Name); };
  if (Job.Job <= Verb::Stack ||
      !(fs::is_regular_file(Word) || llvm::any_of(BuildFileNames, IsThere)))
    return false;
  Options Ignored;
  FlagSet Flags(Ignored);
  Flags.addVerbFlags(Verb::None);
  while (!Rest.empty() && isOption(Rest[0]) && Flags.take(Rest))
    ;
  return !Flags.Help && (Rest.empty() || StringRef(Rest[0]) == "--");
}

static void refuseMisspeltVerb(StringRef Word) {
  SmallVector<StringRef> Names;
  for (const VerbInfo &V : verbs())
    Names.push_back(V.Name);
  if (std::string Hint = didYouMean(Word, Names);
      !Hint.empty() ||
      (llvm::all_of(Word, llvm::isAlpha) && !llvm::sys::fs::exists(Word)))
    throw UsageFailure("there is no verb '" + Word + "'" + Hint);
}

std::optional<Options>
tony::parseCommandLine(ArrayRef<const char *> Arguments) {

  Options Opts;
  FlagSet Flags(Opts);
  while (!Arguments.empty() && isOption(Arguments[0]) && Flags.take(Arguments))
    ;
  const VerbInfo *Job = Arguments.empty() ? nullptr : findVerb(Arguments[0]);
  if (Job && isOlderInput(*Job, Arguments[0], Arguments.drop_front()))
    Job = nullptr;
  Arguments = Arguments.drop_front(Job != nullptr);
  Opts.Job = Job ? Job->Job : Verb::None;
  Flags.addVerbFlags(Opts.Job);

  while (!Arguments.empty() && StringRef(Arguments[0]) != "--") {
    if (!isOption(Arguments[0])) {
      Opts.Inputs.emplace_back(Arguments[0]);
      Arguments = Arguments.drop_front();
    } else if (!Flags.take(Arguments)) {
      Flags.refuseUnknown(Arguments[0]);
    }
  }
  Flags.finish();
  // Where there are no values to set, `--` ends the options as it usually does.
  bool SetsValues = Opts.Job < Verb::View || Opts.Job == Verb::Stack;
  llvm::append_range(SetsValues ? Opts.Settings : Opts.Inputs,
                     Arguments.drop_front(!Arguments.empty()));

  if (!Job && Opts.Inputs.size() > 1)
    refuseMisspeltVerb(Opts.Inputs[0]);

  std::string Text;
  llvm::raw_string_ostream OS(Text);
  if (Flags.Version)
    printVersion(OS);
  else if (Flags.ListsLints)
    printLints(OS);
  else if (Flags.Help || (!Job && Opts.Inputs.empty() && !Opts.ListTags))
    printHelp(OS, Job, Flags.Help ? Flags.all() : ArrayRef<Flag>());
  else
    return Opts;
  check(writeStandardOutput(StringRef(OS.str())));
  return std::nullopt;
}
