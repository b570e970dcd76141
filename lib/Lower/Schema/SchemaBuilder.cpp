//===- SchemaBuilder.cpp - The ops that schemas are made of ---------------===//

#include "Schema/SchemaBuilder.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/VM/Bytecode.h"

#include "llvm/Support/raw_ostream.h"

using namespace tony;
using namespace tony::schema;

void SchemaBuilder::given(StringRef Name, Operand Value, Node Argument,
                          function_ref<void(Operand)> Emit) {
  Operand Result = run(Name, Value, Argument), Done = newLabel();
  when(Kind::Absent, Result, [&] { jump(Done); });
  Emit(Result);
  bind(Done);
}

void SchemaBuilder::when(Kind Wanted, Operand Shape,
                         function_ref<void()> Emit) {
  Operand Done = newLabel();
  emit(Opcode::MatchKind, {},
       {Shape, Operand::immediate(size_t(Wanted)), Done});
  size_t Size = F.Ops.size();
  Emit();
  if (F.Ops.size() == Size)
    F.Ops.pop_back();
  else
    bind(Done);
}

void SchemaBuilder::check(Operand Value, SourceLoc Rule, const Twine &Message,
                          function_ref<void(Operand)> Test) {
  Operand Fail = newLabel(), Done = newLabel();
  Test(Fail);
  jump(Done);
  bind(Fail);
  run("schema.refuse", Value, makeString(M.Memory, Message.str(), Rule));
  bind(Done);
}

void SchemaBuilder::forbid(Operand Value, Action Forbidden, SourceLoc Rule) {
  std::string Message = "this fits what the schema rules out";
  if (Forbidden.isKinds() && !Forbidden.takesAll())
    Message = "this cannot be " + describeKinds(Forbidden.kinds());
  check(Value, Rule, Message, [&](Operand Fail) {
    emit(Opcode::JumpIfSame, Rule,
         {run("schema.test", Value, Forbidden.Tree),
          constant(Node::boolean(true)), Fail});
  });
}

Node schema::listActions(Arena &A, ArrayRef<Action> Actions, SourceLoc Loc) {
  SmallVector<Node> Trees;
  for (Action Next : Actions)
    Trees.push_back(Next.Tree);
  return makeArray(A, Trees, Loc);
}

std::string schema::quoteValue(Node Value) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  printBriefly(OS, Value.bare());
  return OS.str();
}

std::string schema::expectOneOf(Node Values) {
  constexpr size_t MostShown = 8;
  if (Values.empty())
    return "no value is allowed here";
  if (Values.size() > MostShown)
    return "expected one of the " + std::to_string(Values.size()) +
           " values that the schema lists";
  SmallVector<std::string> Words;
  for (Node Value : Values.elements())
    Words.push_back(quoteValue(Value));
  return "expected " + joinAlternatives(Words);
}

size_t PartTable::add(Arena &A, StringRef Name) {
  Parts.push_back(Action().Tree);
  Names.push_back(makeString(A, Name));
  return Parts.size() - 1;
}

CompiledSchema PartTable::finish(EditUnit &Unit, Action Root,
                                 size_t MostFaults) const {
  Arena &A = Unit.M.Memory;
  SchemaBuilder B(Unit, Root.Tree.loc());
  B.run("schema.start", B.subject(), Root.Tree);
  ObjectBuilder Schema;
  Schema.set("entry", B.finishAction().Tree);
  Schema.set("parts", makeArray(A, Parts));
  Schema.set("names", makeArray(A, Names));
  Schema.set("faults", Node::integer(int64_t(MostFaults)));
  return {Schema.finish(A)};
}
