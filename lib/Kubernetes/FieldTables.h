//===- FieldTables.h - The built-in field specs ---------------------------===//

#ifndef TONY_LIB_KUBERNETES_FIELDTABLES_H
#define TONY_LIB_KUBERNETES_FIELDTABLES_H

#include "tony/Kubernetes/Fields.h"

namespace tony::k8s {

FieldSpecs builtInFields(FieldUse Use);
/// Leaves out the fields of each kind that is not \p Wanted.
std::vector<Reference> builtInReferences(Dialect Rules,
                                         function_ref<bool(StringRef)> Wanted);

} // namespace tony::k8s

#endif // TONY_LIB_KUBERNETES_FIELDTABLES_H
