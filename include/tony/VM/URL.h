//===- URL.h - The escapes of URLs ----------------------------------------===//

#ifndef TONY_VM_URL_H
#define TONY_VM_URL_H

#include "tony/IR/LLVM.h"

#include <string>

namespace tony {

/// Returns \p Text with a `%` escape for each byte that is special in a URL,
/// but for those in \p Kept.
std::string encodePercents(StringRef Text, StringRef Kept = "");

/// Undoes those escapes. A `%` that starts none stays.
std::string decodePercents(StringRef Text);

} // namespace tony

#endif // TONY_VM_URL_H
