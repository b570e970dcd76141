//===- Variants.h - One build, many environments --------------------------===//
//
// The first variant runs on the main thread and reads the files. The rest run
// side by side, each on one worker, and any that hands off is done again by the
// main thread, in order.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_BUILD_VARIANTS_H
#define TONY_BUILD_VARIANTS_H

#include "tony/Build/Environment.h"

namespace tony {

struct Variant {
  std::string Name;
  /// All the layers of its environment.
  SmallVector<Node> Layers;
};

/// Returns a variant for each layer in \p File, if that is not "", times each
/// value of each `name=[values]` in \p Each.
std::vector<Variant> listVariants(BuildContext &Context,
                                  EnvironmentLayers &Layers, StringRef File,
                                  ArrayRef<std::string> Each);

/// Runs \p Check for each variant in order, and throws all their errors.
void checkVariants(Machine &M, ArrayRef<Variant> Variants,
                   function_ref<void(const Variant &)> Check);

/// Calls \p Run for the index of each variant, and throws all their errors. It
/// may be called on any thread, and again after it has handed off. Then \p
/// Collect is called on this thread, in order, for each that is done.
void runVariants(BuildContext &Context, ArrayRef<Variant> Variants,
                 function_ref<void(Machine &, size_t Index)> Run,
                 function_ref<void(size_t Index)> Collect);

} // namespace tony

#endif // TONY_BUILD_VARIANTS_H
