//===- MergeLawTest.cpp - The law of the deferred merge -------------------===//
//
// A stack gives what the plain merge would give had every function been
// replaced by its result first. Each case writes random manifests in which some
// values are commands, and merges the same values, with no command in them, by
// the plain rules below.
//
//===----------------------------------------------------------------------===//

#include "StackSupport.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

using namespace tony;

namespace {

struct Value {
  enum Form : uint8_t { Scalar, Unset, List, Map } Is = Scalar;
  /// Of a scalar; or the key that a deletion in a keyed list names.
  std::string Text;
  /// Of a list: "", "!append" or "!key(id)".
  std::string Tag;
  /// The items of a list have no names.
  std::vector<std::string> Names;
  std::vector<Value> Children;

  Value *find(const std::string &Name) {
    auto At = llvm::find(Names, Name);
    return Is != Map || At == Names.end() ? nullptr
                                          : &Children[At - Names.begin()];
  }
  void add(const std::string &Name, const Value &Child) {
    Names.push_back(Name);
    Children.push_back(Child);
  }
};

/// The plain merge has no result: a keyed list lacks or repeats a key.
struct BadKeys {};

struct PlainMerge {
  Value merge(Value Lower, Value Higher) const;
  void mergeByKey(Value &Lower, const Value &Higher) const;

  MergeRule Rule;
};

/// A value and the YAML that stands for it.
struct Written {
  Value Meaning;
  std::string Text;
};

class Generator {
public:
  Generator(unsigned Seed, MergeRule Rule) : Random(Seed), Plain{Rule} {}

  /// Writes a file and its imports. Returns their value, which stands under
  /// `x`.
  Value file(const std::string &Name, int Depth);
  Written map(int Depth, bool InResult = false);
  unsigned below(unsigned Limit) { return Random() % Limit; }

  test::MemoryHost World;

private:
  Written value(int Depth, bool InResult);
  Written list(int Depth, bool InResult);
  Written keyedList(int Depth);
  Written behindCommand(const Written &Result);

  std::mt19937 Random;
  PlainMerge Plain;
};

} // namespace

static std::string toJSON(const Value &V) {
  if (V.Is == Value::Scalar)
    return V.Text;
  std::string Text;
  for (size_t I = 0; I != V.Children.size(); ++I)
    if (V.Children[I].Is != Value::Unset)
      Text.append(Text.empty() ? "" : ",")
          .append(V.Is == Value::Map ? '"' + V.Names[I] + "\":" : "")
          .append(toJSON(V.Children[I]));
  return V.Is == Value::Map ? '{' + Text + '}' : '[' + Text + ']';
}

static std::string keyOf(Value Item) {
  if (Item.Is == Value::Unset)
    return Item.Text;
  Value *Key = Item.find("id");
  return Key ? Key->Text : "";
}

void PlainMerge::mergeByKey(Value &Lower, const Value &Higher) const {
  std::vector<Value> &Items = Lower.Children;
  std::set<std::string> Taken;
  size_t Own = Items.size();
  std::vector<bool> Met(Own), Gone(Own);
  for (const Value &Item : Higher.Children) {
    std::string Key = keyOf(Item);
    if (Key.empty() || Taken.count(Key))
      throw BadKeys();
    if (Item.Is != Value::Unset)
      Taken.insert(Key);
    size_t I = 0;
    while (I != Own &&
           (Items[I].Is == Value::Unset ? !Met[I] || Items[I].Text != Key
                                        : keyOf(Items[I]) != Key))
      ++I;
    // A deletion lives on in a list that will pair by key again.
    bool IsSpent = Item.Is == Value::Unset && Lower.Tag != Higher.Tag;
    if (I != Own && !Met[I]) {
      Items[I] = merge(Items[I], Item);
      Met[I] = true;
      Gone[I] = IsSpent;
    } else if (!IsSpent) {
      Items.push_back(Item);
    }
  }
  for (size_t I = Own; I--;)
    if (Gone[I])
      Items.erase(Items.begin() + ptrdiff_t(I));
}

Value PlainMerge::merge(Value Lower, Value Higher) const {
  bool Combines = Higher.Is == Value::Map ||
                  (Higher.Is == Value::List &&
                   (Rule != MergeRule::Replace || !Higher.Tag.empty()));
  if (Lower.Is != Higher.Is || !Combines) {
    Higher.Tag.clear();
    return Higher;
  }
  if (Higher.Tag == "!key(id)") {
    mergeByKey(Lower, Higher);
    return Lower;
  }
  for (size_t I = 0; I != Higher.Children.size(); ++I) {
    bool IsMap = Higher.Is == Value::Map;
    Value *Old = IsMap ? Lower.find(Higher.Names[I]) : nullptr;
    if (!IsMap && Rule == MergeRule::ByIndex && Higher.Tag.empty() &&
        I < Lower.Children.size())
      Old = &Lower.Children[I];
    if (Old)
      *Old = merge(*Old, Higher.Children[I]);
    else
      Lower.add(IsMap ? Higher.Names[I] : "", Higher.Children[I]);
  }
  return Lower;
}

Written Generator::behindCommand(const Written &Result) {
  std::string Name = 'f' + std::to_string(World.Outputs.size());
  World.Outputs[Name] = toJSON(Result.Meaning);
  return {Result.Meaning, "!exec " + Name};
}

Written Generator::map(int Depth, bool InResult) {
  Written Result{{Value::Map}, "{"};
  for (unsigned Count = below(4); Count; --Count) {
    std::string Name(1, "abc"[below(3)]);
    if (Result.Meaning.find(Name))
      continue;
    Written Child = value(Depth - 1, InResult);
    Result.Meaning.add(Name, Child.Meaning);
    Result.Text += Name + ": " + Child.Text + ", ";
  }
  Result.Text += "}";
  return Result;
}

Written Generator::list(int Depth, bool InResult) {
  Written Result{{Value::List, "", !InResult && below(3) == 0 ? "!append" : ""},
                 ""};
  Result.Text = Result.Meaning.Tag + " [";
  for (unsigned Count = below(3); Count; --Count) {
    Written Item = value(Depth - 1, InResult);
    Result.Meaning.add("", Item.Meaning);
    Result.Text += Item.Text + ", ";
  }
  Result.Text += "]";
  return Result;
}

Written Generator::keyedList(int Depth) {
  Written Result{{Value::List, "", "!key(id)"}, "!key(id) ["};
  for (unsigned Id = below(2); Id < 4; Id += 1 + below(2)) {
    Written Key{{Value::Scalar, std::to_string(Id)}, std::to_string(Id)};
    unsigned Choice = below(6);
    Written Item = map(Depth - 1, /*InResult=*/Choice == 0);
    Item.Meaning.add("id", Key.Meaning);
    Item.Text.pop_back();
    Item.Text += "id: " + (below(3) ? Key : behindCommand(Key)).Text + "}";
    if (Choice == 0)
      Item = behindCommand(Item);
    else if (Choice == 1)
      Item = {{Value::Unset, Key.Text}, "!delete " + Item.Text};
    Result.Meaning.add("", Item.Meaning);
    Result.Text += Item.Text + ", ";
  }
  Result.Text += "]";
  return Result;
}

Written Generator::value(int Depth, bool InResult) {
  if (!InResult && below(3) == 0)
    return behindCommand(value(Depth, /*InResult=*/true));
  unsigned Choice = below(Depth > 0 ? 14 : 3);
  if (Choice == 0 && !InResult)
    return {{Value::Unset}, "!unset null"};
  if (Choice < 3) {
    std::string Text = below(4) ? std::to_string(below(100)) : "null";
    return {{Value::Scalar, Text}, Text};
  }
  if (Choice < 5 && !InResult)
    return keyedList(Depth);
  return Choice < 8 ? list(Depth, InResult) : map(Depth, InResult);
}

Value Generator::file(const std::string &Name, int Depth) {
  std::vector<Value> Layers;
  std::string Text = "import: [";
  for (unsigned Count = Depth ? 1 + below(3) : 0; Count; --Count) {
    std::string Import = Name + std::to_string(Count);
    Layers.push_back(file(Import, Depth - 1));
    Text += Import + ", ";
  }
  Written Body = map(3);
  Layers.push_back(Body.Meaning);
  World.Files[Name + ".yaml"] = Text + "]\nx: " + Body.Text + "\n";
  for (size_t I = 1; I != Layers.size(); ++I)
    Layers[0] = Plain.merge(Layers[0], Layers[I]);
  return Layers[0];
}

static std::string describeCase(const test::MemoryHost &World) {
  std::string Text;
  for (const auto *Table : {&World.Files, &World.Outputs})
    for (const auto &[Name, Content] : *Table)
      Text.append("--- ").append(Name).append("\n").append(Content).append(
          "\n");
  return Text;
}

/// Runs \p Case with many seeds, most of which must have a plain result.
static void forManySeeds(MergeRule Rule, function_ref<void(Generator &)> Case) {
  constexpr unsigned Seeds = 1000;
  unsigned Checked = 0;
  for (unsigned Seed = 0; Seed != Seeds && !testing::Test::HasFailure();
       ++Seed) {
    SCOPED_TRACE(Seed);
    Generator G(Seed, Rule);
    try {
      Case(G);
      ++Checked;
    } catch (const BadKeys &) {
      continue;
    }
    std::set<std::string> Distinct(G.World.CommandsRun.begin(),
                                   G.World.CommandsRun.end());
    EXPECT_EQ(Distinct.size(), G.World.CommandsRun.size());
  }
  EXPECT_GT(Checked, Seeds / 2);
}

class MergeLaw : public testing::TestWithParam<MergeRule> {};

TEST_P(MergeLaw, HoldsBetweenFiles) {
  forManySeeds(GetParam(), [](Generator &G) {
    Value Expected = G.file("f", 2);
    // One path is read first, before the maps around it have been worked out.
    std::string Path = ".x";
    Value *Read = &Expected;
    while (Read->Is == Value::Map && !Read->Children.empty()) {
      size_t Next = G.below(Read->Children.size());
      if (Read->Children[Next].Is == Value::Unset)
        break;
      Path += '.' + Read->Names[Next];
      Read = &Read->Children[Next];
    }
    G.World.Files["read.yaml"] = "read: !script " + Path.substr(1);
    G.World.Files["top.yaml"] = "import: [read, f]";
    EXPECT_EQ(G.World.resolve({.Input = "top.yaml", .Strategy = GetParam()}),
              "{\"read\":" + toJSON(*Read) + ",\"x\":" + toJSON(Expected) + "}")
        << describeCase(G.World);
  });
}

TEST_P(MergeLaw, HoldsBetweenScopes) {
  forManySeeds(GetParam(), [](Generator &G) {
    auto [Top, Type, First, Second, Own, Inner, Outer] = std::array{
        G.map(3), G.map(3), G.map(3), G.map(3), G.map(3), G.map(3), G.map(3)};
    PlainMerge P{GetParam()};
    Value Expected = P.merge(Top.Meaning, Type.Meaning);
    for (const Value &Scope :
         {P.merge(First.Meaning, Second.Meaning), Own.Meaning,
          P.merge(Inner.Meaning, Outer.Meaning)})
      Expected = P.merge(Expected, Scope);
    G.World.Files["top.yaml"] =
        "vars: " + Top.Text + "\nterraform: {vars: " + Type.Text +
        "}\noverrides: {vars: " + Outer.Text +
        "}\ncomponents: {terraform: {first: {vars: " + First.Text +
        "}, second: {vars: " + Second.Text +
        "}, app: {metadata: {inherits: [first, second]}, vars: " + Own.Text +
        ", overrides: {vars: " + Inner.Text + "}}}}\n";
    EXPECT_EQ(G.World.resolve({.Input = "top.yaml",
                               .Components = {"app"},
                               .Strategy = GetParam()}),
              "{\"vars\":" + toJSON(Expected) + ",\"settings\":{},\"env\":{}}")
        << describeCase(G.World);
  });
}

/// Once `b` has given a map, the inner merge is one, and the list replaces it.
TEST_P(MergeLaw, SparesAFunctionInsideAMergeThatLoses) {
  test::MemoryHost World;
  World.Outputs = {{"a", "{}"}, {"b", "{}"}};
  World.Files = {{"low.yaml", "x: !exec a"},
                 {"middle.yaml", "{import: [low], x: !exec b}"},
                 {"top.yaml", "{import: [middle], x: !append [1]}"}};
  EXPECT_EQ(World.resolve({.Input = "top.yaml", .Strategy = GetParam()}),
            R"({"x":[1]})");
  EXPECT_EQ(World.CommandsRun, std::vector<std::string>{"b"});
}

INSTANTIATE_TEST_SUITE_P(Strategies, MergeLaw,
                         testing::Values(MergeRule::Replace, MergeRule::Append,
                                         MergeRule::ByIndex));
