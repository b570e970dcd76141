//===- Template.cpp - Whole templates, and the tag `!template` ------------===//

#include "TemplateLowering.h"
#include "tony/Lower/Eval.h"
#include "tony/Lower/Expression.h"

using namespace tony;
using Part = TemplatePart;

static bool changesMaps(const Part &P) {
  static constexpr StringLiteral Names[] = {
      "set",       "unset",          "merge",
      "mustMerge", "mergeOverwrite", "mustMergeOverwrite"};
  return P.Is == Part::Function && llvm::is_contained(Names, P.name());
}

static bool isBlank(const TemplateTree &Tree, const Part &Body) {
  for (const Part *P = Tree.first(Body); P; P = Tree.next(*P))
    if (P->Is != Part::Text || !P->name().trim().empty())
      return false;
  return true;
}

TemplateUnit::TemplateUnit(FunctionBuilder &B, Node String,
                           const TemplateOptions &Options)
    : Options(Options),
      Locator(B.locate(String)), Source{String.getString(), Locator},
      Tree(Source, B.M.Memory, B.M.Run.Max, Options.Marks),
      Mutates(llvm::any_of(Tree.parts(), changesMaps)),
      IsComputed(String.has(Node::Data)) {
  for (TemplateTree::Definition D : Tree.definitions()) {
    const Part &Name = Tree.parts()[D.Name], &Body = Tree.parts()[D.Body];
    // As in Go, a blank body only holds the place of a real one.
    const Part *&Known = Bodies[Name.name()];
    if (!Known || isBlank(Tree, *Known))
      Known = &Body;
    else if (!isBlank(Tree, Body))
      fail(rangeOf(Name),
           "the template '" + Name.name() + "' is defined twice");
  }
}

/// Compiles the defined templates and gives the list of them.
static Operand lowerDefinitions(FunctionBuilder &B, const TemplateUnit &Unit) {
  if (Unit.Bodies.empty())
    return B.constant({});
  SmallVector<Operand> Functions;
  for (const auto &[Name, Body] : Unit.Bodies) {
    FunctionBuilder Inner(B.M, Unit.rangeOf(*Body).Loc, 2);
    Operand Output =
        TemplateLowering(Inner, Unit, Inner.parameter(0), Inner.parameter(1))
            .render(*Body);
    Functions.push_back(B.constant(Inner.finish(Output, "template")));
  }
  return B.call("list", Unit.rangeOf(Unit.Tree.root()), Functions);
}

Operand tony::lowerTemplate(FunctionBuilder &B, Node String,
                            const TemplateOptions &Options) {
  TemplateUnit Unit(B, String, Options);
  SourceRange Range = Unit.Source.range(0, String.size());
  std::optional<Operand> Root = Options.Data;
  if (Unit.Mutates)
    Root = B.call("thaw", Range,
                  Root ? *Root : B.emitValue(Opcode::EnvAll, Range, {}));

  TemplateLowering Main(B, Unit, Root, lowerDefinitions(B, Unit));
  const Part *Field = nullptr;
  if (Options.LoneField != TemplateOptions::Printed)
    Field = Unit.Tree.loneField(Options.LoneField ==
                                TemplateOptions::KeepContainers);
  return B.emitValue(Opcode::Export, Range,
                     Field ? Main.loneField(*Field)
                           : Main.render(Unit.Tree.root()));
}

Operand tony::lowerDecode(FunctionBuilder &B, Operand Rendered,
                          SourceRange Range) {
  return B.call("decode", Range, Rendered);
}

Node tony::renderTemplate(Machine &M, Node String, TemplateOptions Options,
                          std::optional<Node> Data) {
  FunctionBuilder B(M, String.loc(), 1);
  Options.Data = Data ? std::optional(B.parameter(0)) : std::nullopt;
  Node Function = B.finish(lowerTemplate(B, String, Options), "template");
  return M.call(Function, Data.value_or(Node()));
}

std::optional<SmallVector<StringRef, 4>>
tony::loneFieldReference(StringRef Text, TemplateDelimiters Marks) {
  if (!startsWith(Text, Marks.Open) || !endsWith(Text, Marks.Close))
    return std::nullopt;
  Arena Scratch;
  StringLocator Nowhere(nullptr, Node::string(Text));
  try {
    TemplateTree Tree({Text, Nowhere}, Scratch, Limits(), Marks);
    SmallVector<StringRef, 4> Keys;
    for (const Part *P = Tree.loneField(/*Padded=*/false);
         P && P->Is == Part::Field; P = Tree.first(*P))
      Keys.push_back(P->name());
    std::reverse(Keys.begin(), Keys.end());
    return Keys.empty() ? std::nullopt : std::optional(Keys);
  } catch (const Failure &) {
    return std::nullopt;
  }
}

static Node renderComputed(Machine &M, ArrayRef<Node> Args) {
  StringRef Text = textOperand(Args[0], "template");
  return renderTemplate(M, Node::string(Text, M.site().Loc, Node::Data));
}

static Operand lowerTemplateTag(EvalSite &S) {
  return lowerDecode(S.B,
                     S.Written ? lowerTemplate(S.B, *S.Written)
                               : S.call("template", S.Input),
                     S.Range);
}

void tony::addTemplates(Registry &R) {
  addTemplateNatives(R);
  R.add(Vocabulary::Tag,
        NativeInfo{"template", 1, 1, renderComputed, NativeInfo::RunsCode});
  R.add(
      TagInfo{.Name = "template",
              .Usage = " TEXT",
              .Help = "render a Go template, and read its output if it is JSON",
              .Text = TagInfo::OwnSyntax,
              .LowerEval = lowerTemplateTag});
}
