//===- MatchTags.cpp - The match operators --------------------------------===//

#include "EditBuilder.h"
#include "tony/IR/Glob.h"
#include "tony/IR/NodeBuilder.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Lower/Eval.h"
#include "tony/VM/Values.h"

using namespace tony;

//===--- Logic ------------------------------------------------------------===//

/// Whether the operand is a collection of alternatives, not one pattern.
static bool listsPatterns(MatchSite &S) {
  return S.Arg.N.isContainer() &&
         !S.B.M.Run.Natives.firstTag(TagContext::Match, S.Arg.N.tag());
}

static void lowerAnd(MatchSite &S) {
  if (S.lowerIfComputed())
    return;
  if (!S.Arg.N.isArray() || !listsPatterns(S))
    return S.B.match(S.Arg, S.Subject, S.Fail);
  for (Node Pattern : S.fixed().N.elements())
    S.B.match(S.Arg.with(Pattern), S.Subject, S.Fail);
}

static void lowerOr(MatchSite &S) {
  if (S.lowerIfComputed())
    return;
  EditBuilder &B = S.B;
  if (!listsPatterns(S)) {
    if (!S.Arg.N.isContainer())
      B.emit(Opcode::JumpIfSame, S.Range,
             {S.Subject, B.constant(Node::null()), S.Fail});
    return B.match(S.Arg, S.Subject, S.Fail);
  }
  Node Alternatives = S.fixed().N;
  Operand Matched = B.newLabel();
  for (size_t I = 0; I != Alternatives.size(); ++I) {
    Term Pattern = S.Arg.with(childAt(Alternatives, I));
    Node N = Pattern.N;
    if (Alternatives.isArray() && !N.isContainer() && !N.isNull() &&
        B.isPlain(Pattern)) {
      B.emit(Opcode::JumpIfSame, N.loc(), {S.Subject, B.constant(N), Matched});
      continue;
    }
    Operand Next = B.newLabel();
    if (Alternatives.isArray())
      B.match(Pattern, S.Subject, Next);
    else
      B.matchField(keyAt(Alternatives, I), Pattern, S.Subject, Next);
    B.jump(Matched);
    B.bind(Next);
  }
  B.jump(S.Fail);
  B.bind(Matched);
}

static void lowerNot(MatchSite &S) {
  Operand Unmatched = S.B.newLabel();
  S.B.match(S.Arg, S.Subject, Unmatched);
  S.B.jump(S.Fail);
  S.B.bind(Unmatched);
}

static void lowerPassPattern(MatchSite &) {}

static void lowerLetPattern(MatchSite &S) {
  S.B.match(S.B.enterLet(S.fixed(), S.Range), S.Subject, S.Fail);
}

//===--- Walks ------------------------------------------------------------===//

/// Whether \p Holds is true of every child. Patterns do not see merge entries.
static bool allChildren(Node Container,
                        function_ref<bool(Node Key, Node Child)> Holds) {
  for (size_t I = 0; I != Container.size(); ++I)
    if (Node Key = keyAt(Container, I);
        !Key.has(Node::MergeKey) && !Holds(Key, childAt(Container, I)))
      return false;
  return true;
}

static Node matchAll(Machine &M, ArrayRef<Node> Args) {
  if (!Args[0].isContainer())
    return Node::boolean(matchWith(M, Args[1], Args[0], {}));
  return Node::boolean(allChildren(Args[0], [&](Node Key, Node Child) {
    return matchWith(M, Args[1], Child, Key);
  }));
}

static void lowerAllPattern(MatchSite &S) {
  S.require(S.op("match.all", S.B.constant(S.B.patternAction(S.Arg))));
}

static Node matchSubtree(Machine &M, ArrayRef<Node> Args) {
  checkStack();
  auto LacksMatch = [&](Node Key, Node Child) {
    return !M.under(Key, [&] {
               return matchSubtree(M, {Child, Args[1]});
             }).getBool();
  };
  return Node::boolean(
      matchWith(M, Args[1], Args[0], {}) ||
      (Args[0].isContainer() && !allChildren(Args[0], LacksMatch)));
}

static void lowerSubtree(MatchSite &S) {
  S.require(S.op("match.subtree", S.B.constant(S.B.patternAction(S.Arg))));
}

//===--- Tests of one node ------------------------------------------------===//

static Node sameType(Machine &, ArrayRef<Node> Args) {
  return Node::boolean(Args[0].kind() == Args[1].kind() ||
                       (Args[0].isNumber() && Args[1].isNumber()));
}

static void lowerType(MatchSite &S) {
  Operand Sample = S.B.data(S.fixed(), EvalTags::Run);
  std::optional<Node> Known = S.B.constantOf(Sample);
  if (!Known || Known->isNumber())
    return S.require(S.B.call("match.type", S.Range, {S.Subject, Sample}));
  S.B.emit(Opcode::MatchKind, S.Range,
           {S.Subject, Operand::immediate(size_t(Known->kind())), S.Fail});
}

static Node prepareGlob(Machine &, ArrayRef<Node> Args) {
  checkGlob(textOperand(Args[0], "glob"));
  return Args[0];
}

static Node matchGlob(Machine &, ArrayRef<Node> Args) {
  return Node::boolean(Args[0].isString() &&
                       matchesGlob(Args[1].getString(), Args[0].getString()));
}

static void lowerGlob(MatchSite &S) {
  Operand Glob = S.B.data(S.fixed(), EvalTags::Run, "glob.check", S.Range);
  S.require(S.B.call("glob", S.Range, {S.Subject, Glob}));
}

static Node prepareRegex(Machine &M, ArrayRef<Node> Args) {
  checkRegex(M, textOperand(Args[0], "regexp"));
  return Args[0];
}

static Node matchRegex(Machine &M, ArrayRef<Node> Args) {
  return Node::boolean(Args[0].isString() && searchRegex(M, Args[1].getString(),
                                                         Args[0].getString()));
}

static void lowerRegex(MatchSite &S) {
  Operand Regex = S.B.data(S.fixed(), EvalTags::Run, "regexp.check", S.Range);
  S.require(S.B.call("regexp", S.Range, {S.Subject, Regex}));
}

static Node keyOfPlace(Machine &M, ArrayRef<Node>) {
  bool HasKey = !M.place().empty() && M.place().back().isString();
  return HasKey ? M.place().back() : Node::string("");
}

static void lowerFieldPattern(MatchSite &S) {
  S.B.match(S.Arg, S.op("place.key", S.Subject), S.Fail);
}

static Node describeTag(Machine &M, ArrayRef<Node> Args) {
  StringRef Chain = Args[0].tag();
  Label First = takeLabel(Chain);
  SmallVector<Node, 2> Arguments;
  for (StringRef Argument : First.arguments())
    Arguments.push_back(Node::string(Argument));
  return makeObject(M.Memory,
                    {{Node::string("name"), Node::string(First.Name)},
                     {Node::string("args"), makeArray(M.Memory, Arguments)}});
}

static void lowerTag(MatchSite &S) {
  S.B.match(S.Arg, S.B.call("tag.parts", S.Range, S.Subject), S.Fail);
}

static Node matchExactly(Machine &, ArrayRef<Node> Args) {
  return Node::boolean(equalNodes(Args[0], Args[1]));
}

static void lowerRawPattern(MatchSite &S) {
  S.require(S.B.call("match.exact", S.Range,
                     {S.Subject, S.B.data(S.Arg, EvalTags::Keep)}));
}

void tony::addMatchTags(Registry &R) {
  constexpr uint8_t Lazy = NativeInfo::Lazy, Runs = Lazy | NativeInfo::Impure;
  static constexpr NativeInfo Natives[] = {
      {"match.all", 2, 2, matchAll, Runs},
      {"match.subtree", 2, 2, matchSubtree, Runs},
      {"match.type", 2, 2, sameType, Lazy},
      {"match.exact", 2, 2, matchExactly, Lazy},
      {"glob.check", 1, 1, prepareGlob},
      {"glob", 2, 2, matchGlob, Lazy},
      {"regexp.check", 1, 1, prepareRegex},
      {"regexp", 2, 2, matchRegex, Lazy},
      {"place.key", 2, 2, keyOfPlace, Runs},
      {"tag.parts", 1, 1, describeTag, Lazy},
  };
  static constexpr TagInfo Tags[] = {
      matchTag("and", " [P…]", "every P matches", lowerAnd)
          .with(TagInfo::SeesShape),
      matchTag("or", " [P…] | {k: P, …}",
               "some P matches, or some key is there and matches", lowerOr)
          .with(TagInfo::SeesShape),
      matchTag("not", " P", "P does not match", lowerNot)
          .with(TagInfo::SeesNothing),
      matchTag("all", " P", "P matches every element or value",
               lowerAllPattern),
      matchTag("subtree", " P", "P matches the node or anything below it",
               lowerSubtree),
      matchTag("pass", " null", "always matches", lowerPassPattern)
          .with(TagInfo::SeesNothing),
      matchTag("irtype", " V", "the node is of the kind of V", lowerType)
          .with(TagInfo::SeesShape),
      matchTag("type", " V", "the same as !irtype", lowerType)
          .with(TagInfo::SeesShape),
      matchTag("glob", " G",
               "the node is a string, and all of it fits the glob G",
               lowerGlob),
      matchTag("regexp", " R",
               "the node is a string in which the RE2 pattern R is found",
               lowerRegex),
      matchTag("field", " P", "P matches the key that the node sits under",
               lowerFieldPattern)
          .with(TagInfo::SeesNothing),
      matchTag("tag", " P",
               "P matches {name, args} of the first label of the node's tag",
               lowerTag)
          .with(TagInfo::SeesShape),
      matchTag("let", " {let: [{name: V}…], in: P}",
               "P matches, with its markers expanded", lowerLetPattern)
          .with(TagInfo::SeesNothing),
      matchTag("raw", " V", "the node is equal to V, tags included",
               lowerRawPattern),
  };
  R.add(Vocabulary::Internal, Natives);
  R.add(Tags);
}
