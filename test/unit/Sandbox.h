//===- Sandbox.h - Running one string with every effect denied ------------===//

#ifndef TONY_TEST_UNIT_SANDBOX_H
#define TONY_TEST_UNIT_SANDBOX_H

#include "tony/Host/SystemHost.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/Lower/Template.h"
#include "tony/Parse/Reader.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/DataOps.h"

namespace tony {

class Sandbox {
public:
  enum class Language : uint8_t { Expression, Markers, Template };

  /// Some names are plain, some are boxed, and some wait to be evaluated.
  static constexpr StringLiteral Environment = R"(
n: 3
zero: 0
mode: 0o17
half: 0.5
word: "na\u00efve"
yes: true
nothing: null
xs: [4, 9, 2, 7]
mixed: [1, "a", null, 2.5, [3]]
m: {a: 1, b: {c: [1, 2]}}
late: !eval ".[n + 1]"
lazy: !eval [1, ".[n]", {k: ".[half]"}]
broken: !eval [1, ".[n % zero]"]
)";

  Limits Max;
  bool Optimize = true;

  /// Returns the value as JSON or the error, and then the warnings, each with
  /// its position. The bytecode must pass the verifier, or that is thrown.
  std::string run(StringRef Text, Language Written) const {
    Arena Memory;
    SourceManager Sources;
    SlotTable Slots;
    std::unique_ptr<Host> World = createSystemHost();
    Runtime Run{natives(), *World, Sources, Slots, Max};
    Run.Denied = ExecEffect | NetEffect | OSEnvEffect | FileEffect;
    Run.Optimize = Optimize;
    std::call_once(Run.ClockRead, [] {});
    Machine M(Run, Memory);
    M.AddsSlots = true;

    const SourceFile &Values =
        Sources.add("env", Memory.savePadded(Environment).str());
    Node Names = lowerEval(M, tryReadTonyValue(Memory, Values, Limits()));
    const SourceFile &File = Sources.add("in", Text);
    std::string Report;
    auto Add = [&](const Diagnostic &D) {
      Report += "\n" + Sources.describe(D.Range.Loc) + ": " + D.Message;
    };

    Node Function;
    try {
      Function = compile(M, Node::string(Text, File.Start), Written);
      Node Value = M.evaluate(Function, *makeEnvironment(M, Names).Document);
      appendAsJSON(M, Value, Report);
    } catch (const Failure &Error) {
      Report = "error";
      Add(Error);
    }
    llvm::for_each(M.Warnings, Add);
    if (!Function.isNull())
      verifyFunction(Function, natives(), Slots.names().size());
    return Report;
  }

private:
  static const Registry &natives() {
    static const Registry Natives = [] {
      Registry R;
      addExpressionNatives(R);
      addDocumentFunctions(R);
      addEvalTags(R);
      addTemplates(R);
      return R;
    }();
    return Natives;
  }

  static Node compile(Machine &M, Node String, Language Written) {
    FunctionBuilder B(M, String.loc(), 0);
    Operand Result =
        Written == Language::Expression ? lowerExpression(B, String)
        : Written == Language::Markers
            ? lowerMarkers(B, String)
            : lowerDecode(B, lowerTemplate(B, String), String.loc());
    return B.finish(Result, "test");
  }
};

} // namespace tony

#endif // TONY_TEST_UNIT_SANDBOX_H
