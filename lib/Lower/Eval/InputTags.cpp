//===- InputTags.cpp - The eval tags that read from outside ---------------===//
//
// The natives for `!file` and `!exec` take, after the operand, its text as it
// was written, which is all that a message may show, and what to make of the
// bytes.
//
//===----------------------------------------------------------------------===//

#include "InputTags.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/VM/Effects.h"
#include "tony/VM/Merge.h"
#include "tony/VM/Text.h"

using namespace tony;

namespace {
enum class ReadAs : uint8_t {
  Text,
  /// Text, with its final newlines.
  RawText,
  /// For `!b64enc`, which takes any bytes.
  Bytes,
  /// For `!tovalue`, with or without an `!eval` to the left.
  Data,
  Code,
};
} // namespace

static Operand callReader(EvalSite &S, StringRef Native, ReadAs Mode) {
  bool IsWritten =
      S.Inner.empty() && S.Source.isString() && !S.Source.has(Node::Data);
  Node Written = IsWritten ? Node::string(S.Source.getString()) : Node::null();
  return S.call(Native, {S.Input, S.B.constant(Written),
                         S.B.constant(Node::integer(int(Mode)))});
}

static std::string quoteWritten(Node Written, StringRef Otherwise) {
  return Written.isString() ? ("'" + Written.getString().trim() + "'").str()
                            : Otherwise.str();
}

/// Warns of the first marker in \p N that is a name of the environment.
static bool warnOfUnscannedMarker(Machine &M, Node N) {
  checkStack();
  if (N.isString() && mayHoldMarkers(N.getString())) {

    auto IsName = [&](StringRef Name) {
      return declares(*M.here().Home, Name);
    };
    if (std::optional<StringRef> Name = findNameMarker(N.getString(), IsName)) {
      M.warn("the file has a marker for '" + *Name +
             "', which stays as text; write '!eval.tovalue.file' to expand it")
          .note(N.loc(), "the marker is here");
      return true;
    }
  }
  for (size_t I = 0; N.isContainer() && I != N.size(); ++I)
    if (warnOfUnscannedMarker(M, childAt(N, I)))
      return true;
  return false;
}

static Node readFileTag(Machine &M, ArrayRef<Node> Args) {
  StringRef Place = textOperand(Args[0], "file");
  std::string Subject = quoteWritten(Args[1], "the operand of '!file'");
  bool IsURL = hasScheme(Place);
  std::string Name = IsURL ? Subject : pathFromRoot(M.root(), Place);
  PaddedText Bytes =
      IsURL ? fetchURL(M, Place, Subject) : readFile(M, Name, Subject);

  auto Mode = ReadAs(Args[2].getInt());
  if (Mode == ReadAs::Bytes)
    return Node::string(Bytes.str());
  if (Mode < ReadAs::Bytes)
    return requireUTF8(Bytes.str(), "the content of " + Subject);
  FormatChoice Choice =
      FormatChoice::forProgram(IsURL ? pathOfURL(Place) : Place);
  Node Document = readDocument(M, Bytes, IsURL ? "<reply>" : Name, Choice,
                               /*Secret=*/false, Subject);
  if (Mode == ReadAs::Data)
    warnOfUnscannedMarker(M, Document);
  return Document.isAbsent() ? Node::null() : Document;
}

static Operand lowerFile(EvalSite &S) {
  ReadAs Mode = S.Outer == "b64enc" ? ReadAs::Bytes : ReadAs::Text;
  if (S.Outer == "tovalue")
    Mode = findLabel(S.Source.tag(), "eval").Text.empty() ? ReadAs::Data
                                                          : ReadAs::Code;
  // Two natives do the same work, so that check-unsafe can tell the effects
  // apart.
  bool IsURL =
      S.Inner.empty() && S.Source.isString() && isHTTPURL(S.Source.getString());
  return callReader(S, IsURL ? "file(url)" : "file", Mode);
}

static Node runExec(Machine &M, ArrayRef<Node> Args) {
  std::string Subject = "the command " + quoteWritten(Args[1], "of '!exec'");
  StringRef Output =
      runCommand(M, shellCommand(textOperand(Args[0], "exec")), Subject).str();
  auto Mode = ReadAs(Args[2].getInt());
  if (Mode == ReadAs::Bytes)
    return Node::string(Output);
  return requireUTF8(Mode == ReadAs::Text ? Output.rtrim('\n') : Output,
                     "the output of " + Subject);
}

static Operand lowerExec(EvalSite &S) {
  ReadAs Mode = S.option({"raw"}).empty() ? ReadAs::Text : ReadAs::RawText;
  return callReader(S, "exec", S.Outer == "b64enc" ? ReadAs::Bytes : Mode);
}

static Node readOSEnv(Machine &M, ArrayRef<Node> Args) {
  StringRef Name = textOperand(Args[0], "osenv").trim();
  StringRef Value =
      M.Memory.save(readVariable(M, Name, "'!osenv'").value_or(""));
  if (Value.empty() && !Args[2].isNull())
    fail("the variable " + Args[2].getString() +
         " is required, but is not set or is empty");
  return Args[1].getBool() ? Node::string(Value)
                           : requireUTF8(Value, "the variable");
}

static Operand lowerOSEnv(EvalSite &S) {
  Node Required;
  if (!S.option({"required"}).empty())
    Required = makeString(
        S.B.M.Memory,
        quoteWritten(S.Inner.empty() ? S.Source : Node(), "of '!osenv'"));
  return S.call("osenv",
                {S.Input, S.B.constant(Node::boolean(S.Outer == "b64enc")),
                 S.B.constant(Required)});
}

void tony::addInputTags(Registry &R) {
  static constexpr NativeInfo File[] = {
      {"file", 3, 3, readFileTag, NativeInfo::ReadsPath},
      {"file(url)", 3, 3, readFileTag, 0, NetEffect},
  };
  static constexpr NativeInfo Exec[] = {{"exec", 3, 3, runExec, 0, ExecEffect}};
  static constexpr NativeInfo OSEnv[] = {
      {"osenv", 3, 3, readOSEnv, 0, OSEnvEffect}};
  static constexpr TagInfo Tags[] = {
      {.Name = "file",
       .Usage = " PATH|URL",
       .Help = "the content of a file, or the body at an http or https URL",
       .Natives = File,
       .LowerEval = lowerFile},
      {.Name = "exec",
       .Usage = "(raw) COMMAND",
       .Help =
           "the output of a shell command, less its final newlines unless raw",
       .MaxArgs = 1,
       .Natives = Exec,
       .LowerEval = lowerExec},
      {.Name = "osenv",
       .Usage = "(required) NAME",
       .Help = "a variable of the process environment, or \"\" unless required",
       .MaxArgs = 1,
       .Natives = OSEnv,
       .LowerEval = lowerOSEnv},
  };

  R.add(Tags);
}
