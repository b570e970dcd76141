//===- Explainer.cpp - Where a value came from ----------------------------===//
//
//   web.yaml: spec.replicas = 5
//     base/web.yaml:5:13: source: 1
//     build.tony:17:19: patch: ".[replicas]"  (gives 5)
//       build.tony:5:15: env sets replicas: 1  (overridden)
//       profiles/prod.tony:2:11: layer sets replicas: 5
//
//===----------------------------------------------------------------------===//

#include "tony/Link/Explainer.h"
#include "tony/Diff/Report.h"
#include "tony/Diff/Secrecy.h"
#include "tony/Emit/Writer.h"
#include "tony/IR/NodeUtils.h"
#include "tony/Link/Reachability.h"
#include "tony/Lower/Eval.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Bytecode.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/raw_ostream.h"

using namespace tony;

static std::string pathText(ArrayRef<Node> Keys) {
  return Keys.empty() ? "$" : formatPath(Keys);
}

std::string Explainer::show(Node N) const {
  if (N.isAbsent())
    return N.hasTag() ? "!" + N.tag().str() : "!delete";
  if (Hides == Hiding::Everything ||
      (Hides == Hiding::Collections && N.isContainer()))
    return (N.hasTag() ? "!" + N.tag().str() + " " : "") +
           formatOnOneLine(hiddenValue());
  if (N.isString())
    return formatOnOneLine(N);
  std::string Line;
  llvm::raw_string_ostream OS(Line);
  printBriefly(OS, N);
  return OS.str();
}

/// Says what became of \p E, or returns "" if there is nothing to say.
std::string Explainer::remarkOn(const Event &E) const {
  if (E.Kind == Event::Patch && E.Given.isAbsent())
    return "deletes it";
  bool NeverRan = E.Given.hasCode() &&
                  !E.Given.get(Node::Attachment::Code).isString() && !E.HasRun;
  if (E.Kind == Event::Layer) {
    if (NeverRan)
      return E.IsOverridden ? "overridden, so it never ran" : "never ran";
    return E.IsOverridden ? "overridden" : "";
  }
  if (NeverRan && E.IsOverridden)
    return "replaced, so it never ran";
  return Hides == Hiding::Everything || equalNodes(E.Written, E.Given)
             ? ""
             : "gives " + show(E.Given);
}

void Explainer::printEvent(const Event &E, ArrayRef<Node> Keys,
                           unsigned Depth) {
  std::string What = E.Kind == Event::Source ? "source" : "patch",
              Remark = remarkOn(E);
  if (E.Rule)
    Remark = "rule " + std::to_string(E.Rule) + " of !dive" +
             (Remark.empty() ? "" : "; ") + Remark;
  if (E.Kind == Event::Layer)
    What = (E.Label.empty() ? "file" : E.Label.str()) + " sets " +
           pathText(Keys.drop_back(std::min<size_t>(E.Above, Keys.size())));
  if (!Depth)
    Places.push_back(E.Written.tagRange());
  llvm::raw_string_ostream(Text).indent(2 + 2 * Depth)
      << M.Run.Sources.describe(E.Written.tagRange().Loc) << ": " << What
      << ": " << show(E.Written) << (Remark.empty() ? "" : "  (" + Remark + ")")
      << '\n';
  // What one build passes to another is followed back into the first.
  if ((Depth && !E.IsPassedIn) || !E.Home ||
      (!E.HasRun && E.IsOverridden && E.Kind != Event::Patch))
    return;
  // A collection that is hidden may read a secret for another of its parts.
  Hiding Outer = Hides;
  if (Hides == Hiding::Collections && E.Written.isContainer())
    Hides = Hiding::Everything;
  printReads(E, Depth + 1);
  Hides = Outer;
}

void Explainer::printHistory(const Trail &To, unsigned Depth) {
  // What was thrown away further up had no chance to set this value.
  for (size_t Steps = 0; Steps != To.Keys.size(); ++Steps)
    if (!To.Nodes[Steps].is(Kind::Merge))
      for (const Event &E : historyOf(To.Nodes[Steps]))
        if (E.IsOverridden && !E.Above &&
            (E.Kind == Event::Layer || E.Given.hasCode()))
          printEvent(E, ArrayRef<Node>(To.Keys).take_front(Steps), Depth);
  for (const Event &E : historyOf(To.Nodes.back()))
    printEvent(E, To.Keys, Depth);
}

/// Prints the history of each name that the code of \p E reads. It runs
/// nothing.
void Explainer::printReads(const Event &E, unsigned Depth) {
  // A part of a patch or of an operator has no code of its own, so some is
  // made.
  Node Code;
  attempt(M, Restraint::NoCells, [&] {
    bool IsPart = E.Kind == Event::Patch || (E.HasRun && !E.Written.hasCode());
    Code = IsPart ? lowerEval(M, E.Written, {.Live = true})
           : E.Written.hasCode() && !E.Written.isContainer()
               ? compiledCodeOf(M, *E.Home, E.Written)
               : E.Written;
  });
  llvm::StringSet<> Listed;
  forEachFunction(Code, [&](Node Function) {
    forEachRead(M.Run, Function, [&](ArrayRef<StringRef> Names, bool) {
      const Scope *Holder = E.Home;
      while (Holder->Outer && !Names.empty() &&
             Holder->Environment->Value.lookup(Names[0]).isAbsent())
        Holder = Holder->Outer;
      Cell *At = Holder->Environment;
      Trail To{{}, {At->Value}};
      attempt(M, Restraint::NoCells, [&] {
        for (StringRef Name : Names) {
          if (!(At = childNamed(M, *At, Name)))
            return;
          To.Keys.push_back(Node::string(Name));
          To.Nodes.push_back(At->Value);
        }
      });
      if (!To.Keys.empty() && Listed.insert(formatPath(To.Keys)).second)
        printHistory(To, Depth);
    });
  });
}

/// Decides what the history at \p To may show, and returns that of \p Value.
Node Explainer::hideSecrets(const Trail &To, Node Value) {
  if (HidesAll) {
    Hides = Hiding::Everything;
    return hiddenValue();
  }
  Secrecy Place = ShowSecrets ? Secrecy::none() : Secrecy();
  for (size_t I = 0; I != To.Keys.size(); ++I)
    Place = Place.at(To.Nodes[I]).under(To.Keys[I]);
  Place = Place.at(To.Nodes.back());
  Node Masked = Place.mask(M.Memory, Value);
  // What is read to make a collection that holds a secret may be that secret.
  bool HoldsSecret = Place.isHidden() || !Masked.isSame(Value) ||
                     (Place.isInSecret() && To.Nodes.back().isContainer());
  Hides = HoldsSecret          ? Hiding::Everything
          : Place.isInSecret() ? Hiding::Collections
                               : Hiding::Nothing;
  return Masked;
}

/// \p Value is Absent if it was deleted.
void Explainer::printValue(StringRef Heading, const Trail &To, Node Value) {
  Value = hideSecrets(To, Value);
  Text += Heading.str() + ": " + pathText(To.Keys);
  if (Value.isAbsent())
    Text += " is deleted\n";
  else if (isHiddenValue(Value))
    Text += " = " + formatOnOneLine(Value) + "\n";
  else
    Text +=
        " = " + writeToString(Value, {.Syntax = Format::YAML, .Wire = true});
  printHistory(To, /*Depth=*/0);
}

bool Explainer::forEachTrail(Node Root,
                             function_ref<void(const Trail &)> Visit) const {
  bool Found = false;
  Wanted.forEach(Root, [&](Node, ArrayRef<Node> Keys) {
    Trail To{{Keys.begin(), Keys.end()}, {Root}};
    for (Node Key : Keys)
      To.Nodes.push_back(childUnder(To.Nodes.back(), Key));
    Visit(To);
    return Found = true;
  });
  return Found;
}

void Explainer::explain(StringRef Heading, Node Root) {
  if ((Chooses && !Chooses(Root)) || forEachTrail(Root, [&](const Trail &To) {
        printValue(Heading, To, To.Nodes.back());
      }))
    return;
  // The last patch that found the path there is the one that removed it.
  SmallVector<Event, 4> History = historyOf(Root);
  for (const Event &E : llvm::reverse(History))
    if (E.Kind == Event::Patch &&
        forEachTrail(E.Replaced, [&](const Trail &To) {
          printValue(Heading, To, Node::absent());
          printEvent(removalBy(E, To.Keys), To.Keys, /*Depth=*/0);
        }))
      return;
}

bool Explainer::namesOneValue() const {
  return !Wanted.steps().empty() &&
         llvm::all_of(Wanted.steps(), [](const PathStep &Step) {
           return Step.Kind == PathStep::Field || Step.Kind == PathStep::Index;
         });
}

void Explainer::explain(StringRef Heading, Cell &Root,
                        function_ref<Node(Node)> Finish) {
  Cell *At = &Root;
  Trail To;
  for (const PathStep &Step : Wanted.steps()) {
    Cell &Parent = *At;
    if (Step.Kind == PathStep::Field)
      At = childNamed(M, Parent, Step.Name);
    else if (Node List = shapeOf(M, Parent);
             List.isArray() && Step.Position < List.size())
      At = &childAt(M, Parent, Step.Position);
    else
      At = nullptr;
    if (!At)
      return;
    To.Keys.push_back(At->Key);
    To.Nodes.push_back(Parent.Value);
  }
  Node Value;
  Attempt Forcing = attempt(M, Restraint::None, [&] { Value = force(M, *At); });
  if (M.Run.isCheck() && !Forcing.isDone()) {
    To.Nodes.push_back(At->Value);
    hideSecrets(To, At->Value);
    Text += Heading.str() + ": " + pathText(To.Keys) +
            (Forcing.Error ? " has an error\n" : " is known only in a run\n");
    return printHistory(To, /*Depth=*/0);
  }
  Forcing.replay(M);
  To.Nodes.push_back(Value);
  if (!To.Nodes.back().isAbsent())
    printValue(Heading, To, Finish(To.Nodes.back()));
}
