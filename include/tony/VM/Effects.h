//===- Effects.h - Effects, checked as they happen ------------------------===//
//
// Natives reach the Host only through these functions. Each refuses what the
// policy denies, which catches an effect that check-unsafe could not see, and
// each hands off if the machine is restrained.
//
// A Subject says, for messages, what is being done, in the words of the source:
// `'!exec'`. It never holds a computed value.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_VM_EFFECTS_H
#define TONY_VM_EFFECTS_H

#include "tony/VM/Host.h"
#include "tony/VM/Machine.h"

namespace tony {

/// Fails with \p Prefix and the message of \p Error, if it is one.
void check(llvm::Error Error, const Twine &Prefix = "");

/// Fails if the policy denies \p E.
void requireEffect(Machine &M, Effect E, const Twine &Subject);

/// Returns \p Path as seen from the working folder: under \p Root, if relative.
std::string pathFromRoot(StringRef Root, StringRef Path);

/// Returns the path from \p Folder to \p Path, both of them real.
std::string relativePath(StringRef Folder, StringRef Path);

/// Whether \p Path is \p Folder or lies under it, once links are followed.
bool liesWithin(Host &World, StringRef Path, StringRef Folder);

enum class Access : uint8_t { Read, Write };

/// Whether \p Path, as pathFromRoot gives it, lies outside every project, and
/// for reading outside the allowed folders too.
bool leavesProject(const Runtime &Run, StringRef Path,
                   Access For = Access::Read);

/// Fails if \p Path leaves the projects and the policy denies that.
void requirePath(const Runtime &Run, StringRef Path, const Twine &Subject,
                 Access For = Access::Read);

/// Reads \p Path, as pathFromRoot gives it.
PaddedText readFile(Machine &M, StringRef Path, const Twine &Subject);

/// Runs \p C and gives its result, whatever the status.
CommandResult startCommand(Machine &M, Command C, const Twine &Subject);

/// Runs \p C in the root and gives its output. A status other than 0 fails.
PaddedText runCommand(Machine &M, Command C, const Twine &Subject);

/// The command `sh -c Script`.
Command shellCommand(StringRef Script);

/// Sends \p R and gives the response, whatever the status.
Response sendRequest(Machine &M, Request R, const Twine &Subject);

/// Gives the body at \p URL. A status other than 200 fails.
PaddedText fetchURL(Machine &M, StringRef URL, const Twine &Subject,
                    uint64_t TimeoutMillis = 0);

/// Gives the text under \p Key, or nothing if the key is absent.
std::optional<std::string> readFromRedis(Machine &M, RedisServer Server,
                                         StringRef Key, const Twine &Subject);

/// Replaces the file at \p Path, or removes it if there is no \p Content.
void writeFile(Machine &M, StringRef Path, std::optional<StringRef> Content,
               const Twine &Subject);

/// Whether \p Text starts with `http://` or `https://`.
bool isHTTPURL(StringRef Text);

/// Whether \p Text starts with any `scheme://`.
bool hasScheme(StringRef Text);

/// Returns the path of \p URL, without its host, query and fragment.
StringRef pathOfURL(StringRef URL);

std::optional<std::string> readVariable(Machine &M, StringRef Name,
                                        const Twine &Subject);

/// The run's clock, in nanoseconds since 1970.
int64_t readClock(Machine &M);

} // namespace tony

#endif // TONY_VM_EFFECTS_H
