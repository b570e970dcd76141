//===- Alignment.cpp - Myers' algorithm in linear space -------------------===//
//
// Picture a grid with one sequence along each side, in which a step right
// deletes, a step down inserts and a diagonal step keeps a unit for free. Two
// searches spread from opposite corners, one edit at a time. Where they meet
// lies a point of a cheapest path, which leaves two smaller grids.
//
// E. Myers, "An O(ND) Difference Algorithm and Its Variations", 1986.
//
//===----------------------------------------------------------------------===//

#include "tony/Diff/Alignment.h"

#include "llvm/ADT/DenseSet.h"

#include <cmath>
#include <optional>

using namespace tony;

using Units = ArrayRef<uint32_t>;

namespace {

struct Point {
  ptrdiff_t X = 0, Y = 0;
};

/// The search from one corner, in coordinates that start at that corner.
class Front {
public:
  Front(ptrdiff_t MaxEdits, bool Backward)
      : Backward(Backward), Middle(MaxEdits + 1), Reaches(2 * Middle + 1) {}

  void start(Units Across, Units Down) {
    A = Across;
    B = Down;
    Edits = -1;
    Best = {};
  }

  /// Allows one more edit. Returns the point at which \p Other is met, if it
  /// is.
  std::optional<Point> advance(const Front &Other);

  ptrdiff_t edits() const { return Edits; }
  ptrdiff_t progress() const { return Best.X + Best.Y; }
  Point furthest() const { return inGrid(Best); }

private:
  ptrdiff_t width() const { return ptrdiff_t(A.size()); }
  ptrdiff_t height() const { return ptrdiff_t(B.size()); }
  Point inGrid(Point P) const {
    return Backward ? Point{width() - P.X, height() - P.Y} : P;
  }
  bool keeps(Point P) const {
    if (P.X == width() || P.Y == height())
      return false;
    P = inGrid(P);
    return A[P.X - Backward] == B[P.Y - Backward];
  }

  bool Backward;
  ptrdiff_t Middle;
  /// The greatest X reached on each diagonal X - Y, or -1.
  std::vector<ptrdiff_t> Reaches;
  Units A, B;
  ptrdiff_t Edits = -1;
  Point Best;
};

/// The units of one side that the other side has too, and where each stood.
struct Candidates {
  std::vector<uint32_t> Values;
  std::vector<uint32_t> Places;
  std::vector<bool> Kept;

  Candidates(Units Own, Units Other) : Kept(Own.size()) {
    llvm::DenseSet<uint32_t> Wanted;
    for (uint32_t Unit : Other)
      Wanted.insert(Unit);
    for (size_t I = 0; I != Own.size(); ++I) {
      if (Wanted.contains(Own[I])) {
        Values.push_back(Own[I]);
        Places.push_back(I);
      }
    }
  }

  /// Marks \p Part, a slice of Values, as kept.
  void keep(Units Part) {
    for (const uint32_t &Unit : Part)
      Kept[Places[&Unit - Values.data()]] = true;
  }
};

} // namespace

std::optional<Point> Front::advance(const Front &Other) {
  ptrdiff_t *Reach = &Reaches[Middle];
  ++Edits;
  Reach[-Edits - 1] = Reach[Edits + 1] = -1;
  ptrdiff_t Lowest = -Edits;
  if (Lowest < -height())
    Lowest = -height() + (Edits - height()) % 2;

  for (ptrdiff_t K = Lowest; K <= std::min(Edits, width()); K += 2) {
    ptrdiff_t X = std::max(Reach[K - 1] + 1, Reach[K + 1]);
    X = std::min(X, std::min(width(), height() + K));
    while (keeps({X, X - K}))
      ++X;
    Reach[K] = X;
    if (2 * X - K > progress())
      Best = {X, X - K};
    ptrdiff_t Mirrored = width() - height() - K;
    if (std::abs(Mirrored) <= Other.Edits &&
        X + Other.Reaches[Middle + Mirrored] >= width())
      return inGrid({X, X - K});
  }
  return std::nullopt;
}

/// Takes what both start with and both end with off them, and returns how much
/// that is at each end.
static std::pair<size_t, size_t> trim(Units &A, Units &B) {
  size_t Head =
      std::mismatch(A.begin(), A.end(), B.begin(), B.end()).first - A.begin();
  A = A.drop_front(Head);
  B = B.drop_front(Head);
  size_t Tail =
      std::mismatch(A.rbegin(), A.rend(), B.rbegin(), B.rend()).first -
      A.rbegin();
  A = A.drop_back(Tail);
  B = B.drop_back(Tail);
  return {Head, Tail};
}

/// If the searches have not met after \p MaxEdits each, settles for the point
/// that got furthest.
static Point findSplit(Front &Forward, Front &Backward, ptrdiff_t MaxEdits) {
  for (ptrdiff_t Edits = 0; Edits <= MaxEdits; ++Edits) {
    if (std::optional<Point> Met = Forward.advance(Backward))
      return *Met;
    if (std::optional<Point> Met = Backward.advance(Forward))
      return *Met;
  }
  return (Forward.progress() < Backward.progress() ? Backward : Forward)
      .furthest();
}

static void markKept(Candidates &From, Candidates &To, size_t Budget) {
  // A search of D edits costs D * D and settles at least D units. Each may
  // spend
  // half of what is left, so one long insertion is seen whole, and once little
  // is left the rest takes linear time.
  size_t Total = From.Values.size() + To.Values.size() + 1;
  auto MaxEdits = [&] {
    constexpr size_t Fewest = 32;
    return ptrdiff_t(
        std::min(Total, std::max(size_t(std::sqrt(Budget / 2)), Fewest)));
  };
  Front Forward(MaxEdits(), false), Backward(MaxEdits(), true);

  SmallVector<std::pair<Units, Units>> Grids = {{From.Values, To.Values}};
  while (!Grids.empty()) {
    auto [WholeA, WholeB] = Grids.pop_back_val();
    Units A = WholeA, B = WholeB;
    auto [Head, Tail] = trim(A, B);
    From.keep(WholeA.take_front(Head));
    From.keep(WholeA.take_back(Tail));
    To.keep(WholeB.take_front(Head));
    To.keep(WholeB.take_back(Tail));
    if (A.empty() || B.empty())
      continue;
    Forward.start(A, B);
    Backward.start(A, B);
    Point Split = findSplit(Forward, Backward, MaxEdits());
    Budget -= std::min<size_t>(Budget, Forward.edits() * Forward.edits());
    Grids.emplace_back(A.drop_front(Split.X), B.drop_front(Split.Y));
    Grids.emplace_back(A.take_front(Split.X), B.take_front(Split.Y));
  }
}

std::vector<Hunk> tony::alignSequences(Units From, Units To, size_t Budget) {
  size_t Head = trim(From, To).first;
  Candidates Old(From, To), New(To, From);
  markKept(Old, New, Budget);

  std::vector<Hunk> Hunks;
  for (size_t X = 0, Y = 0; X <= From.size(); ++X, ++Y) {
    size_t FirstX = X, FirstY = Y;
    while (X != From.size() && !Old.Kept[X])
      ++X;
    while (Y != To.size() && !New.Kept[Y])
      ++Y;
    if (X != FirstX || Y != FirstY)
      Hunks.push_back({Head + FirstX, Head + X, Head + FirstY, Head + Y});
  }
  return Hunks;
}
