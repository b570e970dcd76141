//===- HCLReader.cpp - Reading tfvars files -------------------------------===//
//
// The literal part of HCL. Anything that would need Terraform's evaluator, or
// that is a block, is refused and never guessed at.
//
//===----------------------------------------------------------------------===//

#include "tony/IR/NodeBuilder.h"
#include "tony/Parse/Reader.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace tony;

namespace {

class HCLReader {
public:
  HCLReader(Arena &Memory, const SourceFile &File, const Limits &Max)
      : Memory(Memory), Max(Max), File(File), Rest(File.Text) {}

  /// Reads entries up to \p Closer, which is "" at the top of the file.
  Node entries(StringRef Closer);

private:
  Node value();
  Node list();
  Node number();
  Node quoted();
  Node heredoc();
  StringRef name();
  void takeEscape(std::string &Out);
  void takeTextByte(StringRef &Text, std::string &Out) const;
  bool skipBlanks();

  SourceLoc here() const { return File.locOf(Rest.data()); }
  [[noreturn]] void failExpression(SourceLoc At) const {
    fail(At,
         "HCL with expressions is not supported; a value must be a literal");
  }

  Arena &Memory;
  const Limits &Max;
  const SourceFile &File;
  StringRef Rest;
  uint64_t Depth = 0;
};

} // namespace

/// Skips white space and comments. Returns whether a line ended among them.
bool HCLReader::skipBlanks() {
  bool LineEnded = false;
  while (true) {
    StringRef Blanks = Rest.take_while(llvm::isSpace);
    LineEnded |= Blanks.contains('\n');
    Rest = Rest.drop_front(Blanks.size());
    if (startsWith(Rest, "#") || startsWith(Rest, "//")) {
      Rest = Rest.substr(Rest.find('\n'));
    } else if (startsWith(Rest, "/*")) {
      size_t End = Rest.find("*/", 2);
      if (End == StringRef::npos)
        fail({here(), 2}, "this comment is not closed");
      Rest = Rest.drop_front(End + 2);
    } else {
      return LineEnded || Rest.empty();
    }
  }
}

StringRef HCLReader::name() {
  StringRef Name = Rest.take_while([](char C) {
    return llvm::isAlnum(C) || C == '_' || C == '-' || uint8_t(C) >= 0x80;
  });
  Rest = Rest.drop_front(Name.size());
  return Name;
}

Node HCLReader::entries(StringRef Closer) {
  SourceLoc Start = here();
  ObjectBuilder Result;
  for (skipBlanks();
       Closer.empty() ? !Rest.empty() : !Rest.consume_front(Closer);
       skipBlanks()) {
    SourceLoc At = here();
    if (Rest.empty())
      fail(Start, "this object is not closed");
    Node Key = startsWith(Rest, "\"") ? quoted() : Node::string(name(), At);
    if (At == here())
      failExpression(At);
    skipBlanks();
    if (!Rest.consume_front("=") &&
        (Closer.empty() || !Rest.consume_front(":")))
      fail(At, "HCL with blocks or expressions is not supported; write 'name = "
               "value'");
    // In an object the last of two equal keys wins. At the top it is a mistake.
    if (!Closer.empty())
      Result.set(Key, value());
    else if (!Result.insert(Key, value()))
      fail(At, "duplicate key '" + Key.getString() + "'");
    bool LineEnded = skipBlanks();
    if (!Closer.empty() &&
        (Rest.consume_front(",") || startsWith(Rest, Closer)))
      continue;
    if (!LineEnded)
      failExpression(here());
  }
  return Result.finish(Memory, Start);
}

Node HCLReader::list() {
  SourceLoc Start = here();
  SmallVector<Node> Items;
  for (skipBlanks(); !Rest.consume_front("]"); skipBlanks()) {
    if (Rest.empty())
      fail(Start, "this list is not closed");
    Items.push_back(value());
    skipBlanks();
    if (!Rest.consume_front(",") && !startsWith(Rest, "]") && !Rest.empty())
      failExpression(here());
  }
  return makeArray(Memory, Items, Start);
}

Node HCLReader::number() {
  SourceLoc At = here();
  size_t Length = 1;
  while (Length < Rest.size() &&
         (llvm::isAlnum(Rest[Length]) || Rest[Length] == '.' ||
          (StringRef("+-").contains(Rest[Length]) &&
           llvm::toLower(Rest[Length - 1]) == 'e')))
    ++Length;
  StringRef Text = Rest.take_front(Length);
  Rest = Rest.drop_front(Length);
  if (int64_t Whole = 0; !Text.getAsInteger(10, Whole))
    return Node::integer(Whole, At);
  Node Value = tryReadJSONValue(Memory, Text, Max);
  if (!Value.isNumber())
    failExpression(At);
  if (Text.find_first_of(".eE") == StringRef::npos)
    return Node::reference(Kind::BigNumber, Text.data(), Text.size(), At);
  return Value.withLoc(At);
}

/// Copies one byte of a string, or one escaped `${` or `%{`.
void HCLReader::takeTextByte(StringRef &Text, std::string &Out) const {
  if (startsWith(Text, "${") || startsWith(Text, "%{"))
    failExpression(File.locOf(Text.data()));
  bool IsEscape = startsWith(Text, "$${") || startsWith(Text, "%%{");
  Out += IsEscape ? Text.substr(1, 2) : Text.take_front(1);
  Text = Text.drop_front(IsEscape ? 3 : 1);
}

void HCLReader::takeEscape(std::string &Out) {
  SourceLoc At = here();
  char Letter = Rest.size() > 1 ? Rest[1] : ' ';
  Rest = Rest.substr(2);
  if (size_t Which = StringRef("nrt\"\\").find(Letter);
      Which != StringRef::npos) {
    Out += "\n\r\t\"\\"[Which];
    return;
  }
  size_t Digits = Letter == 'u' ? 4 : 8;
  unsigned Code = 0;
  char Bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT], *End = Bytes;
  if (llvm::toLower(Letter) != 'u' ||
      Rest.take_front(Digits).getAsInteger(16, Code) ||
      !llvm::ConvertCodePointToUTF8(Code, End))
    fail({At, 2}, "this is no escape of HCL");
  Out.append(Bytes, End);
  Rest = Rest.substr(Digits);
}

Node HCLReader::quoted() {
  SourceLoc Start = here();
  std::string Text;
  Rest = Rest.drop_front();
  while (!Rest.consume_front("\"")) {
    if (Rest.empty() || Rest[0] == '\n')
      fail({Start, 1}, "this string is not closed");
    if (Rest[0] == '\\')
      takeEscape(Text);
    else
      takeTextByte(Rest, Text);
  }
  return makeString(Memory, Text, Start);
}

Node HCLReader::heredoc() {
  SourceLoc Start = here();
  Rest = Rest.drop_front(2);
  bool Indented = Rest.consume_front("-");
  StringRef Delimiter = name();
  if (Delimiter.empty() || !Rest.consume_front("\n"))
    fail({Start, 2}, "a heredoc starts with '<<NAME' and a new line");

  SmallVector<StringRef> Lines;
  size_t Margin = Indented ? StringRef::npos : 0;
  while (true) {
    if (Rest.empty())
      fail({Start, 2}, "this heredoc is not closed");
    StringRef Line = Rest.take_front(Rest.find('\n'));
    Rest = Rest.drop_front(Line.size());
    if (Line.trim() == Delimiter)
      break;
    Rest.consume_front("\n");
    Lines.push_back(Line);
    Margin = std::min(Margin, Line.find_first_not_of(" \t"));
  }
  std::string Text;
  for (StringRef Line : Lines) {
    for (Line = Line.trim().empty() ? Line : Line.substr(Margin);
         !Line.empty();)
      takeTextByte(Line, Text);
    Text += '\n';
  }
  return makeString(Memory, Text, Start);
}

Node HCLReader::value() {
  skipBlanks();
  SourceLoc At = here();
  if (Rest.empty())
    fail(At, "a value is missing here");
  if (startsWith(Rest, "\""))
    return quoted();
  if (startsWith(Rest, "<<"))
    return heredoc();
  if (llvm::isDigit(Rest[0]) || Rest[0] == '-')
    return number();
  if (char Opener = Rest[0]; Opener == '[' || Opener == '{') {
    checkStack();
    if (++Depth >= Max.Depth)
      fail({At, 1}, "nesting is more than " + Twine(Max.Depth) +
                        " deep; -max-depth raises the limit");
    Rest = Rest.drop_front();
    Node Container = Opener == '[' ? list() : entries("}");
    --Depth;
    return Container.withLoc(At);
  }
  StringRef Word = name();
  if (Word != "true" && Word != "false" && Word != "null")
    failExpression(At);
  return Word == "null" ? Node::null(At) : Node::boolean(Word == "true", At);
}

Node tony::readHCL(Arena &Memory, const SourceFile &File, const Limits &Max) {
  return HCLReader(Memory, File, Max).entries("");
}
