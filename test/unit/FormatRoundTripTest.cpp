//===- FormatRoundTripTest.cpp - No value changes on the way through ------===//

#include "FormatLaws.h"
#include "RandomTree.h"
#include "tony/Emit/Scalar.h"

#include "tony/Parse/Description.h"
#include "gtest/gtest.h"

using namespace tony;

namespace {

constexpr unsigned Seeds = 400;

void checkEveryLayout(Format Syntax, RandomTree::Features Allowed) {
  const WriteOptions Layouts[] = {{.Syntax = Syntax},
                                  {.Syntax = Syntax, .Brackets = true},
                                  {.Syntax = Syntax, .Wire = true},
                                  {.Syntax = Syntax, .SortKeys = true}};
  for (unsigned Seed = 0; Seed != Seeds; ++Seed) {
    FormatLaws Laws;
    RandomTree Trees(Laws.Memory, Seed, Allowed);
    Node Stream[] = {Trees.value(), Trees.value(1), Trees.scalar()};
    for (const WriteOptions &How : Layouts)
      ASSERT_EQ(Laws.checkRoundTrip(Stream, How), "") << "seed " << Seed;
  }
}

TEST(FormatRoundTrip, Tony) {
  checkEveryLayout(Format::Tony,
                   {.Tags = true, .IntKeys = true, .Merges = true});
}

TEST(FormatRoundTrip, YAML) {
  checkEveryLayout(Format::YAML, {true, true, true, true});
}

TEST(FormatRoundTrip, JSON) { checkEveryLayout(Format::JSON, {}); }

TEST(FormatRoundTrip, JSONIsTonyAndYAML) {
  for (unsigned Seed = 0; Seed != Seeds; ++Seed) {
    FormatLaws Laws;
    Node Tree = RandomTree(Laws.Memory, Seed, {}).value();
    std::string Text =
        writeToString(Tree, {.Syntax = Format::JSON, .Wire = Seed % 2 == 0});
    ASSERT_TRUE(Laws.areEqual(Tree, Laws.read(Text, Format::Tony))) << Text;
    ASSERT_TRUE(Laws.areEqual(Tree, Laws.read(Text, Format::YAML))) << Text;
    ASSERT_TRUE(equalNodes(Tree, tryReadJSONValue(Laws.Memory, Text, {})));
  }
}

TEST(FormatRoundTrip, YamlCppReadsOurYAML) {
  for (unsigned Seed = 0; Seed != Seeds; ++Seed) {
    FormatLaws Laws;
    Laws.Options.UseYamlCpp = true;
    RandomTree Trees(Laws.Memory, Seed, {false, true, true, true});
    Node Stream[] = {Trees.value(), Trees.scalar()};
    WriteOptions How{.Syntax = Format::YAML, .Brackets = Seed % 4 == 0};
    std::string Text = Laws.write(Stream, How);
    ASSERT_TRUE(Laws.areEqual(Stream, Laws.read(Text, Format::YAML))) << Text;
  }
}

/// Puts comments, blank lines and stray spaces into written text.
std::string roughen(StringRef Text, RandomTree &Random) {
  std::string Rough;
  while (!Text.empty()) {
    auto [Line, Rest] = Text.split('\n');
    static constexpr StringRef Endings[] = {
        " ", "\n", " # beside", "\n# above", "\t", "\n  ", "\n  # above"};
    size_t Choice = Random.below(60);
    Rough += Line;
    Rough += Choice < std::size(Endings) ? Endings[Choice] : StringRef();
    Rough += '\n';
    Text = Rest;
  }
  return Rough;
}

TEST(FormatRoundTrip, RoughText) {
  unsigned Readable = 0;
  for (unsigned Seed = 0; Seed != 2 * Seeds; ++Seed) {
    FormatLaws Laws;
    Laws.Options.KeepComments = true;
    Format Syntax = Seed % 2 ? Format::Tony : Format::YAML;
    RandomTree Trees(Laws.Memory, Seed, {.Tags = Seed % 3 == 0});
    Node Stream[] = {Trees.value(), Trees.value(2), Trees.value(1)};
    std::string Text = roughen(Laws.write(Stream, {.Syntax = Syntax}), Trees);
    FormatLaws::Documents Read;
    try {
      Read = Laws.read(Text, Syntax);
    } catch (const Failure &) {
      // A comment can cut a block literal in two.
      continue;
    }
    ++Readable;
    SCOPED_TRACE(Text);
    ASSERT_EQ(Laws.checkVerbatim(Read), "");
    ASSERT_EQ(Laws.checkSplit(Text, Syntax), "");
    for (Format To : {Format::Tony, Format::YAML})
      ASSERT_EQ(Laws.checkRoundTrip(Read, {.Syntax = To, .Comments = true}),
                "");
  }
  EXPECT_GT(Readable, Seeds);
}

/// Returns \p Value without what says how its numbers and plain words were
/// spelt.
Node withoutSpellings(Arena &A, Node Value) {
  if (!Value.get(Node::Attachment::Spelling).isArray())
    Value = Value.set(A, Node::Attachment::Spelling, Node());
  if (!Value.isContainer())
    return Value.without(Node::Plain);
  Node Inner = mapChildrenKeepingStyle(
      A, Value, [&](Node Child, size_t) { return withoutSpellings(A, Child); });
  if (Inner.isArray())
    return Inner;
  ObjectBuilder Entries(Inner);
  for (Entry &E : Entries.entries())
    E.Key = E.Key.without(Node::Plain);
  return inheritAttachments(A, Inner, Entries.finish(A))
      .with(Inner.flags(Node::Bracket));
}

/// `dump -c | load -c` writes what `view -c` writes, whatever format is
/// between.
TEST(FormatRoundTrip, Descriptions) {
  unsigned Commented = 0;
  for (unsigned Seed = 0; Seed != 3 * Seeds; ++Seed) {
    FormatLaws Laws;
    Laws.Options.KeepComments = true;
    Format Syntax = Seed % 2 ? Format::Tony : Format::YAML,
           Between = Format(Seed % 3);
    RandomTree Trees(Laws.Memory, Seed,
                     {true, true, true, Syntax == Format::YAML});
    std::string Text =
        roughen(Laws.write(Trees.value(),
                           {.Syntax = Syntax, .Brackets = Seed % 5 == 0}),
                Trees);
    FormatLaws::Documents Read;
    try {
      Read = Laws.read(Text, Syntax);
    } catch (const Failure &) {
      continue;
    }
    SCOPED_TRACE(Text);
    std::string Dumped = writeToString(makeDescription(Laws.Memory, Read[0]),
                                       {.Syntax = Between, .Brackets = true});
    Commented += StringRef(Dumped).contains("Comment");
    Node Loaded =
        readDescription(Laws.Memory, Laws.read(Dumped, Between)[0], {});
    WriteOptions How{.Syntax = Syntax, .Comments = true};
    ASSERT_EQ(writeToString(Loaded, How),
              writeToString(withoutSpellings(Laws.Memory, Read[0]), How));
  }
  EXPECT_GT(Commented, Seeds / 2);
}

TEST(FormatRoundTrip, Floats) {
  EXPECT_EQ(formatFloat(1000), "1000.0");
  EXPECT_EQ(formatFloat(-0.0), "-0.0");
  EXPECT_EQ(formatFloat(1e-4), "0.0001");
  EXPECT_EQ(formatFloat(9.9e-5), "9.9e-5");
  EXPECT_EQ(formatFloat(1e20), "100000000000000000000.0");
  EXPECT_EQ(formatFloat(1e21), "1e21");
  EXPECT_EQ(formatFloat(1e21, Format::YAML), "1.0e+21");
  EXPECT_EQ(formatFloat(5e-324, Format::YAML), "5.0e-324");
  EXPECT_EQ(formatFloat(0.1 + 0.2), "0.30000000000000004");
}

} // namespace
