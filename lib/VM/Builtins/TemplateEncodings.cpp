//===- TemplateEncodings.cpp - JSON, YAML, Base64 and digests in templates ===//

#include "Shared.h"
#include "tony/Emit/Scalar.h"
#include "tony/Parse/Literals.h"
#include "tony/VM/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SHA1.h"
#include "llvm/Support/SHA256.h"

#include <cmath>

using namespace tony;
using namespace tony::builtins;

template <bool Indent, bool EscapeHTML>
static Node writeJSON(Machine &M, Arguments Args) {
  return toJSON(M, Args[0], {.Indent = Indent, .EscapeHTML = EscapeHTML});
}

static Node readJSONOrWarn(Machine &M, Arguments Args) {
  Node Value = tryFromJSON(M, Args[0].getString());
  if (Value.isAbsent())
    warnOnce(M, "the string is not one JSON value, so the result is nil");
  return orNull(Value);
}

namespace {
/// Lays YAML out as Helm's `toYaml` does, which is not how tonyc writes it.
class HelmPrinter {
public:
  explicit HelmPrinter(Machine &M) : M(M) {}

  /// Prints \p Value from the current column. Its later lines have \p Indent.
  void print(Node Value, size_t Indent);

  std::string Out;

private:
  void newLine(size_t Indent) {
    M.checkStringSize(Out.size() + Indent);
    Out += '\n';
    Out.append(Indent, ' ');
  }
  void printEntries(Node Object, size_t Indent);
  void printString(StringRef Text, size_t Indent, bool IsKey);
  void printBlock(StringRef Text, size_t Indent);

  Machine &M;
};
} // namespace

/// Whether some YAML reader would take \p Text, unquoted, for no string.
static bool readsAsAnotherKind(Machine &M, StringRef Text) {
  return Text.size() <= 400 &&
         searchRegex(
             M,
             R"(^(|~|null|Null|NULL|[yYnN]|yes|Yes|YES|no|No|NO|on|On|ON|)"
             R"(off|Off|OFF|true|True|TRUE|false|False|FALSE|<<|\.(nan|NaN|NAN)|)"
             R"([-+]?(\.(inf|Inf|INF)|0[xX][0-9a-fA-F_]+|0[oObB][0-9_]+|)"
             R"((\.[0-9][0-9_]*|[0-9][0-9_]*(\.[0-9_]*)?)([eE][-+]?[0-9]+)?|)"
             R"([0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?)|)"
             R"(\d{4}-\d\d?-\d\d?([Tt ]\d\d?:\d\d?:\d\d?(\.\d*)?(Z|[-+]\d\d:\d\d)?)?)$)",
             Text);
}

/// Whether \p Text can be written only in double quotes.
static bool needsEscapes(StringRef Text) {
  if (Text.contains(" \n") || (Text.contains('\n') && Text.back() == ' '))
    return true;
  for (; !Text.empty(); Text = Text.drop_front(firstCharacter(Text).Size))
    if (char32_t C = firstCharacter(Text).Code;
        (C < ' ' && C != '\n') || (C >= 0x7F && C < 0xA0) || C == 0x2028 ||
        C == 0x2029 || C == 0xFEFF || C == 0xFFFE || C == 0xFFFF)
      return true;
  return false;
}

static bool canBePlain(StringRef Text) {
  bool OpensEntry = StringRef("-?:").contains(Text[0]) &&
                    (Text.size() == 1 || Text[1] == ' ');
  return !OpensEntry && !StringRef(" #,[]{}&*!|>'\"%@`").contains(Text[0]) &&
         !startsWith(Text, "---") && !startsWith(Text, "...") &&
         Text.back() != ' ' && Text.back() != ':' && !Text.contains(": ") &&
         !Text.contains(" #");
}

void HelmPrinter::printBlock(StringRef Text, size_t Indent) {
  Out += Text[0] == ' ' || Text[0] == '\n' ? "|2" : "|";
  if (!Text.consume_back("\n"))
    Out += '-';
  else if (Text.empty() || Text.back() == '\n')
    Out += '+';
  SmallVector<StringRef> Lines;
  Text.split(Lines, '\n');
  for (StringRef Line : Lines) {
    newLine(Line.empty() ? 0 : std::max<size_t>(Indent, 2));
    Out += Line;
  }
}

void HelmPrinter::printString(StringRef Text, size_t Indent, bool IsKey) {
  M.checkStringSize(Out.size() + Text.size());
  bool HasLines = Text.contains('\n');
  if (needsEscapes(Text) || (HasLines && IsKey) || readsAsAnotherKind(M, Text))
    Out += quoteString(Text, Format::YAML);
  else if (HasLines)
    printBlock(Text, Indent);
  else if (canBePlain(Text))
    Out += Text;
  else
    Out += '\'' + replaceText(M, Text, "'", "''", -1).getString().str() + '\'';
}

void HelmPrinter::printEntries(Node Object, size_t Indent) {
  bool First = true;
  for (const Entry &E : sortedEntries(Object)) {
    if (!std::exchange(First, false))
      newLine(Indent);
    printString(E.name(), Indent, /*IsKey=*/true);
    Out += ':';
    Node Value = view(M, E.Value);
    size_t Inner = Value.isArray() ? Indent : Indent + 2;
    if (Value.isContainer() && sizeOf(M, Value))
      newLine(Inner);
    else
      Out += ' ';
    print(Value, Inner);
  }
}

void HelmPrinter::print(Node Value, size_t Indent) {
  Node N = visit(M, Value);
  if (N.isContainer() && !sizeOf(M, N)) {
    Out += N.isArray() ? "[]" : "{}";
  } else if (N.isObject()) {
    printEntries(N, Indent);
  } else if (N.isArray()) {
    for (size_t I = 0; I != N.size(); ++I) {
      if (I)
        newLine(Indent);
      Out += "- ";
      print(N.elements()[I], Indent + 2);
    }
  } else if (Node Scalar = toDocumentValue(M, N); Scalar.isString()) {
    printString(Scalar.getString(), Indent, /*IsKey=*/false);
  } else {
    Out += Scalar.isNull() ? "null" : display(M, Scalar).getString();
  }
}

static Node writeYAML(Machine &M, Arguments Args) {
  HelmPrinter Printer(M);
  Printer.print(Args[0], 0);
  return newString(M, Printer.Out);
}

static Node readYAML(Machine &M, Arguments Args) {
  StringRef Text = Args[0].getString();
  M.chargeSteps(Text.size());
  return orNull(readDocument(M, M.Memory.savePadded(Text), "<text>",
                             FormatChoice::exactly(Format::YAML),
                             /*Secret=*/true, "the text of 'fromYaml'"));
}

template <typename Hash> static Node digest(Machine &M, Arguments Args) {
  StringRef Text = Args[0].getString();
  M.chargeSteps(Text.size() / BytesPerStep);
  return newString(M, llvm::toHex(Hash::hash(llvm::arrayRefFromStringRef(Text)),
                                  /*LowerCase=*/true));
}

void builtins::addTemplateEncodings(Registry &R) {
  static constexpr NativeInfo Functions[] = {
      {"toJson", 1, 1, writeJSON<false, true>},
      {"toJSON", 1, 1, writeJSON<false, true>},
      {"toRawJson", 1, 1, writeJSON<false, false>},
      {"toPrettyJson", 1, 1, writeJSON<true, true>},
      {"fromJson", 1, 1, readJSONOrWarn},
      {"mustFromJson", 1, 1, fromJSON},
      {"toYaml", 1, 1, writeYAML},
      {"fromYaml", 1, 1, readYAML, Impure},
      {"b64enc", 1, 1, toBase64},
      {"b64dec", 1, 1, fromBase64},
      {"sha1sum", 1, 1, digest<llvm::SHA1>},
      {"sha256sum", 1, 1, digest<llvm::SHA256>},
  };
  R.add(Vocabulary::Template, Functions);
  R.add(Vocabulary::Expression,
        NativeInfo{"sha256", 1, 1, digest<llvm::SHA256>});
}
