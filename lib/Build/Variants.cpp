//===- Variants.cpp - One build, many environments ------------------------===//

#include "tony/Build/Variants.h"
#include "Checks.h"
#include "tony/Emit/Writer.h"
#include "tony/Link/Settings.h"
#include "tony/Lower/Edit.h"
#include "tony/VM/Attempt.h"
#include "tony/VM/Values.h"

#include "llvm/ADT/StringSet.h"

#include <atomic>

using namespace tony;

namespace {
/// What makes one variant differ from the others.
struct Choice {
  std::string Name;
  /// The layer from -variants, if any, and the values from -each.
  Node Layer = Node::absent();
  SmallVector<Setting, 2> Values;
};
} // namespace

static std::vector<Choice> readNamedVariants(Machine &M, FileCache &Files,
                                             StringRef Path) {
  if (Path.empty())
    return std::vector<Choice>(1);
  const SourceFile &File = Files.openArgument(M, Path);
  Node Cases =
      Files.reader(M).readOne(File, FormatChoice::forProgram(File.Name));
  if (!Cases.isObject() || Cases.empty())
    fail(File.Start, "-variants takes a mapping from each name to a layer of "
                     "the environment");
  std::vector<Choice> Variants;
  for (Entry E : Cases.entries()) {
    Node Layer = E.Value.isNull() ? makeObject(M.Memory, {}) : E.Value;
    if (!Layer.hasTag())
      requireKind(Layer, Kind::Object, "a variant");
    Variants.push_back(
        {E.name().str(), lowerLayer(M, Layer, LayerKind::Profile)});
  }
  return Variants;
}

static std::vector<Choice> multiply(Machine &M, ArrayRef<Choice> Variants,
                                    StringRef Each) {
  constexpr size_t MostVariants = 1'000'000;
  Setting Axis = parseSetting(M, Each);
  if (!Axis.Value.isArray() || Axis.Value.empty())
    throw UsageFailure("-each takes a name and a list of values, as in -each "
                       "'replicas=[1,3]'");
  if (Variants.size() * Axis.Value.size() > MostVariants)
    throw UsageFailure("-each gives more than " + Twine(MostVariants) +
                       " variants");
  std::vector<Choice> Product;
  for (const Choice &Base : Variants) {
    for (Node Value : Axis.Value.elements()) {
      Choice &V = Product.emplace_back(Base);
      V.Name += (V.Name.empty() ? "" : ",") + Each.split('=').first.str() + "=";
      if (Value.isNumber())
        V.Name +=
            StringRef(writeToString(Value.withTag(M.Memory, ""), {})).rtrim();
      else
        appendAsText(M, Value, V.Name);
      V.Values.push_back({Axis.Keys, Value});
    }
  }
  return Product;
}

std::vector<Variant> tony::listVariants(BuildContext &Context,
                                        EnvironmentLayers &Layers,
                                        StringRef File,
                                        ArrayRef<std::string> Each) {
  Machine &M = Context.Main;
  std::vector<Choice> Choices = readNamedVariants(M, Context.Files, File);
  for (const std::string &Axis : Each)
    Choices = multiply(M, Choices, Axis);
  llvm::StringSet<> Folders;
  std::vector<Variant> Variants;
  for (const Choice &C : Choices) {
    if (C.Name.empty() || !Folders.insert(makeNameSafe(C.Name)).second)
      throw UsageFailure("the variant '" + C.Name +
                         "' would have no folder of its own");
    Variants.push_back(
        {C.Name, Layers.complete(C.Layer, buildSettings(M.Memory, C.Values))});
  }
  return Variants;
}

/// Runs \p Part, and says of each of its errors that it is in \p V.
static void within(const Variant &V, function_ref<void()> Part) {
  try {
    Part();
  } catch (Failure &Error) {
    Error.note("in the variant '" + V.Name + "'");
    throw;
  }
}

void tony::checkVariants(Machine &M, ArrayRef<Variant> Variants,
                         function_ref<void(const Variant &)> Check) {
  Checkpoint Errors(M);
  for (const Variant &V : Variants)
    Errors.run([&] { within(V, [&] { Check(V); }); });
  Errors.pass();
}

void tony::runVariants(BuildContext &Context, ArrayRef<Variant> Variants,
                       function_ref<void(Machine &, size_t)> Run,
                       function_ref<void(size_t)> Collect) {
  Machine &M = Context.Main;
  std::vector<Attempt> Tried(Variants.size(), Attempt{Ending::HandedOff});
  Checkpoint Errors(M);
  for (size_t I = 0; I != Variants.size(); ++I) {
    auto Finish = [&] {
      Tried[I].How == Ending::HandedOff ? Run(M, I) : Tried[I].replay(M);
    };
    if (!Errors.run([&] { within(Variants[I], Finish); }))
      continue;
    Collect(I);
    if (I != 0 || Variants.size() <= 2 || !Context.Threads.canSpread(M))
      continue;
    std::atomic<size_t> Failures = 0;
    Context.Files.Frozen = true;
    Context.Threads.forEach(
        M, Variants.size() - 1, true, [&](Machine &Worker, size_t Other) {
          if (Failures >= Checkpoint::MostFailures)
            return;
          Tried[Other + 1] = attempt(Worker, Restraint::NoEffects,
                                     [&] { Run(Worker, Other + 1); });
          Failures += Tried[Other + 1].How == Ending::Failed;
        });
    Context.Files.Frozen = false;
  }
  Errors.pass();
}
