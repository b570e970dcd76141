//===- InputTags.h - The eval tags that read from outside -----------------===//

#ifndef TONY_LIB_LOWER_EVAL_INPUTTAGS_H
#define TONY_LIB_LOWER_EVAL_INPUTTAGS_H

#include "tony/VM/Registry.h"

namespace tony {

/// Enters `!file`, `!exec` and `!osenv`.
void addInputTags(Registry &R);

/// Enters `!files` and `!dotenv`.
void addMappingTags(Registry &R);

void addForTag(Registry &R);

} // namespace tony

#endif // TONY_LIB_LOWER_EVAL_INPUTTAGS_H
