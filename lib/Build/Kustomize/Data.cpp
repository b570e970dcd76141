//===- Data.cpp - Documents as kustomize reads them -----------------------===//

#include "Data.h"

#include "tony/IR/NodeUtils.h"
#include "tony/Parse/Reader.h"
#include "tony/Parse/Spelling.h"
#include "tony/VM/DataOps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

using namespace tony;
using namespace tony::kustomize;

static void spliceInto(ObjectBuilder &Into, Node Merged) {
  if (Merged.isArray())
    for (Node Part : Merged.elements())
      spliceInto(Into, Part);
  else if (!Merged.isObject())
    fail(Merged.loc(), "'<<' takes a mapping or a list of mappings");
  else
    for (Entry E : Merged.entries())
      Into.insert(E.Key, E.Value);
}

Node kustomize::withoutTags(Arena &A, Node N) {
  if (!N.has(Node::HasTags))
    return N;
  if (N.hasTag() && !N.isContainer())
    return Node::string(textOf(A, N), N.loc());
  N = mapChildren(A, N.bare(),
                  [&](Node Child, size_t) { return withoutTags(A, Child); });
  if (!N.has(Node::HasTags))
    return N;
  ObjectBuilder Flat;
  for (Entry E : N.entries())
    if (E.isMerge())
      spliceInto(Flat, E.Value);
    else
      Flat.set(E.Key, E.Value);
  return Flat.finish(A, N.loc());
}

/// Returns the time that \p Text spells in YAML, as RFC 3339 has it, or "".
static std::string readTimestamp(StringRef Text) {
  unsigned Year = 0, Month = 0, Day = 0, Hour = 0, Minute = 0, Second = 0;
  auto Take = [&](StringRef Before, unsigned &Part, unsigned Most) {
    size_t Size = Text.size() - Before.size();
    return Text.consume_front(Before) && !Text.consumeInteger(10, Part) &&
           Size - Text.size() <= (Before.empty() && Most > 99 ? 4 : 2) &&
           Part <= Most;
  };
  if (Text.find('-') != 4 || !Take("", Year, 9999) || !Take("-", Month, 12) ||
      !Take("-", Day, 31) || !Month || !Day)
    return "";
  StringRef Fraction, Zone = "Z";
  if (!Text.empty()) {
    bool HasZone = Text.consume_front("T") || Text.consume_front("t");
    if (!Take(HasZone ? "" : " ", Hour, 23) || !Take(":", Minute, 59) ||
        !Take(":", Second, 59))
      return "";
    if (startsWith(Text, "."))
      Fraction = Text.take_front(Text.find_first_not_of("0123456789", 1));
    Text = Text.drop_front(Fraction.size());
    bool IsOffset = Text.size() == 6 && Text.find_first_of("+-") == 0;
    if (HasZone ? Text != "Z" && !IsOffset : !Text.empty())
      return "";
    if (IsOffset && Text.drop_front() != "00:00")
      Zone = Text;
  }
  std::string Time;
  llvm::raw_string_ostream(Time)
      << llvm::format("%04u-%02u-%02uT%02u:%02u:%02u", Year, Month, Day, Hour,
                      Minute, Second)
      << Fraction.rtrim('0').rtrim('.') << Zone;
  return Time;
}

/// Reads the numbers that only YAML 1.1 has, such as `1_000` and `0b11`.
static Node readOlderNumber(StringRef Text, SourceLoc Loc) {
  std::string Digits = Text.str();
  llvm::erase_if(Digits, [](char C) { return C == '_'; });
  StringRef Bare = StringRef(Digits).drop_front(Digits[0] == '+');
  if (int64_t Value = 0; !Bare.getAsInteger(0, Value))
    return Node::integer(Value, Loc);
  if (double Value = 0;
      Text.contains('_') && isJSONNumber(Bare) && !Bare.getAsDouble(Value))
    return Node::real(Value, Loc);
  return Node::absent();
}

static Node respell(Arena &A, Node N) {
  if (N.isContainer())
    return mapRarely(A, N, [&](Node Child) {
      return isOrdinaryWord(Child) ? Child : respell(A, Child);
    });
  if (!N.has(Node::Plain))
    return N;
  if (!N.isString()) {
    // Parsers disagree about such spellings as `1e3`, `0o7` and `08`.
    Node Spelling = N.get(Node::Attachment::Spelling);
    if (!N.isNumber() || !Spelling.isString())
      return N;
    StringRef Text = Spelling.getString();
    bool IsDoubtful = N.isInt()
                          ? Text.contains('o') ||
                                (Text[0] == '0' && !Text.contains('x') &&
                                 Text.find_first_of("89") != StringRef::npos)
                          : Text.find_first_of("eE") != StringRef::npos;
    return IsDoubtful ? N.bare().without(Node::Plain) : N;
  }
  StringRef Text = N.getString();
  bool StartsLikeNumber = !Text.empty() && (llvm::isDigit(Text[0]) ||
                                            Text[0] == '-' || Text[0] == '+');
  if ((!StartsLikeNumber && Text.size() > 3) || isBareInYAML(Text))
    return N;
  if (StartsLikeNumber) {
    if (Node Number = readOlderNumber(Text, N.loc()); !Number.isAbsent())
      return Number;
    if (std::string Time = readTimestamp(Text); !Time.empty())
      return makeString(A, Time, N.loc());
  }
  // Only YAML 1.1 takes `off`, `=` or `1:30` for something other than a string.
  bool NeedsQuotes =
      k8s::readBoolean(N) || Text == "=" || Text == "<<" ||
      (StartsLikeNumber &&
       Text.find_first_not_of("0123456789+-_.: TtZ") == StringRef::npos);
  return NeedsQuotes ? Node::string(Text, N.loc()) : N;
}

Node kustomize::asData(Arena &A, Node N) {
  return respell(A, withoutTags(A, N));
}

Node kustomize::readPlainScalar(Machine &M, StringRef Text, SourceLoc Loc) {
  if (Text.empty() || isStringInYAML(Text))
    return respell(M.Memory, Node::string(Text, Loc, Node::Plain));
  ReadOptions Options{M.Run.Max};
  SourceManager Scratch;
  Reader Scalar(Scratch, M.Memory, M.Warnings, Options);
  return respell(M.Memory,
                 Scalar.readOne(Scalar.open("", M.Memory.savePadded(Text)),
                                FormatChoice::exactly(Format::YAML)))
      .withLoc(Loc);
}

static void addObjects(Arena &A, Node Document, bool ArePatches,
                       std::vector<Node> &Objects) {
  checkStack();
  if (k8s::isNothing(Document) || (Document.isObject() && Document.empty()))
    return;
  if (!Document.isObject())
    fail(Document.loc(),
         "a Kubernetes object is a mapping, not " + describe(Document));
  Identity Id = k8s::identityOf(A, Document);
  if (Id.Type.Kind.empty())
    fail(Document.loc(), "this object has no 'kind'");
  bool IsList = endsWith(Id.Type.Kind, "List");
  if (Node Items = Document.lookup("items"); IsList && !Items.isAbsent()) {
    if (!Items.isArray() && !Items.isNull())
      fail(Items.loc(), "'items' takes a list, not " + describe(Items));
    for (size_t I = 0; Items.isArray() && I != Items.size(); ++I)
      addObjects(A, Items.elements()[I], ArePatches, Objects);
    return;
  }
  if (Id.Name.empty() && !IsList)
    fail(Document.loc(), "this object has no 'metadata.name'");
  // An annotation is a string, however it is spelled.
  if (Node Notes = Document.lookup("metadata").lookup("annotations");
      Notes.isObject() && !ArePatches)
    if (Node Strings = asStrings(A, Notes); !Strings.isSame(Notes))
      Document = k8s::withMetadata(A, Document, "annotations", Strings);
  Objects.push_back(respell(A, Document));
}

std::vector<Node> kustomize::objectsIn(Arena &A, ArrayRef<Node> Documents,
                                       bool ArePatches) {
  std::vector<Node> Objects;
  for (Node Document : Documents)
    addObjects(A, withoutTags(A, Document), ArePatches, Objects);
  return Objects;
}

Node kustomize::asStrings(Arena &A, Node Mapping) {
  if (!Mapping.isObject())
    return makeObject(A, {});
  return mapChildren(
      A, k8s::withStringKeys(A, Mapping), [&](Node Value, size_t) {
        bool StaysString =
            Value.isString() &&
            (!Value.has(Node::Plain) || respell(A, Value).isSame(Value));
        return StaysString
                   ? Value
                   : Node::string(Value.isContainer() ? "" : textOf(A, Value),
                                  Value.loc());
      });
}

Node kustomize::withMark(Arena &A, Node Object, StringRef Section,
                         StringRef Key, Node Value) {
  return k8s::withMetadata(
      A, Object, Section,
      withField(A, Object.lookup("metadata").lookup(Section), Key, Value));
}
