//===- Check.h - A project of stacks, for a check and for an editor -------===//
//
// The machine must be that of a check (VM/Attempt.h), so that errors join its
// warnings and nothing here has an effect.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_STACK_CHECK_H
#define TONY_STACK_CHECK_H

#include "tony/Stack/Stack.h"

namespace tony {

class StackCheck {
public:
  /// Reads the project file of the options' input, which is a folder or one
  /// manifest.
  StackCheck(Machine &M, FileCache &Files, StackOptions Options);
  ~StackCheck();

  /// Whether any file is a top-level manifest.
  bool hasManifests();

  /// Checks the files at or under \p Focus, what they import, and the stacks
  /// that they are a part of. An empty focus is the whole project.
  void run(StringRef Focus);

  //===--- What a piece of the manifest \p File refers to
  //------------------===//

  /// Visits the data that the templates of \p File see, in one component after
  /// another, until \p Visit returns false. If \p Name is given, these are the
  /// component of that name and those that inherit from it. \p Type may be "".
  void forEachComponent(StringRef File, StringRef Type, StringRef Name,
                        function_ref<bool(StringRef Heading, Scope &)> Visit);

  /// Where the files that share a stack with \p File define the component.
  std::vector<SourceRange> definitionsOf(StringRef File, StringRef Type,
                                         StringRef Name);

  std::vector<std::string> filesOfImport(StringRef File, StringRef Written);
  std::optional<std::string> fileOfInclude(StringRef File, StringRef Written);

private:
  struct Parts;
  std::unique_ptr<Parts> Own;
};

/// The keys that a component may have, and those of its `metadata`.
ArrayRef<StringRef> componentKeys();
ArrayRef<StringRef> metadataKeys();

} // namespace tony

#endif // TONY_STACK_CHECK_H
