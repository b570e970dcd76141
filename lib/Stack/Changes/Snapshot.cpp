//===- Snapshot.cpp - A tree of stacks, as far as it is known offline -----===//

#include "Changes/Snapshot.h"
#include "Backends/Backends.h"
#include "Eval/Partial.h"
#include "Eval/Result.h"
#include "Functions/Syntax.h"
#include "tony/Link/Reachability.h"
#include "tony/VM/FrontEnd.h"

using namespace tony;
using namespace tony::stack;

static constexpr Withholding Offline = Withholding::AllOutside;

Snapshot::Snapshot(Machine &M, FileCache &Files, StackOptions Given)
    : Options(std::move(Given)), Manifests(M, Files, Options),
      Eval(M, Manifests, Options), Selected(Eval), M(M) {
  for (auto &[Stack, Components] : Selected.Stacks)
    for (const Component *C : Components)
      Members.push_back({Stack, C, {}});
  for (Member &Next : Members)
    ByName[{Next.Stack, Next.Of->Type, Next.Of->Name}] = &Next;
}

Member *Snapshot::find(StringRef Stack, StringRef Type, StringRef Name) {
  return ByName.lookup({Stack, Type, Name});
}

bool Snapshot::isDisabled(const Member &Owner) {
  bool IsDisabled = false;
  runWithout(Eval, Offline,
             [&] { IsDisabled = Eval.plainInstance(*Owner.Of).isDisabled(); });
  return IsDisabled;
}

Node Snapshot::section(Member &Owner, StringRef Name) {
  Instance &Own = instanceOf(Owner);
  const Field *Known =
      llvm::find_if(AllSections, [&](Field F) { return nameOf(F) == Name; });
  if (Known != std::end(AllSections)) {
    Cell &At = Own.field(*Known);
    if (runWithout(Eval, Offline, [&] { shapeOf(M, At); }) ||
        Deferred::of(At.Value).Kind != Deferred::Field)
      return valueOf(Owner, At);
  }
  // A field that cannot be worked out is judged by the keys that it is made
  // from.
  Node Written = Own.inherited(Name);
  if (Node Top = Owner.Of->Owner.Value.lookup(Name);
      Name == "auth" || Name == "generate")
    Written = mergePresent(M, Owner.Of->Owner.Strategy, {Top, Written}, Name);
  if (Written.isAbsent())
    return Node::null();
  return valueOf(Owner,
                 makeCellUnder(M, Own.root(), Node::string(Name), Written));
}

Node Snapshot::setting(Member &Owner, StringRef Key) {
  Cell &All = instanceOf(Owner).field(Field::Settings);
  // A key that is nowhere written needs no merge, unless a function may give
  // it.
  if (!anyLayer(All.Value, [&](Node Layer) {
        return !Layer.isObject() || Layer.hasCode() || hasWaitingKey(Layer) ||
               !isMissing(Layer.lookup(Key));
      }))
    return Node::null();
  Cell *At = nullptr;
  if (runWithout(Eval, Offline, [&] { shapeOf(M, All); }))
    At = childNamed(M, All, Key);
  else if (Node Written = lookUpWritten(All.Value, Key); !Written.isAbsent())
    At = &makeCellUnder(M, All, Node::string(Key), Written);
  return At ? valueOf(Owner, *At) : Node::null();
}

Node Snapshot::valueOf(Member &Owner, Cell &C) {
  if (C.State == Cell::Done)
    return dropMergeTags(M.Memory, C.Value);
  return partialValue(Eval, C, Offline, [&](Cell &At) {
    if (auto [Known, IsNew] = Described.try_emplace(&At); !IsNew)
      return Known->second;
    Node Value = describe(Owner, At, At.Value);
    return Described[&At] = Value;
  });
}

/// Evaluating a map drops its deletions, but over a function they still matter.
static void addDeletions(Node Layer, SmallVectorImpl<Node> &Parts) {
  checkStack();
  if (!isPlainMap(Layer) || !Layer.has(Node::Waiting))
    return;
  for (Entry E : Layer.entries()) {
    if (E.Value.isAbsent())
      Parts.push_back(E.Key.bare());
    addDeletions(E.Value, Parts);
  }
}

Node Snapshot::describe(Member &Owner, Cell &At, Node Waiting) {
  checkStack();
  auto Beside = [&](Node Layer) {
    return Layer.isAbsent() ? Node::string("!unset")
                            : valueOf(Owner, makeCellBeside(M, At, Layer));
  };
  SmallVector<Node> Parts{Node::string("!withheld")};
  if (Waiting.is(Kind::Merge)) {
    // What a function gives may show through the maps above it, so all count.
    MergeNode Merge(Waiting);
    Parts.push_back(Node::integer(int(Merge.Rule)));
    for (Node Layer : Merge.Operands) {
      addDeletions(Layer, Parts);
      Parts.push_back(Merge.Rule == MergeRule::Project
                          ? asWritten(M, Layer, /*AsText=*/true)
                          : Beside(Layer));
      if (Layer.isArray())
        Parts.push_back(Node::string(Layer.tag()));
    }
  } else if (Waiting.hasCode()) {
    Parts.push_back(describeFunction(Owner, At, Waiting));
  } else if (Waiting.isObject()) {
    // One of its keys is a template that was withheld.
    for (Entry E : Waiting.entries())
      Parts.append({Beside(E.Key), Beside(E.Value)});
  }
  return makeArray(M.Memory, Parts).with(Node::Data);
}

/// Renders \p Text as a template that stands where \p Waiting does. Gives
/// nothing if it needs a function that is withheld.
std::optional<Node> Snapshot::render(Cell &At, Node Waiting, StringRef Text) {
  Deferred Function = Deferred::of(Waiting);
  Function.Kind = Deferred::Ordinary;
  Function.IsSection = false;
  Node Template = Function.attachTo(M.Memory, Node::string(Text, Waiting.loc()),
                                    PendingScalar);
  std::optional<Node> Result;
  runWithout(Eval, Offline,
             [&] { Result = force(M, makeCellBeside(M, At, Template)); });
  return Result;
}

Node Snapshot::describeFunction(Member &Owner, Cell &At, Node Waiting) {
  Deferred Function = Deferred::of(Waiting);
  StringRef Tag = Waiting.tag();
  bool IsTemplate =
      Waiting.isString() && (Function.IsTemplate || endsWith(Tag, "template"));
  std::optional<Node> Argument;
  if (Waiting.isContainer())
    Argument = valueOf(Owner, makeCellBeside(M, At, Waiting.bare()));
  else if (!IsTemplate)
    Argument = Waiting.bare();
  else if (!Tag.empty() && !endsWith(Tag, "template"))
    Argument = render(At, Waiting, Waiting.getString());

  SmallVector<Node> Parts{Node::string(Tag), Argument.value_or(Waiting.bare())};
  if (!IsTemplate || !Argument)
    addReads(Owner, At, Waiting, Parts);
  if (IsTemplate && !Argument)
    findComponentCalls(At, Waiting);
  if (!endsWith(Tag, "terraform.state") && !endsWith(Tag, "terraform.output"))
    return makeArray(M.Memory, Parts);

  // Only the query may be unknown, so the words before the first template still
  // count.
  StringRef Text = textOperand(Parts[1], Tag).trim();
  size_t Known =
      Argument ? StringRef::npos : Text.find(Eval.Code.Settings.Marks.Open);
  locating(Waiting.tagRange(), [&] {
    StringRef Name = Tag.substr(Tag.rfind("terraform."));
    Reference Target(M, Name, argumentText(Node::string(Text), Name));
    // A template right after the component may give the stack.
    if (Known >= Text.size() - Target.QueryText.size() + !Target.Stack)
      Owner.StatesRead.emplace_back(Target.Stack.value_or(Owner.Stack),
                                    Target.Component);
  });
  return makeArray(M.Memory, Parts);
}

/// Adds what the code of \p Waiting reads outside the sections that are
/// compared anyway, such as its locals.
void Snapshot::addReads(Member &Owner, Cell &At, Node Waiting,
                        SmallVectorImpl<Node> &Parts) {
  if (Deferred::of(Waiting).Kind == Deferred::Field)
    return;
  Node Code = compiledCodeOf(M, *At.Home, Waiting);
  if (!Code.is(Kind::Function))
    return;
  Cell &Names = *scopeFor(At, Waiting).Environment;
  forEachRead(M.Run, Code, [&](ArrayRef<StringRef> Path, bool) {
    static constexpr StringRef Locals = "locals";
    if (Path.empty())
      Path = Locals;
    if (llvm::is_contained(ComparedSections, Path[0]) &&
        !Deferred::of(Waiting).InLocals)
      return;
    // The read may lie in a branch that is never taken, so an error means
    // nothing.
    attempt(M, Restraint::None, [&] {
      Cell *Read = &Names;
      runWithout(Eval, Offline, [&] {
        for (StringRef Key : Path)
          if (Read && shapeOf(M, *Read).isObject())
            Read = childNamed(M, *Read, Key);
      });
      Node Value = Read ? valueOf(Owner, *Read) : Node::null();
      Parts.push_back(Value.isAbsent() ? Node::null() : Value);
    });
  });
}

/// Returns the command of a template that \p Text starts with.
static StringRef commandAt(StringRef Text, StringRef Close) {
  size_t I = 0, Depth = 0;
  for (char Quote = 0; I < Text.size(); ++I) {
    char C = Text[I];
    if (Quote == '"' && C == '\\')
      ++I;
    else if (Quote || C == '"' || C == '`')
      Quote = !Quote ? C : C == Quote ? '\0' : Quote;
    else if (!Depth &&
             (C == ')' || C == '|' || startsWith(Text.substr(I), Close)))
      break;
    else
      Depth += (C == '(') - (C == ')');
  }
  return Text.take_front(I).rtrim('-');
}

/// A template stops at the first output that it reads. This makes each of its
/// calls of `atmos.Component` alone, so that the evaluation learns of them all.
void Snapshot::findComponentCalls(Cell &At, Node Waiting) {
  StringRef Text = Waiting.getString();
  if (!Text.contains("atmos.Component"))
    return;
  TemplateDelimiters Marks = Eval.Code.Settings.Marks;
  StringLocator Nowhere(nullptr, Node::string(Text));
  TemplateTree Tree({Text, Nowhere}, M.Memory, M.Run.Max, Marks);
  for (const TemplatePart &Call : Tree.parts()) {
    if (Call.Is != TemplatePart::Command ||
        !startsWith(Text.substr(Call.Begin), "atmos.Component"))
      continue;
    std::string Alone =
        (Marks.Open + " $_ := " +
         commandAt(Text.substr(Call.Begin), Marks.Close) + " " + Marks.Close)
            .str();
    attempt(M, Restraint::None,
            [&] { render(At, Waiting, M.Memory.save(Alone)); });
  }
}
