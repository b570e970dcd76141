//===- LinkPasses.cpp - Running and watching the link passes --------------===//

#include "tony/Link/LinkPasses.h"
#include "tony/Lower/Passes.h"

#include "llvm/Support/raw_ostream.h"

using namespace tony;

/// In the order of LinkPass. check-unsafe is a function pass too, which marks
/// each function with its own effects.
static constexpr StringLiteral LinkPassNames[] = {"resolve-deferred",
                                                  "check-unsafe"};

SmallVector<StringRef> tony::passNames() {
  SmallVector<StringRef> Own = functionPassNames(), Names;
  llvm::copy_if(LinkPassNames, std::back_inserter(Names),
                [&](StringRef Name) { return !llvm::is_contained(Own, Name); });
  Names.append(Own);
  return Names;
}

bool tony::printsAfter(const Runtime &Run, LinkPass Pass) {
  return Run.Instrumentation &&
         Run.Instrumentation->printsAfter(LinkPassNames[size_t(Pass)]);
}

void tony::runLinkPass(const Runtime &Run, LinkPass Pass, const Twine &Subject,
                       function_ref<unsigned(raw_ostream *)> Body) {
  PassInstrumentation *Watcher = Run.Instrumentation;
  if (!Watcher) {
    Body(nullptr);
    return;
  }
  // A link pass may compile functions, whose own dumps must not cut into its.
  StringRef Name = LinkPassNames[size_t(Pass)];
  bool Prints = printsAfter(Run, Pass);
  std::string Text;
  llvm::raw_string_ostream Dump(Text);
  Watcher->measure(Name, [&] { return Body(Prints ? &Dump : nullptr); });
  if (Prints)
    *Watcher->Printed << "; after " << Name << ": " << Subject << '\n'
                      << Dump.str();
}
