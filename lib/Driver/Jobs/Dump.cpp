//===- Dump.cpp - What -emit prints ---------------------------------------===//

#include "Jobs/Dump.h"
#include "tony/IR/NodeUtils.h"
#include "tony/IR/Path.h"

#include "llvm/Support/Format.h"

using namespace tony;

Dumper::Dumper(Session &S) : S(S) {
  if (S.Opts.Emit == EmitStage::Ops)
    S.Instrumentation.Lowered = &OS;
}

int Dumper::finish() { return S.Out.deliverText(OS.str()); }

void Dumper::printTree(Node N, unsigned Depth, StringRef Label) {
  checkStack();
  std::string Line(size_t(2) * Depth, ' ');
  llvm::raw_string_ostream LineOS(Line);
  LineOS << Label;
  if (N.hasTag())
    LineOS.write_escaped(("!" + N.tag() + " ").str());
  LineOS << describe(N).rsplit(' ').second;
  if (N.isContainer())
    LineOS << '(' << N.size() << ')';
  else
    printBriefly(LineOS << (N.isNull() ? "" : " "), N.bare());
  LineColumn At = S.Sources.resolve(N.loc());
  OS << llvm::left_justify(LineOS.str(), 52) << " ; ";
  if (Depth == 0)
    OS << S.Sources.describe(N.loc()) << '\n';
  else
    OS << At.Line << ':' << At.Column << '\n';
  for (size_t I = 0; N.isContainer() && I != N.size(); ++I)
    printTree(childAt(N, I), Depth + 1, formatPath(keyAt(N, I)) + ": ");
}

int Dumper::printTrees(ArrayRef<Node> Documents) {
  for (Node Document : Documents)
    printTree(Document, 0, "");
  return finish();
}

/// Names each function by the path to it. The arrays that only wrap something,
/// a record say, have no part in that.
void Dumper::printFunctions(Node Tree, const std::string &Name) {
  checkStack();
  Node Function = Tree.hasCode() ? Tree.get(Node::Attachment::Code) : Tree;
  if (Function.is(Kind::Function))
    printFunction(OS, decodeFunction(Function), Name,
                  {S.Run.Natives, S.Run.Slots, S.Sources}, true);
  for (size_t I = 0; Tree.isContainer() && I != Tree.size(); ++I) {
    Node Key = keyAt(Tree, I), Child = childAt(Tree, I);
    if (!Child.isContainer() && !Child.hasCode() && !Child.is(Kind::Function))
      continue;
    if (Key.isString() && Key.getString() == "body" && !Key.loc())
      printFunctions(Child.elements()[0], Name);
    else if (Key.isInt() && !Tree.loc() && Tree.size() == 1 &&
             !Child.is(Kind::Function))
      printFunctions(Child, Name);
    else
      printFunctions(Child, Name + (Name.empty() ? "" : ".") +
                                (Key.isInt() ? std::to_string(Key.getInt())
                                             : formatPath(Key)));
  }
}

int Dumper::printCode(Node Code, const Reachability &Reached) {
  if (S.Opts.Emit == EmitStage::TBC)
    throw UsageFailure("only a build or a plain document can be precompiled");
  if (S.Opts.Emit == EmitStage::Bytecode)
    printFunctions(Code, "");
  else if (S.Opts.Emit == EmitStage::Effects)
    printEffects(OS, Reached.effects(), S.Run);
  return finish();
}
