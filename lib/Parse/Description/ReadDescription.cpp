//===- ReadDescription.cpp - From a description to its document -----------===//
//
// This is a reader like the others, whose input is a tree in place of text. It
// makes its collections with the same TreeBuilder, so the same rules hold for
// their keys, and the nodes that it makes have their positions in the
// description.
//
//===----------------------------------------------------------------------===//

#include "Scalars.h"
#include "Tags.h"
#include "TreeBuilder.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/Parse/Comments.h"
#include "tony/Parse/Description.h"
#include "tony/Parse/Literals.h"

#include "llvm/ADT/StringExtras.h"

using namespace tony;

namespace {

/// A type of description, and the keys that it may have beside `type`.
struct DescribedType {
  StringRef Name;
  StringRef Keys[5];
};

class DescriptionReader {
public:
  DescriptionReader(Arena &A, const Limits &Max)
      : A(A), Builder(A, Max, /*Secret=*/false) {
    Builder.refuseMixedKeys();
  }

  Node read(Node D, bool IsRoot = false);

private:
  Node readValue(Node D, StringRef Type);
  Node readNumber(Node D);
  Node readString(Node D);
  Node readArray(Node D);
  Node readObject(Node D);
  Node readKey(Node D);
  Node readWrapped(Node D, bool IsRoot);
  Node addTag(Node Value, Node Written);
  Node addLineComments(Node Value, Node D, bool IsRoot);

  Arena &A;
  TreeBuilder Builder;
};

} // namespace

static constexpr DescribedType DescribedTypes[] = {
    {"Null", {"tag", "comment"}},
    {"Bool", {"tag", "comment", "bool"}},
    {"Number", {"tag", "comment", "number", "float", "int"}},
    {"String", {"tag", "comment", "string", "lines"}},
    {"Array", {"tag", "comment", "values"}},
    {"Object", {"tag", "comment", "values", "fields"}},
    {"Comment", {"values", "lines"}},
};

//===--- The keys of a description ----------------------------------------===//

/// Returns the value of \p D under \p Key, which must be a \p Wanted, or
/// Absent.
static Node partOf(Node D, StringRef Key, Kind Wanted) {
  Node Value = D.lookup(Key);
  if (!Value.isAbsent() && !Value.is(Wanted))
    fail(Value.loc(), "'" + Key + "' must be " + describe(Wanted) + ", not " +
                          describe(Value));
  return Value;
}

static SmallVector<Node> listOf(Node D, StringRef Key) {
  Node List = partOf(D, Key, Kind::Array);
  if (List.isAbsent())
    return {};
  return {List.elements().begin(), List.elements().end()};
}

static SmallVector<Node> linesOf(Node D) {
  SmallVector<Node> Lines = listOf(D, "lines");
  for (Node &Line : Lines) {
    if (!Line.isString())
      fail(Line.loc(), "'lines' must hold strings, not " + describe(Line));
    Line = Node::string(Line.getString(), Line.loc());
  }
  return Lines;
}

[[noreturn]] static void failOnKey(Entry E, const DescribedType &Type) {
  SmallVector<StringRef> Known{"type"};
  for (const DescribedType &Next : DescribedTypes)
    llvm::copy_if(Next.Keys, std::back_inserter(Known),
                  [](StringRef Key) { return !Key.empty(); });
  if (llvm::is_contained(Known, E.name()))
    fail(E.Key.loc(), "the key '" + E.name() +
                          "' does not belong to the type '" + Type.Name + "'");
  fail(E.Key.loc(), "unknown key '" + E.name() + "' in a description" +
                        didYouMean(E.name(), Known));
}

static void refuseOwnTag(Node Part) {
  if (Part.hasTag())
    fail(Part.tagRange(),
         "a description has no tags of its own; a node's tag goes under 'tag'");
}

/// Returns the type of \p D, once its keys are known to fit that.
static StringRef checkedTypeOf(Node D) {
  if (!D.isObject())
    fail(D.loc(),
         "a description must be a mapping with a 'type', not " + describe(D));
  // YAML reads a plain `Null` as null.
  Node Name = D.lookup("type");
  Name = Name.isNull() ? Node::string("Null") : partOf(D, "type", Kind::String);
  if (Name.isAbsent())
    fail(D.loc(), "this description has no 'type'");
  const DescribedType *Type =
      llvm::find_if(DescribedTypes, [&](const DescribedType &Next) {
        return Next.Name == Name.getString();
      });
  if (Type == std::end(DescribedTypes)) {
    SmallVector<StringRef> Names;
    for (const DescribedType &Next : DescribedTypes)
      Names.push_back(Next.Name);
    fail(Name.loc(), "unknown type '" + Name.getString() + "'; the types are " +
                         llvm::join(Names, ", "));
  }
  for (Entry E : D.entries()) {
    if (E.name() != "type" &&
        (E.name().empty() || !llvm::is_contained(Type->Keys, E.name())))
      failOnKey(E, *Type);
    refuseOwnTag(E.Value);
  }
  refuseOwnTag(D);
  return Type->Name;
}

//===--- Values -----------------------------------------------------------===//

Node DescriptionReader::readNumber(Node D) {
  Node Text = D.lookup("number"), Float = D.lookup("float"),
       Int = partOf(D, "int", Kind::Int);
  if (Text.isAbsent() + Float.isAbsent() + Int.isAbsent() != 2)
    fail(D.loc(),
         "a number must have exactly one of 'number', 'float' and 'int'");
  if (!Int.isAbsent())
    return Node::integer(Int.getInt(), Int.loc());
  if (Float.isFloat())
    return Node::real(Float.getFloat(), Float.loc());
  if (!Float.isAbsent()) {
    // JSON has one kind of number, so a whole float may come back without its
    // dot.
    std::optional<double> Value;
    if (Float.isInt())
      Value = double(Float.getInt());
    else if (Float.is(Kind::BigNumber))
      Value = parseDecimal(Float.getBigNumber());
    if (!Value)
      fail(Float.loc(), "'float' must be a number that fits a float; a larger "
                        "one goes under 'number'");
    return Node::real(*Value, Float.loc());
  }
  Node Value =
      Text.isString()
          ? resolveYAML(A, A.savePadded(Text.getString()).str(), Text.loc())
          : Text;
  if (!Value.isNumber())
    fail(Text.loc(),
         "'number' must be the text of a number, or .inf, -.inf or .nan");
  return Value.bare().without(Node::Plain);
}

Node DescriptionReader::readString(Node D) {
  Node Given = partOf(D, "string", Kind::String);
  Node Value = Given.isAbsent() ? Node::string("", D.loc())
                                : Node::string(Given.getString(), Given.loc());
  SmallVector<Node> Pieces = linesOf(D);
  std::string Joined;
  for (Node Piece : Pieces)
    Joined += Piece.getString();
  // A program that changes a string cannot be expected to cut it up again.
  if (Pieces.size() < 2 || Joined != Value.getString())
    return Value;
  return Value.set(A, Node::Attachment::Spelling, makeArray(A, Pieces));
}

Node DescriptionReader::readArray(Node D) {
  TreeBuilder::Open Array = Builder.open(D.loc());
  for (Node Element : listOf(D, "values"))
    Builder.add(read(Element));
  return Builder.closeArray(Array);
}

Node DescriptionReader::readKey(Node D) {
  Node Key = read(D);
  if (Key.hasTag() || !Key.get(Node::Attachment::Comments).isNull())
    fail(D.loc(), "a key has no tag and no comments; those go on its value");
  if (Key.isNull())
    return Node::string("<<", Key.loc(), Node::MergeKey);
  if (Key.isString())
    return Key.bare();
  std::string Digits = Key.isInt() ? std::to_string(Key.getInt()) : "";
  if (!isIntKey(Digits))
    fail(D.loc(), "a key must be a String, a Null for '<<', or a Number that "
                  "is whole, is not negative and fits 32 bits");
  return makeString(A, Digits, Key.loc()).with(Node::IntKey);
}

Node DescriptionReader::readObject(Node D) {
  SmallVector<Node> Keys = listOf(D, "fields"), Values = listOf(D, "values");
  if (Keys.size() != Values.size())
    fail(D.loc(), "'fields' and 'values' must have the same length, but have " +
                      Twine(Keys.size()) + " and " + Twine(Values.size()) +
                      " items");
  TreeBuilder::Open Object = Builder.open(D.loc());
  for (size_t I = 0; I != Keys.size(); ++I) {
    Builder.addKey(Object, readKey(Keys[I]));
    Builder.add(read(Values[I]));
  }
  return Builder.closeObject(Object);
}

Node DescriptionReader::readValue(Node D, StringRef Type) {
  if (Type == "Null")
    return Node::null(D.loc());
  if (Type == "Bool") {
    Node Given = partOf(D, "bool", Kind::Bool);
    return Node::boolean(Given.isBool() && Given.getBool(), D.loc());
  }
  if (Type == "Number")
    return readNumber(D);
  if (Type == "String")
    return readString(D);
  return Type == "Array" ? readArray(D) : readObject(D);
}

Node DescriptionReader::addTag(Node Value, Node Written) {
  if (Written.isAbsent() || Written.empty())
    return Value;
  StringRef Given = Written.getString();
  Given.consume_front("!");
  StringRef Text = A.savePadded("!" + Given.str()).str();
  if (findTagEnd(Text.data()) != Text.end())
    fail(Written.loc(), "a tag cannot hold a space, or a comma or a bracket "
                        "outside its parentheses");
  WrittenTag Tag{Text.drop_front(), Written.loc()};
  checkChain(Tag);
  return applyTag(A, Value, Tag);
}

//===--- Comments ---------------------------------------------------------===//

/// Returns the lines of the Comment \p D, which may be "" if \p AllowsEmpty.
static SmallVector<Node> commentLinesOf(Node D, bool AllowsEmpty) {
  SmallVector<Node> Lines = linesOf(D);
  for (Node Line : Lines) {
    StringRef Text = Line.getString();
    if ((!startsWith(Text.ltrim(" \t"), "#") &&
         !(AllowsEmpty && Text.empty())) ||
        Text.find_first_of(StringRef("\n\r\0", 3)) != StringRef::npos)
      fail(Line.loc(),
           "each line of a comment must be one line that starts with '#'");
  }
  return Lines;
}

Node DescriptionReader::readWrapped(Node D, bool IsRoot) {
  SmallVector<Node> Values = listOf(D, "values");
  if (Values.size() != 1)
    fail(D.loc(),
         "a Comment above a node must have that one node in its 'values'");
  SmallVector<Node> All = commentLinesOf(D, /*AllowsEmpty=*/false);
  // The last lines stand after a dash if they start with a space.
  ArrayRef<Node> Above = All;
  while (!Above.empty() && Above.back().getString()[0] != '#')
    Above = Above.drop_back();
  Node Value = withComments(A, read(Values[0], IsRoot), CommentPlace::Before,
                            ArrayRef<Node>(All).drop_front(Above.size()));
  return withComments(A, Value, CommentPlace::Above, Above);
}

/// Gives \p Value the lines of \p D, its `comment`.
Node DescriptionReader::addLineComments(Node Value, Node D, bool IsRoot) {
  if (checkedTypeOf(D) != "Comment" || !listOf(D, "values").empty())
    fail(D.loc(), "'comment' must be a Comment with 'lines' and no 'values'");
  SmallVector<Node> Lines = commentLinesOf(D, /*AllowsEmpty=*/true);
  size_t Next = 0;
  auto AddNext = [&](Node Owner) {
    Node Line = Next == Lines.size() ? Node::string("") : Lines[Next++];
    return Line.empty() ? Owner
                        : withComments(A, Owner, CommentPlace::Beside, Line);
  };
  // The string itself takes the comment of its last piece.
  if (Node Pieces = Value.get(Node::Attachment::Spelling); Pieces.isArray())
    Value = Value.set(A, Node::Attachment::Spelling,
                      mapChildren(A, Pieces, [&](Node Piece, size_t I) {
                        return I + 1 == Pieces.size() ? Piece : AddNext(Piece);
                      }));
  Value = AddNext(Value);

  // Only a document has lines below it, so any other node's go above it.
  CommentList Rest;
  llvm::copy_if(llvm::drop_begin(Lines, Next), std::back_inserter(Rest),
                [](Node Line) { return !Line.empty(); });
  return withComments(A, Value,
                      IsRoot ? CommentPlace::Below : CommentPlace::Above, Rest);
}

Node DescriptionReader::read(Node D, bool IsRoot) {
  checkStack();
  StringRef Type = checkedTypeOf(D);
  if (Type == "Comment")
    return readWrapped(D, IsRoot);
  Node Value = addTag(readValue(D, Type), partOf(D, "tag", Kind::String));
  Node Comment = D.lookup("comment");
  return Comment.isAbsent() ? Value : addLineComments(Value, Comment, IsRoot);
}

Node tony::readDescription(Arena &A, Node Description, const Limits &Max) {
  return DescriptionReader(A, Max).read(Description, /*IsRoot=*/true);
}
