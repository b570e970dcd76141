//===- SchemaJob.cpp - The verb `schema check` ----------------------------===//

#include "Jobs/Jobs.h"
#include "tony/Link/SchemaFile.h"
#include "tony/VM/Attempt.h"

using namespace tony;

int tony::runSchemaJob(Session &S) {
  ArrayRef<std::string> Inputs = S.Opts.Inputs;
  if (Inputs.size() < 2 || Inputs[0] != "check")
    throw UsageFailure("usage: tonyc schema check SCHEMA [FILE…]");
  std::vector<std::string> Paths = Inputs.drop_front(2).vec();
  if (Paths.empty())
    Paths.emplace_back("-");
  if (Inputs[1] == "-" && llvm::is_contained(Paths, "-"))
    throw UsageFailure(
        "the schema and the documents cannot both be standard input");
  if (S.Opts.Emit != EmitStage::Result)
    throw UsageFailure("'schema check' takes no -emit; -print-after-all shows "
                       "the ops of the schema");

  Machine &M = S.Main;
  S.Out.KeepsInputs = true;
  CompiledSchema Schema =
      compileSchemaFile(M, S.Files, S.Files.openArgument(M, Inputs[1]));
  std::string Report;
  Checkpoint Errors(M);
  for (const std::string &Path : Paths) {
    std::vector<Node> Documents;
    Errors.run([&] { Documents = readDocuments(S.Builds, Path); });
    for (Node Document : Documents)
      Errors.run([&] { failOnFaults(checkSchema(M, Schema, Document)); });
    Report += (Path == "-" ? "stdin" : Path) + ": ok\n";
  }
  Errors.pass();
  return S.Out.deliverText(Report);
}
