//===- Help.cpp - -help and -version --------------------------------------===//

#include "FlagSet.h"
#include "Flags.h"
#include "tony/IR/Lint.h"
#include "tony/VM/Bytecode.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

using namespace tony;

static constexpr VerbInfo Verbs[] = {
    {Verb::Build, "build", true, "[DIR|FILE] [-- path=value …]", "run a build"},
    {Verb::Eval, "eval", true, "[FILE…] [-- path=value …]",
     "evaluate documents"},
    {Verb::View, "view", true, "[FILE…]", "reformat or convert documents"},
    {Verb::Match, "match", true, "PATTERN [FILE…]",
     "print the documents that match"},
    {Verb::Patch, "patch", true, "PATCH [FILE…]", "patch each document"},
    {Verb::Diff, "diff", true, "A [B]",
     "print a patch from A to B, or a report"},
    {Verb::Get, "get", true, "PATH [FILE…]", "print the node at a path"},
    {Verb::List, "list", true, "PATH [FILE…]",
     "list the nodes that a path names"},
    {Verb::Stack, "stack", false, "[MANIFEST|FOLDER] [-- path=value …]",
     "resolve a layered stack"},
    {Verb::Schema, "schema", false, "check SCHEMA [FILE…]",
     "check documents against a schema"},
    {Verb::Dump, "dump", false, "[FILE…]", "describe documents as plain data"},
    {Verb::Load, "load", false, "[FILE…]",
     "turn descriptions back into documents"},
    {Verb::Check, "check", false, "[PATH…]",
     "find mistakes, with no command, request or output"},
    {Verb::Serve, "lsp", false, "",
     "serve an editor, on standard input and output"},
};

ArrayRef<VerbInfo> tony::verbs() { return Verbs; }

static void printOptions(raw_ostream &OS, ArrayRef<Flag> Flags) {
  static constexpr StringRef Headings[] = {
      "Options of this job", "Formats",     "Output",
      "Safety and limits",   "Diagnostics", "Looking inside"};
  SmallVector<const Flag *> Shown(llvm::make_pointer_range(Flags));
  auto Rank = [](const Flag *F) {
    return std::tuple(F->Group, F->name().lower(), F->name());
  };
  llvm::sort(Shown,
             [&](const Flag *A, const Flag *B) { return Rank(A) < Rank(B); });

  std::optional<FlagGroup> Group;
  for (const Flag *F : Shown) {
    if (std::exchange(Group, F->Group) != F->Group)
      OS << '\n' << Headings[size_t(F->Group)] << ":\n";
    std::string Form =
        ("-" + F->name() + (F->Value.empty() ? "" : " ") + F->Value).str();
    OS << "  " << llvm::left_justify(Form, 27) << ' ' << F->Help << '\n';
  }
}

void tony::printHelp(raw_ostream &OS, const VerbInfo *Job,
                     ArrayRef<Flag> Flags) {
  if (Job) {
    OS << "usage: tonyc " << Job->Name << " [options] " << Job->Arguments
       << "\n\n"
       << char(Job->Help[0] - 'a' + 'A') << Job->Help.drop_front() << ".\n";
    return printOptions(OS, Flags);
  }
  OS << "usage: tonyc [options] INPUT [-- path=value …]\n"
        "       tonyc VERB [options] ARGUMENTS\n\n"
        "INPUT is a build file or its folder, a .tbc file, or a document to "
        "evaluate.\n\n"
        "Verbs:\n";
  for (const VerbInfo &V : Verbs)
    OS << "  " << llvm::left_justify(V.Name, 8) << V.Help << '\n';
  printOptions(OS, Flags);
  OS << "\nFor options, see 'tonyc "
     << (Flags.empty() ? "-help' or 'tonyc " : "") << "VERB -help'.\n";
}

void tony::printLints(raw_ostream &OS) {
  constexpr size_t Indent = 20, Width = 80 - Indent;
  auto PrintWrapped = [&](StringRef Label, StringRef Text) {
    for (; !Text.empty(); Label = "") {
      size_t End = Text.size() <= Width ? Text.size() : Text.rfind(' ', Width);
      OS << llvm::left_justify(Label, Indent) << Text.take_front(End) << '\n';
      Text = Text.substr(End).ltrim();
    }
  };
  for (const LintInfo &Info : lints()) {
    PrintWrapped(Info.Name, Info.When);
    PrintWrapped("", ("Write: " + Info.Cure).str());
  }
}

void tony::printVersion(raw_ostream &OS) {
  OS << "tonyc " TONY_VERSION " (commit " TONY_COMMIT ", bytecode "
     << BytecodeVersion << ")\n";
}
