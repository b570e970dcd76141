//===- JSONPatchTest.cpp - RFC 6902 patches -------------------------------===//

#include "tony/Diff/JSONPatch.h"
#include "TreeSupport.h"

using namespace tony;
using namespace tony::test;

namespace {

class JSONPatch : public TreeFixture {
protected:
  std::string patch(StringRef Document, StringRef Operations) {
    return outcome([&] {
      return applyJSONPatch(Memory, read(Document), read(Operations), 1000);
    });
  }
};

TEST_F(JSONPatch, KeepsOrderAndTags) {
  EXPECT_EQ(patch("!t {a: 1, b: !u [x], c: 3}",
                  R"([{op: remove, path: "/a"}, {op: add, path: "/a", value: 2},
                      {op: add, path: "/c", value: !delete 4},
                      {op: move, from: "/c", path: "/c"},
                      {op: copy, from: "/b", path: "/b/0"},
                      {op: add, path: "/b/0/-", value: y}])"),
            "!t {b: !u [!u [x y] x] c: !delete 4 a: 2}");
}

TEST_F(JSONPatch, SharesWhatItDoesNotChange) {
  Node Old = read("{a: [1], b: [2]}");
  Node New =
      applyJSONPatch(Memory, Old, read(R"([{op: test, path: "/a/0", value: 1.0},
                                     {op: remove, path: "/b/0"}])"));
  EXPECT_TRUE(New.lookup("a").isSame(Old.lookup("a")));
  EXPECT_EQ(show(Old), "{a: [1] b: [2]}");
}

TEST_F(JSONPatch, Indices) {
  auto Add = [&](const std::string &Index) {
    return patch("[a, b]", "[{op: add, value: x, path: \"/" + Index + "\"}]");
  };
  EXPECT_EQ(Add("2"), "[a b x]");
  EXPECT_EQ(Add("-1"), "[a b x]");
  EXPECT_EQ(Add("-3"), "[x a b]");
  for (const char *Index : {"3", "-4", "-0"})
    EXPECT_EQ(Add(Index), "2: in the step 'add', an index is out of range; the "
                          "list has 2 elements")
        << Index;
  for (const char *Index : {"01", "-01", "", "+1", "1e0", "a"})
    EXPECT_EQ(Add(Index), "2: in the step 'add', an array's index must be an "
                          "integer with no leading zero");
  EXPECT_EQ(patch("[a]", R"([{op: remove, path: "/-"}])"),
            "2: in the step 'remove', an index is out of range; the list has 1 "
            "element");
}

TEST_F(JSONPatch, IntKeysNeverMixWithOthers) {
  EXPECT_EQ(patch("{1: a}", R"([{op: add, path: "/2", value: b}])"),
            "{1: a 2: b}");
  EXPECT_EQ(patch("{1: a}", R"([{op: add, path: "/k", value: b}])"),
            R"({"1": a k: b})");
}

TEST_F(JSONPatch, TheWholeNode) {
  EXPECT_EQ(patch("1", R"([{op: remove, path: ""}])"), "nothing");
  EXPECT_EQ(patch("{a: 1}", R"([{op: move, from: "/a", path: ""}])"), "1");
  EXPECT_EQ(
      patch("1", R"([{op: remove path: ""} {op: remove path: ""}])"),
      "24: in the step 'remove', 'path' names a node that does not exist");
}

TEST_F(JSONPatch, TestComparesNumbersExactly) {
  StringRef Test = R"([{op: test, path: "", value: 9007199254740992.0}])";
  EXPECT_EQ(patch("9007199254740992", Test), "9007199254740992");
  EXPECT_TRUE(startsWith(patch("9007199254740993", Test),
                         "2: in the step 'test', the test failed"));
}

TEST_F(JSONPatch, MistakesThatNeedNoDocument) {
  for (const char *Operations :
       {"{}", "[1]", "[{path: ''}]", "[{op: ad, path: '', value: 1}]",
        "[{op: add, path: ''}]", "[{op: copy, path: ''}]",
        "[{op: remove, path: a}]", "[{op: remove, path: '/~2'}]",
        "[{op: remove, path: 1}]", "[{op: move, from: '', path: '/a'}]"}) {
    Node Written = read(Operations);
    EXPECT_THROW(checkJSONPatch(Written), Failure) << Operations;
  }
}

TEST_F(JSONPatch, CopiesAreBounded) {
  std::string Doubling = "[";
  for (int I = 0; I != 60; ++I)
    Doubling += R"({op: copy, from: "", path: "/-"})";
  EXPECT_TRUE(
      endsWith(patch("[]", Doubling + "]"), "-max-elements raises the limit"));
}

TEST_F(JSONPatch, LongPatchesTakeLinearMemory) {
  std::vector<Node> Operations(100'000,
                               read(R"({op: add, path: "/0", value: 1})"));
  Node Patched =
      applyJSONPatch(Memory, read("[]"), makeArray(Memory, Operations));
  EXPECT_EQ(Patched.size(), 100'000U);
  EXPECT_LT(Memory.bytesReserved(), size_t(64 << 20));
}

} // namespace
