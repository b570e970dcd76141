//===- Guards.cpp - What a pattern needs of a document --------------------===//
//
// Follows a pattern's branches, and notes the tests that must have held
// wherever control can be:
//
//   match.field r1, r0, "kind", .no
//   jeq         r1, "Job", .yes        ==>   kind is "Job" or kind is "Pod"
//   jeq         r1, "Pod", .yes
//   jump        .no
//
// A path ends at the first instruction that could fail or have an effect, so
// passing over a pattern never hides an error. Patterns have no loops, and they
// write each register that is followed here only once.
//
//===----------------------------------------------------------------------===//

#include "tony/Lower/Guards.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"
#include "tony/VM/Bytecode.h"

using namespace tony;

static Node appendKey(Arena &A, Node Keys, Node Key) {
  SmallVector<Node, 8> All(Keys.elements().begin(), Keys.elements().end());
  All.push_back(Key);
  return makeArray(A, All);
}

namespace {

class GuardFinder {
public:
  GuardFinder(Machine &M, Node Pattern)
      : M(M), F(decodeFunction(Pattern)), Registers(F.NumRegisters),
        AtLabel(F.NumLabels) {}

  Node run();

private:
  /// The guards that hold at some op, each as positions in Tests. There are
  /// none at all where control cannot be.
  using Facts = std::optional<SmallVector<SmallVector<uint32_t, 2>, 4>>;

  /// What is known of a register. It has at most one of these.
  struct Content {
    /// It holds the node under these keys.
    Node Keys;
    /// It holds the lifted value with this index.
    Node Lifted;
    /// It holds the outcome of this test.
    std::optional<uint32_t> Test;
  };

  Content about(Operand O) const {
    return O.isRegister() ? Registers[O.index()] : Content();
  }
  std::optional<uint32_t> addTest(Node Keys, FieldTest::Form How,
                                  std::optional<Operand> Value);
  void assume(Facts &Known, std::optional<uint32_t> Test) const;
  static void join(Facts &Into, const Facts &Other);
  void branch(Operand Target, std::optional<uint32_t> Test, bool TakenIfTrue);
  Node keysUnder(Operand Container, Operand Key) const;
  bool callTest(const Op &O);
  /// Returns false if \p O may fail, have an effect or end in a match.
  bool follow(const Op &O);

  Machine &M;
  OpFunction F;
  SmallVector<Content, 8> Registers;
  /// Each is stored as `[keys, form, value, whether the value is lifted]`.
  SmallVector<Node, 8> Tests;
  Facts Here, AtEnd;
  SmallVector<Facts, 2> AtLabel;
};

} // namespace

std::optional<uint32_t> GuardFinder::addTest(Node Keys, FieldTest::Form How,
                                             std::optional<Operand> Value) {
  Node Lifted = Value ? about(*Value).Lifted : Node();
  if (Keys.isNull() || (Value && Value->isRegister() && Lifted.isNull()))
    return std::nullopt;
  Node Given = Value && Value->isConstant() ? F.constant(*Value) : Lifted;
  // A .tbc file would hold a second copy of a container or a function.
  if (Given.kind() > Kind::String)
    return std::nullopt;
  Tests.push_back(makeArray(M.Memory, {Keys, Node::integer(How), Given,
                                       Node::boolean(!Lifted.isNull())}));
  return Tests.size() - 1;
}

void GuardFinder::assume(Facts &Known, std::optional<uint32_t> Test) const {
  if (!Test)
    return;
  // That a field is there need not be said before a test of it or below it.
  if (!Known->empty() && Known->back().size() == 1) {
    NodeRange<Node> Last = Tests[Known->back()[0]].elements();
    NodeRange<Node> Old = Last[0].elements(),
                    New = Tests[*Test].elements()[0].elements();
    if (Last[1].getInt() == FieldTest::Present && Old.size() <= New.size() &&
        std::equal(Old.begin(), Old.end(), New.begin(),
                   [](Node A, Node B) { return A.isSame(B); }))
      Known->pop_back();
  }
  Known->push_back({*Test});
}

/// If one path has the guard A and another has B, then "A or B" holds where
/// they meet. Any pairing is sound, and that by position is the most useful.
void GuardFinder::join(Facts &Into, const Facts &Other) {
  if (!Into || !Other) {
    if (Other)
      Into = Other;
    return;
  }
  Into->truncate(std::min(Into->size(), Other->size()));
  for (auto [Own, Added] : llvm::zip(*Into, *Other))
    if (Own != Added)
      Own.append(Added);
  // Choice after choice must not make a guard double again and again.
  for (auto &Own : *Into)
    if (Own.size() > 2 && !llvm::is_sorted(Own)) {
      llvm::sort(Own);
      Own.erase(std::unique(Own.begin(), Own.end()), Own.end());
    }
}

void GuardFinder::branch(Operand Target, std::optional<uint32_t> Test,
                         bool TakenIfTrue) {
  Facts &There = AtLabel[Target.index()];
  if (!TakenIfTrue) {
    join(There, Here);
    return assume(Here, Test);
  }
  Facts Taken = Here;
  assume(Taken, Test);
  join(There, Taken);
}

Node GuardFinder::keysUnder(Operand Container, Operand Key) const {
  Node Keys = about(Container).Keys;
  return Keys.isNull() || !Key.isConstant()
             ? Node()
             : appendKey(M.Memory, Keys, F.constant(Key));
}

/// Whether running \p Action, an operand of a native below, cannot fail.
static bool isPlainAction(Node Action) {
  checkStack();
  if (Action.isArray())
    return llvm::all_of(Action.elements(), isPlainAction);
  return !Action.is(Kind::Function);
}

/// Returns the keys of the path \p Text under \p Keys, if it has only keys.
static Node keysOfPath(Arena &A, Node Keys, Node Text) {
  if (Keys.isNull() || !Text.isString())
    return {};
  Path Parsed = Path::parse(Text.getString());
  for (const PathStep &Step : Parsed.steps()) {
    if (Step.Kind != PathStep::Field)
      return {};
    Keys = appendKey(A, Keys, makeString(A, Step.Name));
  }
  return Keys;
}

/// Follows a call of one of the natives that test a node and cannot fail. The
/// operands of a `call` and of an `op` start alike.
bool GuardFinder::callTest(const Op &O) {
  const NativeInfo &Native =
      M.Run.Natives.natives()[O.as<ops::Call>().Native.index()];
  if (Native.Words != Vocabulary::Internal || Native.MinArgs < 2)
    return false;
  auto Call = O.as<ops::Operator>();
  Node Keys = about(Call.Subject).Keys;
  Node Given =
      Call.Argument.isConstant() ? F.constant(Call.Argument) : Node::absent();
  bool IsPlain = !Given.isAbsent() && isPlainAction(Given);
  StringRef Name = Native.Name;
  std::optional<uint32_t> Test;
  // `apply` runs a pattern that was made of a marker's value, which is data.
  if (Name == "match" || Name == "apply") {
    Test = addTest(Keys, FieldTest::Matches, Call.Argument);
  } else if (Name == "glob" || Name == "regexp") {
    Test = addTest(Keys, Name == "glob" ? FieldTest::Glob : FieldTest::Regex,
                   Call.Argument);
  } else if (Name == "path.has") {
    Test = addTest(keysOfPath(M.Memory, Keys, Given), FieldTest::Present, {});
  } else if (Name == "match.at" && IsPlain) {
    Test = addTest(keysOfPath(M.Memory, Keys, Given.elements()[0]),
                   FieldTest::Matches, F.addConstant(Given.elements()[1]));
  } else if (Name == "match.key" && IsPlain) {
    // Some element has the first key of the table.
    NodeRange<Node> Paths = Given.elements()[0].elements(),
                    Wanted = Given.elements()[1].elements();
    if (!Keys.isNull() && Paths.size() == 1 && !Wanted.empty())
      Test = addTest(
          keysOfPath(M.Memory, appendKey(M.Memory, Keys, Node()), Paths[0]),
          FieldTest::Same, F.addConstant(Wanted[0]));
  } else if (Name != "compare" && Name != "match.type" &&
             Name != "match.exact" &&
             !(IsPlain && (Name == "match.all" || Name == "match.subtree"))) {
    return false;
  }
  Registers[Call.Result.index()] = {.Test = Test};
  return true;
}

bool GuardFinder::follow(const Op &O) {
  switch (O.Code) {
  case Opcode::MatchField: {
    auto [Result, Object, Key, Otherwise] = O.as<ops::MatchField>();
    Registers[Result.index()] = {.Keys = keysUnder(Object, Key)};
    branch(Otherwise, addTest(about(Result).Keys, FieldTest::Present, {}),
           false);
    return true;
  }
  case Opcode::Child: {
    auto [Result, Container, Key] = O.as<ops::Child>();
    Registers[Result.index()] = {.Keys = keysUnder(Container, Key)};
    return true;
  }
  case Opcode::Lifted: {
    auto [Result, Index] = O.as<ops::Lifted>();
    Registers[Result.index()] = {.Lifted = Node::integer(Index.index())};
    return true;
  }
  case Opcode::JumpIfSame:
  case Opcode::JumpUnlessSame: {
    auto [Left, Right, Target] = O.as<ops::JumpIfSame>();
    branch(Target, addTest(about(Left).Keys, FieldTest::Same, Right),
           O.Code == Opcode::JumpIfSame);
    return true;
  }
  case Opcode::JumpIf:
  case Opcode::JumpUnless: {
    auto [Value, Target] = O.as<ops::JumpIf>();
    branch(Target, about(Value).Test, O.Code == Opcode::JumpIf);
    return true;
  }
  case Opcode::MatchKind:
  case Opcode::MatchLength:
    branch(O.Operands.back(), std::nullopt, false);
    return true;
  case Opcode::Jump:
    branch(O.as<ops::Jump>().Target, std::nullopt, false);
    Here.reset();
    return true;
  case Opcode::Call:
  case Opcode::Operator:
    return callTest(O);
  case Opcode::Return: {
    Operand Value = O.as<ops::Return>().Value;
    if (!Value.isConstant() || !F.constant(Value).isBool() ||
        F.constant(Value).getBool())
      return false;
    Here.reset();
    return true;
  }
  default:
    return false;
  }
}

Node GuardFinder::run() {
  Registers[0].Keys = makeArray(M.Memory, {});
  Here.emplace();
  for (const Op &O : F.Ops) {
    if (O.Code == Opcode::Label)
      join(Here, AtLabel[O.as<ops::Label>().Self.index()]);
    else if (Here && !follow(O))
      join(AtEnd, std::exchange(Here, std::nullopt));
  }
  SmallVector<Node, 4> Guards;
  for (size_t I = 0; AtEnd && I != AtEnd->size(); ++I) {
    SmallVector<Node, 4> Choices;
    for (uint32_t Test : (*AtEnd)[I])
      Choices.push_back(Tests[Test]);
    Guards.push_back(makeArray(M.Memory, Choices));
  }
  return makeArray(M.Memory, Guards);
}

Node tony::findGuards(Machine &M, Node Pattern) {
  return GuardFinder(M, Pattern).run();
}

//===--- Putting values in ------------------------------------------------===//

/// Adds the guards that follow from \p Test.
static void expandTest(Machine &M, FieldTest Test, GuardList &Guards) {
  checkStack();
  Node Value = Test.Value;
  if (Test.How == FieldTest::Same && Value.isContainer())
    return;
  if (Test.How != FieldTest::Matches)
    return Guards.push_back({Test});
  if (Value.is(Kind::Function)) {
    for (Guard &Inner : linkGuards(M, findGuards(M, Value), Node())) {
      for (FieldTest &Part : Inner) {
        Node Keys = Test.Keys;
        for (Node Key : Part.Keys.elements())
          Keys = appendKey(M.Memory, Keys, Key);
        Part.Keys = Keys;
      }
      Guards.push_back(std::move(Inner));
    }
  } else if (Value.isContainer()) {
    for (size_t I = 0; I != Value.size(); ++I)
      if (Node Key = keyAt(Value, I); !Key.has(Node::MergeKey))
        expandTest(M,
                   {appendKey(M.Memory, Test.Keys, Key), FieldTest::Matches,
                    childAt(Value, I)},
                   Guards);
  } else if (!Value.isNull()) {
    Guards.push_back({{Test.Keys, FieldTest::Same, Value}});
  }
}

GuardList tony::linkGuards(Machine &M, Node Stored, Node Lifted) {
  auto Load = [&](Node Test) {
    NodeRange<Node> Parts = Test.elements();
    return FieldTest{Parts[0], FieldTest::Form(Parts[1].getInt()),
                     Parts[3].getBool() ? Lifted.elements()[Parts[2].getInt()]
                                        : Parts[2]};
  };
  GuardList Guards;
  for (Node Choices : Stored.elements()) {
    if (Choices.size() == 1) {
      expandTest(M, Load(Choices.elements()[0]), Guards);
      continue;
    }
    // Of what follows from each choice, the last is taken.
    Guard Any;
    if (llvm::all_of(Choices.elements(), [&](Node Choice) {
          GuardList Own;
          expandTest(M, Load(Choice), Own);
          if (!Own.empty())
            Any.append(Own.back());
          return !Own.empty();
        }))
      Guards.push_back(std::move(Any));
  }
  return Guards;
}
