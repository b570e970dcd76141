//===- OptimizerTest.cpp - The optimising passes change nothing -----------===//
//
// Random expressions must give the same value, or the same error at the same
// place, and the same warnings, with and without the passes.
//
//===----------------------------------------------------------------------===//

#include "Sandbox.h"

#include <gtest/gtest.h>
#include <random>

using namespace tony;

namespace {

/// Writes expressions that are mostly of the right type, so that they get far
/// before they fail, if they do.
class Generator {
public:
  explicit Generator(unsigned Seed) : Random(Seed) {}

  std::string any() { return expand(pick({"%N", "%B", "%L", "%S"}), 4, 0); }

private:
  using Choices = std::initializer_list<StringRef>;

  StringRef pick(Choices From) { return From.begin()[Random() % From.size()]; }

  StringRef leaf(char Type, unsigned Closures) {
    if (Random() % 40 == 0)
      return pick({"nothing", "ghost", "mixed", "broken", "lazy", "word", "m",
                   "half", "fail(\"stop\")", "(1 % 0)", "9223372036854775807"});
    switch (Type) {
    case 'N':
      if (Closures && Random() % 3)
        return pick({"#", "#", "#", "#index"});
      return pick(
          {"0", "1", "2", "5", "-3", "n", "zero", "mode", "late", "m.a"});
    case 'B':
      return pick({"true", "false", "yes"});
    case 'L':
      return pick({"xs", "(1..6)", "(zero..n)", "[]", "[3, 1]", "m.b.c"});
    default:
      return pick({"\"\"", "\"ab\"", "word"});
    }
  }

  /// A small letter stands for a closure, in which `#` has a meaning.
  StringRef branch(char Type) {
    switch (Type) {
    case 'N':
      return pick({"(%N + %N)",
                   "(%N - %N)",
                   "(%N * %N)",
                   "(%N % %N)",
                   "(%B ? %N : %N)",
                   "(nil ?? %N)",
                   "(m?.z?.y ?? %N)",
                   "len(%L)",
                   "sum(%L)",
                   "sum(%L, %n)",
                   "count(%L, %b)",
                   "%L[%N]",
                   "reduce(%L, #acc + %n)",
                   "reduce(%L, #acc * %n, %N)",
                   "(findLast(%L, %b) ?? 1)",
                   "(findIndex(%L, %b) ?? %N)",
                   "int(%N / 2)",
                   "(%L; %N)",
                   "(let v = %N; v * v)",
                   "sum(map(%L, ({a: %n, b: %n})), #.b + (%B ? #.a : 1))",
                   "(let o = {a: %N, b: {c: %N}}; %B ? o.b.c : o.a + len(o))",
                   "reduce(%L, ({a: #acc.b, b: #acc.a + %n}), {a: 1, b: 2}).a",
                   "(find(map(%L, ({a: %n})), #.a > 1)?.a ?? 0)",
                   "(%N * 0.5)"});
    case 'B':
      return pick({"(%N < %N)", "(%N == %N)", "(%N % 2 == 1)",
                   "(%N <= %N < %N)", "(%B && %B)", "(%B || %B)", "(not %B)",
                   "(%N in %L)", "(%L != %L)", "all(%L, %b)", "any(%L, %b)",
                   "none(%L, %b)", "one(%L, %b)", "(%S contains %S)"});
    case 'L':
      return pick({"map(%L, %n)", "map(%L, %n)", "filter(%L, %b)",
                   "filter(%L, %b)", "(%N..%N)", "[%N, %N]", "sortBy(%L, %n)",
                   "%L[1:]", "(%B ? %L : %L)", "concat(%L, %L)"});
    default:
      return pick({"(%S + %S)", "string(%N)", "upper(%S)", "toJSON(%L)",
                   "join(map(%L, %s))", "string(groupBy(%L, %b))"});
    }
  }

  std::string expand(StringRef Form, unsigned Depth, unsigned Closures) {
    std::string Text;
    for (size_t I = 0; I != Form.size(); ++I) {
      if (Form[I] != '%' || Form[I + 1] == ' ') {
        Text += Form[I];
        continue;
      }
      char Letter = Form[++I], Type = char(std::toupper(Letter));
      unsigned Inner = Closures + (Letter != Type);
      Text += Depth && Random() % 5 ? expand(branch(Type), Depth - 1, Inner)
                                    : leaf(Type, Inner).str();
    }
    return Text;
  }

  std::mt19937 Random;
};

/// Returns how many of \p Count expressions give a value.
unsigned compareRuns(unsigned Seed, unsigned Count, uint64_t Elements) {
  Generator Source(Seed);
  Sandbox Optimized, Plain;
  Optimized.Max.Elements = Plain.Max.Elements = Elements;
  Plain.Optimize = false;
  unsigned Values = 0;
  for (unsigned I = 0; I != Count; ++I) {
    std::string Text = Source.any();
    std::string Wanted = Plain.run(Text, Sandbox::Language::Expression);
    EXPECT_EQ(Optimized.run(Text, Sandbox::Language::Expression), Wanted)
        << Text;
    Values += !startsWith(Wanted, "error");
  }
  return Values;
}

TEST(Optimizer, KeepsValuesErrorsAndWarnings) {
  unsigned Values = compareRuns(1, 5000, 10'000);
  EXPECT_GT(Values, 1500U);
  EXPECT_LT(Values, 4500U);
}

TEST(Optimizer, RunsOutOfElementsAtTheSamePlace) {
  EXPECT_GT(compareRuns(2, 2500, 20), 500U);
}

/// Returns the value of \p Text under the last and largest limit.
std::string compareUnderStepLimits(StringRef Text) {
  Sandbox Optimized, Plain;
  Plain.Optimize = false;
  std::string Wanted;
  for (uint64_t Steps = 1; Steps != 30; ++Steps) {
    Optimized.Max.Steps = Plain.Max.Steps = Steps;
    Wanted = Plain.run(Text, Sandbox::Language::Expression);
    EXPECT_EQ(Optimized.run(Text, Sandbox::Language::Expression), Wanted);
  }
  return Wanted;
}

TEST(Optimizer, FusedLoopRunsOutOfStepsAtTheSamePlace) {
  EXPECT_EQ(compareUnderStepLimits("sum(map(filter(1..9, # % n != 0), # * 2))"),
            "54");
  EXPECT_EQ(compareUnderStepLimits("find(map(1..9, # * 2), # > 5) + sum(1..9)"),
            "51");
}

} // namespace
