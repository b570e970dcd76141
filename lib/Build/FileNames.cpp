//===- FileNames.cpp - The file name of each document ---------------------===//

#include "tony/Build/FileNames.h"
#include "tony/Emit/Writer.h"
#include "tony/IR/Diagnostic.h"
#include "tony/IR/Limits.h"
#include "tony/IR/Tag.h"

using namespace tony;

NamePattern tony::parseNamePattern(StringRef Text, bool MayQuote) {
  static constexpr StringRef Words[] = {"name", "kind", "namespace"};
  SmallVector<StringRef> Parts;
  Text.split(Parts, '-');
  NamePattern Pattern;
  for (StringRef Part : Parts) {
    const StringRef *Word = llvm::find(Words, Part);
    if (Word == std::end(Words))
      fail(
          "a pattern for file names is name, kind or namespace, joined by '-'" +
          (MayQuote ? ", not '" + Part.str() + "'" + didYouMean(Part, Words)
                    : ""));
    Pattern.push_back(NamePart(Word - Words));
  }
  return Pattern;
}

std::string tony::makeNameSafe(StringRef Name) {
  constexpr size_t MostBytes = 200;
  std::string Safe(Name.size() - Name.ltrim('.').size(), '_');
  Name = Name.ltrim('.');
  for (size_t I = 0; I != Name.size(); ++I) {
    uint8_t Byte = Name[I];
    // U+0080 to U+009F are control characters of two bytes.
    bool IsWideControl =
        Byte == 0xC2 && I + 1 != Name.size() && uint8_t(Name[I + 1]) < 0xA0;
    I += IsWideControl;
    Safe += IsWideControl || Byte < 0x20 || Byte == 0x7F || Byte == '/' ||
                    Byte == '\\'
                ? '_'
                : char(Byte);
  }
  size_t Size = std::min(Safe.size(), MostBytes);
  while (Size != Safe.size() && (Safe[Size] & 0xC0) == 0x80)
    --Size;
  return Safe.substr(0, Size);
}

static StringRef textField(Node Object, StringRef Key,
                           StringRef Otherwise = "") {
  Node Value = Object.lookup(Key);
  return Value.isString() && !Value.empty() ? Value.getString() : Otherwise;
}

std::string FileNamer::describe(Node Document) const {
  checkStack();
  if (Document.isArray())
    return Document.empty() ? "arr" : "arr-" + describe(Document.elements()[0]);
  if (Document.isString())
    return "str";
  if (!Document.isObject()) {
    std::string Text = writeToString(Document.bare(), {Format::YAML});
    Text.pop_back();
    return Document.isNumber() ? "num-" + Text : Text;
  }

  StringRef Kind = textField(Document, "kind"),
            Name = textField(Document, "name");
  bool UsesPattern = !Kind.empty() && !Naming.Pattern.empty();
  if (!UsesPattern && !Name.empty()) {
    StringRef Type = textField(Document, "type");
    return Type.empty() ? Name.str() : (Type + "-" + Name).str();
  }
  Node Metadata = Document.lookup("metadata");
  std::string Parts[] = {textField(Metadata, "name", "obj").str(), Kind.lower(),
                         textField(Metadata, "namespace", "default").str()};
  std::string Joined;
  for (NamePart Part : UsesPattern ? Naming.Pattern
                                   : NamePattern{NamePart::Name, NamePart::Kind,
                                                 NamePart::Namespace})
    Joined += Parts[size_t(Part)] + "-";
  Joined.pop_back();
  return Joined;
}

/// Returns the name that `!filename` gives \p Document, or "".
static std::string givenName(Node Document) {
  Label Given = findLabel(Document.tag(), "filename");
  if (Given.Text.empty())
    return "";
  SmallVector<StringRef, 2> Args = Given.arguments();
  if (Args.size() != 1 || startsWith(Args[0], "/"))
    fail(Document.tagRange(),
         "'!filename' takes one argument, a path inside the output folder");
  SmallVector<StringRef> Steps;
  Args[0].split(Steps, '/');
  std::string Name;
  for (StringRef Step : Steps) {
    if (Step == ".." || Step.contains('\0'))
      fail(Document.tagRange(),
           "the name in '!filename' must stay inside the output folder");
    if (!Step.empty() && Step != ".")
      Name += (Name.empty() ? "" : "/") + Step.str();
  }
  if (Name.empty())
    fail(Document.tagRange(), "the name in '!filename' is empty");
  return Name;
}

std::string FileNamer::nameFor(Node Document) {
  std::string Base = givenName(Document);
  if (Base.empty())
    Base = makeNameSafe(describe(Document));
  auto [First, IsNew] = Taken.try_emplace(Base, 0);
  size_t &Number = First->second;
  std::string Name = Base;
  while (!IsNew) {
    Name = Base + "-" + std::to_string(++Number);
    IsNew = Taken.try_emplace(Name, 0).second;
  }
  return Name + Naming.Suffix;
}
