//===- Layer.h - One file, ready to merge ---------------------------------===//
//
// Preparing a file does what acts as it is read (`!include`, `!literal`, `<<`),
// checks every tag, and sets the functions aside as waiting nodes. It happens
// once for each file and context, however many stacks import the file.
//
//===----------------------------------------------------------------------===//

#ifndef TONY_LIB_STACK_LOAD_LAYER_H
#define TONY_LIB_STACK_LOAD_LAYER_H

#include "Functions/TemplateData.h"
#include "Load/Project.h"

#include <map>

namespace tony::stack {

/// What the reading of one project's files shares.
struct Loader {
  Machine &M;
  Runner &Code;
  FileTree &Files;
  const Project &Config;
  /// The documents of imports, before any context, and those of includes.
  FileTable &Parsed, &Included;
  /// May be null.
  Workers *Threads;

  std::deque<Layer> Layers;
  /// The compiled templates of contexts, by text and by options.
  std::map<std::tuple<const char *, bool, bool>, Node> ContextTemplates;
  /// Some function has a query that does not compile. That is an error only if
  /// the output needs the function.
  bool HasMalformedQuery = false;
  size_t RemoteReads = 0;
};

/// How many files an import tree, or how many bases a component, may come to. A
/// few lines that each name the next twice would double that many times over.
inline uint64_t mostLayers(const Machine &M) { return M.Run.Max.Elements / 10; }

/// How an import asks for its file to be read.
struct ReadContext {
  /// A map, or Absent.
  Node Data = Node::absent();
  bool SkipTemplates = false;
  bool IgnoreMissing = false;
};

/// Returns the document of \p File with the templates of \p Context rendered,
/// or Absent.
Node readWithContext(Loader &Load, const SourceFile &File,
                     const ReadContext &Context);

/// Makes a layer of \p Document, which the file \p Path holds.
Layer &prepareLayer(Loader &Load, StringRef Path, Node Document);

/// Returns the body of \p File as a manifest with components takes it: a
/// section that is null is empty, and one that is no map is an error.
Node checkSections(Arena &A, Layer &File);

} // namespace tony::stack

#endif // TONY_LIB_STACK_LOAD_LAYER_H
