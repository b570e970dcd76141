//===- QueryNatives.cpp - The operations of a query -----------------------===//

#include "tony/Lower/Query.h"
#include "tony/VM/Merge.h"

using namespace tony;

static Node step(Machine &, ArrayRef<Node> Args) {
  Node Value = Args[0];
  requireKnown(Value, "what a query steps into");
  StringRef Key = Args[1].getString();
  Node Found = Value.lookup(Key);
  if (int64_t Index = 0; Value.isArray() && !Key.getAsInteger(10, Index))
    if (size_t Position = size_t(Index) + (Index < 0 ? Value.size() : 0);
        Position < Value.size())
      Found = Value.elements()[Position];
  return Found.isAbsent() ? Node::null() : Found;
}

/// Whether the left side of `//` stands.
static Node holds(Machine &, ArrayRef<Node> Args) {
  requireKnown(Args[0], "what a query tests");
  return Node::boolean(Args[0].isBool() ? Args[0].getBool()
                                        : !Args[0].isNull());
}

static Node add(Machine &M, ArrayRef<Node> Args) {
  Node A = Args[0], B = Args[1];
  requireKnown(A, "what a query adds");
  requireKnown(B, "what a query adds");
  if (A.isNull() || B.isNull())
    return A.isNull() ? B : A;
  if (A.isString() && B.isString())
    return M.makeString((A.getString() + B.getString()).str());
  if (A.isArray() && B.isArray()) {
    M.chargeElements(A.size() + B.size());
    SmallVector<Node> Items(A.elements().begin(), A.elements().end());
    Items.append(B.elements().begin(), B.elements().end());
    return makeArray(M.Memory, Items, A.loc());
  }
  if (int64_t Sum = 0; A.isInt() && B.isInt()) {
    if (__builtin_add_overflow(A.getInt(), B.getInt(), &Sum))
      fail("the sum in this query does not fit 64 bits");
    return Node::integer(Sum);
  }
  auto Fits = [](Node N) { return N.isInt() || N.isFloat(); };
  auto AsFloat = [](Node N) {
    return N.isInt() ? double(N.getInt()) : N.getFloat();
  };
  if (!Fits(A) || !Fits(B))
    fail("a query cannot add " + describe(B) + " to " + describe(A));
  return Node::real(AsFloat(A) + AsFloat(B));
}

void tony::addQueryNatives(Registry &R) {
  // They are lazy because a query may be given a layer, whose functions must
  // wait.
  constexpr uint8_t Runs = NativeInfo::Lazy | NativeInfo::Impure;
  static constexpr NativeInfo Natives[] = {
      {"query.step", 2, 2, step, Runs},
      {"query.holds", 1, 1, holds, Runs},
      {"query.add", 2, 2, add, Runs},
  };
  R.add(Vocabulary::Internal, Natives);
}
