//===- AlignmentTest.cpp - Common subsequences ----------------------------===//

#include "tony/Diff/Alignment.h"

#include "gtest/gtest.h"

#include <numeric>
#include <random>

using namespace tony;

namespace {

using Sequence = std::vector<uint32_t>;

size_t longestCommon(const Sequence &A, const Sequence &B) {
  std::vector<size_t> Row(B.size() + 1), Above = Row;
  for (uint32_t Unit : A) {
    std::swap(Row, Above);
    for (size_t I = 0; I != B.size(); ++I)
      Row[I + 1] = Unit == B[I] ? Above[I] + 1 : std::max(Row[I], Above[I + 1]);
  }
  return Row.back();
}

/// Checks that \p Hunks turn \p A into \p B, and returns how much they keep.
size_t kept(const Sequence &A, const Sequence &B,
            const std::vector<Hunk> &Hunks) {
  Sequence Built;
  size_t Passed = 0, Deleted = 0;
  for (const Hunk &H : Hunks) {
    EXPECT_TRUE(H.deleted() || H.inserted());
    EXPECT_TRUE(&H == Hunks.data() || H.FromBegin > Passed);
    Built.insert(Built.end(), A.data() + Passed, A.data() + H.FromBegin);
    Built.insert(Built.end(), B.data() + H.ToBegin, B.data() + H.ToEnd);
    Passed = H.FromEnd;
    Deleted += H.deleted();
  }
  Built.insert(Built.end(), A.data() + Passed, A.data() + A.size());
  EXPECT_TRUE(Built == B);
  return A.size() - Deleted;
}

Sequence generate(std::mt19937 &Random, size_t MaxSize, size_t Alphabet) {
  Sequence Units(Random() % MaxSize);
  for (uint32_t &Unit : Units)
    Unit = Random() % Alphabet;
  return Units;
}

TEST(Alignment, KeepsALongestCommonSubsequence) {
  std::mt19937 Random(1);
  for (int Round = 0; Round != 10'000; ++Round) {
    size_t Alphabet = 2 + Round % 7;
    Sequence A = generate(Random, Round % 3 ? 40 : 6, Alphabet);
    Sequence B = generate(Random, Round % 5 ? 40 : 6, Alphabet);
    ASSERT_EQ(kept(A, B, alignSequences(A, B)), longestCommon(A, B)) << Round;
  }
}

TEST(Alignment, StaysValidBeyondItsBudget) {
  std::mt19937 Random(2);
  size_t Kept = 0, Possible = 0;
  for (int Round = 0; Round != 100; ++Round) {
    Sequence A = generate(Random, 400, 5), B = generate(Random, 400, 5);
    Kept += kept(A, B, alignSequences(A, B, /*Budget=*/0));
    Possible += longestCommon(A, B);
  }
  EXPECT_LT(Kept, Possible);
  EXPECT_GT(Kept, Possible / 2);
}

TEST(Alignment, LongSequences) {
  Sequence A(100'000), Other(100'000);
  std::iota(A.begin(), A.end(), 0);
  std::iota(Other.begin(), Other.end(), 100'000);
  EXPECT_EQ(kept(A, Other, alignSequences(A, Other)), 0U);

  Sequence Edited = A;
  for (size_t I = 0; I != 10; ++I)
    Edited[I * 9'000 + 5] = 99'999;
  EXPECT_EQ(kept(A, Edited, alignSequences(A, Edited)), 99'990U);

  Sequence Reversed(A.rbegin(), A.rend());
  EXPECT_LE(kept(A, Reversed, alignSequences(A, Reversed)), 1U);
}

} // namespace
