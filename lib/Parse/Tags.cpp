//===- Tags.cpp - What a reader does with a tag ---------------------------===//
//===//

#include "Tags.h"
#include "Scalars.h"
#include "tony/IR/Tag.h"

#include "llvm/ADT/StringSwitch.h"

using namespace tony;

/// The kind that one of YAML's seven core tags asks for, or else Absent.
static Kind coreKind(StringRef Tag) {
  if (!Tag.consume_front("!") &&
      !(Tag.consume_front("<tag:yaml.org,2002:") && Tag.consume_back(">")))
    return Kind::Absent;
  return llvm::StringSwitch<Kind>(Tag)
      .Case("str", Kind::String)
      .Case("int", Kind::Int)
      .Case("float", Kind::Float)
      .Case("bool", Kind::Bool)
      .Case("null", Kind::Null)
      .Case("map", Kind::Object)
      .Case("seq", Kind::Array)
      .Default(Kind::Absent);
}

bool WrittenTag::setsScalarKind() const {
  return Text.empty() || coreKind(Text) <= Kind::String;
}

const char *tony::findTagEnd(const char *Bang) {
  static constexpr ByteSet EndsTag(",[]{}");
  const char *At = Bang + 1;
  int Depth = 0;
  for (bool InURI = false; uint8_t(*At) > ' '; ++At) {
    if (InURI)
      InURI = *At != '>';
    else if (*At == '<' && Depth == 0 && (At == Bang + 1 || At[-1] == '.'))
      InURI = true;
    else if (Depth <= 0 && EndsTag(*At))
      break;
    else
      Depth += (*At == '(') - (*At == ')');
  }
  return At;
}

/// Whether \p Text is one pair of parentheses around balanced text.
static bool isArgumentList(StringRef Text) {
  size_t Depth = 0;
  for (size_t I = 0; I != Text.size(); ++I) {
    Depth += (Text[I] == '(') - (Text[I] == ')');
    if (Depth == 0)
      return I + 1 == Text.size();
  }
  return false;
}

void tony::checkChain(WrittenTag Tag) {
  if (Tag.Text.empty() || Tag.Text.back() == '.')
    fail(Tag.range(), "expected a name in this tag");
  for (StringRef Rest = Tag.Text; !Rest.empty();) {
    Label L = takeLabel(Rest);
    if (L.Name.empty())
      fail(Tag.range(), "expected a name in this tag");
    if (L.Name[0] == '<') {
      if (L.Text.size() < 3 || L.Text.find('>') != L.Text.size() - 1)
        fail(Tag.range(), "expected a URI and then '>' in this tag");
    } else if (L.Name.contains(')') ||
               (L.Name != L.Text &&
                !isArgumentList(L.Text.substr(L.Name.size())))) {
      fail(Tag.range(), "the parentheses of this tag are not balanced or do "
                        "not end a label; a tag cannot hold a space");
    }
  }
}

StringRef tony::tagOfURI(Arena &A, StringRef URI, SourceLoc Loc) {
  // Each use of a `%TAG` handle copies its prefix, however long that is.
  constexpr size_t MaxURI = 1024;
  if (URI.size() > MaxURI)
    fail(Loc, "this tag expands to more than " + Twine(MaxURI) + " bytes");
  if (startsWith(URI, "!"))
    return A.save(URI.drop_front());
  return A.save(("<" + URI + ">").str());
}

void tony::addTag(WrittenTag &Only, WrittenTag Tag) {
  if (Only && Tag)
    fail(Tag.range(), "a value has one tag; join the two with a dot, as in "
                      "'!a.b'");
  if (Tag)
    Only = Tag;
}

/// Returns \p Scalar as a \p Wanted, or something else if it does not fit.
static Node convertScalar(Arena &A, Node Scalar, Kind Wanted) {
  SourceLoc Loc = Scalar.loc();
  if (Wanted == Kind::String)
    return Scalar.isString() ? Scalar : Node::string(textOf(A, Scalar), Loc);
  if (Scalar.isString())
    Scalar = resolveYAML(A, Scalar.getString(), Loc);
  if (Wanted == Kind::Float && Scalar.isInt())
    return Node::real(double(Scalar.getInt()), Loc);
  if (Wanted == Kind::Float && Scalar.is(Kind::BigNumber) &&
      Scalar.getBigNumber().find_first_of(".eE") == StringRef::npos)
    return makeDecimal(A, A.save((Scalar.getBigNumber() + ".0").str()), Loc);
  return Scalar;
}

static Kind kindOfValue(Node Value) {
  if (!Value.is(Kind::BigNumber))
    return Value.kind();
  bool IsWhole = Value.getBigNumber().find_first_of(".eE") == StringRef::npos;
  return IsWhole ? Kind::Int : Kind::Float;
}

/// The result is not Plain, since its spelling alone may mean something else.
static Node convert(Arena &A, Node Value, Kind Wanted, WrittenTag Tag) {
  if (!Value.isContainer())
    Value = convertScalar(A, Value, Wanted).without(Node::Plain);
  if (kindOfValue(Value) != Wanted)
    fail(Tag.range(), "this tag asks for " + describe(Wanted) +
                          ", and the value is not one");
  return Value;
}

Node tony::applyTag(Arena &A, Node Value, WrittenTag Tag, bool IsLeftOut) {
  if (Tag.Text.empty())
    return Value.isContainer() ? Value : convert(A, Value, Kind::String, Tag);
  StringRef Chain = Tag.Text;
  if (Chain.contains("bracket") || Chain.contains("sparsearray")) {
    if (Value.isContainer() && !findLabel(Chain, "bracket").Text.empty())
      Value = Value.with(Node::Bracket);
    Chain = A.save(dropLabel(dropLabel(Chain, "bracket"), "sparsearray"));
  }
  if (Kind Wanted = coreKind(Chain); Wanted != Kind::Absent)
    return convert(A, Value, Wanted, Tag);
  if (startsWith(Chain, "!") && Chain != "!merge" && Value.isString())
    Value = Value.without(Node::Plain);
  if (IsLeftOut && !Chain.empty())
    Value = Value.set(A, Node::Attachment::Spelling, Node::string(""));
  return Value.withTag(A, Chain, Tag.Loc);
}
