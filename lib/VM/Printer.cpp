//===- Printer.cpp - Ops and bytecode, for people -------------------------===//
//
//   func patch(r0)                              ; build.tony:9:7
//     settle      r1, r0
//     lifted      r2, index=0                   ; 10:18
//     set         r3, r1, "namespace", r2       ; 9:7
//     ret         r3
//
//===----------------------------------------------------------------------===//

#include "tony/IR/Limits.h"
#include "tony/VM/Bytecode.h"
#include "tony/VM/Merge.h"
#include "tony/VM/Registry.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <charconv>

using namespace tony;

namespace {

/// Prints values until a line's worth has been used.
class BriefPrinter {
public:
  /// Functions are numbered from \p FirstCallee, or not shown without one.
  BriefPrinter(raw_ostream &OS, std::optional<size_t> FirstCallee)
      : OS(OS), End(OS.tell() + 60), NextCallee(FirstCallee) {}

  void print(Node N);

private:
  void printString(StringRef Text);
  template <typename Range, typename Fn>
  void printList(const Range &Items, StringRef Brackets, Fn PrintItem);

  raw_ostream &OS;
  uint64_t End;
  std::optional<size_t> NextCallee;
};

} // namespace

void BriefPrinter::printString(StringRef Text) {
  StringRef Shown = Text.take_front(60);
  OS << '"';
  OS.write_escaped(Shown, /*UseHexEscapes=*/true);
  OS << (Shown.size() < Text.size() ? "\"..." : "\"");
}

template <typename Range, typename Fn>
void BriefPrinter::printList(const Range &Items, StringRef Brackets,
                             Fn PrintItem) {
  OS << Brackets.drop_back();
  llvm::ListSeparator Comma;
  for (auto Item : Items) {
    OS << Comma;
    if (OS.tell() > End) {
      OS << "...";
      break;
    }
    PrintItem(Item);
  }
  OS << Brackets.back();
}

void BriefPrinter::print(Node N) {
  if (N.hasTag())
    OS.write_escaped(("!" + N.tag() + " ").str(), /*UseHexEscapes=*/true);
  if (Node Code = N.get(Node::Attachment::Code);
      NextCallee && Code.is(Kind::Function))
    OS << "<fn" << (*NextCallee)++ << "> ";
  auto Print = [&](Node Child) { print(Child); };
  switch (N.kind()) {
  case Kind::Null:
    OS << "null";
    break;
  case Kind::Bool:
    OS << (N.getBool() ? "true" : "false");
    break;
  case Kind::Int:
    OS << N.getInt();
    break;
  case Kind::Float: {
    char Digits[32];
    StringRef Text(Digits,
                   std::to_chars(Digits, std::end(Digits), N.getFloat()).ptr -
                       Digits);
    OS << Text << (Text.find_first_of(".en") == StringRef::npos ? ".0" : "");
    break;
  }
  case Kind::BigNumber:
    OS.write_escaped(N.getBigNumber());
    break;
  case Kind::String:
    printString(N.getString());
    break;
  case Kind::Array:
    printList(N.elements(), "[]", Print);
    break;
  case Kind::Object:
    printList(N.entries(), "{}", [&](Entry E) {
      OS.write_escaped(E.name(), /*UseHexEscapes=*/true) << ": ";
      print(E.Value);
    });
    break;
  case Kind::Function:
    OS << "fn";
    if (NextCallee)
      OS << (*NextCallee)++;
    break;
  case Kind::Merge:
    printList(MergeNode(N).Operands, "merge()", Print);
    break;
  default:
    OS << '<' << describe(N) << '>';
  }
}

void tony::printBriefly(raw_ostream &OS, Node Value) {
  BriefPrinter(OS, std::nullopt).print(Value);
}

static void printValue(raw_ostream &OS, const OpFunction &F, Operand O,
                       SmallVectorImpl<Node> &Callees) {
  if (O.isRegister()) {
    OS << 'r' << O.index();
    return;
  }
  BriefPrinter(OS, Callees.size()).print(F.constant(O));
  forEachFunction(F.constant(O),
                  [&](Node Callee) { Callees.push_back(Callee); });
}

static void printPlace(raw_ostream &OS, const OpFunction &F,
                       ArrayRef<Operand> Keys) {
  OS << ", @";
  for (Operand Key : Keys) {
    if (Key.isRegister())
      OS << "[r" << Key.index() << ']';
    else if (F.constant(Key).isString())
      (OS << '.').write_escaped(F.constant(Key).getString());
    else
      OS << '[' << F.constant(Key).getInt() << ']';
  }
}

/// A .tbc file may hold any number here, so one that has no name is shown as it
/// is.
static void printImmediate(raw_ostream &OS, Opcode Code, uint32_t Value) {
  static constexpr StringRef OfNames[] = {"null", "warn", "error"},
                             OfKeys[] = {"null", "error", "optional"};
  ArrayRef<StringRef> Words;
  if (Code == Opcode::EnvGet || Code == Opcode::EnvSlot)
    Words = OfNames;
  else if (Code == Opcode::Field || Code == Opcode::Index)
    Words = OfKeys;
  if (Code == Opcode::MatchKind)
    OS << describe(Kind(Value)).substr(describe(Kind(Value)).find(' ') + 1);
  else if (Value < Words.size())
    OS << Words[Value];
  else
    OS << Value;
}

static void printOp(raw_ostream &OS, const OpFunction &F, const Op &O,
                    const PrintContext &Context,
                    SmallVectorImpl<Node> &Callees) {
  const OpcodeInfo &Info = O.info();
  bool HasPlace = Info.Roles.back() == '@';
  size_t Count = HasPlace ? Info.fixedOperands() : O.Operands.size();
  OS << "  " << llvm::left_justify(Info.Mnemonic, 12);
  llvm::ListSeparator Comma;
  for (size_t I = 0; I != Count; ++I) {
    Operand Next = O.Operands[I];
    OS << Comma;
    if (Next.form() == Operand::Label)
      OS << ".L" << Next.index();
    else if (Next.form() != Operand::Immediate)
      printValue(OS, F, Next, Callees);
    else if (Info.roleOf(I) == 'n')
      OS << Context.Natives.natives()[Next.index()].spelling();
    else if (Info.roleOf(I) == 's')
      (OS << 's' << Next.index() << ':')
          .write_escaped(Context.Slots.names()[Next.index()]);
    else
      printImmediate(OS << Info.nameOf(I).lower() << '=', O.Code, Next.index());
  }
  if (Count != O.Operands.size())
    printPlace(OS, F, ArrayRef<Operand>(O.Operands).drop_front(Count));
}

static void printLine(raw_ostream &OS, StringRef Text, StringRef Comment) {
  constexpr size_t CommentColumn = 52;
  if (Comment.empty())
    OS << Text << '\n';
  else
    OS << llvm::left_justify(Text, CommentColumn) << " ; " << Comment << '\n';
}

static std::string describeEffects(EffectSet Effects) {
  std::string Text;
  for (Effect E : AllEffects)
    if (Effects & E)
      Text += ((Text.empty() ? "  effects: " : ", ") + nameOf(E)).str();
  return Text;
}

void tony::printFunction(raw_ostream &OS, const OpFunction &F,
                         const Twine &Name, const PrintContext &Context,
                         bool WithCallees) {
  checkStack();
  std::string Line = ("func " + Name + "(").str();
  for (size_t I = 0; I != F.NumParameters; ++I)
    Line += (I ? ", r" : "r") + std::to_string(I);
  printLine(OS, Line + ")",
            Context.Sources.describe(F.Loc) + describeEffects(F.Effects));

  SmallVector<Node> Callees;
  const SourceFile *File = Context.Sources.fileOf(F.Loc);
  for (const Op &O : F.Ops) {
    if (O.Code == Opcode::Label) {
      OS << ".L" << O.Operands[0].index() << ":\n";
      continue;
    }
    Line.clear();
    llvm::raw_string_ostream LineOS(Line);
    printOp(LineOS, F, O, Context, Callees);
    std::string Comment = Context.Sources.describe(O.Range.Loc);
    if (File && File->contains(O.Range.Loc))
      Comment.erase(0, File->Name.size() + 1);
    if (O.Code == Opcode::Call || O.Code == Opcode::Operator)
      Comment += describeEffects(
          Context.Natives.natives()[O.as<ops::Call>().Native.index()].Effects);
    printLine(OS, LineOS.str(), Comment);
  }
  OS << '\n';
  for (size_t I = 0; WithCallees && I != Callees.size(); ++I)
    printFunction(OS, decodeFunction(Callees[I]), Name + ".fn" + Twine(I),
                  Context, true);
}
