//===- LowerEval.cpp - Eval tags to functions -----------------------------===//

#include "tony/IR/NodeBuilder.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"
#include "tony/VM/Attempt.h"

#include "llvm/ADT/StringExtras.h"

#include "tony/IR/NodeUtils.h"

using namespace tony;
using Attachment = Node::Attachment;

SourceRange tony::rangeOfLabel(Node N, Label L) {
  Node Tag = N.get(Attachment::Tag);
  if (!Tag.loc())
    return N.loc();
  // The first label's range takes in the `!`.
  size_t Offset = L.Text.data() - Tag.getString().data();
  return Offset ? SourceRange(Tag.loc() + (Offset + 1), L.Text.size())
                : SourceRange(Tag.loc(), L.Text.size() + 1);
}

void tony::checkArguments(const TagInfo &Tag, Label L, SourceRange Range) {
  size_t Count = L.arguments().size();
  if (Count >= Tag.MinArgs && Count <= Tag.MaxArgs)
    return;
  if (Tag.MaxArgs == 0)
    fail(Range, "'!" + Tag.Name + "' takes no argument");
  fail(Range, "wrong arguments for '!" + Tag.Name + "'; it is written '!" +
                  Tag.Name + Tag.Usage + "'");
}

StringRef EvalSite::option(ArrayRef<StringRef> Choices) const {
  if (Args.empty() || llvm::is_contained(Choices, Args[0]))
    return Args.empty() ? "" : Args[0];
  fail(Range, "'!" + Self.Name + "' has no argument '" + Args[0] +
                  "'; it takes " + llvm::join(Choices, ", "));
}

StringRef tony::textOperand(Node N, StringRef Name) {
  if (!N.isString())
    fail("'!" + Name + "' takes a string, not " + describe(N));
  return N.getString();
}

EvalChain::EvalChain(const Registry &Tags, Node N) {
  for (StringRef Rest = N.tag(); !Rest.empty();) {
    Label L = Tags.takeLabel(Rest);
    if (const TagInfo *Tag = Tags.findTag(TagContext::Eval, L.Name))
      Links.push_back({Tag, L, rangeOfLabel(N, L)});
    else
      appendLabels(DataLabels, L.Text);
  }
}

bool EvalChain::isTrivial() const {
  return Links.empty() ||
         (Links.size() == 1 && Links[0].Written.Text == "eval");
}

TagInfo::TextKind EvalChain::textKind() const {
  return Links.empty() ? TagInfo::OwnSyntax : Links.back().Tag->Text;
}

bool EvalChain::makesLive(bool AlreadyLive) const {
  return textKind() != TagInfo::Untouched &&
         (AlreadyLive || textKind() != TagInfo::OwnSyntax);
}

static Operand lowerLinks(FunctionBuilder &B, Node N, const EvalChain &Chain,
                          Operand Input, size_t Done = 0) {
  ArrayRef<EvalChain::Link> Links = Chain.Links;
  for (size_t I = Links.size() - Done; I--;) {
    auto [Tag, Self, Range] = Links[I];
    checkArguments(*Tag, Self, Range);
    SmallVector<StringRef, 2> Args = Self.arguments();
    bool IsRightmost = I + 1 == Links.size();
    EvalSite Site{B,
                  Input,
                  std::nullopt,
                  Self,
                  Args,
                  Range,
                  I ? Links[I - 1].Tag->Name : "",
                  IsRightmost ? "" : Links[I + 1].Tag->Name,
                  N};
    if (std::optional<Node> Text = B.constantOf(Input);
        IsRightmost && Text && Text->isString() && N.isString() &&
        Text->getString() == N.getString())
      Site.Written = N.bare();

    if (Tag->LowerEval) {
      Input = Tag->LowerEval(Site);
      continue;
    }
    SmallVector<Operand, 3> Operands{Input};
    for (StringRef Arg : Args)
      Operands.push_back(B.constant(Node::string(Arg)));
    Input = Site.call(Tag->Name, Operands);
  }
  if (Chain.DataLabels.empty())
    return Input;
  Arena &A = B.M.Memory;
  Node Labels = Node().withTag(A, A.save(Chain.DataLabels), N.tagRange().Loc);
  return B.call("label", N.tagRange(), {Input, B.constant(Labels)});
}

Operand tony::lowerChain(FunctionBuilder &B, Node N, Operand Input,
                         size_t Done) {
  return lowerLinks(B, N, EvalChain(B.M.Run.Natives, N), Input, Done);
}

static bool givesScalar(Node N, const EvalChain &Chain) {
  if (Chain.isTrivial())
    return N.isString() && !wholeMarker(N.getString());
  if (Chain.Links.size() > 1 && Chain.Links[0].Tag->Name == "b64enc" &&
      Chain.Links[1].Tag->has(TagInfo::GivesTexts))
    return false;
  return Chain.Links[0].Tag->GivesScalar;
}

namespace {
/// Where the function of a waiting node finds its operand.
enum class Input { Argument, Text, ScannedText };
} // namespace

static Node compile(Machine &M, Node N, const EvalChain &Chain, Input From) {
  if (N.isContainer() && Chain.isTrivial())
    return makeString(M.Memory, Chain.DataLabels);
  FunctionBuilder B(M, N.tagRange().Loc, 1);
  if (givesScalar(N, Chain))
    B.function().Traits |= GivesScalar;
  Operand Value = B.parameter(0);
  if (From == Input::Text)
    Value = B.constant(N.bare());
  else if (From == Input::ScannedText)
    Value = lowerMarkers(B, N.bare(), Chain.textKind() == TagInfo::Script);
  return B.finish(lowerLinks(B, N, Chain, Value), "eval");
}

static Input inputOf(Node N, bool Live) {
  if (!N.isString())
    return Input::Argument;
  return Live ? Input::ScannedText : Input::Text;
}

Node tony::compileChain(Machine &M, Node N) {
  return compile(M, N, EvalChain(M.Run.Natives, N), Input::Argument);
}

Node tony::compileWaiting(Machine &M, Node N) {
  EvalChain Chain(M.Run.Natives, N);
  Node Pending = N.get(Attachment::Code);
  bool Live =
      Chain.makesLive(Chain.Links.empty() ||
                      (Pending.isInt() && (Pending.getInt() & PendingLive)));
  return compile(M, N, Chain, inputOf(N, Live && !N.has(Node::Data)));
}

namespace {

class EvalLowering {
public:
  EvalLowering(Machine &M, EvalOptions Options)
      : Errors(M), M(M), Options(Options) {}

  Node lower(Node N, bool Live);

  Checkpoint Errors;

private:
  Node lowerChildren(Node Container, bool Live);

  Machine &M;
  EvalOptions Options;
};

} // namespace

void tony::warnOfNearMisses(Machine &M, Node N) {
  for (StringRef Rest = N.tag(); !Rest.empty();) {
    Label L = M.Run.Natives.takeLabel(Rest);
    M.Run.Natives.warnOfNearMiss(M.Warnings, L, rangeOfLabel(N, L));
  }
}

Node EvalLowering::lowerChildren(Node Container, bool Live) {
  constexpr size_t ManyChildren = 512;
  std::vector<Node> Ready;
  if (Options.ShareOut && Container.size() >= ManyChildren)
    Ready = Options.ShareOut(Container.size(), [&](Machine &Worker, size_t I) {
      return lowerEval(Worker, childAt(Container, I),
                       {Live, Options.Lazily, Options.Rescan});
    });
  Container =
      mapChildrenKeepingStyle(M.Memory, Container, [&](Node Child, size_t I) {
        return Ready.empty() || Ready[I].isAbsent() ? lower(Child, Live)
                                                    : Ready[I];
      });
  return Container.isObject() ? markMergeEntries(M.Memory, Container)
                              : Container;
}

Node EvalLowering::lower(Node N, bool Live) {
  if (!Live && !N.has(Node::HasTags))
    return N;
  if (N.has(Node::Data) && !Options.Rescan)
    return N;
  if (N.hasCode() && !(N.isContainer() && Live))
    return N;
  // A computed string has no place of its own for a message to point at.
  if (Options.Rescan && !N.loc())
    N = N.withLoc(*Options.Rescan).with(Node::Data);

  EvalChain Chain(M.Run.Natives, N);
  if (!Chain.DataLabels.empty() && !Options.Lazily)
    warnOfNearMisses(M, N);
  Live = Chain.makesLive(Live);
  if (N.isContainer() && Chain.textKind() != TagInfo::Untouched)
    N = lowerChildren(N, Live);
  if (N.hasCode() || (Chain.Links.empty() &&
                      !(N.isString() && Live && mayHoldMarkers(N.getString()))))
    return N;

  Node Code;
  // Code that does not compile stays pending, so in a check whatever needs it
  // meets the same error again.
  if (Options.Lazily ||
      !Errors.run([&] { Code = compile(M, N, Chain, inputOf(N, Live)); }))
    Code = Node::integer((Live ? PendingLive : 0) |
                         (givesScalar(N, Chain) ? PendingScalar : 0));
  return N.set(M.Memory, Attachment::Code, Code);
}

Node tony::markMergeEntries(Arena &A, Node Object) {
  auto Waits = [](Entry E) {
    return E.isMerge() && (E.Value.has(Node::Waiting) || !E.Value.isString());
  };
  if (!Object.has(Node::HasTags) || llvm::none_of(Object.entries(), Waits))
    return Object;
  ObjectBuilder Marked(Object);
  for (Entry &E : Marked.entries())
    if (Waits(E))
      E.Key = E.Key.with(Node::Waiting);
  return inheritAttachments(A, Object, makeObject(A, Marked.entries()))
      .with(Object.flags(Node::Bracket));
}

Node tony::lowerEval(Machine &M, Node Tree, EvalOptions Options) {
  EvalLowering Lowering(M, Options);
  Tree = Lowering.lower(Tree, Options.Live);
  Lowering.Errors.passOrGoOn();
  return Tree;
}
