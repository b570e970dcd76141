//===- Aliases.h - Other names for the functions of templates -------------===//

#ifndef TONY_LIB_LOWER_TEMPLATE_ALIASES_H
#define TONY_LIB_LOWER_TEMPLATE_ALIASES_H

#include "tony/VM/Registry.h"

namespace tony {

struct TemplateFunction {
  /// Its position in the registry, or Registry::NotFound.
  size_t Native;
  /// For each argument of the native, which one of the call it is: `0` is the
  /// first, and `a` is the first as text. If empty, they are passed as they
  /// are.
  StringRef Order;
};

TemplateFunction findFunction(const Registry &Natives, StringRef Name);

/// The names that findFunction() knows and the registry does not.
SmallVector<StringRef> aliasNames();

} // namespace tony

#endif // TONY_LIB_LOWER_TEMPLATE_ALIASES_H
