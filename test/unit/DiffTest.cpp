//===- DiffTest.cpp - The forms of diffs and string edits -----------------===//

#include "tony/Diff/Diff.h"
#include "TreeSupport.h"
#include "tony/Diff/StringEdits.h"

#include <random>

using namespace tony;
using namespace tony::test;

namespace {

bool isOperator(StringRef Name) {
  return Name == "delete" || Name == "key" || Name == "pass" || Name == "raw";
}

class Diff : public TreeFixture {
protected:
  /// Also checks that the diff can be reversed, and that twice is no change.
  std::string diff(Node From, Node To) {
    Node Found = diffNodes(Memory, From, To, isOperator);
    Node Back = reverseDiff(Memory, Found, isOperator);
    EXPECT_EQ(show(reverseDiff(Memory, Back, isOperator)), show(Found));
    return show(Found);
  }
  std::string diff(StringRef From, StringRef To) {
    return diff(read(From), read(To));
  }
  std::string reverse(StringRef Patch) {
    return outcome(
        [&] { return reverseDiff(Memory, read(Patch), isOperator); });
  }
  std::string edit(StringRef Text, StringRef Edits, bool ByLine = false) {
    return outcome([&] {
      return applyStringEdits(Memory, read(Text), read(Edits), ByLine);
    });
  }
};

TEST_F(Diff, EqualDocumentsHaveNone) {
  EXPECT_EQ(diff("[{a: 0.0, b: 1}]", "[{b: 1, a: -0.0}]"), "nothing");
  EXPECT_EQ(diff("{1: a}", R"({"1": a})"), "nothing");
  EXPECT_EQ(diff("[x, !key [a, b]]", "[x, !key [b, a]]"), "nothing");
  EXPECT_EQ(diff("[x, !key [a, b]]", "[!key [b, a]]"),
            "!arraydiff {0: !delete x}");
}

TEST_F(Diff, TagOperatorsLead) {
  EXPECT_EQ(diff("!a [1]", "!b [1, !t {k: !pass 1}]"),
            "!retag(a,b).arraydiff {1: !insert(t).raw {k: !pass 1}}");
  EXPECT_EQ(diff("!delete abcd", "abcde"),
            "!rmtag(delete).strdiff(false) {4: !insert e}");
  EXPECT_EQ(diff("!key [a, b]", "!key.v2 [b, a]"), "!retag(key,key.v2) null");
}

TEST_F(Diff, ObjectsOfAnotherShapeAreReplaced) {
  EXPECT_EQ(diff("{1: a}", "{}"), "!replace {from: {1: a} to: {}}");
  EXPECT_EQ(diff("{<<: x, a: 1}", "{<<: y, a: 1}"),
            "!replace {from: {<<: x a: 1} to: {<<: y a: 1}}");
  EXPECT_EQ(diff("{<<: x, a: 1}", "{<<: x}"), "{a: !delete 1}");
}

TEST_F(Diff, ATagThatCannotBeAnArgumentIsNeverOne) {
  Node Odd = read("!<tag:a,2002:b> 1", Format::YAML);
  EXPECT_TRUE(startsWith(diff(read("1"), Odd), "!replace"));
  EXPECT_TRUE(startsWith(diff(read("[]"), makeArray(Memory, Odd)), "!replace"));
}

TEST_F(Diff, ChangedElementsCarryTheirKeys) {
  EXPECT_EQ(
      diff("!key(m.id) [{v: 1, m: {x: 1, id: !t 80}}]",
           "!key(m.id) [{v: 1, m: {id: !t 80}}, {m: {id: 443}}]"),
      "!key(m.id) [!insert {m: {id: 443}} {m: {id: !t 80 x: !delete 1}}]");
  EXPECT_EQ(diff("!key(id) [!a {id: x}]", "!key(id) [{id: !b x}]"),
            "!key(id) [!rmtag(a) {id: !addtag(b) x}]");
  EXPECT_EQ(diff("!key [x]", "!key [!t x]"), "!key [!addtag(t) x]");
}

TEST_F(Diff, KeysThatAPatchCannotNameGoByPosition) {
  EXPECT_EQ(diff("!key(id) [{id: !pass x}]", "!key(id) [{id: !pass x, v: 1}]"),
            "!arraydiff {0: {v: !insert 1}}");
  EXPECT_EQ(diff("!key([0]) [[k]]", "!key([0]) [[k, v]]"),
            "!arraydiff {0: !arraydiff {1: !insert v}}");
  EXPECT_EQ(diff("!key [a, a]", "!key [a]"), "!arraydiff {1: !delete a}");
}

TEST_F(Diff, StringsAreEditedUpToHalf) {
  EXPECT_EQ(diff("ééab", "ééxy"),
            "!strdiff(false) {2: !replace {from: ab to: xy}}");
  EXPECT_EQ(diff("éab", "éxy"), "!replace {from: éab to: éxy}");
  EXPECT_EQ(diff(R"("a\nb")", R"("a\nb\n")"),
            R"(!strdiff(true) {2: !insert ""})");
}

TEST_F(Diff, OnlyADiffCanBeReversed) {
  EXPECT_EQ(reverse("!arraydiff.retag(a,b) {0: !delete(t).raw [!insert 1]}"),
            "!arraydiff.retag(b,a) {0: !insert(t).raw [!insert 1]}");
  for (const char *Patch : {"{a: 1}", "{a: null}", "{a: []}", "{a: !t {}}",
                            "{a: !pass null}", "{a: !insert.pass 1}"})
    EXPECT_TRUE(startsWith(reverse(Patch), "5: cannot reverse")) << Patch;
  EXPECT_TRUE(startsWith(reverse("!key(id) [{id: a, v: 1}]"), "22: cannot"));
}

TEST_F(Diff, StringEditsAreChecked) {
  EXPECT_EQ(edit("!t undone", R"({6: !insert x, 0: !delete un})"), "!t donex");
  EXPECT_EQ(edit("ab", "{3: !insert x}"),
            "5: this edit's position is beyond the end of the string");
  EXPECT_EQ(edit(R"("ab\nc")", "{0: !delete a}", /*ByLine=*/true),
            "5: the string does not have this text at this position");
  EXPECT_EQ(edit("ab", "{0: !insert xy, 1: !insert z}"),
            "20: this edit's position lies inside the edit before it");
  EXPECT_EQ(edit("ab", "{0: !insert 1}"),
            "13: an edit of '!strdiff' needs a string, not an integer");
  EXPECT_EQ(edit("ab", "{a: !insert x}"), "2: '!strdiff' needs integer keys");
}

TEST_F(Diff, StringEditsApplyBothWays) {
  const char *Pieces[] = {"a", "b", "é", "😀", "\n", "\n"};
  std::mt19937 Random(1);
  int Tried = 0;
  for (int Round = 0; Round != 4000; ++Round) {
    std::string From, To;
    for (int I = 0; I != 30; ++I) {
      const char *Piece = Pieces[Random() % std::size(Pieces)];
      From += Random() % 20 ? Piece : "";
      To += Random() % 20 ? Piece : "";
    }
    bool ByLine = Round % 2;
    Node Edits = findStringEdits(Memory, From, To, ByLine);
    if (Edits.isAbsent())
      continue;
    ++Tried;
    auto Apply = [&](StringRef Text, Node With) {
      return applyStringEdits(Memory, Node::string(Text), With, ByLine)
          .getString()
          .str();
    };
    ASSERT_EQ(Apply(From, Edits), To);
    ASSERT_EQ(Apply(To, reverseDiff(Memory, Edits, isOperator)), From);
  }
  EXPECT_GT(Tried, 2000);
}

} // namespace
