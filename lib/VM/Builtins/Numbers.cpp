//===- Numbers.cpp - Functions of numbers ---------------------------------===//

#include "Operators.h"

#include <cmath>
#include <functional>

using namespace tony;
using namespace tony::builtins;

static Node absolute(Machine &, Arguments Args) {
  if (!isInteger(Args[0]))
    return Node::real(std::fabs(toNumber(Args[0])));
  int64_t Value = toInteger(Args[0]);
  return Node::integer(Value < 0 ? wrappingSub(0, Value) : Value);
}

template <double (*Round)(double)>
static Node rounded(Machine &, Arguments Args) {
  return Node::real(Round(toNumber(Args[0])));
}

/// Visits the numbers among \p Values, opening lists at any depth.
template <typename Range>
static void forEachNumber(Machine &M, const Range &Values,
                          function_ref<void(Node)> Visit) {
  for (Node Value : Values) {
    Node Shape = visit(M, Value);
    if (Shape.isArray())
      forEachNumber(M, Shape.elements(), Visit);
    else if (isNumeric(Shape))
      Visit(Shape);
    else
      failExpected("a number or an array of numbers", Shape);
  }
}

template <bool Greatest> static Node extreme(Machine &M, Arguments Args) {
  if (Args.size() == 2 && Args[0].isBareInt() && Args[1].isBareInt()) {
    M.chargeSteps(2);
    int64_t A = Args[0].rawBits(), B = Args[1].rawBits();
    return Node::integer(Greatest ? std::max(A, B) : std::min(A, B));
  }
  Node Best;
  forEachNumber(M, Args, [&](Node N) {
    if (Best.isNull() ||
        std::is_gt(Greatest ? compare(M, N, Best) : compare(M, Best, N)))
      Best = N;
  });
  return isInteger(Best) ? Node::integer(toInteger(Best)) : Best;
}

static Node mean(Machine &M, Arguments Args) {
  double Sum = 0, Count = 0;
  forEachNumber(M, Args, [&](Node N) {
    Sum += toNumber(N);
    ++Count;
  });
  return Node::real(Count > 0 ? Sum / Count : 0);
}

static Node median(Machine &M, Arguments Args) {
  std::vector<double> Values;
  forEachNumber(M, Args, [&](Node N) { Values.push_back(toNumber(N)); });
  if (Values.empty())
    return Node::real(0);
  // NaN sorts first, which keeps the order strict.
  std::sort(Values.begin(), Values.end(), [](double A, double B) {
    return A < B || (std::isnan(A) && !std::isnan(B));
  });
  size_t Middle = Values.size() / 2;
  return Node::real(Values.size() % 2
                        ? Values[Middle]
                        : (Values[Middle - 1] + Values[Middle]) / 2);
}

template <typename Operation> static Node bitwise(Machine &, Arguments Args) {
  int64_t A = toInteger(Args[0]);
  return Node::integer(Operation()(A, toInteger(Args[1])));
}

static Node bitNot(Machine &, Arguments Args) {
  return Node::integer(~toInteger(Args[0]));
}

static int64_t checkShift(int64_t Count) {
  if (Count < 0)
    fail("cannot shift by a negative count");
  return Count;
}

namespace {
struct AndNot {
  int64_t operator()(int64_t A, int64_t B) const { return A & ~B; }
};
struct ShiftLeft {
  int64_t operator()(uint64_t A, int64_t N) const {
    return checkShift(N) < 64 ? A << N : 0;
  }
};
struct ShiftRight {
  int64_t operator()(int64_t A, int64_t N) const {
    return A >> std::min<int64_t>(checkShift(N), 63);
  }
};
struct ShiftRightUnsigned {
  int64_t operator()(uint64_t A, int64_t N) const {
    return checkShift(N) < 64 ? A >> N : 0;
  }
};
} // namespace

void builtins::addNumbers(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"abs", 1, 1, absolute},
      {"ceil", 1, 1, rounded<::ceil>},
      {"floor", 1, 1, rounded<::floor>},
      {"round", 1, 1, rounded<::round>},
      {"max", 1, Many, extreme<true>},
      {"min", 1, Many, extreme<false>},
      {"mean", 1, Many, mean},
      {"median", 1, Many, median},
      {"bitand", 2, 2, bitwise<std::bit_and<>>},
      {"bitor", 2, 2, bitwise<std::bit_or<>>},
      {"bitxor", 2, 2, bitwise<std::bit_xor<>>},
      {"bitnand", 2, 2, bitwise<AndNot>},
      {"bitshl", 2, 2, bitwise<ShiftLeft>},
      {"bitshr", 2, 2, bitwise<ShiftRight>},
      {"bitushr", 2, 2, bitwise<ShiftRightUnsigned>},
      {"bitnot", 1, 1, bitNot},
  };
  R.add(Vocabulary::Expression, Functions);
}
