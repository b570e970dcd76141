//===- MakeDescription.cpp - From a document to its description -----------===//

#include "tony/IR/NodeBuilder.h"
#include "tony/IR/Tag.h"
#include "tony/Parse/Comments.h"
#include "tony/Parse/Description.h"

#include "llvm/ADT/StringExtras.h"

#include "tony/IR/NodeUtils.h"
#include <cmath>

using namespace tony;

namespace {

/// The description of one node, to which keys are added in order.
class Described {
public:
  Described(Arena &A, StringRef Type) : A(A) {
    add("type", Node::string(Type));
  }

  void add(StringRef Key, Node Value) {
    Entries.push_back({Node::string(Key), Value});
  }
  /// An empty list is left out.
  void addList(StringRef Key, ArrayRef<Node> Items) {
    if (!Items.empty())
      add(Key, makeArray(A, Items));
  }
  Node finish() { return makeObject(A, Entries); }

private:
  Arena &A;
  SmallVector<Entry, 6> Entries;
};

} // namespace

static StringRef typeOf(Node N) {
  if (N.isNumber())
    return "Number";
  if (N.isContainer())
    return N.isArray() ? "Array" : "Object";
  return N.isString() ? "String" : N.isBool() ? "Bool" : "Null";
}

static std::string labelsOf(Node N) {
  std::string Labels;
  if (N.isContainer() && N.has(Node::Bracket))
    Labels = "bracket";
  appendLabels(Labels, N.tag());
  if (N.isSparse())
    appendLabels(Labels, "sparsearray");
  return Labels;
}

static void addScalar(Described &To, Node N) {
  if (N.isString()) {
    To.add("string", Node::string(N.getString(), N.loc()));
  } else if (N.isBool()) {
    To.add("bool", Node::boolean(N.getBool()));
  } else if (N.isInt()) {
    To.add("int", Node::integer(N.getInt()));
  } else if (N.is(Kind::BigNumber)) {
    To.add("number", Node::string(N.getBigNumber()));
  } else if (N.isFloat() && std::isfinite(N.getFloat())) {
    To.add("float", Node::real(N.getFloat()));
  } else if (N.isFloat()) {
    double Value = N.getFloat();
    To.add("number", Node::string(std::isnan(Value) ? ".nan"
                                  : Value < 0       ? "-.inf"
                                                    : ".inf"));
  }
}

static Node describeKey(Arena &A, Node Key, bool IsInt) {
  if (Key.has(Node::MergeKey))
    Key = Node::null();
  else if (int64_t Number = 0;
           IsInt && llvm::to_integer(Key.getString(), Number))
    Key = Node::integer(Number);
  Described Result(A, typeOf(Key));
  addScalar(Result, Key);
  return Result.finish();
}

/// The pieces of \p N, if it is a string that was written in several.
static SmallVector<Node, 0> piecesOf(Node N) {
  Node Pieces = N.get(Node::Attachment::Spelling);
  if (!N.isString() || !Pieces.isArray())
    return {};
  return {Pieces.elements().begin(), Pieces.elements().end()};
}

static Node textOfComment(Node Comment) {
  return Node::string(Comment.getString().ltrim(" \t"));
}

/// One line for each piece of \p N, or one for all of it, and then those below
/// the document. There are none if all would be empty.
static CommentList linesBeside(Node N) {
  SmallVector<Node, 0> Owners = piecesOf(N);
  // The string itself holds the comment of its last piece.
  (Owners.empty() ? Owners.emplace_back() : Owners.back()) = N;
  CommentList Lines;
  for (Node Owner : Owners) {
    CommentList Own = commentsOf(Owner, CommentPlace::Beside);
    Lines.push_back(Node::string(Own.empty() ? "" : Own[0].getString()));
  }
  for (Node Comment : commentsOf(N, CommentPlace::Below))
    Lines.push_back(textOfComment(Comment));
  if (llvm::all_of(Lines, [](Node Line) { return Line.empty(); }))
    Lines.clear();
  return Lines;
}

/// Those between a dash and its value start with a space, which tells them
/// from those above the dash.
static CommentList linesAbove(Arena &A, Node N, bool IsInList) {
  CommentList Lines;
  for (Node Comment : commentsOf(N, CommentPlace::Above))
    Lines.push_back(textOfComment(Comment));
  for (Node Comment : commentsOf(N, CommentPlace::Before))
    Lines.push_back(makeString(
        A, (IsInList ? " " : "") + textOfComment(Comment).getString().str()));
  return Lines;
}

static Node describeNode(Arena &A, Node N, bool IsInList) {
  checkStack();
  SmallVector<Node, 0> Fields, Values, Pieces = piecesOf(N);
  if (N.isArray()) {
    for (Node Element : N.elements())
      Values.push_back(describeNode(A, Element, /*IsInList=*/true));
  } else if (N.isObject()) {
    bool IsSparse = N.isSparse();
    for (Entry E : N.entries()) {
      Fields.push_back(describeKey(A, E.Key, IsSparse));
      Values.push_back(describeNode(A, E.Value, /*IsInList=*/false));
    }
  }
  for (Node &Piece : Pieces)
    Piece = Node::string(Piece.getString());

  Described Result(A, typeOf(N));
  Result.addList("fields", Fields);
  Result.addList("values", Values);
  if (std::string Labels = labelsOf(N); !Labels.empty())
    Result.add("tag", makeString(A, "!" + Labels));
  Result.addList("lines", Pieces);
  if (N.has(Node::Boxed))
    if (CommentList Beside = linesBeside(N); !Beside.empty()) {
      Described Comment(A, "Comment");
      Comment.addList("lines", Beside);
      Result.add("comment", Comment.finish());
    }
  addScalar(Result, N);

  CommentList Above = linesAbove(A, N, IsInList);
  if (Above.empty())
    return Result.finish();
  Described Wrapper(A, "Comment");
  Wrapper.addList("values", Result.finish());
  Wrapper.addList("lines", Above);
  return Wrapper.finish();
}

/// The comments at the top of a file are above the document as much as above
/// its first entry, which is where the readers put them. This moves them to the
/// document, unless a tag, a bracket or another comment of its own is between.
static Node hoistFirstComments(Arena &A, Node Root) {
  if (!Root.isContainer() || Root.empty() || Root.hasTag() ||
      Root.has(Node::Bracket) ||
      !commentsOf(Root, CommentPlace::Beside).empty())
    return Root;
  CommentList Above = commentsOf(childAt(Root, 0), CommentPlace::Above);
  if (Above.empty() || !linesAbove(A, Root, false).empty())
    return Root;
  Root = mapChildren(A, Root, [&](Node Child, size_t Index) {
    if (Index != 0)
      return Child;
    Node Rest = Child.set(A, Node::Attachment::Comments, Node());
    for (CommentPlace Place : {CommentPlace::Before, CommentPlace::Beside})
      Rest = withComments(A, Rest, Place, commentsOf(Child, Place));
    return Rest;
  });
  return withComments(A, Root, CommentPlace::Above, Above);
}

Node tony::makeDescription(Arena &A, Node Document) {
  return describeNode(A, hoistFirstComments(A, Document), /*IsInList=*/false);
}
