//===- KindSet.cpp - The kinds of value that a schema tells apart ---------===//

#include "Schema/KindSet.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace tony;
using namespace tony::schema;

KindSet schema::kindOf(Node Value) {
  switch (Value.kind()) {
  case Kind::Null:
    return NullBit;
  case Kind::Bool:
    return BoolBit;
  case Kind::Int:
    return IntBit;
  case Kind::Float: {
    double Number = Value.getFloat();
    return std::isfinite(Number) && Number == std::trunc(Number) ? WholeFloatBit
                                                                 : FractionBit;
  }
  case Kind::BigNumber: {
    // A float is kept as text only if it is enormous or tiny.
    StringRef Text = Value.getBigNumber();
    return Text.find_first_of(".eE") == StringRef::npos ? IntBit
           : Text.contains_insensitive("e-")            ? FractionBit
                                                        : WholeFloatBit;
  }
  case Kind::String:
    return StringBit;
  case Kind::Array:
    return ArrayBit;
  case Kind::Object:
    return ObjectBit;
  default:
    return NoKinds;
  }
}

std::string schema::joinAlternatives(ArrayRef<std::string> Words) {
  if (Words.size() < 2)
    return llvm::join(Words, "");
  return llvm::join(Words.drop_back(), ", ") + " or " + Words.back();
}

std::string schema::describeKinds(KindSet Kinds) {
  SmallVector<std::string> Words;
  auto Add = [&](KindSet Bits, Kind Named) {
    if (Kinds & Bits)
      Words.push_back(describe(Named).str());
  };
  Add(ObjectBit, Kind::Object);
  Add(ArrayBit, Kind::Array);
  Add(StringBit, Kind::String);
  if ((Kinds & NumberKinds) == NumberKinds) {
    Words.emplace_back("a number");
  } else {
    Add(IntBit, Kind::Int);
    Add(FractionBit, Kind::Float);
  }
  Add(BoolBit, Kind::Bool);
  Add(NullBit, Kind::Null);
  return joinAlternatives(Words);
}
