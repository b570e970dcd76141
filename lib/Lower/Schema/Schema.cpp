//===- Schema.cpp - Telling the two kinds of schema apart -----------------===//

#include "Schema/JSONSchema.h"
#include "Schema/TonySchema.h"
#include "tony/IR/NodeUtils.h"

using namespace tony;
using namespace tony::schema;

bool tony::isJSONSchema(Node Document) {
  SmallVector<StringRef> Keys = keyNames(Document);
  auto IsTonys = [](StringRef Key) {
    return Key == "accept" || Key == "define" || Key == "signature";
  };
  return Document.isBool() ||
         (llvm::any_of(Keys, isJSONKeyword) && llvm::none_of(Keys, IsTonys));
}

CompiledSchema tony::lowerSchema(Machine &M, const SourceFile &File,
                                 ArrayRef<Node> Documents,
                                 SchemaFileReader Read) {
  if (Documents.empty())
    fail(File.Start, "the schema is empty");
  if (!isJSONSchema(Documents.back())) {
    TonySchema Schema;
    readTonySchema(M, Documents, Schema);
    return lowerTonySchema(M, Schema);
  }
  if (Documents.size() > 1)
    fail(Documents.back().loc(),
         "a JSON Schema must be the only document of its file");
  JSONLowering Lowering(M, Read);
  return Lowering.finish(Lowering.lowerEntered(
      Lowering.Names.addFile(Documents[0], File.Name, JSONDraft::V2020)));
}
