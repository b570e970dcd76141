//===- PathSyntax.cpp - Reading and writing paths -------------------------===//

#include "tony/IR/Diagnostic.h"
#include "tony/IR/Path.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace tony;

[[noreturn]] static void failMalformed(const Twine &Reason) {
  fail("malformed path: " + Reason);
}

static bool startsWithOneOf(StringRef Text, StringRef Characters) {
  return !Text.empty() && Characters.contains(Text.front());
}

static std::string takeSingleQuoted(StringRef &Rest) {
  std::string Name;
  for (size_t I = 1; I < Rest.size(); ++I) {
    if (Rest[I] == '\'') {
      Rest = Rest.substr(I + 1);
      return Name;
    }
    if (Rest[I] == '\\' && startsWithOneOf(Rest.substr(I + 1), "'\\"))
      ++I;
    Name += Rest[I];
  }
  failMalformed("a quote is not closed");
}

/// JSON's one-letter escapes, and what each stands for.
static constexpr StringLiteral EscapeLetters = "bfnrt\"\\/";
static constexpr StringLiteral EscapedBytes = "\b\f\n\r\t\"\\/";

/// Takes a run of `\uXXXX`, in which two may make one character.
static std::string takeCodeUnits(StringRef &Rest) {
  SmallVector<llvm::UTF16> Units;
  for (; Rest.consume_front("\\u"); Rest = Rest.substr(4))
    if (Rest.take_front(4).getAsInteger(16, Units.emplace_back()))
      failMalformed("'\\u' needs four hexadecimal digits");
  std::string Text(3 * Units.size(), '\0');
  const llvm::UTF16 *From = Units.begin();
  auto *First = reinterpret_cast<llvm::UTF8 *>(Text.data()), *To = First;
  if (llvm::ConvertUTF16toUTF8(&From, Units.end(), &To, First + Text.size(),
                               llvm::strictConversion) != llvm::conversionOK)
    failMalformed("an escape is half of a surrogate pair");
  Text.resize(To - First);
  return Text;
}

static std::string takeDoubleQuoted(StringRef &Rest) {
  std::string Name;
  for (Rest = Rest.drop_front(); !Rest.consume_front("\"");) {
    if (Rest.size() < 2)
      failMalformed("a quote is not closed");
    if (startsWith(Rest, "\\u")) {
      Name += takeCodeUnits(Rest);
      continue;
    }
    bool IsEscape = Rest.consume_front("\\");
    if (IsEscape && !EscapeLetters.contains(Rest[0]))
      failMalformed("double quotes take only JSON's escapes");
    Name += IsEscape ? EscapedBytes[EscapeLetters.find(Rest[0])] : Rest[0];
    Rest = Rest.drop_front();
  }
  return Name;
}

/// Takes a quoted name, or a bare one that runs up to one of \p Stops.
static std::string takeName(StringRef &Rest, StringRef Stops) {
  if (startsWith(Rest, "'"))
    return takeSingleQuoted(Rest);
  if (startsWith(Rest, "\""))
    return takeDoubleQuoted(Rest);
  StringRef Name = Rest.substr(0, Rest.find_first_of(Stops));
  if (Name.empty())
    failMalformed("a name is missing");
  Rest = Rest.substr(Name.size());
  return Name.str();
}

static PathStep takeField(StringRef &Rest) {
  bool IsStar = startsWith(Rest, "*");
  std::string Name = takeName(Rest, ".[{(");
  if (IsStar && Name == "*")
    return {PathStep::AllValues};
  return {PathStep::Field, std::move(Name)};
}

/// Takes `3]` or `*]`, or the same with another closing bracket.
static PathStep takePosition(StringRef &Rest, StringRef Close,
                             PathStep::Form One, PathStep::Form All) {
  PathStep Step{All};
  if (!Rest.consume_front("*")) {
    StringRef Digits = Rest.take_while(llvm::isDigit);
    if (Digits.empty())
      failMalformed("a position is '*' or digits with no sign");
    // A position too large to hold is past the end of anything.
    if (Digits.getAsInteger(10, Step.Position))
      Step.Position = UINT64_MAX;
    Step.Kind = One;
    if (One == PathStep::IntKey)
      Step.Name = std::to_string(Step.Position);
    Rest = Rest.substr(Digits.size());
  }
  if (!Rest.consume_front(Close))
    failMalformed("expected '" + Close + "'");
  return Step;
}

static PathStep takeStep(StringRef &Rest, bool DotIsOptional) {
  if (Rest.consume_front(".."))
    return {PathStep::Descendants};
  if (DotIsOptional && startsWithOneOf(Rest.substr(1), "[{("))
    Rest.consume_front(".");
  if (Rest.consume_front("["))
    return takePosition(Rest, "]", PathStep::Index, PathStep::AllElements);
  if (Rest.consume_front("{"))
    return takePosition(Rest, "}", PathStep::IntKey, PathStep::AllIntKeys);
  if (Rest.consume_front("(")) {
    PathStep Step{PathStep::Keyed, takeName(Rest, ")")};
    if (!Rest.consume_front(")"))
      failMalformed("expected ')'");
    return Step;
  }
  if (!Rest.consume_front(".") && !DotIsOptional)
    failMalformed("expected '.', '[', '{' or '(' between two steps");
  return takeField(Rest);
}

/// These three take one key off the front of \p Rest, or leave it as it is.
static std::optional<std::string> takeSettingKey(StringRef &Rest,
                                                 bool IsFirst) {
  StringRef Text = Rest;
  if (!IsFirst && !Text.consume_front("."))
    return std::nullopt;
  bool IsQuoted = startsWithOneOf(Text, "\"'");
  size_t End = IsQuoted ? Text.find(Text[0], 1) : Text.find_first_of(".[");
  StringRef Key = Text.slice(IsQuoted, End);
  if (Key.empty() || (IsQuoted && End == StringRef::npos))
    return std::nullopt;
  Rest = Text.substr(Key.size() + 2 * IsQuoted);
  return Key.str();
}

static std::optional<std::string> takePointerKey(StringRef &Rest) {
  if (!startsWith(Rest, "/"))
    return std::nullopt;
  std::string Key;
  size_t I = 1;
  for (; I != Rest.size() && Rest[I] != '/'; ++I) {
    if (Rest[I] != '~')
      Key += Rest[I];
    else if (startsWithOneOf(Rest.substr(++I), "01"))
      Key += Rest[I] == '0' ? '~' : '/';
    else
      return std::nullopt;
  }
  Rest = Rest.substr(I);
  return Key;
}

static std::optional<std::string> takeQueryKey(StringRef &Rest) {
  StringRef Text = Rest;
  bool HasDot = Text.consume_front("."), HasBracket = Text.consume_front("[");
  if (!HasDot && !HasBracket)
    return std::nullopt;
  Text = HasBracket ? Text.ltrim() : Text;
  std::string Key;
  if (startsWith(Text, "\"")) {
    Key = takeDoubleQuoted(Text);
  } else {
    Key = Text.take_front(Text.find("//"))
              .take_until([](char C) {
                return llvm::isSpace(C) ||
                       StringRef(".[](){}|+,:;=<>!*?\"'").contains(C);
              })
              .str();
    int64_t Position = 0;
    if (Key.empty() ||
        (HasBracket && StringRef(Key).getAsInteger(10, Position)))
      return std::nullopt;
    Text = Text.drop_front(Key.size());
  }
  if (HasBracket && !(Text = Text.ltrim()).consume_front("]"))
    return std::nullopt;
  Rest = Text;
  return Key;
}

Path Path::take(StringRef &Text, PathSyntax Syntax) {
  Path Result;
  while (!Text.empty()) {
    bool IsFirst = Result.Steps.empty();
    if (Syntax == PathSyntax::Tony) {
      Result.Steps.push_back(takeStep(Text, /*DotIsOptional=*/IsFirst ||
                                                Result.Steps.back().Kind ==
                                                    PathStep::Descendants));
      continue;
    }
    std::optional<std::string> Key =
        Syntax == PathSyntax::Keys      ? takeSettingKey(Text, IsFirst)
        : Syntax == PathSyntax::Pointer ? takePointerKey(Text)
                                        : takeQueryKey(Text);
    if (!Key)
      break;
    Result.Steps.push_back({PathStep::Field, std::move(*Key)});
  }
  return Result;
}

Path Path::parse(StringRef Text, PathSyntax Syntax) {
  if (Syntax == PathSyntax::Tony) {
    if (Text == "$" || Text == "$*" ||
        startsWithOneOf(Text.substr(1), ".[{('\""))
      Text.consume_front("$");
    if (Text == ".")
      return {};
  }
  Path Result = take(Text, Syntax);
  if (!Text.empty())
    failMalformed("a key is empty or is not closed");
  return Result;
}

static void appendQuoted(std::string &Out, StringRef Name, char Quote) {
  Out += Quote;
  for (char C : Name) {
    if (C == Quote || C == '\\')
      Out += {'\\', C};
    else if (Quote == '\'' || uint8_t(C) >= ' ')
      Out += C;
    else if (size_t I = EscapedBytes.find(C); I != StringRef::npos)
      Out += {'\\', EscapeLetters[I]};
    else
      Out += "\\u00" + llvm::toHex(StringRef(&C, 1), /*LowerCase=*/true);
  }
  Out += Quote;
}

static std::string formatSteps(std::string Out, ArrayRef<Node> Keys, char Quote,
                               bool (*CanBeBare)(StringRef)) {
  for (Node Key : Keys) {
    if (Key.isInt()) {
      Out += "[" + std::to_string(Key.getInt()) + "]";
      continue;
    }
    StringRef Name = Key.getString();
    if (Key.has(Node::IntKey)) {
      Out += ("{" + Name + "}").str();
      continue;
    }
    if (!Out.empty())
      Out += '.';
    if (!Name.empty() && CanBeBare(Name))
      Out += Name;
    else
      appendQuoted(Out, Name, Quote);
  }
  return Out;
}

std::string tony::formatPath(ArrayRef<Node> Keys) {
  return formatSteps("", Keys, '"', [](StringRef Name) {
    return llvm::all_of(
        Name, [](char C) { return llvm::isAlnum(C) || C == '_' || C == '-'; });
  });
}

std::string tony::formatRootedPath(ArrayRef<Node> Keys) {
  return formatSteps("$", Keys, '\'', [](StringRef Name) {
    return Name.find_first_of("'.*$[]({") == StringRef::npos && Name[0] != '"';
  });
}
