//===- SchemaFuzzer.cpp - Fuzzing the compiler of schemas -----------------===//
//
// The input is a stream of Tony documents. The last is checked against the
// schema that the others make, and against the first as the schema of a
// Kubernetes object. That must give faults or an error, from sound bytecode,
// and the same ones with and without the optimising passes.
//
//===----------------------------------------------------------------------===//

#include "tony/Host/SystemHost.h"
#include "tony/Lower/Edit.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Schema.h"
#include "tony/Parse/Reader.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Values.h"

#include "llvm/Support/raw_ostream.h"

using namespace tony;

static const Registry &natives() {
  static const Registry Natives = [] {
    Registry R;
    addExpressionNatives(R);
    addEvalTags(R);
    addEditTags(R);
    addSchemaNatives(R);
    return R;
  }();
  return Natives;
}

/// A failure here is not caught, and so ends the fuzzer.
static void verifyAll(Node Tree) {
  forEachFunction(Tree, [](Node Function) {
    verifyFunction(Function, natives(), 0);
    CompiledFunction Code(Function);
    for (size_t I = 0; I != Code.numConstants(); ++I)
      verifyAll(Code.constant(I));
  });
}

static std::string check(StringRef Text, bool Optimize) {
  static const std::unique_ptr<Host> World = createSystemHost();
  Arena Memory;
  SourceManager Sources;
  SlotTable Slots;
  ReadOptions Reading{{.Depth = 50, .Elements = 10'000, .Steps = 100'000}};
  Runtime Run{natives(), *World, Sources, Slots, Reading.Max};
  Run.Denied = ExecEffect | NetEffect | OSEnvEffect | FileEffect;
  Run.Optimize = Optimize;
  Machine M(Run, Memory);

  std::string Report;
  auto Add = [&](const Diagnostic &D) {
    Report += Sources.describe(D.Range.Loc) + ": " + D.Message + "\n";
  };
  auto Try = [&](function_ref<void()> Work) {
    try {
      Work();
    } catch (const Failure &Error) {
      Add(Error);
    }
  };

  Reader Files(Sources, Memory, M.Warnings, Reading);
  const SourceFile *File = nullptr;
  SmallVector<Node> Documents;
  Try([&] {
    File = &Files.open("in", Memory.savePadded(Text));
    Files.read(*File, FormatChoice::exactly(Format::Tony), Documents);
  });
  if (!Report.empty() || Documents.size() < 2)
    return Report;

  Node Value = Documents.pop_back_val();
  CompiledSchema Schema, Object;
  Try([&] {
    // Every other file is the first document.
    Schema = lowerSchema(M, *File, Documents, [&](StringRef Path, SourceLoc) {
      if (Path.size() > 20)
        fail("there is no such file");
      return Documents[0];
    });
    llvm::for_each(checkSchema(M, Schema, Value), Add);
  });
  if (Documents[0].isObject())
    Try([&] {
      Object = lowerObjectSchema(M, {Documents[0]}, {});
      llvm::for_each(
          checkSchema(M, Object, Value,
                      {.NullIsAbsent = true, .ReadsOldBooleans = true}),
          Add);
    });
  verifyAll(Schema.Tree);
  verifyAll(Object.Tree);
  return Report;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef Text(reinterpret_cast<const char *>(Data), Size);
  std::string Optimized = check(Text, true), Plain = check(Text, false);
  if (Optimized != Plain) {
    llvm::errs() << "optimised: " << Optimized << "\nplain: " << Plain << '\n';
    std::abort();
  }
  return 0;
}
