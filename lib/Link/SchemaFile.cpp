//===- SchemaFile.cpp - Compiling the schema in a file --------------------===//

#include "tony/Link/SchemaFile.h"
#include "tony/IR/Locating.h"

using namespace tony;

CompiledSchema tony::compileSchemaFile(Machine &M, FileCache &Files,
                                       const SourceFile &File) {
  SmallVector<Node> Documents;
  Files.reader(M).read(File, FormatChoice::forProgram(File.Name), Documents);
  return lowerSchema(M, File, Documents, [&](StringRef Path, SourceLoc From) {
    return locating(From, [&] {
      requirePath(M.Run, Path, "the schema '" + Path + "'");
      const SourceFile &Other = Files.open(M, Path, Path);
      Node Document =
          Files.reader(M).readOne(Other, FormatChoice::forProgram(Path));
      if (Document.isAbsent())
        fail("the schema '" + Path + "' is empty");
      return Document;
    });
  });
}
