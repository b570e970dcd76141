//===- LinkPasses.h - The passes that run when the layers are known -------===//
//
// Nothing that is compiled depends on a run's layers, so that the same code can
// be run with others. The passes that need them come at the start of each run,
// for every front end, and are printed and timed as the function passes are.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LINK_LINKPASSES_H
#define TONY_LINK_LINKPASSES_H

#include "tony/Link/Reachability.h"
#include "tony/VM/Merge.h"

namespace tony {

enum class LinkPass : uint8_t { ResolveDeferred, CheckUnsafe };

/// The names that -print-after takes: those of the link passes, and then those
/// of the function passes.
SmallVector<StringRef> passNames();

/// Whether -print-after names \p Pass.
bool printsAfter(const Runtime &Run, LinkPass Pass);

/// Runs \p Body, which returns a count of changes, as \p Pass over \p Subject.
/// It is given the stream for its dump, or null if none is wanted.
void runLinkPass(const Runtime &Run, LinkPass Pass, const Twine &Subject,
                 function_ref<unsigned(raw_ostream *Dump)> Body);

/// The pass resolve-deferred: merges \p Layers, lowest first, as far as that
/// can be done without running a function. \p Name heads its dump.
Node resolveDeferred(Machine &M, MergeRule Rule, ArrayRef<Node> Layers,
                     const Twine &Name);

/// Merges the \p Layers of a build's environment, and returns the scope of the
/// result.
Scope &linkEnvironment(Machine &M, ArrayRef<Node> Layers, StringRef Root);

/// What check-unsafe does about an effect that the policy denies.
enum class IfDenied : uint8_t { Refuse, OnlyList };

/// The pass check-unsafe: has the front end \p Reach all that can run, and
/// fails at each denied effect. It does nothing if there is no policy and no
/// dump.
void checkUnsafe(Machine &M, IfDenied Mode,
                 function_ref<void(Reachability &)> Reach);

} // namespace tony

#endif // TONY_LINK_LINKPASSES_H
