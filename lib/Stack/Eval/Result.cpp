//===- Result.cpp - What is printed for a component -----------------------===//

#include "Eval/Result.h"
#include "tony/IR/NodeUtils.h"
#include "tony/VM/Attempt.h"

using namespace tony;
using namespace tony::stack;

Node stack::finalValue(Machine &M, Cell &C) {
  return dropMergeTags(M.Memory, forceEveryPart(M, C));
}

SmallVector<Field> stack::sectionsNamed(ArrayRef<std::string> Names) {
  SmallVector<StringRef> Known{"all"};
  llvm::transform(AllSections, std::back_inserter(Known), nameOf);
  llvm::SmallVector<Field> Sections;
  for (const std::string &Name : Names) {
    if (!llvm::is_contained(Known, Name))
      throw UsageFailure("there is no section '" + Name + "'" +
                         didYouMean(Name, Known));
    for (Field F : AllSections)
      if ((Name == "all" || Name == nameOf(F)) &&
          !llvm::is_contained(Sections, F))
        Sections.push_back(F);
  }
  return Sections;
}

Node stack::outputOf(Machine &M, ArrayRef<Field> Sections, SectionReader Read) {
  SmallVector<Entry, 6> Entries;
  bool IsUsual = Sections.empty(), HasBackend = true;
  Checkpoint Errors(M);
  for (Field F : IsUsual ? ArrayRef<Field>(UsualSections) : Sections) {
    Errors.run([&] {
      if (F == Field::Backend && !HasBackend)
        return;
      Node Value = Read(F);
      bool IsEmpty =
          Value.isNull() || ((Value.isString() || Value.isObject()) &&
                             Value.empty() && !Value.hasTag());
      if (IsUsual && F == Field::BackendType)
        HasBackend = !IsEmpty;
      if (!Value.isAbsent() &&
          !(IsUsual && IsEmpty &&
            (F == Field::BackendType || F == Field::Providers)))
        Entries.push_back({Node::string(nameOf(F)), Value});
    });
  }
  Errors.pass();
  return makeObject(M.Memory, Entries);
}

SourceLoc stack::placeOf(const Component &C) {
  SourceLoc Loc;
  C.Owner.Tree.forEachLayer([&](const Layer &File) {
    Node OfType = File.Body.lookup("components").lookup(C.Type);
    if (!OfType.lookup(C.Name).isAbsent())
      Loc = OfType.entries()[OfType.find(C.Name)].Key.loc();
  });
  return Loc;
}

std::optional<Failure> stack::disputeBetween(Evaluation &Eval,
                                             const Component &First,
                                             const Component &Second) {
  auto Kept = [&](const Component &C) {
    Instance &Shown = Eval.newInstance(C, Instance::Kept);
    return outputOf(Eval.M, {}, [&](Field F) {
      return finalValue(Eval.M, Shown.field(F));
    });
  };
  if (equalNodes(Kept(First), Kept(Second)))
    return std::nullopt;
  Failure Error(placeOf(Second),
                "the component '" + First.Name +
                    "' is defined differently by " + First.Owner.Path +
                    " and " + Second.Owner.Path + ", which make up one stack");
  Error.note(placeOf(First), "the other definition is here");
  return Error;
}
