//===- TemplateExtras.h - The rarer functions of templates ----------------===//

#ifndef TONY_LIB_VM_BUILTINS_TEMPLATEEXTRAS_H
#define TONY_LIB_VM_BUILTINS_TEMPLATEEXTRAS_H

#include "Shared.h"

namespace tony::builtins {

/// Calls the function of templates named \p Name.
inline Node callFunction(Machine &M, StringRef Name, Arguments Args) {
  const Registry &Natives = M.Run.Natives;
  return Natives.natives()[Natives.findNative(Vocabulary::Template, Name)].Run(
      M, Args);
}

void addTemplateVersions(Registry &R);
void addTemplateURLs(Registry &R);
void addTemplateWords(Registry &R);
void addTemplateDurations(Registry &R);
void addTemplateDigests(Registry &R);
void addGomplate(Registry &R);

/// A version is a map with these keys, and prints as the last.
inline constexpr StringLiteral VersionKeys[] = {
    "Major", "Minor", "Patch", "Prerelease", "Metadata", "Original", "String"};

/// Gives Absent if \p Value is no version.
inline Node textOfVersion(Node Value) {
  bool IsVersion = Value.isObject() && Value.size() == std::size(VersionKeys) &&
                   llvm::all_of(VersionKeys, [&](StringRef Key) {
                     return !Value.lookup(Key).isAbsent();
                   });
  return IsVersion && Value.lookup("String").isString() ? Value.lookup("String")
                                                        : Node::absent();
}

} // namespace tony::builtins

#endif // TONY_LIB_VM_BUILTINS_TEMPLATEEXTRAS_H
